//! The rate of force recovery: its value, its errors, its failures and its bits.

use std::f64::consts::LN_2;

use swarmfit::backend::{Backend, Launch, NEVER};
use swarmfit::model::filament::{Method, Protocol, Settings, calcium_at};
use swarmfit::model::{Failure, Model, Sampling, Simulation};

use crate::common::{SET_D, SET_E, assert_near, bits, model, on, simulate, sized};
use crate::master::MasterEquation;
use crate::protocols::{MILD, at_pca};

/// Shallow in pCa and strongly coupled, as skinned muscle is.
const SKINNED: [f64; 12] = [0.0459, 0.4309, 5.7472, 0.07, 0.0265, 0.018, 0.1022, 44.48, 3.8896, 1.2995, 0.5592, 0.9507];

fn ktr(pca: &[f64]) -> Settings {
    at_pca(Protocol::Ktr, pca)
}

fn by_the_master_equation(point: &[f64], units: u32, pca: f64) -> f64 {
    let (mut truth, calcium, step) = (MasterEquation::new(point, units), calcium_at(pca), 0.05);
    truth.advance(600.0, calcium, calcium);
    let half = truth.moment(0.0, 1) / 2.0;
    truth.detach();
    let (mut time, mut before) = (0.0, 0.0);
    loop {
        truth.advance(step, calcium, calcium);
        let force = truth.moment(0.0, 1);
        if force >= half {
            return 1000.0 * LN_2 / (time + step * (half - before) / (force - before));
        }
        (time, before) = (time + step, force);
    }
}

/// Units that are always closed, and ignore their neighbours, recover at the rate f + g.
fn two_states(f: f64, g: f64) -> [f64; 12] {
    [1e-4, 1e-4, 1.0, 0.0, f, g, 1.0, 1.0, 1.0, 1.0, 0.5, 0.5]
}

pub fn ktr_matches_the_master_equation(backend: Backend) {
    let pca = [5.0, 6.5, 5.8];
    let truth = pca.map(|pca| by_the_master_equation(&MILD, 3, pca));
    for (method, repetitions) in
        [(Method::Exact, sized(backend, 400_000, 4_000_000)), (Method::FixedStep, sized(backend, 4000, 200_000))]
    {
        let model = model(Settings { units: 3, method, step: 0.004, ..ktr(&pca) });
        let found = simulate(&model, &MILD, 1, repetitions, backend);
        for (k, &truth) in truth.iter().enumerate() {
            assert!(found.standard_error(k) < 12.0 * truth / (repetitions as f64).sqrt());
            assert_near(found.mean[k], truth, 4.0 * found.standard_error(k), format!("{method:?}, pCa {}", pca[k]));
        }
    }
}

/// Half recovery comes after 7 microseconds to 1.9 s, in one batch. One that takes 2.1 s fails, as does no force.
pub fn ktr_is_exact_on_any_time_scale_up_to_its_limit(backend: Backend) {
    let rates = [100.0, 0.1, LN_2 / 1900.0, LN_2 / 2100.0, 1e-5];
    let mut points = rates.map(|rate| two_states(0.7 * rate, 0.3 * rate)).concat();
    points.extend(two_states(0.0, 0.1));
    let found = simulate(&model(Settings { max_events: 1e8, ..ktr(&[5.0]) }), &points, 2, 20_000, backend);
    assert_eq!(found.failures, [[Failure::None; 3], [Failure::NoRecovery; 3]].concat());
    for (k, rate) in rates[..3].iter().enumerate() {
        // At half recovery each of 24 units is in M with the chance 0.35, which rises by ln 2 times that in ln t.
        let error = 1000.0 * rate * (0.65 / (0.35 * 24.0 * 20_000.0f64)).sqrt() / LN_2;
        assert_near(found.mean[k], 1000.0 * rate, 4.0 * error, format!("rate {k}"));
        assert_near(found.standard_error(k), error, 0.05 * error, format!("error {k}"));
    }
    assert!(found.mean[3..].iter().chain(&found.events[3..]).all(|value| value.is_nan()));
}

/// Recovery that speeds up or slows down defeats the first guess of how long to simulate.
pub fn ktr_is_the_half_time_of_a_restretch(backend: Backend) {
    let (mut spreading, mut creeping) = (MILD, SET_E);
    (spreading[4], spreading[5], spreading[8], spreading[9], spreading[11]) = (0.002, 0.002, 3.0, 400.0, 1.0);
    (creeping[4], creeping[5], creeping[8]) = (0.3, 0.05, 10.0);
    for (point, pca) in [(spreading, 5.0), (creeping, 6.6), (SET_D, 6.25)] {
        let repetitions = sized(backend, 10_000, 200_000);
        let rate = model(Settings { max_events: 1e6, ..ktr(&[pca]) });
        let found = simulate(&rate, &point, 3, repetitions, backend);
        let times = Some(vec![1000.0 * LN_2 / found.mean[0]]);
        let restretch =
            Settings { times, normalize: Some(pca), max_events: 1e6, ..at_pca(Protocol::Restretch, &[pca]) };
        let force = simulate(&model(restretch), &point, 4, repetitions, backend);
        assert_near(force.mean[0], 0.5, 4.0 * 2f64.sqrt() * force.standard_error(0), format!("pCa {pca}"));
    }
}

