//! Levenberg-Marquardt descents for models without randomness, with Jacobians from finite differences.
//!
//! An iteration tries steps of three lengths. The best is then corrected for the curvature that it met, which lets it
//! follow a curved valley (Transtrum and Sethna, arXiv:1201.5885).

use nalgebra::{DMatrix, DVector};

use super::context::Context;
use super::descent::Descent;
use super::slope::{Slope, scaled_residuals};
use crate::error::Result;
use crate::fit::evaluate::Point;
use crate::fit::objective::{LossEstimate, Trial};
use crate::fit::problem::Problem;

/// The steps that an iteration tries, as multiples of the trusted radius, and the most units that it can be.
const STEPS: [f64; 3] = [1.0 / 3.0, 1.0, 3.0];
const LARGEST_RADIUS: f64 = 1.0;
/// A finite difference is to change the residuals by this share of their size. If no step then helps, the model may be
/// rough, and the share grows by the factor, up to the last.
const FINE: f64 = 1e-3;
const COARSER: f64 = 10.0;
const COARSEST: f64 = 0.1;
/// The first difference, in units, and the longest where a coordinate has shown no effect at all.
const FIRST_DIFFERENCE: f64 = 1e-5;
const LONGEST_DIFFERENCE: f64 = 0.1;
/// Steps this short, in units, have no hope.
const SHORTEST_STEP: f64 = 1e-13;
/// The weight of the latest gain in the running mean.
const TREND_WEIGHT: f64 = 0.4;

/// How closely a minimum is to be found.
#[derive(Clone, Copy, PartialEq)]
pub enum Precision {
    /// To a thousandth in chi-square, with forward differences.
    Statistical,
    /// Until rounding stops it, with central differences.
    Full,
}

impl Precision {
    /// A gain in the mean square that is not worth another iteration.
    fn tolerance(self, problem: &Problem, squares: f64) -> f64 {
        match self {
            Self::Statistical => 1e-3 * problem.chi2_unit(squares),
            Self::Full => 1e-13 * squares + problem.rounding().powi(2),
        }
    }
}

/// The runs that an iteration takes.
pub fn iteration_price(dimensions: usize) -> f64 {
    (dimensions + 2 + STEPS.len()) as f64
}

/// Whether a descent can gain no more.
pub fn has_converged(descent: &Descent) -> bool {
    descent.idle >= 2
}

/// The centre, and then for each coordinate one point beside it, or one on each side.
fn stencil(descent: &mut Descent, is_central: bool) -> Vec<Vec<f64>> {
    if descent.differences.is_empty() {
        descent.differences = descent.units.iter().map(|unit| FIRST_DIFFERENCE * unit).collect();
    }
    let mut places = vec![descent.centre.clone()];
    for (at, extent) in descent.layout.extents.iter().enumerate() {
        let centre = descent.centre[at];
        let length = descent.differences[at].max(8.0 * f64::EPSILON * centre.abs());
        let [down, up] = [(centre - length).max(extent.low), (centre + length).min(extent.high)];
        let ends = if is_central {
            &[down, up][..]
        } else if up - centre >= 0.9 * (centre - down) {
            &[up]
        } else {
            &[down]
        };
        for &end in ends {
            places.push(descent.centre.clone());
            places.last_mut().expect("it was just added")[at] = end;
        }
    }
    places
}

/// The slope at the centre, whose trial comes first. It also fits the differences and the units to what it found.
fn slope_of(
    problem: &Problem,
    descent: &mut Descent,
    places: &[Vec<f64>],
    trials: &[Option<Trial>],
) -> Option<(DVector<f64>, Slope)> {
    let Some(centre) = &trials[0] else {
        descent.loss = LossEstimate::UNKNOWN;
        return None;
    };
    descent.accept(places[0].clone(), centre, 1);
    let (residuals, size) = (scaled_residuals(centre), descent.dimensions());
    let (each, coarseness) = ((places.len() - 1) / size.max(1), descent.coarseness.max(FINE));
    // The geometric mean of the rounding and the signal's size balances the two errors of a difference.
    let wanted = (coarseness * residuals.norm()).max((problem.rounding() * problem.signal_size()).sqrt());
    let mut jacobian = DMatrix::zeros(residuals.len(), size);
    for at in 0..size {
        let end = |index: usize| trials[index].as_ref().map_or((&places[0], centre), |trial| (&places[index], trial));
        let ((to, at_to), (from, at_from)) = (end(each * at + each), end(if each == 2 { 2 * at + 1 } else { 0 }));
        let (span, mut column) = (to[at] - from[at], jacobian.column_mut(at));
        let factor = if span == 0.0 { 0.0 } else { descent.units[at] / span / (residuals.len() as f64).sqrt() };
        column
            .iter_mut()
            .zip(at_to.residuals.iter().zip(&at_from.residuals))
            .for_each(|(entry, (a, b))| *entry = (a - b) * factor);
        let (slope, old) = (column.norm(), descent.differences[at]);
        let longest =
            descent.units[at] * if slope == 0.0 { LONGEST_DIFFERENCE } else { coarseness.min(LONGEST_DIFFERENCE) };
        // Where the point failed, a shorter difference may not.
        let new = if span == 0.0 { old / 100.0 } else { (descent.units[at] * wanted / slope).min(100.0 * old) };
        descent.differences[at] = new.min(longest).max(f64::MIN_POSITIVE);
    }
    descent.adapt_units(problem, &mut jacobian, 3.0 * residuals.norm());
    let slope = Slope::new(jacobian, &residuals, &descent.limits(&descent.centre));
    Some((residuals, slope))
}

