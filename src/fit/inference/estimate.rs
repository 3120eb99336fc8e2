//! A fitted point, with its Jacobian and its distance from the true least-squares point.
//!
//! Residuals here are over the root of their number, so that a sum of their squares is a mean square.

use nalgebra::{DMatrix, DVector};

use super::jacobian::Jacobian;
use super::measure::{Measured, jackknife};
use crate::fit::problem::Problem;
use crate::fit::search::Descent;

/// The linear approximation is trusted for about this many units. A step along a softer direction is damped, so that
/// it does not pass for an error in the others.
const LINEAR_RANGE: f64 = 0.1;

/// The residuals at one point, from all measurements at or near it.
#[derive(Clone)]
pub struct Pooled {
    pub residuals: DVector<f64>,
    /// A column for each part: how the residuals change without it. The sum of their squares is the noise's variance.
    pub deviations: DMatrix<f64>,
    /// As many as would give that precision.
    pub repetitions: f64,
}

impl Pooled {
    pub fn of(measured: &Measured) -> Self {
        let (whole, partial) = (&measured.residuals, &measured.partial_residuals);
        let (scale, factor) = ((whole.len() as f64).sqrt().recip(), jackknife(partial.len()).sqrt());
        Self {
            residuals: DVector::from_column_slice(whole) * scale,
            deviations: DMatrix::from_fn(whole.len(), partial.len(), |row, part| {
                (partial[part][row] - whole[row]) * scale * factor
            }),
            repetitions: measured.repetitions as f64,
        }
    }

    /// The mean square that the simulation's noise adds.
    pub fn noise(&self) -> f64 {
        self.deviations.norm_squared()
    }

    /// Takes in earlier measurements that were carried here along the Jacobian. They count less where the two differ
    /// by more than their noise explains.
    pub fn joined(self, earlier: &Self) -> Self {
        const EXPLAINED: f64 = 3.0;
        let gap = (&self.residuals - &earlier.residuals).norm_squared();
        let unexplained = (gap - EXPLAINED * (self.noise() + earlier.noise())).max(0.0);
        let weight = earlier.repetitions / (1.0 + unexplained / earlier.noise().max(f64::MIN_POSITIVE));
        let share = weight / (weight + self.repetitions);
        Self {
            residuals: self.residuals.lerp(&earlier.residuals, share),
            deviations: self.deviations * (1.0 - share) + &earlier.deviations * share,
            repetitions: self.repetitions + weight,
        }
    }
}

/// The Gauss-Newton step s = -(J'J + damping)^-1 J'r from a point, where a coordinate on a bound stays there.
#[derive(Clone)]
pub struct Remainder {
    pub step: DVector<f64>,
    /// Of the step, in units: from the simulation's noise, and from data whose noise is plain.
    pub noise: DMatrix<f64>,
    plain: DVector<f64>,
    pub is_held: Vec<bool>,
    /// What the residuals would be after it.
    pub after: Pooled,
    /// The fall of the mean square that it promises, beyond what noise would.
    pub gain: f64,
}

pub fn damping(problem: &Problem, pooled: &Pooled) -> f64 {
    let unit = problem.chi2_unit(pooled.residuals.norm_squared() - pooled.noise());
    (unit + pooled.noise() / 3.0) / (LINEAR_RANGE * LINEAR_RANGE)
}

/// F with F F' = (J'J + P'P)^-1, by a QR decomposition, which does not square the condition number.
pub fn inverse_factor(slopes: &DMatrix<f64>, prior: &DMatrix<f64>) -> DMatrix<f64> {
    let size = slopes.ncols();
    let mut stacked = slopes.clone().resize_vertically(slopes.nrows() + prior.nrows(), 0.0);
    stacked.rows_range_mut(slopes.nrows()..).copy_from(prior);
    let inverse = (size > 0).then(|| stacked.qr().r().solve_upper_triangular(&DMatrix::identity(size, size)));
    inverse.flatten().unwrap_or_else(|| DMatrix::zeros(size, size))
}

