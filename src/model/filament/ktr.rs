//! The rate of force recovery at each pCa.
//!
//! A row is one parameter set at one pCa. Its calcium is part of its binding rate, so all rows share one timetable. For
//! the exact method its rates are also scaled so that this timetable lasts as long as the row needs: its horizon.
//! Rows whose horizon proves wrong run again. What happens to a row depends on its own parameter set alone.

use std::f64::consts::LN_2;

use super::batch::{Rows, Run};
use super::chain::SetConstants;
use super::crossing::{Curve, WINDOW};
use super::protocol::calcium_at;
use super::rates::{PARAMETER_COUNT, Point, Rates};
use super::steady::{Middle, SteadyState};
use super::{Filament, Method};
use crate::backend::Moments;
use crate::error::Result;
use crate::memory::try_filled;
use crate::model::{Failure, Series, Simulation};

/// In ms, as are all horizons.
const LATEST_HALF_RECOVERY: f64 = 2000.0;
pub const LONGEST_HORIZON: f64 = WINDOW * LATEST_HALF_RECOVERY;
const SHORTEST_HORIZON: f64 = 1e-9;
/// The first, over the time that recovery would take at its starting speed.
const FIRST_HORIZON: f64 = 2.0;
/// A half recovery within this share of the horizon has too few samples before it.
const EARLIEST_SHARE: f64 = 0.125;
/// Of the exact method's timetable. It fits one epoch, so a longer horizon retraces the paths of a shorter one.
const TIMETABLE_LENGTH: f64 = 32.0;
/// Rows share the work limit of the longest, so one whose steady state passes MaxEvents by this factor does not run.
const HOPELESS_WORK: f64 = 4.0;
/// A larger batch goes in parts, so that memory stays bounded.
const MAX_SAMPLES_A_PART: usize = 1 << 22;

struct Row {
    set: usize,
    /// Its place in the simulation's results.
    output: usize,
    seed: u64,
    rates: Rates,
    start: SteadyState,
    half_force: f64,
    /// For each second, in the steady state.
    expected_events: f64,
    horizon: f64,
    /// It has a result, and runs again only for finer samples.
    is_refining: bool,
}

struct Recovery<'a> {
    filament: &'a Filament,
    run: &'a Run<'a>,
    /// Of each row, evenly spaced up to its horizon.
    samples: usize,
}

impl Filament {
    pub(super) fn simulate_ktr(&self, points: &[f64], run: &Run, simulation: &mut Simulation) -> Result<()> {
        // The error of joining samples by lines then falls as 1 / repetitions, faster than the noise.
        let samples = (run.sampling.repetitions.isqrt() as usize).next_power_of_two().clamp(32, 1024);
        let recovery = Recovery { filament: self, run, samples };
        let levels: Vec<f64> = self.settings.pca.iter().copied().map(calcium_at).collect();
        let mut rows = Vec::new();
        for (set, point) in points.chunks(PARAMETER_COUNT).enumerate() {
            match recovery.rows_of(set, &Point::new(point), &levels) {
                Ok(own) => rows.extend(own),
                Err(failure) => simulation.failures[set] = failure,
            }
            if rows.len() * samples >= MAX_SAMPLES_A_PART {
                recovery.finish(std::mem::take(&mut rows), simulation)?;
            }
        }
        recovery.finish(rows, simulation)
    }
}

