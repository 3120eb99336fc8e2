//! The pipeline of a fit: search, compare the best points again, measure the winner, and say how sure it is.
//! Each step has seeds of its own, so luck in one does not flatter the next.

use super::jacobian::measure_jacobians;
use super::measure::{Measured, measure};
use super::others::{good_sets, sample_open_directions};
use super::result::FitResult;
use super::uncertainty::Uncertainty;
use super::{bootstrap, linear, profile};
use crate::error::Result;
use crate::fit::evaluate::Point;
use crate::fit::objective::LossEstimate;
use crate::fit::search::descent::Descent;
use crate::fit::search::{Context, Exit, Found, search};

/// The winner and its measurement, and the others that were compared with it. A point that passed the work limit by
/// luck fails when it is run again, so others stand behind it.
async fn confirm(
    context: &mut Context,
    found: &Found,
) -> Result<Option<(Descent, Measured, Vec<(Vec<f64>, LossEstimate)>)>> {
    let shortlist = context.effort.shortlist;
    for (index, some) in found.candidates.chunks(shortlist).chain(found.reserves.chunks(shortlist)).enumerate() {
        let points: Vec<Point> = some.iter().map(|candidate| candidate.values(&context.problem).into()).collect();
        let trials = context.evaluator.evaluate(&points, points.len(), context.effort.shortlist_repetitions).await?;
        let mut ranked: Vec<(usize, LossEstimate)> =
            (0..).zip(&trials).filter_map(|(at, trial)| Some((at, trial.as_ref()?.level))).collect();
        let key = |&(at, level): &(usize, LossEstimate)| match (found.is_refined && index == 0, at) {
            (true, 0) => level.squares - 3.0 * level.error(),
            (true, _) => level.squares + 3.0 * level.error(),
            (false, _) => level.rank(),
        };
        ranked.sort_by(|a, b| key(a).total_cmp(&key(b)));
        for (rank, &(at, _)) in ranked.iter().enumerate() {
            if let Some(measured) = measure(context, &points[at], context.effort.final_repetitions).await? {
                let others = ranked[rank + 1..].iter().map(|&(at, level)| (points[at].values.clone(), level));
                return Ok(Some((some[at].clone(), measured, others.collect())));
            }
        }
    }
    Ok(None)
}

pub async fn fit(mut context: Context) -> Result<FitResult> {
    let context = &mut context;
    let found = search(context, "fit").await?;
    let Some((mut winner, best, mut others)) = confirm(context, &found).await? else {
        return Ok(FitResult::new(context, Exit::NoFiniteCost, Measured::nothing(&context.problem)));
    };
    let mut result = FitResult::new(context, found.exit, best);
    result.others = good_sets(context, &result.best, others.clone());
    result.notes.on_models(context, &result.best)?;
    if context.options.intervals
        && context.evaluator.objective.has_residuals()
        && (context.can_descend() || winner.centre.is_empty())
    {
        let budget = context.effort.for_intervals;
        let jacobian = measure_jacobians(context, vec![(&mut winner, &result.best)], budget).await?.remove(0);
        let inference = linear::Inference::new(&context.problem, &result.best, jacobian, &winner.centre);
        (winner.level, winner.variance) = (result.best.level, result.best.variance);
        others.extend(sample_open_directions(context, &winner, &inference).await?);
        result.others = good_sets(context, &result.best, others);
        let mut uncertainty = Uncertainty::new(&context.problem, &winner, &result.best, &inference, &result.others);
        if found.exit == Exit::MaxTime {
            uncertainty.notes.doubt("MaxTime cut the search short, so a better fit may lie outside the intervals.");
        }
        result.notes.append(std::mem::take(&mut uncertainty.notes));
        result.profiles = profile::profiles(context, &winner, &inference, &uncertainty).await?;
        result.bootstrap = bootstrap::bootstrap(context, &winner, &uncertainty).await?;
        result.uncertainty = Some(uncertainty);
    }
    result.close(context);
    Ok(result)
}
