//! The chi-square test for lack of fit, over the experiments that have a Sigma or a likelihood.

use nalgebra::DVector;

use super::absorbed::{Absorbed, strong_directions};
use super::distributions::{SIGNIFICANCE, chi2_sf};
use super::estimate::{Estimate, Pooled};
use super::linear::Inference;
use super::noise::Runs;
use super::reweight::given_count;
use crate::fit::evaluate::Purpose;
use crate::fit::search::Context;
use crate::rng::Philox;

/// The simulation may add this share to the variance of chi-square. With more, only a gross misfit can be told.
const MOST_BLUR: f64 = 0.5;
/// Where the data are a mean of runs, so many such means are drawn, of at most the second number of runs each.
const IMITATIONS: usize = 400;
const MOST_AVERAGED: f64 = 16.0;

#[derive(Clone, Copy, Debug)]
pub struct Goodness {
    /// The sum of squared residuals, less that of the prediction's standard errors.
    pub chi_square: f64,
    pub dof: f64,
    /// The chance of a larger chi-square, if the model and Sigma are right. NaN if the simulation's noise hides that.
    pub chance: f64,
}

/// The mean and the variance of one experiment's sum of squares, were its data a mean of these runs plus normal noise.
fn imitated(context: &Context, absorbed: &Absorbed, runs: &Runs, experiment: usize, count: f64) -> [f64; 2] {
    let (problem, runs) = (&context.problem, &runs.0[experiment]);
    let (target, rows) = problem.parts().nth(experiment).expect("an experiment");
    let followed =
        strong_directions(&absorbed.at_rows(problem, &[experiment], &rows.collect::<Vec<_>>()), 0.5f64.sqrt());
    let (mut random, averaged) = (
        Philox::new(context.evaluator.seed_for(Purpose::Noise, experiment as u64), 0, 0),
        count.min(MOST_AVERAGED).ceil(),
    );
    let mut sum_of_squares = || {
        let mut noise = DVector::from_fn(runs.nrows(), |_, _| random.normal_double());
        for _ in 0..averaged as usize {
            noise.axpy(
                (runs.ncols() as f64 / (averaged * count)).sqrt(),
                &runs.column(random.bits() as usize % runs.ncols()),
                1.0,
            );
        }
        target.weights.reweighting.iter().for_each(|reweighting| reweighting.apply(noise.as_mut_slice()));
        noise.norm_squared() - followed.tr_mul(&noise).norm_squared()
    };
    let sums = DVector::from_fn(IMITATIONS, |_, _| sum_of_squares());
    [sums.mean(), sums.variance()]
}

/// `None` if no experiment can be tested, or without degrees of freedom.
pub fn goodness(context: &Context, estimate: &Estimate, inference: &Inference, runs: &Runs) -> Option<Goodness> {
    let absorbed = &inference.absorbed;
    let (problem, measured, leverages) = (&context.problem, &estimate.measured, absorbed.leverages(&context.problem));
    let (pooled, count) = (Pooled::of(measured), problem.count() as f64);
    let (mut squares, mut mean, mut variance, mut tested) = (0.0, 0.0, 0.0, Vec::new());
    for (index, (target, rows)) in problem.parts().enumerate() {
        if let Some(test) = inference.noise.tests[index] {
            (squares, mean, variance) = (squares + test.statistic, mean + test.mean, variance + test.variance);
            tested.extend(rows.clone().filter(|_| target.weights.are_known));
        }
        if target.likelihood.is_some() || !target.weights.are_known {
            continue;
        }
        let errors = target
            .present
            .iter()
            .zip(&target.weights.each)
            .map(|(&at, weight)| weight * measured.prediction_se[index][at]);
        let bias = match target.weights.are_correlated() {
            true => count * pooled.deviations.rows_range(rows.clone()).norm_squared(),
            false => errors.map(|error| error * error).sum(),
        };
        squares += measured.residuals[rows.clone()].iter().map(|residual| residual * residual).sum::<f64>() - bias;
        let dof = rows.len() as f64 - leverages[index];
        let [own_mean, own_variance] =
            match given_count(&problem.experiments[index]).filter(|_| !runs.0[index].is_empty()) {
                Some(count) => imitated(context, absorbed, runs, index, count),
                None => [dof, 2.0 * dof],
            };
        (mean, variance) = (mean + own_mean, variance + own_variance);
        tested.extend(rows);
    }
    // The multiple of a chi-square that has this mean and this variance. For plain noise it is 1.
    let (scale, dof) = (variance / (2.0 * mean), (2.0 * mean * mean / variance).round());
    if !(mean >= 0.5 && dof >= 1.0) {
        return None;
    }
    let chi_square = squares.max(0.0) / scale;
    // Neither the simulation's noise nor the miss that it causes the search is a fault of the model's.
    let (residuals, deviations) = (pooled.residuals.select_rows(&tested), pooled.deviations.select_rows(&tested));
    let error = count / scale * (2.0 * deviations.tr_mul(&residuals).norm()).hypot(deviations.norm_squared());
    let miss = (count / scale * estimate.remainder.gain).clamp(0.0, 10.0 * count / scale * pooled.noise());
    let is_clear = error.hypot(miss).powi(2) <= MOST_BLUR * 2.0 * dof
        || chi2_sf(chi_square - miss - 3.0 * error, dof) < SIGNIFICANCE;
    Some(Goodness { chi_square, dof, chance: if is_clear { chi2_sf(chi_square, dof) } else { f64::NAN } })
}
