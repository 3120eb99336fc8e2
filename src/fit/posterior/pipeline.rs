//! Chooses the sampler that suits a problem, runs it step by step, and keeps its checkpoint.

use futures_lite::future::yield_now;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::boxes::{Boxes, has_few_rows};
use super::draws::{Draws, SamplingMethod};
use super::extension::extension_for;
use super::likelihood::Likelihood;
use super::logarithms;
use super::nearness::{Nearness, Setting, prior_moments};
use super::result::Posterior;
use super::review::{Review, review};
use super::rounds::Rounds;
use super::source::Source;
use super::space::Space;
use super::tempering::Tempering;
use crate::backend::Backend;
use crate::error::{Result, Status, brief, check_count, check_within};
use crate::fit::evaluate::{Counters, FitCheckpoint, Resumed};
use crate::fit::inference::{Notes, larger_budget};
use crate::fit::options::FitOptions;
use crate::fit::problem::{Layout, Problem};
use crate::fit::queue::try_join_all;
use crate::fit::search::budget::Probe;
use crate::fit::search::{Context, is_random_at, probe, search_again};
use crate::optimize::SearchMethod;

const MAX_DIMENSIONS: u64 = 100;
/// The default budget, as a multiple of a fit's: without randomness, and with it on the CPU and on a GPU.
const BUDGETS: [f64; 3] = [100.0, 3.0, 7.0];
/// A model without randomness is emulated too if the budget allows fewer runs than this.
const FEWEST_DIRECT_RUNS: f64 = 400_000.0;
/// Shares of the budget: for a fit's search that looks for missed modes, and for the review.
const FOR_THE_SEARCH: f64 = 0.01;
const FOR_THE_REVIEW: f64 = 0.03;
const MOST_CANDIDATES: usize = 16;
const MOST_STARTS: usize = 3;
/// The sampling starts again on other scales only while this share of the budget is left.
const FOR_A_RESTART: f64 = 0.4;
const MOST_STEPS: u64 = 2000;
/// The share of the prior whose failure is mentioned.
const MANY_FAILURES: f64 = 0.05;

/// What a checkpoint holds.
#[derive(Clone, Serialize, Deserialize)]
struct State {
    probe: Probe,
    /// Where and with which counters the review began, so that it can be made again.
    reviewed: Option<(Vec<f64>, Counters)>,
    /// The linear coordinates that are sampled as logarithms.
    logarithms: Vec<usize>,
    /// The factor by which the default budget has been raised.
    extension: Option<f64>,
    /// Parameter sets that could lie in modes, and one in a mode that the samples lack.
    candidates: Vec<Vec<f64>>,
    overlooked: Option<Vec<f64>>,
    plan: Plan,
}

#[derive(Clone, Serialize, Deserialize)]
enum Plan {
    Unstarted,
    Tempering { tempering: Tempering, rounds: Option<Box<Rounds>>, is_done: bool },
    Nearness(Vec<Nearness>),
}

/// Before any work is done.
pub fn check(problem: &Problem, options: &FitOptions) -> Result<()> {
    let dimensions = Layout::free(problem).dimensions() as u64;
    check_count(Status::BadValue, "The number of free parameters", dimensions, 1..=MAX_DIMENSIONS)?;
    for slot in problem.slots.iter().filter(|slot| !slot.axis.is_fixed()) {
        let mut bounds = [slot.axis.lower, slot.axis.upper].into_iter();
        bounds.try_for_each(|bound| check_within(&format!("A bound of {}", slot.name), bound, -1e130..=1e130))?;
    }
    let sizes = [options.swarm_size, options.max_iterations, options.repetitions, options.final_repetitions];
    let is_for_fits = options.custom_cost
        || options.method != SearchMethod::Auto
        || options.bootstrap > 0
        || options.profile.contains(&true)
        || options.log.is_some()
        || sizes.iter().any(Option::is_some);
    let refusal = "A posterior takes no cost, method, sizes, profile, bootstrap or log.";
    if is_for_fits { Err(Status::UnsupportedOption.error(refusal)) } else { Ok(()) }
}

fn source_of<'a>(context: &'a Context, likelihood: &'a Likelihood, rounds: &'a Option<Box<Rounds>>) -> Source<'a> {
    let direct = Source { context, likelihood, emulator: None, is_direct: true };
    rounds.as_ref().map_or(direct, |rounds| rounds.source(context, likelihood))
}

