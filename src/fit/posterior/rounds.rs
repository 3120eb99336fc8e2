//! The rounds in which an emulator is trained: where each simulates, and with how much of the budget.

use futures_lite::future::yield_now;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::emulation::{Batch, Check, Emulator, Examples, FEW_DIMENSIONS, Findings, Stage, check, train};
use super::likelihood::Likelihood;
use super::population::Particle;
use super::source::Source;
use super::space::fresh_random;
use super::tempering::Tempering;
use super::weights::at_random;
use crate::backend::Backend;
use crate::error::Result;
use crate::fit::search::Context;
use crate::fit::search::budget::whole_warps;

/// The levels that one emulator leads the particles through: as a rule, and after it has proved wrong.
const LEVELS: [u32; 2] = [3, 1];
/// The most of what is left of the budget for the first round and for a later one on the way, and the share of the whole
/// after which they hurry.
const FOR_EXPLORING: [f64; 2] = [0.01, 0.06];
const HURRY: f64 = 0.35;
/// On the way, the noise of all of a round's examples together is to add this to chi-square, times the power that it leads
/// to. That power is taken as the second times the present one.
const ROUGHNESS: f64 = 0.01;
const RISE: f64 = 8.0;
/// The repetitions that an example on the way has at least, if they can be afforded.
const LEAST_ON_THE_WAY: f64 = 64.0;
/// The shares of an attempt's repetitions for its rounds at the posterior, and for its check.
const FOR_REFINING: [f64; 3] = [0.2, 0.3, 0.38];
const FOR_THE_CHECK: f64 = 0.12;
/// A check that is undecided is made again with this share, which is far less than another attempt takes.
const FOR_A_SECOND_CHECK: f64 = 0.3;
/// The error in chi-square that is aimed at, where it comes cheap. The posterior's moments then err by less than those of
/// its samples do.
const GOAL: f64 = 0.002;
/// For each parameter, noise adds to that error about as it would in a regression with so many coefficients.
const COEFFICIENTS: f64 = 12.0;
/// The first attempt aims at this multiple of the goal, and each further one takes so many times as much.
const FIRST_AIM: f64 = 4.0;
const GROWTH: f64 = 4.0;
const MOST_ATTEMPTS: u32 = 3;
/// The rounds at the posterior that end with a reheating: at first, and after each one that has widened the cloud. With
/// many parameters there are none, since the emulator knows too little of the hot region.
const REHEATINGS: [u32; 2] = [1, 2];
const CHECK_POINTS: usize = 512;
/// The repetitions of a run of the check, for each row of samples. Fewer would leave a rare cell empty.
const FOR_A_ROW: f64 = 60.0;
/// An example lies about a particle, by up to these times the size of its component. It takes the first at which the
/// tempered log likelihood falls by less than `FALL`.
const SCATTER: [f64; 4] = [1.3, 0.5, 0.16, 0.05];
const FALL: f64 = 90.0;
/// One about a mode of unknown width lies between these shares of the particles' standard deviations from it.
const REACH: [f64; 2] = [0.01, 0.7];
/// The most values that a round's labels may have, and the fewest examples.
const MOST_VALUES: usize = 1 << 22;
const FEWEST_EXAMPLES: usize = 256;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rounds {
    pub emulator: Emulator,
    examples: Examples,
    findings: Findings,
    /// Until the next round.
    pub levels_left: u32,
    /// At the posterior: the attempts that have ended, the rounds of this one, and its repetitions.
    attempts: u32,
    refinements: usize,
    planned: f64,
    pub check: Option<Check>,
    reheatings_left: u32,
    /// Whether the emulator only steers the steps, on a model without randomness.
    pub is_guide: bool,
}

fn most_examples(context: &Context, likelihood: &Likelihood, stage: Stage) -> usize {
    let is_rich = context.evaluator.backend == Backend::Gpu || stage != Stage::Exploring;
    let usual = (2048 + 512 * likelihood.space.slots.len().min(12)) * (1 + usize::from(is_rich));
    usual.min(MOST_VALUES / context.problem.outputs())
}

