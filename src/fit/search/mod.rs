//! Finds the best parameter sets within a budget.

pub mod budget;
mod context;
pub mod descent;
mod explore;
mod halving;
mod screen;
mod strategy;

pub use context::Context;
pub use strategy::{Exit, Found, search};
