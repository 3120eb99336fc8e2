//! Matrix products, by the gemm crate, on the calling thread.

use gemm_common::Parallelism;

use crate::array::{Real, ranges};
use crate::backend::cpu::Stop;
use crate::error::Result;

/// The sizes, and then the result, the left and the right matrix, each with its strides between columns and rows.
type Gemm<T> = unsafe fn(
    usize,
    usize,
    usize,
    *mut T,
    isize,
    isize,
    bool,
    *const T,
    isize,
    isize,
    *const T,
    isize,
    isize,
    T,
    T,
    bool,
    bool,
    bool,
    Parallelism,
);

pub trait Multiplied: Real {
    fn gemm() -> Gemm<Self>;
}

impl Multiplied for f32 {
    fn gemm() -> Gemm<Self> {
        gemm_f32::gemm::f32::get_gemm_fn()
    }
}

impl Multiplied for f64 {
    fn gemm() -> Gemm<Self> {
        gemm_f64::gemm::f64::get_gemm_fn()
    }
}

#[derive(Clone, Copy)]
pub struct View<'a, T> {
    values: &'a [T],
    /// These are for rows and then columns.
    pub sizes: [usize; 2],
    strides: [usize; 2],
}

impl<'a, T> View<'a, T> {
    /// Rows that lie `stride` apart.
    pub fn spaced(values: &'a [T], sizes: [usize; 2], stride: usize) -> Self {
        assert!(sizes[0] > 0 && sizes[1] > 0 && (sizes[0] - 1) * stride + sizes[1] <= values.len());
        Self { values, sizes, strides: [stride, 1] }
    }

    pub fn new(values: &'a [T], sizes: [usize; 2]) -> Self {
        Self::spaced(values, sizes, sizes[1])
    }

    pub fn turned(self) -> Self {
        Self { values: self.values, sizes: [self.sizes[1], self.sizes[0]], strides: [self.strides[1], self.strides[0]] }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Set,
    Add,
}

/// The rows of `out` lie `stride` apart. It is fastest where the rows of `b` lie together.
pub fn multiply<T: Multiplied>(
    (out, stride): (&mut [T], usize),
    effect: Effect,
    a: View<T>,
    b: View<T>,
    stop: Stop,
) -> Result<()> {
    // Of one call, so that an interrupt need not wait long.
    const MOST_TERMS: usize = 1 << 30;
    // A shallow product is bound by writing its result, perhaps into fresh pages.
    const TERMS_A_WRITE: usize = 256;
    const MOST_DEPTH: usize = 1 << 12;
    let ([rows, depth], columns) = (a.sizes, b.sizes[1]);
    assert!(b.sizes[0] == depth && columns <= stride && (rows - 1) * stride + columns <= out.len());
    let [a_row, a_column, b_row, b_column] =
        [a.strides[0], a.strides[1], b.strides[0], b.strides[1]].map(|s| s as isize);
    for depths in ranges(0..depth, MOST_DEPTH) {
        let adds = effect == Effect::Add || depths.start > 0;
        for rows in ranges(0..rows, (MOST_TERMS / (columns * depths.len().max(TERMS_A_WRITE))).max(1)) {
            stop()?;
            let out = out[rows.start * stride..].as_mut_ptr();
            let a = a.values[rows.start * a.strides[0] + depths.start * a.strides[1]..].as_ptr();
            let b = b.values[depths.start * b.strides[0]..].as_ptr();
            // SAFETY: all three lie within their slices, as asserted here and in `View`. The crate is column-major, so
            // it gets the transposes.
            unsafe {
                T::gemm()(
                    columns,
                    rows.len(),
                    depths.len(),
                    out,
                    stride as isize,
                    1,
                    adds,
                    b,
                    b_row,
                    b_column,
                    a,
                    a_row,
                    a_column,
                    T::ONE,
                    T::ONE,
                    false,
                    false,
                    false,
                    Parallelism::None,
                );
            }
        }
    }
    Ok(())
}
