//! Force against pCa, restretch and pacing, against exact values.

use swarmfit::backend::{Backend, Launch, NEVER};
use swarmfit::error::Status;
use swarmfit::model::Model;
use swarmfit::model::filament::{Method, Protocol, Settings, Start};
use swarmfit::model::{Failure, Sampling, Series, Simulation};

use crate::common::{SET_D, SET_E, assert_near, model, on, simulate, sized};
use crate::master::MasterEquation;

/// Slow enough for the master equation and for a long fixed step.
pub const MILD: [f64; 12] = [0.1, 0.4, 2.0, 0.3, 0.05, 0.04, 0.05, 4.0, 2.0, 2.5, 0.5, 0.6];

/// Four units at pCa 5, by the master equation: set D, then set E.
const RESTRETCH_TIMES: [f64; 5] = [5.0, 10.0, 20.0, 40.0, 80.0];
const RESTRETCH: [f64; 10] =
    [0.073674, 0.122951, 0.190296, 0.251558, 0.277421, 0.037655, 0.062717, 0.098854, 0.140075, 0.167794];
const RESTRETCH_STEADY: [f64; 2] = [0.280310, 0.175181];

pub fn at_pca(protocol: Protocol, pca: &[f64]) -> Settings {
    Settings { protocol, pca: pca.into(), ..Settings::default() }
}

fn restretch() -> Settings {
    Settings { units: 4, times: Some(RESTRETCH_TIMES.into()), ..at_pca(Protocol::Restretch, &[5.0]) }
}

#[track_caller]
fn assert_within_four_errors(found: &Simulation, truth: &[f64]) {
    assert_eq!(found.mean.len(), truth.len());
    for (k, &truth) in truth.iter().enumerate() {
        assert_near(found.mean[k], truth, 4.0 * found.standard_error(k), format!("output {k}"));
    }
}

pub fn force_against_pca_is_exact_in_any_order(backend: Backend) {
    let settings = at_pca(Protocol::Pca, &[6.0, 7.0, 4.5, 6.25]);
    let truth = [0.422789, 0.000357, 0.473648, 0.191986, 0.210065, 0.000536, 0.385608, 0.025947];
    let plain = model(settings.clone());
    assert!(plain.is_exact() && !plain.is_timed() && plain.input().is_empty() && plain.times() == settings.pca);
    let found = simulate(&plain, &[SET_D, SET_E].concat(), 1, 1, backend);
    assert_eq!((&found.variance[..], &found.events[..]), (&[0.0; 8][..], &[0.0; 2][..]));
    let relative =
        simulate(&model(Settings { normalize: Some(5.5), ..settings }), &[SET_D, SET_E].concat(), 1, 1, backend);
    for (k, truth) in truth.into_iter().enumerate() {
        assert_near(found.mean[k], truth, 5.1e-7, format!("force {k}"));
        assert_near(relative.mean[k], truth / [0.464598, 0.365253][k / 4], 3e-6, format!("relative force {k}"));
    }
}

pub fn force_against_pca_fails_where_it_has_no_meaning(backend: Backend) {
    let (mut no_myosin, mut frozen) = (SET_D, SET_D);
    (no_myosin[4], frozen[2], frozen[3]) = (0.0, 0.0, 0.0);
    let model = model(Settings { normalize: Some(4.5), ..at_pca(Protocol::Pca, &[4.5]) });
    let found = simulate(&model, &[no_myosin, SET_D, frozen].concat(), 1, 1, backend);
    assert_eq!(found.failures, [Failure::NoReferenceForce, Failure::None, Failure::NoSteadyState]);
    assert!(found.mean[0].is_nan() && found.mean[1] == 1.0 && found.mean[2].is_nan());
}

pub fn restretch_reproduces_the_four_unit_table(backend: Backend) {
    let points = [SET_D, SET_E].concat();
    for (method, repetitions) in
        [(Method::Exact, sized(backend, 100_000, 4_000_000)), (Method::FixedStep, sized(backend, 500, 100_000))]
    {
        let found = simulate(&model(Settings { method, ..restretch() }), &points, 1, repetitions, backend);
        assert_within_four_errors(&found, &RESTRETCH);
    }
}

