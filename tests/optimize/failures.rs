//! Input on which optimizers are known to go wrong.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use strum::VariantArray;
use swarmfit::error::Status;
use swarmfit::optimize::{LinearConstraint, Neighborhood, Stop, Variant};

use super::*;

#[test]
fn the_search_goes_on_through_costs_that_are_not_finite() {
    let failures = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
    for kind in every_kind() {
        let mut calls = 0;
        let found = Setup::new(kind, &[Axis::new(0.0, 1.0); 2], 1).run(|x| {
            calls += 1;
            if calls > 500 && (x[0] - 0.3).abs() < 0.05 {
                sphere(&[x[0] - 0.3, x[1] - 0.6])
            } else {
                failures[calls % 3]
            }
        });
        assert_near(&found.answer().point, &[0.3, 0.6], 1e-2, kind);
    }
}

#[test]
fn a_search_that_never_sees_a_finite_cost_says_so() {
    for kind in every_kind() {
        let found = Setup::new(kind, &[Axis::new(0.0, 1.0)], 1).run(|_| f64::INFINITY);
        assert!(found.ending() == Some(Stop::NoFiniteCost) && found.warning().is_some(), "{kind:?}");
        assert!(found.answer().point[0].is_nan() && found.evaluations() >= 2000, "{kind:?}");
    }
}

#[test]
fn two_thousand_iterations_of_a_hundred_particles_stay_finite_and_within_the_bounds() {
    for &variant in Variant::VARIANTS {
        let setup = Setup::new((Solver::Particleswarm, SearchMethod::Pso), &[Axis::new(0.0, 1.0); 3], 1).with(|o| {
            (o.search.size, o.search.swarm.variant) = (Some(100), variant);
            (o.limits.iterations, o.limits.function_tolerance) = (2000, 0.0);
        });
        let found = setup.run(|x| {
            assert!(x.iter().all(|x| (0.0..=1.0).contains(x)), "{x:?}");
            sphere(x)
        });
        assert_eq!((found.iteration(), found.answer().score.cost), (2000, 0.0));
    }
}

#[test]
fn with_all_parameters_fixed_one_point_is_evaluated() {
    for kind in every_kind() {
        let found = Setup::new(kind, &[Axis::new(3.0, 3.0), Axis::new(-4.0, -4.0)], 1).run(sphere);
        assert_eq!((found.ending(), found.evaluations()), (Some(Stop::NothingToSearch), 1));
        assert_eq!((&found.answer().point[..], found.answer().score.cost), (&[3.0, -4.0][..], 25.0));
    }
}

#[test]
fn an_objective_without_a_floor_and_one_without_a_slope_end_at_finite_points() {
    let objectives: [fn(&[f64]) -> f64; 3] = [|x| -x[0] - x[1], |x| -sphere(x), |_| 1.0];
    for (kind, objective) in every_kind().flat_map(|kind| objectives.map(|objective| (kind, objective))) {
        let setup = Setup::new(kind, &[Axis::new(f64::NEG_INFINITY, f64::INFINITY); 2], 1);
        let found = setup.with(|options| options.limits.evaluations = 30_000).run(|x| {
            assert!(x.iter().all(|x| x.is_finite()), "{kind:?}: {x:?}");
            objective(x)
        });
        assert!(found.answer().score.cost.is_finite());
    }
}

#[test]
fn a_seed_repeats_a_run() {
    for kind in every_kind() {
        let run = |seed| {
            let mut seen = Vec::new();
            Setup::new(kind, &[Axis::new(-1.0, 2.0); 3], seed).with(|o| o.limits.evaluations = 500).run(|x| {
                seen.extend_from_slice(x);
                rastrigin(x)
            });
            seen
        };
        assert!(run(1) == run(1) && run(1) != run(2), "{kind:?}");
    }
}

#[test]
fn misuse_is_refused_and_changes_nothing() {
    let refusal = |axis| Setup::minimize(SearchMethod::Auto, &[axis], 1).start().err().map(|error| error.status);
    let between_integers = Axis { integer: true, ..Axis::new(0.2, 0.8) };
    for axis in [Axis::new(2.0, 1.0), Axis::new(f64::INFINITY, f64::INFINITY), between_integers] {
        assert_eq!(refusal(axis), Some(Status::CrossedBounds));
    }
    for axis in [Axis::new(f64::NAN, 1.0), Axis { log10: true, ..Axis::new(0.0, 1.0) }] {
        assert_eq!(refusal(axis), Some(Status::BadValue));
    }
    let setup = Setup::new((Solver::Particleswarm, SearchMethod::Pso), &[Axis::new(0.0, 1.0)], 1);
    let mut machine = setup.with(|o| (o.search.size, o.limits.iterations) = (Some(2), 0)).start().unwrap();
    let (asked, none) = (machine.ask().to_vec(), Nonlinear::default());
    assert_eq!(machine.tell(&[1.0], none).unwrap_err().status, Status::WrongCount);
    let undeclared = Nonlinear { inequalities: &[0.0; 2], ..none };
    assert_eq!(machine.tell(&[1.0, 2.0], undeclared).unwrap_err().status, Status::BadObjective);
    assert_eq!(machine.ask(), asked);
    machine.tell(&[1.0, 2.0], none).unwrap();
    assert_eq!(machine.tell(&[1.0, 2.0], none).unwrap_err().status, Status::CallOrder);
}

