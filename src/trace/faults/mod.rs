//! Finds the samples of a recording that do not show the preparation: dropouts, dark or saturated frames, and lost
//! tracking. The rules here need no knowledge of where the beats are, so they suit a train and a single twitch alike.

mod jumps;
mod plateaus;
mod scale;
mod spikes;

use std::ops::Range;

pub(super) use jumps::Jump;
pub(super) use plateaus::{Ceiling, doubt_floor};
use scale::Scale;
use strum::{IntoStaticStr, VariantArray};

use super::signal::{check_increasing, measured};
use crate::error::{Result, brief};

/// One fault can hide another that is near it or far smaller, so the search is repeated on what remains.
const MAX_PASSES: usize = 8;
/// Erratic values move by at least this share of the signal's height in a step. Noise that grows with the signal, as
/// shot noise does, stays below it.
const ERRATIC_STEP_SHARE: f64 = 0.2;
/// A message names this many places, and counts the rest.
const PLACES_SHOWN: usize = 5;

/// Why samples of a recording were not used.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum SampleFault {
    /// The values are NaN.
    Missing = 0,
    /// The values jump away from the trace and back, as dark frames, saturated frames and spikes do.
    Outlier = 1,
    /// One value is repeated, or the values lie on a smooth line, for longer than the noise allows.
    Frozen = 2,
    /// The values jump to and fro, as when tracking is lost.
    Erratic = 3,
    /// The trace jumps to another level and stays there.
    Step = 4,
    /// The values stay at the limit of the instrument's range.
    Clipped = 5,
}

impl SampleFault {
    pub(super) fn description(self) -> &'static str {
        match self {
            Self::Missing => "missing values",
            Self::Outlier => "outliers, such as spikes or dark or saturated frames,",
            Self::Frozen => "a frozen value",
            Self::Erratic => "erratic values, as from lost tracking,",
            Self::Step => "a step in the level",
            Self::Clipped => "clipped values",
        }
    }
}

/// Consecutive samples that have the same fault.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BadStretch {
    /// The times of its first and last samples, in ms.
    pub start: f64,
    pub end: f64,
    pub fault: SampleFault,
}

/// The usable samples of a recording, and an account of the others.
#[derive(Clone)]
pub(super) struct Samples<'a> {
    pub times: Vec<f64>,
    pub values: Vec<f64>,
    /// The times of all the recording's rows, and the fault of each one that has any.
    pub all_times: &'a [f64],
    faults: Vec<Option<SampleFault>>,
    /// The sudden changes of level that remain in `values`. A fast upstroke can be one.
    pub jumps: Vec<Jump>,
}

impl<'a> Samples<'a> {
    /// Checks the recording, which needs `least` values, and leaves out its bad samples. At least `least` remain.
    pub fn screen(times: &'a [f64], values: &[f64], least: usize) -> Result<Self> {
        let faults = values.iter().map(|value| value.is_nan().then_some(SampleFault::Missing)).collect();
        let (kept_times, values) = measured("time", times, values, least)?;
        check_increasing("trace", times)?;
        let mut samples = Self { times: kept_times, values, all_times: times, faults, jumps: Vec::new() };

        samples.leave_out(&spikes::fill_values(&samples.values), SampleFault::Outlier, least);
        samples.leave_out(&plateaus::frozen(&samples.values), SampleFault::Frozen, least);
        samples.leave_out(&plateaus::smooth_runs(&samples.values), SampleFault::Frozen, least);
        samples.leave_out_abrupt_changes(ERRATIC_STEP_SHARE, least);
        Ok(samples)
    }

    /// The same samples without any stretch that is much noisier than the rest, if there is one. That suits tracking
    /// that wanders, but not noise that grows with the signal, so the caller must judge which it has.
    pub fn without_noisy_stretches(&self, least: usize) -> Option<Self> {
        let mut samples = self.clone();
        samples.leave_out_abrupt_changes(0.0, least);
        (samples.values.len() < self.values.len()).then_some(samples)
    }

    fn leave_out_abrupt_changes(&mut self, erratic_share: f64, least: usize) {
        for _ in 0..MAX_PASSES {
            let scale = Scale::of(&self.times, &self.values);
            let erratic = spikes::erratic(&self.values, &scale, erratic_share);
            if self.leave_out(&erratic, SampleFault::Erratic, least) {
                continue;
            }
            self.jumps = jumps::find(&self.times, &self.values, &scale);
            if self.leave_out(&jumps::flicker(&self.jumps, &scale), SampleFault::Erratic, least) {
                continue;
            }
            let mut outliers = jumps::excursions(&self.values, &self.jumps, &scale);
            outliers.extend(spikes::tall(&self.values, &scale));
            if !self.leave_out(&outliers, SampleFault::Outlier, least) {
                break;
            }
        }
    }

    /// Leaves out these runs of the usable samples, unless fewer than `least` would remain. Says whether it left any
    /// out. If so, `jumps` is emptied, since its indices no longer hold.
    pub fn leave_out(&mut self, runs: &[Range<usize>], fault: SampleFault, least: usize) -> bool {
        let mut is_bad = vec![false; self.values.len()];
        runs.iter().for_each(|run| is_bad[run.clone()].fill(true));
        let remaining = is_bad.iter().filter(|&&is_bad| !is_bad).count();
        if remaining == is_bad.len() || remaining < least {
            return false;
        }
        for (slot, &is_bad) in self.faults.iter_mut().filter(|slot| slot.is_none()).zip(&is_bad) {
            *slot = is_bad.then_some(fault);
        }
        for column in [&mut self.times, &mut self.values] {
            let mut is_bad = is_bad.iter();
            column.retain(|_| is_bad.next() == Some(&false));
        }
        self.jumps.clear();
        true
    }

    /// What has been left out, in order of time.
    pub fn bad_stretches(&self) -> Vec<BadStretch> {
        let (mut stretches, mut row) = (Vec::new(), 0);
        for run in self.faults.chunk_by(|a, b| a == b) {
            let (start, end) = (self.all_times[row], self.all_times[row + run.len() - 1]);
            stretches.extend(run[0].map(|fault| BadStretch { start, end, fault }));
            row += run.len();
        }
        stretches
    }

    /// The number of samples that had a value, and were left out.
    pub fn rejected(&self) -> usize {
        self.faults.iter().flatten().filter(|&&fault| fault != SampleFault::Missing).count()
    }
}

/// Says what is wrong where, as in "a frozen value at 100 to 250 ms; missing values at 900 ms".
pub(super) fn describe(stretches: &[BadStretch]) -> String {
    let describe_fault = |&fault: &SampleFault| {
        let places = stretches.iter().filter(|stretch| stretch.fault == fault).map(|stretch| {
            let (start, end) = (brief(stretch.start), brief(stretch.end));
            if start == end { start } else { format!("{start} to {end}") }
        });
        Some(format!("{} at {}", fault.description(), list_of_times(places)?))
    };
    SampleFault::VARIANTS.iter().filter_map(describe_fault).collect::<Vec<_>>().join("; ")
}

/// As in "100, 250 ms", or "1, 2, 3, 4, 5 ms and 7 more places". `None` without times.
pub(super) fn list_of_times(mut times: impl Iterator<Item = String>) -> Option<String> {
    let shown: Vec<String> = times.by_ref().take(PLACES_SHOWN).collect();
    let more = match times.count() {
        0 => String::new(),
        1 => " and 1 more place".into(),
        count => format!(" and {count} more places"),
    };
    (!shown.is_empty()).then(|| format!("{} ms{more}", shown.join(", ")))
}
