//! Tells a train of beats from noise. Any noise has rises, and their mean looks like a beat, so the mean alone is no
//! evidence. The beats must also agree with each other, and start from a common rest.

use super::grid::Grid;
use super::template::Comparison;
use super::timing::Timing;
use crate::trace::noise::holds_a_twitch;
use crate::trace::signal::{extremes, mean, median, noise, range, robust_deviation, root_mean_square};

/// The chance that noise passes for a response to the stimuli,
const FALSE_ALARM: f64 = 1e-3;
/// and the chance that is allowed where the mean beat also stands clear of its own noise.
const FALSE_ALARM_IF_CLEAR: f64 = 0.03;
/// A response to one stimulus rises at most this often. Hum that keeps time with the stimuli rises more often.
const MOST_RISES: usize = 2;
/// One beat counts for at most this many times the median beat in the scatter, since a spoiled rest may have tilted it.
const MOST_WEIGHT: f64 = 3.0;
/// A tilt that is this many times the usual one is taken out for the same reason.
const ODD_TILT: f64 = 6.0;

/// Beats that were found by their own rises are this many times as high as their scatter about the mean beat, and as
/// the wander of their rests. The first pair is for a regular rhythm, the second for an irregular one, and the third
/// for beats too few to show either. Simulated white, autoregressive and random-walk noise seldom reaches them.
const CLEAR_IF_REGULAR: [f64; 2] = [5.0, 4.0];
const CLEAR_IF_IRREGULAR: [f64; 2] = [14.0, 10.0];
const CLEAR_IF_FEW: [f64; 2] = [30.0, 10.0];
/// The same for any beats that are above half of their height for less than the next share of the time.
const CLEAR_IF_RESTING: [f64; 2] = [10.0, 4.0];
const BRIEF_SHARE: f64 = 0.3;
/// Beats that are this many times as high as their scatter are no noise, however their level steps or wanders.
const CLEAR_DESPITE_WANDER: f64 = 50.0;
/// Of a scatter that white noise explains, this share is still counted as slow noise.
const LEAST_SLOW_SHARE: f64 = 0.4;
/// Fewer beats than these show no rhythm, and no wander.
const LEAST_FOR_RHYTHM: usize = 6;
const LEAST_FOR_WANDER: usize = 4;
/// Beats without a rhythm are at least this many steps of the instrument's resolution high.
const LEAST_STEPS: f64 = 3.0;

pub struct Evidence<'a> {
    grid: &'a Grid,
    comparison: &'a Comparison,
    count: usize,
    /// The mean beat, in bins, about its own mean.
    mean: Vec<f64>,
    /// The standard deviation of the beats about it, once each has its own level and gain.
    scatter: f64,
    /// The variance of the mean beat over that which the differences between the beats would give it.
    variance_ratio: f64,
    /// The standard deviation of each rest about the line through its neighbours.
    wander: f64,
}

fn mean_of_recorded(values: impl Iterator<Item = f64>) -> f64 {
    mean(&values.filter(|value| !value.is_nan()).collect::<Vec<_>>())
}

impl<'a> Evidence<'a> {
    /// From the slots with these indices.
    pub fn of(grid: &'a Grid, timing: &Timing, comparison: &'a Comparison, indices: &[usize]) -> Self {
        let tilt_of = |index: usize| comparison.fits[index].map_or(0.0, |fit| fit.tilt);
        let usual_tilt = robust_deviation(indices.iter().map(|&index| tilt_of(index)));
        let levelled = |&index: &usize| {
            let tilt = Some(tilt_of(index)).filter(|tilt| tilt.abs() > ODD_TILT * usual_tilt).unwrap_or(0.0);
            let beat = || comparison.beats[index].iter().enumerate().map(|(bin, value)| value - tilt * bin as f64);
            let level = mean_of_recorded(beat().zip(&comparison.template).map(|(value, usual)| value - usual));
            beat().map(|value| value - level).collect::<Vec<f64>>()
        };
        let mut beats: Vec<Vec<f64>> = indices.iter().map(levelled).collect();
        let of_bin = |(bin, &usual): (usize, &f64)| {
            Some(mean_of_recorded(beats.iter().map(|beat| beat[bin]))).filter(|mean| !mean.is_nan()).unwrap_or(usual)
        };
        let mut mean_beat: Vec<f64> = comparison.template.iter().enumerate().map(of_bin).collect();
        let level = mean(&mean_beat);
        mean_beat.iter_mut().chain(beats.iter_mut().flatten()).for_each(|value| *value -= level);

        let scatter_of = |beat: &Vec<f64>, is_scaled: bool| {
            let pairs = || beat.iter().zip(&mean_beat).filter(|(value, _)| !value.is_nan());
            let product = pairs().map(|(value, usual)| value * usual).sum::<f64>();
            let gain = if is_scaled { product / pairs().map(|(_, usual)| usual * usual).sum::<f64>() } else { 1.0 };
            root_mean_square(pairs().map(|(value, usual)| value - gain * usual))
        };
        let spreads: Vec<f64> = beats.iter().map(|beat| scatter_of(beat, false)).collect();
        let most = MOST_WEIGHT * median(spreads.iter().copied()).unwrap_or(0.0);
        let spread = root_mean_square(spreads.iter().map(|spread| spread.min(most)));
        let (count, scatter) = (indices.len() as f64, median(beats.iter().map(|beat| scatter_of(beat, true))));
        Self {
            grid,
            comparison,
            count: indices.len(),
            scatter: scatter.unwrap_or(f64::NAN) * (count / (count - 1.0)).sqrt(),
            variance_ratio: (count - 1.0) * (root_mean_square(mean_beat.iter().copied()) / spread).powi(2),
            wander: wander_of_rests(grid, timing, indices),
            mean: mean_beat,
        }
    }

