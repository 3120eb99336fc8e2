//! The options of single methods, for an optimizer and for a fit.

use strum::VariantArray;

use super::boundary::{Versioned, guarded, nonzero, variant};
use crate::error::{Result, Status};
use crate::optimize::{Crossover, GeneticOptions, Mutation, Neighborhood, Selection, SwarmOptions, Variant};

/// Each move is v = constriction * (inertia * v + self_weight * r1 * (own best - x) + social_weight * r2 * (best - x)).
/// NaN, or 0 in an integer, leaves a field to the variant.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_swarm_options {
    pub size: usize,
    /// A swarmfit_variant. 0 leaves it to the solver.
    pub variant: i32,
    /// A swarmfit_neighborhood.
    pub neighborhood: i32,
    pub min_neighbors_fraction: f64,
    pub constriction: f64,
    /// At the first move and at the last, or after `inertia_iterations`; linear in between.
    pub inertia: [f64; 2],
    pub inertia_iterations: u64,
    /// In place of `inertia`: the ends between which it adapts.
    pub inertia_range: [f64; 2],
    pub self_weight: f64,
    pub social_weight: f64,
    /// As a share of each parameter's starting range.
    pub velocity_limit: f64,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers.
unsafe impl Versioned for swarmfit_swarm_options {}

const SWARM_DEFAULTS: swarmfit_swarm_options = swarmfit_swarm_options {
    size: size_of::<swarmfit_swarm_options>(),
    variant: 0,
    neighborhood: 0,
    min_neighbors_fraction: f64::NAN,
    constriction: f64::NAN,
    inertia: [f64::NAN; 2],
    inertia_iterations: 0,
    inertia_range: [f64::NAN; 2],
    self_weight: f64::NAN,
    social_weight: f64::NAN,
    velocity_limit: f64::NAN,
};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_swarm_options_init(options: *mut swarmfit_swarm_options, size: usize) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe { SWARM_DEFAULTS.write_to(options, size, "options") })
}

/// # Safety
/// The pointer must follow the header's rules.
pub unsafe fn read_swarm(options: *const swarmfit_swarm_options, usual: Variant) -> Result<SwarmOptions> {
    // SAFETY: the caller's promise.
    let given = unsafe { SWARM_DEFAULTS.overlaid_with(options) }?;
    let number = |value: f64| Some(value).filter(|value| !value.is_nan());
    let pair = |ends: [f64; 2]| Some(ends).filter(|ends| !ends.iter().all(|end| end.is_nan()));
    let neighborhoods = [None, Some(Neighborhood::Adaptive), Some(Neighborhood::Global), Some(Neighborhood::Ring)];
    Ok(SwarmOptions {
        variant: variant(
            given.variant,
            &[usual, Variant::Adaptive, Variant::Constricted, Variant::Rotating],
            "variant",
        )?,
        neighborhood: variant(given.neighborhood, &neighborhoods, "neighborhood")?,
        min_neighbors_fraction: number(given.min_neighbors_fraction),
        constriction: number(given.constriction),
        inertia: pair(given.inertia),
        inertia_moves: nonzero(given.inertia_iterations),
        inertia_range: pair(given.inertia_range),
        self_weight: number(given.self_weight),
        social_weight: number(given.social_weight),
        velocity_limit: number(given.velocity_limit),
    })
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_ga_options {
    pub size: usize,
    /// A negative count gives a twentieth of the population.
    pub elite_count: i64,
    pub crossover_fraction: f64,
    /// A swarmfit_selection, a swarmfit_crossover and a swarmfit_mutation.
    pub selection: i32,
    pub crossover: i32,
    pub mutation: i32,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers.
unsafe impl Versioned for swarmfit_ga_options {}

fn ga_defaults() -> swarmfit_ga_options {
    let GeneticOptions { crossover_fraction, selection, crossover, mutation, .. } = GeneticOptions::default();
    swarmfit_ga_options {
        size: size_of::<swarmfit_ga_options>(),
        elite_count: -1,
        crossover_fraction,
        selection: selection as i32,
        crossover: crossover as i32,
        mutation: mutation as i32,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_ga_options_init(options: *mut swarmfit_ga_options, size: usize) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe { ga_defaults().write_to(options, size, "options") })
}

/// # Safety
/// The pointer must follow the header's rules.
pub unsafe fn read_ga(options: *const swarmfit_ga_options) -> Result<GeneticOptions> {
    // SAFETY: the caller's promise.
    let given = unsafe { ga_defaults().overlaid_with(options) }?;
    Ok(GeneticOptions {
        elite_count: given.elite_count.try_into().ok(),
        crossover_fraction: given.crossover_fraction,
        selection: variant(given.selection, Selection::VARIANTS, "selection")?,
        crossover: variant(given.crossover, Crossover::VARIANTS, "crossover")?,
        mutation: variant(given.mutation, Mutation::VARIANTS, "mutation")?,
    })
}
