//! The optimizer that scripts and C programs drive: a search with limits, a checkpoint and a finish.
//!
//! A checkpoint holds only the search. The finish is short and follows from it, so a resumed run makes it again.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::finish::Finish;
use super::limits::Gains;
use super::search::{Scored, SearchState};
use super::{
    Answer, Evaluated, Limits, Nonlinear, OptimizerOptions, Problem, Recognition, Score, Search, SearchSpace, Solver,
    Stop,
};
use crate::checkpoint::{Checkpoint, Identity};
use crate::error::{Result, Status, Warning};
use crate::named::Named;

/// What a tell was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// One of the search's iterations.
    Iteration,
    /// The checkpoint's objective has proved to be this one, and the search is where the checkpoint left it.
    Resumed,
    Other,
}

/// What a checkpoint holds beside the search.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Record {
    answer: Answer,
    gains: Gains,
    /// The iterations that count towards a stall: after the first batch, and without the single points of SQP.
    steps: u64,
    /// The first batch, by which a resumed run knows its objective again.
    first: Evaluated,
    last: Evaluated,
    /// How many inequalities and equalities the driver tells for each point.
    nonlinear_counts: Option<[usize; 2]>,
    /// The evaluations and the best cost at each iteration, if they were asked for.
    history: Vec<[f64; 2]>,
}

enum Stage {
    /// With the points to evaluate, and their stored scores.
    Recognize(Recognition, Evaluated),
    Search,
    Finish(Stop, Box<Finish>),
    Done(Stop),
}

pub struct Optimizer {
    solver: Solver,
    limits: Limits,
    /// Evaluations that the search leaves for the finish.
    reserve: u64,
    keeps_history: bool,
    is_constrained: bool,
    seed: u64,
    search: Search,
    record: Record,
    stage: Stage,
    finishing_evaluations: u64,
    started: Instant,
    last_gain: Instant,
    checkpoint: Option<Checkpoint>,
    /// That of the checkpoint that was resumed.
    attachment: Option<Vec<f64>>,
    has_unsaved_work: bool,
}

impl Optimizer {
    /// Where the options name a checkpoint that exists, it goes on from there.
    pub fn new(problem: &Problem, mut options: OptimizerOptions) -> Result<Self> {
        let OptimizerOptions { solver, limits, .. } = options;
        options.check(problem)?;
        let space = SearchSpace::new(&options.axes_of(problem), |index| format!("parameter {}", index + 1))?;
        let (is_constrained, vicinity) = (problem.has_nonlinear_constraints, options.vicinity(problem));
        let reserve = Finish::reserve(&options.search, &space, is_constrained, limits.evaluations);
        let settings = &mut options.search;
        settings.moves = Some(limits.iterations).filter(|&moves| moves < u64::MAX && settings.restarts.is_none());
        let by_iterations =
            settings.size.map_or(u64::MAX, |size| size.saturating_mul(limits.iterations.saturating_add(1)));
        let planned = if limits.evaluations == u64::MAX {
            by_iterations
        } else {
            by_iterations.min(limits.evaluations - reserve)
        };
        settings.evaluations = Some(planned).filter(|&planned| planned < u64::MAX);

        let mut identity = Identity::default();
        settings.identify(&space, &mut identity);
        identity.text("objective or constraint function", &problem.label);
        identity.text("the code of the objective or the constraint", &problem.code);
        identity.numbers("nonlinear constraints", [is_constrained.into()]);
        identity.numbers("range around the initial points", vicinity.numbers());
        identity.numbers("History", [options.keeps_history.into()]);
        let open = |path| Checkpoint::new(path, options.checkpoint_interval, solver.name(), identity);
        let answer =
            Answer { point: vec![f64::NAN; problem.axes.len()], score: Score::WORST, standard_error: f64::NAN };
        let mut optimizer = Self {
            solver,
            limits,
            reserve,
            keeps_history: options.keeps_history,
            is_constrained,
            seed: options.seed,
            checkpoint: options.checkpoint.as_deref().map(open).transpose()?,
            search: Search::starting_in(vicinity, space, options.search, options.seed, solver.size_name())?,
            record: Record {
                answer,
                gains: Gains::default(),
                steps: 0,
                first: Evaluated::default(),
                last: Evaluated::default(),
                nonlinear_counts: None,
                history: Vec::new(),
            },
            stage: Stage::Search,
            finishing_evaluations: 0,
            started: Instant::now(),
            last_gain: Instant::now(),
            attachment: None,
            has_unsaved_work: false,
        };
        optimizer.resume(options.is_seed_given.then_some(options.seed))?;
        Ok(optimizer)
    }

