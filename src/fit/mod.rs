//! Fitting models to data. Each folder uses only those below it.
//!
//! | Part | Job |
//! |---|---|
//! | `driver` | Turns the work into ask and tell |
//! | `posterior` | Samples the posterior, and says what the data have added to the priors |
//! | `inference` | Says what the data determine: intervals, profiles, the bootstrap and comparisons |
//! | `search` | Finds the best parameter sets within a budget |
//! | `evaluate` | Has parameter sets simulated and scored, and keeps the accounts |
//! | `objective` | Scores one parameter set's simulations against the data |
//! | `problem` | The experiments, their parameters and groups, and scale, offset and delay |
//!
//! The work is written as plain async functions, which are suspended whenever they need a simulation.

mod driver;
mod evaluate;
mod inference;
mod objective;
mod options;
mod posterior;
mod prior;
mod problem;
mod queue;
mod search;

pub use driver::{Fit, Outcome};
pub use evaluate::{Progress, Request};
pub use inference::{
    Bootstrap, Candidate, Comparison, Completion, Estimates, FitResult, Fitted, GoodSet, Histogram, Identifiability,
    Minimum, Notes, POSTERIOR_SETS, ParameterProfile, Prediction, Scaling, SpreadKind, Uncertainty, Verdict,
};
pub use options::{FitOptions, Limit, Start, starts_of_rows};
pub use posterior::{Bands, Marginal, Posterior, Quantity, SamplingMethod, leapfrog};
pub use prior::{Prior, PriorFamily};
pub use problem::{
    Alignment, Experiment, Noise, Nuisance, Observed, Problem, Realizations, Sigma, distinct, implied,
    shared_parameters,
};
pub use search::Exit;
