//! The fit as an ask/tell machine.
//!
//! It searches with a population, compares the best points again with more repetitions, and then
//! measures the winner. Each step has seeds of its own, so luck in one does not flatter the next.

use std::collections::VecDeque;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::alignment::{Alignment, Target};
use super::delay_grid::delay_grid;
use super::log::Log;
use super::options::{Effort, FINAL_PARTS};
use super::progress::Clock;
use super::result::Measured;
use super::{Exit, FitOptions, FitResult, Progress};
use crate::backend::{Backend, Interrupt, Launch, Runtime, cpu};
use crate::checkpoint::{Checkpoint, Identity};
use crate::error::{Result, Status, Warning};
use crate::model::{Failure, Model, Sampling, Simulation};
use crate::optimize::{Recognition, Score, Search, SearchState};
use crate::rng::derive_seed;

/// What a derived seed is for.
const SWARM_SEED: u64 = 0;
const SIMULATION_SEED: u64 = 1;

/// Points, end to end, to simulate with `Fit::model`.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub points: Vec<f64>,
    pub sampling: Sampling,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// Simulates a checkpoint's first batch again.
    Recognize,
    Search,
    Shortlist,
    Final,
}

/// A simulated curve, laid over the data.
struct Curve {
    alignment: Alignment,
    prediction: Vec<f64>,
}

/// What has been told, until its costs are known.
struct Told {
    /// One for each point, and `None` where it failed. In the final stage: that of all parts
    /// together, then those that leave out one part each.
    curves: Vec<Option<Curve>>,
    failures: Vec<Failure>,
    /// Only in the final stage: the standard error of the mean of all parts, and their events.
    noise: Option<(Vec<f64>, f64)>,
}

/// What a checkpoint holds beside the search. The stages after the search are made again.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    seeds_used: u64,
    /// The first batch and its scores.
    first: (Vec<f64>, Vec<Score>),
    history: Vec<f64>,
    best_prediction: Vec<f64>,
    /// Counts of the search's new points.
    evaluated: u64,
    failed: u64,
    step_too_long: u64,
}

pub struct Fit {
    model: Model,
    target: Target,
    options: FitOptions,
    effort: Effort,
    backend: Backend,
    search: Search,
    checkpoint: Option<Checkpoint>,
    recognition: Recognition,
    warning: Option<Warning>,
    log: Option<Log>,
    clock: Clock,

    stage: Stage,
    /// `None` once there is a result.
    request: Option<Request>,
    told: Option<Told>,
    /// The swarm's best points that no shortlist has had yet, and the last shortlist's, best first.
    reserves: VecDeque<Vec<f64>>,
    finalists: VecDeque<Vec<f64>>,

    record: Record,
    result: Option<FitResult>,
}

impl Fit {
    /// `data` has a value for each of the model's times, one channel after another, and NaN for a missing one.
    pub fn new(model: &Model, data: &[f64], mut options: FitOptions) -> Result<Self> {
        if data.len() != model.values() {
            let each = if model.channels() > 1 { "time and channel" } else { "time" };
            let expected = format!("{} values, one for each {each} of the model", model.values());
            return Err(Status::WrongCount.expected("data", expected, data.len()));
        }
        let nuisances = [options.scale, options.offset, options.delay];
        let target = Target::new(model.times(), data, nuisances, || delay_grid(model))?;
        let model = target.grid.as_deref().map_or_else(|| Ok(model.clone()), |grid| model.at_times(grid))?;
        let space = options.search_space(&model)?;
        options.launch.check()?;
        let backend = Runtime::get().settle(options.launch.device)?;
        options.launch.device = backend.into();
        let effort = options.effort(space.free_parameters(), backend)?;
        model.check_batch(
            effort.size.saturating_add(effort.rescored).max(FINAL_PARTS),
            "SwarmSize, with the points scored again,",
        )?;
        let search_seed = derive_seed(options.seed, SWARM_SEED, 0);
        let mut fit = Self {
            search: Search::new(space, options.search_settings(&effort), search_seed, "SwarmSize")?,
            checkpoint: None,
            recognition: Recognition::default(),
            warning: None,
            log: options.log.as_deref().map(Log::open).transpose()?,
            record: Record { best_prediction: vec![f64::NAN; data.len()], ..Record::default() },
            model,
            target,
            options,
            effort,
            backend,
            clock: Clock::start(),
            stage: Stage::Search,
            request: None,
            told: None,
            reserves: VecDeque::new(),
            finalists: VecDeque::new(),
            result: None,
        };
        fit.open_checkpoint()?;
        if fit.record.first.1.is_empty() {
            fit.continue_search();
        } else {
            fit.request = Some(fit.request_for(fit.record.first.0.clone(), 0..1, effort.repetitions));
            fit.stage = Stage::Recognize;
        }
        Ok(fit)
    }

