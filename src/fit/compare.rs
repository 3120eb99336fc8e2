//! Which single parameter best explains how groups differ.
//!
//! All groups are first fitted with the same parameters. Then each candidate alone may differ, and last all may. A gain
//! counts only against the best that is known of the simpler case, and only by as much as it clears the simulation's
//! noise, so that a luckier search cannot pass for a difference.

mod verdict;

use std::sync::Arc;

use super::descent::{Descent, converge, iteration_cost, settle};
use super::lab::Lab;
use super::layout::Layout;
use super::linear::{Inference, measure_jacobians};
use super::measure::{Measured, measure};
use super::options::{FINAL_PARTS, whole_warps};
use super::{Experiment, FitOptions, Problem, course, shared_parameters};
use crate::error::{Result, Status};
pub use verdict::{Candidate, Comparison, Verdict};

/// The candidates that get the most work.
const CONTENDERS: usize = 3;

/// A fit under one hypothesis, as it was measured.
struct Tested {
    descent: Descent,
    measured: Measured,
}

impl Tested {
    /// The sum of squares, less the simulation's bias, and its standard error.
    fn squares(&self) -> [f64; 2] {
        let Measured { level, cost, cost_se, residuals, .. } = &self.measured;
        [level.squares, 2.0 * cost * cost_se].map(|mean| mean * residuals.len() as f64)
    }
}

/// The problem in which every candidate has a slot for each group.
pub fn problem(experiments: Vec<Experiment>, options: &FitOptions, candidates: Option<Vec<bool>>) -> Result<Problem> {
    let parameters = shared_parameters(experiments.iter().map(|one| &one.model))?;
    let is_possible = |index: usize| {
        let has_it = |group: &String| {
            experiments
                .iter()
                .any(|one| one.group == *group && one.model.parameters.names.contains(&parameters.names[index]))
        };
        let is_free = options.fixed[index].is_nan() && options.lower[index] != options.upper[index];
        is_free && !options.separate[index] && experiments.iter().all(|one| has_it(&one.group))
    };
    let candidates = candidates.unwrap_or_else(|| (0..parameters.len()).map(is_possible).collect());
    if !candidates.contains(&true) || candidates.iter().zip(&options.separate).any(|(a, b)| *a && *b) {
        let expected = "one or more free parameters that are not in Separate";
        return Err(Status::BadValue.expected("Candidates", expected, "others"));
    }
    let differing: Vec<bool> = candidates.iter().zip(&options.separate).map(|(a, b)| a | b).collect();
    Problem::new(experiments, options, &differing)
}

/// Descends with about this many repetitions in all.
async fn improve(lab: &mut Lab, descents: &mut [Descent], budget: f64, iterations: u64) -> Result<()> {
    let cost: u64 = descents.iter().map(|descent| iteration_cost(descent.centre.len())).sum();
    let enough = descents.iter().map(|descent| descent.enough_repetitions(&lab.problem)).fold(0.0, f64::max);
    let is_quiet = descents.iter().all(Descent::is_quiet);
    let repetitions = whole_warps((budget / (cost * (iterations + 1)) as f64).min(enough));
    converge(lab, descents, repetitions, if is_quiet { 4 * iterations } else { iterations }).await
}

/// Keeps the best of the descents of each layout, in the order of their first.
fn keep_best(descents: &mut Vec<Descent>) {
    let mut best: Vec<Descent> = Vec::new();
    for descent in descents.drain(..) {
        match best.iter_mut().find(|known| known.layout == descent.layout) {
            Some(known) if descent.level.rank() < known.level.rank() => *known = descent,
            Some(_) => {}
            None => best.push(descent),
        }
    }
    *descents = best;
}

fn leader(descents: &[Descent]) -> &Descent {
    descents.iter().min_by(|a, b| a.level.rank().total_cmp(&b.level.rank())).expect("a hypothesis")
}

/// The best parameter sets that all groups share, as values of the full problem's slots.
async fn search_shared(lab: &mut Lab) -> Result<Vec<Vec<f64>>> {
    let full = lab.problem.clone();
    let shared = Arc::new(Problem::new(full.experiments.clone(), &lab.options, &lab.options.separate)?);
    let effort = lab.effort;
    lab.problem = shared.clone();
    lab.effort = FitOptions { budget: Some((effort.budget / 3).max(1000)), ..lab.options.clone() }
        .effort(&shared, lab.backend)?;
    let found = course::search(lab, "compare").await?;
    (lab.problem, lab.effort) = (full.clone(), effort);
    let spread = |descent: &Descent| {
        let values = descent.values(&shared);
        let source = |slot: &super::problem::Slot| {
            let is_it = |own: &super::problem::Slot| {
                own.parameter == slot.parameter && own.group.is_none_or(|_| own.group == slot.group)
            };
            values[shared.slots.iter().position(is_it).expect("a slot for each parameter")]
        };
        full.slots.iter().map(source).collect()
    };
    Ok(found.candidates.iter().take(2).map(spread).collect())
}

