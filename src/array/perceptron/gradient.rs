//! A perceptron's backward pass, on the calling thread.

use super::network::{LAYERS, Perceptron};
use crate::array::learning::{Effect, View, multiply};
use crate::array::transpose;
use crate::error::Result;

/// A network with each layer's matrix also turned round, which makes a backward pass faster.
pub struct Differentiable<'a> {
    pub network: &'a Perceptron,
    pub turned: Vec<f32>,
}

/// Memory for the passes of one thread.
#[derive(Default)]
pub struct Passes {
    /// What each layer gives, and a function's slopes by its weighted sums.
    pub(super) values: [Vec<f32>; LAYERS],
    pub(super) slopes: [Vec<f32>; LAYERS],
    gains: [Vec<f32>; LAYERS - 1],
    /// The slopes by the values of the hidden layer that the backward pass has reached.
    by_values: Vec<f32>,
}

impl Passes {
    pub(super) fn forward(&mut self, network: &Perceptron, inputs: &[f32]) -> Result<&[f32]> {
        network.forward(inputs, &mut self.values, &mut self.gains)?;
        Ok(&self.values[LAYERS - 1])
    }

    /// Fills in `slopes` from the last layer's. `turned` gives a layer's matrix with a row for each of its units.
    pub(super) fn backward<'a>(&mut self, turned: impl Fn(usize) -> View<'a, f32>) -> Result<()> {
        let Self { slopes, gains, by_values, .. } = self;
        by_values.resize(gains[0].len(), 0.0);
        for layer in (1..LAYERS).rev() {
            let (matrix, effect) = (turned(layer), if layer + 1 == LAYERS { Effect::Set } else { Effect::Add });
            let [width, before] = matrix.sizes;
            let above = View::new(&slopes[layer], [by_values.len() / before, width]);
            multiply((by_values, before), effect, above, matrix, &|| Ok(()))?;
            slopes[layer - 1].clear();
            slopes[layer - 1].extend(by_values.iter().zip(&gains[layer - 1]).map(|(slope, gain)| slope * gain));
        }
        Ok(())
    }
}

impl<'a> Differentiable<'a> {
    pub fn new(network: &'a Perceptron) -> Self {
        let mut turned = vec![0.0; network.weights.len()];
        for layer in 0..LAYERS {
            transpose(
                &network.weights[network.layer(layer)],
                network.sizes[layer + 1],
                &mut turned[network.layer(layer)],
            );
        }
        Self { network, turned }
    }

    /// The outputs for rows of inputs.
    pub fn forward<'p>(&self, inputs: &[f32], passes: &'p mut Passes) -> Result<&'p [f32]> {
        passes.forward(self.network, inputs)
    }

    /// Turns a function's slopes by those outputs into its slopes by the inputs.
    pub fn backward(&self, slopes: &mut Vec<f32>, passes: &mut Passes) -> Result<()> {
        let (sizes, rows) = (self.network.sizes, slopes.len() / self.network.sizes[LAYERS]);
        let turned = |layer| View::new(&self.turned[self.network.layer(layer)], [sizes[layer + 1], sizes[layer]]);
        passes.slopes[LAYERS - 1].clone_from(slopes);
        passes.backward(turned)?;
        slopes.resize(rows * sizes[0], 0.0);
        multiply((slopes, sizes[0]), Effect::Set, View::new(&passes.slopes[0], [rows, sizes[1]]), turned(0), &|| Ok(()))
    }
}
