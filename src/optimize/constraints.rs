//! Constraints between parameters. Points are moved onto the linear ones, and ranked by all.

use nalgebra::DVector;

use super::projection::{Outcome, Projection};
use super::quadratic::{Program, Row};
use super::{Axis, SearchSpace};
use crate::error::{Result, Status, check_count, check_finite};
use crate::interrupt::check_interrupt;

const MAX_ROWS: u64 = 10_000;
const MAX_CONSTRAINED_PARAMETERS: u64 = 1000;
/// Rows that leave no point are relaxed by the first of these shares of the tolerance that leaves one.
const RELAXATIONS: [f64; 6] = [0.0, 1e-5, 1e-3, 0.1, 0.5, 0.999];
/// A bound on the rounding of a row's sum, as a share of the sum of its terms' sizes.
const SUM_ROUNDING: f64 = 16.0 * f64::EPSILON;

/// `coefficients . x` is at most `limit`, or equals it.
#[derive(Clone, Debug, PartialEq)]
pub struct LinearConstraint {
    pub coefficients: Vec<f64>,
    pub limit: f64,
    pub is_equality: bool,
}

impl LinearConstraint {
    /// The excess over the limit, and as much of it as rounding alone can cause.
    fn excess_and_rounding(&self, point: &[f64]) -> (f64, f64) {
        check_interrupt(point.len());
        let terms = self.coefficients.iter().zip(point).map(|(coefficient, value)| coefficient * value);
        let (sum, size) = terms.fold((0.0, 0.0), |(sum, size), term| (sum + term, size + term.abs()));
        (sum - self.limit, SUM_ROUNDING * size)
    }

    /// Positive where it is broken, or for an equality not 0. What rounding alone can cause counts as 0.
    fn excess(&self, point: &[f64]) -> f64 {
        let (excess, rounding) = self.excess_and_rounding(point);
        if excess.abs() < rounding { 0.0 } else { excess }
    }

    fn holds_at(&self, point: &[f64], slack: f64) -> bool {
        let (excess, rounding) = self.excess_and_rounding(point);
        excess.is_finite() && violation_of(excess, self.is_equality) <= slack + rounding
    }
}

/// A NaN breaks a constraint without limit.
pub fn violation_of(value: f64, is_equality: bool) -> f64 {
    match value {
        _ if value.is_nan() => f64::INFINITY,
        _ if is_equality => value.abs(),
        _ => value.max(0.0),
    }
}

/// What the user's own constraints gave for a batch, point after point.
#[derive(Clone, Copy, Debug, Default)]
pub struct Nonlinear<'a> {
    /// These must be at most 0.
    pub inequalities: &'a [f64],
    /// These must be 0.
    pub equalities: &'a [f64],
}

/// The values of all constraints for a batch.
#[derive(Clone, Debug, Default)]
pub struct ConstraintValues {
    /// One for each constraint.
    pub is_equality: Vec<bool>,
    values: Vec<f64>,
}

impl ConstraintValues {
    pub fn of(&self, point: usize) -> &[f64] {
        &self.values[point * self.is_equality.len()..][..self.is_equality.len()]
    }

    pub fn violation(&self, point: usize) -> f64 {
        let violations = self.of(point).iter().zip(&self.is_equality);
        violations.map(|(&value, &is_equality)| violation_of(value, is_equality)).fold(0.0, f64::max)
    }
}

#[derive(Clone, Debug, Default)]
pub struct LinearConstraints {
    rows: Vec<LinearConstraint>,
    /// By how much a repair may break each row: the least that leaves a point, and the most that is tolerated.
    slacks: [f64; 2],
}

impl LinearConstraints {
    /// Refuses constraints that leave no point within the bounds, even if each is broken by the tolerance.
    pub fn new(rows: &[LinearConstraint], space: &SearchSpace, tolerance: f64) -> Result<Self> {
        if rows.is_empty() {
            return Ok(Self::default());
        }
        let parameters = space.axes().len() as u64;
        let counted = "The number of parameters under linear constraints";
        check_count(Status::TooLarge, counted, parameters, 1..=MAX_CONSTRAINED_PARAMETERS)?;
        check_count(Status::TooLarge, "The number of linear constraints", rows.len() as u64, 0..=MAX_ROWS)?;
        let binds = |row: &&LinearConstraint| row.is_equality || row.limit != f64::INFINITY;
        let constraints = Self { rows: rows.iter().filter(binds).cloned().collect(), ..Self::default() };
        for row in &constraints.rows {
            assert_eq!(row.coefficients.len() as u64, parameters);
            let name = if row.is_equality { "Aeq and beq" } else { "A and b" };
            check_finite(name, row.coefficients.iter().chain([&row.limit]))?;
        }
        let mut middle: Vec<f64> =
            space.start.iter().zip(&space.span).map(|(start, span)| start + span / 2.0).collect();
        space.confine(&mut middle);
        let (middle, slacks) = (space.decode(&middle), RELAXATIONS.map(|share| share * tolerance));
        match slacks.iter().find(|&&slack| constraints.project(space, &middle, false, slack).is_some()) {
            Some(&least) => Ok(Self { slacks: [least, slacks[slacks.len() - 1]], ..constraints }),
            None => Err(Status::CrossedBounds
                .error("No point within the bounds meets the linear constraints to within ConstraintTolerance.")),
        }
    }

