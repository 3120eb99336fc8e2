//! Optimizers as ask/tell machines, and the space that they search. Knows nothing of models or GPUs.
//!
//! A method makes one `Run`. A `Search` strings runs together as its portfolio says, and speaks in the user's
//! parameters. An `Optimizer` adds the rules for stopping, the checkpoint and the finish.

mod answer;
mod constraints;
mod finish;
mod limits;
mod methods;
mod optimizer;
mod options;
mod portfolio;
mod projection;
pub mod quadratic;
mod random;
mod recognition;
mod run;
mod score;
mod search;
mod settings;
mod solver;
mod space;
mod vicinity;

pub use answer::Answer;
pub use constraints::{LinearConstraint, Nonlinear};
pub use limits::{Limits, Stop};
pub(crate) use methods::principal_axes::dot;
pub use methods::{Crossover, GeneticOptions, Mutation, Neighborhood, Selection, SwarmOptions, Variant};
pub use optimizer::{Event, Optimizer};
pub use options::{OptimizerOptions, Problem};
pub use recognition::Recognition;
pub use score::Score;
pub use search::{Evaluated, Search, SearchState};
pub use settings::{SearchMethod, SearchSettings};
pub use solver::Solver;
pub use space::{Axis, MAX_PARAMETERS, SearchSpace, StartRange};
