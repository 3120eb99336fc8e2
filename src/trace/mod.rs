//! Reads recordings from delimited text files.

mod table;
mod time_unit;

pub use time_unit::TimeUnit;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use table::Table;

use crate::error::{Result, Status, Warning, brief, exact};

const MAX_BYTES: u64 = 256 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// Counted from 1, where the time is 1.
    Number(u64),
    /// As in the header, in any letter case.
    Name(String),
}

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// By default the header's, or else ms.
    pub time_unit: Option<TimeUnit>,
    /// The values to keep; empty means all.
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug)]
pub struct Trace {
    /// The time in ms, then the values. NaN is a missing value.
    pub columns: Vec<Vec<f64>>,
    /// One for each column; empty without a header.
    pub names: Vec<String>,
    /// The file's unit of time.
    pub time_unit: TimeUnit,
    pub warning: Option<Warning>,
}

pub fn read(path: &Path, options: &ReadOptions) -> Result<Trace> {
    let name = format!("'{}'", path.display());
    parse(&read_bytes(path, &name)?, &name, options)
}

fn read_bytes(path: &Path, name: &str) -> Result<Vec<u8>> {
    let unreadable = |error: std::io::Error| Status::FileAccess.error(format!("{name} cannot be read: {error}."));
    // Opening a pipe could wait for ever, so look first.
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Status::FileAccess.expected(name, "a file", "a folder or a device"));
    }
    if metadata.len() > MAX_BYTES {
        return Err(Status::TooLarge.expected(
            name,
            format!("at most {} MiB", MAX_BYTES >> 20),
            format!("{} bytes", metadata.len()),
        ));
    }
    let mut bytes = Vec::new();
    File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)).map_err(unreadable)?;
    Ok(bytes)
}

/// `name` stands for the file in messages.
pub fn parse(bytes: &[u8], name: &str, options: &ReadOptions) -> Result<Trace> {
    let table = Table::parse(bytes, name)?;
    let mut kept = vec![0];
    match options.columns.as_slice() {
        [] => kept.extend(1..table.columns.len()),
        chosen if chosen.len() < table.columns.len() => {
            kept.extend(chosen.iter().map(|column| find_column(&table, column)).collect::<Result<Vec<_>>>()?);
        }
        chosen => {
            return Err(Status::WrongCount.expected(
                "Column",
                format!("at most {} columns", table.columns.len() - 1),
                chosen.len(),
            ));
        }
    }
    let mut columns: Vec<Vec<f64>> = kept.iter().map(|&index| table.columns[index].clone()).collect();

    let stated = options.time_unit.or_else(|| table.header.first().and_then(|title| TimeUnit::in_title(title)));
    let time_unit = stated.unwrap_or(TimeUnit::MILLISECOND);
    columns[0].iter_mut().for_each(|time| *time = time_unit.to_ms(*time));
    let (times, written) = (&columns[0], &table.columns[0]);
    let place = |row: usize| format!("The time on line {} of {name}", table.lines[row]);
    if let Some(row) = times.iter().position(|time| !time.is_finite()) {
        return Err(Status::TraceFormat.expected(place(row), "a finite number", exact(times[row])));
    }
    if let Some(row) = times.windows(2).position(|pair| pair[1] <= pair[0]) {
        let expected = format!("later than the one before it, {}", exact(written[row]));
        return Err(Status::TimeNotIncreasing.expected(place(row + 1), expected, exact(written[row + 1])));
    }
    let warning = if stated.is_none() { doubt_milliseconds(times, name) } else { None };
    let names = kept.iter().filter_map(|&index| table.header.get(index).cloned()).collect();
    Ok(Trace { columns, names, time_unit, warning })
}

fn find_column(table: &Table, column: &Column) -> Result<usize> {
    match column {
        Column::Number(number) if (2..=table.columns.len() as u64).contains(number) => Ok(*number as usize - 1),
        Column::Number(number) => {
            Err(Status::BadValue.expected("Column", format!("from 2 to {}", table.columns.len()), number))
        }
        Column::Name(name) => {
            let titles = table.header.get(1..).unwrap_or_default();
            let exactly = titles.iter().position(|title| title == name);
            let found = exactly.or_else(|| titles.iter().position(|title| title.eq_ignore_ascii_case(name)));
            let expected = if titles.is_empty() {
                "a number, since the file has no header".into()
            } else {
                format!("one of {}", titles.join(", "))
            };
            found
                .map(|index| index + 1)
                .ok_or_else(|| Status::BadValue.expected("Column", expected, format!("'{name}'")))
        }
    }
}

/// Muscle is not sampled faster than 20 kHz or slower than 5 Hz, so such a spacing means another unit.
fn doubt_milliseconds(times: &[f64], name: &str) -> Option<Warning> {
    let spacing = (times[times.len() - 1] - times[0]) / (times.len() - 1) as f64;
    (times.len() > 1 && !(0.0499..=200.0).contains(&spacing)).then(|| Warning {
        identifier: c"swarmfit:trace:timeUnit",
        message: format!(
            "{name} gives no unit of time, so ms was assumed, and its samples are then {} ms apart. If that is wrong, give TimeUnit, such as 's'.",
            brief(spacing)
        ),
    })
}
