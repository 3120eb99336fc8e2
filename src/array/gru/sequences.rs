//! Sequences that lie end to end, a row for each step, in host memory or on the device.

use std::cmp::Reverse;
use std::ops::Range;

use super::Reals;
use crate::array::Real;
use crate::backend::compile::Precision;
use crate::backend::cpu::{Executor, try_zeroed};
use crate::backend::gpu::Workspace;
use crate::error::{Error, Result, Status, check_count};

/// Of all sequences together. A row's number fits 31 bits.
const MAX_STEPS: u64 = (1 << 31) - 1;
pub const MAX_COLUMNS: u64 = 1 << 20;

#[derive(Clone)]
enum Storage<'a> {
    Host(Reals<'a>),
    Device(u64, Precision),
}

#[derive(Clone)]
pub struct Sequences<'a> {
    /// As the user knows them.
    pub name: &'static str,
    storage: Storage<'a>,
    /// Each one's first row, and the end.
    starts: Vec<u32>,
    columns: usize,
}

impl<'a> Sequences<'a> {
    /// `values` is asked for that many numbers once the sizes are known to be within the limits.
    pub fn new(
        name: &'static str,
        lengths: impl ExactSizeIterator<Item = u64>,
        columns: u64,
        values: impl FnOnce(usize) -> Result<Reals<'a>>,
    ) -> Result<Self> {
        Self::stored(name, lengths, columns, |count| {
            values(count).inspect(|values| assert_eq!(values.len(), count)).map(Storage::Host)
        })
    }

    /// # Safety
    /// The memory must stay allocated and unchanged for `'a`. Its extent is checked when it is used.
    pub unsafe fn on_device(
        name: &'static str,
        lengths: impl ExactSizeIterator<Item = u64>,
        columns: u64,
        (address, precision): (u64, Precision),
    ) -> Result<Self> {
        Self::stored(name, lengths, columns, |_| Ok(Storage::Device(address, precision)))
    }

