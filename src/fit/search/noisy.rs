//! Levenberg-Marquardt descents under the simulation's noise, with Jacobians from clouds of points.
//!
//! Many descents advance together, and an iteration is one round of simulations, so that it fills a GPU. It tries the
//! points that the last iteration proposed, and at the same time measures the slope around the first of them.

use futures_lite::future::zip;
use nalgebra::DVector;

use super::budget::whole_warps;
use super::cloud::Cloud;
use super::context::Context;
use super::descent::Descent;
use super::slope::{Slope, scaled_residuals};
use crate::error::Result;
use crate::fit::evaluate::Point;
use crate::fit::objective::{LossEstimate, Trial};
use crate::fit::problem::Problem;
use crate::model::MAX_REPETITIONS;

/// The steps that an iteration tries, as multiples of the trusted radius.
const STEPS: [f64; 3] = [0.35, 1.0, 2.2];
/// In units: the most half-width of a cloud, and the range of the radius. Shorter steps would be lost in the noise.
const WIDEST: f64 = 0.2;
const RADII: [f64; 2] = [0.02, 0.6];
/// The radius shrinks by this factor when no step helps.
const SHRINKING: f64 = 0.55;
/// A point of a cloud is to change the residuals by this many times their noise, and by this share of their size.
const REACH_OVER_NOISE: f64 = 2.0;
const REACH_OVER_COST: f64 = 0.01;
/// In standard errors. A resample has large residuals, through which the noise of its slopes would move it.
const RESAMPLE_REACH: f64 = 2.5;
/// The length of a point's correction as a share of the radius, and the share of its promised gain that counts.
const CORRECTION: f64 = 0.5;
const TRUST: f64 = 0.7;
/// In standard errors of the loss: the rise that rejects a lone point, and the best of an iteration's.
const REJECTED: [f64; 2] = [1.4, 4.0];
/// The same: a gain that counts, and the rise at which a step is still preferred to standing still.
const GAINED: f64 = 0.42;
const WORTH_A_STEP: f64 = 0.8;
/// With so many parameters, the search expects long valleys, whose fall is too gentle for one round to show. Its steps
/// gather momentum along them, and follow them to where the noise is low. With few, that would only drive the size of the
/// noise to its bound.
const DIMENSIONS_FOR_VALLEYS: usize = 9;
/// There the radius stays above this, since chance rejections would wear it down. A step counts this share of the next
/// one in the momentum.
const LEAST_RADIUS_IN_VALLEYS: f64 = 0.1;
const MEMORY: f64 = 0.7;

/// The points that are tried get this many times the repetitions of a point of the cloud.
fn boost(dimensions: usize) -> u64 {
    (dimensions as u64 / 3).max(2)
}

/// In many dimensions the errors of a Jacobian's columns add up, so it needs this many times the repetitions.
pub fn crowding(dimensions: usize) -> f64 {
    (dimensions as f64 / 2.0 - 1.0).max(1.0)
}

/// What an iteration takes from the budget, for each repetition of a point of its cloud.
pub fn iteration_price(context: &Context, descent: &Descent) -> f64 {
    let dimensions = descent.layout.local_dimensions(&context.problem);
    price_of(context, descent) * (2 * dimensions as u64 + boost(dimensions) * (1 + STEPS.len() as u64)) as f64
}

/// What one repetition at its centre takes from the budget.
pub fn price_of(context: &Context, descent: &Descent) -> f64 {
    if descent.price > 0.0 { descent.price } else { context.effort.probe.price }
}

/// What a unit near 0 is to change the residuals by. It is far enough above the noise for a cloud to show it.
pub fn effect_of_a_unit(loss: LossEstimate, noise_of_a_point: f64) -> f64 {
    (3.0 * loss.squares.max(0.0).sqrt()).max(30.0 * noise_of_a_point.sqrt())
}

fn most_dimensions<'a>(problem: &Problem, descents: impl Iterator<Item = &'a Descent>) -> usize {
    descents.map(|descent| descent.layout.local_dimensions(problem)).max().unwrap_or(0)
}

pub fn boosted(context: &Context, descents: &[&mut Descent], repetitions: u64) -> u64 {
    (repetitions * boost(most_dimensions(&context.problem, descents.iter().map(|one| &**one)))).min(MAX_REPETITIONS)
}

/// Counts a gain, and says whether a point whose rank is likely to be this one may become the centre. If not, the
/// descent turns back.
fn admits(descent: &mut Descent, trial: Option<&Trial>, likely_rank: f64, rejected: f64) -> bool {
    let (is_again, error) =
        (descent.next == descent.centre, if descent.has_failed() { 0.0 } else { descent.loss.error() });
    let gain = trial.map_or(f64::NEG_INFINITY, |trial| descent.loss.rank() - trial.loss.rank());
    descent.idle =
        if gain > GAINED * error + 1e-7 * descent.loss.squares.abs().min(f64::MAX) { 0 } else { descent.idle + 1 };
    if trial.is_some() && (is_again || likely_rank <= descent.loss.rank() + rejected * error) {
        return true;
    }
    descent.loss = if is_again { LossEstimate::UNKNOWN } else { descent.loss };
    descent.radius /= 2.0;
    descent.stay();
    false
}

