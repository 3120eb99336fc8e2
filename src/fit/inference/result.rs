//! What a fit returns.

use std::sync::Arc;

use super::bootstrap::Bootstrap;
use super::measure::Measured;
use super::minima::Minimum;
use super::notes::Notes;
use super::others::GoodSet;
use super::profile::ParameterProfile;
use super::uncertainty::{Identifiability, Uncertainty};
use crate::backend::Backend;
use crate::error::{Warning, brief};
use crate::fit::evaluate::Counters;
use crate::fit::problem::Problem;
use crate::fit::search::budget::Effort;
use crate::fit::search::{Context, Exit};
use crate::optimize::SearchMethod;

/// The share of MaxEvents above which the limit has probably shaped the search.
const NEAR_WORK_LIMIT: f64 = 0.8;

#[derive(Clone, Debug)]
pub struct FitResult {
    pub problem: Arc<Problem>,
    pub best: Measured,
    /// The best first.
    pub others: Vec<GoodSet>,
    pub uncertainty: Option<Uncertainty>,
    pub notes: Notes,
    pub profiles: Vec<ParameterProfile>,
    pub bootstrap: Option<Bootstrap>,
    pub exit: Exit,
    /// The lowest cost seen up to each iteration.
    pub history: Vec<f64>,
    pub method: SearchMethod,
    pub effort: Effort,
    pub counters: Counters,
    pub seed: u64,
    pub backend: Backend,
    pub seconds: f64,
}

impl FitResult {
    pub(super) fn new(context: &Context, exit: Exit, best: Measured) -> Self {
        let watch = context.history();
        Self {
            problem: context.problem.clone(),
            best,
            others: Vec::new(),
            uncertainty: None,
            notes: Notes::default(),
            profiles: Vec::new(),
            bootstrap: None,
            exit,
            history: watch.seen.history.clone(),
            method: context.options.method,
            effort: context.effort,
            counters: context.evaluator.counters().clone(),
            seed: context.evaluator.seed,
            backend: context.evaluator.backend,
            seconds: watch.clock.seconds(),
        }
    }

    /// Brings the accounts up to date.
    pub(super) fn close(&mut self, context: &Context) {
        (self.counters, self.seconds) = (context.evaluator.counters().clone(), context.history().clock.seconds());
    }

    /// Whether it has intervals, and nothing speaks against them.
    pub fn is_reliable(&self) -> bool {
        self.uncertainty.is_some() && !self.notes.spoil
    }

    /// The best point, and then each separate minimum that fits as well.
    pub fn minima(&self) -> Vec<Minimum> {
        let others = self.uncertainty.iter().flat_map(|known| known.other_minima.clone());
        [Minimum { values: self.best.x.clone(), cost: self.best.cost }].into_iter().chain(others).collect()
    }

    /// The share of the search's simulated points that failed.
    pub fn failed_fraction(&self) -> f64 {
        self.counters.failed as f64 / self.counters.evaluated as f64
    }

    /// For each slot: what the data say of it, and its 95% interval, which is NaN in a fit without intervals.
    pub fn identifiability(&self) -> Vec<(Identifiability, [f64; 2])> {
        let of_slot = |slot: usize| match (&self.uncertainty, self.problem.slots[slot].axis) {
            (Some(known), _) => (known.identifiability[slot], known.intervals[slot]),
            (None, axis) if axis.is_fixed() => (Identifiability::Fixed, [axis.lower; 2]),
            (None, _) => (Identifiability::Unknown, [f64::NAN; 2]),
        };
        (0..self.problem.slots.len()).map(of_slot).collect()
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings: Vec<Warning> = self.problem.warning().into_iter().collect();
        warnings.extend(self.notes.warnings.iter().cloned());
        let mut warn = |identifier, message: String| warnings.push(Warning { identifier, message });
        if self.exit == Exit::NoFiniteCost {
            warn(c"swarmfit:fit:noFiniteCost", self.exit.message().into());
        }
        let limits = self.problem.setups.iter().map(|setup| setup.model.max_events()).zip(&self.best.events);
        if let Some(((limit, counted), events)) =
            limits.into_iter().find(|((limit, _), events)| **events > NEAR_WORK_LIMIT * limit)
        {
            let (events, limit) = (brief(events.round()), brief(limit));
            let message = format!(
                "The fit has {events} {counted}, near MaxEvents ({limit}). A better one may lie past that limit."
            );
            warn(c"swarmfit:fit:nearWorkLimit", message);
        }
        if self.counters.step_too_long > 0 {
            let percent = brief(100.0 * self.counters.step_too_long as f64 / self.counters.evaluated as f64);
            let message = format!(
                "{percent}% of the parameter sets failed because a rate times Step passes 1. Shorten Step or use the \
                 exact method."
            );
            warn(c"swarmfit:fit:stepTooLong", message);
        }
        let mut scales = self.best.curves.iter().zip(&self.problem.targets);
        if scales.any(|(curve, target)| curve.alignment.scale == 0.0 && !target.ranges.scale.is_fixed()) {
            warn(
                c"swarmfit:fit:zeroScale",
                "The fitted Scale is 0, so the model explains nothing. If the data point downward, negate them.".into(),
            );
        }
        warnings
    }
}
