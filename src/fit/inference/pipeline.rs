//! The pipeline of a fit: search, compare the best points again, refine the winner, and say how sure it is.
//! Each step has seeds of its own, so luck in one does not flatter the next.

use std::sync::Arc;

use super::dispersions::{fit_dispersions, weigh_by_information, with_own_dispersions};
use super::distributions::SIGNIFICANCE;
use super::dormant::try_dormant_parameters;
use super::estimate::Estimate;
use super::goodness::goodness;
use super::intervals::{Interval, checked_intervals};
use super::linear::Inference;
use super::measure::{Measured, Seeds, measure_finally};
use super::minima::{Best, Rival};
use super::noise::Runs;
use super::others::{good_sets, sample_open_directions};
use super::refine::{Refinement, refine};
use super::result::FitResult;
use super::reweight::reweigh;
use super::uncertainty::Uncertainty;
use super::{bootstrap, profile};
use crate::error::Result;
use crate::fit::evaluate::Point;
use crate::fit::objective::LossEstimate;
use crate::fit::search::budget::whole_warps;
use crate::fit::search::{Context, Descent, Exit, Found, search};
use crate::optimize::SearchMethod;

/// Each stage may use this share of what is then left of the budget.
const FOR_SHORTLIST: f64 = 0.06;
const FOR_SHORTLIST_UNRANKED: f64 = 0.35;
const FOR_REFINING: f64 = 0.8;
const FOR_RUNS: f64 = 0.3;
const FOR_WALKS: f64 = 0.35;
const FOR_DORMANT: f64 = 0.15;
const FOR_RIVALS: f64 = 0.8;
/// Where directions are open, more is kept to sample them.
const FOR_RIVALS_IF_OPEN: f64 = 0.3;
/// After a search that was cut short, the rest takes at most this share of what that used.
const AFTER_A_SHORT_SEARCH: f64 = 0.4;
/// A better point that turns up later takes the winner's place, at most so many times.
const MOST_RESTARTS: usize = 3;
/// A search has not converged if a step from its end still promises this much in chi-square.
const UNFINISHED: f64 = 2.0;

type Sets = Vec<(Vec<f64>, LossEstimate)>;

/// Measures some of the search's points again, and gives those that did not fail, the best first.
async fn shortlist(context: &Context, some: &[Descent], are_ranked: bool) -> Result<Vec<Descent>> {
    let points: Vec<Point> = some.iter().map(|candidate| candidate.values(&context.problem).into()).collect();
    let share = if are_ranked { FOR_SHORTLIST } else { FOR_SHORTLIST_UNRANKED };
    let affordable = share * context.left() / (some.len() as f64 * some[0].price.max(context.effort.probe.price));
    let usual = if context.is_deterministic() {
        1
    } else {
        whole_warps(affordable.min(some[0].repetitions_for(&context.problem, 1.0)))
    };
    let repetitions = context.effort.shortlist_repetitions.unwrap_or(usual);
    let mut ranked = Vec::new();
    for (at, trial) in context.evaluator.evaluate(&points, points.len(), repetitions).await?.into_iter().enumerate() {
        let (Some(trial), mut descent) = (trial, some[at].clone()) else { continue };
        descent.accept(descent.centre.clone(), &trial, repetitions);
        // The descents have ranked them more precisely, so only a clear lead overturns that.
        let margin = 3.0 * trial.loss.error() * if at == 0 { -1.0 } else { 1.0 };
        ranked.push((if are_ranked { trial.loss.squares + margin } else { trial.loss.rank() }, descent));
    }
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(ranked.into_iter().map(|(_, descent)| descent).collect())
}

/// The winner, with a Jacobian if the fit needs and can have one.
enum Winner {
    Measured(Measured),
    Refined(Box<Estimate>),
}

