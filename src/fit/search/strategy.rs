//! Chooses the search that suits the problem, and runs it.

use serde::{Deserialize, Serialize};

use super::budget::Probe;
use super::context::Context;
use super::descent::Descent;
use super::first_version;
use super::halving::Halving;
use super::multistart::Multistart;
use super::population::{Population, shape_for};
use super::probe::{is_random_at, probe};
use crate::error::Result;
use crate::fit::evaluate::{FitCheckpoint, Resumed};
use crate::fit::problem::Layout;
use crate::model::MAX_REPETITIONS;
use crate::optimize::{SearchMethod, SearchState};

/// Why a fit ended. The numbers are its exit flag.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// The search spent its budget.
    Budget = 3,
    /// Independent rounds of the search ended at the same best minimum.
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
            Self::Converged => "The search converged: independent restarts found the same best fit.",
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
struct State {
    /// Only the default search makes one.
    probe: Option<Probe>,
    starts: Vec<Vec<f64>>,
    plan: Plan,
}

#[derive(Serialize, Deserialize)]
enum Plan {
    Multistart(Box<Multistart>),
    Halving(Halving),
    /// Which of the legs it is, and its population.
    Population(usize, Box<SearchState>),
}

/// The points that a search ends with, the likeliest first.
pub struct Found {
    pub candidates: Vec<Descent>,
    /// Whether descents have ranked them. Otherwise they are to be compared again.
    pub are_ranked: bool,
    pub exit: Exit,
}

struct Searcher<'a> {
    context: &'a mut Context,
    layout: Layout,
    file: FitCheckpoint,
    probe: Option<Probe>,
}

/// `owner` names the caller in the checkpoint. `share` is the part of the search's budget that this one may use.
pub async fn search(context: &mut Context, owner: &str, share: f64) -> Result<Found> {
    let Context { options, evaluator, history, .. } = context;
    let (file, resumed) = FitCheckpoint::open::<State, first_version::Plan>(owner, options, evaluator, history).await?;
    let (layout, is_default) = (Layout::free(&context.problem), context.options.method == SearchMethod::Auto);
    let (mut probed, plan) = match resumed {
        Resumed::Nothing => (None, None),
        Resumed::Plan(State { probe, starts, plan }) => {
            context.starts = starts;
            (probe, Some(plan))
        }
        Resumed::FirstVersion { plan: first_version::Plan::Population(leg, state), is_trusted: true }
            if !is_default =>
        {
            let mut counters = context.evaluator.counters();
            counters.used = counters.spent as f64;
            (None, Some(Plan::Population(leg, state)))
        }
        Resumed::FirstVersion { plan, .. } => {
            context.starts.splice(..0, plan.points(&context.problem)?);
            (None, None)
        }
    };
    if is_default && layout.dimensions() > 0 && probed.is_none() {
        let before = context.evaluator.counters().spent;
        let found = *probed.insert(probe(context).await?);
        if found.is_deterministic {
            let mut counters = context.evaluator.counters();
            counters.used = (counters.spent - before) as f64;
        }
    }
    let mut searcher = Searcher { context, layout, file, probe: probed };
    let mut found = searcher.run(plan, share).await?;
    if searcher.layout.dimensions() == 0 {
        found.exit = Exit::NothingToSearch;
    }
    context.evaluator.is_searching = false;
    if let Some(best) = found.candidates.first().filter(|_| !is_default && context.can_descend()) {
        let is_quiet = !is_random_at(context, best.values(&context.problem).into()).await?;
        context.effort.probe.is_deterministic = is_quiet && probe(context).await?.is_deterministic;
    }
    Ok(found)
}

/// A further search, without a checkpoint. It may use `allowance`.
pub async fn search_again(context: &Context, layout: &Layout, starts: Vec<Vec<f64>>, allowance: f64) -> Result<Found> {
    let mut context = Context { starts, ..context.clone() };
    context.effort.search = context.evaluator.used() + allowance;
    if !context.is_deterministic() {
        let (mut halving, mut population) = (Halving::default(), None);
        while !halving.is_done() && !context.is_out_of_time() {
            halving.step(&context, layout, &mut population).await?;
        }
        let exit = if halving.has_converged { Exit::Converged } else { Exit::Budget };
        return Ok(Found { candidates: halving.found(&context, layout, &mut population)?, are_ranked: true, exit });
    }
    let mut multistart = Multistart::default();
    while !multistart.is_done() && !context.is_out_of_time() {
        multistart.step(&context, layout).await?;
    }
    let exit = if multistart.has_converged { Exit::Converged } else { Exit::Budget };
    Ok(Found { candidates: multistart.found(&context.problem), are_ranked: true, exit })
}

