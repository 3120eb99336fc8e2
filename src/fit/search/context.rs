//! All that the stages of a fit work with.

use std::sync::{Arc, Mutex, MutexGuard};

use super::budget::{Effort, FINAL_PARTS, MAX_JACOBIAN_DIMENSIONS};
use crate::backend::lock;
use crate::error::Result;
use crate::fit::evaluate::{Evaluator, History, Point};
use crate::fit::objective::Trial;
use crate::fit::options::FitOptions;
use crate::fit::problem::{Layout, Problem};

pub struct Context {
    pub problem: Arc<Problem>,
    pub options: FitOptions,
    pub effort: Effort,
    pub evaluator: Evaluator,
    pub history: Arc<Mutex<History>>,
    /// Points that the first population begins with, end to end.
    pub starts: Vec<f64>,
}

impl Context {
    pub fn new(evaluator: Evaluator, options: FitOptions) -> Result<Self> {
        let (problem, effort) = (evaluator.problem.clone(), options.effort(&evaluator.problem, evaluator.backend));
        for setup in &problem.setups {
            setup.model.check_batch(effort.size.max(FINAL_PARTS), "SwarmSize")?;
        }
        let mut history = History::new(&problem, &options)?;
        (history.clock.planned, history.clock.after_search) = (effort.budget, effort.budget - effort.search);
        Ok(Self { problem, options, effort, evaluator, history: Arc::new(Mutex::new(history)), starts: Vec::new() })
    }

    pub fn set_problem(&mut self, problem: Arc<Problem>, effort: Effort) {
        (self.evaluator.problem, self.problem, self.effort) = (problem.clone(), problem, effort);
    }

    pub fn history(&self) -> MutexGuard<'_, History> {
        lock(&self.history)
    }

    /// Whether there are residuals, and few enough coordinates for their Jacobian.
    pub fn can_descend(&self) -> bool {
        let dimensions = Layout::free(&self.problem).dimensions();
        let is_small =
            (1..=MAX_JACOBIAN_DIMENSIONS).contains(&dimensions) && self.evaluator.can_hold_jacobian(dimensions);
        self.evaluator.objective.has_residuals() && is_small
    }

    pub fn iterations(&self) -> u64 {
        self.history().iterations()
    }

    pub fn is_out_of_time(&self) -> bool {
        self.history().clock.seconds() >= self.options.max_time
    }

    /// Whether MaxIterations and MaxTime allow another iteration. They always allow the first.
    pub fn may_search(&self) -> bool {
        self.iterations() == 0 || (self.iterations() < self.effort.iterations && !self.is_out_of_time())
    }

    /// Descents that follow the search leave no trace in its history.
    pub fn end_iteration(&self, points: &[Point], trials: &[Option<Trial>]) {
        if self.evaluator.is_searching {
            self.history().end_iteration(points, trials);
        }
    }
}