/// Moves each descent to its next point, unless that is clearly worse. Its trial is then `None`.
pub async fn test(context: &Context, descents: &mut [&mut Descent], repetitions: u64) -> Result<Vec<Option<Trial>>> {
    let points: Vec<Point> = descents.iter().map(|descent| descent.point_at(&context.problem, &descent.next)).collect();
    let trials = context.evaluator.evaluate(&points, 1, repetitions).await?;
    context.end_iteration(&points, &trials);
    let judge = |(descent, trial): (&mut &mut Descent, Option<Trial>)| {
        let rank = trial.as_ref().map_or(f64::INFINITY, |trial| trial.loss.rank());
        let stands = admits(descent, trial.as_ref(), rank, REJECTED[0]);
        trial.filter(|_| stands).inspect(|trial| descent.accept(descent.next.clone(), trial, repetitions))
    };
    Ok(descents.iter_mut().zip(trials).map(judge).collect())
}

/// What one round has shown of a descent.
struct Survey<'a> {
    descent: &'a mut Descent,
    /// Those of its next point and its steps that did not fail, each with its number among them. The next point is 0.
    tried: Vec<(usize, Vec<f64>, Trial)>,
    slope: Slope,
    /// Of the loss's standard error, by units.
    error_gradient: DVector<f64>,
}

/// The points that are tried have `many` repetitions, and those of a cloud `few`. A descent whose points all fail turns
/// back, and is left out.
async fn survey<'a>(
    context: &Context,
    descents: Vec<&'a mut Descent>,
    [few, many]: [u64; 2],
) -> Result<Vec<Survey<'a>>> {
    let (problem, evaluator) = (&*context.problem, &context.evaluator);
    let plans = evaluator.for_all(descents, true, |descent| {
        let noise = (descent.variance / few as f64).sqrt();
        let reach = (REACH_OVER_NOISE * noise).max(REACH_OVER_COST * descent.loss.squares.max(0.0).sqrt());
        let is_resampled_likelihood = descent.resample.is_some() && problem.has_likelihood();
        let least = if is_resampled_likelihood { RESAMPLE_REACH * problem.chi2_unit(0.0).sqrt() } else { 0.0 };
        let cloud = Cloud::new(problem, descent, &descent.next, reach.max(least), WIDEST);
        let points: Vec<Point> = descent.proposals().map(|place| descent.point_at(problem, place)).collect();
        (descent, points, cloud)
    })?;
    let tried = evaluator.evaluate_each(plans.iter().map(|(_, points, _)| &points[..]).collect(), usize::MAX, many);
    let clouds = evaluator.evaluate_each(plans.iter().map(|(.., cloud)| &cloud.points[..]).collect(), 2, few);
    let (tried, clouds) = zip(tried, clouds).await;
    let (tried, clouds) = (tried?, clouds?);
    if evaluator.is_searching {
        context.end_iteration(&Vec::from_iter(plans.iter().flat_map(|(_, points, _)| points.clone())), &tried.concat());
    }

    let all = plans.into_iter().zip(tried).zip(clouds).collect();
    let surveys = evaluator.for_all(all, true, |(((descent, _, cloud), tried), trials)| {
        let sound = descent.proposals().zip(tried).enumerate();
        let tried: Vec<_> =
            sound.filter_map(|(number, (place, trial))| Some((number, place.clone(), trial?))).collect();
        let Some((_, place, centre)) = tried.first() else {
            admits(descent, None, f64::INFINITY, 0.0);
            return None;
        };
        let (residuals, noise) = (scaled_residuals(centre), centre.loss.noise * many as f64 / few as f64);
        let error = centre.loss.error();
        let error_at = |trial: &Trial| if noise > 0.0 { error * (trial.loss.noise / noise).sqrt() } else { 0.0 };
        let (mut jacobian, mut error_gradient) = cloud.slopes(&residuals, &trials, error, error_at);
        let old_units = descent.units.clone();
        descent.adapt_units(problem, &mut jacobian, effect_of_a_unit(centre.loss, noise));
        (0..old_units.len()).for_each(|at| error_gradient[at] *= descent.units[at] / old_units[at]);
        let slope = Slope::new(jacobian, &residuals, &descent.limits(place));
        descent.curvature = slope.curvature.as_slice().into();
        descent.iterations += 1;
        Some(Survey { descent, tried, slope, error_gradient })
    })?;
    Ok(surveys.into_iter().flatten().collect())
}