    fn stored(
        name: &'static str,
        lengths: impl ExactSizeIterator<Item = u64>,
        columns: u64,
        storage: impl FnOnce(usize) -> Result<Storage<'a>>,
    ) -> Result<Self> {
        check_count(
            Status::TooLarge,
            &format!("The number of sequences in {name}"),
            lengths.len() as u64,
            0..=MAX_STEPS,
        )?;
        check_count(Status::WrongShape, &format!("The values in a step of {name}"), columns, 1..=MAX_COLUMNS)?;
        let (mut starts, mut rows) = (try_zeroed("A list of the sequences", lengths.len() + 1)?, 0u64);
        for (number, length) in (1..).zip(lengths) {
            rows = rows.saturating_add(length);
            if length == 0 {
                return Err(Status::WrongShape.expected(format!("Sequence {number} of {name}"), "1 step or more", 0));
            } else if rows > MAX_STEPS {
                return Err(Status::TooLarge.expected(name, format!("at most {MAX_STEPS} steps in all"), "more"));
            }
            starts[number] = rows as u32;
        }
        Ok(Self { name, storage: storage((rows * columns) as usize)?, starts, columns: columns as usize })
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The first row of this sequence, or for the one after the last, the number of rows.
    pub fn start(&self, number: u32) -> usize {
        self.starts[number as usize] as usize
    }

    pub fn rows(&self, number: u32) -> Range<usize> {
        self.start(number)..self.start(number + 1)
    }

    pub fn all_steps(&self) -> usize {
        self.start(self.count() as u32)
    }

    pub fn steps_in(&self, numbers: &[u32]) -> usize {
        numbers.iter().map(|&number| self.rows(number).len()).sum()
    }

    pub fn numbers(&self) -> Result<Vec<u32>> {
        let mut numbers: Vec<u32> = try_zeroed("A list of the sequences", self.count())?;
        numbers.iter_mut().zip(0..).for_each(|(slot, number)| *slot = number);
        Ok(numbers)
    }

    /// Cuts them into batches, each with its longest first. Those that have a step are then always the first few.
    pub fn batches<'n>(&self, numbers: &'n mut [u32], size: usize) -> Vec<&'n [u32]> {
        let sorted = |batch: &'n mut [u32]| {
            batch.sort_by_key(|&number| Reverse(self.rows(number).len()));
            &*batch
        };
        numbers.chunks_mut(size).map(sorted).collect()
    }

    /// The most rows that a batch of this size can have.
    pub fn most_steps(&self, size: usize) -> usize {
        let mut lengths: Vec<u32> = self.starts.windows(2).map(|ends| ends[1] - ends[0]).collect();
        if size < lengths.len() {
            lengths.select_nth_unstable_by_key(size, |&length| Reverse(length));
        }
        lengths.iter().take(size).map(|&length| length as usize).sum()
    }

    pub fn precision(&self) -> Precision {
        match &self.storage {
            Storage::Host(values) => values.precision(),
            Storage::Device(_, precision) => *precision,
        }
    }

    pub fn row_bytes(&self) -> usize {
        self.columns * self.precision().bytes()
    }

    pub fn is_on_device(&self) -> bool {
        matches!(self.storage, Storage::Device(..))
    }

    /// Their address, if they are on the device.
    pub fn admit(&self, workspace: &mut Workspace) -> Result<Option<u64>> {
        let Storage::Device(address, precision) = self.storage else { return Ok(None) };
        workspace.admit(self.name, address, self.all_steps() * self.row_bytes(), precision.bytes())?;
        Ok(Some(address))
    }

    /// This and the next two are only for sequences on the host.
    pub fn values(&self) -> &Reals<'a> {
        let Storage::Host(values) = &self.storage else { panic!("the sequences are on the device") };
        values
    }

    pub fn bytes(&self, rows: Range<usize>) -> &[u8] {
        &self.values().bytes()[rows.start * self.row_bytes()..rows.end * self.row_bytes()]
    }

    pub fn view<T: Real>(&self, number: u32) -> &[T] {
        &self.values().view()[self.start(number) * self.columns..self.start(number + 1) * self.columns]
    }

    pub fn with_values<'b>(&self, values: Reals<'b>) -> Sequences<'b> {
        assert_eq!(values.len(), self.all_steps() * self.columns);
        Sequences {
            name: self.name,
            storage: Storage::Host(values),
            starts: self.starts.clone(),
            columns: self.columns,
        }
    }

    /// A copy only if they are on the device.
    pub fn on_host(&self, executor: Executor) -> Result<Sequences<'_>> {
        if let Storage::Host(values) = &self.storage {
            return Ok(self.with_values(values.part(0..values.len())));
        }
        Workspace::with(executor, |workspace| {
            let address = self.admit(workspace)?.expect("they are on the device");
            let mut values = Reals::zeros(self.precision(), self.all_steps() * self.columns)?;
            workspace.download(address, values.bytes_mut())?;
            Ok(self.with_values(values))
        })
    }

    /// A copy in this precision, if they have the other. With an `origin`, it is always made, and has that taken off.
    pub fn converted(&self, precision: Precision, origin: Option<&[f64]>) -> Result<Option<Sequences<'static>>> {
        if let Some(origin) = origin {
            let (values, mut origin) = (self.values(), origin.iter().cycle());
            let centred = Reals::from_fn(precision, values.len(), |at| values.at(at) - origin.next().unwrap_or(&0.0))?;
            return Ok(Some(self.with_values(centred)));
        }
        match &self.storage {
            _ if self.precision() == precision => Ok(None),
            Storage::Host(values) => Ok(Some(self.with_values(values.converted(precision)?))),
            Storage::Device(..) => Err(Status::WrongClass.expected(
                format!("{} on the GPU", self.name),
                "in the network's precision",
                "the other",
            )),
        }
    }

    /// Sequences are counted from 1, for C callers too.
    pub fn not_finite(&self, number: u32, precision: Precision) -> Error {
        let range = if precision == Precision::Single { ", and below 3e38 in single precision" } else { "" };
        let got = format!("a NaN or an Inf in sequence {} of {}", number + 1, self.count());
        Status::BadValue.expected(self.name, format!("finite{range}"), got)
    }

    /// As they would be in this precision. They must be on the host.
    pub fn check_finite(&self, precision: Precision, executor: &Executor) -> Result<()> {
        const PIECE: usize = 1 << 16;
        let largest = if precision == Precision::Single { f32::MAX.into() } else { f64::MAX };
        let values = self.values();
        let mut firsts = vec![None; values.len().div_ceil(PIECE)];
        executor.each(values.len() as f64 * 0.4e-9, firsts.iter_mut().enumerate(), |(index, first)| {
            let piece = values.part(index * PIECE..values.len().min((index + 1) * PIECE));
            let is_finite = match &piece {
                Reals::Single(values) => values.iter().fold(true, |all, value| all & value.is_finite()),
                Reals::Double(values) => values.iter().fold(true, |all, value| all & (value.abs() <= largest)),
            };
            if !is_finite {
                *first =
                    piece.iter().position(|value| value.is_nan() || value.abs() > largest).map(|at| index * PIECE + at);
            }
        })?;
        firsts
            .into_iter()
            .flatten()
            .next()
            .map_or(Ok(()), |at| Err(self.not_finite(self.holding(at / self.columns), precision)))
    }

    /// The sequence that has this row.
    pub fn holding(&self, row: usize) -> u32 {
        self.starts.partition_point(|&start| start as usize <= row) as u32 - 1
    }
}