    /// Takes up the checkpoint, or makes it.
    fn open_checkpoint(&mut self) -> Result<()> {
        let Some(path) = &self.options.checkpoint else { return Ok(()) };
        let mut identity = Identity::default();
        self.search.settings().identify(self.search.space(), &mut identity);
        self.options.identify(&self.effort, &mut identity);
        identity.numbers("data", self.target.times.iter().chain(&self.target.data).copied());
        identity.text("Device", self.backend.name());
        let mut file = Checkpoint::new(path, self.options.checkpoint_interval, "fit", identity)?;
        match file.read::<(SearchState, Record)>(self.options.is_seed_given.then_some(self.options.seed))? {
            Some(stored) => {
                (self.options.seed, self.record) = (stored.seed, stored.state.1);
                self.search.restore(stored.state.0);
            }
            None => file.create(self.options.seed, &[], (self.search.state(), &self.record))?,
        }
        self.checkpoint = Some(file);
        Ok(())
    }

    /// That the checkpoint could not be updated, once.
    pub fn take_warning(&mut self) -> Option<Warning> {
        self.warning.take()
    }

    /// The best point so far and its cost, which luck flatters until there is a result. Without one the cost is NaN.
    pub fn best(&self) -> (Vec<f64>, f64) {
        match (&self.result, self.search.best()) {
            (Some(result), _) => (result.best.x.clone(), result.best.cost),
            (None, best) => (best.points, best.scores.first().map_or(f64::NAN, |score| score.cost)),
        }
    }

    /// The model that requests are for. With a delay, its outputs are not at the data's times.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// With the device settled.
    pub fn launch(&self) -> &Launch {
        &self.options.launch
    }

    pub fn backend(&self) -> Backend {
        self.backend
    }

    pub fn times(&self) -> &[f64] {
        &self.target.times
    }

    pub fn data(&self) -> &[f64] {
        &self.target.data
    }

    /// What to simulate next, or `None` when the result is ready. Asking changes nothing.
    pub fn ask(&self) -> Option<&Request> {
        self.request.as_ref()
    }

    /// For a driver that simulates the last request by its own means to fill in.
    pub fn blank_simulation(&self, particles: u64) -> Result<Simulation> {
        self.model.check_batch(particles, "The number of particles")?;
        let repetitions = self.pending_request()?.sampling.repetitions;
        Simulation::blank(particles as usize, self.model.values(), repetitions, self.backend)
    }

    /// Takes the simulation of the last request. With a custom cost, `score` must follow.
    pub fn tell(&mut self, simulation: &Simulation) -> Result<()> {
        let asked = self.pending_request()?.points.len() / self.model.parameters.len();
        let values = asked * self.model.values();
        let got =
            [simulation.failures.len(), simulation.events.len(), simulation.mean.len(), simulation.variance.len()];
        let variances = if self.stage != Stage::Final && simulation.variance.is_empty() { 0 } else { values };
        if got != [asked, asked, values, variances] {
            let expected = format!("{asked} failures and events, and {values} means and variances");
            return Err(Status::WrongCount.expected("The simulation", expected, format!("{got:?}")));
        }
        let succeeded = |point: usize| {
            simulation.failures[point] == Failure::None && simulation.mean_of(point).iter().all(|y| y.is_finite())
        };
        let mut told = Told { curves: Vec::new(), failures: simulation.failures.clone(), noise: None };
        if self.stage != Stage::Final {
            told.curves =
                self.align((0..asked).map(|point| succeeded(point).then(|| simulation.mean_of(point))).collect())?;
        } else if (0..asked).all(succeeded) {
            let (means, error) = pool_parts(simulation);
            told.curves = self.align(means.iter().map(|mean| Some(mean.as_slice())).collect())?;
            told.noise = Some((error, simulation.events.iter().sum::<f64>() / asked as f64));
        }
        self.told = Some(told);
        if self.options.custom_cost {
            return Ok(());
        }
        let costs: Vec<f64> = self.unscored().map(|prediction| self.target.rms(prediction)).collect();
        self.score(&costs)
    }

