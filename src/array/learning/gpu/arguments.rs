//! The kernels' arguments. Each mirrors the struct of its name in kernels/learning, where its fields are explained.

use crate::array::learning::step::Step;
use crate::backend::gpu::Operand;

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Lap {
    pub clock: u64,
    pub ended: u64,
}

/// `Product` in the kernels.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Parted {
    pub a: Operand,
    pub b: Operand,
    pub out: u64,
    pub partial: u64,
    pub out_stride: u64,
    pub rows: u64,
    pub columns: u64,
    pub depth: u64,
    pub depth_a_part: u64,
    pub parts: u32,
    pub adds: u32,
}

pub const TOGETHER: usize = 6;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Products {
    pub each: [Parted; TOGETHER],
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Columns {
    pub values: u64,
    pub sums: u64,
    pub rows: u64,
    pub columns: u64,
    pub width: u64,
    pub lap: Lap,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Update {
    pub state: u64,
    pub gradient: u64,
    pub squares: u64,
    pub count: u64,
    pub step: Step,
    pub lap: Lap,
}
