//! The course of one twitch that points up: where it rises and falls, how noisy it is, and when it crosses a level.

use std::ops::Range;

use crate::trace::noise::one_peak_fit;
use crate::trace::signal::{
    extremes, highest, lowest, mean, median, noise, range, robust_deviation, smoothed, steps, time_below, usual_spacing,
};

/// Smoothing aims to bring the noise down to this share of the height.
const CALM_NOISE: f64 = 0.01;
/// It reaches at most this share of the twitch's width at half height to either side, which flattens a peak by
/// less than 1%.
const MOST_SMOOTHING: f64 = 0.07;
/// The noise is estimated from no fewer samples than this, or from no fewer blocks of them than the next.
const LEAST_FOR_NOISE: usize = 24;
const LEAST_BLOCKS: usize = 5;
/// Correlation raises the noise of blocks over that of samples by at most this factor. More is the twitch itself.
const MOST_CORRELATION: f64 = 30.0;
/// A gap that is longer than this share of a flank, from 10% to 90% of the height, hides what happens in it.
const LONGEST_GAP: f64 = 0.4;
/// This many samples at the edge of such a gap are not trusted with a crossing.
const GAP_MARGIN: usize = 2;
/// The samples above this share of the height place the peak, so no long gap may lie among them.
const PEAK_LEVEL: f64 = 0.9;
/// The twitch is over below this share of the height.
const RELAXED_LEVEL: f64 = 0.02;
/// A second peak above this share of the height, after a return below the next share, makes the trace a train.
const RIVAL_LEVEL: f64 = 0.8;
const RESTING_LEVEL: f64 = 0.25;
/// A departure from one rise and one fall matters from this share of the height, or from the next after the twitch,
const LEAST_DEPARTURE: f64 = 0.05;
const LEAST_LATE_DEPARTURE: f64 = 0.15;
/// if it also exceeds the noise by this factor.
const DEPARTURE_NOISE_FACTOR: f64 = 5.0;
/// A parabola is half as wide at 95% of its height as at 80%. A top is flat where that ratio exceeds this.
const FLAT_TOP_RATIO: f64 = 0.72;

pub struct Outline<'a> {
    pub times: &'a [f64],
    pub values: &'a [f64],
    /// The usual time between samples.
    pub spacing: f64,
    /// The running mean of the values, over `reach` samples to either side.
    pub calm: Vec<f64>,
    reach: usize,
    /// The indices of the lowest calm value before the peak, and of the peak.
    pub foot: usize,
    pub top: usize,
    /// From the lower of the levels before and after the twitch.
    pub height: f64,
    /// The standard deviation of the white noise that would disturb a mean over part of the rise as much as this
    /// trace's noise does. It exceeds the scatter of single samples where the noise is correlated.
    pub noise: f64,
    /// The standard deviation of noise that is too slow to be averaged away within the rise, as the rest shows it.
    pub wander: f64,
}

/// Positive if the trace holds a twitch that points up, and negative if it points down.
pub fn upwardness(values: &[f64], baseline: Option<f64>) -> f64 {
    let (calm, _) = calmed(values);
    let ((low, high), (first, last)) = (extremes(&calm), (calm[0], calm[calm.len() - 1]));
    // A twitch goes beyond both ends of the trace. If the trace ends before the peak, its start is taken for the rest.
    let beyond_ends = (high - first.max(last)) - (first.min(last) - low);
    match baseline {
        None if beyond_ends.abs() > 0.1 * (high - low) => beyond_ends,
        _ => high + low - 2.0 * baseline.unwrap_or(first),
    }
}

/// The values with as little smoothing as their noise needs, and its reach.
fn calmed(values: &[f64]) -> (Vec<f64>, usize) {
    let rough = smoothed(values, values.len() / 200);
    let ((low, high), level) = (extremes(&rough), median(rough.iter().copied()).unwrap_or(0.0));
    let half_height = (high - level).max(level - low) / 2.0;
    let is_high = |(_, calm): &(&f64, &f64)| (*calm - level).abs() >= half_height;
    let high_values: Vec<f64> = values.iter().zip(&rough).filter(is_high).map(|(&value, _)| value).collect();
    let width = high_values.len() as f64;
    let deviation = noise(values).max(if high_values.len() >= LEAST_FOR_NOISE { noise(&high_values) } else { 0.0 });
    let wanted = ((deviation / (CALM_NOISE * (high - low))).powi(2) / 2.0).round();
    let reach = wanted.min(MOST_SMOOTHING * width) as usize;
    (smoothed(values, reach), reach)
}

