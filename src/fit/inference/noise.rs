//! The measurement's noise, judged from the residuals of one trace.
//!
//! A fit's errors come from the noise at the slow frequencies, where the model can follow it. So the noise is described
//! by its spectrum over the first cosines of the record, which a finer sampling does not change. Candidate spectra,
//! white or falling off at some frequency, are weighed by their restricted likelihood, which allows for the part of
//! the noise that the fit has absorbed.

use nalgebra::{DMatrix, DVector};
use statrs::distribution::{ChiSquared, ContinuousCDF, StudentsT};

use crate::interrupt::check_interrupt;

const MAX_COSINES: usize = 48;
/// A shorter trace says nothing of correlation.
const FEWEST_FREE_COSINES: usize = 8;
/// Where a candidate spectrum falls to a half, in half-waves over the record, and the white floor beneath it.
const CORNERS: [f64; 7] = [1.0, 2.0, 4.0, 7.0, 12.0, 22.0, 45.0];
const FLOORS: [f64; 3] = [0.0, 0.02, 0.15];
/// The prior odds of white noise, and the weight of the candidates' disagreement. With these, intervals cover the
/// truth in 92 to 97% of short records whose noise has a correlation of 0 to 0.9 from one sample to the next.
const ODDS_OF_WHITE: f64 = 3.0;
const DOUBT: f64 = 0.7;
/// The chance below which a test counts as failed.
pub const SIGNIFICANCE: f64 = 0.05;

pub struct Noise {
    /// The variance along each of the first cosines. Faster ones have the last.
    spectrum: Vec<f64>,
    /// How well the slow end is known, as the degrees of freedom of a variance.
    pub dof: f64,
    pub is_correlated: bool,
    /// Of each residual with the next.
    pub autocorrelation: f64,
}

/// Of the experiments that have a Sigma.
#[derive(Clone, Copy, Debug)]
pub struct Goodness {
    pub chi_square: f64,
    pub dof: f64,
    /// The chance of a worse fit, if the model and Sigma are right.
    pub chance: f64,
}

/// The chance of a chi-square at least this large.
pub fn chi2_sf(chi_square: f64, dof: f64) -> f64 {
    ChiSquared::new(dof).ok().filter(|_| chi_square.is_finite()).map_or(f64::NAN, |law| law.sf(chi_square.max(0.0)))
}

/// The multiple of a standard error that an error passes, either way, with this chance.
pub fn t_critical(chance: f64, dof: f64) -> f64 {
    let law = StudentsT::new(0.0, 1.0, dof.min(1e4)).ok().filter(|_| dof >= 0.5);
    law.map_or(f64::INFINITY, |law| law.inverse_cdf(1.0 - chance / 2.0))
}

/// The components of each column along the first cosines, which are orthonormal.
fn cosine_parts(columns: &DMatrix<f64>, count: usize) -> DMatrix<f64> {
    let length = columns.nrows() as f64;
    let mut parts = DMatrix::zeros(count, columns.ncols());
    for wave in 0..count {
        check_interrupt(columns.len());
        let (size, pace) =
            ((if wave == 0 { 1.0 } else { 2.0 } / length).sqrt(), std::f64::consts::PI * wave as f64 / length);
        let cosine = DVector::from_fn(columns.nrows(), |sample, _| size * (pace * (sample as f64 + 0.5)).cos());
        parts.set_row(wave, &cosine.tr_mul(columns));
    }
    parts
}

/// The logarithm of a shape's restricted likelihood, and the best multiple of it.
fn weigh(shape: &[f64], residuals: &DMatrix<f64>, absorbed: &DMatrix<f64>) -> Option<(f64, f64)> {
    let evened =
        |parts: &DMatrix<f64>| DMatrix::from_fn(parts.nrows(), parts.ncols(), |i, j| parts[(i, j)] / shape[i].sqrt());
    let (residuals, absorbed, count) = (evened(residuals), evened(absorbed), absorbed.ncols());
    let factor = (absorbed.tr_mul(&absorbed) + DMatrix::from_diagonal_element(count, count, 1e-6)).cholesky()?;
    let rest = (&residuals - &absorbed * factor.solve(&absorbed.tr_mul(&residuals))).norm_squared().max(1e-300);
    let (free, volume) = ((shape.len() - count) as f64, shape.iter().map(|level| level.ln()).sum::<f64>());
    Some((-0.5 * (volume + factor.ln_determinant() + free * rest.ln()), rest / free))
}

