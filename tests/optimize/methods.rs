//! Each method finds what it should, on each kind of parameter, and stops when it should.

use strum::VariantArray;
use swarmfit::optimize::{Crossover, Limits, Mutation, Selection, StartRange, Stop};

use super::*;

#[test]
fn every_kind_finds_a_shifted_minimum_with_either_shape_of_population() {
    for (kind, (dimensions, size)) in every_kind().flat_map(|kind| [(kind, (1, 30)), (kind, (3, 30)), (kind, (14, 12))])
    {
        let axes: Vec<Axis> =
            (0..dimensions).map(|i| Axis::new(10.0 * i as f64 - 1.0, 10.0 * i as f64 + 2.0)).collect();
        let bowl = |x: &[f64]| (0..).zip(x).map(|(i, x)| (x - 10.0 * f64::from(i)).powi(2)).sum();
        let found = Setup::new(kind, &axes, 1).with(|o| o.search.size = (!kind.1.is_local()).then_some(size)).run(bowl);
        let answer = found.answer();
        // A random point has 1 for each dimension.
        assert!(
            answer.score.cost < 0.01 * dimensions as f64 && answer.score.cost == bowl(&answer.point),
            "{kind:?}: {answer:?}"
        );
    }
}

#[test]
fn the_default_swarm_does_not_stall_while_it_flies_apart() {
    for (dimensions, seed) in [2, 5, 10].into_iter().flat_map(|dimensions| (0..20).map(move |seed| (dimensions, seed)))
    {
        let open = Axis { start: StartRange::Span(2000.0), ..Axis::new(f64::NEG_INFINITY, f64::INFINITY) };
        let found = Setup::new((Solver::Particleswarm, SearchMethod::Pso), &vec![open; dimensions], seed).run(sphere);
        assert!(found.answer().score.cost < 1e-4, "{dimensions}, {seed}: {:?}", found.answer());
    }
}

#[test]
fn curved_valleys_and_many_minima_are_solved_by_the_methods_that_claim_to() {
    use SearchMethod::*;
    for seed in 0..3 {
        for method in [Auto, Cmaes, De, Sqp] {
            let setup = Setup::minimize(method, &[Axis::new(-2.0, 3.0); 6], seed).with(|o| o.search.restarts = Some(9));
            assert_near(&setup.run(rosenbrock).answer().point, &[1.0; 6], 1e-4, (method, seed));
        }
        for method in [Auto, De, Ga] {
            let setup =
                Setup::minimize(method, &[Axis::new(-5.0, 5.0); 4], seed).with(|o| o.limits.evaluations = 30_000);
            assert_near(&setup.run(rastrigin).answer().point, &[1.0; 4], 1e-3, (method, seed));
        }
    }
}

/// Its axes are 1,000 to 1 and lie along no coordinate, so only a method that learns them gets far.
#[test]
fn a_slanting_ellipsoid_is_solved_by_the_methods_that_learn_its_shape() {
    let ellipsoid = |x: &[f64]| {
        let mirror = 2.0 * x.iter().map(|x| x - 1.0).sum::<f64>() / x.len() as f64;
        (0..).zip(x).map(|(i, x)| 1e6f64.powf(f64::from(i) / 5.0) * (x - 1.0 - mirror).powi(2)).sum()
    };
    for method in [SearchMethod::Pso, SearchMethod::Cmaes, SearchMethod::Sqp] {
        let found = Setup::minimize(method, &[Axis::new(-5.0, 5.0); 6], 1).run(ellipsoid);
        assert!(found.answer().score.cost < 1e-8, "{method:?}: {:?}", found.answer());
    }
}

