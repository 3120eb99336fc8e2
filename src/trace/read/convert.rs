//! Makes a trace of a table's columns, with time in ms and calcium in micromolar.

use super::axis::Axis;
use super::column::Cells;
use super::labels::{self, Labels, MAX_LABELS};
use super::lines::Source;
use super::messages::left_out;
use super::selection::Selection;
use super::table::Table;
use super::times::{Rows, Times};
use super::{ReadOptions, Trace, concentration};
use crate::error::{Error, Result, Status, check_count};
use crate::trace::{TimeUnit, title};

pub fn to_trace(
    table: Table,
    axis: Axis,
    selection: Selection,
    options: &ReadOptions,
    source: &Source,
) -> Result<Trace> {
    let first_column = selection.events.or(axis.column());
    // A channel that was sampled more slowly ends above the others.
    let is_used = |row: &usize| {
        first_column.is_none_or(|index| table.columns[index].is_filled(*row))
            || selection.values.iter().any(|&index| !table.columns[index].values[*row].is_nan())
    };
    let used: Vec<usize> = (0..table.lines.len()).filter(is_used).collect();
    if used.is_empty() {
        return Err(Status::TraceFormat.expected(source, "a file with rows of numbers", "only missing values"));
    }
    let rows = Rows { table: &table, rows: &used, options, source };
    let mut warnings: Vec<_> = table.warnings.iter().cloned().chain(selection.warning).collect();
    let mut label_columns = selection.labels;
    if label_columns.len() * used.len() > MAX_LABELS {
        warnings.push(left_out(format!("{source} has more than {MAX_LABELS} labels, so they were left out.")));
        label_columns.clear();
    }
    let labels_along = |axis: &[f64]| -> Vec<Labels> {
        label_columns.iter().map(|&index| Labels::of(&table.columns[index], &used, axis)).collect()
    };
    if let Some(index) = selection.events {
        let main = if let Axis::Time(main) = axis { Some(main) } else { None };
        let (times, time_unit, start) = rows.events(index, main)?;
        let (labels, names) = (labels_along(&times), vec![table.columns[index].name()]);
        return Ok(Trace { columns: vec![times], names, labels, time_unit, start, sweeps: table.sweeps, warnings });
    }

    let times = read_axis(&rows, axis)?;
    let mut labels = labels_along(&times.written);
    let groups = match times.written.windows(2).position(|pair| pair[1] <= pair[0]) {
        Some(row) if !matches!(axis, Axis::Pca(_)) => {
            labels::groups(&labels, &times.written).ok_or_else(|| refuse_order(&rows, axis, &times, row + 1))?
        }
        _ => Vec::new(),
    };
    let (mut times, time_unit, start) = times.in_ms(&rows)?;
    let sweeps = table.sweeps.max(groups.len());
    let mut kept = used.clone();
    if let Some(sweep) = options.sweep.filter(|_| table.sweeps == 1) {
        check_count(Status::BadValue, "Sweep", sweep, 1..=sweeps as u64)?;
        if let Some(group) = groups.get(sweep as usize - 1) {
            (times, kept) = (picked(&times, group), picked(&used, group));
            labels.iter_mut().for_each(|column| column.texts = picked(&column.texts, group));
        }
    }

    let rows = Rows { rows: &kept, ..rows };
    let mut values: Vec<Cells> = selection.values.iter().map(|&index| table.columns[index].with_rows(&kept)).collect();
    let time_name = axis.column().map_or(String::new(), |index| table.columns[index].title.clone());
    let is_titled = !time_name.is_empty() || values.iter().any(|column| !column.name().is_empty());
    warnings.extend(concentration::convert(&mut values, options, source, |row| rows.place(row))?);
    if let Some(row) = values.iter().find_map(|column| column.values.iter().position(|value| value.is_infinite())) {
        return Err(Status::TraceFormat.expected(
            format!("The value {}", rows.place(row)),
            "finite once scaled",
            "Inf",
        ));
    }
    let time_name = if matches!(axis, Axis::Rate(..)) { "Time (ms)".into() } else { time_name };
    let names = [time_name].into_iter().chain(values.iter().map(Cells::name)).filter(|_| is_titled).collect();
    let columns = [times].into_iter().chain(values.into_iter().map(|column| column.values)).collect();
    Ok(Trace { columns, names, labels, time_unit, start, sweeps, warnings })
}

fn picked<T: Clone>(items: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&index| items[index].clone()).collect()
}

fn read_axis(rows: &Rows, axis: Axis) -> Result<Times> {
    let (written, unit) = match axis {
        Axis::Time(index) => return rows.times(index),
        Axis::Pca(index) => (rows.numbers(index, "pCa")?, TimeUnit::MILLISECOND),
        Axis::Rate(rate, Some(counter)) => (rows.numbers(counter, "time")?, TimeUnit::of_ms(1e3 / rate)?),
        Axis::Rate(rate, None) => (count_rows(rows.table, rows.source)?, TimeUnit::of_ms(1e3 / rate)?),
    };
    Ok(Times { written, unit: Some(Ok(unit)), start: None })
}

fn count_rows(table: &Table, source: &Source) -> Result<Vec<f64>> {
    match table.hole() {
        None => Ok((0..table.lines.len()).map(|row| row as f64).collect()),
        Some(line) => Err(Status::TraceFormat.error(format!(
            "There is no value on {}, so the times of later rows are in doubt. Write NaN there for a lost sample, \
             or delete it.",
            source.line(line)
        ))),
    }
}

/// The time in this row is not later than the one before it.
fn refuse_order(rows: &Rows, axis: Axis, times: &Times, row: usize) -> Error {
    let column = axis.column().map(|index| &rows.table.columns[index]);
    let written = |row: usize| column.map_or("".into(), |column| column.written(rows.rows[row]));
    let is_time = column.is_some_and(|column| title::is_time(&column.title) || column.is_stamped());
    let advice = match (is_time, times.written[row - 1] == times.written[row]) {
        (true, true) => " If the times were rounded, SampleRate replaces them.",
        (true, false) => "",
        (false, _) => {
            " If that column is not the time, give TimeColumn or SampleRate. If each trace lies in a row, give \
             'Layout', 'rows'."
        }
    };
    Status::TimeNotIncreasing.error(format!(
        "The time {} must be later than the one before it, {}; got {}.{advice}",
        rows.place(row),
        written(row - 1),
        written(row)
    ))
}
