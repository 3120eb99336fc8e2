use super::*;
use crate::optimize::constraints::ConstraintValues;
use crate::optimize::score::{Order, Score};
use crate::optimize::{Axis, SearchMethod, SearchSettings, SwarmOptions};

/// A swarm on a line from 0 to 1, whose coordinate is then the parameter itself.
struct Bench {
    space: SearchSpace,
    settings: SearchSettings,
}

impl Bench {
    fn new(swarm: SwarmOptions) -> Self {
        let space = SearchSpace::new(&[Axis::new(0.0, 1.0)], |_| String::new()).unwrap();
        Self { space, settings: SearchSettings { swarm, ..SearchSettings::new(SearchMethod::Pso) } }
    }

    fn context(&self, iteration: u64) -> Context<'_> {
        let (random, order) = (Random::new(4, iteration), Order { allowance: 0.0 });
        Context { space: &self.space, settings: &self.settings, random, order, progress: 0.0 }
    }

    fn tell(&self, swarm: &mut Swarm, points: &[f64], costs: impl IntoIterator<Item = f64>) {
        let scores: Vec<Score> = costs.into_iter().map(|cost| Score::new(cost, 0.0)).collect();
        swarm.learn(&mut self.context(0), &Told { points, scores: &scores, constraints: &ConstraintValues::default() });
    }
}

/// A plain transcription of the published rule, drawing the same random numbers.
#[test]
fn each_move_follows_the_rule() {
    for neighborhood in [Neighborhood::Global, Neighborhood::Ring] {
        let bench = Bench::new(SwarmOptions {
            neighborhood: Some(neighborhood),
            velocity_limit: Some(0.05),
            inertia: Some([0.9, 0.5]),
            inertia_moves: Some(5),
            social_weight: Some(0.3),
            ..SwarmOptions::new(Variant::Constricted)
        });
        let (cost, mut positions) = (|x: &f64| (x - 0.5).abs(), vec![0.2, 0.7, 0.45, 0.8, 0.35]);
        let mut swarm = Swarm::start(&mut bench.context(0), 5, &mut positions);
        let (mut x, mut v, mut own, mut limited) = (positions.clone(), swarm.velocities.clone(), positions.clone(), 0);
        for (iteration, inertia) in (1..).zip([0.9, 0.8, 0.7, 0.6, 0.5, 0.5]) {
            bench.tell(&mut swarm, &positions, positions.iter().map(cost));
            swarm.propose(&mut bench.context(iteration), &mut positions);
            own = own.iter().zip(&x).map(|(own, x)| if cost(x) < cost(own) { *x } else { *own }).collect();
            let mut random = Random::new(4, iteration);
            for i in 0..5 {
                let sees = |j: &usize| neighborhood == Neighborhood::Global || [0, 1, 4].contains(&((5 + i - j) % 5));
                let best = (0..5).filter(sees).map(|j| own[j]).min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap();
                let mut words = [[0; 2]];
                random.fill_pairs(&mut words);
                let ([r1, r2], _rebound) = (words[0].map(uniform_of), random.uniform());
                let free = 0.729 * (inertia * v[i] + 2.05 * r1 * (own[i] - x[i]) + 0.3 * r2 * (best - x[i]));
                v[i] = free.clamp(-0.05, 0.05);
                limited += usize::from(v[i] != free);
                x[i] += v[i];
                assert!((positions[i] - x[i]).abs() < 1e-14);
            }
        }
        assert!((1..30).contains(&limited), "the limit should bind for some moves only");
    }
}

#[test]
fn the_neighbourhood_and_the_inertia_follow_success() {
    let bench = Bench::new(SwarmOptions::new(Variant::Adaptive));
    let mut positions = Vec::new();
    let (mut swarm, mut cost) = (Swarm::start(&mut bench.context(0), 13, &mut positions), 0.0);
    let mut after = |gains: &[bool]| {
        for &gain in gains {
            cost -= f64::from(gain);
            bench.tell(&mut swarm, &positions, [cost; 13]);
        }
        (swarm.neighbors, swarm.inertia)
    };
    assert_eq!(after(&[false]), (3, 1.1));
    assert_eq!(after(&[false; 2]), (9, 1.1));
    // Past 5 misses the inertia halves, and under 2 it doubles.
    assert_eq!(after(&[false; 3]), (13, 1.1));
    assert_eq!(after(&[false; 2]), (13, 0.275));
    assert_eq!(after(&[true; 5]), (3, 0.1375));
    assert_eq!(after(&[true]), (3, 0.275));
    assert_eq!(after(&[true; 3]), (3, 1.1));
}

#[test]
fn the_adaptive_swarm_stops_dead_on_a_bound() {
    let bench = Bench::new(SwarmOptions::new(Variant::Adaptive));
    let mut positions = vec![0.9; 2];
    let mut swarm = Swarm::start(&mut bench.context(0), 2, &mut positions);
    swarm.velocities = vec![0.5, -0.5];
    bench.tell(&mut swarm, &positions, [1.0; 2]);
    swarm.propose(&mut bench.context(1), &mut positions);
    assert_eq!((positions, swarm.velocities), (vec![1.0, 0.9 - 0.55], vec![0.0, -0.55]));
}

/// Of the ten pairs of five others, four hold the best, three the second as their best, and so on.
#[test]
fn a_guide_is_the_best_of_others_drawn_without_replacement() {
    const DRAWS: u64 = 20_000;
    let ranking = [5, 3, 0, 1, 4, 2];
    let mut counts = [0.0; 6];
    for seed in 0..DRAWS {
        counts[best_of_random_others(&ranking, 2, &mut Random::new(seed, 0))[3]] += 1.0;
    }
    for (particle, chance) in ranking.into_iter().zip([0.4, 0.0, 0.3, 0.2, 0.1, 0.0f64]) {
        let error = (chance * (1.0 - chance) / DRAWS as f64).sqrt();
        assert!((counts[particle] / DRAWS as f64 - chance).abs() <= 4.0 * error, "{counts:?}");
    }
}
