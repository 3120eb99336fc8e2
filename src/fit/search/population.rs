//! The search by a population, which needs only costs.

use super::budget::whole_warps;
use super::context::Context;
use super::magnitudes::Magnitudes;
use crate::error::Result;
use crate::fit::evaluate::{Point, Purpose};
use crate::fit::problem::{Problem, Slot};
use crate::optimize::{Axis, Search, SearchMethod, SearchSpace};
use crate::rng::Philox;
use crate::trace::signal::median;

/// A screened start is the best of this many draws for each member, and of no more than the second in all.
const DRAWS: [usize; 2] = [100, 20_000];
/// The weight of a point's doubt in that choice, against a floor that is as high as the data's variance.
const DOUBT: f64 = 0.1;
/// A batch waits for its slowest point. So the default search skips one whose work is foreseen to be this many times the
/// median of its generation. The population can still move to dear ground, a step at a time.
const TOO_DEAR: f64 = 3.5;

pub struct Population {
    pub search: Search,
    /// The default search works in the unit cube. A method that the user chose works on the parameters themselves.
    map: Option<Magnitudes>,
    /// Whether every group takes the values of the first.
    ties_groups: bool,
}

/// The default search's size and repetitions, for an iteration that may spend this many repetitions.
pub fn shape_for(context: &Context, dimensions: usize, repetitions: f64) -> [u64; 2] {
    // More goes in equal measure to more members and to more repetitions.
    let (each, usual_size) = (repetitions / (1.0 + context.options.rescore), 8.0 * dimensions.clamp(3, 40) as f64);
    let repetitions = context.options.repetitions.unwrap_or(whole_warps(2.5 * (32.0 * each / usual_size).sqrt()));
    [context.options.swarm_size.unwrap_or((each as u64 / repetitions).clamp(12, 2000)), repetitions]
}

impl Population {
    /// It starts from the parameter sets `from`, and else from the screen's choice or from random points. `round`
    /// picks its random numbers.
    pub fn new(
        context: &Context,
        method: SearchMethod,
        [size, iterations]: [u64; 2],
        round: u64,
        from: &[Vec<f64>],
        ties_groups: bool,
    ) -> Result<Self> {
        let problem = &context.problem;
        let map = (context.options.method == SearchMethod::Auto).then(|| Magnitudes::new(problem).for_turn(round / 2));
        let space = match map {
            None => problem.space()?,
            Some(_) => {
                let is_free =
                    |slot: &Slot| !(slot.axis.is_fixed() || ties_groups && slot.group.is_some_and(|group| group > 0));
                let axes: Vec<Axis> =
                    problem.slots.iter().map(|slot| Axis::new(0.0, f64::from(is_free(slot)))).collect();
                SearchSpace::new(&axes, |index| problem.slots[index].name.clone())?
            }
        };
        let mut sets: Vec<Vec<f64>> = from.iter().take(size as usize).cloned().collect();
        if context.screens() {
            sets.extend(promising_points(context, map, size as usize - sets.len(), round, ties_groups)?);
        }
        let place = |(slot, &value): (usize, &f64)| match space.axes()[slot] {
            axis if ties_groups && axis.is_fixed() => axis.lower,
            _ => map.map_or(value, |map| map.share(&problem.slots[slot].axis, value)),
        };
        let mut settings = context.options.search_settings(method, size, iterations);
        settings.initial_points = sets.iter().flat_map(|values| values.iter().enumerate().map(place)).collect();
        Ok(Self {
            search: Search::new(space, settings, context.evaluator.seed_for(Purpose::Search, round), "SwarmSize")?,
            map,
            ties_groups,
        })
    }

    fn values(&self, problem: &Problem, point: &[f64]) -> Vec<f64> {
        let values = self.map.map_or_else(|| point.into(), |map| map.values(problem, point));
        if self.ties_groups { problem.tied(&values) } else { values }
    }

    /// The parameter sets that are worth a second look, the likeliest first.
    pub fn candidates(&self, problem: &Problem) -> Vec<Vec<f64>> {
        self.search.candidates().iter().map(|point| self.values(problem, point)).collect()
    }

