//! `swarmfit.metrics`.

use super::columns::on_columns;
use crate::error::{Result, Status, Warning};
use crate::named::Named;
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

/// The results of the columns, of which those that cannot be measured have none, and the warnings of them all.
struct Columns<T> {
    results: Vec<Option<T>>,
    warnings: Vec<Warning>,
}

impl<T: Send + 'static> Columns<T> {
    /// Measures each of the columns that lie end to end in `values`. One that holds only noise, or is spoiled, does not
    /// keep the others from being measured.
    fn measure(
        first: &[f64],
        values: &[f64],
        measure: impl Fn(&[f64], &[f64]) -> Result<T> + Send + 'static,
        warnings_of: fn(&T) -> &[Warning],
    ) -> Result<Self> {
        let outcomes: Vec<Result<T>> = on_columns(first, values, move |first, values| {
            Ok(values.chunks(first.len()).map(|column| measure(first, column)).collect())
        })?;
        let in_column = |index: usize, message: &str| match outcomes.len() {
            1 => message.to_owned(),
            _ => format!("In column {}: {message}", index + 2),
        };
        let is_any_measured = outcomes.iter().any(Result::is_ok);
        // Each kind of warning is given once, for its first column, with the numbers of the other columns that have it.
        let mut kinds: Vec<(Warning, Vec<usize>)> = Vec::new();
        for (index, outcome) in outcomes.iter().enumerate() {
            let warnings = match outcome {
                Ok(result) => warnings_of(result).to_vec(),
                Err(error) if error.status == Status::Unmeasurable && is_any_measured => {
                    let message = format!("{error} Its measures are NaN.");
                    vec![Warning { identifier: c"swarmfit:metrics:unmeasurable", message }]
                }
                Err(error) => return Err(error.status.error(in_column(index, &error.message))),
            };
            for warning in warnings {
                match kinds.iter_mut().find(|(first, _)| first.identifier == warning.identifier) {
                    Some((_, others)) => others.push(index + 2),
                    None => {
                        kinds.push((Warning { message: in_column(index, &warning.message), ..warning }, Vec::new()))
                    }
                }
            }
        }
        let warnings = kinds.into_iter().map(|(warning, others)| naming_other_columns(warning, &others)).collect();
        Ok(Self { results: outcomes.into_iter().map(Result::ok).collect(), warnings })
    }

    fn row(&self, field: fn(&T) -> f64) -> Value<'static> {
        let values = self.results.iter().map(|result| result.as_ref().map_or(f64::NAN, field));
        Value::matrix([1, self.results.len()], values.collect())
    }
}

fn naming_other_columns(mut warning: Warning, columns: &[usize]) -> Warning {
    const MOST_NAMED: usize = 20;
    if !columns.is_empty() {
        let named: Vec<String> = columns.iter().take(MOST_NAMED).map(usize::to_string).collect();
        let more = if columns.len() > MOST_NAMED {
            format!(" and {} more", columns.len() - MOST_NAMED)
        } else {
            String::new()
        };
        warning.message += &format!(" Other columns with this warning: {}{more}.", named.join(", "));
    }
    warning
}

fn of_twitches(times: &[f64], values: &[f64], options: &Options) -> Result<Reply> {
    let options = twitch::Options {
        stimulus: options.read("Stimulus", Argument::number)?,
        baseline: options.read("Baseline", Argument::number)?,
        polarity: options.read("Polarity", |word| word.choice(&Polarity::named()))?.unwrap_or_default(),
    };
    let twitches = Columns::measure(
        times,
        values,
        move |times, column| twitch::measure(times, column, &options),
        |twitch| &twitch.warnings,
    )?;
    let fields = Value::record([
        ("baseline", twitches.row(|twitch| twitch.baseline)),
        ("peak", twitches.row(|twitch| twitch.peak)),
        ("amplitude", twitches.row(|twitch| twitch.amplitude)),
        ("onset", twitches.row(|twitch| twitch.onset)),
        ("peakTime", twitches.row(|twitch| twitch.peak_time)),
        ("timeToPeak", twitches.row(|twitch| twitch.time_to_peak)),
        ("rt50", twitches.row(|twitch| twitch.rt50)),
        ("rt90", twitches.row(|twitch| twitch.rt90)),
        ("leftOut", twitches.row(|twitch| twitch.left_out as f64)),
    ]);
    Ok(Reply::of([fields]).warning(twitches.warnings))
}

fn of_curves(pcas: &[f64], forces: &[f64], options: &Options) -> Result<Reply> {
    let options = hill::Options {
        baseline: options.read("Baseline", Argument::number)?,
        maximum: options.read("Maximum", Argument::number)?,
    };
    let curves =
        Columns::measure(pcas, forces, move |pcas, column| hill::fit(pcas, column, &options), |curve| &curve.warnings)?;
    let fields = Value::record([
        ("pCa50", curves.row(|curve| curve.pca50)),
        ("hill", curves.row(|curve| curve.slope)),
        ("baseline", curves.row(|curve| curve.baseline)),
        ("maximum", curves.row(|curve| curve.maximum)),
        ("pCa50SE", curves.row(|curve| curve.pca50_se)),
        ("hillSE", curves.row(|curve| curve.slope_se)),
        ("leftOut", curves.row(|curve| curve.left_out as f64)),
    ]);
    Ok(Reply::of([fields]).warning(curves.warnings))
}
