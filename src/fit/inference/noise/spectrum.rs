//! How a trace's noise is correlated, how large it is, and how much of it is that of the model's own runs.
//!
//! The noise is described by its variance along each of the record's slowest cosines, which a finer sampling does not
//! change. The faster rest counts as one.

use nalgebra::{DMatrix, DVector, SymmetricEigen};

use super::cosines;
use super::shape::{Samples, Shape, autocorrelation};
use crate::fit::inference::distributions::{SIGNIFICANCE, chi2_sf};

/// Where a candidate spectrum falls to a half, in half-waves over the record.
const CORNERS: [f64; 8] = [1.0, 2.0, 4.0, 7.0, 12.0, 22.0, 45.0, 150.0];
/// How steeply it falls, the white floor beneath it, and its relative prior. The first is an autoregression's.
const FORMS: [(i32, f64, f64); 4] = [(1, 0.0, 3.0), (1, 0.02, 0.5), (1, 0.15, 0.5), (2, 1e-3, 0.5)];
/// Beside the runs' noise, only these corners of the first form are tried.
const CORNERS_WITH_RUNS: [f64; 3] = [4.0, 12.0, 45.0];
/// A shorter trace says nothing of correlation.
const FEWEST_DOF: usize = 6;
/// Prior chances, as a rule and under a law: that the noise is white, and that it is just as large as stated.
const CHANCE_OF_WHITE: [f64; 2] = [0.7, 0.99];
const CHANCE_AS_STATED: [f64; 2] = [0.8, 0.97];
/// That runs have no noise added to them.
const CHANCE_OF_NONE: f64 = 0.4;
/// A level's prior is uniform in its logarithm, over this width. So is the ratio of the fast level to the slow.
const LEVEL_WIDTH: f64 = 10.0;
const RATIO_WIDTH: f64 = 4.0;
/// No more of the fast degrees of freedom count, so that a long record does not reject a candidate for a trifle.
const MOST_FAST_DOF: f64 = 100.0;
/// An absorbed direction is among the slow cosines if this share of its square is.
const SLOW_SHARE: f64 = 0.1;
/// A sample of runs misses what they seldom do, so no direction has less than this share of their mean variance.
const LEAST_RUN_VARIANCE: f64 = 1e-6;

pub struct Spectrum {
    /// Along each slow cosine.
    pub variances: DVector<f64>,
    pub is_white: bool,
    prior: f64,
    goes_with_runs: bool,
}

/// The first is white.
pub fn spectra(samples: &Samples) -> Vec<Spectrum> {
    let frequencies = cosines::frequencies(samples.residuals.len());
    let mut all =
        vec![Spectrum { variances: frequencies.map(|_| 1.0), is_white: true, prior: 1.0, goes_with_runs: true }];
    if samples.is_ordered && samples.dof() >= FEWEST_DOF {
        let corners = || CORNERS.into_iter().filter(|&corner| corner < samples.residuals.len() as f64);
        let total = corners().count() as f64 * FORMS.iter().map(|form| form.2).sum::<f64>();
        all[0].prior = CHANCE_OF_WHITE[usize::from(samples.has_law)];
        for (corner, (order, floor, prior)) in corners().flat_map(|corner| FORMS.map(|form| (corner, form))) {
            all.push(Spectrum {
                variances: frequencies.map(|frequency| floor + (1.0 + (frequency / corner).powi(2)).powi(-order)),
                is_white: false,
                prior: (1.0 - all[0].prior) * prior / total,
                goes_with_runs: floor == 0.0 && CORNERS_WITH_RUNS.contains(&corner),
            });
        }
    }
    all
}

/// One candidate for the measurement's noise.
#[derive(Clone, Copy)]
pub struct Hypothesis {
    pub shape: usize,
    pub spectrum: usize,
    pub level: f64,
    pub is_stated: bool,
}

/// The residuals over a shape's sizes, without what the fit has absorbed.
pub struct Reduced {
    /// Orthonormal combinations of the slow cosines that the fit cannot follow, and the residuals and C along them.
    free: DMatrix<f64>,
    slow: DVector<f64>,
    runs: Option<DMatrix<f64>>,
    /// The rest: its degrees of freedom, and the mean square of the residuals and of a run.
    fast_dof: f64,
    fast: f64,
    fast_of_runs: f64,
    /// Of all the residuals: their mean square, and the correlation of each with the next.
    pub variance: f64,
    pub memory: f64,
}

