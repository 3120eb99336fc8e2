//! Finds the columns' titles and the sample rate in the lines above the data.

use std::collections::VecDeque;

use super::cell::{Decimal, is_missing, is_number};
use super::dialect::Delimiter;
use super::lines::{Lines, comment_in, is_blank};
use crate::trace::{TimeUnit, title};

/// How far above the data the titles may stand.
const REACH: usize = 8;
const UNITS: &[&str] =
    &["n", "mn", "un", "\u{b5}n", "nm", "um", "\u{b5}m", "\u{3bc}m", "mm", "m", "v", "mv", "kpa", "au"];

/// A line's cells, without empty ones at its end. `width` helps where spaces also stand within titles.
pub fn titles_in(line: &str, delimiter: Delimiter, width: usize) -> Vec<String> {
    let tidy = |cell: &str| cell.split_whitespace().take(100).collect::<Vec<_>>().join(" ").replace("\"\"", "\"");
    let mut titles: Vec<String> = Vec::new();
    if delimiter == Delimiter::Spaces {
        let wide = line.split("  ").flat_map(|part| part.split('\t')).filter(|part| !part.trim().is_empty());
        if wide.clone().count() == width {
            return wide.map(|title| tidy(title.trim().trim_matches('"'))).collect();
        }
    }
    for cell in delimiter.cells(line) {
        let is_open = |title: &str| title.matches(['(', '[']).count() > title.matches([')', ']']).count();
        let is_its_unit =
            |title: &str| cell.starts_with(['(', '[']) && cell.ends_with([')', ']']) && !title.ends_with([')', ']']);
        match titles.last_mut() {
            Some(title)
                if delimiter == Delimiter::Spaces && title.len() < 200 && (is_open(title) || is_its_unit(title)) =>
            {
                title.extend([" ", cell])
            }
            _ => titles.push(tidy(cell)),
        }
    }
    while titles.pop_if(|title| title.is_empty()).is_some() {}
    titles
}

/// Each column's title with its unit, or none. `width` is the data's.
pub fn titles(header: Lines, delimiter: Delimiter, width: usize) -> Vec<String> {
    let mut nearest = VecDeque::new();
    for (_, line) in header.filter(|(_, line)| !is_blank(line)) {
        nearest.truncate(REACH - 1);
        nearest.push_front(line);
    }
    let row = |line: &str| match comment_in(line) {
        // A lone # may also title the rows' numbers.
        Some(text) if !text.starts_with([',', ';', '\t']) => titles_in(text, delimiter, width),
        _ => titles_in(line, delimiter, width),
    };
    let rows: Vec<_> = nearest.iter().map(|line| row(line)).collect();
    let fits = |index: &usize| {
        let is_prose = delimiter == Delimiter::Spaces || comment_in(nearest[*index]).is_some();
        let count = rows[*index].len();
        if is_prose { count == width } else { count >= width.min(2) }
    };
    let titles_time = |index: &usize| {
        let is_a_setting = rows[*index].len() == 2 && rows[*index][1].contains(':') && is_number(&rows[*index][1]);
        rows[*index].iter().any(|title| title::is_time(title)) && !is_a_setting
    };
    let candidates = || (0..rows.len()).filter(fits);
    let Some(found) = candidates()
        .find(titles_time)
        .or_else(|| candidates().take(2).find(|&index| !is_unit_row(&rows[index])))
        .or_else(|| candidates().next())
    else {
        return Vec::new();
    };
    let mut titles = rows[found].clone();
    if let Some(units) = rows[..found].iter().rev().find(|row| is_unit_row(row)) {
        titles.resize(titles.len().max(units.len()), String::new());
        for (title, unit) in titles.iter_mut().zip(units).filter(|(title, unit)| !is_missing(unit) && !has_unit(title))
        {
            *title = with_unit(title, title::split_brackets(unit).map_or(unit, |(_, unit)| unit));
        }
    }
    titles
}

fn has_unit(title: &str) -> bool {
    title::split_brackets(title).is_some_and(|(name, unit)| !name.is_empty() && is_unit(unit))
}

fn is_unit(word: &str) -> bool {
    TimeUnit::look_up(word).is_some() || UNITS.contains(&word.to_lowercase().as_str())
}

pub fn with_unit(name: &str, unit: &str) -> String {
    if unit.is_empty() { name.into() } else { format!("{name} ({unit})").trim().into() }
}

fn is_unit_row(row: &[String]) -> bool {
    let is_bracketed = |cell: &str| title::split_brackets(cell).is_some_and(|(name, _)| name.is_empty());
    row.iter().find(|cell| !is_missing(cell)).is_some_and(|cell| is_bracketed(cell) || is_unit(cell))
}

/// In Hz, from a line such as `Sample Frequency (Hz): 10000` or `Sampling rate = 2 kHz`.
pub fn sample_rate(header: Lines) -> Option<f64> {
    header.take(1000).find_map(|(_, line)| {
        let line = line.to_lowercase();
        let after = &line[line.find("sampl").or(line.find("frame"))?..];
        let (label, rest) = after.split_at(after.find(|letter: char| letter.is_ascii_digit())?);
        let digits = rest.split(|letter: char| !letter.is_ascii_digit() && !".,".contains(letter)).next()?;
        let digits = digits.trim_end_matches(['.', ',']);
        let rate = match (Decimal::Point.number(digits), Decimal::Comma.number(digits)) {
            (Some(point), Some(comma)) if point != comma => None,
            (point, comma) => point.or(comma),
        }?;
        let unit = [label, rest[digits.len()..].trim_start_matches([' ', '\t', ',', ';'])];
        let has = |name: &str| unit[0].contains(name) || unit[1].starts_with(name);
        let is_rate = (label.contains("rate") || label.contains("freq")) && (has("hz") || has("khz") || has("fps"));
        (is_rate && rate > 0.0).then(|| if has("khz") { rate * 1e3 } else { rate })
    })
}
