//! The options of `swarmfit.fit` and `swarmfit.compare`.

use crate::error::{Result, Status};
use crate::fit::FitOptions;
use crate::model::Parameters;
use crate::named::Named;
use crate::optimize::SearchMethod;
use crate::script::argument::Argument;
use crate::script::call::Call;
use crate::script::model::overwrite_by_name;
use crate::script::optimize::names::{CHECKPOINT, GENETIC, SWARM_RULE};
use crate::script::optimize::options::read_method_options;
use crate::script::options::{Catalogue, Options};
use crate::script::simulate::{SIMULATION_OPTIONS, read_launch};
use crate::script::value::Value;

const DATA: &[&str] = &["Sigma", "Scale", "Offset", "Delay", "Group", "Replicates"];
const PARAMETERS: &[&str] = &["Lower", "Upper", "Fixed", "Log10", "Separate"];

pub static FIT: Catalogue = Catalogue {
    function: "swarmfit.fit",
    supported: &[
        DATA,
        PARAMETERS,
        &["Cost", "Intervals", "Profile", "Bootstrap", "Plot", "Display", "Log"],
        &["Method", "Budget", "Screen", "SwarmSize", "MaxIterations", "MaxTime", "Rescore", "FinalRepetitions"],
        SWARM_RULE,
        GENETIC,
        CHECKPOINT,
        SIMULATION_OPTIONS,
    ],
    later: &[],
};

pub static COMPARE: Catalogue = Catalogue {
    function: "swarmfit.compare",
    supported: &[DATA, PARAMETERS, &["Candidates", "Budget", "Screen", "Display"], CHECKPOINT, SIMULATION_OPTIONS],
    later: &["Cost", "MaxTime", "Method", "Profile", "Bootstrap", "Plot"],
};

/// Those that the machine acts on.
pub fn for_machine(call: &Call, options: &Options, parameters: &Parameters) -> Result<FitOptions> {
    let mut fit = FitOptions::new(parameters, 0);
    for (name, values) in [("Lower", &mut fit.lower), ("Upper", &mut fit.upper), ("Fixed", &mut fit.fixed)] {
        options.read(name, |argument| overwrite_by_name(values, argument, parameters))?;
    }
    fit.log10 = options.read("Log10", |log10| {
        log10.flags(1).map(|all| vec![all[0]; parameters.len()]).or_else(|_| log10.flags(parameters.len()))
    })?;
    options.update("Separate", &mut fit.separate, |names| chosen(names, parameters))?;
    fit.custom_cost = options.get_if_known("Cost").is_some();

    let count = |name, status| options.read_if_known(name, |count| count.whole_number(status));
    let searches: Vec<_> = SearchMethod::named().into_iter().filter(|named| !named.1.is_local()).collect();
    fit.method = options.read_if_known("Method", |method| method.choice(&searches))?.unwrap_or(fit.method);
    read_method_options(options, fit.method, &mut fit.swarm, &mut fit.genetic)?;
    fit.budget = count("Budget", Status::BadValue)?;
    fit.screen = options.read("Screen", Argument::switch)?;
    fit.swarm_size = count("SwarmSize", Status::BadValue)?;
    fit.max_iterations = count("MaxIterations", Status::BadValue)?;
    fit.max_time = options.read_if_known("MaxTime", Argument::number)?.unwrap_or(fit.max_time);
    fit.rescore = options.read_if_known("Rescore", Argument::number)?.unwrap_or(fit.rescore);

    fit.intervals = options.read_if_known("Intervals", Argument::switch)?.unwrap_or(true);
    fit.profile = options.read_if_known("Profile", |names| chosen(names, parameters))?.unwrap_or(fit.profile);
    let resamples = |given: &Argument| match given.value {
        Value::Logical(..) => given.switch().map(|is_wanted| if is_wanted { 200 } else { 0 }),
        _ => given.whole_number(Status::BadValue),
    };
    fit.bootstrap = options.read_if_known("Bootstrap", resamples)?.unwrap_or(0);

    fit.repetitions = count("Repetitions", Status::LaunchSize)?;
    fit.final_repetitions = count("FinalRepetitions", Status::LaunchSize)?;
    fit.first_repetition = count("FirstRepetition", Status::LaunchSize)?.unwrap_or(0);
    fit.launch = read_launch(options)?;
    fit.log = options.read_if_known("Log", Argument::path)?;
    fit.checkpoint = options.read("Checkpoint", Argument::path)?;
    options.update("CheckpointInterval", &mut fit.checkpoint_interval, Argument::number)?;
    (fit.seed, fit.is_seed_given) = (call.seed(options)?, options.get("Seed").is_some());
    Ok(fit)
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
