//! Takes a point to its minimum as closely as the data call for, and measures the Jacobian there.
//!
//! Under noise, each pass measures the centre and a cloud around it, and then takes a Gauss-Newton step. The passes grow
//! until the simulation's noise is small beside the data's, or the allowance ends.

use futures_lite::future::zip;
use nalgebra::{DMatrix, DVector};

use super::absorbed::information_slopes;
use super::estimate::{Estimate, Pooled, Remainder, damping};
use super::jacobian::{COPIES, Jacobian, Pass, Survey};
use super::measure::{Measured, measure, seeds_of_parts};
use crate::error::Result;
use crate::fit::problem::Problem;
use crate::fit::search::budget::{FINAL_PARTS, whole_warps};
use crate::fit::search::converge::polish;
use crate::fit::search::noisy::{crowding, effect_of_a_unit, price_of};
use crate::fit::search::slope::Slope;
use crate::fit::search::{Context, Descent};

/// How closely a point is refined.
struct Standard {
    /// The simulation's variance is to be at most this share of the data's.
    small: f64,
    /// The point has come to rest once a step changes chi-square by less than this.
    settled: f64,
    /// The most that a pass grows by.
    growth: f64,
    /// A point of a cloud changes the residuals by this many times its noise.
    reach_over_noise: f64,
}

/// The simulation widens an interval by 5%.
const FOR_LEAST_SQUARES: Standard = Standard { small: 0.1, settled: 1.0, growth: 4.0, reach_over_noise: 5.0 };
/// The maximum is found to a twentieth of a standard error. Its steps converge more slowly, so there are more of them.
const FOR_A_LIKELIHOOD: Standard = Standard { small: 0.002, settled: 0.004, growth: 2.5, ..FOR_LEAST_SQUARES };
/// Each of the many cells has noise of its own, which a Jacobian averages.
const FOR_SAMPLES: Standard = Standard { small: 0.005, settled: 0.05, reach_over_noise: 2.5, ..FOR_A_LIKELIHOOD };

/// The least and the most by which Fisher's information lengthens a step.
const RELAXATION: [f64; 2] = [0.7, 2.0];
/// A point is refined again if its error is still this share of the data's variance.
const IMPRECISE: f64 = 0.4;
const FEWEST_REPETITIONS: f64 = 1024.0;
/// The test of the fit needs the final measurement's noise to add less than this to chi-square, times the root of the
/// number of residuals.
const TEST_NOISE: f64 = 0.05;
/// While noise could hide a slope that matters, the passes go on until it is smaller by this factor.
const FURTHER: f64 = 16.0;
/// A slope matters if it gives a standard error below this many units.
pub const TELLING: f64 = 0.15;
const MOST_PASSES: usize = 20;
/// A point is far from its minimum while a step promises this many times the noise.
const FAR: f64 = 6.0;
/// The first passes find the cloud's shape, and so many are always made.
const SHAPING_PASSES: usize = 2;
const FEWEST_PASSES: usize = 3;
/// Shares of the allowance: the most for the first pass, and what is kept for the final measurement.
const FIRST_SHARE: f64 = 0.06;
const FINAL_SHARE: f64 = 0.13;
/// The noise of the first pass adds this much to chi-square, in a few dimensions.
const FIRST_NOISE: f64 = 10.0;
/// A point is worse than another by so many standard errors: as a rule, and where directions are open. There the steps
/// follow noise and curvature, and are seldom right.
const CLEARLY: [f64; 2] = [3.0, 1.0];
/// Once the Jacobian's errors add less than this share to the point's variance, a cloud gets the second share of its
/// usual repetitions.
const HARDLY_ADDS: f64 = 0.1;
const LEAN_SHARE: f64 = 0.3;
/// Under a likelihood, it gets this share where they add the most.
const RICH_SHARE: f64 = 4.0;
/// A point of a cloud lies within so many units.
const WIDEST: f64 = 0.1;
/// A distribution changes linearly while it shifts by no more than this share of its width. A cloud that noise would
/// hide reaches the second factor further, until the passes have grown.
const LINEAR_SHIFT: f64 = 0.2;
const FURTHEST: f64 = 2.0;
/// A cloud is too wide if the points of a pair change the residuals alike by so many times its reach and its noise and,
/// but for samples, by the second share of the data's spread. It is narrowed at most so many times, and stays
/// narrow once it has grown too wide again as often as the second number says.
const STRADDLING: [f64; 2] = [2.5, 0.5];
const MOST_NARROWINGS: [usize; 2] = [10, 3];
/// The trusted radius in units: the first, the least, and its factor from one pass to the next.
const RADII: [f64; 2] = [0.04, 0.004];
const SHRINKING: f64 = 0.6;
/// The half-width, in units, at which a model that shows no slope is tried again. It may change in small steps.
const COARSE: f64 = 0.03;

