//! Fits and comparisons, and what is done with their results.

mod comparison;
mod experiment;
mod handle;
mod options;
mod reuse;
mod run;
mod shelf;
mod views;
