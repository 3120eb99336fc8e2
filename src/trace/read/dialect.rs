//! Finds what separates a file's cells, and which mark its decimals have.

use super::ReadOptions;
use super::cell::{Decimal, is_missing, is_number, quoted, starts_like_a_number};
use super::lines::{Lines, Source};
use super::stamp::is_stamp;
use crate::error::{Error, Result, Status};

/// The lines that decide a file's form.
pub const SAMPLE: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Delimiter {
    Mark(char),
    Spaces,
    /// The file has one column.
    Nothing,
}

impl Delimiter {
    /// Trimmed and unquoted.
    pub fn cells(self, line: &str) -> impl Iterator<Item = &str> {
        let mut in_quotes = false;
        let divides = move |letter: char| {
            in_quotes ^= letter == '"';
            !in_quotes && (self == Self::Mark(letter) || self == Self::Spaces && letter.is_ascii_whitespace())
        };
        let cells = line.split(divides).filter(move |cell| self != Self::Spaces || !cell.is_empty());
        cells.map(|cell| cell.trim().trim_matches('"').trim())
    }

    /// The cells before a comment that ends the line.
    pub fn values(self, line: &str) -> impl Iterator<Item = &str> {
        self.cells(line).scan(false, move |has_ended, cell| {
            let opens_a_comment = cell.strip_prefix('#').is_some_and(|text| {
                !is_missing(cell) && !text.starts_with(|next: char| next == '#' || next.is_ascii_digit())
            });
            if *has_ended || opens_a_comment {
                return None;
            }
            let before_comment = cell.split_once('#').map(|(before, _)| before.trim()).filter(|text| is_number(text));
            *has_ended = before_comment.is_some();
            Some(before_comment.unwrap_or(cell))
        })
    }

    pub fn find(lines: Lines, options: &ReadOptions, source: &Source) -> Result<Self> {
        if source.is_sheet {
            return Ok(Self::Mark('\t'));
        }
        let has_digits = |(_, line): &(usize, &str)| line.contains(|letter: char| letter.is_ascii_digit());
        let mut sample: Vec<_> = lines.filled().filter(has_digits).take(SAMPLE).collect();
        let looks_like_data = |(_, line): &(usize, &str)| starts_like_a_number(line.trim().trim_start_matches('"'));
        if sample.iter().filter(|line| looks_like_data(line)).count() * 4 > sample.len() {
            sample.retain(looks_like_data);
        }
        let votes = |delimiter: Self| sample.iter().filter(|(_, line)| delimiter.divides_well(line)).count();
        let (spaces, commas) = (votes(Self::Spaces), votes(Self::Mark(',')));
        // These are never part of a number, so fewer lines need show them.
        for delimiter in ['\t', ';', '|'].map(Self::Mark) {
            if votes(delimiter) * 3 >= sample.len().max(1) {
                return Ok(delimiter);
            }
        }
        let numbers = |delimiter: Self| {
            sample
                .iter()
                .filter(|(_, line)| delimiter.values(line).all(|cell| is_number(cell) || is_missing(cell)))
                .count()
        };
        if spaces.max(commas) * 3 < sample.len() || spaces.max(commas) == 0 {
            // Even one column may have a delimiter after each value.
            let ends_lines = |mark: &char| sample.last().is_some_and(|(_, line)| line.trim().ends_with(*mark));
            Ok([';', ','].into_iter().find(ends_lines).map_or(Self::Nothing, Self::Mark))
        } else if spaces > commas || spaces == commas && numbers(Self::Spaces) >= numbers(Self::Mark(',')).max(1) {
            Ok(Self::Spaces)
        } else {
            Self::comma_or_nothing(&sample, options, source)
        }
    }

    fn divides_well(self, line: &str) -> bool {
        let cells: Vec<_> = self.values(line.trim()).collect();
        let is_cut_wrongly = |cell: &&str| cell.strip_suffix([',', ';']).is_some_and(is_number);
        // The spaces within a date do not separate cells.
        let is_spaced_stamp = |cell: &str| cell.contains(' ') && is_stamp(cell);
        if self == Self::Spaces && line.contains(',') && Self::Mark(',').cells(line).any(is_spaced_stamp) {
            return false;
        }
        let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
        (filled > 1 || cells.len() > 1 && self != Self::Mark(','))
            && cells.iter().any(|cell| is_number(cell))
            && !cells.iter().any(is_cut_wrongly)
    }

