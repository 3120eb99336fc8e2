//! Adds modes that tempering passed by, as it may one that is very narrow. A fit's search, Start or the other run
//! points to them. One that an emulator cannot learn is only noticed.

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;

use super::emulation::FEW_DIMENSIONS;
use super::mixture::{Component, MOST_COMPONENTS, Mixture};
use super::modes::modes;
use super::population::{Particle, Population};
use super::source::Source;
use super::space::fresh_random;
use super::tempering::Tempering;
use super::weights::{at_random, quantile};
use crate::error::Result;

/// A point lies among the particles within this squared Mahalanobis distance of a component, for each dimension.
const AMONG: f64 = 5.0;
/// A peak whose log density lies this far below every particle's holds nothing.
const FAR_BELOW: f64 = 15.0;
/// A mode with a smaller share of the posterior is left out.
const LEAST_SHARE: f64 = 0.002;
/// The particles that explore one, and how often they are mixed with so many sweeps.
const SCOUTS: [usize; 2] = [256, 24];
const MIXING: [usize; 2] = [12, 8];
/// They start within these shares of the bounds' width.
const NEAREST: f64 = 1e-9;
/// In the log density, against the particles' centre. A point marks a mode if it lies less than the first below and the
/// emulator puts it lower by the second, or if it lies above by the third.
const DENSE_ENOUGH: f64 = 4.0;
const UNDERRATED: f64 = 5.0;
const CLEARLY_DENSER: f64 = 10.0;

/// Sets of values for the slots, as the models themselves judge them against the particles.
#[derive(Default)]
pub struct Judged {
    /// Those that could lie in a mode, and of them those in one that the particles lack.
    pub plausible: Vec<Vec<f64>>,
    pub overlooked: Vec<Vec<f64>>,
}

/// The densest particles among those near these values of the slots.
async fn near(source: Source<'_>, run: &Population, values: &[f64]) -> Result<Vec<Particle>> {
    let space = &source.likelihood.space;
    let points = at_random(source.context, &run.particles, |one, random| {
        let (mut point, reach) = (space.with_values(&one.point, values), NEAREST.powf(random.random()));
        for (number, (at, coordinate)) in point.iter_mut().zip(&space.coordinates).enumerate() {
            if number < space.slots.len() {
                *at += reach * (coordinate.ends[1] - coordinate.ends[0]) * random.sample::<f64, _>(StandardNormal);
            } else if random.random_bool(0.2) {
                *at = coordinate.quantile(random.random());
            }
        }
        space.fold(&mut point);
        point
    })?;
    let mut particles = Particle::all_at(source, points).await?;
    particles.retain(|one| one.ln_prior.is_finite());
    particles.sort_by(|a, b| b.ln_density(1.0).total_cmp(&a.ln_density(1.0)));
    particles.truncate(SCOUTS[0].max(SCOUTS[1] * space.coordinates.len()));
    Ok(particles)
}

/// Whether a particle lies among those of the run, and is no denser than they are.
fn is_known(run: &Population, particle: &Particle) -> bool {
    let densest = run.particles.iter().map(|one| one.ln_density(1.0)).fold(f64::MIN, f64::max);
    let (dimensions, distance) = (particle.point.len() as f64, run.mixture().nearest_distance(&particle.point));
    distance < AMONG * (dimensions + 2.0) && particle.ln_density(1.0) < densest + 1.0 + dimensions / 4.0
}

/// The share of the run's particles that lie where the scouts do.
fn share_among(source: Source<'_>, run: &Population, scouts: &Population) -> Result<f64> {
    let usual = quantile(scouts.mixture().ln_ratios(source, &scouts.particles)?, 0.95);
    let ratios = scouts.mixture().ln_ratios(source, &run.particles)?;
    let thinnest = quantile(scouts.particles.iter().map(|one| one.ln_density(1.0)), 0.01);
    let each = ratios.iter().zip(&run.particles);
    Ok(each.filter(|(ratio, one)| **ratio < usual && one.ln_density(1.0) > thinnest).count() as f64
        / ratios.len() as f64)
}

