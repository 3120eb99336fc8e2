//! A row is one parameter set, with all that says how it is to run. kernels/lattice/row.cuh reads it.

use std::borrow::Cow;

use super::preparation::{GUARD, Limit, Mixture, Preparation, SETTINGS};
use crate::backend::Launch;
use crate::error::Result;
use crate::model::base::schedule::LAP_MS;
use crate::model::base::{Batch, Failure, Run, Sampling, Simulation};
use crate::model::simulator::Simulator;
use crate::model::simulator::user::UserModel;
use crate::trace::signal::extremes;

/// One repetition may make this multiple of the mean that the limit allows, and so many changes more.
const LEEWAY: [f64; 2] = [3.0, 4096.0];
/// The kernel counts changes and random blocks in 32 bits.
const MOST_CHANGES: f64 = 2e9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Start {
    /// From the exact steady state. The row fails if there is none.
    Exact,
    /// As the lattice's `start` says.
    Own,
    /// With all sites in one of the states that can be reached: in each in turn, or in the one with this number.
    InTurn,
    AllIn(u8),
}

impl Start {
    pub fn code(self) -> u8 {
        match self {
            Self::Exact => 0,
            Self::Own => 1,
            Self::InTurn => 2,
            Self::AllIn(number) => 3 + number,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub point: &'a [f64],
    /// Of its parameter set in the call, for messages.
    pub place: usize,
    pub seed: u64,
    /// It multiplies the input.
    pub level: f64,
    /// It multiplies all rates, so that rows of different durations can share a schedule.
    pub speed: f64,
    pub start: Start,
    /// In ms: how long it runs at the input's first value, and then from there to its last output.
    pub settling: f64,
    pub duration: f64,
    /// Whether a restretch ends the settling.
    pub is_restretch: bool,
    /// In place of a mixture's own.
    pub fraction: Option<f64>,
}

impl<'a> Row<'a> {
    /// One for each parameter set, which starts from its exact steady state.
    pub fn all_of(batch: &'a Batch) -> impl Iterator<Item = Self> {
        batch.each_point().zip(&batch.places).enumerate().map(|(set, (point, &place))| Self {
            seed: batch.sampling.seed_of(set),
            place,
            ..Self::plain(point)
        })
    }

    pub fn plain(point: &'a [f64]) -> Self {
        let (start, is_restretch, fraction) = (Start::Exact, false, None);
        Self {
            point,
            place: 0,
            seed: 0,
            level: 1.0,
            speed: 1.0,
            start,
            settling: 0.0,
            duration: 0.0,
            is_restretch,
            fraction,
        }
    }

    /// It is steady after so many ms. With 0 it starts from its exact steady state.
    pub fn settled_for(self, settling: f64) -> Self {
        Self { settling, start: if settling > 0.0 { Start::Own } else { Start::Exact }, ..self }
    }

    fn laps(&self) -> f64 {
        (self.settling / (self.speed * LAP_MS)).ceil()
    }

    fn seconds(&self) -> f64 {
        (self.laps() * self.speed * LAP_MS + self.duration) / 1000.0
    }
}

impl Preparation {
    /// The share of the sites that are of the second kind.
    pub(super) fn fraction_at(&self, point: &[f64]) -> f64 {
        self.mixture.as_ref().map_or(0.0, |mixture| mixture.fraction.unwrap_or(point[point.len() - 1]))
    }

    /// `lengths` are the first, the shortest and the longest.
    pub(super) fn push_row(&self, row: &Row, lengths: [f64; 3], values: &mut Vec<f64>) {
        let (own, others) = row.point.split_at(self.parameters);
        let fraction = row.fraction.unwrap_or(self.fraction_at(row.point));
        let most_changes = match self.limit {
            Limit::EachSecond(mean) => LEEWAY[0] * mean * row.seconds() + LEEWAY[1],
            Limit::EachRepetition(most) => most,
        };
        let settings: [f64; SETTINGS] = [
            (self.parameters + GUARD) as f64,
            fraction,
            lengths[0],
            lengths[1],
            lengths[2],
            row.level,
            row.speed,
            row.laps(),
            f64::from(row.start.code()),
            f64::from(row.is_restretch),
            most_changes.min(MOST_CHANGES),
        ];
        values.extend(settings);
        for kind in 0..self.kinds() {
            let first = values.len();
            values.extend(own.iter().chain(&[f64::NAN; GUARD]));
            // A kind that no site has must not spoil the exact steady state.
            let is_varied = fraction == 1.0 || (kind == 1 && fraction > 0.0);
            for Mixture { varied, .. } in self.mixture.iter().filter(|_| is_varied) {
                varied.iter().zip(others).for_each(|(&at, &value)| values[first + at] = value);
            }
        }
    }

    /// For `push_row`. They are NaN where there is no length.
    pub(super) fn lengths(&self, may_change: bool) -> [f64; 3] {
        let Some(values) = self.length.as_ref().map(|length| length.values()) else { return [f64::NAN; 3] };
        let (shortest, longest) = extremes(if may_change { values } else { &values[..1] });
        [values[0], shortest, longest]
    }

    /// Runs rows on one of its runners, which has so many `outputs` in all. The events are as its limit counts them.
    pub(super) fn run_rows(
        &self,
        (runner, outputs): (&UserModel, usize),
        rows: &[Row],
        lengths: [f64; 3],
        run: &Run,
    ) -> Result<Simulation> {
        let mut values = Vec::with_capacity(rows.len() * self.width());
        rows.iter().for_each(|row| self.push_row(row, lengths, &mut values));
        let mut found = run_values((runner, outputs), rows, values, run)?;
        if let Limit::EachSecond(most) = self.limit {
            for ((row, events), failure) in rows.iter().zip(&mut found.events).zip(&mut found.failures) {
                *events = if row.seconds() > 0.0 { (*events - outputs as f64) / row.seconds() } else { 0.0 };
                if *failure == Failure::None && *events > most {
                    *failure = Failure::WorkLimit;
                }
            }
        }
        Ok(found)
    }
}

/// With the repetitions of `run`, and with variances.
pub fn run_values(
    (model, outputs): (&UserModel, usize),
    rows: &[Row],
    values: Vec<f64>,
    run: &Run,
) -> Result<Simulation> {
    let sampling = Sampling { seeds: rows.iter().map(|row| row.seed).collect(), ..*run.sampling };
    let batch = Batch {
        places: rows.iter().map(|row| row.place).collect(),
        points: values.into(),
        sampling: Cow::Borrowed(&sampling),
    };
    let mut found = Simulation::blank(rows.len(), outputs, sampling.repetitions, run.backend)?;
    if !rows.is_empty() {
        let launch = &Launch { means_only: false, ..*run.launch };
        model.simulate(&batch, &Run { sampling: &sampling, launch, ..*run }, &mut found)?;
    }
    Ok(found)
}
