//! The filament's steady state, and its recovery from a restretch.

use super::chain::SetConstants;
use super::options::Method;
use super::rates::{Point, Rates};
use super::simulator::{Filament, Rows};
use super::steady::{Middle, SteadyState};
use crate::backend::{Ensemble, Moments, RunFacts};
use crate::error::Result;
use crate::model::base::{Failure, Run, Series};
use crate::model::simulator::{Muscle, Recovery, RecoveryForecast};

/// In ms, of the exact method's schedule. It fits one epoch, so a longer horizon retraces the paths of a shorter one.
const SCHEDULE_LENGTH: f64 = 32.0;
/// Recoveries share the work limit of the longest, so one whose steady state exceeds MaxEvents by this factor does not
/// run.
const HOPELESS_WORK: f64 = 4.0;
/// Against a random word of a user's model: the time that a state change takes, and the start of a unit.
const WORK_A_CHANGE: f64 = 2.0;
const WORK_A_UNIT: f64 = 4.0;

impl Muscle for Filament {
    fn steady_force(&self, point: &[f64], calcium: f64) -> Option<f64> {
        let units = self.options.units;
        SteadyState::new(&Point::new(point), calcium, units).map(|state| state.force(units))
    }

    /// As if all units were as busy as the middle one.
    fn steady_events(&self, point: &[f64], calcium: f64) -> f64 {
        let (point, units) = (Point::new(point), self.options.units);
        Middle::new(&point, &Rates::new(&point), calcium, units).events(units)
    }

    /// It holds where neighbours cooperate and calcium favours opening. Every rate then keeps the order of two
    /// filaments that share their random numbers.
    fn is_monotone(&self, point: &[f64]) -> bool {
        let p = Point::new(point);
        p.gamma_b.min(p.gamma_m).min(p.mu_m) >= 1.0 && p.lambda <= 1.0
    }

    fn forecast_recoveries(
        &self,
        point: &[f64],
        levels: &[f64],
    ) -> std::result::Result<Vec<RecoveryForecast>, Failure> {
        let (parameters, units) = (Point::new(point), self.options.units);
        let rates = Rates::new(&parameters);
        self.check_rates(&rates, levels.iter().copied().fold(0.0, f64::max))?;
        let forecast_at = |&calcium: &f64| {
            let steady_force = self.steady_force(point, calcium).ok_or(Failure::NoSteadyState)?;
            let middle = Middle::new(&parameters, &rates, calcium, units);
            match middle.events(units) {
                _ if steady_force == 0.0 => Err(Failure::NoRecovery),
                events if events > HOPELESS_WORK * self.options.max_events => Err(Failure::WorkLimit),
                events => Ok(RecoveryForecast { steady_force, recovery_time: middle.recovery_time, events }),
            }
        };
        levels.iter().map(forecast_at).collect()
    }

    fn work_of_changes(&self, changes: f64) -> f64 {
        WORK_A_CHANGE * changes + WORK_A_UNIT * self.options.units as f64
    }

    fn fixed_step(&self) -> Option<f64> {
        (self.options.method == Method::FixedStep).then_some(self.options.step)
    }

    fn work_limit(&self, run: &Run, duration: f64) -> u64 {
        ((self.options.max_events * run.seconds(duration)) as u64).min(Ensemble::MAX_WORK_LIMIT)
    }

    /// Each recovery's calcium becomes part of its binding rate, so all share one schedule. For the exact method its
    /// rates are also scaled, so that this schedule lasts as long as its horizon.
    fn run_recoveries(&self, recoveries: &[Recovery], samples: usize, run: &Run, moments: Moments) -> Result<RunFacts> {
        let options = &self.options;
        let longest = recoveries.iter().map(|one| one.horizon).fold(0.0, f64::max);
        let length = if options.method == Method::Exact { SCHEDULE_LENGTH } else { longest };
        let times: Vec<f64> = (1..=samples).map(|sample| length * sample as f64 / samples as f64).collect();
        let table_of = |one: &Recovery| {
            let point = Point::new(one.point);
            let start = SteadyState::new(&point, one.calcium, options.units).expect("the state that was forecast");
            SetConstants::new(options, &Rates::new(&point).with_calcium(one.calcium), one.horizon / length, start, true)
        };
        let rows = Rows {
            schedule: &options.schedule(&Series::new("Calcium", &[0.0], &[1.0])?, &times),
            outputs: samples,
            duration: longest,
            tables: recoveries.iter().map(table_of).collect(),
            seeds: recoveries.iter().map(|one| one.seed).collect(),
            expected_work: recoveries.iter().map(|one| (one.forecast.events * one.horizon).max(0.0) as f32).collect(),
        };
        self.run_rows(&rows, run, moments)
    }
}
