//! Least squares: the mean of r^2, where r is the prediction less the data, over Sigma.
//!
//! A simulated mean has a variance v of its own, and E[r^2] is too large by v. The loss has that taken off.

use super::interface::Objective;
use super::parts::{Part, trial_of, variances_of};
use super::trial::{Curve, Trial};
use crate::fit::problem::{Target, align};
use crate::model::Simulation;

pub struct LeastSquares;

impl Objective for LeastSquares {
    fn has_residuals(&self) -> bool {
        true
    }

    fn is_least_squares(&self) -> bool {
        true
    }

    fn trial(&self, targets: &[Target], simulations: &[Simulation], set: usize) -> Option<Trial> {
        let lay = |outputs: &[&[f64]]| {
            align(targets, outputs).into_iter().map(|(alignment, prediction)| Curve { alignment, prediction }).collect()
        };
        trial_of((targets, simulations, set), lay, |target, simulation, curve| {
            plain_part(target, simulation, set, curve)
        })
    }
}

pub fn plain_part(target: &Target, simulation: &Simulation, set: usize, curve: &Curve) -> Part {
    let residuals = target.whitened(|index| curve.prediction[index] - target.data[index]);
    let noise = match variances_of(simulation, set) {
        [] => 0.0,
        variances => {
            let variances = target.delayed(variances, curve.alignment.delay);
            let each =
                target.present.iter().zip(&target.weights.each).map(|(&at, weight)| weight * weight * variances[at]);
            (curve.alignment.scale.powi(2) * each.sum::<f64>() / simulation.repetitions as f64).max(0.0)
        }
    };
    let noise = noise * target.weights.reweighting.as_ref().map_or(1.0, |reweighting| reweighting.gain);
    Part { residuals, noise, bias: if target.weights.know_the_bias() { noise } else { 0.0 } }
}