/// Numbers for the seeds of each pass and of the final measurement. Points that are refined with the same ones share
/// their random numbers, so their difference is more precise.
pub struct Seeds(Vec<Vec<u64>>);

impl Seeds {
    pub fn fresh(context: &Context) -> Self {
        Self((0..=MOST_PASSES).map(|_| seeds_of_parts(context)).collect())
    }
}

#[derive(Clone, Copy)]
pub struct Refinement<'a> {
    pub seeds: &'a Seeds,
    /// Of the budget.
    pub allowance: f64,
    pub may_move: bool,
}

/// `None` if the point fails.
pub async fn refine(context: &Context, descent: Descent, how: Refinement<'_>) -> Result<Option<Estimate>> {
    if context.is_deterministic() {
        return refine_exactly(context, descent, how).await;
    }
    let (mut estimate, mut spent) = refine_under_noise(context, descent, how, FEWEST_REPETITIONS).await?;
    // The last steps may have led to noisier ground, or the noise may have a tail that the small passes missed.
    while let Some(last) = estimate.as_ref().filter(|_| how.may_move && spent < how.allowance / 4.0) {
        if last.error_ratio(&context.problem) < IMPRECISE || context.is_out_of_time() {
            break;
        }
        let (allowance, least) = (how.allowance - spent, last.remainder.after.repetitions);
        let (next, more) =
            refine_under_noise(context, last.descent.clone(), Refinement { allowance, ..how }, least).await?;
        (estimate, spent) = (next.or(estimate), 2.0 * spent + more);
    }
    Ok(estimate)
}

/// The final measurement, with about so many repetitions unless the user has set them.
pub async fn measure_finally(
    context: &Context,
    descent: &Descent,
    seeds: &Seeds,
    repetitions: f64,
) -> Result<Option<Measured>> {
    let each = context.effort.final_repetitions.unwrap_or(for_each_part(repetitions));
    measure(context, &descent.point_at(&context.problem, &descent.centre), &seeds.0[MOST_PASSES], each).await
}

fn standard_for(problem: &Problem) -> Standard {
    match problem.sample_sizes() {
        Some(_) => FOR_SAMPLES,
        None if problem.has_likelihood() => FOR_A_LIKELIHOOD,
        None => FOR_LEAST_SQUARES,
    }
}

fn for_each_part(repetitions: f64) -> u64 {
    let each = repetitions / FINAL_PARTS as f64;
    if each < 8.0 { (each as u64).max(1) } else { whole_warps(each) }
}

fn estimate_of(
    context: &Context,
    mut descent: Descent,
    measured: Measured,
    pooled: &Pooled,
    survey: Option<&Survey>,
) -> Estimate {
    let problem = &context.problem;
    let jacobian =
        survey.map_or_else(|| Jacobian::empty(problem.count()), |survey| survey.jacobian(problem.rounding()));
    let remainder =
        Remainder::new(problem, &descent, pooled, &jacobian.slopes, &survey.map_or(Vec::new(), Survey::errors));
    (descent.loss, descent.variance, descent.price) = (measured.loss, measured.variance(), measured.price);
    descent.stay();
    Estimate { descent, measured, jacobian, remainder }
}

/// Lets the next cloud follow this Jacobian.
fn reshape(problem: &Problem, descent: &mut Descent, mut slopes: DMatrix<f64>, effect: f64) {
    descent.adapt_units(problem, &mut slopes, effect);
    descent.curvature = slopes.tr_mul(&slopes).as_slice().into();
}

