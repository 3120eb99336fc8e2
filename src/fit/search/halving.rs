//! The default search for a model with randomness: independent rounds, until two agree on the best minimum.
//!
//! In a round, a population finds promising ground with few repetitions. Descents then start from its best points, and
//! compete by successive halving (Jamieson and Talwalkar, AISTATS 2016): after each rung the worse ones drop out, and
//! the rest get more repetitions. The best of the earlier rounds joins for the last rung.

use serde::{Deserialize, Serialize};

use super::budget::{MANY_DIMENSIONS, whole_warps};
use super::context::Context;
use super::converge::most_at_once;
use super::descent::{Descent, by_loss, keep_distinct};
use super::magnitudes::Magnitudes;
use super::noisy;
use super::population::{Population, shape_for};
use super::proposals::{best_for_each_group, best_of, redrawn_for_groups};
use crate::backend::Backend;
use crate::error::Result;
use crate::fit::evaluate::Purpose;
use crate::fit::problem::{Layout, Problem};
use crate::fit::queue::try_join_all;
use crate::optimize::{SearchMethod, SearchState};
use crate::rng::Philox;

/// A round's repetitions over the square of the dimensions. With this many, for a few parameters and for many, a further
/// round is worth more than a longer one.
const LEAN: [f64; 2] = [3e3, 1e5];
/// A point needs several repetitions for each cell of samples, so there it is at least this many times their number.
const LEAN_FOR_A_CELL: f64 = 400.0;
/// The first round takes at most twice that, or this many: on the CPU, and on a GPU, which they hardly slow.
const AMPLE: [f64; 2] = [8e3, 8e4];
/// A cheap model's round takes at least this share of the search's budget.
const LEAST_SHARE: f64 = 0.015;
/// Two losses can agree only if the noise adds less than this to chi-square. A later round has this many times the
/// repetitions that it takes.
const SHARP: f64 = 8.0;
const NEEDED: f64 = 20.0;
/// Rounds that disagree are followed by ones that are larger by this factor.
const GROWTH: f64 = 2.0;
/// The share of a round for its population.
const EXPLORING: f64 = 0.3;
/// A population needs about this many generations to find a basin, within the second pair. Descents do the rest sooner.
const GENERATIONS_A_DIMENSION: u64 = 4;
const GENERATIONS: [u64; 2] = [30, 200];
/// From so many dimensions on, CMA-ES has the first round. It gathers sooner than differential evolution, which is more
/// thorough in few.
const DIMENSIONS_FOR_CMAES: usize = 9;
/// As many descents start as can give a point of a cloud this many times the repetitions of a member of the population.
const RICHER: f64 = 2.0;
const RUNGS: u32 = 4;
const RUNG_ITERATIONS: u32 = 8;
/// A descent rests for the remainder of a rung after this many iterations without a gain.
const PATIENCE: u32 = 5;
/// A point of a cloud needs no more repetitions than make its noise add this much to chi-square.
const ENOUGH: f64 = 1.0;
/// Good points are often this many times as dear as random ones.
const DEARER: f64 = 8.0;
/// The ends of this many descents are kept, as other parameter sets that fit.
const MOST_RETIRED: usize = 48;
/// A descent from far afield starts from the best of this many random points.
const SAMPLES_A_START: usize = 6;
/// The share of what is left of a round with which many groups scan their own parameters, and the most values of each.
const REGROUPING: (f64, usize) = (0.1, 128);
/// Where the best fit explains less than half of the data's variance, any two points look alike, and this many rounds
/// must agree.
const ROUNDS_ON_A_PLATEAU: u64 = 4;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
enum Stage {
    #[default]
    Begin,
    Explore(Box<SearchState>),
    /// Which rung, and the iterations made in it.
    Rung(u32, u32),
    Done,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Halving {
    stage: Stage,
    round: u64,
    /// How much of the budget will have been used when the round and the stage end.
    round_ends: f64,
    deadline: f64,
    /// Of this round's population: its size, its first repetitions, and its planned generations.
    pub shape: [u64; 3],
    /// What a repetition has lately taken from the budget.
    price: f64,
    running: Vec<Descent>,
    /// The best of the earlier rounds, and how many rounds have ended at its loss.
    incumbents: Vec<Descent>,
    agreeing: u64,
    /// Those that dropped out.
    retired: Vec<Descent>,
    /// The population's next best points. They are used if every descent fails, as a lone one may.
    pub reserves: Vec<Vec<f64>>,
    pub has_converged: bool,
}

/// Whether the first is clearly better than the second.
fn is_better(problem: &Problem, a: &Descent, b: &Descent) -> bool {
    let margin =
        2.0 * a.loss.error().hypot(b.loss.error()) + 2.0 * problem.chi2_unit(a.loss.squares.min(b.loss.squares));
    !a.is_near(b, problem) && b.loss.squares - a.loss.squares > margin
}

/// Whether the two have found the same minimum, or minima that fit alike. Under much noise, any two would seem to.
fn agree(problem: &Problem, a: &Descent, b: &Descent) -> bool {
    let is_sharp = |one: &Descent| one.loss.noise < SHARP * problem.chi2_unit(one.loss.squares);
    a.is_near(b, problem) || (is_sharp(a) && is_sharp(b) && !is_better(problem, a, b) && !is_better(problem, b, a))
}

impl Halving {
    pub fn is_done(&self) -> bool {
        matches!(self.stage, Stage::Done)
    }

