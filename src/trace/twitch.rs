//! The height and the timing of one twitch.

use nalgebra::{Matrix3, Vector3};

use super::Polarity;
use super::signal::{
    extremes, highest, measured_in_time, median, noise, running_median, share_below, smoothed, usual_spacing,
};
use crate::error::{Result, Status, Warning, brief, check_within};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The time from which the time to peak counts. By default the onset.
    pub stimulus: Option<f64>,
    /// By default the median before the onset.
    pub baseline: Option<f64>,
    pub polarity: Polarity,
}

/// Times are in ms. A time that the trace does not reach is NaN.
#[derive(Clone, Copy, Debug)]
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
}

impl Twitch {
    pub fn warning(&self) -> Option<Warning> {
        let unknown = [("timeToPeak", self.time_to_peak), ("rt50", self.rt50), ("rt90", self.rt90)];
        let unknown: Vec<_> = unknown.iter().filter(|(_, time)| time.is_nan()).map(|(name, _)| *name).collect();
        (!unknown.is_empty()).then(|| Warning {
            identifier: c"swarmfit:metrics:incomplete",
            message: format!("The trace does not hold the whole twitch, which leaves NaN in {}.", unknown.join(", ")),
        })
    }
}

/// NaN is a missing value.
pub fn measure(times: &[f64], values: &[f64], options: &Options) -> Result<Twitch> {
    for (name, number) in [("Stimulus", options.stimulus), ("Baseline", options.baseline)] {
        number.map_or(Ok(()), |number| check_within(name, number, -1e100..=1e100))?;
    }
    let (times, mut values) = measured_in_time(times, values, 3)?;
    remove_spikes(&times, &mut values);
    let calm = smoothed(&values, values.len() / 200);
    let (low, high) = extremes(&calm);
    let sign = options.polarity.or_by(low + high - 2.0 * options.baseline.unwrap_or(calm[0])).sign();
    values.iter_mut().for_each(|value| *value *= sign);
    let calm: Vec<f64> = calm.iter().map(|value| sign * value).collect();

    // Smoothing says which peak it is, and the samples say where its top is.
    let (rough, reach) = (highest(&calm), values.len() / 200);
    let near = rough.saturating_sub(reach)..values.len().min(rough + reach + 1);
    let top = near.start + highest(&values[near]);
    let (peak_time, peak) = summit(&times, &values, top);
    let lowest = |part: &[f64]| highest(&part.iter().map(|value| -value).collect::<Vec<_>>());
    let (start, end) = (lowest(&calm[..=top]), top + lowest(&calm[top..]));
    let rise = Flank { times: &times[start..=top], values: &values[start..=top] };
    let fall = Flank { times: &times[top..=end], values: &values[top..=end] };
    let onset_above = |baseline: f64| {
        let [tenth, half] =
            [0.1, 0.5].map(|share| times[start] + rise.time_below(baseline + share * (peak - baseline)));
        if top > start && calm[start] < baseline + 0.1 * (peak - baseline) {
            (tenth - (half - tenth) / 4.0).max(times[0])
        } else {
            f64::NAN
        }
    };
    let baseline = options.baseline.map(|baseline| sign * baseline).unwrap_or_else(|| {
        // The onset needs a baseline, and the lowest point is one that noise has biased.
        (0..2).fold(calm[if top > start { start } else { end }], |baseline, _| {
            let onset = onset_above(baseline);
            if onset.is_nan() {
                return baseline;
            }
            // The foot of the rise comes a little before the onset.
            let resting = times.partition_point(|&time| time <= onset - 0.2 * (peak_time - onset));
            median(values[..resting.max(1)].iter().copied()).unwrap_or(baseline)
        })
    });
    let amplitude = peak - baseline;
    if amplitude <= 0.0 {
        return Err(Status::BadValue.expected("trace", "a twitch", "values that never leave their baseline"));
    }
    check_single(&times, &calm, baseline, calm[rough] - baseline)?;
    let relaxed = |share: f64| {
        let level = peak - share * amplitude;
        if calm[end] < level { times[end] - fall.time_below(level) - peak_time } else { f64::NAN }
    };
    let onset = onset_above(baseline);
    Ok(Twitch {
        baseline: sign * baseline,
        peak: sign * peak,
        amplitude,
        onset,
        peak_time,
        time_to_peak: if top + 1 < times.len() { peak_time - options.stimulus.unwrap_or(onset) } else { f64::NAN },
        rt50: relaxed(0.5),
        rt90: relaxed(0.9),
    })
}

