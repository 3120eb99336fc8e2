//! What a fit returns, and its summary in words.

use std::fmt;

use super::Alignment;
use super::alignment::Range;
use super::progress::duration;
use crate::backend::Backend;
use crate::error::{Warning, brief};
use crate::optimize::{Axis, SearchMethod};

/// A value within this share of its range from a bound counts as on it.
const NEAR_BOUND: f64 = 0.01;
/// The share of MaxEvents above which the limit has probably shaped the search.
const NEAR_WORK_LIMIT: f64 = 0.8;

/// Why a fit ended. The numbers are its exit flag.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// All parameters were fixed, so the one point was measured.
    NothingToSearch = 1,
    MaxIterations = 0,
    /// No point had a finite cost, and the result's numbers are NaN.
    NoFiniteCost = -2,
    MaxTime = -5,
}

impl Exit {
    pub fn message(self) -> &'static str {
        match self {
            Self::NothingToSearch => "All parameters are fixed, so that one point was measured.",
            Self::MaxIterations => "The search ran for MaxIterations.",
            Self::NoFiniteCost => {
                "No point had a finite cost. Check the bounds and any Cost function, and simulate a point to see why it fails."
            }
            Self::MaxTime => "The search ran for MaxTime.",
        }
    }
}

/// The answer, measured with seeds that played no part in choosing it.
#[derive(Clone, Debug)]
pub struct Measured {
    pub x: Vec<f64>,
    pub cost: f64,
    /// From the simulation's noise alone.
    pub cost_se: f64,
    pub alignment: Alignment,
    /// At the data's times and in its units.
    pub prediction: Vec<f64>,
    pub prediction_se: Vec<f64>,
    /// The work that MaxEvents limits.
    pub events: f64,
}

impl Measured {
    pub(super) fn nothing(parameters: usize, samples: usize) -> Self {
        let nan = f64::NAN;
        Self {
            x: vec![nan; parameters],
            cost: nan,
            cost_se: nan,
            alignment: Alignment { scale: nan, offset: nan, delay: nan },
            prediction: vec![nan; samples],
            prediction_se: vec![nan; samples],
            events: nan,
        }
    }
}

#[derive(Clone, Debug)]
pub struct FitResult {
    pub best: Measured,
    pub names: Vec<String>,
    pub axes: Vec<Axis>,
    pub(super) nuisance_ranges: [Range; 3],
    pub exit: Exit,
    /// The lowest cost seen up to each iteration.
    pub history: Vec<f64>,
    pub method: SearchMethod,
    pub swarm_size: u64,
    pub repetitions: u64,
    pub final_repetitions: u64,
    /// The share of the search's particles that failed.
    pub failed_fraction: f64,
    /// The share that failed because a rate times the fixed step passed 1.
    pub(super) step_too_long_fraction: f64,
    /// The work limit, and what it counts.
    pub(super) max_events: (f64, &'static str),
    pub seed: u64,
    pub backend: Backend,
    pub seconds: f64,
}

impl FitResult {
    pub fn warnings(&self) -> Vec<Warning> {
        let mut warnings = Vec::new();
        let mut warn = |identifier, message: String| warnings.push(Warning { identifier, message });
        if self.exit == Exit::NoFiniteCost {
            warn(c"swarmfit:fit:noFiniteCost", self.exit.message().into());
        }
        let (limit, counted) = self.max_events;
        if self.best.events > NEAR_WORK_LIMIT * limit {
            let (events, limit) = (brief(self.best.events.round()), brief(limit));
            let message = format!(
                "The fit has {events} {counted}, near MaxEvents ({limit}). A better one may lie past that limit."
            );
            warn(c"swarmfit:fit:nearWorkLimit", message);
        }
        if self.step_too_long_fraction > 0.0 {
            let percent = brief(100.0 * self.step_too_long_fraction);
            let message = format!(
                "{percent}% of the particles failed because a rate times Step passes 1. Shorten Step or use the exact method."
            );
            warn(c"swarmfit:fit:stepTooLong", message);
        }
        if self.best.alignment.scale == 0.0 && !self.nuisance_ranges[0].is_fixed() {
            warn(
                c"swarmfit:fit:zeroScale",
                "The fitted Scale is 0, so the model explains nothing. If the data point downward, negate them.".into(),
            );
        }
        warnings
    }

    fn write_parameters(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Alignment { scale, offset, delay } = self.best.alignment;
        let fitted =
            ["Scale", "Offset", "Delay (ms)"].into_iter().zip([scale, offset, delay]).zip(self.nuisance_ranges);
        let nuisances =
            fitted.zip([1.0, 0.0, 0.0]).filter(|(((_, value), range), default)| !range.is_fixed() || value != default);
        let nuisances = nuisances.map(|(((name, value), range), _)| (name, value, Axis::new(range.low, range.high)));
        let parameters = self
            .names
            .iter()
            .zip(&self.best.x)
            .zip(&self.axes)
            .map(|((name, &value), &axis)| (name.as_str(), value, axis));
        let rows: Vec<_> = parameters.chain(nuisances).collect();

        let width = rows.iter().map(|row| row.0.chars().count()).fold("Parameter".len(), usize::max);
        writeln!(f, "  {:width$}  {:>11}  Searched", "Parameter", "Value")?;
        for (name, value, axis) in rows {
            let share = if (axis.upper - axis.lower).is_finite() { axis.share_of(value) } else { 0.5 };
            let note = match share {
                _ if axis.is_fixed() => "",
                _ if value == axis.lower || share < NEAR_BOUND => ", at the lower bound",
                _ if value == axis.upper || share > 1.0 - NEAR_BOUND => ", at the upper bound",
                _ => "",
            };
            let searched = if axis.is_fixed() {
                "fixed".into()
            } else {
                format!("{} to {}", brief(axis.lower), brief(axis.upper))
            };
            writeln!(f, "  {name:width$}  {:>11}  {searched}{note}", brief(value))?;
        }
        Ok(())
    }
}

impl fmt::Display for FitResult {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", self.exit.message())?;
        writeln!(
            f,
            "{} iterations of {} particles at {} repetitions took {} on the {}, with seed {}.",
            self.history.len(),
            self.swarm_size,
            self.repetitions,
            duration(self.seconds),
            self.backend.name().to_uppercase(),
            self.seed
        )?;
        writeln!(f, "{:.1}% of the particles failed.", 100.0 * self.failed_fraction)?;
        if self.exit == Exit::NoFiniteCost {
            return Ok(());
        }
        let (cost, error) = (brief(self.best.cost), brief(self.best.cost_se));
        writeln!(
            f,
            "Cost {cost}, with a standard error of {error}, from {} fresh repetitions.\n",
            self.final_repetitions
        )?;
        self.write_parameters(f)?;
        if self.axes.iter().filter(|axis| !axis.is_fixed()).count() > 1 {
            writeln!(f, "\nVery different parameters can give the same curve. Repeat the fit with other seeds")?;
            writeln!(f, "before you read meaning into these values.")?;
        }
        Ok(())
    }
}
