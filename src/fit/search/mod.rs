//! Finds the best parameter sets within a budget.

pub mod budget;
pub mod cloud;
mod context;
pub mod converge;
mod descent;
mod first_version;
mod halving;
mod magnitudes;
mod multistart;
pub mod noisy;
mod population;
mod probe;
pub mod proposals;
pub mod scan;
mod screen;
pub mod slope;
mod smooth;
mod strategy;

pub use context::Context;
pub use descent::{Descent, by_loss};
pub use probe::{is_random_at, probe};
pub use strategy::{Exit, Found, search, search_again};
