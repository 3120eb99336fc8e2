//! The residuals near a point as a linear function of the step, and the steps that lower them.
//!
//! A step s minimises |r + J s|^2 + damping |s|^2 within the bounds (Levenberg, Q. Appl. Math. 2, 1944; Marquardt, SIAM
//! J. Appl. Math. 11, 1963). The damping is chosen to give it a set length, as in Moré, Lecture Notes in Math. 630, 1978.
//! Residuals are over the root of their number, so that |r|^2 is their mean square.

use nalgebra::{DMatrix, DVector, Dyn, SymmetricEigen};

use crate::fit::objective::Trial;
use crate::optimize::quadratic::Program;

/// The least damping, as a share of the trace of J'J. It is a little above the rounding of the eigenvalues.
const LEAST_DAMPING: f64 = 1e-15;
/// A step goes at most this share of the way to a bound, unless the rest hardly matters. On a bound such as 0, a
/// parameter often switches others off, and the descent would be stuck.
const TOWARDS_A_BOUND: f64 = 0.9;
const HARDLY_MATTERS: f64 = 0.1;

pub fn scaled_residuals(trial: &Trial) -> DVector<f64> {
    DVector::from_column_slice(&trial.residuals) / (trial.residuals.len() as f64).sqrt()
}

pub struct Slope {
    pub jacobian: DMatrix<f64>,
    pub curvature: DMatrix<f64>,
    /// Half the gradient of a penalty that is added to the mean square.
    pull: DVector<f64>,
    /// The coordinates that are not pressed against a bound, and the curvature among those.
    free: Vec<usize>,
    shape: Option<SymmetricEigen<f64, Dyn>>,
}

impl Slope {
    /// `limits` are the steps to the bounds, from the point that has these residuals.
    pub fn new(jacobian: DMatrix<f64>, residuals: &DVector<f64>, limits: &[Vec<f64>; 2]) -> Self {
        Self::with_penalty(DVector::zeros(jacobian.ncols()), jacobian, residuals, limits)
    }

    /// The steps also lower a penalty with this gradient.
    pub fn with_penalty(
        penalty: DVector<f64>,
        mut jacobian: DMatrix<f64>,
        residuals: &DVector<f64>,
        [low, high]: &[Vec<f64>; 2],
    ) -> Self {
        for mut column in jacobian.column_iter_mut().filter(|column| !column.norm_squared().is_finite()) {
            column.fill(0.0);
        }
        let pull = penalty / 2.0;
        let (curvature, gradient) = (jacobian.tr_mul(&jacobian), jacobian.tr_mul(residuals) + &pull);
        let is_free = |&at: &usize| if gradient[at] > 0.0 { low[at] < 0.0 } else { high[at] > 0.0 };
        let free: Vec<usize> = (0..gradient.len()).filter(is_free).collect();
        let among = curvature.select_rows(&free).select_columns(&free);
        let shape =
            (among.trace() > 0.0).then(|| SymmetricEigen::try_new(among, f64::EPSILON, 100 * free.len())).flatten();
        Self { jacobian, curvature, pull, free, shape }
    }

    fn gradient(&self, residuals: &DVector<f64>) -> DVector<f64> {
        self.jacobian.tr_mul(residuals) + &self.pull
    }

    /// The least damping at which the step is no longer than `radius`, by Newton's method on 1 / length.
    pub fn damping_for(&self, residuals: &DVector<f64>, radius: f64) -> f64 {
        let Some(shape) = &self.shape else { return f64::INFINITY };
        let parts = shape.eigenvectors.tr_mul(&self.gradient(residuals).select_rows(&self.free));
        let mut damping = LEAST_DAMPING * self.curvature.trace();
        for _ in 0..20 {
            let (mut squares, mut slope) = (0.0, 0.0);
            for (part, value) in parts.iter().zip(&shape.eigenvalues) {
                let stiffness = value.max(0.0) + damping;
                squares += (part / stiffness).powi(2);
                slope += (part / stiffness).powi(2) / stiffness;
            }
            if !squares.sqrt().gt(&(1.05 * radius)) {
                break;
            }
            damping += (squares.sqrt() / radius - 1.0) * squares / slope;
        }
        damping
    }

