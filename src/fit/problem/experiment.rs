//! One measurement, with the model that is to explain it.

use super::nuisance::{Nuisance, Nuisances};
use crate::model::Model;

/// The measurement's errors.
#[derive(Clone, Debug, PartialEq)]
pub enum Sigma {
    Unknown,
    /// Standard deviations: one for all values, or one for each.
    Each(Vec<f64>),
    /// Of all values, row after row.
    Covariance(Vec<f64>),
}

impl Sigma {
    /// The standard deviation of each of `count` values, or NaN where none is known.
    pub fn of_each(&self, count: usize) -> Vec<f64> {
        let at = |index: usize| match self {
            Self::Unknown => f64::NAN,
            Self::Each(each) => each[index % each.len()],
            Self::Covariance(all) => all[index * (count + 1)].max(0.0).sqrt(),
        };
        (0..count).map(at).collect()
    }
}

/// How many runs of the model the data are the mean of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Realizations {
    /// The residuals are to tell.
    Inferred,
    /// It may be infinite.
    Given(f64),
}

#[derive(Clone, Debug)]
pub struct Experiment {
    pub model: Model,
    /// A value for each of the model's outputs, one channel after another. NaN is a missing one.
    pub data: Vec<f64>,
    pub sigma: Sigma,
    pub realizations: Realizations,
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
            // A muscle has millions of filaments.
            realizations: if model.may_be_seen_in_single_runs() {
                Realizations::Inferred
            } else {
                Realizations::Given(f64::INFINITY)
            },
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

    /// Whether the data may scatter as the model's own runs do.
    pub fn may_have_run_noise(&self) -> bool {
        self.model.has_repetitions() && self.realizations != Realizations::Given(f64::INFINITY)
    }

    pub fn nuisances(&self) -> Nuisances<Nuisance> {
        Nuisances { scale: self.scale, offset: self.offset, delay: self.delay }
    }
}
