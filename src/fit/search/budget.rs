//! How much a fit may simulate.
//!
//! A `Budget` that the user gives counts repetitions. The default one counts work, in the units of `Model::work`, so a
//! cheap model gets more repetitions than a dear one. It is a cap: each stage ends earlier if it needs no more.
//! Neither depends on the clock or on the number of cores, so a seed repeats a fit.

use serde::{Deserialize, Serialize};

use crate::backend::Backend;
use crate::fit::options::{FitOptions, MAX_ITERATIONS};
use crate::fit::problem::{Layout, Problem};
use crate::model::MAX_REPETITIONS;
use crate::optimize::SearchMethod;

/// A precise measurement has this many independent parts, whose spread gives its standard errors.
pub const FINAL_PARTS: u64 = 32;
/// Past this many free parameters there are no Jacobians, and so no least-squares steps and no intervals.
pub const MAX_JACOBIAN_DIMENSIONS: usize = 200;

/// The default cap on work, for each free parameter. That is a few seconds on two cores, or a twentieth of one on a GPU.
const WORK_ON_CPU: f64 = 5e8;
const WORK_ON_GPU: f64 = 8.5e9;
/// However dear a model is, the cap allows this many repetitions, times the square of the dimensions: for up to
/// `FEW_DIMENSIONS`, and for `MANY_DIMENSIONS` or more. Fewer could not find a minimum. A GPU waits for its slowest
/// repetition, so further ones beside it cost little.
const FEWEST_ON_CPU: [f64; 2] = [500.0, 7_000.0];
const FEWEST_ON_GPU: [f64; 2] = [100_000.0, 75_000.0];
const FEW_DIMENSIONS: f64 = 8.0;
pub const MANY_DIMENSIONS: f64 = 12.0;
/// The least and the most runs of a model without randomness, for each free parameter. Its arithmetic does not count
/// as work, so it may be far dearer than it seems.
const DETERMINISTIC_RUNS: [f64; 2] = [5e3, 1e5];
/// Scoring a run takes this much work, and so much more for each output.
const SCORING: [f64; 2] = [500.0, 3.0];
/// The share of the budget for the search, with a few parameters and with many, whose intervals are seldom narrow. The
/// rest refines its best point and finds the intervals.
const SEARCH_SHARE: [f64; 2] = [0.7, 0.8];
/// The maximum of a likelihood is found more precisely, so its search gets this share, and its cap on work is so many
/// times as high.
const WITH_A_LIKELIHOOD: (f64, f64) = (0.4, 5.0);
/// For each row of samples and each free parameter, the cap allows at least this many repetitions.
const FEWEST_FOR_A_ROW: f64 = 100.0;

/// What a first, small batch showed of the models.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Probe {
    pub is_deterministic: bool,
    /// What a typical repetition takes from the budget.
    pub price: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// The budget in all, and that of the search.
    pub total: f64,
    pub search: f64,
    search_share: f64,
    /// Where it counts work: the most that one repetition takes from it.
    pub highest_price: Option<f64>,
    pub probe: Probe,
    /// Of a population: its size, and the repetitions of each member.
    pub size: u64,
    pub repetitions: u64,
    /// Of the whole search, the first, random one included.
    pub iterations: u64,
    /// After the search, this many of the best points are compared again.
    pub shortlist: usize,
    /// For each of those, and for each of the `FINAL_PARTS`. `None` leaves them to what is needed and left.
    pub shortlist_repetitions: Option<u64>,
    pub final_repetitions: Option<u64>,
}

