//! Distances on the CPU, in vectors whose width is chosen at run time.

mod matrix;
mod packing;
mod root;
mod search;
mod shallow;
mod stream;
pub mod terms;
mod tiler;
mod tree;

pub use matrix::{fill_matrix, matrix_seconds};
pub use packing::pack;
#[cfg(target_arch = "x86_64")]
pub use root::roots_with_avx512;
pub use search::{search, search_seconds};
pub use tiler::Tiler;
pub use tree::Tree;
