//! A fit, or a comparison of groups, as an ask/tell machine.

use std::future::{Future, poll_fn};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Context, Poll, Waker};

use super::lab::Lab;
use super::progress::Watch;
use super::{Comparison, Experiment, FitOptions, FitResult, Problem, Progress, compare, course};
use crate::backend::{Backend, Interrupt, Launch, Runtime, lock};
use crate::error::{Result, Status, Warning};
use crate::model::{Model, Sampling, Simulation};

/// Points, end to end, to simulate with one experiment's model.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub experiment: usize,
    pub points: Vec<f64>,
    pub sampling: Sampling,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Fit(Box<FitResult>),
    Comparison(Comparison),
}

/// Where the work and its driver leave things for each other.
#[derive(Default)]
pub(super) struct Mail {
    pub request: Option<Request>,
    pub simulation: Option<Simulation>,
    /// Experiments and predictions that wait for a custom cost.
    pub unscored: Vec<(usize, Vec<f64>)>,
    pub costs: Option<Vec<f64>>,
    pub warnings: Vec<Warning>,
    pub watch: Watch,
}

#[derive(Clone, Default)]
pub(super) struct Mailbox(Arc<Mutex<Mail>>);

impl Mailbox {
    pub fn open(&self) -> MutexGuard<'_, Mail> {
        lock(&self.0)
    }

    /// Suspends the work until the driver has left this.
    pub async fn wait_for<T>(&self, take: fn(&mut Mail) -> Option<T>) -> T {
        poll_fn(|_| take(&mut self.open()).map_or(Poll::Pending, Poll::Ready)).await
    }
}

pub struct Fit {
    problem: Arc<Problem>,
    launch: Launch,
    backend: Backend,
    mailbox: Mailbox,
    work: Pin<Box<dyn Future<Output = Result<Outcome>> + Send>>,
    request: Option<Request>,
    unscored: Vec<(usize, Vec<f64>)>,
    outcome: Option<Result<Outcome>>,
}

impl Fit {
    pub fn new(experiments: Vec<Experiment>, options: FitOptions) -> Result<Self> {
        let problem = Problem::new(experiments, &options, &options.separate)?;
        Self::start(problem, options, |lab| async { course::fit(lab).await.map(Box::new).map(Outcome::Fit) })
    }

    /// Asks which one of the `candidates`, among the shared parameters, differs between the groups. By default any
    /// free one may.
    pub fn comparing(experiments: Vec<Experiment>, options: FitOptions, candidates: Option<Vec<bool>>) -> Result<Self> {
        let (problem, candidates) = compare::problem(experiments, &options, candidates)?;
        Self::start(problem, options, |lab| async { compare::compare(lab, candidates).await.map(Outcome::Comparison) })
    }

    fn start<Work>(problem: Problem, mut options: FitOptions, work: impl FnOnce(Lab) -> Work) -> Result<Self>
    where
        Work: Future<Output = Result<Outcome>> + Send + 'static,
    {
        let (problem, mailbox) = (Arc::new(problem), Mailbox::default());
        options.launch.check()?;
        let backend = Runtime::get().resolve_launch(&options.launch)?;
        options.launch.device = backend.into();
        let launch = options.launch;
        let work = Box::pin(work(Lab::new(problem.clone(), options, backend, mailbox.clone())?));
        let mut fit =
            Self { problem, launch, backend, mailbox, work, request: None, unscored: Vec::new(), outcome: None };
        fit.resume().map(|()| fit)
    }

