//! Reads a recording from a file.
//!
//! Bytes become text, the text a table, and the table's chosen columns a trace.

mod axis;
mod blocks;
mod cell;
mod clock;
mod column;
mod concentration;
mod convert;
mod dialect;
mod header;
mod instruments;
mod labels;
mod lines;
mod rows;
mod selection;
mod settings;
mod stamp;
mod table;
mod times;
mod totals;
mod workbook;

pub use cell::Decimal;
pub use labels::Labels;
pub use rows::Layout;
pub use stamp::DateOrder;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use lines::{Lines, Source};

use super::{CalciumUnit, Calibration, TimeUnit};
use crate::error::{Result, Status, Warning, check_within};
use crate::text;

const MAX_BYTES: u64 = 256 << 20;
const MAX_COLUMNS: usize = 10_000;
const MAX_LINE_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// Counted from 1, as in the file.
    Number(u64),
    /// In any letter case.
    Name(String),
}

/// A sheet is chosen as a column is.
pub type Sheet = Column;

/// What is `None` is found from the file.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub time_unit: Option<TimeUnit>,
    pub time_column: Option<Column>,
    /// The values to keep; empty means all.
    pub columns: Vec<Column>,
    /// Counted from 1.
    pub sweep: Option<u64>,
    pub sheet: Option<Sheet>,
    /// In Hz. It replaces any times in the file.
    pub sample_rate: Option<f64>,
    pub decimal: Option<Decimal>,
    pub calcium_unit: Option<CalciumUnit>,
    pub calibration: Option<Calibration>,
    pub date_order: Option<DateOrder>,
    pub layout: Option<Layout>,
    /// Whether rows of numbers that look like totals or means are samples all the same.
    pub keep_totals: bool,
}

impl ReadOptions {
    fn check(&self) -> Result<()> {
        self.sample_rate.map_or(Ok(()), |rate| check_within("SampleRate, in Hz,", rate, 1e-6..=1e9))?;
        let clashes = [
            ("SampleRate", "TimeUnit", self.sample_rate.is_some() && self.time_unit.is_some()),
            ("SampleRate", "TimeColumn", self.sample_rate.is_some() && self.time_column.is_some()),
            ("Calibration", "CalciumUnit", self.calibration.is_some() && self.calcium_unit.is_some()),
        ];
        match clashes.iter().find(|(.., both)| *both) {
            Some((one, other, _)) => Err(Status::BadValue.error(format!("Give {one} or {other}, not both."))),
            None => Ok(()),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Trace {
    /// The time in ms, or pCa, then the values. NaN is a missing value. A list of events has only its times.
    pub columns: Vec<Vec<f64>>,
    /// One for each column; empty without a header.
    pub names: Vec<String>,
    pub labels: Vec<Labels>,
    /// The date or the time of day that time 0 stands for, as the file writes it.
    pub start: Option<String>,
    /// The file's unit of time, which is one sample where it has no times.
    pub time_unit: TimeUnit,
    /// How many the file holds.
    pub sweeps: usize,
    pub warnings: Vec<Warning>,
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
        let expected = format!("at most {} MiB", MAX_BYTES >> 20);
        return Err(Status::TooLarge.expected(name, expected, format!("{} bytes", metadata.len())));
    }
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes)).map_err(unreadable)?;
    Ok(bytes)
}

/// `name` stands for the file in messages.
pub fn parse(bytes: &[u8], name: &str, options: &ReadOptions) -> Result<Trace> {
    options.check()?;
    let (text, mut source, warning) = if workbook::is_workbook(bytes) {
        workbook::read(bytes, name, options.sheet.as_ref())?
    } else if options.sheet.is_some() {
        return Err(
            Status::BadValue.error(format!("Sheet is for workbooks (xlsx, xls and ods), and {name} is not one."))
        );
    } else {
        (decode(bytes, name)?, Source { name: name.into(), is_sheet: false, is_transposed: false }, None)
    };
    if let Some(index) = text.split('\n').position(|line| line.len() > MAX_LINE_BYTES) {
        let place = format!("The text on {}", source.line(index + 1));
        return Err(Status::TooLarge.expected(place, format!("at most {} MiB", MAX_LINE_BYTES >> 20), "more"));
    }
    let mut table = instruments::read(Lines::new(&text), options, &source)?;
    drop(text);
    source.is_transposed = table.lies_in_rows;
    let chosen = selection::chosen(&table, options)?;
    let axis = axis::find(&table, options, chosen.first().copied(), &source)?;
    if !options.keep_totals {
        totals::leave_out(&mut table, axis.column(), &source);
    }
    let selection = selection::select(&table, axis, &chosen, &source)?;
    let mut trace = convert::to_trace(table, axis, selection, options, &source)?;
    trace.warnings.splice(..0, warning);
    Ok(trace)
}

fn decode(bytes: &[u8], name: &str) -> Result<String> {
    let got = match bytes {
        [b'M', b'A', b'T', b'L', b'A', b'B', ..] => "a MAT-file, which load reads",
        [0x1F, 0x8B, ..] => "a gzip archive; unpack it",
        _ => "a binary file, or UTF-16 without a byte-order mark; export it as text",
    };
    text::decode(bytes).ok_or_else(|| Status::TraceFormat.expected(name, "text or a workbook", got))
}

fn left_out(message: String) -> Warning {
    Warning { identifier: c"swarmfit:trace:leftOut", message }
}

/// The first few names, for a message.
fn listed(names: &[&str]) -> String {
    let shown: Vec<String> = names.iter().take(20).map(|name| cell::quoted(name)).collect();
    shown.join(", ") + if names.len() > shown.len() { ", ..." } else { "" }
}