    fn resume(&mut self, given_seed: Option<u64>) -> Result<()> {
        let stored = self.checkpoint.as_ref().map(|file| file.read::<(SearchState, Record)>(given_seed)).transpose()?;
        if let Some(contents) = stored.flatten() {
            (self.seed, self.attachment, self.record) = (contents.seed, Some(contents.attachment), contents.state.1);
            self.search.restore(contents.state.0);
        }
        if self.record.first.scores.is_empty() {
            self.go_on();
        } else {
            let (axes, is_noisy) = (self.search.space().axes(), self.search.settings().noisy);
            let (recognition, stored) = Recognition::with_best(&self.record.first, &self.search.best(), axes, is_noisy);
            self.stage = Stage::Recognize(recognition, stored);
        }
        Ok(())
    }

    /// Puts these points in place of the first batch's random ones. It does nothing once the search is under way.
    pub fn place_points(&mut self, points: &[f64]) -> Result<()> {
        if self.search.iterations() == 0 && self.attachment.is_none() {
            self.search.place_points(points)?;
            self.go_on();
        }
        Ok(())
    }

    /// Makes a new run's checkpoint, before anything is evaluated. A resumed run's stays as it is.
    pub fn begin(&mut self, attachment: &[f64]) -> Result<()> {
        match &mut self.checkpoint {
            Some(file) if self.attachment.is_none() => {
                file.create(self.seed, attachment, (self.search.state(), &self.record))
            }
            _ => Ok(()),
        }
    }

    /// What the driver stored with the checkpoint that was resumed.
    pub fn attachment(&self) -> Option<&[f64]> {
        self.attachment.as_deref()
    }

    /// Whether `save` has work to do. The search's last iteration is always saved.
    pub fn should_save(&self) -> bool {
        let is_due = |file: &Checkpoint| file.is_due() || !matches!(self.stage, Stage::Search);
        self.has_unsaved_work && self.checkpoint.as_ref().is_some_and(is_due)
    }

    /// Call it after a tell, when `should_save` says so.
    pub fn save(&mut self, attachment: &[f64]) -> Option<Warning> {
        let file = self.checkpoint.as_mut().filter(|_| std::mem::take(&mut self.has_unsaved_work))?;
        file.update(self.seed, attachment, (self.search.state(), &self.record))
    }

    /// The points to evaluate, end to end, all finite and within the bounds; none at the end. Asking changes nothing.
    pub fn ask(&self) -> &[f64] {
        match &self.stage {
            Stage::Recognize(_, stored) => &stored.points,
            Stage::Search => self.search.ask(),
            Stage::Finish(_, finish) => finish.ask(),
            Stage::Done(_) => &[],
        }
    }

    /// Takes a cost for each point, and the values of any nonlinear constraints. A cost that is not finite ranks last.
    /// After an error nothing has changed.
    pub fn tell(&mut self, costs: &[f64], nonlinear: Nonlinear) -> Result<Event> {
        if self.ask().is_empty() {
            return Err(Status::CallOrder.error("The search has finished, so there is nothing to tell it."));
        }
        let scored = self.search.score(self.ask(), costs, nonlinear)?;
        self.check_counts([nonlinear.inequalities.len() / costs.len(), nonlinear.equalities.len() / costs.len()])?;
        match &mut self.stage {
            Stage::Recognize(recognition, stored) => {
                let file = self.checkpoint.as_ref().expect("the checkpoint that is being resumed");
                if !recognition.accepts(&stored.scores, &scored.scores, file)? {
                    return Ok(Event::Other);
                }
                self.last_gain = Instant::now();
                self.go_on();
                Ok(Event::Resumed)
            }
            Stage::Search => {
                self.iterate(scored);
                Ok(Event::Iteration)
            }
            Stage::Finish(stop, finish) => {
                (self.finishing_evaluations, self.has_unsaved_work) =
                    (self.finishing_evaluations + costs.len() as u64, false);
                finish.tell(&scored, &self.search, &mut self.record.answer);
                if finish.ask().is_empty() {
                    self.stage = Stage::Done(*stop);
                }
                Ok(Event::Other)
            }
            Stage::Done(_) => unreachable!("nothing was asked for"),
        }
    }

    fn check_counts(&mut self, counts: [usize; 2]) -> Result<()> {
        let known = if self.is_constrained { *self.record.nonlinear_counts.get_or_insert(counts) } else { [0; 2] };
        let shown = |[c, ceq]: [usize; 2]| format!("{c} inequalities and {ceq} equalities");
        match (counts == known, &self.stage, &self.checkpoint) {
            (true, ..) => Ok(()),
            (_, Stage::Recognize(..), Some(file)) => Err(file.mismatch(format!("it has {}", shown(known)))),
            _ => Err(Status::BadObjective.expected(
                "The nonlinear constraints",
                shown(known) + " at every point",
                shown(counts),
            )),
        }
    }