    /// Moves each point to the nearest that meets the constraints. Rounding an integer may break one again.
    pub fn repair(&self, space: &SearchSpace, coordinates: &mut [f64]) {
        if self.rows.is_empty() {
            return;
        }
        let has_integers = space.axes().iter().any(|axis| axis.integer);
        for own in coordinates.chunks_exact_mut(space.dimensions()) {
            // The second pass removes the first one's rounding, or else makes up for the integers'.
            for holds_integers in [false, has_integers] {
                let point = space.decode(own);
                if self.rows.iter().all(|row| row.holds_at(&point, self.slacks[0])) {
                    break;
                }
                if let Some(moved) =
                    self.slacks.iter().find_map(|&slack| self.project(space, &point, holds_integers, slack))
                {
                    own.copy_from_slice(&space.encode(&moved));
                }
            }
        }
    }

    fn project(&self, space: &SearchSpace, point: &[f64], holds_integers: bool, slack: f64) -> Option<Vec<f64>> {
        let (axes, stretches) = (space.axes(), space.stretches(point));
        let moves = |&index: &usize| stretches[index] > 0.0 && !(holds_integers && axes[index].integer);
        let movable: Vec<usize> = (0..axes.len()).filter(moves).collect();
        if movable.is_empty() {
            return self.rows.iter().all(|row| row.holds_at(point, slack)).then(|| point.into());
        }
        let (mut rows, mut leeways) = (Vec::new(), Vec::new());
        for row in &self.rows {
            let entries = movable.iter().map(|&index| row.coefficients[index] * stretches[index]);
            let normal = DVector::from_iterator(movable.len(), entries);
            let (size, (_, rounding)) = (normal.amax().max(f64::MIN_POSITIVE), row.excess_and_rounding(point));
            // A relaxed equality is two inequalities.
            for sign in if row.is_equality && slack > 0.0 { &[1.0, -1.0][..] } else { &[1.0] } {
                let limit = (slack - sign * row.excess(point)) / size;
                rows.push(Row { normal: &normal / (sign * size), limit, is_equality: row.is_equality && slack == 0.0 });
                leeways.push(rounding / size / 2.0);
            }
        }
        let distances_to = |bound: fn(&Axis) -> f64| -> Vec<f64> {
            movable.iter().map(|&index| (bound(&axes[index]) - point[index]) / stretches[index]).collect()
        };
        let (rows, low, high) = (&rows[..], &distances_to(|axis| axis.lower)[..], &distances_to(|axis| axis.upper)[..]);
        let step = match (Projection { rows, leeways: &leeways, low, high }).solve() {
            Outcome::Step(step) => step,
            Outcome::NoPoint => return None,
            Outcome::Undecided => {
                Program { factor: None, gradient: &DVector::zeros(movable.len()), rows, low, high }.solve()?.step
            }
        };
        let mut moved = point.to_vec();
        movable.iter().zip(&step).for_each(|(&index, step)| moved[index] += step * stretches[index]);
        Some(moved)
    }

    /// `nonlinear` must have equally many values for each of the `count` points.
    pub fn evaluate(&self, points: &[f64], count: usize, nonlinear: Nonlinear) -> ConstraintValues {
        let given = [nonlinear.inequalities, nonlinear.equalities];
        let mut is_equality: Vec<bool> = self.rows.iter().map(|row| row.is_equality).collect();
        is_equality.extend(std::iter::repeat_n(false, given[0].len() / count));
        is_equality.extend(std::iter::repeat_n(true, given[1].len() / count));
        let mut values = Vec::new();
        for (index, point) in points.chunks(points.len() / count).enumerate().filter(|_| !is_equality.is_empty()) {
            values.extend(self.rows.iter().map(|row| row.excess(point)));
            for all in given {
                values.extend(&all[index * (all.len() / count)..][..all.len() / count]);
            }
        }
        ConstraintValues { is_equality, values }
    }
}
