//! The options of `swarmfit.fit`.

use std::io::IsTerminal;

use super::Call;
use super::model::overwrite_by_name;
use super::optimize::names::{CHECKPOINT, GENETIC, SWARM_RULE};
use super::optimize::options::read_method_options;
use super::simulate::{SIMULATION_OPTIONS, read_launch};
use crate::error::{Result, Status};
use crate::fit::{FitOptions, Nuisance};
use crate::mex::argument::Argument;
use crate::mex::options::{Catalogue, Options};
use crate::mex::value::Value;
use crate::model::Model;
use crate::optimize::SearchMethod;

pub static OPTIONS: Catalogue = Catalogue {
    function: "swarmfit.fit",
    supported: &[
        &["Lower", "Upper", "Fixed", "Log10", "Scale", "Offset", "Delay", "Cost"],
        &["Method", "SwarmSize", "MaxIterations", "MaxTime", "Rescore", "FinalRepetitions"],
        SWARM_RULE,
        GENETIC,
        CHECKPOINT,
        &["Plot", "Display", "Log"],
        SIMULATION_OPTIONS,
    ],
    later: &["Sigma", "Group", "Separate", "Screen", "Devices"],
};

/// Those that the machine acts on.
pub fn for_machine(call: &Call, options: &Options, model: &Model) -> Result<FitOptions> {
    let mut fit = FitOptions::new(model, 0);
    for (name, values) in [("Lower", &mut fit.lower), ("Upper", &mut fit.upper), ("Fixed", &mut fit.fixed)] {
        options.read(name, |argument| overwrite_by_name(values, argument, &model.parameters))?;
    }
    fit.log10 = options.read("Log10", |log10| log10.flags(model.parameters.len()))?;
    options.update("Scale", &mut fit.scale, read_nuisance)?;
    options.update("Offset", &mut fit.offset, read_nuisance)?;
    options.update("Delay", &mut fit.delay, read_nuisance)?;
    fit.custom_cost = options.get("Cost").is_some();

    options.update("Method", &mut fit.method, |method| method.choice(&SearchMethod::NAMED))?;
    read_method_options(options, fit.method, &mut fit.swarm, &mut fit.genetic)?;
    fit.swarm_size = options.whole_number("SwarmSize", Status::BadValue)?;
    fit.max_iterations = options.whole_number("MaxIterations", Status::BadValue)?;
    options.update("MaxTime", &mut fit.max_time, Argument::number)?;
    options.update("Rescore", &mut fit.rescore, Argument::number)?;

    fit.repetitions = options.whole_number("Repetitions", Status::LaunchSize)?;
    fit.final_repetitions = options.whole_number("FinalRepetitions", Status::LaunchSize)?;
    fit.first_repetition = options.whole_number("FirstRepetition", Status::LaunchSize)?.unwrap_or(0);
    fit.launch = read_launch(options)?;
    fit.log = options.read("Log", Argument::path)?;
    fit.checkpoint = options.read("Checkpoint", Argument::path)?;
    options.update("CheckpointInterval", &mut fit.checkpoint_interval, Argument::number)?;
    (fit.seed, fit.is_seed_given) = (call.seed(options)?, options.get("Seed").is_some());
    Ok(fit)
}

/// Those that the script acts on, as fields for it.
pub fn for_script(options: &Options) -> Result<Value<'static>> {
    let cost = options.read("Cost", |cost| match cost.value {
        Value::Function(handle) => Ok(Value::Function(*handle)),
        _ => Err(cost.refuse(Status::WrongClass, "a function handle, c = f(prediction, data)")),
    })?;
    let modes = [("iter", (true, true)), ("final", (false, true)), ("off", (false, false)), ("none", (false, false))];
    let (progress, summary) = options.read("Display", |display| display.choice(&modes))?.unwrap_or((true, true));
    let (plot, file) = options.read("Plot", read_plot)?.unwrap_or((true, ""));
    Ok(Value::record([
        ("cost", cost.unwrap_or(Value::EMPTY)),
        ("progress", progress.into()),
        ("summary", summary.into()),
        ("terminal", std::io::stdout().is_terminal().into()),
        ("plot", plot.into()),
        ("plotFile", file.into()),
    ]))
}

/// Whether to draw, and the file to save in, if any.
pub fn read_plot<'a>(plot: &Argument<'a>) -> Result<(bool, &'a str)> {
    let expected = "true, false, 'on', 'off' or the name of a .png file";
    let Ok(text) = plot.text() else {
        return plot.flags(1).map(|flags| (flags[0], "")).map_err(|error| plot.refuse(error.status, expected));
    };
    if !text.to_lowercase().ends_with(".png") {
        return plot
            .choice(&[("on", (true, "")), ("off", (false, ""))])
            .map_err(|error| plot.refuse(error.status, expected));
    }
    // Better now than after the fit.
    match plot.path()?.parent() {
        Some(folder) if !folder.as_os_str().is_empty() && !folder.is_dir() => {
            Err(plot.refuse(Status::FileAccess, "in a folder that exists"))
        }
        _ => Ok((true, text)),
    }
}

fn read_nuisance(argument: &Argument) -> Result<Nuisance> {
    let expected = "a number, 'fit' or [low high]";
    match argument.value {
        Value::Text(_) => {
            argument.choice_so_far(&[("fit", Nuisance::Fit)], &["shared"]).map_err(|error| match error.status {
                Status::UnsupportedOption => error,
                status => argument.refuse(status, expected),
            })
        }
        _ => argument.one_or_two(expected).map(|[low, high]| Nuisance::Within(low, high)),
    }
}