    /// `12,5` is two columns, or one with a decimal comma.
    fn comma_or_nothing(sample: &[(usize, &str)], options: &ReadOptions, source: &Source) -> Result<Self> {
        let is_one_number =
            |(_, line): &(usize, &str)| !line.contains('.') && Decimal::Comma.number(line.trim()).is_some();
        if options.decimal == Some(Decimal::Point) || !sample.iter().all(is_one_number) {
            return Ok(Self::Mark(','));
        }
        // No whole number is written 05 or -0.
        let proves_decimals = |(_, line): &(usize, &str)| {
            line.trim()
                .split_once(',')
                .is_some_and(|(whole, rest)| whole == "-0" || rest.len() > 1 && rest.starts_with('0'))
        };
        if options.decimal == Some(Decimal::Comma) || sample.iter().any(proves_decimals) {
            return Ok(Self::Nothing);
        }
        match sample.iter().find(|(_, line)| line.contains(',')) {
            Some((number, line)) if options.sample_rate.is_some() => Err(Status::TraceFormat.error(format!(
                "{} on {} is either one number or two. Give 'Decimal', ',' for one, or 'Decimal', '.' for two.",
                quoted(line),
                source.line(*number)
            ))),
            _ => Ok(Self::Mark(',')),
        }
    }
}

/// The decimal marks that the numbers in `data` may have, in the order in which to try them.
pub fn find_decimals(
    data: Lines,
    delimiter: Delimiter,
    options: &ReadOptions,
    source: &Source,
) -> Result<Vec<Decimal>> {
    match (options.decimal, source.is_sheet) {
        // A sheet's own numbers have points here, whatever those that were typed as text have.
        (Some(Decimal::Comma), true) => Ok(vec![Decimal::Comma, Decimal::Point]),
        (Some(mark), _) => Ok(vec![mark]),
        (None, true) => marks_in_sheet(data, source),
        (None, false) => mark_in_text(data, delimiter, source).map(|mark| vec![mark]),
    }
}

/// Whether a cell can be read with a decimal point, and with a decimal comma.
fn readings(cell: &str) -> (bool, bool) {
    Decimal::BOTH.map(|mark| mark.number(cell).or_else(|| mark.clock(cell)).is_some()).into()
}

/// Each number that a sheet holds as text is read with the mark that it has. `1,234` needs others to tell its mark.
fn marks_in_sheet(data: Lines, source: &Source) -> Result<Vec<Decimal>> {
    let (mut has_decimal_commas, mut has_grouping_commas) = (false, false);
    let (mut doubtful_comma, mut doubtful_point) = (None, None);
    for (number, line) in data.filled() {
        let could_group =
            |cell: &&str| cell.contains(',') || cell.rsplit_once('.').is_some_and(|(_, end)| end.len() == 3);
        for cell in Delimiter::Mark('\t').values(line).filter(could_group) {
            match (readings(cell), cell.contains(',')) {
                ((false, true), true) => has_decimal_commas = true,
                ((true, false), true) => has_grouping_commas = true,
                ((true, true), true) => doubtful_comma = doubtful_comma.or(Some((number, cell))),
                ((true, true), false) => doubtful_point = doubtful_point.or(Some((number, cell))),
                _ => {}
            }
        }
    }
    let doubtful = doubtful_comma.filter(|_| has_decimal_commas == has_grouping_commas);
    match doubtful.or(doubtful_point.filter(|_| has_decimal_commas)) {
        Some((number, cell)) => Err(refuse_mark(cell, number, source)),
        None if has_decimal_commas => Ok(vec![Decimal::Comma, Decimal::Point]),
        None => Ok(vec![Decimal::Point]),
    }
}

fn refuse_mark(cell: &str, line: usize, source: &Source) -> Error {
    Status::TraceFormat.error(format!(
        "The mark in {} on {} may start decimals or group thousands. Give 'Decimal', '.' or 'Decimal', ','.",
        quoted(cell),
        source.line(line)
    ))
}

/// The mark that most of the telling cells have. `1,234` does not tell, since its comma may group thousands.
fn mark_in_text(data: Lines, delimiter: Delimiter, source: &Source) -> Result<Decimal> {
    let (mut points, mut commas, mut doubtful) = (0, 0, None);
    for (number, line) in data.filled() {
        for cell in delimiter.values(line).filter(|cell| cell.contains(['.', ','])) {
            match readings(cell) {
                (true, false) => points += 1,
                (false, true) => commas += 1,
                // Points group thousands only where semicolons separate.
                (true, true) if cell.contains(',') || delimiter == Delimiter::Mark(';') => {
                    doubtful.get_or_insert((number, cell));
                }
                _ => {}
            }
        }
        if points + commas >= SAMPLE {
            break;
        }
    }
    match doubtful {
        Some((number, cell)) if points + commas == 0 => Err(refuse_mark(cell, number, source)),
        _ => Ok(if commas > points { Decimal::Comma } else { Decimal::Point }),
    }
}
