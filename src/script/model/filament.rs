//! A filament's options, and its fields in a model's struct.

use super::fields::{Fields, Find, series_to_matrix};
use crate::backend::compile::Compile;
use crate::error::{Result, Status};
use crate::model::Series;
use crate::model::filament::{Method, Protocol, Settings, Start};
use crate::named::Named;
use crate::script::value::Value;

/// A stored filament may lack these: it is then an unpaced twitch, with the default build.
pub const OPTIONAL_FIELDS: [&str; 5] = ["compile", "pCa", "normalize", "period", "beats"];

pub fn read(find: Find) -> Result<Settings> {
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
    settings.max_events = find("MaxEvents", "maxEvents")?.map_or(Ok(settings.max_events), |limit| limit.number())?;
    settings.compile =
        find("Compile", "compile")?.map_or(Ok(settings.compile), |mode| mode.choice(&Compile::named()))?;
    Ok(settings)
}

pub fn fields(settings: &Settings) -> Fields {
    vec![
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
    ]
}
