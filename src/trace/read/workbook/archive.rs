//! The zip archive that holds an xlsx or an ods workbook.

use std::fmt::Display;
use std::io::{Cursor, Read, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::error::{Error, Result, Status};
use crate::trace::read::limits::MAX_BYTES;

/// A style takes far more memory than its text does.
const MAX_STYLE_BYTES: u64 = 8 << 20;
const MANIFEST: &str = "META-INF/manifest.xml";

pub fn damaged(name: &str, reason: impl Display) -> Error {
    let reason: String = reason.to_string().chars().take(200).collect();
    Status::TraceFormat.expected(
        name,
        "text or a workbook (xlsx, xls or ods)",
        format!("one that cannot be read ({reason})"),
    )
}

pub fn too_large(name: &str, what: &str, limit: u64) -> Error {
    Status::TooLarge.expected(name, format!("at most {} MiB {what}", limit >> 20), "more")
}

/// The stated sizes refuse at once. Then each part is inflated, no further than it states, since it may lie.
pub fn check_inflated_size(bytes: &[u8], name: &str) -> Result<()> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(name, error))?;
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

pub fn is_ods(bytes: &[u8]) -> bool {
    ZipArchive::new(Cursor::new(bytes)).is_ok_and(|archive| archive.index_for_name("content.xml").is_some())
}

/// An ods file that a script wrote may have no manifest, and no names for its sheets. Calamine requires both, so this
/// gives a copy that has them. It is `None` for a file that has a manifest.
pub fn completed_ods(bytes: &[u8]) -> zip::result::ZipResult<Option<Vec<u8>>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes))?;
    if archive.index_for_name(MANIFEST).is_some() {
        return Ok(None);
    }
    let content = std::io::read_to_string(archive.by_name("content.xml")?)?;
    let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    copy.raw_copy_file(archive.by_name("mimetype")?)?;
    copy.start_file(MANIFEST, stored)?;
    copy.start_file("content.xml", stored)?;
    for (number, part) in content.split("<table:table>").enumerate() {
        if number > 0 {
            write!(copy, r#"<table:table table:name="Sheet{number}">"#)?;
        }
        copy.write_all(part.as_bytes())?;
    }
    Ok(Some(copy.finish()?.into_inner()))
}
