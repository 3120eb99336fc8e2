//! Reads a block's cells into columns of numbers.

use super::blocks::{self, Block, RowTest};
use super::cell::{Decimal, is_missing, is_number, quoted};
use super::dialect::{Delimiter, SAMPLE, find_decimal};
use super::lines::{Lines, Source, comment_in, is_blank};
use super::{MAX_COLUMNS, ReadOptions, header};
use crate::error::{Error, Result, Status, Warning};
use crate::trace::title;

const MAX_VALUES: usize = 1 << 26;

#[derive(Clone, Default)]
pub struct Cells {
    /// Empty without a header.
    pub title: String,
    /// NaN where a cell is missing or is text.
    pub values: Vec<f64>,
    /// The first cell that is text, with its line. It matters only if the column is used.
    pub text: Option<(usize, String)>,
    /// Whether times of a clock were read, as seconds.
    pub is_clock: bool,
}

impl Cells {
    pub fn has_numbers(&self) -> bool {
        self.values.iter().any(|value| !value.is_nan())
    }

    fn push(&mut self, cell: &str, decimal: Decimal, line: usize) {
        let value = decimal.number(cell).or_else(|| decimal.clock(cell).inspect(|_| self.is_clock = true));
        if value.is_none() && self.text.is_none() && !is_missing(cell) {
            self.text = Some((line, cell.chars().take(60).collect()));
        }
        self.values.push(value.unwrap_or(f64::NAN));
    }
}

#[derive(Default)]
pub struct Table {
    /// At least one, of at least one row.
    pub columns: Vec<Cells>,
    /// The file's line for each row.
    pub lines: Vec<usize>,
    /// A blank line or a note among the rows, which may stand for a lost sample.
    pub hole: Option<usize>,
    /// In Hz, if the header states it.
    pub sample_rate: Option<f64>,
    pub sweeps: usize,
    pub warning: Option<Warning>,
}

impl Table {
    /// Any delimited text.
    pub fn read(lines: Lines, options: &ReadOptions, source: &Source) -> Result<Self> {
        let test = RowTest::new(lines, Delimiter::find(lines, options, source)?);
        let is_time = options.sample_rate.is_none() && test.delimiter != Delimiter::Nothing;
        let blocks = blocks::find(lines, test, is_time, source)?;
        let block = blocks::choose(&blocks, options.sweep, source)?;
        test.check_header(blocks[0].header, source)?;
        // R writes its rows' numbers in quotes, under no title.
        let is_from_r = block.data.take(2).zip(["\"1\"", "\"2\""]).all(|((_, line), name)| line.starts_with(name));
        let width = usual_width(block.data, test);
        let titles_of = |block: &Block| {
            let shifted = header::titles(block.header, test.delimiter, width - 1);
            match is_from_r && width > 2 && shifted.len() == width - 1 {
                true => [vec![String::new()], shifted].concat(),
                false => header::titles(block.header, test.delimiter, width),
            }
        };
        let (own, first) = (titles_of(&block), titles_of(&blocks[0]));
        let titles = if own.iter().any(|title| title::is_time(title)) || first.is_empty() { own } else { first };
        let table = Self::fill(block.data, test, titles, options, source)?;
        Ok(Self { sweeps: blocks.len(), sample_rate: header::sample_rate(blocks[0].header), ..table })
    }

    /// The rows in `data`, under these titles.
    pub fn fill(
        data: Lines,
        test: RowTest,
        titles: Vec<String>,
        options: &ReadOptions,
        source: &Source,
    ) -> Result<Self> {
        let delimiter = test.delimiter;
        // Under titles, more commas than they have are decimal commas.
        let is_bound = delimiter == Delimiter::Mark(',') && titles.iter().any(|title| title::is_time(title));
        let width = if is_bound { titles.len() } else { titles.len().max(usual_width(data, test)) };
        if width > MAX_COLUMNS {
            return Err(Status::TooLarge.expected(source, format!("at most {MAX_COLUMNS} columns"), "more"));
        }
        let (lines, most_rows) = (data.filter(|(_, line)| comment_in(line).is_none()), MAX_VALUES / width.max(1));
        let mut rows = lines.clone().filter(|(_, line)| !is_blank(line) && test.is_data(line));
        // Counting lines is cheap, and telling which are data is not.
        if data.count() > most_rows && rows.nth(most_rows).is_some() {
            return Err(Status::TooLarge.expected(source, format!("at most {MAX_VALUES} values"), "more"));
        }
        let decimal = options.decimal.map_or_else(|| find_decimal(data, delimiter, source), Ok)?;
        let mut table = Self { columns: vec![Cells::default(); width], sweeps: 1, ..Self::default() };
        let (mut gaps, mut cells) = (Gaps::default(), Vec::new());
        for (number, line) in lines {
            if is_blank(line) {
                gaps.blank.get_or_insert(number);
            } else if !test.is_data(line) {
                gaps.note(number, line, test, &titles);
            } else {
                gaps.close(source)?;
                cells.clear();
                cells.extend(delimiter.values(line));
                check_width(&cells, width, delimiter, || source.line(number))?;
                cells.resize(width, "");
                table.columns.iter_mut().zip(&cells).for_each(|(column, cell)| column.push(cell, decimal, number));
                table.lines.push(number);
            }
        }
        if table.lines.is_empty() {
            return Err(Status::TraceFormat.expected(source, "a file with rows of numbers", "none"));
        }
        table.columns.iter_mut().zip(titles).for_each(|(column, title)| column.title = title);
        Ok(Self { hole: gaps.hole(table.lines.len()), warning: gaps.warning(source), ..table })
    }

