//! Trains an emulator on the newest examples, and on the older ones that lie near them.

use nalgebra::DMatrix;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::chart::Chart;
use super::coding::Coding;
use super::emulator::{Emulator, Reduction};
use super::examples::{Batch, Example, Examples};
use super::teacher::Teacher;
use crate::array::learning::{Effect, View, multiply};
use crate::array::perceptron::Perceptron;
use crate::backend::Backend;
use crate::error::{Result, Status};
use crate::fit::posterior::likelihood::Likelihood;
use crate::fit::posterior::space::{Random, fresh_random, prior_fails};
use crate::fit::posterior::weights::{effective_size, in_chunks, quantile, resampled};
use crate::fit::search::Context;
use crate::rng::Philox;

/// More labels than this are reduced to their principal components.
const MOST_OUTPUTS: usize = 63;
/// An older example with less weight than this is dropped.
const LEAST_WEIGHT: f64 = 0.002;
/// A network learns on unless the labels' weights have changed by this factor among themselves.
const MOST_REWEIGHTING: f64 = 5.0;
/// Or unless its unit is this factor from what the labels now call for, so that the prior of its weights no longer suits:
/// as a rule, and on arrival, which is the best time to start afresh.
const MOST_MISMATCH: [f64; 2] = [3.0, 1.5];
/// A label counts as no further from the centre than this multiple of the squared spread.
const FURTHEST: f64 = 200.0;
/// The network is expected to miss this share of an example's squared distance from the centre, however precise that is.
const MISSED: f64 = 0.02;
/// The share of the labels' spread that is the floor of those that must be above 0.
const FLOOR: f64 = 0.005;
/// The share by which the estimate of their noise may be too low.
const UNSURE: f64 = 0.25;
/// A squared distance counts as no more than this multiple of the median. Particles can stray where a network errs.
const OUTLYING: f64 = 30.0;
/// The batches that are kept.
const MOST_BATCHES: usize = 8;
/// Examples are drawn so many times, in proportion to their weights.
const DRAWS: usize = 1 << 18;
/// The charts' deviations. A network starts smooth. If it misses its own examples by more than the second share of their
/// spread, sharper ones are tried, and one is kept if it leaves less than the third share of that misfit.
const DEVIATIONS: [f64; 3] = [0.4, 2.5, 12.0];
const MOST_MISFIT: f64 = 0.03;
const WORTH_SHARPNESS: f64 = 0.7;
/// With more parameters, the examples lie too far apart to show fine detail.
pub const FEW_DIMENSIONS: usize = 8;
/// Precise examples show more detail. So with many parameters the steps grow as the root of an example's repetitions:
/// from so many on, and at most by this factor.
const LONGER_TRAINING: (f64, f64) = (2048.0, 3.0);

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// The network is to lead the particles a few levels further.
    Exploring,
    /// The particles have just arrived, or did so earlier. It is to be precise.
    Arriving,
    Refining,
}

/// What training showed, in chi-square.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Findings {
    /// Of one repetition.
    pub noise: f64,
    /// The newest examples' mean squared distance from their centre, and from what the emulator before had expected.
    /// Neither includes their noise.
    pub spread: f64,
    pub surprise: f64,
}

impl Findings {
    /// Whether the emulator before has proved wrong.
    pub fn is_surprising(&self) -> bool {
        self.surprise > 0.5 * self.spread
    }
}

fn distance(a: &[f64], b: &[f64], weights: &[f64]) -> f64 {
    a.iter().zip(b).zip(weights).map(|((a, b), weight)| ((a - b) * weight).powi(2)).sum()
}

/// The mean, where the few largest count as no more than the rest.
fn usual(values: &[f64]) -> f64 {
    let [median, high] = [0.5, 0.95].map(|share| quantile(values.iter().copied(), share));
    let most = high.min(OUTLYING * median);
    values.iter().map(|value| value.min(most)).sum::<f64>() / values.len() as f64
}

/// The usual one of these squared distances of a batch's labels, less what their noise may explain.
fn beyond_noise(distances: &[f64], batch: &Batch, weights: &[f64]) -> f64 {
    usual(distances) - (1.0 + UNSURE) * batch.noise_of_one(weights) / batch.repetitions as f64
}

