//! Judges the model and the noise at the posterior's centre, as a fit does at its best point.
//!
//! Noise may be correlated, grow with the signal, or be that of the model's own runs. A likelihood of independent errors
//! then makes the posterior too narrow. In that case the data are reduced to their parts along the directions that the
//! parameters can follow, which get the covariance that a fit's noise model finds for them. That makes the posterior as
//! wide as the sandwich estimate (Chandler and Bate, Biometrika 94, 2007).

use std::sync::Arc;

use nalgebra::{DMatrix, DVector, SymmetricEigen};

use super::likelihood::{Correction, Likelihood};
use super::weights::quantile;
use crate::error::Result;
use crate::fit::inference::{
    Examination, Inference, Notes, SIGNIFICANCE, chi2_critical, examine, mixture_critical, strong_directions,
};
use crate::fit::problem::{Layout, Problem};
use crate::fit::search::{Context, Descent};

/// The likelihood is corrected if the noise's variance along some direction is this many times what it assumes: as a rule,
/// and where Sigma or a law describes the noise.
const TOO_NARROW: [f64; 2] = [1.6, 2.0];
/// The chance that the variance is smaller after all.
const SURE: f64 = 0.3;
/// A direction counts if the parameters follow it with this length.
const FOLLOWED: f64 = 0.3;

pub struct Review {
    /// The values of the slots at which it was made: at the minimum that is nearest to the centre.
    pub minimum: Option<Vec<f64>>,
    pub notes: Notes,
    /// To sample with in place of the first.
    pub likelihood: Option<Likelihood>,
    /// What the likelihood lacks of its constant, and the standard error of that.
    pub evidence_shift: [f64; 2],
}

/// Whether the data are weighed by the covariance of the model's own runs.
fn is_reweighted(problem: &Problem) -> bool {
    problem.targets.iter().any(|target| target.weights.reweighting.is_some())
}

/// `None` where the likelihood's noise is about right.
fn correction(problem: &Problem, inference: &Inference, has_runs: bool) -> Option<Correction> {
    let (count, noise) = (problem.count(), &inference.noise);
    let means = || problem.parts().filter(|(target, _)| target.samples().is_none());
    let rows = Vec::from_iter(means().flat_map(|(_, rows)| rows));
    let own = inference.absorbed.at_rows(problem, &Vec::from_iter(0..problem.targets.len()), &rows);
    let own = strong_directions(&own, FOLLOWED);
    if own.is_empty() {
        return None;
    }
    let mut directions = DMatrix::zeros(count, own.ncols());
    rows.iter().enumerate().for_each(|(at, &row)| directions.set_row(row, &own.row(at)));
    directions *= SymmetricEigen::try_new(noise.covariance_along(&directions), 1e-12, 10_000)?.eigenvectors;
    // The noise model is a mixture. These are the variances that give its 95% intervals.
    let (draws, plain) = (noise.variances(&directions), chi2_critical(SIGNIFICANCE, 1.0));
    let of_direction = |at: usize, _| mixture_critical(draws.column(at).as_slice(), SIGNIFICANCE, 1.0) / plain;
    let variances = DVector::from_fn(own.ncols(), of_direction);

    // A plain excess over Sigma is lack of fit, and no reason to widen.
    let level = noise.residuals.select_rows(&rows).norm_squared() / (rows.len() - own.ncols()).max(1) as f64;
    let is_described = means().all(|(target, _)| target.weights.are_known);
    // Residuals can hardly show the errors of runs or of replicates. Other errors must be likelier than not.
    let has_replicates = problem.experiments.iter().any(|one| !one.replicates.is_empty());
    let (felt, least) = match has_replicates || has_runs {
        true => (variances.max(), TOO_NARROW[0]),
        false => {
            let likely = draws.column_iter().map(|own| quantile(own.iter().copied(), SURE));
            (likely.fold(0.0, f64::max), TOO_NARROW[usize::from(is_described)])
        }
    };
    // The runs' covariance is that of one parameter set, whose scatter the mean curve says nothing of.
    if !((felt > least * level.max(1.0) || is_reweighted(problem)) && variances.sum().is_finite()) {
        return None;
    }
    let (of_data, mut others) = (problem.prior_rows().start, DVector::repeat(problem.prior_rows().start, 1.0));
    rows.iter().for_each(|&row| others[row] = variances.mean().max(level).sqrt());
    let deviations = variances.map(|variance| variance.max(0.01 * level).sqrt());
    Some(Correction { directions: directions.rows(0, of_data).into(), deviations, others })
}

/// `allowance` is of the budget.
pub async fn review(context: &Context, likelihood: &Likelihood, centre: &[f64], allowance: f64) -> Result<Review> {
    let targets = (0..likelihood.dispersions.len()).map(|at| likelihood.target_at(at, centre)).collect();
    let mut problem = (*likelihood.problem).clone().with_targets(targets);
    problem.noise_level = 1.0;
    let (mut context, start) =
        (context.clone(), Descent::new(Layout::free(&problem), &likelihood.space.values(centre)));
    context.set_problem(problem.into());
    context.effort.total = context.evaluator.used() + allowance;
    let Some(Examination { values, inference, mut notes, run_notes, ln_constant }) =
        examine(&mut context, start).await?
    else {
        let mut notes = Notes::default();
        notes.doubt("The posterior's centre fails to simulate, so the model and the noise could not be checked there.");
        return Ok(Review { minimum: None, notes, likelihood: None, evidence_shift: [f64::NAN; 2] });
    };
    let (problem, mut evidence_shift) = (&context.problem, ln_constant);
    let correction = correction(problem, &inference, !run_notes.is_empty());
    let is_changed = correction.is_some() || is_reweighted(problem);
    if is_changed {
        evidence_shift = [f64::NAN; 2];
        for text in run_notes {
            if !notes.texts.contains(&text) {
                notes.remark(text);
            }
        }
        notes.remark(if is_reweighted(problem) {
            "The posterior rests on the mean curve, and allows for the runs' scatter as a fit's intervals do. So it has no \
             evidence, and learns nothing of a parameter that changes only that scatter."
        } else {
            "The errors of the data may be correlated, uneven or larger than they seem. The posterior is widened to allow for \
             that, as a fit's intervals are, and so it has no evidence. A covariance in Sigma would describe them."
        });
    }
    let likelihood = is_changed.then(|| Likelihood::with_known_noise(Arc::clone(problem), correction));
    Ok(Review { minimum: Some(values), notes, likelihood, evidence_shift })
}
