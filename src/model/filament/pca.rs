//! Steady force against pCa, and force as a share of that at one pCa. Neither needs a simulation.

use super::Filament;
use super::protocol::calcium_at;
use super::rates::{PARAMETER_COUNT, Point};
use super::steady::SteadyState;
use crate::backend::{Interrupt, interrupted};
use crate::error::Result;
use crate::model::{Failure, Simulation};

/// Some tens of ms of work.
const VALUES_BETWEEN_POLLS: usize = 1 << 15;

impl Filament {
    pub(super) fn force_at(&self, point: &Point, calcium: f64) -> Option<f64> {
        SteadyState::new(point, calcium, self.settings.units).map(|state| state.force(self.settings.units))
    }

    pub(super) fn fill_steady_forces(
        &self,
        points: &[f64],
        interrupt: Interrupt,
        simulation: &mut Simulation,
    ) -> Result<()> {
        let levels: Vec<f64> = self.settings.pca.iter().copied().map(calcium_at).collect();
        simulation.variance.fill(0.0);
        for (set, point) in points.chunks(PARAMETER_COUNT).map(Point::new).enumerate() {
            if (set + 1).is_multiple_of(VALUES_BETWEEN_POLLS.div_ceil(levels.len())) && interrupt() {
                return Err(interrupted());
            }
            let mut forces = simulation.mean[set * levels.len()..].iter_mut().zip(&levels);
            match forces.try_for_each(|(force, &level)| self.force_at(&point, level).map(|found| *force = found)) {
                Some(()) => simulation.events[set] = 0.0,
                None => simulation.failures[set] = Failure::NoSteadyState,
            }
        }
        Ok(())
    }

    /// Divides each parameter set's force by its steady force at this pCa.
    pub(super) fn normalize(&self, points: &[f64], pca: f64, simulation: &mut Simulation) {
        let (calcium, outputs) = (calcium_at(pca), simulation.outputs);
        for (set, point) in points.chunks(PARAMETER_COUNT).map(Point::new).enumerate() {
            if simulation.failures[set] != Failure::None {
                continue;
            }
            let Some(reference) = self.force_at(&point, calcium).filter(|force| (force * force).is_normal()) else {
                (simulation.failures[set], simulation.events[set]) = (Failure::NoReferenceForce, f64::NAN);
                continue;
            };
            simulation.mean[set * outputs..][..outputs].iter_mut().for_each(|mean| *mean /= reference);
            let variances = &mut simulation.variance[set * outputs..][..outputs];
            variances.iter_mut().for_each(|variance| *variance /= reference * reference);
        }
    }
}
