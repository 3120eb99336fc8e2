//! What runs repetitions: the built-in filament, and a user's lattice or code.

pub mod filament;
mod interface;
pub mod user;

pub use interface::{Muscle, Recovery, RecoveryForecast, Simulator, Stimulus, Summable};
