//! Splits a batch into shards, each of which one thread takes through the whole network.
//!
//! The shards depend only on the batch, and their gradients are summed in order. So the number of threads never changes
//! a bit of the result.

use std::sync::Mutex;

use crate::array::gru::{Network, Shape};
use crate::array::{Aligned, Real, seconds_a_term};
use crate::backend::cpu::Executor;
use crate::backend::lock;

/// The sequences of one pass. Fewer would wait for the weights, and more would leave the cache.
pub const FEWEST_AT_ONCE: usize = 12;
const MOST_AT_ONCE: usize = 48;
/// Limits on the shards of a batch, and on the values of all their gradients.
const MAX_SHARDS: usize = 64;
const MAX_GRADIENT_VALUES: usize = 1 << 28;

/// A power of two, which suits most numbers of cores. Each shard has its own gradient, so a large network gets few.
pub fn shards_for(sequences: usize, shape: &Shape) -> usize {
    let wanted = (sequences / FEWEST_AT_ONCE).min((sequences / (2 * FEWEST_AT_ONCE)).max(4));
    1 << wanted.min(MAX_GRADIENT_VALUES / shape.weights()).clamp(1, MAX_SHARDS).ilog2()
}

/// Round robin, so that each shard has its share of the long sequences, and its longest first.
pub fn split(batch: &[u32], shards: usize) -> impl Iterator<Item = Vec<u32>> {
    (0..shards).map(move |shard| batch.iter().copied().skip(shard).step_by(shards).collect())
}

/// Even parts of a shard, a pass each.
pub fn passes(shard: &[u32]) -> impl Iterator<Item = &[u32]> {
    shard.chunks(shard.len().div_ceil(shard.len().div_ceil(MOST_AT_ONCE)))
}

/// About what one thread takes to go forward through these steps.
pub fn forward_seconds(network: &Network, steps: usize, executor: &Executor) -> f64 {
    let (shape, a_term) = (network.shape, seconds_a_term::<f32>(executor) * (network.precision().bytes() / 4) as f64);
    steps as f64 * (0.6 * shape.weights() as f64 * a_term + shape.state_size() as f64 * 3e-9)
}

/// Working memory for as many threads as ask at once, which outlives a batch.
#[derive(Default)]
pub struct Memories<T>(Mutex<Vec<Aligned<T>>>);

impl<T: Real> Memories<T> {
    pub fn lend<R>(&self, work: impl FnOnce(&mut Aligned<T>) -> R) -> R {
        let mut memory = lock(&self.0).pop().unwrap_or_default();
        let outcome = work(&mut memory);
        lock(&self.0).push(memory);
        outcome
    }
}
