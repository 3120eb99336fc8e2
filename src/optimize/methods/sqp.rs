//! Sequential quadratic programming from finite differences, with a damped BFGS Hessian and an L1 merit function
//! (Nocedal and Wright, Numerical Optimization, chapter 18). Without constraints it is BFGS within bounds.
//! Integers stay as they are.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};

use super::principal_axes::{add_multiple, dot};
use super::{Context, Members, Strategy, Told};
use crate::optimize::SearchSpace;
use crate::optimize::constraints::violation_of;
use crate::optimize::quadratic::{Program, Row, Solution, drop_repeated_equalities};
use crate::optimize::score::Score;

/// The length of the first step, in scales.
const FIRST_STEP: f64 = 0.1;
/// A coordinate's scale is this many times its size, and at most the starting range.
const SIZES_A_SCALE: f64 = 16.0;
/// After this many trials a line is given up, once its step is below this share of the point's size.
const MAX_TRIALS: u32 = 12;
const RESOLUTION: f64 = 1e-13;
/// A scale that is off by this factor is set anew, at most so many times in a run.
const MISFIT: f64 = 1000.0;
const MAX_RESCALINGS: u32 = 4;
/// Steps in a row that gain almost nothing, after which the differences are no longer trusted.
const MAX_IDLE_STEPS: u32 = 3;
/// Differences cannot tell apart normals at a smaller angle.
const SAME_DIRECTION: f64 = 1e-6;
/// Steps of differences, as shares of a coordinate's size. The forward one is the root of the machine epsilon, which
/// balances truncation against rounding. A central one has less truncation, and so can be wider.
const FORWARD_STEP: f64 = 1.5e-8;
const CENTRAL_STEP: f64 = 5e-7;
/// A difference below this share of its values is lost in their rounding.
const LOST_DIFFERENCE: f64 = 100.0 * f64::EPSILON;
/// Powell's damping keeps s'y at least this share of s'Bs. Where no constraint binds, positive curvature is trusted
/// down to the second share.
const DAMPING_THRESHOLD: f64 = 0.2;
const FREE_DAMPING_THRESHOLD: f64 = 1e-4;
/// The shares of each violation that a step tries to mend, in turn, where the linearised constraints conflict.
const MENDED_SHARES: [f64; 5] = [1.0, 0.5, 0.1, 0.01, 0.0];
/// A penalty is at least this many times its multiplier. Above 1 the step leads down the merit function.
const PENALTY_MARGIN: f64 = 1.5;
/// Armijo's condition: a step must gain this share of what the slope promises.
const SUFFICIENT_DECREASE: f64 = 1e-4;
/// A trial is near enough to the line's lowest point if that lies within these multiples of its length.
const NEAR_ENOUGH: Range<f64> = 0.77..1.3;
/// A parabola is a poor guide far from its points, so the next trial's length changes by at most these factors.
const MAX_GROWTH: f64 = 8.0;
const SHRINKAGE: [f64; 2] = [0.1, 0.5];

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Sample {
    point: Vec<f64>,
    score: Score,
    /// The cost, and then each constraint's value.
    values: Vec<f64>,
}

impl Sample {
    fn new(told: &Told, index: usize) -> Self {
        let (dimensions, score) = (told.points.len() / told.scores.len(), told.scores[index]);
        let values = [&[score.cost], told.constraints.of(index)].concat();
        Self { point: told.points[index * dimensions..][..dimensions].into(), score, values }
    }

    fn is_finite(&self) -> bool {
        self.values.iter().all(|value| value.is_finite())
    }
}

