//! Points from which a descent may reach another minimum than the one at hand.

use super::context::Context;
use super::descent::Descent;
use super::magnitudes::Magnitudes;
use crate::error::Result;
use crate::fit::evaluate::Point;
use crate::fit::objective::Trial;
use crate::fit::problem::{Layout, Problem};
use crate::rng::Philox;

/// Of a model with many parameters, only this many exchanges are tried.
const MOST_IMAGES: usize = 400;
/// Terms of a model, such as an amplitude with its rate, have up to this many parameters in a row.
const LONGEST_TERM: usize = 3;
const DRAWS_FOR_GROUPS: usize = 24;

pub fn ranks_of(trials: &[Option<Trial>]) -> Vec<f64> {
    trials.iter().map(|trial| trial.as_ref().map_or(f64::INFINITY, |trial| trial.loss.rank())).collect()
}

/// What the centre becomes under the symmetries that models often have: two parameters or terms change places, or
/// one or two parameters change their signs. Only those within the bounds are given.
pub fn mirror_images(context: &Context, descent: &Descent) -> Vec<Vec<f64>> {
    let (layout, centre) = (&descent.layout, descent.values(&context.problem));
    let free: Vec<usize> = (0..centre.len()).filter(|&slot| layout.coordinate_of(slot).is_some()).collect();
    let mut images = Vec::new();
    let mut offer = |exchanged: &[[usize; 2]], negated: &[usize]| {
        let mut image = centre.clone();
        exchanged.iter().for_each(|&[a, b]| image.swap(free[a], free[b]));
        negated.iter().for_each(|&at| image[free[at]] *= -1.0);
        let is_inside = image
            .iter()
            .zip(&context.problem.slots)
            .all(|(value, slot)| (slot.axis.lower..=slot.axis.upper).contains(value));
        if is_inside && image != centre && images.len() < MOST_IMAGES {
            images.push(image);
        }
    };
    for b in 0..free.len() {
        offer(&[], &[b]);
        for a in 0..b {
            offer(&[], &[a, b]);
            offer(&[[a, b]], &[a, b]);
            for length in (1..=LONGEST_TERM).filter(|length| a + length <= b && b + length <= free.len()) {
                offer(&(0..length).map(|at| [a + at, b + at]).collect::<Vec<_>>(), &[]);
            }
            // As where all amplitudes come first, and then all rates.
            if b < free.len() / 2 {
                offer(&[[a, b], [a + free.len() / 2, b + free.len() / 2]], &[]);
            }
        }
    }
    images
}

/// The best few of these parameter sets, the best first.
pub async fn best_of(context: &Context, sets: Vec<Vec<f64>>, count: usize, repetitions: u64) -> Result<Vec<Vec<f64>>> {
    let (points, mut ranks): (Vec<Point>, _) = (sets.into_iter().map(Point::from).collect(), Vec::new());
    for some in points.chunks(context.evaluator.capacity()) {
        ranks.extend(ranks_of(&context.evaluator.evaluate(some, some.len(), repetitions).await?));
    }
    let mut ranked: Vec<(f64, Point)> = ranks.into_iter().zip(points).filter(|(rank, _)| rank.is_finite()).collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(ranked.into_iter().take(count).map(|(_, point)| point.values).collect())
}

/// `values`, and the same with the groups' own values drawn anew: all of them, and then one parameter at a time, at
/// `scanned` values spread over its range.
pub fn redrawn_for_groups(problem: &Problem, values: &[f64], scanned: usize, mut random: Philox) -> Vec<Vec<f64>> {
    let (magnitudes, mut sets) = (Magnitudes::new(problem), vec![values.to_vec()]);
    for _ in 0..DRAWS_FOR_GROUPS {
        let each = problem.slots.iter().zip(values).zip(magnitudes.draw(problem, &mut random));
        sets.push(each.map(|((slot, &old), new)| if slot.group.is_some() { new } else { old }).collect());
    }
    for first in problem.slots.iter().filter(|slot| slot.group == Some(0)) {
        for step in 0..scanned {
            let new =
                magnitudes.for_turn(1).value(&first.axis, (step as f64 + random.uniform_double()) / scanned as f64);
            let each = problem.slots.iter().zip(values);
            sets.push(each.map(|(slot, &old)| if slot.parameter == first.parameter { new } else { old }).collect());
        }
    }
    sets
}

/// The first of these parameter sets, in which each group has the values of its own that fit it best among them all.
pub async fn best_for_each_group(context: &Context, sets: Vec<Vec<f64>>, repetitions: u64) -> Result<Vec<f64>> {
    let (problem, mut values) = (&*context.problem, sets[0].clone());
    let points: Vec<Point> = sets.into_iter().map(Point::from).collect();
    let trials = context.evaluator.evaluate(&points, points.len(), repetitions).await?;
    for (group, block) in Layout::free(problem).blocks(problem).iter().enumerate() {
        let squares = |trial: &Trial| {
            block.rows.iter().flat_map(|rows| &trial.residuals[rows.clone()]).map(|r| r * r).sum::<f64>()
        };
        let scored = points.iter().zip(&trials).filter_map(|(point, trial)| Some((squares(trial.as_ref()?), point)));
        let Some((_, best)) = scored.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        (0..values.len())
            .filter(|&slot| problem.slots[slot].group == Some(group))
            .for_each(|slot| values[slot] = best.values[slot]);
    }
    Ok(values)
}

/// A random value for a coordinate, from anywhere within its bounds.
pub fn redrawn(context: &Context, descent: &Descent, coordinate: usize, random: &mut Philox) -> f64 {
    let slot = (0..context.problem.slots.len()).find(|&slot| descent.layout.coordinate_of(slot) == Some(coordinate));
    let (axis, extent) =
        (&context.problem.slots[slot.expect("a slot for each coordinate")].axis, descent.layout.extents[coordinate]);
    let value = Magnitudes::new(&context.problem).for_turn(random.bits().into()).value(axis, random.uniform_double());
    extent.coordinate(value).clamp(extent.low, extent.high)
}
