//! What the data say of each parameter, and how far that can be trusted.

use nalgebra::{DMatrix, SymmetricEigen};

use super::linear::Inference;
use super::measure::Measured;
use super::noise::{Goodness, SIGNIFICANCE, chi2_sf, t_critical};
use super::notes::Notes;
use super::others::GoodSet;
use crate::fit::problem::{Problem, Target};
use crate::fit::search::descent::Descent;

/// An interval that spans more than this share of its range says nothing that the bounds did not.
pub const WIDEST_INTERVAL: f64 = 0.6;
/// A value within this share of its range from a bound, and within a standard error, is on it.
const NEAR_BOUND: f64 = 0.01;

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identifiability {
    Determined = 0,
    /// Other values, far apart, fit as well.
    Undetermined = 1,
    OnBound = 2,
    Fixed = 3,
    /// The fit has no intervals.
    Unknown = 4,
}

impl Identifiability {
    pub fn name(self) -> &'static str {
        ["determined", "not determined", "on a bound", "fixed", "unknown"][self as usize]
    }
}

#[derive(Clone, Debug)]
pub struct Uncertainty {
    /// These two are for each slot. An interval is of 95%, and is the whole range unless the slot is determined.
    pub identifiability: Vec<Identifiability>,
    pub intervals: Vec<[f64; 2]>,
    /// Of the slots, on the scales on which they are searched, row after row. NaN for a fixed one.
    pub correlations: Vec<f64>,
    /// The combinations of the free values that the data determine.
    pub rank: usize,
    /// These two are for each experiment: the half-width of the prediction's 95% band, and the strongest correlation
    /// of a residual with the next.
    pub bands: Vec<Vec<f64>>,
    pub autocorrelations: Vec<f64>,
    pub goodness: Option<Goodness>,
    pub lacks_fit: bool,
    pub is_correlated: bool,
    pub(super) notes: Notes,
}

impl Uncertainty {
    pub(super) fn new(
        problem: &Problem,
        winner: &Descent,
        best: &Measured,
        inference: &Inference,
        others: &[GoodSet],
    ) -> Self {
        let multiple = t_critical(SIGNIFICANCE, inference.dof);
        let gain = multiple.min(1e3).powi(2) * inference.inflation / problem.count() as f64;
        let judge = |slot: usize| {
            let axis = problem.slots[slot].axis;
            let Some(coordinate) = winner.layout.coordinate_of(slot) else {
                return (Identifiability::Fixed, [axis.lower; 2]);
            };
            let (at, error) = (winner.centre[coordinate], inference.standard_error(coordinate));
            let reach = multiple * error;
            // The covariance sees only this minimum. Another that fits as well may lie far outside it.
            let is_rival = |other: &GoodSet| {
                let distance = (axis.share_of(other.values[slot]) - at).abs();
                let doubt = other.level.error() * if distance > 0.2 { 1.0 } else { -2.0 };
                distance > 2.0 * reach + 0.01 && other.level.squares < best.level.squares.max(0.0) + gain + doubt
            };
            let whole = [axis.lower, axis.upper];
            match at.min(1.0 - at) {
                _ if !(2.0 * reach).le(&WIDEST_INTERVAL)
                    || inference.is_adrift[coordinate]
                    || others.iter().any(is_rival) =>
                {
                    (Identifiability::Undetermined, whole)
                }
                gap if gap <= NEAR_BOUND.min(error) + 1e-9 => (Identifiability::OnBound, whole),
                _ => (Identifiability::Determined, [axis.at(at - reach), axis.at(at + reach)]),
            }
        };
        let (identifiability, intervals) = (0..problem.slots.len()).map(judge).unzip();
        let correlation = |(a, b): (usize, usize)| {
            let pair = winner.layout.coordinate_of(a).zip(winner.layout.coordinate_of(b));
            let of =
                |(a, b)| inference.covariance[(a, b)] / (inference.standard_error(a) * inference.standard_error(b));
            pair.map_or(f64::NAN, of).clamp(-1.0, 1.0)
        };
        let slots = 0..problem.slots.len();
        let goodness = goodness(problem, best, inference);
        let of_experiment = |experiment| inference.series.iter().filter(move |one| one.experiment == experiment);
        let mut found = Self {
            identifiability,
            intervals,
            correlations: slots.clone().flat_map(|a| slots.clone().map(move |b| (a, b))).map(correlation).collect(),
            rank: inference.rank,
            bands: bands(problem, best, inference, multiple),
            autocorrelations: (0..problem.targets.len())
                .map(|experiment| {
                    of_experiment(experiment).map(|one| one.noise.autocorrelation).fold(f64::NAN, f64::max)
                })
                .collect(),
            lacks_fit: goodness.is_some_and(|goodness| goodness.chance < SIGNIFICANCE),
            goodness,
            is_correlated: inference.is_correlated(),
            notes: Notes::default(),
        };
        found.notes.on_standings(&found.identifiability, found.rank);
        found.notes.on_limits(problem, best, inference);
        found.notes.on_noise(problem, best, inference, goodness.filter(|_| found.lacks_fit));
        found
    }
}

