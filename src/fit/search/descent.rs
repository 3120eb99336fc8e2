//! Least-squares descent under noise: Levenberg-Marquardt with a Jacobian from a cloud of points.
//!
//! The cloud is narrow where the residuals change fast and wide where they do not, so that every direction stands
//! clear of the noise. Its points come in opposite pairs that share random numbers: the difference is free of
//! curvature, and of as much noise as the model allows. Many descents advance together, so that a batch fills a GPU.

use nalgebra::{DMatrix, DVector, SymmetricEigen};
use serde::{Deserialize, Serialize};

use super::budget::whole_warps;
use super::context::Context;
use crate::error::Result;
use crate::fit::evaluate::Point;
use crate::fit::objective::{LossEstimate, Trial};
use crate::fit::problem::{Layout, Problem};
use crate::model::MAX_REPETITIONS;
use crate::optimize::quadratic::Program;

/// The steps that an iteration tries, as multiples of the trusted radius.
const STEPS: [f64; 3] = [0.35, 1.0, 2.2];
const FIRST_RADIUS: f64 = 0.15;
const FIRST_WIDTH: f64 = 0.05;
/// Under noise: the most half-width of a cloud, and the least radius. Shorter steps would be lost in the noise.
const WIDEST: f64 = 0.1;
const LEAST_RADIUS: f64 = 0.02;
/// The length of a step's correction as a share of the step, and the share of its promised gain that counts.
const CORRECTION: f64 = 0.3;
const TRUST: f64 = 0.7;

/// The centre and each step get this many times the repetitions of a point of the cloud.
fn boost(dimensions: usize) -> u64 {
    (dimensions as u64 / 4).max(2)
}

/// The repetitions of an iteration, for each of a cloud's point.
pub fn iteration_cost(dimensions: usize) -> u64 {
    2 * dimensions as u64 + boost(dimensions) * (1 + STEPS.len() as u64)
}

/// Residuals near a point, as a linear function of the step. All is over the root of their number.
pub struct Slope {
    pub jacobian: DMatrix<f64>,
    curvature: DMatrix<f64>,
}

impl Slope {
    pub fn new(jacobian: DMatrix<f64>) -> Self {
        Self { curvature: jacobian.tr_mul(&jacobian), jacobian }
    }

    /// The step of about this length or less, within the bounds, that lowers the residuals most.
    fn step(&self, from: &[f64], residuals: &DVector<f64>, radius: f64) -> DVector<f64> {
        let (gradient, size) = (self.jacobian.tr_mul(residuals), from.len());
        let (low, high) = step_limits(from);
        let solve = |damping: f64| {
            let factor = (&self.curvature + DMatrix::from_diagonal_element(size, size, damping)).cholesky()?.unpack();
            let program = Program { factor: Some(&factor), gradient: &gradient, rows: &[], low: &low, high: &high };
            program.solve().map(|solution| solution.step)
        };
        // The first damping is sure to be enough, and the last is next to none.
        let (mut enough, mut best) = (gradient.norm() / radius, DVector::zeros(size));
        let mut too_little = (1e-13 * self.curvature.trace()).min(enough);
        for _ in 0..8 {
            let damping = (enough * too_little).sqrt();
            match solve(damping).filter(|step| step.norm() <= radius) {
                Some(step) => (enough, best) = (damping, step),
                None => too_little = damping,
            }
        }
        if best.norm() > 0.0 { best } else { solve(enough).unwrap_or(best) }
    }
}

fn step_limits(point: &[f64]) -> (Vec<f64>, Vec<f64>) {
    point.iter().map(|share| (-share, 1.0 - share)).unzip()
}

fn moved(point: &[f64], step: &DVector<f64>) -> Vec<f64> {
    point.iter().zip(step).map(|(share, step)| (share + step).clamp(0.0, 1.0)).collect()
}

