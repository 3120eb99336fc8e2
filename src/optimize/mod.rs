//! Optimizers as ask/tell machines, and the space that they search. Knows nothing of models or GPUs.

mod space;
mod swarm;

pub use space::{Axis, SearchSpace};
pub use swarm::{Swarm, SwarmSettings};
