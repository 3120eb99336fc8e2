//! Measuring a twitch or a force-pCa curve.

use std::mem::offset_of;

use super::{polarity, swarmfit_polarity, unless_nan};
use crate::capi::boundary::{Versioned, array, guarded, set_warnings};
use crate::error::Status;
use crate::trace::{hill, twitch};

/// The options of swarmfit.metrics. What is NaN is found from the data.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_metrics_options {
    pub size: usize,
    pub baseline: f64,
    /// Of a force-pCa curve.
    pub maximum: f64,
    /// The time from which a twitch's time to peak counts.
    pub stimulus: f64,
    /// A twitch's swarmfit_polarity.
    pub polarity: i32,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers.
unsafe impl Versioned for swarmfit_metrics_options {}

const DEFAULTS: swarmfit_metrics_options = swarmfit_metrics_options {
    size: size_of::<swarmfit_metrics_options>(),
    baseline: f64::NAN,
    maximum: f64::NAN,
    stimulus: f64::NAN,
    polarity: swarmfit_polarity::Auto as i32,
};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_metrics_options_init(options: *mut swarmfit_metrics_options, size: usize) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe { DEFAULTS.write_to(options, size, "options") })
}

/// Times are in ms. A measure that the trace does not show is NaN.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_twitch_metrics {
    pub size: usize,
    pub baseline: f64,
    /// The value at the peak.
    pub peak: f64,
    /// The distance between those two.
    pub amplitude: f64,
    pub onset: f64,
    pub peak_time: f64,
    /// From the stimulus, or else from the onset.
    pub time_to_peak: f64,
    /// From the peak until 50% and 90% of the amplitude are gone.
    pub rt50: f64,
    pub rt90: f64,
    /// The number of bad samples that were left out. The warning says where they are, and why.
    pub left_out: u64,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers.
unsafe impl Versioned for swarmfit_twitch_metrics {
    const FIRST_SIZE: usize = offset_of!(Self, left_out);
}

/// Measures one twitch. NaN is a missing value. It can warn. Noise alone, or a twitch whose peak is lost, gives
/// SWARMFIT_STATUS_UNMEASURABLE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_metrics_twitch(
    times: *const f64,
    values: *const f64,
    samples: u64,
    options: *const swarmfit_metrics_options,
    metrics: *mut swarmfit_twitch_metrics,
    size: usize,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        let given = DEFAULTS.overlaid_with(options)?;
        let options = twitch::Options {
            stimulus: unless_nan(given.stimulus),
            baseline: unless_nan(given.baseline),
            polarity: polarity(given.polarity)?,
        };
        let found = twitch::measure(array(times, samples, "times")?, array(values, samples, "values")?, &options)?;
        set_warnings(found.warnings);
        let left_out = found.left_out as u64;
        let twitch::Twitch { baseline, peak, amplitude, onset, peak_time, time_to_peak, rt50, rt90, .. } = found;
        swarmfit_twitch_metrics {
            size,
            baseline,
            peak,
            amplitude,
            onset,
            peak_time,
            time_to_peak,
            rt50,
            rt90,
            left_out,
        }
        .write_to(metrics, size, "metrics")
    })
}

/// force = baseline + (maximum - baseline) / (1 + 10^(hill (pCa - pca50))).
#[repr(C)]
#[derive(Clone, Copy)]
pub struct swarmfit_pca_metrics {
    pub size: usize,
    pub pca50: f64,
    pub hill: f64,
    pub baseline: f64,
    pub maximum: f64,
    /// Standard errors, from the scatter about the curve.
    pub pca50_se: f64,
    pub hill_se: f64,
    /// The number of points that were left out as outliers. The warning gives their pCa.
    pub left_out: u64,
}

// SAFETY: it is repr(C), starts with its size and holds only numbers.
unsafe impl Versioned for swarmfit_pca_metrics {
    const FIRST_SIZE: usize = offset_of!(Self, left_out);
}

/// Fits the Hill equation to `count` forces, in any order of pCa. NaN is a missing force. It can warn. Noise alone
/// gives SWARMFIT_STATUS_UNMEASURABLE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn swarmfit_metrics_pca(
    pcas: *const f64,
    forces: *const f64,
    count: u64,
    options: *const swarmfit_metrics_options,
    metrics: *mut swarmfit_pca_metrics,
    size: usize,
) -> Status {
    // SAFETY: the header's rules.
    guarded(|| unsafe {
        let given = DEFAULTS.overlaid_with(options)?;
        let options = hill::Options { baseline: unless_nan(given.baseline), maximum: unless_nan(given.maximum) };
        let hill::Curve { pca50, slope, baseline, maximum, pca50_se, slope_se, left_out, warnings } =
            hill::fit(array(pcas, count, "pcas")?, array(forces, count, "forces")?, &options)?;
        set_warnings(warnings);
        swarmfit_pca_metrics {
            size,
            pca50,
            hill: slope,
            baseline,
            maximum,
            pca50_se,
            hill_se: slope_se,
            left_out: left_out as u64,
        }
        .write_to(metrics, size, "metrics")
    })
}