impl Plan {
    fn started(&mut self) -> (&mut Tempering, &mut Option<Box<Rounds>>) {
        let Self::Tempering { tempering, rounds, .. } = self else { unreachable!("it has started") };
        (tempering, rounds)
    }
}

struct Sampler {
    context: Context,
    /// Its effort is that of a fit.
    as_a_fit: Context,
    file: FitCheckpoint,
    state: State,
}

pub async fn sample(mut context: Context) -> Result<Posterior> {
    let Context { options, evaluator, history, .. } = &mut context;
    evaluator.is_searching = false;
    let (file, resumed) = FitCheckpoint::open::<State, IgnoredAny>("sample", options, evaluator, history).await?;
    let state = match resumed {
        Resumed::Plan(state) => state,
        _ => {
            let probe = probe(&context).await?;
            if probe.is_deterministic {
                let mut counters = context.evaluator.counters();
                counters.used = counters.spent as f64;
            }
            let is_deterministic = probe.is_deterministic && !has_few_rows(&context.problem);
            State {
                probe: Probe { is_deterministic, ..probe },
                reviewed: None,
                logarithms: Vec::new(),
                extension: None,
                candidates: Vec::new(),
                overlooked: None,
                plan: Plan::Unstarted,
            }
        }
    };
    let mut sampler = Sampler { as_a_fit: context.clone(), context, file, state };
    sampler.set_effort();
    if has_few_rows(&sampler.context.problem) { sampler.by_nearness().await } else { sampler.by_tempering().await }
}

impl Sampler {
    fn set_effort(&mut self) {
        let effort = self.as_a_fit.effort.after(self.state.probe, &self.context.problem);
        let factor = match self.context.evaluator.backend {
            _ if self.context.options.budget.is_some() => 1.0,
            _ if effort.probe.is_deterministic => BUDGETS[0],
            Backend::Cpu => BUDGETS[1],
            Backend::Gpu => BUDGETS[2],
        };
        self.context.set_effort(effort.with_total(effort.total * factor * self.state.extension.unwrap_or(1.0)));
    }

    /// `subject` and its `value` are for the progress line. `is_planned` says whether the whole budget is likely to go.
    async fn end_step(&mut self, subject: &'static str, value: f64, is_planned: bool, is_last: bool) {
        self.context.history().end_step((subject, value), is_planned);
        let Context { evaluator, history, .. } = &self.context;
        self.file.update(evaluator, history, || &self.state, is_last || self.context.is_out_of_time());
        yield_now().await;
    }

    fn remedy(&self) -> String {
        let check =
            if let Plan::Tempering { rounds: Some(rounds), .. } = &self.state.plan { rounds.check } else { None };
        let growth = check.map_or(1.0, |check| check.needed_growth(Layout::free(&self.context.problem).dimensions()));
        match self.context.is_out_of_time() {
            true => "MaxTime cut the sampling short.".into(),
            false => format!("Try 'Budget', {}.", larger_budget(&self.context, growth.clamp(4.0, 1e3))),
        }
    }

    async fn by_nearness(mut self) -> Result<Posterior> {
        let (context, space) = (self.context.clone(), Space::new(&self.context.problem));
        // These runs take the first seeds, also after a checkpoint.
        let counters = std::mem::take(&mut *context.evaluator.counters());
        let boxes = Boxes::new(&context.problem, &prior_moments(&context, &space, 1).await?);
        let seeds_used = counters.seeds_used.max(context.evaluator.counters().seeds_used);
        *context.evaluator.counters() = Counters { seeds_used, ..counters };
        let setting = Setting { context: &context, space: &space, boxes: &boxes };
        let mut runs = match &self.state.plan {
            Plan::Nearness(runs) => runs.clone(),
            _ => try_join_all([Nearness::new(setting), Nearness::new(setting)]).await?,
        };
        while !runs.iter().all(|run| run.is_ready) && (!context.is_out_of_time() || context.iterations() == 0) {
            let allowance = context.left() / 2.0;
            try_join_all(Vec::from_iter(
                runs.iter_mut().filter(|run| !run.is_ready).map(|run| run.step(setting, allowance)),
            ))
            .await?;
            self.state.plan = Plan::Nearness(runs.clone());
            self.end_step("size of the boxes", runs[0].size, false, runs.iter().all(|run| run.is_ready)).await;
        }
        let allowance = context.left() / 2.0;
        let ends = try_join_all(Vec::from_iter(runs.iter().map(|run| run.finish(setting, allowance)))).await?;
        let mut notes = Notes::default();
        if !runs.iter().all(Nearness::is_flat) {
            notes.doubt(format!(
                "Too few repetitions came near the data, so the posterior may be too wide, or displaced. The model may not \
                 be able to give them. {}",
                self.remedy()
            ));
        } else if !ends.iter().all(|(_, is_enough)| *is_enough) {
            notes.doubt(format!("The samples rest on too few parameter sets. {}", self.remedy()));
        } else if ends.iter().any(|(run, _)| run.ln_evidence[0].is_nan()) {
            notes.remark("The model's density changes too sharply about the data for the evidence to be found.");
        }
        let runs = ends.into_iter().map(|(run, _)| run).collect();
        let draws =
            Draws { runs, method: SamplingMethod::Nearness, emulator_error: f64::NAN, evidence_shift: [0.0; 2], notes };
        Posterior::new(&context, &space, None, draws).await
    }

