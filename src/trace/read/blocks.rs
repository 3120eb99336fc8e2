//! Divides a file into blocks of data, each under its own header.

use super::cell::{Decimal, is_damaged_number, is_missing, is_number, quoted, starts_like_a_number};
use super::dialect::{Delimiter, SAMPLE};
use super::header::{names_an_axis, titles_in};
use super::lines::{Lines, Source, comment_in, is_blank};
use super::stamp::is_stamp;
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
    /// Whether the rows have dates, and the key holds values and not times.
    is_dated: bool,
    /// Whether the key is titled as pCa, which need not increase.
    is_pca: bool,
}

impl RowTest {
    pub fn new(lines: Lines, delimiter: Delimiter) -> Self {
        let numbers_in = |(_, line)| delimiter.values(line).map(is_number).collect::<Vec<_>>();
        let rows: Vec<_> = lines.filled().map(numbers_in).filter(|row| row.contains(&true)).take(SAMPLE).collect();
        let twice = rows.windows(2).filter_map(|pair| pair[0].iter().zip(&pair[1]).position(|(a, b)| *a && *b)).min();
        let once = rows.last().and_then(|row| row.iter().position(|&is_number| is_number));
        let key = twice.into_iter().chain(once).min().unwrap_or(0);
        let mut test = Self { delimiter, key, has_prose: false, is_dated: false, is_pca: false };
        let title_line = lines.filled().take(SAMPLE).find(|(_, line)| test.titles_time(line));
        let titles = title_line.map_or(Vec::new(), |(_, line)| titles_in(line, delimiter, 0));
        // The numbers of curves or of cells are labels too, and need not all be numbers.
        if let Some(axis) = titles.iter().position(|title| title::is_axis(title))
            && axis > key
            && title::is_identifier(&titles[key])
            && 2 * rows.iter().filter(|row| row.get(axis) == Some(&true)).count() > rows.len()
        {
            test.key = axis;
        }
        let followed = rows.iter().filter(|row| row.get(test.key + 1) == Some(&true)).count();
        test.has_prose = delimiter == Delimiter::Spaces && 2 * followed >= rows.len();
        test.is_pca = titles.get(test.key).is_some_and(|title| title::is_pca(title));
        let dated = lines.filled().take(SAMPLE).filter(|(_, line)| test.has_stamp(line) && is_number(test.key(line)));
        test.is_dated =
            2 * dated.count() > rows.len() && !titles.get(test.key).is_some_and(|title| title::is_axis(title));
        test
    }

    fn has_stamp(self, line: &str) -> bool {
        self.delimiter.values(line).take(self.key + 3).any(is_stamp)
    }

    /// Whether a line such as `Started, 2024-03-05` has a word in place of a number, and then its date.
    fn is_setting(self, line: &str) -> bool {
        !is_missing(self.key(line)) && !self.delimiter.values(line).take(self.key).any(is_stamp)
    }

    /// Whether a line that is not data starts with a word such as `Total`.
    pub fn is_summary(self, line: &str) -> bool {
        let mut labels = self.delimiter.values(line).take(self.key + 1);
        labels.any(|label| title::is_summary(label) || title::is_extreme(label))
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
        } else if self.is_dated && self.has_stamp(line) && !self.is_setting(line) {
            true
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
        match self.is_labelled(line)
            && !self.key(line).is_empty()
            && !self.titles_time(line)
            && (ends_in_a_number || is_under_titles())
        {
            true => Err(refuse_labelled(number, line, source)),
            false => Ok(()),
        }
    }

    /// Whether a row that follows a blank line or text starts a new sweep, where the present one has this first row.
    fn starts_again(self, line: &str, first_row: &str) -> bool {
        let time = |line| Decimal::Point.number(&self.key(line).replace(',', "."));
        let Some((now, first)) = time(line).zip(time(first_row)) else { return false };
        if self.is_pca {
            // Curves that have labels stay in one table.
            now == first && self.delimiter.values(line).all(|cell| is_number(cell) || is_missing(cell)) && self.key == 0
        } else {
            now <= first && !self.is_dated && !self.is_summary(line)
        }
    }

    /// Whether a line has no time, and numbers such as wavelengths under titles that each span several columns.
    fn is_numbered_subtitles(self, line: &str, above: &str) -> bool {
        let titles = titles_in(above, self.delimiter, 0);
        let groups = titles.get(self.key + 1..).unwrap_or_default();
        let is_spanned = groups.windows(2).any(|pair| pair[1].is_empty() || pair[0] == pair[1]);
        let has_several = groups.iter().any(|title| !title.is_empty() && *title != groups[0]);
        self.key(line).is_empty() && self.titles_time(above) && is_spanned && has_several
    }

    fn titles_time(self, line: &str) -> bool {
        let titles = titles_in(line, self.delimiter, 0);
        titles.len() > 1 && names_an_axis(&titles)
    }
}

/// At least one block. Another starts where time starts again after a blank line or text, if there `is_time`.
pub fn find<'a>(lines: Lines<'a>, test: RowTest, is_time: bool, source: &Source) -> Result<Vec<Block<'a>>> {
    // Where each block's header and data start.
    let mut starts: Vec<(Lines, Lines)> = Vec::new();
    let (mut rest, mut after_data) = (lines, lines);
    let (mut rows, mut first_row, mut is_interrupted, mut has_titles) = (0, "", false, false);
    let mut previous = "";
    loop {
        let here = rest;
        let Some((_, line)) = rest.next() else { break };
        if is_blank(line) || comment_in(line).is_some() {
            is_interrupted = true;
        } else if !test.is_data(line) {
            is_interrupted = true;
            // Totals may stand between the titles and the data.
            if has_titles && starts.is_empty() && test.is_labelled(line) && test.is_summary(line) {
                starts.push((after_data, here));
            }
            if !has_titles && rows <= MAX_SETTINGS && test.titles_time(line) {
                (has_titles, after_data, first_row) = (true, lines, "");
                starts.clear();
            }
        } else if has_titles && starts.is_empty() && test.is_numbered_subtitles(line, previous) {
            is_interrupted = true;
        } else {
            if first_row.is_empty() && !starts.is_empty() {
                first_row = line;
            } else if starts.is_empty() || is_time && is_interrupted && test.starts_again(line, first_row) {
                starts.push((after_data, here));
                first_row = line;
                check_sweeps(starts.len(), source)?;
            }
            (rows, is_interrupted, after_data) = (rows + 1, false, rest);
        }
        previous = line;
    }
    if starts.is_empty() {
        return Err(Status::TraceFormat.expected(source, "a file with rows of numbers", "none"));
    }
    // One row below a longer table is a summary, such as a standard deviation, and not a sweep.
    if let [_, (header, last)] = starts[..]
        && rows > 3
        && last.filled().nth(1).is_none()
        && header.until(last).filled().next().is_none()
    {
        starts.pop();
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
        // Labels may yet divide one block into sweeps.
        (_, [only]) => Ok(*only),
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
