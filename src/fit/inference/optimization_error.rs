//! How far the search's point lies from the true least-squares one, by the final measurement.

use nalgebra::{DMatrix, DVector, SymmetricEigen};

use super::measure::Measured;

pub struct OptimizationError {
    /// Of the point's coordinates about the least-squares ones.
    pub covariance: DMatrix<f64>,
    /// What the residuals would be there, and the same without each part of the measurement in turn.
    pub residuals: DVector<f64>,
    partial: Vec<DVector<f64>>,
}

/// The inverse of a curvature plus a ridge.
pub fn damped_inverse(curvature: &DMatrix<f64>, ridge: f64) -> DMatrix<f64> {
    if curvature.is_empty() {
        return curvature.clone();
    }
    let mut shape = SymmetricEigen::new(curvature.clone());
    shape.eigenvalues.apply(|value| *value = (value.max(0.0) + ridge).recip());
    shape.recompose()
}

/// The jackknife's factor, from squared deviations to a variance.
fn jackknife(parts: usize) -> f64 {
    (parts - 1) as f64 / parts as f64
}

impl OptimizationError {
    /// `variance` is about that of a residual. A coordinate on a bound stays there.
    pub fn new(at: &Measured, jacobian: &DMatrix<f64>, centre: &[f64], variance: f64) -> Self {
        let mut free = jacobian.clone();
        for (index, _) in centre.iter().enumerate().filter(|(_, share)| !(1e-3..=1.0 - 1e-3).contains(*share)) {
            free.column_mut(index).fill(0.0);
        }
        // The strong ridge keeps a step along an open direction from passing for an error in the others.
        let inverse = damped_inverse(&free.tr_mul(&free), 100.0 * variance);
        let corrected = |residuals: &Vec<f64>| {
            let residuals = DVector::from_column_slice(residuals);
            let step = &inverse * free.tr_mul(&residuals);
            (residuals - &free * &step, step)
        };
        let (residuals, step) = corrected(&at.residuals);
        let (partial, steps): (Vec<_>, Vec<_>) = at.partial_residuals.iter().map(corrected).unzip();
        let (mut noise, mut blur) = (DMatrix::zeros(step.len(), step.len()), 0.0);
        for off in steps.iter().map(|other| (other - &step) * jackknife(steps.len()).sqrt()) {
            noise += &off * off.transpose();
            blur += (&free * off).norm_squared();
        }
        // The search ended on somewhat more repetitions than the measurement has, so it errs a little less than the
        // step does. Only what clearly passes those two errors is a further miss.
        let further = (1.0 - 3.0 * blur / (&free * &step).norm_squared()).max(0.0);
        Self { covariance: 0.8 * noise + further * &step * step.transpose(), residuals, partial }
    }

    /// The sum of squares of these residuals, less what the simulation's noise adds, and its variance from that noise.
    pub fn squares(&self, rows: &[usize]) -> [f64; 2] {
        let whole = self.residuals.select_rows(rows);
        let (mut bias, mut cross, factor) = (0.0, 0.0, jackknife(self.partial.len()));
        for off in self.partial.iter().map(|other| other.select_rows(rows) - &whole) {
            bias += factor * off.norm_squared();
            cross += factor * (2.0 * whole.dot(&off)).powi(2);
        }
        [(whole.norm_squared() - bias).max(0.0), cross]
    }
}
