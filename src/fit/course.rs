//! The course of a fit: search, compare the best points again, measure the winner, and say how sure it is.
//! Each step has seeds of its own, so luck in one does not flatter the next.

use serde::{Deserialize, Serialize};

use super::descent::Descent;
use super::jacobian::measure_jacobians;
use super::lab::{Lab, Level, Point, Resumed};
use super::layout::Layout;
use super::measure::{Measured, measure};
use super::others::{good_sets, wander};
use super::race::Race;
use super::uncertainty::Uncertainty;
use super::{Exit, FitResult, bootstrap, explore, linear, profile};
use crate::error::Result;
use crate::optimize::{SearchMethod, SearchState};

/// What a checkpoint holds of the search.
#[derive(Serialize, Deserialize)]
enum Plan {
    Race(Race),
    /// Which of the legs it is, and its population.
    Population(usize, Box<SearchState>),
}

impl Plan {
    /// The points that it has found, the best first.
    fn points(self, lab: &Lab) -> Result<Vec<Vec<f64>>> {
        match self {
            Self::Race(race) => race.points(lab),
            Self::Population(_, state) => explore::points_of(lab, *state),
        }
    }
}

/// A stretch of a search by population.
struct Leg {
    method: SearchMethod,
    iterations: u64,
    /// By how much the repetitions rise over it.
    rise: f64,
}

/// The points that a search ends with, the likeliest first.
pub struct Found {
    pub candidates: Vec<Descent>,
    /// For when all those fail.
    reserves: Vec<Descent>,
    /// Whether the first is known to be the best more precisely than a shortlist could tell.
    is_settled: bool,
    exit: Exit,
}

/// `owner` names the caller in the checkpoint.
pub async fn search(lab: &mut Lab, owner: &str) -> Result<Found> {
    let layout = Layout::free(&lab.problem);
    let plan = match lab.resume::<Plan>(owner).await? {
        Resumed::Nothing => None,
        Resumed::Plan(plan) => Some(plan),
        Resumed::Points(plan) => {
            lab.starts = plan.points(lab)?.concat();
            None
        }
    };
    let mut found = if lab.options.method == SearchMethod::Auto && lab.can_descend() {
        let mut race = if let Some(Plan::Race(race)) = plan { race } else { Race::default() };
        let candidates =
            race.run(lab, &layout, |lab, race, is_last| lab.keep(|| Plan::Race(race.clone()), is_last)).await?;
        let exit = if race.has_converged { Exit::Converged } else { Exit::Budget };
        let reserves = race.reserves.iter().map(|values| Descent::new(&lab.problem, layout.clone(), values)).collect();
        let exit = if race.is_done() { exit } else { Exit::MaxIterations };
        Found { candidates, reserves, is_settled: race.is_done(), exit }
    } else {
        let stored = if let Some(Plan::Population(leg, state)) = plan { Some((leg, *state)) } else { None };
        let candidates = by_population(lab, stored).await?;
        let candidates = candidates.iter().map(|values| Descent::new(&lab.problem, layout.clone(), values)).collect();
        let exit = if lab.options.method == SearchMethod::Auto && lab.options.max_iterations.is_none() {
            Exit::Budget
        } else {
            Exit::MaxIterations
        };
        Found { candidates, reserves: Vec::new(), is_settled: false, exit }
    };
    if found.candidates.is_empty() {
        (found.candidates, found.is_settled) = (std::mem::take(&mut found.reserves), false);
    }
    if layout.dimensions() == 0 {
        found.exit = Exit::NothingToSearch;
    } else if !found.is_settled && lab.iterations() < lab.effort.iterations && lab.is_out_of_time() {
        found.exit = Exit::MaxTime;
    }
    lab.is_searching = false;
    Ok(found)
}

/// Without residuals, the default is differential evolution to find the basin and CMA-ES to descend it.
fn legs(lab: &Lab) -> Vec<Leg> {
    let (effort, method) = (&lab.effort, lab.options.method);
    if method != SearchMethod::Auto || Layout::free(&lab.problem).dimensions() == 0 {
        return vec![Leg { method, iterations: effort.iterations, rise: 1.0 }];
    }
    // At these rises, an iteration costs 4.6 of the first on average.
    let all = (effort.search as f64 / (4.6 * (effort.size * effort.repetitions) as f64)) as u64;
    let all = lab.options.max_iterations.unwrap_or(all.max(4));
    let first = Leg { method: SearchMethod::De, iterations: all.div_ceil(2), rise: 2.0 };
    let second = Leg { method: SearchMethod::Cmaes, iterations: all / 2, rise: 8.0 };
    [first, second].into_iter().filter(|leg| leg.iterations > 0).collect()
}

