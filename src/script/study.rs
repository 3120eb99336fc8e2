//! `swarmfit.profile` and `swarmfit.resolution`. Each returns its result, that in words, and what to show.

use super::display::read_plot;
use super::simulate::{in_rows, read_device, read_launch};
use crate::error::{Result, Status};
use crate::script::argument::Argument;
use crate::script::call::{Call, Reply, leading};
use crate::script::model;
use crate::script::options::{Catalogue, Options};
use crate::script::value::Value;
use crate::study::{Profile, ProfileOptions, Resolution, ResolutionOptions, Timing};

const SHARED_OPTIONS: &[&str] = &["Repetitions", "Seed", "Device", "Threads", "Plot", "Display"];

static PROFILE_OPTIONS: Catalogue = Catalogue {
    function: "swarmfit.profile",
    supported: &[SHARED_OPTIONS, &["BatchSizes", "Particles", "BlockSizes"]],
    later: &[],
};

static RESOLUTION_OPTIONS: Catalogue = Catalogue {
    function: "swarmfit.resolution",
    supported: &[SHARED_OPTIONS, &["Tolerance", "BlockSize", "Streams"]],
    later: &[],
};

fn sizes(argument: &Argument) -> Result<Vec<u64>> {
    argument.whole_numbers(Status::LaunchSize)
}

pub fn what_to_show(options: &Options) -> Result<Value<'static>> {
    let modes = [("on", true), ("final", true), ("iter", true), ("off", false), ("none", false)];
    let (plot, file) = options.read("Plot", read_plot)?.unwrap_or((true, ""));
    let summary = options.read("Display", |display| display.choice(&modes))?.unwrap_or(true);
    Ok(Value::record([("summary", summary.into()), ("plot", plot.into()), ("plotFile", file.into())]))
}

/// A field of a table that is a struct of columns.
fn column_of<Row>(rows: &[Row], value: impl Fn(&Row) -> f64) -> Value<'static> {
    Value::matrix([rows.len(), 1], rows.iter().map(value).collect())
}

fn timings_to_struct(timings: &[Timing]) -> Value<'static> {
    Value::record([
        ("sweep", Value::Cell([timings.len(), 1], timings.iter().map(|timing| timing.sweep.name().into()).collect())),
        ("particles", column_of(timings, |timing| timing.particles as f64)),
        ("blockSize", column_of(timings, |timing| timing.block_size as f64)),
        ("streams", column_of(timings, |timing| timing.streams as f64)),
        ("threads", column_of(timings, |timing| timing.threads as f64)),
        ("occupancy", column_of(timings, |timing| timing.occupancy)),
        ("seconds", column_of(timings, |timing| timing.seconds)),
    ])
}

pub fn profile<'a>(call: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let ([model, point], rest) = leading(PROFILE_OPTIONS.function, ["model", "p"], arguments)?;
    let (model, options) = (model::from_struct(&model)?, PROFILE_OPTIONS.parse(rest)?);
    let (point, show) = (point.vector_of(model.parameters.len())?, what_to_show(&options)?);
    let mut settings = ProfileOptions {
        batch_sizes: options.read("BatchSizes", sizes)?,
        sets: options.whole_number("Particles", Status::LaunchSize)?,
        block_sizes: options.read("BlockSizes", sizes)?,
        threads: options.read("Threads", sizes)?,
        device: read_device(&options)?,
        ..ProfileOptions::new(call.seed(&options)?)
    };
    options.update("Repetitions", &mut settings.repetitions, |count| count.whole_number(Status::LaunchSize))?;

    let profile = Profile::measure(&model, &point, &settings, &|| call.interrupted())?;
    let timeline = Value::record([
        ("stream", column_of(&profile.timeline, |interval| (interval.stream + 1) as f64)),
        ("start", column_of(&profile.timeline, |interval| interval.start)),
        ("stop", column_of(&profile.timeline, |interval| interval.end)),
    ]);
    let result = Value::record([
        ("device", profile.backend.name().into()),
        ("deviceName", profile.device_name.as_str().into()),
        ("repetitions", profile.repetitions.into()),
        ("seed", settings.seed.into()),
        ("registers", u64::from(profile.registers).into()),
        ("multiprocessors", u64::from(profile.multiprocessors).into()),
        ("table", timings_to_struct(&profile.timings)),
        ("picked", timings_to_struct(&[*profile.picked()])),
        ("best", timings_to_struct(&[*profile.best()])),
        ("timeline", timeline),
    ]);
    Ok(Reply::of([result, Value::Text(profile.to_string()), show]))
}

pub fn resolution<'a>(call: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let ([model, point], rest) = leading(RESOLUTION_OPTIONS.function, ["model", "p"], arguments)?;
    let (model, options) = (model::from_struct(&model)?, RESOLUTION_OPTIONS.parse(rest)?);
    let (point, show) = (point.vector_of(model.parameters.len())?, what_to_show(&options)?);
    let mut settings = ResolutionOptions {
        tolerance: options.read("Tolerance", |tolerance| tolerance.vector().map(Vec::from))?,
        launch: read_launch(&options)?,
        ..ResolutionOptions::new(call.seed(&options)?)
    };
    options.update("Repetitions", &mut settings.repetitions, sizes)?;

    let study = Resolution::measure(&model, &point, &settings, &|| call.interrupted())?;
    let (counts, channels) = (study.repetitions.len(), model.channels());
    let noise = (0..channels).flat_map(|channel| study.noise[channel..].iter().step_by(channels).copied());
    let result = Value::record([
        ("repetitions", Value::whole_numbers(&study.repetitions)),
        ("time", Value::row(model.times())),
        ("y", in_rows(&model, study.mean.clone())),
        ("se", in_rows(&model, study.standard_error.clone())),
        ("noise", Value::matrix([counts, channels], noise.collect())),
        ("tolerance", Value::row(&study.tolerance)),
        ("needed", study.needed.into()),
        ("seed", study.seed.into()),
        ("device", study.backend.name().into()),
    ]);
    Ok(Reply::of([result, Value::Text(study.to_string()), show]))
}
