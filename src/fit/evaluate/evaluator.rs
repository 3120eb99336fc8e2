//! Has parameter sets simulated and scored, hands out the seeds, and counts what was spent.

use std::sync::{Arc, Mutex, MutexGuard};

use serde::{Deserialize, Serialize};

use crate::backend::cpu::Executor;
use crate::backend::{Backend, Launch, lock};
use crate::error::Result;
use crate::fit::objective::{Objective, Trial};
use crate::fit::options::FitOptions;
use crate::fit::problem::{Problem, Target};
use crate::fit::queue::RequestQueue;
use crate::interrupt::is_pending;
use crate::model::{Failure, Model, Sampling, Simulation};
use crate::optimize::Score;
use crate::rng::{Philox, derive_seed};

/// The most numbers that one batch's simulations return, and the most points in it.
const BATCH_VALUES: usize = 1 << 24;
const BATCH_POINTS: usize = 1 << 16;
/// Fewer values than this are scored sooner than other threads can be woken.
const VALUES_WORTH_THREADS: usize = 20_000;
const FINGERPRINT_POINTS: usize = 8;

/// What a derived seed is for.
#[derive(Clone, Copy)]
pub enum Purpose {
    Search = 0,
    Simulation = 1,
    Draws = 2,
    Bootstrap = 3,
    OtherSets = 4,
    Recording = 5,
    Checks = 6,
    Proposals = 7,
    Noise = 8,
    Imitations = 9,
    Histograms = 10,
    FineCells = 11,
    Posterior = 12,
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
pub struct Counters {
    pub seeds_used: u64,
    /// Repetitions of each experiment.
    pub spent: u64,
    /// What they took from the budget. Checkpoints of version 1 lack it.
    #[serde(default)]
    pub used: f64,
    /// Counts of the search's points.
    pub evaluated: u64,
    pub screened: u64,
    pub failed: u64,
    pub step_too_long: u64,
}

/// Points, end to end, to simulate with one experiment's model.
#[derive(Clone, Debug)]
pub struct Request {
    pub experiment: usize,
    /// With a delay, its outputs are not at the data's times. For samples, they are the chances of cells.
    pub model: Arc<Model>,
    /// Requests with the same one have the same model.
    pub digest: u128,
    pub points: Vec<f64>,
    pub sampling: Sampling,
}

impl Request {
    pub fn sets(&self) -> usize {
        self.points.len() / self.model.parameters.len()
    }
}

/// In one batch of this model.
pub fn most_sets(model: &Model) -> usize {
    (BATCH_VALUES / model.values().max(model.parameters.len())).min(BATCH_POINTS)
}

pub type SimulationQueue = RequestQueue<Request, Simulation>;

/// The first few points that were evaluated, and their costs. Models and a cost function that give the same costs
/// again are taken to be the same.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fingerprint {
    pub points: Vec<Point>,
    pub seeds: Vec<u64>,
    pub repetitions: u64,
    pub scores: Vec<Score>,
}

/// One parameter set's means in all experiments, end to end. `None` if it failed in any.
pub fn outputs_of(simulations: &[Simulation], set: usize) -> Option<Vec<f64>> {
    let outputs = simulations.iter().map(|one| one.mean_of(set)).collect::<Vec<_>>().concat();
    let has_run = simulations.iter().all(|one| one.failures[set] == Failure::None);
    (has_run && outputs.iter().all(|value| value.is_finite())).then_some(outputs)
}

pub fn score_of(trial: &Option<Trial>) -> Score {
    Score::new(trial.as_ref().map_or(f64::NAN, |trial| trial.cost), 0.0)
}

/// A clone shares the queue, the counters and the fingerprint.
#[derive(Clone)]
pub struct Evaluator {
    pub problem: Arc<Problem>,
    pub objective: Arc<dyn Objective>,
    /// The data that `Point::resample` refers to.
    pub resamples: Arc<[Vec<Target>]>,
    pub launch: Launch,
    pub backend: Backend,
    /// All others are derived from it.
    pub seed: u64,
    /// Whether points count as the search's.
    pub is_searching: bool,
    /// Where the budget is in units of work, the most that a repetition takes from it. Otherwise each takes 1.
    pub highest_price: Option<f64>,
    first_repetition: u64,
    queue: SimulationQueue,
    counters: Arc<Mutex<Counters>>,
    pub(super) fingerprint: Arc<Mutex<Option<Fingerprint>>>,
}

