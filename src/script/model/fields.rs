//! Values for a model's parameters by name, and what the readers of both kinds of model share.

use crate::error::{Result, Status};
use crate::model::{Parameters, Series};
use crate::script::argument::Argument;
use crate::script::value::Value;

/// Finds a setting by its name as an option, or by that as a field. So one reader serves both.
pub type Find<'f, 'a> = &'f dyn Fn(&'static str, &'static str) -> Result<Option<Argument<'a>>>;

pub type Fields = Vec<(&'static str, Value<'static>)>;

/// `[time, values]`, or `[]` for no channels.
pub fn series_to_matrix(channels: &[Series]) -> Value<'static> {
    let Some(times) = channels.first().map(Series::times) else { return Value::EMPTY };
    Value::columns(
        times.len(),
        &[times].into_iter().chain(channels.iter().map(Series::values)).collect::<Vec<_>>().concat(),
    )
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

/// A name, a cell of names, one logical for all parameters, or one for each.
pub fn chosen(argument: &Argument, parameters: &Parameters) -> Result<Vec<bool>> {
    match argument.value {
        Value::Text(_) | Value::Cell(..) => {
            let mut marks = vec![false; parameters.len()];
            for name in argument.items() {
                marks[parameters.index_of(name.text()?, &argument.name)?] = true;
            }
            Ok(marks)
        }
        _ => argument.flags(1).map(|all| vec![all[0]; parameters.len()]).or_else(|_| {
            argument
                .flags(parameters.len())
                .map_err(|error| argument.refuse(error.status, "names of parameters, or logicals"))
        }),
    }
}
