//! Decides which column of a table is the time, and which are the values.

use super::cell::{quoted, starts_like_a_number};
use super::lines::Source;
use super::table::{Cells, Table};
use super::{Column, ReadOptions, listed};
use crate::error::{Result, Status, Warning};
use crate::trace::title;

#[derive(Clone, Copy, PartialEq)]
pub enum Timing {
    Column(usize),
    /// In Hz. Samples are counted by a column, or else by the rows.
    Rate(f64, Option<usize>),
}

pub struct Selection {
    pub timing: Timing,
    /// At least one. Like the time, they hold no text.
    pub values: Vec<usize>,
    pub warning: Option<Warning>,
}

pub fn select(table: &Table, options: &ReadOptions, source: &Source) -> Result<Selection> {
    let columns = &table.columns;
    if options.columns.len() > columns.len() {
        let expected = format!("at most {} columns", columns.len());
        return Err(Status::WrongCount.expected("Column", expected, options.columns.len()));
    }
    let chosen = options.columns.iter().map(|column| find(columns, column, "Column")).collect::<Result<Vec<_>>>()?;
    let timing = find_timing(table, options, chosen.first().copied(), source)?;
    let (Timing::Column(time) | Timing::Rate(_, Some(time))) = timing else {
        return select_values(table, timing, chosen, source);
    };
    let advice = " Choose the time with TimeColumn, or give SampleRate.";
    table.check_numbers(time, if columns[time].has_numbers() { "" } else { advice }, source)?;
    if chosen.contains(&time) {
        return Err(Status::BadValue.expected("Column", "a column of values", format!("{}, the time", time + 1)));
    }
    select_values(table, timing, chosen, source)
}

/// By number, by title, or by a title's name without its unit.
fn find(columns: &[Cells], wanted: &Column, option: &str) -> Result<usize> {
    let name = match wanted {
        Column::Number(number) if (1..=columns.len() as u64).contains(number) => return Ok(*number as usize - 1),
        Column::Number(number) => {
            return Err(Status::BadValue.expected(option, format!("from 1 to {}", columns.len()), number));
        }
        Column::Name(name) => name,
    };
    let small = name.to_lowercase();
    let tests: [&dyn Fn(&str) -> bool; 3] =
        [&|title| title == name, &|title| title.to_lowercase() == small, &|title| {
            title::split_unit(title).0.to_lowercase() == small
        }];
    let titled = || (0..columns.len()).filter(|&index| !columns[index].title.is_empty());
    for test in tests {
        match titled().filter(|&index| test(&columns[index].title)).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => return Ok(only),
            [first, second, ..] => {
                let got = format!("{}, which titles columns {} and {}", quoted(name), first + 1, second + 1);
                return Err(Status::BadValue.expected(option, "a number where titles repeat", got));
            }
        }
    }
    let titles: Vec<&str> = titled().map(|index| columns[index].title.as_str()).collect();
    let expected = if titles.is_empty() {
        "a number, since the file has no header".into()
    } else {
        format!("one of {}", listed(&titles))
    };
    Err(Status::BadValue.expected(option, expected, quoted(name)))
}

fn is_time(column: &Cells) -> bool {
    title::is_time(&column.title) && column.has_numbers()
}

fn time_columns(columns: &[Cells]) -> Vec<usize> {
    (0..columns.len()).filter(|&index| is_time(&columns[index])).collect()
}

/// Where a file has several times, each serves the columns to its right.
fn time_for(times: &[usize], value: usize) -> Option<usize> {
    times.get(times.partition_point(|&time| time < value).saturating_sub(1)).copied()
}

/// Whether a column numbers the rows, under such a title or under none where others have one.
fn is_counter(columns: &[Cells], index: usize) -> bool {
    let Cells { title, values, .. } = &columns[index];
    let counts = || values.windows(2).all(|pair| pair[1] == pair[0] + 1.0);
    let is_unnamed = index == 0 && title.is_empty() && columns.get(1).is_some_and(|next| !next.title.is_empty());
    title::is_counter(title) && columns[index].has_numbers() || is_unnamed && columns.len() > 2 && counts()
}