    /// `population` is this round's, which a checkpoint holds as its state.
    pub async fn step(
        &mut self,
        context: &Context,
        layout: &Layout,
        population: &mut Option<Population>,
    ) -> Result<()> {
        match self.stage {
            Stage::Begin => self.begin_round(context, layout, population),
            Stage::Explore(_) => self.explore(context, layout, self.population(context, population)?).await,
            Stage::Rung(rung, done) => self.rung(context, layout, rung, done).await,
            Stage::Done => Ok(()),
        }
    }

    /// All that it has found, the best first.
    pub fn found(
        &self,
        context: &Context,
        layout: &Layout,
        population: &mut Option<Population>,
    ) -> Result<Vec<Descent>> {
        let mut best = [&self.incumbents[..], &self.running].concat();
        by_loss(&mut best);
        best.extend(self.retired.iter().cloned());
        if matches!(self.stage, Stage::Explore(_)) {
            let sets = self.population(context, population)?.candidates(&context.problem);
            best.extend(sets.iter().chain(&context.starts).map(|values| Descent::new(layout.clone(), values)));
        }
        Ok(best)
    }

    /// No one method wins everywhere, so the rounds take turns.
    fn new_population(&self, context: &Context) -> Result<Population> {
        let layout = Layout::free(&context.problem);
        let has_many = layout.search_dimensions(&context.problem) >= DIMENSIONS_FOR_CMAES;
        let method = [SearchMethod::De, SearchMethod::Cmaes][(self.round as usize + usize::from(has_many)) % 2];
        let ties_groups = layout.has_many_groups(&context.problem);
        Population::new(context, method, [self.shape[0].max(4), 2 * self.shape[2]], self.round, &[], ties_groups)
    }

