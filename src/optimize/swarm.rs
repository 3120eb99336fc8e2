//! The particle swarm of Eberhart and Shi (Proc. CEC 2000), with constriction and falling inertia.
//!
//! In the unit cube, with fresh uniform r1 and r2 for each component:
//!
//! ```text
//! v = constriction * (inertia * v + self_weight * r1 * (own best - x) + social_weight * r2 * (swarm's best - x))
//! ```

use super::SearchSpace;
use crate::error::{Result, Status, check_count, check_within, try_filled};
use crate::rng::Philox;

const MAX_SIZE: u64 = 1_000_000;
const MAX_ITERATIONS: u64 = 10_000_000;
/// Particles times parameters.
const MAX_VALUES: u64 = 1 << 26;

#[derive(Clone, Copy, Debug)]
pub struct SwarmSettings {
    pub size: u64,
    /// Times that the whole swarm is evaluated, the random start included.
    pub iterations: u64,
    pub constriction: f64,
    /// At the first move and at the last; linear in between.
    pub inertia: [f64; 2],
    pub self_weight: f64,
    pub social_weight: f64,
    /// As a share of each parameter's range.
    pub velocity_limit: f64,
}

impl Default for SwarmSettings {
    fn default() -> Self {
        Self {
            size: 40,
            iterations: 200,
            constriction: 0.729,
            inertia: [1.0, 0.6],
            self_weight: 2.05,
            social_weight: 2.05,
            velocity_limit: 0.5,
        }
    }
}

impl SwarmSettings {
    fn check(&self, parameters: usize) -> Result<()> {
        check_count(Status::BadValue, "SwarmSize", self.size, 1..=MAX_SIZE.min(MAX_VALUES / parameters as u64))?;
        check_count(Status::BadValue, "MaxIterations", self.iterations, 1..=MAX_ITERATIONS)?;
        check_within("Constriction", self.constriction, 0.0..=1.0)?;
        self.inertia.iter().try_for_each(|&inertia| check_within("Inertia", inertia, 0.0..=2.0))?;
        check_within("SelfAdjustmentWeight", self.self_weight, 0.0..=100.0)?;
        check_within("SocialAdjustmentWeight", self.social_weight, 0.0..=100.0)?;
        check_within("VelocityLimit", self.velocity_limit, 1e-12..=1.0)
    }
}

/// Ask for points, evaluate them, tell their costs, and repeat until `ask` gives nothing.
#[derive(Clone, Debug)]
pub struct Swarm {
    space: SearchSpace,
    settings: SwarmSettings,
    seed: u64,
    /// Those that have been told.
    iterations: u64,
    /// These three hold the free coordinates, particle after particle.
    positions: Vec<f64>,
    velocities: Vec<f64>,
    best_positions: Vec<f64>,
    best_costs: Vec<f64>,
    /// How many costs each of `best_costs` is the mean of.
    best_counts: Vec<u32>,
    /// `positions` as the user's parameters.
    points: Vec<f64>,
}

impl Swarm {
    pub fn new(space: SearchSpace, settings: SwarmSettings, seed: u64) -> Result<Self> {
        settings.check(space.axes().len())?;
        let size = settings.size as usize;
        let coordinates = || try_filled(0.0, size * space.dimensions());
        let (mut positions, mut velocities, mut best_positions) = (coordinates()?, coordinates()?, coordinates()?);
        let mut random = Philox::new(seed, 0, 0);
        positions.fill_with(|| random.uniform_double());
        velocities.fill_with(|| settings.velocity_limit * (2.0 * random.uniform_double() - 1.0));
        best_positions.copy_from_slice(&positions);
        let (best_costs, points) = (vec![f64::INFINITY; size], try_filled(0.0, size * space.axes().len())?);
        let mut swarm = Self {
            space,
            settings,
            seed,
            iterations: 0,
            positions,
            velocities,
            best_positions,
            best_costs,
            best_counts: vec![1; size],
            points,
        };
        swarm.decode_positions();
        Ok(swarm)
    }

    pub fn settings(&self) -> &SwarmSettings {
        &self.settings
    }

    pub fn space(&self) -> &SearchSpace {
        &self.space
    }

    pub fn iterations(&self) -> u64 {
        self.iterations
    }

    /// The points to evaluate, end to end, all finite and within the bounds. Asking changes nothing.
    pub fn ask(&self) -> Option<&[f64]> {
        (self.iterations < self.settings.iterations).then_some(&self.points)
    }