/// The leading right singular vectors of these rows, by subspace iteration (Halko, Martinsson and Tropp, SIAM Rev. 53,
/// 2011).
fn principal_directions(rows: &[f32], width: usize, random: &mut Random) -> Result<Vec<f32>> {
    let (count, stop) = (rows.len() / width, &|| Ok(()));
    let mut basis = Vec::from_iter((0..MOST_OUTPUTS * width).map(|_| random.random::<f32>() - 0.5));
    let (rows, mut parts) = (View::new(rows, [count, width]), vec![0.0; MOST_OUTPUTS * count]);
    for _ in 0..3 {
        multiply((&mut parts, count), Effect::Set, View::new(&basis, [MOST_OUTPUTS, width]), rows.turned(), stop)?;
        multiply((&mut basis, width), Effect::Set, View::new(&parts, [MOST_OUTPUTS, count]), rows, stop)?;
        let columns = DMatrix::from_iterator(width, MOST_OUTPUTS, basis.iter().map(|&value| f64::from(value)));
        basis = columns.qr().q().iter().map(|&value| value as f32).collect();
    }
    Ok(basis)
}

impl Reduction {
    /// In the network's units, but not yet along the basis.
    fn scaled(&self, labels: &[f64], furthest: f64) -> Vec<f32> {
        let pull = (furthest / distance(labels, &self.centre, &self.weights)).sqrt().min(1.0) / self.unit;
        labels
            .iter()
            .zip(&self.centre)
            .zip(&self.weights)
            .map(|((own, centre), weight)| ((own - centre) * weight * pull) as f32)
            .collect()
    }

    /// The network's targets for these examples, in rows of `width`.
    fn targets(&self, examples: &[&Example], width: usize, furthest: f64) -> Result<Vec<f32>> {
        let (labels, mut targets) = (self.centre.len(), vec![0.0; examples.len() * width]);
        let own =
            |one: &&Example| if one.labels.is_empty() { vec![0.0; labels] } else { self.scaled(&one.labels, furthest) };
        let rows = Vec::from_iter(examples.iter().flat_map(own));
        if self.basis.is_empty() {
            targets
                .chunks_mut(width)
                .zip(rows.chunks(labels))
                .for_each(|(row, own)| row[..labels].copy_from_slice(own));
        } else {
            let (rows, basis) =
                (View::new(&rows, [examples.len(), labels]), View::new(&self.basis, [width - 1, labels]));
            multiply((&mut targets, width), Effect::Set, rows, basis.turned(), &|| Ok(()))?;
        }
        targets
            .chunks_mut(width)
            .zip(examples)
            .for_each(|(row, one)| row[width - 1] = f32::from(!one.labels.is_empty()));
        Ok(targets)
    }
}

/// What an emulator expects of each example, as `measure` sees it.
fn expected<R: Send>(
    context: &Context,
    emulator: &Emulator,
    examples: &[Example],
    measure: impl Fn(&Example, &[f64]) -> R + Sync,
) -> Result<Vec<R>> {
    in_chunks(context, examples, |_, some| {
        let labels = emulator.labels(&some.iter().map(|one| &one.point[..]).collect::<Vec<_>>())?;
        Ok(some.iter().zip(labels).map(|(one, (labels, _))| measure(one, &labels)).collect())
    })
}

/// The centre of the newest labels, and what else they show.
fn survey(
    context: &Context,
    newest: &Batch,
    weights: &[f64],
    earlier: Option<&Emulator>,
) -> Result<(Vec<f64>, Findings)> {
    let sound = Vec::from_iter(newest.examples.iter().filter(|one| !one.labels.is_empty()));
    if sound.len() < 20 {
        return Err(prior_fails());
    }
    let some = || sound.iter().step_by(sound.len().div_ceil(2000));
    let mut centre = Vec::from_iter((0..weights.len()).map(|at| quantile(some().map(|one| one.labels[at]), 0.5)));
    let (noise, mut spread, mut surprise) = (newest.noise_of_one(weights), 0.0, 0.0);
    if let Some(emulator) = earlier {
        // The median of noisy labels is not their centre.
        let own = emulator.labels(&some().step_by(4).map(|one| &one.point[..]).collect::<Vec<_>>())?;
        centre = (0..weights.len()).map(|at| quantile(own.iter().map(|(labels, _)| labels[at]), 0.5)).collect();
        let gaps = expected(context, emulator, &newest.examples, |one, labels| {
            (!one.labels.is_empty())
                .then(|| (distance(labels, &centre, weights), distance(labels, &one.labels, weights)))
        })?;
        let (from_centre, from_labels): (Vec<f64>, Vec<f64>) = gaps.into_iter().flatten().unzip();
        (spread, surprise) = (usual(&from_centre), beyond_noise(&from_labels, newest, weights));
    }
    let distances = Vec::from_iter(sound.iter().map(|one| distance(&one.labels, &centre, weights)));
    let least = (1e-3 * noise / newest.repetitions as f64).max(1e-6);
    Ok((centre, Findings { noise, spread: beyond_noise(&distances, newest, weights).max(spread).max(least), surprise }))
}

