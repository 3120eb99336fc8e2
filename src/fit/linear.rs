//! The covariance of a fit's coordinates, from a Jacobian that is itself noisy.

use nalgebra::{DMatrix, DVector, SymmetricEigen};

use super::Problem;
use super::descent::{Cloud, Descent, evaluate_each};
use super::lab::{Curve, Lab};
use super::measure::Measured;
use super::noise::Noise;
use super::options::whole_warps;
use super::shortfall::Shortfall;
use super::target::Target;
use crate::error::Result;

/// A direction counts only where its squared slope is this many times its noise's. Noise that passed for slope would
/// make a parameter look determined.
const CLEAR_OF_NOISE: f64 = 10.0;
/// The same for the slope along one coordinate. Noise there would tie the others to a parameter that does nothing.
const COLUMN_CLEAR_OF_NOISE: f64 = 5.0;
/// The shares of the budget for each pass. The first two find the cloud's shape, and the others the Jacobian.
const PASSES: [f64; 6] = [0.06, 0.14, 0.2, 0.2, 0.2, 0.2];
const SHAPING_PASSES: usize = 2;

/// The Jacobian of the residuals at each descent's measured centre, without what cannot be told from noise.
pub async fn measure_jacobians(
    lab: &mut Lab,
    mut subjects: Vec<(&mut Descent, &Measured)>,
    budget: u64,
) -> Result<Vec<DMatrix<f64>>> {
    let count = lab.problem.count() as f64;
    let points = 2 * subjects.iter().map(|(descent, _)| descent.centre.len()).sum::<usize>();
    if points == 0 {
        return Ok(subjects.iter().map(|_| DMatrix::zeros(count as usize, 0)).collect());
    }
    let (are_known, flat) =
        (lab.problem.targets.iter().all(|target| target.weights.are_known), lab.problem.flat_squares());
    // What one standard error of a parameter does to the RMS of the residuals.
    let effect =
        |at: &Measured| ((at.level.squares + at.level.noise).max(f64::from(are_known)).max(1e-8 * flat) / count).sqrt();
    let mut variances: Vec<f64> = subjects.iter().map(|(_, at)| at.variance).collect();
    let (mut clouds, mut estimates) = (Vec::new(), Vec::new());
    for (pass, share) in PASSES.into_iter().enumerate() {
        let is_noisy = variances.iter().any(|&variance| variance > 0.0);
        let repetitions = if is_noisy { whole_warps(share * budget as f64 / points as f64) } else { 32 };
        if pass <= SHAPING_PASSES {
            let cloud_of = |((descent, at), &variance): (&(&mut Descent, &Measured), &f64)| {
                let reach = (8.0 * (variance / repetitions as f64).sqrt()).max(effect(at));
                Cloud::new(&descent.centre, &descent.curvature, reach, if variance > 0.0 { 0.12 } else { 1e-3 })
            };
            (clouds, estimates) =
                (subjects.iter().zip(&variances).map(cloud_of).collect(), vec![Vec::new(); subjects.len()]);
        }
        let sets = subjects.iter().zip(&clouds).map(|((descent, _), cloud)| (&**descent, &cloud.points[..])).collect();
        for (index, trials) in evaluate_each(lab, sets, 2, repetitions).await?.into_iter().enumerate() {
            let ((descent, at), cloud) = (&mut subjects[index], &clouds[index]);
            let jacobian = cloud.jacobian(&cloud.changes((&descent.centre, &at.trial()), &trials));
            descent.curvature = jacobian.tr_mul(&jacobian).as_slice().into();
            estimates[index].push(jacobian);
            // The centre may be quiet where its surroundings are not.
            let noise: f64 = trials.iter().flatten().map(|trial| trial.level.noise / trials.len() as f64).sum();
            variances[index] = if at.variance > 0.0 { at.variance } else { noise * repetitions as f64 };
        }
    }
    Ok(clouds.iter().zip(&estimates).map(|(cloud, own)| denoised(cloud, own) * count.sqrt()).collect())
}

