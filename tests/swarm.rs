//! The particle swarm on functions whose minimum is known.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use swarmfit::error::Status;
use swarmfit::optimize::{Axis, SearchSpace, Swarm, SwarmSettings};
use swarmfit::rng::Philox;

fn linear(lower: f64, upper: f64) -> Axis {
    Axis { lower, upper, log10: false }
}

fn swarm(axes: &[Axis], settings: SwarmSettings, seed: u64) -> Swarm {
    Swarm::new(SearchSpace::new(axes.into(), |index| index.to_string()).unwrap(), settings, seed).unwrap()
}

fn minimize(mut swarm: Swarm, mut objective: impl FnMut(&[f64]) -> f64) -> (Option<Vec<f64>>, f64) {
    while let Some(points) = swarm.ask() {
        let costs: Vec<f64> = points.chunks(swarm.space().axes().len()).map(&mut objective).collect();
        swarm.tell(&costs).unwrap();
    }
    (swarm.best_point(), swarm.best_cost())
}

fn sphere(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x).sum()
}

#[test]
fn constriction_and_falling_inertia_each_solve_the_30_dimensional_sphere() {
    let base = SwarmSettings { size: 30, iterations: 1500, ..SwarmSettings::default() };
    let constricted = SwarmSettings { inertia: [1.0; 2], ..base };
    let falling =
        SwarmSettings { constriction: 1.0, inertia: [0.9, 0.4], self_weight: 2.0, social_weight: 2.0, ..base };
    for (settings, seed) in
        [constricted, falling].into_iter().flat_map(|settings| (0..5).map(move |seed| (settings, seed)))
    {
        let (point, cost) = minimize(swarm(&[linear(-100.0, 100.0); 30], settings, seed), sphere);
        assert!(cost < 0.01 && cost == sphere(&point.unwrap()), "{settings:?}: {cost}");
    }
}

/// A plain transcription of the published rule, drawing the same random numbers.
#[test]
fn each_move_follows_the_rule() {
    let settings = SwarmSettings {
        size: 3,
        iterations: 6,
        velocity_limit: 0.02,
        inertia: [0.9, 0.4],
        social_weight: 0.3,
        ..SwarmSettings::default()
    };
    let (mut machine, cost) = (swarm(&[linear(0.0, 1.0)], settings, 4), |x: f64| (x - 0.5).abs());
    let mut random = Philox::new(4, 0, 0);
    let mut x = [0; 3].map(|_| random.uniform_double());
    let mut v = [0; 3].map(|_| 0.02 * (2.0 * random.uniform_double() - 1.0));
    let (mut own, mut limited) = (x, 0);
    for (iteration, inertia) in (1..).zip([0.9, 0.775, 0.65, 0.525, 0.4]) {
        machine.tell(&x.map(cost)).unwrap();
        own = std::array::from_fn(|i| if cost(x[i]) < cost(own[i]) { x[i] } else { own[i] });
        let best = own.into_iter().min_by(|a, b| cost(*a).total_cmp(&cost(*b))).unwrap();
        let mut random = Philox::new(4, iteration, 0);
        for i in 0..3 {
            let free = 0.729
                * (inertia * v[i]
                    + 2.05 * random.uniform_double() * (own[i] - x[i])
                    + 0.3 * random.uniform_double() * (best - x[i]));
            v[i] = free.clamp(-0.02, 0.02);
            limited += usize::from(v[i] != free);
            x[i] += v[i];
            assert!((machine.ask().unwrap()[i] - x[i]).abs() < 1e-14);
        }
    }
    assert!((1..15).contains(&limited), "the limit should bind for some moves only");
}

#[test]
fn a_log_scale_finds_a_tiny_value_and_a_bound_is_reached_exactly() {
    let axes = [Axis { lower: 1e-12, upper: 1e3, log10: true }, linear(7.0, 7.0), linear(2.0, 3.0)];
    let (point, _) = minimize(swarm(&axes, SwarmSettings::default(), 1), |x| (x[0] / 3e-10).ln().powi(2) + x[2]);
    let point = point.unwrap();
    assert!((point[0] / 3e-10 - 1.0).abs() < 1e-4 && point[1..] == [7.0, 2.0], "{point:?}");
}

