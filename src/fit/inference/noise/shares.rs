//! The candidates for w, the share of the runs' covariance in the data's noise, with their prior chances.

use crate::fit::problem::{Experiment, Realizations, Sigma};

/// The candidates lie apart by this factor.
const STEP: f64 = 1.5;
/// The prior chances of one run, of up to `FEW_RUNS`, and of up to `MOST_RUNS`: without Sigma, and with it.
const CHANCES: [[f64; 3]; 2] = [[0.25, 0.2, 0.08], [0.02, 0.02, 0.03]];
const FEW_RUNS: f64 = 30.0;
const MOST_RUNS: f64 = 1e7;
/// Data that are multiples of 1/n are probably a mean of n runs that count something: this probably, for n up to the
/// second.
const CHANCE_OF_COUNTS: [f64; 2] = [0.6, 0.3];
const MOST_COUNTED: u32 = 50;
/// A parameter that the mean leaves open may set the size of the runs' scatter. That may then be wrong by these factors.
const OPEN_FACTORS: [f64; 2] = [1e-3, 1e6];

/// From `first` up to `last`, with equal shares of `chance`.
fn spread(first: f64, last: f64, chance: f64) -> impl Iterator<Item = (f64, f64)> {
    let count = ((last / first).ln() / STEP.ln()).ceil();
    (0..count as i32).map(move |power| (first * STEP.powi(power), chance / count))
}

/// The least n for which all the data are multiples of 1/n.
fn common_denominator(data: &[f64]) -> Option<f64> {
    let is_whole = |value: f64| value.is_nan() || (value - value.round()).abs() < 1e-6;
    (1..=MOST_COUNTED).map(f64::from).find(|count| data.iter().all(|value| is_whole(value * count)))
}

/// The first is 0, unless it is the only one.
pub fn shares_for(experiment: &Experiment, has_open_directions: bool) -> Vec<(f64, f64)> {
    let has_sigma = usize::from(experiment.sigma != Sigma::Unknown || !experiment.is_plain());
    let [one, few, many] = CHANCES[has_sigma];
    let mut all = match experiment.realizations {
        Realizations::Given(count) if !has_open_directions => return vec![(count.recip(), 1.0)],
        Realizations::Given(count) => {
            let factors = spread(OPEN_FACTORS[0] / count, OPEN_FACTORS[1] / count, 0.5);
            return [(0.0, f64::MIN_POSITIVE), (count.recip(), 0.5)].into_iter().chain(factors).collect();
        }
        Realizations::Inferred => vec![(0.0, 1.0 - one - few - many), (1.0, one)],
    };
    let counts = spread(2.0, FEW_RUNS, few).chain(spread(FEW_RUNS, MOST_RUNS, many));
    all.extend(counts.map(|(count, chance)| (count.recip(), chance)));
    if has_open_directions {
        all.extend(spread(STEP, OPEN_FACTORS[1], 2.0 * one));
    }
    if let Some(count) = common_denominator(&experiment.data).filter(|_| experiment.is_plain()) {
        all.iter_mut().for_each(|(_, chance)| *chance *= 1.0 - CHANCE_OF_COUNTS[has_sigma]);
        all.push((count.recip(), CHANCE_OF_COUNTS[has_sigma]));
    }
    all
}
