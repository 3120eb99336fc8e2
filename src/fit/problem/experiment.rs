//! One measurement, with the model that is to explain it.

use strum::{IntoStaticStr, VariantArray};

use super::nuisance::{Nuisance, Nuisances};
use crate::model::Model;
use crate::named::Named;

/// How each value of the data scatters about its prediction.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Noise {
    Normal = 0,
    /// The logarithm is normal, and the prediction is the median.
    Lognormal = 1,
    /// Student's t, for data with outliers.
    Student = 2,
    Poisson = 3,
    /// The negative binomial, for counts that scatter more than Poisson's.
    Negbin = 4,
    /// For these two the model gives chances, and the data are counts out of their trials.
    Binomial = 5,
    Multinomial = 6,
}

impl Noise {
    pub(crate) fn has_trials(self) -> bool {
        matches!(self, Self::Binomial | Self::Multinomial)
    }

    /// As the user gives it.
    pub(crate) fn label(self) -> String {
        format!("Noise '{}'", self.name())
    }
}

/// What of the model the data show.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Observed {
    /// The mean of each output, with noise.
    Mean = 0,
    /// Single repetitions: a row for each cell or trial, and a column for each output.
    Samples = 1,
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
    /// Samples have a column for each of those outputs, one after another.
    pub data: Vec<f64>,
    pub observed: Observed,
    pub noise: Noise,
    /// None, one for all values, or one for each.
    pub trials: Vec<f64>,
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
            observed: Observed::Mean,
            noise: Noise::Normal,
            trials: Vec::new(),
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
        self.model.has_repetitions() && self.realizations != Realizations::Given(f64::INFINITY) && self.can_be_aligned()
    }

    /// Whether the data are a mean with normal noise.
    pub fn is_plain(&self) -> bool {
        self.observed == Observed::Mean && self.noise == Noise::Normal
    }

    /// Whether it may have a scale, an offset or a delay. Chances that add up to 1 may not.
    pub fn can_be_aligned(&self) -> bool {
        self.observed == Observed::Mean && self.noise != Noise::Multinomial
    }

    pub fn can_have_sigma(&self) -> bool {
        self.observed == Observed::Mean && matches!(self.noise, Noise::Normal | Noise::Lognormal | Noise::Student)
    }

    /// Of the data: the model's times, or the samples.
    pub fn rows(&self) -> usize {
        match self.observed {
            Observed::Mean => self.model.times().len(),
            Observed::Samples => self.data.len() / self.model.values(),
        }
    }

    pub fn nuisances(&self) -> Nuisances<Nuisance> {
        Nuisances { scale: self.scale, offset: self.offset, delay: self.delay }
    }
}
