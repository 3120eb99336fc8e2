//! The GRU on CPU threads.
//!
//! A batch is dealt into hands, each of which one thread takes through the whole network. The hands depend only on the
//! batch, and their gradients are summed in order, so the threads never change a bit.

mod cell;
mod layer;
mod pass;
mod predict;
mod product;
mod train;
mod update;

use std::sync::Mutex;

use super::engine::{Engine, Job};
use super::predict::Prediction;
use super::{Network, Shape};
use crate::array::distance::cpu::Aligned;
use crate::array::distance::{Real, seconds_a_term};
use crate::backend::compile::Precision;
use crate::backend::cpu::Executor;
use crate::backend::lock;
use crate::error::Result;

/// The sequences of one pass. Fewer would wait for the weights, and more would leave the cache.
const FEWEST_AT_ONCE: usize = 12;
const MOST_AT_ONCE: usize = 48;

pub fn engine<'a>(job: Job<'a>, executor: Executor<'a>) -> Result<Box<dyn Engine + 'a>> {
    Ok(match job.network.precision() {
        Precision::Single => Box::new(train::CpuEngine::<f32>::new(job, executor)?),
        Precision::Double => Box::new(train::CpuEngine::<f64>::new(job, executor)?),
    })
}

pub fn predict(prediction: Prediction, executor: Executor) -> Result<()> {
    match prediction.network.precision() {
        Precision::Single => predict::predict::<f32>(prediction, executor),
        Precision::Double => predict::predict::<f64>(prediction, executor),
    }
}

/// A power of two, which suits most numbers of cores. Each hand has a gradient of its own, so a large network gets few.
fn hands_for(sequences: usize, shape: &Shape) -> usize {
    let wanted = (sequences / FEWEST_AT_ONCE).min((sequences / (2 * FEWEST_AT_ONCE)).max(4));
    1 << wanted.min((1 << 28) / shape.weights()).clamp(1, 64).ilog2()
}

/// As cards are dealt, so that each hand has its share of the long sequences, and its longest first.
fn deal(batch: &[u32], hands: usize) -> impl Iterator<Item = Vec<u32>> {
    (0..hands).map(move |hand| batch.iter().copied().skip(hand).step_by(hands).collect())
}

/// Even parts of a hand, a pass each.
fn passes(hand: &[u32]) -> impl Iterator<Item = &[u32]> {
    hand.chunks(hand.len().div_ceil(hand.len().div_ceil(MOST_AT_ONCE)))
}

/// About what one thread takes to go forward through these steps.
pub fn forward_seconds(network: &Network, steps: usize, executor: &Executor) -> f64 {
    let (shape, a_term) = (network.shape, seconds_a_term::<f32>(executor) * (network.precision().bytes() / 4) as f64);
    steps as f64 * (0.6 * shape.weights() as f64 * a_term + shape.state_size() as f64 * 3e-9)
}

/// Working memory for as many threads as ask at once, which outlives a batch.
#[derive(Default)]
struct Memories<T>(Mutex<Vec<Aligned<T>>>);

impl<T: Real> Memories<T> {
    fn lend<R>(&self, work: impl FnOnce(&mut Aligned<T>) -> R) -> R {
        let mut memory = lock(&self.0).pop().unwrap_or_default();
        let outcome = work(&mut memory);
        lock(&self.0).push(memory);
        outcome
    }
}
