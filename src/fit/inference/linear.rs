//! The errors of a fit's coordinates, where the model is taken as linear around them.
//!
//! With A = J'J, the least-squares point has the sandwich covariance A^-1 J'VJ A^-1 (White, Econometrica 48, 1980). To
//! that are added the width of the directions that the data leave open, and the search's own miss.

use std::sync::Arc;

use nalgebra::{DMatrix, DVector};

use super::absorbed::Absorbed;
use super::distributions::{SIGNIFICANCE, chi2_critical, median, mixture_critical};
use super::estimate::Estimate;
use super::noise::{NoiseModel, Runs};
use crate::error::Result;
use crate::fit::problem::Problem;
use crate::fit::search::Context;

/// A coordinate is adrift where the flat directions give it a standard error of this many units, and most of its
/// variance. Along a curved valley it may then go anywhere.
const ADRIFT: f64 = 0.015;

pub struct Inference {
    pub noise: Arc<NoiseModel>,
    pub absorbed: Absorbed,
    /// In units.
    pub covariance: DMatrix<f64>,
    /// Its parts from what the data leave open, and from the simulation.
    open: DMatrix<f64>,
    miss: DMatrix<f64>,
    pub is_adrift: Vec<bool>,
    /// The noise's variance as the parameters feel it, on average.
    pub inflation: f64,
}

/// The 95% interval of one combination of the coordinates.
#[derive(Clone, Debug)]
pub struct Spread {
    /// Its half-width, and that without the simulation's part.
    pub reach: f64,
    pub data_reach: f64,
    /// By how much the mean square rises at its ends.
    pub rise: f64,
    /// The simulation's variance over the data's.
    pub noise_ratio: f64,
    /// How the coordinates follow the combination along the floor of the valley, in units.
    pub path: DVector<f64>,
}

impl Inference {
    pub fn new(context: &Context, estimate: &Estimate, runs: &Runs) -> Result<Self> {
        let noise = NoiseModel::new(context, estimate, &Absorbed::new(&context.problem, estimate), runs)?;
        Ok(Self::with_noise(&context.problem, estimate, Arc::new(noise)))
    }

    /// For another fit of the same data.
    pub fn with_noise(problem: &Problem, estimate: &Estimate, noise: Arc<NoiseModel>) -> Self {
        let (absorbed, flat) = (Absorbed::new(problem, estimate), &estimate.jacobian.flat);
        let Absorbed { prior, unit, factor, followed, .. } = &absorbed;
        let (scatter, directions) = (noise.covariance_along(followed), followed.norm_squared());
        let pulled = *unit * factor * (prior * factor).transpose();
        let (open, miss) = (&pulled * pulled.transpose(), estimate.optimization_error());
        let covariance = factor * (&scatter / problem.count() as f64) * factor.transpose() + &open + &miss;
        let is_adrift = |at: usize| flat.row(at).norm_squared() > (ADRIFT * ADRIFT).max(0.25 * covariance[(at, at)]);
        let is_adrift = (0..covariance.nrows()).map(is_adrift).collect();
        let inflation = if directions > 1e-6 { scatter.trace() / directions } else { noise.plain_variance };
        Self { noise, absorbed, covariance, open, miss, is_adrift, inflation: inflation.max(f64::MIN_POSITIVE) }
    }

    /// For each column g of `gradients`, the direction u along which noise moves the combination g's.
    pub fn directions(&self, gradients: &DMatrix<f64>) -> DMatrix<f64> {
        &self.absorbed.followed * self.absorbed.factor.tr_mul(gradients)
    }

    /// For each column of `gradients`, which are by units.
    pub fn spreads(&self, gradients: &DMatrix<f64>) -> Vec<Spread> {
        let (directions, factor) = (self.directions(gradients), &self.absorbed.factor);
        let count = directions.nrows() as f64;
        let all = self.noise.variances(&directions) / count;
        let spread = |at: usize| {
            let (gradient, variances) = (gradients.column(at), all.column(at));
            let [open, miss] = [&self.open, &self.miss].map(|part| gradient.dot(&(part * gradient)).max(0.0));
            let critical = |added: f64| mixture_critical(variances.add_scalar(added).as_slice(), SIGNIFICANCE, 1.0);
            let (length, path) = (directions.column(at).norm_squared(), factor * factor.tr_mul(&gradient));
            let usual = chi2_critical(SIGNIFICANCE, 1.0) * self.inflation / count;
            Spread {
                reach: critical(open + miss).sqrt(),
                data_reach: critical(open).sqrt(),
                rise: if length > 1e-6 * gradient.dot(&path) { critical(0.0) / length } else { usual },
                noise_ratio: if miss > 0.0 { miss / (median(variances.as_slice()) + open) } else { 0.0 },
                path: &path / gradient.dot(&path).max(f64::MIN_POSITIVE),
            }
        };
        (0..gradients.ncols()).map(spread).collect()
    }

    /// One for each coordinate.
    pub fn own_spreads(&self) -> Vec<Spread> {
        self.spreads(&DMatrix::identity(self.covariance.nrows(), self.covariance.nrows()))
    }

    pub fn standard_error(&self, coordinate: usize) -> f64 {
        self.covariance[(coordinate, coordinate)].max(0.0).sqrt()
    }
}
