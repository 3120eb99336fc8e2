//! The default search. A population finds promising ground with few repetitions. Least-squares descents then halving from
//! its best points: after each rung the worse ones drop out, and the rest get more repetitions. A large budget pays for
//! several such rounds, whose winners meet in the last rungs, and which end once two of them agree.

use serde::{Deserialize, Serialize};

use super::budget::{EXPLORING, REFINING, whole_warps};
use super::context::Context;
use super::descent::{self, Descent, iteration_cost};
use super::explore;
use crate::error::Result;
use crate::fit::problem::{Layout, Problem};
use crate::optimize::{Search, SearchMethod, SearchState};

const MAX_GENERATIONS: u64 = 400;
const RUNGS: u32 = 4;
const RUNG_ITERATIONS: u32 = 8;
/// A descent rests for the remainder of a rung after this many iterations without a gain.
const PATIENCE: u32 = 5;
/// The ends of this many descents are kept, as other parameter sets that fit.
const MAX_RETIRED: usize = 48;
/// Descents that end this close together have found the same minimum.
const SAME_PLACE: f64 = 0.02;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
enum Stage {
    #[default]
    Begin,
    Explore(Box<SearchState>),
    /// Which rung, and the iterations made in it.
    Heat(u32, u32),
    Done,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Halving {
    stage: Stage,
    round: u64,
    /// The counts of repetitions at which the round and the stage are to end.
    round_ends: u64,
    deadline: u64,
    running: Vec<Descent>,
    /// The best of the earlier rounds.
    #[serde(rename = "champions")]
    incumbents: Vec<Descent>,
    /// Those that dropped out, the latest last.
    retired: Vec<Descent>,
    /// The population's next best points. They serve if every descent fails, as a lone one may.
    pub reserves: Vec<Vec<f64>>,
    /// Whether the search ended because more of it would gain less than the noise.
    pub has_converged: bool,
}

fn by_cost(descents: &mut [Descent]) {
    descents.sort_by(|a, b| a.level.rank().total_cmp(&b.level.rank()));
}

/// Whether the two have found the same minimum, or minima that the data cannot tell apart.
fn agree(problem: &Problem, a: &Descent, b: &Descent) -> bool {
    let is_near = a.centre.iter().zip(&b.centre).all(|(a, b)| (a - b).abs() < SAME_PLACE);
    let [low, high] = if a.level.rank() < b.level.rank() { [a, b] } else { [b, a] }.map(|one| one.level);
    // On a plateau, which explains little more than a constant does, any two points are alike.
    let is_plateau = low.squares > 0.5 * problem.flat_squares();
    is_near || (!is_plateau && high.rank() - low.squares < low.squares / problem.count() as f64)
}

impl Halving {
    /// The parameter sets that it found, the best first. `keep` stores it after each step, and hears of the last.
    pub async fn run(
        &mut self,
        context: &mut Context,
        layout: &Layout,
        mut keep: impl FnMut(&Context, &Self, bool),
    ) -> Result<Vec<Descent>> {
        let mut search = None;
        while !self.is_done() && context.may_search() {
            match self.stage {
                Stage::Begin => self.begin_round(context, &mut search)?,
                Stage::Explore(_) => self.explore(context, layout, &mut search).await?,
                Stage::Heat(rung, done) => self.rung(context, rung, done).await?,
                Stage::Done => {}
            }
            let is_last = self.is_done() || !context.may_search();
            keep(context, self, is_last);
        }
        let mut best = [&self.incumbents[..], &self.running].concat();
        by_cost(&mut best);
        if self.is_done() && !best.is_empty() {
            let left = context.effort.search.saturating_sub(context.evaluator.spent()).min(Self::for_refining(context));
            let enough = 4
                * (best[0].enough_repetitions(&context.problem) as u64).saturating_mul(layout.dimensions() as u64 + 4);
            descent::refine(context, &mut best[..1], left.min(enough)).await?;
        }
        best.extend(self.retired.iter().rev().cloned());
        if matches!(self.stage, Stage::Explore(_)) {
            let candidates = self.search(context, &mut search)?.candidates();
            best.extend(candidates.iter().map(|values| Descent::new(&context.problem, layout.clone(), values)));
        }
        Ok(best)
    }

    /// All that it holds, the best first.
    pub fn points(self, context: &Context) -> Result<Vec<Vec<f64>>> {
        let mut descents = [self.incumbents, self.running, self.retired].concat();
        by_cost(&mut descents);
        let mut points: Vec<Vec<f64>> = descents.iter().map(|descent| descent.values(&context.problem)).collect();
        if let Stage::Explore(state) = self.stage {
            points.extend(explore::points_of(context, *state)?);
        }
        Ok([points, self.reserves].concat())
    }

    pub fn is_done(&self) -> bool {
        matches!(self.stage, Stage::Done)
    }

    fn for_refining(context: &Context) -> u64 {
        (REFINING * context.effort.search as f64) as u64
    }

    fn left(context: &Context) -> u64 {
        (context.effort.search - Self::for_refining(context)).saturating_sub(context.evaluator.spent())
    }

    /// No one method wins everywhere, so the rounds take turns.
    fn new_population(&self, context: &Context) -> Result<Search> {
        let method = [SearchMethod::De, SearchMethod::Cmaes][self.round as usize % 2];
        explore::start(context, method, [context.effort.size.max(4), Self::generations(context)], self.round, &[])
    }

    /// A limit on the iterations leaves most of them to the descents.
    fn generations(context: &Context) -> u64 {
        MAX_GENERATIONS.min(context.effort.iterations.div_ceil(3))
    }