    /// Runs the work until it needs something, or ends. An error ends it for good.
    fn resume(&mut self) -> Result<()> {
        (self.request, self.unscored) = (None, Vec::new());
        if let Poll::Ready(outcome) = self.work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return self.outcome.insert(outcome).as_ref().map(drop).map_err(Clone::clone);
        }
        let mut mail = self.mailbox.open();
        (self.request, self.unscored) = (mail.request.take(), std::mem::take(&mut mail.unscored));
        Ok(())
    }

    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// The model that an experiment's requests are for. With a delay, its outputs are not at the data's times.
    pub fn model(&self, experiment: usize) -> &Model {
        &self.problem.rigs[experiment].model
    }

    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// What to simulate next. `None` at the end, and while costs are due. Asking changes nothing.
    pub fn ask(&self) -> Option<&Request> {
        self.request.as_ref()
    }

    fn pending_request(&self) -> Result<&Request> {
        let reason = if self.unscored.is_empty() { "The fit has finished" } else { "The fit waits for costs" };
        self.ask().ok_or_else(|| Status::CallOrder.error(format!("{reason}, so there is nothing to simulate or tell.")))
    }

    /// For a driver that simulates the last request by its own means to fill in.
    pub fn blank_simulation(&self, sets: u64) -> Result<Simulation> {
        let request = self.pending_request()?;
        let model = self.model(request.experiment);
        model.check_batch(sets, "The number of parameter sets")?;
        Simulation::blank(sets as usize, model.values(), request.sampling.repetitions, self.backend)
    }

    /// Takes the simulation of the last request. With a custom cost, `score` may have to follow.
    pub fn tell(&mut self, simulation: Simulation) -> Result<()> {
        let request = self.pending_request()?;
        let model = self.model(request.experiment);
        let asked = request.points.len() / model.parameters.len();
        let values = asked * model.values();
        let got =
            [simulation.failures.len(), simulation.events.len(), simulation.mean.len(), simulation.variance.len()];
        if got != [asked, asked, values, values] {
            let expected = format!("{asked} failures and events, and {values} means and variances");
            return Err(Status::WrongCount.expected("The simulation", expected, format!("{got:?}")));
        }
        self.mailbox.open().simulation = Some(simulation);
        self.resume()
    }

    /// The experiments and predictions that wait for a custom cost. Failed points have none.
    pub fn unscored(&self) -> &[(usize, Vec<f64>)] {
        &self.unscored
    }

    /// Takes a cost for each prediction of `unscored`. A point's is their sum, and one that is not finite ranks last.
    pub fn score(&mut self, costs: &[f64]) -> Result<()> {
        if costs.len() != self.unscored.len() {
            return Err(Status::WrongCount.expected("The number of costs", self.unscored.len(), costs.len()));
        } else if costs.is_empty() {
            return Ok(());
        }
        self.mailbox.open().costs = Some(costs.into());
        self.resume()
    }

    /// Asks, simulates and tells once.
    pub fn step(&mut self, interrupt: Interrupt) -> Result<()> {
        let Request { experiment, points, sampling } = self.pending_request()?;
        let simulation = self.model(*experiment).simulate(points, sampling, &self.launch, interrupt)?;
        self.tell(simulation)
    }

    pub fn progress(&self) -> Progress {
        self.mailbox.open().watch.progress(self.outcome.is_some())
    }

    /// The lowest cost seen up to each iteration.
    pub fn history(&self) -> Vec<f64> {
        self.mailbox.open().watch.seen.history.clone()
    }

    /// For each experiment, that of the best point so far; NaN while there is none.
    pub fn best_predictions(&self) -> Vec<Vec<f64>> {
        match self.result() {
            Ok(result) => result.best.curves.iter().map(|curve| curve.prediction.clone()).collect(),
            Err(_) => self.mailbox.open().watch.seen.predictions.clone(),
        }
    }

    /// The best point so far and its cost, which luck flatters until there is a result.
    pub fn best(&self) -> (Vec<f64>, f64) {
        let seen = &self.mailbox.open().watch.seen;
        self.result()
            .map_or_else(|_| (seen.point.clone(), seen.lowest()), |found| (found.best.x.clone(), found.best.cost))
    }

    /// That the checkpoint or the log could not be written, once each.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.mailbox.open().warnings)
    }

    pub fn outcome(&self) -> Result<&Outcome> {
        let unfinished = || Status::CallOrder.error("The fit has no result until it asks for nothing more.");
        self.outcome.as_ref().ok_or_else(unfinished)?.as_ref().map_err(Clone::clone)
    }

    pub fn result(&self) -> Result<&FitResult> {
        match self.outcome()? {
            Outcome::Fit(result) => Ok(result),
            Outcome::Comparison(_) => Err(Status::CallOrder.error("This is a comparison, which has no fit's result.")),
        }
    }
}
