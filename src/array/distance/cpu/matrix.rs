//! Shares the tiles of a matrix of distances among threads.

use super::Tiler;
use super::shallow::{self, is_shallow};
use crate::array::distance::rule::{Finish, POWER_ROOT_EFFORT, Rule};
use crate::array::{Layout, Matrix, Real, seconds_a_term};
use crate::backend::cpu::Executor;
use crate::error::Result;

/// A larger result would have left the caches before anyone reads it.
const MOST_CACHED_BYTES: usize = 16 << 20;
/// Of a column. Its ends are plain stores.
const LEAST_STREAMED_BYTES: usize = 8 << 10;

/// For one thread.
pub fn matrix_seconds<T: Real>(rule: Rule, layout: Layout, columns: usize, executor: &Executor) -> f64 {
    const READING_A_BYTE: f64 = 0.2e-9;
    let extra_terms = match rule.finish {
        Finish::Same => 2.0,
        Finish::Root | Finish::Over => 6.0,
        Finish::PowerRoot => POWER_ROOT_EFFORT,
    };
    let pair = (columns as f64 * rule.effort() + extra_terms) * seconds_a_term::<T>(executor);
    let bytes = (layout.rows + layout.columns) * columns * size_of::<T>();
    layout.count() as f64 * pair + bytes as f64 * READING_A_BYTE
}

pub fn fill_matrix<T: Real>(
    x: Matrix<T>,
    y: Matrix<T>,
    rule: Rule,
    layout: Layout,
    out: &mut [T],
    executor: &Executor,
) -> Result<()> {
    // One row lies in memory as one column does, and the lanes are for the rows.
    if layout.rows == 1 && layout.columns > 1 {
        return fill_matrix(y, x, rule, Layout::rectangle(layout.columns, 1), out, executor);
    }
    let seconds = matrix_seconds::<T>(rule, layout, x.columns, executor);
    let height = if is_shallow(rule, x.columns) { shallow::HEIGHT } else { Tiler::<T>::height(x.columns) };
    let bands = (4 * executor.threads_for(seconds) - 3).div_ceil(layout.rows.div_ceil(height));
    // Slow terms get narrow tiles, so that an interrupt need not wait long for one.
    let max_width = if rule.effort() > 50.0 { 32 } else { 512 };
    let width = layout.columns.div_ceil(bands).next_multiple_of(4).min(max_width);
    let instructions = executor.instructions;
    let streams = size_of_val(out) > MOST_CACHED_BYTES && layout.rows * size_of::<T>() >= LEAST_STREAMED_BYTES;
    executor.each_with(seconds, layout.tiles(out, height, width), |tiler: &mut Tiler<T>, mut tile, stop| {
        tiler.streams = streams;
        tiler.fill(instructions, [(x, tile.rows), (y, tile.columns)], rule, &mut tile.parts, stop)
    })
}
