//! The memory of earlier results. Fresh pages for a batch would cost a tenth of its time on the GPU.

use std::ops::RangeInclusive;

use super::cpu::try_zeroed;
use crate::error::Result;

const MAX_KEPT: usize = 2;
/// From 128 KiB, below which the allocator keeps its pages, to 16 MiB.
const LENGTHS_KEPT: RangeInclusive<usize> = 1 << 14..=1 << 21;

#[derive(Default)]
pub struct BufferPool(Vec<Vec<f64>>);

impl BufferPool {
    /// Its values are arbitrary.
    pub fn take(&mut self, length: usize) -> Result<Vec<f64>> {
        match self.0.iter().position(|buffer| buffer.len() == length) {
            Some(index) => Ok(self.0.remove(index)),
            None => try_zeroed("The results", length),
        }
    }

    pub fn keep(&mut self, values: Vec<f64>) {
        if LENGTHS_KEPT.contains(&values.capacity()) {
            self.0.insert(0, values);
            self.0.truncate(MAX_KEPT);
        }
    }
}
