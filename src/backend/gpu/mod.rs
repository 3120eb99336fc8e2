//! Repetitions on an NVIDIA GPU. The driver and NVRTC are looked up at run time.

pub mod arguments;
mod batch;
mod context;
mod cublas;
mod device;
mod driver;
mod job;
mod kernel;
mod lattice;
mod memory;
mod nvrtc;
mod nvrtc_search;
mod shape;
mod slice_plan;
mod staging;
mod time_slices;
mod totals;
mod workspace;

pub use arguments::{KernelBatch, Operand};
pub use batch::CountKernel;
pub use cublas::{Arithmetic, Product};
pub use device::{Gpu, GpuDescription};
pub use driver::device_count;
pub use kernel::Function;
pub use memory::Ticket;
pub use nvrtc::{Nvrtc, Version};
pub use slice_plan::Sharing;
pub use staging::transfer_seconds;
pub use workspace::{Grid, Workspace};
