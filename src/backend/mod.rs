//! Where repetitions run: the GPU, or a pool of CPU threads. Knows nothing of particular models.

pub mod cpu;
mod ensemble;
pub mod gpu;
mod launch;
mod report;
mod runtime;

pub use ensemble::{Ensemble, Moments};
pub use launch::{Backend, Device, Launch};
pub use report::Report;
pub use runtime::Runtime;

use crate::error::{Error, Status};

/// Polled on the calling thread during long work; true stops it.
pub type Interrupt<'a> = &'a dyn Fn() -> bool;

/// For callers that cannot be interrupted.
pub const NEVER: Interrupt<'static> = &|| false;

fn interrupted() -> Error {
    Status::Interrupted.error("The simulation was interrupted.")
}
