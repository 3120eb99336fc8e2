//! The fit's machine, with the classic swarm on a small filament.

use swarmfit::backend::{Backend, Launch, NEVER};
use swarmfit::error::Status;
use swarmfit::fit::{Exit, Experiment, Fit, FitOptions, FitResult, Nuisance};
use swarmfit::model::filament::Settings;
use swarmfit::model::{Failure, Model, Series};
use swarmfit::optimize::SearchMethod;

use crate::common::{self, SET_E, assert_near, model, on, settings_of, simulate, small};
use crate::{F, G, fitted, only, twitch};

/// A short fit of these parameters.
fn freeing(free: &[usize], model: &Model, seed: u64, backend: Backend) -> FitOptions {
    FitOptions {
        method: SearchMethod::Pso,
        intervals: false,
        swarm_size: Some(8),
        max_iterations: Some(5),
        repetitions: Some(64),
        ..only(free, model, seed, backend)
    }
}

fn alone(model: &Model, data: &[f64]) -> Experiment {
    Experiment::new(model.clone(), data.into())
}

fn run(model: &Model, data: &[f64], options: FitOptions) -> FitResult {
    fitted(vec![alone(model, data)], options)
}

pub fn the_classic_swarm_recovers_a_rate(backend: Backend) {
    let model = twitch();
    let data = simulate(&model, &SET_E, 99, 50_000, backend).mean.clone();
    let options = FitOptions { max_iterations: Some(15), repetitions: Some(1024), ..freeing(&[G], &model, 1, backend) };
    let result = run(&model, &data, options);
    assert_near(result.best.x[G], SET_E[G], 0.1 * SET_E[G], "g");
    assert!(result.best.cost < 0.006 && result.exit == Exit::MaxIterations && result.backend == backend, "{result}");
    assert!(result.history.len() == 15 && result.history.is_sorted_by(|a, b| a >= b) && result.warnings().is_empty());
}

pub fn scale_offset_and_delay_are_recovered(backend: Backend) {
    let model = twitch();
    let earlier: Vec<f64> = model.times().iter().map(|time| time - 23.0).collect();
    let mut data: Vec<f64> = simulate(&common::model(small(&earlier)), &SET_E, 99, 200_000, backend)
        .mean
        .iter()
        .map(|y| 5e3 * y - 700.0)
        .collect();
    data[7] = f64::NAN;
    let free = Experiment { scale: Nuisance::Fit, offset: Nuisance::Fit, delay: Nuisance::Fit, ..alone(&model, &data) };
    let result =
        fitted(vec![free], FitOptions { final_repetitions: Some(100_000), ..freeing(&[], &model, 1, backend) });
    // These are about five times the spread that 100,000 repetitions leave.
    assert_near(result.best.curves[0].alignment.scale, 5e3, 100.0, "scale");
    assert_near(result.best.curves[0].alignment.offset, -700.0, 20.0, "offset");
    assert_near(result.best.curves[0].alignment.delay, 23.0, 0.7, "delay");
    assert_eq!(result.exit, Exit::NothingToSearch);
}

pub fn a_tiny_delay_changes_little_under_coarse_calcium_that_ends_early(backend: Backend) {
    let calcium = Series::new("Calcium", &[0.0, 20.0, 150.0], &[0.1, 5.0, 0.1]).unwrap();
    let model = model(Settings { calcium, ..settings_of(&twitch()) });
    let data = simulate(&model, &SET_E, 99, 20_000, backend).mean.clone();
    let delayed = Experiment { delay: Nuisance::Fixed(1e-9), ..alone(&model, &data) };
    let best =
        fitted(vec![delayed], FitOptions { final_repetitions: Some(20_000), ..freeing(&[], &model, 1, backend) }).best;
    (1..40).for_each(|k| {
        assert_near(best.curves[0].prediction[k], data[k], 4.0 * 2f64.sqrt() * best.prediction_se[0][k], k)
    });
}

/// The search's own best is flattered by luck. The reported cost must not be, and its error must be right.
pub fn the_final_cost_and_its_errors_match_independent_runs(backend: Backend) {
    let model = twitch();
    let data: Vec<f64> = model.times().iter().map(|time| 0.25 * (time / 100.0).sin()).collect();
    let (mut costs, mut predictions) = (Vec::new(), Vec::new());
    for seed in 0..60 {
        let result = run(
            &model,
            &data,
            FitOptions { final_repetitions: Some(2048), repetitions: Some(16), ..freeing(&[G], &model, seed, backend) },
        );
        let rerun = simulate(&model, &result.best.x, 1000 + seed, 2048, backend).mean.clone();
        let cost = (rerun.iter().zip(&data).map(|(y, d)| (y - d) * (y - d)).sum::<f64>() / 40.0).sqrt();
        costs.push((result.best.cost - cost) / result.best.cost_se / 2f64.sqrt());
        predictions
            .push((result.best.curves[0].prediction[12] - rerun[12]) / result.best.prediction_se[0][12] / 2f64.sqrt());
    }
    let mean = |values: &[f64], power| values.iter().map(|value| value.powi(power)).sum::<f64>() / 60.0;
    for (z, what) in [(costs, "cost"), (predictions, "prediction")] {
        assert_near(mean(&z, 1), 0.0, 4.0 / 60f64.sqrt(), format!("mean z of the {what}"));
        assert_near(mean(&z, 2).ln(), 0.0, 4.0 * (2.0 / 60f64).sqrt(), format!("log mean squared z of the {what}"));
    }
}

