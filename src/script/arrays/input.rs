//! What the array routines read alike: points of any class, shortened words, and where to run.

use std::borrow::Cow;

use crate::array::{Execution, Points, Real};
use crate::backend::{Interrupt, Launch};
use crate::error::{Result, Status, Warning, exact};
use crate::script::argument::Argument;
use crate::script::options::{Options, completions};
use crate::script::simulate::read_device;
use crate::script::value::{Shape, Value, converted};

pub const EXECUTION_OPTIONS: &[&str] = &["Device", "Threads", "Seed"];

/// A class that results can have.
pub trait Class: Real {
    fn borrowed<'a>(value: &'a Value) -> Option<&'a [Self]>;
    fn matrix(shape: Shape, values: Vec<Self>) -> Value<'static>;
}

impl Class for f32 {
    fn borrowed<'a>(value: &'a Value) -> Option<&'a [Self]> {
        if let Value::Single(_, values) = value { Some(values) } else { None }
    }

    fn matrix(shape: Shape, values: Vec<Self>) -> Value<'static> {
        assert_eq!(shape[0] * shape[1], values.len());
        Value::Single(shape, values.into())
    }
}

impl Class for f64 {
    fn borrowed<'a>(value: &'a Value) -> Option<&'a [Self]> {
        match value {
            Value::Real(_, values) => Some(values),
            Value::Integer(_, values) => Some(values),
            _ => None,
        }
    }

    fn matrix(shape: Shape, values: Vec<Self>) -> Value<'static> {
        Value::matrix(shape, values)
    }
}

/// Then the results are single.
pub fn has_single(arguments: &[Value]) -> bool {
    arguments.iter().any(|value| matches!(value, Value::Single(..)))
}

const MATRIX: &str = "a real, full matrix with a point in each row";

pub fn shape_of(argument: &Argument) -> Result<Shape> {
    match argument.value {
        Value::Real(shape, _) | Value::Single(shape, _) | Value::Logical(shape, _) => Ok(*shape),
        Value::Integer(shape, _) | Value::Uint64(shape, _) => Ok(*shape),
        Value::Stack(..) => Err(argument.refuse(Status::WrongShape, MATRIX)),
        _ => Err(argument.refuse(Status::WrongClass, MATRIX)),
    }
}

/// In place if they have this class already.
pub fn points<'a, T: Class>(argument: &Argument<'a>, [rows, columns]: Shape) -> Result<Points<'a, T>> {
    let values = match (T::borrowed(argument.value), argument.value) {
        (Some(values), _) => Cow::Borrowed(values),
        (None, Value::Logical(_, flags)) => converted(flags, |flag| if flag { T::ONE } else { T::ZERO })?.into(),
        (None, _) => converted(&argument.numbers(MATRIX, |_| true)?.1, T::of)?.into(),
    };
    Points::new(&argument.name, values, rows, columns)
}

pub fn conversion_warning<T: Class>(arguments: &[&Argument]) -> Option<Warning> {
    let integers = arguments.iter().find(|one| matches!(one.value, Value::Integer(..) | Value::Uint64(..)))?;
    let message = format!("{} holds integers, which were converted to {}.", integers.name, T::CLASS);
    Some(Warning { identifier: c"swarmfit:input:converted", message })
}

/// One of these words, or the start of only one.
pub fn shortened<T: Copy>(argument: &Argument, choices: &[(&str, T)]) -> Result<T> {
    let found = completions(choices.iter().map(|choice| choice.0), argument.text().unwrap_or_default());
    let only = choices.iter().find(|choice| found == [choice.0]);
    only.map_or_else(|| argument.choice(choices), |choice| Ok(choice.1))
}

pub fn execution<'a>(options: &Options, interrupt: Interrupt<'a>) -> Result<Execution<'a>> {
    // Only k-means draws, but a script may give one set of options to all.
    options.whole_number("Seed", Status::BadValue)?;
    let threads = options.whole_number("Threads", Status::LaunchSize)?;
    let launch = Launch { device: read_device(options)?, threads, ..Launch::default() };
    let slab_bytes = options.read_if_known("CacheSize", |size| match size.text() {
        Ok(_) => shortened(size, &[("maximal", usize::MAX)]),
        Err(_) => match size.number()? {
            megabytes if megabytes > 0.0 => Ok((megabytes.max(1.0) * 1e6) as usize),
            other => Err(Status::BadValue.expected("CacheSize", "positive or 'maximal'", exact(other))),
        },
    })?;
    Ok(Execution { launch, slab_bytes, interrupt })
}
