//! Where repetitions run: the GPU, or a pool of CPU threads. Knows nothing of particular models.

pub mod compile;
pub mod cpu;
mod ensemble;
pub(crate) mod environment;
mod facts;
pub mod gpu;
pub mod job;
mod launch;
mod report;
mod runtime;
mod spares;
mod summary;

pub use ensemble::{Ensemble, Moments};
pub use facts::{Interval, RunFacts};
pub use launch::{Backend, Device, Launch};
pub use report::Report;
pub use runtime::Runtime;
pub(crate) use runtime::lock;
pub use summary::Summary;

use crate::error::{Error, Status};

/// Polled on the calling thread during long work; true stops it.
pub type Interrupt<'a> = &'a dyn Fn() -> bool;

/// For callers that cannot be interrupted.
pub const NEVER: Interrupt<'static> = &|| false;

pub(crate) fn interrupted() -> Error {
    Status::Interrupted.error("The work was interrupted.")
}
