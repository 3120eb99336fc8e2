//! Other parameter sets that fit about as well as the best.

use nalgebra::{DMatrix, DVector, SymmetricEigen};

use super::linear::Inference;
use super::measure::Measured;
use crate::error::Result;
use crate::fit::evaluate::{Point, Purpose};
use crate::fit::objective::LossEstimate;
use crate::fit::search::budget::whole_warps;
use crate::fit::search::converge::converge;
use crate::fit::search::noisy::iteration_price;
use crate::fit::search::{Context, Descent};
use crate::rng::Philox;

/// A set is a good one while its cost is within this share of the best, or within the noise.
const GOOD_ENOUGH: f64 = 0.25;
/// A direction is open where its standard error exceeds this many units.
const OPEN: f64 = 0.1;
/// The standard deviation of a leap along an open direction, in units.
const LEAP: f64 = 0.2;
const LEAPS: usize = 16;
const ITERATIONS: u32 = 5;
/// With fewer, a leap would not find its way back down.
const FEWEST_REPETITIONS: f64 = 32.0;
/// The share of the allowance with which their ends are measured.
const MEASURING: f64 = 0.3;

#[derive(Clone, Debug)]
pub struct GoodSet {
    pub values: Vec<f64>,
    /// As the best's repetitions would measure it. It has fewer, so it is below the best's only if clearly so.
    pub cost: f64,
    pub(super) loss: LossEstimate,
}

/// The good ones among these points, the best first.
pub fn good_sets(context: &Context, best: &Measured, points: Vec<(Vec<f64>, LossEstimate)>) -> Vec<GoodSet> {
    let judge = |(values, loss): (Vec<f64>, LossEstimate)| {
        let squares = loss.squares.max(best.loss.squares.min(loss.squares + 3.0 * loss.error()));
        let [cost, clear] = match !context.evaluator.objective.has_residuals() {
            true => [loss.squares; 2],
            false => [squares + best.loss.noise, loss.squares - loss.error()].map(|mean| mean.max(0.0).sqrt()),
        };
        // Where the best fit is perfect, a share of its cost would be nothing.
        let is_within_noise = context.evaluator.objective.has_residuals()
            && clear * clear <= best.cost * best.cost + context.problem.chi2_unit(best.loss.squares);
        (is_within_noise || clear <= best.cost + GOOD_ENOUGH * best.cost.abs()).then_some(GoodSet {
            values,
            cost,
            loss,
        })
    };
    let mut sets: Vec<GoodSet> = points.into_iter().filter_map(judge).collect();
    sets.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    sets
}

/// Leaps along the directions that the data leave open, and descends again. A search's own points huddle together, and
/// would make any prediction look certain.
pub async fn sample_open_directions(
    context: &Context,
    winner: &Descent,
    inference: &Inference,
    allowance: f64,
) -> Result<Vec<(Vec<f64>, LossEstimate)>> {
    let (problem, size) = (&context.problem, winner.dimensions());
    let fewest_repetitions = if context.is_deterministic() { 1.0 } else { FEWEST_REPETITIONS };
    let each = f64::from(ITERATIONS + 1) * iteration_price(context, winner) * fewest_repetitions;
    let count = LEAPS.min((allowance / each) as usize);
    if size == 0 || count == 0 || !inference.covariance.iter().all(|entry| entry.is_finite()) {
        return Ok(Vec::new());
    }
    let shape = SymmetricEigen::new(inference.covariance.clone());
    let spreads =
        shape.eigenvalues.map(|variance| if variance > OPEN * OPEN { variance.sqrt().min(LEAP) } else { 0.0 });
    if spreads.max() == 0.0 {
        return Ok(Vec::new());
    }
    let (axes, seed) =
        (shape.eigenvectors * DMatrix::from_diagonal(&spreads), context.evaluator.seed_for(Purpose::OtherSets, 0));
    let leap = |index: usize| {
        let mut random = Philox::new(seed, index as u64, 0);
        let offset = &axes * DVector::from_fn(size, |_, _| random.normal_double());
        // From a bound, only one of the two ways leads anywhere.
        let way = |sign: f64| winner.moved(&winner.centre, &(sign * &offset));
        let lost = |sign: f64| (winner.step_between(&winner.centre, &way(sign)) - sign * &offset).norm();
        let start = way(if lost(1.0) <= lost(-1.0) { 1.0 } else { -1.0 });
        winner.offshoot(winner.layout.clone(), &winner.layout.values(problem, &start))
    };
    let mut descents: Vec<Descent> = (0..count).map(leap).collect();
    converge(context, &mut descents, (1.0 - MEASURING) * allowance, ITERATIONS).await?;
    // Afresh, since a descent keeps a lucky cost.
    let points: Vec<Point> = descents.iter().map(|descent| descent.values(problem).into()).collect();
    let affordable = (MEASURING * allowance / (count as f64 * winner.price)).min(winner.repetitions_for(problem, 0.05));
    let trials = context
        .evaluator
        .evaluate(&points, 1, if context.is_deterministic() { 1 } else { whole_warps(affordable) })
        .await?;
    Ok(points.into_iter().zip(trials).filter_map(|(point, trial)| Some((point.values, trial?.loss))).collect())
}
