//! Levenberg-Marquardt descents under the simulation's noise, with Jacobians from clouds of points.
//!
//! Many descents advance together, so that a batch fills a GPU.

use super::budget::whole_warps;
use super::cloud::Cloud;
use super::context::Context;
use super::descent::Descent;
use super::slope::{Slope, scaled_residuals};
use crate::error::Result;
use crate::fit::evaluate::Point;
use crate::fit::objective::{LossEstimate, Trial};
use crate::model::MAX_REPETITIONS;

/// The steps that an iteration tries, as multiples of the trusted radius.
const STEPS: [f64; 3] = [0.35, 1.0, 2.2];
/// In units: the most half-width of a cloud, and the range of the radius. Shorter steps would be lost in the noise.
const WIDEST: f64 = 0.1;
const RADII: [f64; 2] = [0.02, 0.6];
/// A point of a cloud is to change the residuals by this many times their noise, and by this share of their size.
const REACH_OVER_NOISE: f64 = 2.0;
const REACH_OVER_COST: f64 = 0.01;
/// The length of a step's correction as a share of the step, and the share of its promised gain that counts.
const CORRECTION: f64 = 0.3;
const TRUST: f64 = 0.7;
/// In standard errors of the loss: a rise that rejects a tested point, a gain that counts, and the promised rise at
/// which a step is still tested.
const REJECTED: f64 = 1.4;
const GAINED: f64 = 0.42;
const WORTH_A_TEST: f64 = 0.5;

/// The centre and each step get this many times the repetitions of a point of the cloud.
fn boost(dimensions: usize) -> u64 {
    (dimensions as u64 / 4).max(2)
}

/// In many dimensions the errors of a Jacobian's columns add up, so it needs this many times the repetitions.
pub fn crowding(dimensions: usize) -> f64 {
    (dimensions as f64 / 2.0 - 1.0).max(1.0)
}

/// What an iteration takes from the budget, for each repetition of a point of its cloud.
pub fn iteration_price(context: &Context, descent: &Descent) -> f64 {
    let dimensions = descent.dimensions();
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

/// Moves to the tested point unless it is clearly worse, and says whether it did.
fn judge(descent: &mut Descent, trial: &Option<Trial>, repetitions: u64) -> bool {
    let is_again = descent.next == descent.centre;
    let error = if descent.has_failed() { 0.0 } else { descent.loss.error() };
    let gain = trial.as_ref().map_or(f64::NEG_INFINITY, |trial| descent.loss.rank() - trial.loss.rank());
    descent.idle =
        if gain > GAINED * error + 1e-7 * descent.loss.squares.abs().min(f64::MAX) { 0 } else { descent.idle + 1 };
    match trial {
        Some(trial) if is_again || gain >= -REJECTED * error => {
            descent.accept(descent.next.clone(), trial, repetitions);
            true
        }
        _ => {
            descent.loss = if is_again { LossEstimate::UNKNOWN } else { descent.loss };
            (descent.next, descent.radius) = (descent.centre.clone(), descent.radius / 2.0);
            false
        }
    }
}

/// Tests each descent's next point. Where that did not stand, the trial is `None`.
pub async fn test(context: &Context, descents: &mut [&mut Descent], repetitions: u64) -> Result<Vec<Option<Trial>>> {
    let points: Vec<Point> = descents.iter().map(|descent| descent.point_at(&context.problem, &descent.next)).collect();
    let trials = context.evaluator.evaluate(&points, 1, repetitions).await?;
    context.end_iteration(&points, &trials);
    let judged = descents.iter_mut().zip(trials);
    Ok(judged.map(|(descent, trial)| judge(descent, &trial, repetitions).then_some(trial).flatten()).collect())
}

/// A descent that has measured its slope, and its centre's trial.
type Surveyed<'a> = (&'a mut Descent, Trial, Slope);

