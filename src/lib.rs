//! Fits stochastic simulations to measurements, on an NVIDIA GPU or on all CPU cores.
//!
//! The library is also a MEX file for MATLAB and Octave, and has a C interface. Those two fronts
//! are the stable surface; the Rust modules are public for tests and benchmarks.

// The fronts are tested from C and Octave. Without them the unit tests compile only the code that they call.
#![cfg_attr(test, allow(dead_code, unused_imports))]

pub mod array;
pub mod backend;
#[cfg(not(test))]
mod capi;
pub mod checkpoint;
pub mod error;
pub mod fit;
pub mod interrupt;
mod kernels;
mod memory;
#[cfg(not(test))]
mod mex;
pub mod model;
pub mod named;
pub mod optimize;
mod replace;
pub mod rng;
#[cfg(not(test))]
mod script;
pub mod selftest;
pub mod study;
mod text;
pub mod trace;

#[cfg(not(test))]
pub use script::option_help;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