    fn iterate(&mut self, scored: Scored) {
        let (record, order, was_lenient) = (&mut self.record, self.search.order(), self.search.is_lenient());
        record.steps += u64::from(self.search.iterations() > 0 && !self.search.asks_for_a_trial());
        self.search.advance(&scored, &mut record.last.points);
        record.last.scores = scored.scores;
        let before = record.answer.score;
        if record.first.scores.is_empty() && self.checkpoint.is_some() {
            record.first = record.last.clone();
        }
        let has_gained = record.answer.consider(&record.last.points, &record.last.scores, order);
        let best = record.answer.score;
        if was_lenient || order.admits(best) != order.admits(before) {
            record.gains.forget();
        }
        if has_gained || (was_lenient && !best.has_failed()) {
            record.gains.note(record.steps, order.measure(best), &self.limits);
            self.last_gain = Instant::now();
        }
        if self.keeps_history {
            record.history.push([self.search.evaluations() as f64, best.cost]);
        }
        self.has_unsaved_work = true;
        self.go_on();
    }

    fn go_on(&mut self) {
        let left = self.limits.evaluations.saturating_sub(self.search.evaluations());
        self.stage = match self.reason_to_stop(left) {
            None => Stage::Search,
            Some(stop) => {
                let finish = Finish::new(
                    stop,
                    &self.search,
                    &self.record.answer,
                    self.is_constrained,
                    self.seed,
                    [left, self.reserve],
                );
                finish.map_or(Stage::Done(stop), |finish| Stage::Finish(stop, Box::new(finish)))
            }
        };
    }

    fn reason_to_stop(&self, evaluations_left: u64) -> Option<Stop> {
        let (limits, search, best) = (&self.limits, &self.search, self.record.answer.score);
        let is_short = evaluations_left.saturating_sub(self.reserve) < search.asked_count() as u64;
        let Some(iteration) = search.iterations().checked_sub(1) else {
            return is_short.then_some(Stop::MaxEvaluations);
        };
        [
            (search.space().free_parameters() == 0, Stop::NothingToSearch),
            (search.order().admits(best) && best.cost <= limits.objective, Stop::ObjectiveLimit),
            (!search.is_in_first_round() && self.record.gains.have_stalled(self.record.steps, limits), Stop::Stalled),
            (search.has_converged(), Stop::Converged),
            (iteration >= limits.iterations, Stop::MaxIterations),
            (self.started.elapsed().as_secs_f64() >= limits.seconds, Stop::MaxTime),
            (self.last_gain.elapsed().as_secs_f64() >= limits.stall_seconds, Stop::MaxStallTime),
            (is_short, Stop::MaxEvaluations),
        ]
        .into_iter()
        .find_map(|(applies, stop)| applies.then_some(stop))
    }

    /// Ends the run at a callback's wish. The checkpoint stays where it was, so that the same callback would stop a
    /// resumed run at the same place.
    pub fn stop(&mut self) {
        (self.stage, self.has_unsaved_work) = (Stage::Done(Stop::Callback), false);
    }

    /// Takes a point that another solver found in so many evaluations, if it is better.
    pub fn offer(&mut self, point: &[f64], cost: f64, nonlinear: Nonlinear, evaluations: u64) -> Result<()> {
        let scored = self.search.score(point, &[cost], nonlinear)?;
        self.record.answer.consider(point, &scored.scores, self.search.order());
        self.finishing_evaluations = self.finishing_evaluations.saturating_add(evaluations);
        Ok(())
    }

    /// `None` until it asks for nothing more.
    pub fn ending(&self) -> Option<Stop> {
        let (&Stage::Done(stop), best) = (&self.stage, self.record.answer.score) else { return None };
        Some(match stop {
            Stop::Callback => stop,
            _ if best.has_failed() => Stop::NoFiniteCost,
            _ if !self.search.order().admits(best) => Stop::Infeasible,
            _ => stop,
        })
    }

    pub fn warning(&self) -> Option<Warning> {
        let identifier = match self.ending()? {
            Stop::NoFiniteCost => c"swarmfit:optimize:noFiniteCost",
            Stop::Infeasible => c"swarmfit:optimize:infeasible",
            _ => return None,
        };
        Some(Warning { identifier, message: self.ending()?.message(self.solver) })
    }

    pub fn solver(&self) -> Solver {
        self.solver
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    pub fn search(&self) -> &Search {
        &self.search
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn answer(&self) -> &Answer {
        &self.record.answer
    }

    /// The first batch is iteration 0.
    pub fn iteration(&self) -> u64 {
        self.search.iterations().saturating_sub(1)
    }

    /// Those that only recognise a checkpoint's objective do not count.
    pub fn evaluations(&self) -> u64 {
        self.search.evaluations().saturating_add(self.finishing_evaluations)
    }

    /// Those that have begun, without the one that a converged search would make next.
    pub fn runs(&self) -> u64 {
        self.search.runs() - u64::from(self.search.has_converged())
    }

    pub fn stalled_iterations(&self) -> u64 {
        self.record.steps - self.record.gains.last_iteration().unwrap_or(0)
    }

    /// The search's last batch.
    pub fn last(&self) -> &Evaluated {
        &self.record.last
    }

    /// The evaluations and the best cost at each iteration, if they were asked for.
    pub fn history(&self) -> &[[f64; 2]] {
        &self.record.history
    }
}