/// A stimulus's artefact is tall and lasts at most 10 ms, which no twitch does.
fn remove_spikes(times: &[f64], values: &mut [f64]) {
    let reach = usual_spacing(times).map_or(0, |spacing| (10.0 / spacing) as usize).min(values.len() / 50);
    let medians = running_median(values, reach);
    let (low, high) = extremes(&medians);
    for (value, median) in values.iter_mut().zip(medians) {
        if (*value - median).abs() > 0.5 * (high - low) {
            *value = median;
        }
    }
}

struct Flank<'a> {
    times: &'a [f64],
    values: &'a [f64],
}

impl Flank<'_> {
    /// This places a crossing exactly on a clean flank. On a noisy one the first crossing would come too early.
    fn time_below(&self, level: f64) -> f64 {
        let steps = self.times.windows(2).zip(self.values.windows(2));
        steps.map(|(times, values)| (times[1] - times[0]) * share_below(values[0], values[1], level)).sum()
    }
}

/// The time and height of the parabola through the samples that lie within the noise of the top, at least three.
fn summit(times: &[f64], values: &[f64], top: usize) -> (f64, f64) {
    let (deviation, (low, high)) = (noise(values), extremes(values));
    let calm = smoothed(values, if deviation > 1e-3 * (high - low) { values.len() / 200 } else { 0 });
    let floor = calm[top] - (3.0 * deviation).min(0.15 * (high - low));
    let before = calm[..top].iter().rev().take_while(|&&value| value >= floor).count().max(1);
    let after = calm[top + 1..].iter().take_while(|&&value| value >= floor).count().max(1);
    if top < before || top + after >= times.len() {
        return (times[top], values[top]);
    }
    let (first, last) = (top - before, top + after);
    let place = |index: usize| (times[index] - times[top]) / (times[last] - times[first]);
    let (mut normal, mut moments) = (Matrix3::zeros(), Vector3::zeros());
    for (index, value) in values.iter().enumerate().take(last + 1).skip(first) {
        let powers = Vector3::new(1.0, place(index), place(index).powi(2));
        normal += powers * powers.transpose();
        moments += powers * (value - calm[top]);
    }
    let parabola = normal.lu().solve(&moments).filter(|parabola| parabola[2] < 0.0);
    parabola.map_or((times[top], calm[top]), |parabola| {
        let vertex = (-parabola[1] / (2.0 * parabola[2])).max(place(first)).min(place(last));
        let height = calm[top] + parabola[0] + vertex * (parabola[1] + vertex * parabola[2]);
        (times[top] + vertex * (times[last] - times[first]), height)
    })
}

/// Refuses a train, whose twitches would be measured across each other.
fn check_single(times: &[f64], values: &[f64], baseline: f64, height: f64) -> Result<()> {
    let is_high = |value: &f64| *value > baseline + 0.8 * height;
    let first = values.iter().position(is_high).unwrap_or(values.len());
    let rest = values[first..].iter().position(|&value| value < baseline + 0.25 * height).map(|step| first + step);
    match rest.and_then(|rest| Some(rest + values[rest..].iter().position(is_high)?)) {
        Some(second) => Err(Status::BadValue.error(format!(
            "trace must be one twitch; got peaks near {} and {} ms. swarmfit.beats averages a train.",
            brief(times[first]),
            brief(times[second])
        ))),
        None => Ok(()),
    }
}
