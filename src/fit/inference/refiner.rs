//! A point that moves under noise: how far its cloud and its steps reach, and when it goes back.

use nalgebra::{DMatrix, DVector};

use super::absorbed::information_slopes;
use super::estimate::{Pooled, damping};
use super::jacobian::{Pass, Survey};
use super::measure::{Measured, Seeds, measure_finally};
use super::standard::standard_for;
use crate::error::Result;
use crate::fit::search::slope::Slope;
use crate::fit::search::{Context, Descent};

/// The least and the most by which Fisher's information lengthens a step.
const RELAXATION: [f64; 2] = [0.7, 2.0];
/// A point is worse than another by so many standard errors: as a rule, and where directions are open. There the steps
/// follow noise and curvature, and are seldom right.
const CLEARLY: [f64; 2] = [3.0, 1.0];
/// A point of a cloud lies within so many units.
pub const WIDEST: f64 = 0.1;
/// A distribution changes linearly while it shifts by no more than this share of its width. A cloud that noise would
/// hide reaches the second factor further, until the passes have grown.
const LINEAR_SHIFT: f64 = 0.2;
const FURTHEST: f64 = 2.0;
/// A cloud is too wide if the points of a pair change the residuals alike by so many times its reach and its noise and,
/// but for samples, by the second share of the data's spread.
const STRADDLING: [f64; 2] = [2.5, 0.5];
/// A wave that sags by this share of a cloud's reach loses 3% of its slope.
const MOST_SAG: f64 = 0.2;
/// The trusted radius in units: the first, the least, and its factor from one pass to the next.
const RADII: [f64; 2] = [0.04, 0.004];
const SHRINKING: f64 = 0.6;

/// A point that has been measured, and all that is known of its residuals.
#[derive(Clone)]
pub struct Place {
    centre: Vec<f64>,
    pub pooled: Pooled,
    /// Its own mean square without the noise's part, and the standard error of that.
    squares: [f64; 2],
}

pub struct Refiner<'a> {
    context: &'a Context,
    pub descent: Descent,
    pub survey: Survey,
    /// The last point that stood its test, and its residuals as carried to the centre.
    pub last: Option<(Place, Pooled)>,
    /// The point that is surest to be good, and its measurement.
    best: Option<(Place, Measured)>,
    radius: f64,
    pub is_open: bool,
    /// Of one repetition, in the last cloud. A centre may be quiet where its surroundings are not.
    pub cloud_variance: f64,
}

impl<'a> Refiner<'a> {
    pub fn new(context: &'a Context, descent: Descent) -> Self {
        let survey = Survey::new(&descent, 0.0, WIDEST);
        Self { context, descent, survey, last: None, best: None, radius: RADII[0], is_open: false, cloud_variance: 0.0 }
    }

    /// What one standard error does to the RMS of the residuals.
    fn effect(&self) -> f64 {
        self.context.problem.chi2_unit(self.descent.loss.squares.min(self.context.problem.flat_squares)).sqrt()
    }

    /// The most that a cloud may change that RMS for its slopes to be true. A shift of d widths adds d^2 to the deviance
    /// for each row.
    pub fn linear_reach(&self) -> f64 {
        let problem = &self.context.problem;
        let rows: Vec<f64> = problem.targets.iter().filter_map(|one| Some(one.samples()?.rows as f64)).collect();
        let moved = if rows.is_empty() { f64::INFINITY } else { rows.iter().sum::<f64>() / (rows.len() as f64).sqrt() };
        (LINEAR_SHIFT * (moved / problem.count() as f64).sqrt()).max(self.effect())
    }

    /// That effect, or what stands clear of a cloud's noise.
    pub fn reach(&self, each: u64) -> f64 {
        let noise = (self.descent.variance.max(self.cloud_variance) / each as f64).sqrt();
        let (clear, linear) = (standard_for(&self.context.problem).reach_over_noise * noise, self.linear_reach());
        let most = if self.survey.reach > 0.0 && self.survey.reach <= linear { linear } else { FURTHEST * linear };
        self.effect().max(clear.min(most))
    }

    /// The half-width that the next cloud is to have, if this one was too wide.
    pub fn narrower(&self, cloud: &Pass, each: u64, centre: &DVector<f64>) -> Option<f64> {
        let (problem, reach) = (&self.context.problem, self.survey.reach);
        let least = if self.linear_reach().is_finite() { 0.0 } else { STRADDLING[1] * problem.flat_squares.sqrt() };
        let most = STRADDLING[0] * reach.max((self.descent.variance / each as f64).sqrt());
        cloud.narrower(centre, most.max(least), reach)
    }

    /// Whether this cloud is wide for its noise's sake, and so wide that its slopes are too small.
    pub fn is_bent(&self, cloud: &Pass, centre: &Pooled) -> bool {
        let reach = self.survey.reach;
        reach > 2.0 * self.effect() && cloud.sag(&centre.residuals, centre.noise()) > MOST_SAG * reach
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
    pub fn stands(&mut self, measured: Option<&Measured>) -> bool {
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
    pub async fn go_back_from(&mut self, at: &Measured, again: Option<(&Seeds, f64)>) -> Result<Option<Measured>> {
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
    pub fn step(&mut self, slopes: DMatrix<f64>, is_far: bool) -> f64 {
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
