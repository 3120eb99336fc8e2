//! What the network learns in place of the models' outputs.
//!
//! Under a fitted scale only an output's shape matters, so shape, size and centre are apart. Under lognormal noise it is
//! the logarithm. These are the labels. They are measured in the data's errors, so that a squared distance between two is
//! about a chi-square.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::fit::posterior::alignments::centre_and_size;
use crate::fit::posterior::likelihood::Likelihood;
use crate::fit::problem::{Noise, NuisanceKind, Observed, Target};
use crate::trace::signal::{mean, median};

/// The weight of the logarithm of a size, and of a centre. Only bounds and the reported scale and offset depend on them.
const SIZE_WEIGHT: f64 = 2.0;
/// The weight of an output without data, as a share of its channel's usual one. The band needs it.
const MISSING_WEIGHT: f64 = 0.3;
/// A logarithm is taken of at least this share of the largest output.
const LEAST_SHARE: f64 = 1e-9;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Shape {
    /// Among the outputs: those of the experiments that share a scale.
    parts: Vec<Range<usize>>,
    is_centred: bool,
}

/// A label for each output, and then two for each shape.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Coding {
    outputs: usize,
    shapes: Vec<Shape>,
    logarithms: Vec<Range<usize>>,
    /// Labels that the noise's law needs above 0.
    pub positive: Vec<Range<usize>>,
}

/// Those of each experiment, among the outputs and among the labels.
pub fn places_of(likelihood: &Likelihood) -> Vec<Range<usize>> {
    let next = |end: &mut usize, count: usize| Some(std::mem::replace(end, *end + count)..*end);
    likelihood.problem.setups.iter().map(|setup| setup.model.values()).scan(0, next).collect()
}

/// For each of the model's outputs.
fn weights_of(target: &Target, is_logarithm: bool) -> Vec<f64> {
    let mut weights = vec![f64::NAN; target.data.len()];
    for (&at, weight) in target.present.iter().zip(&target.weights.each) {
        weights[at] = weight * if is_logarithm { target.data[at] } else { target.trials_at(at) };
    }
    let of_channel = |own: &[f64]| {
        let usual = median(own.iter().copied().filter(|weight| *weight > 0.0)).unwrap_or(0.0);
        match &target.grid {
            Some(grid) => vec![usual * (own.len() as f64 / grid.len() as f64).sqrt(); grid.len()],
            None => own.iter().map(|&weight| if weight > 0.0 { weight } else { MISSING_WEIGHT * usual }).collect(),
        }
    };
    let mut weights = Vec::from_iter(weights.chunks(target.times.len()).flat_map(of_channel));
    let least = 1e-3 * mean(&weights).max(1e-100);
    weights.iter_mut().filter(|weight| **weight == 0.0).for_each(|weight| *weight = least);
    weights
}

impl Coding {
    pub fn new(likelihood: &Likelihood) -> Self {
        let (places, problem) = (places_of(likelihood), &likelihood.problem);
        let shapes = likelihood.alignments.sizes().map(|shared| Shape {
            parts: shared.members.iter().map(|&at| places[at].clone()).collect(),
            is_centred: shared.is_centred,
        });
        let (mut logarithms, mut positive) = (Vec::new(), Vec::new());
        for ((experiment, target), place) in problem.experiments.iter().zip(&problem.targets).zip(&places) {
            match experiment.noise {
                _ if [target.ranges.offset.low, target.ranges.offset.high] != [0.0; 2] => {}
                Noise::Lognormal => logarithms.push(place.clone()),
                Noise::Normal | Noise::Student if experiment.observed == Observed::Mean => {}
                _ => positive.push(place.clone()),
            }
        }
        Self { outputs: problem.outputs(), shapes: shapes.collect(), logarithms, positive }
    }

    pub fn labels(&self) -> usize {
        self.outputs + 2 * self.shapes.len()
    }

    /// For each label: 1 over its error, with the noise and the scales of this point.
    pub fn weights(&self, likelihood: &Likelihood, point: &[f64]) -> Vec<f64> {
        let mut all = Vec::new();
        for (at, place) in places_of(likelihood).iter().enumerate() {
            let (target, is_logarithm) = (likelihood.target_at(at, point), self.logarithms.contains(place));
            let mut sampled = likelihood.alignments.0.iter().filter(|shared| shared.kind == NuisanceKind::Scale);
            let scale = match sampled.find(|shared| shared.members.contains(&at)) {
                _ if is_logarithm => 1.0,
                Some(shared) => likelihood.space.value(point, shared.coordinate),
                None => target.ranges.scale.low.max(1e-100),
            };
            all.extend(weights_of(&target, is_logarithm).into_iter().map(|weight| scale * weight));
        }
        all.resize(self.labels(), SIZE_WEIGHT);
        all
    }

    /// Turns outputs into labels, and their variances into the labels'. False where there are none.
    pub fn encode(&self, values: &mut Vec<f64>, variances: &mut Vec<f64>) -> bool {
        for Shape { parts, is_centred } in &self.shapes {
            let places = || parts.iter().flat_map(Range::clone);
            let [centre, size] = centre_and_size(places().map(|at| values[at]), *is_centred);
            places().for_each(|at| {
                (values[at], variances[at]) = ((values[at] - centre) / size, variances[at] / (size * size))
            });
            values.extend([size.ln(), (centre / size).asinh()]);
        }
        for part in &self.logarithms {
            let least = LEAST_SHARE * values[part.clone()].iter().copied().fold(0.0, f64::max);
            for at in part.clone() {
                let value = values[at].max(least);
                (values[at], variances[at]) = (value.ln(), variances[at] / (value * value));
            }
        }
        variances.resize(values.len(), 0.0);
        values.iter().all(|value| value.abs() < 1e100)
    }

    pub fn decode(&self, labels: &mut Vec<f64>) {
        self.logarithms.iter().flat_map(Range::clone).for_each(|at| labels[at] = labels[at].exp());
        for (Shape { parts, .. }, at) in self.shapes.iter().zip((self.outputs..).step_by(2)) {
            let (size, centre) = (labels[at].exp(), labels[at + 1].sinh());
            for part in parts {
                labels[part.clone()].iter_mut().for_each(|value| *value = size * (*value + centre));
            }
        }
        labels.truncate(self.outputs);
    }
}
