//! The emulator's network.

use swarmfit::array::perceptron::{Differentiable, Lesson, Passes, Perceptron, train};
use swarmfit::backend::cpu::Executor;
use swarmfit::backend::{Backend, NEVER};
use swarmfit::rng::Philox;

use crate::common::{Suite, on};
use crate::{assert_close, named, wide};

const EXAMPLES: usize = 2048;

fn truth(x: f32, y: f32) -> [f32; 3] {
    [x.sin() * y, x + y * y / 2.0, 1.0]
}

/// Rows of two coordinates and a 1.
fn inputs(seed: u64) -> Vec<f32> {
    let mut random = Philox::new(seed, 0, 0);
    (0..EXAMPLES).flat_map(|_| [3.0 * random.uniform() - 1.5, 3.0 * random.uniform() - 1.5, 1.0]).collect()
}

/// The targets are unknown for x above 1. Every hundredth is far off.
pub fn trained(steps: usize, backend: Backend) -> Perceptron {
    let (inputs, order) = (inputs(1), Vec::from_iter(0..EXAMPLES as u32));
    let target = |(at, row): (usize, &[f32])| match truth(row[0], row[1]) {
        _ if row[0] > 1.0 => [50.0, 50.0, 50.0, 0.0],
        [first, second, third] => [first + if at % 100 == 0 { 100.0 } else { 0.0 }, second, third, 1.0],
    };
    let targets = Vec::from_iter(inputs.chunks(3).enumerate().flat_map(target));
    let (inputs, targets, order) = (&inputs[..], &targets[..], &order[..]);
    let lesson = Lesson {
        inputs,
        targets,
        order,
        batch_size: 128,
        steps,
        rate: 0.01,
        weight_decay: 1e-5,
        clip: 0.1,
        flag_weight: 0.02,
    };
    let mut network = Perceptron::new(3, 32, 4, &mut Philox::new(2, 0, 0));
    train(&mut network, &lesson, backend, Executor::new(&on(backend), NEVER).unwrap()).unwrap();
    network
}

fn it_learns_a_function_and_where_that_is_known_despite_outliers(backend: Backend) {
    let fresh = inputs(3);
    let outputs = trained(3000, backend).predict(&fresh).unwrap();
    for (row, outputs) in fresh.chunks(3).zip(outputs.chunks(4)).filter(|(row, _)| (row[0] - 1.0).abs() > 0.1) {
        assert_eq!(outputs[3] > 0.0, row[0] < 1.0, "{row:?}");
        if row[0] < 1.0 {
            assert_close(&wide(&outputs[..3]), &wide(&truth(row[0], row[1])), [0.0, 0.1], "the outputs");
        }
    }
}

fn a_seed_fixes_its_weights_and_the_back_ends_take_the_same_steps(backend: Backend) {
    let found = trained(20, backend).weights;
    assert_eq!(found, trained(20, backend).weights);
    assert_close(&wide(&found), &wide(&trained(20, Backend::Cpu).weights), [0.0, 1e-3], "the weights");
}

/// The axes of equal eigenvalues are a matter of rounding, so the back ends' weights part. Their outputs hardly do.
fn the_back_ends_agree_along_new_axes(backend: Backend) {
    let outputs = |network: &Perceptron| wide(&network.predict(&inputs(3)).unwrap());
    let [before, found, expected] =
        [(25, Backend::Cpu), (35, backend), (35, Backend::Cpu)].map(|(steps, on)| trained(steps, on));
    assert_eq!(found.weights, trained(35, backend).weights);
    let gap =
        |other: &Perceptron| outputs(other).iter().zip(outputs(&expected)).map(|(a, b)| (a - b).abs()).sum::<f64>();
    assert!(gap(&found) < 0.1 * gap(&before), "{} against {}", gap(&found), gap(&before));
}

fn its_slopes_match_differences() -> Result<(), String> {
    let (network, point, along) = (trained(200, Backend::Cpu), [0.3, -0.7, 1.0], [1.0, -2.0, 0.5, 0.3]);
    let (own, mut passes, mut slopes) = (Differentiable::new(&network), Passes::default(), along.to_vec());
    own.forward(&point, &mut passes).unwrap();
    own.backward(&mut slopes, &mut passes).unwrap();
    let value = |at: usize, step: f32| {
        let mut moved = point;
        moved[at] += step;
        network.predict(&moved).unwrap().iter().zip(along).map(|(output, by)| output * by).sum::<f32>()
    };
    let differences = [0, 1, 2].map(|at| (value(at, 0.01) - value(at, -0.01)) / 0.02);
    assert_close(&wide(&slopes), &wide(&differences), [0.0, 2e-3], "the slopes");
    Ok(())
}

pub fn add(suite: Suite) -> Suite {
    suite
        .on_both(named![
            it_learns_a_function_and_where_that_is_known_despite_outliers,
            a_seed_fixes_its_weights_and_the_back_ends_take_the_same_steps,
            the_back_ends_agree_along_new_axes,
        ])
        .once(named![its_slopes_match_differences])
}