impl Evaluator {
    pub fn new(
        problem: Arc<Problem>,
        objective: Arc<dyn Objective>,
        options: &FitOptions,
        backend: Backend,
        queue: SimulationQueue,
    ) -> Self {
        Self {
            problem,
            objective,
            resamples: Arc::default(),
            launch: options.launch,
            backend,
            seed: options.seed,
            is_searching: true,
            highest_price: None,
            first_repetition: options.first_repetition,
            queue,
            counters: Arc::default(),
            fingerprint: Arc::default(),
        }
    }

    pub fn counters(&self) -> MutexGuard<'_, Counters> {
        lock(&self.counters)
    }

    /// Of the budget.
    pub fn used(&self) -> f64 {
        self.counters().used
    }

    /// What one repetition of a parameter set took from the budget.
    pub fn price(&self, simulations: &[Simulation], set: usize) -> f64 {
        self.price_of_shares(simulations, set, std::iter::repeat(1.0))
    }

    /// The same where each experiment takes part in this share of the repetitions.
    fn price_of_shares(&self, simulations: &[Simulation], set: usize, shares: impl Iterator<Item = f64>) -> f64 {
        let each = self.problem.setups.iter().zip(simulations).zip(shares);
        let works = each.map(|((setup, one), share)| share * setup.model.work(one, set));
        self.highest_price.map_or(1.0, |highest| works.sum::<f64>().min(highest))
    }

    pub fn seed_for(&self, purpose: Purpose, index: u64) -> u64 {
        derive_seed(self.seed, purpose as u64, index)
    }

    /// How many points' outputs may be held at once.
    pub fn capacity(&self) -> usize {
        (BATCH_VALUES / self.problem.outputs()).clamp(2, BATCH_POINTS)
    }

    /// Whether a Jacobian with this many columns fits in memory.
    pub fn can_hold_jacobian(&self, columns: usize) -> bool {
        columns * self.problem.count() <= 4 * BATCH_VALUES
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
        Executor::new(&self.launch, &is_pending)?.each(f64::INFINITY, tasks, |(item, result)| {
            *result = Some(work(item));
        })?;
        Ok(results.into_iter().flatten().collect())
    }

    /// A simulation for each experiment. `seeds` numbers each point's seed.
    pub async fn simulate(&self, points: &[Point], seeds: &[u64], repetitions: u64) -> Vec<Simulation> {
        self.simulate_unevenly(points, seeds, &vec![repetitions; self.problem.setups.len()]).await
    }

    /// The same with so many repetitions of each experiment. The most of them count as those of a point.
    pub async fn simulate_unevenly(&self, points: &[Point], seeds: &[u64], repetitions: &[u64]) -> Vec<Simulation> {
        let seeds = if seeds.first() == seeds.last() { &seeds[..1] } else { seeds };
        let mut awaited = Vec::new();
        for (experiment, (setup, &repetitions)) in self.problem.setups.iter().zip(repetitions).enumerate() {
            let seed_of = |&index: &u64| derive_seed(self.seed_for(Purpose::Simulation, index), setup.place, 0);
            let seeds = seeds.iter().map(seed_of).collect();
            let points = points.iter().flat_map(|point| setup.slots.iter().map(|&slot| point.values[slot])).collect();
            let sampling = Sampling { seeds, first_repetition: self.first_repetition, repetitions };
            let (model, digest) = (setup.model.clone(), setup.digest);
            awaited.push(self.queue.ask(Request { experiment, model, digest, points, sampling }));
        }
        let mut simulations = Vec::new();
        for simulation in awaited {
            simulations.push(simulation.await);
        }
        let most = repetitions.iter().copied().max().unwrap_or(0);
        let shares = || repetitions.iter().map(|&own| own as f64 / most as f64);
        let prices: f64 = (0..points.len()).map(|set| self.price_of_shares(&simulations, set, shares())).sum();
        let mut counters = self.counters();
        counters.spent += points.len() as u64 * most;
        counters.used += prices * most as f64;
        simulations
    }

    /// One repetition of a point for each of `count` fresh seeds.
    pub async fn runs(&self, point: &Point, count: usize) -> Vec<Simulation> {
        self.simulate(&vec![point.clone(); count], &self.fresh_seeds(count, 1), 1).await
    }

    /// Numbers for seeds that have not been used before. Each is used for `sharing` points in a row.
    pub fn fresh_seeds(&self, count: usize, sharing: usize) -> Vec<u64> {
        let used = &mut self.counters().seeds_used;
        let first = std::mem::replace(used, *used + count.div_ceil(sharing) as u64);
        (0..count).map(|point| first + (point / sharing) as u64).collect()
    }

    /// `None` for a point that failed. Each `sharing` points in a row have the same random numbers.
    pub async fn evaluate(&self, points: &[Point], sharing: usize, repetitions: u64) -> Result<Vec<Option<Trial>>> {
        let (seeds, mut trials) = (self.fresh_seeds(points.len(), sharing.max(1)), Vec::new());
        for (points, seeds) in points.chunks(self.capacity()).zip(seeds.chunks(self.capacity())) {
            let simulations = self.simulate(points, seeds, repetitions).await;
            if self.is_searching {
                self.count_failures(points.len(), &simulations);
            }
            trials.extend(self.score(points, &simulations).await?);
        }
        let count = points.len().min(FINGERPRINT_POINTS).min(self.capacity());
        if count > 0 {
            lock(&self.fingerprint).get_or_insert_with(|| {
                let scores = trials[..count].iter().map(score_of).collect();
                Fingerprint { points: points[..count].into(), seeds: seeds[..count].into(), repetitions, scores }
            });
        }
        Ok(trials)
    }

    /// Several lists of points in one batch.
    pub async fn evaluate_each(
        &self,
        lists: Vec<&[Point]>,
        sharing: usize,
        repetitions: u64,
    ) -> Result<Vec<Vec<Option<Trial>>>> {
        let mut trials = self.evaluate(&lists.concat(), sharing, repetitions).await?.into_iter();
        Ok(lists.iter().map(|own| trials.by_ref().take(own.len()).collect()).collect())
    }

    fn count_failures(&self, sets: usize, simulations: &[Simulation]) {
        let mut counters = self.counters();
        for set in 0..sets {
            let has = |is_it: fn(Failure) -> bool| u64::from(simulations.iter().any(|one| is_it(one.failures[set])));
            counters.evaluated += 1;
            counters.failed += has(|failure| failure != Failure::None);
            counters.step_too_long += has(|failure| failure == Failure::StepTooLong);
        }
    }

    /// A resample draws the priors' centres anew, as it does the data.
    fn prior_residuals(&self, point: &Point) -> Vec<f64> {
        let mut residuals = self.problem.prior_residuals(&point.values);
        if let Some(resample) = point.resample {
            let mut random = Philox::new(self.seed_for(Purpose::Bootstrap, resample as u64), 1, 0);
            residuals.iter_mut().for_each(|residual| *residual += random.normal_double());
        }
        residuals.iter_mut().for_each(|residual| *residual *= self.problem.prior_weight());
        residuals
    }

    /// Compares each point's simulations with its data.
    pub async fn score(&self, points: &[Point], simulations: &[Simulation]) -> Result<Vec<Option<Trial>>> {
        let targets = |set: usize| points[set].resample.map_or(&self.problem.targets, |at| &self.resamples[at]);
        let has_delay = self.problem.targets.iter().any(|target| !target.ranges.delay.is_fixed());
        let is_heavy = has_delay || points.len() * self.problem.outputs() > VALUES_WORTH_THREADS;
        let trial = |set| {
            let trial = self.objective.trial(targets(set), simulations, set)?;
            Some(Trial { price: self.price(simulations, set), ..trial }.extended(self.prior_residuals(&points[set])))
        };
        let mut trials = self.for_all((0..points.len()).collect(), is_heavy, trial)?;
        self.objective.score(&mut trials).await;
        Ok(trials)
    }
}
