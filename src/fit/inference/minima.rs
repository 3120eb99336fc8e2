//! Separate minima that fit as well as the best.

use super::distributions::{SIGNIFICANCE, chi2_critical};
use super::estimate::{Estimate, Remainder};
use super::intervals::{Interval, linear_intervals};
use super::linear::Inference;
use super::measure::Seeds;
use super::refine::{Refinement, refine};
use crate::error::Result;
use crate::fit::evaluate::Point;
use crate::fit::queue::try_join_all;
use crate::fit::search::budget::whole_warps;
use crate::fit::search::converge::converge;
use crate::fit::search::proposals::mirror_images;
use crate::fit::search::{Context, Descent, by_loss};

/// The most that are followed up: without noise, and with it.
const MOST: [usize; 2] = [47, 5];
/// A point is followed up if its mean square lies within this many critical rises of the best.
const PROMISING: f64 = 10.0;
/// Another minimum lies this many times further away than the end of the interval.
const APART: f64 = 1.5;
/// Where the size of the noise is not known, it lies this many units away.
const APART_IN_UNITS: f64 = 0.05;
/// Images of images are tried so many times.
const GENERATIONS: usize = 3;
/// Shares of the allowance: to sift the points, and to descend from those that are left.
const SIFTING: f64 = 0.15;
const DESCENDING: f64 = 0.3;

fn most(context: &Context) -> usize {
    MOST[usize::from(!context.is_deterministic())]
}

/// A parameter set at a minimum, and its cost.
#[derive(Clone, Debug)]
pub struct Minimum {
    pub values: Vec<f64>,
    pub cost: f64,
}

pub struct Rival {
    pub estimate: Estimate,
    pub intervals: Vec<Interval>,
    /// Whether the simulation's noise leaves it open that it fits worse.
    pub is_in_doubt: bool,
    pub is_better: bool,
}

pub struct Best<'a> {
    pub estimate: &'a Estimate,
    pub inference: &'a Inference,
    pub intervals: &'a [Interval],
}

