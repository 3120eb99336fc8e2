//! `swarmfit.filament`, and its fields in a model's struct.

use super::model::{Fields, Find, series_to_matrix, to_struct, word_for};
use super::{Call, Reply};
use crate::backend::compile::Compile;
use crate::error::{Result, Status};
use crate::mex::options::Catalogue;
use crate::mex::value::Value;
use crate::model::filament::{Filament, Method, Settings, Start};
use crate::model::{Model, Series};

const STARTS: [(&str, Start); 2] = [("steady", Start::Steady), ("blocked", Start::Blocked)];
const METHODS: [(&str, Method); 2] = [("exact", Method::Exact), ("fixedstep", Method::FixedStep)];

static OPTIONS: Catalogue = Catalogue {
    function: "swarmfit.filament",
    supported: &[&["Protocol", "Calcium", "Time", "Units", "Start", "Method", "Step", "MaxEvents", "Compile"]],
    later: &["pCa", "Normalize", "Period", "Beats"],
};

pub fn new<'a>(_: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let options = OPTIONS.parse(arguments)?;
    let filament = read(&|option, _| Ok(options.get(option)))?;
    if options.get("Step").is_some() && filament.settings().method == Method::Exact {
        return Err(
            Status::BadValue.error("Step has no effect on the exact method. Give it with 'Method', 'fixedstep'.")
        );
    }
    let warning = filament.warning();
    Ok(Reply::of([to_struct(&Model::new(filament))]).warning(warning))
}

pub fn read(find: Find) -> Result<Filament> {
    if let Some(protocol) = find("Protocol", "protocol")? {
        protocol.choice_so_far(&[("twitch", ())], &["pca", "restretch", "ktr"])?;
    }
    let mut settings = match find("Calcium", "calcium")? {
        Some(calcium) => {
            let ([rows, _], values) =
                calcium.numbers("an n-by-2 real matrix of [time, level]", |[_, columns]| columns == 2)?;
            Settings::new(Series::new(&calcium.name, &values[..rows], &values[rows..])?)
        }
        None => Settings::default(),
    };
    settings.times = find("Time", "time")?.map(|times| times.vector().map(Vec::from)).transpose()?;
    settings.units = find("Units", "units")?
        .map_or(Ok(settings.units as u64), |units| units.whole_number(Status::BadValue))? as usize;
    settings.start = find("Start", "start")?.map_or(Ok(settings.start), |start| start.choice(&STARTS))?;
    settings.method = find("Method", "method")?.map_or(Ok(settings.method), |method| method.choice(&METHODS))?;
    settings.step = find("Step", "step")?.map_or(Ok(settings.step), |step| step.number())?;
    settings.max_events = find("MaxEvents", "maxEvents")?.map_or(Ok(settings.max_events), |limit| limit.number())?;
    settings.compile = find("Compile", "compile")?.map_or(Ok(settings.compile), |mode| mode.choice(&Compile::NAMED))?;
    Filament::new(settings)
}

pub fn fields(filament: &Filament) -> Fields {
    let settings = filament.settings();
    vec![
        ("protocol", "twitch".into()),
        ("calcium", series_to_matrix(std::slice::from_ref(&settings.calcium))),
        ("units", (settings.units as u64).into()),
        ("start", word_for(&STARTS, settings.start)),
        ("method", word_for(&METHODS, settings.method)),
        ("step", settings.step.into()),
    ]
}
