//! Training on the calling thread. A batch is done sooner than other threads could be woken.

use super::axes::Squares;
use super::gradient::Passes;
use super::lesson::{Lesson, renews_axes};
use super::network::{LAYERS, Perceptron};
use crate::array::learning::cpu::update::update;
use crate::array::learning::{Effect, View, multiply};
use crate::backend::cpu::Executor;
use crate::error::Result;

/// Turns one example's outputs into the loss's slopes.
fn differentiate(outputs: &mut [f32], targets: &[f32], lesson: &Lesson) {
    let ([others @ .., flag], [.., is_known]) = (outputs, targets) else { return };
    others.iter_mut().zip(targets).for_each(|(value, target)| *value = is_known * (*value - target));
    let (length, share) =
        (others.iter().map(|error| error * error).sum::<f32>().sqrt(), 1.0 / lesson.batch_size as f32);
    let factor = if length <= lesson.clip { share } else { share * lesson.clip / length };
    others.iter_mut().for_each(|error| *error *= factor);
    *flag = share * lesson.flag_weight * (1.0 / (1.0 + (-flag.clamp(-30.0, 30.0)).exp()) - is_known);
}

pub fn train(network: &mut Perceptron, lesson: &Lesson, executor: &Executor) -> Result<()> {
    let (sizes, rows, count, stop) = (network.sizes, lesson.batch_size, network.weights.len(), &|| Ok(()));
    let (mut gradient, mut rotated) = (vec![0.0; count], vec![0.0; count]);
    let (mut passes, mut inputs, mut between) = (Passes::default(), Vec::new(), Vec::new());
    let mut axes = Squares::identities(network);
    let (mut back, mut moments) = (axes.clone(), axes.clone());
    // The weights along the axes, and then Adam's two moments.
    let mut state = network.weights.clone();
    state.resize(3 * count, 0.0);
    for step in 0..lesson.steps {
        let batch = lesson.order[lesson.first_of(step)..][..rows].iter().map(|&row| row as usize);
        inputs.clear();
        batch.clone().for_each(|row| inputs.extend_from_slice(&lesson.inputs[row * sizes[0]..][..sizes[0]]));
        passes.forward(network, &inputs)?;
        passes.slopes[LAYERS - 1].clone_from(&passes.values[LAYERS - 1]);
        for (outputs, row) in passes.slopes[LAYERS - 1].chunks_mut(sizes[LAYERS]).zip(batch) {
            differentiate(outputs, &lesson.targets[row * sizes[LAYERS]..][..sizes[LAYERS]], lesson);
        }
        let matrix = |layer| View::new(&network.weights[network.layer(layer)], [sizes[layer], sizes[layer + 1]]);
        passes.backward(|layer| matrix(layer).turned())?;
        for layer in 0..LAYERS {
            let entering =
                View::new(if layer == 0 { &inputs } else { &passes.values[layer - 1] }, [rows, sizes[layer]]);
            let (slopes, place) = (View::new(&passes.slopes[layer], [rows, sizes[layer + 1]]), network.layer(layer));
            multiply((&mut gradient[place], sizes[layer + 1]), Effect::Set, entering.turned(), slopes, stop)?;
            if renews_axes(step) {
                for (number, own) in (2 * layer..).zip([entering, slopes]) {
                    let place = moments.place(number);
                    multiply((&mut moments.values[place], own.sizes[1]), Effect::Set, own.turned(), own, stop)?;
                }
            }
        }
        if renews_axes(step) {
            axes = moments.eigenvectors(executor)?;
            back = axes.turned();
            axes.rotate(&network.weights, &mut state[..count], &mut between)?;
            state[count..2 * count].fill(0.0);
        }
        axes.rotate(&gradient, &mut rotated, &mut between)?;
        update(&mut state, &mut [&mut rotated], &lesson.step(step), executor)?;
        back.rotate(&state[..count], &mut network.weights, &mut between)?;
    }
    Ok(())
}
