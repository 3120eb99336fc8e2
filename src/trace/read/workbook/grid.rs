//! Writes the cells of a sheet as text, with tabs between them and a line for each row.

use std::collections::{BTreeMap, HashMap};

use calamine::{Data, Dimensions};
use jiff::SignedDuration;
use jiff::civil::{Time, date};

use super::archive::{damaged, too_large};
use crate::error::{Result, Status};
use crate::trace::read::cell::{Decimal, is_number};
use crate::trace::read::limits::{MAX_BYTES, MAX_COLUMNS};

const MAX_ROWS: u32 = 1 << 20;
/// How many cells may be waiting for the text of the merged cell that covers them.
const MAX_COVERED: usize = 1 << 20;

/// A row and a column, from 0.
type Position = (u32, u32);

pub struct Grid<'a> {
    file_name: &'a str,
    /// Whether the workbook counts its days from 1904, and not from 1900.
    is_from_1904: bool,
    /// The last cell of each merged range, by its first.
    merged: HashMap<Position, Position>,
    /// A merged cell's text is repeated in each cell that it covers.
    covered: BTreeMap<Position, std::rc::Rc<str>>,
    text: String,
    at: Position,
}

impl<'a> Grid<'a> {
    pub fn new(file_name: &'a str, merged: &[Dimensions], is_from_1904: bool) -> Self {
        let merged = merged.iter().map(|range| (range.start, range.end)).collect();
        Self { file_name, is_from_1904, merged, covered: BTreeMap::new(), text: String::new(), at: (0, 0) }
    }

    /// Cells must come in the order of reading.
    pub fn add(&mut self, position: Position, value: &Data) -> Result<()> {
        let Some(cell) = self.cell_text(value) else { return Ok(()) };
        self.write_covered(position)?;
        self.covered.remove(&position);
        self.write(position, &cell)?;
        // A merged number stays one measurement.
        if let Some(last) = self.merged.get(&position).filter(|_| !is_number(&cell)) {
            let columns = position.1..=last.1.min(MAX_COLUMNS as u32 - 1).max(position.1);
            let cells = (position.0..=last.0.min(MAX_ROWS - 1))
                .flat_map(|row| columns.clone().map(move |column| (row, column)));
            let (text, capacity) = (std::rc::Rc::<str>::from(cell), MAX_COVERED - self.covered.len());
            self.covered.extend(cells.skip(1).take(capacity).map(|position| (position, text.clone())));
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<String> {
        self.write_covered((self.at.0 + 1, 0))?;
        Ok(self.text)
    }

    fn write_covered(&mut self, before: Position) -> Result<()> {
        while let Some(entry) = self.covered.first_entry().filter(|entry| *entry.key() < before) {
            let (position, text) = entry.remove_entry();
            self.write(position, &text)?;
        }
        Ok(())
    }

    fn write(&mut self, (row, column): Position, cell: &str) -> Result<()> {
        if row >= MAX_ROWS || column as usize >= MAX_COLUMNS {
            let got = format!("a cell in row {}, column {}", u64::from(row) + 1, u64::from(column) + 1);
            let expected = format!("at most {MAX_ROWS} rows of {MAX_COLUMNS} columns");
            return Err(Status::TooLarge.expected(self.file_name, expected, got));
        } else if (row, column) <= self.at && !self.text.is_empty() {
            return Err(damaged(self.file_name, "its cells are out of order"));
        }
        self.text.extend((self.at.0..row).map(|_| '\n'));
        self.text.extend((if row == self.at.0 { self.at.1 } else { 0 }..column).map(|_| '\t'));
        self.at = (row, column);
        self.text.push_str(cell);
        if self.text.len() as u64 > MAX_BYTES {
            return Err(too_large(self.file_name, "as text", MAX_BYTES));
        }
        Ok(())
    }

    fn cell_text(&self, value: &Data) -> Option<String> {
        let plain = |words: &str| words.replace(['\t', '\n', '\r', '"'], " ");
        Some(match value {
            Data::Empty => return None,
            Data::Int(number) => number.to_string(),
            Data::Float(number) => number_text(*number),
            Data::Bool(truth) => u8::from(*truth).to_string(),
            Data::String(words) | Data::DateTimeIso(words) => plain(words),
            Data::DurationIso(words) => words.parse().map_or_else(|_| plain(words), clock_text),
            Data::DateTime(days) => self.date_text(days.as_f64(), days.is_duration()).unwrap_or_else(|| "#NUM!".into()),
            Data::Error(_) => "NaN".into(),
        })
    }

    /// A workbook stores a date or a time as a number of days. A time that has passed midnight is not a date in 1900.
    fn date_text(&self, days: f64, is_duration: bool) -> Option<String> {
        let is_date = !is_duration && days >= 1000.0;
        // A date of our century is stored to within about a microsecond, so it is rounded to 10.
        let microseconds = if is_date { (days * 864e7).round() * 10.0 } else { (days * 864e8).round() };
        let elapsed = SignedDuration::from_micros(microseconds as i64);
        let epoch = if self.is_from_1904 { date(1904, 1, 1) } else { date(1899, 12, 30) };
        match is_date {
            true => {
                epoch.at(0, 0, 0, 0).checked_add(elapsed).ok().map(|moment| match moment.time() == Time::midnight() {
                    true => moment.date().to_string(),
                    false => format!("{} {}", moment.date(), moment.time()),
                })
            }
            false => Some(clock_text(elapsed)),
        }
    }
}

/// The point in 1.234 could be taken for a mark that groups thousands, and the one in 1.2340 cannot.
fn number_text(number: f64) -> String {
    let text = format!("{number:?}");
    match text.strip_suffix(".0") {
        Some(whole) => whole.into(),
        None if Decimal::Comma.number(&text).is_some() && text.contains('.') => text + "0",
        None => text,
    }
}

fn clock_text(time: SignedDuration) -> String {
    let sign = if time.is_negative() { "-" } else { "" };
    let (seconds, nanoseconds) = (time.as_secs().unsigned_abs(), time.subsec_nanos().unsigned_abs());
    let text = format!("{sign}{}:{:02}:{:02}.{nanoseconds:09}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    text.trim_end_matches('0').trim_end_matches('.').into()
}
