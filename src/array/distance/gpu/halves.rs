//! When tensor cores can screen pairs, and the memory that they need. See kernels/distance/halves.cuh.

use super::arguments::Halves;
use crate::array::distance::rule::{Rule, Term};
use crate::backend::gpu::{GpuDescription, Version};

/// The points that one block takes.
pub const SCREEN_THREADS: u32 = 192;
/// The most steps of 16 columns for which a warp's points stay in registers.
const MAX_HELD_STEPS: usize = 8;

/// In few columns, comparing the scores costs as much as measuring.
pub fn can_screen(device: &GpuDescription, rule: Rule, columns: usize) -> bool {
    rule.term == Term::Square && device.capability >= (Version { major: 8, minor: 0 }) && (8..=4096).contains(&columns)
}

/// The size that the kernels are built with.
pub fn held_steps(columns: usize) -> (&'static str, u32) {
    ("STEPS", Some(columns.div_ceil(16)).filter(|&steps| steps <= MAX_HELD_STEPS).unwrap_or(0) as u32)
}

/// The work of screening a pair, as that of `Grid`.
pub fn screening_work(columns: usize) -> f64 {
    2.0 + columns as f64 / 8.0
}

impl Halves {
    pub fn row_bytes(columns: usize) -> usize {
        2 * columns.next_multiple_of(16)
    }

    /// The bytes of its arrays. The targets are a multiple of 32.
    pub fn sizes(points: usize, targets: usize, columns: usize) -> [usize; 5] {
        let row = Self::row_bytes(columns);
        [8 * (columns + 1), points * row, targets * row, 8 * points, 8 * targets]
    }

    pub fn at([frame, points, targets, point_bounds, target_bounds]: [u64; 5], columns: usize) -> Self {
        Self { frame, points, targets, point_bounds, target_bounds, columns: columns as u64 }
    }
}
