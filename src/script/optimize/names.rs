//! The names of each solver's options, old ones too.

use crate::error::{Result, Status};
use crate::optimize::Solver;
use crate::script::options::Catalogue;

const COMMON: &[&str] = &[
    "Display",
    "OutputFcn",
    "PlotFcn",
    "FunValCheck",
    "UseVectorized",
    "UseParallel",
    "FunctionTolerance",
    "ToleranceFloor",
    "MaxTime",
    "MaxStallTime",
    "MaxEvaluations",
    "Seed",
    "History",
];
const ITERATIONS: &[&str] = &["SwarmSize", "MaxIterations", "MaxStallIterations", "ObjectiveLimit", "DisplayInterval"];
pub const CHECKPOINT: &[&str] = &["Checkpoint", "CheckpointInterval"];
pub const SWARM_RULE: &[&str] = &[
    "Variant",
    "Neighborhood",
    "MinNeighborsFraction",
    "Constriction",
    "Inertia",
    "InertiaIterations",
    "InertiaRange",
    "SelfAdjustmentWeight",
    "SocialAdjustmentWeight",
    "VelocityLimit",
];
pub const GENETIC: &[&str] = &["EliteCount", "CrossoverFraction", "SelectionFcn", "CrossoverFcn", "MutationFcn"];

static MINIMIZE: Catalogue = Catalogue {
    function: "swarmfit.minimize",
    supported: &[
        &["Method", "Log10", "Integer", "Noisy", "Rescore", "Restarts", "InitialPoints", "InitialSpan"],
        &["A", "b", "Aeq", "beq", "Constraint", "ConstraintTolerance"],
        ITERATIONS,
        COMMON,
        CHECKPOINT,
        SWARM_RULE,
        GENETIC,
    ],
    later: &[],
};

static PARTICLESWARM: Catalogue = Catalogue {
    function: "swarmfit.particleswarm",
    supported: &[
        &["InitialSwarmMatrix", "InitialPoints", "InitialSwarmSpan", "CreationFcn", "HybridFcn"],
        ITERATIONS,
        COMMON,
        CHECKPOINT,
        SWARM_RULE,
    ],
    later: &[],
};

static GA: Catalogue = Catalogue {
    function: "swarmfit.ga",
    supported: &[
        &["PopulationSize", "PopulationType", "MaxGenerations", "MaxStallGenerations", "FitnessLimit"],
        &["InitialPopulationMatrix", "InitialPopulationRange", "ConstraintTolerance", "FitnessScalingFcn"],
        &["CreationFcn", "HybridFcn", "PlotInterval"],
        COMMON,
        CHECKPOINT,
        GENETIC,
    ],
    later: &[
        "InitialScoresMatrix",
        "InitialScores",
        "NonlinearConstraintAlgorithm",
        "NonlinConAlgorithm",
        "InitialPenalty",
        "PenaltyFactor",
        "MigrationDirection",
        "MigrationFraction",
        "MigrationInterval",
        "StallTest",
        "ParetoFraction",
        "DistanceMeasureFcn",
    ],
};

/// Each with its name of today.
const OLD_NAMES: &[(&str, &str)] = &[
    ("MaxIter", "MaxIterations"),
    ("Generations", "MaxGenerations"),
    ("MaxFunEvals", "MaxEvaluations"),
    ("MaxFunctionEvaluations", "MaxEvaluations"),
    ("StallIterLimit", "MaxStallIterations"),
    ("StallGenLimit", "MaxStallGenerations"),
    ("TolFun", "FunctionTolerance"),
    ("TolFunValue", "FunctionTolerance"),
    ("TolCon", "ConstraintTolerance"),
    ("TimeLimit", "MaxTime"),
    ("StallTimeLimit", "MaxStallTime"),
    ("MinFractionNeighbors", "MinNeighborsFraction"),
    ("SelfAdjustment", "SelfAdjustmentWeight"),
    ("SocialAdjustment", "SocialAdjustmentWeight"),
    ("InitialSwarm", "InitialSwarmMatrix"),
    ("InitialPopulation", "InitialPopulationMatrix"),
    ("PopInitRange", "InitialPopulationRange"),
    ("OutputFcns", "OutputFcn"),
    ("PlotFcns", "PlotFcn"),
    ("Vectorized", "UseVectorized"),
    ("Neighbourhood", "Neighborhood"),
];

pub fn catalogue(solver: Solver) -> &'static Catalogue {
    match solver {
        Solver::Minimize => &MINIMIZE,
        Solver::Particleswarm => &PARTICLESWARM,
        Solver::Ga => &GA,
    }
}

/// Today's spelling of an option of one of these solvers.
pub fn current_name(solvers: &[Solver], name: &str) -> Result<&'static str> {
    let old = OLD_NAMES.iter().find(|(old, _)| old.eq_ignore_ascii_case(name));
    let spellings = old.map(|(_, current)| *current).into_iter().chain([name]);
    let mut outcomes = spellings.flat_map(|name| solvers.iter().map(move |&solver| catalogue(solver).look_up(name)));
    let is_known = |outcome: &Result<&str>| !outcome.as_ref().is_err_and(|error| error.status == Status::UnknownOption);
    outcomes.find(is_known).unwrap_or_else(|| catalogue(solvers[0]).look_up(name))
}
