//! `swarmfit.filament` and `swarmfit.model`.

use super::fields::overwrite_by_name;
use super::filament;
use super::stored::to_struct;
use super::user::{read_names, read_settings};
use crate::backend::compile::read_with_includes;
use crate::error::{Result, Status};
use crate::model::filament::{Method, Protocol};
use crate::model::user::output_steps;
use crate::model::{Model, Parameters};
use crate::named::Named;
use crate::script::call::{Call, Reply, leading};
use crate::script::options::Catalogue;
use crate::script::simulate::read_device;
use crate::script::value::Value;

static FILAMENT: Catalogue = Catalogue {
    function: "swarmfit.filament",
    supported: &[
        &["Protocol", "Calcium", "Time", "pCa", "Normalize", "Period", "Beats"],
        &["Units", "Start", "Method", "Step", "MaxEvents", "Compile"],
    ],
    later: &[],
};

pub fn new_filament<'a>(_: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let options = FILAMENT.parse(arguments)?;
    let protocol = options.read("Protocol", |name| name.choice(&Protocol::named()))?.unwrap_or(Protocol::Twitch);
    FILAMENT.names().filter(|name| options.get(name).is_some()).try_for_each(|name| protocol.check_option(name))?;
    let settings = filament::read(&|option, _| Ok(options.get(option)))?;
    if options.get("Step").is_some() && settings.method == Method::Exact {
        return Err(
            Status::BadValue.error("Step has no effect on the exact method. Give it with 'Method', 'fixedstep'.")
        );
    }
    let model = Model::of_filament(settings)?;
    Ok(Reply::of([to_struct(&model)]).warning(model.warnings()))
}

static MODEL: Catalogue = Catalogue {
    function: "swarmfit.model",
    supported: &[
        &["Parameters", "Defaults", "Lower", "Upper", "Log10"],
        &["Time", "Outputs", "Channels", "Input", "Data"],
        &["Precision", "Define", "MaxEvents", "Compile", "Device"],
    ],
    later: &[],
};

pub fn new_model<'a>(_: &Call, arguments: &'a [Value<'a>]) -> Result<Reply> {
    let ([file], rest) = leading(MODEL.function, ["file"], arguments)?;
    let (path, options) = (file.path()?, MODEL.parse(rest)?);
    let (files, find) = (read_with_includes(&path)?, |option, _| Ok(options.get(option)));
    let steps = options.whole_number("Outputs", Status::BadValue)?.map(output_steps).transpose()?;
    if steps.is_some() && options.get("Time").is_some() {
        return Err(Status::BadValue.error("Time and Outputs both give the times of the outputs. Give one of them."));
    }

    let names = read_names(&find)?;
    let mut parameters = names.clone();
    let Parameters { defaults, lower, upper, log10, .. } = &mut parameters;
    for (option, values) in [("Defaults", defaults), ("Lower", lower), ("Upper", upper)] {
        options.read(option, |argument| overwrite_by_name(values, argument, &names))?;
    }
    options.update("Log10", log10, |flags| {
        flags.flags(1).map(|all| all.repeat(names.len())).or_else(|_| flags.flags(names.len()))
    })?;
    let model = Model::of_user(read_settings(files, steps, &find)?, parameters.completed()?)?;
    model.prepare(read_device(&options)?)?;
    Ok(Reply::of([to_struct(&model)]))
}
