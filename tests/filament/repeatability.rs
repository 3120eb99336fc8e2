//! A seed fixes the bits.

use std::time::Duration;

use swarmfit::backend::compile::Compile;
use swarmfit::backend::{Backend, Launch, NEVER};
use swarmfit::model::filament::{Method, Settings};
use swarmfit::model::{Failure, Model, Sampling};
use swarmfit::rng::Philox;

use crate::common::{SET_D, SET_E, assert_near, at_times, bits, model, on, settings_of, simulate, small};

/// Points across the default bounds. Some pass the work limit, or have too long a step.
pub fn random_points(model: &Model, count: usize) -> Vec<f64> {
    let (mut random, parameters) = (Philox::new(3, 0, 0), &model.parameters);
    let draw = |index: usize| {
        let (lower, upper, share) =
            (parameters.lower[index % 12], parameters.upper[index % 12], random.uniform_double());
        if lower > 0.0 { lower * (upper / lower).powf(share) } else { upper * share }
    };
    (0..12 * count).map(draw).collect()
}

fn both_methods() -> [Model; 2] {
    let times: Vec<f64> = (0..70).map(|k| f64::from(k) * 0.9).collect();
    let settings = Settings { max_events: 5000.0, ..at_times(&times) };
    [model(Settings { method: Method::FixedStep, step: 0.01, ..settings.clone() }), model(settings)]
}

pub fn the_launch_shape_changes_nothing(backend: Backend) {
    for model in both_methods() {
        let points = random_points(&model, 37);
        let reference = simulate(&model, &points, 7, 301, backend);
        assert!(reference.failures.contains(&Failure::None) && reference.failures.contains(&Failure::WorkLimit));
        for (block_size, streams, threads) in
            [(1, 1, 1), (32, 6, 2), (100, 32, 3), (256, 37, 7), (512, 1024, 16), (1024, 2, 64)]
        {
            let launch =
                Launch { block_size: Some(block_size), streams: Some(streams), threads: Some(threads), ..on(backend) };
            let found = model.simulate(&points, &Sampling::new(7, 301), &launch, NEVER).unwrap();
            assert!(bits(&found) == bits(&reference), "{launch:?}");
        }
        assert!(bits(&simulate(&model, &points, 8, 301, backend)) != bits(&reference));
    }
}

pub fn generic_and_specialized_kernels_give_the_same_bits(gpu: Backend) {
    for (model, units) in both_methods().iter().flat_map(|model| [1, 24, 125].map(|units| (model, units))) {
        let points = random_points(model, 9);
        let run = |compile| {
            let settings = Settings { units, compile, max_events: 3e4, ..settings_of(model) };
            let found = simulate(&crate::common::model(settings), &points, 7, 100, gpu);
            assert!(found.facts.variant == Some(compile) && found.failures.contains(&Failure::None));
            bits(&found)
        };
        assert!(run(Compile::Generic) == run(Compile::Specialized), "{units} units");
    }
}

pub fn the_batch_around_a_set_changes_nothing(backend: Backend) {
    for model in both_methods() {
        let points = random_points(&model, 20);
        let sampling = Sampling { seeds: (100..120).collect(), first_repetition: 0, repetitions: 70 };
        let together = model.simulate(&points, &sampling, &on(backend), NEVER).unwrap();
        for (set, point) in points.chunks(12).enumerate() {
            let alone = simulate(&model, point, sampling.seeds[set], 70, backend);
            assert_eq!(alone.failures[0], together.failures[set]);
            assert!(alone.mean.iter().zip(together.mean_of(set)).all(|(a, b)| a.to_bits() == b.to_bits()));
        }
    }
}

pub fn a_run_splits_at_any_repetition(backend: Backend) {
    let model = model(small(&[30.0, 80.0]));
    let part = |first_repetition: u64, repetitions: u64| {
        let sampling = Sampling { seeds: vec![9], first_repetition, repetitions };
        let mean = model.simulate(&SET_D, &sampling, &on(backend), NEVER).unwrap().mean[1];
        4.0 * mean * repetitions as f64
    };
    for first in [0, (1 << 32) - 100, u64::MAX - 499] {
        assert_near(part(first, 137) + part(first + 137, 363), part(first, 500), 1e-9, "units in M");
    }
    assert_ne!(part(0, 5000), part(1 << 32, 5000));
}