    fn is_direct(&self) -> bool {
        self.context.is_deterministic() && self.context.effort.total >= FEWEST_DIRECT_RUNS
    }

    async fn start(&mut self, likelihood: &Likelihood) -> Result<()> {
        let context = &self.context;
        let rounds = if self.is_direct() { None } else { Some(Box::new(Rounds::new(context, likelihood).await?)) };
        let source = source_of(context, likelihood, &rounds);
        self.state.plan = Plan::Tempering { tempering: Tempering::new(source).await?, rounds, is_done: false };
        Ok(())
    }

    async fn review(&self, likelihood: &Likelihood, centre: &[f64]) -> Result<Review> {
        let first_total = self.context.effort.total / self.state.extension.unwrap_or(1.0);
        review(&self.context, likelihood, centre, FOR_THE_REVIEW * first_total).await
    }

    fn on_its_scales(&self, mut likelihood: Likelihood) -> Likelihood {
        likelihood.space.take_logarithms(&self.state.logarithms);
        likelihood
    }

    async fn by_tempering(mut self) -> Result<Posterior> {
        let (mut likelihood, mut reviewed) = (self.on_its_scales(Likelihood::new(&self.context.problem)), None);
        if let Some((centre, counters)) = &self.state.reviewed {
            let later = std::mem::replace(&mut *self.context.evaluator.counters(), counters.clone());
            let mut again = self.review(&likelihood, centre).await?;
            *self.context.evaluator.counters() = later;
            likelihood = again.likelihood.take().map_or(likelihood, |better| self.on_its_scales(better));
            reviewed = Some(again);
        }
        while !self.has_ended() {
            match &self.state.plan {
                Plan::Tempering { tempering, .. } if tempering.power == 1.0 && reviewed.is_none() => {
                    reviewed = self.on_arrival(&mut likelihood).await?;
                }
                _ => self.step(&likelihood).await?,
            }
            if let Plan::Tempering { tempering, is_done, .. } = &self.state.plan {
                let (power, is_done) = (tempering.power, *is_done);
                self.end_step("power of the likelihood", power, !self.is_direct(), is_done).await;
            }
        }
        self.finish(&likelihood, reviewed).await
    }

    /// Looks for modes that the particles lack, and reviews the posterior's centre. Either may start the sampling again,
    /// and the review may change the likelihood. `None` if the review is still to come.
    async fn on_arrival(&mut self, likelihood: &mut Likelihood) -> Result<Option<Review>> {
        let overlooked = self.look_for_modes(likelihood).await?;
        let more = self.better_as_logarithms(&likelihood.space, &overlooked);
        if !more.is_empty() {
            likelihood.space.take_logarithms(&more);
            self.state.logarithms.extend(more);
            self.state.plan = Plan::Unstarted;
            return Ok(None);
        }
        let (context, (tempering, rounds)) = (&self.context, self.state.plan.started());
        if let Some(rounds) = rounds.as_mut().filter(|rounds| rounds.seeks_modes(likelihood)) {
            if !overlooked.is_empty() {
                rounds.explore((context, likelihood), tempering, &overlooked).await?;
            }
            tempering.add_missed_modes(rounds.source(context, likelihood), &self.state.candidates).await?;
        }
        let source = source_of(context, likelihood, rounds);
        tempering.exchange_modes(source).await?;
        let centre = tempering.sound_centre(source).await;
        if context.is_deterministic() && is_random_at(context, likelihood.space.values(&centre).into()).await? {
            (self.state.probe.is_deterministic, self.state.plan) = (false, Plan::Unstarted);
            self.set_effort();
            return Ok(None);
        }
        self.state.reviewed = Some((centre.clone(), context.evaluator.counters().clone()));
        let mut review = self.review(likelihood, &centre).await?;
        self.state.candidates.extend(review.minimum.take());
        if let Some(better) = review.likelihood.take() {
            (*likelihood, self.state.plan) = (self.on_its_scales(better), Plan::Unstarted);
        }
        Ok(Some(review))
    }