/// Gives a run the mode at these values, in its proportion, if it lacks one there.
async fn add_mode(source: Source<'_>, run: &mut Population, values: &[f64]) -> Result<()> {
    let particles = near(source, run, values).await?;
    let thinnest = quantile(run.particles.iter().map(|one| one.ln_density(1.0)), 0.0);
    if particles.first().is_none_or(|best| is_known(run, best) || best.ln_density(1.0) < thinnest - FAR_BELOW) {
        return Ok(());
    }
    let Ok(mut scouts) = Population::new(source, particles) else { return Ok(()) };
    for _ in 0..MIXING[0] {
        scouts.refit(source, std::iter::repeat(1.0))?;
        scouts.mix(source, 1.0, (-1.0, MIXING[1]), 1).await?;
    }
    let ln_odds =
        scouts.ln_evidence(source, scouts.mixture()).await?[0] - run.ln_evidence(source, run.mixture()).await?[0];
    let share = 1.0 / (1.0 + (-ln_odds).exp());
    if !(share > LEAST_SHARE && share_among(source, run, &scouts)? < share / 5.0) {
        return Ok(());
    }
    let reweighed = |mixture: &Mixture, share: f64| {
        Vec::from_iter(mixture.components.iter().map(|one| Component { weight: share * one.weight, ..one.clone() }))
    };
    let mut components = reweighed(run.mixture(), (1.0 - share).max(LEAST_SHARE));
    components.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    components.truncate(MOST_COMPONENTS - scouts.mixture().components.len());
    components.extend(reweighed(scouts.mixture(), share));
    run.mixtures = [(); 2].map(|()| Mixture::new(components.clone()));
    let count = run.particles.len();
    let sides = [(1.0 - share, count), (share, scouts.particles.len())];
    let weights = sides.into_iter().flat_map(|(share, count)| vec![(share / count as f64).ln(); count]);
    // Both halves must have both modes.
    let mut all = Vec::from_iter(run.particles.drain(..).chain(scouts.particles).zip(weights));
    all.shuffle(&mut fresh_random(source.context));
    let weights;
    (run.particles, weights) = all.into_iter().unzip();
    run.resample(source, weights, count)
}

impl Tempering {
    /// `candidates` have a value for each slot.
    pub async fn add_missed_modes(&mut self, source: Source<'_>, candidates: &[Vec<f64>]) -> Result<()> {
        for values in candidates {
            for run in self.runs.iter_mut().filter(|_| !source.is_spent()) {
                add_mode(source, run, values).await?;
                self.has_mixed = None;
            }
        }
        Ok(())
    }

    /// The simulations may take `allowance` from the budget.
    pub async fn judge(&self, source: Source<'_>, candidates: &[Vec<f64>], allowance: f64) -> Result<Judged> {
        if candidates.is_empty() {
            return Ok(Judged::default());
        }
        let (space, centre) = (&source.likelihood.space, self.sound_centre(source).await);
        let others = Vec::from_iter(candidates.iter().map(|values| space.with_values(&centre, values)));
        let points = Vec::from_iter([&centre].into_iter().chain(&others).map(Vec::as_slice));
        let (emulated, simulated) = (source.densities(&points).await?, source.simulated(&points, allowance).await);
        // Both leads are on the scales that the user gave, as the centre's height is.
        let stretch = |at: usize| space.ln_stretch(points[at]) - space.ln_stretch(&centre);
        // Among many parameters, an emulator that serves well still underrates some points.
        let has_few = space.slots.len() <= FEW_DIMENSIONS;
        let is_overlooked = |&at: &usize| {
            let lead = simulated[at][0] - simulated[0][1] - stretch(at);
            let emulated_lead = emulated[at].iter().sum::<f64>() - emulated[0].iter().sum::<f64>() - stretch(at);
            let is_underrated = has_few && lead > -DENSE_ENOUGH && emulated_lead < lead - UNDERRATED;
            lead.is_finite() && (is_underrated || lead > CLEARLY_DENSER + centre.len() as f64 / 2.0)
        };
        let plausible = (1..points.len()).filter(|&at| simulated[at][1] - stretch(at) > simulated[0][0] - FAR_BELOW);
        let values_at = |at: usize| candidates[at - 1].clone();
        Ok(Judged {
            overlooked: plausible.clone().filter(is_overlooked).map(values_at).collect(),
            plausible: plausible.map(values_at).collect(),
        })
    }

    /// A small mode can die out in one run by chance. The other's particles then point to it.
    pub async fn exchange_modes(&mut self, source: Source<'_>) -> Result<()> {
        let mut candidates = Vec::new();
        for run in &self.runs {
            let points = Vec::from_iter(run.particles.iter().map(|one| &one.point[..]));
            let places = modes(source.context, &points)?.unwrap_or_default();
            let densest_of = |mode: usize| {
                let members = run.particles.iter().zip(&places).filter(|(_, place)| place.0 == mode);
                members.map(|(one, _)| one).max_by(|a, b| a.ln_density(1.0).total_cmp(&b.ln_density(1.0)))
            };
            let lesser = (1..MOST_COMPONENTS).filter_map(densest_of);
            candidates.extend(lesser.map(|one| source.likelihood.space.values(&one.point)));
        }
        self.add_missed_modes(source, &candidates).await
    }
}
