//! The density that trajectories move in, and their state.

use nalgebra::DMatrix;

use crate::fit::posterior::emulation::Guide;

/// A trajectory that bounces more often in one step ends in NaN.
pub(super) const MOST_BOUNCES: usize = 50;

/// The prior times a power of the likelihood, as a guide has that.
pub struct Landscape<'a> {
    pub guide: Guide<'a>,
    pub power: f64,
    /// For each parameter: a place, and the slope and the curvature of the prior's logarithm there.
    pub priors: Vec<[f64; 3]>,
    /// The bounds of each.
    pub ends: Vec<[f64; 2]>,
    /// The inverse of the mass.
    pub covariance: DMatrix<f64>,
}

#[derive(Clone, Debug)]
pub struct Trajectory {
    /// Each has a value for each parameter.
    pub point: Vec<f64>,
    pub velocity: Vec<f64>,
    /// The time of one step.
    pub step: f64,
    /// At its start and at its end, up to a constant.
    pub ln_densities: [f64; 2],
}
