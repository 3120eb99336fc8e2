//! One run's particles, which stand for the prior times a power of the likelihood.
//!
//! They move by Metropolis-Hastings steps of three kinds: within a component of a mixture that follows them, to a fresh
//! draw from that mixture, which lets them change modes, and by the difference of two others (ter Braak, Stat. Comput.
//! 16, 2006). Where those are slow and there is an emulator, Hamiltonian steps join them.

use futures_lite::future::yield_now;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::emulation::Guide;
use super::hamiltonian::{Dynamics, steps_for};
use super::mixture::{MOST_COMPONENTS, Mixture};
use super::modes::untangled;
use super::source::Source;
use super::space::{Random, fresh_random};
use super::weights::{at_random, correlation, from_logarithms, moments, quantile, resampled};
use crate::error::{Result, Status};

/// The share of the steps by differences. They are from the second to 1 times as long as the difference.
const BY_DIFFERENCES: (f64, f64) = (0.15, 0.01);
/// The least and the most share of fresh draws. Between them it is their rate of success, times the third.
const FRESH: [f64; 3] = [0.05, 0.7, 2.0];
/// The rate of success that steps within a component aim at.
const ACCEPTANCE: f64 = 0.3;
/// The share of the steps that stretch the distance from the densest particle, and the noise with it, where that is
/// unknown. The logarithm of their factor is up to the second.
const BY_STRETCHING: (f64, f64) = (0.25, 1.0);
/// In standard errors.
const DRIFT: f64 = 4.0;
/// A few particles in a far mode would decide a correlation alone. So this share on each side counts as no further out than
/// the rest: while they mix, and for the verdict, where it is what a 95% interval leaves out.
const OUTERMOST: [f64; 2] = [0.01, 0.025];
const FEWEST_SWEEPS: usize = 3;
/// Hamiltonian steps begin after so many sweeps.
const BEFORE_LEAPING: usize = 3;
/// So many of their leapfrog steps count as a sweep.
const LEAPS_A_SWEEP: usize = 3;
const FIRST_LEAP: f64 = 0.4;
const LEAP_ACCEPTANCE: f64 = 0.7;
/// The mixture is fitted anew after so many sweeps.
const SWEEPS_A_FIT: usize = 60;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Particle {
    pub point: Vec<f64>,
    pub ln_prior: f64,
    pub ln_likelihood: f64,
}

impl Particle {
    pub fn ln_density(&self, power: f64) -> f64 {
        self.ln_prior + power * self.ln_likelihood
    }

    pub async fn all_at(source: Source<'_>, points: Vec<Vec<f64>>) -> Result<Vec<Self>> {
        let densities = source.densities(&points.iter().map(Vec::as_slice).collect::<Vec<_>>()).await?;
        let each = points.into_iter().zip(densities);
        Ok(each.map(|(point, [ln_prior, ln_likelihood])| Self { point, ln_prior, ln_likelihood }).collect())
    }
}

#[derive(Clone, Copy)]
enum Move {
    Within { half: usize, lane: usize },
    Fresh,
    Other,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Population {
    pub particles: Vec<Particle>,
    /// Each moves one half of the particles, and is fitted to the other half. Fitted to those that it moves, it would
    /// empty the tails. Relatives lie side by side, and so in the same half.
    pub mixtures: [Mixture; 2],
    fresh_share: f64,
    /// Of the Hamiltonian steps, in standard deviations.
    leap: f64,
}

/// As `Population::propose`. The smaller an unknown noise is, the nearer the rest must lie to the best fit. `sizes` are the
/// coordinates of its logarithms.
fn stretched(point: &[f64], pivot: &[f64], sizes: &[usize], random: &mut Random) -> (Vec<f64>, Move, f64) {
    let ln_factor = BY_STRETCHING.1 * random.random_range(-1.0..1.0) * random.random::<f64>();
    let each = point.iter().zip(pivot).enumerate();
    let moved = each.map(
        |(at, (own, pivot))| {
            if sizes.contains(&at) { own + ln_factor } else { pivot + (own - pivot) * ln_factor.exp() }
        },
    );
    (moved.collect(), Move::Other, ln_factor * (point.len() - sizes.len()) as f64)
}

impl Population {
    pub fn new(source: Source<'_>, particles: Vec<Particle>) -> Result<Self> {
        let points = Vec::from_iter(particles.iter().map(|one| (&one.point[..], 1.0)));
        let mixture = Mixture::fitted(source.context, &points, None)?.ok_or_else(|| {
            Status::BadValue.error(
                "Hardly any parameter set from the prior has a likelihood. Simulate one to see why it fails, and check \
                 the bounds, also those of Scale and Offset.",
            )
        })?;
        Ok(Self { particles, mixtures: [mixture.clone(), mixture], fresh_share: FRESH[1], leap: FIRST_LEAP })
    }

    pub fn mixture(&self) -> &Mixture {
        &self.mixtures[0]
    }

    fn half_of(&self, particle: usize) -> usize {
        usize::from(2 * particle >= self.particles.len())
    }