async fn refine_exactly(context: &Context, mut descent: Descent, how: Refinement<'_>) -> Result<Option<Estimate>> {
    let problem = &context.problem;
    if how.may_move && descent.dimensions() > 0 {
        polish(context, &mut descent).await?;
    }
    let Some(measured) = measure_finally(context, &descent, how.seeds, 1.0).await? else { return Ok(None) };
    let pooled = Pooled::of(&measured);
    if descent.dimensions() == 0 {
        return Ok(Some(estimate_of(context, descent, measured, &pooled, None)));
    }
    let size = problem.signal_size().max(measured.cost).max(f64::MIN_POSITIVE);
    let relative = (problem.rounding() / size).max(f64::EPSILON);
    let reach = problem.chi2_unit(measured.loss.squares).sqrt().max(size * relative.sqrt());
    let mut best: Option<Estimate> = None;
    for widest in [relative.powf(0.25).max(descent.coarseness.powi(2)), COARSE] {
        let mut survey = Survey::new(&descent, reach, widest);
        for pass in 0..=SHAPING_PASSES {
            if pass > 0 {
                reshape(problem, &mut descent, survey.mean(), effect_of_a_unit(measured.loss, reach * reach));
                survey = Survey::new(&descent, if best.is_some() { 10.0 * reach } else { reach }, widest);
            }
            survey.add(survey.simulate(context, &descent.centre, 1).await?, &pooled.residuals);
        }
        let found = estimate_of(context, descent.clone(), measured.clone(), &pooled, Some(&survey));
        let flat = found.jacobian.flat.ncols();
        best = best.filter(|best| best.jacobian.flat.ncols() <= flat).or(Some(found));
        if flat == 0 {
            break;
        }
    }
    Ok(best)
}

/// A point that has been measured, and all that is known of its residuals.
#[derive(Clone)]
struct Place {
    centre: Vec<f64>,
    pooled: Pooled,
    /// Its own mean square without the noise's part, and the standard error of that.
    squares: [f64; 2],
}

struct Refiner<'a> {
    context: &'a Context,
    descent: Descent,
    survey: Survey,
    /// The last point that stood its test, and its residuals as carried to the centre.
    last: Option<(Place, Pooled)>,
    /// The point that is surest to be good, and its measurement.
    best: Option<(Place, Measured)>,
    radius: f64,
    is_open: bool,
    /// Of one repetition, in the last cloud. A centre may be quiet where its surroundings are not.
    cloud_variance: f64,
}

