//! The stimuli that pace a train.

use super::grid::Grid;
use crate::error::{Result, Status, brief, exact};
use crate::trace::signal::{check_increasing, steps};

const MAX_STIMULI: usize = 1_000_000;
/// Closer stimuli were not given in ms.
const LEAST_SAMPLES: f64 = 4.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Stimulus {
    /// Stimuli fall on its multiples.
    Period(f64),
    Times(Vec<f64>),
}

impl Stimulus {
    /// The places of the stimuli that fall within the record. There is at least one.
    pub(super) fn places(&self, grid: &Grid) -> Result<Vec<f64>> {
        let (first, last) = (grid.time(0.0), grid.time(grid.last()));
        let check_interval = |interval: f64| {
            let least = LEAST_SAMPLES * grid.spacing;
            if interval >= least && interval.is_finite() {
                return Ok(());
            }
            let expected = format!("in ms, and at least {LEAST_SAMPLES} samples or {} ms", brief(least));
            Err(Status::BadValue.expected("The interval of Stimulus", expected, exact(interval)))
        };
        let times = match self {
            &Self::Period(period) => {
                check_interval(period)?;
                let earliest = (first / period - 1e-9).ceil();
                let count = ((last - first) / period) as usize + 1;
                (0..count).map(|index| (earliest + index as f64) * period).collect()
            }
            Self::Times(times) if times.len() > MAX_STIMULI => {
                return Err(Status::TooLarge.expected("Stimulus", format!("at most {MAX_STIMULI} times"), times.len()));
            }
            Self::Times(times) => {
                if let Some(&time) = times.iter().find(|time| !time.is_finite()) {
                    return Err(Status::BadValue.expected("Stimulus", "finite", exact(time)));
                }
                check_increasing("Stimulus", times)?;
                steps(times).try_for_each(check_interval)?;
                times.clone()
            }
        };
        let zeros: Vec<f64> =
            times.iter().map(|&time| grid.place(time)).filter(|&zero| grid.holds(zero, zero)).collect();
        if zeros.is_empty() {
            let expected = format!("within the trace, from {} to {} ms", brief(first), brief(last));
            return Err(Status::BadValue.expected("A time of Stimulus", expected, "none"));
        }
        Ok(zeros)
    }
}