/// Tests each descent's next point, and measures the slope wherever that leaves it.
async fn survey<'a>(
    context: &Context,
    mut descents: Vec<&'a mut Descent>,
    [few, many]: [u64; 2],
) -> Result<Vec<Surveyed<'a>>> {
    let (problem, evaluator) = (&*context.problem, &context.evaluator);
    let mut centres = test(context, &mut descents, many).await?;
    let returned: Vec<usize> =
        (0..descents.len()).filter(|&at| centres[at].is_none() && !descents[at].has_failed()).collect();
    let points: Vec<Point> = returned.iter().map(|&at| descents[at].point_at(problem, &descents[at].centre)).collect();
    for (&at, trial) in returned.iter().zip(evaluator.evaluate(&points, 1, many).await?) {
        descents[at].loss = trial.as_ref().map_or(LossEstimate::UNKNOWN, |trial| trial.loss);
        centres[at] = trial;
    }
    let standing = descents.into_iter().zip(centres).filter_map(|(descent, centre)| Some((descent, centre?)));
    let standing = standing.filter(|(descent, _)| descent.dimensions() > 0).collect();
    let noise_of = |centre: &Trial| centre.loss.noise * many as f64 / few as f64;
    let clouded = evaluator.for_all(standing, true, |(descent, centre): (&mut Descent, Trial)| {
        let reach =
            (REACH_OVER_NOISE * noise_of(&centre).sqrt()).max(REACH_OVER_COST * centre.loss.squares.max(0.0).sqrt());
        let cloud = Cloud::new(problem, descent, reach, WIDEST);
        (descent, centre, cloud)
    })?;
    let trials = evaluator.evaluate_each(clouded.iter().map(|(.., cloud)| &cloud.points[..]).collect(), 2, few).await?;
    evaluator.for_all(clouded.into_iter().zip(trials).collect(), true, |((descent, centre, cloud), trials)| {
        let residuals = scaled_residuals(&centre);
        let mut jacobian = cloud.jacobian(&residuals, &trials);
        descent.adapt_units(problem, &mut jacobian, effect_of_a_unit(centre.loss, noise_of(&centre)));
        let slope = Slope::new(jacobian, &residuals, &descent.limits(&descent.centre));
        descent.curvature = slope.curvature.as_slice().into();
        descent.iterations += 1;
        (descent, centre, slope)
    })
}

/// A step along a curved valley climbs its side, so each is judged, and taken, with a correction back down.
fn choose(descent: &mut Descent, slope: &Slope, steps: &[Vec<f64>], trials: &[Option<Trial>]) {
    let corrected = |index: usize| {
        let trial = trials[index].as_ref()?;
        let (residuals, from) = (scaled_residuals(trial), &steps[index]);
        let correction = slope.step(&residuals, CORRECTION * STEPS[index] * descent.radius, &descent.limits(from));
        let squares =
            trial.loss.squares + TRUST * (slope.squares_after(&residuals, &correction) - residuals.norm_squared());
        Some((LossEstimate { squares, ..trial.loss }.rank(), index, descent.moved(from, &correction)))
    };
    let best = (0..STEPS.len()).filter_map(corrected).min_by(|a, b| a.0.total_cmp(&b.0));
    match best.filter(|(rank, ..)| *rank < descent.loss.rank() + WORTH_A_TEST * descent.loss.error()) {
        Some((_, index, point)) => (descent.next, descent.radius) = (point, descent.radius * STEPS[index].powf(TRUST)),
        None => descent.radius *= STEPS[0],
    }
    descent.radius = descent.radius.clamp(RADII[0], RADII[1]);
}

pub fn boosted(descents: &[&mut Descent], repetitions: u64) -> u64 {
    (repetitions * boost(descents.iter().map(|descent| descent.dimensions()).max().unwrap_or(0))).min(MAX_REPETITIONS)
}

/// One iteration of each descent, with this many repetitions for a point of its cloud.
pub async fn iterate(context: &Context, descents: Vec<&mut Descent>, repetitions: u64) -> Result<()> {
    let (problem, evaluator, many) = (&*context.problem, &context.evaluator, boosted(&descents, repetitions));
    let stepped = evaluator.for_all(
        survey(context, descents, [repetitions, many]).await?,
        true,
        |(descent, centre, slope)| {
            let (residuals, limits) = (scaled_residuals(&centre), descent.limits(&descent.centre));
            let steps = STEPS
                .map(|share| descent.moved(&descent.centre, &slope.step(&residuals, share * descent.radius, &limits)));
            let points = steps.each_ref().map(|step| descent.point_at(problem, step));
            (descent, slope, steps, points)
        },
    )?;
    let trials =
        evaluator.evaluate_each(stepped.iter().map(|(.., points)| &points[..]).collect(), STEPS.len(), many).await?;
    let chosen = stepped.into_iter().zip(trials).collect();
    evaluator
        .for_all(chosen, true, |((descent, slope, steps, _), trials)| choose(descent, &slope, &steps, &trials))
        .map(drop)
}

/// Spends this many repetitions on each descent to remove the noise that its last steps followed. One slope is used
/// for short corrections from ever more precise centres.
pub async fn correct(context: &Context, descents: &mut [Descent], repetitions: f64) -> Result<()> {
    /// The shares for the cloud and its centre. Each correction then has a radius, and a share for its test.
    const SURVEY: [f64; 2] = [0.3, 0.08];
    const CORRECTIONS: [(f64, f64); 3] = [(0.04, 0.16), (0.02, 0.38), (0.01, 0.0)];
    let dimensions = descents.iter().map(Descent::dimensions).max().unwrap_or(0).max(1);
    let counts = [SURVEY[0] / (2 * dimensions) as f64, SURVEY[1]].map(|share| whole_warps(share * repetitions));
    let mut surveyed = survey(context, descents.iter_mut().collect(), counts).await?;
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
