//! Says what the data determine.

mod absorbed;
mod bands;
pub mod bootstrap;
pub mod compare;
mod delays;
mod distributions;
mod estimate;
mod goodness;
mod intervals;
mod jacobian;
mod linear;
mod measure;
mod minima;
mod model_checks;
mod noise;
mod notes;
mod others;
pub mod pipeline;
mod prediction;
mod profile;
mod refine;
mod result;
mod reweight;
mod summary;
mod uncertainty;
mod unrecorded;
mod walk;

pub use bootstrap::Bootstrap;
pub use compare::{Candidate, Comparison, Completion, Fitted, Verdict};
pub use minima::Minimum;
pub use notes::Notes;
pub use others::GoodSet;
pub use prediction::{Estimates, Prediction};
pub use profile::ParameterProfile;
pub use result::FitResult;
pub use uncertainty::{Identifiability, Uncertainty};