/// The examples and the repetitions of each, for about so many repetitions in all.
fn shape_for(context: &Context, likelihood: &Likelihood, all: f64, stage: Stage) -> (usize, u64) {
    let (problem, most) = (&context.problem, most_examples(context, likelihood, stage));
    // An output that is no plain mean, as a rate of recovery is not, is biased with few repetitions.
    let is_plain = problem.setups.iter().all(|setup| setup.model.has_repetitions() || setup.model.is_exact());
    let least = match () {
        () if context.is_deterministic() => return ((all as usize).min(most).max(FEWEST_EXAMPLES), 1),
        () if is_plain && likelihood.alignments.sizes().next().is_none() => 32.0,
        () if stage == Stage::Exploring => 64.0,
        () => 256.0,
    };
    let repetitions = whole_warps((all / most as f64 + 31.0).max(least).min(all / FEWEST_EXAMPLES as f64));
    (((all / repetitions as f64) as usize).min(most).max(FEWEST_EXAMPLES), repetitions)
}

/// Points for examples. They reach a little beyond the particles, but do not leave a thin ridge.
async fn scattered(source: Source<'_>, tempering: &Tempering, count: usize) -> Result<Vec<Vec<f64>>> {
    let particles = tempering.runs.iter().flat_map(|run| run.particles.iter().map(move |one| (one, run.mixture())));
    let (particles, mut points) = (Vec::from_iter(particles), Vec::new());
    let mut waiting = Vec::from_iter((0..count).map(|at| particles[at * particles.len() / count]));
    for size in SCATTER {
        let moved = at_random(source.context, &waiting, |(particle, mixture), random| {
            let (mut point, lane) =
                (particle.point.clone(), mixture.membership(&particle.point).draw_component(random));
            mixture.components[lane].scatter(&mut point, size * random.random_range(0.4..1.0), random);
            source.likelihood.space.fold(&mut point);
            point
        })?;
        // Where the emulator expects a failure, that is worth knowing too, at times.
        let is_near = |(at, old, new): (usize, &Particle, &Particle)| {
            tempering.power * (old.ln_likelihood - new.ln_likelihood) < FALL
                || (!new.ln_prior.is_finite() && at % 2 == 0)
        };
        let mut left = Vec::new();
        for (at, (old, new)) in waiting.into_iter().zip(Particle::all_at(source, moved).await?).enumerate() {
            if is_near((at, old.0, &new)) || size == SCATTER[SCATTER.len() - 1] {
                points.push(new.point)
            } else {
                left.push(old)
            }
        }
        waiting = left;
    }
    Ok(points)
}

/// Points for examples about these values of the slots, in turn.
fn about(source: Source<'_>, tempering: &Tempering, sets: &[Vec<f64>], count: usize) -> Result<Vec<Vec<f64>>> {
    let (space, centre) = (&source.likelihood.space, tempering.centre(source));
    let deviations = tempering.deviations(source);
    at_random(source.context, &Vec::from_iter(sets.iter().cycle().take(count)), |values, random| {
        let (mut point, reach) =
            (space.with_values(&centre, values), REACH[0] * (REACH[1] / REACH[0]).powf(random.random()));
        for (at, deviation) in point.iter_mut().zip(&deviations) {
            *at += reach * deviation * random.sample::<f64, _>(StandardNormal);
        }
        space.fold(&mut point);
        point
    })
}

impl Rounds {
    /// The first round, on the prior.
    pub async fn new(context: &Context, likelihood: &Likelihood) -> Result<Self> {
        let affordable = FOR_EXPLORING[0] * context.left() / context.effort.probe.price;
        let (count, repetitions) = shape_for(context, likelihood, affordable, Stage::Exploring);
        let points = at_random(context, &vec![(); count], |(), random| likelihood.space.draw_deeply(random))?;
        let batch =
            Batch::new(context, likelihood, points, &vec![repetitions.min(256); context.problem.setups.len()]).await?;
        let typical = Vec::from_iter(likelihood.space.coordinates.iter().map(|own| own.quantile(0.75)));
        Self::trained(context, (likelihood, &typical), batch, false)
    }

