//! `swarmfit.pdist2`, `pdist` and `knnsearch`.
//!
//! A function as the distance is the wrapper's to call. For one, these check the arguments and give the options.

use std::borrow::Cow;

use super::input::{Class, EXECUTION_OPTIONS, conversion_warning, execution, has_single, points, shape_of, shortened};
use crate::array::distance::{Distance, Metric, NeighborMethod, Neighbors, Wanted, between, nearest, within};
use crate::array::{Facts, Layout, Output, check_columns, transposed};
use crate::backend::{Device, NEVER};
use crate::error::{Result, Status, exact};
use crate::named::Named;
use crate::script::argument::Argument;
use crate::script::call::{Call, Reply, leading};
use crate::script::options::{Catalogue, Options, completions};
use crate::script::value::{Value, converted};

static PDIST: Catalogue =
    Catalogue { function: "swarmfit.pdist", supported: &[EXECUTION_OPTIONS, &["CacheSize"]], later: &[] };

static PDIST2: Catalogue = Catalogue {
    function: "swarmfit.pdist2",
    supported: &[EXECUTION_OPTIONS, &["CacheSize", "Smallest", "Largest"]],
    later: &[],
};

static KNNSEARCH: Catalogue = Catalogue {
    function: "swarmfit.knnsearch",
    supported: &[
        EXECUTION_OPTIONS,
        &["CacheSize", "K", "Distance", "P", "Cov", "Scale", "NSMethod", "BucketSize", "IncludeTies", "SortIndices"],
    ],
    later: &[],
};

/// MATLAB's inexact shortcuts get the exact answer.
const OTHER_NAMES: [(&str, Metric); 3] = [
    ("fasteuclidean", Metric::Euclidean),
    ("fastsquaredeuclidean", Metric::SquaredEuclidean),
    ("fastseuclidean", Metric::Seuclidean),
];

/// `None` for a function.
fn read_metric(distance: Option<Argument>) -> Result<Option<Metric>> {
    match distance {
        None => Ok(Some(Metric::default())),
        Some(Argument { value: Value::Function(_), .. }) => Ok(None),
        Some(name) => shortened(&name, &[&Metric::named()[..], &OTHER_NAMES].concat()).map(Some),
    }
}

struct Measure<'a> {
    metric: Option<Metric>,
    parameter: Option<Cow<'a, [f64]>>,
}

impl<'a> Measure<'a> {
    fn new(metric: Option<Metric>, parameter: Option<Argument<'a>>) -> Result<Self> {
        let read = |given: Argument<'a>| match metric {
            None => Err(given.refuse(Status::BadValue, "left out for a function")),
            Some(Metric::Mahalanobis) => Ok(given.numbers("a square matrix", |[rows, columns]| rows == columns)?.1),
            Some(_) => given.vector(),
        };
        Ok(Self { metric, parameter: parameter.map(read).transpose()? })
    }

    /// From `[distance[, parameter]]` before the options.
    fn leading(catalogue: &'static Catalogue, mut rest: &'a [Value<'a>]) -> Result<(Self, Options<'a>)> {
        let is_option = |value: &Value| match value {
            Value::Text(text) => text.len() > 2 && !completions(catalogue.names(), text).is_empty(),
            other => matches!(other, Value::Struct(_)),
        };
        let mut next_if = |name: &'static str, takes: &dyn Fn(&Value) -> bool| {
            let value = rest.first().filter(|value| takes(value))?;
            rest = &rest[1..];
            (!value.is_empty()).then(|| Argument::new(name, value))
        };
        let distance = next_if("The distance", &|value| !is_option(value));
        let parameter =
            next_if("The distance's parameter", &|value| !matches!(value, Value::Text(_) | Value::Struct(_)));
        Ok((Self::new(read_metric(distance)?, parameter)?, catalogue.parse_shortened(rest)?))
    }

    fn distance(&self) -> Option<Distance<'_>> {
        Some(Distance { metric: self.metric?, parameter: self.parameter.as_deref() })
    }
}