/// The hidden units, the batch size and the steps, for examples with so many repetitions each.
fn sizes_for(backend: Backend, dimensions: usize, stage: Stage, repetitions: u64) -> [usize; 3] {
    let (effort, has_many) = (dimensions.min(16) + 2, dimensions > 4);
    let steps = match (backend, stage) {
        (Backend::Cpu, Stage::Exploring) => 200 + 35 * effort,
        (Backend::Cpu, _) => 200 + 170 * effort,
        (Backend::Gpu, Stage::Exploring) => 300 + 35 * effort,
        (Backend::Gpu, _) => 400 + 300 * effort,
    };
    let (usual_repetitions, most) = LONGER_TRAINING;
    let factor = if has_many { (repetitions as f64 / usual_repetitions).sqrt().clamp(1.0, most) } else { 1.0 };
    let steps = (factor * steps as f64) as usize;
    match backend {
        Backend::Cpu => [48, 256, steps],
        Backend::Gpu => [if has_many { 128 } else { 64 }, 1024, steps],
    }
}

impl Emulator {
    /// Itself, or one with a sharper chart if that follows the batch clearly better. `trained` makes one for a deviation.
    fn or_sharper(
        mut self,
        context: &Context,
        (batch, weights, spread): (&Batch, &[f64], f64),
        mut trained: impl FnMut(f64) -> Result<Self>,
    ) -> Result<Self> {
        let (mut misfit, first) = (self.misfit(context, batch, weights)?, self.chart.deviation);
        for deviation in DEVIATIONS.into_iter().filter(|&deviation| deviation > first) {
            if misfit < MOST_MISFIT * spread || context.is_out_of_time() {
                break;
            }
            let sharper = trained(deviation)?;
            let own = sharper.misfit(context, batch, weights)?;
            if own < WORTH_SHARPNESS * misfit {
                (self, misfit) = (sharper, own);
            }
        }
        Ok(self)
    }

    /// The usual squared distance of the batch's labels from its own, beyond what their noise may explain.
    fn misfit(&self, context: &Context, batch: &Batch, weights: &[f64]) -> Result<f64> {
        let gaps = expected(context, self, &batch.examples, |one, labels| {
            (!one.labels.is_empty()).then(|| distance(labels, &one.labels, weights))
        })?;
        Ok(beyond_noise(&Vec::from_iter(gaps.into_iter().flatten()), batch, weights))
    }

    /// The same one in the units of these weights, if it can learn on with them in this chart's clouds.
    fn continued(&self, chart: &Chart, weights: &[f64]) -> Option<Self> {
        let ratios = Vec::from_iter(weights.iter().zip(&self.reduction.weights).map(|(new, old)| new / old));
        let [least, factor, most] = [0.05, 0.5, 0.95].map(|share| quantile(ratios.iter().copied(), share));
        let mut own = (self.chart.suits(chart) && most < MOST_REWEIGHTING * least).then(|| self.clone())?;
        own.reduction.weights.iter_mut().for_each(|weight| *weight *= factor);
        own.reduction.unit *= factor;
        Some(own)
    }
}

/// For each example: the squared error that it is expected to leave, from its noise and from its distance to the centre.
/// It drops the older ones that no longer count.
///
/// A weight that depended on an example's own noise would bias the network. So the distances are the emulator's.
fn expected_errors(
    context: &Context,
    batches: &mut Examples,
    earlier: Option<&Emulator>,
    (centre, weights): (&[f64], &[f64]),
    spread: f64,
) -> Result<Vec<f64>> {
    let error_of = |batch: &Batch| batch.noise_of_one(weights) / batch.repetitions as f64 + MISSED * spread;
    let (newest, older) = batches.split_last_mut().expect("a batch");
    let (own, mut errors) = (error_of(newest), Vec::new());
    for (batch, emulator) in older.iter_mut().zip(std::iter::repeat(earlier).map_while(|own| own)) {
        let near = error_of(batch);
        let all = expected(context, emulator, &batch.examples, |_, labels| {
            near + MISSED * distance(labels, centre, weights)
        })?;
        let mut all = all.into_iter().map(|error| (LEAST_WEIGHT * error < own).then_some(error));
        batch.examples.retain(|_| all.next().flatten().inspect(|&error| errors.push(error)).is_some());
    }
    errors.resize(errors.len() + newest.examples.len(), own);
    Ok(errors)
}

