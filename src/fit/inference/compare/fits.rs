//! Fits each hypothesis of a comparison.
//!
//! All groups are first fitted with the same parameters. Then each candidate alone may differ, and last all free ones
//! may. The hypotheses are nested, so each also starts from the others' optima. They are then refined with the same
//! random numbers, so that neither a luckier search nor a luckier simulation can pass for a difference.

use std::sync::Arc;

use super::hypotheses::{Hypotheses, refine_all};
use super::repairs::repair;
use crate::backend::Backend;
use crate::error::{Error, Result, Status};
use crate::fit::evaluate::Purpose;
use crate::fit::inference::dispersions::fit_dispersions;
use crate::fit::inference::estimate::Estimate;
use crate::fit::inference::measure::Seeds;
use crate::fit::inference::pipeline::after_search;
use crate::fit::inference::refine::Refinement;
use crate::fit::inference::reweight::reweigh;
use crate::fit::options::FitOptions;
use crate::fit::problem::{Experiment, Layout, Problem, Slot, shared_parameters};
use crate::fit::queue::try_join_all;
use crate::fit::search::budget::whole_warps;
use crate::fit::search::proposals::best_of;
use crate::fit::search::scan::Scan;
use crate::fit::search::{Context, Descent, Exit, by_loss, search, search_again};
use crate::rng::Philox;

/// The share of the search's budget for the fit in which the groups are alike.
const SHARED_SEARCH: f64 = 0.3;
/// A default budget is for one search. A comparison may take this many: without randomness, and on a GPU.
const SEARCHES: [f64; 2] = [4.0, 2.2];
const FOR_THE_FULLEST_SEARCH: f64 = 0.3;
/// A candidate starts from the optima on both sides of it. Its search takes this share of what the shared fit took, but
/// at least so many runs.
const FOR_A_CANDIDATE: (f64, f64) = (0.25, 5000.0);
/// Under noise, each stage may use this share of what is then left.
const FOR_SCANS: f64 = 0.03;
const FOR_FIRST_DESCENTS: f64 = 0.12;
const FOR_SECOND_DESCENTS: f64 = 0.11;
const FOR_THE_FULLEST: f64 = 0.11;
const FOR_CONTENDERS: f64 = 0.25;
const FOR_REFINING: f64 = 0.55;
const SCAN_POINTS: u64 = 12;
/// The candidates that get the most work. Each other one is refined with this share of theirs.
const CONTENDERS: usize = 3;
const SHARE_OF_AN_OUTSIDER: f64 = 0.15;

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
        let is_free = options.axis(&parameters, index, None).is_ok_and(|axis| !axis.is_fixed());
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

/// `None` is a fit that failed.
pub struct Fits {
    pub shared: Estimate,
    pub candidates: Vec<Option<Estimate>>,
    /// With all free parameters free to differ.
    pub full: Option<Estimate>,
    /// Of the least finished search.
    pub exit: Exit,
}

/// The best parameter sets that all groups share, as values of the full problem's slots.
async fn search_shared(context: &mut Context) -> Result<(Vec<Descent>, Exit)> {
    let full = context.problem.clone();
    let shared = Arc::new(Problem::new(full.experiments.clone(), &context.options, &context.options.separate)?);
    let starts = std::mem::replace(
        &mut context.starts,
        context.options.starts.iter().map(|start| shared.values_of(start)).chain(shared.prior_mode()).collect(),
    );
    context.set_problem(shared.clone());
    let found = search(context, "compare", SHARED_SEARCH).await?;
    context.set_problem(full.clone());
    context.starts = starts;
    let layout = Layout::new(&full, |parameter| context.options.separate[parameter]);
    let spread = |descent: &Descent| {
        let values = descent.values(&shared);
        let source = |slot: &Slot| {
            let is_it =
                |own: &Slot| own.parameter == slot.parameter && (own.label.is_none() || own.label == slot.label);
            values[shared.slots.iter().position(is_it).expect("a slot for each parameter")]
        };
        let start = Descent::new(layout.clone(), &full.slots.iter().map(source).collect::<Vec<_>>());
        Descent { price: descent.price, variance: descent.variance, ..start }
    };
    Ok((found.candidates.iter().take(2).map(spread).collect(), found.exit))
}

/// For a candidate that may differ a lot: the best place that one group's value alone can reach.
async fn scanned(context: &Context, start: &Descent, parameter: usize, allowance: f64) -> Result<Option<Descent>> {
    let own = (0..context.problem.slots.len()).filter(|&slot| context.problem.slots[slot].parameter == parameter);
    let coordinates: Vec<usize> = own.filter_map(|slot| start.layout.coordinate_of(slot)).collect();
    let each =
        allowance / (coordinates.len() as f64 * (SCAN_POINTS + 2) as f64 * start.price.max(context.effort.probe.price));
    let repetitions = whole_warps(each.min(start.repetitions_for(&context.problem, 10.0)).min(1024.0));
    let seed = context.evaluator.seed_for(Purpose::Proposals, u64::MAX);
    let scans = coordinates
        .iter()
        .map(|&at| Scan::new(context, start, at, [SCAN_POINTS, repetitions], Philox::new(seed, at as u64, 0)));
    let dips = try_join_all(scans.collect::<Vec<_>>()).await?.iter().flat_map(Scan::dips).collect();
    Ok(best_of(context, dips, 1, repetitions).await?.first().map(|values| start.offshoot(start.layout.clone(), values)))
}

