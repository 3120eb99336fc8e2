//! xlsx workbooks, written here from their XML.

use std::io::{Cursor, Write};

use swarmfit::error::Status;
use swarmfit::trace::{Decimal, Sheet};
use zip::write::SimpleFileOptions;

use crate::{assert_refused, instruments, kinds, named, plain, read_with, shown};

/// A sheet's rows, from text with tabs.
pub fn rows_of(text: &str) -> String {
    let cell = |row: usize, (column, cell): (char, &str)| match cell.parse::<f64>() {
        _ if cell.is_empty() => String::new(),
        _ if cell.starts_with('#') => format!(r#"<c r="{column}{row}" t="e"><f>1/0</f><v>{cell}</v></c>"#),
        Ok(_) => format!(r#"<c r="{column}{row}"><v>{cell}</v></c>"#),
        Err(_) => format!(r#"<c r="{column}{row}" t="inlineStr"><is><t>{cell}</t></is></c>"#),
    };
    let row = |(row, line): (usize, &str)| {
        format!(
            r#"<row r="{row}">{}</row>"#,
            ('A'..).zip(line.split('\t')).map(|item| cell(row, item)).collect::<String>()
        )
    };
    (1..).zip(text.lines()).map(row).collect()
}

/// Each sheet has a name and its rows.
pub fn workbook(sheets: &[(&str, String)]) -> Vec<u8> {
    const KINDS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link =
        |id: usize, kind: &str, to: &str| format!(r#"<Relationship Id="r{id}" Type="{KINDS}/{kind}" Target="{to}"/>"#);
    let (mut parts, mut entries, mut links) = (Vec::new(), String::new(), String::new());
    for (id, (name, rows)) in (1..).zip(sheets) {
        entries += &format!(r#"<sheet name="{name}" sheetId="{id}" r:id="r{id}"/>"#);
        links += &link(id, "worksheet", &format!("worksheets/sheet{id}.xml"));
        parts.push((
            format!("xl/worksheets/sheet{id}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ));
    }
    let root = link(1, "officeDocument", "xl/workbook.xml");
    parts.extend([
        ("_rels/.rels".into(), format!("<Relationships>{root}</Relationships>")),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")),
        ("xl/workbook.xml".into(), format!(r#"<workbook xmlns:r="{KINDS}"><sheets>{entries}</sheets></workbook>"#)),
    ]);
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn one_sheet(text: &str) -> Vec<u8> {
    workbook(&[("Data", rows_of(text))])
}

#[test]
fn a_sheet_reads_as_its_text_does() {
    let text = "Trabecula 3\n\n\tTime\tCa\n\ts\tnM\n\t0\t100\n\t0.009\t#DIV/0!\n\n\t0.02\t1234.567";
    assert_eq!(shown(plain(one_sheet(text))), format!("[[0.0, 9.0, 20.0], [0.1, NaN, {}]]", 1234.567 / 1e3));
    for export in [instruments::DMC, instruments::ION_WIZARD] {
        assert_eq!(shown(plain(one_sheet(export))), shown(plain(export)));
    }
    let values = read_with(one_sheet("F\n1.5\n2"), |options| options.sample_rate = Some(100.0));
    assert_eq!(shown(values), "[[0.0, 10.0], [1.5, 2.0]]");
    assert_refused(plain(one_sheet("t\tF\n0\t1\n\n1\tx")), Status::TraceFormat, "Column 2 on row 4 of sheet 'Data'");
}

#[test]
fn a_number_that_is_stored_as_text_has_its_own_decimal_mark() {
    // A space keeps a cell from being stored as a number.
    let sheet = |cells: [&str; 3]| one_sheet(&format!("t (ms)\tF\n0\t{}\n1\t{}\n2\t{}", cells[0], cells[1], cells[2]));
    for cells in [
        ["1.125", "2,5", "1234"],
        ["1,125", "2,5", "1.234,0"],
        ["1.125", " 2.5", "1,234.0"],
        ["1,125", "2,5", " 1234.0"],
    ] {
        assert_eq!(shown(plain(sheet(cells))), "[[0.0, 1.0, 2.0], [1.125, 2.5, 1234.0]]", "{cells:?}");
    }
    let doubtful = sheet(["1,125", "2.5", "1.125"]);
    assert_refused(plain(&doubtful), Status::TraceFormat, "'1,125' on row 2");
    let with_commas = read_with(&doubtful, |options| options.decimal = Some(Decimal::Comma));
    assert_eq!(with_commas.unwrap().columns[1], [1.125, 2.5, 1.125]);
}

#[test]
fn a_sheet_is_chosen_by_name_or_number_or_for_its_numbers() {
    let sheets = [("Notes", "Cell\t3"), ("WT", "t_ms\tF\n0\t1\n1\t2"), ("Mutant", "t_ms\tF\n0\t3\n1\t4")];
    let file = workbook(&sheets.map(|(name, text)| (name, rows_of(text))));
    let sheet = |sheet| read_with(&file, |options| options.sheet = Some(sheet));
    let first = plain(&file).unwrap();
    assert!(first.columns[1] == [1.0, 2.0] && kinds(&first.warnings) == ["sheet"]);
    for chosen in [named("mutant"), Sheet::Number(3)].map(sheet).map(Result::unwrap) {
        assert!(chosen.columns[1] == [3.0, 4.0] && chosen.warnings.is_empty());
    }
    assert_refused(sheet(named("KO")), Status::BadValue, "'Notes', 'WT', 'Mutant'");
    assert_refused(sheet(Sheet::Number(4)), Status::BadValue, "from 1 to 3");
    assert_refused(read_with("0,1", |options| options.sheet = Some(Sheet::Number(1))), Status::BadValue, "xlsx");
}

#[test]
fn a_workbook_that_would_not_fit_in_memory_is_refused() {
    let far = |cell: &str| {
        workbook(&[("Data", format!(r#"{}<row><c r="{cell}"><v>1</v></c></row>"#, rows_of("0\t1\n1\t2")))])
    };
    assert_refused(plain(far("XFD1048576")), Status::TooLarge, "column 16384");
    assert_refused(plain(far("A4000000000")), Status::TraceFormat, "cannot be read");

    // The directory at the archive's end states each part's inflated size.
    let stating = |size: u32| {
        let mut file = one_sheet("0\t1\n1\t2");
        let entry = file.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
        file[entry + 24..][..4].copy_from_slice(&size.to_le_bytes());
        plain(file)
    };
    assert_refused(stating(4_000_000_000), Status::TooLarge, "256 MiB when inflated");
    assert_refused(stating(10), Status::TraceFormat, "cannot be read");
}

#[test]
fn a_damaged_workbook_is_refused_with_advice() {
    assert_refused(plain(&one_sheet("0\t1")[..300]), Status::TraceFormat, "cannot be read");
    assert_refused(plain(one_sheet("")), Status::TraceFormat, "rows of numbers");
    assert_refused(plain(b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1\0\0"), Status::TraceFormat, "password");
}