    /// Adds to the candidates those of Start, and the minima that a fit's search finds. Without an emulator it adds their
    /// modes too. Gives those in modes that the particles still lack.
    async fn look_for_modes(&mut self, likelihood: &Likelihood) -> Result<Vec<Vec<f64>>> {
        let (context, (tempering, rounds)) = (&self.context, self.state.plan.started());
        let (source, candidates) = (source_of(context, likelihood, rounds), &mut self.state.candidates);
        let allowance = FOR_THE_SEARCH * context.effort.total;
        candidates.extend(context.starts.iter().take(MOST_STARTS).cloned());
        if context.can_descend() && rounds.as_ref().is_none_or(|own| own.is_guide || own.seeks_modes(likelihood)) {
            let found =
                search_again(context, &Layout::free(&context.problem), context.starts.clone(), allowance).await?;
            candidates.extend(found.candidates.iter().take(MOST_CANDIDATES).map(|one| one.values(&context.problem)));
        }
        if source.is_direct {
            tempering.add_missed_modes(source, candidates).await?;
        }
        let judged = tempering.judge(source, candidates, allowance).await?;
        *candidates = judged.plausible;
        Ok(judged.overlooked)
    }

    fn has_ended(&self) -> bool {
        let (Plan::Tempering { tempering, is_done, .. }, context) = (&self.state.plan, &self.context) else {
            return false;
        };
        let is_spent = self.is_direct() && context.left() <= 0.0;
        *is_done
            || (tempering.power > 0.0 && (is_spent || context.is_out_of_time() || context.iterations() >= MOST_STEPS))
    }

    /// A level or a round.
    async fn step(&mut self, likelihood: &Likelihood) -> Result<()> {
        let context = &self.context;
        let Plan::Tempering { tempering, rounds, is_done } = &mut self.state.plan else {
            return self.start(likelihood).await;
        };
        if let Some(rounds) = rounds.as_mut().filter(|rounds| tempering.power < 1.0 && rounds.levels_left == 0) {
            return rounds.explore((context, likelihood), tempering, &[]).await;
        }
        let source = source_of(context, likelihood, rounds);
        if tempering.power < 1.0 {
            let moved_easily = tempering.next_level(source).await?;
            match rounds {
                Some(rounds) => rounds.levels_left -= 1,
                None if moved_easily || context.is_out_of_time() => {}
                None => {
                    *rounds = Some(Rounds::for_guiding(source_of(context, likelihood, &None), tempering).await?.into())
                }
            }
        } else if let Some(rounds) = rounds {
            if rounds.seeks_modes(likelihood) {
                // Each new emulator can cost the particles a mode, or show one that the last did not know.
                let source = rounds.source(context, likelihood);
                tempering.add_missed_modes(source, &self.state.candidates).await?;
                tempering.exchange_modes(source).await?;
            }
            *is_done = !rounds.refine((context, likelihood), tempering).await?;
            let (dimensions, backend) = (likelihood.space.slots.len(), context.evaluator.backend);
            let so_far = self.state.extension.unwrap_or(1.0);
            let extension = rounds.check.and_then(|check| extension_for(check, dimensions, backend, so_far));
            if *is_done && extension.is_some() && context.options.budget.is_none() && !context.is_out_of_time() {
                (*is_done, self.state.extension) = (false, extension);
                self.set_effort();
            }
        } else {
            tempering.fill_the_tails(source).await?;
            (tempering.has_mixed, *is_done) = (None, true);
        }
        if let Plan::Tempering { tempering, rounds, is_done: true } = &self.state.plan {
            let (source, allowance) =
                (source_of(&self.context, likelihood, rounds), FOR_THE_SEARCH * self.context.effort.total);
            self.state.overlooked =
                tempering.judge(source, &self.state.candidates, allowance).await?.overlooked.into_iter().next();
        }
        Ok(())
    }

