//! The default search. A population finds promising ground with few repetitions. Least-squares descents then race from
//! its best points: after each heat the worse ones drop out, and the rest get more repetitions. While the budget
//! lasts and the descents disagree, it all starts again, and the best of the rounds meet in the last heats.

use serde::{Deserialize, Serialize};

use super::descent::{self, Descent, iteration_cost};
use super::lab::Lab;
use super::layout::Layout;
use super::options::whole_warps;
use super::{explore, tune};
use crate::error::Result;
use crate::optimize::{Search, SearchMethod, SearchState};

/// The ends of this many descents are kept, as other parameter sets that fit.
const MAX_RETIRED: usize = 48;
/// Descents that end this close together have found the same minimum.
const SAME_PLACE: f64 = 0.02;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
enum Stage {
    #[default]
    Begin,
    Explore(Box<SearchState>),
    /// Which heat, and the iterations made in it.
    Heat(u32, u32),
    Done,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Race {
    stage: Stage,
    round: u64,
    /// Repetitions: those of this round, and the count at which the stage is to end.
    allowance: u64,
    deadline: u64,
    running: Vec<Descent>,
    /// The best of the earlier rounds.
    champions: Vec<Descent>,
    /// Those that dropped out, the latest last.
    retired: Vec<Descent>,
    /// Whether the search ended because more of it would gain less than the noise.
    pub has_converged: bool,
}

fn heats() -> u32 {
    tune("HEATS", 4.0) as u32
}

fn heat_iterations(heat: u32) -> u32 {
    tune("ITER", 8.0) as u32 + heat * tune("ITERUP", 0.0) as u32
}

fn by_cost(descents: &mut [Descent]) {
    descents.sort_by(|a, b| a.level.rank().total_cmp(&b.level.rank()));
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

impl Race {
    /// The parameter sets that it found, the best first. `keep` stores it after each step, and hears of the last.
    pub async fn run(
        &mut self,
        lab: &mut Lab,
        layout: &Layout,
        keep: fn(&mut Lab, &Self, bool),
    ) -> Result<Vec<Descent>> {
        let mut search = None;
        while !self.is_done() && lab.may_search() {
            match self.stage {
                Stage::Begin => self.begin_round(lab, layout, &mut search)?,
                Stage::Explore(_) => self.explore(lab, layout, &mut search).await?,
                Stage::Heat(heat, done) => self.heat(lab, heat, done).await?,
                Stage::Done => {}
            }
            let is_last = self.is_done() || !lab.may_search();
            keep(lab, self, is_last);
        }
        let mut best = [&self.champions[..], &self.running].concat();
        by_cost(&mut best);
        if self.is_done() && !best.is_empty() {
            let left = lab.effort.search.saturating_sub(lab.ledger.spent).min(Self::for_settling(lab));
            let enough =
                4 * (best[0].enough_repetitions(&lab.problem) as u64).saturating_mul(layout.dimensions() as u64 + 4);
            descent::settle(lab, &mut best[..1], left.min(enough)).await?;
        }
        best.extend(self.retired.iter().rev().cloned());
        if matches!(self.stage, Stage::Explore(_)) {
            let candidates = self.search(lab, &mut search)?.candidates();
            best.extend(candidates.iter().map(|values| Descent::new(&lab.problem, layout.clone(), values)));
        }
        Ok(best)
    }

    pub fn is_done(&self) -> bool {
        matches!(self.stage, Stage::Done)
    }

    fn for_settling(lab: &Lab) -> u64 {
        (tune("SETTLE", 0.1) * lab.effort.search as f64) as u64
    }

    fn left(lab: &Lab) -> u64 {
        (lab.effort.search - Self::for_settling(lab)).saturating_sub(lab.ledger.spent)
    }

    fn population(&self, lab: &Lab) -> [u64; 2] {
        let effort = &lab.effort;
        let planned = tune("EXPL", 0.2) * self.allowance as f64 / (effort.size * effort.repetitions) as f64;
        [effort.size.max(4), (2.0 * planned).clamp(1.0, 400.0).min(effort.iterations as f64 / 3.0).ceil() as u64]
    }

    fn begin_round(&mut self, lab: &Lab, layout: &Layout, search: &mut Option<Search>) -> Result<()> {
        // A small budget is best spent at once. A large one first sees whether the problem is easy.
        let is_ample = lab.effort.search > tune("AMPLE", 30_000.0) as u64 * layout.dimensions().pow(2) as u64;
        let share = if self.round == 0 && is_ample { tune("FIRST", 0.2) } else { 1.0 };
        self.allowance = (share * Self::left(lab) as f64) as u64;
        self.deadline = lab.ledger.spent + (tune("EXPL", 0.2) * self.allowance as f64) as u64;
        let started = search.insert(explore::start(lab, SearchMethod::De, self.population(lab), self.round, &[])?);
        self.stage = Stage::Explore(Box::new(started.state().clone()));
        Ok(())
    }

    /// The population, taken up from a checkpoint if need be.
    fn search<'a>(&self, lab: &Lab, search: &'a mut Option<Search>) -> Result<&'a mut Search> {
        if let (None, Stage::Explore(state)) = (&search, &self.stage) {
            let mut resumed = explore::start(lab, SearchMethod::De, self.population(lab), self.round, &[])?;
            resumed.restore((**state).clone());
            *search = Some(resumed);
        }
        Ok(search.as_mut().expect("a population, since the stage is to explore"))
    }

