//! Training on the GPU. The layers are so small that one kernel passes through all of them, forth and back.

use super::axes::Squares;
use super::gradient::Differentiable;
use super::lesson::{Lesson, renews_axes};
use super::network::{LAYERS, Perceptron, WIDEST};
use crate::array::learning::gpu::arguments::{Lap, Update};
use crate::array::learning::gpu::launch::{grid_of, grid_over, sizes};
use crate::array::learning::gpu::product::{Multiplier, PARTIAL_VALUES_TOGETHER, by_columns, product};
use crate::backend::compile::{Precision, Program};
use crate::backend::gpu::Workspace;
use crate::error::Result;

const ROWS_A_BLOCK: usize = 8;

/// Mirrors the struct in kernels/perceptron/training.cu, where its fields are explained.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Pass {
    pub weights: u64,
    pub turned: u64,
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

/// Likewise.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Rotation {
    pub from: u64,
    pub to: u64,
    pub turned: u64,
    pub axes: u64,
    pub sizes: [u64; LAYERS + 1],
}

pub fn program() -> Program {
    Program::built_in("perceptron/training.cu", c"propagate", sizes(Precision::Single))
}

pub fn train(network: &mut Perceptron, lesson: &Lesson, workspace: &mut Workspace) -> Result<()> {
    let [propagate, rotate, update] = workspace.functions(&program(), [c"propagate", c"rotate", c"update"])?;
    let (count, rows, matrix) = (network.weights.len(), lesson.batch_size, lesson.batch_size * WIDEST);
    let (Lesson { inputs, targets, order, .. }, mut squares) = (lesson, Squares::identities(network));
    let (for_axes, for_layers) = (squares.values.len(), 2 * LAYERS * matrix);
    let words =
        [7 * count, 3 * for_axes, inputs.len(), targets.len(), order.len(), for_layers, PARTIAL_VALUES_TOGETHER];
    let mut multiplier = Multiplier::new(workspace, Precision::Single, false)?;
    let [weights, axes, inputs, targets, order, matrices, partial] = workspace.reserve(words.map(|size| 4 * size))?;
    let after = |start: u64, words: usize| start + 4 * words as u64;
    // The state has the weights along the axes, and then Adam's two moments.
    let [turned, gradient, rotated, state] = [1, 2, 3, 4].map(|place| after(weights, place * count));
    let [back, moments] = [1, 2].map(|place| after(axes, place * for_axes));
    multiplier.partial = partial;
    workspace.fill(state, 0, 4 * 3 * count)?;
    workspace.upload(weights, &network.weights)?;
    workspace.upload(turned, &Differentiable::new(network).turned)?;
    workspace.upload(state, &network.weights)?;
    workspace.upload(axes, &squares.values.repeat(2))?;
    workspace.upload(inputs, lesson.inputs)?;
    workspace.upload(targets, lesson.targets)?;
    workspace.upload(order, lesson.order)?;
    let mut pass = Pass {
        weights,
        turned,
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
    let second_moments = [(0, pass.values), (1, pass.slopes)].map(|(first, addresses)| {
        std::array::from_fn(|layer| {
            let (side, start) = (squares.sides[2 * layer + first], squares.place(2 * layer + first).start);
            let own = by_columns(addresses[layer], side);
            product(after(moments, start), own, own, [side, side, rows])
        })
    });
    let (strips, sizes) =
        (grid_of([WIDEST / ROWS_A_BLOCK, LAYERS], WIDEST as u32, 2 * WIDEST * count), pass.sizes.map(u64::from));
    let rotation = |from: u64, to: u64, axes: u64| Rotation { from, to, turned: 0, axes, sizes };
    for number in 0..lesson.steps {
        pass.rows = after(order, lesson.first_of(number));
        let (step, lap) = (lesson.step(number), Lap::default());
        // SAFETY: all arrays were reserved above, for the sizes that `Lesson::assert_suits` has checked.
        unsafe {
            workspace.launch(propagate, grid_of([rows / ROWS_A_BLOCK, 1], WIDEST as u32, rows * count), pass)?;
            multiplier.multiply_together(workspace, &gradients)?;
            if renews_axes(number) {
                second_moments.iter().try_for_each(|products| multiplier.multiply_together(workspace, products))?;
                workspace.download(moments, &mut squares.values)?;
                let found = squares.eigenvectors(&workspace.executor)?;
                workspace.upload(axes, &found.values)?;
                workspace.upload(back, &found.turned().values)?;
                workspace.launch(rotate, strips, rotation(weights, state, axes))?;
                workspace.fill(after(state, count), 0, 4 * count)?;
            }
            workspace.launch(rotate, strips, rotation(gradient, rotated, axes))?;
            let argument = Update { state, gradient: rotated, squares: 0, count: count as u64, step, lap };
            workspace.launch(update, grid_over(count), argument)?;
            workspace.launch(rotate, strips, Rotation { turned, ..rotation(state, weights, back) })?;
        }
    }
    workspace.download(weights, &mut network.weights)
}
