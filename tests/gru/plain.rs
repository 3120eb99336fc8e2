//! Random problems, and a GRU as its equations stand.

use swarmfit::array::gru::{Examples, Meaning, Network, OutputMode, ResetGate, Scaling, Shape};
use swarmfit::backend::compile::Precision;
use swarmfit::rng::{block, uniform_of};

use crate::sequences;

/// From -1 to 1, and exact in single precision.
pub fn random(seed: u64, count: usize) -> Vec<f64> {
    (0..count as u64).map(|at| f64::from(2.0 * uniform_of(block(seed, 9, at)[0]) - 1.0)).collect()
}

#[derive(Clone, Debug)]
pub struct Case {
    pub seed: u64,
    /// Features, hidden units, layers and outputs.
    pub sizes: [usize; 4],
    /// Whether there is an output at each step, the reset comes first, and the outputs are classes.
    pub kinds: [bool; 3],
    pub lengths: Vec<usize>,
}

impl Case {
    /// In double precision, with weights and scaling that single precision holds.
    pub fn network(&self) -> Network {
        let ([features, hidden, layers, outputs], [is_every_step, is_reset_first, has_classes]) =
            (self.sizes, self.kinds);
        let mode = if is_every_step { OutputMode::Sequence } else { OutputMode::Last };
        let reset = if is_reset_first { ResetGate::Before } else { ResetGate::After };
        let shape = Shape { features, hidden, layers, outputs, mode, reset };
        let scaling = |count| Scaling {
            mean: random(!self.seed, count),
            scale: (0..count).map(|at| [2.0, 0.5][at % 2]).collect(),
        };
        let labels = (0..outputs).map(|index| 10.0 - 3.0 * index as f64).collect();
        Network {
            shape,
            weights: shape.random_weights(Precision::Single, self.seed).unwrap().converted(Precision::Double).unwrap(),
            inputs: scaling(features),
            meaning: if has_classes {
                Meaning::Classes { labels, names: Vec::new() }
            } else {
                Meaning::Values(scaling(outputs))
            },
        }
    }

    pub fn examples(&self) -> Examples<'static> {
        let ([features, .., outputs], steps) = (self.sizes, self.lengths.iter().sum::<usize>());
        let rows: Vec<usize> = self.lengths.iter().map(|&length| if self.kinds[0] { length } else { 1 }).collect();
        let mut y = random(self.seed ^ 1, rows.iter().sum::<usize>() * if self.kinds[2] { 1 } else { outputs });
        for value in &mut y {
            // Lopsided targets keep the gradient of the head's bias from being a small difference of large sums.
            let index = (value.powi(4) * outputs as f64).floor().min(outputs as f64 - 1.0);
            *value = if self.kinds[2] { 10.0 - 3.0 * index } else { f64::from(*value as f32 + 4.0) };
        }
        Examples {
            x: sequences("X", &self.lengths, &random(self.seed, steps * features)),
            y: sequences("Y", &rows, &y),
        }
    }
}

fn affine(matrix: &[f64], biases: &[f64], vector: &[f64]) -> Vec<f64> {
    let dot = |row: &[f64]| row.iter().zip(vector).map(|(a, b)| a * b).sum::<f64>();
    matrix.chunks(vector.len()).zip(biases).map(|(row, bias)| dot(row) + bias).collect()
}

fn step(weights: &[Vec<f64>], reset: ResetGate, x: &[f64], h: &[f64]) -> Vec<f64> {
    let (size, from_x, from_h) = (h.len(), affine(&weights[0], &weights[2], x), affine(&weights[1], &weights[3], h));
    let gate = |at: usize| 1.0 / (1.0 + (-from_x[at] - from_h[at]).exp());
    let recurrent: Vec<f64> = match reset {
        ResetGate::After => (0..size).map(|unit| gate(unit) * from_h[2 * size + unit]).collect(),
        ResetGate::Before => {
            let reset: Vec<f64> = (0..size).map(|unit| gate(unit) * h[unit]).collect();
            affine(&weights[1][2 * size * size..], &weights[3][2 * size..], &reset)
        }
    };
    let next = |unit: usize| {
        let (z, n) = (gate(size + unit), (from_x[2 * size + unit] + recurrent[unit]).tanh());
        (1.0 - z) * n + z * h[unit]
    };
    (0..size).map(next).collect()
}

/// The outputs, the last states, and the mean loss.
pub fn forward(network: &Network, Examples { x, y }: &Examples) -> ([Vec<f64>; 2], f64) {
    let weights: Vec<Vec<f64>> = network.tensors().iter().map(|tensor| tensor.values.iter().collect()).collect();
    let (shape, mut tops, mut states) = (network.shape, Vec::new(), Vec::new());
    for number in 0..x.count() as u32 {
        let Scaling { mean, scale } = &network.inputs;
        let scaled = |row: &[f64]| (0..row.len()).map(|at| (row[at] - mean[at]) / scale[at]).collect();
        let mut rows: Vec<Vec<f64>> = x.view(number).chunks(shape.features).map(scaled).collect();
        for layer in weights.chunks_exact(4) {
            let mut h = vec![0.0; shape.hidden];
            for row in &mut rows {
                h = step(layer, shape.reset, row, &h);
                row.clone_from(&h);
            }
            states.extend(h);
        }
        tops.extend(rows.split_off(if shape.is_every_step() { 0 } else { rows.len() - 1 }));
    }
    let (mut outputs, mut losses) = (Vec::new(), Vec::new());
    for (top, target) in tops.iter().zip(y.values().view::<f64>().chunks(y.columns())) {
        let raw = affine(&weights[4 * shape.layers], &weights[4 * shape.layers + 1], top);
        for (at, &value) in raw.iter().enumerate() {
            match &network.meaning {
                Meaning::Values(Scaling { mean, scale }) => {
                    outputs.push(value * scale[at] + mean[at]);
                    losses.push((value - (target[at] - mean[at]) / scale[at]).powi(2));
                }
                Meaning::Classes { labels, .. } => {
                    let probability = value.exp() / raw.iter().map(|other| other.exp()).sum::<f64>();
                    outputs.push(probability);
                    losses.extend((labels[at] == target[0]).then(|| -probability.ln()));
                }
            }
        }
    }
    ([outputs, states], losses.iter().sum::<f64>() / losses.len() as f64)
}
