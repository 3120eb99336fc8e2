//! Differential evolution that learns its two rates from a history of successes, with a population that shrinks:
//! L-SHADE of Tanabe and Fukunaga (Proc. CEC 2014).
//!
//! A mutant of x is x + F (leader - x + a - b), with a from the population and b from that or the archive. A coordinate
//! that leaves the bounds goes halfway from x to the bound.

use serde::{Deserialize, Serialize};

use super::{Context, Members, Strategy, Told};
use crate::interrupt::check_interrupt;
use crate::optimize::random::Random;

/// How many past means of successful rates are kept to draw from.
const HISTORY: usize = 6;
/// The share of the population, from the top, that trials head for.
const LEADING_SHARE: f64 = 0.11;
/// The width of the Cauchy and the normal distribution from which a trial's two rates are drawn.
const RATE_SPREAD: f64 = 0.1;
/// The archive's size over the population's. Former parents keep the differences varied as the population contracts.
const ARCHIVE_RATIO: f64 = 1.4;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Rates {
    /// Of the differences that make a trial.
    scale: f64,
    /// The chance that a coordinate is the trial's and not its parent's.
    crossover: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Evolution {
    pub population: Members,
    /// The population's size at the start of the run and at its end.
    sizes: [usize; 2],
    /// Parents that were replaced, end to end.
    archive: Vec<f64>,
    history: [Rates; HISTORY],
    next_entry: usize,
    /// Those of each trial under way.
    tried: Vec<Rates>,
}

impl Evolution {
    /// A low `crossover` suits parameters that act apart.
    pub fn start(context: &mut Context, sizes: [usize; 2], crossover: f64, batch: &mut Vec<f64>) -> Self {
        context.scatter(batch, sizes[0]);
        Self {
            population: Members::default(),
            sizes,
            archive: Vec::new(),
            history: [Rates { scale: 0.5, crossover }; HISTORY],
            next_entry: 0,
            tried: Vec::new(),
        }
    }

    fn draw_rates(&self, random: &mut Random) -> Rates {
        let Rates { scale, crossover } = self.history[random.below(HISTORY)];
        let scale = std::iter::repeat_with(|| scale + RATE_SPREAD * random.cauchy()).find(|&scale| scale > 0.0);
        Rates {
            scale: scale.unwrap_or(1.0).min(1.0),
            crossover: (crossover + RATE_SPREAD * random.normal()).clamp(0.0, 1.0),
        }
    }

    /// Lehmer means, weighted by each success's gain.
    fn remember(&mut self, successes: &[(Rates, f64)]) {
        let largest = successes.iter().map(|(_, gain)| *gain).fold(0.0, f64::max);
        let mean = |rate: fn(&Rates) -> f64| {
            let moment = |power| successes.iter().map(|(rates, gain)| gain / largest * rate(rates).powi(power)).sum();
            let (first, second): (f64, f64) = (moment(1), moment(2));
            if first > 0.0 { second / first } else { 0.0 }
        };
        if largest > 0.0 {
            self.history[self.next_entry] =
                Rates { scale: mean(|rates| rates.scale), crossover: mean(|rates| rates.crossover) };
            self.next_entry = (self.next_entry + 1) % HISTORY;
        }
    }

    fn shrink(&mut self, context: &mut Context) {
        let ([first, last], dimensions) = (self.sizes, context.space.dimensions());
        let size = first - ((first - last) as f64 * context.progress.min(1.0)) as usize;
        if size < self.population.len() {
            self.population = self.population.select(&context.order.ranking(&self.population.scores)[..size]);
        }
        while self.archive.len() > (ARCHIVE_RATIO * size as f64) as usize * dimensions {
            let (kept, leaving) =
                (self.archive.len() - dimensions, context.random.below(self.archive.len() / dimensions));
            self.archive.copy_within(kept.., leaving * dimensions);
            self.archive.truncate(kept);
        }
    }
}

impl Strategy for Evolution {
    fn learn(&mut self, context: &mut Context, told: &Told) {
        if self.population.is_empty() {
            self.population = Members::of(told);
            return;
        }
        let (order, mut successes) = (context.order, Vec::new());
        for (member, (trial, &score)) in told.points.chunks(context.space.dimensions()).zip(told.scores).enumerate() {
            let parent = self.population.scores[member];
            if order.prefers(score, parent) {
                self.archive.extend(self.population.point(member));
                let gain =
                    if order.admits(parent) { parent.cost - score.cost } else { parent.violation - score.violation };
                successes.push((self.tried[member], gain.clamp(0.0, f64::MAX)));
            }
            if !order.prefers(parent, score) {
                self.population.replace(member, trial, score);
            }
        }
        self.remember(&successes);
        self.shrink(context);
    }

    fn propose(&mut self, context: &mut Context, batch: &mut Vec<f64>) {
        let (space, random, population) = (context.space, &mut context.random, &self.population);
        let (size, dimensions) = (population.len(), space.dimensions());
        let ranking = context.order.ranking(&population.scores);
        let leaders = ((LEADING_SHARE * size as f64).round() as usize).max(2);
        self.tried = (0..size).map(|_| self.draw_rates(random)).collect();
        batch.clear();
        for (member, rates) in self.tried.iter().enumerate() {
            check_interrupt(8 * context.space.dimensions());
            let (parent, leader) = (population.point(member), population.point(ranking[random.below(leaders)]));
            let from = random.below_except(size, &[member]);
            let to = match random.below_except(size + self.archive.len() / dimensions, &[member, from]) {
                living if living < size => population.point(living),
                archived => &self.archive[(archived - size) * dimensions..],
            };
            let (from, forced) = (population.point(from), random.below(dimensions));
            batch.extend(parent.iter().enumerate().map(|(axis, &x)| {
                if axis != forced && !random.chance(rates.crossover) {
                    return x;
                }
                let free = x + rates.scale * (leader[axis] - x + from[axis] - to[axis]);
                let held = free.clamp(space.low[axis], space.high[axis]);
                if held == free { free } else { (held + x) / 2.0 }
            }));
        }
    }

    fn members(&mut self) -> &mut Members {
        &mut self.population
    }
}
