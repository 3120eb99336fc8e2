//! `swarmfit.readtrace`.

use super::{Call, Commands, Reply, leading};
use crate::error::{Result, Status};
use crate::mex::argument::Argument;
use crate::mex::options::Catalogue;
use crate::mex::value::Value;
use crate::trace::{self, Column, ReadOptions, TimeUnit};

pub const COMMANDS: Commands = &[("readtrace", read, 2)];

static OPTIONS: Catalogue = Catalogue {
    function: "swarmfit.readtrace",
    supported: &[&["TimeUnit", "Column"]],
    later: &["Sweep", "Sheet", "SampleRate", "Calibration"],
};

fn read<'a>(_: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let ([file], rest) = leading(OPTIONS.function, ["file"], arguments)?;
    let (path, options) = (file.path()?, OPTIONS.parse(rest)?);
    let time_unit = options
        .read("TimeUnit", |unit| unit.text().map_or_else(|_| TimeUnit::of_ms(unit.number()?), TimeUnit::named))?;
    let trace = trace::read(
        &path,
        &ReadOptions { time_unit, columns: options.read("Column", read_columns)?.unwrap_or_default() },
    )?;
    let info = Value::record([("names", Value::texts(&trace.names)), ("timeUnit", trace.time_unit.ms().into())]);
    let matrix = Value::matrix([trace.columns[0].len(), trace.columns.len()], trace.columns.concat());
    Ok(Reply::of([matrix, info]).warning(trace.warning))
}

fn read_columns(columns: &Argument) -> Result<Vec<Column>> {
    match columns.value {
        Value::Text(name) => Ok(vec![Column::Name(name.clone())]),
        Value::Cell(_, names) => {
            names.iter().map(|name| Ok(Column::Name(Argument::new("A name in Column", name).text()?.into()))).collect()
        }
        _ => Ok(columns.whole_numbers(Status::BadValue)?.into_iter().map(Column::Number).collect()),
    }
}