impl Refiner<'_> {
    /// What one standard error does to the RMS of the residuals.
    fn effect(&self) -> f64 {
        self.context.problem.chi2_unit(self.descent.loss.squares.min(self.context.problem.flat_squares)).sqrt()
    }

    /// The most that a cloud may change that RMS for its slopes to be true. A shift of d widths adds d^2 to the deviance
    /// for each row.
    fn linear_reach(&self) -> f64 {
        let problem = &self.context.problem;
        let rows: Vec<f64> = problem.targets.iter().filter_map(|one| Some(one.samples()?.rows as f64)).collect();
        let moved = if rows.is_empty() { f64::INFINITY } else { rows.iter().sum::<f64>() / (rows.len() as f64).sqrt() };
        (LINEAR_SHIFT * (moved / problem.count() as f64).sqrt()).max(self.effect())
    }

    /// That effect, or what stands clear of a cloud's noise.
    fn reach(&self, each: u64) -> f64 {
        let noise = (self.descent.variance.max(self.cloud_variance) / each as f64).sqrt();
        let (clear, linear) = (standard_for(&self.context.problem).reach_over_noise * noise, self.linear_reach());
        let most = if self.survey.reach > 0.0 && self.survey.reach <= linear { linear } else { FURTHEST * linear };
        self.effect().max(clear.min(most))
    }

    /// The half-width that the next cloud is to have, if this one was too wide.
    fn narrower(&self, cloud: &Pass, each: u64, centre: &DVector<f64>) -> Option<f64> {
        let (problem, reach) = (&self.context.problem, self.survey.reach);
        let least = if self.linear_reach().is_finite() { 0.0 } else { STRADDLING[1] * problem.flat_squares.sqrt() };
        let most = STRADDLING[0] * reach.max((self.descent.variance / each as f64).sqrt());
        cloud.narrower(centre, most.max(least), reach)
    }

    fn place(&self, at: &Measured) -> Place {
        let squares = [at.loss.squares, (2.0 * at.cost * at.cost_se).hypot(at.loss.noise)];
        Place { centre: self.descent.centre.clone(), pooled: Pooled::of(at), squares }
    }

    fn is_worse(&self, new: &Place, old: &Place) -> bool {
        let error = CLEARLY[usize::from(self.is_open)] * new.squares[1].hypot(old.squares[1]);
        let slack = if self.is_open { 0.0 } else { self.context.problem.chi2_unit(old.squares[0]) };
        new.centre != old.centre && new.squares[0] > old.squares[0] + error + slack
    }

    /// Takes in a measurement at the centre. If that failed or is clearly worse, it goes back and says so.
    fn stands(&mut self, measured: Option<&Measured>) -> bool {
        let place = measured.map(|at| self.place(at));
        let earlier = || self.last.iter().map(|(old, _)| old).chain(self.best.iter().map(|(old, _)| old));
        let stands = place.as_ref().is_some_and(|new| match &self.last {
            Some((old, _)) if old.centre == new.centre => true,
            _ => !earlier().any(|old| self.is_worse(new, old)),
        });
        let at_most = |one: &Place| one.squares[0] + 2.0 * one.squares[1];
        if let Some((new, at)) = place.as_ref().zip(measured).filter(|_| stands)
            && self.best.as_ref().is_none_or(|(old, _)| old.centre == new.centre || at_most(new) < at_most(old))
        {
            self.best = Some((new.clone(), at.clone()));
        }
        let last = match (place.filter(|_| stands), self.last.take()) {
            (Some(new), Some((_, carried))) => Some(Place { pooled: new.pooled.joined(&carried), ..new }),
            (Some(new), None) => Some(new),
            (None, last) => last.map(|(old, _)| old),
        };
        self.last = last.map(|place| {
            self.descent.centre = place.centre.clone();
            let carried = place.pooled.clone();
            (place, carried)
        });
        self.radius *= if stands { 1.0 } else { SHRINKING * SHRINKING };
        stands
    }

    /// The last step was not tested. If it ends at a worse point than an earlier one, this goes back there and gives that
    /// measurement. The earlier one may have been lucky, so it is made again with these seeds and repetitions, if any.
    async fn go_back_from(&mut self, at: &Measured, again: Option<(&Seeds, f64)>) -> Result<Option<Measured>> {
        let last = self.place(at);
        let Some((place, earlier)) = self.best.take().filter(|(old, _)| self.is_worse(&last, old)) else {
            return Ok(None);
        };
        self.descent.centre = place.centre;
        let measured = match again {
            Some((seeds, repetitions)) => measure_finally(self.context, &self.descent, seeds, repetitions).await?,
            None => Some(earlier),
        };
        let better = measured.filter(|earlier| self.is_worse(&last, &self.place(earlier)));
        if better.is_none() {
            self.descent.centre = last.centre;
        }
        Ok(better)
    }

    /// Moves the centre, and gives the mean square of the change that this makes.
    fn step(&mut self, slopes: DMatrix<f64>, is_far: bool) -> f64 {
        let Some((_, carried)) = &mut self.last else { return 0.0 };
        let (problem, limits) = (&self.context.problem, self.descent.limits(&self.descent.centre));
        let (slope, residuals) = (Slope::new(slopes, &carried.residuals, &limits), &carried.residuals);
        let (for_radius, least) = (slope.damping_for(residuals, self.radius), damping(problem, carried));
        let next =
            self.descent.moved(&self.descent.centre, &slope.damped_step(residuals, for_radius.max(least), &limits));
        let step = self.descent.step_between(&self.descent.centre, &next);
        let change = &slope.jacobian * &step;
        // A deviance curves as Fisher's information says, and not as its residuals' slopes do.
        let next = match self.best.as_ref().filter(|_| problem.has_likelihood() && change.norm() > 0.0) {
            Some((_, near)) => {
                let informed = information_slopes(problem, &near.curves, &slope.jacobian) * &step;
                let factor = (change.norm_squared() / informed.norm_squared()).clamp(RELAXATION[0], RELAXATION[1]);
                self.descent.moved(&self.descent.centre, &(factor * step))
            }
            None => next,
        };
        let factor = match is_far {
            true if for_radius > least => SHRINKING.powi(-2),
            true => 1.0,
            false if problem.has_likelihood() && !self.is_open => 1.0,
            false => SHRINKING,
        };
        self.radius = (self.radius * factor).clamp(RADII[1], WIDEST);
        (self.descent.centre, carried.residuals) = (next, residuals + &change);
        change.norm_squared()
    }
}