    fn begin_round(&mut self, context: &Context, search: &mut Option<Search>) -> Result<()> {
        let allowance = Self::left(context) / context.effort.rounds.saturating_sub(self.round).max(1);
        self.round_ends = context.evaluator.spent() + allowance;
        self.deadline = context.evaluator.spent() + (EXPLORING * allowance as f64) as u64;
        self.stage = Stage::Explore(Box::new(search.insert(self.new_population(context)?).state().clone()));
        Ok(())
    }

    /// The population, taken up from a checkpoint if need be.
    fn search<'a>(&self, context: &Context, search: &'a mut Option<Search>) -> Result<&'a mut Search> {
        if let (None, Stage::Explore(state)) = (&search, &self.stage) {
            let mut resumed = self.new_population(context)?;
            resumed.restore((**state).clone());
            *search = Some(resumed);
        }
        Ok(search.as_mut().expect("a population, since the stage is to explore"))
    }

    async fn explore(&mut self, context: &mut Context, layout: &Layout, search: &mut Option<Search>) -> Result<()> {
        let search = self.search(context, search)?;
        explore::iterate(context, search, context.effort.repetitions).await?;
        let has_found = !search.best().scores.is_empty();
        let goes_on = context.evaluator.spent() < self.deadline && search.iterations() < Self::generations(context);
        if goes_on || (!has_found && Self::left(context) > 0) {
            self.stage = Stage::Explore(Box::new(search.state().clone()));
            return Ok(());
        }
        let (dimensions, for_rungs) = (layout.dimensions(), self.round_ends.saturating_sub(context.evaluator.spent()));
        let each = u64::from(RUNGS * RUNG_ITERATIONS) * iteration_cost(dimensions) * context.effort.repetitions;
        let most = (4 + 2 * dimensions * dimensions).min(descent::most_at_once(context));
        let mut candidates = search.candidates().into_iter();
        let starts = candidates.by_ref().take(((for_rungs / each) as usize).min(most).max(1));
        self.running = starts.map(|values| Descent::new(&context.problem, layout.clone(), &values)).collect();
        self.reserves = candidates.take(context.effort.shortlist).collect();
        self.begin_rung(context, 0);
        Ok(())
    }

    fn begin_rung(&mut self, context: &Context, rung: u32) {
        self.deadline = context.evaluator.spent()
            + self.round_ends.saturating_sub(context.evaluator.spent()) / u64::from(RUNGS - rung);
        self.running.iter_mut().for_each(|descent| descent.idle = 0);
        self.stage = if self.running.is_empty() { Stage::Done } else { Stage::Heat(rung, 0) };
    }

    async fn rung(&mut self, context: &mut Context, rung: u32, done: u32) -> Result<()> {
        let iterations = RUNG_ITERATIONS * if self.running.iter().all(Descent::is_quiet) { 4 } else { 1 };
        let mut moving: Vec<&mut Descent> = self.running.iter_mut().filter(|descent| descent.idle < PATIENCE).collect();
        let cost = moving.iter().map(|descent| iteration_cost(descent.centre.len())).sum::<u64>().max(1);
        let left = self.deadline.saturating_sub(context.evaluator.spent()) as f64;
        let planned = whole_warps(left / (cost as f64 * (f64::from(iterations.saturating_sub(done)) + 0.4)));
        let enough = moving.iter().map(|descent| descent.enough_repetitions(&context.problem)).fold(0.0, f64::max);
        let repetitions = if done == 0 && rung == 0 { planned } else { planned.min(whole_warps(enough)) };
        if done < iterations && !moving.is_empty() && Self::left(context) >= cost * repetitions {
            descent::iterate(context, std::mem::take(&mut moving), repetitions).await?;
            self.stage = Stage::Heat(rung, done + 1);
            return Ok(());
        }
        let enough =
            self.running.iter().map(|descent| descent.enough_repetitions(&context.problem)).fold(0.0, f64::max);
        let for_ranking = whole_warps((left / self.running.len() as f64).min(16.0 * enough).max(repetitions as f64));
        descent::test(context, &mut self.running.iter_mut().collect::<Vec<_>>(), for_ranking).await?;
        self.running.retain(|descent| descent.level.squares.is_finite());
        by_cost(&mut self.running);
        if rung + 1 < RUNGS {
            self.thin(context, rung + 1)
        } else {
            self.end_round(context)
        }
        Ok(())
    }

    /// The field shrinks by one factor before each rung, down to one descent in the last.
    fn thin(&mut self, context: &Context, rung: u32) {
        let count = self.running.len() as f64;
        let kept = (count * (1.5 / count).powf(1.0 / f64::from(RUNGS - rung))) as usize;
        self.retired.extend(self.running.drain(kept.max(1).min(self.running.len())..).rev());
        self.retired.drain(..self.retired.len().saturating_sub(MAX_RETIRED));
        if let (2, Some(leader)) = (RUNGS - rung, self.running.first()) {
            self.has_converged |= self.incumbents.iter().any(|incumbent| agree(&context.problem, incumbent, leader));
            self.running.append(&mut self.incumbents);
        }
        self.begin_rung(context, rung);
    }

    fn end_round(&mut self, context: &Context) {
        self.incumbents.append(&mut self.running);
        self.round += 1;
        self.has_converged |=
            self.incumbents.iter().any(|best| best.level.squares < context.problem.negligible_squares());
        // An easy problem leaves enough of even a small budget for a second opinion.
        let is_affordable =
            self.round < context.effort.rounds || (self.round == 1 && Self::left(context) > context.effort.search / 5);
        self.stage = if is_affordable && !self.has_converged { Stage::Begin } else { Stage::Done };
    }
}
