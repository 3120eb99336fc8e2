//! A model as a plain struct, and values given for its parameters by name.

use super::{filament, user_model};
use crate::error::{Result, Status};
use crate::model::{Kind, Model, Parameters, Series};
use crate::named::Named;
use crate::script::argument::Argument;
use crate::script::value::Value;

const FORMAT: &str = "swarmfit.model";
const FORMAT_VERSION: u64 = 1;

/// Finds a setting by its name as an option, or by that as a field. So one reader serves both.
pub type Find<'f, 'a> = &'f dyn Fn(&'static str, &'static str) -> Result<Option<Argument<'a>>>;

pub type Fields = Vec<(&'static str, Value<'static>)>;

pub fn word_for<T: PartialEq>(choices: &[(&'static str, T)], chosen: T) -> Value<'static> {
    choices.iter().find(|choice| choice.1 == chosen).map_or("", |choice| choice.0).into()
}

/// `[time, values]`, or `[]` for no channels.
pub fn series_to_matrix(channels: &[Series]) -> Value<'static> {
    let Some(times) = channels.first().map(Series::times) else { return Value::EMPTY };
    Value::columns(
        times.len(),
        &[times].into_iter().chain(channels.iter().map(Series::values)).collect::<Vec<_>>().concat(),
    )
}

pub fn to_struct(model: &Model) -> Value<'static> {
    let (kind, own_fields) = match &model.kind {
        Kind::Filament(filament) => ("filament", filament::fields(filament)),
        Kind::User(user) => ("user", user_model::fields(user.settings())),
    };
    let parameters = &model.parameters;
    let fields = [
        ("format", FORMAT.into()),
        ("version", FORMAT_VERSION.into()),
        ("kind", kind.into()),
        ("names", Value::texts(&parameters.names)),
        ("defaults", Value::row(&parameters.defaults)),
        ("lower", Value::row(&parameters.lower)),
        ("upper", Value::row(&parameters.upper)),
        ("log10", Value::Logical([1, parameters.len()], parameters.log10.clone())),
        ("time", if model.is_timed() { Value::column(model.times()) } else { Value::EMPTY }),
        ("maxEvents", model.max_events().0.into()),
        ("compile", model.compile().name().into()),
    ];
    Value::Struct(fields.into_iter().chain(own_fields).map(|(name, value)| (name.into(), value)).collect())
}

/// Users may have edited the struct, so it is checked as their options were.
pub fn from_struct(model: &Argument) -> Result<Model> {
    if !model.field("format").and_then(|format| format.text()).is_ok_and(|format| format == FORMAT) {
        let status = if matches!(model.value, Value::Struct(_)) { Status::BadModel } else { Status::WrongClass };
        return Err(model.refuse(status, "a model from swarmfit.filament or swarmfit.model"));
    }
    let field = |name: &str| model.field(name).map_err(|error| Status::BadModel.error(error.message));
    if field("version")?.number()? != FORMAT_VERSION as f64 {
        return Err(field("version")?
            .refuse(Status::BadModel, &format!("{FORMAT_VERSION}, the newest that this swarmfit reads")));
    }
    let find =
        |_, name| if filament::OPTIONAL_FIELDS.contains(&name) { Ok(field(name).ok()) } else { field(name).map(Some) };
    let mut built = match field("kind")?.choice(&[("filament", true), ("user", false)])? {
        true => Model::new(filament::read(&find)?),
        false => user_model::from_fields(&field("files")?, &find)?,
    };
    let count = built.parameters.len();
    built.parameters.defaults = field("defaults")?.vector_of(count)?.into();
    built.parameters.lower = field("lower")?.vector_of(count)?.into();
    built.parameters.upper = field("upper")?.vector_of(count)?.into();
    built.parameters.log10 = field("log10")?.flags(count)?;
    Ok(built)
}

/// From a whole vector, a struct by name, or an n-by-2 cell of names and values.
pub fn overwrite_by_name(values: &mut [f64], argument: &Argument, parameters: &Parameters) -> Result<()> {
    let expected =
        format!("a vector of {} values, a struct by name, or an n-by-2 cell of names and values", values.len());
    if !matches!(argument.value, Value::Struct(_) | Value::Cell(..)) {
        values.copy_from_slice(
            &argument.vector_of(values.len()).map_err(|error| argument.refuse(error.status, &expected))?,
        );
        return Ok(());
    }
    for (name, named) in argument.pairs(&expected)? {
        let number = Some(named.number()?).filter(|number| !number.is_nan());
        values[parameters.index_of(name, &argument.name)?] =
            number.ok_or_else(|| named.refuse(Status::BadValue, "a number"))?;
    }
    Ok(())
}
