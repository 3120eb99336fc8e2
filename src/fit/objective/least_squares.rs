//! Least squares: the mean of r^2, where r is the prediction less the data, over Sigma.
//!
//! A simulated mean has a variance v of its own, and E[r^2] is too large by v. The loss has that taken off.

use super::interface::Objective;
use super::trial::{Curve, LossEstimate, Trial};
use crate::fit::problem::{Target, align};
use crate::model::{Failure, Simulation};
use crate::optimize::dot;

pub struct LeastSquares;

impl Objective for LeastSquares {
    fn has_residuals(&self) -> bool {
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
            let variances = &simulation.variance[set * simulation.outputs..][..simulation.outputs];
            let variances = target.delayed(variances, alignment.delay);
            let weighted =
                target.present.iter().zip(&target.weights.each).map(|(&at, weight)| weight * weight * variances[at]);
            // One repetition has no variance.
            let own = (alignment.scale.powi(2) * weighted.sum::<f64>() / simulation.repetitions as f64).max(0.0);
            noise += own;
            // Under a covariance the bias depends on the simulation's own correlations, which are not known.
            bias += if target.weights.are_correlated() { 0.0 } else { own };
            curves.push(Curve { alignment, prediction });
        }
        let (count, squares) = (residuals.len() as f64, dot(&residuals, &residuals));
        let level = LossEstimate { squares: (squares - bias) / count, noise: noise / count };
        (squares + noise).is_finite().then(|| Trial { curves, residuals, cost: (squares / count).sqrt(), level })
    }
}
