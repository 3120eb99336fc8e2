//! Builds a table with a column for each of a file's rows.

use super::row::{Row, is_name, joined};
use crate::error::{Error, Result, Status, exact};
use crate::trace::read::cell::{Decimal, is_damaged_number, is_missing, is_number, quoted};
use crate::trace::read::column::Cells;
use crate::trace::read::dialect::{Delimiter, find_decimals};
use crate::trace::read::limits::MAX_COLUMNS;
use crate::trace::read::lines::{Lines, Source};
use crate::trace::read::messages::left_out;
use crate::trace::read::table::{MAX_VALUES, Table};
use crate::trace::read::{ReadOptions, settings};
use crate::trace::title;

/// `head` is the row of times if it `is_heading`, and otherwise the first trace.
pub fn transpose(
    lines: Lines,
    head: &Row,
    is_heading: bool,
    delimiter: Delimiter,
    options: &ReadOptions,
    source: &Source,
) -> Result<Table> {
    let marks = find_decimals(lines, delimiter, options, source)?;
    let mut table = Table { lies_in_rows: true, sweeps: 1, ..Table::default() };
    if is_heading {
        check_heading(head, lines, delimiter, source)?;
        let counter = (head.counts_samples()).then(|| "Sample".into());
        let mut axis = Cells::of_numbers(head.axis_title().or(counter).unwrap_or_default(), Vec::new());
        head.numerals().for_each(|numeral| axis.push(numeral, if head.is_plain() { &marks } else { &Decimal::BOTH }));
        table.columns.push(axis);
    }
    // Without a row of times, a missing value may have cut the first trace's run short.
    let lead = if is_heading {
        head.run.start
    } else {
        head.cells.iter().take_while(|cell| !is_number(cell) && !is_gap(cell)).count().min(head.run.start)
    };
    let mut skipped = head.cells.get(head.run.end).filter(|_| is_heading).map(|cell| (head.line, quoted(cell)));
    let mut width = if is_heading { head.run.len() } else { 0 };
    for (line, text) in lines.filled().filter(|(line, _)| !is_heading || *line != head.line) {
        let mut cells: Vec<&str> = delimiter.values(text).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        // Between spaces, a name may be any number of words.
        let lead = match delimiter {
            Delimiter::Spaces if is_heading => {
                cells.len().saturating_sub(width).max(cells.iter().take_while(|cell| is_name(cell)).count())
            }
            _ => lead.min(cells.len()),
        };
        let (leading, samples) = cells.split_at(lead);
        let rate = head.rate_column().filter(|_| is_heading);
        let name = joined(&(0..lead).filter(|&at| Some(at) != rate).map(|at| leading[at]).collect::<Vec<_>>());
        let count = samples.iter().filter(|cell| is_number(cell)).count();
        if line < head.line && 2 * count <= head.run.len() {
            continue;
        } else if count == 0
            || !options.keep_totals && table.columns.len() > usize::from(is_heading) && title::is_summary(&name)
        {
            skipped.get_or_insert((line, quoted(text)));
            continue;
        }
        if is_heading && head.cells.len() == head.run.end && samples.get(width).is_some_and(|cell| is_number(cell)) {
            let place = format!("The trace on {}", source.line(line));
            return Err(Status::TraceFormat.expected(
                place,
                format!("at most {width} values, one for each time"),
                samples.len(),
            ));
        }
        if let Some(at) = rate {
            note_rate(&mut table, head.cells[at], leading.get(at).copied().unwrap_or_default(), &marks, || {
                source.line(line)
            })?;
        }
        width = if is_heading { width } else { width.max(samples.len()) };
        if table.columns.len() == MAX_COLUMNS || (table.columns.len() + 1) * width > MAX_VALUES {
            return Err(Status::TooLarge.expected(
                source,
                format!("at most {MAX_COLUMNS} traces and {MAX_VALUES} values"),
                "more",
            ));
        }
        let mut column = Cells::of_numbers(name.chars().take(200).collect(), Vec::new());
        samples.iter().take(width).for_each(|cell| column.push(cell, &marks));
        if let Some((at, cell)) = column.words().next() {
            let place = format!("Column {} on {}", lead + at + 1, source.line(line));
            return Err(Status::TraceFormat.expected(place, "a finite number", quoted(cell)));
        }
        if !options.keep_totals && is_unnamed_summary(&column, &table.columns[usize::from(is_heading)..]) {
            skipped.get_or_insert((line, quoted(text)));
        } else {
            table.columns.push(column);
        }
    }
    if table.columns.len() == usize::from(is_heading) {
        return Err(Status::TraceFormat.expected(source, "a file with a row of values for each trace", "none"));
    } else if !is_heading && options.sample_rate.is_none() && settings::sample_rate(lines.before(head.line)).is_none() {
        return Err(refuse_without_times(source));
    }
    table.columns.iter_mut().for_each(|column| column.values.resize(width, f64::NAN));
    table.lines = (lead + 1..=lead + width).collect();
    table.warnings.extend(skipped.map(|(line, text)| {
        left_out(format!(
            "{text} on {} is not part of a trace, and was left out with any others like it.",
            source.line(line)
        ))
    }));
    Ok(table)
}

