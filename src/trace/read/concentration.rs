//! Decides which columns hold calcium, and brings those to micromolar.

use super::ReadOptions;
use super::column::Cells;
use super::lines::Source;
use crate::error::{Result, Status, Warning};
use crate::trace::{CalciumUnit, doubt_micromolar, title};

/// Converts the values and renames their titles. `place` names a row.
pub fn convert(
    columns: &mut [Cells],
    options: &ReadOptions,
    source: &Source,
    place: impl Fn(usize) -> String,
) -> Result<Vec<Warning>> {
    let is_target = targets_of_options(columns, options, source)?;
    let mut warnings = Vec::new();
    let mut unit_on_the_left = None;
    for (column, is_target) in columns.iter_mut().zip(is_target) {
        let name = column.name();
        let what = if name.is_empty() { format!("Calcium in {source}") } else { format!("'{name}' in {source}") };
        let quantity = quantity_of(column).to_owned();
        let titled_unit = unit_in(&quantity);
        // An error bar beside calcium must stay in the same unit as the calcium. A count may stand between them.
        if unit_on_the_left.is_some() && !is_target && quantity.eq_ignore_ascii_case("n") {
            continue;
        }
        if let Some(unit) = unit_on_the_left.take().filter(|_| titled_unit.is_none() && title::is_error_bar(&quantity))
            && convert_error_bar(column, unit)
        {
            unit_on_the_left = Some(unit);
            continue;
        }
        if let Some(calibration) = options.calibration.filter(|_| is_target) {
            warnings.extend(calibration.apply(&mut column.values, &place)?);
        } else if let Some(unit) = options.calcium_unit.filter(|_| is_target).or(titled_unit) {
            column.values.iter_mut().for_each(|level| *level = unit.to_micromolar(*level));
            unit_on_the_left = Some(unit);
        } else {
            warnings.extend(doubt_as_written(&what, &quantity, &column.values));
            continue;
        }
        warnings.extend(doubt_micromolar(&what, &column.values));
        let stem = if titled_unit.is_some() { title::split_unit(&quantity).0 } else { &quantity };
        let renamed = column.groups.iter_mut().find(|group| **group == quantity).unwrap_or(&mut column.title);
        *renamed = title::with_unit(stem, "uM");
    }
    // One of each kind tells enough.
    warnings.sort_by_key(|warning| warning.identifier);
    warnings.dedup_by_key(|warning| warning.identifier);
    Ok(warnings)
}

/// Converts from the unit in the column's title, or from `calcium` if it has none. Says whether it did.
fn convert_error_bar(column: &mut Cells, calcium: CalciumUnit) -> bool {
    let written = title::bracketed(&column.title).last().map(str::to_owned);
    let Some(unit) = written.as_deref().map_or(Some(calcium), CalciumUnit::written) else { return false };
    column.values.iter_mut().for_each(|level| *level = unit.to_micromolar(*level));
    column.title = match written {
        Some(written) => column.title.replace(&written, "uM"),
        None => title::with_unit(&column.title, "uM"),
    };
    true
}

/// The title that says what was measured. Over `Cell 1` and `Cell 2`, that is the title which they share.
fn quantity_of(column: &Cells) -> &str {
    let shared = column.groups.iter().rev().find(|group| !title::is_instance(group));
    shared.filter(|_| title::is_instance(&column.title)).unwrap_or(&column.title)
}

/// The unit of a title that plainly names a concentration of calcium.
fn unit_in(title: &str) -> Option<CalciumUnit> {
    let (name, unit) = title::split_unit(title);
    let is_set_apart = title::split_brackets(title).is_some() || title[name.len()..].trim().starts_with([',', '/']);
    // `Ca 2 mM` names a condition of the experiment, and the M of `Ca M` may stand for anything.
    let last_word = name.rsplit([' ', '_', '=']).next().unwrap_or_default();
    let is_a_condition = last_word.replace(',', ".").parse::<f64>().is_ok();
    let is_plain = is_set_apart || !is_a_condition && unit != "M";
    CalciumUnit::written(unit).filter(|_| is_plain && title::is_calcium(title) && !title::is_ratio(name))
}

/// For each column, whether `Calibration` or `CalciumUnit` applies to it. Those are the columns that pass the first of
/// several tests that any column passes, so that force is never scaled along with calcium.
fn targets_of_options(columns: &[Cells], options: &ReadOptions, source: &Source) -> Result<Vec<bool>> {
    type Test<'a> = &'a dyn Fn(&str) -> bool;
    let could_be_either = |title: &str| {
        let has_a_unit = title::split_brackets(title).is_some() || title.ends_with("nm");
        columns.len() == 1 || !title::is_other_quantity(title) && !has_a_unit
    };
    let (option, tests): (_, [Test; 3]) = match (options.calibration, options.calcium_unit) {
        (Some(_), _) => {
            ("Calibration", [&|title| title::is_ratio(title), &|title| title::is_calcium(title), &could_be_either])
        }
        (_, Some(_)) => (
            "CalciumUnit",
            [&|title| title::is_calcium(title) && !title::is_ratio(title), &title::is_ratio, &could_be_either],
        ),
        (None, None) => return Ok(vec![false; columns.len()]),
    };
    let is_calibrated = |title: &str| options.calibration.is_some() && unit_in(title).is_some();
    let quantities: Vec<&str> = columns.iter().map(quantity_of).collect();
    let test = tests.iter().find(|test| quantities.iter().any(|title| test(title))).ok_or_else(|| {
        Status::BadValue.error(format!(
            "No title in {source} names calcium or a ratio, so {option} has nothing to apply to. Choose one column \
             with Column."
        ))
    })?;
    Ok(quantities.iter().map(|title| test(title) && !is_calibrated(title)).collect())
}

/// Warns of a column that was not converted, and that could be mistaken for calcium in micromolar.
fn doubt_as_written(what: &str, title: &str, levels: &[f64]) -> Option<Warning> {
    let unit = title::split_unit(title).1;
    // As in `10^-7 M`.
    let is_scaled = unit.contains(char::is_numeric) && (unit.ends_with('M') || unit.contains("mol"));
    if title::is_ratio(title) {
        let message = format!("{what} is a ratio, not a concentration. For calcium in micromolar, give Calibration.");
        Some(Warning { identifier: c"swarmfit:trace:calibration", message })
    } else if !title::is_calcium(title) {
        None
    } else if ["nm", "mm"].contains(&unit.to_lowercase().as_str()) || is_scaled {
        let message = format!(
            "{what} was left as written, since '{unit}' is not plainly the unit of a concentration there. If it is \
             one, give CalciumUnit."
        );
        Some(Warning { identifier: c"swarmfit:trace:calciumLevel", message })
    } else {
        doubt_micromolar(what, levels)
    }
}