    /// The first round of a guide, for particles that move slowly without one.
    pub async fn for_guiding(source: Source<'_>, tempering: &Tempering) -> Result<Self> {
        let Source { context, likelihood, .. } = source;
        let points = scattered(source, tempering, most_examples(context, likelihood, Stage::Exploring)).await?;
        let batch = Batch::new(context, likelihood, points, &vec![1; context.problem.setups.len()]).await?;
        Self::trained(context, (likelihood, &tempering.centre(source)), batch, true)
    }

    fn trained(context: &Context, typical: (&Likelihood, &[f64]), batch: Batch, is_guide: bool) -> Result<Self> {
        let (mut examples, levels_left) = (vec![batch], LEVELS[0] - 1);
        let (emulator, findings) = train(context, typical, &mut examples, None, Stage::Exploring)?;
        Ok(Self {
            emulator,
            examples,
            findings,
            levels_left,
            attempts: 0,
            refinements: 0,
            planned: 0.0,
            check: None,
            reheatings_left: if is_guide || typical.0.space.slots.len() > FEW_DIMENSIONS { 0 } else { REHEATINGS[0] },
            is_guide,
        })
    }

    pub fn source<'a>(&'a self, context: &'a Context, likelihood: &'a Likelihood) -> Source<'a> {
        Source { context, likelihood, emulator: Some(&self.emulator), is_direct: self.is_guide }
    }

    /// Whether the particles are to take up the modes that a search finds. Among many parameters it is too dear.
    pub fn seeks_modes(&self, likelihood: &Likelihood) -> bool {
        !self.is_guide && likelihood.space.slots.len() <= FEW_DIMENSIONS
    }

    /// Whether the last reheating widened the cloud.
    pub fn is_widening(&self) -> bool {
        self.reheatings_left == REHEATINGS[1]
    }

    fn affordable(&self, context: &Context) -> f64 {
        context.left() / self.examples.last().map_or(1.0, |batch| batch.price)
    }

    fn allot(&self, problem: (&Context, &Likelihood), repetitions: u64) -> Vec<u64> {
        self.examples.last().expect("a batch").allot(problem, &self.emulator, repetitions)
    }

    /// Simulates about the particles, and as much about any `overlooked` values of the slots. Then it trains, and lets the
    /// particles follow.
    async fn round(
        &mut self,
        (context, likelihood): (&Context, &Likelihood),
        tempering: &mut Tempering,
        (count, repetitions): (usize, u64),
        (stage, overlooked): (Stage, &[Vec<f64>]),
    ) -> Result<()> {
        let mut points = about(self.source(context, likelihood), tempering, overlooked, count / 2)?;
        points.extend(scattered(self.source(context, likelihood), tempering, count - points.len()).await?);
        points.shuffle(&mut fresh_random(context));
        let repetitions = self.allot((context, likelihood), repetitions);
        self.examples.push(Batch::new(context, likelihood, points, &repetitions).await?);
        let typical = tempering.centre(self.source(context, likelihood));
        (self.emulator, self.findings) =
            train(context, (likelihood, &typical), &mut self.examples, Some(&self.emulator), stage)?;
        yield_now().await;
        if self.is_guide { Ok(()) } else { tempering.follow(self.source(context, likelihood)).await }
    }

    /// A round on the way to the posterior, or one that visits the modes at `overlooked` values of the slots.
    pub async fn explore(
        &mut self,
        problem: (&Context, &Likelihood),
        tempering: &mut Tempering,
        overlooked: &[Vec<f64>],
    ) -> Result<()> {
        let (context, likelihood) = problem;
        let needed = self.findings.noise * (RISE * tempering.power).min(1.0) / ROUGHNESS;
        let all = needed.max(LEAST_ON_THE_WAY * most_examples(context, likelihood, Stage::Exploring) as f64);
        let shape =
            shape_for(context, likelihood, all.min(FOR_EXPLORING[1] * self.affordable(context)), Stage::Exploring);
        self.round(problem, tempering, shape, (Stage::Exploring, overlooked)).await?;
        let is_late = context.evaluator.used() > HURRY * context.effort.total;
        let is_wrong = self.findings.is_surprising() && !is_late;
        self.levels_left = LEVELS[usize::from(is_wrong)] * if is_late { 2 } else { 1 };
        Ok(())
    }

    /// A round at the posterior, or the check that ends an attempt. Says whether more are to follow.
    pub async fn refine(&mut self, problem: (&Context, &Likelihood), tempering: &mut Tempering) -> Result<bool> {
        let (context, likelihood) = problem;
        if self.refinements == 0 {
            let dimensions = likelihood.space.slots.len() as f64;
            let needed = self.findings.noise * COEFFICIENTS * (dimensions + 1.0) / (FIRST_AIM * GOAL);
            self.planned = needed.max(GROWTH * self.planned).max(1e6).min(self.affordable(context));
        }
        if let Some(share) = FOR_REFINING.get(self.refinements).filter(|_| !context.is_out_of_time()) {
            let stage = if self.attempts == 0 && self.refinements == 0 { Stage::Arriving } else { Stage::Refining };
            let all = (share * self.planned).min((1.0 - FOR_THE_CHECK) * self.affordable(context));
            self.round(problem, tempering, shape_for(context, likelihood, all, stage), (stage, &[])).await?;
            if self.reheatings_left > 0 {
                let has_widened = tempering.widen(self.source(context, likelihood)).await?;
                self.reheatings_left = if has_widened { REHEATINGS[1] } else { self.reheatings_left - 1 };
            }
            self.refinements += 1;
            return Ok(true);
        }
        tempering.settle(self.source(context, likelihood)).await?;
        if self.is_guide || self.seeks_modes(likelihood) {
            tempering.fill_the_tails(self.source(context, likelihood)).await?;
        }
        if self.is_guide {
            return Ok(false);
        }
        let found = self.checked(problem, tempering).await?;
        self.check = Some(found);
        (self.attempts, self.refinements) = (self.attempts + 1, 0);
        let may_go_on = self.attempts < MOST_ATTEMPTS && !context.is_out_of_time();
        let left = self.affordable(context);
        Ok(may_go_on
            && match found.passes() && !self.is_widening() {
                true => {
                    found.error[0] - found.error[1] > 2.0 * GOAL
                        && left > 2.0 * GROWTH * self.planned
                        && self.attempts == 1
                }
                false => left > self.planned / 2.0 || (context.is_deterministic() && left > 5000.0),
            })
    }

    async fn checked(&self, problem: (&Context, &Likelihood), tempering: &Tempering) -> Result<Check> {
        let context = problem.0;
        // Only a Budget that the user gave is a limit here.
        let most = || if context.options.budget.is_some() { self.affordable(context) } else { f64::INFINITY };
        let first = (FOR_THE_CHECK * self.planned).min(most().max(0.05 * self.planned));
        let (found, second) = (self.check_with(problem, tempering, first).await?, FOR_A_SECOND_CHECK * self.planned);
        let may_repeat = second <= most() && !context.is_deterministic() && !context.is_out_of_time();
        if found.is_undecided() && may_repeat { self.check_with(problem, tempering, second).await } else { Ok(found) }
    }

    /// With about so many repetitions in `all`.
    async fn check_with(
        &self,
        (context, likelihood): (&Context, &Likelihood),
        tempering: &Tempering,
        all: f64,
    ) -> Result<Check> {
        // Few repetitions make each point's noise larger than the error that is looked for.
        let for_samples = context.problem.sample_sizes().map_or(0.0, |[rows, _]| FOR_A_ROW * rows);
        let count = ((all / (self.findings.noise / 4.0).max(2.0 * for_samples).max(1.0)) as usize)
            .clamp(CHECK_POINTS / 4, CHECK_POINTS);
        let particles = Vec::from_iter(tempering.particles().map(|one| &one.point[..]));
        let points = Vec::from_iter(particles.iter().copied().step_by(particles.len() / count));
        let repetitions = if context.is_deterministic() { 1 } else { whole_warps(all / (2 * points.len()) as f64) };
        check(context, (likelihood, &self.emulator), &points, &self.allot((context, likelihood), repetitions)).await
    }
}
