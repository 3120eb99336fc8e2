//! The particle swarm. `swarm_rule` has its formula.

use serde::{Deserialize, Serialize};

use super::principal_axes::PrincipalAxes;
use super::swarm_rule::{Inertia, Rule};
use super::{Context, Members, Neighborhood, Strategy, Told, Variant};
use crate::backend::cpu::with_best_instructions;
use crate::interrupt::check_interrupt;
use crate::optimize::random::{Random, uniform_of};
use crate::optimize::settings::MAX_DENSE_DIMENSIONS;
use crate::optimize::space::held_within;
use crate::optimize::{SearchSpace, StartRange};

/// The share of the rotating variant's moves that are along the principal axes. The others, along the coordinates, suit
/// parameters that act independently.
const ROTATED_SHARE: f64 = 0.9;
/// Best points with a smaller total variance have collapsed, and dividing by it could overflow.
const LEAST_VARIANCE: f64 = 1e-200;
/// The shape learns at a rate of 1 / dimensions, so it is decomposed only every dimensions / this many moves.
const DECOMPOSITIONS_A_RENEWAL: usize = 10;
/// Below the spacing of a uniform draw.
const NEGLIGIBLE_CHANCE: f64 = 1e-17;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Swarm {
    velocities: Vec<f64>,
    /// Each particle's best point.
    pub bests: Members,
    moves: u64,
    /// These three adapt. `misses` rises with each move that finds no better point, and falls with each that does.
    inertia: f64,
    neighbors: usize,
    misses: u64,
    /// Of the rotating variant.
    shape: Option<PrincipalAxes>,
}

impl Swarm {
    pub fn start(context: &mut Context, size: usize, batch: &mut Vec<f64>) -> Self {
        let (space, options) = (context.space, &context.settings.swarm);
        let rule = options.rule();
        context.scatter(batch, size);
        let top_speed = |coordinate: usize| match (options.variant, space.axis_of(coordinate).start) {
            (Variant::Adaptive, StartRange::Span(span)) => {
                (rule.velocity_limit.min(1.0) * space.span[coordinate]).min(span * space.unit(coordinate))
            }
            _ => rule.velocity_limit.min(0.5) * space.span[coordinate],
        };
        let speeds: Vec<f64> = (0..space.dimensions()).map(top_speed).collect();
        let velocity = |speed: &f64| {
            check_interrupt(4);
            speed * (2.0 * context.random.uniform() - 1.0)
        };
        let rotates = options.variant == Variant::Rotating && (2..=MAX_DENSE_DIMENSIONS).contains(&speeds.len());
        let (Inertia::Adaptive([a, b]) | Inertia::Linear([a, b])) = rule.inertia;
        Self {
            velocities: speeds.iter().cycle().take(batch.len()).map(velocity).collect(),
            bests: Members::default(),
            moves: 0,
            inertia: if a.abs() > b.abs() { a } else { b },
            neighbors: fewest_neighbors(&rule, size),
            misses: 0,
            shape: rotates.then(|| PrincipalAxes::new(&vec![(speeds.len() as f64).sqrt().recip(); speeds.len()], true)),
        }
    }

    fn adapt(&mut self, rule: &Rule, has_improved: bool) {
        let (size, fewest) = (self.bests.len(), fewest_neighbors(rule, self.bests.len()));
        (self.misses, self.neighbors) = match has_improved {
            true => (self.misses.saturating_sub(1), fewest),
            false => (self.misses + 1, (self.neighbors + fewest).min(size)),
        };
        // After a miss too. Above 1 the swarm flies apart, so it would wait in vain for a gain to slow it down.
        if let Inertia::Adaptive([a, b]) = rule.inertia {
            let factor = match self.misses {
                ..2 => 2.0,
                2..=5 => 1.0,
                _ => 0.5,
            };
            self.inertia = (factor * self.inertia).clamp(a.min(b), a.max(b));
        }
    }

    fn inertia_now(&self, context: &Context, rule: &Rule) -> f64 {
        let Inertia::Linear([first, last]) = rule.inertia else { return self.inertia };
        let moves = context.settings.swarm.inertia_moves.or(context.settings.moves);
        let progress = moves.map_or(context.progress, |moves| self.moves as f64 / (moves.max(2) - 1) as f64).min(1.0);
        if first == last { first } else { first * (1.0 - progress) + last * progress }
    }

    /// The particle whose best point each particle follows.
    fn guides(&self, context: &mut Context, neighborhood: Neighborhood) -> Vec<usize> {
        let (size, order, scores) = (self.bests.len(), context.order, &self.bests.scores);
        match neighborhood {
            Neighborhood::Adaptive if size > 1 => {
                best_of_random_others(&order.ranking(scores), self.neighbors, &mut context.random)
            }
            Neighborhood::Ring => {
                let around = |particle: usize| [particle, (particle + 1) % size, (particle + size - 1) % size];
                (0..size).map(around).map(|three| three[order.leader(&three.map(|index| scores[index]))]).collect()
            }
            _ => vec![order.leader(scores); size],
        }
    }

    /// Blends the shape of the best points, without its size, into what was learnt before.
    fn learn_shape(&mut self) {
        let Some(shape) = &mut self.shape else { return };
        let bests = &self.bests;
        let (centre, total) = (bests.centre(), bests.spread().iter().map(|spread| spread * spread).sum::<f64>());
        if total < LEAST_VARIANCE {
            return;
        }
        let rate = (centre.len() as f64).recip();
        shape.scale(1.0 - rate);
        for point in bests.points.chunks_exact(centre.len()) {
            let offset: Vec<f64> = point.iter().zip(&centre).map(|(x, centre)| x - centre).collect();
            shape.add(rate / (total * bests.len() as f64), &offset);
        }
        if self.moves.is_multiple_of(centre.len().div_ceil(DECOMPOSITIONS_A_RENEWAL) as u64) {
            shape.decompose();
        }
    }
}