    /// The predictions that wait for a custom cost. Failed particles have none.
    pub fn unscored(&self) -> impl Iterator<Item = &[f64]> {
        self.told.iter().flat_map(|told| told.curves.iter().flatten()).map(|curve| curve.prediction.as_slice())
    }

    /// Takes a cost for each prediction of `unscored`. One that is not finite ranks last.
    pub fn score(&mut self, costs: &[f64]) -> Result<()> {
        if costs.len() != self.unscored().count() {
            return Err(Status::WrongCount.expected("The number of costs", self.unscored().count(), costs.len()));
        }
        let points = self.pending_request()?.points.clone();
        let told = self
            .told
            .take()
            .ok_or_else(|| Status::CallOrder.error("Costs must follow the simulation that they are for."))?;
        let mut given = costs.iter().copied();
        let cost_of = |curve: &Option<Curve>| curve.as_ref().and_then(|_| given.next()).filter(|cost| cost.is_finite());
        let costs: Vec<f64> = told.curves.iter().map(cost_of).map(|cost| cost.unwrap_or(f64::INFINITY)).collect();
        match self.stage {
            Stage::Recognize => {
                let file = self.checkpoint.as_ref().expect("the checkpoint that is being resumed");
                if self.recognition.accepts(&self.record.first.1, &scores_of(&costs), file)? {
                    self.continue_search();
                }
            }
            Stage::Search => self.end_iteration(&points, told, &costs)?,
            Stage::Shortlist => {
                let mut ranked: Vec<_> = points
                    .chunks(self.model.parameters.len())
                    .zip(costs)
                    .filter(|(_, cost)| cost.is_finite())
                    .collect();
                ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
                self.finalists = ranked.into_iter().map(|(point, _)| point.into()).collect();
                self.try_next_candidate();
            }
            Stage::Final => match self.measure(points, told, &costs) {
                Some(best) => self.finish(best),
                None => self.try_next_candidate(),
            },
        }
        Ok(())
    }

    /// Asks, simulates and tells once.
    pub fn step(&mut self, interrupt: Interrupt) -> Result<()> {
        let request = self.pending_request()?;
        let launch = Launch { means_only: self.stage != Stage::Final, ..*self.launch() };
        let simulation = self.model.simulate(&request.points, &request.sampling, &launch, interrupt)?;
        self.tell(&simulation)
    }

    pub fn progress(&self) -> Progress {
        let Effort { size, iterations, rescored, repetitions, shortlist, shortlist_repetitions, final_repetitions } =
            self.effort;
        let in_iterations = |filaments: f64| self.clock.pace * filaments / ((size + rescored) * repetitions) as f64;
        let finish = in_iterations((FINAL_PARTS * final_repetitions) as f64);
        let shortlist = in_iterations((size.min(shortlist as u64) * shortlist_repetitions) as f64);
        let search = self.clock.pace * iterations.saturating_sub(self.search.iterations()) as f64;
        let seconds = self.clock.seconds();
        let seconds_left = match self.stage {
            _ if self.result.is_some() => 0.0,
            Stage::Recognize | Stage::Search => {
                search.min((self.options.max_time - seconds).max(0.0)) + shortlist + finish
            }
            Stage::Shortlist => shortlist + finish,
            Stage::Final => finish,
        };
        Progress {
            iteration: self.search.iterations(),
            iterations,
            best_cost: self.lowest_cost(),
            seconds,
            seconds_left,
        }
    }