impl Remainder {
    /// `errors` are those of the Jacobian.
    pub fn new(
        problem: &Problem,
        descent: &Descent,
        pooled: &Pooled,
        slopes: &DMatrix<f64>,
        errors: &[DMatrix<f64>],
    ) -> Self {
        let ([low, high], size) = (descent.limits(&descent.centre), descent.dimensions());
        let prior = DMatrix::from_diagonal_element(size, size, damping(problem, pooled).sqrt());
        let (mut free, mut is_held, mut to_bounds) = (slopes.clone(), vec![false; size], DVector::zeros(size));
        let (inverse, step) = loop {
            let factor = inverse_factor(&free, &prior);
            let inverse = &factor * factor.transpose();
            let step = &to_bounds - &inverse * free.tr_mul(&(&pooled.residuals + slopes * &to_bounds));
            let excess = |at: usize| (low[at] - step[at]).max(step[at] - high[at]) / step[at].abs();
            let outside = (0..size).filter(|&at| !is_held[at] && excess(at) > 0.0);
            let Some(worst) = outside.max_by(|&a, &b| excess(a).total_cmp(&excess(b))) else { break (inverse, step) };
            (is_held[worst], to_bounds[worst]) = (true, step[worst].clamp(low[worst], high[worst]));
            free.column_mut(worst).fill(0.0);
        };
        let (residuals, shifts) = (&pooled.residuals + slopes * &step, &inverse * free.tr_mul(&pooled.deviations));
        let mut noise = &shifts * shifts.transpose();
        // An error of the Jacobian meets the residuals that stay. It moves only the directions that have a slope.
        let sloped = &inverse * free.tr_mul(&free) * &inverse;
        for error in errors {
            let shift = &sloped * error.tr_mul(&residuals);
            noise += &shift * shift.transpose();
        }
        let after = Pooled { residuals, deviations: &pooled.deviations - &free * &shifts, ..*pooled };
        let squares = |one: &Pooled| one.residuals.norm_squared() - one.noise();
        let plain = sloped.diagonal() * problem.chi2_unit(squares(&after));
        Self { step, noise, plain, is_held, gain: squares(pooled) - squares(&after), after }
    }

    /// The simulation's variance over the data's, where that ratio is worst.
    pub fn noise_ratio(&self, problem: &Problem) -> f64 {
        self.worst_ratio(problem, &self.noise)
    }

    fn worst_ratio(&self, problem: &Problem, covariance: &DMatrix<f64>) -> f64 {
        let largest = self.plain.iter().copied().fold(0.0, f64::max);
        let ratios = (0..self.plain.len())
            .filter(|&at| self.plain[at] > 1e-20 * largest)
            .map(|at| covariance[(at, at)] / self.plain[at]);
        let noise = self.after.noise();
        ratios.fold(noise / problem.noise_variance(self.after.residuals.norm_squared() - noise), f64::max)
    }
}

#[derive(Clone)]
pub struct Estimate {
    pub descent: Descent,
    pub measured: Measured,
    pub jacobian: Jacobian,
    pub remainder: Remainder,
}

impl Estimate {
    /// The least mean square nearby, without what the simulation's noise adds.
    pub fn least_squares(&self) -> f64 {
        self.remainder.after.residuals.norm_squared() - self.remainder.after.noise()
    }

    /// For each part, its contribution to the error of `least_squares`. The sum of their squares is the variance.
    pub fn squares_deviations(&self) -> DVector<f64> {
        2.0 * self.remainder.after.deviations.tr_mul(&self.remainder.after.residuals)
    }

    /// By how much the other's `least_squares` exceed this one's, and the standard error of that.
    pub fn lead_over(&self, other: &Self) -> [f64; 2] {
        let shared = (self.squares_deviations() - other.squares_deviations()).norm();
        [other.least_squares() - self.least_squares(), shared]
    }

    /// The variance of the point about the least-squares one, over the data's, where that ratio is worst.
    pub fn error_ratio(&self, problem: &Problem) -> f64 {
        let has_open_directions = !self.jacobian.flat.is_empty();
        let error = if has_open_directions { self.remainder.noise.clone() } else { self.optimization_error() };
        self.remainder.worst_ratio(problem, &error)
    }

    /// The covariance of the point about the least-squares one, in units.
    pub fn optimization_error(&self) -> DMatrix<f64> {
        &self.remainder.noise + &self.remainder.step * self.remainder.step.transpose()
    }
}
