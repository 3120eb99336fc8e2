//! Takes a point to its minimum as closely as the data call for, and measures the Jacobian there.
//!
//! Under noise, each pass measures the centre and a cloud around it, and then takes a Gauss-Newton step. The passes grow
//! until the simulation's noise is small beside the data's, or the allowance ends.

use futures_lite::future::zip;
use nalgebra::DMatrix;

use super::estimate::{Estimate, Pooled, Remainder};
use super::jacobian::{COPIES, Jacobian, Survey};
use super::measure::{MOST_PASSES, Measured, Seeds, for_each_part, measure, measure_finally};
use super::refiner::{Place, Refiner, WIDEST};
use super::standard::standard_for;
use crate::error::Result;
use crate::fit::problem::Problem;
use crate::fit::search::budget::{FINAL_PARTS, whole_warps};
use crate::fit::search::converge::polish;
use crate::fit::search::noisy::{crowding, effect_of_a_unit, price_of};
use crate::fit::search::{Context, Descent};

/// A point is refined again if its error is still this share of the data's variance.
const IMPRECISE: f64 = 0.4;
const FEWEST_REPETITIONS: f64 = 1024.0;
/// The test of the fit needs the final measurement's noise to add less than this to chi-square, times the root of the
/// number of residuals.
const TEST_NOISE: f64 = 0.05;
/// While noise could hide a slope that matters, the passes go on until it is smaller by this factor.
const FURTHER: f64 = 16.0;
/// A slope matters if it gives a standard error below this many units.
pub const TELLING: f64 = 0.15;
/// A point is far from its minimum while a step promises this many times the noise.
const FAR: f64 = 6.0;
/// The first passes find the cloud's shape, and so many are always made.
const SHAPING_PASSES: usize = 2;
const FEWEST_PASSES: usize = 3;
/// Shares of the allowance: the most for the first pass, and what is kept for the final measurement.
const FIRST_SHARE: f64 = 0.06;
const FINAL_SHARE: f64 = 0.13;
/// The noise of the first pass adds this much to chi-square, in a few dimensions.
const FIRST_NOISE: f64 = 10.0;
/// Once the Jacobian's errors add less than this share to the point's variance, a cloud gets the second share of its
/// usual repetitions.
const HARDLY_ADDS: f64 = 0.1;
const LEAN_SHARE: f64 = 0.3;
/// Under a likelihood, it gets this share where they add the most.
const RICH_SHARE: f64 = 4.0;
/// A cloud is narrowed at most so many times, and stays narrow once it has grown too wide again as often as the second
/// number says.
const MOST_NARROWINGS: [usize; 2] = [10, 3];
/// The half-width, in units, at which a model that shows no slope is tried again. It may change in small steps.
const COARSE: f64 = 0.03;
/// Last it is tried with this share of the reach. Corners nearby may have made the estimates disagree.
const FINE: f64 = 0.01;

#[derive(Clone, Copy)]
pub struct Refinement<'a> {
    pub seeds: &'a Seeds,
    /// Of the budget.
    pub allowance: f64,
    pub may_move: bool,
}

/// `None` if the point fails.
pub async fn refine(context: &Context, descent: Descent, how: Refinement<'_>) -> Result<Option<Estimate>> {
    if context.is_deterministic() {
        return refine_exactly(context, descent, how).await;
    }
    let (mut estimate, mut spent) = refine_under_noise(context, descent, how, FEWEST_REPETITIONS).await?;
    // The last steps may have led to noisier ground, or the noise may have a tail that the small passes missed.
    while let Some(last) = estimate.as_ref().filter(|_| how.may_move && spent < how.allowance / 4.0) {
        if last.error_ratio(&context.problem) < IMPRECISE || context.is_out_of_time() {
            break;
        }
        let (allowance, least) = (how.allowance - spent, last.remainder.after.repetitions);
        let (next, more) =
            refine_under_noise(context, last.descent.clone(), Refinement { allowance, ..how }, least).await?;
        (estimate, spent) = (next.or(estimate), 2.0 * spent + more);
    }
    Ok(estimate)
}