impl Recovery<'_> {
    fn rows_of(&self, set: usize, point: &Point, levels: &[f64]) -> std::result::Result<Vec<Row>, Failure> {
        let (settings, rates) = (&self.filament.settings, Rates::new(point));
        self.filament.check_rates(&rates, levels.iter().copied().fold(0.0, f64::max))?;
        let row_at = |(index, &calcium): (usize, &f64)| {
            let start = SteadyState::new(point, calcium, settings.units).ok_or(Failure::NoSteadyState)?;
            let (force, middle) = (start.force(settings.units), Middle::new(point, &rates, calcium, settings.units));
            let expected_events = middle.events(settings.units);
            if force == 0.0 {
                return Err(Failure::NoRecovery);
            } else if expected_events > HOPELESS_WORK * settings.max_events {
                return Err(Failure::WorkLimit);
            }
            Ok(Row {
                set,
                output: set * levels.len() + index,
                // Each pCa has its own random numbers, so that their errors are independent.
                seed: self.run.sampling.seed_of(set) ^ settings.pca[index].to_bits(),
                rates: rates.with_calcium(calcium),
                start,
                half_force: force / 2.0,
                expected_events,
                horizon: self.horizon_near(FIRST_HORIZON * middle.recovery_time),
                is_refining: false,
            })
        };
        levels.iter().enumerate().map(row_at).collect()
    }

    /// One that the method can run. A NaN gives the longest.
    fn horizon_near(&self, wanted: f64) -> f64 {
        let wanted = if wanted < LONGEST_HORIZON { wanted.max(SHORTEST_HORIZON) } else { LONGEST_HORIZON };
        match self.filament.settings.method {
            Method::Exact => wanted,
            // Samples fall on steps, and few horizons differ, since each needs a launch of its own.
            Method::FixedStep => {
                let shortest = self.samples as f64 * self.filament.settings.step;
                let steps_a_sample = ((wanted / shortest).ceil() as u64).next_power_of_two() as f64;
                shortest * steps_a_sample.min((LONGEST_HORIZON / shortest).ceil())
            }
        }
    }

    /// Runs rounds until each row has a result or its parameter set has failed.
    fn finish(&self, mut rows: Vec<Row>, simulation: &mut Simulation) -> Result<()> {
        let is_exact = self.filament.settings.method == Method::Exact;
        while !rows.is_empty() {
            if !is_exact {
                rows.sort_by(|a, b| a.horizon.total_cmp(&b.horizon));
            }
            let mut next_horizons = Vec::with_capacity(rows.len());
            for together in rows.chunk_by(|a, b| is_exact || a.horizon == b.horizon) {
                next_horizons.extend(self.run_round(together, simulation)?);
            }
            let again = |(row, next): (Row, Option<f64>)| {
                let horizon = next.filter(|_| simulation.failures[row.set] == Failure::None)?;
                Some(Row { horizon, is_refining: horizon < row.horizon, ..row })
            };
            rows = rows.into_iter().zip(next_horizons).filter_map(again).collect();
        }
        Ok(())
    }

    /// One launch. Gives the next horizon of each row that needs another.
    fn run_round(&self, rows: &[Row], simulation: &mut Simulation) -> Result<Vec<Option<f64>>> {
        let (settings, samples) = (&self.filament.settings, self.samples);
        let longest = rows.iter().map(|row| row.horizon).fold(0.0, f64::max);
        let length = if settings.method == Method::Exact { TIMETABLE_LENGTH } else { longest };
        let times: Vec<f64> = (1..=samples).map(|sample| length * sample as f64 / samples as f64).collect();
        let schedule = settings.schedule(&Series::new("Calcium", &[0.0], &[1.0])?, &times);
        let table_of = |row: &Row| SetConstants::new(settings, &row.rates, row.horizon / length, row.start);
        let batch = Rows {
            schedule: &schedule,
            outputs: samples,
            duration: longest,
            tables: rows.iter().map(table_of).collect(),
            seeds: rows.iter().map(|row| row.seed).collect(),
            expected_work: rows.iter().map(|row| (row.expected_events * row.horizon).max(0.0) as f32).collect(),
        };
        let (mut mean, mut variance) = (try_filled(0.0, rows.len() * samples)?, try_filled(0.0, rows.len() * samples)?);
        let mut work = vec![0; rows.len()];
        let moments = Moments { mean: &mut mean, variance: &mut variance, work: &mut work };
        let facts = self.filament.run_rows(&batch, self.run, moments)?;
        simulation.facts.take_in(facts);

        let curves = mean.chunks(samples).zip(variance.chunks(samples));
        let next_horizon = |((row, work), (mean, variance)): ((&Row, u64), _)| {
            if simulation.failures[row.set] != Failure::None {
                return None;
            }
            self.read(row, work, [Curve(mean), Curve(variance)], simulation).unwrap_or_else(|failure| {
                (simulation.failures[row.set], simulation.events[row.set]) = (failure, f64::NAN);
                None
            })
        };
        Ok(rows.iter().zip(work).zip(curves).map(next_horizon).collect())
    }

    /// Notes what a row's curve shows, and gives its next horizon if it needs one.
    fn read(
        &self,
        row: &Row,
        work: u64,
        [force, variance]: [Curve; 2],
        simulation: &mut Simulation,
    ) -> std::result::Result<Option<f64>, Failure> {
        if work > self.filament.work_limit(self.run, row.horizon) {
            return Err(Failure::WorkLimit);
        }
        // The busiest run counts, since that is the one that meets the limit.
        let events = &mut simulation.events[row.set];
        *events = (work as f64 / self.run.seconds(row.horizon)).max(*events);

        let Some(sample) = force.time_below(row.half_force) else {
            let has_crossed = force.0[self.samples - 1] >= row.half_force;
            let longer = self.horizon_near(row.horizon * if has_crossed { 2.0 } else { 4.0 });
            return match (row.is_refining, longer > row.horizon) {
                (true, _) => Ok(None),
                (false, true) => Ok(Some(longer)),
                (false, false) => Err(Failure::NoRecovery),
            };
        };
        let share = sample / self.samples as f64;
        if share * row.horizon > LATEST_HALF_RECOVERY {
            return Err(Failure::NoRecovery);
        }
        let (rate, repetitions) = (1000.0 * LN_2 / (share * row.horizon), simulation.repetitions as f64);
        let spread = force.relative_variance(variance, row.half_force, sample, repetitions);
        // The inverse of a noisy time is too large by the time's relative variance, as long as that is small. A curve
        // that bends as ln(time) does, as a recovery roughly does, makes the time late by half as much.
        let bias = if spread.is_nan() { 0.0 } else { (0.5 * spread / repetitions).min(1.0) };
        (simulation.mean[row.output], simulation.variance[row.output]) = (rate / (1.0 + bias), rate * rate * spread);
        Ok(Some(self.horizon_near(row.horizon / 4.0)).filter(|&next| share < EARLIEST_SHARE && next < row.horizon))
    }
}
