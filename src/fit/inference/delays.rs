//! Checks that a delay could be applied: the model's output is interpolated, and held beyond its last time.

use super::estimate::Estimate;
use super::notes::Notes;
use crate::fit::objective::Curve;
use crate::fit::problem::{Problem, Target};

/// An error of the prediction counts if it would add this much to chi-square.
const TELLING: f64 = 4.0;
/// Midway between samples, interpolation through six of them errs by this share of the sixth difference.
const INTERPOLATION_ERROR: f64 = 5.0 / 1024.0;
const SIXTH_DIFFERENCE: [f64; 7] = [1.0, -6.0, 15.0, -20.0, 15.0, -6.0, 1.0];

/// What the prediction at a value would gain if the output went on at its last slope, where it is held.
fn error_of_holding(target: &Target, curve: &Curve, grid: &[f64], at: usize) -> f64 {
    let (times, end) = (&target.times, grid[grid.len() - 1] + curve.alignment.delay);
    let (output, held) = (at % times.len(), times.partition_point(|&time| time <= end));
    if output < held || held < 2 || times[held - 1] == times[held - 2] {
        return 0.0;
    }
    let channel = &curve.prediction[at - output..];
    (channel[held - 1] - channel[held - 2]) / (times[held - 1] - times[held - 2]) * (times[output] - end)
}

fn error_of_interpolation(target: &Target, curve: &Curve, grid: &[f64], at: usize) -> f64 {
    let (times, output) = (&target.times, at % target.times.len());
    if grid.len() >= 2 * times.len() || output < 3 || output + 4 > times.len() {
        return 0.0;
    }
    let spacing = (times[output + 3] - times[output - 3]) / 6.0;
    let is_even =
        times[output - 3..=output + 3].windows(2).all(|pair| (pair[1] - pair[0] - spacing).abs() < 0.1 * spacing);
    let difference: f64 = curve.prediction[at - 3..].iter().zip(SIXTH_DIFFERENCE).map(|(y, factor)| y * factor).sum();
    let between = (std::f64::consts::PI * curve.alignment.delay / spacing).sin();
    if is_even { INTERPOLATION_ERROR * difference * between } else { 0.0 }
}

impl Notes {
    pub(super) fn on_delays(&mut self, problem: &Problem, estimate: &Estimate) {
        let variance = problem.noise_variance(estimate.remainder.after.residuals.norm_squared());
        let is_telling = |error_at: fn(&Target, &Curve, &[f64], usize) -> f64| {
            problem.targets.iter().zip(&estimate.measured.curves).any(|(target, curve)| {
                let errors =
                    target.grid.iter().flat_map(|grid| target.whitened(|at| error_at(target, curve, grid, at)));
                errors.map(|error| error * error).sum::<f64>() > TELLING * variance
            })
        };
        if is_telling(error_of_holding) {
            self.doubt(
                "The Delay moves the last data past the model's last time, where its output is held though it still \
                 changes. Add later times to the model, with NaN for their data.",
            );
        }
        if is_telling(error_of_interpolation) {
            self.doubt(
                "The model's times lie too far apart to interpolate its output for the Delay. Add times between them, \
                 with NaN for their data.",
            );
        }
    }
}