#[test]
fn the_search_goes_on_through_costs_that_are_not_finite() {
    let settings = SwarmSettings { size: 4, iterations: 300, ..SwarmSettings::default() };
    let island = |x: &[f64]| {
        if (x[0] - 0.3).abs() < 0.01 { (x[0] - 0.3).abs() } else { [f64::NAN, f64::INFINITY][usize::from(x[0] > 0.5)] }
    };
    assert!(minimize(swarm(&[linear(0.0, 1.0)], settings, 1), island).1 < 1e-4);
    assert_eq!(minimize(swarm(&[linear(0.0, 1.0)], settings, 1), |_| f64::NAN), (None, f64::INFINITY));
}

#[test]
fn a_revised_best_is_a_mean_and_can_lose_the_lead() {
    let mut machine = swarm(&[linear(0.0, 1.0)], SwarmSettings { size: 3, ..SwarmSettings::default() }, 1);
    machine.tell(&[1.0, 3.0, 9.0]).unwrap();
    machine.revise(0, 4.0);
    assert_eq!((machine.ranking(), machine.best_cost()), (vec![0, 1, 2], 2.5));
    machine.revise(0, 7.0);
    assert_eq!((machine.ranking(), machine.best_cost()), (vec![1, 0, 2], 3.0));
    machine.revise(1, f64::NAN);
    assert_eq!((machine.ranking(), machine.best_cost()), (vec![0, 2], 4.0));
}

#[test]
fn a_seed_repeats_a_run() {
    let run = |seed| {
        minimize(
            swarm(&[linear(-1.0, 2.0); 3], SwarmSettings { iterations: 20, ..SwarmSettings::default() }, seed),
            sphere,
        )
    };
    assert_eq!(run(1), run(1));
    assert_ne!(run(1), run(2));
}

#[test]
fn misuse_is_refused() {
    let refusal = |axis| SearchSpace::new(vec![axis], |_| "x".into()).unwrap_err().status;
    assert_eq!(refusal(linear(2.0, 1.0)), Status::CrossedBounds);
    for axis in [linear(f64::NAN, 1.0), linear(0.0, f64::INFINITY), Axis { lower: 0.0, upper: 1.0, log10: true }] {
        assert_eq!(refusal(axis), Status::BadValue);
    }
    let mut machine =
        swarm(&[linear(0.0, 1.0)], SwarmSettings { size: 2, iterations: 1, ..SwarmSettings::default() }, 1);
    assert_eq!(machine.tell(&[1.0]).unwrap_err().status, Status::WrongCount);
    machine.tell(&[1.0, 2.0]).unwrap();
    assert_eq!(machine.tell(&[1.0, 2.0]).unwrap_err().status, Status::CallOrder);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn only_points_within_the_bounds_are_asked_for(
        ends in prop::collection::vec((prop::num::f64::NORMAL | prop::num::f64::ZERO, prop::num::f64::NORMAL, any::<bool>()), 1..6),
        (size, weight, inertia, seed) in (1..8u64, 0.0..100.0, 0.0..2.0, any::<u64>()),
    ) {
        let axes: Vec<Axis> = ends.iter().map(|&(a, b, log)| Axis { lower: a.min(b), upper: a.max(b), log10: log && a.min(b) > 0.0 }).collect();
        let settings = SwarmSettings { size, iterations: 20, inertia: [inertia; 2], social_weight: weight, ..SwarmSettings::default() };
        minimize(swarm(&axes, settings, seed), |point| {
            assert!(point.iter().zip(&axes).all(|(x, axis)| (axis.lower..=axis.upper).contains(x)), "{point:?}");
            point[0].sin()
        });
    }
}