pub async fn compare(mut lab: Lab) -> Result<Comparison> {
    let (problem, separate) = (lab.problem.clone(), lab.options.separate.clone());
    let (lab, problem) = (&mut lab, &*problem);
    if !lab.can_descend() {
        return Err(
            Status::UnsupportedOption.error("A comparison needs the default cost, and at most 200 free values.")
        );
    }
    let differing = problem.slots.iter().filter(|slot| slot.group == Some(0) && !separate[slot.parameter]);
    let candidates: Vec<usize> = differing.map(|slot| slot.parameter).collect();
    // The first hypothesis is that no candidate differs.
    let layouts: Vec<Layout> = [None]
        .into_iter()
        .chain(candidates.iter().copied().map(Some))
        .map(|free| Layout::new(problem, |parameter| separate[parameter] || Some(parameter) == free, None))
        .collect();
    let from =
        |values: &[f64]| layouts.iter().map(|layout| Descent::new(problem, layout.clone(), values)).collect::<Vec<_>>();
    let (budget, starts) = (lab.effort.search as f64, search_shared(lab).await?);
    let mut descents: Vec<Descent> = starts.iter().flat_map(|values| from(values)).collect();
    if descents.is_empty() {
        return Err(no_finite_cost());
    }
    improve(lab, &mut descents, 0.1 * budget, 10).await?;
    keep_best(&mut descents);

    // Every hypothesis also starts from the best that any has found.
    descents.extend(from(&leader(&descents).values(problem)));
    improve(lab, &mut descents, 0.15 * budget, 8).await?;
    keep_best(&mut descents);
    let mut finalists = vec![leader(&descents[1..]).clone()];
    finalists.push(Descent::new(problem, Layout::free(problem), &finalists[0].values(problem)));
    improve(lab, &mut finalists, 0.08 * budget, 10).await?;
    finalists.push(Descent::new(problem, finalists[0].layout.clone(), &finalists[1].values(problem)));
    // Precision matters only for the first hypothesis and for those that could win.
    let mut ranked = descents[1..].to_vec();
    ranked.sort_by(|a, b| a.level.rank().total_cmp(&b.level.rank()));
    finalists.extend(ranked.into_iter().skip(1).take(CONTENDERS - 1).chain([descents[0].clone()]));
    improve(lab, &mut finalists, 0.15 * budget, 10).await?;
    descents.append(&mut finalists);
    keep_best(&mut descents);
    let enough = descents.iter().map(|descent| descent.enough_repetitions(problem)).fold(0.0, f64::max);
    let each = (0.1 * budget / descents.len() as f64).min(100.0 * enough);
    settle(lab, &mut descents, each as u64).await?;

    // The best candidate without its difference is one more fit of the first hypothesis.
    descents.push(Descent::new(problem, layouts[0].clone(), &leader(&descents[1..layouts.len()]).values(problem)));
    let (mut tested, repetitions) = (Vec::new(), whole_warps(1.5 * each / FINAL_PARTS as f64));
    for descent in descents {
        let measured = measure(lab, &descent.values(problem).into(), repetitions).await?;
        tested.push(measured.map(|measured| Tested { descent, measured }));
    }
    let tied = tested.pop().flatten();
    let shared = tested.remove(0).into_iter().chain(tied).min_by(|a, b| a.squares()[0].total_cmp(&b.squares()[0]));
    let subjects = tested.iter_mut().flatten().map(|Tested { descent, measured }| (descent, &*measured)).collect();
    let mut jacobians = measure_jacobians(lab, subjects, 2 * lab.effort.for_intervals).await?.into_iter();
    let mut infer =
        |one: Tested| Some((Inference::new(problem, &one.measured, jacobians.next()?, &one.descent.centre), one));
    let inferred: Vec<_> = tested.into_iter().map(|one| one.and_then(&mut infer)).collect();
    Comparison::new(lab, &candidates, &shared.ok_or_else(no_finite_cost)?, &inferred).ok_or_else(no_finite_cost)
}

fn no_finite_cost() -> crate::error::Error {
    Status::BadModel.error("The comparison found no points that simulate. Fit one group first, to see why they fail.")
}
