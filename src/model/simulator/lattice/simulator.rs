//! Runs a prepared lattice through a time course.

use std::fmt::Arguments;

use super::preparation::{Form, Preparation};
use super::rows::{Row, Start};
use super::survey::Survey;
use crate::backend::compile::Program;
use crate::error::{Result, Status, exact};
use crate::model::base::{Batch, Failure, Run, Sampling, Series, Simulation};
use crate::model::simulator::user::UserModel;
use crate::model::simulator::{Muscle, Simulator, Stimulus};

/// As `Simulator::check_value`, or `None` for a parameter that it does not know.
pub type ValueCheck = fn(usize, f64, Arguments) -> Option<Result<()>>;

#[derive(Clone, Debug)]
pub struct PreparedLattice {
    pub preparation: Preparation,
    /// Under a protocol without a time course, it has one output at 0.
    runner: UserModel,
    outputs: usize,
    /// In ms.
    duration: f64,
    first_level: f64,
    starts_steady: bool,
    is_restretch: bool,
    /// For the parameters that have a meaning of their own.
    check: ValueCheck,
}

impl PreparedLattice {
    pub fn new(
        preparation: Preparation,
        stimulus: Option<&Stimulus>,
        starts_steady: bool,
        check: ValueCheck,
    ) -> Result<Self> {
        let none = Stimulus { input: Series::new("Input", &[0.0], &[1.0])?, times: vec![0.0], is_restretch: false };
        let &Stimulus { ref input, ref times, is_restretch } = stimulus.unwrap_or(&none);
        let from_the_start =
            |times: &[f64]| Vec::from_iter(times.iter().map(|time| (time - input.times()[0]).max(0.0)));
        let (own, times) =
            (Series::new("Input", &from_the_start(input.times()), input.values())?, from_the_start(times));
        let (outputs, duration, first_level) = (times.len(), times[times.len() - 1], input.values()[0]);
        let runner = preparation.runner(Form::Course, own, times, preparation.counted_channels())?;
        Ok(Self { preparation, runner, outputs, duration, first_level, starts_steady, is_restretch, check })
    }

    fn run_course(&self, rows: &[Row], run: &Run) -> Result<Simulation> {
        let (preparation, outputs) = (&self.preparation, self.outputs * self.preparation.counted_channels());
        preparation.run_rows((&self.runner, outputs), rows, preparation.lengths(true), run)
    }

    fn rows_of<'a>(&self, batch: &'a Batch) -> Vec<Row<'a>> {
        let start = if self.starts_steady { Start::Exact } else { Start::Own };
        Row::all_of(batch)
            .map(|row| Row { start, duration: self.duration, is_restretch: self.is_restretch, ..row })
            .collect()
    }

    /// Those parameter sets of `counts` that failed for want of an exact steady state settle into theirs.
    pub(super) fn settle_the_rest(&self, batch: &Batch, run: &Run, counts: &mut Simulation) -> Result<()> {
        let (rows, mut sets) = (self.rows_of(batch), Vec::from_iter(0..counts.sets()));
        sets.retain(|&set| counts.failures[set] == Failure::NoSteadyState);
        let at_rest = Vec::from_iter(sets.iter().map(|&set| Row { level: self.first_level, ..rows[set] }));
        let (mut places, mut settled) = (Vec::new(), Vec::new());
        for (set, time) in sets.into_iter().zip(self.preparation.settling_times(&at_rest, run)?) {
            match time {
                Ok(time) => (places.push(set), settled.push(rows[set].settled_for(time))).0,
                Err(failure) => counts.failures[set] = failure,
            }
        }
        counts.take_in(&places, &self.run_course(&settled, run)?);
        Ok(())
    }

    /// The mean and the variance of one channel at one output, from a row of a course's counts.
    pub(super) fn scaled(
        &self,
        counts: &Simulation,
        [row, output]: [usize; 2],
        channel: usize,
        scales: [f64; 2],
    ) -> [f64; 2] {
        let (kinds, outputs) = (self.preparation.kinds(), counts.outputs / self.preparation.counted_channels());
        let of = |counted: usize, scale: f64| {
            let place = row * counts.outputs + counted * outputs + output;
            [scale * counts.mean[place], scale.abs() * counts.variance[place].sqrt()]
        };
        let all = of((kinds * channel + 1).saturating_sub(kinds), scales[0]);
        let second = if kinds > 1 && channel > 0 { of(2 * channel, scales[1] - scales[0]) } else { [0.0; 2] };
        // Their covariance is unknown, so where the kinds' scales differ this is the most that the variance can be.
        [all[0] + second[0], (all[1] + second[1]).powi(2)]
    }

    /// For the scales of the later channels.
    fn survey_of(&self, rows: &[Row], run: &Run) -> Result<Survey> {
        self.preparation.survey(rows, &[self.first_level], &Run { sampling: &Sampling::new(0, 1), ..*run })
    }
}

impl Simulator for PreparedLattice {
    fn simulate(&self, batch: &Batch, run: &Run, simulation: &mut Simulation) -> Result<()> {
        let (rows, channels) = (self.rows_of(batch), self.preparation.channels);
        let mut counts = self.run_course(&rows, run)?;
        self.settle_the_rest(batch, run, &mut counts)?;
        if channels == 1 {
            std::mem::swap(simulation, &mut counts);
            return Ok(());
        }
        let survey = self.survey_of(&rows, run)?;
        for (set, channel) in (0..rows.len()).flat_map(|set| (0..channels).map(move |channel| (set, channel))) {
            for (place, output) in ((set * channels + channel) * self.outputs..).zip(0..self.outputs) {
                [simulation.mean[place], simulation.variance[place]] =
                    self.scaled(&counts, [set, output], channel, survey.scales(set, channel));
            }
            simulation.failures[set] =
                Some(counts.failures[set]).filter(|own| *own != Failure::None).unwrap_or(survey.failure(set));
        }
        std::mem::swap(&mut simulation.events, &mut counts.events);
        std::mem::swap(&mut simulation.facts, &mut counts.facts);
        Ok(())
    }

    fn check_value(&self, index: usize, value: f64, name: Arguments) -> Result<()> {
        let (own, varied) =
            (self.preparation.parameters, self.preparation.mixture.as_ref().map_or(&[][..], |one| &one.varied));
        let (is_valid, expected) = match index.checked_sub(own).map_or(Some(index), |later| varied.get(later).copied())
        {
            Some(index) => match (self.check)(index, value, name) {
                Some(outcome) => return outcome,
                None => (value.is_finite(), "finite"),
            },
            None => ((0.0..=1.0).contains(&value), "from 0 to 1"),
        };
        if is_valid { Ok(()) } else { Err(Status::BadValue.expected(name, expected, exact(value))) }
    }

    fn program(&self) -> Program {
        self.runner.program()
    }

    fn work(&self, events: f64) -> f64 {
        self.work_of_changes(events * self.duration / 1000.0)
    }

    fn memory(&self, batch: &Batch, level: f64, run: &Run) -> Result<Vec<f64>> {
        let times = self
            .preparation
            .settling_times(&Vec::from_iter(Row::all_of(batch).map(|row| Row { level, ..row })), run)?;
        let failed = |failure| if failure == Failure::NoSteadyState { f64::INFINITY } else { 0.0 };
        Ok(times.into_iter().map(|time| time.unwrap_or_else(failed)).collect())
    }

    fn as_muscle(&self) -> Option<&dyn Muscle> {
        Some(self)
    }
}
