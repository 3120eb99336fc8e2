//! `swarmfit.fit` and `swarmfit.compare`, and what is done with their results.

mod experiments;
pub mod export;
mod options;
mod plot;
mod predict;
pub mod result;
mod starts;
mod steps;
mod stored;
mod tables;

pub use options::Function;

use crate::script::call::Commands;

pub const COMMANDS: Commands = &[
    ("fit_new", |call, arguments| steps::new(call, arguments, Function::Fit), 1),
    ("compare_new", |call, arguments| steps::new(call, arguments, Function::Compare), 1),
    ("fit_step", steps::step, 2),
    ("fit_score", steps::score, 2),
    ("fit_progress", steps::progress, 4),
    ("fit_result", steps::result, 1),
    ("fit_free", steps::free, 1),
];

/// Their arguments keep their classes, so that a result whose fields were converted is refused.
pub const RESULT_COMMANDS: Commands =
    &[("export", export::export, 1), ("plot", plot::choices, 1), ("predict", predict::predict, 4)];
