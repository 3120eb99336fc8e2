//! Repetitions that are counted into cells.

use swarmfit::backend::compile::Precision;
use swarmfit::backend::{Backend, Launch, NEVER};
use swarmfit::model::{Failure, Model, Sampling, Series};

use crate::common::{from_text, on, some_cells, with_body};

/// Compares the counts with those of the same repetitions, taken one by one on the host.
fn check_against_raw_outputs(model: &Model, points: &[f64], repetitions: u64, launch: &Launch) {
    let (cells, sampling) = (some_cells(), Sampling { first_repetition: 5, ..Sampling::new(3, repetitions) });
    let counted = model.counting(cells.clone()).unwrap().simulate(points, &sampling, launch, NEVER).unwrap();
    let raw = model.simulate_raw(points, &sampling, launch, NEVER).unwrap();
    assert_eq!(counted.failures, raw.failures);
    for set in (0..raw.sets()).filter(|&set| raw.failures[set] == Failure::None) {
        let (mut sums, count) = (vec![[0.0; 2]; cells.count()], repetitions as f64);
        for (outputs, tree) in raw.mean_of(set).chunks(4).flat_map(|outputs| [(outputs, 0), (outputs, 1)]) {
            cells.sort(tree, &|at| outputs[at], &mut |cell, share| {
                sums[cell] = [sums[cell][0] + share, sums[cell][1] + share * share]
            });
        }
        assert!((counted.mean_of(set).iter().sum::<f64>() - 2.0).abs() < 1e-12);
        for (at, [sum, squares]) in (set * cells.count()..).zip(sums) {
            let variance = (squares - sum * sum / count) / (count - 1.0);
            assert!((counted.mean[at] - sum / count).abs() < 1e-12, "cell {at} with {repetitions} repetitions");
            assert!((counted.variance[at] - variance).abs() < 1e-12, "cell {at} with {repetitions} repetitions");
        }
    }
}

pub fn cells_hold_the_shares_of_the_repetitions(backend: Backend) {
    let body = "for (int k = 0; k < 4; k++) out.record(k / 2, k % 2, p[0] == 9 && rng.repetition() == 6 ? NAN : rng.normal(p[0], 1));";
    for precision in [Precision::Single, Precision::Double] {
        let model = from_text(&with_body(body), precision, 1, 2, |settings| settings.channels = 2);
        for repetitions in [2, 32, 45, 2100] {
            check_against_raw_outputs(&model, &[0.0, 9.0, 0.7, -30.0], repetitions, &on(backend));
        }
    }
}

pub fn a_lattice_is_counted_too(backend: Backend) {
    let text = format!("#define COUNTER 4\n#define LENGTH 9\n{}", include_str!("../models/ising.cu"));
    let model = from_text(&text, Precision::Single, 4, 2, |settings| {
        (settings.channels, settings.input) = (2, vec![Series::new("Input", &[0.0, 2.0], &[0.0, 3.0]).unwrap()]);
    });
    check_against_raw_outputs(&model, &[1.3, 0.8, 0.6, 0.5, 0.3, 0.8, 0.6, 0.5], 70, &on(backend));
}
