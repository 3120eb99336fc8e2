//! Matrices with a point in each row, stored column after column, in host memory or on the device.

use std::borrow::Cow;

use super::{Real, transposed};
use crate::backend::cpu::{Executor, try_zeroed};
use crate::backend::gpu::Workspace;
use crate::error::{Result, Status, check_count};

/// An index fits 31 bits, and single precision counts the columns exactly.
pub const MAX_ROWS: u64 = (1 << 31) - 1024;
pub const MAX_COLUMNS: u64 = 1 << 24;

/// Points in host memory.
#[derive(Clone, Copy)]
pub struct Matrix<'a, T> {
    pub values: &'a [T],
    pub rows: usize,
    pub columns: usize,
}

impl<'a, T: Real> Matrix<'a, T> {
    #[inline(always)]
    pub fn column(&self, column: usize) -> &'a [T] {
        &self.values[column * self.rows..][..self.rows]
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = T> + Clone + use<'a, T> {
        self.values.iter().skip(row).step_by(self.rows).copied()
    }

    pub fn rows_without_nan(&self) -> Result<Vec<u32>> {
        let mut rows: Vec<u32> = try_zeroed("A list of the rows", self.rows)?;
        rows.iter_mut().zip(0..).for_each(|(slot, row)| *slot = row);
        for column in (0..self.columns).map(|column| self.column(column)) {
            rows.retain(|&row| !column[row as usize].is_nan());
        }
        Ok(rows)
    }

    /// These rows, as a matrix of their own.
    pub fn select(&self, rows: &[u32]) -> Result<Points<'static, T>> {
        let mut values = try_zeroed("A copy of the points", rows.len() * self.columns)?;
        for (column, copy) in values.chunks_mut(rows.len().max(1)).enumerate() {
            let column = self.column(column);
            copy.iter_mut().zip(rows).for_each(|(value, &row)| *value = column[row as usize]);
        }
        Ok(Points::owning(values, rows.len(), self.columns))
    }
}

#[derive(Clone)]
enum Storage<'a, T: Real> {
    Host(Cow<'a, [T]>),
    Device(u64),
}

#[derive(Clone)]
pub struct Points<'a, T: Real> {
    storage: Storage<'a, T>,
    rows: usize,
    columns: usize,
}

/// The number of values in such points, if they are within the limits.
pub fn check_shape(name: &str, rows: u64, columns: u64) -> Result<usize> {
    check_count(Status::TooLarge, &format!("The number of rows of {name}"), rows, 0..=MAX_ROWS)?;
    check_count(Status::TooLarge, &format!("The number of columns of {name}"), columns, 0..=MAX_COLUMNS)?;
    Ok((rows * columns) as usize)
}

pub fn check_columns<T: Real>(x: &Points<T>, y: &Points<T>) -> Result<()> {
    if x.columns() == y.columns() {
        return Ok(());
    }
    let expected = format!("a matrix with the {} columns of X", x.columns());
    Err(Status::WrongShape.expected("Y", expected, format!("a {}x{} array", y.rows(), y.columns())))
}

impl<'a, T: Real> Points<'a, T> {
    pub fn new(name: &str, values: impl Into<Cow<'a, [T]>>, rows: usize, columns: usize) -> Result<Self> {
        let values = values.into();
        assert_eq!(values.len(), check_shape(name, rows as u64, columns as u64)?);
        Ok(Self { storage: Storage::Host(values), rows, columns })
    }

    /// # Safety
    /// The memory must stay allocated and unchanged for `'a`. Its extent is checked when it is used.
    pub unsafe fn on_device(name: &str, address: u64, rows: usize, columns: usize) -> Result<Self> {
        check_shape(name, rows as u64, columns as u64)?;
        Ok(Self { storage: Storage::Device(address), rows, columns })
    }

    pub(crate) fn owning(values: Vec<T>, rows: usize, columns: usize) -> Self {
        assert_eq!(values.len(), rows * columns);
        Self { storage: Storage::Host(values.into()), rows, columns }
    }

    /// From points that lie one after another.
    pub(crate) fn from_rows(values: &[T], columns: usize) -> Result<Self> {
        let rows = values.len() / columns;
        Ok(Self::owning(transposed(values, columns)?, rows, columns))
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    pub fn bytes(&self) -> usize {
        self.rows * self.columns * size_of::<T>()
    }

    pub fn is_on_device(&self) -> bool {
        matches!(self.storage, Storage::Device(_))
    }

    pub fn borrowed(&self) -> Points<'_, T> {
        let storage = match &self.storage {
            Storage::Host(values) => Storage::Host(Cow::Borrowed(&**values)),
            Storage::Device(address) => Storage::Device(*address),
        };
        Points { storage, rows: self.rows, columns: self.columns }
    }

    /// Only for points on the host.
    pub fn matrix(&self) -> Matrix<'_, T> {
        let Storage::Host(values) = &self.storage else { panic!("the points are on the device") };
        Matrix { values, rows: self.rows, columns: self.columns }
    }

    /// A copy only if they are on the device.
    pub fn on_host(&self, name: &str, executor: Executor) -> Result<Points<'_, T>> {
        if !self.is_on_device() {
            return Ok(self.borrowed());
        }
        let mut values = try_zeroed("A copy of the points", self.rows * self.columns)?;
        Workspace::with(executor, |workspace| {
            let address = self.admit(name, workspace)?.expect("they are on the device");
            workspace.download(address, &mut values)
        })?;
        Ok(Points::owning(values, self.rows, self.columns))
    }

    /// Their checked address, if they are on the device.
    pub(crate) fn admit(&self, name: &str, workspace: &mut Workspace) -> Result<Option<u64>> {
        let Storage::Device(address) = self.storage else { return Ok(None) };
        workspace.admit(name, address, self.bytes(), size_of::<T>()).map(|()| Some(address))
    }
}

/// Where a matrix of distances goes.
pub enum Output<'a, T> {
    Host(&'a mut [T]),
    Device(DeviceOutput),
}

#[derive(Clone, Copy)]
pub struct DeviceOutput(pub(super) u64);

impl DeviceOutput {
    /// # Safety
    /// The memory must be free to overwrite while this is in use. Its extent is checked then.
    pub unsafe fn at(address: u64) -> Self {
        Self(address)
    }
}