impl Effort {
    /// Before the probe. For a method other than the default it is final.
    pub fn new(options: &FitOptions, problem: &Problem, backend: Backend) -> Self {
        let d = Layout::free(problem).dimensions() as u64;
        // A GPU needs hundreds of parameter sets to be full, and a CPU pays for each one.
        let (size, iterations, repetitions, shortlist, boost) = match backend {
            _ if d == 0 => (1, 1, 1024, 1, 1),
            Backend::Gpu => ((32 * d).min(256), (20 + 15 * d).min(200), 512, 16, 8),
            Backend::Cpu => ((8 + 4 * d).min(40), (15 + 5 * d).min(60), 256, 8, 2),
        };
        let (size, iterations) = (options.swarm_size.unwrap_or(size), options.max_iterations.unwrap_or(iterations));
        let repetitions = options.repetitions.unwrap_or(repetitions);
        let search = (size as f64 * iterations as f64 * repetitions as f64 * (1.0 + options.rescore)).min(1e15);
        let boosted = |factor: u64| (factor * repetitions).min(MAX_REPETITIONS);
        let (for_shortlist, for_final) =
            (boosted(2 * boost), options.final_repetitions.unwrap_or(boosted(FINAL_PARTS * boost)));
        let has_many = Layout::free(problem).local_dimensions(problem) as f64 >= MANY_DIMENSIONS;
        let plain = Self {
            total: 1.25 * search + (shortlist as u64 * for_shortlist + for_final) as f64,
            search,
            search_share: match () {
                () if options.custom_cost => 0.93,
                () if problem.has_likelihood() && !has_many => WITH_A_LIKELIHOOD.0,
                () => SEARCH_SHARE[usize::from(has_many)],
            },
            highest_price: None,
            probe: Probe { is_deterministic: false, price: 1.0 },
            size,
            repetitions,
            iterations,
            shortlist,
            shortlist_repetitions: Some(for_shortlist),
            final_repetitions: Some(for_final.div_ceil(FINAL_PARTS)),
        };
        if options.method != SearchMethod::Auto || d == 0 {
            return plain;
        }
        let is_sized = options.swarm_size.or(options.max_iterations).or(options.repetitions).is_some();
        let total = options.budget.map(|budget| budget as f64).or(is_sized.then_some(search));
        let (d, runs) = (d.clamp(2, 16) as f64, problem.runs() as f64);
        let (work, [for_few, for_many]) = match backend {
            Backend::Gpu => (WORK_ON_GPU, FEWEST_ON_GPU),
            Backend::Cpu => (WORK_ON_CPU, [FEWEST_ON_CPU[0], FEWEST_ON_CPU[1] / runs.sqrt()]),
        };
        // The user's own function scores each point, so a cheap simulation is no reason for more of them.
        let total = total.or(options.custom_cost.then_some(for_few.max(for_many) * d * d));
        let cap = work * d * runs.min(16.0).sqrt() * if problem.has_likelihood() { WITH_A_LIKELIHOOD.1 } else { 1.0 };
        let d = Layout::free(problem).search_dimensions(problem).clamp(2, 16) as f64;
        let each = for_many * (d / MANY_DIMENSIONS).min(1.0).powi(2);
        let fewest = (d.min(FEW_DIMENSIONS).powi(2) * for_few).max(d * d * each);
        let fewest = fewest.max(problem.sample_sizes().map_or(0.0, |[rows, _]| FEWEST_FOR_A_ROW * rows * d));
        Self {
            highest_price: total.is_none().then_some(cap / fewest),
            iterations: options.max_iterations.unwrap_or(MAX_ITERATIONS),
            shortlist: 16,
            shortlist_repetitions: None,
            final_repetitions: options.final_repetitions.map(|all| all.div_ceil(FINAL_PARTS)),
            ..plain
        }
        .with_total(total.unwrap_or(cap))
    }

    pub fn with_total(self, total: f64) -> Self {
        Self { total, search: self.search_share * total, ..self }
    }

    /// The default search's, once the probe has been made.
    pub fn after(self, probe: Probe, problem: &Problem) -> Self {
        let d = Layout::free(problem).dimensions() as f64;
        let (total, price) = match (self.highest_price.is_some(), probe.is_deterministic) {
            (false, _) => (self.total, 1.0),
            (true, false) => (self.total, probe.price),
            (true, true) => {
                let work = probe.price + SCORING[0] + SCORING[1] * problem.outputs() as f64;
                let cap = WORK_ON_CPU * d.max(2.0) / work;
                (cap.clamp(DETERMINISTIC_RUNS[0] * d, DETERMINISTIC_RUNS[1] * d.max(2.0)), 1.0)
            }
        };
        let highest_price = self.highest_price.filter(|_| !probe.is_deterministic);
        Self { highest_price, probe: Probe { price, ..probe }, ..self }.with_total(total)
    }
}

/// Rounds repetitions down to a multiple of 32, which is what a GPU runs at once, but to no fewer than 8.
pub fn whole_warps(repetitions: f64) -> u64 {
    let count = (repetitions as u64).clamp(8, MAX_REPETITIONS);
    if count < 32 { count } else { count / 32 * 32 }
}