fn scaled_residuals(trial: &Trial) -> DVector<f64> {
    DVector::from_column_slice(&trial.residuals) / (trial.residuals.len() as f64).sqrt()
}

/// Opposite pairs of points, along the axes of an ellipsoid.
pub struct Cloud {
    /// A column for each axis, as long as its half-width.
    pub axes: DMatrix<f64>,
    pub points: Vec<Vec<f64>>,
}

impl Cloud {
    /// Each pair changes the residuals by about `reach`, and lies at most `widest` from the centre.
    pub fn new(centre: &[f64], curvature: &[f64], reach: f64, widest: f64) -> Self {
        let size = centre.len();
        let metric = (curvature.len() == size * size && reach > 0.0).then(|| {
            let stiffness = DMatrix::from_column_slice(size, size, curvature) / reach.powi(2);
            stiffness + DMatrix::from_diagonal_element(size, size, widest.powi(-2))
        });
        let shape = metric.filter(|metric| metric.iter().all(|entry| entry.is_finite())).and_then(|metric| {
            let found = SymmetricEigen::try_new(metric.clone(), f64::EPSILON, 100 * size)?;
            let widths = found.eigenvalues.map(|value| value.sqrt().recip().min(widest).max(1e-7));
            Some((found.eigenvectors * DMatrix::from_diagonal(&widths), metric.cholesky().map(|found| found.unpack())))
        });
        let (axes, factor) =
            shape.unwrap_or((DMatrix::from_diagonal_element(size, size, widest.min(FIRST_WIDTH)), None));
        // Clipping one coordinate would change the stiff directions, so a point comes back inside along the soft ones.
        let inside = |offset: DVector<f64>| {
            let free: Vec<f64> = centre.iter().zip(&offset).map(|(share, offset)| share + offset).collect();
            let ((low, high), gradient) = (step_limits(&free), &DVector::zeros(size));
            let back = Program { factor: factor.as_ref(), gradient, rows: &[], low: &low, high: &high }.solve();
            moved(&free, back.as_ref().map_or(gradient, |solution| &solution.step))
        };
        let points = axes.column_iter().flat_map(|axis| [inside(axis.into()), inside(-axis)]).collect();
        Self { axes, points }
    }

    /// The change of the residuals along each axis. Where a point failed, the centre stands in for it.
    pub fn changes(&self, centre: (&[f64], &Trial), trials: &[Option<Trial>]) -> DMatrix<f64> {
        let size = self.axes.ncols();
        let end = |index: usize| trials[index].as_ref().map_or(centre, |trial| (&self.points[index][..], trial));
        let mut spans = DMatrix::zeros(size, size);
        let mut differences = DMatrix::zeros(centre.1.residuals.len(), size);
        for pair in 0..size {
            let ((a, at_a), (b, at_b)) = (end(2 * pair), end(2 * pair + 1));
            let span = DVector::from_fn(size, |index, _| a[index] - b[index]);
            let along = self.axes.column_iter().map(|axis| axis.dot(&span) / axis.norm_squared());
            spans.set_column(pair, &DVector::from_iterator(size, along));
            differences.set_column(pair, &(scaled_residuals(at_a) - scaled_residuals(at_b)));
        }
        // A regression, since bounds and failures bend the pairs. A direction that none spans gets no slope.
        let mut shape = SymmetricEigen::new(&spans * spans.transpose());
        shape.eigenvalues.apply(|square| *square = if *square > 0.02 { square.recip() } else { 0.0 });
        differences * (spans.transpose() * shape.recompose())
    }

