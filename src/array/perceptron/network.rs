//! The network, and its forward pass on the CPU.
//!
//! A hidden unit gives x (1 + x / sqrt(16 + x^2)) / 2 of its weighted sum x, which is a smooth ramp. Past the first
//! layer it adds that to the unit below it, as in a residual network (He and others, CVPR 2016). There are no biases:
//! the last unit of each hidden layer is always 1, and the caller makes an input so.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::array::learning::{Effect, View, multiply};
use crate::array::widely;
use crate::backend::cpu::lanes::Instructions;
use crate::error::Result;
use crate::rng::Philox;

pub const LAYERS: usize = 6;
/// The most inputs, hidden units or outputs.
pub const WIDEST: usize = 128;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Perceptron {
    /// The inputs, the hidden layers and the outputs. All but the first are multiples of 4, and the hidden ones are equal.
    pub sizes: [usize; LAYERS + 1],
    /// A matrix for each layer, with a row for each value that enters it.
    pub weights: Vec<f32>,
}

/// A unit's value and its slope.
#[inline(always)]
fn ramp(x: f32) -> [f32; 2] {
    let root = (16.0 + x * x).sqrt().recip();
    let gate = 0.5 + 0.5 * x * root;
    [x * gate, gate + 8.0 * x * root * root * root]
}

impl Perceptron {
    pub fn new(inputs: usize, hidden: usize, outputs: usize, random: &mut Philox) -> Self {
        let (mut sizes, mut weights) = ([hidden; LAYERS + 1], Vec::new());
        (sizes[0], sizes[LAYERS]) = (inputs, outputs);
        for (layer, pair) in sizes.windows(2).enumerate() {
            let deviation = if layer + 1 == LAYERS { 0.1 } else { 1.4 } / (pair[0] as f32).sqrt();
            weights.extend((0..pair[0] * pair[1]).map(|_| deviation * random.normal()));
        }
        Self { sizes, weights }
    }

    /// The place of a layer's weights.
    pub fn layer(&self, layer: usize) -> Range<usize> {
        let end_of = |layers: usize| self.sizes.windows(2).take(layers).map(|pair| pair[0] * pair[1]).sum();
        end_of(layer)..end_of(layer + 1)
    }

    /// Gives `values` what each layer makes of these rows, and `gains` the hidden units' slopes unless it is empty.
    pub(super) fn forward(
        &self,
        inputs: &[f32],
        values: &mut [Vec<f32>; LAYERS],
        gains: &mut [Vec<f32>],
    ) -> Result<()> {
        let (rows, mut entering) = (inputs.len() / self.sizes[0], inputs);
        for (layer, own) in values.iter_mut().enumerate() {
            let (before, width) = (self.sizes[layer], self.sizes[layer + 1]);
            own.resize(rows * width, 0.0);
            let matrix = View::new(&self.weights[self.layer(layer)], [before, width]);
            multiply((own, width), Effect::Set, View::new(entering, [rows, before]), matrix, &|| Ok(()))?;
            if layer + 1 == LAYERS {
                break;
            }
            if let Some(gains) = gains.get_mut(layer) {
                gains.resize(own.len(), 0.0);
                widely(
                    Instructions::available(),
                    #[inline(always)]
                    || own.iter_mut().zip(&mut *gains).for_each(|(value, gain)| [*value, *gain] = ramp(*value)),
                );
                gains[width - 1..].iter_mut().step_by(width).for_each(|gain| *gain = 0.0);
            } else {
                widely(
                    Instructions::available(),
                    #[inline(always)]
                    || own.iter_mut().for_each(|value| *value = ramp(*value)[0]),
                );
            }
            if layer > 0 {
                own.iter_mut().zip(entering).for_each(|(value, below)| *value += below);
            }
            own[width - 1..].iter_mut().step_by(width).for_each(|value| *value = 1.0);
            entering = own;
        }
        Ok(())
    }

    /// The outputs for one row of inputs or more, on the calling thread.
    pub fn predict(&self, inputs: &[f32]) -> Result<Vec<f32>> {
        let mut values = Default::default();
        self.forward(inputs, &mut values, &mut [])?;
        let [.., outputs] = values;
        Ok(outputs)
    }
}
