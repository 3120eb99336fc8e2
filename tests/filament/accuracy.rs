//! The simulated force against exact values and an independent simulator.

use swarmfit::backend::compile::Compile;
use swarmfit::backend::{Backend, Launch, NEVER};
use swarmfit::model::Model;
use swarmfit::model::filament::{Method, Settings, Start};
use swarmfit::model::{Sampling, Series, Simulation};
use swarmfit::rng::Philox;

use crate::common::{SET_D, SET_E, assert_near, at_times, model, on, simulate, sized, small};
use crate::master::MasterEquation;

const TIMES: [f64; 6] = [50.0, 100.0, 150.0, 200.0, 300.0, 500.0];

/// Four units under ten times the test transient, by the master equation: set D, then set E.
const FOUR_UNITS: [f64; 12] = [
    0.242643, 0.262295, 0.234479, 0.194032, 0.108761, 0.033126, 0.136146, 0.160474, 0.147182, 0.123862, 0.074337,
    0.027880,
];

/// 24 units from all blocked, by 100,000 filaments of benches/yardsticks/filament_cpu.c, and their standard errors.
const FULL: [f64; 12] =
    [0.04051, 0.11558, 0.13489, 0.11963, 0.05941, 0.00299, 0.02588, 0.05650, 0.05000, 0.02972, 0.00541, 0.00069];
const FULL_ERRORS: [f64; 12] = [21e-5, 41e-5, 46e-5, 45e-5, 33e-5, 6e-5, 14e-5, 25e-5, 25e-5, 19e-5, 7e-5, 2e-5];

#[track_caller]
fn assert_within_four_errors(found: &Simulation, truth: &[f64], truth_errors: &[f64]) {
    assert_eq!(found.mean.len(), truth.len());
    for (k, (&truth, truth_error)) in truth.iter().zip(truth_errors).enumerate() {
        assert_near(found.mean[k], truth, 4.0 * found.standard_error(k).hypot(*truth_error), format!("output {k}"));
    }
}

fn both_sets(settings: Settings, repetitions: u64, backend: Backend) -> Simulation {
    simulate(&model(settings), &[SET_D, SET_E].concat(), 1, repetitions, backend)
}

fn constant(level: f64) -> Series {
    Series::new("Calcium", &[0.0], &[level]).unwrap()
}

pub fn exact_reproduces_the_four_unit_table(backend: Backend) {
    assert_within_four_errors(
        &both_sets(small(&TIMES), sized(backend, 100_000, 4_000_000), backend),
        &FOUR_UNITS,
        &[3e-7; 12],
    );
}

pub fn exact_reproduces_the_24_unit_table(backend: Backend) {
    let settings = Settings { start: Start::Blocked, ..at_times(&TIMES) };
    assert_within_four_errors(&both_sets(settings, sized(backend, 30_000, 1_000_000), backend), &FULL, &FULL_ERRORS);
}

pub fn fixed_step_reproduces_the_four_unit_table(backend: Backend) {
    let settings = Settings { method: Method::FixedStep, ..small(&TIMES) };
    assert_within_four_errors(&both_sets(settings, sized(backend, 400, 50_000), backend), &FOUR_UNITS, &[3e-7; 12]);
}

pub fn fixed_step_agrees_with_the_exact_method_on_24_units(backend: Backend) {
    // The CPU affords only set E, whose slower rates allow a longer step.
    let (points, step, repetitions) = match backend {
        Backend::Cpu => (SET_E.to_vec(), 0.005, 1200),
        Backend::Gpu => ([SET_D, SET_E].concat(), 0.0005, 16_384),
    };
    let times = &TIMES[..5];
    let fixed = simulate(
        &model(Settings { method: Method::FixedStep, step, ..at_times(times) }),
        &points,
        2,
        repetitions,
        backend,
    );
    let exact = simulate(&model(at_times(times)), &points, 3, 8 * repetitions, backend);
    assert_within_four_errors(
        &fixed,
        &exact.mean,
        &(0..exact.mean.len()).map(|k| exact.standard_error(k)).collect::<Vec<_>>(),
    );
}

pub fn means_variances_and_events_match_the_master_equation(backend: Backend) {
    for compile in [Compile::Generic, Compile::Specialized].into_iter().take(sized(backend, 1, 2) as usize) {
        assert_master_equation(&on(backend), compile, sized(backend, 100_000, 2_000_000));
    }
}