    pub fn refit(&mut self, source: Source<'_>, weights: impl Iterator<Item = f64>) -> Result<()> {
        let points = self.particles.iter().map(|one| &one.point[..]).zip(weights).filter(|(_, weight)| *weight > 0.0);
        let points = Vec::from_iter(points);
        // Where the halves will part after they have been drawn by these weights.
        let mut left = points.iter().map(|point| point.1).sum::<f64>() / 2.0;
        let is_before = |point: &&(&[f64], f64)| {
            left -= point.1;
            left >= 0.0
        };
        let middle = points.iter().take_while(is_before).count();
        for (mixture, others) in self.mixtures.iter_mut().zip([&points[middle..], &points[..middle]]) {
            let start = untangled(source.context, mixture, others)?.unwrap_or_else(|| mixture.clone());
            Mixture::fitted(source.context, others, Some(start))?.into_iter().for_each(|new| *mixture = new);
        }
        Ok(())
    }

    /// Draws so many particles by these weights.
    pub fn resample(&mut self, source: Source<'_>, ln_weights: Vec<f64>, count: usize) -> Result<()> {
        let weights = from_logarithms(ln_weights);
        self.refit(source, weights.iter().copied())?;
        let places = resampled(&weights, count, &mut fresh_random(source.context));
        self.particles = places.into_iter().map(|place| self.particles[place].clone()).collect();
        Ok(())
    }

    /// A new point, its kind, and the logarithm of the factor that makes up for the proposal's own preference.
    fn propose(&self, half: usize, point: &[f64], random: &mut Random) -> (Vec<f64>, Move, f64) {
        let (mixture, choice) = (&self.mixtures[half], random.random::<f64>());
        if choice < BY_DIFFERENCES.0 {
            let [from, to] = [(); 2].map(|()| &self.particles[random.random_range(0..self.particles.len())].point);
            let length = BY_DIFFERENCES.1.powf(random.random());
            let moved = point.iter().zip(from).zip(to).map(|((at, from), to)| at + length * (to - from));
            return (moved.collect(), Move::Other, 0.0);
        }
        let here = mixture.membership(point);
        let (moved, kind) = if choice < BY_DIFFERENCES.0 + self.fresh_share {
            (mixture.draw(random), Move::Fresh)
        } else {
            let lane = here.draw_component(random);
            let step = (mixture.components[lane].step * 4f64.powf(random.random::<f64>() - 0.5)).min(1.0);
            (mixture.step((point, &here), lane, step, random), Move::Within { half, lane })
        };
        let ln_factor = here.ln_density - mixture.membership(&moved).ln_density;
        (moved, kind, ln_factor)
    }

    /// One step of each particle.
    async fn sweep(&mut self, source: Source<'_>, power: f64) -> Result<()> {
        let (sizes, densest) = (
            source.likelihood.deviations(),
            self.particles.iter().max_by(|a, b| a.ln_likelihood.total_cmp(&b.ln_likelihood)),
        );
        let pivot = &densest.expect("there are particles").point;
        let proposals =
            at_random(source.context, &Vec::from_iter(self.particles.iter().enumerate()), |&(at, one), random| {
                let (point, kind, ln_factor) = match !sizes.is_empty() && random.random_bool(BY_STRETCHING.0) {
                    true => stretched(&one.point, pivot, &sizes, random),
                    false => self.propose(self.half_of(at), &one.point, random),
                };
                (point, kind, one.ln_density(power) - ln_factor + random.random::<f64>().ln())
            })?;
        let densities = source.densities(&proposals.iter().map(|one| &one.0[..]).collect::<Vec<_>>()).await?;
        // Successes and attempts: for each component, and for fresh draws.
        let (mut within, mut fresh, mut other) = ([[[0.0; 2]; MOST_COMPONENTS]; 2], [0.0; 2], [0.0; 2]);
        for ((old, (point, kind, to_beat)), [ln_prior, ln_likelihood]) in
            self.particles.iter_mut().zip(proposals).zip(densities)
        {
            let (new, [successes, attempts]) = (
                Particle { point, ln_prior, ln_likelihood },
                match kind {
                    Move::Within { half, lane } => &mut within[half][lane],
                    Move::Fresh => &mut fresh,
                    Move::Other => &mut other,
                },
            );
            *attempts += 1.0;
            if new.ln_density(power) > to_beat {
                (*old, *successes) = (new, *successes + 1.0);
            }
        }
        let each = self.mixtures.iter_mut().zip(within);
        for (component, [successes, attempts]) in each.flat_map(|(mixture, own)| mixture.components.iter_mut().zip(own))
        {
            let surplus = (successes - ACCEPTANCE * attempts) / (attempts + 10.0);
            component.step = (component.step * (2.0 * surplus).exp()).clamp(1e-6, 1.0);
        }
        self.fresh_share = (FRESH[2] * fresh[0] / fresh[1].max(1.0)).clamp(FRESH[0], FRESH[1]);
        Ok(())
    }

