//! One column of a file: its titles, its numbers and its text.

use std::borrow::Cow;

use super::cell::{Decimal, is_missing};
use super::stamp;
use crate::error::exact;

#[derive(Clone, Default)]
pub struct Cells {
    /// The column's own title, with its unit. It is empty without a header.
    pub title: String,
    /// The titles above that one, from the top, which it may share with its neighbours.
    pub groups: Vec<String>,
    /// NaN where a cell is missing or is text. A time such as `0:01:02.5` is in seconds.
    pub values: Vec<f64>,
    /// The cells that are not plain numbers, end to end.
    text: String,
    /// The row of each of those, and where it ends in `text`.
    ends: Vec<(u32, u32)>,
}

impl Cells {
    pub fn of_numbers(title: String, values: Vec<f64>) -> Self {
        Self { title, values, ..Self::default() }
    }

    /// Adds a row. A number may have any of these decimal marks.
    pub fn push(&mut self, cell: &str, marks: &[Decimal]) {
        let number = marks.iter().find_map(|mark| mark.number(cell));
        // A label such as `none` or `NA` is missing only among numbers.
        let is_text = number.is_none() && !cell.is_empty();
        let value = number.or_else(|| marks.iter().find_map(|mark| mark.clock(cell)));
        self.push_parts(value.unwrap_or(f64::NAN), is_text.then_some(cell));
    }

    fn push_parts(&mut self, value: f64, text: Option<&str>) {
        if let Some(text) = text {
            self.text.push_str(text);
            // The limits on a file's size keep both numbers below 2^32.
            self.ends.push((self.values.len() as u32, self.text.len() as u32));
        }
        self.values.push(value);
    }

    /// A copy with only these rows.
    pub fn with_rows(&self, rows: &[usize]) -> Self {
        let mut copy = Self { title: self.title.clone(), groups: self.groups.clone(), ..Self::default() };
        rows.iter().for_each(|&row| copy.push_parts(self.values[row], self.text_in(row)));
        copy
    }

    /// All its titles, which tell it from the other columns.
    pub fn name(&self) -> String {
        let parts = self.groups.iter().chain([&self.title]).filter(|part| !part.is_empty());
        parts.map(String::as_str).collect::<Vec<_>>().join(" ")
    }

    fn text_at(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before].1);
        &self.text[start as usize..self.ends[index].1 as usize]
    }

    fn text_in(&self, row: usize) -> Option<&str> {
        self.ends.binary_search_by_key(&(row as u32), |(row, _)| *row).ok().map(|index| self.text_at(index))
    }

    /// A cell as text, which is empty for an empty cell.
    pub fn written(&self, row: usize) -> Cow<'_, str> {
        match self.text_in(row) {
            Some(text) => text.into(),
            None if self.values[row].is_nan() => "".into(),
            None => exact(self.values[row]).into(),
        }
    }

    fn texts(&self) -> impl Iterator<Item = (usize, &str)> {
        (0..self.ends.len()).map(|index| (self.ends[index].0 as usize, self.text_at(index)))
    }

    /// The cells that are neither numbers nor missing, with their rows.
    pub fn words(&self) -> impl Iterator<Item = (usize, &str)> {
        self.texts().filter(|(row, text)| self.values[*row].is_nan() && !is_missing(text))
    }

    pub fn numbers(&self) -> impl Iterator<Item = f64> + Clone {
        self.values.iter().copied().filter(|value| !value.is_nan())
    }

    pub fn has_numbers(&self) -> bool {
        self.numbers().next().is_some()
    }

    pub fn has_words(&self) -> bool {
        self.words().next().is_some()
    }

    pub fn is_filled(&self, row: usize) -> bool {
        !self.values[row].is_nan() || self.text_in(row).is_some_and(|text| !is_missing(text))
    }

    /// Whether it has times such as `0:01:02.5`.
    pub fn is_clock(&self) -> bool {
        self.texts().any(|(row, _)| !self.values[row].is_nan())
    }

    /// Whether it holds dates or times of a clock, of any form.
    pub fn is_stamped(&self) -> bool {
        self.is_clock() || self.words().next().is_some_and(|(_, text)| stamp::is_stamp(text))
    }

    pub fn is_dated(&self) -> bool {
        self.words().next().is_some_and(|(_, text)| stamp::is_date(text))
    }

    /// Whether each number is larger than the one before it.
    pub fn increases(&self) -> bool {
        self.numbers().is_sorted_by(|a, b| a < b)
    }

    /// Whether it behaves as time does, allowing for a few restarts, repeats and summaries.
    pub fn mostly_increases(&self) -> bool {
        let steps = || self.numbers().zip(self.numbers().skip(1));
        let (rises, falls) = (steps().filter(|(a, b)| a < b).count(), steps().filter(|(a, b)| a > b).count());
        self.increases() || rises > 0 && rises >= 2 * falls
    }
}
