//! Worker processes, in which users' models run so that none can crash or hang the host.
//!
//! Each of our threads drives one worker, which runs one group of repetitions at a time. Workers are kept between
//! calls. They serve any model, and share no memory with the host that they could write.

mod launcher;
mod process;
mod queue;
mod task;

pub use launcher::{Executables, Launcher};
pub use process::Worker;
pub use queue::{Pace, Pass};
