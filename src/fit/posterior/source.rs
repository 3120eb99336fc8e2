//! Where a sampler's mean outputs come from: the models themselves, or their emulator.

use super::emulation::Emulator;
use super::likelihood::{Compared, Likelihood};
use super::weights::{in_chunks, quantile};
use crate::error::Result;
use crate::fit::evaluate::{Point, outputs_of};
use crate::fit::search::Context;
use crate::fit::search::budget::whole_warps;

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub context: &'a Context,
    pub likelihood: &'a Likelihood,
    pub emulator: Option<&'a Emulator>,
    /// Whether the outputs are the models' own. An emulator then only steers the steps.
    pub is_direct: bool,
}

impl Source<'_> {
    /// Compares each point with the data, and gives what `keep` makes of that. `None` where the likelihood is 0.
    pub async fn compare<R: Send>(
        &self,
        points: &[&[f64]],
        keep: impl Fn(Compared) -> R + Sync,
    ) -> Result<Vec<Option<R>>> {
        let (Self { context, likelihood, .. }, mut all) = (*self, Vec::new());
        let judge = |outputs: Option<Vec<f64>>, point: &[f64]| likelihood.compare(&outputs?, point).map(&keep);
        if let Some(emulator) = self.emulator.filter(|_| !self.is_direct) {
            return in_chunks(context, points, |_, some| {
                Ok(emulator.outputs(some)?.into_iter().zip(some).map(|(own, point)| judge(own, point)).collect())
            });
        }
        for some in points.chunks(context.evaluator.capacity()) {
            let sets: Vec<Point> = some.iter().map(|point| likelihood.space.values(point).into()).collect();
            let simulations = context.evaluator.simulate(&sets, &[0], 1).await;
            all.extend(in_chunks(context, some, |first, own| {
                let outputs_of = |set: usize| outputs_of(&simulations, set);
                Ok((first..).zip(own).map(|(set, point)| judge(outputs_of(set), point)).collect())
            })?);
        }
        Ok(all)
    }

    /// For each point: the logarithms of its prior and of its likelihood. One outside the bounds is not simulated.
    pub async fn densities(&self, points: &[&[f64]]) -> Result<Vec<[f64; 2]>> {
        let space = &self.likelihood.space;
        let priors = Vec::from_iter(points.iter().map(|point| space.ln_prior(point)));
        let inside = points.iter().zip(&priors).filter(|(_, prior)| prior.is_finite()).map(|(point, _)| *point);
        let mut found = self.compare(&inside.collect::<Vec<_>>(), |compared| compared.ln_likelihood).await?.into_iter();
        let both = |prior: f64| match prior.is_finite().then(|| found.next()).flatten().flatten() {
            Some(ln_likelihood) => [prior, ln_likelihood],
            None => [f64::NEG_INFINITY; 2],
        };
        Ok(priors.into_iter().map(both).collect())
    }

    /// For each point: the least and the greatest log density in a few runs of the models themselves. Together they take
    /// at most about `allowance` from the budget.
    pub async fn simulated(&self, points: &[&[f64]], allowance: f64) -> Vec<[f64; 2]> {
        const RUNS: usize = 4;
        const MOST_REPETITIONS: f64 = 65536.0;
        let (Self { context, likelihood, .. }, mut ranges) = (*self, Vec::new());
        let (space, evaluator) = (&likelihood.space, &context.evaluator);
        let affordable = allowance / (context.effort.probe.price * (RUNS * points.len()) as f64);
        let repetitions = if context.is_deterministic() { 1 } else { whole_warps(affordable.min(MOST_REPETITIONS)) };
        for some in points.chunks(evaluator.capacity().div_ceil(RUNS)) {
            let sets = Vec::from_iter(some.iter().flat_map(|point| vec![Point::from(space.values(point)); RUNS]));
            let runs = evaluator.simulate(&sets, &evaluator.fresh_seeds(sets.len(), 1), repetitions).await;
            for (first, point) in (0..).step_by(RUNS).zip(some) {
                let of_run = |at: usize| Some(likelihood.compare(&outputs_of(&runs, at)?, point)?.ln_likelihood);
                let found =
                    (first..first + RUNS).map(|at| space.ln_prior(point) + of_run(at).unwrap_or(f64::NEG_INFINITY));
                ranges.push([0.0, 1.0].map(|share| quantile(found.clone(), share)));
            }
        }
        ranges
    }

    /// Whether the budget or MaxTime allows no more points.
    pub fn is_spent(&self) -> bool {
        self.context.is_out_of_time() || (self.is_direct && self.context.left() <= 0.0)
    }
}
