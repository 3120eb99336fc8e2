//! The posterior for a few rows of samples, by population Monte Carlo (Cappe and others, Stat. Comput. 18, 2008).
//!
//! Each stage draws parameter sets from a mixture, weighs them by the repetitions that fall in boxes about the rows, and
//! fits the next mixture. The weights are without bias, so their noise costs draws but does not change the posterior
//! (Tran and others, Importance sampling squared, 2013). The boxes shrink until their size no longer matters.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::boxes::{Boxes, Hits, moments_at, usual_deviations};
use super::draws::Run;
use super::mixture::Mixture;
use super::space::{Space, fresh_random, prior_fails};
use super::weights::{affordable_power, at_random, effective_size, from_logarithms, moments, quantile, resampled};
use crate::error::{Result, Status};
use crate::fit::inference::normalize_logarithms;
use crate::fit::search::Context;
use crate::fit::search::budget::whole_warps;

/// The nested boxes of a stage. It takes the smallest that leaves enough effective draws.
const RINGS: [f64; 4] = [1.0, 0.8, 0.63, 0.5];
/// A stage's draws, and the effective ones that it wants: in all, and for each dimension.
const DRAWS: [f64; 2] = [3000.0, 1000.0];
const ENOUGH: [f64; 2] = [150.0, 60.0];
/// The share of those that the next mixture is fitted to at least.
const FLATTENED: f64 = 0.25;
/// The share of the draws that come from the prior, so that no weight is without bound (Hesterberg, Technometrics 37, 1995).
const FROM_THE_PRIOR: f64 = 0.05;
/// The variance that the simulation may give a log likelihood: for each root of the rows, and at most.
const NOISE: [f64; 2] = [0.45, 1.0];
/// Boxes are small enough if doubling them changes the log likelihood by this variance over the posterior, which is nine
/// times that of their own error. The second still passes.
const FLAT: [f64; 2] = [0.03, 0.15];
/// Boxes that reach further than this share of the scatter must shrink, for as long as the budget lasts.
const WIDE: f64 = 0.6;
/// The change is measured at so many points, with so many times the usual repetitions.
const FLATNESS_TEST: (usize, u64) = (192, 16);
const SURVEY_POINTS: usize = 256;
const MOST_STAGES: u32 = 80;
/// The effective draws that a run aims at, if the samples are fewer, and those that it needs.
const EFFECTIVE: [f64; 2] = [2000.0, 300.0];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Nearness {
    proposal: Option<Mixture>,
    /// For each output: how far the repetitions scatter. The boxes reach `size` times as far.
    deviations: Vec<f64>,
    pub size: f64,
    repetitions: f64,
    /// Of the last stage: the effective share of the draws, what a repetition took from the budget, and by what factor
    /// boxes of half the size were hit less.
    efficiency: f64,
    price: f64,
    growth: f64,
    /// What doubling the boxes changes, as in `FLAT`.
    pub roughness: f64,
    stages: u32,
    pub is_ready: bool,
}

/// A run's context, whose budget it shares with the other.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub context: &'a Context,
    pub space: &'a Space,
    pub boxes: &'a Boxes,
}

struct Drawn {
    /// Those within the bounds, each with the logarithm of its prior over its proposal's density.
    points: Vec<(Vec<f64>, f64)>,
    hits: Vec<Hits>,
    /// For each ring.
    overlaps: Vec<Vec<f64>>,
}

impl Drawn {
    fn ln_weights(&self, boxes: &Boxes, ring: usize) -> Vec<f64> {
        self.points
            .iter()
            .zip(&self.hits)
            .map(|((_, ratio), hits)| ratio + boxes.ln_hits(hits, ring, &self.overlaps[ring]))
            .collect()
    }
}

/// They are all 0 if there was no hit.
fn weights_of(ln_weights: Vec<f64>) -> Vec<f64> {
    if ln_weights.iter().any(|own| own.is_finite()) { from_logarithms(ln_weights) } else { vec![0.0; ln_weights.len()] }
}

