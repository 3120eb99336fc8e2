//! The shortest step that meets a few rows and any number of bounds, by Newton's method on the rows' multipliers.
//!
//! For given multipliers the best step is minus their sum of normals, clipped to the bounds. So a bound costs next to
//! nothing, where the general solver makes it a row.

use nalgebra::{DMatrix, DVector};

use super::quadratic::{ROUNDING, Row};
use crate::interrupt::check_interrupt;

/// Past this many rows that bind at once, the general solver is as quick.
const MAX_BINDING_ROWS: usize = 128;
/// After this many of Newton's steps the general solver takes over.
const MAX_STEPS: usize = 300;
/// Of each normal's square. It lets rows depend on each other.
const DAMPING: f64 = 1e-10;

pub struct Projection<'a> {
    pub rows: &'a [Row],
    /// For each row, the excess that counts as none.
    pub leeways: &'a [f64],
    pub low: &'a [f64],
    pub high: &'a [f64],
}

pub enum Outcome {
    Step(DVector<f64>),
    NoPoint,
    Undecided,
}

impl Projection<'_> {
    pub fn solve(&self) -> Outcome {
        let (mut multipliers, mut unclipped) = (vec![0.0; self.rows.len()], DVector::zeros(self.low.len()));
        for _ in 0..MAX_STEPS {
            check_interrupt(self.rows.len() * self.low.len());
            let step =
                unclipped.map_with_location(|axis, _, value: f64| value.max(self.low[axis]).min(self.high[axis]));
            let excesses: Vec<f64> = self.rows.iter().map(|row| row.normal.dot(&step) - row.limit).collect();
            let reach = step.amax();
            let leeway = |row: usize| self.leeways[row] + ROUNDING * reach * self.rows[row].normal.norm();
            let binds =
                |&row: &usize| self.rows[row].is_equality || multipliers[row] > 0.0 || excesses[row] > leeway(row);
            let mut binding: Vec<usize> = (0..self.rows.len()).filter(binds).collect();
            if binding.len() > MAX_BINDING_ROWS || !(reach.is_finite() && excesses.iter().all(|e| e.is_finite())) {
                break;
            } else if binding.iter().all(|&row| excesses[row].abs() <= leeway(row)) {
                return Outcome::Step(step);
            }

            let Some(changes) = self.direction(&mut binding, &multipliers, &excesses, &unclipped) else { break };
            let (mut motion, mut slope, mut margin) = (DVector::zeros(step.len()), 0.0, 0.0);
            let (mut longest, mut leaving) = (f64::INFINITY, None);
            for (&row, &change) in binding.iter().zip(&changes) {
                motion.axpy(-change, &self.rows[row].normal, 1.0);
                (slope, margin) = (slope + change * excesses[row], margin + change.abs() * leeway(row));
                if !self.rows[row].is_equality && change < 0.0 && multipliers[row] / -change < longest {
                    (longest, leaving) = (multipliers[row] / -change, Some(row));
                }
            }
            let (length, slope_left) = self.climb(&unclipped, &motion, slope);
            if leaving.is_none() && slope_left > margin {
                return Outcome::NoPoint;
            }
            let length = if slope_left > 0.0 && leaving.is_some() { longest } else { length.min(longest) };
            if length.is_nan() || length <= 0.0 {
                break;
            }
            binding.iter().zip(&changes).for_each(|(&row, change)| multipliers[row] += length * change);
            leaving.into_iter().filter(|_| length == longest).for_each(|row| multipliers[row] = 0.0);
            unclipped.axpy(length, &motion, 1.0);
        }
        Outcome::Undecided
    }

    /// Newton's change of each binding row's multiplier. An inequality whose multiplier would fall below 0 is dropped.
    fn direction(
        &self,
        binding: &mut Vec<usize>,
        multipliers: &[f64],
        excesses: &[f64],
        unclipped: &DVector<f64>,
    ) -> Option<DVector<f64>> {
        let is_free = |&axis: &usize| (self.low[axis]..=self.high[axis]).contains(&unclipped[axis]);
        let free: Vec<usize> = (0..unclipped.len()).filter(is_free).collect();
        let normals = DMatrix::from_fn(free.len(), binding.len(), |i, j| self.rows[binding[j]].normal[free[i]]);
        let mut curvature = normals.tr_mul(&normals);
        for (slot, &row) in binding.iter().enumerate() {
            curvature[(slot, slot)] += DAMPING * self.rows[row].normal.norm_squared().max(1.0);
        }
        loop {
            let slopes = DVector::from_iterator(binding.len(), binding.iter().map(|&row| excesses[row]));
            let changes = curvature.clone().cholesky()?.solve(&slopes);
            let stays = |&slot: &usize| {
                self.rows[binding[slot]].is_equality || multipliers[binding[slot]] > 0.0 || changes[slot] >= 0.0
            };
            let kept: Vec<usize> = (0..binding.len()).filter(stays).collect();
            if kept.len() == binding.len() {
                return Some(changes);
            }
            curvature = curvature.select_rows(&kept).select_columns(&kept);
            *binding = kept.iter().map(|&slot| binding[slot]).collect();
        }
    }

    /// The multiple of `motion` at which the dual's slope has fallen to 0. It falls only while a coordinate is free,
    /// so it may never: then the last multiple at which one was, and the slope that is left.
    fn climb(&self, unclipped: &DVector<f64>, motion: &DVector<f64>, mut slope: f64) -> (f64, f64) {
        let mut events = Vec::new();
        for (axis, &speed) in motion.iter().enumerate().filter(|(_, speed)| **speed != 0.0) {
            let [a, b] = [self.low[axis], self.high[axis]].map(|bound| (bound - unclipped[axis]) / speed);
            if a.max(b) > 0.0 {
                events.extend([(a.min(b).max(0.0), speed * speed), (a.max(b), -speed * speed)]);
            }
        }
        events.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut at, mut bend, mut free) = (0.0, 0.0, 0);
        for (time, change) in events {
            if bend > 0.0 && slope <= bend * (time - at) {
                return (at + slope / bend, 0.0);
            } else if time == f64::INFINITY {
                return (at, 0.0);
            }
            (slope, at) = (slope - bend * (time - at), time);
            free += if change.is_sign_positive() { 1 } else { -1 };
            bend = if free == 0 { 0.0 } else { bend + change };
        }
        (at, slope)
    }
}