fn estimate_of(
    context: &Context,
    mut descent: Descent,
    measured: Measured,
    pooled: &Pooled,
    survey: Option<&Survey>,
) -> Estimate {
    let problem = &context.problem;
    let jacobian =
        survey.map_or_else(|| Jacobian::empty(problem.count()), |survey| survey.jacobian(problem.rounding()));
    let remainder =
        Remainder::new(problem, &descent, pooled, &jacobian.slopes, &survey.map_or(Vec::new(), Survey::errors));
    (descent.loss, descent.variance, descent.price) = (measured.loss, measured.variance(), measured.price);
    descent.stay();
    Estimate { descent, measured, jacobian, remainder }
}

/// Lets the next cloud follow this Jacobian.
fn reshape(problem: &Problem, descent: &mut Descent, mut slopes: DMatrix<f64>, effect: f64) {
    descent.adapt_units(problem, &mut slopes, effect);
    descent.curvature = slopes.tr_mul(&slopes).as_slice().into();
}

async fn refine_exactly(context: &Context, mut descent: Descent, how: Refinement<'_>) -> Result<Option<Estimate>> {
    let problem = &context.problem;
    if how.may_move && descent.dimensions() > 0 {
        polish(context, &mut descent).await?;
    }
    let Some(measured) = measure_finally(context, &descent, how.seeds, 1.0).await? else { return Ok(None) };
    let pooled = Pooled::of(&measured);
    if descent.dimensions() == 0 {
        return Ok(Some(estimate_of(context, descent, measured, &pooled, None)));
    }
    let size = problem.signal_size().max(measured.cost).max(f64::MIN_POSITIVE);
    let relative = (problem.rounding() / size).max(f64::EPSILON);
    let (narrow, least) = (relative.powf(0.25).max(descent.coarseness.powi(2)), size * relative.sqrt());
    let reach = problem.chi2_unit(measured.loss.squares).sqrt().max(least);
    let mut best: Option<Estimate> = None;
    for (widest, own_reach) in [(narrow, reach), (COARSE, 10.0 * reach), (narrow, (FINE * reach).max(least))] {
        let mut survey = Survey::new(&descent, reach, widest);
        for pass in 0..=SHAPING_PASSES {
            if pass > 0 {
                reshape(problem, &mut descent, survey.mean(), effect_of_a_unit(measured.loss, reach * reach));
                survey = Survey::new(&descent, own_reach, widest);
            }
            survey.add(survey.simulate(context, &descent.centre, 1).await?, &pooled.residuals);
        }
        let found = estimate_of(context, descent.clone(), measured.clone(), &pooled, Some(&survey));
        let flat = found.jacobian.flat.ncols();
        best = best.filter(|best| best.jacobian.flat.ncols() <= flat).or(Some(found));
        if flat == 0 {
            break;
        }
    }
    Ok(best)
}

