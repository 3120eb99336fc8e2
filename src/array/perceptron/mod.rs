//! A multilayer perceptron for regression. It trains on either back end, and predicts on the CPU.

mod axes;
mod cpu;
mod gpu;
mod gradient;
mod lesson;
mod network;

pub use gpu::{Pass, Rotation, program};
pub use gradient::{Differentiable, Passes};
pub use lesson::Lesson;
pub use network::{LAYERS, Perceptron, WIDEST};

use crate::backend::Backend;
use crate::backend::cpu::Executor;
use crate::backend::gpu::Workspace;
use crate::error::Result;

/// Goes on from the network's present weights.
pub fn train(network: &mut Perceptron, lesson: &Lesson, backend: Backend, executor: Executor) -> Result<()> {
    lesson.assert_suits(network);
    match backend {
        Backend::Cpu => cpu::train(network, lesson, &executor),
        Backend::Gpu => Workspace::with(executor, |workspace| gpu::train(network, lesson, workspace)),
    }
}