/// One spectrum, in the coordinates in which it is white and C is diagonal.
struct Diagonal {
    squares: DVector<f64>,
    of_runs: DVector<f64>,
    ln_determinant: f64,
}

impl Reduced {
    pub fn new(samples: &Samples, shape: &Shape, runs: &DMatrix<f64>) -> Self {
        let (length, count) = (samples.residuals.len(), cosines::count(samples.residuals.len()));
        let evened = samples.evened(&(0..length).collect::<Vec<_>>(), &shape.sizes);
        let basis = if evened.ncols() > 1 { evened.columns_range(1..).qr().q() } else { DMatrix::zeros(length, 0) };
        let without_basis = |columns: DMatrix<f64>| &columns - &basis * basis.tr_mul(&columns);
        let parts = cosines::parts(&basis);
        let overlap = SymmetricEigen::new(&parts * parts.transpose());
        let free: Vec<usize> = (0..count).filter(|&at| overlap.eigenvalues[at] < SLOW_SHARE).collect();
        let free = overlap.eigenvectors.select_columns(&free[..free.len().min(samples.dof())]);
        let fast_dof = (samples.dof() - free.ncols()) as f64;
        let split = |columns: &DMatrix<f64>| {
            let slow = free.tr_mul(&cosines::parts(columns));
            ((columns.norm_squared() - slow.norm_squared()).max(0.0) / fast_dof.max(1.0), slow)
        };
        let residuals = without_basis(evened.columns(0, 1).into());
        let (fast, slow) = split(&residuals);
        let evened_runs = DMatrix::from_fn(length, runs.ncols(), |row, run| runs[(row, run)] / shape.sizes[row]);
        let (fast_of_runs, slow_of_runs) = split(&without_basis(evened_runs));
        let memory = autocorrelation(residuals.as_slice());
        let memory = if samples.is_ordered && memory > 0.0 { memory.min(0.999) } else { 0.0 };
        Self {
            slow: slow.column(0).into(),
            runs: (!runs.is_empty()).then(|| &slow_of_runs * slow_of_runs.transpose()),
            free,
            fast_dof,
            fast,
            fast_of_runs,
            variance: residuals.norm_squared() / samples.dof().max(1) as f64,
            memory,
        }
    }

    fn diagonal(&self, spectrum: &Spectrum, with_runs: bool) -> Option<Diagonal> {
        let scaled = DMatrix::from_fn(self.free.nrows(), self.free.ncols(), |wave, at| {
            self.free[(wave, at)] * spectrum.variances[wave]
        });
        let factor = self.free.tr_mul(&scaled).cholesky()?;
        let (ln_determinant, factor) = (factor.ln_determinant(), factor.unpack());
        let (mut parts, mut of_runs) = (factor.solve_lower_triangular(&self.slow)?, DVector::zeros(self.slow.len()));
        if let Some(runs) = self.runs.as_ref().filter(|runs| with_runs && !runs.is_empty()) {
            let shape =
                SymmetricEigen::new(factor.solve_lower_triangular(&factor.solve_lower_triangular(runs)?.transpose())?);
            let floor = LEAST_RUN_VARIANCE * shape.eigenvalues.mean();
            (parts, of_runs) = (shape.eigenvectors.tr_mul(&parts), shape.eigenvalues.map(|value| value.max(floor)));
        }
        Some(Diagonal { squares: parts.map(|part| part * part), of_runs, ln_determinant })
    }

    /// The logarithm of the restricted likelihood, at this level and this share w of C.
    fn likelihood(&self, diagonal: &Diagonal, is_white: bool, level: f64, share: f64) -> f64 {
        let term = |square: f64, variance: f64| variance.max(1e-300).ln() + square / variance.max(1e-300);
        let slow = match share {
            0.0 => {
                diagonal.squares.len() as f64
                    * term(diagonal.squares.sum() / diagonal.squares.len().max(1) as f64, level)
            }
            _ => diagonal
                .squares
                .iter()
                .zip(&diagonal.of_runs)
                .map(|(&square, of_run)| term(square, level + share * of_run))
                .sum(),
        };
        let dof = self.fast_dof.min(MOST_FAST_DOF);
        // The fast level of correlated noise is its own, and is integrated out.
        let freedom = (RATIO_WIDTH / (2.0 * std::f64::consts::TAU / dof).sqrt()).max(1.0);
        let fast = match is_white {
            true => dof * term(self.fast, level + share * self.fast_of_runs),
            false => dof * term(self.fast, self.fast.max(share * self.fast_of_runs)) + 2.0 * freedom.ln(),
        };
        -0.5 * (slow + diagonal.ln_determinant + fast)
    }

