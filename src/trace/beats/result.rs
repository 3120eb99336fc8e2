//! The mean beat of a train, and what was left out of it.

use super::{Alternans, BeatFault};
use crate::error::Warning;
use crate::trace::Polarity;
use crate::trace::faults::BadStretch;

/// Beats point up: those of a train that points down are negated.
#[derive(Clone, Debug)]
pub struct Beats {
    /// In ms from each beat's time 0.
    pub times: Vec<f64>,
    pub mean: Vec<f64>,
    /// NaN for a single beat.
    pub standard_error: Vec<f64>,
    /// The single beats, end to end.
    pub each: Vec<f64>,
    /// The recording's time at each one's time 0.
    pub zeros: Vec<f64>,
    /// The height of each one above its rest.
    pub amplitudes: Vec<f64>,
    /// The median interval in ms, as if no beat were missed or extra. NaN for a single beat.
    pub period: f64,
    /// Up or down.
    pub polarity: Polarity,
    /// The beats that are not in the mean, and the samples that were not used, in order of time.
    pub left_out: Vec<LeftOutBeat>,
    pub bad_stretches: Vec<BadStretch>,
    pub alternans: Option<Alternans>,
    pub warnings: Vec<Warning>,
}

impl Beats {
    /// 1 less the height of the small beats over that of the large ones, or 0 without alternans.
    pub fn alternans_ratio(&self) -> f64 {
        self.alternans.map_or(0.0, |alternans| alternans.ratio())
    }
}

/// A beat that is not in the mean.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LeftOutBeat {
    /// The recording's time at its time 0, in ms. For an extra beat without a stimulus, that of its half rise.
    pub time: f64,
    pub fault: BeatFault,
}
