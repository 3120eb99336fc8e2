//! How long a lattice takes to forget its start, where its steady state cannot be worked out.
//!
//! A pilot runs it at a constant input from its own start, and from each start with all sites in one state. It has
//! forgotten them once every state has the same share from all. Each start is judged by itself, and each kind of site
//! too, since a slow state would hide in their mean. The pilot has seeds of its own, so the time depends on the parameter
//! set alone.

use std::ops::Range;

use super::preparation::{Form, Preparation};
use super::rows::{Row, Start};
use crate::backend::Launch;
use crate::error::Result;
use crate::model::base::{Failure, Run, Sampling, Simulation};

/// A start has so many sites in all its repetitions, which are whole multiples of the second number.
const SITES_A_START: (usize, usize) = (768, 32);
/// The shares of the states, as in kernels/lattice/prepared.cuh.
const CHANNELS: usize = 32;
/// In ms: the lengths of one pilot after another, and the times of a schedule that is scaled to each.
const HORIZONS: [f64; 4] = [256.0, 1024.0, 4096.0, 16_384.0];
const TIMES: [f64; 5] = [2.0, 4.0, 8.0, 16.0, 32.0];
/// Rates that are multiplied by this change nothing.
const STILL: f64 = 1e-12;
/// A share is like the mean within so many standard errors, and this much.
const STANDARD_ERRORS: f64 = 4.0;
const NEGLIGIBLE: f64 = 0.008;
/// In a pilot each kind has at least this share of the sites, unless its own is below the second.
const LEAST_FRACTION: [f64; 2] = [0.25, 0.002];
/// For a lattice that keeps its own number.
const USUAL_SITES: usize = 16;
/// By then at most about a third of the first difference is left. After this multiple of that time, that is 0.4%.
const MARGIN: f64 = 5.0;

/// The first of `TIMES` from which on these rows are alike. Two such times are needed.
fn first_alike(pilot: &Simulation, rows: Range<usize>, sites: usize) -> Option<usize> {
    let is_alike = |at: usize| {
        let places = || rows.clone().map(|row| row * pilot.outputs + at);
        let mean_of = |values: &[f64]| places().map(|place| values[place]).sum::<f64>() / rows.len() as f64;
        // A rare state may be missing from a row by chance, so the variance is at least the usual one, and that of
        // independent sites.
        let share = mean_of(&pilot.mean);
        let least = mean_of(&pilot.variance).max(share * (1.0 - share) / sites as f64);
        places().all(|place| {
            let error = (pilot.variance[place].max(least) / pilot.repetitions as f64).sqrt();
            (pilot.mean[place] - share).abs() < STANDARD_ERRORS * error + NEGLIGIBLE
        })
    };
    let times = (0..TIMES.len()).rev().take_while(|time| (0..CHANNELS).all(|own| is_alike(own * TIMES.len() + time)));
    times.skip(1).last()
}

impl Preparation {
    /// It runs for so many ms.
    fn pilot_row<'a>(&self, row: &Row<'a>, start: Start, duration: f64) -> Row<'a> {
        let ([least, negligible], own) = (LEAST_FRACTION, self.fraction_at(row.point));
        let fraction = (own.min(1.0 - own) > negligible).then(|| own.clamp(least, 1.0 - least));
        let (speed, seed) = (duration / TIMES[TIMES.len() - 1], start.code().into());
        Row { start, seed, speed, duration, fraction, settling: 0.0, is_restretch: false, ..*row }
    }

    /// For each row at its level: the ms after which it is steady, or why it never is.
    pub(super) fn settling_times(&self, rows: &[Row], run: &Run) -> Result<Vec<std::result::Result<f64, Failure>>> {
        let (mut times, mut open) = (vec![Err(Failure::NoSteadyState); rows.len()], Vec::from_iter(0..rows.len()));
        if rows.is_empty() {
            return Ok(times);
        }
        let (runner, sites) = (
            self.level_runner(Form::Pilot, TIMES.into(), CHANNELS)?,
            if self.units > 0 { self.units } else { USUAL_SITES },
        );
        let sampling = &Sampling::new(0, (SITES_A_START.0.div_ceil(sites)).next_multiple_of(SITES_A_START.1) as u64);
        let run = &Run { sampling, launch: &Launch { is_consecutive: false, ..*run.launch }, ..*run };
        let simulate = |rows: &[Row]| self.run_rows((&runner, CHANNELS * TIMES.len()), rows, self.lengths(false), run);
        // Starts that stand still show how many states can be reached.
        let still = |row| Row { duration: 0.0, ..self.pilot_row(row, Start::InTurn, STILL) };
        let census = simulate(&Vec::from_iter(rows.iter().map(still)))?;
        let starts_of = |at: usize| {
            let of_kind = |means: &[f64]| means.iter().step_by(TIMES.len()).filter(|share| **share > 0.0).count();
            let states = census.mean_of(at).chunks(census.outputs / self.kinds()).map(of_kind).max().unwrap_or(0);
            (0..states as u8).map(Start::AllIn).chain([Start::Own])
        };
        for duration in HORIZONS {
            let of_row = |&at: &usize| starts_of(at).map(move |start| self.pilot_row(&rows[at], start, duration));
            let (pilot, mut end) = (simulate(&Vec::from_iter(open.iter().flat_map(of_row)))?, 0);
            open.retain(|&at| {
                let own = end..end + starts_of(at).count();
                end = own.end;
                let mut failures = pilot.failures[own.clone()].iter().chain([&census.failures[at]]);
                let failure = failures.find(|failure| **failure != Failure::None);
                let to_time = |first: usize| Ok(MARGIN * duration * TIMES[first] / TIMES[TIMES.len() - 1]);
                let outcome =
                    failure.map(|&failure| Err(failure)).or_else(|| first_alike(&pilot, own, sites).map(to_time));
                outcome.map(|outcome| times[at] = outcome).is_none()
            });
        }
        Ok(times)
    }
}