fn read_count(count: &Argument) -> Result<u64> {
    match count.number()? {
        number if number >= 1.0 && number.fract() == 0.0 => Ok(number as u64),
        other => Err(Status::BadValue.expected(&count.name, "a whole number from 1", exact(other))),
    }
}

fn info(facts: &Facts, method: NeighborMethod) -> Value<'static> {
    Value::record([("device", facts.backend.name().into()), ("method", method.name().into())])
}

/// What the wrapper needs to call a function itself. A count of 0 asks for all distances.
fn plan_for_a_function(call: &Call, wanted: Option<Wanted>, options: &Options) -> Result<Reply> {
    if execution(options, NEVER)?.launch.device == Device::Gpu {
        return Err(Status::BadValue.expected("Device", "'auto' or 'cpu' for a function as the distance", "'gpu'"));
    }
    let Wanted { count, farthest, include_ties, method, .. } = wanted.unwrap_or(Wanted::nearest(0));
    if method == NeighborMethod::KdTree {
        return Err(Status::BadValue.expected("NSMethod", "'exhaustive' for a function as the distance", "'kdtree'"));
    }
    let distance = call.arguments.iter().rfind(|value| matches!(value, Value::Function(_)));
    let in_struct = options.get_if_known("Distance").map(|distance| distance.value);
    let Some(&Value::Function(handle)) = in_struct.or(distance) else { unreachable!("the distance is a function") };
    let plan = [
        ("distance", Value::Function(handle)),
        ("count", (count as f64).into()),
        ("farthest", farthest.into()),
        ("includeTies", include_ties.into()),
    ];
    Ok(Reply::of([Value::record(plan), Value::EMPTY, Value::EMPTY]))
}

fn from_one(rows: &[u32]) -> Result<Vec<f64>> {
    converted(rows, |row| f64::from(row) + 1.0)
}

macro_rules! in_their_class {
    ($name:ident, $typed:ident, $matrices:literal) => {
        pub fn $name<'a>(call: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
            let is_single = has_single(&arguments[..arguments.len().min($matrices)]);
            if is_single { $typed::<f32>(call, arguments) } else { $typed::<f64>(call, arguments) }
        }
    };
}

in_their_class!(pdist, pdist_in, 1);
in_their_class!(pdist2, pdist2_in, 2);
in_their_class!(knnsearch, knnsearch_in, 2);

fn pdist_in<'a, T: Class>(call: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let ([given], rest) = leading(PDIST.function, ["X"], arguments)?;
    let (x, (measure, options)) = (points::<T>(&given, shape_of(&given)?)?, Measure::leading(&PDIST, rest)?);
    let Some(distance) = measure.distance() else { return plan_for_a_function(call, None, &options) };
    let interrupt = || call.interrupted();
    let execution = execution(&options, &interrupt)?;
    let shape = [1, Layout::triangle(x.rows()).count()];
    let (result, facts) = call.output.fill(shape, |out| within(&x, distance, Output::Host(out), &execution))?;
    let reply = Reply::of([result, info(&facts, NeighborMethod::Exhaustive)]);
    Ok(reply.warning(conversion_warning::<T>(&[&given]).into_iter().chain(facts.warnings)))
}

