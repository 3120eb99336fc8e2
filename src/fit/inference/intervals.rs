//! The 95% interval of each coordinate around one minimum.

use super::estimate::Estimate;
use super::linear::{Inference, Spread};
use super::walk::{End, Quantity, Walk};
use crate::error::Result;
use crate::fit::queue::try_join_all;
use crate::fit::search::Context;
use crate::fit::search::converge::most_at_once;

/// An interval that spans more than this share of its range says nothing that the bounds did not.
const WIDEST_SHARE: f64 = 0.6;
/// Nor is a value determined whose logarithm may lie anywhere in so wide a range: a factor of 1,000.
const WIDEST_LOGARITHM: f64 = 6.9;
/// Under noise, a half-width below this many units is taken as linear.
const NARROW: f64 = 0.02;
/// A value is on a bound within this share of its interval's half-width, and the second share of its range.
const NEAR_BOUND: [f64; 2] = [0.05, 0.01];
/// A side is open if it reaches the bound, and that is this many times further than the linear interval said.
const FAR: f64 = 3.0;
/// A likelihood is often skewed, so one side may be this share of the linear one.
const SKEWED: f64 = 0.75;
/// A coordinate is a flat direction by itself if it has this share of its square in those.
const ALONE: f64 = 0.999;

#[derive(Clone, Debug)]
pub struct Interval {
    /// As coordinates.
    pub ends: [f64; 2],
    pub spread: Spread,
    /// Whether the data hold it near this minimum.
    pub is_confined: bool,
    pub is_on_bound: bool,
    /// Whether the model changes with it only in steps, which no descent can follow.
    pub is_stepped: bool,
}

/// One for each coordinate.
pub fn linear_intervals(estimate: &Estimate, inference: &Inference) -> Vec<Interval> {
    let descent = &estimate.descent;
    let interval = |(at, spread): (usize, Spread)| {
        let (extent, centre, reach) =
            (descent.layout.extents[at], descent.centre[at], spread.reach * descent.units[at]);
        let gap = (centre - extent.low).min(extent.high - centre);
        let near = (NEAR_BOUND[0] * reach).min(NEAR_BOUND[1] * descent.units[at]);
        let is_on_bound =
            gap <= near || (estimate.remainder.is_held[at] && gap <= reach.min(NEAR_BOUND[1] * extent.width()));
        let ends = [centre - reach, centre + reach];
        Interval { ends, is_confined: !inference.is_adrift[at], is_on_bound, is_stepped: false, spread }
            .judged(estimate, at)
    };
    inference.own_spreads().into_iter().enumerate().map(interval).collect()
}

impl Interval {
    fn judged(mut self, estimate: &Estimate, coordinate: usize) -> Self {
        let (extent, width) = (estimate.descent.layout.extents[coordinate], self.ends[1] - self.ends[0]);
        self.is_confined &=
            width <= WIDEST_SHARE * extent.width() && (!extent.is_logarithm || width <= WIDEST_LOGARITHM);
        self.ends = [self.ends[0].max(extent.low), self.ends[1].min(extent.high)];
        self
    }
}

/// The same, with their ends checked on the model. Also gives a parameter set that fits better, if it meets one.
pub async fn checked_intervals(
    context: &Context,
    estimate: &Estimate,
    inference: &Inference,
    allowance: f64,
) -> Result<(Vec<Interval>, Option<Vec<f64>>)> {
    let (descent, mut intervals, is_exact) =
        (&estimate.descent, linear_intervals(estimate, inference), context.is_deterministic());
    // One that has no slope of its own may still be held between two steps.
    let is_level = |at: usize| is_exact && estimate.jacobian.flat.row(at).norm_squared() > ALONE;
    let is_worth_a_walk = |&at: &usize| {
        let Interval { spread, is_on_bound, is_confined, .. } = &intervals[at];
        let is_at_minimum = spread.rise.is_finite() && estimate.remainder.gain < 0.3 * spread.rise;
        let is_above_rounding = spread.rise > (100.0 * context.problem.rounding()).powi(2);
        let is_in_doubt =
            if is_exact { !inference.is_adrift[at] || is_level(at) } else { *is_confined && spread.reach > NARROW };
        is_at_minimum && is_above_rounding && is_in_doubt && !is_on_bound
    };
    let (chosen, mut better): (Vec<usize>, _) = ((0..intervals.len()).filter(is_worth_a_walk).collect(), None);
    let (allowance, deadline) = (allowance / (2 * chosen.len()) as f64, context.evaluator.used() + allowance);
    for some in chosen.chunks((most_at_once(context, descent.dimensions()) / 4).clamp(1, 16)) {
        if context.evaluator.used() > deadline {
            break;
        }
        // The walk's position is the coordinate itself, and a spread is in units.
        let in_coordinates = |&at: &usize| {
            let (Spread { data_reach, path, .. }, unit) = (&intervals[at].spread, descent.units[at]);
            Spread { data_reach: data_reach * unit, path: path / unit, ..intervals[at].spread }
        };
        let spreads: Vec<Spread> = some.iter().map(in_coordinates).collect();
        let walk_of = |(&at, spread)| {
            let slot = (0..context.problem.slots.len()).find(|&slot| descent.layout.coordinate_of(slot) == Some(at));
            Walk {
                context,
                estimate,
                quantity: Quantity::Value(slot.expect("a slot for each coordinate")),
                spread,
                allowance,
            }
        };
        let walks: Vec<Walk> = some.iter().zip(&spreads).map(walk_of).collect();
        let tasks: Vec<_> = walks.iter().flat_map(|walk| [walk.end(-1.0, None), walk.end(1.0, None)]).collect();
        for ((&at, spread), ends) in some.iter().zip(&spreads).zip(try_join_all(tasks).await?.chunks(2)) {
            let [Some(down), Some(up)] = ends else { continue };
            // The simulation's part is added in squares.
            let (unit, reach) = (descent.units[at], intervals[at].spread.reach);
            let miss = ((reach * unit).powi(2) - spread.data_reach.powi(2)).max(0.0).sqrt();
            // Under noise the rest is not fully fitted, so a walk can hardly show that an interval is too long.
            let least = spread.data_reach * if context.problem.has_likelihood() { SKEWED } else { 1.0 };
            let [down_by, up_by] =
                [down, up].map(|end| if is_exact { end.distance } else { end.distance.max(least) }.hypot(miss));
            let is_far = |end: &End| is_level(at) || end.distance > FAR * spread.data_reach.min(unit);
            let is_confined = ![down, up].iter().any(|end| end.is_open && is_far(end));
            let is_stepped = is_confined && is_level(at);
            let ends = [descent.centre[at] - down_by, descent.centre[at] + up_by];
            intervals[at] = Interval { ends, is_confined, is_stepped, ..intervals[at].clone() }.judged(estimate, at);
            better = better.or_else(|| down.better.clone().or_else(|| up.better.clone()));
        }
    }
    Ok((intervals, better))
}
