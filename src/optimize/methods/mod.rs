//! The methods. Each makes one run in a space's coordinates, and knows nothing of restarts, limits or repairs.

mod cmaes;
mod evolution;
mod genetic;
mod members;
mod pattern;
pub(super) mod principal_axes;
mod sqp;
mod swarm;
mod swarm_rule;

pub use cmaes::Cmaes;
pub use evolution::Evolution;
pub use genetic::{Crossover, Genetic, GeneticOptions, Mutation, Selection};
pub use members::Members;
pub use pattern::Pattern;
pub use sqp::Sqp;
pub use swarm::Swarm;
pub use swarm_rule::{Neighborhood, SwarmOptions, Variant};

use super::constraints::ConstraintValues;
use super::random::Random;
use super::score::{Order, Score};
use super::{SearchSettings, SearchSpace};
use crate::interrupt::check_interrupt;

/// Past this many coordinates no method keeps a full matrix of them.
pub const MAX_DENSE_DIMENSIONS: usize = 300;

pub struct Context<'a> {
    pub space: &'a SearchSpace,
    pub settings: &'a SearchSettings,
    pub random: Random,
    pub order: Order,
    /// The share of the run's evaluations that has been spent.
    pub progress: f64,
}

impl Context<'_> {
    /// Appends uniform points of the starting range until there are `count`.
    pub fn scatter(&mut self, batch: &mut Vec<f64>, count: usize) {
        let dimensions = self.space.dimensions();
        let ranges = self.space.start.iter().zip(&self.space.span).zip(&self.space.pinned).cycle();
        let missing = (count * dimensions).saturating_sub(batch.len());
        for ((start, span), pinned) in ranges.take(missing) {
            check_interrupt(4);
            batch.push(pinned.unwrap_or(start + span * self.random.uniform()));
        }
    }
}

/// An evaluated batch, as it was after any repair.
pub struct Told<'a> {
    pub points: &'a [f64],
    pub scores: &'a [Score],
    pub constraints: &'a ConstraintValues,
}

pub trait Strategy {
    /// The first batch is the one that the run was started with.
    fn learn(&mut self, context: &mut Context, told: &Told);

    /// Replaces the batch that was learnt with the next. Its points may lie anywhere.
    fn propose(&mut self, context: &mut Context, batch: &mut Vec<f64>);

    /// The points that the run remembers.
    fn members(&mut self) -> &mut Members;

    /// Whether the method itself can go no further.
    fn is_spent(&self) -> bool {
        false
    }
}
