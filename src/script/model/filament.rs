//! A filament's options, and its fields in a model's struct.

use super::fields::{Fields, Find, pairs_to_cell, read_defines, series_to_matrix};
use crate::backend::compile::{Compile, SourceFile};
use crate::error::{Result, Status};
use crate::model::Series;
use crate::model::filament::{Extension, Method, Protocol, Settings, Start};
use crate::named::Named;
use crate::script::argument::Argument;
use crate::script::value::Value;

/// A stored filament may lack these: it is then an unpaced twitch of the built-in filament, with the default build.
pub const OPTIONAL_FIELDS: [&str; 12] = [
    "compile",
    "pCa",
    "normalize",
    "period",
    "beats",
    "files",
    "define",
    "added",
    "channels",
    "variant",
    "fraction",
    "length",
];

/// `files` are those of the lattice, if it has one.
fn read_extension(files: Vec<SourceFile>, find: Find) -> Result<Option<Extension>> {
    let given = |option, field| -> Result<_> { Ok(find(option, field)?.filter(|argument| !argument.value.is_empty())) };
    let texts = |option, field| -> Result<Vec<String>> {
        given(option, field)?.iter().flat_map(Argument::items).map(|name| name.text().map(String::from)).collect()
    };
    let defines = given("Define", "define")?.map_or(Ok(Vec::new()), |defines| read_defines(&defines))?;
    if files.is_empty() && !defines.is_empty() {
        return Err(Status::BadValue.error("Define has no effect without a Lattice that uses it."));
    }
    let fraction = given("Fraction", "fraction")?.map(|share| match share.value {
        Value::Text(_) => {
            share.choice(&[("fit", None)]).map_err(|error| share.refuse(error.status, "from 0 to 1, or 'fit'"))
        }
        _ => share.number().map(Some),
    });
    let length = given("Length", "length")?.map(|length| {
        let expected = "one number, or two or more rows of [time, length]";
        match length.numbers(expected, |shape| shape == [1, 1] || (shape[0] > 1 && shape[1] == 2))? {
            ([_, 1], value) => Series::new(&length.name, &[0.0], &value),
            ([rows, _], values) => Series::new(&length.name, &values[..rows], &values[rows..]),
        }
    });
    let (variants, fraction) = (texts("Variant", "variant")?, fraction.transpose()?);
    match (variants.is_empty(), fraction) {
        (false, None) => {
            Err(Status::WrongCount.error("Variant needs Fraction, the share of the units: from 0 to 1, or 'fit'."))
        }
        (true, Some(_)) => {
            Err(Status::BadValue.error("Fraction has no effect without Variant, the rates that differ in those units."))
        }
        _ => Ok(Extension {
            lattice: (!files.is_empty()).then(|| Extension::code_of(files, defines)).transpose()?,
            added: texts("Parameters", "added")?,
            channels: given("Channels", "channels")?.map_or(Ok(1), |count| count.whole_number(Status::BadValue))?
                as usize,
            variants,
            fraction: fraction.flatten(),
            length: length.transpose()?,
        }
        .if_any()),
    }
}

pub fn read(files: Vec<SourceFile>, find: Find) -> Result<Settings> {
    let protocol =
        find("Protocol", "protocol")?.map_or(Ok(Protocol::Twitch), |name| name.choice(&Protocol::named()))?;
    // The struct has [] in the fields that its protocol does not use.
    let find_used = |option, field| -> Result<_> {
        let is_needed = matches!(option, "Calcium" | "Time") && protocol.takes(option);
        let found = find(option, field)?.filter(|found| is_needed || !found.value.is_empty());
        found.map(|found| protocol.check_option(option).map(|()| found)).transpose()
    };
    let mut settings = match find_used("Calcium", "calcium")? {
        Some(calcium) => {
            let ([rows, _], values) =
                calcium.numbers("an n-by-2 real matrix of [time, level]", |[_, columns]| columns == 2)?;
            Settings::new(Series::new(&calcium.name, &values[..rows], &values[rows..])?)
        }
        None => Settings::default(),
    };
    settings.protocol = protocol;
    settings.times = find_used("Time", "time")?.map(|times| times.vector().map(Vec::from)).transpose()?;
    settings.pca = find_used("pCa", "pCa")?.map_or(Ok(Vec::new()), |values| values.vector().map(Vec::from))?;
    settings.normalize = find_used("Normalize", "normalize")?.map(|pca| pca.number()).transpose()?;
    settings.period = find_used("Period", "period")?.map(|period| period.number()).transpose()?;
    settings.beats = find_used("Beats", "beats")?.map(|beats| beats.whole_number(Status::BadValue)).transpose()?;
    settings.units = find("Units", "units")?
        .map_or(Ok(settings.units as u64), |units| units.whole_number(Status::BadValue))? as usize;
    settings.start = find("Start", "start")?.map_or(Ok(settings.start), |start| start.choice(&Start::named()))?;
    settings.method =
        find("Method", "method")?.map_or(Ok(settings.method), |method| method.choice(&Method::named()))?;
    settings.step = find("Step", "step")?.map_or(Ok(settings.step), |step| step.number())?;
    settings.max_events = find("MaxEvents", "maxEvents")?
        .map_or(Ok(Settings::usual_max_events(settings.units)), |limit| limit.number())?;
    settings.compile =
        find("Compile", "compile")?.map_or(Ok(settings.compile), |mode| mode.choice(&Compile::named()))?;
    settings.extension = read_extension(files, find)?;
    Ok(settings)
}

fn fields_of(extension: &Extension) -> Fields {
    let code = extension.lattice.as_deref();
    let fraction = match extension.fraction {
        None if !extension.variants.is_empty() => "fit".into(),
        fraction => fraction.map_or(Value::EMPTY, Value::from),
    };
    let length = match extension.length.as_ref().map(Series::values) {
        Some(&[constant]) => constant.into(),
        _ => series_to_matrix(extension.length.as_slice()),
    };
    vec![
        ("files", pairs_to_cell(code.iter().flat_map(|code| code.files()).map(|file| (&file.name, &file.text)))),
        ("define", pairs_to_cell(code.iter().flat_map(|code| code.defines()).map(|(name, text)| (name, text)))),
        ("added", Value::texts(&extension.added)),
        ("channels", (extension.channels as u64).into()),
        ("variant", Value::texts(&extension.variants)),
        ("fraction", fraction),
        ("length", length),
    ]
}

pub fn fields(settings: &Settings) -> Fields {
    let mut all = vec![
        ("protocol", settings.protocol.name().into()),
        ("calcium", series_to_matrix(settings.transient().map_or(&[], std::slice::from_ref))),
        ("pCa", if settings.pca.is_empty() { Value::EMPTY } else { Value::column(&settings.pca) }),
        ("normalize", settings.normalize.map_or(Value::EMPTY, Value::from)),
        ("period", settings.period.map_or(Value::EMPTY, Value::from)),
        ("beats", settings.beats.map_or(Value::EMPTY, Value::from)),
        ("units", (settings.units as u64).into()),
        ("start", settings.start.name().into()),
        ("method", settings.method.name().into()),
        ("step", settings.step.into()),
    ];
    all.extend(fields_of(&settings.extension.clone().unwrap_or_default()));
    all
}