pub async fn prior_moments(context: &Context, space: &Space, repetitions: u64) -> Result<Vec<[Vec<f64>; 2]>> {
    let points = at_random(context, &[(); SURVEY_POINTS], |(), random| space.draw(random))?;
    let moments = moments_at(context, space, &points, repetitions).await?;
    if moments.len() < 3 { Err(prior_fails()) } else { Ok(moments) }
}

impl Nearness {
    /// With boxes that about half of the prior reaches.
    pub async fn new(Setting { context, space, boxes }: Setting<'_>) -> Result<Self> {
        let moments = prior_moments(context, space, 32).await?;
        let deviations = usual_deviations(&moments);
        let gap_of = |[means, _]: &[Vec<f64>; 2]| {
            let seen = boxes.rows.iter().flat_map(|row| &row.seen);
            seen.map(|&(at, value)| (means[at] - value).abs() / deviations[at]).fold(0.0, f64::max)
        };
        Ok(Self {
            proposal: None,
            size: quantile(moments.iter().map(gap_of), 0.5) + 1.0,
            deviations,
            repetitions: 32.0 * f64::from(1 + boxes.rows.iter().map(|row| row.copies).sum::<u32>() / 8),
            efficiency: 0.1,
            price: context.effort.probe.price,
            growth: 1.0,
            roughness: f64::INFINITY,
            stages: 0,
            is_ready: false,
        })
    }

    fn radii(&self) -> Vec<f64> {
        self.deviations.iter().map(|deviation| self.size * deviation).collect()
    }

    async fn draw(&self, setting: Setting<'_>, count: usize, rings: &[f64]) -> Result<Drawn> {
        let Setting { context, space, boxes } = setting;
        let mut points = at_random(context, &vec![(); count], |(), random| {
            let Some(proposal) = &self.proposal else { return (space.draw(random), 0.0) };
            let point = if random.random_bool(FROM_THE_PRIOR) { space.draw(random) } else { proposal.draw(random) };
            let ratio = (proposal.membership(&point).ln_density - space.ln_prior(&point)).exp();
            (point, -(FROM_THE_PRIOR + (1.0 - FROM_THE_PRIOR) * ratio).ln())
        })?;
        points.retain(|(_, ratio)| ratio.is_finite());
        let places = Vec::from_iter(points.iter().map(|(point, _)| &point[..]));
        let hits = boxes.hits((context, space), &places, (&self.radii(), rings), self.each()).await?;
        Ok(Drawn { points, hits, overlaps: rings.iter().map(|&ring| boxes.overlaps(&self.radii(), ring)).collect() })
    }

    /// The repetitions of a draw.
    fn each(&self) -> u64 {
        whole_warps(self.repetitions.max(32.0))
    }

    /// The variance over these points of the change in the log likelihood, from the present boxes to those of twice their
    /// size. The binomial noise of the hits is taken off.
    async fn measure_roughness(&self, setting: Setting<'_>, points: &[&[f64]]) -> Result<f64> {
        let (Setting { context, space, boxes }, radii) = (setting, self.radii());
        let mut all =
            boxes.hits((context, space), points, (&radii, &[2.0, 1.0]), FLATNESS_TEST.1 * self.each()).await?;
        all.retain(|hits| !hits.is_empty() && hits.iter().all(|own| own[0] > 0.0));
        let inner_share = |row: usize| moments(all.iter().map(|hits| hits[row][1] / hits[row][0]))[0];
        let shares = Vec::from_iter((0..boxes.rows.len()).map(inner_share));
        let (mut excess, mut total) = (0.0, 0.0);
        for hits in &all {
            let (mut change, mut noise) = (0.0, 0.0);
            for ((row, own), share) in boxes.rows.iter().zip(hits).zip(&shares) {
                change += f64::from(row.copies) * (own[1] / (own[0] * share) - 1.0);
                noise += f64::from(row.copies).powi(2) * (1.0 - share) / (own[0] * share);
            }
            let weight = (noise + FLAT[1]).recip();
            (excess, total) = (excess + weight * (change * change - noise), total + weight);
        }
        Ok(if (excess / total).is_nan() { f64::INFINITY } else { excess / total })
    }

