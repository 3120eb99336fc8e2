//! The three public optimizers, which differ in their defaults and in the names of their options.

use strum::{IntoStaticStr, VariantArray};

use super::Axis;

/// The function whose defaults, names and exit flags apply.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Solver {
    Minimize = 0,
    Particleswarm = 1,
    Ga = 2,
}

impl Solver {
    pub fn size_name(self) -> &'static str {
        if self == Self::Ga { "PopulationSize" } else { "SwarmSize" }
    }

    /// Those of the limits on iterations, on stalled iterations and on the cost.
    pub fn limit_names(self) -> [&'static str; 3] {
        match self {
            Self::Ga => ["MaxGenerations", "MaxStallGenerations", "FitnessLimit"],
            _ => ["MaxIterations", "MaxStallIterations", "ObjectiveLimit"],
        }
    }

    /// The width of the starting range where bounds do not give one.
    pub fn span(self) -> f64 {
        if self == Self::Particleswarm { 2000.0 } else { Axis::DEFAULT_SPAN }
    }
}
