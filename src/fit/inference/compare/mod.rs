//! Which single parameter best explains how groups differ.

mod fits;
mod ratios;
mod table;
mod verdict;

pub use fits::problem;
pub use table::{Candidate, Comparison, Completion, Fitted, Verdict};
pub use verdict::compare;