impl Noise {
    /// `absorbed` holds, as orthonormal columns, the directions that the fit can follow, and `leverage` counts them,
    /// with fractions. Where the errors `are_known`, the residuals are in their units, and the noise is at least 1.
    pub fn new(residuals: &[f64], absorbed: &DMatrix<f64>, leverage: f64, are_known: bool, is_ordered: bool) -> Self {
        let (length, column) = (residuals.len(), DMatrix::from_column_slice(residuals.len(), 1, residuals));
        let (squares, free) = (column.norm_squared(), length as f64 - leverage);
        let autocorrelation = residuals.windows(2).map(|pair| pair[0] * pair[1]).sum::<f64>() / squares;
        let is_as_stated = are_known && (free < 0.5 || chi2_sf(squares, free) > SIGNIFICANCE);
        let (white, dof) = if is_as_stated { (1.0, f64::INFINITY) } else { (squares / free.max(0.5), free) };
        let count = length.min(MAX_COSINES);
        if !is_ordered || count < absorbed.ncols() + FEWEST_FREE_COSINES || squares == 0.0 {
            return Self { spectrum: vec![white], dof, is_correlated: false, autocorrelation };
        }

        let (parts, absorbed) = (cosine_parts(&column, count), cosine_parts(absorbed, count));
        let half_turn = std::f64::consts::FRAC_PI_2 / length as f64;
        let falling = |(corner, floor): (f64, f64)| -> Vec<f64> {
            (0..count)
                .map(|wave| floor + 1.0 / (1.0 + ((half_turn * wave as f64).sin() / (half_turn * corner)).powi(2)))
                .collect()
        };
        let shapes = CORNERS.into_iter().flat_map(|corner| FLOORS.map(|floor| (corner, floor))).map(falling);
        let prior = -(ODDS_OF_WHITE * (CORNERS.len() * FLOORS.len()) as f64).ln();
        let candidates = [(0.0, vec![1.0; count])].into_iter().chain(shapes.map(|shape| (prior, shape)));
        let least = if are_known { 1.0 } else { 0.0 };
        let mut weighed: Vec<(f64, Vec<f64>)> = candidates
            .map(|(prior, shape)| {
                let (likelihood, size) = weigh(&shape, &parts, &absorbed).unwrap_or((f64::MIN, 1.0));
                // White among the slow cosines may still be far above the variance, as after upsampling.
                let free = (count - absorbed.ncols()) as f64;
                let is_stated = prior == 0.0 && is_as_stated && chi2_sf(size * free, free) > SIGNIFICANCE;
                let level = |level: &f64| if is_stated { 0.0 } else { (size * level).max(least).max(1e-300).ln() };
                (prior + likelihood, shape.iter().map(level).collect())
            })
            .collect();
        let top = weighed.iter().map(|(weight, _)| *weight).fold(f64::MIN, f64::max);
        let total: f64 = weighed.iter().map(|(weight, _)| (weight - top).exp()).sum();
        weighed.iter_mut().for_each(|(weight, _)| *weight = (*weight - top).exp() / total);

        let mean_at = |wave: usize| weighed.iter().map(|(weight, logs)| weight * logs[wave]).sum::<f64>();
        let spectrum: Vec<f64> = (0..count).map(|wave| mean_at(wave).exp()).collect();
        let doubt: f64 = weighed.iter().map(|(weight, logs)| weight * (logs[2] - spectrum[2].ln()).powi(2)).sum();
        let of_size = if spectrum[2] < 1.1 * least { 0.0 } else { 2.0 / (count - absorbed.ncols()) as f64 };
        let is_correlated =
            autocorrelation > 0.2 && (weighed[0].0 < 0.01 || autocorrelation > 4.0 / free.max(1.0).sqrt());
        Self { spectrum, dof: 2.0 / (DOUBT * doubt + of_size), is_correlated, autocorrelation }
    }

    /// The variance at the slow end.
    pub fn slow_level(&self) -> f64 {
        self.spectrum[2.min(self.spectrum.len() - 1)]
    }

    /// The covariance of the noise's products with these columns.
    pub fn covariance_along(&self, columns: &DMatrix<f64>) -> DMatrix<f64> {
        let (count, last) = (self.spectrum.len(), self.spectrum[self.spectrum.len() - 1]);
        let parts = cosine_parts(columns, count);
        let weighted =
            DMatrix::from_fn(count, parts.ncols(), |wave, column| (self.spectrum[wave] - last) * parts[(wave, column)]);
        parts.tr_mul(&weighted) + last * columns.tr_mul(columns)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_distributions_match_their_tables() {
        assert!((t_critical(0.05, 10.0) - 2.228_139).abs() < 1e-5 && (t_critical(0.05, 1e9) - 1.96).abs() < 1e-3);
        assert!((chi2_sf(18.307_038, 10.0) - 0.05).abs() < 1e-7 && chi2_sf(1.0, 0.0).is_nan());
    }

    #[test]
    fn all_cosines_together_keep_a_vectors_length() {
        let column = DMatrix::from_fn(9, 1, |row, _| (row * row) as f64 - 7.0);
        assert!((cosine_parts(&column, 9).norm() - column.norm()).abs() < 1e-10);
    }
}