/// The first pass has at least `least` repetitions, if they can be afforded. Also gives what it spent of the allowance.
async fn refine_under_noise(
    context: &Context,
    descent: Descent,
    how: Refinement<'_>,
    least: f64,
) -> Result<(Option<Estimate>, f64)> {
    let (problem, size) = (&context.problem, descent.layout.local_dimensions(&context.problem));
    let (mut price, standard) = (price_of(context, &descent), standard_for(problem));
    if size == 0 {
        let measured = measure_finally(context, &descent, how.seeds, how.allowance / price).await?;
        return Ok((
            measured.map(|at| estimate_of(context, descent, at.clone(), &Pooled::of(&at), None)),
            how.allowance,
        ));
    }
    // A cloud has as many repetitions in all as its centre, and more where it has many points.
    let (points, usual_share) = ((2 * size * COPIES) as f64, (size as f64 / 4.0).clamp(1.0, 3.0));
    let mut cloud_share = usual_share;
    let mut left = how.allowance * if context.effort.final_repetitions.is_some() { 1.0 } else { 1.0 - FINAL_SHARE };
    let mut repetitions = descent
        .repetitions_for(problem, FIRST_NOISE / crowding(size).powi(2))
        .max(least)
        .min(FIRST_SHARE * how.allowance / (price * (1.0 + cloud_share)));
    let mut refiner = Refiner {
        context,
        survey: Survey::new(&descent, 0.0, WIDEST),
        descent,
        last: None,
        best: None,
        radius: RADII[0],
        is_open: false,
        cloud_variance: 0.0,
    };
    // The shaping of the cloud starts again whenever that was too wide.
    let (mut needed, mut widest, mut narrowings, mut shaped_from) = (f64::INFINITY, WIDEST, [0; 2], 0);
    for pass in 0..MOST_PASSES {
        let (for_part, for_point) = (for_each_part(repetitions), whole_warps(cloud_share * repetitions / points));
        let (reach, linear) = (refiner.reach(for_point), refiner.linear_reach());
        if pass <= shaped_from + SHAPING_PASSES
            || (reach <= linear && refiner.survey.reach > linear)
            || !(0.5..=2.0).contains(&(reach / refiner.survey.reach))
            || !refiner.survey.covers(&refiner.descent.centre)
        {
            if pass > shaped_from {
                let effect = effect_of_a_unit(refiner.descent.loss, (reach / standard.reach_over_noise).powi(2));
                reshape(problem, &mut refiner.descent, refiner.survey.mean(), effect);
            }
            // Once the slopes are known, they keep it narrow where it must be.
            let is_narrowed = pass == shaped_from || narrowings[1] >= MOST_NARROWINGS[1];
            refiner.survey = Survey::new(&refiner.descent, reach, if is_narrowed { widest } else { WIDEST });
        }
        let point = refiner.descent.point_at(problem, &refiner.descent.centre);
        let centre = measure(context, &point, &how.seeds.0[pass], for_part);
        let (measured, cloud) = zip(centre, refiner.survey.simulate(context, &refiner.descent.centre, for_point)).await;
        let (measured, cloud) = (measured?, cloud?);
        left -= price * ((FINAL_PARTS * for_part) as f64 + points * for_point as f64);
        let stands = refiner.stands(measured.as_ref());
        let Some((Place { pooled, .. }, _)) = &refiner.last else { return Ok((None, how.allowance - left)) };
        if let Some(at) = measured.filter(|_| stands) {
            let variance = if at.variance() > 0.0 { at.variance() } else { cloud.variance() };
            (refiner.descent.loss, refiner.descent.variance, price) = (at.loss, variance, at.price);
        }
        let narrower = refiner.narrower(&cloud, for_point, &pooled.residuals).filter(|_| stands);
        let may_go_on = pass + FEWEST_PASSES < MOST_PASSES && left > 8.0 * price * repetitions;
        if let Some(width) = narrower.filter(|_| narrowings[0] < MOST_NARROWINGS[0] && may_go_on) {
            narrowings = [narrowings[0] + 1, narrowings[1] + usize::from(pass > shaped_from)];
            (widest, shaped_from) = (width, pass + 1);
            continue;
        }
        refiner.cloud_variance = cloud.variance();
        refiner.survey.add(cloud, &pooled.residuals);
        let jacobian = refiner.survey.jacobian(problem.rounding());
        refiner.is_open = crowding(size) > 1.0 && !jacobian.flat.is_empty();
        let remainder = Remainder::new(problem, &refiner.descent, pooled, &jacobian.slopes, &refiner.survey.errors());
        let (unit, had) = (problem.chi2_unit(refiner.descent.loss.squares), pooled.repetitions);
        // Lack of fit widens the intervals, but does not move a likelihood's maximum.
        let small = standard.small / if problem.has_likelihood() { unit * problem.count() as f64 } else { 1.0 };
        needed = had * remainder.noise_ratio(problem) / small;
        let may_hide = jacobian.hidden_slope * TELLING > unit.sqrt();
        let is_curved = refiner.survey.reach > linear;
        let wanted = if may_hide { FURTHER * needed.max(256.0) } else { needed };
        let wanted = if is_curved { wanted.max(2.0 * had) } else { wanted };

        let from_the_centre = Remainder::new(problem, &refiner.descent, pooled, &jacobian.slopes, &[]).noise.diagonal();
        let is_sure_of_slopes = pass + 1 >= shaped_from + SHAPING_PASSES
            && jacobian.flat.is_empty()
            && remainder.noise.diagonal() <= (1.0 + HARDLY_ADDS) * &from_the_centre;
        let is_ruled_by_slopes = problem.has_likelihood() && remainder.noise.trace() > 2.0 * from_the_centre.sum();
        cloud_share = usual_share
            * if is_sure_of_slopes && !is_curved {
                LEAN_SHARE
            } else if is_ruled_by_slopes || is_curved {
                RICH_SHARE
            } else {
                1.0
            };

        let is_far = how.may_move && remainder.gain > FAR * (pooled.noise() + unit);
        let affordable = left / (price * (1.0 + cloud_share));
        let is_last = pass + 1 >= FEWEST_PASSES
            && (affordable < repetitions / 2.0 || context.is_out_of_time() || pass + 1 == MOST_PASSES);
        let is_precise = pass + 1 >= shaped_from + FEWEST_PASSES && had >= wanted;
        // Noise in a slope would lead along a flat valley and up its side, so the last step keeps clear of it.
        let slopes = if is_last || is_precise { jacobian.slopes } else { refiner.survey.mean() };
        // The point that beat a rejected one may have been lucky, so the next pass measures it again.
        let change = if how.may_move && (stands || is_last) { refiner.step(slopes, is_far) } else { 0.0 };
        if is_last || (is_precise && stands && change < unit * standard.settled) {
            break;
        }
        // Precision is wasted on a point that is about to move far.
        let most = if is_far && change > FAR * remainder.after.noise() { 1.0 } else { standard.growth };
        // One that seems precise and still moves is noisier than it seems.
        let more = if is_precise { 1.5 * repetitions } else { 1.1 * (wanted - had) };
        repetitions = more.clamp(repetitions, most * repetitions);
        // Two passes of like size are worth more than a large one that leaves nothing to correct it.
        let passes_to_come =
            FEWEST_PASSES.saturating_sub(pass).max(if affordable > 4.0 * repetitions.min(had) { 2 } else { 1 });
        repetitions = repetitions.min(affordable.max(0.0) / passes_to_come as f64);
    }
    let for_the_test = refiner.descent.repetitions_for(problem, TEST_NOISE * (problem.count() as f64).sqrt());
    let wanted = (needed / 2.0).max(FEWEST_REPETITIONS).max(if problem.has_sigma() { for_the_test } else { 0.0 });
    let repetitions = ((left.max(0.0) + FINAL_SHARE * how.allowance) / price).min(wanted);
    let spent = (1.0 - FINAL_SHARE) * how.allowance - left + repetitions * price;
    let spent = spent.max(2.0 * repetitions * price);
    for _ in 0..2 {
        let measured = measure_finally(context, &refiner.descent, how.seeds, repetitions).await?;
        let may_repeat = context.effort.final_repetitions.is_some() || context.left() > repetitions * price;
        if let Some(at) = &measured
            && let Some(better) = refiner.go_back_from(at, may_repeat.then_some((how.seeds, repetitions))).await?
        {
            let pooled = Pooled::of(&better);
            return Ok((Some(estimate_of(context, refiner.descent, better, &pooled, Some(&refiner.survey))), spent));
        }
        let carried = refiner.last.as_ref().map(|(_, carried)| carried);
        if let Some((measured, carried)) = measured.zip(carried) {
            let pooled = Pooled::of(&measured).joined(carried);
            return Ok((Some(estimate_of(context, refiner.descent, measured, &pooled, Some(&refiner.survey))), spent));
        }
        refiner.stands(None);
    }
    Ok((None, spent))
}
