//! Constraints between parameters, on problems that are solved by hand or in the literature.

use swarmfit::error::Status;
use swarmfit::optimize::{LinearConstraint, Stop};

use super::*;

fn row(coefficients: &[f64], limit: f64, is_equality: bool) -> LinearConstraint {
    LinearConstraint { coefficients: coefficients.into(), limit, is_equality }
}

fn constrained_kinds() -> impl Iterator<Item = (Solver, SearchMethod)> {
    let methods = GLOBAL.into_iter().chain([SearchMethod::Sqp]);
    methods.map(|method| (Solver::Minimize, method)).chain([(Solver::Ga, SearchMethod::Ga)])
}

/// The function gives the cost, the inequalities and the equalities.
fn run_constrained(mut setup: Setup, problem: impl Fn(&[f64]) -> (f64, Vec<f64>, Vec<f64>)) -> Optimizer {
    setup.problem.has_nonlinear_constraints = true;
    let mut optimizer = setup.start().unwrap();
    while !optimizer.ask().is_empty() {
        let (mut costs, mut inequalities, mut equalities) = (Vec::new(), Vec::new(), Vec::new());
        for (cost, c, ceq) in optimizer.ask().chunks(setup.problem.axes.len()).map(&problem) {
            costs.push(cost);
            inequalities.extend(c);
            equalities.extend(ceq);
        }
        optimizer.tell(&costs, Nonlinear { inequalities: &inequalities, equalities: &equalities }).unwrap();
    }
    assert!(optimizer.evaluations() <= setup.options.limits.evaluations);
    optimizer
}

#[test]
fn every_point_meets_the_linear_constraints() {
    let axes = [Axis::new(0.0, 10.0), Axis { log10: true, ..Axis::new(1e-3, 1e3) }, Axis::new(-1e3, f64::INFINITY)];
    let rows = [row(&[1.0, 1.0, 1.0], 6.0, true), row(&[-1.0, 1.0, 0.0], -3.0, false)];
    for kind in constrained_kinds() {
        // Finite differences step across.
        let slack = if matches!(kind.1, SearchMethod::Auto | SearchMethod::Sqp) { 1e-3 } else { 1e-9 };
        let found = Setup::new(kind, &axes, 1).with(|options| options.search.linear = rows.to_vec()).run(|x| {
            assert!((x[0] + x[1] + x[2] - 6.0).abs() < slack && x[1] - x[0] < slack - 3.0, "{kind:?}: {x:?}");
            sphere(x)
        });
        assert_near(&found.answer().point, &[3.5, 0.5, 2.0], 2e-3, kind);
    }
}

#[test]
fn integers_and_linear_constraints_together() {
    let whole = Axis { integer: true, ..Axis::new(0.0, 20.0) };
    let rows =
        [row(&[6.0, 4.0, 0.0], 24.0, false), row(&[1.0, 2.0, 0.0], 6.0, false), row(&[1.0, 1.0, 1.0], 4.5, true)];
    for kind in constrained_kinds().filter(|kind| !kind.1.is_local()) {
        let setup =
            Setup::new(kind, &[whole, whole, Axis::new(-9.0, 9.0)], 1).with(|o| o.search.linear = rows.to_vec());
        // Without the integers the best point is (3, 1.5), and rounding it gives no better than 19.
        assert_near(&setup.run(|x| -5.0 * x[0] - 4.0 * x[1]).answer().point, &[4.0, 0.0, 0.5], 1e-5, kind);
    }
}

#[test]
fn rows_that_conflict_by_less_than_the_tolerance_are_met_within_it() {
    let thirds = |third| vec![row(&[1.0, 1.0], third, true), row(&[3.0, 3.0], 1.0, true)];
    for (kind, seed) in constrained_kinds().flat_map(|kind| (1..=5).map(move |seed| (kind, seed))) {
        let setup = Setup::new(kind, &[Axis::new(0.0, 1.0); 2], seed);
        let found = setup.clone().with(|options| options.search.linear = thirds(0.333_333_333)).run(sphere);
        assert_near(&found.answer().point, &[1.0 / 6.0; 2], 1e-3, kind);
        assert!(found.warning().is_none(), "{kind:?}");
        let refusal = setup.with(|options| options.search.linear = thirds(0.33)).start();
        assert_eq!(refusal.err().unwrap().status, Status::CrossedBounds);
    }
}

