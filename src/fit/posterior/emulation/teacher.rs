//! Turns weighted examples into a network's lesson.

use super::emulator::Emulator;
use super::examples::Example;
use crate::array::perceptron::{self, Lesson};
use crate::backend::cpu::Executor;
use crate::error::Result;
use crate::fit::posterior::weights::in_chunks;
use crate::fit::search::Context;
use crate::interrupt::is_pending;

/// The learning rate, times the hidden units.
const RATE: f64 = 0.8;
/// The weights' prior has the variance 1 over this times the hidden units, in units of an example's usual squared error.
const SHRINKAGE: f64 = 0.12;
/// A stronger decay of the weights can take them all to 0, where they stay.
const MOST_DECAY: f64 = 1e-2;
/// As multiples of the usual error of an example, and of its square.
const CLIP: f32 = 5.0;
const FLAG_WEIGHT: f32 = 0.25;

/// What the networks of one round learn from.
pub struct Teacher<'a> {
    pub context: &'a Context,
    pub examples: &'a [&'a Example],
    /// A row for each example.
    pub targets: Vec<f32>,
    /// Numbers of examples, drawn by their weights.
    pub order: Vec<u32>,
    pub batch_size: usize,
    /// The usual error of an example, in the network's units.
    pub miss: f32,
    /// Of the weighted examples.
    pub effective_size: f64,
}

impl Teacher<'_> {
    pub fn teach(&self, mut emulator: Emulator, steps: usize) -> Result<Emulator> {
        let inputs = in_chunks(self.context, self.examples, |_, some| {
            let mut inputs = Vec::new();
            some.iter().for_each(|one| emulator.chart.add_inputs(&one.point, &mut inputs));
            Ok(inputs)
        })?;
        let (hidden, miss, evaluator) = (emulator.network.sizes[1] as f64, self.miss, &self.context.evaluator);
        let lesson = Lesson {
            inputs: &inputs,
            targets: &self.targets,
            order: &self.order,
            batch_size: self.batch_size,
            steps,
            rate: RATE / hidden,
            weight_decay: (SHRINKAGE * f64::from(miss * miss) * hidden / self.effective_size).min(MOST_DECAY),
            clip: CLIP * miss,
            flag_weight: FLAG_WEIGHT * miss * miss,
        };
        let executor = Executor::new(&evaluator.launch, &is_pending)?;
        perceptron::train(&mut emulator.network, &lesson, evaluator.backend, executor)?;
        Ok(emulator)
    }
}
