//! The slowest cosines of a record, which are orthonormal. A fit's errors come mostly from the noise along them.

use nalgebra::{DMatrix, DVector};

use crate::interrupt::check_interrupt;

const MOST: usize = 48;
/// So many rows of the cosines are made at a time.
const ROWS_AT_ONCE: usize = 1024;

pub fn count(length: usize) -> usize {
    length.min(MOST)
}

/// Each stretch of rows, with a row for each cosine's values there. They follow from Chebyshev's recurrence.
fn stretches(length: usize) -> impl Iterator<Item = (usize, DMatrix<f64>)> {
    (0..length).step_by(ROWS_AT_ONCE).map(move |first| {
        let mut values = DMatrix::zeros(count(length), ROWS_AT_ONCE.min(length - first));
        for (row, waves) in values.as_mut_slice().chunks_mut(count(length)).enumerate() {
            let cosine = (std::f64::consts::PI * ((first + row) as f64 + 0.5) / length as f64).cos();
            let size = (2.0 / length as f64).sqrt();
            let (mut before, mut now) = (size * cosine, size);
            for wave in waves.iter_mut() {
                (*wave, before, now) = (now, now, 2.0 * cosine * now - before);
            }
            waves[0] *= std::f64::consts::FRAC_1_SQRT_2;
        }
        (first, values)
    })
}

/// The components of each column.
pub fn parts(columns: &DMatrix<f64>) -> DMatrix<f64> {
    let mut parts = DMatrix::zeros(count(columns.nrows()), columns.ncols());
    for (first, cosines) in stretches(columns.nrows()).filter(|_| !columns.is_empty()) {
        check_interrupt(cosines.len() * columns.ncols());
        parts.gemm(1.0, &cosines, &columns.rows(first, cosines.ncols()), 1.0);
    }
    parts
}

/// What is left of the columns without those components.
pub fn remainder(mut columns: DMatrix<f64>, parts: &DMatrix<f64>) -> DMatrix<f64> {
    for (first, cosines) in stretches(columns.nrows()).filter(|_| !parts.is_empty()) {
        check_interrupt(cosines.len() * parts.ncols());
        columns.rows_mut(first, cosines.ncols()).gemm(-1.0, &cosines.transpose(), parts, 1.0);
    }
    columns
}

/// The frequency of each, as 2 sin(w / 2), in half-waves over the record.
pub fn frequencies(length: usize) -> DVector<f64> {
    let half_turn = std::f64::consts::FRAC_PI_2 / length as f64;
    DVector::from_fn(count(length), |wave, _| (half_turn * wave as f64).sin() / half_turn)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_and_the_remainder_together_keep_a_vectors_length() {
        for length in [9, 2500] {
            let column = DMatrix::from_fn(length, 1, |row, _| ((row * row) % 17) as f64 - 7.0);
            let rest = remainder(column.clone(), &parts(&column));
            assert!(
                (parts(&column).norm().hypot(rest.norm()) - column.norm()).abs() < 1e-8 && parts(&rest).norm() < 1e-8
            );
        }
    }
}
