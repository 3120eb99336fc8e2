//! Cuts a matrix of results into tiles, each of which owns its part of the memory.

use std::ops::Range;

/// Cuts a range into pieces of this length.
pub fn ranges(whole: Range<usize>, length: usize) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
    let end = whole.end;
    whole.step_by(length).map(move |start| start..end.min(start + length))
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub rows: usize,
    pub columns: usize,
    /// Only what lies below the diagonal is stored.
    pub is_triangle: bool,
}

pub struct Tile<'a, T> {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    /// One for each column. Those that the diagonal cuts lack their first rows.
    pub parts: Vec<&'a mut [T]>,
}

impl Layout {
    pub fn rectangle(rows: usize, columns: usize) -> Self {
        Self { rows, columns, is_triangle: false }
    }

    pub fn triangle(rows: usize) -> Self {
        Self { rows, columns: rows.saturating_sub(1), is_triangle: true }
    }

    /// The values that are stored.
    pub fn count(&self) -> usize {
        (self.rows * self.columns) >> u8::from(self.is_triangle)
    }

    fn first_row(&self, column: usize) -> usize {
        if self.is_triangle { column + 1 } else { 0 }
    }

    /// Band after band of columns, and down each.
    pub fn tiles<T>(self, mut out: &mut [T], height: usize, width: usize) -> impl Iterator<Item = Tile<'_, T>> {
        assert_eq!(out.len(), self.count());
        let most = self.rows.div_ceil(height) * self.columns.div_ceil(width);
        let down = move |columns: Range<usize>| {
            let whole = |column| out.split_off_mut(..self.rows - self.first_row(column)).expect("it was counted");
            let mut rests: Vec<&mut [T]> = columns.clone().map(whole).collect();
            ranges(self.first_row(columns.start)..self.rows, height).map(move |rows| {
                let below = self.rows - rows.end;
                let parts = rests.iter_mut().filter_map(|rest| rest.split_off_mut(..rest.len().saturating_sub(below)));
                Tile { rows, columns: columns.clone(), parts: parts.collect() }
            })
        };
        // The bound tells an executor how many threads it can use.
        ranges(0..self.columns, width).flat_map(down).take(most)
    }
}
