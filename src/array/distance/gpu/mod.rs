//! Distances on the GPU. Points that do not fit on the device pass through it in slabs.

pub mod arguments;
pub mod halves;
mod matrix;
mod nearest;
mod screen;
mod slab;

pub use matrix::fill_matrix;
pub use nearest::search;
pub use screen::screen_program;

use super::Distance;
use crate::array::{Execution, Points, Real};
use crate::backend::Device;
use crate::backend::compile::Program;
use crate::error::Result;

/// The kernels that a distance needs, for tests that compile them without a device.
pub fn programs<T: Real>(distance: Distance, x: &Points<T>) -> Result<[Program; 3]> {
    let rule = distance.recipe(x, 1, Execution::on(Device::Cpu).executor()?)?.rule;
    Ok([matrix::program::<T>(rule), nearest::program::<T>(rule, false), nearest::program::<T>(rule, true)])
}
