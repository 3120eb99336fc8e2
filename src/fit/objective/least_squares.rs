//! Least squares: the mean of r^2, where r is the prediction less the data, over Sigma.
//!
//! A simulated mean has a variance v of its own, and E[r^2] is too large by v. The loss has that taken off.

use super::interface::Objective;
use super::trial::{Curve, LossEstimate, Trial};
use crate::fit::problem::{Alignment, Target, align};
use crate::model::{Failure, Simulation};
use crate::optimize::dot;

pub struct LeastSquares;

impl Objective for LeastSquares {
    fn has_residuals(&self) -> bool {
        true
    }

    fn is_least_squares(&self) -> bool {
        true
    }

    fn trial(&self, targets: &[Target], simulations: &[Simulation], set: usize) -> Option<Trial> {
        let outputs: Vec<&[f64]> = simulations.iter().map(|simulation| simulation.mean_of(set)).collect();
        let has_failed = simulations.iter().any(|simulation| simulation.failures[set] != Failure::None);
        if has_failed || !outputs.iter().copied().flatten().all(|value| value.is_finite()) {
            return None;
        }
        let (mut curves, mut residuals, mut noise, mut bias) = (Vec::new(), Vec::new(), 0.0, 0.0);
        for ((target, simulation), (alignment, prediction)) in
            targets.iter().zip(simulations).zip(align(targets, &outputs))
        {
            residuals.extend(target.whitened(|index| prediction[index] - target.data[index]));
            // One repetition has no variance.
            let own =
                if simulation.repetitions > 1 { variance_of_the_mean(target, simulation, set, alignment) } else { 0.0 };
            let own = own * target.weights.reweighting.as_ref().map_or(1.0, |reweighting| reweighting.gain);
            noise += own;
            bias += if target.weights.know_the_bias() { own } else { 0.0 };
            curves.push(Curve { alignment, prediction });
        }
        let (count, squares) = (residuals.len() as f64, dot(&residuals, &residuals));
        let varies =
            |one: &Simulation| one.variance[set * one.outputs..][..one.outputs].iter().any(|&variance| variance > 0.0);
        let is_random = noise > 0.0 || simulations.iter().any(|one| one.repetitions > 1 && varies(one));
        let loss = LossEstimate { squares: (squares - bias) / count, noise: noise / count };
        (squares + noise).is_finite().then(|| Trial {
            curves,
            residuals,
            cost: (squares / count).sqrt(),
            loss,
            price: 1.0,
            is_random,
        })
    }
}

/// Of the simulated prediction, over Sigma, and summed over the data.
fn variance_of_the_mean(target: &Target, simulation: &Simulation, set: usize, alignment: Alignment) -> f64 {
    let variances =
        target.delayed(&simulation.variance[set * simulation.outputs..][..simulation.outputs], alignment.delay);
    let weighted = target.present.iter().zip(&target.weights.each).map(|(&at, weight)| weight * weight * variances[at]);
    (alignment.scale.powi(2) * weighted.sum::<f64>() / simulation.repetitions as f64).max(0.0)
}