    /// The coordinates for whose logarithms it is worth starting again, now that the particles have arrived.
    fn better_as_logarithms(&mut self, space: &Space, overlooked: &[Vec<f64>]) -> Vec<usize> {
        if self.context.is_out_of_time() || self.context.left() < FOR_A_RESTART * self.context.effort.total {
            return Vec::new();
        }
        let points = Vec::from_iter(self.state.plan.started().0.particles().map(|one| &one.point[..]));
        let mut all =
            [logarithms::for_normality(space, &points), logarithms::of_small_values(space, overlooked)].concat();
        all.sort_unstable();
        all.dedup();
        all
    }

    async fn finish(mut self, likelihood: &Likelihood, reviewed: Option<Review>) -> Result<Posterior> {
        let (remedy, context) = (self.remedy(), &self.context);
        let Plan::Tempering { tempering, rounds, is_done } = &mut self.state.plan else {
            unreachable!("it has started")
        };
        let (mut notes, mut evidence_shift) =
            reviewed.map_or((Notes::default(), [f64::NAN; 2]), |own| (own.notes, own.evidence_shift));
        let check = rounds.as_ref().and_then(|rounds| rounds.check);
        let error = check.map_or(f64::NAN, |check| check.error[0].max(0.0));
        if tempering.power < 1.0 {
            let power = brief(tempering.power);
            notes.doubt(format!(
                "The likelihood has only reached the power {power}, so the posterior is too wide. {remedy}"
            ));
        } else if !*is_done {
            notes.doubt(format!("The sampling ended before its checks were made. {remedy}"));
        } else if let Some(check) = check.filter(|check| !check.passes()) {
            let blur = if check.error[0].is_nan() { 100.0 } else { error + check.error[1] };
            let rough = if check.is_too_rough() { ", which were too few to tell" } else { "" };
            (tempering.power, tempering.has_mixed) = (1.0 / (1.0 + blur / 2.0), None);
            notes.doubt(format!(
                "The emulator did not pass its check against precise runs{rough}. It errs by {error:.2} (standard error {:.2}) in \
                 chi-square, it moves a parameter by {:.2} ({:.2}) of its standard deviations, and {:.0}% of the runs \
                 failed. The posterior is widened for that. {remedy} Fewer free parameters or narrower priors help too.",
                check.error[1], check.shift[0], check.shift[1], 100.0 * check.failed_share
            ));
        }
        if *is_done && rounds.as_ref().is_some_and(|rounds| rounds.is_widening()) {
            notes.doubt(format!("The samples were still spreading along a ridge, so they may lack its ends. {remedy}"));
        }
        if check.is_some_and(|check| check.has_heavy_tails) {
            notes.doubt(
                "For some of the samples, rare and huge repetitions decide the model's mean. The emulator misjudges it there, \
                 and may cut the posterior off. Narrow the bounds, or record a logarithm.",
            );
        }
        if let Some(values) = &self.state.overlooked {
            let free = context.problem.slots.iter().zip(values).filter(|(slot, _)| !slot.axis.is_fixed());
            let place = Vec::from_iter(free.map(|(slot, &value)| format!("{} = {}", slot.name, brief(value))));
            notes.doubt(format!(
                "The samples lack a mode at {}, or the thin end of a ridge. Sample it apart, within narrower bounds.",
                place.join(", ")
            ));
        }
        let source = source_of(context, likelihood, rounds);
        if !source.is_direct {
            evidence_shift[1] = evidence_shift[1].hypot(error.sqrt());
        }
        // Bounds on a scale or an offset rule out parameter sets too, but that is as the user asked.
        if tempering.failed_share > MANY_FAILURES && !likelihood.alignments.have_bounds() {
            notes.remark(format!(
                "About {:.0}% of the prior's parameter sets fail to simulate. They count as impossible.",
                100.0 * tempering.failed_share
            ));
        }
        let (runs, has_mixed) = tempering.finish(source, context.options.samples as usize).await?;
        if !has_mixed && *is_done {
            let cause = if source.is_spent() {
                remedy
            } else {
                "The posterior may have many separate modes, whose shares are then rough: narrow the bounds to a few. Or it may \
                 lie on a thin, curved ridge: fix a parameter that it leaves open, or put it on a logarithmic scale."
                    .into()
            };
            notes.doubt(format!("The particles did not mix. {cause}"));
        }
        let method = if source.is_direct { SamplingMethod::Direct } else { SamplingMethod::Emulator };
        let draws = Draws { runs, method, emulator_error: error, evidence_shift, notes };
        Posterior::new(context, &likelihood.space, Some(source), draws).await
    }
}