#[test]
fn logarithmic_fixed_integer_and_open_parameters_mix() {
    let axes = [
        Axis { log10: true, ..Axis::new(1e-12, 1e3) },
        Axis::new(7.0, 7.0),
        Axis::new(2.0, 3.0),
        Axis { integer: true, ..Axis::new(-20.5, 20.5) },
        Axis::new(f64::NEG_INFINITY, f64::INFINITY),
        Axis { integer: true, log10: true, ..Axis::new(1.0, f64::INFINITY) },
    ];
    for method in GLOBAL.into_iter().chain([SearchMethod::Pattern]) {
        let found = Setup::minimize(method, &axes, 2).with(|options| options.limits.evaluations = 30_000).run(|x| {
            assert!(x[1] == 7.0 && x[3].fract() == 0.0 && x[3].abs() <= 20.0 && x[5].fract() == 0.0, "{x:?}");
            sphere(&[(x[0] / 3e-10).ln(), x[3] + 6.3, (x[4] - 40.0) / 10.0, 10.0 * (x[5] / 12.0).ln()]) + x[2]
        });
        let x = &found.answer().point;
        assert_near(&[x[0] / 3e-10, x[2], x[3], x[4] / 40.0, x[5]], &[1.0, 2.0, -6.0, 1.0, 12.0], 1e-3, method);
    }
}

#[test]
fn past_the_limit_of_full_matrices_the_methods_still_descend() {
    for method in GLOBAL {
        let setup = Setup::minimize(method, &[Axis::new(-1.0, 9.0); 400], 1).with(|o| o.limits.evaluations = 20_000);
        let found = setup.with(|options| options.search.size = Some(40)).run(sphere);
        // A random point has 9,700.
        assert!(found.answer().score.cost < 2000.0, "{method:?}: {:?}", found.answer().score);
    }
}

#[test]
fn every_operator_of_the_genetic_algorithm_works() {
    let base = Setup::new((Solver::Ga, SearchMethod::Ga), &[Axis::new(-3.0, 7.0); 3], 1);
    let selections = Selection::VARIANTS.iter().map(|&kind| base.clone().with(|o| o.search.genetic.selection = kind));
    let crossovers = Crossover::VARIANTS.iter().map(|&kind| base.clone().with(|o| o.search.genetic.crossover = kind));
    let mutations = Mutation::VARIANTS.iter().map(|&kind| base.clone().with(|o| o.search.genetic.mutation = kind));
    let all = selections.chain(crossovers.skip(1)).chain(mutations.skip(1));
    let mut costs: Vec<f64> = all.map(|setup| setup.run(sphere).answer().score.cost).collect();
    costs.sort_by(f64::total_cmp);
    assert!(costs.windows(2).all(|pair| pair[0] < pair[1] && pair[1] < 0.01), "{costs:?}");
}

#[test]
fn the_budget_is_exact_and_the_history_never_rises() {
    for (method, budget) in GLOBAL.into_iter().flat_map(|method| [1, 7, 1003].map(|budget| (method, budget))) {
        let setup = Setup::minimize(method, &[Axis::new(-5.0, 5.0); 3], 1);
        let (mut calls, mut lowest) = (0, f64::INFINITY);
        let found = setup.with(|o| (o.limits.evaluations, o.keeps_history) = (budget, true)).run(|x| {
            (calls, lowest) = (calls + 1, lowest.min(rastrigin(x)));
            rastrigin(x)
        });
        assert_eq!((calls, found.evaluations(), found.ending()), (budget, budget, Some(Stop::MaxEvaluations)));
        assert_eq!(found.answer().score.cost, lowest);
        assert!(found.history().windows(2).all(|pair| pair[1][0] > pair[0][0] && pair[1][1] <= pair[0][1]));
        assert!(budget < 1000 || found.history().len() as u64 == found.iteration() + 1);
    }
}

#[test]
fn initial_points_are_evaluated_first_to_the_bit() {
    for kind in every_kind() {
        let setup = Setup::new(kind, &[Axis::new(-3.3, 7.7), Axis::new(0.0, f64::INFINITY)], 1);
        let optimizer =
            setup.with(|options| options.search.initial_points = vec![0.1, 1e-9, 9.0, -1.0]).start().unwrap();
        assert_eq!(optimizer.ask()[..4], [0.1, 1e-9, 7.7, 0.0], "{kind:?}");
    }
}

