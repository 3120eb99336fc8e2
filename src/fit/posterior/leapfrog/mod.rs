//! The leapfrog integrator of Hamiltonian steps, on either back end. Its trajectories bounce off the bounds.

mod cpu;
mod gpu;
mod landscape;

pub use gpu::{Job, program};
pub use landscape::{Landscape, Trajectory};

pub use super::emulation::{Chart, Frame, Guide};
use super::weights::CHUNK;
use crate::backend::Backend;
use crate::backend::cpu::Executor;
use crate::backend::gpu::Workspace;
use crate::error::Result;

/// Takes each trajectory so many steps further, which must be one or more.
pub fn integrate(
    landscape: &Landscape,
    trajectories: &mut [Trajectory],
    steps: usize,
    (backend, executor): (Backend, Executor),
) -> Result<()> {
    match backend {
        Backend::Cpu => executor.each_with(f64::INFINITY, trajectories.chunks_mut(CHUNK), |scratch, some, _| {
            cpu::integrate(landscape, some, steps, scratch)
        }),
        Backend::Gpu => {
            Workspace::with(executor, |workspace| gpu::integrate(landscape, trajectories, steps, workspace))
        }
    }
}
