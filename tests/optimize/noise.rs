//! Objectives whose cost varies from call to call.

use swarmfit::rng::Philox;

use super::*;

fn noisy(method: SearchMethod, axes: &[Axis], seed: u64) -> Setup {
    Setup::minimize(method, axes, seed).with(|options| options.search.noisy = true)
}

#[test]
fn the_reported_cost_is_not_the_luckiest_draw() {
    const SEEDS: u64 = 20;
    for method in GLOBAL {
        let (mut errors, mut truths) = (Vec::new(), Vec::new());
        for seed in 0..SEEDS {
            let mut random = Philox::new(seed, 0, 0);
            let found = noisy(method, &[Axis::new(-3.0, 7.0); 3], seed).run(|x| sphere(x) + random.normal_double());
            let answer = found.answer();
            assert!(found.evaluations() <= 6000 && answer.standard_error < 0.1);
            errors.push((answer.score.cost - sphere(&answer.point)) / answer.standard_error);
            truths.push(sphere(&answer.point));
        }
        // In standard errors, the errors are standard normal.
        let (mean, square) = (errors.iter().sum::<f64>() / SEEDS as f64, sphere(&errors) / SEEDS as f64);
        let unit = (SEEDS as f64).sqrt().recip();
        assert!(mean.abs() < 4.0 * unit && (square - 1.0).abs() < 4.0 * 2f64.sqrt() * unit, "{method:?}: {errors:?}");
        assert!(truths.iter().sum::<f64>() / (SEEDS as f64) < 0.15, "{method:?}: {truths:?}");
    }
}

#[test]
fn a_point_that_mostly_fails_does_not_win_on_its_survivors() {
    for (method, seed) in GLOBAL.into_iter().flat_map(|method| (0..5).map(move |seed| (method, seed))) {
        let mut random = Philox::new(seed, 0, 0);
        let found = noisy(method, &[Axis::new(-1.0, 1.0); 2], seed).run(|x| match x[0] > 0.0 {
            true if random.uniform_double() < 0.9 => f64::NAN,
            true => -1.0,
            false => sphere(&[x[0] + 0.5, x[1]]) + 0.01 * random.normal_double(),
        });
        assert!(found.answer().point[0] <= 0.0, "{method:?}, {seed}: {:?}", found.answer());
    }
}
