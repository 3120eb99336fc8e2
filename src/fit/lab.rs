//! Where a fit's work gets its points evaluated, and keeps its accounts.

mod keeping;
mod trial;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::layout::Layout;
use super::log::Log;
use super::machine::{Mail, Mailbox};
use super::options::{Effort, FINAL_PARTS, MAX_JACOBIAN_DIMENSIONS};
use super::progress::Watch;
use super::target::Target;
use super::{FitOptions, Problem, Request};
use crate::backend::Backend;
use crate::backend::cpu::Executor;
use crate::checkpoint::Checkpoint;
use crate::error::Result;
use crate::interrupt::is_pending;
use crate::model::{Failure, Sampling, Simulation};
use crate::rng::derive_seed;
pub use keeping::Resumed;
pub use trial::{Curve, Level, Trial};

/// The most numbers that one batch's simulations return, and the most points in it.
const BATCH_VALUES: usize = 1 << 24;
const BATCH_POINTS: usize = 1 << 16;

/// What a derived seed is for.
#[derive(Clone, Copy)]
pub enum Purpose {
    Search = 0,
    Simulation = 1,
    Draws = 2,
    Bootstrap = 3,
    Leaps = 4,
    Recording = 5,
    Checks = 6,
}

/// A value for each slot, and the data that it is compared with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Point {
    pub values: Vec<f64>,
    /// `None` is the data as they were given.
    pub resample: Option<usize>,
}

impl From<Vec<f64>> for Point {
    fn from(values: Vec<f64>) -> Self {
        Self { values, resample: None }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    pub seeds_used: u64,
    /// Repetitions of each experiment.
    pub spent: u64,
    /// Counts of the search's points.
    pub evaluated: u64,
    pub screened: u64,
    pub failed: u64,
    pub step_too_long: u64,
}

pub struct Lab {
    pub problem: Arc<Problem>,
    pub options: FitOptions,
    pub effort: Effort,
    pub backend: Backend,
    pub ledger: Ledger,
    pub resamples: Vec<Vec<Target>>,
    pub mailbox: Mailbox,
    /// Whether evaluations count as the search's.
    pub is_searching: bool,
    /// Points that the first population begins with, end to end.
    pub starts: Vec<f64>,
    log: Option<Log>,
    checkpoint: Option<Checkpoint>,
    witness: Option<keeping::Witness>,
}

impl Lab {
    pub fn new(problem: Arc<Problem>, options: FitOptions, backend: Backend, mailbox: Mailbox) -> Result<Self> {
        let effort = options.effort(&problem, backend)?;
        super::bootstrap::check(&problem, options.bootstrap)?;
        for rig in &problem.rigs {
            rig.model.check_batch(effort.size.max(FINAL_PARTS), "SwarmSize")?;
        }
        {
            let watch = &mut mailbox.open().watch;
            (watch.planned, watch.after_search) = (effort.budget, effort.budget - effort.search);
            watch.max_time = options.max_time;
            watch.seen.predictions = problem.targets.iter().map(|target| vec![f64::NAN; target.data.len()]).collect();
        }
        Ok(Self {
            log: options.log.as_deref().map(Log::open).transpose()?,
            problem,
            options,
            effort,
            backend,
            ledger: Ledger::default(),
            resamples: Vec::new(),
            mailbox,
            is_searching: true,
            starts: Vec::new(),
            checkpoint: None,
            witness: None,
        })
    }

    pub fn seed(&self, purpose: Purpose, index: u64) -> u64 {
        derive_seed(self.options.seed, purpose as u64, index)
    }

    /// Whether there are residuals, and few enough coordinates for their Jacobian.
    pub fn can_descend(&self) -> bool {
        let dimensions = Layout::free(&self.problem).dimensions();
        let has_room = dimensions * self.problem.count() <= 4 * BATCH_VALUES;
        !self.options.custom_cost && (1..=MAX_JACOBIAN_DIMENSIONS).contains(&dimensions) && has_room
    }

    /// How many points' outputs may be held at once.
    pub fn room(&self) -> usize {
        (BATCH_VALUES / self.problem.outputs()).clamp(2, BATCH_POINTS)
    }

    pub fn iterations(&self) -> u64 {
        self.mailbox.open().watch.seen.history.len() as u64
    }

    pub fn is_out_of_time(&self) -> bool {
        self.mailbox.open().watch.seconds() >= self.options.max_time
    }

    /// Whether MaxIterations and MaxTime allow another iteration. They always allow the first.
    pub fn may_search(&self) -> bool {
        self.iterations() == 0 || (self.iterations() < self.effort.iterations && !self.is_out_of_time())
    }

    /// Work on each item, on all the threads that the fit may use where that is worth waking them.
    pub fn for_all<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        is_heavy: bool,
        work: impl Fn(T) -> R + Sync,
    ) -> Result<Vec<R>> {
        if !is_heavy || items.len() < 4 {
            return Ok(items.into_iter().map(work).collect());
        }
        let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
        let tasks = items.into_iter().zip(&mut results);
        Executor::new(&self.options.launch, &is_pending)?.each(f64::INFINITY, tasks, |(item, result)| {
            *result = Some(work(item));
        })?;
        Ok(results.into_iter().flatten().collect())
    }

