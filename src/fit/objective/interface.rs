//! What the search and the inference may ask of an objective.

use std::future::{Future, ready};
use std::pin::Pin;

use super::trial::Trial;
use crate::fit::problem::Target;
use crate::model::Simulation;

pub type Scoring<'a> = Pin<Box<dyn Future<Output = ()> + Send + 'a>>;

pub trait Objective: Send + Sync {
    /// Whether the loss is a sum of squared residuals, which descents and intervals need.
    fn has_residuals(&self) -> bool;

    /// Whether those residuals are plain differences from the data, over Sigma. Only then does the screen's floor hold.
    fn is_least_squares(&self) -> bool;

    /// Compares parameter set `set` of each experiment's simulation with its data. `None` if it failed in any. Many
    /// threads may call this at once.
    fn trial(&self, targets: &[Target], simulations: &[Simulation], set: usize) -> Option<Trial>;

    /// Completes a batch's trials with what only the caller can supply.
    fn score<'a>(&'a self, _trials: &'a mut [Option<Trial>]) -> Scoring<'a> {
        Box::pin(ready(()))
    }
}
