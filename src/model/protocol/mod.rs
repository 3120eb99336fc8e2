//! The experiments that are done to a simulator: a twitch, pacing, force-pCa, a restretch and ktr.

mod crossing;
mod kind;
mod ktr;
mod pacing;
mod pca;
mod plan;

pub use kind::{Protocol, calcium_at};
pub use ktr::LONGEST_HORIZON;
pub use pacing::Train;
pub use plan::{Plan, Steps};
