//! Tail chances and critical values.

use statrs::distribution::{ChiSquared, ContinuousCDF, StudentsT};
use statrs::function::erf::erfc;

/// The chance below which a test counts as failed, and that with which an interval misses.
pub const SIGNIFICANCE: f64 = 0.05;

/// The chance of a chi-square at least this large.
pub fn chi2_sf(chi_square: f64, dof: f64) -> f64 {
    match ChiSquared::new(dof).ok().filter(|_| chi_square.is_finite()) {
        Some(_) if dof == 1.0 => erfc((chi_square.max(0.0) / 2.0).sqrt()),
        law => law.map_or(f64::NAN, |law| law.sf(chi_square.max(0.0))),
    }
}

/// Where a falling function passes `level`, by bisection of the logarithm.
fn crossing([mut low, mut high]: [f64; 2], level: f64, falling: impl Fn(f64) -> f64) -> f64 {
    while high > low * (1.0 + 1e-6) {
        let middle = low.sqrt() * high.sqrt();
        *(if falling(middle) > level { &mut low } else { &mut high }) = middle;
    }
    high
}

/// The chi-square that is exceeded with this chance.
pub fn chi2_critical(chance: f64, dof: f64) -> f64 {
    crossing([1e-30, 100.0 * (dof + 10.0)], chance, |chi_square| chi2_sf(chi_square, dof))
}

/// The same for a chi-square times a variance, where each of `variances` is equally likely.
pub fn mixture_critical(variances: &[f64], chance: f64, dof: f64) -> f64 {
    let largest = variances.iter().copied().fold(0.0, f64::max);
    if largest == 0.0 || !variances.iter().all(|variance| variance.is_finite()) {
        return if variances.iter().all(|&variance| variance == 0.0) { 0.0 } else { f64::INFINITY };
    }
    let least = (variances.iter().copied().fold(largest, f64::min) / largest).max(1e-30);
    let tail = |level: f64| variances.iter().map(|variance| chi2_sf((level * largest / variance).min(1e9), dof)).sum();
    let plain = chi2_critical(chance, dof);
    largest * crossing([least * plain, plain], chance * variances.len() as f64, tail)
}

/// The multiple of a standard error that an error exceeds, either way, with this chance.
pub fn t_critical(chance: f64, dof: f64) -> f64 {
    let law = StudentsT::new(0.0, 1.0, dof.min(1e4)).ok().filter(|_| dof >= 0.5);
    law.map_or(f64::INFINITY, |law| law.inverse_cdf(1.0 - chance / 2.0))
}

/// The upper of the two middle values, where their number is even. NaN if there are none.
pub fn median(values: &[f64]) -> f64 {
    if values.is_empty() {
        f64::NAN
    } else {
        *values.to_vec().select_nth_unstable_by(values.len() / 2, f64::total_cmp).1
    }
}

/// Turns logarithms of weights into weights that add up to 1, and gives the logarithm of their sum.
pub fn normalize_logarithms(weights: &mut [f64]) -> f64 {
    let top = weights.iter().copied().fold(f64::MIN, f64::max);
    weights.iter_mut().for_each(|weight| *weight = (weight.max(f64::MIN) - top).exp());
    let total: f64 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total);
    top + total.ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_distributions_match_their_tables() {
        assert!((t_critical(0.05, 10.0) - 2.228_139).abs() < 1e-5 && (t_critical(0.05, 1e9) - 1.96).abs() < 1e-3);
        assert!((chi2_sf(18.307_038, 10.0) - 0.05).abs() < 1e-7 && chi2_sf(1.0, 0.0).is_nan());
        assert!(
            (chi2_critical(0.05, 1.0) - 3.841_459).abs() < 1e-4 && (chi2_critical(0.01, 7.0) - 18.4753).abs() < 1e-3
        );
    }

    #[test]
    fn a_mixture_over_an_unknown_variance_is_students_t() {
        let variances: Vec<f64> =
            (0..512).map(|at| 10.0 / chi2_critical((f64::from(at) + 0.5) / 512.0, 10.0)).collect();
        assert!((mixture_critical(&variances, 0.05, 1.0).sqrt() - 2.228).abs() < 0.003);
    }
}
