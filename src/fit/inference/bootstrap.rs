//! Fits data that are drawn anew: beats, preparations or rows of samples with replacement, which assumes nothing of
//! their noise, and other data from their fitted likelihood.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::distributions::{SIGNIFICANCE, t_critical};
use super::estimate::Estimate;
use super::uncertainty::{Identifiability, Uncertainty};
use crate::error::{Result, Status, check_count};
use crate::fit::evaluate::Purpose;
use crate::fit::problem::{Experiment, Problem, Slot, Target};
use crate::fit::search::converge::converge_precisely;
use crate::fit::search::{Context, Descent};
use crate::rng::Philox;

const ITERATIONS: u32 = 5;
/// The most that a resample takes of the budget.
const SHARE: f64 = 0.015;
/// Resamples times the data's values.
const MAX_VALUES: u64 = 1 << 25;

#[derive(Clone, Debug)]
pub struct Bootstrap {
    /// The slots' values for each resample that could be fitted, end to end.
    pub samples: Vec<f64>,
    /// For each slot: of 95%, and the fit's own unless it is determined.
    pub intervals: Vec<[f64; 2]>,
}

/// Before any work is done.
pub fn check(problem: &Problem, resamples: u64) -> Result<()> {
    problem.experiments.iter().filter(|one| one.is_plain()).try_for_each(|one| one.check_replicates(resamples > 0))?;
    let most = MAX_VALUES / problem.targets.iter().map(|one| one.data.len() as u64).sum::<u64>();
    check_count(Status::TooLarge, "Bootstrap, for this many values,", resamples, 0..=most)
}

fn drawn_anew((target, experiment): (&Target, &Experiment), prediction: &[f64], random: &mut Philox) -> Vec<f64> {
    let Some(likelihood) = target.likelihood.as_ref().filter(|_| !experiment.is_plain()) else {
        return experiment.resampled(random);
    };
    let mut random = Xoshiro256PlusPlus::seed_from_u64(u64::from(random.bits()) << 32 | u64::from(random.bits()));
    match target.samples() {
        Some(samples) => samples.counts(&experiment.data, |rows, _| random.random_range(0..rows)),
        None => likelihood.draw((&target.data, &target.present), prediction, &mut random),
    }
}

pub async fn bootstrap(
    context: &mut Context,
    Estimate { descent: winner, measured, .. }: &Estimate,
    uncertainty: &Uncertainty,
) -> Result<Option<Bootstrap>> {
    let (problem, count) = (context.problem.clone(), context.options.bootstrap);
    if count == 0 {
        return Ok(None);
    }
    let resampled = |resample| {
        let mut random = Philox::new(context.evaluator.seed_for(Purpose::Bootstrap, resample), 0, 0);
        let each = problem.targets.iter().zip(&problem.experiments).zip(&measured.curves);
        each.map(|(own, curve)| own.0.clone().with_data(&drawn_anew(own, &curve.prediction, &mut random))).collect()
    };
    context.evaluator.resamples = (0..count).map(resampled).collect();
    let start = |resample| Descent {
        resample: Some(resample),
        ..winner.offshoot(winner.layout.clone(), &winner.values(&problem))
    };
    let mut descents: Vec<Descent> = (0..count as usize).map(start).collect();
    let allowance = count as f64 * SHARE * context.effort.total;
    context.history().clock.planned += allowance;
    converge_precisely(context, &mut descents, allowance, ITERATIONS).await?;
    descents.retain(|descent| descent.loss.squares.is_finite());

    // Few replicates spread less than the truth, and their spread is itself uncertain.
    let count_of = |(one, target): (&Experiment, &Target)| match &target.likelihood {
        _ if one.is_plain() => one.replicate_count(),
        Some(likelihood) if !likelihood.has_known_size() => target.present.len().saturating_sub(winner.dimensions()),
        _ => target.samples().map_or(usize::MAX, |samples| samples.rows),
    };
    let fewest = problem.experiments.iter().zip(&problem.targets).map(count_of).min().unwrap_or(0).max(2) as f64;
    let stretch = (fewest / (fewest - 1.0)).sqrt() * t_critical(SIGNIFICANCE, fewest - 1.0)
        / t_critical(SIGNIFICANCE, f64::INFINITY);
    let is_narrow = |slot: usize| uncertainty.identifiability[slot] == Identifiability::Determined;
    let interval = |slot: usize| match winner.layout.coordinate_of(slot) {
        Some(coordinate) if is_narrow(slot) && descents.len() > 1 => {
            let mut ends: Vec<f64> = descents.iter().map(|descent| descent.centre[coordinate]).collect();
            ends.sort_by(f64::total_cmp);
            let (at, last) = (winner.centre[coordinate], ends.len() - 1);
            let tail = (SIGNIFICANCE / 2.0 * last as f64) as usize;
            let Slot { axis, extent, .. } = &problem.slots[slot];
            [ends[tail].min(at), ends[last - tail].max(at)].map(|end| extent.value(axis, at + stretch * (end - at)))
        }
        _ => uncertainty.intervals[slot],
    };
    let intervals = (0..problem.slots.len()).map(interval).collect();
    Ok(Some(Bootstrap { samples: descents.iter().flat_map(|descent| descent.values(&problem)).collect(), intervals }))
}