    /// Refuses a column that has text in it. `advice` ends the message.
    pub fn check_numbers(&self, column: usize, advice: &str, source: &Source) -> Result<()> {
        let Some((line, cell)) = &self.columns[column].text else { return Ok(()) };
        let expected = if is_number(cell) { "a number with the decimal mark of the others" } else { "a finite number" };
        let place = format!("Column {} on {}", column + 1, source.line(*line));
        let Error { status, message } = Status::TraceFormat.expected(place, expected, quoted(cell));
        Err(status.error(message + advice))
    }
}

/// The most common number of cells, but at least that of the first row.
fn usual_width(data: Lines, test: RowTest) -> usize {
    let rows = data.filled().filter(|(_, line)| test.is_data(line)).take(SAMPLE);
    let mut widths: Vec<usize> = rows.map(|(_, line)| test.delimiter.values(line).count()).collect();
    let first = widths.first().copied().filter(|_| test.delimiter == Delimiter::Mark('\t'));
    widths.sort_unstable();
    let usual = widths.chunk_by(usize::eq).rev().max_by_key(|run| run.len()).map_or(1, |run| run[0]);
    usual.max(first.unwrap_or(1))
}

/// A row may stop early where that leaves no doubt of which cells are missing, and may have notes in its margin.
fn check_width(cells: &[&str], width: usize, delimiter: Delimiter, place: impl Fn() -> String) -> Result<()> {
    let (is_refused, advice) = match cells.get(width..) {
        None => (delimiter == Delimiter::Spaces && cells.len() > 1, "Write NaN for a missing value."),
        Some(margin) => (
            margin.first().is_some_and(|cell| is_number(cell)),
            match delimiter {
                Delimiter::Mark(',') => "Commas cannot both separate cells and stand within numbers.",
                _ => "Give each column a title.",
            },
        ),
    };
    if !is_refused {
        return Ok(());
    }
    let count = cells.len();
    Err(Status::TraceFormat
        .error(format!("There are {count} cells on {}, where the file has {width} columns. {advice}", place())))
}

/// What stood between and below the rows.
#[derive(Default)]
struct Gaps<'a> {
    /// The first blank line since the last row.
    blank: Option<usize>,
    /// The first line since the last row that has a word for its time, and then numbers.
    labelled: Option<(usize, &'a str)>,
    /// The first of those that were passed over, and their count.
    first_note: Option<(usize, &'a str)>,
    notes: usize,
    first_blank_inside: Option<usize>,
    blanks_inside: usize,
    first_note_inside: Option<usize>,
}

impl<'a> Gaps<'a> {
    fn note(&mut self, number: usize, line: &'a str, test: RowTest, titles: &[String]) {
        let repeats = |(cell, title): (&str, &String)| title.contains(cell);
        if !titles.is_empty() && test.delimiter.cells(line).zip(titles).all(repeats) {
            return;
        }
        if test.is_labelled(line) {
            self.labelled.get_or_insert((number, line));
        }
        self.first_note.get_or_insert((number, line));
        self.notes += 1;
    }

    /// A row has come. So a labelled line was not a summary below the data, but a row whose time is damaged.
    fn close(&mut self, source: &Source) -> Result<()> {
        if let Some((number, line)) = self.labelled {
            return Err(blocks::refuse_labelled(number, line, source));
        }
        if let Some(blank) = self.blank.take() {
            self.first_blank_inside.get_or_insert(blank);
            self.blanks_inside += 1;
        }
        self.first_note_inside = self.first_note.map(|(number, _)| number);
        Ok(())
    }

    /// A blank line after every row is only double spacing.
    fn hole(&self, rows: usize) -> Option<usize> {
        self.first_note_inside.or(self.first_blank_inside.filter(|_| self.blanks_inside + 1 < rows))
    }

    fn warning(&self, source: &Source) -> Option<Warning> {
        let (number, line) = self.first_note?;
        let others =
            if self.notes > 1 { format!(", as were {} more lines of text", self.notes - 1) } else { String::new() };
        Some(Warning {
            identifier: c"swarmfit:trace:leftOut",
            message: format!("{} on {} is not data and was left out{others}.", quoted(line), source.line(number)),
        })
    }
}