impl<'a> Outline<'a> {
    pub fn of(times: &'a [f64], values: &'a [f64]) -> Self {
        let (calm, reach) = calmed(values);
        let top = highest(&calm);
        let (foot, height) = (lowest(&calm[..=top]), range(&calm));
        let spacing = usual_spacing(times).unwrap_or(1.0);
        let mut outline = Self { times, values, spacing, calm, reach, foot, top, height, noise: 0.0, wander: 0.0 };
        // Third differences of the means of blocks that are much shorter than the rise hold little but noise.
        let block = ((outline.rise_time() / (4.0 * spacing)) as usize).clamp(1, 1 + values.len() / 32);
        let differences = |values: &[f64], block: usize| -> Vec<f64> {
            let means: Vec<f64> = values.chunks_exact(block).map(mean).collect();
            let third =
                |four: &[f64]| (four[0] - 3.0 * four[1] + 3.0 * four[2] - four[3]) * (block as f64 / 20.0).sqrt();
            means.windows(4).map(third).collect()
        };
        // They are taken at rest if there is enough of it, since the twitch adds a little to them.
        let at_rest: Vec<f64> = outline.rests().into_iter().flat_map(|rest| differences(rest, block)).collect();
        let usual = match at_rest.len() >= LEAST_BLOCKS {
            true => robust_deviation(at_rest),
            false => robust_deviation(differences(values, block))
                .min(MOST_CORRELATION * robust_deviation(differences(values, 1))),
        };
        // Noise can grow with the signal, as shot noise does, so it is also taken within the twitch.
        let high = &values[outline.above(outline.level(RESTING_LEVEL))];
        let within = (high.len() >= LEAST_FOR_NOISE).then(|| robust_deviation(differences(high, 1)));
        outline.noise = usual.max(within.unwrap_or(0.0));
        outline.wander = outline.wander_at_rest();
        outline
    }

    /// The values before and after the twitch.
    fn rests(&self) -> [&'a [f64]; 2] {
        let twitch = self.above(self.level(RELAXED_LEVEL));
        [&self.values[..twitch.start], &self.values[twitch.end..]]
    }

    /// From second differences of the means of blocks as long as the rise, less what white noise gives them.
    fn wander_at_rest(&self) -> f64 {
        let block = (self.rise_time() / self.spacing).max(1.0) as usize;
        let mut bends = Vec::new();
        for rest in self.rests() {
            let means: Vec<f64> = rest.chunks_exact(block).map(mean).collect();
            bends.extend(crate::trace::signal::bends(&means));
        }
        // Slow noise bends less than white noise of its size would: by about twice its deviation, and not sqrt(6)
        // times.
        let excess = robust_deviation(bends.iter().copied()).powi(2) - 6.0 * self.noise.powi(2) / block as f64;
        if bends.len() < LEAST_BLOCKS { 0.0 } else { excess.max(0.0).sqrt() / 2.0 }
    }

    /// The noise that is left in the calm values.
    fn calm_noise(&self) -> f64 {
        self.noise / ((2 * self.reach + 1) as f64).sqrt()
    }

    /// The level that lies this share of the height above the rest.
    fn level(&self, share: f64) -> f64 {
        self.calm[self.top] - (1.0 - share) * self.height
    }

    pub fn reaches_peak(&self) -> bool {
        self.calm[self.top..].iter().any(|&value| value < self.calm[self.top] - 4.0 * self.calm_noise())
    }

    /// The samples around the peak whose calm values stay above a level.
    pub fn above(&self, level: f64) -> Range<usize> {
        let before = self.calm[..self.top].iter().rev().take_while(|&&value| value >= level).count();
        let after = self.calm[self.top + 1..].iter().take_while(|&&value| value >= level).count();
        self.top - before..self.top + after + 1
    }

