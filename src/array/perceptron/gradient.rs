//! The gradient by a perceptron's inputs, on the calling thread.

use super::network::{LAYERS, Perceptron};
use crate::array::learning::{Effect, View, multiply};
use crate::error::Result;

/// A network with each layer's matrix also turned round, which makes a backward pass faster.
pub struct Differentiable<'a> {
    pub network: &'a Perceptron,
    pub turned: Vec<f32>,
}

/// Memory for the passes of one thread.
#[derive(Default)]
pub struct Passes {
    values: [Vec<f32>; LAYERS],
    gains: [Vec<f32>; LAYERS - 1],
    below: Vec<f32>,
}

impl<'a> Differentiable<'a> {
    pub fn new(network: &'a Perceptron) -> Self {
        let of_layer = |layer: usize| {
            let (weights, width) = (&network.weights[network.layer(layer)], network.sizes[layer + 1]);
            (0..width).flat_map(move |unit| weights[unit..].iter().step_by(width).copied())
        };
        Self { network, turned: (0..LAYERS).flat_map(of_layer).collect() }
    }

    /// The outputs for rows of inputs.
    pub fn forward<'p>(&self, inputs: &[f32], passes: &'p mut Passes) -> Result<&'p [f32]> {
        self.network.forward((&self.network.weights, inputs), &mut passes.values, &mut passes.gains)?;
        Ok(&passes.values[LAYERS - 1])
    }

    /// Turns a function's slopes by those outputs into its slopes by the inputs.
    pub fn backward(&self, slopes: &mut Vec<f32>, Passes { gains, below, .. }: &mut Passes) -> Result<()> {
        let (sizes, rows) = (self.network.sizes, slopes.len() / self.network.sizes[LAYERS]);
        for layer in (0..LAYERS).rev() {
            let (before, width) = (sizes[layer], sizes[layer + 1]);
            let matrix = View::new(&self.turned[self.network.layer(layer)], [width, before]);
            below.resize(rows * before, 0.0);
            multiply((below, before), Effect::Set, View::new(slopes, [rows, width]), matrix, &|| Ok(()))?;
            if layer > 0 {
                below.iter_mut().zip(&gains[layer - 1]).for_each(|(slope, gain)| *slope *= gain);
            }
            std::mem::swap(slopes, below);
        }
        Ok(())
    }
}