/// Neither the simulation's noise nor the miss that it causes the search is a fault of the model's.
pub(super) fn goodness(problem: &Problem, best: &Measured, inference: &Inference) -> Option<Goodness> {
    let known = inference.series.iter().filter(|one| problem.targets[one.experiment].weights.are_known);
    let rows: Vec<usize> = known.clone().flat_map(|one| one.rows.clone()).collect();
    let dof = (rows.len() as f64 - known.map(|one| one.leverage).sum::<f64>()).round();
    let [corrected, variance] = inference.optimization_error.squares(&rows);
    // A correction that passes the noise by far is a promise that no simulation has tested.
    let measured: f64 = rows.iter().map(|&row| best.residuals[row].powi(2)).sum();
    let chi_square = corrected.max(measured - 10.0 * problem.count() as f64 * best.level.noise);
    // That noise widens the distribution of chi-square.
    let tested = dof + (chi_square - dof) * (2.0 * dof / (2.0 * dof + variance)).sqrt();
    (dof >= 1.0).then(|| Goodness { chi_square, dof, chance: chi2_sf(tested, dof) })
}

fn bands(problem: &Problem, best: &Measured, inference: &Inference, multiple: f64) -> Vec<Vec<f64>> {
    let mut effects = inference.jacobian.clone();
    if !effects.is_empty() {
        let shape = SymmetricEigen::new(inference.covariance.clone());
        effects *= shape.eigenvectors * DMatrix::from_diagonal(&shape.eigenvalues.map(|value| value.max(0.0).sqrt()));
    }
    let band_of = |(experiment, (target, part)): (usize, (&Target, std::ops::Range<usize>))| {
        let own = effects.rows_range(part.clone());
        let mut columns: Vec<Vec<f64>> = own.column_iter().map(|column| column.iter().copied().collect()).collect();
        for one in inference.series.iter().filter(|one| one.experiment == experiment) {
            for direction in one.nuisances.column_iter() {
                let mut column = vec![0.0; part.len()];
                let scaled = direction * one.noise.slow_level().sqrt();
                column[one.rows.start - part.start..][..scaled.len()].copy_from_slice(scaled.as_slice());
                columns.push(column);
            }
        }
        columns.iter_mut().for_each(|column| target.weights.colour(column));
        let mut band = vec![f64::NAN; target.data.len()];
        for (row, &index) in target.present.iter().enumerate() {
            let variance: f64 = columns.iter().map(|column| column[row].powi(2)).sum();
            band[index] = multiple * (variance + best.prediction_se[experiment][index].powi(2)).sqrt();
        }
        band
    };
    problem.parts().enumerate().map(band_of).collect()
}

impl Notes {
    fn on_standings(&mut self, identifiability: &[Identifiability], rank: usize) {
        let count = |standing: Identifiability| identifiability.iter().filter(|&&found| found == standing).count();
        let (free, open) =
            (identifiability.len() - count(Identifiability::Fixed), count(Identifiability::Undetermined));
        if open > 0 {
            let verb = if open == 1 { "is" } else { "are" };
            self.remark(format!(
                "Of the {free} free parameters, {open} {verb} not determined: very different values fit as well. The \
                 number of combinations that the data constrain is {rank}. Fix some, or add another kind of experiment."
            ));
        }
        if count(Identifiability::OnBound) > 0 {
            self.doubt("A parameter on a bound may want to go further, which makes the others' intervals unreliable.");
        }
    }
}