#[cfg(test)]
mod tests {
    use super::super::quadratic::Program;
    use super::super::random::Random;
    use super::*;

    #[test]
    fn it_agrees_with_the_general_solver_and_seldom_leaves_the_work_to_it() {
        let (mut steps, mut refusals, mut undecided) = (0, 0, 0);
        for seed in 0..1000 {
            let mut random = Random::new(seed, 0);
            let size = 2 + random.below(30);
            let low: Vec<f64> = (0..size).map(|_| -random.uniform() * f64::from(random.chance(0.7))).collect();
            let high: Vec<f64> = (0..size).map(|_| if random.chance(0.1) { f64::INFINITY } else { 0.5 }).collect();
            let mut rows: Vec<Row> = (0..1 + seed % 7)
                .map(|index| Row {
                    normal: DVector::from_fn(size, |_, _| random.normal()),
                    limit: 2.0 * random.normal(),
                    is_equality: index % 3 == 1,
                })
                .collect();
            rows.extend(rows.get(1).cloned());
            let (rows, low, high, gradient) = (&rows[..], &low[..], &high[..], &DVector::zeros(size));
            let expected = Program { factor: None, gradient, rows, low, high }.solve().map(|solution| solution.step);
            match (Projection { rows, leeways: &vec![1e-14; rows.len()], low, high }.solve(), expected) {
                (Outcome::Step(step), Some(expected)) if (&step - &expected).norm() < 1e-8 => steps += 1,
                (Outcome::NoPoint, None) => refusals += 1,
                (Outcome::Undecided, expected) => undecided += usize::from(expected.is_some()),
                _ => panic!("seed {seed}"),
            }
        }
        assert!(steps > 500 && refusals > 50 && undecided < 5, "{steps}, {refusals}, {undecided}");
    }
}