impl Best<'_> {
    fn knows_the_noise(&self) -> bool {
        self.intervals.iter().all(|interval| interval.spread.rise.is_finite())
    }

    /// The rise of the mean square within which another minimum fits as well.
    fn critical_rise(&self) -> f64 {
        let plain = chi2_critical(SIGNIFICANCE, 1.0) * self.inference.absorbed.unit;
        self.intervals
            .iter()
            .map(|interval| interval.spread.rise)
            .filter(|rise| rise.is_finite())
            .reduce(f64::max)
            .unwrap_or(plain)
    }

    /// Whether `other` lies apart from the minimum at `centre`, in a coordinate that the data hold near the best one.
    pub fn is_apart_in(&self, at: usize, (centre, intervals): (&[f64], &[Interval]), other: &[f64]) -> bool {
        let gap = other[at] - centre[at];
        match self.knows_the_noise() {
            true => {
                self.intervals[at].is_confined
                    && gap.abs() > APART * (intervals[at].ends[usize::from(gap > 0.0)] - centre[at]).abs()
            }
            false => !self.inference.is_adrift[at] && gap.abs() > APART_IN_UNITS * self.estimate.descent.units[at],
        }
    }

    fn is_apart(&self, minimum: (&[f64], &[Interval]), other: &[f64]) -> bool {
        (0..other.len()).any(|at| self.is_apart_in(at, minimum, other))
    }

    fn is_new(&self, rivals: &[Rival], other: &[f64]) -> bool {
        let known = rivals.iter().map(|rival| (&rival.estimate.descent.centre[..], &rival.intervals[..]));
        known.chain([(&self.estimate.descent.centre[..], self.intervals)]).all(|minimum| self.is_apart(minimum, other))
    }

    /// Keeps the best few that are new and could fit as well, and no two that lie together. That may be one more than can be
    /// followed up.
    fn sift(&self, context: &Context, rivals: &[Rival], mut descents: Vec<Descent>, rises: f64) -> Vec<Descent> {
        let limit = self.estimate.least_squares().max(0.0) + rises * self.critical_rise();
        by_loss(&mut descents);
        let mut kept: Vec<Descent> = Vec::new();
        // A point in the best one's own basin lies as high as the Jacobian says.
        let is_promising = |one: &Descent| {
            let winner = &self.estimate.descent;
            let linear =
                (&self.estimate.jacobian.slopes * winner.step_between(&winner.centre, &one.centre)).norm_squared();
            let is_elsewhere = one.loss.squares + 2.0 * one.loss.error() < self.estimate.least_squares() + linear / 2.0;
            !one.has_failed() && is_elsewhere && one.loss.squares - 3.0 * one.loss.error() < limit
        };
        for descent in descents.into_iter().filter(is_promising) {
            if rivals.len() + kept.len() <= most(context)
                && self.is_new(rivals, &descent.centre)
                && !kept.iter().any(|other| other.is_near(&descent, &context.problem))
            {
                kept.push(descent);
            }
        }
        kept
    }

    /// Looks among the search's other ends, and among the mirror images of each minimum. Also says whether more of
    /// those ends and of the best one's images fit than could be followed up.
    pub async fn rivals(
        &self,
        context: &Context,
        ends: &[Descent],
        seeds: &Seeds,
        allowance: f64,
    ) -> Result<(Vec<Rival>, bool)> {
        let (problem, winner, rise) = (&context.problem, &self.estimate.descent, self.critical_rise());
        let (mut rivals, deadline): (Vec<Rival>, _) = (Vec::new(), context.evaluator.used() + allowance);
        let mut sets: Vec<Vec<f64>> =
            ends.iter().map(|end| end.values(problem)).chain(mirror_images(context, winner)).collect();
        let fits = |one: &Descent| one.loss.squares - one.loss.error() < winner.loss.squares + rise;
        let mut are_too_many = false;
        for generation in 0..GENERATIONS {
            let left = (deadline - context.evaluator.used()).max(0.0);
            let starts = sets.iter().map(|values| winner.offshoot(winner.layout.clone(), values));
            let mut descents: Vec<Descent> = starts.filter(|start| self.is_new(&rivals, &start.centre)).collect();
            let affordable = (SIFTING * left / (descents.len() as f64 * winner.price)).min(winner.variance / rise);
            let repetitions = if context.is_deterministic() { 1 } else { whole_warps(affordable) };
            for some in descents.chunks_mut(context.evaluator.capacity()) {
                let points: Vec<Point> = some.iter().map(|one| one.point_at(problem, &one.centre)).collect();
                let trials = context.evaluator.evaluate(&points, points.len(), repetitions).await?;
                some.iter_mut().zip(trials).for_each(|(one, trial)| {
                    trial.into_iter().for_each(|trial| one.accept(one.centre.clone(), &trial, repetitions))
                });
            }
            let mut descents = self.sift(context, &rivals, descents, PROMISING);
            if rivals.len() + descents.len() > most(context) {
                are_too_many |= descents.pop().is_some_and(|extra| generation == 0 && fits(&extra));
            }
            // One that fits already would only be blurred by a cheap descent.
            let (mut fitting, mut others): (Vec<_>, Vec<_>) = descents.drain(..).partition(fits);
            converge(context, &mut others, DESCENDING * left, 5).await?;
            fitting.append(&mut others);
            let descents = self.sift(context, &rivals, fitting, 2.0);
            let how = Refinement {
                seeds,
                allowance: (deadline - context.evaluator.used()).max(0.0) / descents.len() as f64,
                may_move: true,
            };
            let tasks: Vec<_> = descents.into_iter().map(|descent| refine(context, descent, how)).collect();
            sets.clear();
            for estimate in try_join_all(tasks).await?.into_iter().flatten() {
                let [lead, error] = self.estimate.lead_over(&estimate);
                // One that has not come to rest may be on its way to a known minimum.
                let (centre, Remainder { step, gain, .. }) = (&estimate.descent.centre, &estimate.remainder);
                let (goal, is_moving) = (estimate.descent.moved(centre, step), *gain > rise);
                if lead - 2.0 * error <= rise && self.is_new(&rivals, centre) && self.is_new(&rivals, &goal) {
                    sets.extend(mirror_images(context, &estimate.descent));
                    let intervals = linear_intervals(
                        &estimate,
                        &Inference::with_noise(problem, &estimate, self.inference.noise.clone()),
                    );
                    let (is_in_doubt, is_better) =
                        (is_moving || lead + error > 2.0 * rise, lead + 3.0 * error < -0.05 * rise);
                    rivals.push(Rival { estimate, intervals, is_in_doubt, is_better });
                }
            }
            if !context.is_deterministic() {
                break;
            }
        }
        rivals.sort_by(|a, b| a.estimate.least_squares().total_cmp(&b.estimate.least_squares()));
        are_too_many &= !rivals.is_empty();
        Ok((rivals, are_too_many))
    }
}
