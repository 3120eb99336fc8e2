//! A recording on evenly spaced times. Places on it are counted in samples from the first.

use crate::error::{Result, Status, brief};
use crate::trace::faults::Samples;
use crate::trace::signal::{mean, resolution, usual_spacing};

const MAX_SAMPLES: f64 = (1 << 25) as f64;
/// Samples that are farther apart than this many spacings, so that more than two were lost, have a gap between them.
const GAP_SPACINGS: f64 = 3.5;

#[derive(Clone)]
pub struct Grid {
    start: f64,
    /// In ms.
    pub spacing: f64,
    pub values: Vec<f64>,
    /// The smallest step between the recorded values.
    pub resolution: f64,
    /// The stretches in which samples were lost, in order. Lines bridge them.
    gaps: Vec<[f64; 2]>,
    /// The place and the size of each lasting step in the level, in order.
    steps: Vec<(f64, f64)>,
}

impl Grid {
    /// Needs two or more samples.
    pub fn new(samples: &Samples) -> Result<Self> {
        let (times, values) = (&samples.times, &samples.values);
        let (start, duration) = (times[0], times[times.len() - 1] - times[0]);
        let usual = usual_spacing(times).unwrap_or(duration);
        let steps = (duration / usual).round();
        if steps >= MAX_SAMPLES {
            let expected = format!("at most {MAX_SAMPLES} samples long with its gaps filled");
            return Err(Status::TooLarge.expected("trace", expected, brief(steps)));
        }
        let spacing = duration / steps;
        let place = |time: f64| (time - start) / spacing;
        let mut right = 1;
        let resample = |step: usize| {
            let time = start + step as f64 * spacing;
            right += times[right..times.len() - 1].iter().take_while(|&&known| known <= time).count();
            between(times, values, right, time, spacing)
        };
        let gaps = times.windows(2).filter(|pair| pair[1] - pair[0] > GAP_SPACINGS * spacing);
        let lasting = samples.jumps.iter().filter(|jump| jump.exceeds_signal);
        let mut grid = Self {
            start,
            spacing,
            resolution: resolution(values),
            values: (0..=steps as usize).map(resample).collect(),
            gaps: gaps.map(|pair| [place(pair[0]), place(pair[1])]).collect(),
            steps: Vec::new(),
        };
        for jump in lasting {
            // The whole step is put at the end of its gap, if it has one, so that it can be taken out again.
            let [from, to] = [jump.before, jump.after].map(|index| place(times[index]).round() as usize);
            grid.values[from..to].fill(values[jump.before]);
            grid.steps.push((to as f64, grid.values[to] - values[jump.before]));
        }
        Ok(grid)
    }

    /// A copy that has this function of the place subtracted.
    pub fn minus(&self, mut level: impl FnMut(f64) -> f64) -> Self {
        let mut grid = self.clone();
        grid.values.iter_mut().enumerate().for_each(|(place, value)| *value -= level(place as f64));
        grid
    }

    /// A copy in which the level goes on across each lasting step.
    pub fn without_steps(&self) -> Self {
        let (mut offset, mut steps) = (0.0, self.steps.iter().peekable());
        self.minus(|place| {
            while let Some((_, size)) = steps.next_if(|step| step.0 <= place) {
                offset += size;
            }
            offset
        })
    }

    /// Turns beats that point down upward, if `sign` is -1.
    pub fn times_sign(mut self, sign: f64) -> Self {
        self.values.iter_mut().chain(self.steps.iter_mut().map(|step| &mut step.1)).for_each(|value| *value *= sign);
        self
    }

    pub fn last(&self) -> f64 {
        (self.values.len() - 1) as f64
    }

    pub fn place(&self, time: f64) -> f64 {
        (time - self.start) / self.spacing
    }

    pub fn time(&self, place: f64) -> f64 {
        self.start + place * self.spacing
    }

    /// Whether the stretch lies within the ends of the record, give or take a rounding error.
    pub fn holds(&self, from: f64, to: f64) -> bool {
        from > -1e-6 && to < self.last() + 1e-6
    }

    /// The length of the longest gap that reaches into the stretch: 0 if there is none, and infinite for a step.
    pub fn longest_gap(&self, from: f64, to: f64) -> f64 {
        if self.steps.get(self.steps.partition_point(|step| step.0 <= from)).is_some_and(|step| step.0 < to + 1.0) {
            return f64::INFINITY;
        }
        let later = &self.gaps[self.gaps.partition_point(|gap| gap[1] <= from)..];
        later.iter().take_while(|gap| gap[0] < to).map(|gap| gap[1] - gap[0]).fold(0.0, f64::max)
    }

    /// The mean of `count` samples from a place on.
    pub fn mean_from(&self, from: f64, count: usize) -> f64 {
        mean(&(0..count).map(|step| self.at(from + step as f64)).collect::<Vec<_>>())
    }

    /// The middle and the mean of the `count` samples that end at a place, if most of them were recorded.
    pub fn level_before(&self, end: f64, count: usize) -> Option<(f64, f64)> {
        let from = end - (count - 1) as f64;
        let is_recorded = self.holds(from, end) && self.longest_gap(from, end) <= count as f64;
        is_recorded.then(|| ((from + end) / 2.0, self.mean_from(from, count)))
    }

    /// The cubic through four samples, since a line would flatten a coarsely sampled peak.
    pub fn at(&self, place: f64) -> f64 {
        let (left, last) = (place.floor().clamp(0.0, self.last() - 1.0), self.values.len() - 1);
        let (index, x) = (left as usize, place - left);
        let (b, c) = (self.values[index], self.values[index + 1]);
        let a = if index > 0 { self.values[index - 1] } else { 2.0 * b - c };
        let d = if index + 1 < last { self.values[index + 2] } else { 2.0 * c - b };
        b + x * (c - b) + x * (x - 1.0) * ((2.0 - x) * (a - 2.0 * b + c) + (1.0 + x) * (b - 2.0 * c + d)) / 6.0
    }
}

/// The value at a time between the samples `right - 1` and `right`. Where only a sample or two are lost it is on the
/// cubic through four samples, which keeps the height of a peak. Across a gap it is on a line, which adds no noise.
fn between(times: &[f64], values: &[f64], right: usize, time: f64, spacing: f64) -> f64 {
    let left = right - 1;
    let share = (time - times[left]) / (times[right] - times[left]);
    let line = values[left] + share * (values[right] - values[left]);
    let is_usual = |pair: &[f64]| (0.5 * spacing..GAP_SPACINGS * spacing).contains(&(pair[1] - pair[0]));
    if left == 0 || right + 1 == times.len() || !times[left - 1..right + 2].windows(2).all(is_usual) {
        return line;
    }
    // Newton's form: the line, and the second and third divided differences.
    let slope = |index: usize| (values[index + 1] - values[index]) / (times[index + 1] - times[index]);
    let bend = |index: usize| (slope(index + 1) - slope(index)) / (times[index + 2] - times[index]);
    let twist = (bend(left) - bend(left - 1)) / (times[right + 1] - times[left - 1]);
    line + (time - times[left]) * (time - times[right]) * (bend(left - 1) + twist * (time - times[left - 1]))
}