    /// A simulation for each experiment. `seeds` numbers each point's seed.
    pub async fn simulate(&mut self, points: &[Point], seeds: &[u64], repetitions: u64) -> Vec<Simulation> {
        let mut simulations = Vec::new();
        for (experiment, rig) in self.problem.rigs.iter().enumerate() {
            let seed_of = |&index: &u64| derive_seed(self.seed(Purpose::Simulation, index), rig.place, 0);
            let seeds = if seeds.first() == seeds.last() { &seeds[..1] } else { seeds }.iter().map(seed_of).collect();
            let points = points.iter().flat_map(|point| rig.slots.iter().map(|&slot| point.values[slot])).collect();
            let sampling = Sampling { seeds, first_repetition: self.options.first_repetition, repetitions };
            self.mailbox.open().request = Some(Request { experiment, points, sampling });
            simulations.push(self.mailbox.wait_for(|mail| mail.simulation.take()).await);
        }
        self.ledger.spent += points.len() as u64 * repetitions;
        self.mailbox.open().watch.note_spent(self.ledger.spent);
        simulations
    }

    /// Numbers for seeds that have not been used before, each serving `sharing` points in a row.
    pub fn fresh_seeds(&mut self, count: usize, sharing: usize) -> Vec<u64> {
        let first = self.ledger.seeds_used;
        self.ledger.seeds_used += count.div_ceil(sharing) as u64;
        (0..count).map(|point| first + (point / sharing) as u64).collect()
    }

    /// `None` for a point that failed. Each `sharing` points in a row have the same random numbers.
    pub async fn evaluate(&mut self, points: &[Point], sharing: usize, repetitions: u64) -> Result<Vec<Option<Trial>>> {
        let (seeds, mut trials) = (self.fresh_seeds(points.len(), sharing.max(1)), Vec::new());
        for (points, seeds) in points.chunks(self.room()).zip(seeds.chunks(self.room())) {
            let simulations = self.simulate(points, seeds, repetitions).await;
            for point in (0..points.len()).filter(|_| self.is_searching) {
                let has =
                    |is_it: fn(Failure) -> bool| u64::from(simulations.iter().any(|one| is_it(one.failures[point])));
                self.ledger.evaluated += 1;
                self.ledger.failed += has(|failure| failure != Failure::None);
                self.ledger.step_too_long += has(|failure| failure == Failure::StepTooLong);
            }
            trials.extend(self.judge(points, &simulations).await?);
        }
        self.note_witness(points, &seeds, repetitions, &trials);
        Ok(trials)
    }

    /// Lays each point's simulations over its data.
    pub async fn judge(&self, points: &[Point], simulations: &[Simulation]) -> Result<Vec<Option<Trial>>> {
        let targets = |point: usize| points[point].resample.map_or(&self.problem.targets, |at| &self.resamples[at]);
        let has_delay = self.problem.targets.iter().any(|target| !target.ranges[2].is_fixed());
        let is_heavy = has_delay || points.len() * self.problem.outputs() > 100_000;
        let mut trials = self
            .for_all((0..points.len()).collect(), is_heavy, |point| Trial::new(targets(point), simulations, point))?;
        if self.options.custom_cost && trials.iter().any(Option::is_some) {
            let predictions =
                |trial: &Trial| trial.curves.iter().map(|curve| curve.prediction.clone()).collect::<Vec<_>>();
            let unscored = trials.iter().flatten().flat_map(|trial| predictions(trial).into_iter().enumerate());
            self.mailbox.open().unscored = unscored.collect();
            let costs = self.mailbox.wait_for(|mail| mail.costs.take()).await;
            for (trial, costs) in trials.iter_mut().filter(|trial| trial.is_some()).zip(costs.chunks(simulations.len()))
            {
                *trial = trial.take().and_then(|trial| trial.with_cost(costs.iter().sum()));
            }
        }
        Ok(trials)
    }

    /// Ends one of the search's iterations, whose new points these are.
    pub fn end_iteration(&mut self, points: &[Point], trials: &[Option<Trial>]) {
        if !self.is_searching {
            return;
        }
        let costs: Vec<f64> =
            trials.iter().map(|trial| trial.as_ref().map_or(f64::INFINITY, |trial| trial.cost)).collect();
        let Mail { watch: Watch { seen, .. }, warnings, .. } = &mut *self.mailbox.open();
        if let Some(log) = &mut self.log {
            warnings.extend(log.write(
                seen.history.len() as u64 + 1,
                points.iter().map(|point| &point.values[..]),
                &costs,
            ));
        }
        let lowest = costs.iter().copied().fold(seen.lowest(), f64::min);
        let is_record = |(_, trial): &(&Point, &Trial)| trial.cost == lowest && lowest < seen.lowest();
        let scored = points.iter().zip(trials).filter_map(|(point, trial)| Some((point, trial.as_ref()?)));
        if let Some((point, trial)) = scored.into_iter().find(is_record) {
            seen.point = point.values.clone();
            seen.predictions = trial.curves.iter().map(|curve| curve.prediction.clone()).collect();
        }
        seen.history.push(lowest);
    }
}