/// Refuses a damaged time, which would cut the run of times short and so drop samples.
fn check_heading(head: &Row, lines: Lines, delimiter: Delimiter, source: &Source) -> Result<()> {
    let has_samples_under = |at: usize| {
        let mut cells =
            lines.filled().filter(|(line, _)| *line > head.line).filter_map(|(_, text)| delimiter.values(text).nth(at));
        // Under an empty corner, whole numbers name the traces.
        cells.any(|cell| is_number(cell) && (!head.cells[at].is_empty() || cell.contains(['.', ','])))
    };
    let looks_like_a_time = |cell: &str| is_missing(cell) || cell.contains(char::is_numeric) || is_damaged_number(cell);
    let before = head
        .run
        .start
        .checked_sub(1)
        .filter(|&at| at > 0 && looks_like_a_time(head.cells[at]) && has_samples_under(at));
    let after = Some(head.run.end).filter(|&at| head.cells.iter().skip(at + 1).any(|cell| is_number(cell)));
    match before.or(after).filter(|_| head.is_plain() && delimiter != Delimiter::Spaces) {
        Some(at) => {
            let place = format!("The time in column {} on {}", at + 1, source.line(head.line));
            Err(Status::TraceFormat.expected(place, "a finite number", quoted(head.cells[at])))
        }
        None => Ok(()),
    }
}

/// Whether a row without a name, under two or more that have names, is their total or their mean at every time.
fn is_unnamed_summary(row: &Cells, above: &[Cells]) -> bool {
    if !row.title.is_empty() || above.len() < 2 || above.iter().any(|trace| trace.title.is_empty()) {
        return false;
    }
    let total =
        |at: usize| above.iter().filter_map(|trace| trace.values.get(at)).filter(|value| !value.is_nan()).sum::<f64>();
    // The summary may be rounded to three digits.
    let agrees = |divisor: f64| {
        row.values.iter().enumerate().all(|(at, value)| (value - total(at) / divisor).abs() <= 0.005 * value.abs())
    };
    agrees(1.0) || agrees(above.len() as f64)
}

/// A missing value that is written out, such as `NaN`.
fn is_gap(cell: &str) -> bool {
    !cell.is_empty() && is_missing(cell)
}

pub fn refuse_without_times(source: &Source) -> Error {
    Status::TraceFormat
        .error(format!("Each trace in {source} lies in a row, and no row gives their times. Give SampleRate, in Hz."))
}

/// Takes a trace's sample rate from its own cell. The traces share their times, so all must have the same.
fn note_rate(table: &mut Table, title: &str, cell: &str, marks: &[Decimal], place: impl Fn() -> String) -> Result<()> {
    let number = marks.iter().find_map(|mark| mark.number(cell)).filter(|rate| *rate > 0.0);
    match (number.zip(settings::rate_scale(title)).map(|(rate, scale)| rate * scale), table.sample_rate) {
        (Some(rate), None) => table.sample_rate = Some(rate),
        (rate, Some(first)) if rate == Some(first) || cell.is_empty() => {}
        (_, first) => {
            let expected = first
                .map_or("a positive number".into(), |first| format!("that of the other traces, {} Hz", exact(first)));
            return Err(Status::TraceFormat.expected(
                format!("The sample rate on {}", place()),
                expected,
                quoted(cell),
            ));
        }
    }
    Ok(())
}