    /// Takes a cost for each point. NaN ranks last, with infinity.
    pub fn tell(&mut self, costs: &[f64]) -> Result<()> {
        if self.ask().is_none() {
            return Err(Status::CallOrder.error("The swarm has finished, so there is nothing to tell it."));
        }
        if costs.len() != self.best_costs.len() {
            return Err(Status::WrongCount.expected(
                "The number of costs",
                format!("{}, one for each particle", self.best_costs.len()),
                costs.len(),
            ));
        }
        for (particle, &cost) in costs.iter().enumerate() {
            // A particle that has had no cost yet has no place to return to.
            if cost < self.best_costs[particle] || self.best_costs[particle] == f64::INFINITY {
                let own = self.coordinates_of(particle);
                self.best_positions[own.clone()].copy_from_slice(&self.positions[own]);
                self.best_costs[particle] = self.best_costs[particle].min(cost);
                self.best_counts[particle] = 1;
            }
        }
        self.iterations += 1;
        if self.ask().is_some() {
            self.fly();
            self.decode_positions();
        }
        Ok(())
    }

    /// For a noisy objective: takes another cost of a particle's best point, and remembers their mean.
    /// A cost that is not finite makes the particle forget that point.
    pub fn revise(&mut self, particle: usize, cost: f64) {
        self.best_counts[particle] += 1;
        let (best, count) = (&mut self.best_costs[particle], f64::from(self.best_counts[particle]));
        let mean = *best + (cost - *best) / count;
        *best = if mean.is_finite() { mean } else { f64::INFINITY };
    }

    /// Infinite while no particle has a best point.
    pub fn best_cost(&self) -> f64 {
        self.leader().map_or(f64::INFINITY, |leader| self.best_costs[leader])
    }

    /// The particles that have a best point, best first.
    pub fn ranking(&self) -> Vec<usize> {
        let mut ranked: Vec<usize> = self.contenders().collect();
        ranked.sort_by(|&a, &b| self.best_costs[a].total_cmp(&self.best_costs[b]));
        ranked
    }

    pub fn best_point_of(&self, particle: usize) -> Vec<f64> {
        self.space.decode(&self.best_positions[self.coordinates_of(particle)]).collect()
    }

    pub fn best_point(&self) -> Option<Vec<f64>> {
        self.leader().map(|leader| self.best_point_of(leader))
    }

    fn contenders(&self) -> impl Iterator<Item = usize> {
        (0..self.best_costs.len()).filter(|&particle| self.best_costs[particle] < f64::INFINITY)
    }

    fn leader(&self) -> Option<usize> {
        self.contenders().min_by(|&a, &b| self.best_costs[a].total_cmp(&self.best_costs[b]))
    }

    fn coordinates_of(&self, particle: usize) -> std::ops::Range<usize> {
        let dimensions = self.positions.len() / self.best_costs.len();
        particle * dimensions..(particle + 1) * dimensions
    }

    fn fly(&mut self) {
        let mut random = Philox::new(self.seed, self.iterations, 0);
        let Some(leader) = self.leader() else {
            // Nothing to follow yet: look elsewhere.
            return self.positions.fill_with(|| random.uniform_double());
        };
        let SwarmSettings { constriction, inertia: [first, last], self_weight, social_weight, velocity_limit, .. } =
            self.settings;
        let progress = (self.iterations - 1) as f64 / (self.settings.iterations - 2).max(1) as f64;
        let inertia = first + (last - first) * progress;
        let goal = self.best_positions[self.coordinates_of(leader)].iter().cycle();
        for ((x, v), (own, goal)) in
            self.positions.iter_mut().zip(&mut self.velocities).zip(self.best_positions.iter().zip(goal))
        {
            let pull = self_weight * random.uniform_double() * (own - *x)
                + social_weight * random.uniform_double() * (goal - *x);
            *v = (constriction * (inertia * *v + pull)).clamp(-velocity_limit, velocity_limit);
            *x += *v;
            if !(0.0..=1.0).contains(x) {
                // It stops at the wall, so a best point on a bound is found, and rebounds, so that
                // the swarm cannot stick there for good.
                *x = x.clamp(0.0, 1.0);
                *v *= -0.5 * random.uniform_double();
            }
        }
    }

    fn decode_positions(&mut self) {
        let parameters = self.space.axes().len();
        for particle in 0..self.best_costs.len() {
            let values = self.space.decode(&self.positions[self.coordinates_of(particle)]);
            self.points[particle * parameters..].iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
        }
    }
}
