//! The methods' random numbers. Each iteration has a stream of its own, so no generator's state is ever stored.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::rng::derive_seed;

pub struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64, iteration: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(derive_seed(seed, 0, iteration)))
    }

    /// In [0, 1).
    pub fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    /// Two random words in each slot, from one draw: a swarm spends much of its time here.
    pub fn fill_pairs(&mut self, pairs: &mut [[i32; 2]]) {
        let mut generator = self.0.clone();
        for pair in pairs {
            let bits = generator.next_u64();
            *pair = [bits as i32, (bits >> 32) as i32];
        }
        self.0 = generator;
    }

    pub fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    pub fn cauchy(&mut self) -> f64 {
        (std::f64::consts::PI * (self.uniform() - 0.5)).tan()
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.uniform() < probability
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count)
    }

    /// There must be one that is not taken.
    pub fn below_except(&mut self, count: usize, taken: &[usize]) -> usize {
        std::iter::repeat_with(|| self.below(count)).find(|index| !taken.contains(index)).expect("an endless supply")
    }
}

/// In (0, 1), from half of a pair.
#[inline(always)]
pub fn uniform_of(word: i32) -> f64 {
    const STEP: f64 = 1.0 / (1u64 << 32) as f64;
    f64::from(word) * STEP + (0.5 + STEP / 2.0)
}
