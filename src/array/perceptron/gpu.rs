//! Training on the GPU. The layers are so small that one kernel passes through all of them, forth and back.

use super::lesson::Lesson;
use super::network::{LAYERS, Perceptron, WIDEST};
use crate::array::learning::gpu::arguments::{Lap, Update};
use crate::array::learning::gpu::launch::{grid_of, grid_over, sizes};
use crate::array::learning::gpu::product::{Multiplier, PARTIAL_VALUES, by_columns, product};
use crate::backend::compile::{Precision, Program};
use crate::backend::gpu::Workspace;
use crate::error::Result;

const ROWS_A_BLOCK: usize = 8;

/// Mirrors the struct in kernels/perceptron/training.cu, where its fields are explained.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Pass {
    pub weights: u64,
    pub inputs: u64,
    pub targets: u64,
    pub rows: u64,
    pub values: [u64; LAYERS],
    pub slopes: [u64; LAYERS],
    pub sizes: [u32; LAYERS + 1],
    pub clip: f32,
    pub flag_weight: f32,
    pub share: f32,
}

pub fn program() -> Program {
    Program::built_in("perceptron/training.cu", c"propagate", sizes(Precision::Single))
}

/// `state` has the weights, and then Adam's two moments.
pub fn train(network: &Perceptron, state: &mut [f32], lesson: &Lesson, workspace: &mut Workspace) -> Result<()> {
    let [propagate, update] = workspace.functions(&program(), [c"propagate", c"update"])?;
    let (count, rows, matrix) = (network.weights.len(), lesson.batch_size, lesson.batch_size * WIDEST);
    let Lesson { inputs, targets, order, .. } = lesson;
    let words = [state.len(), count, inputs.len(), targets.len(), order.len(), 2 * LAYERS * matrix, PARTIAL_VALUES];
    let mut multiplier = Multiplier::new(workspace, Precision::Single, false)?;
    let [weights, gradient, inputs, targets, order, matrices, partial] =
        workspace.reserve(words.map(|size| 4 * size))?;
    multiplier.partial = partial;
    workspace.upload(weights, state)?;
    workspace.upload(inputs, lesson.inputs)?;
    workspace.upload(targets, lesson.targets)?;
    workspace.upload(order, lesson.order)?;
    let after = |start: u64, words: usize| start + 4 * words as u64;
    let mut pass = Pass {
        weights,
        inputs,
        targets,
        rows: order,
        values: std::array::from_fn(|layer| after(matrices, layer * matrix)),
        slopes: std::array::from_fn(|layer| after(matrices, (LAYERS + layer) * matrix)),
        sizes: network.sizes.map(|size| size as u32),
        clip: lesson.clip,
        flag_weight: lesson.flag_weight,
        share: 1.0 / rows as f32,
    };
    let gradients = std::array::from_fn(|layer| {
        let (before, width) = (network.sizes[layer], network.sizes[layer + 1]);
        let (entering, slopes) = (by_columns(pass.values[layer], before), by_columns(pass.slopes[layer], width));
        product(after(gradient, network.layer(layer).start), entering, slopes, [before, width, rows])
    });
    for number in 0..lesson.steps {
        pass.rows = after(order, lesson.first_of(number));
        let (step, lap) = (lesson.step(number), Lap::default());
        // SAFETY: all arrays were reserved above, for the sizes that `Lesson::assert_suits` has checked.
        unsafe {
            workspace.launch(propagate, grid_of([rows / ROWS_A_BLOCK, 1], WIDEST as u32, rows * count), pass)?;
            multiplier.multiply_together(workspace, &gradients)?;
            let argument = Update { state: weights, gradient, squares: 0, count: count as u64, step, lap };
            workspace.launch(update, grid_over(count), argument)?;
        }
    }
    workspace.download(weights, state)
}
