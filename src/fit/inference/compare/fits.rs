//! Which single parameter best explains how groups differ.
//!
//! All groups are first fitted with the same parameters. Then each candidate alone may differ, and last all free ones
//! may. A gain counts only against the best that is known of the simpler case, and only by as much as it clears the
//! simulation's noise, so that a luckier search cannot pass for a difference.

use std::sync::Arc;

use super::verdict::{Comparison, Tested};
use crate::error::{Result, Status};
use crate::fit::inference::jacobian::measure_jacobians;
use crate::fit::inference::linear::Inference;
use crate::fit::inference::notes::Notes;
use crate::fit::options::FitOptions;
use crate::fit::problem::{Experiment, Layout, Problem, Slot, shared_parameters};
use crate::fit::search::budget::{FINAL_PARTS, whole_warps};
use crate::fit::search::descent::{Descent, converge, iteration_cost, refine};
use crate::fit::search::{Context, search};

/// The candidates that get the most work.
const CONTENDERS: usize = 3;

/// The problem in which every free parameter has a slot for each group, and the candidates among them.
pub fn problem(
    experiments: Vec<Experiment>,
    options: &FitOptions,
    candidates: Option<Vec<bool>>,
) -> Result<(Problem, Vec<usize>)> {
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
    let all = 0..parameters.len();
    let differing: Vec<bool> =
        all.clone().map(|at| candidates[at] || options.separate[at] || is_possible(at)).collect();
    Ok((Problem::new(experiments, options, &differing)?, all.filter(|&index| candidates[index]).collect()))
}

