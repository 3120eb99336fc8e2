//! The options of `swarmfit.minimize`, `particleswarm` and `ga`. A fit shares some.

use super::names::{GENETIC, SWARM_RULE};
use super::problem::Given;
use crate::error::{Result, Status, check_count};
use crate::named::Named;
use crate::optimize::{
    Crossover, GeneticOptions, Limits, Mutation, Neighborhood, OptimizerOptions, Problem, SearchMethod, Selection,
    Solver, SwarmOptions, Variant,
};
use crate::script::argument::Argument;
use crate::script::call::Call;
use crate::script::options::Options;
use crate::script::value::Value;

/// Those that the machine acts on.
pub fn for_machine(call: &Call, given: &Given, problem: &Problem) -> Result<OptimizerOptions> {
    let (solver, options, count) = (given.solver, given.options, problem.axes.len());
    let method =
        options.read_if_known("Method", |method| method.choice(&SearchMethod::named()))?.unwrap_or(SearchMethod::Auto);
    let mut settings = OptimizerOptions::new(solver, method, &problem.axes, 0);
    let search = &mut settings.search;
    search.size = options.whole_number(solver.size_name(), Status::BadValue)?.or(search.size);
    search.initial_points = given.initial_points(count)?;
    search.linear = given.linear_constraints(count)?;
    search.restarts = options.read_if_known("Restarts", count_or_inf)?.or(search.restarts);
    search.noisy = options.read_if_known("Noisy", Argument::switch)?.unwrap_or(false);
    search.rescore = options.read_if_known("Rescore", Argument::number)?.unwrap_or(search.rescore);
    search.constraint_tolerance =
        options.read_if_known("ConstraintTolerance", Argument::number)?.unwrap_or(search.constraint_tolerance);
    refuse_unless(search.noisy, options, &["Rescore"], "Noisy")?;
    read_method_options(options, search.method, &mut search.swarm, &mut search.genetic)?;
    options.read_if_known("FitnessScalingFcn", |scaling| operator(scaling, &[("fitscalingrank", ())]))?;
    read_limits(options, solver, &mut settings.limits)?;

    settings.keeps_history = options.read("History", Argument::switch)?.unwrap_or(false);
    settings.checkpoint = options.read("Checkpoint", Argument::path)?;
    refuse_unless(settings.checkpoint.is_some(), options, &["CheckpointInterval"], "Checkpoint")?;
    settings.is_span_given = given.get("InitialSpan").is_some();
    options.update("CheckpointInterval", &mut settings.checkpoint_interval, Argument::number)?;
    (settings.seed, settings.is_seed_given) = (call.seed(options)?, options.get("Seed").is_some());
    Ok(settings)
}

fn refuse_unless(applies: bool, options: &Options, names: &[&'static str], need: &str) -> Result<()> {
    match names.iter().find(|name| !applies && options.get_if_known(name).is_some()) {
        Some(name) => Err(OptimizerOptions::needless(name, need)),
        None => Ok(()),
    }
}

pub fn read_method_options(
    options: &Options,
    method: SearchMethod,
    swarm: &mut SwarmOptions,
    genetic: &mut GeneticOptions,
) -> Result<()> {
    refuse_unless(method == SearchMethod::Pso, options, SWARM_RULE, "Method 'pso'")?;
    refuse_unless(method == SearchMethod::Ga, options, GENETIC, "Method 'ga'")?;
    if method == SearchMethod::Pso {
        options.update("Variant", &mut swarm.variant, |variant| variant.choice(&Variant::named()))?;
        *swarm = SwarmOptions {
            variant: swarm.variant,
            neighborhood: options.read("Neighborhood", |kind| kind.choice(&Neighborhood::named()))?,
            min_neighbors_fraction: options.read("MinNeighborsFraction", Argument::number)?,
            constriction: options.read("Constriction", Argument::number)?,
            inertia: options.read("Inertia", |inertia| inertia.one_or_two("a number or [first last]"))?,
            inertia_moves: options.whole_number("InertiaIterations", Status::BadValue)?,
            inertia_range: options.read("InertiaRange", |range| range.one_or_two("[low high]"))?,
            self_weight: options.read("SelfAdjustmentWeight", Argument::number)?,
            social_weight: options.read("SocialAdjustmentWeight", Argument::number)?,
            velocity_limit: options.read("VelocityLimit", Argument::number)?,
        };
    } else if method == SearchMethod::Ga {
        genetic.elite_count = options.whole_number("EliteCount", Status::BadValue)?;
        options.update("CrossoverFraction", &mut genetic.crossover_fraction, Argument::number)?;
        options.update("SelectionFcn", &mut genetic.selection, |name| operator(name, &Selection::named()))?;
        options.update("CrossoverFcn", &mut genetic.crossover, |name| operator(name, &Crossover::named()))?;
        options.update("MutationFcn", &mut genetic.mutation, |name| operator(name, &Mutation::named()))?;
    }
    Ok(())
}

/// A built-in function of the genetic algorithm, whose handle the script has turned into its name.
fn operator<T: Copy>(argument: &Argument, named: &[(&str, T)]) -> Result<T> {
    argument.choice(named).map_err(|error| Status::UnsupportedOption.error(error.message))
}

fn count_or_inf(argument: &Argument) -> Result<u64> {
    if argument.number()? == f64::INFINITY { Ok(u64::MAX) } else { argument.whole_number(Status::BadValue) }
}

fn read_limits(options: &Options, solver: Solver, limits: &mut Limits) -> Result<()> {
    let [iterations, stall_iterations, objective] = solver.limit_names();
    options.update(iterations, &mut limits.iterations, count_or_inf)?;
    options.update(stall_iterations, &mut limits.stall_iterations, count_or_inf)?;
    options.update(objective, &mut limits.objective, Argument::number)?;
    options.update("MaxEvaluations", &mut limits.evaluations, count_or_inf)?;
    options.update("FunctionTolerance", &mut limits.function_tolerance, Argument::number)?;
    options.update("ToleranceFloor", &mut limits.tolerance_floor, Argument::number)?;
    options.update("MaxTime", &mut limits.seconds, Argument::number)?;
    options.update("MaxStallTime", &mut limits.stall_seconds, Argument::number)?;
    let has_window = solver != Solver::Minimize || options.get(stall_iterations).is_some();
    refuse_unless(has_window, options, &["FunctionTolerance", "ToleranceFloor"], stall_iterations)
}

/// Those that the script acts on, as fields for it. It reads the options that are functions itself.
pub fn for_script(options: &Options) -> Result<Value<'static>> {
    let modes = [("final", "final"), ("iter", "iter"), ("off", "off"), ("none", "off")];
    let display = options.read("Display", |mode| mode.choice_so_far(&modes, &["diagnose"]))?.unwrap_or("final");
    let switch = |name| Ok(Value::from(options.read(name, Argument::switch)?.unwrap_or(false)));
    let interval = |name| {
        let interval = options.read_if_known(name, |interval| interval.whole_number(Status::BadValue))?.unwrap_or(1);
        check_count(Status::BadValue, name, interval, 1..=1 << 53).map(|()| Value::from(interval))
    };
    let old_words = [("always", true), ("never", false)];
    let parallel = options.read("UseParallel", |given| given.choice(&old_words).or_else(|_| given.switch()))?;
    Ok(Value::record([
        ("display", display.into()),
        ("displayInterval", interval("DisplayInterval")?),
        ("plotInterval", interval("PlotInterval")?),
        ("checksValues", switch("FunValCheck")?),
        ("isVectorized", switch("UseVectorized")?),
        ("isParallel", parallel.unwrap_or(false).into()),
    ]))
}
