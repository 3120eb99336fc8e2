//! Reads a block's cells into columns of numbers.

use super::blocks::{self, Block, RowTest};
use super::cell::{is_number, quoted};
use super::column::Cells;
use super::dialect::{Delimiter, SAMPLE, find_decimals};
use super::limits::MAX_COLUMNS;
use super::lines::{Lines, Source, comment_in, is_blank};
use super::messages::{left_out, listed};
use super::{Column, ReadOptions, header, settings, stamp};
use crate::error::{Error, Result, Status, Warning};
use crate::trace::{TimeUnit, title};

pub const MAX_VALUES: usize = 1 << 26;

#[derive(Default)]
pub struct Table {
    /// At least one, of at least one row.
    pub columns: Vec<Cells>,
    /// The file's line for each row, or its column if the traces lay in rows.
    pub lines: Vec<usize>,
    pub lies_in_rows: bool,
    /// What stood between the rows, in order.
    pub breaks: Vec<Break>,
    /// In Hz, if the header states it.
    pub sample_rate: Option<f64>,
    /// If the header states it outside the titles, or the instrument's format does.
    pub time_unit: Option<TimeUnit>,
    pub sweeps: usize,
    pub warnings: Vec<Warning>,
}

/// Blank lines or notes between two rows.
pub struct Break {
    /// The first of them.
    line: usize,
    /// The line of the row that follows.
    next_row: usize,
    has_note: bool,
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
        // Between spaces, a date and its time are two cells, and may have one title.
        let has_split_stamps = test.delimiter == Delimiter::Spaces
            && block.data.take(1).any(|(_, line)| test.delimiter.cells(line).take(2).all(stamp::is_stamp));
        let titles_of = |block: &Block| {
            let shifted = header::titles(block.header, test.delimiter, width - 1);
            match (is_from_r || has_split_stamps) && width > 2 && shifted.len() == width - 1 {
                true => [vec![Cells::default()], shifted].concat(),
                false => header::titles(block.header, test.delimiter, width),
            }
        };
        let (own, first) = (titles_of(&block), titles_of(&blocks[0]));
        let titles =
            if own.iter().any(|column| title::is_axis(&column.title)) || first.is_empty() { own } else { first };
        let table = Self::fill(block.data, test, titles, options, source)?;
        Ok(Self {
            sweeps: blocks.len(),
            sample_rate: settings::sample_rate(blocks[0].header),
            time_unit: settings::time_unit(blocks[0].header),
            ..table
        })
    }

    /// The rows in `data`, added to these columns, which have only their titles.
    pub fn fill(
        data: Lines,
        test: RowTest,
        mut columns: Vec<Cells>,
        options: &ReadOptions,
        source: &Source,
    ) -> Result<Self> {
        let delimiter = test.delimiter;
        let titles: Vec<String> = columns.iter().map(|column| column.title.clone()).collect();
        // Under titles, more commas than they have are decimal commas.
        let is_bound = delimiter == Delimiter::Mark(',')
            && titles.iter().any(|title| title::is_time(title) || title::is_pca(title));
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
        let marks = find_decimals(data, delimiter, options, source)?;
        columns.resize(width, Cells::default());
        let mut table = Self { columns, sweeps: 1, ..Self::default() };
        let (mut gaps, mut cells) = (Gaps::default(), Vec::new());
        for (number, line) in lines {
            if is_blank(line) {
                gaps.first_line.get_or_insert(number);
            } else if !test.is_data(line) {
                gaps.note(number, line, test, &titles);
            } else {
                table.breaks.extend(gaps.close(number, source)?.filter(|_| !table.lines.is_empty()));
                cells.clear();
                cells.extend(delimiter.values(line));
                check_width(&cells, width, delimiter, || source.line(number))?;
                cells.resize(width, "");
                table.columns.iter_mut().zip(&cells).for_each(|(column, cell)| column.push(cell, &marks));
                table.lines.push(number);
            }
        }
        if table.lines.is_empty() {
            return Err(Status::TraceFormat.expected(source, "a file with rows of numbers", "none"));
        }
        // A blank line after every row is only double spacing.
        if table.breaks.len() + 1 == table.lines.len() && table.lines.len() > 2 {
            table.breaks.retain(|gap| gap.has_note);
        }
        Ok(Self { warnings: gaps.warning(source).into_iter().collect(), ..table })
    }

    /// Keeps only these rows, which are in order.
    pub fn keep_rows(&mut self, rows: &[usize]) {
        self.columns.iter_mut().for_each(|column| *column = column.with_rows(rows));
        self.lines = rows.iter().map(|&row| self.lines[row]).collect();
        let last = self.lines[self.lines.len() - 1];
        self.breaks.retain(|gap| gap.next_row <= last);
    }

    /// The first blank line or note among the rows, which may stand for a lost sample.
    pub fn hole(&self) -> Option<usize> {
        self.breaks.first().map(|gap| gap.line)
    }

    /// Whether a blank line or a note stands just above this row.
    pub fn is_set_apart(&self, row: usize) -> bool {
        self.breaks.binary_search_by_key(&self.lines[row], |gap| gap.next_row).is_ok()
    }

    /// The column that gives the dates for a column of times of day.
    pub fn date_beside(&self, time: usize) -> Option<usize> {
        let column = &self.columns[time];
        let mut neighbours = [time.wrapping_sub(1), time + 1].into_iter().filter(|&index| index < self.columns.len());
        let is_date = |index: &usize| self.columns[*index].is_dated() && !self.columns[*index].written(0).contains(':');
        let is_time_of_day = column.is_stamped() && !column.is_dated() && stamp::is_stamp(&column.written(0));
        neighbours.find(is_date).filter(|_| is_time_of_day && !column.title.to_lowercase().contains("elapsed"))
    }

    /// The column that an option names: by number, by all its titles, by its own title, or by that without its unit.
    pub fn find(&self, wanted: &Column, option: &str) -> Result<usize> {
        let count = self.columns.len();
        let name = match wanted {
            Column::Number(number) if (1..=count as u64).contains(number) => return Ok(*number as usize - 1),
            Column::Number(number) => {
                return Err(Status::BadValue.expected(option, format!("from 1 to {count}"), number));
            }
            Column::Name(name) => name,
        };
        let names: Vec<String> = self.columns.iter().map(Cells::name).collect();
        let small = name.to_lowercase();
        let is_like = |title: &str| title.to_lowercase() == small;
        let tests: [&dyn Fn(usize) -> bool; 5] = [
            &|index| names[index] == *name,
            &|index| is_like(&names[index]),
            &|index| is_like(&self.columns[index].title),
            &|index| is_like(title::split_unit(&names[index]).0),
            &|index| is_like(title::split_unit(&self.columns[index].title).0),
        ];
        let titled = || (0..count).filter(|&index| !names[index].is_empty());
        for test in tests {
            match titled().filter(|&index| test(index)).collect::<Vec<_>>()[..] {
                [] => {}
                [only] => return Ok(only),
                [first, second, ..] => {
                    let got = format!("{}, which titles columns {} and {}", quoted(name), first + 1, second + 1);
                    return Err(Status::BadValue.expected(option, "a number or a full name where titles repeat", got));
                }
            }
        }
        let expected = match titled().map(|index| names[index].as_str()).collect::<Vec<_>>() {
            titles if titles.is_empty() => "a number, since the file has no header".into(),
            titles => format!("one of {}", listed(&titles)),
        };
        Err(Status::BadValue.expected(option, expected, quoted(name)))
    }

    /// Refuses a column that has text in it. `advice` ends the message.
    pub fn check_numbers(&self, column: usize, advice: &str, source: &Source) -> Result<()> {
        let Some((row, cell)) = self.columns[column].words().next() else { return Ok(()) };
        let expected = if is_number(cell) { "a number with the decimal mark of the others" } else { "a finite number" };
        let place = format!("Column {} on {}", column + 1, source.line(self.lines[row]));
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
    /// The first blank line or note since the last row.
    first_line: Option<usize>,
    has_note: bool,
    /// The first line since the last row that has a word for its time, and then numbers.
    labelled: Option<(usize, &'a str)>,
    /// The first of those that were passed over, and their count.
    first_note: Option<(usize, &'a str)>,
    notes: usize,
}

impl<'a> Gaps<'a> {
    fn note(&mut self, number: usize, line: &'a str, test: RowTest, titles: &[String]) {
        let repeats = |(cell, title): (&str, &String)| title.contains(cell);
        if !titles.is_empty() && test.delimiter.cells(line).zip(titles).all(repeats) {
            return;
        }
        self.first_line.get_or_insert(number);
        self.has_note = true;
        if test.is_labelled(line) && !test.is_summary(line) {
            self.labelled.get_or_insert((number, line));
        }
        self.first_note.get_or_insert((number, line));
        self.notes += 1;
    }

    /// A row has come. So a labelled line was not a summary below the data, but a row whose time is damaged.
    fn close(&mut self, next_row: usize, source: &Source) -> Result<Option<Break>> {
        if let Some((number, line)) = self.labelled {
            return Err(blocks::refuse_labelled(number, line, source));
        }
        let has_note = std::mem::take(&mut self.has_note);
        Ok(self.first_line.take().map(|line| Break { line, next_row, has_note }))
    }

    fn warning(&self, source: &Source) -> Option<Warning> {
        let (number, line) = self.first_note?;
        let others =
            if self.notes > 1 { format!(", as were {} more lines of text", self.notes - 1) } else { String::new() };
        Some(left_out(format!("{} on {} is not data and was left out{others}.", quoted(line), source.line(number))))
    }
}
