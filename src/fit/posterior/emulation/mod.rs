//! A neural network in place of a random model's mean outputs.
//!
//! Sampling the model itself would take very many repetitions for each point. The network instead averages the noise of
//! many points with few repetitions each. It is trained in rounds, on points where the particles then are, and checked
//! against precise runs at the end.

mod chart;
mod check;
mod coding;
mod emulator;
mod examples;
mod guide;
mod teacher;
mod training;

pub use chart::{Chart, Frame};
pub use check::{Check, check};
pub use emulator::Emulator;
pub use examples::{Batch, Examples};
pub use guide::{Guide, Scratch};
pub use training::{FEW_DIMENSIONS, Findings, Stage, train};
