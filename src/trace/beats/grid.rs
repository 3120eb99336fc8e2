//! A recording on evenly spaced times. Places on it are counted in samples from the first.

use crate::error::{Result, Status, brief};
use crate::trace::signal::{interpolate, mean, usual_spacing};

const MAX_SAMPLES: f64 = (1 << 25) as f64;

pub struct Grid {
    start: f64,
    /// In ms.
    pub spacing: f64,
    pub values: Vec<f64>,
    /// The stretches in which samples were lost, in order. Lines bridge them.
    gaps: Vec<[f64; 2]>,
}

impl Grid {
    /// Needs two or more increasing times.
    pub fn new(times: &[f64], values: &[f64]) -> Result<Self> {
        let (start, duration) = (times[0], times[times.len() - 1] - times[0]);
        let usual = usual_spacing(times).unwrap_or(duration);
        let steps = (duration / usual).round();
        if steps >= MAX_SAMPLES {
            let expected = format!("at most {MAX_SAMPLES} samples long with its gaps filled");
            return Err(Status::TooLarge.expected("trace", expected, brief(steps)));
        }
        let spacing = duration / steps;
        let values = (0..=steps as usize).map(|step| interpolate(times, values, start + step as f64 * spacing));
        let gaps = times.windows(2).filter(|pair| pair[1] - pair[0] > 3.5 * spacing);
        let gaps = gaps.map(|pair| [pair[0], pair[1]].map(|time| (time - start) / spacing)).collect();
        Ok(Self { start, spacing, values: values.collect(), gaps })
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

    /// Whether the stretch was recorded, without a gap longer than `tolerance`.
    pub fn covers(&self, from: f64, to: f64, tolerance: f64) -> bool {
        let later = &self.gaps[self.gaps.partition_point(|gap| gap[1] <= from)..];
        let is_whole = later.iter().take_while(|gap| gap[0] < to).all(|gap| gap[1] - gap[0] <= tolerance);
        from > -1e-6 && to < self.last() + 1e-6 && is_whole
    }

    /// The middle and the mean of the `count` samples that end at a place, if they were recorded.
    pub fn level_before(&self, end: f64, count: usize) -> Option<(f64, f64)> {
        let from = end - (count - 1) as f64;
        let samples = || (0..count).map(|step| self.at(from + step as f64)).collect::<Vec<_>>();
        self.covers(from, end, 0.0).then(|| ((from + end) / 2.0, mean(&samples())))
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
