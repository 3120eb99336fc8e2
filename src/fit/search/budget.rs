//! How much a fit simulates, for each kind of back end.

use crate::backend::Backend;
use crate::fit::options::{FitOptions, MAX_ITERATIONS};
use crate::fit::problem::{Layout, Problem};
use crate::model::MAX_REPETITIONS;
use crate::optimize::SearchMethod;

/// The final cost is measured in this many independent parts, whose spread gives its standard error.
pub const FINAL_PARTS: u64 = 32;
/// Past this many free parameters there are no Jacobians, and so no least-squares steps and no intervals.
pub const MAX_JACOBIAN_DIMENSIONS: usize = 200;
/// The shares of the default search that its last corrections take, and of each round that its population takes.
pub const REFINING: f64 = 0.1;
pub const EXPLORING: f64 = 0.45;
/// The repetitions, over the square of the dimensions, that make another round worth more than a longer one.
const AMPLE: u64 = 100_000;

/// How much a fit simulates. It depends only on the problem, the options and the kind of back end.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// Repetitions: in all, and for the search.
    pub budget: u64,
    pub search: u64,
    /// Of the default search, which starts afresh in each.
    pub rounds: u64,
    /// Of the population.
    pub size: u64,
    pub repetitions: u64,
    /// Of the whole search, the first, random one included.
    pub iterations: u64,
    /// After the search, this many of the best points are compared again.
    pub shortlist: usize,
    pub shortlist_repetitions: u64,
    /// For each of the `FINAL_PARTS`.
    pub final_repetitions: u64,
    /// For the Jacobian of the intervals, in all.
    pub for_intervals: u64,
    /// For other good parameter sets, where the data leave directions open.
    pub for_other_sets: u64,
}

impl FitOptions {
    pub(in crate::fit) fn effort(&self, problem: &Problem, backend: Backend) -> Effort {
        let d = Layout::free(problem).dimensions() as u64;
        // A GPU needs hundreds of parameter sets to be full, and a CPU pays for each one.
        let (size, iterations, repetitions, shortlist, boost) = match backend {
            _ if d == 0 => (1, 1, 1024, 1, 1),
            Backend::Gpu => ((32 * d).min(256), (20 + 15 * d).min(200), 512, 16, 8),
            Backend::Cpu => ((8 + 4 * d).min(40), (15 + 5 * d).min(60), 256, 8, 2),
        };
        let (size, iterations) = (self.swarm_size.unwrap_or(size), self.max_iterations.unwrap_or(iterations));
        let repetitions = self.repetitions.unwrap_or(repetitions);
        let boosted = |factor: u64| (factor * repetitions).min(MAX_REPETITIONS);
        let search = (size.saturating_mul(iterations).saturating_mul(repetitions) as f64 * (1.0 + self.rescore)) as u64;
        let mut effort = Effort {
            budget: 0,
            search: search.min(1 << 50),
            rounds: 1,
            size,
            repetitions,
            iterations,
            shortlist,
            shortlist_repetitions: boosted(2 * boost),
            final_repetitions: boosted(FINAL_PARTS * boost),
            for_intervals: (search / 8).min(1 << 40),
            for_other_sets: (search / 16).min(1 << 40),
        };
        if self.method == SearchMethod::Auto && d > 0 {
            let is_sized = self.swarm_size.or(self.max_iterations).or(self.repetitions).is_some();
            // A GPU waits for its slowest repetition, so further runs beside it cost little.
            let each = if backend == Backend::Gpu { 150_000.0 } else { 12_000.0 / (problem.runs() as f64).sqrt() };
            let usual = (each * d.clamp(2, 16).pow(2) as f64) as u64;
            effort = self.automatic_effort(self.budget.unwrap_or(if is_sized { effort.search } else { usual }), d);
        }
        effort.final_repetitions = self.final_repetitions.unwrap_or(effort.final_repetitions).div_ceil(FINAL_PARTS);
        let finish = effort.shortlist as u64 * effort.shortlist_repetitions + FINAL_PARTS * effort.final_repetitions;
        Effort { budget: effort.search + finish + effort.for_intervals + effort.for_other_sets, ..effort }
    }

    fn automatic_effort(&self, budget: u64, dimensions: u64) -> Effort {
        let share = |share: f64| (share * budget as f64) as u64;
        let [for_intervals, for_other_sets] =
            if self.intervals && !self.custom_cost { [0.06, 0.04].map(share) } else { [0; 2] };
        let search = share(0.94) - for_intervals - for_other_sets;
        let rounds = (search / (AMPLE * dimensions * dimensions)).clamp(1, 4);
        // What a generation may cost goes in equal measure to more members and to more repetitions.
        let generations = (15 * dimensions).clamp(40, 200) as f64;
        let exploring = EXPLORING * (1.0 - REFINING) * (search / rounds) as f64;
        let each = exploring / (generations * (1.0 + self.rescore));
        let usual_size = 8.0 * dimensions.clamp(3, 40) as f64;
        let repetitions = self.repetitions.unwrap_or(whole_warps(1.1 * (32.0 * each / usual_size).sqrt()));
        Effort {
            budget,
            search,
            rounds,
            size: self.swarm_size.unwrap_or((each as u64 / repetitions).clamp(12, 2000)),
            repetitions,
            iterations: self.max_iterations.unwrap_or(MAX_ITERATIONS),
            shortlist: 16,
            shortlist_repetitions: whole_warps(share(0.03) as f64 / 16.0),
            final_repetitions: FINAL_PARTS * whole_warps(share(0.03) as f64 / FINAL_PARTS as f64),
            for_intervals,
            for_other_sets,
        }
    }
}

/// Rounds repetitions down to a multiple of 32, which is what a GPU runs at once, but to no fewer than 8.
pub fn whole_warps(repetitions: f64) -> u64 {
    let count = (repetitions as u64).clamp(8, MAX_REPETITIONS);
    if count < 32 { count } else { count / 32 * 32 }
}