pub fn a_normalized_restretch_scales_its_errors_too(backend: Backend) {
    let run = |normalize| simulate(&model(Settings { normalize, ..restretch() }), &SET_E, 1, 500, backend);
    let (plain, relative) = (run(None), run(Some(5.0)));
    for k in 0..RESTRETCH_TIMES.len() {
        assert_near(plain.mean[k] / relative.mean[k], RESTRETCH_STEADY[1], 5.1e-7, "means");
        assert_near(plain.standard_error(k) / relative.standard_error(k), RESTRETCH_STEADY[1], 5.1e-7, "errors");
    }
    let later = model(restretch()).at_times(&[0.0, 400.0]).unwrap();
    let found = simulate(&later, &SET_D, 2, 20_000, backend);
    assert_within_four_errors(&found, &[0.0, RESTRETCH_STEADY[0]]);
}

/// Calcium rises from 0.2 to 6 in 4 ms and falls to 2 by 20 ms, on a clock that starts at 100.
fn paced(period: f64, beats: u64, times: &[f64]) -> Settings {
    let calcium = Series::new("Calcium", &[100.0, 104.0, 120.0], &[0.2, 6.0, 2.0]).unwrap();
    let (times, period, beats) = (Some(times.into()), Some(period), Some(beats));
    Settings { times, period, beats, units: 3, start: Start::Blocked, ..Settings::new(calcium) }
}

/// The shorter period cuts the transient, the longer holds its last level, and the last output is in the next beat.
pub fn the_last_beat_matches_the_master_equation(backend: Backend) {
    for (period, legs) in
        [(12.0, &[(4.0, 0.2, 6.0), (8.0, 6.0, 4.0)][..]), (25.0, &[(4.0, 0.2, 6.0), (16.0, 6.0, 2.0), (5.0, 2.0, 2.0)])]
    {
        let (mut truth, mut forces, mut times) = (MasterEquation::new(&MILD, 3), Vec::new(), vec![100.0]);
        for &(length, from, to) in legs.iter().cycle().take(3 * legs.len() + 1) {
            truth.advance(length, from, to);
            forces.push(truth.moment(0.0, 1));
        }
        legs.iter().chain(&legs[..1]).for_each(|leg| times.push(times[times.len() - 1] + leg.0));
        for (method, repetitions) in
            [(Method::Exact, sized(backend, 200_000, 2_000_000)), (Method::FixedStep, sized(backend, 3000, 100_000))]
        {
            let model = model(Settings { method, step: 0.004, ..paced(period, 3, &times) });
            let found = simulate(&model, &MILD, 3, repetitions, backend);
            assert_within_four_errors(&found, &forces[2 * legs.len() - 1..]);
        }
    }
}

pub fn pacing_warns_until_it_has_settled(backend: Backend) {
    let warnings = |beats, repetitions, means_only| {
        let (model, launch) = (model(paced(12.0, beats, &[100.0, 106.0])), Launch { means_only, ..on(backend) });
        let found = model.simulate(&MILD, &Sampling::new(4, repetitions), &launch, NEVER).unwrap();
        found.warnings(|_| false).iter().map(|warning| warning.identifier).collect::<Vec<_>>()
    };
    for means_only in [false, true] {
        assert_eq!(warnings(2, 2000, means_only), [c"swarmfit:simulate:notSettled"]);
        for repetitions in [1, 3, 2000] {
            assert!(warnings(30, repetitions, means_only).is_empty(), "{repetitions} repetitions");
        }
    }
}

pub fn a_filament_describes_its_protocol() -> Result<(), String> {
    let twitch = Settings { start: Start::Steady, ..paced(12.0, 1, &[100.0]) };
    let describe = |settings| {
        let model = model(settings);
        let band = model.outlook(&SET_E).and_then(|outlook| outlook.band);
        (model.is_timed(), model.is_exact(), model.input().len(), band)
    };
    let [rest, peak] = [0.2, 6.0].map(|calcium| model(twitch.clone()).steady_force(&SET_E, calcium));
    assert_eq!(describe(twitch.clone()), (true, false, 1, Some([rest, peak])));
    assert_eq!(describe(Settings { beats: Some(2), ..twitch }), (true, false, 1, Some([0.0, peak])));
    assert_eq!(describe(restretch()), (true, false, 0, None));
    assert_eq!(describe(at_pca(Protocol::Ktr, &[5.0])), (false, false, 0, None));
    assert!(model(at_pca(Protocol::Ktr, &[5.0])).at_times(&[1.0]).is_err());
    assert_eq!(Model::of_filament(paced(1e7, 3, &[100.0])).unwrap_err().status, Status::TooLarge);
    Ok(())
}
