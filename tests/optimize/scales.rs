//! Parameters whose size is far from that of their bounds, or of the usual starting range.

use strum::VariantArray;
use swarmfit::optimize::StartRange;

use super::*;

const OPEN: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

fn from(method: SearchMethod, [lower, upper]: [f64; 2], start: &[f64], seed: u64) -> Setup {
    let setup = Setup::minimize(method, &vec![Axis::new(lower, upper); start.len()], seed);
    setup.with(|options| options.search.initial_points = start.into())
}

/// The squared error of a saturation curve, which is 0 at (3e4, 2e-7).
fn saturation(p: &[f64]) -> f64 {
    let concentrations = (0..15).map(|index| 10f64.powf(-8.0 + 3.0 * f64::from(index) / 14.0));
    concentrations.map(|c| (p[0] * c / (c + p[1]) - 3e4 * c / (c + 2e-7)).powi(2)).sum()
}

#[test]
fn an_initial_value_gives_its_parameter_a_size() {
    for (&method, seed) in SearchMethod::VARIANTS.iter().flat_map(|method| (0..3).map(move |s| (method, s))) {
        let found = from(method, [0.0, f64::INFINITY], &[1e4, 1e-6], seed).run(saturation);
        let p = &found.answer().point;
        assert_near(&[p[0] / 3e4, p[1] / 2e-7], &[1.0; 2], 5e-3, (method, seed));
    }
}

#[test]
fn a_minimum_far_outside_that_size_is_still_reached() {
    for (&method, start) in SearchMethod::VARIANTS.iter().flat_map(|m| [1e-3, 1e-6, 1e-30].map(|x| (m, x))) {
        let found = from(method, OPEN, &[start, 1.0], 1).run(|x| sphere(&[x[0] - 5.0, x[1] + 3.0]));
        assert_near(&found.answer().point, &[5.0, -3.0], 1e-2, (method, start));
    }
}

#[test]
fn auto_finds_a_tiny_value_within_wide_bounds() {
    for seed in 0..10 {
        let found = Setup::minimize(SearchMethod::Auto, &[Axis::new(0.0, 1e6), Axis::new(0.0, 1.0)], seed);
        let answer = found.run(saturation).answer().clone();
        assert!(answer.score.cost < 1e-6, "{seed}: {answer:?}");
    }
}

#[test]
fn huge_bounds_serve_as_infinite_ones_do() {
    use SearchMethod::*;
    for bound in [1e6, 1e12, 1e30, f64::MAX] {
        for method in [Auto, Sqp, Cmaes, De, Pso] {
            let found = from(method, [-bound, bound], &[-1.2, 1.0], 1).run(rosenbrock);
            assert_near(&found.answer().point, &[1.0; 2], 1e-2, (method, bound));
        }
        let found = Setup::minimize(Auto, &[Axis::new(-bound, bound); 4], 1).run(rosenbrock);
        assert_near(&found.answer().point, &[1.0; 4], 1e-3, bound);
    }
    for method in [Sqp, Pattern] {
        let found = Setup::minimize(method, &[Axis::new(-1e15, 1e15); 2], 1).run(|x| sphere(&[x[0] - 1.0, x[1] - 2.0]));
        assert_near(&found.answer().point, &[1.0, 2.0], 1e-5, method);
    }
}

#[test]
fn a_given_span_lies_around_the_initial_point_within_finite_bounds_too() {
    let mut setup = from(SearchMethod::De, [-5.0, 5.0], &[3.0], 1).with(|options| options.is_span_given = true);
    setup.problem.axes[0].start = StartRange::Span(0.2);
    let asked = setup.start().unwrap().ask().to_vec();
    assert_near(&asked, &[3.0; 12], 0.1, ());
}
