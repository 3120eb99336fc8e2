//! A run that is dropped and started again, and files that must be refused.

use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use swarmfit::error::Status;
use swarmfit::named::Named;
use swarmfit::optimize::{LinearConstraint, Stop};
use swarmfit::rng::Philox;

use super::*;

/// Of every kind of parameter, and with a linear constraint.
fn mixed(kind: (Solver, SearchMethod), noisy: bool) -> Setup {
    let axes = [
        Axis::new(-5.0, 5.0),
        Axis { log10: true, ..Axis::new(0.01, 9.0) },
        Axis::new(2.0, 2.0),
        Axis { integer: true, ..Axis::new(-4.0, f64::INFINITY) },
    ];
    Setup::new(kind, &axes, 7).with(|options| {
        let coefficients = vec![1.0, 1.0, 0.0, 0.0];
        options.search.linear = vec![LinearConstraint { coefficients, limit: 4.0, is_equality: false }];
        (options.search.noisy, options.keeps_history, options.limits.evaluations) = (noisy, true, 1501);
    })
}

fn kept_in(setup: Setup, file: &Path) -> Setup {
    setup.with(|options| (options.checkpoint, options.checkpoint_interval) = (Some(file.into()), 0.0))
}

fn scratch() -> (PathBuf, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    (folder.path().join("run.checkpoint"), folder)
}

fn outcome(optimizer: &Optimizer) -> String {
    format!(
        "{:?}",
        (optimizer.answer(), optimizer.ending(), optimizer.evaluations(), optimizer.history(), optimizer.last())
    )
}

fn cases() -> impl Iterator<Item = (String, Setup)> {
    let plain = every_kind().map(|kind| (format!("{}_{}", kind.0.name(), kind.1.name()), mixed(kind, false)));
    let near = mixed((Solver::Minimize, SearchMethod::Pso), false);
    let near = near.with(|options| options.search.initial_points = vec![1e-5, 1.0, 2.0, 0.0]);
    plain.chain([("noisy".into(), mixed((Solver::Minimize, SearchMethod::Auto), true)), ("near".into(), near)])
}

