//! One line of a file, seen as a possible row of times or as a trace.

use std::ops::Range;

use crate::trace::read::cell::{Decimal, is_missing, is_number};
use crate::trace::read::dialect::Delimiter;
use crate::trace::read::settings;
use crate::trace::read::stamp::is_stamp;
use crate::trace::{TimeUnit, title};

/// So many numbers in a row that only increase are taken for times, even if their steps differ.
pub const LONG_RUN: usize = 8;

/// A line as its leading cells, such as a name, and the run of like cells that follows them.
pub struct Row<'a> {
    pub line: usize,
    pub cells: Vec<&'a str>,
    pub run: Range<usize>,
    /// The text before and after the number in each cell of the run, as in `y -5` or `20 ms`.
    pub prefix: &'a str,
    pub suffix: &'a str,
    /// A title such as `Time (ms)` that stands over the whole run, and its line.
    pub title_above: Option<(usize, &'a str)>,
}

impl<'a> Row<'a> {
    pub fn new((line, text): (usize, &'a str), delimiter: Delimiter) -> Self {
        let mut cells: Vec<&str> = delimiter.values(text).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        let form = |cell: &&'a str| {
            let is_time = cell.contains(':') || is_stamp(cell);
            split_number(cell).map(|(prefix, _, suffix)| (prefix, suffix, is_time))
        };
        let (mut row, mut start) =
            (Self { line, cells: Vec::new(), run: 0..0, prefix: "", suffix: "", title_above: None }, 0);
        for alike in cells.iter().map(form).collect::<Vec<_>>().chunk_by(|a, b| a == b) {
            if let Some((prefix, suffix, _)) = alike[0].filter(|_| alike.len() > row.run.len()) {
                (row.run, row.prefix, row.suffix) = (start..start + alike.len(), prefix, suffix);
            }
            start += alike.len();
        }
        Self { cells, ..row }
    }

    /// Takes the title from the line above, if that has one title of time over the run and nothing else there.
    pub fn under(self, above: Option<(usize, &'a str)>, delimiter: Delimiter) -> Self {
        let title_above = above.filter(|_| self.is_plain() && self.titles_names()).and_then(|(line, text)| {
            let mut cells = delimiter.cells(text).skip(self.run.start);
            let title = cells.next().filter(|cell| title::is_axis(cell))?;
            cells.all(|cell| cell.is_empty() || cell == title).then_some((line, title))
        });
        Self {
            title_above: title_above
                .filter(|_| is_even(&self.numbers()) || self.run.len() >= LONG_RUN && increases(&self.numbers())),
            ..self
        }
    }

    pub fn lead(&self) -> &[&'a str] {
        &self.cells[..self.run.start]
    }

    pub fn name(&self) -> String {
        joined(self.lead())
    }

    /// Whether the cells of the run have no text around their numbers.
    pub fn is_plain(&self) -> bool {
        self.prefix.is_empty() && self.suffix.is_empty()
    }

    pub fn numerals(&self) -> impl Iterator<Item = &'a str> {
        self.cells[self.run.clone()].iter().filter_map(|cell| split_number(cell)).map(|(_, numeral, _)| numeral)
    }

    pub fn numbers(&self) -> Vec<f64> {
        self.numerals().map(rough_number).collect()
    }

    /// The title that the run would have as a column of times or of pCa, if the row states one.
    pub fn axis_title(&self) -> Option<String> {
        let (name, prefix) = (self.name(), self.prefix.trim_end_matches([' ', '=', '_', ':']));
        if let Some((_, title)) = self.title_above {
            Some(title.into())
        } else if TimeUnit::look_up(self.suffix).is_some() {
            Some(title::with_unit("Time", self.suffix))
        } else if self.is_plain() {
            let titled = self.lead().iter().position(|cell| title::is_axis(cell)).map(|at| joined(&self.lead()[at..]));
            titled.or_else(|| self.numerals().take(1).any(is_stamp).then(|| "Time".into()))
        } else if self.suffix.is_empty() && title::is_axis(prefix) {
            Some(if title::time_unit(&name).is_some() { name } else { prefix.into() })
        } else {
            None
        }
    }

