//! Says what the data determine.

pub mod bootstrap;
pub mod compare;
mod jacobian;
mod linear;
mod measure;
mod model_checks;
mod noise;
mod notes;
mod optimization_error;
mod others;
pub mod pipeline;
mod prediction;
mod profile;
mod result;
mod summary;
mod uncertainty;
mod unrecorded;

pub use bootstrap::Bootstrap;
pub use compare::{Candidate, Comparison, Verdict};
pub use notes::Notes;
pub use others::GoodSet;
pub use prediction::{Estimates, Prediction};
pub use profile::ParameterProfile;
pub use result::FitResult;
pub use uncertainty::{Identifiability, Uncertainty};
