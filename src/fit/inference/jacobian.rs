//! The Jacobian at a fit's best point, without what cannot be told from noise.

use nalgebra::{DMatrix, DVector, SymmetricEigen};

use crate::error::Result;
use crate::fit::evaluate::Point;
use crate::fit::objective::Trial;
use crate::fit::search::cloud::{Cloud, inverse_of_axes};
use crate::fit::search::{Context, Descent};

/// A direction counts only where its squared slope is this many times its noise's. Noise that passed for slope would
/// make a parameter look determined.
const CLEAR_OF_NOISE: f64 = 10.0;
/// The same for the slope along one coordinate. Noise there would tie the others to a parameter that does nothing.
const COLUMN_CLEAR_OF_NOISE: f64 = 5.0;
/// A squared sag counts by as much as it exceeds this many times its noise's.
const SAG_CLEAR_OF_NOISE: f64 = 3.0;
/// A Jacobian is the mean of this many estimates, whose disagreement is its noise.
pub const COPIES: usize = 4;
/// Without randomness the estimates differ in width. They then disagree where a model is rough or rounds.
const WIDTHS: [f64; COPIES] = [1.0, 0.7, 1.4, 0.5];

/// All is of the scaled residuals, by units.
#[derive(Clone)]
pub struct Jacobian {
    pub slopes: DMatrix<f64>,
    /// Orthonormal columns for the directions that have no slope.
    pub flat: DMatrix<f64>,
    /// The most slope that the noise could hide in those.
    pub hidden_slope: f64,
    /// Whether points of its cloud failed.
    pub is_walled: bool,
}

/// Clouds of one shape around a centre that moves little.
pub struct Survey {
    /// The descent as it was when it gave the shape.
    shape: Descent,
    pub reach: f64,
    widest: f64,
    axes: DMatrix<f64>,
    inverse_axes: DMatrix<f64>,
    /// Independent estimates, and the repetitions of a point that each has had in all.
    copies: Vec<DMatrix<f64>>,
    repetitions: f64,
    is_walled: bool,
}

/// The clouds of one pass, and their trials.
pub struct Pass(Vec<(Cloud, Vec<Option<Trial>>)>, u64);

impl Pass {
    /// The mean variance of one repetition.
    pub fn variance(&self) -> f64 {
        let noises: Vec<f64> =
            self.0.iter().flat_map(|(_, trials)| trials).flatten().map(|trial| trial.loss.noise).collect();
        noises.iter().sum::<f64>() / noises.len().max(1) as f64 * self.1 as f64
    }

    /// The most that the model bends across a pair, as an RMS of the residuals. `noise` is the centre's mean square.
    pub fn sag(&self, centre: &DVector<f64>, noise: f64) -> f64 {
        let sum = self.0.iter().map(|(cloud, trials)| cloud.sags(centre, trials)).reduce(|sum, own| sum + own);
        let largest = sum.map_or(0.0, |sum| sum.column_iter().map(|sag| sag.norm()).fold(0.0, f64::max));
        let noise = noise + self.variance() / (COPIES as u64 * self.1) as f64;
        ((largest / COPIES as f64).powi(2) - SAG_CLEAR_OF_NOISE * noise).max(0.0).sqrt()
    }

    /// A pair may straddle a narrow feature, and show no slope since both its points miss it. If they change the
    /// residuals alike by more than `most`, this gives a half-width at which they would change them by about `reach`.
    pub fn narrower(&self, centre: &DVector<f64>, most: f64, reach: f64) -> Option<f64> {
        let of_copy = |(cloud, trials): &(Cloud, Vec<Option<Trial>>)| {
            let bends = cloud.bends(centre, trials).into_iter();
            let straddling = bends.filter(|bend| bend.alike > most.max(bend.opposite / 2.0));
            straddling.map(|bend| bend.axis * reach / bend.alike).fold(f64::INFINITY, f64::min)
        };
        Some(self.0.iter().map(of_copy).fold(0.0, f64::max)).filter(|width| width.is_finite())
    }
}

impl Survey {
    /// `reach` and `widest` are those of `Cloud::new`.
    pub fn new(descent: &Descent, reach: f64, widest: f64) -> Self {
        let (axes, inverse_axes) = (DMatrix::zeros(0, 0), DMatrix::zeros(0, 0));
        Self {
            shape: descent.clone(),
            reach,
            widest,
            axes,
            inverse_axes,
            copies: Vec::new(),
            repetitions: 0.0,
            is_walled: false,
        }
    }