    fn population<'a>(&self, context: &Context, population: &'a mut Option<Population>) -> Result<&'a mut Population> {
        if let (None, Stage::Explore(state)) = (&population, &self.stage) {
            population.insert(self.new_population(context)?).search.restore((**state).clone());
        }
        Ok(population.as_mut().expect("a population, since the stage is to explore"))
    }

    /// The budget of a round that is lean, and of one that is ample.
    fn usual_rounds(&self, context: &Context, layout: &Layout) -> [f64; 2] {
        let on_gpu = usize::from(context.evaluator.backend == Backend::Gpu && context.effort.highest_price.is_some());
        let dimensions = layout.search_dimensions(&context.problem).max(2) as f64;
        let lean = LEAN[0].max(LEAN[1] * (dimensions / MANY_DIMENSIONS).min(1.0).powi(3));
        let lean = lean.max(context.problem.sample_sizes().map_or(0.0, |[_, cells]| LEAN_FOR_A_CELL * cells));
        [lean, AMPLE[on_gpu].max(2.0 * lean)].map(|each| each * dimensions * dimensions * self.price)
    }

    fn begin_round(&mut self, context: &Context, layout: &Layout, population: &mut Option<Population>) -> Result<()> {
        let usual = context.effort.probe.price;
        let likely = context.effort.highest_price.filter(|&highest| highest < DEARER * usual).unwrap_or(usual);
        self.price = self.incumbents.first().map_or(likely, |best| best.price);
        let ([lean, ample], left, used) =
            (self.usual_rounds(context, layout), context.left_to_search(), context.evaluator.used());
        let rounds = (left / lean).floor().clamp(1.0, 3u64.saturating_sub(self.round).max(1) as f64);
        let needed = self
            .incumbents
            .first()
            .map_or(0.0, |best| NEEDED * best.repetitions_for(&context.problem, SHARP) * self.price);
        let ample = ample.max(LEAST_SHARE * context.effort.search).max(needed.min(0.1 * context.effort.search));
        let allowance = (left / rounds).min(ample * GROWTH.powi(self.round.saturating_sub(1).min(64) as i32));
        let exploring = EXPLORING * allowance;
        (self.round_ends, self.deadline) = (used + allowance, used + exploring);
        let dimensions = layout.search_dimensions(&context.problem);
        // A limit on the iterations leaves most of them to the descents.
        let generations = (GENERATIONS_A_DIMENSION * dimensions as u64)
            .clamp(GENERATIONS[0], GENERATIONS[1])
            .min(context.effort.iterations.div_ceil(3));
        let [size, repetitions] = shape_for(context, dimensions, exploring / self.price / generations as f64);
        self.shape = [size, repetitions, generations];
        self.stage = Stage::Explore(Box::new(population.insert(self.new_population(context)?).search.state().clone()));
        Ok(())
    }

    async fn explore(&mut self, context: &Context, layout: &Layout, population: &mut Population) -> Result<()> {
        let ([size, first, generations], done) = (self.shape, population.search.iterations());
        // Points change in price as the population moves.
        let each =
            (self.deadline - context.evaluator.used()) / (generations.saturating_sub(done).max(2) as f64 * self.price);
        let fitting = whole_warps((each / (size as f64 * (1.0 + context.options.rescore))).min(4.0 * first as f64));
        let (price, has_collapsed) =
            population.iterate(context, context.options.repetitions.unwrap_or(fitting)).await?;
        self.price = price.map_or(self.price, |price| price.midpoint(self.price));
        let has_found = !population.search.best().scores.is_empty();
        let goes_on = context.evaluator.used() < self.deadline && done + 1 < generations && !has_collapsed;
        if goes_on || (!has_found && context.left_to_search() > 0.0 && done < 4 * generations) {
            self.stage = Stage::Explore(Box::new(population.search.state().clone()));
            return Ok(());
        }

        let start = |values: &Vec<f64>| Descent { price: self.price, ..Descent::new(layout.clone(), values) };
        let (dimensions, mut candidates) =
            (layout.search_dimensions(&context.problem), population.candidates(&context.problem));
        let iteration = candidates.first().map_or(1.0, |values| noisy::iteration_price(context, &start(values)));
        let each = f64::from(RUNGS * RUNG_ITERATIONS) * iteration * first as f64 * RICHER;
        let most = (16 + 2 * dimensions * dimensions).min(most_at_once(context, layout.dimensions()));
        let count = (((self.round_ends - context.evaluator.used()) / each) as usize).min(most).max(1);
        // A population gathers at one minimum. Where the budget allows, descents from far afield look for others.
        let is_affordable = context.effort.search >= 2.0 * self.usual_rounds(context, layout)[0];
        let afield = if is_affordable { (2 * count).clamp(6, most.max(6)) } else { 0 };
        let rest = candidates.split_off(count.min(candidates.len()));
        let mut random = Philox::new(context.evaluator.seed_for(Purpose::Proposals, self.round), 0, 0);
        let sample = (0..SAMPLES_A_START * afield)
            .map(|_| Magnitudes::new(&context.problem).draw(&context.problem, &mut random));
        candidates.extend(best_of(context, sample.collect(), afield, first).await?);
        if layout.has_many_groups(&context.problem) {
            let regroup = |(turn, values): (u64, Vec<f64>)| {
                let random = Philox::new(context.evaluator.seed_for(Purpose::Proposals, self.round), turn, 0);
                best_for_each_group(context, redrawn_for_groups(&context.problem, &values, 0, random), first)
            };
            candidates = try_join_all((1..).zip(candidates).map(regroup).collect::<Vec<_>>()).await?;
        }
        candidates.extend(context.starts.iter().filter(|_| self.round == 0).take(most).cloned());
        self.running = candidates.iter().map(start).collect();
        self.reserves = rest.into_iter().take(context.effort.shortlist).collect();
        self.begin_rung(context, 0);
        Ok(())
    }

    fn begin_rung(&mut self, context: &Context, rung: u32) {
        let used = context.evaluator.used();
        self.deadline = used + (self.round_ends - used).max(0.0) / f64::from(RUNGS - rung);
        self.running.iter_mut().for_each(|descent| descent.idle = 0);
        self.stage = if self.running.is_empty() { Stage::Done } else { Stage::Rung(rung, 0) };
    }

    async fn rung(&mut self, context: &Context, layout: &Layout, rung: u32, done: u32) -> Result<()> {
        let problem = &context.problem;
        let blur = ENOUGH / noisy::crowding(layout.local_dimensions(problem));
        let enough = |descents: &mut dyn Iterator<Item = &Descent>| {
            descents.map(|one| one.repetitions_for(problem, blur)).fold(0.0, f64::max)
        };
        let is_moving =
            |descent: &&mut Descent| descent.idle < PATIENCE && (!descent.has_failed() || descent.idle == 0);
        let moving: Vec<&mut Descent> = self.running.iter_mut().filter(is_moving).collect();
        let price = moving.iter().map(|descent| noisy::iteration_price(context, descent)).sum::<f64>().max(1.0);
        let left = (self.deadline - context.evaluator.used()).max(0.0);
        // The test at the rung's end takes a part of an iteration.
        let planned = left / (price * (f64::from(RUNG_ITERATIONS.saturating_sub(done)) + 0.4));
        let repetitions = whole_warps(planned.min(enough(&mut moving.iter().map(|descent| &**descent))));
        let is_affordable =
            price * repetitions as f64 <= context.left_to_search() && (rung > 0 || done < 2 || left > 0.0);
        if done < RUNG_ITERATIONS && !moving.is_empty() && is_affordable {
            noisy::iterate(context, moving, repetitions).await?;
            self.stage = Stage::Rung(rung, done + 1);
            return Ok(());
        }
        let price: f64 = self.running.iter().map(|descent| noisy::price_of(context, descent)).sum();
        let for_ranking =
            whole_warps((left / price).min(16.0 * enough(&mut self.running.iter())).max(repetitions as f64));
        noisy::test(context, &mut self.running.iter_mut().collect::<Vec<_>>(), for_ranking).await?;
        self.running.retain(|descent| !descent.has_failed());
        by_loss(&mut self.running);
        if rung + 1 < RUNGS {
            let has_time = rung + 2 < RUNGS && layout.has_many_groups(problem);
            let regrouped = if has_time { self.regrouped_leader(context, layout, rung).await? } else { None };
            self.thin(context, rung + 1);
            self.running.extend(regrouped);
        } else {
            self.end_round(context, layout)
        }
        Ok(())
    }

    /// Among many groups, one or another will lie at a wrong minimum of its own. So each scans its own parameters, and
    /// tries what the other descents and rounds have found for it. `None` if that changes nothing.
    async fn regrouped_leader(&self, context: &Context, layout: &Layout, rung: u32) -> Result<Option<Descent>> {
        let (problem, repetitions) = (&*context.problem, self.shape[1]);
        let Some(leader) = self.running.first() else { return Ok(None) };
        let (values, separate) = (leader.values(problem), problem.slots.iter().filter(|slot| slot.group == Some(0)));
        let affordable = REGROUPING.0 * (self.round_ends - context.evaluator.used())
            / (separate.count() as f64 * repetitions as f64 * noisy::price_of(context, leader));
        let random = Philox::new(context.evaluator.seed_for(Purpose::Proposals, self.round), u64::from(!rung), 0);
        let mut sets = redrawn_for_groups(problem, &values, (affordable as usize).min(REGROUPING.1), random);
        sets.extend(self.running[1..].iter().chain(&self.incumbents).map(|other| other.values(problem)));
        let best = best_for_each_group(context, sets, repetitions).await?;
        Ok(Some(leader.offshoot(layout.clone(), &best)).filter(|new| !leader.is_near(new, problem)))
    }

    /// The field shrinks by one factor before each rung, down to one descent in the last.
    fn thin(&mut self, context: &Context, rung: u32) {
        let (problem, count) = (&context.problem, self.running.len() as f64);
        let kept = (count * (1.5 / count).powf(1.0 / f64::from(RUNGS - rung))) as usize;
        keep_distinct(&mut self.running, problem, usize::MAX);
        self.retired.extend(self.running.drain(kept.max(1).min(self.running.len())..));
        keep_distinct(&mut self.retired, problem, MOST_RETIRED);
        if rung + 1 == RUNGS {
            self.running.truncate(1);
            self.running.extend(self.incumbents.first().cloned());
        }
        self.begin_rung(context, rung);
    }

    fn end_round(&mut self, context: &Context, layout: &Layout) {
        self.agreeing = match (&self.running[..], self.incumbents.first()) {
            ([first, second], _) if agree(&context.problem, first, second) => self.agreeing + 1,
            ([first, ..], Some(incumbent)) if !is_better(&context.problem, first, incumbent) => self.agreeing,
            _ => 1,
        };
        if !self.running.is_empty() {
            self.incumbents = std::mem::take(&mut self.running);
            self.retired.extend(self.incumbents.drain(1..));
        }
        self.round += 1;
        let is_plateau =
            self.incumbents.first().is_none_or(|best| best.loss.squares > 0.5 * context.problem.flat_squares);
        self.has_converged = self.agreeing >= if is_plateau { ROUNDS_ON_A_PLATEAU } else { 2 };
        // An easy problem leaves enough of even a small budget for a second opinion.
        let least = (self.usual_rounds(context, layout)[0] / 2.0).min(context.effort.search / 5.0);
        let is_affordable = context.left_to_search() > least && !self.incumbents.is_empty();
        self.stage = if is_affordable && !self.has_converged { Stage::Begin } else { Stage::Done };
    }
}
