//! The Jacobian at a fit's best point, without what cannot be told from noise.

use nalgebra::{DMatrix, DVector, SymmetricEigen};

use super::measure::Measured;
use crate::error::Result;
use crate::fit::problem::Problem;
use crate::fit::search::Context;
use crate::fit::search::budget::whole_warps;
use crate::fit::search::descent::{Cloud, Descent, evaluate_each};
use crate::optimize::dot;

/// A direction counts only where its squared slope is this many times its noise's. Noise that passed for slope would
/// make a parameter look determined.
const CLEAR_OF_NOISE: f64 = 10.0;
/// The same for the slope along one coordinate. Noise there would tie the others to a parameter that does nothing.
const COLUMN_CLEAR_OF_NOISE: f64 = 5.0;
/// The shares of the budget for each pass. The first two find the cloud's shape, and the others the Jacobian.
const PASSES: [f64; 6] = [0.06, 0.14, 0.2, 0.2, 0.2, 0.2];
const SHAPING_PASSES: usize = 2;

pub struct Jacobian {
    /// Of the residuals, by the coordinates.
    pub slopes: DMatrix<f64>,
    /// Whether points of its cloud failed.
    pub is_walled: bool,
}

/// The mean square of the residuals' rounding, in models of single precision. It is the same in every estimate.
fn rounding(problem: &Problem, at: &Measured) -> f64 {
    let of_experiment = |index: usize| {
        let sizes = problem.targets[index].whitened(|sample| at.curves[index].prediction[sample]);
        dot(&sizes, &sizes) * problem.setups[index].model.rounding().powi(2)
    };
    (0..problem.setups.len()).map(of_experiment).sum::<f64>() / problem.count() as f64
}

/// At each descent's measured centre.
pub async fn measure_jacobians(
    context: &mut Context,
    mut subjects: Vec<(&mut Descent, &Measured)>,
    budget: u64,
) -> Result<Vec<Jacobian>> {
    let count = context.problem.count() as f64;
    let points = 2 * subjects.iter().map(|(descent, _)| descent.centre.len()).sum::<usize>();
    if points == 0 {
        return Ok(subjects
            .iter()
            .map(|_| Jacobian { slopes: DMatrix::zeros(count as usize, 0), is_walled: false })
            .collect());
    }
    let (are_known, flat) =
        (context.problem.targets.iter().all(|target| target.weights.are_known), context.problem.flat_squares());
    // What one standard error of a parameter does to the RMS of the residuals.
    let effect =
        |at: &Measured| ((at.level.squares + at.level.noise).max(f64::from(are_known)).max(1e-8 * flat) / count).sqrt();
    let mut variances: Vec<f64> = subjects.iter().map(|(_, at)| at.variance).collect();
    let (mut clouds, mut estimates, mut walled) = (Vec::new(), Vec::new(), vec![false; subjects.len()]);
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
        for (index, trials) in evaluate_each(context, sets, 2, repetitions).await?.into_iter().enumerate() {
            let ((descent, at), cloud) = (&mut subjects[index], &clouds[index]);
            let jacobian = cloud.jacobian(&cloud.changes((&descent.centre, &at.trial()), &trials));
            descent.curvature = jacobian.tr_mul(&jacobian).as_slice().into();
            estimates[index].push(jacobian);
            walled[index] = trials.iter().any(Option::is_none);
            // The centre may be quiet where its surroundings are not.
            let noise: f64 = trials.iter().flatten().map(|trial| trial.level.noise / trials.len() as f64).sum();
            variances[index] = if at.variance > 0.0 { at.variance } else { noise * repetitions as f64 };
        }
    }
    let finish = |index: usize| {
        let slopes = denoised(&clouds[index], &estimates[index], rounding(&context.problem, subjects[index].1));
        Jacobian { slopes: slopes * count.sqrt(), is_walled: walled[index] }
    };
    Ok((0..subjects.len()).map(finish).collect())
}

/// The mean of independent estimates, without the coordinates and then the directions in which they disagree.
fn denoised(cloud: &Cloud, estimates: &[DMatrix<f64>], rounding: f64) -> DMatrix<f64> {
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
    let floor = CLEAR_OF_NOISE * noise + rounding + 1e-9 * shape.eigenvalues.max();
    shape.eigenvalues.apply(|square| *square = f64::from(*square > floor));
    cloud.jacobian(&(signal * shape.recompose())) * kept
}
