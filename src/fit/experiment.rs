//! One measurement, with the model that is to explain it.

use crate::model::Model;

/// A scale, an offset or a delay.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Nuisance {
    Fixed(f64),
    /// Any scale from 0, any offset, or a delay within a quarter of the data's duration.
    Fit,
    Within(f64, f64),
    /// As `Fit`, with one value for all the experiments that say so.
    Shared,
}

/// The measurement's errors.
#[derive(Clone, Debug, PartialEq)]
pub enum Sigma {
    Unknown,
    /// Standard deviations: one for all values, or one for each.
    Each(Vec<f64>),
    /// Of all values, row after row.
    Covariance(Vec<f64>),
}

#[derive(Clone, Debug)]
pub struct Experiment {
    pub model: Model,
    /// A value for each of the model's outputs, one channel after another. NaN is a missing one.
    pub data: Vec<f64>,
    pub sigma: Sigma,
    pub scale: Nuisance,
    pub offset: Nuisance,
    pub delay: Nuisance,
    /// Empty for no group.
    pub group: String,
    /// The beats or preparations whose mean the data are, end to end.
    pub replicates: Vec<f64>,
}

impl Experiment {
    pub fn new(model: Model, data: Vec<f64>) -> Self {
        Self {
            model,
            data,
            sigma: Sigma::Unknown,
            scale: Nuisance::Fixed(1.0),
            offset: Nuisance::Fixed(0.0),
            delay: Nuisance::Fixed(0.0),
            group: String::new(),
            replicates: Vec::new(),
        }
    }

    pub(super) fn nuisances(&self) -> [Nuisance; 3] {
        [self.scale, self.offset, self.delay]
    }
}
