//! Tries other values of the parameters that hardly act at a random model's best point.
//!
//! A Jacobian says nothing of a parameter that has switched itself off, as the size of a noise does near 0. Further out
//! it may fit better, or fit as well and pull the others along. So it is held at values across its range, and the
//! others follow by one Gauss-Newton step.

use nalgebra::DVector;

use super::estimate::Estimate;
use super::intervals::Interval;
use crate::error::Result;
use crate::fit::objective::LossEstimate;
use crate::fit::queue::try_join_all;
use crate::fit::search::Context;
use crate::fit::search::budget::whole_warps;
use crate::fit::search::slope::{Slope, scaled_residuals};

/// Where more parameters than this are open, the fit is known to say little, and none is tried.
const MOST_OPEN: usize = 4;
/// A logarithm is tried at so many even steps. A linear value is tried at half as many on each side, which come closer
/// by the factor.
const VALUES: i32 = 24;
const CLOSER: f64 = 0.62;
/// The repetitions with which each value is first seen, and the most that those take of the allowance.
const FIRST_LOOK: (f64, f64) = (256.0, 0.3);
/// A value's noise is to be this share of the critical rise. Beyond the second it cannot widen an interval.
const NOISE_SHARES: [f64; 2] = [0.01, 0.15];
/// The most units by which the others follow.
const FOLLOWING: f64 = 0.1;

/// One coordinate at another value.
struct Tried {
    coordinate: usize,
    place: Vec<f64>,
    /// The others' step from there, and the loss that it promises.
    step: DVector<f64>,
    loss: LossEstimate,
    /// Of one repetition.
    variance: f64,
    price: f64,
}

fn values_for(estimate: &Estimate, coordinate: usize) -> Vec<f64> {
    let (extent, centre) = (estimate.descent.layout.extents[coordinate], estimate.descent.centre[coordinate]);
    if extent.is_logarithm {
        return (0..=VALUES).map(|step| extent.low + extent.width() * f64::from(step) / f64::from(VALUES)).collect();
    }
    let towards = |end: f64| (0..VALUES / 2).map(move |step| centre + (end - centre) * CLOSER.powi(step));
    [extent.low, extent.high].into_iter().filter(|&end| end != centre).flat_map(towards).collect()
}

async fn try_at(
    context: &Context,
    estimate: &Estimate,
    (coordinate, place): (usize, Vec<f64>),
    repetitions: u64,
) -> Result<Option<Tried>> {
    let point = estimate.descent.point_at(&context.problem, &place);
    let Some(trial) = context.evaluator.evaluate(&[point], 1, repetitions).await?.remove(0) else { return Ok(None) };
    let (residuals, limits, mut slopes) =
        (scaled_residuals(&trial), estimate.descent.limits(&place), estimate.jacobian.slopes.clone());
    slopes.column_mut(coordinate).fill(0.0);
    let slope = Slope::new(slopes, &residuals, &limits);
    let step = slope.step(&residuals, FOLLOWING, &limits);
    let squares = trial.loss.squares + slope.squares_after(&residuals, &step) - residuals.norm_squared();
    let (loss, variance) = (LossEstimate { squares, ..trial.loss }, trial.loss.noise * repetitions as f64);
    Ok(Some(Tried { coordinate, place, step, loss, variance, price: trial.price }))
}

/// Widens the intervals to what those values allow. Gives a parameter set that seems to fit better, if it meets one.
pub async fn try_dormant_parameters(
    context: &Context,
    estimate: &Estimate,
    intervals: &mut [Interval],
    allowance: f64,
) -> Result<Option<Vec<f64>>> {
    let (descent, lowest) = (&estimate.descent, estimate.least_squares());
    let open: Vec<usize> =
        (0..intervals.len()).filter(|&at| !intervals[at].is_confined || intervals[at].is_on_bound).collect();
    let rise = intervals.iter().map(|interval| interval.spread.rise).fold(f64::INFINITY, f64::min);
    if context.is_deterministic() || open.len() > MOST_OPEN || !rise.is_finite() {
        return Ok(None);
    }
    let mut places = Vec::new();
    for coordinate in open {
        for value in values_for(estimate, coordinate) {
            let mut place = descent.centre.clone();
            place[coordinate] = value;
            places.push((coordinate, place));
        }
    }
    let affordable = FIRST_LOOK.1 * allowance / (places.len() as f64 * descent.price);
    if affordable < 8.0 {
        return Ok(None);
    }
    let first = whole_warps(affordable.min(FIRST_LOOK.0));
    let looks: Vec<_> = places.into_iter().map(|place| try_at(context, estimate, place, first)).collect();
    let mut hopeful: Vec<Tried> = try_join_all(looks).await?.into_iter().flatten().collect();
    hopeful.retain(|one| one.loss.squares - 3.0 * one.loss.error() < lowest + rise);

    // The quietest come first, and leave what they do not need to the others.
    hopeful.sort_by(|a, b| a.variance.total_cmp(&b.variance));
    let (mut left, count, mut looks) = ((1.0 - FIRST_LOOK.1) * allowance, hopeful.len(), Vec::new());
    for (index, one) in hopeful.into_iter().enumerate() {
        let share = left / ((count - index) as f64).min(4.0) / one.price;
        let repetitions = whole_warps((one.variance / (NOISE_SHARES[0] * rise)).max(32.0).min(share));
        if one.variance / (repetitions as f64) < rise {
            left -= one.price * repetitions as f64;
            looks.push(try_at(context, estimate, (one.coordinate, one.place), repetitions));
        }
    }
    let tried: Vec<Tried> = try_join_all(looks).await?.into_iter().flatten().collect();

    let own = intervals.to_vec();
    for one in tried.iter().filter(|one| one.loss.noise < NOISE_SHARES[1] * rise) {
        let moved = descent.moved(&one.place, &one.step);
        for (at, interval) in intervals.iter_mut().enumerate().filter(|(at, _)| *at != one.coordinate) {
            // What is left of the critical rise shrinks the interval around the moved value.
            let left = 1.0 - (one.loss.squares - lowest).max(0.0) / interval.spread.rise;
            let [low, high] = own[at].ends.map(|end| moved[at] + (end - descent.centre[at]) * left.sqrt());
            if left > 0.0 {
                interval.ends = [interval.ends[0].min(low), interval.ends[1].max(high)];
            }
        }
    }
    let at_most = |one: &Tried| one.loss.squares + one.loss.error();
    let best = tried.iter().min_by(|a, b| at_most(a).total_cmp(&at_most(b)));
    let better = best.filter(|best| at_most(best) < lowest - 0.25 * rise);
    Ok(better.map(|best| descent.layout.values(&context.problem, &descent.moved(&best.place, &best.step))))
}