/// More results than the GPU holds in one pass, and more parameter sets than one grid does.
pub fn a_huge_batch_gives_each_set_its_own_row(backend: Backend) {
    for (sets, outputs) in [(70_000, 2), (1500, 3000)] {
        let times: Vec<f64> = (1..=outputs).map(|k| 20.0 * f64::from(k) / f64::from(outputs)).collect();
        let model = model(small(&times));
        let sampling = Sampling { seeds: (0..sets).collect(), first_repetition: 0, repetitions: 8 };
        let all =
            model.simulate(&[SET_D, SET_E].concat().repeat(sets as usize / 2), &sampling, &on(backend), NEVER).unwrap();
        for set in [1, sets / 2 + 1, sets - 3, sets - 1] {
            let alone = simulate(&model, &SET_E, set, 8, backend);
            assert_eq!((all.mean_of(set as usize), all.events[set as usize]), (alone.mean_of(0), alone.events[0]));
        }
    }
}

/// With no time for a time slice, each gets one chunk done, and every repetition is suspended many times.
pub fn shifts_change_no_bit(gpu: Backend) {
    for (method, units) in [(Method::Exact, 24), (Method::Exact, 125), (Method::FixedStep, 7)] {
        let times: Vec<f64> = (1..=20).map(|k| f64::from(k) * 6.0).collect();
        let model = model(Settings { method, units, step: 0.01, max_events: 2e4, ..at_times(&times) });
        let (points, sampling) = (random_points(&model, 12), Sampling::new(7, 150));
        let reference = model.simulate(&points, &sampling, &on(gpu), NEVER).unwrap();
        assert!(reference.failures.contains(&Failure::None));
        for (microseconds, streams) in [(0, None), (100, None), (100, Some(3))] {
            let launch =
                Launch { time_slice: Some(Duration::from_micros(microseconds)), streams, inspect: true, ..on(gpu) };
            let found = model.simulate(&points, &sampling, &launch, NEVER).unwrap();
            assert!(bits(&found) == bits(&reference), "{launch:?}");
            assert!(streams.is_none() || found.facts.timeline.len() > 12, "there was only one shift");
        }
    }
}

/// A batch of a few repetitions for each of the GPU's lanes is staggered, and its blocks are put in order. A parameter
/// set by itself is neither.
pub fn a_full_card_gives_each_set_its_own_bits(gpu: Backend) {
    let times: Vec<f64> = (1..=40).map(|k| f64::from(k) * 5.0).collect();
    let model = model(Settings { compile: Compile::Specialized, ..at_times(&times) });
    let (points, sampling) = (random_points(&model, 200), Sampling::new(7, 1000));
    let together = model.simulate(&points, &sampling, &on(gpu), NEVER).unwrap();
    for (set, point) in points.chunks(12).enumerate() {
        let alone = simulate(&model, point, 7, 1000, gpu);
        let own = |values: &[f64]| values[40 * set..][..40].iter().map(|value| value.to_bits()).collect::<Vec<_>>();
        assert_eq!([own(&together.mean), own(&together.variance)].concat(), bits(&alone)[..80], "parameter set {set}");
    }
    let in_shifts = Launch { time_slice: Some(Duration::from_micros(300)), ..on(gpu) };
    assert!(bits(&model.simulate(&points, &sampling, &in_shifts, NEVER).unwrap()) == bits(&together));
    let means = model.simulate(&points, &sampling, &Launch { means_only: true, ..on(gpu) }, NEVER).unwrap();
    assert!(means.variance.is_empty() && bits(&means)[..8000] == bits(&together)[..8000]);
}

/// Users are promised only agreement within sampling error, but this is a far sharper test of the kernels. The GPU
/// rounds waits in its own way, which sends the odd repetition of the exact method down another path.
pub fn the_gpu_takes_the_paths_of_the_cpu(gpu: Backend) {
    let [fixed, exact] = both_methods();
    let on_both = |model: &Model, repetitions| {
        [gpu, Backend::Cpu].map(|backend| simulate(model, &random_points(model, 200), 11, repetitions, backend))
    };
    let [ours, theirs] = on_both(&fixed, 100);
    assert!(bits(&ours) == bits(&theirs));
    let longest = model(Settings { units: 128, max_events: 1e5, ..at_times(&[0.0, 10.0, 40.0]) });
    for model in [exact, model(at_times(&[100.0, 400.0])), longest] {
        let [ours, theirs] = on_both(&model, 2);
        let ran = (0..200).filter(|&set| theirs.failures[set] == Failure::None);
        let is_same = |set| (ours.events[set], ours.mean_of(set)) == (theirs.events[set], theirs.mean_of(set));
        let (same, others): (Vec<usize>, Vec<usize>) = ran.partition(|&set| is_same(set));
        assert!(same.len() > 50 && others.len() <= 6, "{} are the same, and {others:?} are not", same.len());
    }
}
