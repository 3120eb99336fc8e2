//! Checks an emulator against precise runs at the posterior's own points.
//!
//! Each point runs twice. With a and b the two runs' residuals less the emulator's, a'b estimates the emulator's squared
//! error without the runs' noise. If the error changes the log likelihood by D, it moves the mean of a parameter x by
//! about the covariance of D and x.

use serde::{Deserialize, Serialize};

use super::emulator::Emulator;
use super::examples::{labels_of, noise_of};
use crate::error::Result;
use crate::fit::evaluate::{Point, outputs_of};
use crate::fit::posterior::likelihood::Likelihood;
use crate::fit::posterior::weights::{correlation, in_chunks, moments, quantile};
use crate::fit::search::Context;
use crate::optimize::dot;

/// The most that an emulator may err by in chi-square, and may move a parameter by in its standard deviations.
const MOST_ERROR: f64 = 2.0;
const MOST_SHIFT: f64 = 0.25;
/// The most of the points that may fail to simulate.
const MOST_FAILED: f64 = 0.1;
/// A larger D counts as this one. It takes a point's weight away, and can do no more.
const MOST_CHANGE: f64 = 4.0;
/// This share of the points on each side counts as no further out than the rest.
const TAIL: f64 = 0.01;
/// With d parameters, the error falls with the power s / (s + d) of the repetitions (Stone, Ann. Stat. 10, 1982). This s
/// suits the filament's twitch: with 12 free parameters, two truths gave 0.64 and 0.70.
const SMOOTHNESS: f64 = 24.0;
/// The error that further training aims at.
const AIM: f64 = 0.75 * MOST_ERROR;
/// The repetitions have heavy tails in a part of the posterior if this share of the points is the second times as noisy as
/// the median one, and their two runs disagree about that noise by the third factor.
const HEAVY_TAILS: [f64; 3] = [0.05, 4.0, 1.8];

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Check {
    /// These two with their standard errors. The shift is the largest among the parameters, less what chance adds to it.
    pub error: [f64; 2],
    pub shift: [f64; 2],
    pub failed_share: f64,
    /// Whether rare, huge repetitions decide the mean in places. Most examples there then lie to one side of it, and so does
    /// the emulator, which cuts that region off.
    pub has_heavy_tails: bool,
}

impl Check {
    /// A check that is too rough to tell does not pass.
    pub fn passes(&self) -> bool {
        let ([error, error_se], [shift, shift_se]) = (self.error, self.shift);
        let is_unmoved = shift < MOST_SHIFT && shift_se < MOST_SHIFT * 1.5;
        error < MOST_ERROR && error_se < MOST_ERROR / 2.0 && is_unmoved && self.failed_share < MOST_FAILED
    }

    /// Whether it fails, but by so little that a more precise one may pass.
    pub fn is_undecided(&self) -> bool {
        let at_best = |[value, se]: [f64; 2]| [value - se, se / 2.0];
        !self.passes() && Self { error: at_best(self.error), shift: at_best(self.shift), ..*self }.passes()
    }

    /// Whether its own noise could explain the error.
    pub fn is_too_rough(&self) -> bool {
        let [error, error_se] = self.error;
        error_se >= MOST_ERROR / 2.0 && error < MOST_ERROR + 2.0 * error_se
    }

    /// The factor by which the repetitions must grow: for the error to pass, and for the check to be precise enough, whose
    /// standard error falls in proportion. It is 1 if neither is the trouble.
    pub fn needed_growth(&self, dimensions: usize) -> f64 {
        let [error, error_se] = self.error;
        ((error - error_se) / AIM).max(1.0).powf(1.0 + dimensions as f64 / SMOOTHNESS).max(error_se / (AIM / 2.0))
    }
}

fn trimmed(values: Vec<f64>) -> Vec<f64> {
    let [low, high] = [TAIL, 1.0 - TAIL].map(|share| quantile(values.iter().copied(), share));
    values.into_iter().map(|value| value.max(low).min(high)).collect()
}

