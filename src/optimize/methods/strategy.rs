//! What a search asks of a method, and what it gives it to work with.

use super::members::{Members, Told};
use crate::interrupt::check_interrupt;
use crate::optimize::random::Random;
use crate::optimize::score::Order;
use crate::optimize::{SearchSettings, SearchSpace};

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