    /// The lowest cost seen up to each iteration.
    pub fn history(&self) -> &[f64] {
        &self.record.history
    }

    /// That of the best point so far; NaN while there is none.
    pub fn best_prediction(&self) -> &[f64] {
        self.result.as_ref().map_or(&self.record.best_prediction, |result| &result.best.prediction)
    }

    pub fn result(&self) -> Result<&FitResult> {
        self.result
            .as_ref()
            .ok_or_else(|| Status::CallOrder.error("The fit has no result until it asks for nothing more."))
    }

    fn lowest_cost(&self) -> f64 {
        self.record.history.last().copied().unwrap_or(f64::INFINITY)
    }

    fn pending_request(&self) -> Result<&Request> {
        self.ask()
            .ok_or_else(|| Status::CallOrder.error("The fit has finished, so there is nothing to simulate or tell."))
    }

    fn align(&self, outputs: Vec<Option<&[f64]>>) -> Result<Vec<Option<Curve>>> {
        let target = &self.target;
        let align = |output: Option<&[f64]>| {
            output.map(|output| target.align(output)).map(|(alignment, prediction)| Curve { alignment, prediction })
        };
        // Only the search for a delay is worth waking threads for.
        if target.ranges[2].is_fixed() || self.launch().threads == Some(1) {
            return Ok(outputs.into_iter().map(align).collect());
        }
        let threads = self.launch().threads.map_or_else(cpu::cores, |threads| threads as usize);
        let share = outputs.len().div_ceil(threads);
        Ok(Runtime::get().pool(threads)?.install(|| outputs.into_par_iter().with_min_len(share).map(align).collect()))
    }

    fn request_for(&self, points: Vec<f64>, seeds: std::ops::Range<u64>, repetitions: u64) -> Request {
        let seeds = seeds.map(|index| derive_seed(self.options.seed, SIMULATION_SEED, index)).collect();
        Request { points, sampling: Sampling { seeds, first_repetition: self.options.first_repetition, repetitions } }
    }

    /// Asks for `points`, under `seeds` seeds that have not been used before.
    fn ask_for(&mut self, stage: Stage, points: Vec<f64>, seeds: u64, repetitions: u64) {
        let first = self.record.seeds_used;
        self.record.seeds_used += seeds;
        (self.stage, self.request) = (stage, Some(self.request_for(points, first..first + seeds, repetitions)));
    }

    fn end_iteration(&mut self, points: &[f64], mut told: Told, costs: &[f64]) -> Result<()> {
        let (iteration, size) = (self.search.iterations() + 1, self.search.fresh_count());
        if let Some(log) = &mut self.log {
            log.write(iteration, &points[..size * self.model.parameters.len()], &costs[..size])?;
        }
        self.search.tell(costs)?;

        let before = self.lowest_cost();
        let lowest = costs[..size].iter().copied().fold(before, f64::min);
        let leader = costs[..size].iter().position(|&cost| cost == lowest && cost < before);
        if let Some(curve) = leader.and_then(|particle| told.curves[particle].take()) {
            self.record.best_prediction = curve.prediction;
        }
        self.record.history.push(lowest);
        self.record.evaluated += size as u64;
        for &failure in &told.failures[..size] {
            self.record.failed += u64::from(failure != Failure::None);
            self.record.step_too_long += u64::from(failure == Failure::StepTooLong);
        }
        self.clock.lap();
        let is_last = !self.may_search();
        if let Some(file) = &mut self.checkpoint {
            if iteration == 1 {
                self.record.first = (points.into(), scores_of(costs));
            }
            if is_last || file.is_due() {
                let unsaved = file.update(self.options.seed, &[], (self.search.state(), &self.record));
                self.warning = self.warning.take().or(unsaved);
            }
        }
        self.continue_search();
        Ok(())
    }

    fn may_search(&self) -> bool {
        let done = self.search.iterations();
        done == 0 || (done < self.effort.iterations && self.clock.seconds() < self.options.max_time)
    }

    fn continue_search(&mut self) {
        if self.may_search() {
            return self.ask_for(Stage::Search, self.search.ask().into(), 1, self.effort.repetitions);
        }
        self.reserves = self.search.candidates().into();
        self.try_next_candidate();
    }

