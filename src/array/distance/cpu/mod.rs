//! Distances on the CPU, in vectors whose width is chosen at run time.

mod matrix;
mod root;
mod search;
mod shallow;
mod stream;
pub mod terms;
mod tiler;
mod tree;
mod vector;

pub use matrix::{fill_matrix, matrix_seconds};
#[cfg(target_arch = "x86_64")]
pub use root::roots_with_avx512;
pub use search::{search, search_seconds};
pub use tiler::{Tiler, pack};
pub use tree::Tree;
pub use vector::{Aligned, Vector, vectorize};
