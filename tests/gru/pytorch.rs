//! What PyTorch computed for the networks in tests/data/pytorch_gru, whose script says how.

use std::collections::HashMap;
use std::path::PathBuf;

use swarmfit::array::gru::{
    Assumed, Examples, GruOptimizer, GruTask, Network, Options, OutputMode, ResetGate, gradient, load,
};
use swarmfit::backend::Backend;

use crate::common::{Suite, on};
use crate::{
    PRECISIONS, assert_close, assert_same_gradient, in_precision, named, options, request, run, sequences, tolerance,
    train,
};

pub fn file(name: &str) -> PathBuf {
    format!("tests/data/pytorch_gru/{name}.safetensors").into()
}

pub fn truth(name: &str) -> HashMap<String, Vec<f64>> {
    let bytes = std::fs::read(file(&format!("{name}_truth"))).unwrap();
    let tensors = safetensors::SafeTensors::deserialize(&bytes).unwrap().tensors();
    tensors.into_iter().map(|(name, view)| (name, bytemuck::pod_collect_to_vec(view.data()))).collect()
}

fn for_each_network(check: impl Fn(&str, &Network, &Examples, &HashMap<String, Vec<f64>>)) {
    let (mode, task) = (Some(OutputMode::Sequence), Some(GruTask::Classification));
    for (name, assumed) in [
        ("values", Assumed { mode, ..Assumed::default() }),
        ("classes", Assumed { task, ..Assumed::default() }),
        ("reset_first", Assumed { mode, task, reset: Some(ResetGate::Before) }),
    ] {
        let (network, truth) = (load(&file(name), assumed).unwrap(), truth(name));
        let lengths: Vec<usize> = truth["lengths"].iter().map(|&length| length as usize).collect();
        let rows = if assumed.mode.is_some() { lengths.clone() } else { vec![1; lengths.len()] };
        let examples = Examples { x: sequences("X", &lengths, &truth["x"]), y: sequences("Y", &rows, &truth["y"]) };
        PRECISIONS.into_iter().for_each(|precision| check(name, &in_precision(&network, precision), &examples, &truth));
    }
}

fn outputs_states_and_gradients_are_pytorchs(backend: Backend) {
    for_each_network(|name, network, examples, truth| {
        let ([outputs, states], within) =
            (run(network, &examples.x, None, &request(backend)), tolerance(network.precision()));
        assert_close(&outputs, &truth["outputs"], within, (name, "outputs"));
        assert_close(&states, &truth["states"], within, (name, "states"));
        let (loss, slopes) = gradient(network, examples.clone(), on(backend)).unwrap();
        assert_close(&[loss], &truth["loss"], within, (name, "loss"));
        assert_same_gradient(network, &slopes, &truth["gradient"], name);
    });
}

fn both_optimizers_follow_pytorch_through_clipping_decay_and_a_short_last_batch(backend: Backend) {
    for_each_network(|name, network, examples, truth| {
        for (rule, optimizer, learn_rate) in [("Adam", GruOptimizer::Adam, 0.01), ("SGD", GruOptimizer::Sgd, 0.1)] {
            let schedule =
                Options { epochs: 3, batch_size: 3, shuffles: false, learn_rate_decay: 0.8, ..options(backend) };
            let all = Options { optimizer, learn_rate, weight_decay: 0.01, gradient_clip: 0.4, ..schedule };
            let weights: Vec<f64> = train(examples, &all.continuing(network.clone())).network.weights.iter().collect();
            // Adam divides by the gradient's size, which magnifies the rounding of a small one.
            assert_close(&weights, &truth[rule], 10.0 * tolerance(network.precision()), (name, rule));
        }
    });
}

pub fn add(suite: Suite) -> Suite {
    suite.on_both(named![
        outputs_states_and_gradients_are_pytorchs,
        both_optimizers_follow_pytorch_through_clipping_decay_and_a_short_last_batch,
    ])
}
