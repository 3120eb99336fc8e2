//! A network as a value: its shape, its weights, and what its inputs and outputs mean.

use std::ops::Range;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use strum::{IntoStaticStr, VariantArray};

use super::sequences::MAX_COLUMNS;
use super::{Reals, Scaling};
use crate::backend::compile::Precision;
use crate::error::{Result, Status, check_count, check_finite};
use crate::rng::derive_seed;

/// Whether a network gives one output for a sequence, or one for each step.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum OutputMode {
    Last = 0,
    Sequence = 1,
}

/// Whether the reset gate acts after the recurrent product, as in PyTorch and cuDNN, or on the state before it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum ResetGate {
    After = 0,
    Before = 1,
}

pub const MAX_WEIGHTS: usize = 1 << 28;
const MAX_HIDDEN: u64 = 8192;
const MAX_LAYERS: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub features: usize,
    pub hidden: usize,
    pub layers: usize,
    pub outputs: usize,
    pub mode: OutputMode,
    pub reset: ResetGate,
}

/// Where a layer lies among the weights. Matrices are row-major, with the rows of r, z and n in that order.
pub struct LayerPlace {
    pub inputs: usize,
    pub input: Range<usize>,
    pub recurrent: Range<usize>,
    /// The input's and then the recurrent ones.
    pub biases: Range<usize>,
}

impl Shape {
    pub fn check(&self) -> Result<()> {
        check_count(Status::BadValue, "HiddenUnits", self.hidden as u64, 1..=MAX_HIDDEN)?;
        check_count(Status::BadValue, "Layers", self.layers as u64, 1..=MAX_LAYERS)?;
        check_count(Status::WrongShape, "The number of features", self.features as u64, 1..=MAX_COLUMNS)?;
        check_count(Status::WrongShape, "The number of outputs", self.outputs as u64, 1..=MAX_COLUMNS)?;
        check_count(Status::TooLarge, "The number of weights", self.weights() as u64, 1..=MAX_WEIGHTS as u64)
    }

    fn layer_start(&self, layer: usize) -> usize {
        let inputs = if layer == 0 { 0 } else { self.features + (layer - 1) * self.hidden };
        3 * self.hidden * (inputs + layer * (self.hidden + 2))
    }

    pub fn layer(&self, layer: usize) -> LayerPlace {
        let (inputs, start) = (if layer == 0 { self.features } else { self.hidden }, self.layer_start(layer));
        let [recurrent, biases, end] =
            [0, self.hidden, self.hidden + 2].map(|more| start + 3 * self.hidden * (inputs + more));
        LayerPlace { inputs, input: start..recurrent, recurrent: recurrent..biases, biases: biases..end }
    }

    /// Its matrix and its biases.
    pub fn head(&self) -> [Range<usize>; 2] {
        let start = self.layer_start(self.layers);
        let biases = start + self.outputs * self.hidden;
        [start..biases, biases..biases + self.outputs]
    }

    pub fn weights(&self) -> usize {
        self.head()[1].end
    }

    /// The values that one sequence carries from call to call.
    pub fn state_size(&self) -> usize {
        self.layers * self.hidden
    }

    pub fn is_every_step(&self) -> bool {
        self.mode == OutputMode::Sequence
    }

    /// The rows of outputs for these sequences and their steps.
    pub fn output_rows(&self, sequences: usize, steps: usize) -> usize {
        if self.is_every_step() { steps } else { sequences }
    }

    /// As PyTorch draws them: all uniform within the inverse root of the hidden units.
    pub fn random_weights(&self, precision: Precision, seed: u64) -> Result<Reals<'static>> {
        let (mut generator, bound) = (generator(seed, Purpose::Weights, 0), (self.hidden as f64).sqrt().recip());
        Reals::from_fn(precision, self.weights(), |_| bound * (2.0 * generator.random::<f64>() - 1.0))
    }
}

pub enum Purpose {
    Weights,
    Split,
    Shuffle,
}

pub fn generator(seed: u64, purpose: Purpose, index: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(derive_seed(seed, purpose as u64, index))
}

/// What the head's outputs stand for.
#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    Values(Scaling),
    /// Each output's label, and its name unless there are no names.
    Classes {
        labels: Vec<f64>,
        names: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    pub shape: Shape,
    /// Layer after layer, and then the head.
    pub weights: Reals<'static>,
    pub inputs: Scaling,
    pub meaning: Meaning,
}

impl Network {
    pub fn precision(&self) -> Precision {
        self.weights.precision()
    }

    pub fn has_classes(&self) -> bool {
        matches!(self.meaning, Meaning::Classes { .. })
    }

    /// The values in one row of targets.
    pub fn target_columns(&self) -> usize {
        if self.has_classes() { 1 } else { self.shape.outputs }
    }

    /// The mean loss is the sum over this.
    pub fn loss_terms(&self, sequences: usize, steps: usize) -> f64 {
        (self.shape.output_rows(sequences, steps) * self.target_columns()) as f64
    }

    pub fn check(&self) -> Result<()> {
        self.shape.check()?;
        assert_eq!(self.weights.len(), self.shape.weights());
        if let Some(tensor) = self.tensors().iter().find(|tensor| !tensor.values.iter().all(f64::is_finite)) {
            return Err(Status::BadValue.expected(&tensor.name, "finite", "a NaN or an Inf"));
        }
        self.inputs.check("input", self.shape.features, self.precision())?;
        match &self.meaning {
            Meaning::Values(scaling) => scaling.check("target", self.shape.outputs, self.precision()),
            Meaning::Classes { labels, names } => {
                let outputs = self.shape.outputs;
                if outputs < 2 {
                    let got = "1. Load a head with one logit as a regression, and take its sign";
                    return Err(Status::WrongShape.expected("A classifier's outputs", "2 or more", got));
                }
                if labels.len() != outputs || ![0, outputs].contains(&names.len()) {
                    let got = if names.is_empty() { labels.len() } else { names.len() };
                    return Err(Status::WrongShape.expected("The classes", format!("{outputs}, as the outputs"), got));
                }
                check_finite("The classes", labels)
            }
        }
    }
}
