//! Outputs against plain code, and gradients against finite differences, at awkward sizes.

use proptest::prelude::*;
use swarmfit::array::gru::{Network, Reals, Request, gradient};
use swarmfit::backend::Backend;

use crate::common::{Suite, for_all, on};
use crate::plain::{self, Case, random};
use crate::{PRECISIONS, assert_close, assert_same_gradient, in_precision, named, request, run, sequences, tolerance};

/// Along a random direction within each tensor, by central differences of plain code.
fn assert_differences_agree(case: &Case, network: &Network, slopes: &[f64]) {
    const STEP: f64 = 1e-5;
    let (examples, direction, mut start) = (case.examples(), random(case.seed ^ 2, slopes.len()), 0);
    for tensor in network.tensors() {
        let range = start..start + tensor.values.len();
        start = range.end;
        let length = direction[range.clone()].iter().map(|value| value * value).sum::<f64>().sqrt();
        let loss_at = |distance: f64| {
            let moved =
                |at| network.weights.at(at) + if range.contains(&at) { distance * direction[at] / length } else { 0.0 };
            let weights = Reals::from_fn(network.precision(), slopes.len(), moved).unwrap();
            plain::forward(&Network { weights, ..network.clone() }, &examples).1
        };
        let (found, truth) = (
            range.clone().map(|at| slopes[at] * direction[at] / length).sum::<f64>(),
            (loss_at(STEP) - loss_at(-STEP)) / (2.0 * STEP),
        );
        assert!(
            (found - truth).abs() <= 1e-6 * truth.abs() + 2e-8,
            "{} of {case:?}: {found}, expected {truth}",
            tensor.name
        );
    }
}

/// The CPU's gradient in double precision is the truth for the others, once finite differences have borne it out.
pub fn check(case: &Case, backend: Backend, by_differences: bool) {
    let (network, examples) = (case.network(), case.examples());
    let ([outputs, states], loss) = plain::forward(&network, &examples);
    let slopes: Vec<f64> = gradient(&network, examples.clone(), on(Backend::Cpu)).unwrap().1.iter().collect();
    if by_differences {
        assert_differences_agree(case, &network, &slopes);
    }
    for precision in PRECISIONS {
        let (network, within) = (in_precision(&network, precision), tolerance(precision));
        let what = |part| (part, precision, case.sizes, case.kinds, case.lengths.len());
        let found = run(&network, &examples.x, None, &request(backend));
        assert_close(&found[1], &states, within, what("states"));
        assert_close(&found[0], &outputs, within, what("outputs"));
        let found = gradient(&network, examples.clone(), on(backend)).unwrap();
        assert_close(&[found.0], &[loss], within, what("loss"));
        assert_same_gradient(&network, &found.1, &slopes, what("gradient"));
    }
}

fn cases() -> impl Strategy<Value = Case> {
    let sizes = [1..12usize, 1..40, 1..4, 2..12];
    (any::<u64>(), sizes, any::<[bool; 3]>(), prop::collection::vec(1..14usize, 1..30))
        .prop_map(|(seed, sizes, kinds, lengths)| Case { seed, sizes, kinds, lengths })
}

fn random_networks_match_plain_code_and_finite_differences(backend: Backend) {
    for_all(24, cases(), |case| check(&case, backend, true));
}

/// On either side of each width that the GPU holds in registers.
fn every_width_and_convention_does(backend: Backend) {
    for (seed, hidden) in (0..).zip([1, 32, 33, 64, 65, 96, 127, 128, 129, 200]) {
        for is_reset_first in [false, true] {
            let (kinds, layers) = ([seed % 2 == 0, is_reset_first, seed % 3 == 1], 1 + usize::from(seed % 4 < 2));
            check(&Case { seed, sizes: [7, hidden, layers, 3], kinds, lengths: vec![3, 6, 1, 6, 2] }, backend, true);
        }
    }
}

/// More sequences than the device takes at once, products of several tiles and parts, and many classes.
fn large_batches_and_long_sequences_do(backend: Backend) {
    let uneven = |count: usize, longest: usize| (0..count).map(|at| 1 + at * 7 % longest).collect();
    for (sizes, kinds, lengths) in [
        ([67, 72, 1, 1], [false, false, false], uneven(1101, 9)),
        ([5, 12, 2, 70], [true, true, true], uneven(300, 5)),
        ([350, 3, 1, 40], [true, false, false], uneven(9, 40)),
        ([2, 5, 1, 2], [true, false, false], vec![4200, 300, 4097]),
    ] {
        check(&Case { seed: 5, sizes, kinds, lengths }, backend, false);
    }
}

fn pieces_batches_and_slabs_give_the_whole(backend: Backend) {
    for_all(12, (cases(), 1..9u64), |(mut case, batch_size)| {
        case.kinds[0] = true;
        case.sizes[1] += 100 * usize::from(batch_size % 4 == 0);
        case.lengths.iter_mut().for_each(|length| *length += 1);
        let (network, x) = (case.network(), case.examples().x);
        let [outputs, states] = run(&network, &x, None, &request(backend));
        let mut small = Request { batch_size: Some(batch_size), ..request(backend) };
        small.execution.slab_bytes = Some(2000);

        // The first step of each sequence, and then the rest.
        let split = |values: &[f64], width: usize| {
            let each = (0..x.count() as u32)
                .map(|number| values[x.start(number) * width..x.start(number + 1) * width].split_at(width));
            let (heads, tails): (Vec<_>, Vec<_>) = each.unzip();
            [heads.concat(), tails.concat()]
        };
        let (inputs, expected) = (split(x.values().view(), case.sizes[0]), split(&outputs, case.sizes[3]));
        let rest: Vec<usize> = case.lengths.iter().map(|length| length - 1).collect();
        let early = run(&network, &sequences("X", &vec![1; x.count()], &inputs[0]), None, &small);
        let late = run(&network, &sequences("X", &rest, &inputs[1]), Some(&early[1]), &small);
        for (found, truth) in [(&early[0], &expected[0]), (&late[0], &expected[1]), (&late[1], &states)] {
            assert_close(found, truth, 1e-13, &case);
        }
    });
}

pub fn add(suite: Suite) -> Suite {
    suite.on_both(named![
        random_networks_match_plain_code_and_finite_differences,
        every_width_and_convention_does,
        large_batches_and_long_sequences_do,
        pieces_batches_and_slabs_give_the_whole,
    ])
}
