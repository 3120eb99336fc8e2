//! Parameter sets that fail, and input at the edges.

use swarmfit::backend::{Backend, Launch, NEVER};
use swarmfit::model::filament::{Method, Settings};
use swarmfit::model::{Failure, Sampling};

use crate::common::{SET_D, SET_E, at_times, model, on, simulate, small};

fn with(changes: &[(usize, f64)]) -> [f64; 12] {
    let mut point = SET_D;
    changes.iter().for_each(|&(index, value)| point[index] = value);
    point
}

pub fn the_work_limit_is_sharp_to_one_change(backend: Backend) {
    for method in [Method::Exact, Method::FixedStep] {
        let run = |max_events| {
            simulate(&model(Settings { max_events, method, step: 0.005, ..at_times(&[500.0]) }), &SET_E, 1, 50, backend)
        };
        let (free, one_change) = (run(1e9), 1.0 / 25.0);
        let within = run(free.events[0] + one_change / 2.0);
        assert_eq!((within.failures[0], &within.mean), (Failure::None, &free.mean));
        let past = run(free.events[0] - one_change / 2.0);
        assert!(
            past.failures == [Failure::WorkLimit]
                && past.mean[0].is_nan()
                && past.variance[0].is_nan()
                && past.events[0].is_nan()
        );
    }
}

pub fn a_failure_spoils_no_other_set(backend: Backend) {
    let model = model(at_times(&[50.0, 100.0]));
    let endless = with(&[(0, 1e5), (1, 1e5)]);
    let points = [with(&[(0, 1e8)]), SET_D, endless, with(&[(0, 0.0), (1, 0.0)]), SET_E, with(&[(7, 1e-300)])];
    let found = simulate(&model, &points.concat(), 1, 100, backend);
    let expected = [
        Failure::RateOverflow,
        Failure::None,
        Failure::WorkLimit,
        Failure::NoSteadyState,
        Failure::None,
        Failure::RateOverflow,
    ];
    assert_eq!(found.failures, expected);
    assert_eq!(
        [found.mean_of(1), found.mean_of(4)].concat(),
        simulate(&model, &[SET_D, SET_E].concat(), 1, 100, backend).mean
    );
    assert!([0, 2, 3, 5].iter().all(|&set| found.mean_of(set).iter().all(|y| y.is_nan())));
    assert_eq!(found.warnings(|_| true).len(), 3);
}

pub fn a_step_that_is_too_long_is_reported(backend: Backend) {
    // Set D's fastest exit is B1 between two M: 300 * 4^0.5 + 0.35.
    let run = |step| {
        simulate(&model(Settings { method: Method::FixedStep, step, ..at_times(&[5.0]) }), &SET_D, 1, 4, backend)
            .failures[0]
    };
    assert_eq!([run(0.999 / 600.35), run(1.001 / 600.35)], [Failure::None, Failure::StepTooLong]);
}

pub fn rates_of_zero_give_the_obvious_force(backend: Backend) {
    let model = model(small(&[0.0, 200.0]));
    for (changes, force) in [
        (&[(4, 0.0)][..], 0.0),
        (&[(5, 0.0)], 1.0),
        (&[(4, 0.0), (5, 0.0)], 0.0),
        (&[(0, 0.0), (6, 0.0)], 0.0),
        (&[(2, 0.0)], 0.0),
    ] {
        let found = simulate(&model, &with(changes), 1, 64, backend);
        assert_eq!((found.mean.clone(), found.variance.clone()), (vec![force; 2], vec![0.0; 2]), "{changes:?}");
    }
}

pub fn one_repetition_has_no_standard_error(backend: Backend) {
    let found = simulate(&model(small(&[-3.0, 0.0])), &SET_D, 1, 1, backend);
    assert!((4.0 * found.mean[0]).fract() == 0.0 && found.mean[0] == found.mean[1] && found.standard_error(0).is_nan());
    assert_eq!(found.events, [0.0]);
}

pub fn a_block_too_large_for_shared_memory_still_runs(gpu: Backend) {
    let model = model(Settings { units: 128, max_events: 1e6, ..at_times(&[40.0]) });
    let run =
        |size| model.simulate(&SET_D, &Sampling::new(1, 400), &Launch { block_size: Some(size), ..on(gpu) }, NEVER);
    assert_eq!(run(1024).unwrap().mean, run(32).unwrap().mean);
}
