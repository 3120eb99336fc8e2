//! Divides residuals by their errors.

use std::sync::Arc;

use nalgebra::{DMatrix, DVectorViewMut};

use super::experiment::Sigma;
use super::reweighting::Reweighting;
use crate::backend::abandonable;
use crate::error::{Result, Status, check_count, check_finite, check_within};
use crate::interrupt::check_interrupt;

const MAX_COVARIANCE_VALUES: u64 = 2000;

/// Over the values that are present.
#[derive(Clone, Debug)]
pub struct Weights {
    /// One over each standard deviation.
    pub each: Vec<f64>,
    /// The Cholesky factor of the correlations, if there are any.
    factor: Option<DMatrix<f64>>,
    pub are_known: bool,
    /// It follows the weights of Sigma.
    pub reweighting: Option<Arc<Reweighting>>,
}

impl Weights {
    /// `present` holds the indices, among `count` values, of those that are not missing.
    pub fn new(sigma: &Sigma, count: usize, present: &[usize]) -> Result<Self> {
        let deviations: Vec<f64> = match sigma {
            Sigma::Unknown => vec![1.0; present.len()],
            Sigma::Each(each) if each.len() == 1 || each.len() == count => {
                present.iter().map(|index| each[index % each.len()]).collect()
            }
            Sigma::Covariance(all) if all.len() == count * count => {
                present.iter().map(|index| all[index * (count + 1)].max(0.0).sqrt()).collect()
            }
            Sigma::Each(given) | Sigma::Covariance(given) => {
                let expected = format!("one number, {count} like the data, or their {count}-by-{count} covariance");
                return Err(Status::WrongCount.expected("Sigma", expected, format!("{} values", given.len())));
            }
        };
        for (index, &deviation) in present.iter().zip(&deviations).filter(|(_, sd)| !(1e-50..=1e50).contains(*sd)) {
            check_within(&format!("Sigma, for value {} of the data,", index + 1), deviation, 1e-50..=1e50)?;
        }
        let factor = match sigma {
            Sigma::Covariance(all) => {
                check_count(Status::TooLarge, "The rows of Sigma", count as u64, 1..=MAX_COVARIANCE_VALUES)?;
                let entry = |i: usize, j: usize| all[present[i] * count + present[j]] / (deviations[i] * deviations[j]);
                let correlations = DMatrix::from_fn(present.len(), present.len(), entry);
                Some(abandonable(|| factor_of(correlations))?)
            }
            _ => None,
        };
        Ok(Self {
            each: deviations.iter().map(|sd| sd.recip()).collect(),
            factor,
            reweighting: None,
            are_known: *sigma != Sigma::Unknown,
        })
    }

    pub fn are_correlated(&self) -> bool {
        self.factor.is_some() || self.reweighting.is_some()
    }

    /// Whether the variance that a simulation's noise adds to the squared residuals is known. Under a covariance that
    /// the user gave, it depends on the simulation's own correlations.
    pub fn know_the_bias(&self) -> bool {
        self.factor.is_none()
    }

    /// The logarithm of the determinant of `whiten`.
    pub fn ln_determinant(&self) -> f64 {
        let of_correlations = self.factor.as_ref().map_or(0.0, |factor| factor.diagonal().map(f64::ln).sum());
        self.each.iter().map(|weight| weight.ln()).sum::<f64>() - of_correlations
            + self.reweighting.as_ref().map_or(0.0, |reweighting| reweighting.ln_determinant())
    }

    /// Turns differences into ones that are independent, with a variance of 1.
    pub fn whiten(&self, values: &mut [f64]) {
        self.divide_by_sigma(values);
        if let Some(reweighting) = &self.reweighting {
            reweighting.apply(values);
        }
    }

    /// The part of `whiten` that the user's Sigma asks for.
    pub fn divide_by_sigma(&self, values: &mut [f64]) {
        check_interrupt(values.len() * if self.factor.is_some() { values.len() } else { 8 });
        values.iter_mut().zip(&self.each).for_each(|(value, weight)| *value *= weight);
        if let Some(factor) = &self.factor {
            factor.solve_lower_triangular_unchecked_mut(&mut DVectorViewMut::from_slice(values, factor.nrows()));
        }
    }

    /// The inverse of `whiten`.
    pub fn colour(&self, values: &mut [f64]) {
        if let Some(reweighting) = &self.reweighting {
            reweighting.apply_inverse(values);
        }
        if let Some(factor) = &self.factor {
            let mixed = factor * DVectorViewMut::from_slice(values, factor.nrows());
            values.copy_from_slice(mixed.as_slice());
        }
        values.iter_mut().zip(&self.each).for_each(|(value, weight)| *value /= weight);
    }
}

fn factor_of(correlations: DMatrix<f64>) -> Result<DMatrix<f64>> {
    check_finite("Sigma", correlations.as_slice())?;
    if (&correlations - correlations.transpose()).amax() > 1e-6 {
        return Err(Status::BadValue.expected("Sigma, as a covariance,", "symmetric", "one that is not"));
    }
    let factor = correlations.cholesky().map(|found| found.unpack()).filter(|factor| factor.diagonal().min() > 1e-6);
    let got = "a singular one, as that of fewer beats than samples is. Give standard errors instead";
    factor.ok_or_else(|| Status::BadValue.expected("Sigma, as a covariance,", "positive definite", got))
}