fn find_timing(table: &Table, options: &ReadOptions, value: Option<usize>, source: &Source) -> Result<Timing> {
    let columns = &table.columns;
    if let Some(column) = &options.time_column {
        return find(columns, column, "TimeColumn").map(Timing::Column);
    }
    let counter = columns.iter().position(|column| title::is_counter(&column.title) && column.has_numbers());
    if let Some(rate) = options.sample_rate {
        return Ok(Timing::Rate(rate, counter));
    }
    if let Some(time) = time_for(&time_columns(columns), value.unwrap_or(0)) {
        return Ok(Timing::Column(time));
    }
    // Labels may come first, but what looks like a date must not be passed over for a column of values.
    let could_be_time = |index: &usize| {
        let Cells { title, text, .. } = &columns[*index];
        columns[*index].has_numbers()
            || title::is_time(title)
            || text.as_ref().is_some_and(|(_, cell)| starts_like_a_number(cell))
    };
    let candidates: Vec<usize> = (0..columns.len()).filter(could_be_time).collect();
    let others: Vec<usize> = candidates.iter().copied().filter(|&index| !is_counter(columns, index)).collect();
    let increases = |index: usize| columns[index].values.windows(2).all(|pair| pair[0] < pair[1]);
    let has_time = match others[..] {
        [first, _, ..] => counter.is_none() && table.sample_rate.is_none() || increases(first),
        [only] => columns[only + 1..].iter().any(|column| column.text.is_some() || !column.title.is_empty()),
        [] => false,
    };
    match (table.sample_rate, counter) {
        (Some(rate), Some(_)) => Ok(Timing::Rate(rate, counter)),
        _ if has_time => Ok(Timing::Column(others[0])),
        (Some(rate), None) => Ok(Timing::Rate(rate, None)),
        (None, Some(counter)) if options.time_unit.is_some() => Ok(Timing::Column(counter)),
        (None, _) => Err(Status::TraceFormat.error(format!(
            "There is no column of times beside the values on {}. Give SampleRate, in Hz.",
            source.line(table.lines[0])
        ))),
    }
}

fn select_values(table: &Table, timing: Timing, chosen: Vec<usize>, source: &Source) -> Result<Selection> {
    let columns = &table.columns;
    let time = if let Timing::Column(time) = timing { Some(time) } else { None };
    let times = time_columns(columns);
    let same =
        |a: usize, b: usize| columns[a].values.iter().zip(&columns[b].values).all(|(a, b)| a.total_cmp(b).is_eq());
    let has_other_times = |index: usize| {
        let time = time.filter(|&time| times.binary_search(&time).is_ok());
        time.zip(time_for(&times, index)).is_some_and(|(time, own)| own != time && !same(time, own))
    };
    if let Some(&stray) = chosen.iter().skip(1).find(|&&index| has_other_times(index)) {
        let got = format!("{} and {}, which have different times", chosen[0] + 1, stray + 1);
        return Err(Status::BadValue.expected("Column", "columns that share their times", got));
    }
    let (mut values, mut left_out) = (chosen, Vec::new());
    let advice = if values.is_empty() && columns.len() > 2 { " Column can leave it out." } else { "" };
    if values.is_empty() {
        let is_empty = |column: &Cells| column.title.is_empty() && column.text.is_none() && !column.has_numbers();
        // Past an empty column, a sheet has its owner's own sums and notes.
        let table_starts = columns.iter().position(|column| !is_empty(column)).unwrap_or(0);
        let margin =
            (table_starts + 2..columns.len()).find(|&index| is_empty(&columns[index])).unwrap_or(columns.len());
        for (index, column) in columns.iter().enumerate() {
            if Some(index) == time || is_time(column) || is_counter(columns, index) || is_empty(column) {
                continue;
            }
            let is_sparse = || column.values.iter().filter(|value| !value.is_nan()).count() * 2 <= table.lines.len();
            let is_words = column.text.is_some() && !column.has_numbers();
            let is_kept = !(is_words || has_other_times(index) || index > margin && is_sparse());
            if is_kept { &mut values } else { &mut left_out }.push(index);
        }
    }
    for &index in if values.is_empty() { &left_out } else { &values } {
        table.check_numbers(index, advice, source)?;
    }
    if values.is_empty() {
        let place = format!("The row on {}", source.line(table.lines[0]));
        return Err(Status::TraceFormat.expected(place, "a time and its values", "only a time"));
    }
    let describe = |&index: &usize| {
        let reason = if has_other_times(index) { "has other times" } else { "is not a column of numbers" };
        format!("column {} {}, which {reason}", index + 1, quoted(&columns[index].title)).replace(" '',", ",")
    };
    let warning = (!left_out.is_empty()).then(|| Warning {
        identifier: c"swarmfit:trace:leftOut",
        message: format!(
            "Left out of {source}: {}. Column chooses what is read.",
            left_out.iter().take(5).map(describe).collect::<Vec<_>>().join("; ")
        ),
    });
    Ok(Selection { timing, values, warning })
}
