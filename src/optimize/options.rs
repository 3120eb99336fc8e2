//! A problem, an optimizer's options, and the defaults of each solver.

use std::path::PathBuf;

use super::portfolio::EVALUATIONS_A_DIMENSION;
use super::{Axis, Limits, SearchMethod, SearchSettings, StartRange, SwarmOptions, Variant};
use crate::checkpoint::Checkpoint;

/// The function whose defaults, names and exit flags apply.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Solver {
    Minimize = 0,
    Particleswarm = 1,
    Ga = 2,
}

impl Solver {
    pub const NAMED: [(&str, Self); 3] =
        [("minimize", Self::Minimize), ("particleswarm", Self::Particleswarm), ("ga", Self::Ga)];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    pub fn size_name(self) -> &'static str {
        if self == Self::Ga { "PopulationSize" } else { "SwarmSize" }
    }

    /// Those of the limits on iterations, on stalled iterations and on the cost.
    pub fn limit_names(self) -> [&'static str; 3] {
        match self {
            Self::Ga => ["MaxGenerations", "MaxStallGenerations", "FitnessLimit"],
            _ => ["MaxIterations", "MaxStallIterations", "ObjectiveLimit"],
        }
    }

    /// The width of the starting range where bounds do not give one.
    pub fn span(self) -> f64 {
        if self == Self::Particleswarm { 2000.0 } else { Axis::DEFAULT_SPAN }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub axes: Vec<Axis>,
    /// Stands for the objective and any nonlinear constraints in a checkpoint.
    pub label: String,
    /// The driver tells the values of constraints of its own with the costs.
    pub has_nonlinear_constraints: bool,
}

#[derive(Clone, Debug)]
pub struct OptimizerOptions {
    pub solver: Solver,
    /// Its `evaluations` and `moves` are set from the limits.
    pub search: SearchSettings,
    pub limits: Limits,
    pub seed: u64,
    /// A drawn seed gives way to a checkpoint's.
    pub is_seed_given: bool,
    pub checkpoint: Option<PathBuf>,
    /// The least seconds between two writes.
    pub checkpoint_interval: f64,
    pub keeps_history: bool,
}

impl OptimizerOptions {
    /// The defaults. `method` counts only for `Solver::Minimize`.
    pub fn new(solver: Solver, method: SearchMethod, axes: &[Axis], seed: u64) -> Self {
        let (count, free) = (axes.len() as u64, axes.iter().filter(|axis| !axis.is_fixed()).count().max(1) as u64);
        let (search, limits) = match solver {
            Solver::Minimize => (
                SearchSettings {
                    restarts: Some(if method.is_local() { 0 } else { u64::MAX }),
                    ..SearchSettings::new(method)
                },
                Limits { evaluations: EVALUATIONS_A_DIMENSION * free, tolerance_floor: 0.0, ..Limits::NONE },
            ),
            Solver::Particleswarm => (
                SearchSettings {
                    size: Some((10 * count).min(100)),
                    swarm: SwarmOptions::new(Variant::Adaptive),
                    ..SearchSettings::new(SearchMethod::Pso)
                },
                Limits { iterations: 200 * count, stall_iterations: 20, ..Limits::NONE },
            ),
            Solver::Ga => (
                SearchSettings {
                    size: Some(if count <= 5 { 50 } else { 200 }),
                    constraint_tolerance: 1e-3,
                    ..SearchSettings::new(SearchMethod::Ga)
                },
                Limits { iterations: 100 * count, stall_iterations: 50, ..Limits::NONE },
            ),
        };
        Self {
            solver,
            search,
            limits,
            seed,
            is_seed_given: true,
            checkpoint: None,
            checkpoint_interval: Checkpoint::DEFAULT_INTERVAL,
            keeps_history: false,
        }
    }

    /// In `swarmfit.minimize`, an open linear axis starts around the first initial point.
    pub(super) fn axes_of(&self, problem: &Problem) -> Vec<Axis> {
        let mut axes = problem.axes.clone();
        let centres = self.search.initial_points.iter().filter(|_| self.solver == Solver::Minimize);
        for (axis, centre) in axes.iter_mut().zip(centres).filter(|(axis, _)| !axis.is_bounded() && !axis.log10) {
            if let StartRange::Span(span @ 0.0..f64::INFINITY) = axis.start
                && centre.is_finite()
                && span > 0.0
            {
                let reach = span.max(centre.abs()) / 2.0;
                axis.start = StartRange::Between([(centre - reach).max(f64::MIN), (centre + reach).min(f64::MAX)]);
            }
        }
        axes
    }
}
