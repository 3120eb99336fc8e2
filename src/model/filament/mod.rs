//! The cardiac thin filament: a Markov chain of coupled regulatory units. See docs/filament.md.

mod batch;
pub mod chain;
mod crossing;
mod exact;
mod fixed_step;
mod ktr;
mod pacing;
mod pca;
mod protocol;
mod rates;
mod settings;
#[cfg(test)]
mod source_tests;
mod steady;

pub use protocol::{Protocol, calcium_at};
pub(super) use rates::check_value;
pub use rates::parameters;
pub use settings::{Method, Settings, Start, test_transient};

use pacing::Train;
use rates::{Point, Rates};
use steady::Middle;

use super::Series;
use super::schedule::Schedule;
use crate::error::{Result, Warning, brief};
use crate::trace::doubt_micromolar;

/// Checked settings, and the timetable that follows from them.
#[derive(Clone, Debug)]
pub struct Filament {
    settings: Settings,
    /// Empty where the outputs are not at times.
    schedule: Schedule,
    /// In ms, from the start of the run to its last output.
    duration: f64,
    train: Option<Train>,
}

impl Filament {
    pub fn new(settings: Settings) -> Result<Self> {
        let settings = settings.completed()?;
        let timetable = |calcium: &Series, times: &[f64]| -> Result<(Schedule, f64)> {
            let duration = (times[times.len() - 1] - calcium.times()[0]).max(0.0);
            Schedule::check(calcium, times, |row| format!("Level {row} of Calcium, in micromolar,"))?;
            settings.check_steps(duration)?;
            Ok((settings.schedule(calcium, times), duration))
        };
        let (times, mut train) = (settings.output_times(), None);
        let (schedule, duration) = match (settings.protocol, settings.period.zip(settings.beats)) {
            (Protocol::Twitch, None) => timetable(&settings.calcium, times)?,
            (Protocol::Twitch, Some((period, beats))) => {
                Schedule::check(&settings.calcium, times, |row| format!("Level {row} of Calcium, in micromolar,"))?;
                let (outputs, calcium) = Train::new(&settings.calcium, times, period, beats)?;
                timetable(&calcium, &train.insert(outputs).times)?
            }
            (Protocol::Restretch, _) => timetable(&Series::new("pCa", &[0.0], &[settings.first_level()])?, times)?,
            (Protocol::Pca | Protocol::Ktr, _) => {
                settings.check_steps(ktr::LONGEST_HORIZON)?;
                (Schedule::default(), 0.0)
            }
        };
        Ok(Self { settings, schedule, duration, train })
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Where the outputs lie: times, or pCa values.
    pub fn times(&self) -> &[f64] {
        self.settings.output_times()
    }

    /// That of a twitch. A paced one repeats it.
    pub fn transient(&self) -> Option<&Series> {
        (self.settings.protocol == Protocol::Twitch).then_some(&self.settings.calcium)
    }

    /// The least and the most calcium of a twitch.
    pub fn calcium_range(&self) -> Option<[f64; 2]> {
        let levels = self.transient()?.values().iter().copied();
        Some([levels.clone().reduce(f64::min)?, levels.reduce(f64::max)?])
    }

    /// Whether the reported force starts from the steady state at the first calcium level. That of a restretch or
    /// of a later beat does not.
    pub fn starts_steady(&self) -> bool {
        let Settings { protocol, start, beats, .. } = self.settings;
        protocol == Protocol::Twitch && start == Start::Steady && beats.unwrap_or(1) == 1
    }

    /// Whether more calcium can only raise the mean force at every later time. It holds where neighbours cooperate and
    /// calcium favours opening, since every rate then keeps the order of two filaments that share their random numbers.
    pub fn is_monotone(point: &[f64]) -> bool {
        Point::checked(point).is_ok_and(|p| p.gamma_b.min(p.gamma_m).min(p.mu_m) >= 1.0 && p.lambda <= 1.0)
    }

    /// The exact steady force at a constant calcium level, or NaN where there is no single steady state.
    pub fn steady_force(&self, point: &[f64], calcium: f64) -> Result<f64> {
        Ok(self.force_at(&Point::checked(point)?, calcium).unwrap_or(f64::NAN))
    }

    /// A filament's state changes a second in the steady state, if all its units were as busy as the middle one.
    /// NaN where there is no single steady state, or the point is not valid.
    pub fn steady_events(&self, point: &[f64], calcium: f64) -> f64 {
        let units = self.settings.units;
        let events = |point: Point| Middle::new(&point, &Rates::new(&point), calcium, units).events(units);
        Point::checked(point).map_or(f64::NAN, events)
    }

    /// Settings that are allowed, but often mean a wrong unit.
    pub fn warnings(&self) -> Vec<Warning> {
        let level = self.transient().and_then(|calcium| doubt_micromolar("Calcium", calcium.values()));
        level.into_iter().chain(self.doubt_times()).collect()
    }

    fn doubt_times(&self) -> Option<Warning> {
        let ends = |times: &[f64]| (times[0], times[times.len() - 1]);
        let ((first, last), (start, end)) = (ends(self.times()), ends(self.settings.calcium.times()));
        let slack = 1e-9 * (end - start);
        let doubt = match (self.settings.protocol, self.settings.period) {
            (Protocol::Twitch, None) if first < start - slack || last > end + slack => format!(
                "Calcium only from {} to {} ms. Earlier outputs show the starting state, and calcium keeps its last \
                 level for later ones. Check that both are in ms",
                brief(start),
                brief(end)
            ),
            (Protocol::Twitch, Some(period)) if first < start - period || last > start + 2.0 * period => format!(
                "the last beat only from {} to {} ms. Other outputs show other beats. Check that Time, Calcium and \
                 Period are all in ms",
                brief(start),
                brief(start + period)
            ),
            (Protocol::Restretch, _) if first < 0.0 => "recovery starts at 0. Earlier outputs show no force".into(),
            _ => return None,
        };
        Some(Warning {
            identifier: c"swarmfit:filament:timeOutside",
            message: format!("Time runs from {} to {} ms, but {doubt}.", brief(first), brief(last)),
        })
    }
}
