//! Hamiltonian proposals (Neal, Handbook of Markov Chain Monte Carlo, 2011), which follow a thin, curved ridge far better
//! than a random walk. An emulator gives the slopes. They move only the parameters, and bounce off the bounds.

use nalgebra::{DMatrix, DVector, SymmetricEigen};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::emulation::Guide;
use super::leapfrog::{Landscape, Trajectory, integrate};
use super::mixture::Mixture;
use super::space::{Random, Space};
use super::weights::{in_chunks, in_random_chunks, quantile};
use crate::backend::cpu::Executor;
use crate::error::Result;
use crate::fit::search::Context;
use crate::interrupt::is_pending;

/// A trajectory's length in standard deviations, and its fewest and most steps.
const LENGTH: f64 = 2.5;
const STEPS: [usize; 2] = [4, 200];
/// Each particle's step is from the first to 1 times the common one, since the ridge's width varies.
const SHORTEST: f64 = 0.3;
/// The mass rests on the slopes at every so many particles. A slope counts as no steeper than this share of them are.
const FOR_THE_SLOPES: usize = 4;
const USUAL_SLOPES: f64 = 0.9;

pub struct Dynamics<'a> {
    landscape: Landscape<'a>,
    /// The Cholesky factor of its covariance.
    factor: DMatrix<f64>,
}

pub struct Proposal {
    pub point: Vec<f64>,
    /// The fall of the kinetic energy, which joins the ratio of the densities.
    pub ln_factor: f64,
    /// The chance of acceptance if the guide were right. It shows whether the steps are too long.
    pub ideal_chance: f64,
}

/// The leapfrog steps of a trajectory, where each is at most `step` standard deviations long.
pub fn steps_for(step: f64, most: usize) -> usize {
    ((LENGTH / (step * SHORTEST.sqrt())) as usize).min(most).clamp(STEPS[0], STEPS[1])
}

/// A covariance of the same volume as F F', for a cloud that has these slopes of its log density, one after another.
///
/// Where a ridge bends, the cloud is wide but its walls are steep, and they alone would limit all steps. So this is the
/// geometric mean of F F' and of the inverse of the slopes' second moment (Seyboldt, Carlson and Carpenter, 2026).
/// For a normal cloud the two are the same.
fn balanced(factor: &DMatrix<f64>, slopes: &[f64]) -> Option<DMatrix<f64>> {
    let size = factor.nrows();
    let mut own = factor.tr_mul(&DMatrix::from_column_slice(size, slopes.len() / size, slopes));
    let most = quantile(own.column_iter().map(|one| one.norm()), USUAL_SLOPES);
    own.column_iter_mut().for_each(|mut one| one *= (most / one.norm()).min(1.0));
    let moment = Some(&own * own.transpose() / own.ncols() as f64).filter(|moment| moment.sum().is_finite())?;
    let SymmetricEigen { eigenvectors, eigenvalues } = SymmetricEigen::try_new(moment, 1e-9, 100 * size)?;
    // Bounds can confine a cloud where it has no slope.
    let ln_values = eigenvalues.map(|value| value.max(1.0).ln());
    let widths = ln_values.map(|own| ((ln_values.mean() - own) / 4.0).exp());
    let root = factor * eigenvectors * DMatrix::from_diagonal(&widths);
    Some(&root * root.transpose())
}

impl<'a> Dynamics<'a> {
    /// The mass follows the mixture's components.
    pub fn new(guide: Guide<'a>, space: &Space, mixture: &Mixture, power: f64) -> Option<Self> {
        let size = space.slots.len();
        let mut covariance = DMatrix::zeros(size, size);
        for one in &mixture.components {
            let factor = one.factor().view((0, 0), (size, size)).into_owned();
            covariance += one.weight * &factor * factor.transpose();
        }
        let mean = |at: usize| mixture.components.iter().map(|one| one.weight * one.mean[at]).sum();
        let priors =
            (0..size).map(|at| space.coordinates[at].parabola(mean(at), covariance[(at, at)].sqrt())).collect();
        let ends = space.coordinates[..size].iter().map(|own| own.ends).collect();
        let factor = covariance.clone().cholesky()?.unpack();
        Some(Self { landscape: Landscape { guide, power, priors, ends, covariance }, factor })
    }

