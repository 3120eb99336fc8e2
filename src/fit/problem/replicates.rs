//! The beats or preparations whose mean an experiment's data are.

use nalgebra::DMatrix;

use super::experiment::Experiment;
use super::target::Target;
use crate::error::{Result, Status, brief};
use crate::rng::Philox;

const FEWEST: usize = 3;

fn mean_of(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

impl Experiment {
    pub(in crate::fit) fn replicate_count(&self) -> usize {
        self.replicates.len() / self.data.len()
    }

    /// Of one value of the data, without those that are missing.
    fn replicates_at(&self, index: usize) -> impl Iterator<Item = f64> {
        self.replicates[index..].iter().step_by(self.data.len()).copied().filter(|value| !value.is_nan())
    }

    pub(in crate::fit) fn check_replicates(&self, are_needed: bool) -> Result<()> {
        let (length, given) = (self.data.len(), self.replicates.len());
        if given == 0 && !are_needed {
            return Ok(());
        }
        let expected = format!("{FEWEST} or more beats or preparations of {length} values each");
        if !given.is_multiple_of(length) || given < FEWEST * length {
            return Err(Status::WrongCount.expected("Replicates", expected, format!("{given} values")));
        }
        let present = || (0..length).filter(|&index| !self.data[index].is_nan());
        let mean_at = |index: usize| mean_of(self.replicates_at(index));
        if let Some(index) = present().find(|&at| self.replicates_at(at).count() < FEWEST || !mean_at(at).is_finite()) {
            let got = format!("fewer, or an infinite one, for value {} of the data", index + 1);
            return Err(Status::WrongCount.expected("Replicates", expected, got));
        }
        // In other units they would give intervals of any width.
        let centre = mean_of(present().map(|index| self.data[index]));
        let spread = mean_of(present().map(|index| (self.data[index] - centre).powi(2) + (1e-3 * centre).powi(2)));
        let gap = mean_of(present().map(|index| (self.data[index] - mean_at(index)).powi(2)));
        if gap > 0.25 * spread {
            let got = format!("a mean that differs from them by an RMS of {}", brief(gap.sqrt()));
            return Err(Status::BadValue.expected("Replicates", "those whose mean the data are", got));
        }
        Ok(())
    }

    /// A column for each replicate. Its product with its transpose is the covariance of the whitened data.
    pub(in crate::fit) fn deviations(&self, target: &Target) -> DMatrix<f64> {
        let mut deviations = DMatrix::zeros(target.present.len(), self.replicate_count());
        let moments = |index| (mean_of(self.replicates_at(index)), self.replicates_at(index).count() as f64);
        let moments: Vec<(f64, f64)> = (0..self.data.len()).filter(|_| !deviations.is_empty()).map(moments).collect();
        for (mut column, own) in deviations.column_iter_mut().zip(self.replicates.chunks(self.data.len())) {
            column.copy_from_slice(&target.whitened(|index| match moments[index] {
                _ if own[index].is_nan() => 0.0,
                (mean, count) => (own[index] - mean) / (count * (count - 1.0)).sqrt(),
            }));
        }
        deviations
    }

    /// The data, moved by as much as a resample's mean differs from that of all.
    pub(in crate::fit) fn resampled(&self, random: &mut Philox) -> Vec<f64> {
        let (length, count) = (self.data.len(), self.replicate_count() as u64);
        let drawn: Vec<usize> = (0..count).map(|_| ((u64::from(random.bits()) * count) >> 32) as usize).collect();
        let moved = |index: usize| {
            let values = drawn.iter().map(|replicate| self.replicates[replicate * length + index]);
            let shift = mean_of(values.filter(|value| !value.is_nan())) - mean_of(self.replicates_at(index));
            self.data[index] + if shift.is_finite() { shift } else { 0.0 }
        };
        (0..length).map(moved).collect()
    }
}