/// Random parameters under uneven calcium that touches zero, with outputs between its samples and after them.
pub fn assert_master_equation(launch: &Launch, compile: Compile, repetitions: u64) {
    let mut random = Philox::new(5, 0, 0);
    for trial in 0..8 {
        let lower = [0.05, 0.05, 1.0, 0.05, 0.02, 0.02, 0.001, 1.0, 1.0, 1.0, 0.01, 0.01f64];
        let upper = [0.5, 2.0, 10.0, 1.0, 0.5, 0.5, 0.2, 6.0, 3.0, 3.0, 1.0, 1.0f64];
        let point: Vec<f64> =
            lower.iter().zip(upper).map(|(low, high)| low * (high / low).powf(random.uniform_double())).collect();
        let (knots, mut levels) = ([3.0, 4.0, 4.5, 12.0, 20.0, 45.0], [0.0; 6].map(|_| 6.0 * random.uniform_double()));
        levels[3] = 0.0;
        let times = [8.25, 16.0, 32.5, 60.0];
        let calcium = Series::new("Calcium", &knots, &levels).unwrap();
        let units = 1 + trial % 3;
        let settings = Settings {
            calcium,
            units: units as usize,
            start: Start::Blocked,
            max_events: 1e6,
            compile,
            ..at_times(&times)
        };
        let found = model(settings).simulate(&point, &Sampling::new(trial.into(), repetitions), launch, NEVER).unwrap();

        let mut truth = MasterEquation::new(&point, units);
        truth.advance(1.0, levels[0], levels[1]);
        truth.advance(0.5, levels[1], levels[2]);
        for (k, &time) in times.iter().enumerate() {
            // Each output lies midway between two knots, or 15 ms after the last.
            let (from, to, half) = (levels[k + 2], levels[(k + 3).min(5)], time - knots[k + 2]);
            truth.advance(half, from, (from + to) / 2.0);
            let mean = truth.moment(0.0, 1);
            let (variance, fourth, n) = (truth.moment(mean, 2), truth.moment(mean, 4), repetitions as f64);
            assert_near(found.mean[k], mean, 4.0 * (variance / n).sqrt(), format!("mean {k} of trial {trial}"));
            assert_near(
                found.variance[k],
                variance,
                4.0 * ((fourth - variance * variance) / n).sqrt(),
                format!("variance {k} of trial {trial}"),
            );
            if k < 3 {
                truth.advance(half, (from + to) / 2.0, to);
            }
        }
        // A count's spread is under twice its mean here.
        let events = truth.changes() / 0.057;
        assert_near(
            found.events[0],
            events,
            8.0 * events / (repetitions as f64).sqrt(),
            format!("events of trial {trial}"),
        );
    }
}

pub fn the_steady_force_is_exact() -> Result<(), String> {
    let table = [
        (SET_D, [0.000357, 0.005983, 0.191986, 0.422789, 0.464598, 0.473648]),
        (SET_E, [0.000536, 0.004142, 0.025947, 0.210065, 0.365253, 0.385608]),
    ];
    let filament = Model::of_filament(Settings::default()).unwrap();
    for (point, forces) in table {
        for (pca, force) in [7.0, 6.5, 6.25, 6.0, 5.5, 4.5].into_iter().zip(forces) {
            assert_near(filament.steady_force(&point, 10f64.powf(6.0 - pca)), force, 5.1e-7, format!("pCa {pca}"));
        }
    }
    Ok(())
}

pub fn a_steady_start_stays_steady_for_any_number_of_units(backend: Backend) {
    for units in [1, 2, 5, 24, 27, 128] {
        let model = model(Settings { calcium: constant(0.7), units, max_events: 1e6, ..at_times(&[0.0, 2.0, 30.0]) });
        let truth = model.steady_force(&SET_D, 0.7);
        assert_within_four_errors(
            &simulate(&model, &SET_D, 4, sized(backend, 20_000, 500_000), backend),
            &[truth; 3],
            &[0.0; 3],
        );
    }
}

/// After a minute, single precision would resolve only 0.004 ms, which is longer than these waits.
pub fn a_late_output_is_as_accurate_as_an_early_one(backend: Backend) {
    let mut point = SET_D;
    (point[2], point[6], point[7]) = (500.0, 0.0, 30.0);
    let twitch_after = |rest: f64| {
        let calcium = Series::new("Calcium", &[0.0, rest, rest + 1.0, rest + 40.0], &[0.0, 0.0, 8.0, 2.0]).unwrap();
        let model = model(Settings { calcium, units: 4, ..at_times(&[rest + 10.0, rest + 40.0]) });
        simulate(&model, &point, rest as u64, sized(backend, 10_000, 500_000), backend)
    };
    let early = twitch_after(1.0);
    assert!(early.mean[0] > 0.01);
    assert_within_four_errors(
        &twitch_after(60_000.0),
        &early.mean,
        &[early.standard_error(0), early.standard_error(1)],
    );
}

pub fn standard_errors_match_the_spread_over_seeds(backend: Backend) {
    let model = model(small(&[100.0]));
    let runs: Vec<Simulation> = (0..400).map(|seed| simulate(&model, &SET_D, seed, 200, backend)).collect();
    let squares = runs.iter().map(|run| ((run.mean[0] - FOUR_UNITS[1]) / run.standard_error(0)).powi(2));
    assert_near(squares.sum::<f64>() / 400.0, 1.0, 4.0 * (2.0f64 / 400.0).sqrt(), "mean squared z");
}
