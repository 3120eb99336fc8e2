//! The fit as an ask/tell machine.
//!
//! It searches with the swarm, compares the best points again with more repetitions, and then
//! measures the winner. Each step has seeds of its own, so luck in one does not flatter the next.

use std::collections::VecDeque;

use rayon::prelude::*;

use super::alignment::{Alignment, Target};
use super::delay_grid::delay_grid;
use super::log::Log;
use super::options::{Effort, FINAL_PARTS};
use super::progress::Clock;
use super::result::Measured;
use super::{Exit, FitOptions, FitResult, Progress};
use crate::backend::{Backend, Interrupt, Launch, Runtime, cpu};
use crate::error::{Result, Status};
use crate::model::{Failure, Model, Sampling, Simulation};
use crate::optimize::Swarm;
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

pub struct Fit {
    model: Model,
    target: Target,
    options: FitOptions,
    effort: Effort,
    backend: Backend,
    swarm: Swarm,
    log: Option<Log>,
    clock: Clock,

    stage: Stage,
    /// `None` once there is a result.
    request: Option<Request>,
    seeds_used: u64,
    /// The particles whose best points follow the swarm in a search request.
    rescored: Vec<usize>,
    told: Option<Told>,
    /// The swarm's best points that no shortlist has had yet, and the last shortlist's, best first.
    reserves: VecDeque<Vec<f64>>,
    finalists: VecDeque<Vec<f64>>,