struct Step {
    damping: f64,
    step: DVector<f64>,
    place: Vec<f64>,
}

/// An iteration under way.
struct Attempt<'a> {
    descent: &'a mut Descent,
    residuals: DVector<f64>,
    slope: Slope,
    steps: Vec<Step>,
    points: Vec<Point>,
    /// The gain that the longest allowed step promises.
    promised: f64,
    /// The best point that was tried, and the length of its step.
    best: Option<(Vec<f64>, Trial, f64)>,
}

impl<'a> Attempt<'a> {
    fn new(
        problem: &Problem,
        descent: &'a mut Descent,
        (residuals, slope): (DVector<f64>, Slope),
        tolerance: f64,
    ) -> Self {
        let limits = descent.limits(&descent.centre);
        let longest = slope.step(&residuals, STEPS[2] * LARGEST_RADIUS, &limits);
        let promised = residuals.norm_squared() - slope.squares_after(&residuals, &longest);
        let radius = descent.radius.min(longest.norm() / STEPS[2]);
        let step_of = |share: f64| {
            let damping = slope.damping_for(&residuals, share * radius);
            let step = slope.damped_step(&residuals, damping, &limits);
            Step { damping, place: descent.moved(&descent.centre, &step), step }
        };
        let steps: Vec<Step> = if promised > 0.01 * tolerance { STEPS.map(step_of).into() } else { Vec::new() };
        let points = steps.iter().map(|step| descent.point_at(problem, &step.place)).collect();
        Self { descent, residuals, slope, steps, points, promised, best: None }
    }

    fn offer(&mut self, place: &[f64], trial: Option<Trial>, length: f64) {
        let lowest = self.best.as_ref().map_or(self.descent.loss.squares, |(_, best, _)| best.loss.squares);
        if let Some(trial) = trial.filter(|trial| trial.loss.squares < lowest) {
            self.best = Some((place.into(), trial, length));
        }
    }

    /// Takes the steps' trials, and leaves in `steps` the correction that promises most.
    fn correct(&mut self, problem: &Problem, trials: Vec<Option<Trial>>) {
        let mut correction: Option<(f64, Step)> = None;
        for (Step { damping, step, place }, trial) in std::mem::take(&mut self.steps).into_iter().zip(trials) {
            if let Some(reached) = trial.as_ref().map(scaled_residuals) {
                let unforeseen = &reached - &self.residuals - &self.slope.jacobian * &step;
                let back = self
                    .slope
                    .damped_step(&unforeseen, damping, &self.descent.limits(&place))
                    .cap_magnitude(step.norm());
                let promise = self.slope.squares_after(&reached, &back);
                if correction.as_ref().is_none_or(|(lowest, _)| promise < *lowest) {
                    correction =
                        Some((promise, Step { damping, place: self.descent.moved(&place, &back), step: step.clone() }));
                }
            }
            self.offer(&place, trial, step.norm());
            self.descent.radius = self.descent.radius.min(step.norm());
        }
        let lowest = self.best.as_ref().map_or(self.descent.loss.squares, |(_, best, _)| best.loss.squares);
        let worth_trying = lowest - 0.01 * (self.descent.loss.squares - lowest);
        self.steps =
            correction.filter(|(promise, _)| *promise < worth_trying).map(|(_, step)| step).into_iter().collect();
        self.points = self.steps.iter().map(|step| self.descent.point_at(problem, &step.place)).collect();
    }

