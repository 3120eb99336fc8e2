//! Repetitions on an NVIDIA GPU. The driver and NVRTC are looked up at run time.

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
mod shift_plan;
mod shifts;
mod staging;
mod workspace;

pub use batch::CountKernel;
pub use cublas::{Arithmetic, Operand, Product};
pub use device::{Gpu, GpuDescription};
pub use driver::device_count;
pub use kernel::Function;
pub use memory::Ticket;
pub use nvrtc::{Nvrtc, Version};
pub use shift_plan::Sharing;
pub use shifts::KernelBatch;
pub use staging::transfer_seconds;
pub use workspace::{Grid, Workspace};
