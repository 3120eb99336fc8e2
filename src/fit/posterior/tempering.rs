//! Tempered sequential Monte Carlo (Del Moral, Doucet and Jasra, J. R. Stat. Soc. B 68, 2006).
//!
//! The particles start from the prior. At each level the likelihood's power rises by as much as halves their effective
//! number, and they are resampled and moved. The two runs share only the powers.

use serde::{Deserialize, Serialize};

use super::draws::{Run, agree};
use super::population::{Particle, Population};
use super::source::Source;
use super::weights::{affordable_power, at_random, moments, quantile};
use crate::error::Result;
use crate::fit::evaluate::{Point, outputs_of};
use crate::fit::queue::try_join_all;

/// Of each run: on the model, on an emulator, and for each dimension where that is more.
const PARTICLES: [usize; 3] = [2048, 1024, 64];
/// A run starts with so many times as many draws from the prior. Where most fail, it draws again up to so many times.
const FIRST_DRAWS: [usize; 2] = [4, 8];
const KEPT_SHARE: f64 = 0.5;
/// How well the particles are mixed: the correlation with their start that they may keep, and the most sweeps for each
/// dimension. These are for after a level, for after a round at the posterior, and for between two sets of samples.
type Mixing = (f64, usize);
const BRIEFLY: Mixing = (0.6, 3);
const WELL: Mixing = (0.5, 8);
const FULLY: Mixing = (0.2, 30);
/// The last resort, for particles that seldom pass between two regions.
const PATIENTLY: Mixing = (0.5, 180);
/// Reheating goes back to this power, and mixes there so many times, whatever the memory.
const REHEATING: (f64, usize) = (0.01, 2);
const MOST_LEVELS_BACK: usize = 30;
const FOR_A_WHILE: Mixing = (-1.0, 8);
/// A cloud has widened if a parameter's standard deviation has grown by this factor.
const WIDER: f64 = 1.08;
/// In the log evidence, by chance.
const MOST_LOSS: f64 = 0.1;
/// How often mixing is repeated while the cloud drifts: on the model, and on an emulator.
const MOST_ROUNDS: [usize; 2] = [40, 4];
const FOR_THE_TAILS: usize = 6;
/// With more than this at the end, they have not mixed. Some is left wherever they seldom pass between two regions.
const MOST_MEMORY: f64 = 0.8;
/// The densest particles, among which the centre is chosen.
const CANDIDATES: usize = 16;
/// Runs that disagree are mixed again at most so many times.
const MOST_ATTEMPTS: usize = 3;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tempering {
    pub runs: Vec<Population>,
    pub power: f64,
    /// The share of the prior at which the likelihood is 0.
    pub failed_share: f64,
    /// If they have been left to settle since their target last changed: whether they mixed.
    pub has_mixed: Option<bool>,
}

fn dimensions(source: Source<'_>) -> usize {
    source.likelihood.space.coordinates.len()
}

fn size(source: Source<'_>) -> usize {
    PARTICLES[usize::from(!source.is_direct)].max(PARTICLES[2] * dimensions(source))
}

/// The posterior's log density on the scales that the user gave, so that its mode is that of a fit.
fn height(source: Source<'_>, particle: &Particle) -> f64 {
    particle.ln_density(1.0) - source.likelihood.space.ln_stretch(&particle.point)
}

/// A run's first particles, and the share of the draws that failed.
async fn from_the_prior(source: Source<'_>) -> Result<(Population, f64)> {
    let (mut particles, mut drawn) = (Vec::new(), 0);
    while particles.len() < size(source) && drawn < FIRST_DRAWS[0] * FIRST_DRAWS[1] * size(source) {
        let count = vec![(); FIRST_DRAWS[0] * size(source)];
        let points = at_random(source.context, &count, |(), random| source.likelihood.space.draw(random))?;
        particles.extend(Particle::all_at(source, points).await?.into_iter().filter(|one| one.ln_prior.is_finite()));
        drawn += count.len();
    }
    let failed_share = 1.0 - particles.len() as f64 / drawn as f64;
    Ok((Population::new(source, particles)?, failed_share))
}

impl Tempering {
    pub async fn new(source: Source<'_>) -> Result<Self> {
        let (runs, shares): (_, Vec<f64>) =
            try_join_all([from_the_prior(source), from_the_prior(source)]).await?.into_iter().unzip();
        Ok(Self { runs, power: 0.0, failed_share: shares[0].midpoint(shares[1]), has_mixed: None })
    }