    /// Lets the mass allow for the slopes at these points too.
    pub fn balance(&mut self, context: &Context, points: &[&[f64]]) -> Result<()> {
        let some = Vec::from_iter(points.iter().step_by(FOR_THE_SLOPES).map(|point| &point[..self.factor.nrows()]));
        let slopes = in_chunks(context, &some, |_, own| self.landscape.slopes_at(&own.concat()))?;
        if let Some(found) = balanced(&self.factor, &slopes).and_then(DMatrix::cholesky) {
            self.factor = found.unpack();
            self.landscape.covariance = &self.factor * self.factor.transpose();
        }
        Ok(())
    }

    fn kinetic_energy(&self, velocity: &[f64]) -> f64 {
        let own = self.factor.solve_lower_triangular(&DVector::from_column_slice(velocity));
        own.map_or(f64::NAN, |own| own.norm_squared() / 2.0)
    }

    /// A trajectory from each, with a fresh velocity and a step of at most `step` standard deviations.
    fn trajectories(&self, starts: &[&[f64]], step: f64, random: &mut Random) -> Vec<Trajectory> {
        let size = self.factor.nrows();
        let normals = DMatrix::from_fn(size, starts.len(), |_, _| random.sample::<f64, _>(StandardNormal));
        let trajectory = |(start, velocity): (&&[f64], &[f64])| Trajectory {
            point: start[..size].into(),
            velocity: velocity.into(),
            step: step * SHORTEST.powf(random.random()),
            ln_densities: [f64::NAN; 2],
        };
        starts.iter().zip((&self.factor * normals).as_slice().chunks(size)).map(trajectory).collect()
    }

    /// By so many leapfrog steps, of at most `step` standard deviations.
    pub fn propose(&self, context: &Context, starts: &[&[f64]], (steps, step): (usize, f64)) -> Result<Vec<Proposal>> {
        let with_energy = |one: Trajectory| (self.kinetic_energy(&one.velocity), one);
        let all = in_random_chunks(context, starts, |some, random| {
            Ok(self.trajectories(some, step, random).into_iter().map(with_energy).collect())
        })?;
        let (energies, mut trajectories): (Vec<f64>, Vec<Trajectory>) = all.into_iter().unzip();
        let executor = Executor::new(&context.evaluator.launch, &is_pending)?;
        integrate(&self.landscape, &mut trajectories, steps, (context.evaluator.backend, executor))?;
        let proposal = |((one, energy), start): ((Trajectory, f64), &&[f64])| {
            let ln_factor = energy - self.kinetic_energy(&one.velocity);
            let ideal_chance = (ln_factor + one.ln_densities[1] - one.ln_densities[0]).exp();
            let point = [&one.point, &start[one.point.len()..]].concat();
            Proposal { point, ln_factor, ideal_chance: if ideal_chance.is_nan() { 0.0 } else { ideal_chance.min(1.0) } }
        };
        Ok(trajectories.into_iter().zip(energies).zip(starts).map(proposal).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mass_is_the_geometric_mean_of_the_spread_and_the_slopes() {
        // In the cloud's own units the slopes' second moments are 81 and 1. All are equally steep, so none is cut.
        let factor = DMatrix::from_row_slice(2, 2, &[2.0, 0.0, 1.0, 3.0]);
        let slopes = factor.transpose().try_inverse().unwrap() * DMatrix::from_row_slice(2, 2, &[9.0, 9.0, 1.0, -1.0]);
        let expected = &factor * DMatrix::from_row_slice(2, 2, &[1.0 / 3.0, 0.0, 0.0, 3.0]) * factor.transpose();
        assert!((balanced(&factor, slopes.as_slice()).unwrap() - expected).norm() < 1e-9);
        assert!((balanced(&factor, &[0.0; 4]).unwrap() - &factor * factor.transpose()).norm() < 1e-9);
        assert!(balanced(&factor, &[f64::NAN; 4]).is_none());
    }
}