    history: Vec<f64>,
    best_prediction: Vec<f64>,
    failed: u64,
    step_too_long: u64,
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
        let effort = options.effort(space.dimensions(), backend)?;
        model.check_batch(
            effort.swarm.size.saturating_add(effort.rescored).max(FINAL_PARTS),
            "SwarmSize, with the points scored again,",
        )?;
        let mut fit = Self {
            swarm: Swarm::new(space, effort.swarm, derive_seed(options.seed, SWARM_SEED, 0))?,
            log: options.log.as_deref().map(Log::open).transpose()?,
            best_prediction: vec![f64::NAN; data.len()],
            model,
            target,
            options,
            effort,
            backend,
            clock: Clock::start(),
            stage: Stage::Search,
            request: None,
            seeds_used: 0,
            rescored: Vec::new(),
            told: None,
            reserves: VecDeque::new(),
            finalists: VecDeque::new(),
            history: Vec::new(),
            failed: 0,
            step_too_long: 0,
            result: None,
        };
        fit.continue_search();
        Ok(fit)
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
        let Effort { swarm, rescored, repetitions, shortlist, shortlist_repetitions, final_repetitions } = self.effort;
        let in_iterations =
            |filaments: f64| self.clock.pace * filaments / ((swarm.size + rescored) * repetitions) as f64;
        let finish = in_iterations((FINAL_PARTS * final_repetitions) as f64);
        let shortlist = in_iterations((swarm.size.min(shortlist as u64) * shortlist_repetitions) as f64);
        let search = self.clock.pace * (swarm.iterations - self.swarm.iterations()) as f64;
        let seconds = self.clock.seconds();
        let seconds_left = match self.stage {
            _ if self.result.is_some() => 0.0,
            Stage::Search => search.min((self.options.max_time - seconds).max(0.0)) + shortlist + finish,
            Stage::Shortlist => shortlist + finish,
            Stage::Final => finish,
        };
        Progress {
            iteration: self.swarm.iterations(),
            iterations: swarm.iterations,
            best_cost: self.lowest_cost(),
            seconds,
            seconds_left,
        }
    }

    /// The lowest cost seen up to each iteration.
    pub fn history(&self) -> &[f64] {
        &self.history
    }

    /// That of the best point so far; NaN while there is none.
    pub fn best_prediction(&self) -> &[f64] {
        self.result.as_ref().map_or(&self.best_prediction, |result| &result.best.prediction)
    }

    pub fn result(&self) -> Result<&FitResult> {
        self.result
            .as_ref()
            .ok_or_else(|| Status::CallOrder.error("The fit has no result until it asks for nothing more."))
    }

    fn lowest_cost(&self) -> f64 {
        self.history.last().copied().unwrap_or(f64::INFINITY)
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

    /// Asks for `points`, under `seeds` seeds that have not been used before.
    fn ask_for(&mut self, stage: Stage, points: Vec<f64>, seeds: u64, repetitions: u64) {
        let first = self.seeds_used;
        self.seeds_used += seeds;
        let seeds =
            (first..self.seeds_used).map(|index| derive_seed(self.options.seed, SIMULATION_SEED, index)).collect();
        self.stage = stage;
        self.request = Some(Request {
            points,
            sampling: Sampling { seeds, first_repetition: self.options.first_repetition, repetitions },
        });
    }

    fn end_iteration(&mut self, points: &[f64], mut told: Told, costs: &[f64]) -> Result<()> {
        let (iteration, size) = (self.swarm.iterations() + 1, self.effort.swarm.size as usize);
        let (swarm_costs, fresh_costs) = costs.split_at(size);
        if let Some(log) = &mut self.log {
            log.write(iteration, &points[..size * self.model.parameters.len()], swarm_costs)?;
        }
        self.rescored.iter().zip(fresh_costs).for_each(|(&particle, &cost)| self.swarm.revise(particle, cost));
        self.swarm.tell(swarm_costs)?;

        let lowest = swarm_costs.iter().copied().fold(self.lowest_cost(), f64::min);
        let record = swarm_costs.iter().position(|&cost| cost == lowest && cost < self.lowest_cost());
        if let Some(curve) = record.and_then(|particle| told.curves[particle].take()) {
            self.best_prediction = curve.prediction;
        }
        self.history.push(lowest);
        for &failure in &told.failures[..size] {
            self.failed += u64::from(failure != Failure::None);
            self.step_too_long += u64::from(failure == Failure::StepTooLong);
        }
        self.clock.lap(iteration);
        self.continue_search();
        Ok(())
    }

    fn continue_search(&mut self) {
        let has_time = self.history.is_empty() || self.clock.seconds() < self.options.max_time;
        let mut ranking = self.swarm.ranking();
        if let Some(points) = self.swarm.ask().filter(|_| has_time) {
            // Without a second look, a lucky cost would lead the swarm for good, and towards noise.
            ranking.truncate(self.effort.rescored as usize);
            let leaders = ranking.iter().flat_map(|&particle| self.swarm.best_point_of(particle));
            let points = points.iter().copied().chain(leaders).collect();
            self.rescored = ranking;
            return self.ask_for(Stage::Search, points, 1, self.effort.repetitions);
        }
        self.reserves = ranking.into_iter().map(|particle| self.swarm.best_point_of(particle)).collect();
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
        let exit = match self.swarm.ask() {
            _ if best.cost.is_nan() => Exit::NoFiniteCost,
            _ if self.swarm.space().dimensions() == 0 => Exit::NothingToSearch,
            Some(_) => Exit::MaxTime,
            None => Exit::MaxIterations,
        };
        let evaluations = (self.swarm.iterations() * self.effort.swarm.size) as f64;
        self.request = None;
        self.result = Some(FitResult {
            best,
            names: self.model.parameters.names.clone(),
            axes: self.swarm.space().axes().into(),
            nuisance_ranges: self.target.ranges,
            exit,
            history: self.history.clone(),
            swarm_size: self.effort.swarm.size,
            repetitions: self.effort.repetitions,
            final_repetitions: FINAL_PARTS * self.effort.final_repetitions,
            failed_fraction: self.failed as f64 / evaluations,
            step_too_long_fraction: self.step_too_long as f64 / evaluations,
            max_events: self.model.max_events(),
            seed: self.options.seed,
            backend: self.backend,
            seconds: self.clock.seconds(),
        });
    }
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
