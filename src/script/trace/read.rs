//! `swarmfit.readtrace`.

use crate::backend::abandonable;
use crate::error::{Result, Status, Warning};
use crate::named::Named;
use crate::script::argument::Argument;
use crate::script::call::{Call, Reply, leading};
use crate::script::options::Catalogue;
use crate::script::value::Value;
use crate::trace::{self, CalciumUnit, Calibration, Column, DateOrder, Decimal, Labels, Layout, ReadOptions, TimeUnit};

static OPTIONS: Catalogue = Catalogue {
    function: "swarmfit.readtrace",
    supported: &[
        &["TimeUnit", "TimeColumn", "SampleRate", "Column", "Sweep", "Sheet", "Decimal"],
        &["CalciumUnit", "Calibration", "DateOrder", "Layout", "KeepTotals"],
    ],
    later: &[],
};

static CALIBRATION: Catalogue =
    Catalogue { function: "Calibration", supported: &[&["Rmin", "Rmax", "Kd", "Beta"]], later: &[] };

pub fn read<'a>(call: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let ([file], rest) = leading(OPTIONS.function, ["file"], arguments)?;
    let (path, options) = (file.path()?, OPTIONS.parse(rest)?);
    let options = ReadOptions {
        time_unit: options
            .read("TimeUnit", |unit| unit.text().map_or_else(|_| TimeUnit::of_ms(unit.number()?), TimeUnit::named))?,
        time_column: options.read("TimeColumn", name_or_number)?,
        columns: options.read("Column", read_columns)?.unwrap_or_default(),
        sweep: options.whole_number("Sweep", Status::BadValue)?,
        sheet: options.read("Sheet", name_or_number)?,
        sample_rate: options.read("SampleRate", Argument::number)?,
        decimal: options.read("Decimal", |mark| mark.choice(&Decimal::named()))?,
        calcium_unit: options.read("CalciumUnit", |unit| CalciumUnit::named(unit.text()?))?,
        calibration: options.read("Calibration", read_calibration)?,
        date_order: options.read("DateOrder", |order| order.choice(&DateOrder::named()))?,
        layout: options.read("Layout", |layout| layout.choice(&Layout::named()))?,
        keep_totals: options.read("KeepTotals", Argument::switch)?.unwrap_or(false),
    };
    let trace = abandonable(move || trace::read(&path, &options))?;
    let shape = [trace.columns[0].len(), trace.columns.len()];
    let matrix = Value::matrix(shape, trace.columns.concat());
    if call.wanted < 2 {
        return Ok(Reply::of([matrix]).warning(trace.warnings.into_iter().chain(unseen_labels(&trace.labels))));
    }
    let label_names: Vec<String> = trace.labels.iter().map(|column| column.name.clone()).collect();
    let labels = trace.labels.into_iter().flat_map(|column| column.texts).map(Value::Text).collect();
    let info = Value::record([
        ("names", Value::texts(&trace.names)),
        ("timeUnit", trace.time_unit.ms().into()),
        ("sweeps", (trace.sweeps as u64).into()),
        ("labels", Value::Cell([shape[0], label_names.len()], labels)),
        ("labelNames", Value::texts(&label_names)),
        ("start", Value::Text(trace.start.unwrap_or_default())),
    ]);
    Ok(Reply::of([matrix, info]).warning(trace.warnings))
}

/// A caller who takes only the numbers would not see that the rows belong to different groups.
fn unseen_labels(labels: &[Labels]) -> Option<Warning> {
    let column = labels.iter().find(|column| column.texts.iter().any(|text| *text != column.texts[0]))?;
    let under = if column.name.is_empty() { String::new() } else { format!(" under '{}'", column.name) };
    Some(Warning {
        identifier: c"swarmfit:trace:leftOut",
        message: format!(
            "The rows have different labels{under}, which the matrix does not show. Call [trace, info] = \
             swarmfit.readtrace(...) to get them in info.labels."
        ),
    })
}

fn name_or_number(argument: &Argument) -> Result<Column> {
    match argument.value {
        Value::Text(name) => Ok(Column::Name(name.clone())),
        _ => argument.whole_number(Status::BadValue).map(Column::Number),
    }
}

fn read_columns(columns: &Argument) -> Result<Vec<Column>> {
    match columns.value {
        Value::Text(_) | Value::Cell(..) => columns.items().iter().map(name_or_number).collect(),
        _ => Ok(columns.whole_numbers(Status::BadValue)?.into_iter().map(Column::Number).collect()),
    }
}

fn read_calibration(calibration: &Argument) -> Result<Calibration> {
    const EXPECTED: &str = "a struct with Rmin, Rmax, Kd and perhaps Beta, or a vector of them";
    if !matches!(calibration.value, Value::Struct(_)) {
        let (_, numbers) = calibration.numbers(EXPECTED, |shape| matches!(shape, [1, 3 | 4] | [3 | 4, 1]))?;
        return Calibration::new(numbers[0], numbers[1], numbers[2], numbers.get(3).copied().unwrap_or(1.0));
    }
    let fields = CALIBRATION.parse(std::slice::from_ref(calibration.value))?;
    let field = |name| {
        let absent = || Status::BadValue.expected("Calibration", EXPECTED, format!("no {name}"));
        fields.read(name, Argument::number)?.ok_or_else(absent)
    };
    Calibration::new(
        field("Rmin")?,
        field("Rmax")?,
        field("Kd")?,
        fields.read("Beta", Argument::number)?.unwrap_or(1.0),
    )
}
