//! Products and the optimizer on the GPU.

pub(in crate::array) mod arena;
pub mod arguments;
pub(crate) mod launch;
pub(in crate::array) mod product;