    fn wanted(context: &Context) -> f64 {
        (context.options.samples as f64).max(EFFECTIVE[0])
    }

    /// One stage. `allowance` is what this run may still take of the budget.
    pub async fn step(&mut self, setting: Setting<'_>, allowance: f64) -> Result<()> {
        let (Setting { context, space, boxes }, dimensions) = (setting, setting.space.slots.len() as f64);
        let [draws, enough] = [DRAWS, ENOUGH].map(|counts| counts[0] + counts[1] * dimensions);
        let count = (enough / self.efficiency)
            .clamp(draws, 8.0 * draws)
            .min(allowance / (4.0 * self.price * self.each() as f64))
            .max(enough);
        let drawn = self.draw(setting, count as usize, &RINGS).await?;
        let counters = context.evaluator.counters().clone();
        self.price = counters.used / counters.spent as f64;
        let all = Vec::from_iter((0..RINGS.len()).map(|ring| drawn.ln_weights(boxes, ring)));
        // Wide boxes can favour sets of little scatter, which fail all at once as the boxes shrink. So they must shrink even
        // where few draws are left, and the weights are then flattened (Koblents and Miguez, Stat. Comput. 25, 2015).
        let is_enough = |own: &Vec<f64>| effective_size(&weights_of(own.clone())) > enough;
        let ring = all.iter().rposition(is_enough).map_or(0, |ring| ring.max(1));
        let alive = all[ring].iter().filter(|own| own.is_finite()).count() as f64;
        let power = affordable_power(&all[ring], (FLATTENED * enough / alive).min(0.5), 1.0);
        let weights = &weights_of(all[ring].iter().map(|own| power * own).collect());
        let size = effective_size(weights);
        self.stages += 1;
        self.is_ready = self.stages >= MOST_STAGES || context.is_out_of_time() || allowance <= 0.0;
        if size < dimensions + 10.0 {
            (self.size, self.repetitions) = (1.5 * self.size, 1.5 * self.repetitions);
            return Ok(());
        }
        // A few large weights would make the next proposal too narrow.
        let most = 4.0 / size;
        let weighted = drawn.points.iter().zip(weights).filter(|(_, weight)| **weight > 0.0);
        let weighted = Vec::from_iter(weighted.map(|((point, _), weight)| (&point[..], weight.min(most))));
        self.proposal = Mixture::fitted(context, &weighted, self.proposal.take())?;

        let places = resampled(weights, SURVEY_POINTS, &mut fresh_random(context));
        let mean_over = |of: &dyn Fn(f64, &[f64]) -> f64| {
            let of_place = |&place: &usize| {
                boxes.rows.iter().zip(&drawn.hits[place]).map(|(row, own)| of(row.copies.into(), own)).sum::<f64>()
            };
            moments(places.iter().map(of_place))[0]
        };
        let (rows, noise) = (mean_over(&|copies, _| copies), mean_over(&|copies, own| copies * copies / own[ring]));
        // One hit is certain at a point that was drawn by its weight.
        let [outer, inner] = [0, RINGS.len() - 1].map(|at| mean_over(&|copies, own| (own[at] - copies).max(0.0)));
        self.growth = ((outer + 0.1) / (inner + 0.1)).clamp(1.0, 8.0);
        self.repetitions = self.each() as f64 * noise / (NOISE[0] * rows.sqrt()).min(NOISE[1]);
        self.efficiency = size / count;

        let points = Vec::from_iter(places.iter().map(|&place| drawn.points[place].0.clone()));
        let fresh = usual_deviations(&moments_at(context, space, &points, 32).await?);
        self.size *= RINGS[ring];
        if !fresh.is_empty() {
            // The boxes take the shape of the scatter, and keep their volume.
            let seen = || boxes.rows.iter().flat_map(|row| &row.seen);
            self.size *= moments(seen().map(|&(at, _)| (self.deviations[at] / fresh[at]).ln()))[0].exp();
            self.deviations = fresh;
        }
        self.roughness = match () {
            () if boxes.are_exact(&self.radii()) => 0.0,
            () if self.size > WIDE => f64::INFINITY,
            () => {
                self.measure_roughness(setting, &Vec::from_iter(points.iter().take(FLATNESS_TEST.0).map(Vec::as_slice)))
                    .await?
            }
        };
        self.plan(context, boxes, allowance - self.price * count * self.each() as f64, count);
        Ok(())
    }

