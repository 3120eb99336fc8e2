//! The cardiac thin filament: a Markov chain of coupled regulatory units. See docs/filament.md.

mod batch;
mod chain;
mod exact;
mod fixed_step;
mod rates;
mod settings;
#[cfg(test)]
mod source_tests;
mod steady;

pub(super) use rates::check_value;
pub use rates::parameters;
pub use settings::{Method, Settings, Start, test_transient};

use super::Model;
use super::schedule::Schedule;
use crate::error::{Result, Warning, brief};

/// Checked settings, and the timetable that follows from them.
#[derive(Clone, Debug)]
pub struct Filament {
    settings: Settings,
    schedule: Schedule,
}

impl Filament {
    pub fn new(settings: Settings) -> Result<Self> {
        settings.check()?;
        let schedule = match settings.method {
            Method::Exact => Schedule::in_epochs(&settings.calcium, settings.output_times()),
            Method::FixedStep => Schedule::in_steps(&settings.calcium, settings.output_times(), settings.step),
        };
        Ok(Self { settings, schedule })
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn times(&self) -> &[f64] {
        self.settings.output_times()
    }

    /// The exact steady force at a constant calcium level, or NaN where there is no single steady state.
    pub fn steady_force(&self, point: &[f64], calcium: f64) -> Result<f64> {
        Model::new(self.clone()).check_point(point, "the particle")?;
        Ok(steady::SteadyState::new(&rates::Point::new(point), calcium, self.settings.units)
            .map_or(f64::NAN, |state| state.force(self.settings.units)))
    }

    /// Outputs beyond the calcium record are allowed, but often mean that the time units differ.
    pub fn warning(&self) -> Option<Warning> {
        let ends = |times: &[f64]| (times[0], times[times.len() - 1]);
        let ((first, last), (start, end)) = (ends(self.times()), ends(self.settings.calcium.times()));
        let slack = 1e-9 * (end - start);
        (first < start - slack || last > end + slack).then(|| Warning {
            identifier: c"swarmfit:filament:timeOutside",
            message: format!(
                "Time runs from {} to {} ms, but Calcium only from {} to {} ms. Earlier outputs show the starting \
                 state, and calcium keeps its last level for later ones. Check that both are in ms.",
                brief(first),
                brief(last),
                brief(start),
                brief(end)
            ),
        })
    }
}
