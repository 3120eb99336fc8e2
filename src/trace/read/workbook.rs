//! Gives a sheet of an xlsx workbook as text, with tabs between its cells and a line for each row.

use std::fmt::{Display, Write};
use std::io::{Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::cell::{is_number, quoted};
use super::lines::Source;
use super::{MAX_BYTES, MAX_COLUMNS, Sheet, listed};
use crate::error::{Error, Result, Status, Warning, check_count};

/// A style takes far more memory than its text does.
const MAX_STYLE_BYTES: u64 = 8 << 20;
const MAX_ROWS: u32 = 1 << 20;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

/// The chosen sheet, or else the first that shows rows of numbers.
pub fn read(bytes: &[u8], name: &str, chosen: Option<&Sheet>) -> Result<(String, Source, Option<Warning>)> {
    check_inflated_size(bytes, name)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(|error| damaged(name, error))?;
    let sheets = workbook.sheets_metadata().to_vec();
    let names: Vec<&str> = sheets.iter().map(|sheet| sheet.name.as_str()).collect();
    let source = |sheet: &str| Source { name: format!("sheet {} of {name}", quoted(sheet)), is_sheet: true };
    if let Some(chosen) = chosen {
        let sheet = find_sheet(&names, chosen)?;
        return Ok((sheet_text(&mut workbook, sheet, name)?, source(sheet), None));
    }
    let shown =
        sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
    let shown: Vec<&str> = shown.map(|sheet| sheet.name.as_str()).collect();
    let mut sparse = None;
    for sheet in shown.iter().take(32) {
        let text = sheet_text(&mut workbook, sheet, name)?;
        let is_numbers = |line: &&str| line.split('\t').find(|cell| !cell.is_empty()).is_some_and(is_number);
        let has_data = text.lines().filter(is_numbers).nth(1).is_some();
        let warning = (shown.len() > 1).then(|| Warning {
            identifier: c"swarmfit:trace:sheet",
            message: format!("{name} has the sheets {}. '{sheet}' was read; choose with Sheet.", listed(&shown)),
        });
        if has_data {
            return Ok((text, source(sheet), warning));
        } else if !text.is_empty() {
            sparse.get_or_insert((text, source(sheet), warning));
        }
    }
    sparse.ok_or_else(|| Status::TraceFormat.expected(name, "a workbook with rows of numbers", "none"))
}

fn find_sheet<'a>(names: &[&'a str], chosen: &Sheet) -> Result<&'a str> {
    match chosen {
        Sheet::Number(number) => check_count(Status::BadValue, "Sheet", *number, 1..=names.len() as u64)
            .map(|()| names[*number as usize - 1]),
        Sheet::Name(wanted) => {
            let found = names.iter().find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase());
            let refuse = || Status::BadValue.expected("Sheet", format!("one of {}", listed(names)), quoted(wanted));
            found.copied().ok_or_else(refuse)
        }
    }
}

fn damaged(name: &str, reason: impl Display) -> Error {
    let reason: String = reason.to_string().chars().take(200).collect();
    Status::TraceFormat.expected(name, "text or an xlsx workbook", format!("an archive that cannot be read ({reason})"))
}

fn too_large(name: &str, what: &str, limit: u64) -> Error {
    Status::TooLarge.expected(name, format!("at most {} MiB {what}", limit >> 20), "more")
}

/// The stated sizes refuse at once. Then each part is inflated, no further than it states, since it may lie.
fn check_inflated_size(bytes: &[u8], name: &str) -> Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(name, error))?;
    if archive.decompressed_size().is_some_and(|size| size > MAX_BYTES.into()) {
        return Err(too_large(name, "when inflated", MAX_BYTES));
    }
    let mut total: u64 = 0;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(|error| damaged(name, error))?;
        let stated = part.size();
        total = total.saturating_add(stated);
        if total > MAX_BYTES {
            return Err(too_large(name, "when inflated", MAX_BYTES));
        } else if stated > MAX_STYLE_BYTES && part.name_raw().to_ascii_lowercase().ends_with(b"styles.xml") {
            return Err(too_large(name, "of styles", MAX_STYLE_BYTES));
        }
        let found =
            std::io::copy(&mut part.take(stated + 1), &mut std::io::sink()).map_err(|error| damaged(name, error))?;
        if found > stated {
            return Err(damaged(name, "a part is larger than it states"));
        }
    }
    Ok(())
}

/// Cell by cell, since a dense copy of a sheet with one far cell would not fit in memory.
fn sheet_text(workbook: &mut Workbook, sheet: &str, name: &str) -> Result<String> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(|error| damaged(name, error))?;
    let (mut text, mut at) = (String::new(), (0, 0));
    while let Some(cell) = cells.next_cell().map_err(|error| damaged(name, error))? {
        let (row, column) = cell.get_position();
        if *cell.get_value() == DataRef::Empty {
            continue;
        } else if row >= MAX_ROWS || column as usize >= MAX_COLUMNS {
            let got = format!("a cell in row {}, column {}", u64::from(row) + 1, u64::from(column) + 1);
            return Err(Status::TooLarge.expected(
                name,
                format!("at most {MAX_ROWS} rows of {MAX_COLUMNS} columns"),
                got,
            ));
        } else if (row, column) <= at && !text.is_empty() {
            return Err(damaged(name, "its cells are out of order"));
        }
        text.extend((at.0..row).map(|_| '\n'));
        text.extend((if row == at.0 { at.1 } else { 0 }..column).map(|_| '\t'));
        at = (row, column);
        write_cell(&mut text, cell.get_value());
        if text.len() as u64 > MAX_BYTES {
            return Err(too_large(name, "as text", MAX_BYTES));
        }
    }
    Ok(text)
}

fn write_cell(text: &mut String, value: &DataRef) {
    let plain = |words: &str| words.replace(['\t', '\n', '\r', '"'], " ");
    // Writing to a string cannot fail.
    let _ = match value {
        DataRef::Int(number) => write!(text, "{number}"),
        DataRef::Float(number) => write!(text, "{number:?}"),
        DataRef::Bool(truth) => write!(text, "{}", u8::from(*truth)),
        DataRef::SharedString(words) => write!(text, "{}", plain(words)),
        DataRef::String(words) | DataRef::DateTimeIso(words) | DataRef::DurationIso(words) => {
            write!(text, "{}", plain(words))
        }
        DataRef::DateTime(days) if days.is_duration() || days.as_f64() < 1.0 => {
            let seconds = (days.as_f64() * 864e8).round() / 1e6;
            write!(text, "0:{}:{:09.6}", seconds.div_euclid(60.0), seconds.rem_euclid(60.0))
        }
        DataRef::DateTime(date) => {
            let (year, month, day, ..) = date.to_ymd_hms_milli();
            write!(text, "{year}-{month:02}-{day:02}")
        }
        DataRef::Error(_) | DataRef::Empty => write!(text, "NaN"),
    };
}
