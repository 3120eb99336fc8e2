//! Splits delimited text into columns of numbers, under an optional header.

use std::borrow::Cow;

use crate::error::{Error, Result, Status};

const MAX_COLUMNS: usize = 10_000;
const MAX_VALUES: usize = 1 << 26;

pub struct Table {
    /// A title for each column, or none.
    pub header: Vec<String>,
    /// At least two, of at least one row. An empty cell is NaN.
    pub columns: Vec<Vec<f64>>,
    /// The file's line for each row, counted from 1.
    pub lines: Vec<usize>,
}

impl Table {
    pub fn parse(bytes: &[u8], name: &str) -> Result<Self> {
        if bytes.iter().take(1024).any(|&byte| byte == 0) {
            return Err(Status::TraceFormat.expected(
                name,
                "plain text in UTF-8",
                "a binary or UTF-16 file; save it as CSV",
            ));
        }
        // What is not UTF-8 is taken as Latin-1, where dropping the micro sign would leave seconds.
        let text = str::from_utf8(bytes).map_or_else(|_| bytes.iter().copied().map(char::from).collect(), Cow::from);
        let text = text.trim_start_matches('\u{feff}');
        let line_end = if text.contains('\n') { '\n' } else { '\r' };
        let lines = (1..).zip(text.split(line_end)).filter(|(_, line)| !line.trim().is_empty());
        // The second line is data, whether or not the first is a header.
        let sample = lines.clone().take(2).last().map_or("", |(_, line)| line);
        let mut splitter = Splitter::for_line(sample);

        let mut table = Self { header: Vec::new(), columns: Vec::new(), lines: Vec::new() };
        for (number, line) in lines {
            let place = || format!("Line {number} of {name}");
            let cells = splitter.split(line.trim_end_matches('\r'));
            if table.columns.is_empty() {
                if !(2..=MAX_COLUMNS).contains(&cells.len()) {
                    let expected = format!("a time and its values, in 2 to {MAX_COLUMNS} columns");
                    return Err(Status::TraceFormat.expected(place(), expected, quoted(line)));
                }
                table.columns.resize(cells.len(), Vec::new());
                // A first row that starts with a digit is damaged data, not a header.
                let starts_like_data = cells[0].starts_with(|c: char| c.is_ascii_digit() || "+-.\u{2212}".contains(c));
                if !starts_like_data && cells.iter().any(|cell| number_in(cell).is_none()) {
                    table.header = cells.to_vec();
                    continue;
                }
            }
            if cells.iter().all(String::is_empty) {
                continue;
            }
            if cells.get(table.columns.len()..).is_none_or(|extra| !extra.iter().all(String::is_empty)) {
                return Err(Status::TraceFormat.expected(
                    place(),
                    format!("{} columns like the first", table.columns.len()),
                    cells.len(),
                ));
            }
            if (table.lines.len() + 1) * cells.len() > MAX_VALUES {
                return Err(Status::TooLarge.expected(name, format!("at most {MAX_VALUES} values"), "more"));
            }
            for (index, (column, cell)) in table.columns.iter_mut().zip(cells).enumerate() {
                column.push(number_in(cell).ok_or_else(|| not_a_number(cell, index + 1, number, name))?);
            }
            table.lines.push(number);
        }
        if table.lines.is_empty() {
            return Err(Status::TraceFormat.expected(name, "rows of numbers", "none"));
        }
        table.drop_empty_last_columns();
        Ok(table)
    }

    /// A delimiter at the end of each line makes them.
    fn drop_empty_last_columns(&mut self) {
        while let [_, _, .., last] = self.columns.as_slice()
            && last.iter().all(|value| value.is_nan())
            && self.header.last().is_none_or(String::is_empty)
        {
            self.columns.pop();
            self.header.pop();
        }
    }
}

fn number_in(cell: &str) -> Option<f64> {
    if cell.is_empty() { Some(f64::NAN) } else { cell.parse().ok().filter(|value: &f64| !value.is_infinite()) }
}

fn not_a_number(cell: &str, column: usize, line: usize, name: &str) -> Error {
    let expected = if cell.contains(',') { "a number with a decimal point" } else { "a finite number" };
    Status::TraceFormat.expected(format!("Column {column} on line {line} of {name}"), expected, quoted(cell))
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.trim().chars().take(40).collect::<String>().escape_debug())
}

/// Cuts one line into trimmed cells, and stops past `MAX_COLUMNS`.
struct Splitter {
    /// `None` means runs of spaces.
    delimiter: Option<u8>,
    cells: Vec<String>,
}

impl Splitter {
    fn for_line(sample: &str) -> Self {
        // A tab at the end separates an empty cell only if nothing else separates.
        let among = |text: &str| [b'\t', b';', b','].into_iter().find(|mark| text.as_bytes().contains(mark));
        let spaced = sample.trim().contains(' ');
        Self { delimiter: among(sample.trim()).or(among(sample).filter(|_| !spaced)), cells: Vec::new() }
    }

    fn split(&mut self, line: &str) -> &[String] {
        self.cells.clear();
        let mut keep = |cells: &mut dyn Iterator<Item = &str>| {
            self.cells.extend(cells.take(MAX_COLUMNS + 1).map(|cell| cell.trim().into()))
        };
        match self.delimiter {
            None => {
                // A unit in brackets belongs to the title before it.
                for word in line.split_whitespace().take(2 * MAX_COLUMNS + 1) {
                    match self.cells.last_mut() {
                        Some(title) if word.starts_with(['(', '[']) => title.extend([" ", word]),
                        _ => self.cells.push(word.into()),
                    }
                }
            }
            // Building a CSV reader costs more than a line does, so only quotes get one.
            Some(delimiter) if !line.contains('"') => keep(&mut line.split(char::from(delimiter))),
            Some(delimiter) => {
                let mut reader =
                    csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).from_reader(line.as_bytes());
                keep(&mut reader.records().next().and_then(|record| record.ok()).unwrap_or_default().iter());
            }
        }
        &self.cells
    }
}
