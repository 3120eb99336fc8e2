//! Which single parameter best explains how groups differ.

mod fits;
mod verdict;

pub use fits::{compare, problem};
pub use verdict::{Candidate, Comparison, Verdict};
