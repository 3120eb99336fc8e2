//! A problem, an optimizer's options, and the defaults of each solver.

use std::path::PathBuf;

use super::portfolio::EVALUATIONS_A_DIMENSION;
use super::vicinity::Vicinity;
use super::{Axis, Limits, SearchMethod, SearchSettings, Solver, StartRange, SwarmOptions, Variant};
use crate::checkpoint::Checkpoint;
use crate::error::{Error, Result, Status};

#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub axes: Vec<Axis>,
    /// Stands for the objective and any nonlinear constraints in a checkpoint.
    pub label: String,
    /// The code of those functions, as far as the driver knows it. A checkpoint with other code is refused.
    pub code: String,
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
    /// The axes' spans are the user's. Default ones give way to the size of the initial points.
    pub is_span_given: bool,
    pub checkpoint: Option<PathBuf>,
    /// The least seconds between two writes.
    pub checkpoint_interval: f64,
    pub keeps_history: bool,
}

impl OptimizerOptions {
    /// The defaults. Those of particleswarm and ga follow MATLAB's. `method` counts only for `Solver::Minimize`.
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
            is_span_given: false,
            checkpoint: None,
            checkpoint_interval: Checkpoint::DEFAULT_INTERVAL,
            keeps_history: false,
        }
    }

    /// The refusal of an option that would do nothing, so that nobody believes that it took effect.
    pub fn needless(name: &str, need: &str) -> Error {
        Status::UnsupportedOption.error(format!("The option {name} applies only with {need}."))
    }

    pub(super) fn check(&self, problem: &Problem) -> Result<()> {
        self.limits.check(self.solver)?;
        let (search, is_minimize) = (&self.search, self.solver == Solver::Minimize);
        let takes_a_span = |axis: &Axis| {
            let is_placed = !axis.is_bounded() || !search.initial_points.is_empty();
            matches!(axis.start, StartRange::Span(_)) && !axis.log10 && is_placed
        };
        let has_fraction = is_minimize && search.swarm.min_neighbors_fraction.is_some();
        let has_interval = self.checkpoint_interval != Checkpoint::DEFAULT_INTERVAL;
        let faults = [
            (search.size.is_some() && search.method.is_local(), "SwarmSize", "a Method that has a population"),
            (
                has_fraction && !search.swarm.has_adaptive_neighborhood(),
                "MinNeighborsFraction",
                "Neighborhood 'adaptive'",
            ),
            (
                is_minimize && self.is_span_given && !problem.axes.iter().any(takes_a_span),
                "InitialSpan",
                "InitialPoints or an infinite bound, on a linear scale",
            ),
            (has_interval && self.checkpoint.is_none(), "CheckpointInterval", "Checkpoint"),
            (search.rescore != SearchSettings::DEFAULT_RESCORE && !search.noisy, "Rescore", "Noisy"),
            (
                search.noisy && self.limits.objective > f64::NEG_INFINITY,
                self.solver.limit_names()[2],
                "Noisy false, since one lucky cost would reach it",
            ),
        ];
        faults.iter().find(|fault| fault.0).map_or(Ok(()), |(_, name, need)| Err(Self::needless(name, need)))
    }

    /// Only `swarmfit.minimize` has one.
    pub(super) fn vicinity(&self, problem: &Problem) -> Vicinity {
        match self.solver {
            Solver::Minimize => Vicinity::of(&self.search.initial_points, &problem.axes, self.is_span_given),
            _ => Vicinity::default(),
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
                axis.start = StartRange::around(*centre, span.max(centre.abs()) / 2.0);
            }
        }
        axes
    }
}