    /// The samples around the peak as far as the first on each side that lies clearly below a level. A later bump
    /// then cannot move a crossing. If there is no such sample, they reach to the lowest one.
    fn down_to(&self, level: f64) -> Range<usize> {
        let inner = self.above(level - 2.5 * self.calm_noise());
        let start = inner.start.checked_sub(1).unwrap_or(self.foot);
        start..1 + if inner.end < self.calm.len() { inner.end } else { self.top + lowest(&self.calm[self.top..]) }
    }

    /// The time at which the rise crosses a level, or NaN if it starts above it.
    pub fn rise_through(&self, level: f64) -> f64 {
        let rise = self.down_to(level).start..self.top + 1;
        // The rise is too brief to be smoothed.
        let time = self.times[rise.start] + time_below(&self.times[rise.clone()], &self.values[rise.clone()], level);
        if self.calm[rise.start] < level { time } else { f64::NAN }
    }

    fn fall_time_at(&self, level: f64) -> f64 {
        let fall = self.top..self.down_to(level).end;
        let time = self.times[fall.end - 1] - time_below(&self.times[fall.clone()], &self.calm[fall.clone()], level);
        if self.calm[fall.end - 1] < level { time } else { f64::NAN }
    }

    /// The time at which the fall crosses a level, and its standard error, which includes that of the level. The time
    /// is NaN if the trace ends first, or has a long gap there.
    pub fn fall_through(&self, level: f64, level_error: f64) -> (f64, f64) {
        let (time, band) = (self.fall_time_at(level), 0.05 * self.height);
        let slope = band / (time - self.fall_time_at(level + band));
        // The crossing draws on all the samples that lie within the noise of the level.
        let samples = (3.0 * self.calm_noise() / (slope * self.spacing)).max((2 * self.reach + 1) as f64);
        let error = level_error.hypot(self.noise / samples.sqrt()).hypot(self.wander) / slope;
        (self.unless_hidden(time, self.recorded_time(self.top..self.above(self.level(0.5)).end)), error)
    }

    /// The time that the rise has taken, without its gaps.
    fn recorded_rise(&self) -> f64 {
        self.rise_time().min(self.recorded_time(self.above(self.level(0.1)).start..self.top))
    }

    /// The time that these samples cover, allowing for two lost ones.
    fn recorded_time(&self, samples: Range<usize>) -> f64 {
        (samples.len() + 2) as f64 * self.spacing
    }

    /// The time from 10% to 90% of the rise, as far as the trace holds it.
    pub fn rise_time(&self) -> f64 {
        let foot = self.calm[self.foot];
        let crossing = |share: f64| self.rise_through(foot + share * (self.calm[self.top] - foot));
        (crossing(0.9) - crossing(0.1)).max(0.0)
    }

    /// Where the line through 10% and 50% of the rise leaves the baseline. NaN if the trace starts later, or has a long
    /// gap there.
    pub fn onset(&self, baseline: f64, amplitude: f64) -> f64 {
        let [tenth, half] = [0.1, 0.5]
            .map(|share| self.unless_hidden(self.rise_through(baseline + share * amplitude), self.recorded_rise()));
        let onset = tenth - (half - tenth) / 4.0;
        if onset < self.times[0] { self.times[0] } else { onset }
    }

    /// The onset's standard error. At 10% a sigmoid rise has about 0.7 of its mean slope from 10% to 90%.
    pub fn onset_error(&self, baseline_error: f64) -> f64 {
        let slope = 0.7 * 0.8 * self.height / self.rise_time();
        let samples = (3.0 * self.noise / (slope * self.spacing)).max(1.5);
        1.25 * baseline_error.hypot(self.noise / samples.sqrt()).hypot(self.wander) / slope
    }

    /// Whether the step after a sample is a gap, and too long for a flank that takes this time. Samples whose spacing
    /// changes gradually have no gaps.
    fn is_long_gap(&self, index: usize, flank: f64) -> bool {
        let length = self.times[index + 1] - self.times[index];
        let near = &self.times[index.saturating_sub(3)..self.times.len().min(index + 5)];
        length > LONGEST_GAP * flank && length > 1.5 * median(steps(near)).unwrap_or(length)
    }

