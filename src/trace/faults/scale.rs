//! The sizes against which a fault is judged: the noise, and the height of the signal near each sample.

use crate::trace::signal::{
    MOST_MEDIAN_REACH, extremes, quantile, resolution, robust_deviation, running_median, usual_spacing,
};

/// No twitch is over within this many ms, whereas a stimulus's artefact is.
const LONGEST_SPIKE: f64 = 10.0;
/// A spike may also last this many samples, however far apart they are.
const SPIKE_SAMPLES: usize = 2;
/// The signal's height is taken over three blocks of this many ms: enough to hold a twitch, but little drift.
const BLOCK_DURATION: f64 = 1000.0;
const LEAST_BLOCK_SAMPLES: usize = 32;
/// The lower quartile of the absolute value of a standard normal variable.
const NORMAL_QUARTILE: f64 = 0.318_64;

pub struct Scale {
    /// The usual time between samples, in ms.
    pub spacing: f64,
    /// The standard deviation that noise gives to the step from one sample to the next.
    pub step_noise: f64,
    /// The running median, in which no spike is left.
    pub medians: Vec<f64>,
    /// The standard deviation of the samples about it, which mains hum raises.
    pub scatter: f64,
    /// Whether that median spans so few ms that it leaves the peak of any twitch intact.
    pub is_finely_sampled: bool,
    /// The number of samples in a block.
    pub block: usize,
    /// The range of the running median over each block and its two neighbours, or the upper quartile of those ranges
    /// if that is more, as it is in a long rest.
    heights: Vec<f64>,
}

impl Scale {
    pub fn of(times: &[f64], values: &[f64]) -> Self {
        let spacing = usual_spacing(times).unwrap_or(1.0);
        // A short record limits the reach, because its twitch may be as brief as a spike.
        let reach = ((LONGEST_SPIKE / spacing) as usize).min(values.len() / 50);
        let median_reach = reach.clamp(SPIKE_SAMPLES, MOST_MEDIAN_REACH);
        let mut medians = running_median(values, median_reach);
        if let Some(last) = values.len().checked_sub(median_reach + 1).filter(|&last| last >= median_reach) {
            let (first_median, last_median) = (medians[median_reach], medians[last]);
            medians[..median_reach].fill(first_median);
            medians[last..].fill(last_median);
        }
        let block =
            ((BLOCK_DURATION / spacing) as usize).clamp(LEAST_BLOCK_SAMPLES, LEAST_BLOCK_SAMPLES + values.len());
        let blocks: Vec<(f64, f64)> = medians.chunks(block).map(extremes).collect();
        let height_around = |index: usize| {
            let near = &blocks[index.saturating_sub(1)..blocks.len().min(index + 2)];
            let (low, high) = near.iter().fold(near[0], |all, one| (all.0.min(one.0), all.1.max(one.1)));
            high - low
        };
        let heights: Vec<f64> = (0..blocks.len()).map(height_around).collect();
        let usual = quantile(heights.iter().copied(), 0.75).unwrap_or(0.0);
        Self {
            spacing,
            scatter: robust_deviation(values.iter().zip(&medians).map(|(value, median)| value - median)),
            step_noise: step_noise(values),
            medians,
            is_finely_sampled: reach >= SPIKE_SAMPLES,
            block,
            heights: heights.iter().map(|height| height.max(usual)).collect(),
        }
    }

    pub fn height_near(&self, index: usize) -> f64 {
        self.heights[index / self.block]
    }
}

/// From the lower quartile of the second differences, which holds even if tracking is lost for half of the record.
fn step_noise(values: &[f64]) -> f64 {
    let bends = crate::trace::signal::bends(values).map(f64::abs);
    let deviation = quantile(bends, 0.25).unwrap_or(0.0) / (NORMAL_QUARTILE * 3f64.sqrt());
    // Rounding by the instrument, or in arithmetic, is noise too.
    let (low, high) = extremes(values);
    deviation.max(resolution(values)).max(1e-11 * low.abs().max(high.abs()))
}