    pub fn damped_step(&self, residuals: &DVector<f64>, damping: f64, limits: &[Vec<f64>; 2]) -> DVector<f64> {
        self.step_down(self.gradient(residuals), residuals.norm(), damping, limits)
    }

    fn step_down(&self, gradient: DVector<f64>, cost: f64, damping: f64, limits: &[Vec<f64>; 2]) -> DVector<f64> {
        let size = self.curvature.nrows();
        let mut step = DVector::zeros(size);
        let Some(shape) = self.shape.as_ref().filter(|_| damping.is_finite()) else { return step };
        let parts = shape.eigenvectors.tr_mul(&gradient.select_rows(&self.free));
        let among =
            &shape.eigenvectors * parts.zip_map(&shape.eigenvalues, |part, value| -part / (value.max(0.0) + damping));
        self.free.iter().zip(&among).for_each(|(&at, &length)| step[at] = length);

        let negligible = HARDLY_MATTERS * cost;
        let shortened = |(at, &gap): (usize, &f64)| {
            if gap.abs() * self.curvature[(at, at)].sqrt() > negligible { TOWARDS_A_BOUND * gap } else { gap }
        };
        let [low, high] = limits.each_ref().map(|gaps| gaps.iter().enumerate().map(shortened).collect::<Vec<_>>());
        if (0..size).all(|at| (low[at]..=high[at]).contains(&step[at])) {
            return step;
        }
        let damped =
            &self.curvature + DMatrix::from_diagonal_element(size, size, damping.max(1e-13 * self.curvature.trace()));
        let solved = damped.cholesky().and_then(|factor| {
            Program { factor: Some(&factor.unpack()), gradient: &gradient, rows: &[], low: &low, high: &high }.solve()
        });
        match solved {
            // A bound can turn the step into a direction that is hardly damped.
            Some(solution) => solution.step.cap_magnitude(1.5 * step.norm()),
            None => DVector::from_fn(size, |at, _| step[at].max(low[at]).min(high[at])),
        }
    }

    /// The step of about this length or less that lowers the residuals most.
    pub fn step(&self, residuals: &DVector<f64>, radius: f64, limits: &[Vec<f64>; 2]) -> DVector<f64> {
        self.damped_step(residuals, self.damping_for(residuals, radius), limits)
    }

    /// The same with momentum (Polyak, USSR Comput. Math. Math. Phys. 4, 1964). The damping weighs |s - drift|^2 in place
    /// of |s|^2, so the step follows `drift` only in directions that hardly change the residuals.
    pub fn drifting_step(
        &self,
        residuals: &DVector<f64>,
        radius: f64,
        drift: &DVector<f64>,
        limits: &[Vec<f64>; 2],
    ) -> DVector<f64> {
        let damping = self.damping_for(residuals, radius);
        self.step_down(self.gradient(residuals) - damping * drift, residuals.norm(), damping, limits)
    }

    /// The mean square that a step promises.
    pub fn squares_after(&self, residuals: &DVector<f64>, step: &DVector<f64>) -> f64 {
        (residuals + &self.jacobian * step).norm_squared()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drift_moves_a_step_along_the_valley_and_not_up_its_side() {
        let (residuals, limits) = (DVector::from_vec(vec![0.0, 1.0]), [vec![-9.0; 2], vec![9.0; 2]]);
        let slope = Slope::new(DMatrix::from_diagonal(&DVector::from_vec(vec![100.0, 0.01])), &residuals, &limits);
        let plain = slope.step(&residuals, 0.1, &limits);
        let gain = slope.drifting_step(&residuals, 0.1, &DVector::from_element(2, -0.2), &limits) - &plain;
        assert!(
            (plain[1] + 0.1).abs() < 0.006 && (gain[1] + 0.2).abs() < 1e-3 && gain[0].abs() < 1e-5,
            "{plain} {gain}"
        );
    }
}
