//! The measures of a twitch.

use crate::error::Warning;

/// Times are in ms. A measure that the trace does not show is NaN.
#[derive(Clone, Debug)]
pub struct Twitch {
    pub baseline: f64,
    /// The value at the peak.
    pub peak: f64,
    /// The distance between those two.
    pub amplitude: f64,
    /// Where the line through 10% and 50% of the rise leaves the baseline.
    pub onset: f64,
    pub peak_time: f64,
    pub time_to_peak: f64,
    /// From the peak until half of the amplitude is gone.
    pub rt50: f64,
    pub rt90: f64,
    /// The number of bad samples that were left out. Missing values are not counted.
    pub left_out: usize,
    pub warnings: Vec<Warning>,
}
