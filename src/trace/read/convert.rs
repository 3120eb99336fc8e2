//! Makes a trace of a table's columns, with time in ms and calcium in micromolar.

use super::header::with_unit;
use super::lines::Source;
use super::selection::{Selection, Timing};
use super::table::Table;
use super::{ReadOptions, Trace};
use crate::error::{Result, Status, Warning, brief, exact};
use crate::trace::signal::usual_spacing;
use crate::trace::{CalciumUnit, TimeUnit, doubt_micromolar, title};

pub fn to_trace(table: Table, selection: Selection, options: &ReadOptions, source: &Source) -> Result<Trace> {
    let (written, time_title) = match selection.timing {
        Timing::Column(time) | Timing::Rate(_, Some(time)) => {
            (table.columns[time].values.clone(), table.columns[time].title.as_str())
        }
        Timing::Rate(_, None) => (count_rows(&table, source)?, ""),
    };
    // A channel that was sampled more slowly ends above the others.
    let is_used = |row: &usize| {
        !written[*row].is_nan() || selection.values.iter().any(|&index| !table.columns[index].values[*row].is_nan())
    };
    let rows: Vec<usize> = (0..table.lines.len()).filter(is_used).collect();
    if rows.is_empty() {
        return Err(Status::TraceFormat.expected(source, "a file with rows of numbers", "only missing values"));
    }
    let keep = |values: &[f64]| rows.iter().map(|&row| values[row]).collect::<Vec<f64>>();
    let place = |row: usize| format!("on {}", source.line(table.lines[rows[row]]));
    let written = keep(&written);

    let mut warnings: Vec<Warning> = table.warning.iter().cloned().chain(selection.warning).collect();
    let from_rate = || TimeUnit::near(1e3 / table.sample_rate? / usual_spacing(&written)?);
    let stated = match selection.timing {
        Timing::Rate(rate, _) => Some(TimeUnit::of_ms(1e3 / rate)?),
        _ if title::is_pca(time_title) => Some(TimeUnit::MILLISECOND),
        Timing::Column(time) if table.columns[time].is_clock => Some(TimeUnit::SECOND),
        Timing::Column(_) => options.time_unit.or_else(|| TimeUnit::in_title(time_title)).or_else(from_rate),
    };
    let time_unit = stated.unwrap_or_else(|| infer_unit(&written, source, &mut warnings));
    let times: Vec<f64> = written.iter().map(|&time| time_unit.to_ms(time)).collect();
    check_times(&times, &written, time_title, place)?;

    let mut columns = vec![times];
    let mut names = vec![time_title.to_string()];
    for &index in &selection.values {
        columns.push(keep(&table.columns[index].values));
        names.push(table.columns[index].title.clone());
    }
    let is_titled = names.iter().any(|name| !name.is_empty());
    warnings.extend(convert_calcium(&mut columns[1..], &mut names[1..], options, source, place)?);
    if let Some(row) = columns.iter().find_map(|column| column.iter().position(|value| value.is_infinite())) {
        return Err(Status::TraceFormat.expected(format!("The value {}", place(row)), "finite once scaled", "Inf"));
    }
    if !is_titled {
        names.clear();
    } else if matches!(selection.timing, Timing::Rate(..)) {
        names[0] = "Time (ms)".into();
    }
    Ok(Trace { columns, names, time_unit, sweeps: table.sweeps, warnings })
}

fn count_rows(table: &Table, source: &Source) -> Result<Vec<f64>> {
    match table.hole {
        None => Ok((0..table.lines.len()).map(|row| row as f64).collect()),
        Some(line) => Err(Status::TraceFormat.error(format!(
            "There is no value on {}, so the times of later rows are in doubt. Write NaN there for a lost sample, \
             or delete it.",
            source.line(line)
        ))),
    }
}

fn infer_unit(times: &[f64], source: &Source, warnings: &mut Vec<Warning>) -> TimeUnit {
    let spacing = usual_spacing(times).unwrap_or(1.0);
    let unit = TimeUnit::inferred(spacing, times[times.len() - 1] - times[0]);
    warnings.push(Warning {
        identifier: c"swarmfit:trace:timeUnit",
        message: format!(
            "No unit of time is given in {source}, so '{}' was inferred from the spacing: samples are then {} ms \
             apart. Give TimeUnit to confirm or change that.",
            unit.name().unwrap_or_default(),
            brief(spacing * unit.ms())
        ),
    });
    unit
}

fn check_times(times: &[f64], written: &[f64], title: &str, place: impl Fn(usize) -> String) -> Result<()> {
    let what = if title::is_pca(title) { "pCa" } else { "time" };
    if let Some(row) = times.iter().position(|time| !time.is_finite()) {
        let got = if written[row].is_nan() { "a missing value".into() } else { exact(written[row]) };
        return Err(Status::TraceFormat.expected(format!("The {what} {}", place(row)), "a finite number", got));
    }
    let Some(row) = times.windows(2).position(|pair| pair[1] <= pair[0]).filter(|_| what == "time") else {
        return Ok(());
    };
    let advice = match (title::is_time(title), times[row] == times[row + 1]) {
        (true, true) => " If the times were rounded, SampleRate replaces them.",
        (true, false) => "",
        (false, _) => " If that column is not the time, give TimeColumn or SampleRate.",
    };
    Err(Status::TimeNotIncreasing.error(format!(
        "The time {} must be later than the one before it, {}; got {}.{advice}",
        place(row + 1),
        exact(written[row]),
        exact(written[row + 1])
    )))
}

/// An option applies to the columns whose titles say calcium or a ratio, or to all if none does.
fn convert_calcium(
    columns: &mut [Vec<f64>],
    titles: &mut [String],
    options: &ReadOptions,
    source: &Source,
    place: impl Fn(usize) -> String,
) -> Result<Vec<Warning>> {
    let is_calcium = |title: &str| title::is_calcium(title) || title::is_ratio(title);
    let is_for_all = (options.calibration.is_some() || options.calcium_unit.is_some())
        && !titles.iter().any(|title| is_calcium(title));
    let mut warnings = Vec::new();
    for (levels, title) in columns.iter_mut().zip(titles).filter(|(_, title)| is_for_all || is_calcium(title)) {
        let what = if title.is_empty() { format!("Calcium in {source}") } else { format!("'{title}' in {source}") };
        let titled_unit = CalciumUnit::in_title(title);
        let is_converted =
            match (options.calibration.filter(|_| titled_unit.is_none()), options.calcium_unit.or(titled_unit)) {
                (Some(calibration), _) => {
                    warnings.extend(calibration.apply(levels, &place)?);
                    true
                }
                (None, Some(unit)) => {
                    levels.iter_mut().for_each(|level| *level = unit.to_micromolar(*level));
                    true
                }
                (None, None) if title::is_ratio(title) => {
                    warnings.push(Warning {
                        identifier: c"swarmfit:trace:calibration",
                        message: format!(
                            "{what} is a ratio, not a concentration. For calcium in micromolar, give Calibration."
                        ),
                    });
                    continue;
                }
                (None, None) => false,
            };
        warnings.extend(doubt_micromolar(&what, levels));
        if is_converted {
            *title = with_unit(if titled_unit.is_some() { title::split_unit(title).0 } else { title }, "uM");
        }
    }
    // One of each kind tells enough.
    warnings.sort_by_key(|warning| warning.identifier);
    warnings.dedup_by_key(|warning| warning.identifier);
    Ok(warnings)
}