    pub fn particles(&self) -> impl Iterator<Item = &Particle> + Clone {
        self.runs.iter().flat_map(|run| &run.particles)
    }

    /// The standard deviation of each parameter's coordinate.
    pub fn deviations(&self, source: Source<'_>) -> Vec<f64> {
        let deviation = |at: usize| moments(self.particles().map(|one| one.point[at]))[1].sqrt();
        (0..source.likelihood.space.slots.len()).map(deviation).collect()
    }

    /// The densest particle, with the median of all for what describes the noise.
    pub fn centre(&self, source: Source<'_>) -> Vec<f64> {
        let best = self.particles().max_by(|a, b| height(source, a).total_cmp(&height(source, b)));
        let mut point = best.expect("a run has particles").point.clone();
        for (at, own) in point.iter_mut().enumerate().skip(source.likelihood.space.slots.len()) {
            *own = quantile(self.particles().map(|one| one.point[at]), 0.5);
        }
        point
    }

    /// The same, but of a particle that surely simulates. An emulator knows only roughly where the model fails.
    pub async fn sound_centre(&self, source: Source<'_>) -> Vec<f64> {
        let (mut centre, Source { context, likelihood, .. }) = (self.centre(source), source);
        if source.is_direct {
            return centre;
        }
        let mut best = Vec::from_iter(self.particles());
        best.sort_by(|a, b| height(source, b).total_cmp(&height(source, a)));
        best.dedup_by(|a, b| a.point == b.point);
        best.truncate(CANDIDATES);
        let sets: Vec<Point> = best.iter().map(|one| likelihood.space.values(&one.point).into()).collect();
        let repetitions = if context.is_deterministic() { 1 } else { 32 };
        let runs = context.evaluator.simulate(&sets, &context.evaluator.fresh_seeds(1, 1), repetitions).await;
        let sound = (0..sets.len()).filter(|&at| outputs_of(&runs, at).is_some());
        // A model fails first where it works most.
        let price = |at: &usize| context.evaluator.price(&runs, *at);
        let most = quantile(sound.clone().map(|at| price(&at)), 0.5);
        if let Some(at) = sound.into_iter().find(|at| price(at) <= most) {
            let size = likelihood.space.slots.len();
            centre[..size].copy_from_slice(&best[at].point[..size]);
        }
        centre
    }

    /// Gives the larger correlation that is left.
    async fn mix(&mut self, source: Source<'_>, (memory, sweeps): Mixing) -> Result<f64> {
        self.has_mixed = None;
        let (power, most) = (self.power, sweeps * (dimensions(source) + 4));
        let rounds = MOST_ROUNDS[usize::from(!source.is_direct)];
        let tasks = Vec::from_iter(self.runs.iter_mut().map(|run| run.mix(source, power, (memory, most), rounds)));
        Ok(try_join_all(tasks).await?.into_iter().fold(0.0, f64::max))
    }

    /// Says whether the particles moved easily.
    pub async fn next_level(&mut self, source: Source<'_>) -> Result<bool> {
        let of_run = |run: &Population| Vec::from_iter(run.particles.iter().map(|one| one.ln_likelihood));
        let (all, left) = (Vec::from_iter(self.runs.iter().map(of_run)), 1.0 - self.power);
        let rise = all.iter().map(|own| affordable_power(own, KEPT_SHARE, left)).fold(left, f64::min);
        self.power = if rise == left { 1.0 } else { self.power + rise };
        for (run, own) in self.runs.iter_mut().zip(all) {
            run.resample(source, own.iter().map(|own| rise * own).collect(), size(source))?;
        }
        Ok(self.mix(source, BRIEFLY).await? < BRIEFLY.0)
    }

    /// After the emulator has changed. Weights go as far towards it as they can, and moves do the rest.
    pub async fn follow(&mut self, source: Source<'_>) -> Result<()> {
        for run in &mut self.runs {
            let fresh = Particle::all_at(source, run.particles.iter().map(|one| one.point.clone()).collect()).await?;
            let changes = fresh.iter().zip(&run.particles).map(|(new, old)| new.ln_likelihood - old.ln_likelihood);
            let changes = Vec::from_iter(changes);
            if !changes.iter().any(|change| change.is_finite()) {
                *self = Self::new(source).await?;
                return Ok(());
            }
            let power = affordable_power(&changes, KEPT_SHARE, self.power.max(f64::MIN_POSITIVE));
            run.particles = fresh;
            run.resample(source, changes.iter().map(|change| power * change).collect(), size(source))?;
        }
        self.mix(source, if self.power == 1.0 { WELL } else { BRIEFLY }).await.map(drop)
    }