    /// Whether every leading cell that has text is a title such as `Cell` or `Genotype`, under which names would stand.
    pub fn titles_names(&self) -> bool {
        let is_title = |cell: &&str| title::is_identifier(cell) || title::is_counter(cell);
        !self.lead().is_empty() && self.lead().iter().all(|cell| cell.is_empty() || is_title(cell))
    }

    /// Whether a leading cell is a title such as `Mouse`, under which numbers are names and not times.
    pub fn titles_identifiers(&self) -> bool {
        self.lead().iter().any(|cell| title::is_identifier(cell) && !title::is_counter(cell))
    }

    /// Two units, if the row heads traces with times such as `30 min` and `1 h`.
    pub fn mixed_units(&self) -> Option<[&'a str; 2]> {
        let unit_of = |cell: &&'a str| {
            let (prefix, _, suffix) = split_number(cell)?;
            TimeUnit::look_up(suffix).filter(|_| prefix.is_empty()).map(|unit| (suffix, unit))
        };
        let units: Vec<_> = self.cells.iter().rev().map_while(unit_of).collect();
        let lead = &self.cells[..self.cells.len() - units.len()];
        let is_heading = units.len() >= 3 && lead.iter().all(|cell| cell.is_empty() || title::is_identifier(cell));
        units.iter().find(|(_, unit)| is_heading && *unit != units[0].1).map(|(other, _)| [*other, units[0].0])
    }

    /// The leading cell that is titled as a sample rate.
    pub fn rate_column(&self) -> Option<usize> {
        self.lead().iter().position(|title| settings::rate_scale(title).is_some())
    }

    /// Whether the run numbers the samples, as `Frame 1`, `Frame 2` and so on do.
    pub fn counts_samples(&self) -> bool {
        let word = self.prefix.trim_end_matches([' ', '_']);
        let is_counter =
            title::is_counter(word) || self.is_plain() && self.lead().iter().any(|cell| title::is_counter(cell));
        is_even(&self.numbers()) && (is_counter || !self.is_plain() || self.rate_column().is_some())
    }
}

pub fn joined(cells: &[&str]) -> String {
    cells.iter().filter(|cell| !cell.is_empty()).copied().collect::<Vec<_>>().join(" ")
}

/// The text before a number, the number, and the text after it without its brackets.
fn split_number(cell: &str) -> Option<(&str, &str, &str)> {
    if is_number(cell) || is_stamp(cell) {
        return Some(("", cell, ""));
    }
    let first_digit = cell.find(|letter: char| letter.is_ascii_digit())?;
    let start = cell[..first_digit].strip_suffix('-').filter(|before| !before.ends_with(char::is_alphabetic));
    let (prefix, rest) = cell.split_at(start.map_or(first_digit, str::len));
    let (numeral, suffix) = rest.split_at(rest.rfind(|letter: char| letter.is_ascii_digit())? + 1);
    is_number(numeral).then(|| (prefix, numeral, suffix.trim_matches([' ', '_', '(', ')', '[', ']'])))
}

/// Good enough to tell a layout by, before the decimal mark is known.
pub fn rough_number(cell: &str) -> f64 {
    let cell = cell.replace(',', ".");
    Decimal::Point.number(&cell).or_else(|| Decimal::Point.clock(&cell)).unwrap_or(f64::NAN)
}

pub fn increases(numbers: &[f64]) -> bool {
    numbers.is_sorted_by(|a, b| a < b)
}

/// Whether at least three numbers rise in steps that are equal but for rounding.
pub fn is_even(numbers: &[f64]) -> bool {
    let [first, _, .., last] = numbers else { return false };
    let step = (last - first) / (numbers.len() - 1) as f64;
    step > 0.0 && numbers.windows(2).all(|pair| (pair[1] - pair[0] - step).abs() <= 0.2 * step)
}

/// Whether a cell could name a trace. `20 ms` is a time instead, though `2h` may be a well.
pub fn is_name(cell: &str) -> bool {
    !is_missing(cell) && !is_number(cell) && !is_stamp(cell) && TimeUnit::written(cell).is_none_or(|_| cell.len() <= 2)
}
