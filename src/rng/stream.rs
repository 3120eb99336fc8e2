//! One stream of draws, as cuRAND's device calls give them.

use super::{block, uniform_of};

/// Equals `curand_init(seed, subsequence, offset)` of `curandStatePhilox4_32_10_t`.
#[derive(Clone, Debug)]
pub struct Philox {
    seed: u64,
    subsequence: u64,
    block: u64,
    used: usize,
    words: [u32; 4],
    spare: Option<f32>,
    spare_double: Option<f64>,
}

impl Philox {
    pub fn new(seed: u64, subsequence: u64, offset: u64) -> Self {
        let words = block(seed, subsequence, offset / 4);
        Self {
            seed,
            subsequence,
            block: offset / 4,
            used: (offset % 4) as usize,
            words,
            spare: None,
            spare_double: None,
        }
    }

    pub fn bits(&mut self) -> u32 {
        if self.used == 4 {
            self.block += 1;
            self.words = block(self.seed, self.subsequence, self.block);
            self.used = 0;
        }
        self.used += 1;
        self.words[self.used - 1]
    }

    /// In (0, 1], from one word.
    pub fn uniform(&mut self) -> f32 {
        uniform_of(self.bits())
    }

    /// In (0, 1], from one word.
    pub fn uniform_double(&mut self) -> f64 {
        (f64::from(self.bits()) + 1.0) / (1u64 << 32) as f64
    }

    /// Box-Muller: every other call returns the second value of a pair.
    pub fn normal(&mut self) -> f32 {
        self.spare.take().unwrap_or_else(|| {
            let radius = (-2.0 * self.uniform().ln()).sqrt();
            let (sine, cosine) = (std::f32::consts::TAU * self.uniform()).sin_cos();
            self.spare = Some(radius * cosine);
            radius * sine
        })
    }

    pub fn normal_double(&mut self) -> f64 {
        self.spare_double.take().unwrap_or_else(|| {
            let radius = (-2.0 * self.uniform_53().ln()).sqrt();
            let (sine, cosine) = (std::f64::consts::TAU * self.uniform_53()).sin_cos();
            self.spare_double = Some(radius * cosine);
            radius * sine
        })
    }

    fn uniform_53(&mut self) -> f64 {
        let low = u64::from(self.bits());
        ((low ^ u64::from(self.bits()) << 21) as f64 + 0.5) / (1u64 << 53) as f64
    }
}

/// The first values of each kind of draw, each kind from a fresh stream. Back ends are compared by it.
#[derive(Clone, Debug, PartialEq)]
pub struct Draws {
    pub bits: Vec<f64>,
    pub uniform: Vec<f64>,
    pub normal: Vec<f64>,
    pub uniform_double: Vec<f64>,
    pub normal_double: Vec<f64>,
}

impl Draws {
    pub fn new(fresh: &Philox, count: usize) -> Self {
        let take = |draw: fn(&mut Philox) -> f64| {
            let mut stream = fresh.clone();
            (0..count).map(|_| draw(&mut stream)).collect()
        };
        Self {
            bits: take(|stream| stream.bits().into()),
            uniform: take(|stream| stream.uniform().into()),
            normal: take(|stream| stream.normal().into()),
            uniform_double: take(Philox::uniform_double),
            normal_double: take(Philox::normal_double),
        }
    }
}