/// Without randomness, each hypothesis can afford a search of its own.
async fn search_each(context: &Context, all: &mut Hypotheses) -> Result<Exit> {
    let (mut exit, problem) = (Exit::Converged, &context.problem);
    let for_a_candidate = (FOR_A_CANDIDATE.0 * context.evaluator.used()).max(FOR_A_CANDIDATE.1);
    for at in (1..=all.last()).rev() {
        if all.0[at + 1..].iter().any(|other| other.layout == all.0[at].layout) {
            continue;
        }
        let starts = [0, at, all.last()]
            .map(|from| &all.0[from])
            .into_iter()
            .filter(|from| !from.has_failed())
            .map(|from| from.values(problem));
        let starts = starts.chain(context.starts.iter().cloned()).collect();
        let allowance = match at == all.last() {
            true => FOR_THE_FULLEST_SEARCH * context.left(),
            false => (context.left() / (at + 1) as f64).min(for_a_candidate),
        };
        let found = search_again(context, &all.0[at].layout, starts, allowance).await?;
        exit = if at == all.last() { found.exit } else { exit };
        all.take_in(found.candidates.into_iter().take(1));
    }
    Ok(exit)
}

async fn descend(
    context: &Context,
    parameters: &[usize],
    mut shared: Vec<Descent>,
    exit: &mut Exit,
) -> Result<Hypotheses> {
    let (problem, separate) = (&*context.problem, &context.options.separate);
    let layout_of =
        |free: Option<usize>| Layout::new(problem, |parameter| separate[parameter] || Some(parameter) == free);
    let layouts =
        [None].into_iter().chain(parameters.iter().copied().map(Some)).map(layout_of).chain([Layout::free(problem)]);
    let first = shared.first().ok_or_else(no_finite_cost)?;
    let mut all = Hypotheses(layouts.map(|layout| first.offshoot(layout, &first.values(problem))).collect());
    let (full, nested): (usize, Vec<usize>) = (all.last(), (0..all.last()).collect());
    let mut starts = all.0[1..full].to_vec();
    starts.append(&mut shared);
    starts.extend(
        context.starts.iter().take(CONTENDERS).map(|values| all.0[full].offshoot(Layout::free(problem), values)),
    );
    if context.is_deterministic() {
        all.improve(context, starts, &[], 0.0).await?;
        let own = search_each(context, &mut all).await?;
        *exit = if *exit == Exit::Converged { own } else { *exit };
    } else {
        let each = FOR_SCANS * context.left() / parameters.len() as f64;
        let scans: Vec<_> = parameters
            .iter()
            .zip(&all.0[1..])
            .map(|(&parameter, start)| scanned(context, start, parameter, each))
            .collect();
        starts.extend(try_join_all(scans).await?.into_iter().flatten());
        all.improve(context, starts, &[], FOR_FIRST_DESCENTS).await?;
    }
    // Every hypothesis also starts from the best that any has found.
    let mut ranked = all.0[..full].to_vec();
    by_loss(&mut ranked);
    let starts = nested
        .iter()
        .filter(|&&at| all.0[at].layout != ranked[0].layout)
        .map(|&at| all.start(problem, at, &ranked[0]))
        .collect();
    all.improve(context, starts, &nested, FOR_SECOND_DESCENTS).await?;
    let leaders: Vec<usize> = all.ranking().into_iter().take(CONTENDERS).collect();
    let starts = leaders.iter().take(2).map(|&at| all.start(problem, full, &all.0[at])).collect();
    all.improve(context, starts, &[full], FOR_THE_FULLEST).await?;
    // Precision matters only for those that could win, and for the two that they are measured against.
    let starts = leaders
        .iter()
        .map(|&at| all.start(problem, at, &all.0[full]))
        .chain([all.start(problem, 0, &all.0[leaders[0]])])
        .collect();
    all.improve(context, starts, &[&leaders[..], &[0, full]].concat(), FOR_CONTENDERS).await?;
    Ok(all)
}

pub async fn fit_hypotheses(context: &mut Context, parameters: &[usize]) -> Result<Fits> {
    let (shared, mut exit) = search_shared(context).await?;
    let searches = match context.evaluator.backend {
        _ if context.options.budget.is_some() => 1.0,
        _ if context.is_deterministic() => SEARCHES[0],
        Backend::Gpu if context.effort.highest_price.is_some() => SEARCHES[1],
        _ => 1.0,
    };
    context.set_effort(context.effort.with_total(searches * context.effort.total));
    after_search(context, exit);
    let mut all = descend(context, parameters, shared, &mut exit).await?;
    all.0.rotate_right(1);
    fit_dispersions(context, &mut all.0, true).await?;
    reweigh(context, &mut all.0).await?;
    all.0.rotate_left(1);
    if context.is_out_of_time() {
        exit = Exit::MaxTime;
        after_search(context, exit);
    }

    let (seeds, full, ranking) = (Seeds::fresh(context), all.last(), all.ranking());
    let how = Refinement { seeds: &seeds, allowance: FOR_REFINING * context.left(), may_move: true };
    // With one free parameter, the fullest hypothesis is the candidate's.
    let distinct = if all.0[full].layout == all.0[full - 1].layout { full } else { full + 1 };
    let weight =
        |at: usize| if ranking[CONTENDERS.min(ranking.len())..].contains(&at) { SHARE_OF_AN_OUTSIDER } else { 1.0 };
    let mut estimates =
        refine_all(context, (0..distinct).map(|at| (all.0[at].clone(), weight(at))).collect(), how).await?;

    repair(context, &all, &mut estimates, &seeds).await?;
    let full = if distinct > full { estimates.pop().flatten() } else { estimates[full - 1].clone() };
    let shared = estimates.remove(0).ok_or_else(no_finite_cost)?;
    Ok(Fits { shared, candidates: estimates, full, exit: if context.is_out_of_time() { Exit::MaxTime } else { exit } })
}

fn no_finite_cost() -> Error {
    Status::BadValue.error("The comparison found no points that simulate. Fit one group first, to see why they fail.")
}
