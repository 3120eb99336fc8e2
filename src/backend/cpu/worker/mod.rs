//! Worker processes, in which users' models run so that none can crash or hang the host.
//!
//! Each of our threads drives one worker, which runs one group of repetitions at a time. Workers are kept between
//! calls. They run any model, and share no memory with the host that they could write.

mod binary;
mod launcher;
mod process;
pub mod protocol;
mod queue;
mod task;

pub use binary::{Binary, Executables, LIBRARY_FILE, WORKER_FILE};
pub use launcher::Launcher;
pub use process::Worker;
pub use queue::Pass;
