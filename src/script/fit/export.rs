//! `swarmfit.export`.

use std::path::{Path, PathBuf};

use super::stored::Stored;
use super::tables::is_our_table;
use crate::error::{Result, Status};
use crate::replace::{replace_all, resolved, start_of};
use crate::script::argument::Argument;
use crate::script::call::{Call, Reply, leading};
use crate::script::files::file_to_write;
use crate::script::options::Catalogue;
use crate::script::value::Value;

/// Enough for the titles of a table of a thousand parameters.
const RECOGNISED_BYTES: u64 = 1 << 20;

static OPTIONS: Catalogue =
    Catalogue { function: "swarmfit.export", supported: &[&["Table", "Overwrite"]], later: &[] };

pub fn export<'a>(_: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let ([result, file], rest) = leading(OPTIONS.function, ["result", "file"], arguments)?;
    let (result, path, options) = (Stored::read(&result)?, file_to_write(&file, &["csv"])?, OPTIONS.parse(rest)?);
    let overwrites = options.read("Overwrite", Argument::switch)?.unwrap_or(false);
    let tables = write_tables(&result, &path, options.get("Table"), overwrites)?;
    let given = Path::new(file.text()?);
    let names: Vec<String> = file_names(given, &tables).iter().map(|name| name.to_string_lossy().into()).collect();
    Ok(Reply::of([Value::texts(&names)]))
}

/// The same for a result that is not in a script.
pub fn export_value(result: &Value, file: &Path, table: Option<String>, overwrites: bool) -> Result<()> {
    file_to_write(&Argument::new("file", &Value::Text(file.to_string_lossy().into())), &["csv"])?;
    let table = table.map(Value::Text);
    let result = Stored::read(&Argument::new("result", result))?;
    write_tables(&result, file, table.as_ref().map(|name| Argument::new("table", name)), overwrites).map(drop)
}

/// The first table goes in `file` itself, and the others beside it.
fn file_names(file: &Path, tables: &[&str]) -> Vec<PathBuf> {
    let beside = |table: &&str| {
        let mut name = file.with_extension("").into_os_string();
        name.extend([format!("_{table}.").as_ref(), file.extension().unwrap_or_default()]);
        name.into()
    };
    [file.into()].into_iter().chain(tables[1..].iter().map(beside)).collect()
}

/// Writes all of the tables or none, and gives their names. Unless it `overwrites`, it replaces only tables of ours.
fn write_tables(result: &Stored, file: &Path, only: Option<Argument>, overwrites: bool) -> Result<Vec<&'static str>> {
    let choices: Vec<_> = result.table_names().iter().map(|&name| (name, name)).collect();
    let tables = only.map_or(Ok(result.table_names().into()), |table| table.choice(&choices).map(|name| vec![name]))?;
    let names = file_names(file, &tables);
    let cannot = |name: &Path, error| {
        Status::FileAccess.error(format!("'{}' cannot be written: {error}. No file was changed.", name.display()))
    };
    let mut files = Vec::new();
    for (name, table) in names.iter().zip(&tables) {
        let path = resolved(name).map_err(|error| cannot(name, error))?;
        let start = if overwrites {
            Vec::new()
        } else {
            start_of(&path, RECOGNISED_BYTES).map_err(|error| cannot(name, error))?
        };
        if !start.is_empty() && !is_our_table(&start) {
            return Err(Status::FileExists.error(format!(
                "'{}' exists, and is no table that swarmfit wrote. No file was changed. Choose another name, or give \
                 'Overwrite', true.",
                name.display()
            )));
        }
        files.push((path, result.table(table)?));
    }
    replace_all(&files).map_err(|(index, error)| cannot(&names[index], error))?;
    Ok(tables)
}
