//! Finds data that the fitted model cannot give, and predictions that their law does not allow.

use super::histograms::SampleView;
use super::measure::Measured;
use super::notes::{Notes, listed};
use crate::error::brief;
use crate::fit::problem::{Blur, Experiment, Noise, Problem, Samples, Target, Term};

/// A cell holds strays if the model expects less than this share of its rows. So does a row that lies beyond all
/// repetitions by half of their range, if its cell is expected to hold less than the second share.
const UNEXPECTED: [f64; 2] = [0.004, 0.7];
/// With so many repetitions for each row, lying beyond them is enough.
const MANY_RUNS: usize = 20;
/// More strays than one, and than this share of the rows, speak against the model.
const FEW_STRAYS: f64 = 0.005;
/// A prediction may pass an end of its law by this share of the largest one.
const ROUNDING: f64 = 1e-5;
/// A count is out of reach where less than this is expected.
const NEXT_TO_NOTHING: f64 = 1e-9;

/// Counted from 0, in rising order.
fn stray_rows(
    experiment: &Experiment,
    (target, samples): (&Target, &Samples),
    prediction: &[f64],
    view: &SampleView,
) -> Vec<u32> {
    let mut strays = Vec::new();
    for (tree, pattern) in samples.patterns.iter().enumerate() {
        let is_stray = |&row: &u32| {
            let mut expected = 0.0;
            samples.sort(&experiment.data, (tree, row), |cell, share| {
                expected += share * prediction[cell] / target.data[cell]
            });
            let is_beyond = pattern.columns.iter().any(|&(column, _)| {
                let ([low, high], value) = (view.ranges[column], experiment.data[column * samples.rows + row as usize]);
                (low - value).max(value - high) > (high - low) / 2.0
            });
            expected < UNEXPECTED[usize::from(is_beyond)]
                || (is_beyond && view.repetitions > MANY_RUNS * pattern.rows.len())
        };
        strays.extend(pattern.rows.iter().copied().filter(is_stray));
    }
    strays.sort_unstable();
    strays
}

fn impossible_prediction(experiment: &Experiment, target: &Target, prediction: &[f64]) -> Option<String> {
    let (likelihood, noise) = (target.likelihood.as_ref()?, experiment.noise);
    let chance_at = |index: usize| prediction[index] / target.trials_at(index).max(1.0);
    let largest = target.present.iter().map(|&index| chance_at(index).abs()).fold(0.0, f64::max);
    let (quantity, top) =
        if noise.has_trials() { ("a chance", 1.0 + ROUNDING) } else { ("a prediction", f64::INFINITY) };
    let is_outside = |&&index: &&usize| !(-ROUNDING * largest..=top).contains(&chance_at(index));
    if matches!(noise, Noise::Normal | Noise::Student) {
        return None;
    } else if let Some(&index) = target.present.iter().find(is_outside) {
        let (place, value) = (experiment.place_of(index), brief(chance_at(index)));
        return Some(format!(
            "For {place} the model gives {quantity} of {value}, which {} does not allow.",
            noise.label()
        ));
    } else if let Some((total, index)) = likelihood.largest_total_chance(&target.present, prediction)
        && total > 1.0 + 100.0 * ROUNDING
    {
        let (place, total) = (experiment.place_of(index), brief(total));
        return Some(format!(
            "The chances of the multinomial that starts in {place} add up to {total}, which is over 1."
        ));
    }
    let terms = target.terms(prediction, Blur::NONE);
    let is_out_of_reach = |&(&index, term): &(&usize, Term)| {
        let others = if noise == Noise::Binomial { target.trials_at(index) } else { f64::INFINITY };
        let least = NEXT_TO_NOTHING * term.observed.min(1.0);
        prediction[index] < least || (others - prediction[index] < NEXT_TO_NOTHING && term.observed < others)
    };
    let (&index, _) =
        target.present.iter().zip(terms).filter(|(_, term)| term.deviance() > 1.0).find(is_out_of_reach)?;
    Some(format!(
        "In {} the data are {}, but no run of the fitted model comes near that. Add a background to the model, or leave \
         the value out as NaN.",
        experiment.place_of(index),
        brief(target.data[index])
    ))
}

impl Notes {
    /// `views` are for each experiment. The curves are those of the fit itself.
    pub(super) fn on_strays(&mut self, problem: &Problem, best: &Measured, views: &[Option<SampleView>]) {
        for (index, (experiment, target)) in problem.experiments.iter().zip(&problem.targets).enumerate() {
            let start =
                if problem.experiments.len() > 1 { format!("Experiment {}: ", index + 1) } else { String::new() };
            let prediction = &best.curves[index].prediction;
            let Some((samples, view)) = target.samples().zip(views[index].as_ref()) else {
                impossible_prediction(experiment, target, prediction)
                    .into_iter()
                    .for_each(|text| self.doubt(format!("{start}{text}")));
                continue;
            };
            let strays = stray_rows(experiment, (target, samples), prediction, view);
            let numbers: Vec<String> = strays.iter().map(|row| (row + 1).to_string()).collect();
            let rows = listed(&numbers.iter().map(String::as_str).collect::<Vec<_>>());
            let plural = if strays.len() > 1 { "s" } else { "" };
            let finding = format!("{start}No run of the fitted model comes near row{plural} {rows} of the data.");
            match strays.len() {
                0 => {}
                count if count as f64 <= (FEW_STRAYS * samples.rows as f64).max(1.0) && count < samples.rows => {
                    self.remark(format!("{finding} The fit gives such strays little weight."));
                }
                _ => self.doubt(format!(
                    "{finding} The model lacks something, such as lapses or noise of measurement, or the units differ."
                )),
            }
        }
    }
}