fn over_seeds(model: &Model, point: &[f64], seeds: u64, repetitions: u64, backend: Backend) -> Simulation {
    let sampling = Sampling { seeds: (100..100 + seeds).collect(), ..Sampling::new(0, repetitions) };
    model.simulate(&point.repeat(seeds as usize), &sampling, &on(backend), NEVER).unwrap()
}

/// From about 5% of the greatest force to all of it. The delta method and the correction of the bias are of first
/// order, so they may miss by up to a quarter and a tenth of a spread that is large.
pub fn ktr_has_honest_errors_and_little_bias(backend: Backend) {
    const SEEDS: u64 = 300;
    for (point, pca) in [(SKINNED, [6.2, 5.7, 4.5]), (SET_E, [6.25, 6.0, 4.5])] {
        let model = model(ktr(&pca));
        let truth = simulate(&model, &point, 5, 30_000, backend);
        for repetitions in [64, 256] {
            let runs = over_seeds(&model, &point, SEEDS, repetitions, backend);
            for (k, pca) in pca.iter().enumerate() {
                let mean_of = |value: &dyn Fn(usize) -> f64| {
                    (0..SEEDS as usize).map(|run| value(3 * run + k)).sum::<f64>() / SEEDS as f64
                };
                let mean = mean_of(&|index| runs.mean[index]);
                let spread = mean_of(&|index| (runs.mean[index] - mean).powi(2)).sqrt();
                let kurtosis = mean_of(&|index| ((runs.mean[index] - mean) / spread).powi(4));
                let reported = mean_of(&|index| runs.standard_error(index).powi(2)).sqrt();
                let what = format!("pCa {pca} with {repetitions} repetitions");
                let slack = (spread / mean).min(0.25);
                assert_near(
                    reported / spread,
                    1.0,
                    slack + 4.0 * ((kurtosis - 1.0) / (4 * SEEDS) as f64).sqrt(),
                    &what,
                );
                let error = (spread / (SEEDS as f64).sqrt()).hypot(truth.standard_error(k));
                assert_near(mean, truth.mean[k], 0.4 * slack * spread + 4.0 * error, &what);
            }
        }
    }
}

/// On average all 64 filaments together have half a unit in M.
pub fn a_tiny_force_is_noisy_but_does_not_fail(backend: Backend) {
    let runs = over_seeds(&model(ktr(&[7.0])), &SET_D, 100, 64, backend);
    assert_eq!(runs.failures, [Failure::None; 100]);
    assert!((0..100).all(|run| runs.standard_error(run) > 0.3 * runs.mean[run]));
}

pub fn the_work_limit_of_ktr_is_sharp(backend: Backend) {
    let run = |max_events| {
        simulate(&model(Settings { max_events, ..ktr(&[6.5, 5.0, 6.0]) }), &[SET_E, SET_D].concat(), 6, 50, backend)
    };
    let free = run(1e6);
    let (calm, busy) = if free.events[0] < free.events[1] { (0, 1) } else { (1, 0) };
    assert_eq!(bits(&run(free.events[busy] * (1.0 + 1e-9))), bits(&free));
    let past = run(free.events[busy] * (1.0 - 1e-9));
    assert_eq!((past.failures[busy], past.mean_of(calm)), (Failure::WorkLimit, free.mean_of(calm)));

    // Two-state units change at the rate 2 f g / (f + g) when steady, and start at f: here both are 50 a second.
    let (model, point) = (model(ktr(&[7.0])), two_states(0.05, 0.05));
    assert_near(model.steady_events(&point, 0.1), 1200.0, 1.0, "foreseen events");
    // A run of 20 ms has 24 changes.
    assert_near(simulate(&model, &point, 7, 10_000, backend).events[0], 1200.0, 4.0 * 1200.0 / 490.0, "events");
}

pub fn ktr_depends_on_neither_the_batch_nor_the_launch(backend: Backend) {
    let (mut hot, mut slow) = (SET_E, MILD);
    (hot[0], hot[1], slow[4], slow[5]) = (2.0, 30.0, 0.004, 0.004);
    let points = [SET_E, hot, slow, two_states(0.0, 1.0), MILD];
    for method in [Method::Exact, Method::FixedStep] {
        let settings = Settings { method, step: 0.01, units: 6, max_events: 5000.0, ..ktr(&[5.5, 6.5, 6.0]) };
        let run = |settings: &Settings, points: &[f64], launch: Launch| {
            model(settings.clone()).simulate(points, &Sampling::new(8, 70), &launch, NEVER).unwrap()
        };
        let all = run(&settings, &points.concat(), on(backend));
        assert_eq!(
            all.failures,
            [Failure::None, Failure::WorkLimit, Failure::None, Failure::NoRecovery, Failure::None]
        );
        let shaped = Launch { threads: Some(3), streams: Some(2), block_size: Some(32), ..on(backend) };
        assert_eq!(bits(&run(&settings, &points.concat(), shaped)), bits(&all));
        for set in [0, 2, 4] {
            let means_only = Launch { means_only: true, ..on(backend) };
            let alone = run(&Settings { pca: vec![6.5], ..settings.clone() }, &points[set], means_only);
            assert_eq!(alone.mean[0], all.mean_of(set)[1]);
        }
    }
}
