//! What is to be fitted: experiments, their parameters and groups, and their scale, offset and delay.

mod alignment;
mod blocks;
mod experiment;
mod extent;
mod interpolation;
mod joint;
mod layout;
mod nuisance;
mod replicates;
mod reweighting;
mod target;
mod weights;

pub use alignment::{align, lowest_between};
pub use blocks::Block;
pub use experiment::{Experiment, Realizations, Sigma};
pub use extent::Extent;
pub use joint::{Problem, Setup, Slot, shared_parameters};
pub use layout::{Layout, Source};
pub use nuisance::{Alignment, Nuisance, NuisanceKind};
pub use reweighting::Reweighting;
pub use target::Target;
