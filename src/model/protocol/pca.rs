//! Steady force against pCa, and force as a share of that at one pCa. Neither needs a simulation.

use super::kind::calcium_at;
use crate::backend::interrupted;
use crate::error::Result;
use crate::model::base::{Batch, Failure, Run, Simulation};
use crate::model::simulator::Muscle;

/// Some tens of ms of work.
const VALUES_BETWEEN_POLLS: usize = 1 << 15;
/// A steady force takes about as long as this many random words.
pub const WORK_A_VALUE: f64 = 100.0;

pub fn fill_steady_forces(
    muscle: &dyn Muscle,
    batch: &Batch,
    pca: &[f64],
    run: &Run,
    simulation: &mut Simulation,
) -> Result<()> {
    let levels: Vec<f64> = pca.iter().copied().map(calcium_at).collect();
    simulation.variance.fill(0.0);
    for (set, point) in batch.each_point().enumerate() {
        if (set + 1).is_multiple_of(VALUES_BETWEEN_POLLS.div_ceil(levels.len())) && (run.interrupt)() {
            return Err(interrupted());
        }
        let mut forces = simulation.mean[set * levels.len()..].iter_mut().zip(&levels);
        match forces.try_for_each(|(force, &level)| muscle.steady_force(point, level).map(|found| *force = found)) {
            Some(()) => simulation.events[set] = 0.0,
            None => simulation.failures[set] = Failure::NoSteadyState,
        }
    }
    Ok(())
}

/// Divides each parameter set's force by its steady force at this pCa.
pub fn normalize(muscle: &dyn Muscle, batch: &Batch, pca: f64, simulation: &mut Simulation) {
    let (calcium, outputs) = (calcium_at(pca), simulation.outputs);
    for (set, point) in batch.each_point().enumerate() {
        if simulation.failures[set] != Failure::None {
            continue;
        }
        let Some(reference) = muscle.steady_force(point, calcium).filter(|force| (force * force).is_normal()) else {
            (simulation.failures[set], simulation.events[set]) = (Failure::NoReferenceForce, f64::NAN);
            continue;
        };
        simulation.mean[set * outputs..][..outputs].iter_mut().for_each(|mean| *mean /= reference);
        let variances = &mut simulation.variance[set * outputs..][..outputs];
        variances.iter_mut().for_each(|variance| *variance /= reference * reference);
    }
}
