//! The covariance of a fit's coordinates, from a Jacobian that is itself noisy.

use nalgebra::{DMatrix, DVector, SymmetricEigen};

use super::jacobian::Jacobian;
use super::measure::Measured;
use super::noise::Noise;
use super::optimization_error::{OptimizationError, damped_inverse};
use crate::fit::objective::Curve;
use crate::fit::problem::{NuisanceKind, Problem, Target};

/// A coordinate is adrift where the open directions give it a standard error of this share of its range, and most of
/// its variance. Along a curved valley it may then go anywhere.
const ADRIFT: f64 = 0.015;

/// One trace's part of the residuals.
pub struct Series {
    pub experiment: usize,
    pub rows: std::ops::Range<usize>,
    pub noise: Noise,
    /// Orthonormal columns for what its scale, offset and delay can follow.
    pub nuisances: DMatrix<f64>,
    /// The degrees of freedom that the fit took from it.
    pub leverage: f64,
}

pub struct Inference {
    pub jacobian: DMatrix<f64>,
    pub is_walled: bool,
    /// From the measurement and the simulation together. A direction that the data leave open has a variance of 1,
    /// which is wider than the bounds.
    pub covariance: DMatrix<f64>,
    pub is_adrift: Vec<bool>,
    scatter: DMatrix<f64>,
    pub optimization_error: OptimizationError,
    pub series: Vec<Series>,
    /// The noise's variance as the parameters feel it. A gain in the sum of squares, over this, is one in chi-square.
    pub inflation: f64,
    /// The degrees of freedom with which that is known.
    pub dof: f64,
    /// The directions that the data determine.
    pub rank: usize,
}

/// Orthonormal columns for the directions along which `columns` are at least this long.
fn strong_directions(columns: &DMatrix<f64>, least: f64) -> DMatrix<f64> {
    if columns.is_empty() {
        return DMatrix::zeros(columns.nrows(), 0);
    }
    let shape = SymmetricEigen::new(columns.tr_mul(columns));
    let strong: Vec<usize> = (0..columns.ncols()).filter(|&index| shape.eigenvalues[index] > least * least).collect();
    let mut directions = columns * shape.eigenvectors.select_columns(&strong);
    directions.column_iter_mut().for_each(|mut column| _ = column.normalize_mut());
    directions
}

/// Unit columns for what the fitted ones of a scale, an offset and a delay do to the residuals.
fn nuisance_columns(target: &Target, Curve { alignment, prediction }: &Curve) -> DMatrix<f64> {
    let length = target.times.len();
    let slope = |index: usize| {
        let (first, sample) = (index - index % length, index % length);
        // The nearest other times, since one may repeat.
        let now = target.times[sample];
        let before = target.times.partition_point(|&time| time < now).saturating_sub(1);
        let after = target.times.partition_point(|&time| time <= now).min(length - 1);
        (prediction[first + after] - prediction[first + before]) / (target.times[after] - target.times[before])
    };
    let effects: [&dyn Fn(usize) -> f64; 3] = [&|index| prediction[index] - alignment.offset, &|_| 1.0, &slope];
    let fitted = effects
        .into_iter()
        .zip(NuisanceKind::ALL.map(|kind| target.ranges[kind]))
        .filter(|(_, range)| !range.is_fixed());
    let columns = fitted.map(|(effect, _)| DVector::from_vec(target.whitened(effect)).normalize());
    let columns: Vec<_> = columns.filter(|column| column.iter().all(|value| value.is_finite())).collect();
    DMatrix::from_fn(target.present.len(), columns.len(), |row, column| columns[column][row])
}

impl Inference {
    pub fn new(problem: &Problem, at: &Measured, jacobian: Jacobian, centre: &[f64]) -> Self {
        let Jacobian { slopes: jacobian, is_walled } = jacobian;
        let (curvature, size) = (jacobian.tr_mul(&jacobian), jacobian.ncols());
        let least_ridge = (1e-13 * curvature.trace()).max(1e-200);
        let first_guess = (at.level.squares + at.level.noise).max(least_ridge);
        let inverse = damped_inverse(&curvature, first_guess);
        let followed = match inverse.clone().cholesky() {
            Some(factor) => &jacobian * factor.unpack(),
            None => DMatrix::zeros(jacobian.nrows(), size),
        };
        let optimization_error = OptimizationError::new(at, &jacobian, centre, first_guess);
        let series = Self::series_of(problem, at, optimization_error.residuals.as_slice(), &followed);

        // Each determined direction counts once, however stiff.
        let weight_of = |part: &DMatrix<f64>| (&inverse * part).trace().max(0.0);
        let parts = Self::scatters(problem, &series, &jacobian, weight_of);
        let scatter = parts.iter().fold(DMatrix::zeros(size, size), |sum, (part, _)| sum + part);
        let weights: Vec<f64> = parts.iter().map(|(part, _)| weight_of(part)).collect();
        let (total, directions) = (weights.iter().sum::<f64>(), followed.norm_squared());
        let inflation = if directions > 1e-6 { total / directions } else { first_guess }.max(least_ridge);
        let doubts = weights.iter().zip(&parts).map(|(weight, (_, dof))| (weight / total).powi(2) / dof.max(0.0));
        let dof = if total > 0.0 { doubts.filter(|doubt| !doubt.is_nan()).sum::<f64>().recip() } else { 0.0 };
        let dof = if total == 0.0 && series.iter().all(|one| one.noise.dof >= 1.0) { f64::INFINITY } else { dof };

        let inverse = damped_inverse(&curvature, inflation);
        let open = inflation.powi(2) * &inverse * &inverse;
        let covariance = &inverse * &scatter * &inverse + &open + &optimization_error.covariance;
        let is_adrift =
            (0..size).map(|at| open[(at, at)] > (ADRIFT * ADRIFT).max(0.5 * covariance[(at, at)])).collect();
        let rank = strong_directions(&followed, 0.5f64.sqrt()).ncols();
        Self { jacobian, is_walled, covariance, is_adrift, scatter, optimization_error, series, inflation, dof, rank }
    }