    /// An F test of the mean beat against the differences between the beats. Slow noise has as few as 2 degrees of
    /// freedom in a beat, and F(2, v) exceeds (v / 2) (p^(-2 / v) - 1) with the chance p.
    pub fn follows_stimuli(&self) -> bool {
        let half_dof = self.count as f64 - 1.0;
        let exceeds_chance = |chance: f64| self.variance_ratio > half_dof * (chance.powf(-1.0 / half_dof) - 1.0);
        let is_significant =
            exceeds_chance(FALSE_ALARM) || exceeds_chance(FALSE_ALARM_IF_CLEAR) && holds_a_twitch(&self.mean);
        self.count > 1 && is_significant && self.comparison.rises() <= MOST_RISES || self.is_lone_twitch()
    }

    pub fn shows_beats(&self, is_regular: bool) -> bool {
        let (height, has_rhythm) = (range(&self.mean), is_regular && self.count >= LEAST_FOR_RHYTHM);
        let [over_scatter, over_wander] = match self.count {
            _ if has_rhythm => CLEAR_IF_REGULAR,
            _ if self.is_mostly_at_rest() => CLEAR_IF_RESTING,
            LEAST_FOR_WANDER.. => CLEAR_IF_IRREGULAR,
            _ => CLEAR_IF_FEW,
        };
        let is_resolved = has_rhythm || height > LEAST_STEPS * self.grid.resolution;
        // The higher limits guard against slow noise, so the white part of the scatter is not held against the beats.
        let white = noise(&self.grid.values) / (self.comparison.bin_width() as f64).sqrt();
        let slow_scatter = (self.scatter.powi(2) - white.powi(2)).sqrt().max(LEAST_SLOW_SHARE * self.scatter);
        let scatter = if over_scatter >= CLEAR_IF_IRREGULAR[0] { slow_scatter } else { self.scatter };
        let is_clear = self.count > 1
            && height > over_scatter * scatter
            && (height > over_wander * self.wander || height > CLEAR_DESPITE_WANDER * self.scatter);
        is_resolved && (is_clear || self.is_lone_twitch())
    }

    /// Noise spends as long high as low. A mean beat that is a brief twitch in a long rest is no such swing.
    fn is_mostly_at_rest(&self) -> bool {
        let (low, high) = extremes(&self.mean);
        let raised = self.mean.iter().filter(|&&value| value > low.midpoint(high)).count();
        (raised as f64) < BRIEF_SHARE * self.mean.len() as f64 && holds_a_twitch(&self.mean)
    }

    /// Whether there are too few beats to compare, but they stand clear in the whole record.
    fn is_lone_twitch(&self) -> bool {
        (1..LEAST_FOR_WANDER).contains(&self.count)
            && holds_a_twitch(&self.mean)
            && holds_a_twitch(&self.grid.values)
            && (self.count == 1 || range(&self.mean) > CLEAR_IF_RESTING[0] * self.scatter)
    }
}

/// A muscle returns to the same rest, apart from slow drift. The troughs of noise vary as much as its peaks do.
fn wander_of_rests(grid: &Grid, timing: &Timing, indices: &[usize]) -> f64 {
    let rest_of = |&index: &usize| grid.level_before(timing.slots[index].zero - timing.lead, timing.rest);
    let rests: Vec<(f64, f64)> = indices.iter().filter_map(rest_of).collect();
    let off_the_line = |three: &[(f64, f64)]| {
        let share = (three[1].0 - three[0].0) / (three[2].0 - three[0].0);
        three[1].1 - three[0].1 - share * (three[2].1 - three[0].1)
    };
    // The lower median, so that one step in the level of a short train does not count.
    let sizes = rests.windows(3).map(off_the_line).map(f64::abs);
    let usual = -median(sizes.map(|size| -size)).unwrap_or(0.0);
    robust_deviation([usual]) / 1.5f64.sqrt()
}
