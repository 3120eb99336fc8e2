//! The options of `swarmfit.fit`.

use std::io::IsTerminal;

use super::Call;
use super::model::overwrite_by_name;
use super::simulate::{SIMULATION_OPTIONS, read_launch};
use crate::error::{Result, Status};
use crate::fit::{FitOptions, Nuisance};
use crate::mex::argument::Argument;
use crate::mex::options::{Catalogue, Options};
use crate::mex::value::Value;
use crate::model::Model;

pub static OPTIONS: Catalogue = Catalogue {
    function: "swarmfit.fit",
    supported: &[
        &["Lower", "Upper", "Fixed", "Log10", "Scale", "Offset", "Delay", "Cost"],
        &["Method", "SwarmSize", "MaxIterations", "MaxTime", "Rescore", "FinalRepetitions"],
        &["Constriction", "Inertia", "SelfAdjustmentWeight", "SocialAdjustmentWeight", "VelocityLimit"],
        &["Plot", "Display", "Log"],
        SIMULATION_OPTIONS,
    ],
    later: &["Sigma", "Group", "Separate", "Screen", "Checkpoint", "Devices"],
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

    options.read("Method", |method| method.choice_so_far(&[("pso", ())], &["auto", "cmaes", "de", "ga"]))?;
    fit.swarm_size = options.whole_number("SwarmSize", Status::BadValue)?;
    fit.max_iterations = options.whole_number("MaxIterations", Status::BadValue)?;
    options.update("MaxTime", &mut fit.max_time, Argument::number)?;
    options.update("Rescore", &mut fit.rescore, Argument::number)?;
    options.update("Constriction", &mut fit.swarm.constriction, Argument::number)?;
    options.update("SelfAdjustmentWeight", &mut fit.swarm.self_weight, Argument::number)?;
    options.update("SocialAdjustmentWeight", &mut fit.swarm.social_weight, Argument::number)?;
    options.update("VelocityLimit", &mut fit.swarm.velocity_limit, Argument::number)?;
    options.update("Inertia", &mut fit.swarm.inertia, |inertia| one_or_two(inertia, "a number or [first last]"))?;

    fit.repetitions = options.whole_number("Repetitions", Status::LaunchSize)?;
    fit.final_repetitions = options.whole_number("FinalRepetitions", Status::LaunchSize)?;
    fit.first_repetition = options.whole_number("FirstRepetition", Status::LaunchSize)?.unwrap_or(0);
    fit.launch = read_launch(options)?;
    fit.log = options.read("Log", Argument::path)?;
    fit.seed = call.seed(options)?;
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

fn one_or_two(argument: &Argument, expected: &str) -> Result<[f64; 2]> {
    let (_, values) = argument.numbers(expected, |[rows, columns]| (1..=2).contains(&(rows * columns)))?;
    Ok([values[0], values[values.len() - 1]])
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
        _ => one_or_two(argument, expected).map(|[low, high]| Nuisance::Within(low, high)),
    }
}
