//! The GRU against PyTorch, plain code and finite differences, on each back end.

#[path = "../common/mod.rs"]
mod common;
mod device;
mod files;
mod gradients;
mod plain;
mod pytorch;
mod training;

use common::{Suite, on};
use swarmfit::array::Execution;
use swarmfit::array::gru::{
    Destination, Examples, Network, Options, Reals, Request, Sequences, Trained, Trainer, predict,
};
use swarmfit::backend::compile::Precision;
use swarmfit::backend::{Backend, NEVER};

pub const PRECISIONS: [Precision; 2] = [Precision::Single, Precision::Double];

pub fn sequences(name: &'static str, lengths: &[usize], values: &[f64]) -> Sequences<'static> {
    let columns = values.len() / lengths.iter().sum::<usize>();
    let lengths = lengths.iter().map(|&length| length as u64);
    Sequences::new(name, lengths, columns as u64, |_| Ok(Reals::Double(values.to_vec().into()))).unwrap()
}

pub fn in_precision(network: &Network, precision: Precision) -> Network {
    Network { weights: network.weights.converted(precision).unwrap(), ..network.clone() }
}

pub fn request(backend: Backend) -> Request<'static> {
    Request::new(Execution::on(backend.into()))
}

/// The outputs and the last states.
pub fn run(network: &Network, x: &Sequences, start: Option<&[f64]>, request: &Request) -> [Vec<f64>; 2] {
    let (precision, count) = (network.precision(), x.count() * network.shape.state_size());
    let mut out = Reals::from_fn(precision, network.output_count(x), |_| f64::NAN).unwrap();
    let mut states = Reals::from_fn(precision, count, |at| start.map_or(0.0, |start| start[at])).unwrap();
    let backend = predict(network, x, Destination::Host(out.bytes_mut()), Some(&mut states), request).unwrap();
    assert_eq!(request.execution.launch.device, backend.into());
    [out, states].map(|values| values.iter().collect())
}

pub fn options(backend: Backend) -> Options {
    Options { launch: on(backend), seed: 1, ..Options::default() }
}

pub fn train(examples: &Examples, options: &Options) -> Trained {
    let trained =
        Trainer::new(examples.clone(), None, options.clone(), NEVER).unwrap().finish(&|_| true, NEVER).unwrap();
    assert_eq!(options.launch.device, trained.backend.into());
    trained
}

/// Relative to the largest value of the truth. A NaN fails.
#[track_caller]
pub fn assert_close(found: &[f64], truth: &[f64], relative: f64, what: impl std::fmt::Debug) {
    let largest = truth.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
    assert!(found.len() == truth.len() && !truth.is_empty(), "{what:?}: {} values for {}", found.len(), truth.len());
    for (at, (found, truth)) in found.iter().zip(truth).enumerate() {
        let is_near = (found - truth).abs() <= relative * largest;
        assert!(is_near, "{what:?}: value {at} is {found}, expected {truth}; the largest is {largest}");
    }
}

pub fn tolerance(precision: Precision) -> f64 {
    if precision == Precision::Single { 1e-5 } else { 1e-12 }
}

/// Each tensor counts by its own size.
#[track_caller]
pub fn assert_same_gradient(network: &Network, found: &Reals, truth: &[f64], what: impl std::fmt::Debug) {
    let (values, mut start) = (found.iter().collect::<Vec<_>>(), 0);
    for tensor in network.tensors() {
        let range = start..start + tensor.values.len();
        start = range.end;
        assert_close(&values[range.clone()], &truth[range], tolerance(found.precision()), (&what, tensor.name));
    }
}

fn main() {
    let subjects = [pytorch::add, gradients::add, training::add, files::add, device::add];
    subjects.into_iter().fold(Suite::default(), |suite, add| add(suite)).run()
}
