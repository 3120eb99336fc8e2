//! What the user chooses about a filament, and the limits of each choice.

use crate::backend::compile::Compile;
use crate::error::{Result, Status, brief, check_count, check_within, exact};
use crate::model::schedule::Schedule;
use crate::model::{Series, check_times};

/// A 32-bit mask has a bit for each group of four units.
pub const MAX_UNITS: usize = 128;
const MAX_STEPS: f64 = 1e9;
const MAX_EVENTS_LIMIT: f64 = 1e9;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// An exact sample of the steady state at the first calcium level.
    Steady = 0,
    /// All units blocked and without calcium.
    Blocked = 1,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Exact = 0,
    FixedStep = 1,
}

/// Times are in ms and calcium in micromolar.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The simulation starts at its first sample.
    pub calcium: Series,
    /// Of the outputs; `None` means the calcium's own.
    pub times: Option<Vec<f64>>,
    /// Those that move, between two blocked ends.
    pub units: usize,
    pub start: Start,
    pub method: Method,
    /// Of the fixed-step method.
    pub step: f64,
    /// A particle's most state changes for each repetition and simulated second, as a mean.
    pub max_events: f64,
    /// For the GPU, where the number of units is the size.
    pub compile: Compile,
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(test_transient())
    }
}

/// A calcium transient that rises from 0.1 to 0.94 micromolar, each ms from 0 to 1,000.
pub fn test_transient() -> Series {
    let times: Vec<f64> = (0..=1000).map(f64::from).collect();
    let levels: Vec<f64> = times.iter().map(|t| 0.1 + 1.5 * ((-t / 110.0).exp() - (-t / 20.0).exp())).collect();
    Series::new("Calcium", &times, &levels).expect("these times increase")
}

impl Settings {
    /// The defaults, under this transient.
    pub fn new(calcium: Series) -> Self {
        Self {
            calcium,
            times: None,
            units: 24,
            start: Start::Steady,
            method: Method::Exact,
            step: 0.0005,
            max_events: 40_000.0,
            compile: Compile::Default,
        }
    }

    pub fn output_times(&self) -> &[f64] {
        self.times.as_deref().unwrap_or(self.calcium.times())
    }

    /// From the first calcium sample to the last output, in ms.
    pub fn duration(&self) -> f64 {
        self.output_times().last().map_or(0.0, |last| (last - self.calcium.times()[0]).max(0.0))
    }

    pub(super) fn check(&self) -> Result<()> {
        check_times("Time", self.output_times())?;
        Schedule::check(&self.calcium, self.output_times(), |row| format!("Level {row} of Calcium, in micromolar,"))?;
        check_count(Status::BadValue, "Units", self.units as u64, 1..=MAX_UNITS as u64)?;
        check_within("Step", self.step, 1e-9..=1e3)?;
        check_within("MaxEvents", self.max_events, 1.0..=MAX_EVENTS_LIMIT)?;
        let steps = self.duration() / self.step;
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