/// Three sources of 0.3333 supply two sinks of 0.5. The first two are cheap for one sink each.
#[test]
fn a_rounded_transport_problem_is_repaired_to_within_the_tolerance() {
    let sum = |takes: &dyn Fn(usize) -> bool, limit| row(&[0, 1, 2, 3, 4, 5].map(|i| f64::from(takes(i))), limit, true);
    let sources = (0..3).map(|source| sum(&|i| i / 2 == source, 0.3333));
    let rows: Vec<_> = sources.chain((0..2).map(|sink| sum(&|i| i % 2 == sink, 0.5))).collect();
    let setup = Setup::new((Solver::Ga, SearchMethod::Ga), &[Axis::new(0.0, 1.0); 6], 1);
    let found = setup.with(|options| options.search.linear = rows).run(|x| {
        assert_near(&[x[0] + x[1], x[0] + x[2] + x[4]], &[0.3333, 0.5], 1e-3, x);
        x[1] + x[2]
    });
    assert_near(&found.answer().point, &[1.0 / 3.0, 0.0, 0.0, 1.0 / 3.0, 1.0 / 6.0, 1.0 / 6.0], 1e-3, ());
}

/// With each bound as a row of its own, a generation of this size takes many minutes.
#[test]
fn a_thousand_shares_are_brought_to_a_sum_of_one() {
    let setup = Setup::new((Solver::Ga, SearchMethod::Ga), &[Axis::new(0.0, 1.0); 1000], 1);
    let started = std::time::Instant::now();
    setup.with(|o| (o.search.linear, o.limits.iterations) = (vec![row(&[1.0; 1000], 1.0, true)], 2)).run(|x| {
        assert_near(&[x.iter().sum()], &[1.0], 1e-12, ());
        assert!(started.elapsed().as_secs() < 30);
        sphere(x)
    });
}

/// Problem 71 of Hock and Schittkowski.
#[test]
fn a_nonlinear_equality_and_inequality_are_met_at_the_published_optimum() {
    for (kind, seed) in constrained_kinds().flat_map(|kind| [(kind, 1), (kind, 2)]) {
        let setup = Setup::new(kind, &[Axis::new(1.0, 5.0); 4], seed).with(|options| {
            options.search.restarts = options.search.restarts.map(|restarts| restarts.max(5));
        });
        let tolerance = setup.options.search.constraint_tolerance;
        let found = run_constrained(setup, |x| {
            let cost = x[0] * x[3] * (x[0] + x[1] + x[2]) + x[2];
            (cost, vec![25.0 - x.iter().product::<f64>()], vec![sphere(x) - 40.0])
        });
        let x = &found.answer().point;
        assert!((sphere(x) - 40.0).abs() <= tolerance && x.iter().product::<f64>() >= 25.0 - tolerance, "{kind:?}");
        assert_near(&[found.answer().score.cost], &[17.014_017], 3.0 * tolerance, (kind, seed));
    }
}

/// Problem g06 of the CEC 2006 set, whose feasible crescent is under a ten-thousandth of the box.
#[test]
fn a_start_without_a_feasible_point_leads_to_one() {
    for kind in constrained_kinds() {
        let found = run_constrained(Setup::new(kind, &[Axis::new(13.0, 100.0), Axis::new(0.0, 100.0)], 1), |x| {
            let c = vec![100.0 - sphere(&[x[0] - 5.0, x[1] - 5.0]), sphere(&[x[0] - 6.0, x[1] - 5.0]) - 82.81];
            ((x[0] - 10.0).powi(3) + (x[1] - 20.0).powi(3), c, vec![])
        });
        assert_near(&found.answer().point, &[14.095, 0.842_96], 5e-3, kind);
    }
}

#[test]
fn constraints_that_cannot_be_met_are_reported() {
    for kind in constrained_kinds() {
        let setup = Setup::new(kind, &[Axis::new(-2.0, 2.0); 2], 1);
        let found = run_constrained(setup.clone(), |x| (x[0], vec![], vec![1.0 + sphere(x)]));
        assert!(found.ending() == Some(Stop::Infeasible) && found.warning().is_some(), "{kind:?}");
        assert_near(&[found.answer().score.violation], &[1.0], 0.05, kind);

        let refusal = setup.with(|options| options.search.linear = vec![row(&[1.0, 1.0], -5.0, false)]).start();
        assert_eq!(refusal.err().unwrap().status, Status::CrossedBounds);
    }
}
