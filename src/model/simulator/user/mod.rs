//! A model that the user wrote in CUDA C: a lattice, or any code. See docs/models.md.

mod counting;
mod outcome;
mod settings;
mod simulator;

pub use settings::{Settings, output_steps};
pub use simulator::UserModel;