/// From each point's noise in its two runs.
fn has_heavy_tails(mut noises: Vec<[f64; 2]>) -> bool {
    let [share, excess, disagreement] = HEAVY_TAILS;
    noises.retain(|[a, b]| (a + b).is_finite() && a + b > 0.0);
    noises.sort_by(|a, b| (b[0] + b[1]).total_cmp(&(a[0] + a[1])));
    let noisiest = || noises.iter().take((share * noises.len() as f64).ceil() as usize);
    let (usual, lesser) =
        (quantile(noises.iter().map(|[a, _]| *a), 0.5), quantile(noisiest().map(|[a, b]| a.min(*b)), 0.5));
    lesser > excess * usual && quantile(noisiest().map(|[a, b]| (a / b).max(b / a)), 0.5) > disagreement
}

/// `repetitions` are those of each experiment, in each run.
pub async fn check(
    context: &Context,
    (likelihood, emulator): (&Likelihood, &Emulator),
    points: &[&[f64]],
    repetitions: &[u64],
) -> Result<Check> {
    let (evaluator, mut found, mut noises) = (&context.evaluator, Vec::new(), Vec::new());
    for some in points.chunks(evaluator.capacity() / 2) {
        let sets: Vec<Point> = some.iter().flat_map(|point| vec![likelihood.space.values(point).into(); 2]).collect();
        let simulations = evaluator.simulate_unevenly(&sets, &evaluator.fresh_seeds(sets.len(), 1), repetitions).await;
        let noise_at = |set: usize| {
            let (_, variances) = labels_of(&emulator.coding, (&simulations, repetitions), set)?;
            Some(noise_of(&variances, &emulator.reduction.weights))
        };
        noises.extend((0..some.len()).filter_map(|at| Some([noise_at(2 * at)?, noise_at(2 * at + 1)?])));
        let judge = |(at, (point, emulated)): (usize, (&&[f64], Option<Vec<f64>>))| {
            let residuals_of = |outputs: Option<Vec<f64>>| Some(likelihood.compare(&outputs?, point)?.residuals);
            let own = residuals_of(emulated)?;
            let gaps = |run: usize| {
                let real = residuals_of(outputs_of(&simulations, 2 * at + run))?;
                Some(Vec::from_iter(real.iter().zip(&own).map(|(real, own)| real - own)))
            };
            let (first, second) = (gaps(0)?, gaps(1)?);
            let error = dot(&first, &second);
            Some((point.to_vec(), error, -(dot(&own, &first) + dot(&own, &second) + error) / 2.0))
        };
        found.extend(in_chunks(context, some, |first, own| {
            Ok((first..).zip(own.iter().zip(emulator.outputs(own)?)).map(judge).collect())
        })?);
    }
    let sound = Vec::from_iter(found.into_iter().flatten());
    let (errors, usual) =
        (trimmed(sound.iter().map(|one| one.1).collect()), quantile(sound.iter().map(|one| one.2), 0.5));
    let changes = Vec::from_iter(sound.iter().map(|one| (one.2 - usual).clamp(-MOST_CHANGE, MOST_CHANGE)));
    let ([error, variance], deviation) = (moments(errors.into_iter()), moments(changes.iter().copied())[1].sqrt());
    let shift_of =
        |at: usize| deviation * correlation(sound.iter().map(|one| one.0[at]).zip(changes.iter().copied())).abs();
    let (root, count) = ((sound.len() as f64).sqrt(), likelihood.space.slots.len());
    // The largest of n normal values is about the root of 2 ln n.
    let (largest, by_chance) = ((0..count).map(shift_of).fold(0.0, f64::max), (2.0 * (count as f64).ln()).sqrt());
    Ok(Check {
        error: [error, variance.sqrt() / root],
        shift: [(largest - by_chance * deviation / root).max(0.0), deviation / root],
        failed_share: 1.0 - sound.len() as f64 / points.len() as f64,
        has_heavy_tails: has_heavy_tails(noises),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_failure_within_the_noise_is_undecided() {
        let is_undecided =
            |error, shift| Check { error, shift, failed_share: 0.0, has_heavy_tails: false }.is_undecided();
        assert!(is_undecided([2.6, 1.2], [0.0, 0.3]) && is_undecided([1.0, 0.2], [0.3, 0.2]));
        assert!(!is_undecided([1.9, 0.5], [0.0, 0.1]) && !is_undecided([2.6, 0.5], [0.0, 0.1]));
        assert!(!is_undecided([0.0, 6.0], [0.0, 0.1]) && !is_undecided([f64::NAN; 2], [0.0, 0.1]));
    }
}