    /// One iteration. Points are ranked by their loss, with its doubt. Returns the mean price of those that did not
    /// fail, and whether the members are too alike for the noise to tell apart.
    pub async fn iterate(&mut self, context: &Context, repetitions: u64) -> Result<(Option<f64>, bool)> {
        let (problem, evaluator) = (&*context.problem, &context.evaluator);
        let asked: Vec<Point> =
            self.search.ask().chunks(problem.slots.len()).map(|point| self.values(problem, point).into()).collect();
        let mut members: Vec<f64> = self.search.population().scores.iter().map(|score| score.cost).collect();
        let (fresh, mut costs, mut limit) =
            (self.search.fresh_count(), vec![f64::NEG_INFINITY; asked.len()], f64::INFINITY);
        members.sort_by(f64::total_cmp);
        if context.screens() {
            limit = screen_limit(context.history().seen.lowest(), &members);
            let floors = evaluator
                .for_all(asked[..fresh].iter().collect(), true, |point| problem.outlook(&point.values).floor)?;
            costs[..fresh].copy_from_slice(&floors);
        }
        let mut passed: Vec<usize> = (0..asked.len()).filter(|&index| costs[index] <= limit).collect();
        if context.screens() && self.map.is_some() {
            let works = evaluator.for_all(passed.clone(), true, |index| problem.forecast_work(&asked[index].values))?;
            let most =
                TOO_DEAR * median(works.iter().copied().filter(|work| work.is_finite())).unwrap_or(f64::INFINITY);
            passed.iter().for_each(|&index| costs[index] = f64::INFINITY);
            let is_affordable = |&(index, work): &(usize, f64)| index >= fresh || work <= most;
            passed = passed.into_iter().zip(works).filter(is_affordable).map(|(index, _)| index).collect();
        }
        let points: Vec<Point> = passed.iter().map(|&index| asked[index].clone()).collect();
        let trials = evaluator.evaluate(&points, points.len(), repetitions).await?;
        for (&index, trial) in passed.iter().zip(&trials) {
            costs[index] = trial.as_ref().map_or(f64::INFINITY, |trial| trial.loss.rank());
        }
        evaluator.counters().screened += (asked.len() - passed.len()) as u64;
        let new = passed.partition_point(|&index| index < fresh);
        context.end_iteration(&points[..new], &trials[..new]);
        self.search.tell(&costs)?;

        let sound: Vec<_> = trials.iter().flatten().collect();
        let price =
            (!sound.is_empty()).then(|| sound.iter().map(|trial| trial.price).sum::<f64>() / sound.len() as f64);
        let best = sound.iter().map(|trial| trial.loss).min_by(|a, b| a.rank().total_cmp(&b.rank()));
        let spread = members.get(3 * members.len() / 4).map_or(f64::INFINITY, |poor| poor - members[0]);
        Ok((price, best.is_some_and(|best| spread < best.error() && best.squares < 0.5 * problem.flat_squares)))
    }
}

/// The screen's choice among random parameter sets.
pub fn promising_points(
    context: &Context,
    map: Option<Magnitudes>,
    count: usize,
    round: u64,
    ties_groups: bool,
) -> Result<Vec<Vec<f64>>> {
    let (problem, seed) = (&*context.problem, context.evaluator.seed_for(Purpose::Draws, round));
    let draws = (DRAWS[0] * count).min(DRAWS[1]).max(count);
    let mut drawn = context.evaluator.for_all((0..draws as u64).collect(), true, |index| {
        let shares = Magnitudes::draw_shares(problem, &mut Philox::new(seed, index, 0));
        let plain = || problem.slots.iter().zip(&shares).map(|(slot, &share)| slot.axis.at(share)).collect();
        let values: Vec<f64> = map.map_or_else(plain, |map| map.values(problem, &shares));
        let values = if ties_groups { problem.tied(&values) } else { values };
        let outlook = problem.outlook(&values);
        (outlook.floor / problem.flat_squares.max(f64::MIN_POSITIVE) + DOUBT * outlook.doubt, values)
    })?;
    // Ties keep their order, so the points that nothing speaks against are a uniform sample.
    drawn.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(drawn.into_iter().take(count).map(|(_, values)| values).collect())
}

/// The floor above which a point is not simulated. It lies well above the best cost seen, so a point that fits as
/// well as that one is never rejected. `members` are the population's losses, in rising order.
pub fn screen_limit(lowest_cost: f64, members: &[f64]) -> f64 {
    const MARGIN: f64 = 1.5;
    (MARGIN * lowest_cost).powi(2).max(members.get(3 * members.len() / 4).copied().unwrap_or(f64::INFINITY))
}
