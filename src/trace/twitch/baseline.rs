//! The resting level of one twitch that points up, and its drift.

use std::ops::Range;

use super::outline::Outline;
use super::peak::Peak;
use crate::trace::signal::{least_squares, mean, median, root_mean_square};

/// The foot of the rise comes before the onset by up to this share of the time to peak.
const FOOT_SHARE: f64 = 0.2;
/// This share of the trace, at its end, gives the level after the twitch.
const END_SHARE: f64 = 0.1;
/// The standard error of a median of normal values, over that of their mean.
const MEDIAN_ERROR: f64 = 1.25;
/// Two levels or slopes agree if they differ by less than this many standard errors.
const AGREEMENT: f64 = 2.5;
/// A rest before the twitch that gives the baseline to within this share of the height needs no help from the end.
const PRECISE_SHARE: f64 = 0.002;
/// The slope of the rest after a twitch is drift only if it exceeds its standard error by this factor,
const CLEAR_SLOPE: f64 = 3.0;
/// and is within this share of the slope from the rest before the twitch to that after it.
const SLOPE_TOLERANCE: f64 = 0.3;

pub struct Baseline {
    pub level: f64,
    /// Its standard error.
    pub error: f64,
}

impl Baseline {
    /// The median before the rise. Where few samples come before it, the rest at the end of the trace is used too.
    /// Beats that do not rest have their lowest value.
    pub fn of(outline: &Outline, peak: &Peak) -> Self {
        if outline.is_fused() {
            return Self { level: outline.calm[outline.foot], error: outline.noise };
        }
        let count = outline.values.len();
        let end = count - ((END_SHARE * count as f64) as usize).max(1)..count;
        let after = Self::over(outline, end.clone());
        let Some(rest) = rest_before(outline, peak) else { return after };
        let before = Self::over(outline, rest.clone());
        let excess = (before.level - after.level) / before.error.hypot(after.error);
        if excess > AGREEMENT && rest.len() == 1 && starts_on_the_rise(outline, before.level - after.level) {
            after
        } else if excess.abs() < AGREEMENT && before.error > PRECISE_SHARE * outline.height && rest.end < end.start {
            let weight = end.len() as f64 / (end.len() + rest.len()) as f64;
            Self { level: before.level + weight * (after.level - before.level), error: after.error * weight.sqrt() }
        } else {
            before
        }
    }

    fn over(outline: &Outline, samples: Range<usize>) -> Self {
        let error = MEDIAN_ERROR * outline.noise / (samples.len() as f64).sqrt();
        Self { level: median(outline.values[samples].iter().copied()).expect("there is a sample"), error }
    }
}

/// Whether the trace starts with so steep a rise that it could have climbed `excess` just before its first sample.
fn starts_on_the_rise(outline: &Outline, excess: f64) -> bool {
    let first = outline.calm[0];
    let climb = outline.calm[outline.top] - first;
    let delay = outline.rise_through(first + 0.1 * climb) - outline.times[0];
    excess > 0.02 * outline.height && delay < 0.2 * outline.rise_time()
}

/// The samples before the foot of the rise, at least one. `None` if the trace starts at its peak.
fn rest_before(outline: &Outline, peak: &Peak) -> Option<Range<usize>> {
    if outline.top == 0 {
        return None;
    }
    // The onset needs a baseline, so the two are found in turn, starting from the lowest value.
    let (mut level, mut rest) = (outline.calm[outline.foot], outline.foot..outline.foot + 1);
    for _ in 0..3 {
        let [tenth, half] = [0.1, 0.5].map(|share| outline.rise_through(level + share * (peak.value - level)));
        let onset = tenth - (half - tenth) / 4.0;
        if onset.is_nan() {
            break;
        }
        let foot = onset - FOOT_SHARE * (peak.time - onset);
        rest = 0..outline.times.partition_point(|&time| time <= foot).max(1);
        level = median(outline.values[rest.clone()].iter().copied())?;
    }
    Some(rest)
}

/// A straight line that is 0 at the end of the rest before the twitch.
#[derive(Clone, Copy)]
pub struct Drift {
    origin: f64,
    slope: f64,
}

impl Drift {
    pub fn at(self, time: f64) -> f64 {
        self.slope * (time - self.origin)
    }
}

/// The drift, if the rests before and after the twitch lie on one sloping line. A slow tail or an undershoot does not
/// pass for drift, because it slopes back toward the first rest, and not away from it.
pub fn linear_drift(times: &[f64], values: &[f64]) -> Option<Drift> {
    let outline = Outline::of(times, values);
    let before = rest_before(&outline, &Peak::of(&outline))?;
    let after = outline.top + (values.len() - outline.top) * 2 / 3..values.len();
    let centre = |samples: &Range<usize>| (mean(&times[samples.clone()]), mean(&values[samples.clone()]));
    let ((first_time, first_level), (last_time, last_level)) = (centre(&before), centre(&after));
    let slope = (last_level - first_level) / (last_time - first_time);

    let rows = || after.clone().map(|index| ([1.0, times[index] - last_time], values[index] - last_level));
    let (line, inverse) = least_squares(rows()).filter(|_| after.len() > 4)?;
    let scatter = root_mean_square(rows().map(|([_, time], value)| value - line[1] * time));
    let error = scatter.max(outline.noise) * inverse[(1, 1)].sqrt();
    let is_clear = line[1] * slope.signum() > CLEAR_SLOPE * error;
    let agrees = (line[1] - slope).abs() < SLOPE_TOLERANCE * slope.abs() + AGREEMENT * error;
    (is_clear && agrees).then_some(Drift { origin: times[before.end - 1], slope })
}
