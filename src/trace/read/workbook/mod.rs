//! Gives a sheet of an xlsx, xls or ods workbook as text, with tabs between its cells and a line for each row.

mod archive;
mod grid;

use std::borrow::Cow;
use std::io::Cursor;

use calamine::{Ods, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsx};

use super::Sheet;
use super::cell::{is_number, quoted};
use super::lines::Source;
use super::messages::listed;
use super::stamp::is_stamp;
use crate::error::{Result, Status, Warning, catch_panic, check_count};
use archive::damaged;
use grid::Grid;

const ZIP_MARK: &[u8] = b"PK\x03\x04";
const XLS_MARK: &[u8] = b"\xD0\xCF\x11\xE0";

type Workbook<'a> = Sheets<Cursor<Cow<'a, [u8]>>>;

pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(ZIP_MARK) || bytes.starts_with(XLS_MARK)
}

fn open<'a>(bytes: &'a [u8], name: &str) -> Result<Workbook<'a>> {
    if bytes.starts_with(XLS_MARK) {
        // An xlsx workbook with a password starts in the same way.
        let refuse = |error| damaged(name, format!("if it has a password, save it without one; {error}"));
        // Calamine panics on some damaged records.
        let opened = catch_panic(|| Ok(Xls::new(Cursor::new(bytes.into()))));
        return opened.map_err(|_| damaged(name, "a record is damaged"))?.map(Sheets::Xls).map_err(refuse);
    }
    archive::check_inflated_size(bytes, name)?;
    if archive::is_ods(bytes) {
        let completed = archive::completed_ods(bytes).map_err(|error| damaged(name, error))?;
        let bytes = completed.map_or(bytes.into(), Cow::Owned);
        Ods::new(Cursor::new(bytes)).map(Sheets::Ods).map_err(|error| damaged(name, error))
    } else {
        Xlsx::new(Cursor::new(bytes.into())).map(Sheets::Xlsx).map_err(|error| damaged(name, error))
    }
}

/// The chosen sheet, or else the first that shows rows of numbers.
pub fn read(bytes: &[u8], name: &str, chosen: Option<&Sheet>) -> Result<(String, Source, Option<Warning>)> {
    let mut workbook = open(bytes, name)?;
    let sheets = workbook.sheets_metadata().to_vec();
    let names: Vec<&str> = sheets.iter().map(|sheet| sheet.name.as_str()).collect();
    let source = |sheet: &str| Source {
        name: format!("sheet {} of {name}", quoted(sheet)),
        is_sheet: true,
        is_transposed: false,
    };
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
        let has_data = text.lines().filter(|line| looks_like_data(line)).nth(1).is_some();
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

/// Whether a row starts with a number or has several, where a setting such as `Gain, 10` has only one.
fn looks_like_data(row: &str) -> bool {
    let is_numeric = |cell: &&str| is_number(cell) || is_stamp(cell);
    let mut cells = row.split('\t').filter(|cell| !cell.is_empty());
    cells.next().as_ref().is_some_and(is_numeric) || cells.filter(is_numeric).nth(1).is_some()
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

fn sheet_text(workbook: &mut Workbook, sheet: &str, name: &str) -> Result<String> {
    let (merged, is_from_1904) = match workbook {
        Sheets::Xlsx(book) => (book.merge_cells_by_sheet_name(sheet).unwrap_or_default(), book.has_1904_epoch()),
        Sheets::Xls(book) => (book.merge_cells_by_sheet_name(sheet).unwrap_or_default(), book.has_1904_epoch()),
        _ => (Vec::new(), false),
    };
    let mut grid = Grid::new(name, &merged, is_from_1904);
    if let Sheets::Xlsx(book) = workbook {
        // Cell by cell, since a dense copy of a sheet with one far cell would not fit in memory.
        let mut cells = book.worksheet_cells_reader(sheet).map_err(|error| damaged(name, error))?;
        while let Some(cell) = cells.next_cell().map_err(|error| damaged(name, error))? {
            grid.add(cell.get_position(), &cell.get_value().clone().into())?;
        }
    } else {
        let range = workbook.worksheet_range(sheet).map_err(|error| damaged(name, error))?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            grid.add((top + row as u32, left + column as u32), value)?;
        }
    }
    grid.finish()
}