    /// Whether a point lies within the cloud as it first was.
    pub fn covers(&self, centre: &[f64]) -> bool {
        self.copies.is_empty()
            || (&self.inverse_axes * self.shape.step_between(&self.shape.centre, centre)).norm() < 1.0
    }

    pub async fn simulate(&self, context: &Context, centre: &[f64], repetitions: u64) -> Result<Pass> {
        let widths = if context.is_deterministic() { WIDTHS } else { [1.0; COPIES] };
        let clouds = widths
            .map(|width| Cloud::new(&context.problem, &self.shape, centre, width * self.reach, width * self.widest));
        let lists: Vec<&[Point]> = clouds.iter().map(|cloud| &cloud.points[..]).collect();
        let trials = context.evaluator.evaluate_each(lists, 2, repetitions).await?;
        Ok(Pass(clouds.into_iter().zip(trials).collect(), repetitions))
    }

    /// `residuals` are the centre's.
    pub fn add(&mut self, Pass(clouds, repetitions): Pass, residuals: &DVector<f64>) {
        self.repetitions += repetitions as f64;
        let fresh = clouds.iter().map(|(cloud, trials)| cloud.jacobian(residuals, trials));
        if self.copies.is_empty() {
            (self.copies, self.axes) = (fresh.collect(), clouds[0].0.axes());
            self.inverse_axes = inverse_of_axes(&self.axes);
        } else {
            let share = repetitions as f64 / self.repetitions;
            self.copies.iter_mut().zip(fresh).for_each(|(old, new)| *old += (new - &*old) * share);
        }
        self.is_walled = clouds.iter().flat_map(|(_, trials)| trials).any(Option::is_none);
    }

    pub fn mean(&self) -> DMatrix<f64> {
        self.copies[1..].iter().fold(self.copies[0].clone(), |sum, one| sum + one) / COPIES as f64
    }

    /// The sum of their squares is the variance of the mean.
    pub fn errors(&self) -> Vec<DMatrix<f64>> {
        let mean = self.mean();
        self.copies.iter().map(|one| (one - &mean) / ((COPIES * (COPIES - 1)) as f64).sqrt()).collect()
    }

    /// The mean, without the coordinates and then the directions in which the estimates disagree. `rounding` is the RMS
    /// of the residuals' rounding errors, which may be the same in all.
    pub fn jacobian(&self, rounding: f64) -> Jacobian {
        let (mut mean, mut errors, size) = (self.mean(), self.errors(), self.axes.ncols());
        let mut kept = DMatrix::identity(size, size);
        for column in 0..size {
            let noise: f64 = errors.iter().map(|error| error.column(column).norm_squared()).sum();
            if mean.column(column).norm_squared() <= COLUMN_CLEAR_OF_NOISE * noise {
                [&mut mean, &mut kept]
                    .into_iter()
                    .chain(&mut errors)
                    .for_each(|matrix| matrix.column_mut(column).fill(0.0));
            }
        }
        let signal = &mean * &self.axes;
        let noise_of = |errors: &[DMatrix<f64>]| {
            errors.iter().map(|error| (error * &self.axes).norm_squared()).sum::<f64>() / size as f64
        };
        let shape = SymmetricEigen::new(signal.tr_mul(&signal));
        let floor = CLEAR_OF_NOISE * (noise_of(&errors) + rounding.powi(2)) + 1e-14 * shape.eigenvalues.max();
        let (clear, lost): (Vec<usize>, Vec<usize>) = (0..size).partition(|&at| shape.eigenvalues[at] > floor);
        let [clear, lost] = [clear, lost].map(|chosen| shape.eigenvectors.select_columns(&chosen));
        let flat = &self.axes * lost;
        let shortest = flat.column_iter().map(|direction| direction.norm()).fold(f64::INFINITY, f64::min);
        Jacobian {
            slopes: signal * &clear * clear.transpose() * &self.inverse_axes * kept,
            flat: if flat.is_empty() { flat } else { flat.qr().q() },
            hidden_slope: (CLEAR_OF_NOISE * noise_of(&self.errors())).sqrt() / shortest,
            is_walled: self.is_walled,
        }
    }
}

impl Jacobian {
    /// Of a problem in which nothing is free.
    pub fn empty(rows: usize) -> Self {
        Self { slopes: DMatrix::zeros(rows, 0), flat: DMatrix::zeros(0, 0), hidden_slope: 0.0, is_walled: false }
    }
}
