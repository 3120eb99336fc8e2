//! The choices about the built-in filament that hold under every protocol.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use crate::backend::compile::Compile;
use crate::error::{Result, Status, brief, check_count, check_within, exact};
use crate::model::base::Series;
use crate::model::base::schedule::Schedule;

/// A 32-bit mask has a bit for each group of four units.
pub const MAX_UNITS: usize = 128;
const MAX_STEPS: f64 = 1e9;
const MAX_EVENTS_LIMIT: f64 = 1e9;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Start {
    /// An exact sample of the steady state at the first calcium level.
    Steady = 0,
    /// All units blocked and without calcium.
    Blocked = 1,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Method {
    Exact = 0,
    FixedStep = 1,
}

/// `filament::Settings` describes each.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub units: usize,
    pub start: Start,
    pub method: Method,
    pub step: f64,
    pub max_events: f64,
    pub compile: Compile,
}

impl Options {
    pub fn check(&self) -> Result<()> {
        check_count(Status::BadValue, "Units", self.units as u64, 1..=MAX_UNITS as u64)?;
        check_within("Step", self.step, 1e-9..=1e3)?;
        check_within("MaxEvents", self.max_events, 1.0..=MAX_EVENTS_LIMIT)
    }

    pub(super) fn schedule(&self, calcium: &Series, times: &[f64]) -> Schedule {
        match self.method {
            Method::Exact => Schedule::in_epochs(calcium, times),
            Method::FixedStep => Schedule::in_steps(calcium, times, self.step),
        }
    }

    /// Refuses a run of so many ms that has too many fixed steps.
    pub fn check_steps(&self, duration: f64) -> Result<()> {
        let steps = duration / self.step;
        if self.method == Method::FixedStep && steps > MAX_STEPS {
            return Err(Status::TooLarge.expected(
                "The record over Step",
                format!("at most {} steps", exact(MAX_STEPS)),
                brief(steps),
            ));
        }
        Ok(())
    }
}
