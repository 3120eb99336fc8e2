//! What the user chooses about a filament, and the limits of each choice.

use serde::{Deserialize, Serialize};

use super::protocol::{Protocol, calcium_at};
use crate::backend::compile::Compile;
use crate::error::{Result, Status, brief, check_count, check_within, exact};
use crate::model::schedule::Schedule;
use crate::model::{Series, check_output_times};

/// A 32-bit mask has a bit for each group of four units.
pub const MAX_UNITS: usize = 128;
const MAX_STEPS: f64 = 1e9;
const MAX_EVENTS_LIMIT: f64 = 1e9;
const MAX_PCA_VALUES: u64 = 10_000;
const PCA_RANGE: std::ops::RangeInclusive<f64> = 0.0..=12.0;
const MAX_BEATS: u64 = 1000;
const DEFAULT_BEATS: u64 = 10;
/// By default a restretch has an output each ms up to this.
const RESTRETCH_LENGTH: u32 = 500;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Start {
    /// An exact sample of the steady state at the first calcium level.
    Steady = 0,
    /// All units blocked and without calcium.
    Blocked = 1,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Method {
    Exact = 0,
    FixedStep = 1,
}

/// Times are in ms and calcium in micromolar.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub protocol: Protocol,
    /// Of a twitch, which starts at its first sample. The other protocols ignore it.
    pub calcium: Series,
    /// Of the outputs; `None` means the calcium's own.
    pub times: Option<Vec<f64>>,
    /// In any order. A twitch has none, and a restretch one.
    pub pca: Vec<f64>,
    /// Force is divided by the steady force at this pCa.
    pub normalize: Option<f64>,
    /// Either of these two paces a twitch. The period's default is the transient's length.
    pub period: Option<f64>,
    pub beats: Option<u64>,
    /// Those that move, between two blocked ends.
    pub units: usize,
    pub start: Start,
    pub method: Method,
    /// Of the fixed-step method.
    pub step: f64,
    /// A parameter set's most state changes for each repetition and simulated second, as a mean.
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
            protocol: Protocol::Twitch,
            calcium,
            times: None,
            pca: Vec::new(),
            normalize: None,
            period: None,
            beats: None,
            units: 24,
            start: Start::Steady,
            method: Method::Exact,
            step: 0.0005,
            max_events: 40_000.0,
            compile: Compile::Default,
        }
    }

    /// Where the outputs lie: times, or pCa values.
    pub fn output_times(&self) -> &[f64] {
        if self.protocol.is_timed() { self.times.as_deref().unwrap_or(self.calcium.times()) } else { &self.pca }
    }

    /// Of calcium, at the start of a twitch or a restretch.
    pub(super) fn first_level(&self) -> f64 {
        self.pca.first().map_or(self.calcium.values()[0], |&pca| calcium_at(pca))
    }

    pub(super) fn schedule(&self, calcium: &Series, times: &[f64]) -> Schedule {
        match self.method {
            Method::Exact => Schedule::in_epochs(calcium, times),
            Method::FixedStep => Schedule::in_steps(calcium, times, self.step),
        }
    }

    /// Checked, and with the defaults that depend on other settings.
    pub(super) fn completed(mut self) -> Result<Self> {
        self.check_protocol()?;
        if self.period.is_some() || self.beats.is_some() {
            let samples = self.calcium.times();
            let period = *self.period.get_or_insert(samples[samples.len() - 1] - samples[0]);
            check_within("Period, in ms,", period, 1e-3..=1e7)?;
            check_count(Status::BadValue, "Beats", *self.beats.get_or_insert(DEFAULT_BEATS), 1..=MAX_BEATS)?;
            let within = samples.partition_point(|time| time - samples[0] <= period);
            self.times.get_or_insert_with(|| samples[..within].into());
        } else if self.protocol == Protocol::Restretch {
            self.times.get_or_insert_with(|| (0..=RESTRETCH_LENGTH).map(f64::from).collect());
        }
        if self.protocol.is_timed() {
            check_output_times("Time", self.output_times())?;
        }
        check_count(Status::BadValue, "Units", self.units as u64, 1..=MAX_UNITS as u64)?;
        check_within("Step", self.step, 1e-9..=1e3)?;
        check_within("MaxEvents", self.max_events, 1.0..=MAX_EVENTS_LIMIT)?;
        Ok(self)
    }

    fn check_protocol(&self) -> Result<()> {
        let chosen = [
            ("Time", self.times.is_some()),
            ("pCa", !self.pca.is_empty()),
            ("Normalize", self.normalize.is_some()),
            ("Period", self.period.is_some()),
            ("Beats", self.beats.is_some()),
            ("Start", self.start != Start::Steady),
            ("Method", self.method != Method::Exact),
        ];
        chosen.iter().filter(|option| option.1).try_for_each(|option| self.protocol.check_option(option.0))?;
        let count = self.pca.len() as u64;
        match self.protocol {
            Protocol::Twitch => {}
            Protocol::Restretch if count == 1 => {}
            Protocol::Restretch => return Err(Status::WrongCount.expected("pCa", "one value for a restretch", count)),
            _ => check_count(Status::WrongCount, "The number of values in pCa", count, 1..=MAX_PCA_VALUES)?,
        }
        if let Some(index) = self.pca.iter().position(|pca| !PCA_RANGE.contains(pca)) {
            check_within(&format!("Value {} of pCa", index + 1), self.pca[index], PCA_RANGE)?;
        }
        self.normalize.map_or(Ok(()), |pca| check_within("Normalize, a pCa,", pca, PCA_RANGE))
    }

    /// Refuses a run of so many ms that has too many fixed steps.
    pub(super) fn check_steps(&self, duration: f64) -> Result<()> {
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