/// The best cost is 0.001 / (1 + iteration), whatever the points.
#[test]
fn each_limit_stops_the_swarm_at_the_iteration_that_it_names() {
    let ending = |change: fn(&mut Limits)| {
        let setup = Setup::new((Solver::Particleswarm, SearchMethod::Pso), &[Axis::new(0.0, 1.0)], 1);
        let mut calls = 0;
        let found = setup.with(|options| change(&mut options.limits)).run(|_| {
            calls += 1;
            0.001 / f64::from(1 + (calls - 1) / 10)
        });
        assert_eq!(found.evaluations(), 10 * (found.iteration() + 1));
        (found.ending().unwrap(), found.iteration())
    };
    // 0.001 (1 / (n - 19) - 1 / (n + 1)) falls below 1e-6 at n = 151.
    assert_eq!(ending(|_| ()), (Stop::Stalled, 151));
    // Relative to the cost itself, the gain is 20 / (n - 19).
    assert_eq!(ending(|limits| limits.tolerance_floor = 0.0), (Stop::MaxIterations, 200));
    assert_eq!(
        ending(|limits| (limits.tolerance_floor, limits.function_tolerance) = (0.0, 0.21)),
        (Stop::Stalled, 115)
    );
    assert_eq!(ending(|limits| limits.function_tolerance = 1.0), (Stop::Stalled, 20));
    assert_eq!(ending(|limits| limits.iterations = 0), (Stop::MaxIterations, 0));
    assert_eq!(ending(|limits| limits.objective = 0.00011), (Stop::ObjectiveLimit, 9));
    assert_eq!(ending(|limits| limits.seconds = 0.0), (Stop::MaxTime, 0));
    assert_eq!(ending(|limits| limits.stall_seconds = 0.0), (Stop::MaxStallTime, 0));
}

#[test]
fn auto_gives_each_part_a_turn_before_a_stall_or_restarts_ends_it() {
    for seed in 0..3 {
        let setup = Setup::minimize(SearchMethod::Auto, &[Axis::new(-3.0, 7.0); 5], seed);
        let setup = setup.with(|options| options.limits.evaluations = 100_000);
        let once = setup.clone().with(|options| options.search.restarts = Some(0)).run(rastrigin);
        assert_eq!((once.ending(), once.runs()), (Some(Stop::Converged), 3));
        let stalled = setup.with(|options| options.limits.stall_iterations = 20).run(rastrigin);
        assert!(stalled.ending() == Some(Stop::Stalled) && stalled.runs() > 3);
        // One descent ends at about 40.
        assert!(once.answer().score.cost < 2.5 && stalled.answer().score.cost < 2.5, "{seed}");
    }
}

#[test]
fn the_trials_along_a_line_are_no_stall() {
    let setup = Setup::minimize(SearchMethod::Sqp, &[Axis::new(-50.0, 50.0); 2], 1);
    let found = setup.with(|o| (o.search.initial_points, o.limits.stall_iterations) = (vec![-1.2, 1.0], 3));
    assert_near(&found.run(rosenbrock).answer().point, &[1.0; 2], 1e-4, ());
}

#[test]
fn a_starting_range_with_equal_ends_starts_on_that_value_and_can_leave_it() {
    let start = StartRange::Between([30.0; 2]);
    let axes = [Axis::new(f64::NEG_INFINITY, f64::INFINITY), Axis::new(0.0, 40.0), Axis::new(0.0, 29.0)];
    let setup = Setup::new((Solver::Ga, SearchMethod::Ga), &axes.map(|axis| Axis { start, ..axis }), 1);
    assert_eq!(setup.start().unwrap().ask(), [30.0, 30.0, 29.0].repeat(50));
    assert_near(&setup.run(|x| x.iter().map(|x| (x - 25.0).powi(2)).sum()).answer().point, &[25.0; 3], 0.01, ());
}

#[test]
fn restarts_count_the_runs_after_the_first() {
    for method in [SearchMethod::Cmaes, SearchMethod::Pso, SearchMethod::De, SearchMethod::Sqp, SearchMethod::Pattern] {
        let setup = Setup::minimize(method, &[Axis::new(-5.0, 5.0); 2], 1).with(|o| o.limits.evaluations = 1_000_000);
        let found = setup.with(|options| options.search.restarts = Some(2)).run(|x| 1.0 + sphere(x));
        assert_eq!((found.ending(), found.runs()), (Some(Stop::Converged), 3), "{method:?}");
        assert_near(&found.answer().point, &[0.0; 2], 1e-5, method);
    }
}