    /// From changes along the axes to the Jacobian by coordinates.
    pub fn jacobian(&self, changes: &DMatrix<f64>) -> DMatrix<f64> {
        let mut inverse = self.axes.transpose();
        inverse.row_iter_mut().for_each(|mut row| row /= row.norm_squared());
        changes * inverse
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Descent {
    pub layout: Layout,
    pub resample: Option<usize>,
    /// The last centre that stood its test, and its cost.
    pub centre: Vec<f64>,
    pub level: LossEstimate,
    /// The noise of one repetition there.
    pub variance: f64,
    /// The point that is to be tested next.
    next: Vec<f64>,
    radius: f64,
    /// Of the last slope; empty before the first.
    pub curvature: Vec<f64>,
    /// Iterations in a row whose gain was below the noise.
    pub idle: u32,
}

impl Descent {
    pub fn new(problem: &Problem, layout: Layout, values: &[f64]) -> Self {
        let centre = layout.coordinates(problem, values);
        Self {
            layout,
            resample: None,
            next: centre.clone(),
            centre,
            level: LossEstimate::UNKNOWN,
            variance: 0.0,
            radius: FIRST_RADIUS,
            curvature: Vec::new(),
            idle: 0,
        }
    }

    pub fn point_at(&self, problem: &Problem, coordinates: &[f64]) -> Point {
        Point { values: self.layout.values(problem, coordinates), resample: self.resample }
    }

    pub fn values(&self, problem: &Problem) -> Vec<f64> {
        self.layout.values(problem, &self.centre)
    }

    /// Whether the model has no noise here, so that iterations are cheap.
    pub fn is_quiet(&self) -> bool {
        self.level.noise == 0.0 && self.level.squares.is_finite()
    }

    /// The repetitions past which the simulation's noise is small beside what the data leave unknown.
    pub fn enough_repetitions(&self, problem: &Problem) -> f64 {
        let stated = f64::from(problem.targets.iter().all(|target| target.weights.are_known));
        let unknown = self.level.squares.max(0.1 * stated).max(f64::MIN_POSITIVE) / problem.count() as f64;
        if self.level.squares.is_finite() { (self.variance / (0.2 * unknown)).clamp(32.0, 1e12) } else { 1e12 }
    }

    /// Moves to the tested point unless it is clearly worse, and says whether it did.
    fn test(&mut self, trial: &Option<Trial>, repetitions: u64) -> bool {
        let is_again = self.next == self.centre;
        let Some(level) = trial.as_ref().map(|trial| trial.level) else {
            self.level = if is_again { LossEstimate::UNKNOWN } else { self.level };
            (self.next, self.radius) = (self.centre.clone(), self.radius / 2.0);
            self.idle += 1;
            return false;
        };
        let margin = if self.level.squares.is_finite() { 1.4 * self.level.error() } else { 0.0 };
        let gain = self.level.rank() - level.rank();
        self.idle = if gain > 0.3 * margin + 1e-7 * level.squares.abs() { 0 } else { self.idle + 1 };
        if gain < -margin && !is_again {
            (self.next, self.radius) = (self.centre.clone(), self.radius / 2.0);
            return false;
        }
        (self.centre, self.level, self.variance) = (self.next.clone(), level, level.noise * repetitions as f64);
        true
    }

    /// `noise` is the mean variance of a point of the cloud.
    fn cloud(&self, noise: f64) -> Cloud {
        let cost = self.level.squares.max(0.0).sqrt();
        let reach = (2.0 * noise.sqrt()).max(0.01 * cost);
        // Without noise, a narrow cloud gives the truest slope.
        let widest = if noise > 0.0 { WIDEST } else { self.radius.clamp(1e-4, 0.01) };
        Cloud::new(&self.centre, &self.curvature, reach, widest)
    }

    /// A step along a curved valley climbs its side, so each is judged, and taken, with a correction back down.
    fn choose(&mut self, slope: &Slope, steps: &[Vec<f64>], trials: &[Option<Trial>]) {
        let corrected = |index: usize| {
            let trial = trials[index].as_ref()?;
            let (residuals, from) = (scaled_residuals(trial), &steps[index]);
            let correction = slope.step(from, &residuals, CORRECTION * STEPS[index] * self.radius);
            let promised = (&residuals + &slope.jacobian * &correction).norm_squared();
            let squares = trial.level.squares + TRUST * (promised - residuals.norm_squared());
            let squares = LossEstimate { squares, ..trial.level }.rank();
            Some((squares, index, moved(from, &correction)))
        };
        let best = (0..STEPS.len()).filter_map(corrected).min_by(|a, b| a.0.total_cmp(&b.0));
        match best.filter(|(squares, ..)| *squares < self.level.rank() + 0.5 * self.level.error()) {
            Some((_, index, point)) => (self.next, self.radius) = (point, self.radius * STEPS[index].powf(0.7)),
            None => self.radius *= STEPS[0],
        }
        let least = if self.level.noise > 0.0 { LEAST_RADIUS } else { 1e-9 };
        self.radius = self.radius.clamp(least, 0.6);
    }
}

/// Tests each descent's next point. Where it did not stand, the trial is `None`.
pub async fn test(
    context: &mut Context,
    descents: &mut [&mut Descent],
    repetitions: u64,
) -> Result<Vec<Option<Trial>>> {
    let points: Vec<Point> = descents.iter().map(|descent| descent.point_at(&context.problem, &descent.next)).collect();
    let trials = context.evaluator.evaluate(&points, 1, repetitions).await?;
    context.end_iteration(&points, &trials);
    Ok(descents
        .iter_mut()
        .zip(trials)
        .map(|(descent, trial)| descent.test(&trial, repetitions).then_some(trial).flatten())
        .collect())
}

/// Each descent's own points, in one batch.
pub async fn evaluate_each(
    context: &mut Context,
    sets: Vec<(&Descent, &[Vec<f64>])>,
    sharing: usize,
    repetitions: u64,
) -> Result<Vec<Vec<Option<Trial>>>> {
    let mut points = Vec::new();
    for (descent, own) in &sets {
        points.extend(own.iter().map(|coordinates| descent.point_at(&context.problem, coordinates)));
    }
    let mut trials = context.evaluator.evaluate(&points, sharing, repetitions).await?.into_iter();
    Ok(sets.iter().map(|(_, own)| trials.by_ref().take(own.len()).collect()).collect())
}

/// A descent that has measured its slope, and its centre's trial.
type Surveyed<'a> = (&'a mut Descent, Trial, Slope);

/// Tests each descent's next point, and measures the slope wherever that leaves it.
async fn survey<'a>(
    context: &mut Context,
    mut descents: Vec<&'a mut Descent>,
    [few, many]: [u64; 2],
) -> Result<Vec<Surveyed<'a>>> {
    let mut centres = test(context, &mut descents, many).await?;
    let returned: Vec<usize> =
        (0..descents.len()).filter(|&at| centres[at].is_none() && descents[at].level.squares.is_finite()).collect();
    let points: Vec<Point> =
        returned.iter().map(|&at| descents[at].point_at(&context.problem, &descents[at].centre)).collect();
    for (&at, trial) in returned.iter().zip(context.evaluator.evaluate(&points, 1, many).await?) {
        descents[at].level = trial.as_ref().map_or(LossEstimate::UNKNOWN, |trial| trial.level);
        centres[at] = trial;
    }
    let standing = descents.into_iter().zip(centres).filter_map(|(descent, centre)| Some((descent, centre?)));
    let standing = standing.filter(|(descent, _)| !descent.centre.is_empty()).collect();
    let clouded = context.evaluator.for_all(standing, true, |(descent, centre): (&mut Descent, Trial)| {
        let cloud = descent.cloud(centre.level.noise * many as f64 / few as f64);
        (descent, centre, cloud)
    })?;
    let sets = clouded.iter().map(|(descent, _, cloud)| (&**descent, &cloud.points[..])).collect();
    let trials = evaluate_each(context, sets, 2, few).await?;
    context.evaluator.for_all(clouded.into_iter().zip(trials).collect(), true, |((descent, centre, cloud), trials)| {
        let slope = Slope::new(cloud.jacobian(&cloud.changes((&descent.centre, &centre), &trials)));
        descent.curvature = slope.curvature.as_slice().into();
        (descent, centre, slope)
    })
}

