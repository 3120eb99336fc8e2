//! `swarmfit.simulate` and the low-level call of `pso_mex`.

use crate::array::transpose;
use crate::backend::compile::Compile;
use crate::backend::{Device, Gpus, Launch};
use crate::error::{Result, Status, check_count};
use crate::memory::try_filled;
use crate::model::filament::Settings;
use crate::model::{Failure, MAX_REPETITIONS, Model, Sampling, Simulation};
use crate::named::Named;
use crate::script::argument::Argument;
use crate::script::call::{Call, Reply, leading};
use crate::script::model;
use crate::script::options::{Catalogue, Options};
use crate::script::value::Value;

/// They apply to a fit too.
pub const SIMULATION_OPTIONS: &[&str] =
    &["Repetitions", "FirstRepetition", "Seed", "Device", "Devices", "BlockSize", "Streams", "Threads"];

static OPTIONS: Catalogue =
    Catalogue { function: "swarmfit.simulate", supported: &[SIMULATION_OPTIONS, &["Raw"]], later: &[] };

pub fn read_device(options: &Options) -> Result<Device> {
    let devices = [("auto", Device::Auto), ("cpu", Device::Cpu), ("gpu", Device::Gpu)];
    Ok(options.read("Device", |device| device.choice(&devices))?.unwrap_or_default())
}

/// They count from 1, as gpuDevice's do.
fn read_gpus(gpus: &Argument) -> Result<Gpus> {
    let expected = "'all' or a vector of GPUs' numbers";
    if gpus.text().is_ok() {
        return gpus.choice(&[("all", Gpus::All)]).map_err(|error| gpus.refuse(error.status, expected));
    }
    gpus.vector().map_err(|error| gpus.refuse(error.status, expected))?;
    Gpus::named(&gpus.name, &gpus.whole_numbers(Status::BadValue)?, 1)
}

pub fn read_launch(options: &Options) -> Result<Launch> {
    Ok(Launch {
        device: read_device(options)?,
        gpus: options.read_if_known("Devices", read_gpus)?.unwrap_or_default(),
        block_size: options.whole_number("BlockSize", Status::LaunchSize)?,
        streams: options.whole_number("Streams", Status::LaunchSize)?,
        threads: options.whole_number("Threads", Status::LaunchSize)?,
        ..Launch::default()
    })
}

/// For this many parameter sets.
pub fn read_sampling(call: &Call, options: &Options, sets: usize) -> Result<Sampling> {
    Ok(Sampling {
        repetitions: options.whole_number("Repetitions", Status::LaunchSize)?.unwrap_or(Sampling::DEFAULT_REPETITIONS),
        first_repetition: options.whole_number("FirstRepetition", Status::LaunchSize)?.unwrap_or(0),
        seeds: read_seeds(call, options.get("Seed"), sets)?,
    })
}

pub fn simulate<'a>(call: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let ([model, points], rest) = leading(OPTIONS.function, ["model", "P"], arguments)?;
    let (model, options) = (model::from_struct(&model)?, OPTIONS.parse(rest)?);
    let count = model.parameters.len();
    let expected = format!("a real matrix with a parameter set's {count} parameters in each row");
    let points = read_points(&points, &expected, count, |length| length == count)?;
    let launch = Launch { means_only: call.wanted < 2, ..read_launch(&options)? };
    let sampling = read_sampling(call, &options, points.len() / count)?;
    if options.read("Raw", Argument::switch)? == Some(true) {
        return raw(call, &model, &model.simulate_raw(&points, &sampling, &launch, &|| call.interrupted())?, &sampling);
    }
    let mut simulation = model.simulate(&points, &sampling, &launch, &|| call.interrupted())?;

    // Who asks for `info` finds the failures there.
    let (info, warnings) =
        ((call.wanted > 2).then(|| describe(&simulation, &sampling, &model)), simulation.warnings(|_| call.wanted < 3));
    let mut values = vec![in_rows(&model, std::mem::take(&mut simulation.mean))];
    values.extend((call.wanted > 1).then(|| in_rows(&model, simulation.into_standard_errors())));
    Ok(Reply::of(values.into_iter().chain(info)).warning(warnings))
}

/// Sets x outputs x channels x repetitions. There are no standard errors.
fn raw(call: &Call, model: &Model, simulation: &Simulation, sampling: &Sampling) -> Result<Reply> {
    let shape = [simulation.sets(), model.times().len(), model.channels(), sampling.repetitions as usize];
    let mut values = try_filled(0.0, simulation.mean.len())?;
    transpose(&simulation.mean, simulation.outputs, &mut values);
    let outputs = [Value::Volumes(shape, values), Value::EMPTY, describe(simulation, sampling, model)];
    Ok(Reply::of(outputs).warning(simulation.warnings(|_| call.wanted < 3)))
}

/// Rows x outputs x channels, from values that lie as a simulation's do.
pub fn in_rows(model: &Model, values: Vec<f64>) -> Value<'static> {
    Value::Rows([values.len() / model.values(), model.times().len(), model.channels()], values)
}

