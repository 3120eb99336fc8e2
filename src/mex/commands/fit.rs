//! The steps of the loop in `swarmfit.fit`.

use std::borrow::Cow;

use super::fit_options::{OPTIONS, for_machine, for_script};
use super::optimize::remember_best;
use super::{Call, Commands, Reply, exactly, leading, model};
use crate::error::Result;
use crate::fit::{Fit, FitResult};
use crate::mex::argument::Argument;
use crate::mex::handles::Handles;
use crate::mex::value::Value;
use crate::model::{Kind, Model};

const RESULT_FORMAT: &str = "swarmfit.result";
const RESULT_FORMAT_VERSION: u64 = 1;

pub const COMMANDS: Commands = &[
    ("fit_new", new, 1),
    ("fit_ask", ask, 1),
    ("fit_step", step, 1),
    ("fit_score", score, 0),
    ("fit_progress", progress, 3),
    ("fit_result", result, 2),
    ("fit_free", free, 1),
];

static FITS: Handles<Fit> = Handles::new();

fn new<'a>(call: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let ([model, data], rest) = leading(OPTIONS.function, ["model", "data"], arguments)?;
    let model = model::from_struct(&model)?;
    let (data, options) = (read_data(&data, &model)?, OPTIONS.parse(rest)?);
    let script_options = for_script(&options)?;
    let fit = Fit::new(&model, &data, for_machine(call, &options, &model)?)?;
    Ok(Reply::of([Value::record([
        ("handle", FITS.insert(fit).into()),
        ("options", script_options),
        ("time", Value::column(model.times())),
        ("data", Value::columns(model.times().len(), &data)),
        ("isFilament", matches!(model.kind, Kind::Filament(_)).into()),
        ("input", model::series_to_matrix(model.input())),
    ])]))
}

/// A vector, or with several channels a matrix with a column for each, or one particle of a simulation.
fn read_data<'a>(data: &Argument<'a>, model: &Model) -> Result<Cow<'a, [f64]>> {
    let shape @ [outputs, channels] = [model.times().len(), model.channels()];
    match data.value {
        _ if channels == 1 => return data.vector(),
        Value::Pages(pages, values) if pages[1..] == shape => return Ok(values.into()),
        _ => {}
    }
    let expected = format!("a {outputs}-by-{channels} real matrix, with a column for each channel");
    Ok(data.numbers(&expected, |given| given == shape)?.1)
}

/// Whether the fit asks for more.
fn ask<'a>(_: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let [handle] = exactly("fit_ask", ["handle"], arguments)?;
    FITS.with(&handle, |fit| Ok(Reply::of([fit.ask().is_some().into()])))
}

/// Simulates what the fit asks for, and tells it. The curves stay here, since the GPU would wait while they were
/// copied to the script and back. Returns the predictions that wait for the user's cost function, one in each column.
fn step<'a>(call: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let [handle] = exactly("fit_step", ["handle"], arguments)?;
    FITS.with(&handle, |fit| {
        fit.step(&|| call.interrupted())?;
        let waiting: Vec<&[f64]> = fit.unscored().collect();
        Ok(Reply::of([Value::matrix([fit.data().len(), waiting.len()], waiting.concat())]).warning(fit.take_warning()))
    })
}

fn score<'a>(_: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let [handle, costs] = exactly("fit_score", ["handle", "costs"], arguments)?;
    FITS.with(&handle, |fit| fit.score(&costs.vector()?).map(|()| Reply::default().warning(fit.take_warning())))
}

/// The progress, and on request the best prediction and the history.
fn progress<'a>(call: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let [handle] = exactly("fit_progress", ["handle"], arguments)?;
    FITS.with(&handle, |fit| {
        let progress = fit.progress();
        let state = Value::record([
            ("line", Value::Text(progress.to_string())),
            ("seconds", progress.seconds.into()),
            ("secondsLeft", progress.seconds_left.into()),
            ("iterations", progress.iterations.into()),
        ]);
        let curves = (call.wanted > 1)
            .then(|| [Value::columns(fit.times().len(), fit.best_prediction()), Value::column(fit.history())]);
        Ok(Reply::of([state].into_iter().chain(curves.into_iter().flatten())))
    })
}

/// The result and its summary.
fn result<'a>(_: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let [handle] = exactly("fit_result", ["handle"], arguments)?;
    FITS.with(&handle, |fit| {
        let result = fit.result()?;
        Ok(Reply::of([to_struct(result, fit), Value::Text(result.to_string())]).warning(result.warnings()))
    })
}

/// Says whether the fit was cut short with a best point, which `swarmfit.best` then has.
fn free<'a>(_: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let [handle] = exactly("fit_free", ["handle"], arguments)?;
    let was_cut_short = FITS.remove(&handle)?.is_some_and(|fit| {
        let (point, cost) = fit.best();
        remember_best(&point, cost) && fit.ask().is_some()
    });
    Ok(Reply::of([was_cut_short.into()]))
}

fn to_struct(result: &FitResult, fit: &Fit) -> Value<'static> {
    let (best, by_channel) = (&result.best, |values| Value::columns(fit.times().len(), values));
    Value::record([
        ("format", RESULT_FORMAT.into()),
        ("version", RESULT_FORMAT_VERSION.into()),
        ("x", Value::row(&best.x)),
        ("names", Value::texts(&result.names)),
        (
            "parameters",
            Value::Struct(
                fit.model()
                    .parameters
                    .field_names()
                    .into_iter()
                    .zip(best.x.iter().map(|&value| value.into()))
                    .collect(),
            ),
        ),
        ("cost", best.cost.into()),
        ("costSE", best.cost_se.into()),
        ("scale", best.alignment.scale.into()),
        ("offset", best.alignment.offset.into()),
        ("delay", best.alignment.delay.into()),
        ("time", Value::column(fit.times())),
        ("data", by_channel(fit.data())),
        ("prediction", by_channel(&best.prediction)),
        ("predictionSE", by_channel(&best.prediction_se)),
        ("lower", Value::row(&result.axes.iter().map(|axis| axis.lower).collect::<Vec<_>>())),
        ("upper", Value::row(&result.axes.iter().map(|axis| axis.upper).collect::<Vec<_>>())),
        ("events", best.events.into()),
        ("failedFraction", result.failed_fraction.into()),
        ("history", Value::column(&result.history)),
        ("iterations", (result.history.len() as u64).into()),
        ("method", result.method.name().into()),
        ("swarmSize", result.swarm_size.into()),
        ("repetitions", result.repetitions.into()),
        ("finalRepetitions", result.final_repetitions.into()),
        ("seed", result.seed.into()),
        ("device", result.backend.name().into()),
        ("seconds", result.seconds.into()),
        ("exitflag", f64::from(result.exit as i32).into()),
        ("message", result.exit.message().into()),
    ])
}
