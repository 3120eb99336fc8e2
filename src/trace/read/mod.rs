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
mod limits;
mod lines;
mod messages;
mod options;
mod rows;
mod selection;
mod settings;
mod stamp;
mod table;
mod times;
mod totals;
mod trace;
mod workbook;

pub use cell::Decimal;
pub use labels::Labels;
pub use options::{Column, Layout, ReadOptions, Sheet};
pub use stamp::DateOrder;
pub use trace::Trace;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use limits::{MAX_BYTES, MAX_LINE_BYTES};
use lines::{Lines, Source};

use crate::error::{Result, Status};
use crate::text;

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