async fn by_population(lab: &mut Lab, mut stored: Option<(usize, SearchState)>) -> Result<Vec<Vec<f64>>> {
    let (mut candidates, mut repetitions) = (Vec::<Vec<f64>>::new(), lab.effort.repetitions as f64);
    for (index, Leg { method, iterations, rise }) in legs(lab).into_iter().enumerate() {
        if stored.as_ref().map_or(lab.may_search(), |(leg, _)| *leg == index) {
            let from = candidates.iter().take(lab.effort.size as usize).flatten().copied().collect::<Vec<_>>();
            let mut search = explore::start(lab, method, [lab.effort.size, iterations], index as u64, &from)?;
            stored.take().into_iter().for_each(|(_, state)| search.restore(state));
            while search.iterations() < iterations && lab.may_search() {
                let risen = repetitions * rise.powf(search.iterations() as f64 / iterations as f64);
                explore::iterate(lab, &mut search, (risen as u64).min(crate::model::MAX_REPETITIONS)).await?;
                let is_last = search.iterations() == iterations || !lab.may_search();
                lab.keep(|| Plan::Population(index, Box::new(search.state().clone())), is_last);
            }
            candidates = search.candidates();
        }
        repetitions *= rise;
    }
    Ok(candidates)
}

/// The winner and its measurement, and the others that were compared with it. A point that passed the work limit by
/// luck fails when it is run again, so others stand behind it.
async fn confirm(lab: &mut Lab, found: &Found) -> Result<Option<(Descent, Measured, Vec<(Vec<f64>, Level)>)>> {
    let shortlist = lab.effort.shortlist;
    for (index, some) in found.candidates.chunks(shortlist).chain(found.reserves.chunks(shortlist)).enumerate() {
        let points: Vec<Point> = some.iter().map(|candidate| candidate.values(&lab.problem).into()).collect();
        let trials = lab.evaluate(&points, points.len(), lab.effort.shortlist_repetitions).await?;
        let mut ranked: Vec<(usize, Level)> =
            (0..).zip(&trials).filter_map(|(at, trial)| Some((at, trial.as_ref()?.level))).collect();
        let key = |&(at, level): &(usize, Level)| match (found.is_settled && index == 0, at) {
            (true, 0) => level.squares - 3.0 * level.error(),
            (true, _) => level.squares + 3.0 * level.error(),
            (false, _) => level.rank(),
        };
        ranked.sort_by(|a, b| key(a).total_cmp(&key(b)));
        for (rank, &(at, _)) in ranked.iter().enumerate() {
            if let Some(measured) = measure(lab, &points[at], lab.effort.final_repetitions).await? {
                let others = ranked[rank + 1..].iter().map(|&(at, level)| (points[at].values.clone(), level));
                return Ok(Some((some[at].clone(), measured, others.collect())));
            }
        }
    }
    Ok(None)
}

pub async fn fit(mut lab: Lab) -> Result<FitResult> {
    let lab = &mut lab;
    let found = search(lab, "fit").await?;
    let Some((mut winner, best, mut others)) = confirm(lab, &found).await? else {
        return Ok(FitResult::new(lab, Exit::NoFiniteCost, Measured::nothing(&lab.problem)));
    };
    let mut result = FitResult::new(lab, found.exit, best);
    result.others = good_sets(lab, &result.best, others.clone());
    result.notes.on_models(lab, &result.best)?;
    if lab.options.intervals && !lab.options.custom_cost && (lab.can_descend() || winner.centre.is_empty()) {
        let budget = lab.effort.for_intervals;
        let jacobian = measure_jacobians(lab, vec![(&mut winner, &result.best)], budget).await?.remove(0);
        let inference = linear::Inference::new(&lab.problem, &result.best, jacobian, &winner.centre);
        (winner.level, winner.variance) = (result.best.level, result.best.variance);
        others.extend(wander(lab, &winner, &inference).await?);
        result.others = good_sets(lab, &result.best, others);
        let mut uncertainty = Uncertainty::new(&lab.problem, &winner, &result.best, &inference, &result.others);
        if found.exit == Exit::MaxTime {
            uncertainty.notes.doubt("MaxTime cut the search short, so a better fit may lie outside the intervals.");
        }
        result.notes.append(std::mem::take(&mut uncertainty.notes));
        result.profiles = profile::profiles(lab, &winner, &inference, &uncertainty).await?;
        result.bootstrap = bootstrap::bootstrap(lab, &winner, &uncertainty).await?;
        result.uncertainty = Some(uncertainty);
    }
    result.close(lab);
    Ok(result)
}
