//! Chooses the search that suits the problem, and runs it.

use serde::{Deserialize, Serialize};

use super::context::Context;
use super::descent::Descent;
use super::explore;
use super::halving::Halving;
use crate::error::Result;
use crate::fit::evaluate::{FitCheckpoint, Resumed};
use crate::fit::problem::Layout;
use crate::optimize::{SearchMethod, SearchState};

/// Why a fit ended. The numbers are its exit flag.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// The search spent its budget.
    Budget = 3,
    /// More search would gain less than the noise.
    Converged = 2,
    /// All parameters were fixed, so the one point was measured.
    NothingToSearch = 1,
    MaxIterations = 0,
    /// No point had a finite cost, and the result's numbers are NaN.
    NoFiniteCost = -2,
    MaxTime = -5,
}

impl Exit {
    pub fn message(self) -> &'static str {
        match self {
            Self::Budget => "The search spent its Budget.",
            Self::Converged => "The search converged: more of it would gain less than the noise.",
            Self::NothingToSearch => "All parameters are fixed, so that one point was measured.",
            Self::MaxIterations => "The search ran for MaxIterations.",
            Self::NoFiniteCost => {
                "No point had a finite cost over all its repetitions. Check the bounds and any Cost function, and \
                 simulate a point to see why it fails."
            }
            Self::MaxTime => "The search ran for MaxTime.",
        }
    }
}

/// What a checkpoint holds of the search.
#[derive(Serialize, Deserialize)]
enum Plan {
    Race(Halving),
    /// Which of the legs it is, and its population.
    Population(usize, Box<SearchState>),
}

impl Plan {
    /// The points that it has found, the best first.
    fn points(self, context: &Context) -> Result<Vec<Vec<f64>>> {
        match self {
            Self::Race(halving) => halving.points(context),
            Self::Population(_, state) => explore::points_of(context, *state),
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
    pub reserves: Vec<Descent>,
    /// Whether the first is known to be the best more precisely than a shortlist could tell.
    pub is_refined: bool,
    pub exit: Exit,
}

/// `owner` names the caller in the checkpoint.
pub async fn search(context: &mut Context, owner: &str) -> Result<Found> {
    let layout = Layout::free(&context.problem);
    let Context { options, effort, evaluator, history, .. } = context;
    let (mut file, resumed) =
        FitCheckpoint::open::<Plan>(owner, options, [effort.size, effort.repetitions], evaluator, history).await?;
    let plan = match resumed {
        Resumed::Nothing => None,
        Resumed::Plan(plan) => Some(plan),
        Resumed::Points(plan) => {
            context.starts = plan.points(context)?.concat();
            None
        }
    };
    let mut found = if context.options.method == SearchMethod::Auto && context.can_descend() {
        let mut halving = if let Some(Plan::Race(halving)) = plan { halving } else { Halving::default() };
        let candidates = halving
            .run(context, &layout, |context, halving, is_last| {
                file.update(&context.evaluator, &context.history, || Plan::Race(halving.clone()), is_last)
            })
            .await?;
        let exit = if halving.has_converged { Exit::Converged } else { Exit::Budget };
        let reserves =
            halving.reserves.iter().map(|values| Descent::new(&context.problem, layout.clone(), values)).collect();
        let exit = if halving.is_done() { exit } else { Exit::MaxIterations };
        Found { candidates, reserves, is_refined: halving.is_done(), exit }
    } else {
        let stored = if let Some(Plan::Population(leg, state)) = plan { Some((leg, *state)) } else { None };
        let candidates = by_population(context, &mut file, stored).await?;
        let candidates =
            candidates.iter().map(|values| Descent::new(&context.problem, layout.clone(), values)).collect();
        let exit = if context.options.method == SearchMethod::Auto && context.options.max_iterations.is_none() {
            Exit::Budget
        } else {
            Exit::MaxIterations
        };
        Found { candidates, reserves: Vec::new(), is_refined: false, exit }
    };
    if found.candidates.is_empty() {
        (found.candidates, found.is_refined) = (std::mem::take(&mut found.reserves), false);
    }
    if layout.dimensions() == 0 {
        found.exit = Exit::NothingToSearch;
    } else if !found.is_refined && context.iterations() < context.effort.iterations && context.is_out_of_time() {
        found.exit = Exit::MaxTime;
    }
    context.evaluator.is_searching = false;
    Ok(found)
}

/// Without residuals, the default is differential evolution to find the basin and CMA-ES to descend it.
fn legs(context: &Context) -> Vec<Leg> {
    let (effort, method) = (&context.effort, context.options.method);
    if method != SearchMethod::Auto || Layout::free(&context.problem).dimensions() == 0 {
        return vec![Leg { method, iterations: effort.iterations, rise: 1.0 }];
    }
    // At these rises, an iteration costs 4.6 of the first on average.
    let all = (effort.search as f64 / (4.6 * (effort.size * effort.repetitions) as f64)) as u64;
    let all = context.options.max_iterations.unwrap_or(all.max(4));
    let first = Leg { method: SearchMethod::De, iterations: all.div_ceil(2), rise: 2.0 };
    let second = Leg { method: SearchMethod::Cmaes, iterations: all / 2, rise: 8.0 };
    [first, second].into_iter().filter(|leg| leg.iterations > 0).collect()
}

async fn by_population(
    context: &mut Context,
    file: &mut FitCheckpoint,
    mut stored: Option<(usize, SearchState)>,
) -> Result<Vec<Vec<f64>>> {
    let (mut candidates, mut repetitions) = (Vec::<Vec<f64>>::new(), context.effort.repetitions as f64);
    for (index, Leg { method, iterations, rise }) in legs(context).into_iter().enumerate() {
        if stored.as_ref().map_or(context.may_search(), |(leg, _)| *leg == index) {
            let from = candidates.iter().take(context.effort.size as usize).flatten().copied().collect::<Vec<_>>();
            let mut search = explore::start(context, method, [context.effort.size, iterations], index as u64, &from)?;
            stored.take().into_iter().for_each(|(_, state)| search.restore(state));
            while search.iterations() < iterations && context.may_search() {
                let risen = repetitions * rise.powf(search.iterations() as f64 / iterations as f64);
                explore::iterate(context, &mut search, (risen as u64).min(crate::model::MAX_REPETITIONS)).await?;
                let is_last = search.iterations() == iterations || !context.may_search();
                file.update(
                    &context.evaluator,
                    &context.history,
                    || Plan::Population(index, Box::new(search.state().clone())),
                    is_last,
                );
            }
            candidates = search.candidates();
        }
        repetitions *= rise;
    }
    Ok(candidates)
}
