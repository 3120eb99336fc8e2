//! `swarmfit.metrics`.

use super::on_columns;
use crate::error::{Error, Result, Status};
use crate::script::argument::Argument;
use crate::script::call::{Call, Reply, leading};
use crate::script::options::{Catalogue, Options};
use crate::script::value::Value;
use crate::trace::{Polarity, hill, twitch};

static OPTIONS: Catalogue = Catalogue {
    function: "swarmfit.metrics",
    supported: &[&["Protocol", "Baseline", "Stimulus", "Polarity", "Maximum"]],
    later: &[],
};

pub fn metrics<'a>(_: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let ([trace], rest) = leading(OPTIONS.function, ["trace"], arguments)?;
    let expected = "a real matrix of [time, values] or [pCa, forces]";
    let ([rows, _], numbers) = trace.numbers(expected, |[rows, columns]| rows > 0 && columns > 1)?;
    let (first, values) = numbers.split_at(rows);
    let options = OPTIONS.parse(rest)?;
    let is_pca = options.read("Protocol", |word| word.choice(&[("twitch", false), ("pca", true)]))?;
    let is_pca = is_pca.unwrap_or_else(|| hill::looks_like_pca(first));
    let (unused, subject): (&[_], _) =
        if is_pca { (&["Stimulus", "Polarity"], "a force-pCa curve") } else { (&["Maximum"], "a twitch") };
    if let Some(name) = unused.iter().find(|name| options.get(name).is_some()) {
        return Err(Status::BadValue.error(format!("{name} has no effect on {subject}.")));
    }
    if is_pca { of_curves(first, values, &options) } else { of_twitches(first, values, &options) }
}

/// Measures each of the columns that lie end to end in `values`.
fn each_column<T: Send + 'static>(
    first: &[f64],
    values: &[f64],
    measure: impl Fn(&[f64], &[f64]) -> Result<T> + Send + 'static,
) -> Result<Vec<T>> {
    on_columns(first, values, move |first, values| {
        let name_column = |index: usize, error: Error| match values.len() > first.len() {
            true => error.status.error(format!("In column {}: {error}", index + 2)),
            false => error,
        };
        let columns = values.chunks(first.len()).enumerate();
        columns.map(|(index, column)| measure(first, column).map_err(|error| name_column(index, error))).collect()
    })
}

fn row_of<T>(results: &[T], field: fn(&T) -> f64) -> Value<'static> {
    Value::matrix([1, results.len()], results.iter().map(field).collect())
}

fn of_twitches(times: &[f64], values: &[f64], options: &Options) -> Result<Reply> {
    let options = twitch::Options {
        stimulus: options.read("Stimulus", Argument::number)?,
        baseline: options.read("Baseline", Argument::number)?,
        polarity: options.read("Polarity", |word| word.choice(&Polarity::NAMED))?.unwrap_or_default(),
    };
    let twitches = each_column(times, values, move |times, column| twitch::measure(times, column, &options))?;
    let fields = Value::record([
        ("baseline", row_of(&twitches, |twitch| twitch.baseline)),
        ("peak", row_of(&twitches, |twitch| twitch.peak)),
        ("amplitude", row_of(&twitches, |twitch| twitch.amplitude)),
        ("onset", row_of(&twitches, |twitch| twitch.onset)),
        ("peakTime", row_of(&twitches, |twitch| twitch.peak_time)),
        ("timeToPeak", row_of(&twitches, |twitch| twitch.time_to_peak)),
        ("rt50", row_of(&twitches, |twitch| twitch.rt50)),
        ("rt90", row_of(&twitches, |twitch| twitch.rt90)),
    ]);
    Ok(Reply::of([fields]).warning(twitches.iter().find_map(twitch::Twitch::warning)))
}

fn of_curves(pcas: &[f64], forces: &[f64], options: &Options) -> Result<Reply> {
    let options = hill::Options {
        baseline: options.read("Baseline", Argument::number)?,
        maximum: options.read("Maximum", Argument::number)?,
    };
    let curves = each_column(pcas, forces, move |pcas, column| hill::fit(pcas, column, &options))?;
    let fields = Value::record([
        ("pCa50", row_of(&curves, |curve| curve.pca50)),
        ("hill", row_of(&curves, |curve| curve.slope)),
        ("baseline", row_of(&curves, |curve| curve.baseline)),
        ("maximum", row_of(&curves, |curve| curve.maximum)),
        ("pCa50SE", row_of(&curves, |curve| curve.pca50_se)),
        ("hillSE", row_of(&curves, |curve| curve.slope_se)),
    ]);
    Ok(Reply::of([fields]).warning(curves.into_iter().find_map(|curve| curve.warning)))
}