#[test]
fn a_run_that_is_dropped_after_any_iteration_ends_with_the_same_bits() {
    for (name, setup) in cases() {
        let (expected, (file, folder)) = (outcome(&setup.run(rastrigin)), scratch());
        let mut setup = kept_in(setup, &file);
        drop(setup.start().unwrap());
        // A seed that was only drawn gives way to the stored one.
        (setup.options.seed, setup.options.is_seed_given) = (99, false);
        loop {
            // The first step only recognises the objective.
            let mut optimizer = setup.start().unwrap();
            let before = optimizer.evaluations();
            while optimizer.evaluations() == before && step(&mut optimizer, rastrigin).unwrap() {}
            if optimizer.search().evaluations() == before {
                break;
            }
        }
        assert_eq!(outcome(&setup.run(rastrigin)), expected, "{name}");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

#[test]
fn many_calls_of_one_iteration_equal_one_call_of_many() {
    let (swarm, (file, _folder)) = (mixed((Solver::Particleswarm, SearchMethod::Pso), false), scratch());
    let until = |iterations| swarm.clone().with(|options| options.limits.iterations = iterations);
    (0..12).for_each(|iterations| drop(kept_in(until(iterations), &file).run(rastrigin)));
    let last = kept_in(until(12), &file).run(rastrigin);
    assert_eq!((outcome(&last), last.ending()), (outcome(&until(12).run(rastrigin)), Some(Stop::MaxIterations)));
}

fn refusal(setup: &Setup, mut objective: impl FnMut(&[f64]) -> f64) -> (Status, String) {
    let file = setup.options.checkpoint.as_ref().unwrap();
    let before = fs::read(file).unwrap();
    let error =
        setup.start().and_then(|mut optimizer| (0..8).try_for_each(|_| step(&mut optimizer, &mut objective).map(drop)));
    assert_eq!(fs::read(file).unwrap(), before);
    let error = error.unwrap_err();
    (error.status, error.message)
}

#[test]
fn any_damage_is_refused_and_left_untouched() {
    let (file, _folder) = scratch();
    let setup = kept_in(mixed((Solver::Minimize, SearchMethod::Cmaes), false), &file);
    setup.clone().with(|options| options.limits.iterations = 2).run(rastrigin);
    let whole = fs::read(&file).unwrap();
    for place in (0..whole.len()).step_by(7).chain([whole.len() - 1]) {
        let mut flipped = whole.clone();
        flipped[place] ^= 1 << (place % 8);
        for damaged in [&flipped, &whole[..place], &[&whole, &whole[place..]].concat()] {
            fs::write(&file, damaged).unwrap();
            assert_eq!(refusal(&setup, rastrigin).0, Status::CheckpointDamaged);
        }
    }
    let mut later = whole[..whole.len() - 32].to_vec();
    later["swarmfit checkpoint\n".len()] = 3;
    fs::write(&file, [&later[..], &Sha256::digest(&later)].concat()).unwrap();
    assert!(refusal(&setup, rastrigin).1.contains("version 3"));
}

#[test]
fn another_problem_is_refused_by_what_differs() {
    let (file, _folder) = scratch();
    let setup = kept_in(mixed((Solver::Minimize, SearchMethod::Pso), false), &file);
    setup.clone().with(|options| options.limits.iterations = 2).run(rastrigin);
    type Change = fn(&mut Setup);
    let changes: [(Change, &str); 8] = [
        (|setup| setup.problem.axes[0].upper = 6.0, "bounds"),
        (|setup| setup.problem.axes[1].log10 = false, "Log10"),
        (|setup| setup.problem.label = "other".into(), "objective"),
        (|setup| setup.options.seed = 8, "Seed"),
        (|setup| setup.options.search.method = SearchMethod::De, "Method"),
        (|setup| setup.options.search.swarm.self_weight = Some(1.0), "SelfAdjustmentWeight"),
        (|setup| setup.options.search.linear[0].limit = 3.0, "linear constraints"),
        (|setup| setup.options.solver = Solver::Particleswarm, "swarmfit.minimize wrote it"),
    ];
    for (change, words) in changes {
        let mut other = setup.clone();
        change(&mut other);
        let (status, message) = refusal(&other, rastrigin);
        assert!(status == Status::CheckpointMismatch && message.contains(words), "{message}");
    }
    assert!(refusal(&setup, |x| rastrigin(x) + 0.01).1.contains("a point whose cost was"));

    let mut random = Philox::new(1, 0, 0);
    assert_eq!(setup.run(|x| rastrigin(x) + random.uniform_double()).ending(), Some(Stop::MaxEvaluations));
}

/// The squared error of a decay from data with this height and rate.
fn decay(height: f64, rate: f64) -> impl Fn(&[f64]) -> f64 {
    let error = move |p: &[f64], t: f64| p[0] * (-p[1] * t).exp() - height * (-rate * t).exp();
    move |p| (0..20).map(|index| error(p, 0.5 * f64::from(index)).powi(2)).sum()
}

fn decay_fits() -> impl Iterator<Item = Setup> {
    every_kind().map(|kind| Setup::new(kind, &[Axis::new(0.0, 10.0), Axis::new(0.0, 5.0)], 1))
}

#[test]
fn other_data_are_refused_under_noise_and_where_the_first_costs_dwarf_them() {
    for (setup, (height, noise)) in decay_fits().flat_map(|fit| [(5.0, 1e-3), (5e-9, 0.0)].map(|c| (fit.clone(), c))) {
        let ((file, _folder), mut random) = (scratch(), Philox::new(1, 0, 0));
        let setup = kept_in(setup, &file).with(|options| options.checkpoint_interval = 1e9);
        let mut cost = |p: &[f64], rate| decay(height, rate)(p) + noise * random.uniform_double();
        let first = setup.run(|p| cost(p, 0.3));
        assert_eq!(setup.run(|p| cost(p, 0.3)).answer().point, first.answer().point);
        // A search that never came near the data has nothing to tell them apart by.
        if (1e-3 * height..1e3 * height).contains(&first.answer().point[0]) {
            assert_eq!(refusal(&setup, |p| cost(p, 1.5)).0, Status::CheckpointMismatch);
        } else {
            assert!(setup.options.search.method != SearchMethod::Auto);
        }
    }
}

#[test]
fn the_same_objective_passes_with_any_noise_and_with_other_rounding() {
    let noises: [fn(f64, &mut Philox) -> f64; 4] = [
        |cost, random| cost + random.normal_double(),
        |cost, random| cost * (2.0 * random.normal_double()).exp(),
        |cost, random| (cost + random.normal_double()).round(),
        |cost, random| if random.uniform_double() < 0.3 { f64::NAN } else { cost + random.uniform_double() },
    ];
    for setup in decay_fits().map(|setup| setup.with(|options| options.limits.evaluations = 2000)) {
        let resumes = |first: &mut dyn FnMut(&[f64]) -> f64, second: &mut dyn FnMut(&[f64]) -> f64| {
            let (file, _folder) = scratch();
            let setup = kept_in(setup.clone(), &file).with(|options| options.checkpoint_interval = 1e9);
            assert_eq!(setup.run(first).iteration(), setup.run(second).iteration());
        };
        for noise in noises {
            let (mut a, mut b, cost) = (Philox::new(1, 0, 0), Philox::new(2, 0, 0), decay(5.0, 0.3));
            resumes(&mut |p| noise(cost(p), &mut a), &mut |p| noise(cost(p), &mut b));
        }
        resumes(&mut decay(5.0, 0.3), &mut decay(5.0 + 4e-15, 0.3));
        resumes(&mut rastrigin, &mut |x| rastrigin(x) + 4e-15);
    }
}

#[test]
fn a_place_that_cannot_be_written_is_an_error_at_the_start_and_a_warning_later() {
    let (file, folder) = scratch();
    let setup = mixed((Solver::Ga, SearchMethod::Ga), false);
    for bad in [folder.path(), &folder.path().join("missing/file")] {
        assert_eq!(kept_in(setup.clone(), bad).start().err().unwrap().status, Status::FileAccess);
    }
    let mut optimizer = kept_in(setup, &file).start().unwrap();
    drop(folder);
    let warnings = [0; 2].map(|_| {
        optimizer.tell(&vec![1.0; optimizer.ask().len() / 4], Nonlinear::default()).unwrap();
        optimizer.save(&[]).is_some()
    });
    assert_eq!(warnings, [true, false]);
}

/// SWARMFIT_WRITE_FIXTURES writes those that are missing. One that has been released never changes.
#[test]
fn the_checkpoints_of_version_1_open_whole() {
    for (name, setup) in cases() {
        let stored = PathBuf::from(format!("tests/data/checkpoints_1/{name}"));
        if std::env::var_os("SWARMFIT_WRITE_FIXTURES").is_some() && !stored.exists() {
            kept_in(setup.clone(), &stored).with(|options| options.limits.iterations = 6).run(rastrigin);
        }
        let (file, _folder) = scratch();
        fs::copy(stored, &file).unwrap();
        let mut optimizer = kept_in(setup, &file).start().unwrap();
        let (then, history) = (optimizer.answer().clone(), optimizer.history().to_vec());
        assert!(optimizer.iteration() == 6 && history.len() == 7, "{name}");
        assert_near(&[then.score.cost, history[6][1]], &[rastrigin(&then.point); 2], 1e-12, &name);
        while step(&mut optimizer, rastrigin).unwrap() {}
        assert!(
            optimizer.history().starts_with(&history) && optimizer.answer().score.cost <= then.score.cost,
            "{name}"
        );
    }
}