/// The mean of independent estimates, without the coordinates and then the directions in which they disagree.
fn denoised(cloud: &Cloud, estimates: &[DMatrix<f64>]) -> DMatrix<f64> {
    let count = estimates.len() as f64;
    let mut mean = estimates[1..].iter().fold(estimates[0].clone(), |sum, one| sum + one) / count;
    let mut errors: Vec<_> = estimates.iter().map(|one| (one - &mean) / (count * (count - 1.0)).sqrt()).collect();
    for column in 0..mean.ncols() {
        let noise: f64 = errors.iter().map(|error| error.column(column).norm_squared()).sum();
        if mean.column(column).norm_squared() < COLUMN_CLEAR_OF_NOISE * noise {
            [&mut mean].into_iter().chain(&mut errors).for_each(|matrix| matrix.column_mut(column).fill(0.0));
        }
    }
    let (signal, kept) = (&mean * &cloud.axes, mean.column_iter().map(|column| f64::from(column.amax() > 0.0)));
    let kept = DMatrix::from_diagonal(&DVector::from_iterator(mean.ncols(), kept));
    let noise = errors.iter().map(|error| (error * &cloud.axes).norm_squared()).sum::<f64>() / mean.ncols() as f64;
    let mut shape = SymmetricEigen::new(signal.tr_mul(&signal));
    let floor = CLEAR_OF_NOISE * noise + 1e-9 * shape.eigenvalues.max();
    shape.eigenvalues.apply(|square| *square = f64::from(*square > floor));
    cloud.jacobian(&(signal * shape.recompose())) * kept
}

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
    /// From the measurement and the simulation together. A direction that the data leave open has a variance of 1,
    /// which is wider than the bounds.
    pub covariance: DMatrix<f64>,
    pub shortfall: Shortfall,
    pub series: Vec<Series>,
    /// The noise's variance as the parameters feel it. A gain in the sum of squares, over this, is one in chi-square.
    pub inflation: f64,
    /// The degrees of freedom with which that is known.
    pub freedom: f64,
    /// The directions that the data determine.
    pub rank: usize,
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
        let (before, after) = (sample.saturating_sub(1), (sample + 1).min(length - 1));
        (prediction[first + after] - prediction[first + before]) / (target.times[after] - target.times[before])
    };
    let effects: [&dyn Fn(usize) -> f64; 3] = [&|index| prediction[index] - alignment.offset, &|_| 1.0, &slope];
    let fitted = effects.into_iter().zip(target.ranges).filter(|(_, range)| !range.is_fixed());
    let columns = fitted.map(|(effect, _)| DVector::from_vec(target.whitened(effect)).normalize());
    let columns: Vec<_> = columns.filter(|column| column.iter().all(|value| value.is_finite())).collect();
    DMatrix::from_fn(target.present.len(), columns.len(), |row, column| columns[column][row])
}

impl Inference {
    pub fn new(problem: &Problem, at: &Measured, jacobian: DMatrix<f64>, centre: &[f64]) -> Self {
        let (curvature, size) = (jacobian.tr_mul(&jacobian), jacobian.ncols());
        let least_ridge = (1e-13 * curvature.trace()).max(1e-200);
        let first_guess = (at.level.squares + at.level.noise).max(least_ridge);
        let inverse = damped_inverse(&curvature, first_guess);
        let followed = match inverse.clone().cholesky() {
            Some(factor) => &jacobian * factor.unpack(),
            None => DMatrix::zeros(jacobian.nrows(), size),
        };
        let shortfall = Shortfall::new(at, &jacobian, centre, first_guess);
        let series = Self::series_of(problem, at, shortfall.residuals.as_slice(), &followed);

        let parts: Vec<DMatrix<f64>> = series
            .iter()
            .map(|one| one.noise.covariance_along(&jacobian.rows_range(one.rows.clone()).into()))
            .collect();
        let scatter = parts.iter().fold(DMatrix::zeros(size, size), |sum, part| sum + part);
        // Each determined direction counts once, however stiff.
        let weights: Vec<f64> = parts.iter().map(|part| (&inverse * part).trace().max(0.0)).collect();
        let (total, directions) = (weights.iter().sum::<f64>(), followed.norm_squared());
        let inflation = if directions > 1e-6 { total / directions } else { first_guess }.max(least_ridge);
        let doubts =
            weights.iter().zip(&series).map(|(weight, one)| (weight / total).powi(2) / one.noise.freedom.max(0.0));
        let freedom = if total > 0.0 { doubts.filter(|doubt| !doubt.is_nan()).sum::<f64>().recip() } else { 0.0 };
        let freedom =
            if total == 0.0 && series.iter().all(|one| one.noise.freedom >= 1.0) { f64::INFINITY } else { freedom };

        let inverse = damped_inverse(&curvature, inflation);
        let mut covariance =
            &inverse * (scatter + DMatrix::from_diagonal_element(size, size, inflation.powi(2))) * &inverse;
        covariance += &shortfall.covariance;
        let rank = strong_directions(&followed, 0.5f64.sqrt()).ncols();
        Self { jacobian, covariance, shortfall, series, inflation, freedom, rank }
    }

    fn series_of(problem: &Problem, at: &Measured, residuals: &[f64], followed: &DMatrix<f64>) -> Vec<Series> {
        let mut series = Vec::new();
        for (experiment, (target, part)) in problem.parts().enumerate() {
            let (columns, channels) = (nuisance_columns(target, &at.curves[experiment]), target.channels().count());
            for own in target.channels() {
                let rows = part.start + own.start..part.start + own.end;
                let nuisances = strong_directions(&columns.rows_range(own).into(), 1e-4);
                let (followed, width) = (followed.rows_range(rows.clone()), nuisances.ncols());
                let mut both = nuisances.clone().resize_horizontally(width + followed.ncols(), 0.0);
                both.columns_range_mut(width..).copy_from(&followed);
                let leverage = followed.norm_squared() + width as f64 / channels as f64;
                let (absorbed, are_known) = (strong_directions(&both, 0.45), target.weights.are_known);
                let noise = Noise::new(&residuals[rows.clone()], &absorbed, leverage, are_known, target.is_timed);
                series.push(Series { experiment, rows, noise, nuisances, leverage });
            }
        }
        series
    }

    pub fn standard_error(&self, coordinate: usize) -> f64 {
        self.covariance[(coordinate, coordinate)].max(0.0).sqrt()
    }
}
