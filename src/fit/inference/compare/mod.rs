//! Which single parameter best explains how groups differ.

mod fits;
mod hypotheses;
mod ratios;
mod repairs;
mod table;
mod verdict;

pub use fits::problem;
pub use table::{Candidate, Comparison, Completion, Fitted, Verdict};
pub use verdict::compare;