/// A search along one direction.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Line {
    direction: Vec<f64>,
    /// Of the merit, at the start.
    slope: f64,
    /// The multiple of `direction` that is being tried.
    length: f64,
    trials: u32,
    accepted: Option<Sample>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Phase {
    Start,
    Differences,
    Line(Line),
    Spent,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sqp {
    phase: Phase,
    here: Sample,
    /// The coordinates that it may change. Vectors below are over these.
    movable: Vec<usize>,
    /// The unit of steps and gradients.
    scales: Vec<f64>,
    /// The least size that a coordinate is taken to have.
    floors: Vec<f64>,
    rescalings: u32,
    /// The gradient of each of a sample's values, at `here` or, until it is measured there, before `last_step`.
    gradients: Vec<Vec<f64>>,
    /// Empty before the first step.
    hessian: Vec<f64>,
    last_step: Vec<f64>,
    multipliers: Vec<f64>,
    /// The weight of each constraint's violation in the merit.
    penalties: Vec<f64>,
    is_central: bool,
    idle_steps: u32,
    pub best: Members,
}

impl Sqp {
    pub fn start(space: &SearchSpace, point: &[f64], batch: &mut Vec<f64>) -> Self {
        *batch = point.into();
        let movable: Vec<usize> = (0..point.len()).filter(|&axis| !space.axis_of(axis).integer).collect();
        Self {
            phase: Phase::Start,
            here: Sample { point: point.into(), score: Score::WORST, values: Vec::new() },
            scales: Vec::new(),
            floors: movable.iter().map(|&axis| space.size_at(axis, 0.0)).collect(),
            rescalings: 0,
            movable,
            gradients: Vec::new(),
            hessian: Vec::new(),
            last_step: Vec::new(),
            multipliers: Vec::new(),
            penalties: Vec::new(),
            is_central: false,
            idle_steps: 0,
            best: Members::default(),
        }
    }

    fn size(&self, slot: usize) -> f64 {
        self.here.point[self.movable[slot]].abs().max(self.floors[slot])
    }

    fn fitting_scales(&self) -> Vec<f64> {
        (0..self.movable.len()).map(|slot| (SIZES_A_SCALE * self.size(slot)).min(self.floors[slot].max(1.0))).collect()
    }

    /// Starts from `here`, as if nothing were known.
    fn descend(&mut self) -> Phase {
        (self.scales, self.is_central) = (self.fitting_scales(), false);
        self.hessian.clear();
        Phase::Differences
    }

    /// Before the first step: takes a tiny value to be no guide to its size where its difference was lost in rounding.
    fn widens_differences(&mut self, space: &SearchSpace, told: &Told) -> bool {
        let mut has_widened = false;
        for slot in (0..self.movable.len()).filter(|_| self.gradients.is_empty() && !self.is_central) {
            let (axis, beside) = (self.movable[slot], Sample::new(told, slot));
            let is_lost = |(a, b): (&f64, &f64)| (a - b).abs() <= LOST_DIFFERENCE * b.abs();
            let widest = space.unit(axis).min(0.1 * (space.high[axis] - space.low[axis]));
            if MISFIT * self.size(slot) <= widest && beside.values.iter().zip(&self.here.values).all(is_lost) {
                self.floors[slot] = MISFIT * self.size(slot);
                has_widened = true;
            }
        }
        has_widened
    }

    fn penalty(&self, sample: &Sample, is_equality: &[bool]) -> f64 {
        let weighted = sample.values[1..].iter().zip(is_equality).zip(&self.penalties);
        weighted.map(|((&value, &is_equality), weight)| weight * violation_of(value, is_equality)).sum()
    }

    fn merit(&self, sample: &Sample, is_equality: &[bool]) -> f64 {
        if sample.is_finite() { sample.values[0] + self.penalty(sample, is_equality) } else { f64::INFINITY }
    }

    /// `None` where a coordinate has no finite neighbour.
    fn measure_gradients(&self, told: &Told) -> Option<Vec<Vec<f64>>> {
        let sides = 1 + usize::from(self.is_central);
        let mut gradients = vec![Vec::new(); self.here.values.len()];
        for (slot, &axis) in self.movable.iter().enumerate() {
            let beside = (0..sides).map(|side| Sample::new(told, sides * slot + side));
            let beside: Vec<Sample> = beside.filter(Sample::is_finite).collect();
            let (a, b) = (beside.first()?, beside.get(1).unwrap_or(&self.here));
            let width = (a.point[axis] - b.point[axis]) / self.scales[slot];
            for (gradient, (a, b)) in gradients.iter_mut().zip(a.values.iter().zip(&b.values)) {
                gradient.push(if width == 0.0 { 0.0 } else { (a - b) / width });
            }
        }
        Some(gradients)
    }

    /// B += y y' / s'y - Bs (Bs)' / s'Bs, for the step s and the change y of the Lagrangian's gradient. Powell's
    /// damping moves y towards Bs, which keeps B positive definite.
    fn update_hessian(&mut self, gradients: &[Vec<f64>]) {
        let step = std::mem::take(&mut self.last_step);
        if step.is_empty() {
            return;
        }
        let mut change = vec![0.0; step.len()];
        for (&weight, (new, old)) in [1.0].iter().chain(&self.multipliers).zip(gradients.iter().zip(&self.gradients)) {
            add_multiple(&mut change, weight, new);
            add_multiple(&mut change, -weight, old);
        }
        let expected: Vec<f64> = self.hessian.chunks(step.len()).map(|row| dot(row, &step)).collect();
        let (modelled, seen) = (dot(&expected, &step), dot(&change, &step));
        let least = if seen > 0.0 && self.multipliers.iter().all(|&m| m == 0.0) {
            FREE_DAMPING_THRESHOLD
        } else {
            DAMPING_THRESHOLD
        };
        if seen < least * modelled {
            let share = (1.0 - least) * modelled / (modelled - seen);
            change
                .iter_mut()
                .zip(&expected)
                .for_each(|(seen, expected)| *seen = share * *seen + (1.0 - share) * expected);
        }
        let seen = dot(&change, &step);
        for (index, row) in self.hessian.chunks_mut(step.len()).enumerate() {
            add_multiple(row, change[index] / seen, &change);
            add_multiple(row, -expected[index] / modelled, &expected);
        }
    }

    /// The Hessian's Cholesky factor. One that has none starts afresh.
    fn factor(&mut self) -> Option<DMatrix<f64>> {
        let size = self.movable.len();
        let factor_of = |hessian: &[f64]| {
            let is_usable = !hessian.is_empty() && hessian.iter().all(|entry| entry.is_finite());
            is_usable.then(|| DMatrix::from_column_slice(size, size, hessian).cholesky()).flatten()
        };
        let found = factor_of(&self.hessian).or_else(|| {
            let steepest = self.gradients[0].iter().fold(0.0, |most: f64, slope| most.max(slope.abs()));
            let curvature = if steepest > 0.0 { steepest / FIRST_STEP } else { 1.0 };
            self.hessian = DMatrix::from_diagonal_element(size, size, curvature).as_slice().into();
            factor_of(&self.hessian)
        });
        found.map(|found| found.unpack())
    }

    fn step_towards(&self, point: &[f64]) -> Vec<f64> {
        let along = |(&axis, scale): (&usize, &f64)| (point[axis] - self.here.point[axis]) / scale;
        self.movable.iter().zip(&self.scales).map(along).collect()
    }

    fn is_below_resolution(&self, line: &Line) -> bool {
        let moves = |(slot, along): (usize, &f64)| {
            (line.length * along * self.scales[slot]).abs() > RESOLUTION * self.size(slot)
        };
        !line.direction.iter().enumerate().any(moves)
    }

    /// `None` where no direction leads down.
    fn choose_line(&mut self, space: &SearchSpace, is_equality: &[bool]) -> Option<Line> {
        let (factor, gradient) = (self.factor()?, DVector::from_column_slice(&self.gradients[0]));
        let (low, high): (Vec<f64>, Vec<f64>) = (self.step_towards(&space.low), self.step_towards(&space.high));
        let (share, Solution { step, multipliers }) = MENDED_SHARES.into_iter().find_map(|share| {
            let row = |((normal, &value), &is_equality): ((&Vec<f64>, &f64), &bool)| Row {
                normal: DVector::from_column_slice(normal),
                limit: if is_equality || value > 0.0 { -share * value } else { -value },
                is_equality,
            };
            let mut rows: Vec<Row> =
                self.gradients[1..].iter().zip(&self.here.values[1..]).zip(is_equality).map(row).collect();
            // Rounding tilts an equality that repeats others, and it then seems to block the way along them.
            drop_repeated_equalities(&mut rows, SAME_DIRECTION);
            let program = Program { factor: Some(&factor), gradient: &gradient, rows: &rows, low: &low, high: &high };
            program.solve().map(|solution| (share, solution))
        })?;
        self.penalties.resize(multipliers.len(), 0.0);
        for (penalty, multiplier) in self.penalties.iter_mut().zip(&multipliers) {
            *penalty = (PENALTY_MARGIN * multiplier.abs()).max((*penalty + multiplier.abs()) / 2.0);
        }
        self.multipliers = multipliers;
        let slope = gradient.dot(&step) - share * self.penalty(&self.here, is_equality);
        (slope < 0.0).then(|| Line { direction: step.as_slice().into(), slope, length: 1.0, trials: 0, accepted: None })
    }

    /// A step is worth finding well, since a trial costs one evaluation and a gradient many.
    fn follow_line(&mut self, mut line: Line, trial: Sample, is_equality: &[bool]) -> Phase {
        let (start, merit) = (self.merit(&self.here, is_equality), self.merit(&trial, is_equality));
        let expected = line.length * line.slope;
        let bend = merit - start - expected;
        // The parabola's lowest point, as a multiple of this trial's length.
        let lowest = if bend > 0.0 { -expected / (2.0 * bend) } else { f64::INFINITY };
        line.trials += 1;
        let to_beat =
            line.accepted.as_ref().map_or(start + SUFFICIENT_DECREASE * expected, |best| self.merit(best, is_equality));
        if merit < to_beat {
            let is_free = self.multipliers.iter().all(|&multiplier| multiplier == 0.0);
            if !is_free || NEAR_ENOUGH.contains(&lowest) || line.trials >= MAX_TRIALS {
                return self.step_to(trial, start - merit);
            }
            (line.accepted, line.length) = (Some(trial), line.length * lowest.min(MAX_GROWTH));
        } else if let Some(accepted) = line.accepted {
            return self.step_to(accepted, start - to_beat);
        } else if (line.trials >= MAX_TRIALS && self.is_below_resolution(&line))
            || -expected < f64::EPSILON * start.abs()
        {
            return self.distrust_differences();
        } else {
            line.length *= lowest.clamp(SHRINKAGE[0], SHRINKAGE[1]);
        }
        Phase::Line(line)
    }

    fn step_to(&mut self, sample: Sample, gain: f64) -> Phase {
        self.last_step = self.step_towards(&sample.point);
        self.idle_steps = if gain > RESOLUTION * sample.values[0].abs() { 0 } else { self.idle_steps + 1 };
        self.here = sample;
        if self.idle_steps < MAX_IDLE_STEPS { Phase::Differences } else { self.distrust_differences() }
    }

    /// Central differences cost twice as much, and go further.
    fn distrust_differences(&mut self) -> Phase {
        (self.idle_steps, self.last_step) = (0, Vec::new());
        if std::mem::replace(&mut self.is_central, true) { self.rescale() } else { Phase::Differences }
    }

    /// A descent that ends at values of quite another size may have ended for that reason.
    fn rescale(&mut self) -> Phase {
        for (floor, &axis) in self.floors.iter_mut().zip(&self.movable) {
            let size = self.here.point[axis].abs();
            if size > 0.0 && MISFIT * size < *floor {
                *floor = size;
            }
        }
        let is_off = |(old, new): (&f64, f64)| (old / new).max(new / old) > MISFIT;
        self.rescalings += 1;
        let goes_on = self.rescalings <= MAX_RESCALINGS && self.scales.iter().zip(self.fitting_scales()).any(is_off);
        if goes_on { self.descend() } else { Phase::Spent }
    }

    /// Whether the batch is of points beside one that met the linear constraints, which a repair would spoil.
    pub fn takes_differences(&self) -> bool {
        matches!(self.phase, Phase::Differences)
    }

    fn write_differences(&self, space: &SearchSpace, batch: &mut Vec<f64>) {
        for (index, &axis) in self.movable.iter().enumerate() {
            let (x, size) = (self.here.point[axis], self.size(index));
            let inward = if space.high[axis] - x < x - space.low[axis] { -size } else { size };
            for share in if self.is_central { &[CENTRAL_STEP, -CENTRAL_STEP][..] } else { &[FORWARD_STEP] } {
                let slot = batch.len() + axis;
                batch.extend(&self.here.point);
                batch[slot] += share * inward;
            }
        }
    }
}

impl Strategy for Sqp {
    fn learn(&mut self, context: &mut Context, told: &Told) {
        let is_equality = &told.constraints.is_equality;
        self.phase = match std::mem::replace(&mut self.phase, Phase::Spent) {
            Phase::Start => {
                self.here = Sample::new(told, 0);
                if self.here.is_finite() && !self.movable.is_empty() { self.descend() } else { Phase::Spent }
            }
            Phase::Differences if self.widens_differences(context.space, told) => self.descend(),
            Phase::Differences => {
                let line = self.measure_gradients(told).and_then(|gradients| {
                    self.update_hessian(&gradients);
                    self.gradients = gradients;
                    self.choose_line(context.space, is_equality)
                });
                line.map_or_else(|| self.distrust_differences(), Phase::Line)
            }
            Phase::Line(line) => self.follow_line(line, Sample::new(told, 0), is_equality),
            Phase::Spent => Phase::Spent,
        };
        self.best = Members::new(&self.here.point, &[self.here.score]);
    }

    fn propose(&mut self, context: &mut Context, batch: &mut Vec<f64>) {
        batch.clear();
        let Phase::Line(line) = &self.phase else { return self.write_differences(context.space, batch) };
        batch.extend(&self.here.point);
        for ((&axis, along), scale) in self.movable.iter().zip(&line.direction).zip(&self.scales) {
            batch[axis] += line.length * along * scale;
        }
    }

    fn members(&mut self) -> &mut Members {
        &mut self.best
    }

    fn is_spent(&self) -> bool {
        matches!(self.phase, Phase::Spent)
    }
}
