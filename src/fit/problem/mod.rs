//! What is to be fitted: experiments, their parameters and groups, and their scale, offset and delay.

mod alignment;
mod experiment;
mod joint;
mod layout;
mod nuisance;
mod replicates;
mod target;
mod weights;

pub use alignment::{align, lowest_between};
pub use experiment::{Experiment, Sigma};
pub use joint::{Problem, Slot, shared_parameters};
pub use layout::Layout;
pub use nuisance::{Alignment, Nuisance, NuisanceKind};
pub use target::Target;