/// The winner, and the others that were compared with it. A point that passed the work limit by luck fails when it is
/// run again, so others stand behind it.
async fn confirm(
    context: &mut Context,
    found: &Found,
    seeds: &Seeds,
    may_move: bool,
) -> Result<Option<(Winner, Sets)>> {
    let has_jacobian =
        context.can_descend() || (found.exit == Exit::NothingToSearch && context.evaluator.objective.has_residuals());
    for (index, some) in found.candidates.chunks(context.effort.shortlist).enumerate() {
        let (ranked, as_ranked) =
            (shortlist(context, some, found.are_ranked && index == 0).await?, context.problem.clone());
        for (rank, mut descent) in ranked.iter().cloned().enumerate() {
            fit_dispersions(context, std::slice::from_mut(&mut descent), may_move && context.can_descend()).await?;
            let winner = if has_jacobian && (may_move || context.options.intervals) {
                if may_move {
                    reweigh(context, std::slice::from_mut(&mut descent)).await?;
                }
                let allowance = context.left() * if context.options.intervals { FOR_REFINING } else { 1.0 };
                refine(context, descent, Refinement { seeds, allowance, may_move })
                    .await?
                    .map(Box::new)
                    .map(Winner::Refined)
            } else {
                let repetitions = (context.left() / descent.price).min(descent.repetitions_for(&context.problem, 0.01));
                let repetitions = if context.evaluator.objective.has_residuals() {
                    repetitions
                } else {
                    context.left() / descent.price
                };
                measure_finally(context, &descent, seeds, repetitions).await?.map(Winner::Measured)
            };
            if let Some(winner) = winner {
                // Losses under other weights cannot be compared with the winner's.
                let others = ranked[rank + 1..].iter().filter(|_| Arc::ptr_eq(&as_ranked, &context.problem));
                let others = others.map(|other| (other.values(&context.problem), other.loss));
                return Ok(Some((winner, others.collect())));
            }
        }
    }
    Ok(None)
}

/// All that is found out around the best minimum.
struct Analysis {
    estimate: Estimate,
    runs: Runs,
    inference: Inference,
    intervals: Vec<Interval>,
    rivals: Vec<Rival>,
    has_more_rivals: bool,
    /// Whether a better point was met and could not be followed.
    is_outdone: bool,
}

async fn analyse(
    context: &mut Context,
    mut estimate: Estimate,
    mut ends: Vec<Descent>,
    seeds: &Seeds,
    may_move: bool,
) -> Result<Analysis> {
    let mut restarts = 0;
    loop {
        if may_move {
            estimate = with_own_dispersions(context, estimate, seeds).await?;
        }
        weigh_by_information(context, &estimate.measured.curves);
        let runs = Runs::new(context, &estimate.measured, FOR_RUNS * context.left()).await;
        let inference = Inference::new(context, &estimate, &runs)?;
        let (mut intervals, walked) =
            checked_intervals(context, &estimate, &inference, FOR_WALKS * context.left()).await?;
        let woken = try_dormant_parameters(context, &estimate, &mut intervals, FOR_DORMANT * context.left()).await?;
        let (best, mut rivals) =
            (Best { estimate: &estimate, inference: &inference, intervals: &intervals }, Vec::new());
        let may_restart = may_move && restarts < MOST_RESTARTS;
        let (mut successor, mut has_more_rivals) = (None, false);
        if let Some(values) = walked.as_ref().or(woken.as_ref()).filter(|_| may_restart) {
            let start = estimate.descent.offshoot(estimate.descent.layout.clone(), values);
            successor =
                refine(context, start, Refinement { seeds, allowance: FOR_REFINING * context.left(), may_move })
                    .await?
                    .filter(|new| walked.is_some() || new.least_squares() < estimate.least_squares());
        }
        if successor.is_none() {
            let share = if intervals.iter().all(|one| one.is_confined) { FOR_RIVALS } else { FOR_RIVALS_IF_OPEN };
            (rivals, has_more_rivals) = best.rivals(context, &ends, seeds, share * context.left()).await?;
            successor =
                rivals.first().filter(|rival| rival.is_better && may_restart).map(|rival| rival.estimate.clone());
        }
        let Some(successor) = successor else {
            let is_outdone =
                walked.is_some() || (woken.is_some() && !may_restart) || rivals.iter().any(|rival| rival.is_better);
            return Ok(Analysis { estimate, runs, inference, intervals, rivals, has_more_rivals, is_outdone });
        };
        ends.push(std::mem::replace(&mut estimate, successor).descent);
        restarts += 1;
    }
}