fn repetitions_for(context: &Context, repetitions: u64) -> [u64; 2] {
    [repetitions, (repetitions * boost(Layout::free(&context.problem).dimensions())).min(MAX_REPETITIONS)]
}

/// One iteration of each descent, with this many repetitions for a point of its cloud.
pub async fn iterate(context: &mut Context, descents: Vec<&mut Descent>, repetitions: u64) -> Result<()> {
    let counts = repetitions_for(context, repetitions);
    let surveyed = survey(context, descents, counts).await?;
    let stepped = context.evaluator.for_all(surveyed, true, |(descent, centre, slope)| {
        let residuals = scaled_residuals(&centre);
        let step =
            |share: f64| moved(&descent.centre, &slope.step(&descent.centre, &residuals, share * descent.radius));
        let steps = STEPS.map(step);
        (descent, slope, steps)
    })?;
    let sets = stepped.iter().map(|(descent, _, steps)| (&**descent, &steps[..])).collect();
    let trials = evaluate_each(context, sets, STEPS.len(), counts[1]).await?;
    let chosen = stepped.into_iter().zip(trials).collect();
    context
        .evaluator
        .for_all(chosen, true, |((descent, slope, steps), trials)| descent.choose(&slope, &steps, &trials))
        .map(drop)
}

/// How many descents' trials may be held in memory together.
pub fn most_at_once(context: &Context) -> usize {
    (4 * context.evaluator.capacity() / iteration_cost(Layout::free(&context.problem).dimensions()) as usize).max(1)
}