    /// Decides whether the boxes are to shrink further.
    fn plan(&mut self, context: &Context, boxes: &Boxes, allowance: f64, draws: f64) {
        let cost_of = |effective: f64| self.price * self.repetitions.max(32.0) * effective / self.efficiency;
        if self.roughness < FLAT[0] && self.stages > 2 {
            self.is_ready = true;
            // Where it comes cheap, this removes what the test cannot see.
            if !boxes.are_exact(&self.radii()) && self.growth * cost_of(Self::wanted(context)) < allowance / 8.0 {
                (self.size, self.repetitions) = (self.size / 2.0, self.repetitions * self.growth);
            }
        } else if self.size <= WIDE && self.growth * cost_of(3.0 * EFFECTIVE[1] + draws * self.efficiency) > allowance {
            self.is_ready = true;
        } else if !self.is_ready {
            self.repetitions *= self.growth;
        }
    }

    pub fn is_flat(&self) -> bool {
        self.roughness < FLAT[1]
    }

    /// Draws until there are enough. Also says whether there are as many as a posterior needs.
    pub async fn finish(&self, setting: Setting<'_>, allowance: f64) -> Result<(Run, bool)> {
        let (Setting { context, boxes, .. }, rings) = (setting, [2.0, 1.0]);
        let (mut points, mut ln_weights, mut of_wider, mut count) = (Vec::new(), Vec::new(), Vec::new(), 0.0);
        let (wanted, affordable) = (Self::wanted(context), allowance / (self.price * self.each() as f64));
        let mut size = 0.0;
        while count == 0.0 || (size < wanted && count < affordable.min(200.0 * wanted) && !context.is_out_of_time()) {
            let efficiency = if size > 0.0 { size / count } else { 2.0 * self.efficiency };
            let more = (1.1 * (wanted - size) / efficiency).min(affordable - count).clamp(500.0, 65_536.0).ceil();
            let drawn = self.draw(setting, more as usize, &rings).await?;
            of_wider.push(normalize_logarithms(&mut drawn.ln_weights(boxes, 0)));
            let own = drawn.ln_weights(boxes, 1);
            for ((point, _), weight) in drawn.points.into_iter().zip(own).filter(|(_, weight)| weight.is_finite()) {
                points.push(point);
                ln_weights.push(weight);
            }
            (count, size) = (count + more, effective_size(&weights_of(ln_weights.clone())));
        }
        if points.is_empty() {
            return Err(Status::BadValue.error(
                "No repetition of the model came near the data. Check their units and the bounds, or give a larger Budget.",
            ));
        }
        let sums = [normalize_logarithms(&mut of_wider), normalize_logarithms(&mut ln_weights)];
        let [wider, own] =
            [0, 1].map(|at| sums[at] + boxes.ln_constant(&self.radii(), rings[at], self.each()) - count.ln());
        // The error of a smooth density's mean over a box grows with the square of its size. Near a point mass there is
        // no density.
        let found = match () {
            () if boxes.are_exact(&self.radii()) => own,
            () if (own - wider).abs() > 0.4 || !self.is_flat() => f64::NAN,
            () => own + (own - wider) / 3.0,
        };
        let places = resampled(
            &ln_weights,
            (context.options.samples as usize).div_ceil(2).max(1000),
            &mut fresh_random(context),
        );
        let run = Run {
            effective_size: size.min(places.len() as f64),
            points: places.into_iter().map(|place| points[place].clone()).collect(),
            ln_evidence: [found, 4.0 / 3.0 * (1.0 / size - 1.0 / count).max(0.0).sqrt()],
        };
        Ok((run, size >= EFFECTIVE[1]))
    }
}
