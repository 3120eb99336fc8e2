//! Divides a file into blocks of data, each under its own header.

use super::cell::{Decimal, is_damaged_number, is_missing, is_number, quoted, starts_like_a_number};
use super::dialect::{Delimiter, SAMPLE};
use super::header::titles_in;
use super::lines::{Lines, Source, comment_in, is_blank};
use crate::error::{Error, Result, Status, check_count};
use crate::trace::title;

pub const MAX_SWEEPS: usize = 10_000;
/// Above a row of titles, so few rows of numbers are settings and not data.
const MAX_SETTINGS: usize = 20;

#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub header: Lines<'a>,
    /// From the first row of numbers. Notes may stand among and below them.
    pub data: Lines<'a>,
}

/// Tells rows of data from others, by the first column that holds numbers.
#[derive(Clone, Copy)]
pub struct RowTest {
    pub delimiter: Delimiter,
    key: usize,
    /// Whether words after a number make a sentence, such as "3 beats at 37 C", and not a row with labels.
    has_prose: bool,
}

impl RowTest {
    pub fn new(lines: Lines, delimiter: Delimiter) -> Self {
        let numbers_in = |(_, line)| delimiter.values(line).map(is_number).collect::<Vec<_>>();
        let rows: Vec<_> = lines.filled().map(numbers_in).filter(|row| row.contains(&true)).take(SAMPLE).collect();
        let twice = rows.windows(2).filter_map(|pair| pair[0].iter().zip(&pair[1]).position(|(a, b)| *a && *b)).min();
        let once = rows.last().and_then(|row| row.iter().position(|&is_number| is_number));
        let key = twice.into_iter().chain(once).min().unwrap_or(0);
        let followed = rows.iter().filter(|row| row.get(key + 1) == Some(&true)).count();
        Self { delimiter, key, has_prose: delimiter == Delimiter::Spaces && 2 * followed >= rows.len() }
    }

    fn key(self, line: &str) -> &str {
        self.delimiter.values(line).nth(self.key).unwrap_or_default()
    }

    /// Damaged rows count too, so that they are refused and not passed over.
    pub fn is_data(self, line: &str) -> bool {
        let key = self.key(line);
        let mut others = self.delimiter.values(line).skip(self.key + 1).filter(|cell| !is_missing(cell)).peekable();
        if is_number(key) {
            let is_word = |cell: &&str| !starts_like_a_number(cell);
            !(self.has_prose && others.next_if(is_word).is_some() && others.any(|cell| is_word(&cell)))
        } else if is_missing(key) {
            (others.peek().is_some() || !key.is_empty()) && others.all(is_number)
        } else if self.delimiter == Delimiter::Nothing {
            is_damaged_number(key)
        } else {
            (starts_like_a_number(key) || is_damaged_number(key)) && others.peek().is_some() && others.all(is_number)
        }
    }

    /// Whether a line that is not data has a word in place of its time, and then numbers.
    pub fn is_labelled(self, line: &str) -> bool {
        let mut others = self.delimiter.values(line).skip(self.key + 1).filter(|cell| !is_missing(cell)).peekable();
        others.peek().is_some() && others.all(is_number)
    }

    /// Refuses a first row whose time is damaged, which would pass for a part of the header.
    pub fn check_header(self, header: Lines, source: &Source) -> Result<()> {
        let Some((number, line)) = header.last().filter(|(_, line)| comment_in(line).is_none()) else { return Ok(()) };
        let ends_in_a_number = self.key(line).rsplit(' ').next().is_some_and(is_number);
        let is_under_titles = || header.filled().any(|(_, line)| self.titles_time(line));
        match self.is_labelled(line) && !self.titles_time(line) && (ends_in_a_number || is_under_titles()) {
            true => Err(refuse_labelled(number, line, source)),
            false => Ok(()),
        }
    }

    fn time(self, line: &str) -> Option<f64> {
        Decimal::Point.number(&self.key(line).replace(',', "."))
    }

    fn titles_time(self, line: &str) -> bool {
        let titles = titles_in(line, self.delimiter, 0);
        titles.len() > 1 && titles.iter().any(|title| title::is_time(title))
    }
}

/// At least one block. Another starts where time starts again after a blank line or text, if there `is_time`.
pub fn find<'a>(lines: Lines<'a>, test: RowTest, is_time: bool, source: &Source) -> Result<Vec<Block<'a>>> {
    // Where each block's header and data start.
    let mut starts: Vec<(Lines, Lines)> = Vec::new();
    let (mut rest, mut after_data) = (lines, lines);
    let (mut rows, mut first_row, mut is_interrupted, mut has_titles) = (0, "", false, false);
    loop {
        let here = rest;
        let Some((_, line)) = rest.next() else { break };
        if is_blank(line) || comment_in(line).is_some() {
            is_interrupted = true;
        } else if !test.is_data(line) {
            is_interrupted = true;
            if !has_titles && rows <= MAX_SETTINGS && test.titles_time(line) {
                (has_titles, after_data) = (true, lines);
                starts.clear();
            }
        } else {
            let starts_again = || test.time(line).zip(test.time(first_row)).is_some_and(|(now, first)| now <= first);
            if starts.is_empty() || is_time && is_interrupted && starts_again() {
                starts.push((after_data, here));
                first_row = line;
                check_sweeps(starts.len(), source)?;
            }
            (rows, is_interrupted, after_data) = (rows + 1, false, rest);
        }
    }
    if starts.is_empty() {
        return Err(Status::TraceFormat.expected(source, "a file with rows of numbers", "none"));
    }
    let ends = starts.iter().skip(1).map(|(header, _)| *header).chain([rest]);
    let block = |(&(header, data), end): (&(Lines<'a>, Lines<'a>), _)| Block {
        header: header.until(data),
        data: data.until(end),
    };
    Ok(starts.iter().zip(ends).map(block).collect())
}

pub fn refuse_labelled(number: usize, line: &str, source: &Source) -> Error {
    let place = format!("The row on {}", source.line(number));
    Status::TraceFormat.expected(place, "numbers, or a comment that starts with #", quoted(line))
}

pub fn check_sweeps(count: usize, source: &Source) -> Result<()> {
    if count > MAX_SWEEPS {
        return Err(Status::TooLarge.expected(source, format!("at most {MAX_SWEEPS} sweeps"), "more"));
    }
    Ok(())
}

/// The block that `Sweep` asks for. Without it there must be only one.
pub fn choose<'a>(blocks: &[Block<'a>], sweep: Option<u64>, source: &Source) -> Result<Block<'a>> {
    match (sweep, blocks) {
        (Some(sweep), _) => {
            check_count(Status::BadValue, "Sweep", sweep, 1..=blocks.len() as u64)?;
            Ok(blocks[sweep as usize - 1])
        }
        (None, [_, second, ..]) => Err(Status::TraceFormat.error(format!(
            "A new sweep starts on {}. Choose one with Sweep, from 1 to {}.",
            source.line(second.data.next_number()),
            blocks.len()
        ))),
        (None, _) => Ok(blocks[0]),
    }
}