    /// NaN if a long gap lies at a crossing, or so near that the smoothing or the gap's ragged edge could have moved
    /// it.
    fn unless_hidden(&self, time: f64, flank: f64) -> f64 {
        let (next, margin) = (self.times.partition_point(|&known| known <= time), self.reach + GAP_MARGIN);
        let mut near = next.saturating_sub(1 + margin)..(next + margin).min(self.times.len() - 1);
        if near.any(|index| self.is_long_gap(index, flank)) { f64::NAN } else { time }
    }

    /// The times on either side of a long gap at or near the peak.
    pub fn gap_at_peak(&self) -> Option<[f64; 2]> {
        let (near, rise) = (self.above(self.level(PEAK_LEVEL)), self.recorded_rise());
        let margin = self.reach + GAP_MARGIN;
        let mut steps = near.start.saturating_sub(1 + margin)..(near.end + margin).min(self.times.len() - 1);
        steps.find(|&index| self.is_long_gap(index, rise)).map(|index| [self.times[index], self.times[index + 1]])
    }

    /// The index of a second peak that is nearly as high, with a return to rest between the two.
    pub fn rival_peak(&self) -> Option<usize> {
        let own = self.above(self.level(RESTING_LEVEL));
        let others = (0..own.start).chain(own.end..self.calm.len());
        others
            .max_by(|&a, &b| self.calm[a].total_cmp(&self.calm[b]))
            .filter(|&index| self.calm[index] > self.level(RIVAL_LEVEL))
    }

    /// The time and the size, over the height, of the largest departure from one rise and one fall, if it matters.
    /// What happens after `end`, such as an undershoot, changes no measure, so it matters only if it could be a beat.
    pub fn departure(&self, end: f64) -> Option<(f64, f64)> {
        let count = if end.is_nan() { self.times.len() } else { self.times.partition_point(|&time| time <= end) };
        let start = if self.is_fused() { self.foot } else { 0 };
        let within = |count: usize, least_share: f64| {
            let calm = &self.calm[..count.max(self.top + 1)];
            let mut fit = calm[..start].to_vec();
            fit.extend(one_peak_fit(&calm[start..], self.top - start));
            let distances: Vec<f64> = calm.iter().zip(fit).map(|(value, fitted)| (value - fitted).abs()).collect();
            let worst = highest(&distances);
            let least = (least_share * self.height).max(DEPARTURE_NOISE_FACTOR * self.calm_noise().hypot(self.wander));
            (distances[worst] > least).then(|| (self.times[worst], distances[worst] / self.height))
        };
        within(count, LEAST_DEPARTURE).or_else(|| within(self.times.len(), LEAST_LATE_DEPARTURE))
    }

    /// Whether the trace is one cycle of beats that follow each other too fast to rest: it ends while it is still
    /// falling, and starts with the fall of the beat before.
    pub fn is_fused(&self) -> bool {
        let (count, least) =
            (self.calm.len(), (RELAXED_LEVEL / 2.0 * self.height).max(DEPARTURE_NOISE_FACTOR * self.calm_noise()));
        let (first, last) = (self.calm[0], self.calm[count - 1]);
        first - self.calm[self.foot] > least && self.calm[count - 1 - count / 10] - last > least && last > first - least
    }

    /// Whether the last third of the time after the peak is a rest, and yet more than a tenth of the height up.
    pub fn ends_at_raised_rest(&self) -> bool {
        let last = &self.calm[self.top + (self.calm.len() - self.top) * 2 / 3..];
        last.len() > 2
            && mean(last) > self.level(0.1)
            && range(last) < (0.02 * self.height).max(DEPARTURE_NOISE_FACTOR * self.calm_noise())
    }

    pub fn has_flat_top(&self) -> bool {
        let width = |share: f64| self.fall_time_at(self.level(share)) - self.rise_through(self.level(share));
        width(0.95) > FLAT_TOP_RATIO * width(0.8)
    }
}
