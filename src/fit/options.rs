//! What the user may choose about a fit, and the effort that follows for each kind of back end.

use std::path::PathBuf;

use super::Problem;
use super::layout::Layout;
use crate::backend::{Backend, Launch};
use crate::checkpoint::Checkpoint;
use crate::error::{Result, Status, check_count, check_within};
use crate::model::{MAX_REPETITIONS, Parameters};
use crate::optimize::{Axis, GeneticOptions, SearchMethod, SearchSettings, SwarmOptions, Variant};

/// The final cost is measured in this many independent parts, whose spread gives its standard error.
pub const FINAL_PARTS: u64 = 32;
/// Past this many free parameters there are no Jacobians, and so no least-squares steps and no intervals.
pub const MAX_JACOBIAN_DIMENSIONS: usize = 200;
/// The shares of the default search that its last corrections take, and of each round that its population takes.
pub const SETTLING: f64 = 0.1;
pub const EXPLORING: f64 = 0.45;
/// The repetitions, over the square of the dimensions, that make another round worth more than a longer one.
const AMPLE: u64 = 100_000;
const MAX_ITERATIONS: u64 = 10_000_000;
/// Fewer would not reach the ends of a 95% interval.
const RESAMPLES: std::ops::RangeInclusive<u64> = 20..=10_000;

/// What is `None` takes its default. Vectors have an entry for each of the shared parameters.
#[derive(Clone, Debug)]
pub struct FitOptions {
    pub lower: Vec<f64>,
    pub upper: Vec<f64>,
    /// NaN leaves a parameter free.
    pub fixed: Vec<f64>,
    /// By default the model's choice, except where a lower bound of 0 rules it out.
    pub log10: Option<Vec<bool>>,
    /// Those that may differ between groups.
    pub separate: Vec<bool>,
    /// The driver supplies the costs, through `Fit::unscored` and `Fit::score`.
    pub custom_cost: bool,
    /// The code of that cost function, as far as the driver knows it. A checkpoint with another is refused.
    pub cost_code: String,
    pub method: SearchMethod,
    /// For `SearchMethod::Auto`: the most repetitions of each experiment, without profiles and the bootstrap.
    pub budget: Option<u64>,
    pub swarm_size: Option<u64>,
    pub max_iterations: Option<u64>,
    pub swarm: SwarmOptions,
    pub genetic: GeneticOptions,
    /// The share of the population whose best points are scored again in each iteration, from the top.
    pub rescore: f64,
    /// By default only `SearchMethod::Auto` screens.
    pub screen: Option<bool>,
    pub repetitions: Option<u64>,
    pub final_repetitions: Option<u64>,
    pub first_repetition: u64,
    /// In seconds.
    pub max_time: f64,
    pub intervals: bool,
    /// Those that get a profile.
    pub profile: Vec<bool>,
    /// The number of resamples.
    pub bootstrap: u64,
    pub seed: u64,
    /// A drawn seed gives way to a checkpoint's.
    pub is_seed_given: bool,
    pub launch: Launch,
    /// A file to which every parameter set of every iteration is appended.
    pub log: Option<PathBuf>,
    pub checkpoint: Option<PathBuf>,
    /// The least seconds between two writes.
    pub checkpoint_interval: f64,
}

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
    pub for_wandering: u64,
}

impl FitOptions {
    pub fn new(parameters: &Parameters, seed: u64) -> Self {
        Self {
            lower: parameters.lower.clone(),
            upper: parameters.upper.clone(),
            fixed: vec![f64::NAN; parameters.len()],
            log10: None,
            separate: vec![false; parameters.len()],
            custom_cost: false,
            cost_code: String::new(),
            method: SearchMethod::Auto,
            budget: None,
            swarm_size: None,
            max_iterations: None,
            swarm: SwarmOptions::new(Variant::Constricted),
            genetic: GeneticOptions::default(),
            rescore: SearchSettings::DEFAULT_RESCORE,
            screen: None,
            repetitions: None,
            final_repetitions: None,
            first_repetition: 0,
            max_time: f64::INFINITY,
            intervals: true,
            profile: vec![false; parameters.len()],
            bootstrap: 0,
            seed,
            is_seed_given: true,
            launch: Launch::default(),
            log: None,
            checkpoint: None,
            checkpoint_interval: Checkpoint::DEFAULT_INTERVAL,
        }
    }

