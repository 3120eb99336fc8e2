//! What the user may choose about a fit, and the defaults for each kind of back end.

use std::path::PathBuf;

use super::Nuisance;
use crate::backend::{Backend, Launch};
use crate::checkpoint::{Checkpoint, Identity};
use crate::error::{Result, Status, check_count, check_within};
use crate::model::{MAX_REPETITIONS, Model};
use crate::optimize::{Axis, GeneticOptions, SearchMethod, SearchSettings, SearchSpace, SwarmOptions, Variant};

/// The final cost is measured in this many independent parts, whose spread gives its standard error.
pub const FINAL_PARTS: u64 = 32;
const MAX_ITERATIONS: u64 = 10_000_000;

/// What is `None` takes its default. Vectors have an entry for each of the model's parameters.
#[derive(Clone, Debug)]
pub struct FitOptions {
    pub lower: Vec<f64>,
    pub upper: Vec<f64>,
    /// NaN leaves a parameter free.
    pub fixed: Vec<f64>,
    /// By default the model's choice, except where a lower bound of 0 rules it out.
    pub log10: Option<Vec<bool>>,
    pub scale: Nuisance,
    pub offset: Nuisance,
    pub delay: Nuisance,
    /// The driver supplies the costs, through `Fit::unscored` and `Fit::score`.
    pub custom_cost: bool,
    pub method: SearchMethod,
    pub swarm_size: Option<u64>,
    pub max_iterations: Option<u64>,
    pub swarm: SwarmOptions,
    pub genetic: GeneticOptions,
    /// The share of the swarm whose best points are scored again in each iteration, from the top.
    pub rescore: f64,
    pub repetitions: Option<u64>,
    pub final_repetitions: Option<u64>,
    pub first_repetition: u64,
    /// In seconds.
    pub max_time: f64,
    pub seed: u64,
    /// A drawn seed gives way to a checkpoint's.
    pub is_seed_given: bool,
    pub launch: Launch,
    /// A file to which every particle of every iteration is appended.
    pub log: Option<PathBuf>,
    pub checkpoint: Option<PathBuf>,
    /// The least seconds between two writes.
    pub checkpoint_interval: f64,
}

/// How much a fit simulates. It depends only on the problem, the options and the kind of back end.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    pub size: u64,
    /// The first, random one included.
    pub iterations: u64,
    /// Best points that are scored again in each iteration.
    pub rescored: u64,
    pub repetitions: u64,
    /// After the search, this many of the best points are compared again.
    pub shortlist: usize,
    pub shortlist_repetitions: u64,
    /// For each of the `FINAL_PARTS`.
    pub final_repetitions: u64,
}

impl FitOptions {
    pub fn new(model: &Model, seed: u64) -> Self {
        Self {
            lower: model.parameters.lower.clone(),
            upper: model.parameters.upper.clone(),
            fixed: vec![f64::NAN; model.parameters.len()],
            log10: None,
            scale: Nuisance::Fixed(1.0),
            offset: Nuisance::Fixed(0.0),
            delay: Nuisance::Fixed(0.0),
            custom_cost: false,
            method: SearchMethod::Pso,
            swarm_size: None,
            max_iterations: None,
            swarm: SwarmOptions::new(Variant::Constricted),
            genetic: GeneticOptions::default(),
            rescore: SearchSettings::DEFAULT_RESCORE,
            repetitions: None,
            final_repetitions: None,
            first_repetition: 0,
            max_time: f64::INFINITY,
            seed,
            launch: Launch::default(),
            log: None,
            is_seed_given: true,
            checkpoint: None,
            checkpoint_interval: Checkpoint::DEFAULT_INTERVAL,
        }
    }