#[test]
fn an_option_that_would_do_nothing_or_mislead_is_refused() {
    type Change = fn(&mut OptimizerOptions);
    let ring: Change = |options| {
        let swarm = &mut options.search.swarm;
        (swarm.neighborhood, swarm.min_neighbors_fraction) = (Some(Neighborhood::Ring), Some(0.5));
    };
    let cases: [(SearchMethod, Change, &str); 6] = [
        (SearchMethod::Sqp, |options| options.search.size = Some(9), "SwarmSize"),
        (SearchMethod::Pso, ring, "MinNeighborsFraction"),
        (SearchMethod::De, |options| options.is_span_given = true, "InitialSpan"),
        (SearchMethod::De, |options| options.checkpoint_interval = 0.0, "CheckpointInterval"),
        (SearchMethod::De, |options| options.search.rescore = 1.0, "Rescore"),
        (SearchMethod::De, |o| (o.search.noisy, o.limits.objective) = (true, 0.0), "ObjectiveLimit"),
    ];
    for (method, change, name) in cases {
        let error = Setup::minimize(method, &[Axis::new(0.0, 1.0)], 1).with(change).start().err().unwrap();
        assert!(error.status == Status::UnsupportedOption && error.message.contains(name), "{}", error.message);
    }
    assert!(
        Setup::new((Solver::Particleswarm, SearchMethod::Pso), &[Axis::new(0.0, 1.0)], 1).with(ring).start().is_ok()
    );
}

fn any_size() -> impl Strategy<Value = f64> {
    use prop::num::f64::{NEGATIVE, NORMAL, POSITIVE, SUBNORMAL, ZERO};
    let extremes = [f64::MAX, f64::MIN, 5e-324];
    prop_oneof![POSITIVE | NEGATIVE | NORMAL | SUBNORMAL | ZERO, -3.0..3.0, prop::sample::select(extremes.to_vec())]
}

fn any_axis() -> impl Strategy<Value = Axis> {
    (any_size(), any_size(), 0..6, any::<bool>(), 0..4).prop_map(|(a, b, shape, log10, kind)| {
        let (low, high) = (a.min(b), a.max(b));
        let (lower, upper) = match shape {
            0 => (low, f64::INFINITY),
            1 => (f64::NEG_INFINITY, high),
            2 => (low, low.next_up().min(f64::MAX)),
            _ => (low, high),
        };
        Axis { log10: log10 && lower > 0.0, integer: kind == 0 && lower.ceil() <= upper, ..Axis::new(lower, upper) }
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn only_finite_points_within_the_bounds_are_asked_for(
        axes in prop::collection::vec(any_axis(), 1..5),
        weights in prop::collection::vec(any_size(), 4),
        (kind, variant, size, seed, twist) in (0..9usize, 0..3usize, prop::option::of(4..9u64), any::<u64>(), 0..4),
    ) {
        let kind = every_kind().nth(kind).unwrap();
        let setup = Setup::new(kind, &axes, seed).with(|options| {
            let search = &mut options.search;
            (search.swarm.self_weight, search.swarm.social_weight) = (Some(weights[0]), Some(weights[1]));
            (search.swarm.variant, search.swarm.inertia) = (Variant::VARIANTS[variant], Some([weights[2], weights[3]]));
            if twist == 2 {
                search.initial_points = weights[..axes.len()].into();
            }
            let size = size.filter(|_| !kind.1.is_local());
            (search.size, search.noisy, options.limits.evaluations) = (size, twist == 0 && !kind.1.is_local(), 300);
            if twist == 1 {
                let coefficients = weights[..axes.len()].into();
                search.linear = vec![LinearConstraint { coefficients, limit: weights[3], is_equality: seed % 2 == 0 }];
            }
        });
        if setup.start().is_err_and(|error| twist == 1 && error.status == Status::CrossedBounds) {
            return Ok(());
        }
        let found = setup.run(|point| {
            for (x, axis) in point.iter().zip(&axes) {
                let is_within = x.is_finite() && (axis.lower..=axis.upper).contains(x);
                assert!(is_within && (!axis.integer || x.fract() == 0.0), "{point:?}");
            }
            if seed % 3 == 0 { point[0].sin() } else { point.iter().sum() }
        });
        prop_assert!(found.evaluations() <= 300);
    }
}
