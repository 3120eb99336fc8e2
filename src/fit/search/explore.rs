//! The search by a population, which needs only costs.

use super::context::Context;
use crate::error::Result;
use crate::fit::evaluate::{Point, Purpose};
use crate::fit::problem::Layout;
use crate::optimize::{Search, SearchMethod, SearchSettings, SearchState};
use crate::rng::Philox;

/// A screened start is the best of this many draws for each member.
const DRAWS: usize = 100;

/// A search from the screen's choice of points, or else from random ones. `round` picks its random numbers.
pub fn start(
    context: &Context,
    method: SearchMethod,
    [size, iterations]: [u64; 2],
    round: u64,
    from: &[f64],
) -> Result<Search> {
    let mut settings = context.options.search_settings(method, size, iterations);
    settings.initial_points = from.into();
    if from.is_empty() && context.options.screens() && context.problem.can_be_screened() {
        settings.initial_points = promising_points(context, size as usize, round)?;
    }
    if round == 0 {
        settings.initial_points.splice(..0, context.starts.iter().copied());
        settings.initial_points.truncate(size as usize * context.problem.slots.len());
    }
    Search::new(context.problem.space()?, settings, context.evaluator.seed_for(Purpose::Search, round), "SwarmSize")
}

/// The points that a stored search remembers, the best first.
pub fn points_of(context: &Context, state: SearchState) -> Result<Vec<Vec<f64>>> {
    let mut search = Search::new(context.problem.space()?, SearchSettings::new(SearchMethod::De), 0, "SwarmSize")?;
    search.restore(state);
    Ok(search.candidates())
}

fn promising_points(context: &Context, count: usize, round: u64) -> Result<Vec<f64>> {
    let (problem, layout) = (&*context.problem, Layout::free(&context.problem));
    let (seed, flat) =
        (context.evaluator.seed_for(Purpose::Draws, round), problem.flat_squares().max(f64::MIN_POSITIVE));
    let draws = (DRAWS * count).min(20_000).max(count);
    let mut drawn = context.evaluator.for_all((0..draws as u64).collect(), true, |index| {
        let mut random = Philox::new(seed, index, 0);
        let shares: Vec<f64> = (0..layout.dimensions()).map(|_| random.uniform_double()).collect();
        let values = layout.values(problem, &shares);
        let outlook = problem.outlook(&values);
        (outlook.floor / flat + 0.1 * outlook.doubt, values)
    })?;
    // Ties keep their order, so the points that nothing speaks against are a uniform sample.
    drawn.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(drawn.into_iter().take(count).flat_map(|(_, values)| values).collect())
}

/// The floor above which a point is not simulated. It lies well above the best cost seen, so a point that fits as
/// well as that one is never rejected.
pub fn screen_limit(lowest_cost: f64, members: &mut [f64]) -> f64 {
    members.sort_by(f64::total_cmp);
    (1.5 * lowest_cost).powi(2).max(members.get(3 * members.len() / 4).copied().unwrap_or(f64::INFINITY))
}

/// One iteration. Points are ranked by their mean square less the simulation's bias.
pub async fn iterate(context: &mut Context, search: &mut Search, repetitions: u64) -> Result<()> {
    let asked: Vec<Point> =
        search.ask().chunks(context.problem.slots.len()).map(|values| values.to_vec().into()).collect();
    let (fresh, mut costs, mut limit) = (search.fresh_count(), vec![f64::NEG_INFINITY; asked.len()], f64::INFINITY);
    if context.options.screens() && context.problem.can_be_screened() {
        let mut members: Vec<f64> = search.population().scores.iter().map(|score| score.cost).collect();
        limit = screen_limit(context.history().seen.lowest(), &mut members);
        let floors = context
            .evaluator
            .for_all(asked[..fresh].iter().collect(), true, |point| context.problem.outlook(&point.values).floor)?;
        costs[..fresh].copy_from_slice(&floors);
    }
    let passed: Vec<usize> = (0..asked.len()).filter(|&index| costs[index] <= limit).collect();
    let points: Vec<Point> = passed.iter().map(|&index| asked[index].clone()).collect();
    let trials = context.evaluator.evaluate(&points, points.len(), repetitions).await?;
    for (&index, trial) in passed.iter().zip(&trials) {
        costs[index] = trial.as_ref().map_or(f64::INFINITY, |trial| trial.level.rank());
    }
    context.evaluator.counters().screened += (asked.len() - passed.len()) as u64;
    let new = passed.partition_point(|&index| index < fresh);
    context.end_iteration(&points[..new], &trials[..new]);
    search.tell(&costs)
}