    /// The logarithm of the part of the evidence that lies where the particles are.
    async fn ln_mass(&self, source: Source<'_>) -> Result<f64> {
        let mut sum = 0.0;
        for run in &self.runs {
            sum += run.ln_evidence(source, run.mixture()).await?[0];
        }
        Ok(sum / self.runs.len() as f64)
    }

    /// Heats the particles and cools them again. Says whether they were kept: if they are wider, and have lost no mass.
    ///
    /// An early emulator is too smooth for the thin ends of a ridge, so the particles leave them. A later one may know
    /// better, but at the posterior they would creep back too slowly. Where the ridge is hot and wide, they soon do.
    pub async fn widen(&mut self, source: Source<'_>) -> Result<bool> {
        let mut again = Self { power: REHEATING.0, ..self.clone() };
        for _ in 0..REHEATING.1 {
            again.settle_by(source, FOR_A_WHILE).await?;
        }
        for _ in 0..MOST_LEVELS_BACK {
            if again.power < 1.0 {
                again.next_level(source).await?;
            }
        }
        let is_wider =
            again.deviations(source).into_iter().zip(self.deviations(source)).any(|(new, old)| new > WIDER * old);
        // A small mode that fits well can dissolve in the heat, and not form again.
        let is_kept = is_wider
            && again.power == 1.0
            && !source.is_spent()
            && again.ln_mass(source).await? > self.ln_mass(source).await? - MOST_LOSS;
        if is_kept {
            *self = again;
        }
        Ok(is_kept)
    }

    /// Mixes until the particles have forgotten where they were. Says whether they have.
    pub async fn settle(&mut self, source: Source<'_>) -> Result<bool> {
        self.settle_by(source, FULLY).await
    }

    async fn settle_by(&mut self, source: Source<'_>, mixing: Mixing) -> Result<bool> {
        for run in &mut self.runs {
            run.refit(source, std::iter::repeat(1.0))?;
        }
        let memory = self.mix(source, mixing).await?;
        Ok(*self.has_mixed.insert(memory < MOST_MEMORY))
    }

    /// A mixture reaches only a little beyond its particles, so a long tail fills over several fits.
    pub async fn fill_the_tails(&mut self, source: Source<'_>) -> Result<()> {
        for _ in 0..FOR_THE_TAILS {
            if !source.is_direct || source.context.left() > source.context.effort.total / 2.0 {
                self.settle(source).await?;
            }
        }
        Ok(())
    }

    async fn present_runs(&self, source: Source<'_>) -> Result<Vec<Run>> {
        let mut runs = Vec::new();
        // A mixture follows its own particles too closely, so each run takes the other's.
        for (run, other) in self.runs.iter().zip(self.runs.iter().rev()) {
            runs.push(Run {
                points: run.particles.iter().map(|one| one.point.clone()).collect(),
                effective_size: run.particles.len() as f64,
                ln_evidence: if self.power == 1.0 {
                    run.ln_evidence(source, other.mixture()).await?
                } else {
                    [f64::NAN; 2]
                },
            });
        }
        Ok(runs)
    }

    /// The runs' draws, of which there are at least so many in all, and whether the particles have mixed.
    pub async fn finish(&mut self, source: Source<'_>, samples: usize) -> Result<(Vec<Run>, bool)> {
        let mut attempts = 0;
        let (mut runs, has_mixed) = loop {
            let has_settled = match self.has_mixed.filter(|_| attempts == 0) {
                Some(known) => known,
                None => self.settle(source).await?,
            };
            let has_mixed = has_settled || (!source.is_spent() && self.settle_by(source, PATIENTLY).await?);
            let runs = self.present_runs(source).await?;
            attempts += 1;
            if !has_mixed || agree(&runs) || attempts == MOST_ATTEMPTS || source.is_spent() {
                break (runs, has_mixed);
            }
        };
        while 2 * runs[0].points.len() < samples {
            self.settle(source).await?;
            for (run, population) in runs.iter_mut().zip(&self.runs) {
                run.points.extend(population.particles.iter().map(|one| one.point.clone()));
            }
        }
        Ok((runs, has_mixed))
    }
}
