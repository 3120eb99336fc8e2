//! Distances between points, and nearest neighbours.
//!
//! A distance is a sum over the columns in their order, of direct differences. So it has the same bits whatever
//! the batch, the tiling, the threads or the back end; only `pow` may differ between back ends.
//!
//! The entry points are `inline(never)`, so that other crates use the library's copies and do not compile their own.

pub(crate) mod cpu;
mod gpu;
mod layout;
mod matrix;
mod metric;
mod nearest;
mod placement;
mod points;
pub(crate) mod prepare;
mod real;
pub(crate) mod rule;
mod shortlist;
mod whiten;

#[cfg(target_arch = "x86_64")]
pub use cpu::roots_with_avx512;
pub use gpu::programs;
pub use layout::Layout;
pub(crate) use matrix::by_rule;
pub use matrix::{between, within};
pub use metric::{Distance, Metric};
pub use nearest::{NeighborMethod, Neighbors, Wanted, nearest};
pub use placement::Execution;
pub(crate) use placement::{Demand, seconds_a_term, settle_on_card};
pub use points::{CardOutput, Matrix, Output, Points, check_shape};
pub(crate) use points::{ranges, transposed};
pub use real::Real;

use crate::backend::Backend;
use crate::error::{Result, Status, Warning};

/// How a call went.
pub struct Facts {
    pub backend: Backend,
    pub warnings: Vec<Warning>,
}

pub fn check_columns<T: Real>(x: &Points<T>, y: &Points<T>) -> Result<()> {
    if x.columns() == y.columns() {
        return Ok(());
    }
    let expected = format!("a matrix with the {} columns of X", x.columns());
    Err(Status::WrongShape.expected("Y", expected, format!("a {}x{} array", y.rows(), y.columns())))
}