    /// The level that fits best without any runs, and its degrees of freedom.
    fn best_level(&self, diagonal: &Diagonal, is_white: bool) -> (f64, f64) {
        let fast_dof = if is_white { self.fast_dof.min(MOST_FAST_DOF) } else { 0.0 };
        let dof = diagonal.squares.len() as f64 + fast_dof;
        (if is_white { self.variance } else { diagonal.squares.sum() / dof.max(1.0) }.max(1e-250), dof)
    }

    /// Whether the residuals are correlated, and far smaller than stated. The fit may have absorbed the rest.
    fn may_lack_slow_noise(&self, dof: f64) -> bool {
        self.memory > 2.0 / dof.sqrt() && chi2_sf(self.variance * dof, dof) > 1.0 - SIGNIFICANCE
    }

    /// For each of the `shares` of C: the hypotheses, with the logarithms of their priors times their likelihoods.
    pub fn weigh(
        &self,
        samples: &Samples,
        (index, shape): (usize, &Shape),
        spectra: &[Spectrum],
        shares: &[f64],
    ) -> Vec<Vec<(Hypothesis, f64)>> {
        let mut all = vec![Vec::new(); shares.len()];
        let with_runs: f64 =
            spectra.iter().filter(|one| one.goes_with_runs && !one.is_white).map(|one| one.prior).sum();
        let (dof, is_given) = (samples.dof() as f64, shares.len() == 1);
        for (number, spectrum) in spectra.iter().enumerate() {
            let Some(diagonal) = self.diagonal(spectrum, spectrum.goes_with_runs) else { continue };
            let (best, level_dof) = self.best_level(&diagonal, spectrum.is_white);
            for (&share, weighed) in
                shares.iter().zip(&mut all).filter(|(share, _)| **share == 0.0 || spectrum.goes_with_runs)
            {
                let mut prior = match share == 0.0 || spectrum.is_white {
                    true => spectrum.prior,
                    false => spectrum.prior / with_runs * (1.0 - spectra[0].prior),
                };
                let mut offer = |level: f64, prior: f64, is_stated: bool| {
                    let weight = prior.ln() + self.likelihood(&diagonal, spectrum.is_white, level, share);
                    weighed.push((Hypothesis { shape: index, spectrum: number, level, is_stated }, weight));
                };
                if samples.has_sigma && shape.is_constant {
                    let as_stated = CHANCE_AS_STATED[usize::from(samples.has_law)];
                    let passes = dof == 0.0 || share > 0.0 || chi2_sf(self.variance * dof, dof) > SIGNIFICANCE;
                    if spectrum.is_white && passes {
                        offer(1.0, as_stated, true);
                    }
                    if !spectrum.is_white && share == 0.0 && self.may_lack_slow_noise(dof) {
                        let slow = spectrum.variances.len();
                        let fast = self.fast.min(1.0) * (samples.residuals.len() - slow) as f64;
                        offer(
                            (samples.residuals.len() as f64 - fast) / spectrum.variances.sum(),
                            prior * as_stated,
                            false,
                        );
                    }
                    prior *= 1.0 - as_stated;
                }
                if share > 0.0 {
                    if spectrum.is_white && !(is_given && samples.has_sigma) {
                        offer(0.0, prior * CHANCE_OF_NONE, false);
                    }
                    prior *= 1.0 - CHANCE_OF_NONE;
                }
                let spread = (2.0 / level_dof.max(1.0)).sqrt();
                let (from, to, step) = match share {
                    _ if level_dof == 0.0 => continue,
                    0.0 => (-4.0 * spread, 7.0 * spread, 0.25 * spread),
                    _ => (3.0 * spread - LEVEL_WIDTH, 3.0 * spread, spread.clamp(0.25, 0.5)),
                };
                for point in 0..=((to - from) / step) as u32 {
                    offer(best * (from + step * f64::from(point)).exp(), prior * step / LEVEL_WIDTH, false);
                }
            }
        }
        all
    }
}
