//! What follows a search: the last evaluations of its budget, a local polish on nonlinear constraints, or a fair
//! measurement of a noisy objective.

use super::search::Scored;
use super::settings::MAX_DENSE_DIMENSIONS;
use super::{Answer, Score, Search, SearchMethod, SearchSettings, SearchSpace, Stop};

/// With noise, this many candidates are compared again.
const SHORTLIST: usize = 8;
/// The finish gets one part in this many of the budget.
const RESERVED_PART: u64 = 10;
/// A standard error falls only as the root of the evaluations, so more than these are better spent on searching.
const MAX_NOISY_RESERVE: u64 = 2000;
/// Even after a shorter search the finish may take this many, so that it can estimate a standard error.
const LEAST_NOISY_FINISH: u64 = 20;
/// The steps of SQP in a polish. Each takes a difference for each dimension, and about two trials.
const POLISH_STEPS: u64 = 100;

pub enum Finish {
    /// As many of the search's next points as the budget allows.
    Remainder(Vec<f64>),
    /// A population nears an active constraint slowly, and SQP reaches it in a few steps.
    Polish { search: Box<Search>, left: u64 },
    /// Copies of each candidate, for the best mean.
    Compare { points: Vec<f64>, copies: usize, final_copies: usize },
    /// Copies of the winner, which played no part in choosing it.
    Measure(Vec<f64>),
}

fn polish_budget(space: &SearchSpace) -> u64 {
    let is_possible = space.dimensions() <= MAX_DENSE_DIMENSIONS;
    if is_possible { POLISH_STEPS * (space.dimensions() as u64 + 2) } else { 0 }
}

impl Finish {
    /// The evaluations to set aside from a budget.
    pub fn reserve(settings: &SearchSettings, space: &SearchSpace, is_constrained: bool, budget: u64) -> u64 {
        match settings.noisy {
            true => (budget / RESERVED_PART).min(MAX_NOISY_RESERVE),
            false if is_constrained && settings.method != SearchMethod::Sqp => {
                (budget / RESERVED_PART).min(polish_budget(space))
            }
            false => 0,
        }
    }

    /// `None` where there is nothing to do. `left` evaluations remain, of which `reserve` were set aside.
    pub fn new(
        stop: Stop,
        search: &Search,
        answer: &Answer,
        is_constrained: bool,
        seed: u64,
        [left, reserve]: [u64; 2],
    ) -> Option<Self> {
        let (space, settings, has_answer) = (search.space(), search.settings(), !answer.score.has_failed());
        let is_hurried = matches!(stop, Stop::MaxTime | Stop::MaxStallTime | Stop::ObjectiveLimit);
        let finish = if has_answer && settings.noisy && reserve > 0 {
            // After a short search, a finish of the full reserve would outlast it.
            Self::compare(search, left.min(reserve).min(search.evaluations().max(LEAST_NOISY_FINISH)) as usize)
        } else if has_answer && is_constrained && reserve > 0 && !is_hurried && space.free_parameters() > 0 {
            let settings = SearchSettings {
                method: SearchMethod::Sqp,
                initial_points: answer.point.clone(),
                restarts: Some(0),
                ..settings.clone()
            };
            let search = Box::new(Search::new(space.clone(), settings, seed, "").ok()?);
            Self::Polish { search, left: left.min(polish_budget(space)) }
        } else if stop == Stop::MaxEvaluations {
            Self::Remainder(search.ask()[..search.fresh_count().min(left as usize) * space.axes().len()].into())
        } else {
            return None;
        };
        (!finish.ask().is_empty()).then_some(finish)
    }

    fn compare(search: &Search, evaluations: usize) -> Self {
        let evaluations = evaluations.min(SearchSettings::largest_size(search.space()) as usize);
        let mut candidates = search.candidates();
        let for_comparing = 2 * evaluations / 3;
        candidates.truncate(SHORTLIST.min(for_comparing / 2).max(1));
        if candidates.len() < 2 {
            return Self::Measure(candidates.concat().repeat(evaluations));
        }
        let copies = for_comparing / candidates.len();
        let points = candidates.iter().flat_map(|point| point.repeat(copies)).collect();
        Self::Compare { points, copies, final_copies: evaluations - copies * candidates.len() }
    }

    /// Empty at the end.
    pub fn ask(&self) -> &[f64] {
        match self {
            Self::Remainder(points) | Self::Compare { points, .. } | Self::Measure(points) => points,
            Self::Polish { search, left } if search.has_converged() || search.asked_count() as u64 > *left => &[],
            Self::Polish { search, .. } => search.ask(),
        }
    }

    pub fn tell(&mut self, scored: &Scored, main: &Search, answer: &mut Answer) {
        let (scores, order, length) = (&scored.scores, main.order(), answer.point.len());
        match self {
            Self::Remainder(points) => _ = answer.consider(&std::mem::take(points), scores, order),
            Self::Polish { search, left } => {
                answer.consider(search.ask(), scores, order);
                *left -= scores.len() as u64;
                search.advance(scored, &mut Vec::new());
            }
            Self::Compare { points, copies, final_copies } => {
                // Failures count against a candidate before its costs do.
                let summaries: Vec<Summary> = scores.chunks(*copies).map(Summary::of).collect();
                let compare =
                    |a: &Summary, b: &Summary| a.failures.cmp(&b.failures).then(order.compare(a.mean, b.mean));
                let winner = (0..summaries.len()).min_by(|&a, &b| compare(&summaries[a], &summaries[b])).unwrap_or(0);
                *self = Self::Measure(points[winner * *copies * length..][..length].repeat(*final_copies));
            }
            Self::Measure(points) => {
                let Summary { mean, standard_error, .. } = Summary::of(scores);
                *answer = Answer { point: std::mem::take(points)[..length].into(), score: mean, standard_error };
            }
        }
    }
}

/// Of one point's scores. The mean and its standard error, s / sqrt(n), are over those that did not fail.
struct Summary {
    failures: usize,
    mean: Score,
    standard_error: f64,
}

impl Summary {
    fn of(scores: &[Score]) -> Self {
        let good: Vec<&Score> = scores.iter().filter(|score| !score.has_failed()).collect();
        let count = good.len() as f64;
        let mean_of = |part: fn(&Score) -> f64| good.iter().map(|score| part(score) / count).sum::<f64>();
        let cost = if good.is_empty() { f64::NAN } else { mean_of(|score| score.cost) };
        let squares: f64 = good.iter().map(|score| (score.cost - cost).powi(2)).sum();
        Self {
            failures: scores.len() - good.len(),
            mean: Score::new(cost, mean_of(|score| score.violation)),
            standard_error: (squares / (count * (count - 1.0))).sqrt(),
        }
    }
}
