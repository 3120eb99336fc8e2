//! The best cost with one parameter held at each of several values. It needs no linear approximation.

use super::minima::Best;
use super::uncertainty::{Identifiability, Uncertainty};
use super::walk::Quantity;
use crate::error::Result;
use crate::fit::evaluate::Point;
use crate::fit::objective::LossEstimate;
use crate::fit::problem::Slot;
use crate::fit::queue::try_join_all;
use crate::fit::search::budget::whole_warps;
use crate::fit::search::converge::{converge_precisely, most_at_once};
use crate::fit::search::{Context, Descent};

/// The values on each side of the best one. They reach this many times as far as its interval.
const SIDE: usize = 5;
const BEYOND: f64 = 1.8;
/// For each value: the iterations of its descent, and the most that it takes of the budget.
const ITERATIONS: u32 = 6;
const SHARE: f64 = 0.03;
/// Its end is measured again with at most this share, until the simulation adds the second number to chi-square.
const MEASURING: [f64; 2] = [0.02, 0.02];
/// The most units that another coordinate is carried along from one value to the next.
const CARRIED: f64 = 0.2;

#[derive(Clone, Debug)]
pub struct ParameterProfile {
    pub slot: usize,
    /// Rising. A value at which every point failed is left out.
    pub values: Vec<f64>,
    /// The rise of chi-square over the lowest.
    pub rises: Vec<f64>,
    /// The rise that a 95% interval allows, with the simulation's noise, and that interval. It reaches a bound where
    /// the profile does not rise so far.
    pub threshold: f64,
    pub interval: [f64; 2],
}

/// The tries on one side of the best value, outwards: each position with the end of its descent.
async fn side(context: &Context, best: &Best<'_>, slot: usize, positions: Vec<f64>) -> Result<Vec<(f64, Descent)>> {
    let (problem, winner) = (&context.problem, &best.estimate.descent);
    let at = winner.layout.coordinate_of(slot).expect("a free slot");
    let (mut from, mut found) = (winner.centre.clone(), Vec::new());
    for position in positions {
        // The others follow as their covariance with it says.
        let carried = (&best.intervals[at].spread.path * ((position - from[at]) / winner.units[at]))
            .map(|step| step.clamp(-CARRIED, CARRIED));
        let layout = Quantity::Value(slot).held(problem, best.estimate, position);
        let mut held = [winner.offshoot(layout, &winner.layout.values(problem, &winner.moved(&from, &carried)))];
        converge_precisely(context, &mut held, SHARE * context.effort.total, ITERATIONS).await?;
        if !held[0].has_failed() {
            from = winner.layout.coordinates(&held[0].values(problem));
            found.push((position, held[0].clone()));
        }
    }
    Ok(found)
}

/// Afresh, since a descent keeps a lucky cost, and with the same random numbers, since only their differences count.
async fn losses_of(context: &Context, winner: &Descent, ends: &[Descent]) -> Result<Vec<LossEstimate>> {
    if context.is_deterministic() || ends.is_empty() {
        return Ok(ends.iter().map(|end| end.loss).collect());
    }
    let points: Vec<Point> = ends.iter().map(|end| end.values(&context.problem).into()).collect();
    let affordable = MEASURING[0] * context.effort.total / winner.price;
    let repetitions = whole_warps(winner.repetitions_for(&context.problem, MEASURING[1]).min(affordable));
    let trials = context.evaluator.evaluate(&points, points.len(), repetitions).await?;
    Ok(trials.into_iter().zip(ends).map(|(trial, end)| trial.map_or(end.loss, |trial| trial.loss)).collect())
}