    pub(super) fn axis(&self, parameters: &Parameters, index: usize) -> Result<Axis> {
        let (lower, upper, fixed, name) =
            (self.lower[index], self.upper[index], self.fixed[index], &parameters.names[index]);
        if !fixed.is_nan() {
            return Ok(Axis::new(fixed, fixed));
        } else if lower.is_infinite() || upper.is_infinite() {
            let message = format!("{name} has no bounds to search. Give a finite Lower and Upper, or Fixed.");
            return Err(Status::BadValue.error(message));
        }
        let log10 = self.log10.as_ref().map_or(parameters.log10[index] && lower > 0.0, |log10| log10[index]);
        Ok(Axis { log10, ..Axis::new(lower, upper) })
    }

    pub(super) fn screens(&self) -> bool {
        self.screen.unwrap_or(self.method == SearchMethod::Auto) && !self.custom_cost
    }

    /// For a population that makes this many iterations.
    pub(super) fn search_settings(&self, method: SearchMethod, size: u64, iterations: u64) -> SearchSettings {
        let mut swarm = self.swarm;
        if swarm.variant == Variant::Constricted && swarm.inertia_range.is_none() {
            swarm.inertia = swarm.inertia.or(Some([1.0, 0.6]));
        }
        SearchSettings {
            size: Some(size),
            swarm,
            genetic: self.genetic,
            noisy: true,
            rescore: self.rescore,
            evaluations: Some(size.saturating_mul(iterations)),
            moves: Some(iterations - 1),
            ..SearchSettings::new(method)
        }
    }

    fn check(&self) -> Result<()> {
        let count = |status, name, count: Option<u64>, most| check_count(status, name, count.unwrap_or(1), 1..=most);
        count(Status::BadValue, "MaxIterations", self.max_iterations, MAX_ITERATIONS)?;
        check_count(Status::BadValue, "SwarmSize", self.swarm_size.unwrap_or(1), 1..=u64::MAX)?;
        count(Status::LaunchSize, "Repetitions", self.repetitions, MAX_REPETITIONS)?;
        count(Status::LaunchSize, "FinalRepetitions", self.final_repetitions, MAX_REPETITIONS)?;
        check_count(Status::BadValue, "Budget", self.budget.unwrap_or(1000), 1000..=1 << 50)?;
        if self.bootstrap > 0 {
            check_count(Status::BadValue, "Bootstrap", self.bootstrap, RESAMPLES)?;
        }
        check_count(Status::LaunchSize, "FirstRepetition", self.first_repetition, 0..=u64::MAX - MAX_REPETITIONS)?;
        check_within("MaxTime", self.max_time, 0.0..=f64::INFINITY)?;
        check_within("Rescore", self.rescore, 0.0..=1.0)?;
        let refusal = if self.budget.is_some() && self.method != SearchMethod::Auto {
            "The option Budget applies only with Method 'auto'."
        } else if (self.bootstrap > 0 || self.profile.contains(&true)) && (self.custom_cost || !self.intervals) {
            "Profile and Bootstrap need the intervals, which Cost turns off."
        } else if self.screen == Some(true) && self.custom_cost {
            "Screen needs the default cost, and so cannot go with Cost."
        } else {
            return self.launch.check();
        };
        Err(Status::UnsupportedOption.error(refusal))
    }

    pub(super) fn effort(&self, problem: &Problem, backend: Backend) -> Result<Effort> {
        self.check()?;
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
            for_wandering: (search / 16).min(1 << 40),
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
        Ok(Effort { budget: effort.search + finish + effort.for_intervals + effort.for_wandering, ..effort })
    }

    fn automatic_effort(&self, budget: u64, dimensions: u64) -> Effort {
        let share = |share: f64| (share * budget as f64) as u64;
        let [for_intervals, for_wandering] =
            if self.intervals && !self.custom_cost { [0.06, 0.04].map(share) } else { [0; 2] };
        let search = share(0.94) - for_intervals - for_wandering;
        let rounds = (search / (AMPLE * dimensions * dimensions)).clamp(1, 4);
        // What a generation may cost goes in equal measure to more members and to more repetitions.
        let generations = (15 * dimensions).clamp(40, 200) as f64;
        let exploring = EXPLORING * (1.0 - SETTLING) * (search / rounds) as f64;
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
            for_wandering,
        }
    }
}

/// Rounds repetitions down to a multiple of 32, which is what a GPU runs at once, but to no fewer than 8.
pub fn whole_warps(repetitions: f64) -> u64 {
    let count = (repetitions as u64).clamp(8, MAX_REPETITIONS);
    if count < 32 { count } else { count / 32 * 32 }
}
