//! Takes descents to their minima, with or without noise. It is for the work that follows the search.

use super::budget::whole_warps;
use super::context::Context;
use super::descent::Descent;
use super::noisy;
use super::smooth::{self, Precision};
use crate::error::Result;

/// Without noise, a descent that needs more iterations than this is crawling.
const MOST_SMOOTH_ITERATIONS: u32 = 200;
/// Under noise, a descent rests after this many iterations without a gain.
const PATIENCE: u32 = 3;
/// A point of a cloud needs no more repetitions than make its noise add this much to chi-square.
const ENOUGH: f64 = 0.5;

/// How many descents' trials may be held in memory together.
pub fn most_at_once(context: &Context, dimensions: usize) -> usize {
    (4 * context.evaluator.capacity() / (3 * dimensions + 8)).max(1)
}

async fn converge_smoothly(context: &Context, descents: &mut [Descent], precision: Precision) -> Result<()> {
    let dimensions = descents.iter().map(Descent::dimensions).max().unwrap_or(0);
    for some in descents.chunks_mut(most_at_once(context, dimensions)) {
        for descent in &mut *some {
            (descent.idle, descent.iterations, descent.radius) = (0, 0, descent.radius.max(1e-3));
        }
        for iteration in 0..MOST_SMOOTH_ITERATIONS {
            let is_moving =
                |descent: &&mut Descent| iteration == 0 || !(descent.has_failed() || smooth::has_converged(descent));
            let moving: Vec<&mut Descent> = some.iter_mut().filter(is_moving).collect();
            if moving.is_empty() {
                break;
            }
            smooth::iterate(context, moving, precision).await?;
        }
    }
    Ok(())
}

/// For a model without randomness: to the precision of its arithmetic.
pub async fn polish(context: &Context, descent: &mut Descent) -> Result<()> {
    converge_smoothly(context, std::slice::from_mut(descent), Precision::Full).await
}

/// Under noise it makes up to so many iterations, within `allowance` for all of them together.
pub async fn converge(context: &Context, descents: &mut [Descent], allowance: f64, iterations: u32) -> Result<()> {
    if context.is_deterministic() {
        return converge_smoothly(context, descents, Precision::Statistical).await;
    }
    let (dimensions, count) = (descents.iter().map(Descent::dimensions).max().unwrap_or(0), descents.len());
    for some in descents.chunks_mut(most_at_once(context, dimensions)) {
        let mut left = allowance * some.len() as f64 / count as f64;
        some.iter_mut().for_each(|descent| descent.idle = 0);
        let mut repetitions = 8;
        for iteration in 0..iterations {
            let is_moving =
                |descent: &&mut Descent| iteration == 0 || (descent.idle < PATIENCE && !descent.has_failed());
            let moving: Vec<&mut Descent> = some.iter_mut().filter(is_moving).collect();
            if moving.is_empty() {
                break;
            }
            let price: f64 = moving.iter().map(|descent| noisy::iteration_price(context, descent)).sum();
            let enough =
                moving.iter().map(|descent| descent.repetitions_for(&context.problem, ENOUGH)).fold(0.0, f64::max);
            // Until its loss is known, nothing says how many a descent needs.
            let most = if iteration == 0 { enough.min(256.0) } else { enough };
            repetitions = whole_warps((left / (price * (f64::from(iterations - iteration) + 0.5))).min(most));
            left -= price * repetitions as f64;
            noisy::iterate(context, moving, repetitions).await?;
        }
        let mut all: Vec<&mut Descent> = some.iter_mut().filter(|descent| !descent.has_failed()).collect();
        let repetitions = noisy::boosted(context, &all, repetitions);
        noisy::test(context, &mut all, repetitions).await?;
    }
    Ok(())
}

/// The same, and then removes the noise that the last steps followed.
pub async fn converge_precisely(
    context: &Context,
    descents: &mut [Descent],
    allowance: f64,
    iterations: u32,
) -> Result<()> {
    converge(context, descents, allowance / 2.0, iterations).await?;
    let (dimensions, count) = (descents.iter().map(Descent::dimensions).max().unwrap_or(0), descents.len() as f64);
    for some in descents.chunks_mut(most_at_once(context, dimensions)).filter(|_| !context.is_deterministic()) {
        let price = some.iter().map(|descent| noisy::price_of(context, descent)).sum::<f64>() / some.len() as f64;
        let sound = some.iter().filter(|descent| !descent.has_failed());
        let enough = sound.map(|descent| descent.repetitions_for(&context.problem, 0.04 * ENOUGH)).fold(0.0, f64::max);
        noisy::correct(context, some, (allowance / (2.0 * count * price)).min(enough)).await?;
    }
    Ok(())
}
