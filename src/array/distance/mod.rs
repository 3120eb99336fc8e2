//! Distances between points, and nearest neighbours.
//!
//! A distance is a sum over the columns in their order, of direct differences. So it has the same bits whatever
//! the batch, the tiling, the threads or the back end; only `pow` may differ between back ends.
//!
//! The entry points are `inline(never)`, so that other crates use the library's copies and do not compile their own.

pub(crate) mod cpu;
mod gpu;
mod matrix;
mod metric;
mod nearest;
pub(crate) mod prepare;
pub(crate) mod rule;
mod shortlist;
mod whiten;

#[cfg(target_arch = "x86_64")]
pub use cpu::roots_with_avx512;
pub(crate) use gpu::halves;
pub use gpu::{arguments, programs, screen_program};
pub(crate) use matrix::by_rule;
pub use matrix::{between, within};
pub use metric::{Distance, Metric};
pub use nearest::{NeighborMethod, Neighbors, Wanted, nearest};