/// Leaves only a little of the budget after a search that was cut short. Says whether points may still be moved.
pub fn after_search(context: &mut Context, exit: Exit) -> bool {
    let is_cut_short =
        exit == Exit::MaxTime || (exit == Exit::MaxIterations && context.options.method == SearchMethod::Auto);
    if is_cut_short && !context.is_deterministic() {
        context.effort.total = context.effort.total.min((1.0 + AFTER_A_SHORT_SEARCH) * context.evaluator.used());
    }
    !is_cut_short && context.options.method == SearchMethod::Auto
}

/// Whether a step from this estimate would still gain. `inflation` is the noise's variance as the parameters feel it.
pub fn is_unfinished(context: &Context, estimate: &Estimate, inflation: f64) -> bool {
    let noise = estimate.measured.loss.noise;
    estimate.remainder.gain
        > UNFINISHED * inflation.max(context.problem.noise_variance(0.0)) / context.problem.count() as f64 + 4.0 * noise
}

pub async fn fit(mut context: Context) -> Result<FitResult> {
    let context = &mut context;
    let found = search(context, "fit", 1.0).await?;
    let (may_move, seeds) = (after_search(context, found.exit), Seeds::fresh(context));
    let (measured, estimate, mut others) = match confirm(context, &found, &seeds, may_move).await? {
        None => {
            return FitResult::new(context, Exit::NoFiniteCost, Measured::nothing(&context.problem)).closed(context);
        }
        Some((Winner::Measured(measured), others)) => (measured, None, others),
        Some((Winner::Refined(estimate), others)) => (estimate.measured.clone(), Some(*estimate), others),
    };
    let mut result = FitResult::new(context, found.exit, measured);
    if let Some(estimate) = estimate.filter(|_| context.options.intervals) {
        let Analysis { estimate, runs, inference, intervals, rivals, has_more_rivals, is_outdone } =
            analyse(context, estimate, found.candidates, &seeds, may_move).await?;
        if result.exit == Exit::Converged && (is_outdone || is_unfinished(context, &estimate, inference.inflation)) {
            result.exit = Exit::Budget;
        }
        result.best = estimate.measured.clone();
        others.extend(rivals.iter().map(|rival| (rival.estimate.measured.x.clone(), rival.estimate.measured.loss)));
        others.extend(sample_open_directions(context, &estimate.descent, &inference, context.left()).await?);
        result.others = good_sets(context, &result.best, others);
        let (best, goodness) = (
            Best { estimate: &estimate, inference: &inference, intervals: &intervals },
            goodness(context, &estimate, &inference, &runs),
        );
        let uncertainty = Uncertainty::new(&context.problem, &best, &rivals, &result.others, goodness);
        result.notes.on_models(context, &result.best)?;
        result.notes.on_identifiability(context, &uncertainty, has_more_rivals, result.exit);
        result.notes.on_what_priors_decided(&context.problem, &uncertainty);
        result.notes.on_priors(&context.problem, &estimate, &inference);
        result.notes.on_search(context, result.exit);
        result.notes.on_delays(&context.problem, &estimate);
        result.notes.on_limits(&context.problem, &estimate);
        result.notes.on_goodness(goodness, SIGNIFICANCE);
        result.notes.on_noise(&context.problem, &estimate, &inference);
        result.profiles = profile::profiles(context, &best, &uncertainty).await?;
        result.bootstrap = bootstrap::bootstrap(context, &estimate, &uncertainty).await?;
        result.uncertainty = Some(uncertainty);
    } else {
        result.others = good_sets(context, &result.best, others);
        result.notes.on_models(context, &result.best)?;
    }
    result.closed(context)
}