pub fn describe(simulation: &Simulation, sampling: &Sampling, model: &Model) -> Value<'static> {
    let (column, failures) = ([simulation.sets(), 1], simulation.failures.iter());
    Value::record([
        ("device", simulation.backend.name().into()),
        ("seed", Value::whole_numbers(&sampling.seeds)),
        ("repetitions", sampling.repetitions.into()),
        ("firstRepetition", sampling.first_repetition.into()),
        ("time", Value::row(model.times())),
        ("failed", Value::Logical(column, failures.clone().map(|&failure| failure != Failure::None).collect())),
        (
            "reason",
            Value::Cell(
                column,
                failures.map(|failure| Value::Text(failure.reason().to_string_lossy().into())).collect(),
            ),
        ),
        ("events", Value::column(&simulation.events)),
        ("build", simulation.facts.variant.map_or("built in", Compile::name).into()),
        ("compileSeconds", simulation.facts.compile_seconds.into()),
    ])
}

/// `[force, se, t] = pso_mex(parameter sets, block_size, num_blocks, batch_size[, model[, seed]])`
pub fn low_level<'a>(call: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let ([sets, block_size, num_blocks, batch_size], rest) =
        leading("pso_mex", ["particles", "block_size", "num_blocks", "batch_size"], arguments)?;
    if rest.len() > 2 {
        return Err(Status::WrongCount.expected("The number of arguments to pso_mex", "4 to 6", arguments.len()));
    }
    let optional = |index: usize, name: &'static str| {
        rest.get(index).filter(|value| !value.is_empty()).map(|value| Argument::new(name, value))
    };
    let model = match optional(0, "model") {
        Some(model) => model::from_struct(&model)?,
        None => Model::of_filament(Settings::default())?,
    };
    let count = model.parameters.len();
    let expected =
        format!("a real vector of sets of {count} parameters end to end, or a matrix with a set in each row");
    let points = read_points(&sets, &expected, count, |length| length.is_multiple_of(count))?;

    let size = |argument: &Argument, most: u64| {
        let size = argument.whole_number(Status::LaunchSize)?;
        check_count(Status::LaunchSize, &argument.name, size, 1..=most).map(|()| size)
    };
    let block_size = size(&block_size, Launch::MAX_BLOCK_SIZE)?;
    let repetitions = block_size * size(&num_blocks, MAX_REPETITIONS / block_size)?;
    let launch = Launch {
        block_size: Some(block_size),
        streams: Some(size(&batch_size, Launch::MAX_STREAMS)?),
        means_only: call.wanted < 2,
        ..Launch::default()
    };
    let seeds = read_seeds(call, optional(1, "seed"), points.len() / count)?;
    let sampling = Sampling { seeds, first_repetition: 0, repetitions };
    let mut simulation = model.simulate(&points, &sampling, &launch, &|| call.interrupted())?;

    // A swarm meets the work limit as a matter of course, so that one failure is only a NaN.
    let warnings = simulation.warnings(|failure| failure != Failure::WorkLimit);
    let shape = [model.times().len(), simulation.sets(), model.channels()];
    let mean = in_columns(shape, std::mem::take(&mut simulation.mean))?;
    let errors = if call.wanted > 1 { in_columns(shape, simulation.into_standard_errors())? } else { Value::EMPTY };
    Ok(Reply::of([mean, errors, Value::column(model.times())]).warning(warnings))
}

/// Outputs x parameter sets x channels, from a simulation's values.
fn in_columns(shape @ [outputs, sets, channels]: [usize; 3], values: Vec<f64>) -> Result<Value<'static>> {
    if channels == 1 {
        return Ok(Value::pages(shape, values));
    }
    let mut pages = try_filled(0.0, values.len())?;
    for (index, column) in values.chunks(outputs).enumerate() {
        let (set, channel) = (index / channels, index % channels);
        pages[(channel * sets + set) * outputs..][..outputs].copy_from_slice(column);
    }
    Ok(Value::pages(shape, pages))
}

/// Parameter sets end to end, from a matrix with one in each row or a vector whose length suits.
fn read_points(points: &Argument, expected: &str, count: usize, suits: impl Fn(usize) -> bool) -> Result<Vec<f64>> {
    let accepts = |[rows, columns]: [usize; 2]| {
        rows * columns > 0 && (columns == count || (rows.min(columns) == 1 && suits(rows * columns)))
    };
    let ([rows, _], values) = points.numbers(expected, accepts)?;
    let mut points = try_filled(0.0, values.len())?;
    transpose(&values, rows, &mut points);
    Ok(points)
}

fn read_seeds(call: &Call, seeds: Option<Argument>, sets: usize) -> Result<Vec<u64>> {
    match seeds {
        Some(seeds) => seeds.whole_numbers(Status::BadValue),
        None => Ok(Sampling::independent_seeds(call.drawn_seed()?, sets)),
    }
}
