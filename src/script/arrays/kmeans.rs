//! `swarmfit.kmeans`.

use std::borrow::Cow;

use super::input::{Class, EXECUTION_OPTIONS, conversion_warning, execution, has_single, points, shape_of, shortened};
use crate::array::Output;
use crate::array::kmeans::{self, ClusterDistance, ClusterLog, ClusterStart, EmptyAction, NO_CLUSTER, cluster};
use crate::error::{Result, Status};
use crate::named::Named;
use crate::script::argument::Argument;
use crate::script::call::{Call, Reply, leading};
use crate::script::options::{Catalogue, Options};
use crate::script::value::{Value, converted};

static OPTIONS: Catalogue = Catalogue {
    function: "swarmfit.kmeans",
    supported: &[
        EXECUTION_OPTIONS,
        &[
            "Distance",
            "Start",
            "Replicates",
            "MaxIter",
            "Tolerance",
            "EmptyAction",
            "OnlinePhase",
            "Display",
            "Options",
        ],
    ],
    later: &[],
};

fn read_log(display: &Argument) -> Result<ClusterLog> {
    shortened(display, &ClusterLog::named())
}

fn read_whole(number: &Argument) -> Result<u64> {
    number.whole_number(Status::BadValue)
}

/// MATLAB's `statset`, whose other fields are for other functions. All cores are used in any case.
fn read_statset(statset: &Argument, settings: &mut kmeans::Options) -> Result<()> {
    for (name, field) in statset.pairs("a struct, as from statset")?.iter().filter(|pair| !pair.1.value.is_empty()) {
        match name.to_ascii_lowercase().as_str() {
            "maxiter" => settings.max_iterations = read_whole(field)?,
            "display" => settings.log = read_log(field)?,
            "streams" if !matches!(field.value, Value::Cell(_, items) if items.is_empty()) => {
                return Err(Status::UnsupportedOption.error("swarmfit.kmeans does not draw from Streams. Give a Seed."));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Centroids as `Start`, which also set k and the replicates.
fn read_centroids<'a>(start: &Argument<'a>, columns: usize, settings: &mut kmeans::Options) -> Result<Cow<'a, [f64]>> {
    let rows = if settings.clusters == 0 { "k".into() } else { settings.clusters.to_string() };
    let expected = format!("a word, or a {rows}x{columns} matrix with a page for each replicate");
    let (shape, values) = match start.value {
        Value::Stack(shape, values) => (*shape, Argument::new(start.name.clone(), values).vector()?),
        Value::Logical(shape, flags) => ([shape[0], shape[1], 1], converted(flags, f64::from)?.into()),
        _ => start.numbers(&expected, |_| true).map(|(shape, values)| ([shape[0], shape[1], 1], values))?,
    };
    if shape[1] != columns || ![0, shape[0] as u64].contains(&settings.clusters) {
        return Err(start.refuse(Status::WrongShape, &expected));
    }
    (settings.clusters, settings.replicates) = (shape[0] as u64, shape[2] as u64);
    Ok(values)
}

fn read_settings(k: &Argument, options: &Options) -> Result<kmeans::Options<'static>> {
    let mut settings = kmeans::Options::new(if k.value.is_empty() { 0 } else { read_whole(k)? }, 0);
    if settings.clusters == 0 && !k.value.is_empty() {
        return Err(k.refuse(Status::BadValue, "1 or more"));
    }
    options.read("Options", |statset| read_statset(statset, &mut settings))?;
    options.update("Distance", &mut settings.distance, |word| shortened(word, &ClusterDistance::named()))?;
    options.update("EmptyAction", &mut settings.empty_action, |word| shortened(word, &EmptyAction::named()))?;
    options.update("Display", &mut settings.log, read_log)?;
    options.update("MaxIter", &mut settings.max_iterations, read_whole)?;
    options.update("Tolerance", &mut settings.tolerance, Argument::number)?;
    options.update("OnlinePhase", &mut settings.online_phase, Argument::switch)?;
    Ok(settings)
}

/// Gives idx, C, sumd, info and the text to show, and then D, which is made only if it is wanted.
pub fn kmeans<'a>(call: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let is_single = has_single(&arguments[..arguments.len().min(1)]);
    if is_single { kmeans_in::<f32>(call, arguments) } else { kmeans_in::<f64>(call, arguments) }
}

fn kmeans_in<'a, T: Class>(call: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let ([given, k], rest) = leading(OPTIONS.function, ["X", "k"], arguments)?;
    let [rows, columns] = shape_of(&given).map(|shape| if shape[0] == 1 { [shape[1], 1] } else { shape })?;
    let (x, options) = (points::<T>(&given, [rows, columns])?, OPTIONS.parse_shortened(rest)?);
    let (mut settings, mut centroids) = (read_settings(&k, &options)?, None);
    match options.get("Start") {
        Some(word) if word.text().is_ok() => settings.start = shortened(&word, &ClusterStart::named())?,
        Some(matrix) => centroids = Some(read_centroids(&matrix, columns, &mut settings)?),
        None => {}
    }
    if k.value.is_empty() && centroids.is_none() {
        return Err(k.refuse(Status::BadValue, "a number unless Start is a matrix"));
    }
    options.update("Replicates", &mut settings.replicates, read_whole)?;
    let mut settings = kmeans::Options { given_start: centroids.as_deref(), ..settings };
    settings.check(rows, columns)?;
    let interrupt = || call.interrupted();
    let execution = execution(&options, &interrupt)?;
    let seed = centroids.is_none().then(|| call.seed(&options)).transpose()?;
    settings.seed = seed.unwrap_or(0);

    let clusters = settings.clusters as usize;
    let (distances, found) = match call.wanted {
        6 => call.output.fill([rows, clusters], |out| cluster(&x, &settings, Some(Output::Host(out)), &execution))?,
        _ => (Value::EMPTY, cluster(&x, &settings, None, &execution)?),
    };
    let labels = converted(&found.labels, |label| if label == NO_CLUSTER { f64::NAN } else { f64::from(label) + 1.0 })?;
    let info = Value::record([
        ("iterations", found.iterations.into()),
        ("converged", found.has_converged.into()),
        ("iterationSeconds", found.iteration_seconds.into()),
        ("seconds", found.seconds.into()),
        ("transferShare", found.transfer_share.into()),
        ("totals", Value::column(&found.totals)),
        ("seed", seed.map_or(Value::EMPTY, Value::from)),
        ("device", found.facts.backend.name().into()),
    ]);
    let (centroids, sums) = (T::matrix([clusters, columns], found.centroids), T::matrix([clusters, 1], found.sums));
    let reply = Reply::of([Value::matrix([rows, 1], labels), centroids, sums, info, Value::Text(found.log), distances]);
    Ok(reply.warning(conversion_warning::<T>(&[&given]).into_iter().chain(found.facts.warnings)))
}