impl Survey<'_> {
    /// Moves to the best of the points, and proposes the next ones. A step along a curved valley climbs its side, so
    /// each point is judged with a correction back down, and that of the best is tried next.
    fn advance(self, repetitions: u64, expects_valleys: bool) {
        let Self { descent, tried, slope, error_gradient } = self;
        let handicap = WORTH_A_STEP * tried[0].2.loss.error();
        let corrected = tried.into_iter().map(|(number, place, trial)| {
            let residuals = scaled_residuals(&trial);
            let correction = slope.step(&residuals, CORRECTION * descent.radius, &descent.limits(&place));
            let gain = residuals.norm_squared() - slope.squares_after(&residuals, &correction);
            let rank = LossEstimate { squares: trial.loss.squares - TRUST * gain, ..trial.loss }.rank();
            (
                rank + if number == 0 { handicap } else { 0.0 },
                rank,
                number,
                descent.moved(&place, &correction),
                place,
                trial,
            )
        });
        let (_, rank, number, next, place, trial) =
            corrected.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a sound point");
        if !admits(descent, Some(&trial), rank, REJECTED[1]) {
            return;
        }
        let factor = match number {
            _ if descent.steps.is_empty() => 1.0,
            0 => SHRINKING,
            _ => STEPS[number - 1].powf(TRUST),
        };
        let least = if expects_valleys { LEAST_RADIUS_IN_VALLEYS } else { RADII[0] };
        descent.radius = (descent.radius * factor).clamp(least, RADII[1]);
        let drift = descent.drift_to(&place, MEMORY) * f64::from(expects_valleys);
        descent.accept(place, &trial, repetitions);

        // Points are ranked with their doubt, and where the noise is lower every later round tells more.
        let (residuals, limits) = (scaled_residuals(&trial), descent.limits(&descent.centre));
        let slope =
            Slope::with_penalty(error_gradient * f64::from(expects_valleys), slope.jacobian, &residuals, &limits);
        let step = |share: f64| {
            let step = slope.drifting_step(&residuals, share * descent.radius, &(share * &drift), &limits);
            descent.moved(&descent.centre, &step)
        };
        (descent.steps, descent.next) = (STEPS.map(step).into(), next);
    }
}

/// One iteration of each descent, with this many repetitions for a point of its cloud.
pub async fn iterate(context: &Context, descents: Vec<&mut Descent>, repetitions: u64) -> Result<()> {
    let (evaluator, many) = (&context.evaluator, boosted(context, &descents, repetitions));
    let dimensions = most_dimensions(&context.problem, descents.iter().map(|one| &**one));
    let expects_valleys = evaluator.is_searching && dimensions >= DIMENSIONS_FOR_VALLEYS;
    let surveys = survey(context, descents, [repetitions, many]).await?;
    evaluator.for_all(surveys, true, |survey| survey.advance(many, expects_valleys)).map(drop)
}

/// Spends this many repetitions on each descent to remove the noise that its last steps followed. One slope is used
/// for short corrections from ever more precise centres.
pub async fn correct(context: &Context, descents: &mut [Descent], repetitions: f64) -> Result<()> {
    /// The shares for the cloud and its centre. Each correction then has a radius, and a share for its test.
    const SURVEY: [f64; 2] = [0.3, 0.08];
    const CORRECTIONS: [(f64, f64); 3] = [(0.04, 0.16), (0.02, 0.38), (0.01, 0.0)];
    let dimensions = most_dimensions(&context.problem, descents.iter()).max(1);
    let counts = [SURVEY[0] / (2 * dimensions) as f64, SURVEY[1]].map(|share| whole_warps(share * repetitions));
    descents.iter_mut().for_each(Descent::stay);
    let mut surveyed = Vec::new();
    for Survey { descent, mut tried, slope, .. } in survey(context, descents.iter_mut().collect(), counts).await? {
        let (_, place, centre) = tried.remove(0);
        descent.accept(place, &centre, counts[1]);
        surveyed.extend((descent.dimensions() > 0).then_some((descent, centre, slope)));
    }
    for (radius, share) in CORRECTIONS {
        for (descent, centre, slope) in &mut surveyed {
            let step = slope.step(&scaled_residuals(centre), radius, &descent.limits(&descent.centre));
            descent.next = descent.moved(&descent.centre, &step);
        }
        if share == 0.0 {
            surveyed.iter_mut().for_each(|(descent, ..)| descent.centre = descent.next.clone());
            break;
        }
        let mut tested: Vec<&mut Descent> = surveyed.iter_mut().map(|(descent, ..)| &mut **descent).collect();
        let mut trials = test(context, &mut tested, whole_warps(share * repetitions)).await?.into_iter();
        surveyed.retain_mut(|(_, centre, _)| trials.next().flatten().map(|trial| *centre = trial).is_some());
    }
    Ok(())
}
