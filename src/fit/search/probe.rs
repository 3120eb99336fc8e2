//! A first, small batch, which shows whether the models have any randomness and what a repetition costs.

use super::budget::Probe;
use super::context::Context;
use super::magnitudes::Magnitudes;
use crate::error::Result;
use crate::fit::evaluate::{Counters, Point, Purpose};
use crate::fit::objective::Trial;
use crate::rng::Philox;

const POINTS: usize = 24;
const REPETITIONS: u64 = 4;
/// Batches are tried until some points do not fail.
const ATTEMPTS: u64 = 8;

pub async fn probe(context: &Context) -> Result<Probe> {
    let (problem, evaluator) = (&context.problem, &context.evaluator);
    let magnitudes = Magnitudes::new(problem);
    for attempt in 0..ATTEMPTS {
        let mut random = Philox::new(evaluator.seed_for(Purpose::Proposals, attempt), u64::MAX, 0);
        let drawn = std::iter::repeat_with(|| magnitudes.draw(problem, &mut random));
        let points: Vec<Point> = context
            .starts
            .iter()
            .take(POINTS / 2)
            .cloned()
            .chain(drawn)
            .take(POINTS.min(evaluator.capacity()))
            .map(Point::from)
            .collect();
        let trials: Vec<Trial> = evaluator.evaluate(&points, 1, REPETITIONS).await?.into_iter().flatten().collect();
        let mut prices: Vec<f64> = trials.iter().map(|trial| trial.price).collect();
        prices.sort_by(f64::total_cmp);
        if let Some(&price) = prices.get(prices.len() / 2) {
            return Ok(Probe { is_deterministic: trials.iter().all(|trial| !trial.is_random), price });
        }
    }
    let Counters { used, spent, .. } = *evaluator.counters();
    let price = used / spent as f64;
    Ok(Probe { is_deterministic: problem.setups.iter().all(|setup| setup.model.is_exact()), price })
}

/// Whether a point's repetitions differ. Randomness that is rare, or confined to a region, can escape the probe.
pub async fn is_random_at(context: &Context, point: Point) -> Result<bool> {
    const MORE_REPETITIONS: u64 = 64;
    if context.problem.setups.iter().all(|setup| setup.model.is_exact()) {
        return Ok(false);
    }
    Ok(context.evaluator.evaluate(&[point], 1, MORE_REPETITIONS).await?.iter().flatten().any(|trial| trial.is_random))
}
