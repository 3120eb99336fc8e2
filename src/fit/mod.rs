//! Fitting a model to data: the machine that a script or a C program drives.

mod alignment;
mod delay_grid;
mod log;
mod machine;
mod options;
mod progress;
mod result;

pub use alignment::{Alignment, Nuisance};
pub use machine::{Fit, Request};
pub use options::FitOptions;
pub use progress::Progress;
pub use result::{Exit, FitResult};