fn pdist2_in<'a, T: Class>(call: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let ([first, second], rest) = leading(PDIST2.function, ["X", "Y"], arguments)?;
    let (x, y) = (points::<T>(&first, shape_of(&first)?)?, points::<T>(&second, shape_of(&second)?)?);
    check_columns(&x, &y)?;
    let (measure, options) = Measure::leading(&PDIST2, rest)?;
    let wanted = match (options.read("Smallest", read_count)?, options.read("Largest", read_count)?) {
        (Some(_), Some(_)) => return Err(Status::BadValue.expected("Smallest", "left out with Largest", "both")),
        (Some(count), None) => Some(Wanted::nearest(count)),
        (None, Some(count)) => Some(Wanted { farthest: true, ..Wanted::nearest(count) }),
        (None, None) if call.wanted == 2 => {
            return Err(Status::WrongCount.error("The indices of swarmfit.pdist2 need Smallest or Largest."));
        }
        (None, None) => None,
    };
    let Some(distance) = measure.distance() else { return plan_for_a_function(call, wanted, &options) };
    let interrupt = || call.interrupted();
    let execution = execution(&options, &interrupt)?;
    let (result, rows, method, facts) = match wanted {
        None => {
            let fill = |out: &mut [T]| between(&x, &y, distance, Output::Host(out), &execution);
            let (result, facts) = call.output.fill([x.rows(), y.rows()], fill)?;
            (result, Value::EMPTY, NeighborMethod::Exhaustive, facts)
        }
        Some(wanted) => {
            let Neighbors { rows, distances, count, method, facts, .. } =
                nearest(&x, &y, distance, wanted, &execution)?;
            let shape = [count, y.rows()];
            (T::matrix(shape, distances), Value::matrix(shape, from_one(&rows)?), method, facts)
        }
    };
    let reply = Reply::of([result, rows, info(&facts, method)]);
    Ok(reply.warning(conversion_warning::<T>(&[&first, &second]).into_iter().chain(facts.warnings)))
}

fn knnsearch_measure<'a>(options: &Options<'a>) -> Result<Measure<'a>> {
    let metric = read_metric(options.get("Distance"))?;
    for (name, owner) in Metric::named() {
        match owner.parameter_name().and_then(|parameter| options.get(parameter)) {
            Some(given) if metric != Some(owner) => {
                return Err(given.refuse(Status::BadValue, &format!("left out unless Distance is '{name}'")));
            }
            _ => {}
        }
    }
    Measure::new(metric, metric.and_then(Metric::parameter_name).and_then(|name| options.get(name)))
}

fn knnsearch_in<'a, T: Class>(call: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let ([first, second], rest) = leading(KNNSEARCH.function, ["X", "Y"], arguments)?;
    let (x, y) = (points::<T>(&first, shape_of(&first)?)?, points::<T>(&second, shape_of(&second)?)?);
    check_columns(&x, &y)?;
    let (options, mut wanted) = (KNNSEARCH.parse_shortened(rest)?, Wanted::nearest(1));
    options.update("K", &mut wanted.count, read_count)?;
    options.update("BucketSize", &mut wanted.bucket_size, read_count)?;
    options.update("IncludeTies", &mut wanted.include_ties, Argument::switch)?;
    options.update("NSMethod", &mut wanted.method, |method| shortened(method, &NeighborMethod::named()))?;
    // False only allows any order.
    options.read("SortIndices", Argument::switch)?;
    let measure = knnsearch_measure(&options)?;
    let Some(distance) = measure.distance() else { return plan_for_a_function(call, Some(wanted), &options) };
    let interrupt = || call.interrupted();
    let Neighbors { rows, distances, count, starts, method, facts } =
        nearest(&x, &y, distance, wanted, &execution(&options, &interrupt)?)?;

    let (rows, distances) = match starts {
        None => {
            let (rows, shape) = (from_one(&transposed(&rows, count)?)?, [y.rows(), count]);
            (Value::matrix(shape, rows), T::matrix(shape, transposed(&distances, count)?))
        }
        Some(starts) => {
            let (rows, each) = (from_one(&rows)?, starts.windows(2).map(|ends| ends[0] as usize..ends[1] as usize));
            let of_rows = each.clone().map(|own| Value::row(&rows[own])).collect();
            let of_distances = each.map(|own| T::matrix([1, own.len()], distances[own].into())).collect();
            (Value::Cell([y.rows(), 1], of_rows), Value::Cell([y.rows(), 1], of_distances))
        }
    };
    let reply = Reply::of([rows, distances, info(&facts, method)]);
    Ok(reply.warning(conversion_warning::<T>(&[&first, &second]).into_iter().chain(facts.warnings)))
}
