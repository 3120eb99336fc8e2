//! Each cluster's sums, as integers. They are exact in any order, so threads and back ends agree to the bit, and an
//! iteration need only add and subtract the points that moved. kernels/kmeans has the twin.

use bytemuck::{Pod, Zeroable};

/// A value is cut into this many integers. They reach at least 93 bits below a column's largest value.
pub const LIMBS: usize = 3;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Column {
    /// A power of two that brings the values below `limb`.
    pub scale: f64,
    /// A centroid that moves no more has not shifted.
    pub tolerance: f64,
}

#[derive(Clone, Default)]
pub struct Scaling {
    pub columns: Vec<Column>,
    /// A unit of one limb in units of the next.
    pub limb: f64,
}

/// The power of two that brings `size` to between a half and all of 2^`bits`, as far as a double reaches.
pub fn scale_for(size: f64, bits: i32) -> f64 {
    let exponent = (size.to_bits() >> 52) as i32 - 1022;
    f64::from_bits((((bits - exponent).min(1000) + 1023) as u64) << 52)
}

/// The nearest integer to a value of at most 2^50, and what is left. The sum rounds it into the low bits.
#[inline(always)]
pub fn cut(value: f64) -> (i64, f64) {
    const SHIFT: f64 = (3u64 << 51) as f64;
    let shifted = value + SHIFT;
    (shifted.to_bits().wrapping_sub(SHIFT.to_bits()) as i64, value - (shifted - SHIFT))
}

impl Scaling {
    /// `ends` has each column's least and greatest value.
    pub fn new(ends: &[[f64; 2]], rows: usize, tolerance: f64) -> Self {
        let bits = (62 - rows.next_power_of_two().ilog2()).min(50);
        let column = |&[low, high]: &[f64; 2]| Column {
            scale: scale_for(low.abs().max(high.abs()), bits as i32),
            tolerance: tolerance * (high - low),
        };
        Self { columns: ends.iter().map(column).collect(), limb: (1u64 << bits) as f64 }
    }

    pub fn mean(&self, [whole, second, third]: [i64; LIMBS], column: usize, count: i64) -> f64 {
        let fraction = (second as f64 + third as f64 / self.limb) / self.limb;
        ((whole / count) as f64 + ((whole % count) as f64 + fraction) / count as f64) / self.columns[column].scale
    }
}