/// Descends with about this many repetitions in all.
async fn improve(context: &mut Context, descents: &mut [Descent], budget: f64, iterations: u64) -> Result<()> {
    let cost: u64 = descents.iter().map(|descent| iteration_cost(descent.centre.len())).sum();
    let enough = descents.iter().map(|descent| descent.enough_repetitions(&context.problem)).fold(0.0, f64::max);
    let is_quiet = descents.iter().all(Descent::is_quiet);
    let repetitions = whole_warps((budget / (cost * (iterations + 1)) as f64).min(enough));
    converge(context, descents, repetitions, if is_quiet { 4 * iterations } else { iterations }).await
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
async fn search_shared(context: &mut Context) -> Result<Vec<Vec<f64>>> {
    let full = context.problem.clone();
    let shared = Arc::new(Problem::new(full.experiments.clone(), &context.options, &context.options.separate)?);
    let effort = context.effort;
    let reduced = FitOptions { budget: Some((effort.budget / 3).max(1000)), ..context.options.clone() }
        .effort(&shared, context.evaluator.backend);
    context.set_problem(shared.clone(), reduced);
    let found = search(context, "compare").await?;
    context.set_problem(full.clone(), effort);
    let spread = |descent: &Descent| {
        let values = descent.values(&shared);
        let source = |slot: &Slot| {
            let is_it =
                |own: &Slot| own.parameter == slot.parameter && own.group.is_none_or(|_| own.group == slot.group);
            values[shared.slots.iter().position(is_it).expect("a slot for each parameter")]
        };
        full.slots.iter().map(source).collect()
    };
    Ok(found.candidates.iter().take(2).map(spread).collect())
}

pub async fn compare(mut context: Context, candidates: Vec<usize>) -> Result<Comparison> {
    let (problem, separate) = (context.problem.clone(), context.options.separate.clone());
    let (context, problem) = (&mut context, &*problem);
    if !context.can_descend() {
        return Err(
            Status::UnsupportedOption.error("A comparison needs the default cost, and at most 200 free values.")
        );
    }
    // The first hypothesis is that no candidate differs.
    let layouts: Vec<Layout> = [None]
        .into_iter()
        .chain(candidates.iter().copied().map(Some))
        .map(|free| Layout::new(problem, |parameter| separate[parameter] || Some(parameter) == free, None))
        .collect();
    let from =
        |values: &[f64]| layouts.iter().map(|layout| Descent::new(problem, layout.clone(), values)).collect::<Vec<_>>();
    let (budget, starts) = (context.effort.search as f64, search_shared(context).await?);
    let mut descents: Vec<Descent> = starts.iter().flat_map(|values| from(values)).collect();
    if descents.is_empty() {
        return Err(no_finite_cost());
    }
    improve(context, &mut descents, 0.1 * budget, 10).await?;
    keep_best(&mut descents);

    // Every hypothesis also starts from the best that any has found.
    descents.extend(from(&leader(&descents).values(problem)));
    improve(context, &mut descents, 0.15 * budget, 8).await?;
    keep_best(&mut descents);
    let mut finalists = vec![leader(&descents[1..]).clone()];
    finalists.push(Descent::new(problem, Layout::free(problem), &finalists[0].values(problem)));
    improve(context, &mut finalists, 0.08 * budget, 10).await?;
    finalists.push(Descent::new(problem, finalists[0].layout.clone(), &finalists[1].values(problem)));
    // Precision matters only for the first hypothesis and for those that could win.
    let mut ranked = descents[1..].to_vec();
    ranked.sort_by(|a, b| a.level.rank().total_cmp(&b.level.rank()));
    finalists.extend(ranked.into_iter().skip(1).take(CONTENDERS - 1).chain([descents[0].clone()]));
    improve(context, &mut finalists, 0.15 * budget, 10).await?;
    descents.append(&mut finalists);
    keep_best(&mut descents);
    let enough = descents.iter().map(|descent| descent.enough_repetitions(problem)).fold(0.0, f64::max);
    let each = (0.1 * budget / descents.len() as f64).min(100.0 * enough);
    refine(context, &mut descents, each as u64).await?;

    let (mut tested, repetitions) = (Vec::new(), whole_warps(1.5 * each / FINAL_PARTS as f64));
    for descent in descents {
        tested.push(Tested::new(context, descent, repetitions).await?);
    }
    let mut shared = Vec::from_iter(tested.remove(0));
    let mut ranked: Vec<(usize, &Tested)> =
        (0..).zip(&tested).filter_map(|(at, one)| Some((at, one.as_ref()?))).collect();
    ranked.sort_by(|a, b| a.1.squares()[0].total_cmp(&b.1.squares()[0]));
    // A leader may only have found better shared values. Without its difference it is a fit of the first hypothesis.
    for (_, leader) in ranked.iter().take(CONTENDERS + 1) {
        let tied = Descent::new(problem, layouts[0].clone(), &leader.measured.x);
        shared.extend(Tested::new(context, tied, repetitions).await?);
    }
    let shared = shared.into_iter().min_by(|a, b| a.squares()[0].total_cmp(&b.squares()[0]));
    let leaders: Vec<usize> = ranked.iter().take(2).map(|&(at, _)| at).collect();
    let inferred = infer(context, tested, &leaders).await?;
    let (shared, mut notes) = (shared.ok_or_else(no_finite_cost)?, Notes::default());
    let fullest = inferred.iter().flatten().last().map_or(&shared, |(_, tested)| tested);
    notes.on_models(context, &fullest.measured)?;
    Comparison::new(context, &candidates, &shared, &inferred, notes).ok_or_else(no_finite_cost)
}

/// The Jacobians of those at the places `leaders` get most of the work.
async fn infer(
    context: &mut Context,
    mut tested: Vec<Option<Tested>>,
    leaders: &[usize],
) -> Result<Vec<Option<(Inference, Tested)>>> {
    let mut jacobians = Vec::new();
    for (are_leading, budget) in [(true, 2 * context.effort.for_intervals), (false, context.effort.for_intervals)] {
        let chosen = tested.iter_mut().enumerate().filter(|(at, _)| leaders.contains(at) == are_leading);
        let subjects =
            chosen.filter_map(|(_, one)| one.as_mut()).map(|one| (&mut one.descent, &one.measured)).collect();
        jacobians.push(measure_jacobians(context, subjects, budget).await?.into_iter());
    }
    let with_inference = |(at, one): (usize, Option<Tested>)| {
        let (one, jacobian) = (one?, jacobians[usize::from(!leaders.contains(&at))].next()?);
        Some((Inference::new(&context.problem, &one.measured, jacobian, &one.descent.centre), one))
    };
    Ok(tested.into_iter().enumerate().map(with_inference).collect())
}

fn no_finite_cost() -> crate::error::Error {
    Status::BadValue.error("The comparison found no points that simulate. Fit one group first, to see why they fail.")
}
