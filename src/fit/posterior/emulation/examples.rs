//! The simulations that an emulator learns from.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::coding::{Coding, places_of};
use super::emulator::Emulator;
use crate::error::Result;
use crate::fit::evaluate::{Point, outputs_of};
use crate::fit::posterior::likelihood::Likelihood;
use crate::fit::posterior::weights::{in_chunks, quantile};
use crate::fit::search::Context;
use crate::fit::search::budget::whole_warps;
use crate::model::Simulation;

/// An experiment with little noise still gets this share of the noisiest one's repetitions, and so many if that has them.
/// With fewer, an output that is no plain mean would be biased.
const LEAST_SHARE: f64 = 0.125;
const FEWEST: u64 = 256;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Example {
    /// The parameters' coordinates.
    pub point: Vec<f64>,
    /// Empty if it failed.
    pub labels: Vec<f64>,
}

/// The examples of one round.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Batch {
    pub(super) examples: Vec<Example>,
    /// For each label: its usual variance, times `repetitions`.
    variances: Vec<f64>,
    /// Of the experiment that has most.
    pub repetitions: u64,
    /// What one repetition took from the budget, on average.
    pub price: f64,
    /// For each experiment: its share of those repetitions, and the work of one at all points.
    shares: Vec<f64>,
    works: Vec<f64>,
}

/// The newest batch comes last.
pub type Examples = Vec<Batch>;

/// A parameter set's labels, and their variances times the most repetitions of an experiment. `None` if it failed.
pub(super) fn labels_of(
    coding: &Coding,
    (simulations, repetitions): (&[Simulation], &[u64]),
    set: usize,
) -> Option<(Vec<f64>, Vec<f64>)> {
    let (mut labels, mut variances) = (outputs_of(simulations, set)?, Vec::new());
    for (one, share) in simulations.iter().zip(shares_of(repetitions)) {
        variances.extend(one.variance_of(set).iter().map(|variance| variance.max(0.0) / share));
    }
    coding.encode(&mut labels, &mut variances).then_some((labels, variances))
}

/// What noise of these variances adds to chi-square, under these weights.
pub(super) fn noise_of(variances: &[f64], weights: &[f64]) -> f64 {
    variances.iter().zip(weights).map(|(variance, weight)| variance * weight * weight).sum()
}

fn shares_of(repetitions: &[u64]) -> impl Iterator<Item = f64> {
    let most = repetitions.iter().copied().max().unwrap_or(1) as f64;
    repetitions.iter().map(move |&own| own as f64 / most)
}

/// The repetitions of each experiment, up to `most`, that leave the least noise for their work. They go as the root of
/// its noise over its work, as in a stratified sample (Neyman, J. R. Stat. Soc. 97, 1934).
fn allotment(noises: &[f64], works: &[f64], most: u64) -> Vec<u64> {
    let needs = Vec::from_iter(noises.iter().zip(works).map(|(noise, work)| (noise / work).sqrt()));
    let greatest = needs.iter().copied().fold(0.0, f64::max);
    let share_of = |need: f64| if greatest > 0.0 { (need / greatest).max(LEAST_SHARE) } else { 1.0 };
    needs.into_iter().map(|need| whole_warps(share_of(need) * most as f64).max(FEWEST).min(most)).collect()
}

impl Batch {
    /// `repetitions` are for each experiment.
    pub async fn new(
        context: &Context,
        likelihood: &Likelihood,
        points: Vec<Vec<f64>>,
        repetitions: &[u64],
    ) -> Result<Self> {
        let (evaluator, coding, space) = (&context.evaluator, Coding::new(likelihood), &likelihood.space);
        let (before, mut examples, mut variances) = (evaluator.used(), Vec::new(), Vec::new());
        let mut works = vec![0.0; repetitions.len()];
        for some in points.chunks(evaluator.capacity()) {
            let sets: Vec<Point> = some.iter().map(|point| space.values(point).into()).collect();
            let seeds = evaluator.fresh_seeds(sets.len(), 1);
            let simulations = evaluator.simulate_unevenly(&sets, &seeds, repetitions).await;
            for ((work, setup), one) in works.iter_mut().zip(&context.problem.setups).zip(&simulations) {
                *work += (0..sets.len()).map(|set| setup.model.work(one, set)).sum::<f64>();
            }
            let example_of = |(set, point): (usize, &Vec<f64>)| {
                let (labels, variances) = labels_of(&coding, (&simulations, repetitions), set).unzip();
                (
                    Example { point: point[..space.slots.len()].into(), labels: labels.unwrap_or_default() },
                    variances.filter(|_| set % 16 == 0),
                )
            };
            for (example, own) in
                in_chunks(context, some, |first, own| Ok((first..).zip(own).map(example_of).collect()))?
            {
                examples.push(example);
                variances.extend(own);
            }
        }
        // A few points may be far noisier than the rest.
        let usual = |at: usize| {
            let most = quantile(variances.iter().map(|own| own[at]), 0.9);
            variances.iter().map(|own| own[at].min(most)).sum::<f64>() / variances.len().max(1) as f64
        };
        let (shares, most) = (shares_of(repetitions).collect(), repetitions.iter().copied().max().unwrap_or(1));
        let price = (evaluator.used() - before) / (points.len() as f64 * most as f64);
        Ok(Self {
            examples,
            variances: (0..coding.labels()).map(usual).collect(),
            repetitions: most,
            price,
            shares,
            works,
        })
    }

    /// What the noise of one repetition adds to chi-square, under these weights.
    pub(super) fn noise_of_one(&self, weights: &[f64]) -> f64 {
        noise_of(&self.variances, weights)
    }

    /// The repetitions of each experiment, up to `most`, for further points like its own.
    pub fn allot(&self, (context, likelihood): (&Context, &Likelihood), emulator: &Emulator, most: u64) -> Vec<u64> {
        // A Budget counts repetitions and not their work, so fewer in one experiment would save none of it.
        if context.evaluator.highest_price.is_none() {
            return vec![most; self.shares.len()];
        }
        let noise_in = |(place, share): (Range<usize>, &f64)| {
            share * noise_of(&self.variances[place.clone()], &emulator.reduction.weights[place])
        };
        allotment(&Vec::from_iter(places_of(likelihood).into_iter().zip(&self.shares).map(noise_in)), &self.works, most)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repetitions_go_as_the_root_of_noise_over_work() {
        assert_eq!(allotment(&[4.0, 1.0, 4.0, 0.0], &[1.0, 1.0, 16.0, 1.0], 8192), [8192, 4096, 2048, 1024]);
        assert_eq!(allotment(&[4.0, 0.0], &[1.0, 1.0], 512), [512, 256]);
        assert_eq!(allotment(&[4.0, 0.0], &[1.0, 1.0], 1), [1, 1]);
        assert_eq!(allotment(&[0.0, 0.0], &[1.0, 9.0], 4096), [4096, 4096]);
    }
}