    /// Moves the descent, and gives its new point.
    fn finish(self, problem: &Problem, tolerance: f64) -> Option<(Point, Option<Trial>)> {
        let Self { descent, promised, best, .. } = self;
        let gain = best.as_ref().map_or(0.0, |(_, trial, _)| descent.loss.squares - trial.loss.squares);
        descent.trend = if descent.iterations == 0 {
            gain.max(0.1 * promised)
        } else {
            descent.trend + TREND_WEIGHT * (gain - descent.trend)
        };
        descent.iterations += 1;
        let can_be_coarser = descent.coarseness < COARSEST && promised > problem.chi2_unit(descent.loss.squares);
        let is_stuck = best.is_none() && descent.radius < descent.coarseness.max(FINE).powi(2);
        if is_stuck && can_be_coarser {
            descent.coarseness = COARSER * descent.coarseness.max(FINE);
            (descent.radius, descent.trend) = (descent.coarseness, descent.trend.max(0.1 * promised));
            descent.differences = descent.units.iter().map(|unit| descent.coarseness.powi(2) * unit).collect();
            return None;
        }
        let is_idle = gain <= tolerance
            && (promised <= tolerance || descent.trend <= tolerance || descent.radius < SHORTEST_STEP);
        descent.idle = if is_idle { descent.idle + 1 } else { 0 };
        let Some((place, trial, length)) = best else {
            descent.radius *= STEPS[0] * STEPS[0];
            return None;
        };
        descent.radius = (1.5 * length).min(LARGEST_RADIUS);
        descent.accept(place, &trial, 1);
        Some((descent.point_at(problem, &descent.centre), Some(trial)))
    }
}

/// One iteration of each descent.
pub async fn iterate(context: &Context, mut descents: Vec<&mut Descent>, precision: Precision) -> Result<()> {
    let (problem, evaluator) = (&*context.problem, &context.evaluator);
    let is_central = |descent: &Descent| precision == Precision::Full || descent.coarseness > FINE;
    let stencils: Vec<_> = descents.iter_mut().map(|descent| stencil(descent, is_central(descent))).collect();
    let points_of = |(descent, places): (&&mut Descent, &Vec<Vec<f64>>)| {
        places.iter().map(|place| descent.point_at(problem, place)).collect()
    };
    let points: Vec<Vec<Point>> = descents.iter().zip(&stencils).map(points_of).collect();
    let trials = evaluator.evaluate_each(points.iter().map(Vec::as_slice).collect(), 1, 1).await?;
    let centres = points.iter().zip(&trials).filter(|_| evaluator.is_searching);
    let mut moves: Vec<(Point, Option<Trial>)> =
        centres.map(|(own, trials)| (own[0].clone(), trials[0].clone())).collect();

    let is_heavy = points.iter().map(|own| own.len().pow(2)).sum::<usize>() * problem.count() > 100_000;
    let attempts = evaluator.for_all(
        descents.into_iter().zip(stencils).zip(trials).collect(),
        is_heavy,
        |((descent, places), trials)| {
            let slope = slope_of(problem, descent, &places, &trials)?;
            let tolerance = precision.tolerance(problem, descent.loss.squares);
            Some(Attempt::new(problem, descent, slope, tolerance))
        },
    )?;
    let mut attempts: Vec<(usize, Attempt)> =
        attempts.into_iter().enumerate().filter_map(|(at, attempt)| Some((at, attempt?))).collect();
    let trials = evaluator.evaluate_each(attempts.iter().map(|(_, one)| &one.points[..]).collect(), 1, 1).await?;
    evaluator.for_all(attempts.iter_mut().zip(trials).collect(), is_heavy, |((_, one), trials)| {
        one.correct(problem, trials)
    })?;
    let trials = evaluator.evaluate_each(attempts.iter().map(|(_, one)| &one.points[..]).collect(), 1, 1).await?;
    for ((at, mut one), trials) in attempts.into_iter().zip(trials) {
        for (Step { step, place, .. }, trial) in std::mem::take(&mut one.steps).into_iter().zip(trials) {
            one.offer(&place, trial, step.norm());
        }
        let tolerance = precision.tolerance(problem, one.descent.loss.squares);
        if let Some((moved, record)) = one.finish(problem, tolerance).zip(moves.get_mut(at)) {
            *record = moved;
        }
    }
    let (points, trials): (Vec<_>, Vec<_>) = moves.into_iter().unzip();
    context.end_iteration(&points, &trials);
    Ok(())
}
