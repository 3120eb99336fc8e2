//! Distances, neighbours and clusters.

mod clusters;
mod distances;
mod families;

use std::ffi::c_void;

use strum::VariantArray;

use super::boundary::{borrow, nonzero, variant};
use super::simulation::launch_of;
use crate::array::{DeviceOutput, Execution, Output, Points, Real, check_shape};
use crate::backend::Interrupt;
use crate::backend::compile::Precision;
use crate::error::{Result, Status};

/// A matrix with a point in each row, stored column after column. It is read in place.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_points {
    /// floats or doubles.
    pub values: *const c_void,
    pub rows: u64,
    pub columns: u64,
    /// A swarmfit_precision. All the arrays of a call have the same, its results too.
    pub precision: i32,
    /// Nonzero for a pointer to the first GPU's memory, as from cudaMalloc. Your writes to it must have ended.
    pub on_device: i32,
}

impl swarmfit_points {
    /// Whether all are single, or else all double.
    unsafe fn are_single<const N: usize>(all: [(*const Self, &str); N]) -> Result<bool> {
        let mut agreed = None;
        for (points, name) in all {
            // SAFETY: the header's rules.
            let number = unsafe { borrow(points, name) }?.precision;
            let precision = variant(number, Precision::VARIANTS, "precision")?;
            if *agreed.get_or_insert(precision) != precision {
                return Err(Status::WrongClass.expected(format!("The precision of {name}"), "that of x", "the other"));
            }
        }
        Ok(agreed == Some(Precision::Single))
    }

    unsafe fn read<'a, T: Real>(points: *const Self, name: &str) -> Result<Points<'a, T>> {
        // SAFETY: the header's rules, and `check_pointer` refuses null and what is not aligned.
        unsafe {
            let &Self { values, rows, columns, on_device, .. } = borrow(points, name)?;
            let (count, rows, columns) = (check_shape(name, rows, columns)?, rows as usize, columns as usize);
            if count == 0 {
                return Points::new(name, Vec::new(), rows, columns);
            }
            check_pointer::<T>(values, count, name)?;
            match on_device {
                0 => Points::new(name, std::slice::from_raw_parts(values.cast(), count), rows, columns),
                _ => Points::on_device(name, values as u64, rows, columns),
            }
        }
    }
}

pub fn check_pointer<T>(pointer: *const c_void, count: usize, name: &str) -> Result<()> {
    match pointer.cast::<T>() {
        _ if count > 1 << 56 => Err(Status::TooLarge.expected(name, "at most 2^56 values", count)),
        pointer if pointer.is_null() => Err(Status::NullPointer.expected(name, "a pointer", "NULL")),
        pointer if !pointer.is_aligned() => Err(Status::BadValue.expected(name, "aligned", "a pointer that is not")),
        _ => Ok(()),
    }
}

unsafe fn output<'a, T>(values: *mut c_void, count: usize, on_device: i32, name: &str) -> Result<Output<'a, T>> {
    if count == 0 {
        return Ok(Output::Host(&mut []));
    }
    check_pointer::<T>(values, count, name)?;
    // SAFETY: the header's rules.
    Ok(unsafe {
        match on_device {
            0 => Output::Host(std::slice::from_raw_parts_mut(values.cast(), count)),
            _ => Output::Device(DeviceOutput::at(values as u64)),
        }
    })
}

pub fn execution(device: i32, threads: u64, slab_bytes: u64, interrupt: Interrupt) -> Result<Execution> {
    let slab_bytes = nonzero(slab_bytes).map(|bytes| bytes as usize);
    Ok(Execution { launch: launch_of(device, 0, 0, threads)?, slab_bytes, interrupt })
}

/// Results in the precision of the points.
enum Values {
    Single(Vec<f32>),
    Double(Vec<f64>),
}

impl Values {
    fn of<T: Real>(values: Vec<T>) -> Self {
        use bytemuck::allocation::cast_vec;
        if size_of::<T>() == 4 { Self::Single(cast_vec(values)) } else { Self::Double(cast_vec(values)) }
    }

    fn as_ptr(&self) -> *const c_void {
        match self {
            Self::Single(values) => values.as_ptr().cast(),
            Self::Double(values) => values.as_ptr().cast(),
        }
    }
}