/// `typical` is a point with the noise and the scales that the particles now have.
pub fn train(
    context: &Context,
    (likelihood, typical): (&Likelihood, &[f64]),
    batches: &mut Examples,
    earlier: Option<&Emulator>,
    stage: Stage,
) -> Result<(Emulator, Findings)> {
    batches.drain(..batches.len().saturating_sub(MOST_BATCHES));
    let (coding, mut random, backend) = (Coding::new(likelihood), fresh_random(context), context.evaluator.backend);
    let (weights, newest) = (coding.weights(likelihood, typical), batches.last().expect("a batch"));
    let (repetitions, (centre, findings)) = (newest.repetitions, survey(context, newest, &weights, earlier)?);
    let chart = Chart::new(context, &Vec::from_iter(newest.examples.iter().map(|one| &one.point[..])))?;
    let chart = chart.or(earlier.map(|old| old.chart.clone()));
    let chart = chart.ok_or_else(|| Status::BadValue.error("The bounds are too narrow to sample between them."))?;
    let errors = expected_errors(context, batches, earlier, (&centre, &weights), findings.spread)?;
    let examples = Vec::from_iter(batches.iter().flat_map(|batch| &batch.examples));
    let shares = Vec::from_iter(errors.iter().map(|error| error.recip()));
    let mut order = Vec::from_iter(resampled(&shares, DRAWS, &mut random).into_iter().map(|place| place as u32));
    order.shuffle(&mut random);
    let usual_error = errors.len() as f64 / shares.iter().sum::<f64>();
    // At first the data may lie far from most examples.
    let signal: f64 =
        (0..likelihood.dispersions.len()).map(|at| likelihood.target_at(at, typical).flat_squares()[0]).sum();
    let furthest = FURTHEST * (usual_error / MISSED).max(signal);

    let [hidden, batch_size, steps] = sizes_for(backend, likelihood.space.slots.len(), stage, repetitions);
    let drawn = order.iter().map(|&place| &examples[place as usize].labels).filter(|own| !own.is_empty()).take(2000);
    let spread = usual(&Vec::from_iter(drawn.clone().map(|labels| distance(labels, &centre, &weights))));
    let unit = findings.spread.max(spread / 10.0).sqrt() / 2.0;
    let most_mismatch = MOST_MISMATCH[usize::from(stage == Stage::Arriving)];
    let continued = earlier.filter(|_| !findings.is_surprising()).and_then(|old| old.continued(&chart, &weights));
    let continued = continued.filter(|old| (old.reduction.unit / unit).ln().abs() < most_mismatch.ln());
    let reduction = match &continued {
        Some(old) => old.reduction.clone(),
        None => {
            let mut reduction = Reduction { centre, weights: weights.clone(), unit, basis: Vec::new() };
            if coding.labels() > MOST_OUTPUTS {
                let rows = Vec::from_iter(drawn.flat_map(|labels| reduction.scaled(labels, furthest)));
                reduction.basis = principal_directions(&rows, coding.labels(), &mut random)?;
            }
            reduction
        }
    };
    let outputs = (coding.labels().min(MOST_OUTPUTS) + 1).next_multiple_of(4);
    let floor = FLOOR * (findings.spread / reduction.weights.len() as f64).sqrt();
    let targets = in_chunks(context, &examples, |_, some| reduction.targets(some, outputs, furthest))?;
    let miss = (usual_error.sqrt() / reduction.unit) as f32;
    let teacher = Teacher {
        context,
        examples: &examples,
        targets,
        order,
        batch_size,
        miss,
        effective_size: effective_size(&shares),
    };

    let fresh_steps = steps + if backend == Backend::Gpu { steps / 2 } else { steps };
    let mut fresh = |deviation: f64, steps: usize| {
        let network = Perceptron::new(chart.inputs(), hidden, outputs, &mut Philox::new(random.random(), 0, 0));
        let (chart, coding, reduction) = (chart.with_deviation(deviation), coding.clone(), reduction.clone());
        teacher.teach(Emulator { chart, coding, reduction, network, floor }, steps)
    };
    let best = match continued {
        Some(old) => teacher.teach(Emulator { floor, ..old }, steps)?,
        None => fresh(DEVIATIONS[0], fresh_steps)?,
    };
    if likelihood.space.slots.len() > FEW_DIMENSIONS {
        return Ok((best, findings));
    }
    // The next examples lie where this network leads. What it cannot follow now would be lost for good.
    let newest = (batches.last().expect("a batch"), &weights[..], findings.spread);
    Ok((best.or_sharper(context, newest, |deviation| fresh(deviation, 2 * fresh_steps))?, findings))
}