    /// The covariances of the noise's products with the Jacobian, each with its degrees of freedom. Replicates show
    /// errors that the fit absorbs, and residuals show lack of fit, so for each experiment the weightier counts.
    fn scatters(
        problem: &Problem,
        series: &[Series],
        jacobian: &DMatrix<f64>,
        weight_of: impl Fn(&DMatrix<f64>) -> f64,
    ) -> Vec<(DMatrix<f64>, f64)> {
        let of_experiment = |(index, (target, rows)): (usize, (&Target, std::ops::Range<usize>))| {
            let along = |one: &Series| one.noise.covariance_along(&jacobian.rows_range(one.rows.clone()).into());
            let own = series.iter().filter(|one| one.experiment == index);
            let by_residuals: Vec<_> = own.map(|one| (along(one), one.noise.dof)).collect();
            let products = jacobian.rows_range(rows).tr_mul(&problem.experiments[index].deviations(target));
            let by_replicates = &products * products.transpose();
            match weight_of(&by_replicates) > by_residuals.iter().map(|(part, _)| weight_of(part)).sum() {
                true => vec![(by_replicates, products.ncols() as f64 - 1.0)],
                false => by_residuals,
            }
        };
        problem.parts().enumerate().flat_map(of_experiment).collect()
    }

    /// As `inflation`, for the difference of two coordinates.
    pub fn inflation_between(&self, [a, b]: [usize; 2]) -> f64 {
        let inverse = damped_inverse(&self.jacobian.tr_mul(&self.jacobian), self.inflation);
        let contrast = inverse.column(a) - inverse.column(b);
        contrast.dot(&(&self.scatter * &contrast)) / (&self.jacobian * &contrast).norm_squared()
    }

    pub fn is_correlated(&self) -> bool {
        self.series.iter().any(|one| one.noise.is_correlated)
    }

    fn series_of(problem: &Problem, at: &Measured, residuals: &[f64], followed: &DMatrix<f64>) -> Vec<Series> {
        let mut series = Vec::new();
        for (experiment, (target, part)) in problem.parts().enumerate() {
            let (columns, channels) = (nuisance_columns(target, &at.curves[experiment]), target.channels().count());
            // What several experiments share, each pays a part of.
            let sharers =
                |which: NuisanceKind| problem.targets.iter().filter(|other| other.ranges[which].is_shared).count();
            let shared = NuisanceKind::ALL.into_iter().filter(|&which| target.ranges[which].is_shared);
            let spared: f64 = shared.map(|which| 1.0 - 1.0 / sharers(which) as f64).sum();
            let is_ordered = target.times.is_sorted() || target.times.iter().rev().is_sorted();
            for own in target.channels() {
                let rows = part.start + own.start..part.start + own.end;
                let nuisances = strong_directions(&columns.rows_range(own).into(), 1e-4);
                let (followed, width) = (followed.rows_range(rows.clone()), nuisances.ncols());
                let mut both = nuisances.clone().resize_horizontally(width + followed.ncols(), 0.0);
                both.columns_range_mut(width..).copy_from(&followed);
                let leverage = followed.norm_squared()
                    + (columns.ncols() as f64 - spared).clamp(0.0, width as f64) / channels as f64;
                let (absorbed, are_known) = (strong_directions(&both, 0.45), target.weights.are_known);
                let noise = Noise::new(&residuals[rows.clone()], &absorbed, leverage, are_known, is_ordered);
                series.push(Series { experiment, rows, noise, nuisances, leverage });
            }
        }
        series
    }

    pub fn standard_error(&self, coordinate: usize) -> f64 {
        self.covariance[(coordinate, coordinate)].max(0.0).sqrt()
    }
}