/// Up to so many iterations, until each descent gains less than the noise. Then its last step is tested.
pub async fn converge(
    context: &mut Context,
    descents: &mut [Descent],
    repetitions: u64,
    iterations: u64,
) -> Result<()> {
    for some in descents.chunks_mut(most_at_once(context)) {
        some.iter_mut().for_each(|descent| descent.idle = 0);
        for _ in 0..iterations {
            iterate(context, some.iter_mut().filter(|descent| descent.idle < 3).collect(), repetitions).await?;
        }
        test(context, &mut some.iter_mut().collect::<Vec<_>>(), repetitions_for(context, repetitions)[1]).await?;
    }
    Ok(())
}

/// Spends `budget` repetitions on each descent to remove the noise that its last steps followed. One slope serves
/// short corrections from ever more precise centres.
pub async fn refine(context: &mut Context, descents: &mut [Descent], budget: u64) -> Result<()> {
    for some in descents.chunks_mut(most_at_once(context)) {
        refine_together(context, some, budget).await?;
    }
    Ok(())
}

async fn refine_together(context: &mut Context, descents: &mut [Descent], budget: u64) -> Result<()> {
    let share = |share: f64| whole_warps(share * budget as f64);
    let cloud = share(0.3 / (2 * Layout::free(&context.problem).dimensions()) as f64);
    let mut surveyed = survey(context, descents.iter_mut().collect(), [cloud, share(0.08)]).await?;
    for (radius, repetitions) in [(0.04, share(0.16)), (0.02, share(0.38)), (0.01, 0)] {
        for (descent, centre, slope) in &mut surveyed {
            descent.next = moved(&descent.centre, &slope.step(&descent.centre, &scaled_residuals(centre), radius));
        }
        if repetitions == 0 {
            surveyed.iter_mut().for_each(|(descent, ..)| descent.centre = descent.next.clone());
            break;
        }
        let mut tested: Vec<&mut Descent> = surveyed.iter_mut().map(|(descent, ..)| &mut **descent).collect();
        let mut trials = test(context, &mut tested, repetitions).await?.into_iter();
        surveyed.retain_mut(|(_, centre, _)| trials.next().flatten().map(|trial| *centre = trial).is_some());
    }
    Ok(())
}
