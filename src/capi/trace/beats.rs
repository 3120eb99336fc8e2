//! Averaging the beats of a train.

use std::mem::offset_of;
use std::ptr::null;

use super::{polarity, swarmfit_polarity};
use crate::capi::boundary::{Versioned, array, borrow, guarded, hand_over, set_warnings, take_back};
use crate::error::{Result, Status};
use crate::trace::Polarity;
use crate::trace::beats::{self, Beats, LeftOutBeat, Stimulus};
use crate::trace::faults::BadStretch;

/// The options of swarmfit.beats. Times are in ms.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_beats_options {
    pub size: usize,
    /// The times of the stimuli, or else their period. With neither, time 0 is each beat's half rise.
    pub stimuli: *const f64,
    pub stimulus_count: u64,
    pub period: f64,
    /// Its start and end. Two zeros give one interval between beats.
    pub window: [f64; 2],
    /// The least height of a beat. 0 finds it.
    pub threshold: f64,
    /// A swarmfit_polarity.
    pub polarity: i32,
    /// Nonzero leaves the baseline's drift in.
    pub keep_drift: i32,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers and raw pointers.
unsafe impl Versioned for swarmfit_beats_options {}

const DEFAULTS: swarmfit_beats_options = swarmfit_beats_options {
    size: size_of::<swarmfit_beats_options>(),
    stimuli: null(),
    stimulus_count: 0,
    period: 0.0,
    window: [0.0; 2],
    threshold: 0.0,
    polarity: swarmfit_polarity::Auto as i32,
    keep_drift: 0,
};

impl swarmfit_beats_options {
    unsafe fn read(self) -> Result<beats::Options> {
        // SAFETY: the header's rules.
        let times = unsafe { array(self.stimuli, self.stimulus_count, "stimuli") }?;
        let period = (self.period != 0.0).then_some(Stimulus::Period(self.period));
        Ok(beats::Options {
            stimulus: (!times.is_empty()).then(|| Stimulus::Times(times.into())).or(period),
            window: (self.window != [0.0; 2]).then_some(self.window),
            polarity: polarity(self.polarity)?,
            threshold: (self.threshold != 0.0).then_some(self.threshold),
            keep_drift: self.keep_drift != 0,
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_beats_options_init(options: *mut swarmfit_beats_options, size: usize) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe { DEFAULTS.write_to(options, size, "options") })
}

/// The beats of a train, and their mean.
pub struct swarmfit_beats(Beats);

/// Finds and averages the beats in `samples` times and values. NaN is a missing value. It can warn. Noise alone, or
/// a train with no sound beat, gives SWARMFIT_STATUS_UNMEASURABLE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_beats_new(
    times: *const f64,
    values: *const f64,
    samples: u64,
    options: *const swarmfit_beats_options,
    beats: *mut *mut swarmfit_beats,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        hand_over(beats, "beats", || {
            let options = DEFAULTS.overlaid_with(options)?.read()?;
            let beats = beats::average(array(times, samples, "times")?, array(values, samples, "values")?, &options)?;
            set_warnings(beats.warnings.clone());
            Ok(swarmfit_beats(beats))
        })
    })
}

/// Beats point up: those of a train that points down are negated.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_beats_view {
    pub size: usize,
    /// The length of the next three.
    pub samples: u64,
    /// In ms from each beat's time 0.
    pub times: *const f64,
    pub mean: *const f64,
    /// NaN for a single beat.
    pub standard_error: *const f64,
    /// Those that were averaged.
    pub beats: u64,
    /// The single beats, end to end.
    pub each: *const f64,
    /// The recording's time at each one's time 0.
    pub beat_times: *const f64,
    /// The number of beats that are not in the mean, and the length of `left_out_beats`.
    pub left_out: u64,
    /// The median interval in ms, as if no beat were missed or extra. NaN for a single beat.
    pub period: f64,
    /// Of the train: up or down.
    pub polarity: swarmfit_polarity,
    /// In order of time.
    pub left_out_beats: *const LeftOutBeat,
    /// The samples that were not used, in order of time.
    pub bad_stretches: *const BadStretch,
    pub bad_stretch_count: u64,
    /// The height of each averaged beat above its rest.
    pub amplitudes: *const f64,
    /// 1 less the height of the small beats over that of the large ones, or 0 without alternans.
    pub alternans: f64,
}

// SAFETY: it is repr(C) and starts with its size. A view is only ever written, so its enum meets no foreign bits.
unsafe impl Versioned for swarmfit_beats_view {
    const FIRST_SIZE: usize = offset_of!(Self, left_out_beats);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_beats_describe(
    beats: *const swarmfit_beats,
    view: *mut swarmfit_beats_view,
    size: usize,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        let swarmfit_beats(beats) = borrow(beats, "beats")?;
        let polarity = if beats.polarity == Polarity::Down { swarmfit_polarity::Down } else { swarmfit_polarity::Up };
        let described = swarmfit_beats_view {
            size,
            samples: beats.times.len() as u64,
            times: beats.times.as_ptr(),
            mean: beats.mean.as_ptr(),
            standard_error: beats.standard_error.as_ptr(),
            beats: beats.zeros.len() as u64,
            each: beats.each.as_ptr(),
            beat_times: beats.zeros.as_ptr(),
            left_out: beats.left_out.len() as u64,
            period: beats.period,
            polarity,
            left_out_beats: beats.left_out.as_ptr(),
            bad_stretches: beats.bad_stretches.as_ptr(),
            bad_stretch_count: beats.bad_stretches.len() as u64,
            amplitudes: beats.amplitudes.as_ptr(),
            alternans: beats.alternans_ratio(),
        };
        described.write_to(view, size, "view")
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_beats_free(beats: *mut swarmfit_beats) -> Status {
    // SAFETY: the header's rules.
    unsafe { take_back(beats) }
}
