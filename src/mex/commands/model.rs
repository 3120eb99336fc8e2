//! `swarmfit.filament`, and a model as a plain struct.

use super::{Call, Reply};
use crate::error::{Result, Status};
use crate::mex::argument::Argument;
use crate::mex::options::Catalogue;
use crate::mex::value::Value;
use crate::model::filament::{Filament, Method, Settings, Start};
use crate::model::{Model, Series};

const FORMAT: &str = "swarmfit.model";
const FORMAT_VERSION: u64 = 1;

const STARTS: [(&str, Start); 2] = [("steady", Start::Steady), ("blocked", Start::Blocked)];
const METHODS: [(&str, Method); 2] = [("exact", Method::Exact), ("fixedstep", Method::FixedStep)];

static OPTIONS: Catalogue = Catalogue {
    function: "swarmfit.filament",
    supported: &[&["Protocol", "Calcium", "Time", "Units", "Start", "Method", "Step", "MaxEvents"]],
    later: &["pCa", "Normalize", "Period", "Beats"],
};

pub fn filament<'a>(_: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let options = OPTIONS.parse(arguments)?;
    let model = Model::new(Filament::new(read_settings(|option, _| Ok(options.get(option)))?)?);
    if options.get("Step").is_some() && model.filament.settings().method == Method::Exact {
        return Err(
            Status::BadValue.error("Step has no effect on the exact method. Give it with 'Method', 'fixedstep'.")
        );
    }
    Ok(Reply::of([to_struct(&model)]).warning(model.filament.warning()))
}

/// `find` gets a setting's name as an option and as a field.
fn read_settings<'a>(find: impl Fn(&'static str, &str) -> Result<Option<Argument<'a>>>) -> Result<Settings> {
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
    Ok(settings)
}

fn word_for<T: PartialEq>(choices: &[(&'static str, T)], chosen: T) -> Value<'static> {
    choices.iter().find(|choice| choice.1 == chosen).map_or("", |choice| choice.0).into()
}

pub fn series_to_matrix(series: &Series) -> Value<'static> {
    Value::matrix([series.times().len(), 2], [series.times(), series.values()].concat())
}

fn to_struct(model: &Model) -> Value<'static> {
    let (parameters, settings) = (&model.parameters, model.filament.settings());
    Value::record([
        ("format", FORMAT.into()),
        ("version", FORMAT_VERSION.into()),
        ("kind", "filament".into()),
        ("names", Value::texts(&parameters.names)),
        ("defaults", Value::row(&parameters.defaults)),
        ("lower", Value::row(&parameters.lower)),
        ("upper", Value::row(&parameters.upper)),
        ("log10", Value::Logical([1, parameters.len()], parameters.log10.clone())),
        ("protocol", "twitch".into()),
        ("calcium", series_to_matrix(&settings.calcium)),
        ("time", Value::column(model.times())),
        ("units", (settings.units as u64).into()),
        ("start", word_for(&STARTS, settings.start)),
        ("method", word_for(&METHODS, settings.method)),
        ("step", settings.step.into()),
        ("maxEvents", settings.max_events.into()),
    ])
}

/// Users may have edited the struct, so it is checked as their options were.
pub fn from_struct(model: &Argument) -> Result<Model> {
    if let Value::Cell(..) = model.value {
        return Err(Status::UnsupportedOption.error("This version takes one model, not a cell array of experiments."));
    }
    if !model.field("format").and_then(|format| format.text()).is_ok_and(|format| format == FORMAT) {
        let status = if matches!(model.value, Value::Struct(_)) { Status::BadModel } else { Status::WrongClass };
        return Err(model.refuse(status, "a model from swarmfit.filament"));
    }
    let field = |name: &str| model.field(name).map_err(|error| Status::BadModel.error(error.message));
    if field("version")?.number()? != FORMAT_VERSION as f64 {
        return Err(field("version")?
            .refuse(Status::BadModel, &format!("{FORMAT_VERSION}, the newest that this swarmfit reads")));
    }
    field("kind")?.choice(&[("filament", ())])?;
    let mut built = Model::new(Filament::new(read_settings(|_, name| field(name).map(Some))?)?);
    let count = built.parameters.len();
    built.parameters.lower = field("lower")?.vector_of(count)?.into();
    built.parameters.upper = field("upper")?.vector_of(count)?.into();
    built.parameters.log10 = field("log10")?.flags(count)?;
    Ok(built)
}