    /// A point that passed the work limit by luck fails when it is run again, so others stand behind it.
    fn try_next_candidate(&mut self) {
        if let Some(point) = self.finalists.pop_front() {
            self.ask_for(Stage::Final, point.repeat(FINAL_PARTS as usize), FINAL_PARTS, self.effort.final_repetitions);
        } else if !self.reserves.is_empty() {
            let count = self.effort.shortlist.min(self.reserves.len());
            let points = self.reserves.drain(..count).flatten().collect();
            self.ask_for(Stage::Shortlist, points, 1, self.effort.shortlist_repetitions);
        } else {
            self.finish(Measured::nothing(self.model.parameters.len(), self.data().len()));
        }
    }

    /// The standard error is the jackknife's over the parts. It holds for any cost function, and for
    /// noise that is correlated in time, as a simulation's is.
    fn measure(&self, mut points: Vec<f64>, told: Told, costs: &[f64]) -> Option<Measured> {
        let (error, events) = told.noise.filter(|_| costs.iter().all(|cost| cost.is_finite()))?;
        let Curve { alignment, prediction } = told.curves.into_iter().next()??;
        let (&cost, without_one) = costs.split_first()?;
        let parts = without_one.len() as f64;
        let mean = without_one.iter().sum::<f64>() / parts;
        let cost_se =
            ((parts - 1.0) / parts * without_one.iter().map(|cost| (cost - mean).powi(2)).sum::<f64>()).sqrt();
        let prediction_se =
            self.target.delayed(&error, alignment.delay).iter().map(|error| alignment.scale * error).collect();
        points.truncate(self.model.parameters.len());
        Some(Measured { x: points, cost, cost_se, alignment, prediction, prediction_se, events })
    }

    fn finish(&mut self, best: Measured) {
        let exit = match self.search.iterations() {
            _ if best.cost.is_nan() => Exit::NoFiniteCost,
            _ if self.search.space().free_parameters() == 0 => Exit::NothingToSearch,
            done if done < self.effort.iterations => Exit::MaxTime,
            _ => Exit::MaxIterations,
        };
        let evaluations = self.record.evaluated as f64;
        self.request = None;
        self.result = Some(FitResult {
            best,
            names: self.model.parameters.names.clone(),
            axes: self.search.space().axes().into(),
            nuisance_ranges: self.target.ranges,
            exit,
            history: self.record.history.clone(),
            method: self.options.method,
            swarm_size: self.effort.size,
            repetitions: self.effort.repetitions,
            final_repetitions: FINAL_PARTS * self.effort.final_repetitions,
            failed_fraction: self.record.failed as f64 / evaluations,
            step_too_long_fraction: self.record.step_too_long as f64 / evaluations,
            max_events: self.model.max_events(),
            seed: self.options.seed,
            backend: self.backend,
            seconds: self.clock.seconds(),
        });
    }
}

fn scores_of(costs: &[f64]) -> Vec<Score> {
    costs.iter().map(|&cost| Score::new(cost, 0.0)).collect()
}

/// For independent runs of one point: the mean of all, followed by the means that leave out one run
/// each; and the standard error of the first.
fn pool_parts(simulation: &Simulation) -> (Vec<Vec<f64>>, Vec<f64>) {
    let (parts, outputs) = (simulation.particles() as f64, simulation.outputs);
    let over_parts = |values: &[f64], output: usize| values[output..].iter().step_by(outputs).sum::<f64>();
    let sums: Vec<f64> = (0..outputs).map(|output| over_parts(&simulation.mean, output)).collect();
    let mut means = vec![sums.iter().map(|sum| sum / parts).collect()];
    means.extend(
        simulation
            .mean
            .chunks(outputs)
            .map(|part| sums.iter().zip(part).map(|(sum, own)| (sum - own) / (parts - 1.0)).collect()),
    );
    let error = (0..outputs)
        .map(|output| (over_parts(&simulation.variance, output) / simulation.repetitions as f64).sqrt() / parts);
    (means, error.collect())
}
