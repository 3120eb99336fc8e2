//! Fitting models to data: the machine that a script or a C program drives.
//!
//! The work is written as plain async functions over a `Lab`, which suspends them whenever it needs a simulation.
//! `Fit` turns that into ask and tell.

mod alignment;
mod bootstrap;
mod compare;
mod course;
mod delay_grid;
mod descent;
mod experiment;
mod explore;
mod jacobian;
mod lab;
mod layout;
mod linear;
mod log;
mod machine;
mod measure;
mod model_checks;
mod noise;
mod notes;
mod options;
mod others;
mod problem;
mod profile;
mod progress;
mod race;
mod replicates;
mod result;
mod screen;
mod shortfall;
mod summary;
mod target;
mod uncertainty;
mod unrecorded;
mod weights;

pub use alignment::Alignment;
pub use bootstrap::Bootstrap;
pub use compare::{Candidate, Comparison, Verdict};
pub use experiment::{Experiment, Nuisance, Sigma};
pub use machine::{Fit, Outcome, Request};
pub use notes::Notes;
pub use options::FitOptions;
pub use others::GoodSet;
pub use problem::{Problem, shared_parameters};
pub use profile::ParameterProfile;
pub use progress::Progress;
pub use result::{Exit, FitResult};
pub use uncertainty::{Standing, Uncertainty};