    async fn explore(&mut self, lab: &mut Lab, layout: &Layout, search: &mut Option<Search>) -> Result<()> {
        let search = self.search(lab, search)?;
        explore::iterate(lab, search, lab.effort.repetitions).await?;
        let has_found = !search.best().scores.is_empty();
        let goes_on = lab.ledger.spent < self.deadline && search.iterations() < self.population(lab)[1];
        if goes_on || (!has_found && Self::left(lab) > 0) {
            self.stage = Stage::Explore(Box::new(search.state().clone()));
            return Ok(());
        }
        let dimensions = layout.dimensions();
        self.allowance = ((1.0 - tune("EXPL", 0.2)) * self.allowance as f64) as u64;
        self.allowance = self.allowance.min(Self::left(lab));
        let first_heat = u64::from(heat_iterations(0)) * iteration_cost(dimensions);
        let each = tune("R0", 1.0) * (first_heat * lab.effort.repetitions) as f64;
        let affordable = (self.allowance as f64 / f64::from(heats()) / each) as usize;
        let count =
            affordable.min(4 + 2 * dimensions * dimensions).min(4 * lab.room() / iteration_cost(dimensions) as usize);
        let starts = search.candidates().into_iter().take(count.max(1));
        self.running = starts.map(|values| Descent::new(&lab.problem, layout.clone(), &values)).collect();
        self.begin_heat(lab, 0);
        Ok(())
    }

    fn begin_heat(&mut self, lab: &Lab, heat: u32) {
        let share = self.allowance / u64::from(heats() - heat);
        (self.allowance, self.deadline) = (self.allowance - share, lab.ledger.spent + share);
        self.running.iter_mut().for_each(|descent| descent.idle = 0);
        self.stage = if self.running.is_empty() { Stage::Done } else { Stage::Heat(heat, 0) };
    }

    async fn heat(&mut self, lab: &mut Lab, heat: u32, done: u32) -> Result<()> {
        let is_quiet =
            self.running.iter().all(|descent| descent.level.noise == 0.0 && descent.level.squares.is_finite());
        let iterations = heat_iterations(heat) * if is_quiet { 4 } else { 1 };
        let mut moving: Vec<&mut Descent> =
            self.running.iter_mut().filter(|descent| descent.idle < tune("IDLE", 5.0) as u32).collect();
        let cost =
            moving.first().map_or(1, |descent| iteration_cost(descent.centre.len())) * moving.len().max(1) as u64;
        let left = self.deadline.saturating_sub(lab.ledger.spent) as f64;
        let planned = whole_warps(left / (cost as f64 * (f64::from(iterations.saturating_sub(done)) + 0.4)));
        let enough = moving.iter().map(|descent| descent.enough_repetitions(&lab.problem) as u64).max().unwrap_or(0);
        let repetitions = if done == 0 && heat == 0 { planned } else { planned.min(whole_warps(enough as f64)) };
        if done < iterations && !moving.is_empty() && Self::left(lab) >= cost * repetitions {
            descent::iterate(lab, std::mem::take(&mut moving), repetitions).await?;
            self.stage = Stage::Heat(heat, done + 1);
            return Ok(());
        }
        let for_ranking =
            whole_warps((left / self.running.len() as f64).min(16.0 * enough as f64).max(repetitions as f64));
        descent::test(lab, &mut self.running.iter_mut().collect::<Vec<_>>(), for_ranking).await?;
        self.allowance += self.deadline.saturating_sub(lab.ledger.spent);
        self.end_heat(lab, heat);
        Ok(())
    }

    fn end_heat(&mut self, lab: &Lab, heat: u32) {
        self.running.retain(|descent| descent.level.squares.is_finite());
        by_cost(&mut self.running);
        let agrees = |other: &&Descent| {
            let (best, unknown) = (&self.running[0], self.running[0].level.squares / lab.problem.count() as f64);
            distance(&other.centre, &best.centre) < SAME_PLACE || other.level.rank() - best.level.squares < unknown
        };
        let agreeing = self.running.iter().filter(agrees);
        self.has_converged |= agreeing.count() >= self.running.len().div_ceil(2).max(3);
        let heats_left = heats() - heat - 1;
        let finalists = tune("FINAL", 1.5).min(self.running.len() as f64);
        let thinned = self.running.len() as f64
            * (finalists / self.running.len() as f64).powf(1.0 / f64::from(heats_left.max(1)));
        let kept = if self.has_converged { 1 } else { thinned as usize }.max(1).min(self.running.len());
        if heats_left > 0 {
            self.retired.extend(self.running.drain(kept..).rev());
            self.retired.drain(..self.retired.len().saturating_sub(MAX_RETIRED));
            if heats_left == 2 {
                self.running.append(&mut self.champions);
            }
            return self.begin_heat(lab, heat + 1);
        }
        self.champions.append(&mut self.running);
        self.round += 1;
        let is_worth_a_round = Self::left(lab) > lab.effort.search / 4;
        self.has_converged |= is_worth_a_round && self.round >= 3;
        self.stage = if is_worth_a_round && !self.has_converged { Stage::Begin } else { Stage::Done };
    }
}
