//! The particle swarm alone, for any objective.

use std::ptr::null;

use super::boundary::{Versioned, array, borrow, borrow_mut, guarded, hand_over, optional_array, take_back};
use crate::error::Status;
use crate::optimize::{Axis, SearchSpace, Swarm, SwarmSettings};

/// Each move is v = constriction * (inertia * v + self_weight * r1 * (own best - x) + social_weight * r2 * (best - x)).
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_swarm_options {
    pub size: usize,
    /// 0 gives the default, which in a fit suits the problem and the device.
    pub swarm_size: u64,
    /// Times that the whole swarm is evaluated. 0 gives the default likewise.
    pub iterations: u64,
    pub constriction: f64,
    /// The inertia falls linearly from the first move to the last.
    pub first_inertia: f64,
    pub last_inertia: f64,
    pub self_weight: f64,
    pub social_weight: f64,
    /// As a share of each parameter's range.
    pub velocity_limit: f64,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers.
unsafe impl Versioned for swarmfit_swarm_options {}

impl Default for swarmfit_swarm_options {
    fn default() -> Self {
        let SwarmSettings {
            constriction,
            inertia: [first_inertia, last_inertia],
            self_weight,
            social_weight,
            velocity_limit,
            ..
        } = SwarmSettings::default();
        Self {
            size: size_of::<Self>(),
            swarm_size: 0,
            iterations: 0,
            constriction,
            first_inertia,
            last_inertia,
            self_weight,
            social_weight,
            velocity_limit,
        }
    }
}

impl swarmfit_swarm_options {
    pub(super) fn settings(self) -> SwarmSettings {
        let Self {
            swarm_size,
            iterations,
            constriction,
            first_inertia,
            last_inertia,
            self_weight,
            social_weight,
            velocity_limit,
            ..
        } = self;
        let defaults = SwarmSettings::default();
        SwarmSettings {
            size: if swarm_size == 0 { defaults.size } else { swarm_size },
            iterations: if iterations == 0 { defaults.iterations } else { iterations },
            constriction,
            inertia: [first_inertia, last_inertia],
            self_weight,
            social_weight,
            velocity_limit,
        }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_swarm_options_init(options: *mut swarmfit_swarm_options, size: usize) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe { swarmfit_swarm_options::default().write_to(options, size, "options") })
}

/// A search: ask for points, evaluate them, tell their costs, and repeat.
pub struct swarmfit_swarm(Swarm);

/// Bounds must be finite, and equal ones fix a parameter. `log10` is NULL, or nonzero for each
/// parameter that is to be searched on a logarithmic scale.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_swarm_new(
    lower: *const f64,
    upper: *const f64,
    log10: *const u8,
    parameters: u64,
    seed: u64,
    options: *const swarmfit_swarm_options,
    swarm: *mut *mut swarmfit_swarm,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        hand_over(swarm, "swarm", || {
            let (lower, upper) = (array(lower, parameters, "lower")?, array(upper, parameters, "upper")?);
            let log10 = optional_array(log10, parameters, "log10")?;
            let axis = |index: usize| Axis {
                lower: lower[index],
                upper: upper[index],
                log10: log10.is_some_and(|flags| flags[index] != 0),
            };
            let space =
                SearchSpace::new((0..lower.len()).map(axis).collect(), |index| format!("parameter {}", index + 1))?;
            Swarm::new(space, swarmfit_swarm_options::default().overlaid_with(options)?.settings(), seed)
                .map(swarmfit_swarm)
        })
    })
}

/// Gives the points to evaluate, end to end, until the next tell. `particles` is 0 at the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_swarm_ask(
    swarm: *const swarmfit_swarm,
    points: *mut *const f64,
    particles: *mut u64,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        let (swarm, points, particles) =
            (&borrow(swarm, "swarm")?.0, borrow_mut(points, "points")?, borrow_mut(particles, "particles")?);
        (*points, *particles) = swarm.ask().map_or((null(), 0), |points| (points.as_ptr(), swarm.settings().size));
        Ok(())
    })
}

/// Takes a cost for each point. NaN ranks last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_swarm_tell(swarm: *mut swarmfit_swarm, costs: *const f64, particles: u64) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe { borrow_mut(swarm, "swarm")?.0.tell(array(costs, particles, "costs")?) })
}

/// Writes the best point so far and its cost: NaN and infinity while there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_swarm_best(swarm: *const swarmfit_swarm, point: *mut f64, cost: *mut f64) -> Status {
    // SAFETY: the header's rules; `point` has room for the swarm's parameters.
    guarded(|| unsafe {
        let (swarm, cost) = (&borrow(swarm, "swarm")?.0, borrow_mut(cost, "cost")?);
        borrow(point, "point")?;
        let best = swarm.best_point().unwrap_or_else(|| vec![f64::NAN; swarm.space().axes().len()]);
        point.copy_from_nonoverlapping(best.as_ptr(), best.len());
        *cost = swarm.best_cost();
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_swarm_free(swarm: *mut swarmfit_swarm) -> Status {
    // SAFETY: the header's rules.
    unsafe { take_back(swarm) }
}
