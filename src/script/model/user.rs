//! The options of a user's model, and its fields in a model's struct.

use super::fields::{Fields, Find, series_to_matrix};
use crate::backend::compile::{Compile, Precision, SourceFile, UserCode};
use crate::error::{Result, Status, exact};
use crate::model::user::Settings;
use crate::model::{Model, Parameters, Series};
use crate::named::Named;
use crate::script::argument::Argument;
use crate::script::value::Value;

pub fn from_fields(files: &Argument, find: Find) -> Result<Model> {
    let file = |(name, text): (&str, Argument)| Ok(SourceFile { name: name.into(), text: text.text()?.into() });
    let files = files.pairs("an n-by-2 cell of names and texts")?.into_iter().map(file).collect::<Result<_>>()?;
    Model::of_user(read_settings(files, None, find)?, read_names(find)?)
}

pub fn read_names(find: Find) -> Result<Parameters> {
    let names = find("Parameters", "names")?.ok_or_else(|| {
        Status::WrongCount.error("swarmfit.model needs Parameters, the names of p[0], p[1] and so on in a cell array.")
    })?;
    Parameters::named(names.items().iter().map(|name| name.text().map(String::from)).collect::<Result<_>>()?)
}

/// `steps` are the times that `Outputs` gave.
pub fn read_settings(files: Vec<SourceFile>, steps: Option<Vec<f64>>, find: Find) -> Result<Settings> {
    let given = |option, field| Ok(find(option, field)?.filter(|argument| !argument.value.is_empty()));
    let precision =
        given("Precision", "precision")?.map_or(Ok(Precision::default()), |word| word.choice(&Precision::named()))?;
    let defines = given("Define", "define")?.map_or(Ok(Vec::new()), |defines| read_defines(&defines))?;
    let input = given("Input", "input")?.map_or(Ok(Vec::new()), |input| {
        let ([rows, _], values) = input.numbers("a real matrix of [time, values]", |[_, columns]| columns >= 2)?;
        Series::channels(&input.name, &values[..rows], &values[rows..])
    })?;
    let times = given("Time", "time")?.map(|times| times.vector().map(Vec::from)).transpose()?;
    let times = times.or(steps).or_else(|| Some(input.first()?.times().into())).ok_or_else(|| {
        Status::WrongCount.error("swarmfit.model needs Time, the times of the outputs, or Outputs, their number.")
    })?;

    let mut settings = Settings { input, ..Settings::new(UserCode::new(files, defines, precision)?, times) };
    for array in given("Data", "data")?.iter().flat_map(Argument::items) {
        settings.data.push(array.numbers("a real vector or matrix", |_| true)?.1.into_owned());
    }
    settings.channels =
        given("Channels", "channels")?.map_or(Ok(1), |count| count.whole_number(Status::BadValue))? as usize;
    settings.max_events = given("MaxEvents", "maxEvents")?.map_or(Ok(settings.max_events), |limit| limit.number())?;
    settings.compile =
        given("Compile", "compile")?.map_or(Ok(settings.compile), |mode| mode.choice(&Compile::named()))?;
    Ok(settings)
}

fn read_defines(defines: &Argument) -> Result<Vec<(String, String)>> {
    let text_of = |value: &Argument| match value.value {
        Value::Text(text) => Ok(text.clone()),
        Value::Logical([1, 1], truth) => Ok(u8::from(truth[0]).to_string()),
        Value::Uint64([1, 1], whole) => Ok(whole[0].to_string()),
        _ => match value.numbers("text, or one real number", |shape| shape == [1, 1])?.1[0] {
            number if !number.is_finite() => Err(value.refuse(Status::BadValue, "finite")),
            number => Ok(exact(number)),
        },
    };
    let pairs = defines.pairs("a struct by name, or an n-by-2 cell of names and values")?;
    pairs.iter().map(|(name, value)| Ok((name.to_string(), text_of(value)?))).collect()
}

fn pairs_to_cell<'t>(pairs: impl Iterator<Item = (&'t String, &'t String)>) -> Value<'static> {
    let (names, texts): (Vec<_>, Vec<_>) = pairs.unzip();
    Value::Cell([names.len(), 2], names.iter().chain(&texts).map(|text| text.as_str().into()).collect())
}

pub fn fields(settings: &Settings) -> Fields {
    let code = &settings.code;
    vec![
        ("files", pairs_to_cell(code.files().iter().map(|file| (&file.name, &file.text)))),
        ("channels", (settings.channels as u64).into()),
        ("input", series_to_matrix(&settings.input)),
        (
            "data",
            Value::Cell([1, settings.data.len()], settings.data.iter().map(|array| Value::column(array)).collect()),
        ),
        ("precision", code.precision().name().into()),
        ("define", pairs_to_cell(code.defines().iter().map(|(name, text)| (name, text)))),
    ]
}