impl Searcher<'_> {
    async fn run(&mut self, plan: Option<Plan>, share: f64) -> Result<Found> {
        let first_effort = self.context.effort;
        let adopt = |context: &mut Context, probe: Option<Probe>| {
            let effort = probe.map_or(first_effort, |probe| first_effort.after(probe, &context.problem));
            context.set_effort(effort);
            context.effort.search *= share;
        };
        adopt(self.context, self.probe);
        if self.probe.is_none() || !self.context.can_descend() {
            return self
                .by_population(if let Some(Plan::Population(leg, state)) = plan { Some((leg, *state)) } else { None })
                .await;
        } else if !self.context.is_deterministic() {
            return self
                .by_halving(if let Some(Plan::Halving(halving)) = plan { halving } else { Halving::default() })
                .await;
        }
        let mut multistart = if let Some(Plan::Multistart(multistart)) = plan { multistart } else { Box::default() };
        while !multistart.is_done() && self.context.may_search() {
            multistart.step(self.context, &self.layout).await?;
            self.keep(|| Plan::Multistart(multistart.clone()), multistart.is_done());
        }
        let candidates = multistart.found(&self.context.problem);
        if !multistart.met_randomness {
            self.context.effort.repetitions = 1;
            let exit = self.exit(multistart.is_done(), multistart.has_converged);
            return Ok(Found { candidates, are_ranked: true, exit });
        }
        self.probe = self.probe.map(|probe| Probe { is_deterministic: false, ..probe });
        adopt(self.context, self.probe);
        let sets: Vec<_> = candidates.iter().take(4).map(|descent| descent.values(&self.context.problem)).collect();
        self.context.starts.extend(sets);
        self.by_halving(Halving::default()).await
    }

    fn keep(&mut self, plan: impl FnOnce() -> Plan, is_done: bool) {
        let (Context { evaluator, history, starts, .. }, probe) = (&*self.context, self.probe);
        let state = || State { probe, starts: starts.clone(), plan: plan() };
        self.file.update(evaluator, history, state, is_done || !self.context.may_search());
    }

    fn exit(&self, is_done: bool, has_converged: bool) -> Exit {
        match is_done {
            true if has_converged => Exit::Converged,
            true => Exit::Budget,
            false if self.context.iterations() < self.context.effort.iterations => Exit::MaxTime,
            false => Exit::MaxIterations,
        }
    }

    fn descents_at(&self, sets: &[Vec<f64>]) -> Vec<Descent> {
        sets.iter().map(|values| Descent::new(self.layout.clone(), values)).collect()
    }

    async fn by_halving(&mut self, mut halving: Halving) -> Result<Found> {
        let mut population = None;
        while !halving.is_done() && self.context.may_search() {
            halving.step(self.context, &self.layout, &mut population).await?;
            self.keep(|| Plan::Halving(halving.clone()), halving.is_done());
        }
        [self.context.effort.size, self.context.effort.repetitions] = [halving.shape[0], halving.shape[1]];
        let mut candidates = halving.found(self.context, &self.layout, &mut population)?;
        let are_ranked = halving.is_done() && !candidates.is_empty();
        candidates.extend(self.descents_at(&halving.reserves));
        Ok(Found { candidates, are_ranked, exit: self.exit(halving.is_done(), halving.has_converged) })
    }

    /// Without residuals, the default is differential evolution to find the basin and CMA-ES to descend it.
    fn legs(&mut self) -> Vec<Leg> {
        /// At the rises below, an iteration costs this many of the first on average.
        const MEAN_RISE: f64 = 4.6;
        let (context, dimensions) = (&mut *self.context, self.layout.dimensions());
        if self.probe.is_none() {
            return vec![Leg { method: context.options.method, iterations: context.effort.iterations, rise: 1.0 }];
        }
        let (repetitions, generations) =
            (context.effort.search / context.effort.probe.price, (15 * dimensions).clamp(40, 200) as f64);
        let [size, each] = shape_for(context, dimensions, repetitions / (2.5 * generations));
        let all = (repetitions / (MEAN_RISE * (size * each) as f64)) as u64;
        // Without noise one run is enough, and a few of those saved go to more iterations.
        let (each, all, rises) = match context.is_deterministic() {
            true => {
                (1, (8 * all).min((repetitions / (size as f64 * (1.0 + context.options.rescore))) as u64), [1.0; 2])
            }
            false => (each, all, [2.0, 8.0]),
        };
        (context.effort.size, context.effort.repetitions) = (size, each);
        let all = context.options.max_iterations.unwrap_or(all.max(4));
        let first = Leg { method: SearchMethod::De, iterations: all.div_ceil(2), rise: rises[0] };
        let second = Leg { method: SearchMethod::Cmaes, iterations: all / 2, rise: rises[1] };
        [first, second].into_iter().filter(|leg| leg.iterations > 0).collect()
    }

    async fn by_population(&mut self, mut stored: Option<(usize, SearchState)>) -> Result<Found> {
        let (legs, mut is_done) = (self.legs(), true);
        let (mut sets, mut repetitions) = (self.context.starts.clone(), self.context.effort.repetitions as f64);
        for (index, Leg { method, iterations, rise }) in legs.into_iter().enumerate() {
            if stored.as_ref().map_or(self.context.may_search(), |(leg, _)| *leg == index) {
                let mut population = Population::new(
                    self.context,
                    method,
                    [self.context.effort.size, iterations],
                    index as u64,
                    &sets,
                    false,
                )?;
                stored.take().into_iter().for_each(|(_, state)| population.search.restore(state));
                while population.search.iterations() < iterations && self.context.may_search() {
                    let risen = repetitions * rise.powf(population.search.iterations() as f64 / iterations as f64);
                    population.iterate(self.context, (risen as u64).min(MAX_REPETITIONS)).await?;
                    let state = population.search.state();
                    self.keep(
                        || Plan::Population(index, Box::new(state.clone())),
                        population.search.iterations() == iterations,
                    );
                }
                is_done = population.search.iterations() == iterations;
                sets = population.candidates(&self.context.problem);
            }
            repetitions *= rise;
        }
        let has_budget = self.probe.is_some() && self.context.options.max_iterations.is_none();
        let exit = if is_done && !has_budget { Exit::MaxIterations } else { self.exit(is_done, false) };
        Ok(Found { candidates: self.descents_at(&sets), are_ranked: false, exit })
    }
}

/// A stretch of a search by population.
struct Leg {
    method: SearchMethod,
    iterations: u64,
    /// By how much the repetitions rise over it.
    rise: f64,
}
