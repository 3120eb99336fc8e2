//! The options of `swarmfit.filament`, and the simulator and the protocol that follow from them.

use serde::{Deserialize, Serialize};

use super::base::schedule::Schedule;
use super::base::{Series, check_output_times};
use super::protocol::{LONGEST_HORIZON, Plan, Steps, Train};
pub use super::protocol::{Protocol, calcium_at};
use super::simulator::Stimulus;
use super::simulator::filament::{Filament, Options};
pub use super::simulator::filament::{Method, Start, parameters};
use crate::backend::compile::Compile;
use crate::error::{Result, Status, Warning, brief, check_count, check_within};
use crate::trace::doubt_micromolar;

const MAX_PCA_VALUES: u64 = 10_000;
const PCA_RANGE: std::ops::RangeInclusive<f64> = 0.0..=12.0;
const MAX_BEATS: u64 = 1000;
const DEFAULT_BEATS: u64 = 10;
/// By default a restretch has an output each ms up to this.
const RESTRETCH_LENGTH: u32 = 500;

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

    /// That of a twitch. A paced one repeats it.
    pub fn transient(&self) -> Option<&Series> {
        (self.protocol == Protocol::Twitch).then_some(&self.calcium)
    }

    fn options(&self) -> Options {
        let Self { units, start, method, step, max_events, compile, .. } = *self;
        Options { units, start, method, step, max_events, compile }
    }

    /// Of settings that have been completed.
    pub(super) fn assembled(&self) -> Result<(Filament, Plan)> {
        let (options, times) = (self.options(), self.output_times());
        let stimulus = |input: Series, times: &[f64]| {
            Some(Stimulus { input, times: times.into(), is_restretch: self.protocol == Protocol::Restretch })
        };
        let (stimulus, steps) = match (self.protocol, self.period.zip(self.beats)) {
            (Protocol::Twitch, None) => (stimulus(self.calcium.clone(), times), Steps::TimeCourse),
            (Protocol::Twitch, Some((period, beats))) => {
                Schedule::check(&self.calcium, times, |row| format!("Level {row} of Calcium, in micromolar,"))?;
                let (train, calcium) = Train::new(&self.calcium, times, period, beats)?;
                (stimulus(calcium, &train.times), Steps::Pacing(train))
            }
            (Protocol::Restretch, _) => {
                (stimulus(Series::new("pCa", &[0.0], &[calcium_at(self.pca[0])])?, times), Steps::TimeCourse)
            }
            (Protocol::Pca, _) => (None, Steps::SteadyForce(self.pca.clone())),
            (Protocol::Ktr, _) => {
                options.check_steps(LONGEST_HORIZON)?;
                (None, Steps::Ktr(self.pca.clone()))
            }
        };
        Ok((Filament::new(options, stimulus.as_ref())?, Plan { steps, normalize: self.normalize }))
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
        self.options().check()?;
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

    /// Settings that are allowed, but often mean a wrong unit.
    pub fn warnings(&self) -> Vec<Warning> {
        let level = self.transient().and_then(|calcium| doubt_micromolar("Calcium", calcium.values()));
        level.into_iter().chain(self.doubt_times()).collect()
    }

    fn doubt_times(&self) -> Option<Warning> {
        let ends = |times: &[f64]| (times[0], times[times.len() - 1]);
        let ((first, last), (start, end)) = (ends(self.output_times()), ends(self.calcium.times()));
        let slack = 1e-9 * (end - start);
        let doubt = match (self.protocol, self.period) {
            (Protocol::Twitch, None) if first < start - slack || last > end + slack => format!(
                "Calcium only from {} to {} ms. Earlier outputs show the starting state, and calcium keeps its last \
                 level for later ones. Check that both are in ms",
                brief(start),
                brief(end)
            ),
            (Protocol::Twitch, Some(period)) if first < start - period || last > start + 2.0 * period => format!(
                "the last beat only from {} to {} ms. Other outputs show other beats. Check that Time, Calcium and \
                 Period are all in ms",
                brief(start),
                brief(start + period)
            ),
            (Protocol::Restretch, _) if first < 0.0 => "recovery starts at 0. Earlier outputs show no force".into(),
            _ => return None,
        };
        Some(Warning {
            identifier: c"swarmfit:filament:timeOutside",
            message: format!("Time runs from {} to {} ms, but {doubt}.", brief(first), brief(last)),
        })
    }
}
