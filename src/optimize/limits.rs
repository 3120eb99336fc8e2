//! When an optimizer stops, and what it then says.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::Solver;
use crate::error::{Result, Status, check_count, check_within};

/// Counts of `u64::MAX` and infinite times set no limit.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// After the first batch, which is iteration 0.
    pub iterations: u64,
    pub evaluations: u64,
    pub stall_iterations: u64,
    /// The least gain over `stall_iterations`, as a share of the best cost or of `tolerance_floor`, if that is larger.
    pub function_tolerance: f64,
    pub tolerance_floor: f64,
    pub seconds: f64,
    pub stall_seconds: f64,
    pub objective: f64,
}

impl Limits {
    pub const NONE: Self = Self {
        iterations: u64::MAX,
        evaluations: u64::MAX,
        stall_iterations: u64::MAX,
        function_tolerance: 1e-6,
        tolerance_floor: 1.0,
        seconds: f64::INFINITY,
        stall_seconds: f64::INFINITY,
        objective: f64::NEG_INFINITY,
    };

    pub(super) fn check(&self, solver: Solver) -> Result<()> {
        let [_, stall_name, objective_name] = solver.limit_names();
        check_count(Status::BadValue, "MaxEvaluations", self.evaluations, 1..=u64::MAX)?;
        check_count(Status::BadValue, stall_name, self.stall_iterations, 1..=u64::MAX)?;
        check_within("FunctionTolerance", self.function_tolerance, 0.0..=f64::INFINITY)?;
        check_within("ToleranceFloor", self.tolerance_floor, 0.0..=f64::MAX)?;
        check_within("MaxTime", self.seconds, 0.0..=f64::INFINITY)?;
        check_within("MaxStallTime", self.stall_seconds, 0.0..=f64::INFINITY)?;
        check_within(objective_name, self.objective, f64::NEG_INFINITY..=f64::INFINITY)
    }
}

/// The gains of the best point, as far back as the test for a stall looks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Gains(VecDeque<(u64, f64)>);

impl Gains {
    pub fn note(&mut self, iteration: u64, best: f64, limits: &Limits) {
        self.0.push_back((iteration, best));
        let window = if limits.stall_iterations == u64::MAX { 0 } else { limits.stall_iterations };
        while self.0.get(1).is_some_and(|&(second, _)| second.saturating_add(window) <= iteration) {
            self.0.pop_front();
        }
    }

    pub fn forget(&mut self) {
        self.0.clear();
    }

    pub fn last_iteration(&self) -> Option<u64> {
        self.0.back().map(|gain| gain.0)
    }

    pub fn have_stalled(&self, iteration: u64, limits: &Limits) -> bool {
        let before =
            self.0.iter().take_while(|gain| gain.0.saturating_add(limits.stall_iterations) <= iteration).last();
        before.zip(self.0.back()).is_some_and(|(&(_, before), &(_, best))| {
            (before - best) / best.abs().max(limits.tolerance_floor).max(f64::MIN_POSITIVE) < limits.function_tolerance
        })
    }
}

/// Why an optimizer ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Stalled,
    Converged,
    NothingToSearch,
    MaxIterations,
    MaxEvaluations,
    ObjectiveLimit,
    MaxStallTime,
    MaxTime,
    Callback,
    NoFiniteCost,
    Infeasible,
}

impl Stop {
    pub fn exit_flag(self, solver: Solver) -> i32 {
        match self {
            Self::Stalled | Self::Converged | Self::NothingToSearch => 1,
            Self::MaxIterations | Self::MaxEvaluations => 0,
            Self::Callback => -1,
            Self::NoFiniteCost | Self::Infeasible => -2,
            Self::ObjectiveLimit if solver == Solver::Ga => 5,
            Self::ObjectiveLimit => -3,
            Self::MaxStallTime => -4,
            Self::MaxTime => -5,
        }
    }

    pub fn message(self, solver: Solver) -> String {
        let [iterations, stall, objective] = solver.limit_names();
        match self {
            Self::Stalled => format!("The best cost gained less than FunctionTolerance over {stall}."),
            Self::Converged => "The search converged, and Restarts allows no other run.".into(),
            Self::NothingToSearch => "All parameters are fixed, so that one point was evaluated.".into(),
            Self::MaxIterations => format!("The search ran for {iterations}."),
            Self::MaxEvaluations => "The search ran for MaxEvaluations.".into(),
            Self::ObjectiveLimit => format!("The best cost reached {objective}."),
            Self::MaxStallTime => "The best cost did not fall within MaxStallTime.".into(),
            Self::MaxTime => "The search ran for MaxTime.".into(),
            Self::Callback => "An output or plot function stopped the search.".into(),
            Self::NoFiniteCost => {
                "No point had a finite cost. Check the bounds, and call the objective yourself.".into()
            }
            Self::Infeasible => {
                "No point met the constraints to within ConstraintTolerance. The answer is the nearest to doing so."
                    .into()
            }
        }
    }
}
