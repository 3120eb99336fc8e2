//! When each beat starts, from the stimulus or from its own rise.

use super::grid::Grid;
use super::swings::Rise;
use crate::error::{Result, Status, brief, exact};
use crate::trace::signal::{check_increasing, median, quantile, share_below, smoothed, steps};

const MAX_STIMULI: usize = 1_000_000;
/// Closer stimuli were not given in ms.
const LEAST_SAMPLES: f64 = 4.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Stimulus {
    /// Stimuli fall on its multiples.
    Period(f64),
    Times(Vec<f64>),
}

/// All in samples.
pub struct Timing {
    /// The place of each beat's time 0. There is at least one.
    pub zeros: Vec<f64>,
    /// From the end of a beat's rest to its time 0.
    pub lead: f64,
    /// The length of the rest that gives a beat's baseline.
    pub rest: usize,
    /// A short interval between beats, so that a window of this length holds only one. `None` for a single beat.
    pub interval: Option<f64>,
}

impl Timing {
    fn new(zeros: Vec<f64>, lead: f64) -> Self {
        let interval = quantile(steps(&zeros), 0.1);
        Self { rest: (0.1 * interval.unwrap_or(0.0)).max(1.0) as usize, zeros, lead, interval }
    }

    pub fn of_stimulus(stimulus: &Stimulus, grid: &Grid) -> Result<Self> {
        let (first, last) = (grid.time(0.0), grid.time(grid.last()));
        let check_interval = |interval: f64| {
            let least = LEAST_SAMPLES * grid.spacing;
            if interval >= least && interval.is_finite() {
                return Ok(());
            }
            let expected = format!("in ms, and at least {LEAST_SAMPLES} samples or {} ms", brief(least));
            Err(Status::BadValue.expected("The interval of Stimulus", expected, exact(interval)))
        };
        let times = match stimulus {
            &Stimulus::Period(period) => {
                check_interval(period)?;
                let earliest = (first / period - 1e-9).ceil();
                let count = ((last - first) / period) as usize + 1;
                (0..count).map(|index| (earliest + index as f64) * period).collect()
            }
            Stimulus::Times(times) if times.len() > MAX_STIMULI => {
                return Err(Status::TooLarge.expected("Stimulus", format!("at most {MAX_STIMULI} times"), times.len()));
            }
            Stimulus::Times(times) => {
                if let Some(&time) = times.iter().find(|time| !time.is_finite()) {
                    return Err(Status::BadValue.expected("Stimulus", "finite", exact(time)));
                }
                check_increasing("Stimulus", times)?;
                steps(times).try_for_each(check_interval)?;
                times.clone()
            }
        };
        let zeros: Vec<f64> =
            times.iter().map(|&time| grid.place(time)).filter(|&zero| grid.covers(zero, zero, f64::MAX)).collect();
        if zeros.is_empty() {
            let expected = format!("within the trace, from {} to {} ms", brief(first), brief(last));
            return Err(Status::BadValue.expected("A time of Stimulus", expected, "none"));
        }
        Ok(Self::new(zeros, 0.0))
    }

    /// `None` without rises.
    pub fn of_rises(rises: &[Rise]) -> Option<Self> {
        // A sigmoid rise starts about this long before it is halfway.
        let lead = 1.5 * median(rises.iter().map(|rise| rise.duration))?;
        Some(Self::new(rises.iter().map(|rise| rise.half).collect(), lead))
    }

    /// Times each half rise again, from the beat's own rest. `grid` points up and has lost its drift.
    pub fn refine(&mut self, rises: &[Rise], grid: &Grid) {
        let values = smoothed(&grid.values, (self.lead / 4.0) as usize);
        for (zero, rise) in self.zeros.iter_mut().zip(rises) {
            let Some((_, rest)) = grid.level_before(*zero - self.lead, self.rest) else { continue };
            let start = (*zero - self.lead).max(0.0) as usize;
            let climb = &values[start..=rise.peak];
            let level = rest.midpoint(values[rise.peak]);
            *zero = start as f64 + climb.windows(2).map(|step| share_below(step[0], step[1], level)).sum::<f64>();
        }
    }

    /// The first and last samples of a beat, counted from its time 0: one interval, which starts at rest.
    pub fn default_window(&self, grid: &Grid) -> [f64; 2] {
        let Some(interval) = self.interval else {
            let first = if self.lead > 0.0 { (-self.zeros[0]).ceil() + 1.0 } else { 0.0 };
            return [first, (grid.last() - self.zeros[0]).floor() - f64::from(self.lead > 0.0)];
        };
        let first = if self.lead > 0.0 { -(self.lead + self.rest as f64).min(interval / 2.0).round() } else { 0.0 };
        [first, first + interval.round() - 1.0]
    }
}
