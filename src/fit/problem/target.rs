//! One experiment's data, ready to be compared with a model's output.

use std::sync::Arc;

use super::experiment::{Experiment, Realizations};
use super::interpolation::interpolate;
use super::nuisance::{MAX_MAGNITUDE, Nuisance, Nuisances, Range};
use super::reweighting::Reweighting;
use super::weights::Weights;
use crate::backend::Device;
use crate::error::{Result, Status, check_within, exact};
use crate::optimize::dot;

#[derive(Clone, Debug)]
pub struct Target {
    /// Times, or pCa values.
    pub times: Vec<f64>,
    /// One channel after another, which share one alignment. NaN is a missing value.
    pub data: Vec<f64>,
    /// The indices of the values that are not missing.
    pub present: Vec<usize>,
    pub weights: Weights,
    pub ranges: Nuisances<Range>,
    /// The times of the model's outputs, where a delay makes them differ from the data's.
    pub grid: Option<Vec<f64>>,
    /// A constant 1, whitened, and its square.
    unit: (Vec<f64>, f64),
    centred_data: Centred,
}

/// Whitened values less their weighted mean, and that mean.
#[derive(Clone, Debug, Default)]
struct Centred {
    values: Vec<f64>,
    mean: f64,
}

/// The weighted sums from which the best scale and offset of an output y over the data d follow.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    pub weight: f64,
    pub y_mean: f64,
    pub d_mean: f64,
    /// Products about the means.
    pub yy: f64,
    pub yd: f64,
    pub dd: f64,
}

impl Target {
    pub fn new(experiment: &Experiment, device: Device) -> Result<Self> {
        let Experiment { model, data, .. } = experiment;
        let (times, is_timed) = (model.times(), model.is_timed());
        if data.len() != model.values() {
            let each =
                [["pCa"; 2], ["time", "time and channel"]][usize::from(is_timed)][usize::from(model.channels() > 1)];
            let expected = format!("{} values, one for each {each} of the model", model.values());
            return Err(Status::WrongCount.expected("data", expected, data.len()));
        }
        if let Some(row) = data.iter().position(|value| value.abs() > MAX_MAGNITUDE) {
            check_within(&format!("Value {} of data", row + 1), data[row], -MAX_MAGNITUDE..=MAX_MAGNITUDE)?;
        }
        let present: Vec<usize> = (0..data.len()).filter(|&index| !data[index].is_nan()).collect();
        if present.is_empty() {
            return Err(Status::BadValue.expected("data", "at least one number", "only NaN"));
        }
        if !is_timed && ![Nuisance::Fixed(0.0), Nuisance::Within(0.0, 0.0)].contains(&experiment.delay) {
            return Err(Status::BadValue.expected("Delay", "0 where the outputs are by pCa", "another"));
        }
        match experiment.realizations {
            Realizations::Given(count) if count.is_nan() || count < 1.0 => {
                return Err(Status::BadValue.expected("Realizations", "at least 1, Inf or 'auto'", exact(count)));
            }
            Realizations::Given(count) if count.is_finite() && !model.has_repetitions() => {
                return Err(Status::BadValue.expected(
                    "Realizations",
                    "Inf where the outputs are by pCa",
                    exact(count),
                ));
            }
            _ => {}
        }
        let quarter = (times[times.len() - 1] - times[0]).abs() / 4.0;
        let ranges = Nuisances {
            scale: Range::new("Scale", experiment.scale, 0.0, [0.0, f64::INFINITY])?,
            offset: Range::new("Offset", experiment.offset, -MAX_MAGNITUDE, [f64::NEG_INFINITY, f64::INFINITY])?,
            delay: Range::new("Delay", experiment.delay, -MAX_MAGNITUDE, [-quarter, quarter])?,
        };
        let weights = Weights::new(&experiment.sigma, data.len(), &present)?;
        let mut unit = vec![1.0; present.len()];
        weights.whiten(&mut unit);
        let square = dot(&unit, &unit);
        let grid =
            (ranges.delay.low != 0.0 || ranges.delay.high != 0.0).then(|| model.delay_grid(device)).transpose()?;
        let (times, unit, centred_data) = (times.into(), (unit, square), Centred::default());
        Ok(Self { times, data: Vec::new(), present, weights, ranges, grid, unit, centred_data }.with_data(data))
    }

    pub fn with_reweighting(mut self, reweighting: Reweighting) -> Self {
        self.weights.reweighting = Some(Arc::new(reweighting));
        let unit = self.whitened(|_| 1.0);
        self.unit = (unit.clone(), dot(&unit, &unit));
        let data = self.data.clone();
        self.with_data(&data)
    }

    /// The same values must be present.
    pub fn with_data(mut self, data: &[f64]) -> Self {
        (self.centred_data, self.data) = (self.centred(data), data.into());
        self
    }

    /// The values that are present, whitened.
    pub fn whitened(&self, value: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut values: Vec<f64> = self.present.iter().map(|&index| value(index)).collect();
        self.weights.whiten(&mut values);
        values
    }

    fn centred(&self, values: &[f64]) -> Centred {
        // About the first value, so that a constant has a spread of exactly 0.
        let (first, (unit, square)) = (values[self.present[0]], &self.unit);
        let mut values = self.whitened(|index| values[index] - first);
        let rest = dot(&values, unit) / square;
        values.iter_mut().zip(unit).for_each(|(value, unit)| *value -= rest * unit);
        Centred { values, mean: first + rest }
    }

    /// `values` are at the data's times.
    pub fn moments(&self, values: &[f64]) -> Moments {
        let (Centred { values: y, mean: y_mean }, Centred { values: d, mean }) =
            (self.centred(values), &self.centred_data);
        Moments { weight: self.unit.1, y_mean, d_mean: *mean, yy: dot(&y, &y), yd: dot(&y, d), dd: dot(d, d) }
    }

    /// `output` at the data's times less `delay`, holding its end values.
    pub fn delayed(&self, output: &[f64], delay: f64) -> Vec<f64> {
        let Some(grid) = &self.grid else { return output.to_vec() };
        let mut values = Vec::with_capacity(self.data.len());
        for channel in output.chunks(grid.len()) {
            values.extend(self.times.iter().map(|time| interpolate(grid, channel, time - delay)));
        }
        values
    }

    /// For each channel, the part of `present` that is its own.
    pub fn channels(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let end_of = |channel: usize| self.present.partition_point(|&index| index < channel * self.times.len());
        let all = (0..self.data.len() / self.times.len()).map(move |channel| end_of(channel)..end_of(channel + 1));
        all.filter(|part| !part.is_empty())
    }
}