    pub(super) fn search_space(&self, model: &Model) -> Result<SearchSpace> {
        let parameters = &model.parameters;
        let axis = |index: usize| match self.fixed[index] {
            fixed if !fixed.is_nan() => Axis::new(fixed, fixed),
            _ => Axis {
                log10: self
                    .log10
                    .as_ref()
                    .map_or(parameters.log10[index] && self.lower[index] > 0.0, |log10| log10[index]),
                ..Axis::new(self.lower[index], self.upper[index])
            },
        };
        let axes: Vec<Axis> = (0..parameters.len()).map(axis).collect();
        for (index, axis) in axes.iter().enumerate() {
            let is_free = self.fixed[index].is_nan();
            if is_free && (axis.lower, axis.upper) == (f64::NEG_INFINITY, f64::INFINITY) {
                let name = &parameters.names[index];
                return Err(
                    Status::BadValue.error(format!("{name} has no bounds to search. Give Lower and Upper, or Fixed."))
                );
            }
            model.check_value(index, axis.lower, if is_free { "Lower" } else { "Fixed" })?;
            model.check_value(index, axis.upper, "Upper")?;
        }
        SearchSpace::new(&axes, |index| parameters.names[index].clone())
    }

    pub(super) fn search_settings(&self, effort: &Effort) -> SearchSettings {
        let mut swarm = self.swarm;
        if swarm.variant == Variant::Constricted && swarm.inertia_range.is_none() {
            swarm.inertia = swarm.inertia.or(Some([1.0, 0.6]));
        }
        SearchSettings {
            size: Some(effort.size),
            swarm,
            genetic: self.genetic,
            noisy: true,
            rescore: self.rescore,
            evaluations: Some(effort.size.saturating_mul(effort.iterations)),
            moves: Some(effort.iterations - 1),
            ..SearchSettings::new(self.method)
        }
    }

    /// What a checkpoint must agree on, beside the search. The model and any cost function prove themselves.
    pub(super) fn identify(&self, effort: &Effort, identity: &mut Identity) {
        for (name, nuisance) in [("Scale", self.scale), ("Offset", self.offset), ("Delay", self.delay)] {
            identity.numbers(
                name,
                match nuisance {
                    Nuisance::Fixed(value) => [value; 2],
                    Nuisance::Within(low, high) => [low, high],
                    Nuisance::Fit => [f64::NAN; 2],
                },
            );
        }
        identity.numbers("Repetitions", [effort.repetitions as f64]);
        identity.numbers("FirstRepetition", [self.first_repetition as f64]);
    }

    pub(super) fn effort(&self, dimensions: usize, backend: Backend) -> Result<Effort> {
        let dimensions = dimensions as u64;
        // A GPU needs hundreds of particles to be full, and a CPU pays for each one.
        let (size, iterations, repetitions, shortlist, boost) = match backend {
            _ if dimensions == 0 => (1, 1, 1024, 1, 1),
            Backend::Gpu => ((32 * dimensions).min(256), (20 + 15 * dimensions).min(200), 512, 16, 8),
            Backend::Cpu => ((8 + 4 * dimensions).min(40), (15 + 5 * dimensions).min(60), 256, 8, 2),
        };
        let (size, iterations) = (self.swarm_size.unwrap_or(size), self.max_iterations.unwrap_or(iterations));
        check_count(Status::BadValue, "MaxIterations", iterations, 1..=MAX_ITERATIONS)?;
        let repetitions = self.repetitions.unwrap_or(repetitions);
        check_count(Status::LaunchSize, "Repetitions", repetitions, 1..=MAX_REPETITIONS)?;
        let boosted = |factor: u64| (factor * repetitions).min(MAX_REPETITIONS);
        let final_repetitions = self.final_repetitions.unwrap_or(boosted(FINAL_PARTS * boost));
        check_count(Status::LaunchSize, "FinalRepetitions", final_repetitions, 1..=MAX_REPETITIONS)?;
        check_count(Status::LaunchSize, "FirstRepetition", self.first_repetition, 0..=u64::MAX - MAX_REPETITIONS)?;
        check_within("MaxTime", self.max_time, 0.0..=f64::INFINITY)?;
        check_within("Rescore", self.rescore, 0.0..=1.0)?;
        Ok(Effort {
            rescored: (self.rescore * size as f64).ceil() as u64,
            size,
            iterations,
            repetitions,
            shortlist,
            shortlist_repetitions: boosted(2 * boost),
            final_repetitions: final_repetitions.div_ceil(FINAL_PARTS),
        })
    }
}