pub fn a_seed_repeats_a_fit_in_any_launch_shape(backend: Backend) {
    let model = twitch();
    let fit = |seed, launch| {
        let delayed = Experiment { delay: Nuisance::Fit, ..alone(&model, &[0.1; 40]) };
        let result =
            fitted(vec![delayed], FitOptions { budget: Some(20_000), launch, ..only(&[F, G], &model, seed, backend) });
        (result.identifiability(), result.best.x, result.best.cost, result.history)
    };
    let reference = fit(1, on(backend));
    assert_eq!(reference, fit(1, Launch { block_size: Some(256), streams: Some(3), threads: Some(1), ..on(backend) }));
    assert_ne!(reference, fit(2, on(backend)));
}

pub fn each_stage_has_its_own_seeds_and_a_failing_winner_gives_way(backend: Backend) {
    let model = twitch();
    let mut fit = Fit::new(vec![alone(&model, &[0.1; 40])], freeing(&[G], &model, 1, backend)).unwrap();
    let (mut seeds, mut finalists) = (Vec::new(), Vec::new());
    while let Some(request) = fit.ask().cloned() {
        assert_eq!(fit.result().unwrap_err().status, Status::CallOrder);
        let mut simulation = model.simulate(&request.points, &request.sampling, &on(backend), NEVER).unwrap();
        if request.sampling.seeds.len() > 1 {
            finalists.push(request.points[..12].to_vec());
            simulation.failures[5] = if finalists.len() == 1 { Failure::WorkLimit } else { Failure::None };
        }
        assert_eq!(fit.tell(fit.blank_simulation(3).unwrap()).unwrap_err().status, Status::WrongCount);
        fit.tell(simulation).unwrap();
        seeds.extend(request.sampling.seeds);
    }
    assert!(finalists.len() == 2 && finalists[0] != finalists[1] && fit.result().unwrap().best.x == finalists[1]);
    // The iterations, the check for randomness, the shortlist, and the final parts, which the two finalists share.
    assert_eq!(seeds.iter().collect::<std::collections::HashSet<_>>().len(), 5 + 1 + 1 + 32);
    assert_eq!(fit.step(NEVER).unwrap_err().status, Status::CallOrder);
}

/// A made-up cost: each point's own g, but for one lucky draw in the first iteration.
pub fn a_lucky_cost_loses_the_lead_only_if_it_is_scored_again(backend: Backend) {
    let model = twitch();
    let luck_leads = |rescore: f64| {
        let options = FitOptions { rescore, custom_cost: true, ..freeing(&[G], &model, 1, backend) };
        let mut fit = Fit::new(vec![alone(&model, &[0.1; 40])], options).unwrap();
        let mut lucky = None;
        for iteration in 0..5 {
            let mut costs: Vec<f64> = fit.ask().unwrap().points.chunks(12).map(|point| point[G]).collect();
            assert_eq!(costs.len(), if iteration == 0 { 8 } else { 8 + (8.0 * rescore) as usize });
            let worst = costs.iter_mut().max_by(|a, b| a.total_cmp(b)).unwrap();
            lucky.get_or_insert_with(|| std::mem::replace(worst, 0.0));
            fit.step(NEVER).unwrap();
            fit.score(&costs).unwrap();
        }
        // The middle of the leaders comes first on the shortlist.
        Some(fit.ask().unwrap().points[12 + G]) == lucky
    };
    assert!(luck_leads(0.0) && !luck_leads(0.25));
}

pub fn trouble_is_reported(backend: Backend) {
    let limited = |max_events| model(Settings { max_events, ..settings_of(&twitch()) });
    let warned = |result: &FitResult| {
        result.warnings().iter().map(|warning| warning.identifier.to_str().unwrap()).collect::<Vec<_>>()
    };
    let model = twitch();

    let hopeless = run(&limited(1.0), &[0.1; 40], freeing(&[G], &model, 1, backend));
    assert!(hopeless.exit == Exit::NoFiniteCost && hopeless.failed_fraction() == 1.0 && hopeless.best.x[G].is_nan());
    assert_eq!(warned(&hopeless), ["swarmfit:fit:noFiniteCost"]);

    let events = simulate(&model, &SET_E, 1, 4000, backend).events[0];
    assert_eq!(
        warned(&run(
            &limited(1.2 * events),
            &[0.1; 40],
            FitOptions { repetitions: Some(256), ..freeing(&[], &model, 1, backend) }
        )),
        ["swarmfit:fit:nearWorkLimit"]
    );

    let scaled = Experiment { scale: Nuisance::Fit, ..alone(&model, &[-0.1; 40]) };
    let downward = fitted(vec![scaled], FitOptions { max_time: 0.0, ..freeing(&[G], &model, 1, backend) });
    assert_eq!(
        (warned(&downward), downward.exit, downward.history.len()),
        (vec!["swarmfit:fit:zeroScale"], Exit::MaxTime, 1)
    );
}
