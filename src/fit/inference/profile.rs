//! The best cost with one parameter held at each of several values. It needs no linear approximation.

use super::linear::Inference;
use super::noise::{SIGNIFICANCE, t_critical};
use super::uncertainty::{Identifiability, Uncertainty};
use crate::error::Result;
use crate::fit::objective::LossEstimate;
use crate::fit::problem::Layout;
use crate::fit::search::Context;
use crate::fit::search::budget::whole_warps;
use crate::fit::search::descent::{Descent, converge, iteration_cost, refine};

/// The values on each side of the best one.
const SIDE: usize = 5;
/// For each value: the iterations of its descent.
const ITERATIONS: u64 = 6;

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

/// Those that the options ask for. Each walks outwards from the winner, so that it follows a curved valley.
pub async fn profiles(
    context: &mut Context,
    winner: &Descent,
    inference: &Inference,
    uncertainty: &Uncertainty,
) -> Result<Vec<ParameterProfile>> {
    let problem = context.problem.clone();
    let wanted = |&(slot, _): &(usize, usize)| context.options.profile[problem.slots[slot].parameter];
    let free = (0..problem.slots.len()).filter_map(|slot| Some((slot, winner.layout.coordinate_of(slot)?)));
    let subjects: Vec<(usize, usize)> = free.filter(wanted).collect();
    let multiple = t_critical(SIGNIFICANCE, inference.dof).min(1e3);
    let each = context.effort.search / (6 * SIDE as u64);
    let for_cloud = each as f64 / (2 * ITERATIONS * iteration_cost(winner.centre.len())) as f64;
    let (repetitions, enough) =
        (whole_warps(for_cloud.min(winner.enough_repetitions(&problem))), winner.enough_repetitions(&problem));
    context.history().clock.planned += subjects.len() as u64 * (2 * SIDE as u64 + 1) * each;

    // For each subject and side: the coordinates that the walk has reached. For each subject: shares and mean squares.
    let mut reached = vec![winner.centre.clone(); 2 * subjects.len()];
    let mut found = vec![vec![]; subjects.len()];
    for step in (0..=SIDE).filter(|_| !subjects.is_empty()) {
        let (mut descents, mut owners) = (Vec::new(), Vec::new());
        for (walk, from) in reached.iter().enumerate().filter(|(walk, _)| step > 0 || walk % 2 == 0) {
            let ((slot, coordinate), sign) = (subjects[walk / 2], if walk % 2 == 0 { -1.0 } else { 1.0 });
            let (at, is_known) =
                (winner.centre[coordinate], uncertainty.identifiability[slot] != Identifiability::Undetermined);
            let room = if sign < 0.0 { at } else { 1.0 - at };
            let reach = if is_known { room.min(1.8 * multiple * inference.standard_error(coordinate)) } else { room };
            let share = at + sign * reach * step as f64 / SIDE as f64;
            if step > 0 && reach < 1e-9 {
                continue;
            }
            // The others follow as their covariance with it says.
            let (column, shift) = (inference.covariance.column(coordinate), share - from[coordinate]);
            let follow = |(share, with): (&f64, &f64)| {
                share + (shift * with / column[coordinate].max(f64::MIN_POSITIVE)).clamp(-0.2, 0.2)
            };
            let start = winner.layout.values(&problem, &from.iter().zip(column.iter()).map(follow).collect::<Vec<_>>());
            let layout = Layout::new(&problem, |_| true, Some((slot, problem.slots[slot].axis.at(share))));
            descents.push(Descent::new(&problem, layout, &start));
            owners.push((walk, share));
        }
        converge(context, &mut descents, repetitions, ITERATIONS).await?;
        refine(context, &mut descents, (each / 2).min((100.0 * enough) as u64)).await?;
        for (descent, (walk, share)) in
            descents.iter().zip(owners).filter(|(descent, _)| descent.level.squares.is_finite())
        {
            reached[walk] = winner.layout.coordinates(&problem, &descent.values(&problem));
            found[walk / 2].push((share, descent.level));
        }
    }
    let to_chi_square = problem.count() as f64 / inference.inflation;
    let profile = |((slot, coordinate), mut points): ((usize, usize), Vec<(f64, LossEstimate)>)| {
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (shares, levels): (Vec<f64>, Vec<LossEstimate>) = points.into_iter().unzip();
        let lowest = levels.iter().map(|level| level.squares).fold(f64::INFINITY, f64::min);
        let rises: Vec<f64> = levels.iter().map(|level| (level.squares - lowest) * to_chi_square).collect();
        // Only a rise that clears the simulation's noise rules a value out.
        let blur = levels.iter().map(|level| LossEstimate { squares: lowest, ..*level }.error()).sum::<f64>();
        let threshold = multiple * multiple + blur / levels.len().max(1) as f64 * to_chi_square;
        let (axis, at) = (problem.slots[slot].axis, winner.centre[coordinate]);
        let [low, high] = within(&shares, &rises, threshold);
        let is_lost_in_noise =
            uncertainty.identifiability[slot] != Identifiability::Determined && threshold > 2.0 * multiple * multiple;
        let interval =
            if is_lost_in_noise { [0.0, 1.0] } else { [low.min(at), high.max(at)] }.map(|share| axis.at(share));
        let values = shares.iter().map(|&share| axis.at(share)).collect();
        ParameterProfile { slot, values, rises, threshold, interval }
    };
    Ok(subjects.into_iter().zip(found).map(profile).collect())
}

/// The outermost shares at which the rise crosses the threshold. Its root is nearly linear between the points.
fn within(shares: &[f64], rises: &[f64], threshold: f64) -> [f64; 2] {
    let crossing = |inside: usize, outside: usize| {
        let [from, to, level] = [rises[inside], rises[outside], threshold].map(f64::sqrt);
        shares[inside] + (shares[outside] - shares[inside]) * (level - from) / (to - from)
    };
    let (first, last) =
        (rises.iter().position(|&rise| rise <= threshold), rises.iter().rposition(|&rise| rise <= threshold));
    [
        first.filter(|&first| first > 0).map_or(0.0, |first| crossing(first, first - 1)),
        last.filter(|&last| last + 1 < shares.len()).map_or(1.0, |last| crossing(last, last + 1)),
    ]
}
