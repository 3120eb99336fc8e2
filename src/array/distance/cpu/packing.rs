//! Copies points into panels, which the inner loops read in order.

use std::ops::Range;

use crate::array::{Matrix, Real};

/// Some points of a matrix.
pub type Part<'a, T> = (Matrix<'a, T>, Range<usize>);

/// Lays points out as [panel][column][point of the panel]. The last panel is padded with zeros.
#[inline(always)]
pub fn pack<T: Real>((matrix, rows): &Part<T>, columns: Range<usize>, width: usize, packed: &mut [T]) {
    let depth = columns.len();
    for (level, column) in columns.enumerate() {
        let mut runs = matrix.column(column)[rows.clone()].chunks_exact(width);
        let mut at = level * width;
        for run in &mut runs {
            packed[at..][..width].copy_from_slice(run);
            at += depth * width;
        }
        if !runs.remainder().is_empty() {
            let last = &mut packed[at..][..width];
            last.fill(T::ZERO);
            last[..runs.remainder().len()].copy_from_slice(runs.remainder());
        }
    }
}