impl Strategy for Swarm {
    fn learn(&mut self, context: &mut Context, told: &Told) {
        if self.bests.is_empty() {
            self.bests = Members::of(told);
            return;
        }
        let order = context.order;
        let (record, mut has_improved) = (self.bests.scores[order.leader(&self.bests.scores)], false);
        for (particle, (point, &score)) in told.points.chunks(context.space.dimensions()).zip(told.scores).enumerate() {
            // A particle that has only failed has no place to return to.
            let comparison = order.compare(score, self.bests.scores[particle]);
            if comparison.is_lt() || (comparison.is_eq() && score.has_failed()) {
                self.bests.replace(particle, point, score);
                has_improved |= order.prefers(score, record);
            }
        }
        self.adapt(&context.settings.swarm.rule(), has_improved);
    }

    fn propose(&mut self, context: &mut Context, positions: &mut Vec<f64>) {
        let (space, rule) = (context.space, context.settings.swarm.rule());
        self.learn_shape();
        let guides = self.guides(context, rule.neighborhood);
        let limit = |(span, (low, high)): (&f64, (&f64, &f64))| (rule.velocity_limit * span).min(2.0 * (high - low));
        let limits: Vec<f64> = space.span.iter().zip(space.low.iter().zip(&space.high)).map(limit).collect();
        let flight = Flight { space, rule, inertia: self.inertia_now(context, &rule), limits: &limits };

        let dimensions = space.dimensions();
        let (mut words, mut pull) = (vec![[0; 2]; dimensions], vec![0.0; dimensions]);
        let particles = positions.chunks_exact_mut(dimensions).zip(self.velocities.chunks_exact_mut(dimensions));
        with_best_instructions(
            #[inline(always)]
            || {
                for (particle, (position, velocity)) in particles.enumerate() {
                    let (own, guide) = (self.bests.point(particle), self.bests.point(guides[particle]));
                    check_interrupt(8 * dimensions);
                    context.random.fill_pairs(&mut words);
                    match &self.shape {
                        Some(shape) if context.random.chance(ROTATED_SHARE) => {
                            let [position, own, guide] = [&*position, own, guide].map(|point| shape.components(point));
                            flight.pull(&position, &own, &guide, &words, &mut pull);
                            pull = shape.combine(&pull);
                        }
                        _ => flight.pull(position, own, guide, &words, &mut pull),
                    }
                    flight.fly(position, velocity, &pull, rule.rebound * context.random.uniform());
                }
            },
        );
        self.moves += 1;
    }

    fn members(&mut self) -> &mut Members {
        &mut self.bests
    }
}

/// What all particles share in one move. Its loops have no branch, so that they vectorise.
struct Flight<'a> {
    space: &'a SearchSpace,
    rule: Rule,
    inertia: f64,
    /// On the speed. They are finite, whatever the weights.
    limits: &'a [f64],
}

impl Flight<'_> {
    #[inline(always)]
    fn pull(&self, position: &[f64], own: &[f64], guide: &[f64], words: &[[i32; 2]], pull: &mut [f64]) {
        let Rule { self_weight, social_weight, .. } = self.rule;
        for ((pull, x), ((own, guide), words)) in pull.iter_mut().zip(position).zip(own.iter().zip(guide).zip(words)) {
            *pull = self_weight * uniform_of(words[0]) * (own - x) + social_weight * uniform_of(words[1]) * (guide - x);
        }
    }

    /// A particle stops on a bound, so that a best point there is found. With a rebound it cannot stick there.
    #[inline(always)]
    fn fly(&self, position: &mut [f64], velocity: &mut [f64], pull: &[f64], rebound: f64) {
        let (constriction, inertia) = (self.rule.constriction, self.inertia);
        let walls = self.space.low.iter().zip(&self.space.high).zip(self.limits);
        for ((x, v), (pull, ((&low, &high), &limit))) in position.iter_mut().zip(velocity).zip(pull.iter().zip(walls)) {
            let speed = held_within(constriction * (inertia * *v + pull), -limit, limit);
            let free = *x + speed;
            *x = held_within(free, low, high);
            *v = speed * if *x == free { 1.0 } else { -rebound };
        }
    }
}

fn fewest_neighbors(rule: &Rule, size: usize) -> usize {
    ((rule.min_neighbors_fraction * size as f64) as usize).max(2)
}

/// For each particle, the best of `count` others drawn without replacement. Only that one's rank is drawn.
fn best_of_random_others(ranking: &[usize], count: usize, random: &mut Random) -> Vec<usize> {
    let others = ranking.len() - 1;
    let count = count.min(others);
    // The chance that none of the first few is drawn.
    let all_missed: Vec<f64> = (0..others - count)
        .scan(1.0, |chance, rank| {
            *chance *= 1.0 - count as f64 / (others - rank) as f64;
            Some(*chance).filter(|&chance| chance > NEGLIGIBLE_CHANCE)
        })
        .collect();
    let mut guides = vec![0; ranking.len()];
    for (own_rank, &particle) in ranking.iter().enumerate() {
        let drawn = random.uniform();
        let rank = all_missed.partition_point(|&chance| drawn < chance);
        guides[particle] = ranking[rank + usize::from(rank >= own_rank)];
    }
    guides
}

#[cfg(test)]
mod tests;
