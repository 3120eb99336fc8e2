//! Rewrites each row of a matrix by itself, in double precision.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::array::{Layout, Matrix, Points, Real};
use crate::backend::cpu::{Executor, try_zeroed};
use crate::error::Result;

/// `rewrite` gets a row's number and values, and fills `columns` new ones. A value costs about `seconds`.
pub fn map_rows<T: Real>(
    x: Matrix<T>,
    columns: usize,
    seconds: f64,
    executor: Executor,
    rewrite: impl Fn(usize, &[f64], &mut [f64]) + Sync,
) -> Result<Points<'static, T>> {
    let mut values = try_zeroed("A prepared copy of the points", x.rows * columns)?;
    let height = (16384 / columns.max(1)).clamp(16, 1024);
    let tiles = Layout::rectangle(x.rows, columns).tiles(&mut values, height, columns.max(1));
    executor.each_with(seconds * x.values.len() as f64, tiles, |(), mut tile, stop| {
        let (mut old, mut new) = (vec![0.0; x.columns], vec![0.0; columns]);
        for (place, row) in tile.rows.enumerate() {
            old.iter_mut().zip(x.row(row)).for_each(|(wide, value)| *wide = value.wide());
            rewrite(row, &old, &mut new);
            tile.parts.iter_mut().zip(&new).for_each(|(part, &value)| part[place] = T::of(value));
            if columns > 1024 {
                stop()?;
            }
        }
        Ok(())
    })?;
    Ok(Points::owning(values, x.rows, columns))
}

#[derive(Clone, Copy, PartialEq)]
pub enum RowForm {
    Unit,
    CentredUnit,
    /// The ranks within the row, centred.
    Ranked,
}

impl RowForm {
    /// What a row is that has no such form.
    pub fn fault(self) -> &'static str {
        if self == Self::Unit { "all zeros" } else { "constant" }
    }
}

/// Ties share their mean rank.
fn rank(row: &[f64], ranks: &mut [f64]) {
    let mut order: Vec<usize> = (0..row.len()).collect();
    order.sort_unstable_by(|&a, &b| row[a].total_cmp(&row[b]));
    let mut below = 0;
    for ties in order.chunk_by(|&a, &b| row[a] == row[b]) {
        ties.iter().for_each(|&column| ranks[column] = below as f64 + ties.len() as f64 / 2.0);
        below += ties.len();
    }
}

/// The first value goes first, so that a large offset costs no digits and a constant row gives exact zeros.
fn centre(row: &mut [f64]) {
    let first = row[0];
    let mean = row.iter().map(|value| value - first).sum::<f64>() / row.len() as f64;
    row.iter_mut().for_each(|value| *value = (*value - first) - mean);
}

/// False for a row of zeros, which becomes NaN.
fn to_unit_length(row: &mut [f64]) -> bool {
    let is_zero = row.iter().all(|&value| value == 0.0);
    let largest = row.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
    row.iter_mut().for_each(|value| *value /= largest);
    let factor = row.iter().map(|value| value * value).sum::<f64>().sqrt().recip();
    row.iter_mut().for_each(|value| *value *= factor);
    !is_zero
}

/// Rows of unit length, and the first row that has no direction. Those are NaN, as are rows that hold one.
pub fn directions<T: Real>(
    x: Matrix<T>,
    form: RowForm,
    executor: Executor,
) -> Result<(Points<'static, T>, Option<usize>)> {
    let first_without = AtomicUsize::new(usize::MAX);
    let seconds = if form == RowForm::Ranked { 30e-9 } else { 4e-9 };
    let points = map_rows(x, x.columns, seconds, executor, |row, old, new| {
        if form == RowForm::Ranked && !old.iter().any(|value| value.is_nan()) {
            rank(old, new);
        } else {
            new.copy_from_slice(old);
        }
        if form != RowForm::Unit {
            centre(new);
        }
        if !to_unit_length(new) {
            first_without.fetch_min(row, Ordering::Relaxed);
        }
    })?;
    Ok((points, Some(first_without.into_inner()).filter(|&row| row != usize::MAX)))
}
