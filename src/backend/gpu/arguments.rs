//! The structs that the host shares with the kernels, which say what the fields mean. tests/layouts.rs checks them.

use bytemuck::{Pod, Zeroable};

use crate::backend::job::Job;

/// A counting kernel's argument. Mirrors `Batch` in kernels/batch.cuh; the first ten are addresses.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct KernelBatch {
    pub constants: u64,
    pub tables: u64,
    pub seeds: u64,
    pub order: u64,
    pub tallies: u64,
    pub square_tallies: u64,
    pub progress: u64,
    pub time_slice: u64,
    pub marks: u64,
    pub saved: u64,
    pub first_repetition: u64,
    pub work_limit: u64,
    pub slice_nanoseconds: u64,
    pub repetitions: u32,
    pub outputs: u32,
    pub table_words: u32,
    pub first_set: u32,
    pub saved_words: u32,
    pub first_halfway_slot: u32,
    pub lanes: u32,
    pub padding: u32,
}

/// Mirrors kernels/time_slice.cuh.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct TimeSlice {
    pub start: u64,
    pub is_unfinished: u64,
}

impl TimeSlice {
    pub(super) const WORDS: usize = size_of::<Self>() / 8;
}

/// Of a parameter set. Mirrors kernels/batch.cuh.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Progress {
    pub work: u64,
    pub claimed: u64,
}

/// Mirrors kernels/average.cu.
#[repr(C)]
pub struct Averaging {
    pub tallies: u64,
    pub square_tallies: u64,
    pub time_slice: u64,
    pub full_count: f64,
    pub degrees: f64,
    pub outputs: u32,
    pub repetitions: u32,
}

/// Mirrors kernels/merge.cu.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Merge {
    pub parts: u64,
    pub wholes: u64,
    pub time_slice: u64,
    pub sets: u32,
    pub values: u32,
    pub repetitions: u32,
    pub part_size: u32,
    pub whole_size: u32,
    pub before: u32,
}

/// Mirrors kernels/finish.cu.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Finish {
    pub totals: u64,
    pub faults: u64,
    pub time_slice: u64,
    pub is_unfinished: u64,
    pub reported_faults: u64,
    pub work: u64,
    pub means: u64,
    pub variances: u64,
    pub per_degree: f64,
    pub outputs: u32,
    pub channels: u32,
}

/// Mirrors kernels/lattice.cuh.
#[repr(C)]
pub struct LatticeJob {
    pub batch: KernelBatch,
    pub job: Job,
}

/// A matrix of lines, each of which runs along the depth of a product. Mirrors kernels/gru/product.cu.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Operand {
    pub values: u64,
    pub stride: u64,
    /// 1 if a line's values lie together, and 0 if those of one depth do.
    pub is_deep: u64,
}
