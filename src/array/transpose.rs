//! The transpose of a matrix that is stored column after column. It also turns rows that lie end to end into columns.

use bytemuck::Pod;

use crate::backend::cpu::{Executor, try_zeroed};
use crate::error::Result;

/// Writes the transpose of a matrix whose columns have the length `rows`.
pub fn transpose<T: Copy>(values: &[T], rows: usize, result: &mut [T]) {
    assert_eq!(values.len(), result.len());
    if rows <= 1 || rows >= values.len() {
        return result.copy_from_slice(values);
    }
    let (columns, mut first) = (values.len() / rows, 0);
    while first < columns {
        // Sixteen columns at a time fill whole cache lines of the result.
        first += match columns - first {
            16.. => transpose_band::<T, 16>(values, rows, first, result),
            4.. => transpose_band::<T, 4>(values, rows, first, result),
            2.. => transpose_band::<T, 2>(values, rows, first, result),
            _ => transpose_band::<T, 1>(values, rows, first, result),
        };
    }
}

/// Moves `WIDTH` columns from `first` on, and returns that count. As a constant it lets the inner loop unroll.
fn transpose_band<T: Copy, const WIDTH: usize>(values: &[T], rows: usize, first: usize, result: &mut [T]) -> usize {
    let band: [&[T]; WIDTH] = std::array::from_fn(|at| &values[(first + at) * rows..][..rows]);
    let columns = values.len() / rows;
    for row in 0..rows {
        for (slot, column) in result[row * columns + first..][..WIDTH].iter_mut().zip(&band) {
            *slot = column[row];
        }
    }
    WIDTH
}

/// The same on threads, where that is worth waking them.
pub fn transpose_on<T: Copy + Send + Sync>(
    executor: &Executor,
    values: &[T],
    rows: usize,
    result: &mut [T],
) -> Result<()> {
    const SECONDS_A_VALUE: f64 = 1e-9;
    /// A task has at least so many values, and so many columns.
    const LEAST: [usize; 2] = [1 << 18, 256];
    let (columns, width) = (values.len() / rows.max(1), (LEAST[0] / rows.max(1)).max(LEAST[1]));
    if columns < 4 * width {
        transpose(values, rows, result);
        return Ok(());
    }
    let mut tasks: Vec<(&[T], Vec<&mut [T]>)> = values.chunks(width * rows).map(|band| (band, Vec::new())).collect();
    for line in result.chunks_mut(columns) {
        tasks.iter_mut().zip(line.chunks_mut(width)).for_each(|((_, lines), part)| lines.push(part));
    }
    executor.each(SECONDS_A_VALUE * values.len() as f64, tasks.into_iter(), |(band, mut lines)| {
        for (first, some) in (0..).step_by(32).zip(band.chunks(32 * rows)) {
            for (row, line) in lines.iter_mut().enumerate() {
                line[first..].iter_mut().zip(some[row..].iter().step_by(rows)).for_each(|(slot, &value)| *slot = value);
            }
        }
    })
}

/// The same into new memory.
pub fn transposed<T: Pod>(values: &[T], rows: usize) -> Result<Vec<T>> {
    let mut result = try_zeroed("The result", values.len())?;
    transpose(values, rows, &mut result);
    Ok(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_value_moves_to_its_mirrored_place() {
        for (rows, columns) in (0..40).flat_map(|rows| (0..40).map(move |columns| (rows, columns))) {
            let values: Vec<usize> = (0..rows * columns).collect();
            let expected = (0..rows).flat_map(|row| (0..columns).map(move |column| column * rows + row));
            assert_eq!(transposed(&values, rows).unwrap(), expected.collect::<Vec<_>>(), "{rows}x{columns}");
        }
    }

    #[test]
    fn threads_give_the_same() {
        let executor = Executor::new(&Default::default(), crate::backend::NEVER).unwrap();
        for (rows, columns) in [(1, 1_100_001), (62, 17_003), (1500, 1030)] {
            let (values, mut result) = (Vec::from_iter(0..rows * columns), vec![0; rows * columns]);
            transpose_on(&executor, &values, rows, &mut result).unwrap();
            assert!(result == transposed(&values, rows).unwrap(), "{rows}x{columns}");
        }
    }
}