async fn profile(
    context: &Context,
    best: &Best<'_>,
    uncertainty: &Uncertainty,
    slot: usize,
) -> Result<ParameterProfile> {
    let (problem, winner) = (&context.problem, &best.estimate.descent);
    let (at, Slot { axis, extent, .. }) =
        (winner.layout.coordinate_of(slot).expect("a free slot"), &problem.slots[slot]);
    let (centre, interval) = (winner.centre[at], &best.intervals[at]);
    let positions = |side: usize, first: usize| -> Vec<f64> {
        let (bound, end) = ([extent.low, extent.high][side], interval.ends[side]);
        let far = if interval.is_confined {
            (centre + BEYOND * (end - centre)).clamp(extent.low, extent.high)
        } else {
            bound
        };
        let last =
            if (far - centre).abs() > 1e-9 * interval.spread.reach.min(1.0) * winner.units[at] { SIDE } else { 0 };
        (first..=last).map(|step| centre + (far - centre) * (step as f64 / SIDE as f64)).collect()
    };
    let mut points =
        try_join_all([side(context, best, slot, positions(0, 0)), side(context, best, slot, positions(1, 1))])
            .await?
            .concat();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (places, ends): (Vec<f64>, Vec<Descent>) = points.into_iter().unzip();
    let losses = losses_of(context, winner, &ends).await?;
    let (lowest, to_chi_square) = (
        losses.iter().map(|loss| loss.squares).fold(f64::INFINITY, f64::min),
        problem.count() as f64 / best.inference.inflation,
    );
    let rises: Vec<f64> = losses.iter().map(|loss| (loss.squares - lowest) * to_chi_square).collect();
    // Only a rise that clears the simulation's noise rules a value out.
    let blur = losses.iter().map(|loss| LossEstimate { squares: lowest, ..*loss }.error()).sum::<f64>()
        / losses.len().max(1) as f64;
    let threshold = (interval.spread.rise + blur) * to_chi_square;
    let [mut low, mut high] = within(&places, &rises, threshold);
    match uncertainty.identifiability[slot] {
        Identifiability::Determined => {}
        Identifiability::NotUnique => {
            let ends = uncertainty.intervals[slot].map(|end| extent.coordinate(end));
            (low, high) = (low.min(ends[0]), high.max(ends[1]));
        }
        _ if blur > interval.spread.rise => (low, high) = (extent.low, extent.high),
        _ => {}
    }
    let values = places.iter().map(|&place| extent.value(axis, place)).collect();
    Ok(ParameterProfile {
        slot,
        values,
        rises,
        threshold,
        interval: [low.min(centre), high.max(centre)].map(|end| extent.value(axis, end)),
    })
}

/// Those that the options ask for. Each walks outwards from the winner, so that it follows a curved valley.
pub async fn profiles(context: &Context, best: &Best<'_>, uncertainty: &Uncertainty) -> Result<Vec<ParameterProfile>> {
    let (slots, winner) = (&context.problem.slots, &best.estimate.descent);
    let is_wanted =
        |&slot: &usize| context.options.profile[slots[slot].parameter] && winner.layout.coordinate_of(slot).is_some();
    let (wanted, mut all): (Vec<usize>, _) = ((0..slots.len()).filter(is_wanted).collect(), Vec::new());
    context.history().clock.planned +=
        (wanted.len() * (2 * SIDE + 1)) as f64 * (SHARE + MEASURING[0]) * context.effort.total;
    for some in wanted.chunks(most_at_once(context, winner.dimensions()).div_ceil(2)) {
        all.extend(
            try_join_all(some.iter().map(|&slot| profile(context, best, uncertainty, slot)).collect::<Vec<_>>())
                .await?,
        );
    }
    Ok(all)
}

/// The outermost places at which the rise crosses the threshold. Its root is nearly linear between the points.
fn within(places: &[f64], rises: &[f64], threshold: f64) -> [f64; 2] {
    let crossing = |inside: usize, outside: usize| {
        let [from, to, level] = [rises[inside], rises[outside], threshold].map(f64::sqrt);
        places[inside] + (places[outside] - places[inside]) * (level - from) / (to - from)
    };
    let (first, last) =
        (rises.iter().position(|&rise| rise <= threshold), rises.iter().rposition(|&rise| rise <= threshold));
    [
        first.filter(|&first| first > 0).map_or(f64::NEG_INFINITY, |first| crossing(first, first - 1)),
        last.filter(|&last| last + 1 < places.len()).map_or(f64::INFINITY, |last| crossing(last, last + 1)),
    ]
}