    /// One Hamiltonian step of each particle. Says whether there is an emulator to steer it.
    async fn leap(&mut self, source: Source<'_>, power: f64, steps: usize) -> Result<bool> {
        let best = self.particles.iter().max_by(|a, b| a.ln_density(power).total_cmp(&b.ln_density(power)));
        let guide =
            source.emulator.zip(best).map(|(emulator, best)| Guide::new(emulator, source.likelihood, &best.point));
        let guide = guide.transpose()?.flatten();
        let Some(mut dynamics) =
            guide.and_then(|guide| Dynamics::new(guide, &source.likelihood.space, self.mixture(), power))
        else {
            return Ok(false);
        };
        let starts = Vec::from_iter(self.particles.iter().map(|one| &one.point[..]));
        dynamics.balance(source.context, &starts)?;
        let proposals = dynamics.propose(source.context, &starts, (steps, self.leap))?;
        let densities = source.densities(&proposals.iter().map(|one| &one.point[..]).collect::<Vec<_>>()).await?;
        let chance = proposals.iter().map(|one| one.ideal_chance).sum::<f64>() / proposals.len() as f64;
        self.leap = (self.leap * (2.0 * (chance - LEAP_ACCEPTANCE)).exp()).min(2.0);
        let mut random = fresh_random(source.context);
        for ((old, proposal), [ln_prior, ln_likelihood]) in self.particles.iter_mut().zip(proposals).zip(densities) {
            let new = Particle { point: proposal.point, ln_prior, ln_likelihood };
            if new.ln_density(power) - old.ln_density(power) + proposal.ln_factor > random.random::<f64>().ln() {
                *old = new;
            }
        }
        Ok(true)
    }

    /// The strongest correlation of a coordinate, or of the likelihood, with what it was for these particles.
    fn memory_of(&self, start: &[Particle], outermost: f64) -> f64 {
        let memory_of = |of: &dyn Fn(&Particle) -> f64| {
            let [low, high] =
                [outermost, 1.0 - outermost].map(|share| quantile(start.iter().step_by(2).map(of), share));
            correlation(
                start
                    .iter()
                    .zip(&self.particles)
                    .map(|(old, new)| (of(old).max(low).min(high), of(new).max(low).min(high))),
            )
        };
        (0..start[0].point.len())
            .map(|at| memory_of(&|one| one.point[at]))
            .fold(memory_of(&|one| one.ln_likelihood), f64::max)
    }

    /// Whether the mean or the spread of a coordinate, or of the likelihood, has changed by more than chance allows.
    fn has_drifted(&self, start: &[Particle]) -> bool {
        let has_drifted = |of: &dyn Fn(&Particle) -> f64| {
            let [mean, variance] = moments(start.iter().chain(&self.particles).map(of));
            let score = |one: &Particle| ((of(one) - mean) / variance.sqrt()).clamp(-5.0, 5.0);
            [1, 2].into_iter().any(|power| {
                let changes =
                    start.iter().zip(&self.particles).map(|(old, new)| score(new).powi(power) - score(old).powi(power));
                let [change, variance] = moments(changes);
                change.abs() > DRIFT * (variance / start.len() as f64).sqrt()
            })
        };
        has_drifted(&|one| one.ln_likelihood) || (0..start[0].point.len()).any(|at| has_drifted(&|one| one.point[at]))
    }

    /// Sweeps until the particles' correlation with their start is below `memory`, and gives that correlation.
    async fn forget(&mut self, source: Source<'_>, power: f64, memory: f64, most_sweeps: usize) -> Result<f64> {
        let (start, mut made, mut next_look, mut next_fit) = (self.particles.clone(), 0, FEWEST_SWEEPS, SWEEPS_A_FIT);
        while made < most_sweeps && !source.is_spent() {
            if made >= next_fit {
                self.refit(source, std::iter::repeat(1.0))?;
                next_fit += SWEEPS_A_FIT;
                yield_now().await;
            }
            // One long trajectory goes further than several short ones, but some are refused.
            let steps = steps_for(self.leap, LEAPS_A_SWEEP * most_sweeps / 2);
            if made >= BEFORE_LEAPING && self.leap(source, power, steps).await? {
                made += steps / LEAPS_A_SWEEP;
            }
            self.sweep(source, power).await?;
            made += 1;
            if made >= next_look && self.memory_of(&start, OUTERMOST[0]) < memory {
                break;
            } else if made >= next_look {
                next_look = made + 1 + made / 8;
            }
        }
        Ok(self.memory_of(&start, OUTERMOST[1]))
    }

    /// The same, and again for as long as the cloud itself still moves, up to so many `rounds`. It does after it has
    /// lagged behind the power, as on its way into the neck of a funnel. Gives 1 if it has not come to rest.
    pub async fn mix(
        &mut self,
        source: Source<'_>,
        power: f64,
        (memory, most_sweeps): (f64, usize),
        rounds: usize,
    ) -> Result<f64> {
        for _ in 0..rounds {
            let start = self.particles.clone();
            let left = self.forget(source, power, memory, most_sweeps).await?;
            if rounds == 1 || !self.has_drifted(&start) {
                return Ok(left);
            }
            self.refit(source, std::iter::repeat(1.0))?;
            yield_now().await;
        }
        Ok(1.0)
    }
}