/// The first pass has at least `least` repetitions, if they can be afforded. Also gives what it spent of the allowance.
async fn refine_under_noise(
    context: &Context,
    descent: Descent,
    how: Refinement<'_>,
    least: f64,
) -> Result<(Option<Estimate>, f64)> {
    let (problem, size) = (&context.problem, descent.layout.local_dimensions(&context.problem));
    let (mut price, standard) = (price_of(context, &descent), standard_for(problem));
    if size == 0 {
        let measured = measure_finally(context, &descent, how.seeds, how.allowance / price).await?;
        return Ok((
            measured.map(|at| estimate_of(context, descent, at.clone(), &Pooled::of(&at), None)),
            how.allowance,
        ));
    }
    // A cloud has as many repetitions in all as its centre, and more where it has many points.
    let (points, usual_share) = ((2 * size * COPIES) as f64, (size as f64 / 4.0).clamp(1.0, 3.0));
    let mut cloud_share = usual_share;
    let mut left = how.allowance * if context.effort.final_repetitions.is_some() { 1.0 } else { 1.0 - FINAL_SHARE };
    let mut repetitions = descent
        .repetitions_for(problem, FIRST_NOISE / crowding(size).powi(2))
        .max(least)
        .min(FIRST_SHARE * how.allowance / (price * (1.0 + cloud_share)));
    let mut refiner = Refiner::new(context, descent);
    // The shaping of the cloud starts again whenever that was too wide.
    let (mut needed, mut widest, mut narrowings, mut shaped_from) = (f64::INFINITY, WIDEST, [0; 2], 0);
    let mut must_narrow = false;
    for pass in 0..MOST_PASSES {
        let (for_part, for_point) = (for_each_part(repetitions), whole_warps(cloud_share * repetitions / points));
        let (reach, linear) = (refiner.reach(for_point), refiner.linear_reach());
        if pass <= shaped_from + SHAPING_PASSES
            || must_narrow
            || (reach <= linear && refiner.survey.reach > linear)
            || !(0.5..=2.0).contains(&(reach / refiner.survey.reach))
            || !refiner.survey.covers(&refiner.descent.centre)
        {
            if pass > shaped_from {
                let effect = effect_of_a_unit(refiner.descent.loss, (reach / standard.reach_over_noise).powi(2));
                reshape(problem, &mut refiner.descent, refiner.survey.mean(), effect);
            }
            // Once the slopes are known, they keep it narrow where it must be.
            let is_narrowed = pass == shaped_from || narrowings[1] >= MOST_NARROWINGS[1];
            refiner.survey = Survey::new(&refiner.descent, reach, if is_narrowed { widest } else { WIDEST });
        }
        let point = refiner.descent.point_at(problem, &refiner.descent.centre);
        let centre = measure(context, &point, how.seeds.of_pass(pass), for_part);
        let (measured, cloud) = zip(centre, refiner.survey.simulate(context, &refiner.descent.centre, for_point)).await;
        let (measured, cloud) = (measured?, cloud?);
        left -= price * ((FINAL_PARTS * for_part) as f64 + points * for_point as f64);
        let stands = refiner.stands(measured.as_ref());
        let Some((Place { pooled, .. }, _)) = &refiner.last else { return Ok((None, how.allowance - left)) };
        if let Some(at) = measured.filter(|_| stands) {
            let variance = if at.variance() > 0.0 { at.variance() } else { cloud.variance() };
            (refiner.descent.loss, refiner.descent.variance, price) = (at.loss, variance, at.price);
        }
        let narrower = refiner.narrower(&cloud, for_point, &pooled.residuals).filter(|_| stands);
        let may_go_on = pass + FEWEST_PASSES < MOST_PASSES && left > 8.0 * price * repetitions;
        if let Some(width) = narrower.filter(|_| narrowings[0] < MOST_NARROWINGS[0] && may_go_on) {
            narrowings = [narrowings[0] + 1, narrowings[1] + usize::from(pass > shaped_from)];
            (widest, shaped_from) = (width, pass + 1);
            continue;
        }
        let is_bent = stands && refiner.is_bent(&cloud, pooled);
        refiner.cloud_variance = cloud.variance();
        refiner.survey.add(cloud, &pooled.residuals);
        let jacobian = refiner.survey.jacobian(problem.rounding());
        refiner.is_open = crowding(size) > 1.0 && !jacobian.flat.is_empty();
        let remainder = Remainder::new(problem, &refiner.descent, pooled, &jacobian.slopes, &refiner.survey.errors());
        let (unit, had) = (problem.chi2_unit(refiner.descent.loss.squares), pooled.repetitions);
        // Lack of fit widens the intervals, but does not move a likelihood's maximum.
        let small = standard.small / if problem.has_likelihood() { unit * problem.count() as f64 } else { 1.0 };
        needed = had * remainder.noise_ratio(problem) / small;
        let may_hide = jacobian.hidden_slope * TELLING > unit.sqrt();
        // Until the point is precise, the passes grow and the cloud narrows anyway.
        must_narrow = is_bent && jacobian.flat.is_empty() && had >= needed;
        let is_curved = refiner.survey.reach > linear || must_narrow;
        let wanted = if may_hide { FURTHER * needed.max(256.0) } else { needed };
        let wanted = if is_curved { wanted.max(2.0 * had) } else { wanted };

        let from_the_centre = Remainder::new(problem, &refiner.descent, pooled, &jacobian.slopes, &[]).noise.diagonal();
        let is_sure_of_slopes = pass + 1 >= shaped_from + SHAPING_PASSES
            && jacobian.flat.is_empty()
            && remainder.noise.diagonal() <= (1.0 + HARDLY_ADDS) * &from_the_centre;
        let is_ruled_by_slopes = problem.has_likelihood() && remainder.noise.trace() > 2.0 * from_the_centre.sum();
        cloud_share = usual_share
            * if is_sure_of_slopes && !is_curved {
                LEAN_SHARE
            } else if is_ruled_by_slopes || is_curved {
                RICH_SHARE
            } else {
                1.0
            };

        let is_far = how.may_move && remainder.gain > FAR * (pooled.noise() + unit);
        let affordable = left / (price * (1.0 + cloud_share));
        let is_last = pass + 1 >= FEWEST_PASSES
            && (affordable < repetitions / 2.0 || context.is_out_of_time() || pass + 1 == MOST_PASSES);
        let is_precise = pass + 1 >= shaped_from + FEWEST_PASSES && had >= wanted;
        // Noise in a slope would lead along a flat valley and up its side, so the last step keeps clear of it.
        let slopes = if is_last || is_precise { jacobian.slopes } else { refiner.survey.mean() };
        // The point that beat a rejected one may have been lucky, so the next pass measures it again.
        let change = if how.may_move && (stands || is_last) { refiner.step(slopes, is_far) } else { 0.0 };
        if is_last || (is_precise && stands && change < unit * standard.settled) {
            break;
        }
        // Precision is wasted on a point that is about to move far.
        let most = if is_far && change > FAR * remainder.after.noise() { 1.0 } else { standard.growth };
        // One that seems precise and still moves is noisier than it seems.
        let more = if is_precise { 1.5 * repetitions } else { 1.1 * (wanted - had) };
        repetitions = more.clamp(repetitions, most * repetitions);
        // Two passes of like size are worth more than a large one that leaves nothing to correct it.
        let passes_to_come =
            FEWEST_PASSES.saturating_sub(pass).max(if affordable > 4.0 * repetitions.min(had) { 2 } else { 1 });
        repetitions = repetitions.min(affordable.max(0.0) / passes_to_come as f64);
    }
    let for_the_test = refiner.descent.repetitions_for(problem, TEST_NOISE * (problem.count() as f64).sqrt());
    let wanted = (needed / 2.0).max(FEWEST_REPETITIONS).max(if problem.has_sigma() { for_the_test } else { 0.0 });
    let repetitions = ((left.max(0.0) + FINAL_SHARE * how.allowance) / price).min(wanted);
    let spent = (1.0 - FINAL_SHARE) * how.allowance - left + repetitions * price;
    let spent = spent.max(2.0 * repetitions * price);
    for _ in 0..2 {
        let measured = measure_finally(context, &refiner.descent, how.seeds, repetitions).await?;
        let may_repeat = context.effort.final_repetitions.is_some() || context.left() > repetitions * price;
        if let Some(at) = &measured
            && let Some(better) = refiner.go_back_from(at, may_repeat.then_some((how.seeds, repetitions))).await?
        {
            let pooled = Pooled::of(&better);
            return Ok((Some(estimate_of(context, refiner.descent, better, &pooled, Some(&refiner.survey))), spent));
        }
        let carried = refiner.last.as_ref().map(|(_, carried)| carried);
        if let Some((measured, carried)) = measured.zip(carried) {
            let pooled = Pooled::of(&measured).joined(carried);
            return Ok((Some(estimate_of(context, refiner.descent, measured, &pooled, Some(&refiner.survey))), spent));
        }
        refiner.stands(None);
    }
    Ok((None, spent))
}
