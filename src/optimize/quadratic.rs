//! Strictly convex quadratic programs, by the dual method of Goldfarb and Idnani (Math. Program. 27, 1983).

use nalgebra::{DMatrix, DVector};

use crate::interrupt::check_interrupt;

/// An excess below this share of a step's length is rounding.
pub(super) const ROUNDING: f64 = 1e-13;
/// A normal lies in the span of the held ones if the squared sine of its angle to that is below this.
const DEPENDENT: f64 = 1e-22;
/// Each constraint usually enters about once. This many times as often means that rounding has led into a cycle.
const MAX_ENTRIES_EACH: usize = 20;

/// `normal . step` is at most `limit`, or equals it.
#[derive(Clone, Debug)]
pub struct Row {
    pub normal: DVector<f64>,
    pub limit: f64,
    pub is_equality: bool,
}

/// Minimises `step' L L' step / 2 + gradient . step` within the rows and the bounds.
pub struct Program<'a> {
    /// L, lower triangular. `None` is the identity.
    pub factor: Option<&'a DMatrix<f64>>,
    pub gradient: &'a DVector<f64>,
    pub rows: &'a [Row],
    pub low: &'a [f64],
    pub high: &'a [f64],
}

pub struct Solution {
    pub step: DVector<f64>,
    /// One for each row.
    pub multipliers: Vec<f64>,
}

/// A constraint that is being held. The rows are numbered first, and then each coordinate's bounds.
struct Held {
    index: usize,
    /// -1 for a lower bound, or an equality that was approached from below.
    sign: f64,
    /// In the space where the Hessian is the identity.
    normal: DVector<f64>,
    multiplier: f64,
}

/// The QR factors of the held normals. R is by columns.
#[derive(Default)]
struct Basis {
    q: Vec<DVector<f64>>,
    r: Vec<Vec<f64>>,
}

impl Basis {
    /// The components along the basis, and what is left.
    fn split(&self, vector: &DVector<f64>) -> (Vec<f64>, DVector<f64>) {
        check_interrupt(4 * self.q.len() * vector.len());
        let (mut along, mut rest) = (vec![0.0; self.q.len()], vector.clone());
        // The second pass removes what rounding left.
        for (index, axis) in self.q.iter().enumerate().cycle().take(2 * self.q.len()) {
            let part = axis.dot(&rest);
            along[index] += part;
            rest.axpy(-part, axis, 1.0);
        }
        (along, rest)
    }

    fn add(&mut self, vector: &DVector<f64>) {
        let (mut along, rest) = self.split(vector);
        along.push(rest.norm());
        self.r.push(along);
        self.q.push(rest.normalize());
    }

    /// From components along the basis to multiples of the held normals.
    fn solve(&self, mut along: Vec<f64>) -> Vec<f64> {
        for (index, column) in self.r.iter().enumerate().rev() {
            along[index] /= column[index];
            let solved = along[index];
            along[..index].iter_mut().zip(column).for_each(|(value, entry)| *value -= solved * entry);
        }
        along
    }
}

/// Empties each equality whose normal lies within this angle of the span of those before it.
pub fn drop_repeated_equalities(rows: &mut [Row], angle: f64) {
    let mut basis = Basis::default();
    for row in rows.iter_mut().filter(|row| row.is_equality) {
        if basis.split(&row.normal).1.norm() > angle * row.normal.norm() {
            basis.add(&row.normal);
        } else {
            row.normal.fill(0.0);
            row.limit = 0.0;
        }
    }
}

impl Program<'_> {
    /// `None` where the constraints leave no point.
    pub fn solve(&self) -> Option<Solution> {
        let mut step = -self.unwhiten(self.whiten(self.gradient.clone())?)?;
        let (mut held, mut basis) = (Vec::<Held>::new(), Basis::default());
        let mut reach = step.amax();
        for _ in 0..MAX_ENTRIES_EACH * (step.len() + self.rows.len() + 1) {
            reach = reach.max(step.amax());
            check_interrupt(self.rows.len() * step.len());
            let Some((index, sign, mut excess)) = self.most_broken(&step, &held, reach) else {
                let mut multipliers = vec![0.0; self.rows.len()];
                for row in held.iter().filter(|row| row.index < self.rows.len()) {
                    multipliers[row.index] = row.sign * row.multiplier;
                }
                return step.iter().all(|value| value.is_finite()).then_some(Solution { step, multipliers });
            };
            let mut entering = Held { index, sign, normal: self.whiten(sign * self.normal(index))?, multiplier: 0.0 };
            loop {
                let (along, rest) = basis.split(&entering.normal);
                let (shares, rest_squared) = (basis.solve(along), rest.norm_squared());
                let full = (rest_squared > DEPENDENT * entering.normal.norm_squared()).then(|| excess / rest_squared);
                let may_leave = |&slot: &usize| shares[slot] > 0.0 && !self.is_equality(held[slot].index);
                let leaving = (0..held.len())
                    .filter(may_leave)
                    .map(|slot| (held[slot].multiplier / shares[slot], slot))
                    .min_by(|a, b| a.0.total_cmp(&b.0))
                    .filter(|(length, _)| full.is_none_or(|full| *length < full));
                let length = leaving.map(|(length, _)| length).or(full)?;
                held.iter_mut().zip(&shares).for_each(|(row, share)| row.multiplier -= length * share);
                entering.multiplier += length;
                if full.is_some() {
                    step.axpy(-length, &self.unwhiten(rest)?, 1.0);
                    excess -= length * rest_squared;
                }
                let Some((_, slot)) = leaving else { break };
                held.remove(slot);
                basis.q.truncate(slot);
                basis.r.truncate(slot);
                held[slot..].iter().for_each(|row| basis.add(&row.normal));
            }
            basis.add(&entering.normal);
            held.push(entering);
        }
        None
    }

    fn whiten(&self, normal: DVector<f64>) -> Option<DVector<f64>> {
        self.factor.map_or_else(|| Some(normal.clone()), |factor| factor.solve_lower_triangular(&normal))
    }

    fn unwhiten(&self, step: DVector<f64>) -> Option<DVector<f64>> {
        self.factor.map_or_else(|| Some(step.clone()), |factor| factor.tr_solve_lower_triangular(&step))
    }

    fn is_equality(&self, index: usize) -> bool {
        self.rows.get(index).is_some_and(|row| row.is_equality)
    }

    fn normal(&self, index: usize) -> DVector<f64> {
        match self.rows.get(index) {
            Some(row) => row.normal.clone(),
            None => DVector::from_fn(self.low.len(), |axis, _| f64::from(axis + self.rows.len() == index)),
        }
    }

    /// The index, sign and excess of the constraint that lies farthest off. An excess within the rounding of a step
    /// as long as `reach` is none.
    fn most_broken(&self, step: &DVector<f64>, held: &[Held], reach: f64) -> Option<(usize, f64, f64)> {
        let rows = self.rows.iter().map(|row| {
            let excess = row.normal.dot(step) - row.limit;
            let sign = if row.is_equality { excess.signum() } else { 1.0 };
            (sign, sign * excess, row.normal.norm())
        });
        let bounds = step
            .iter()
            .zip(self.low.iter().zip(self.high))
            .map(|(value, (low, high))| if value < low { (-1.0, low - value, 1.0) } else { (1.0, value - high, 1.0) });
        rows.chain(bounds)
            .enumerate()
            .filter(|(_, (_, excess, length))| *excess > ROUNDING * reach * length)
            .filter(|(index, _)| held.iter().all(|row| row.index != *index))
            .max_by(|(_, a), (_, b)| (a.1 / a.2).total_cmp(&(b.1 / b.2)))
            .map(|(index, (sign, excess, _))| (index, sign, excess))
    }
}

#[cfg(test)]
mod tests {
    use super::super::random::Random;
    use super::*;

    /// The conditions of Karush, Kuhn and Tucker prove a convex program's solution.
    #[test]
    fn random_programs_meet_the_conditions_of_optimality() {
        for seed in 0..500 {
            let mut random = Random::new(seed, 0);
            let size = 1 + random.below(7);
            let mut vector = |scale: f64| DVector::from_fn(size, |_, _| scale * random.normal());
            let (inside, gradient, skew) = (vector(0.3).map(|x| x.clamp(-1.0, 1.0)), vector(5.0), vector(0.5));
            let factor = DMatrix::from_fn(size, size, |i, j| if i > j { skew[i - j] } else { f64::from(i == j) });
            let mut rows: Vec<Row> = (0..seed as usize % 9)
                .map(|index| {
                    let (normal, is_equality) = (vector(1.0), index % 4 == 1 && index < size);
                    Row { limit: normal.dot(&inside) + if is_equality { 0.0 } else { 0.2 }, normal, is_equality }
                })
                .collect();
            rows.extend(rows.get(1).cloned());
            let (low, high) = (vec![-1.0; size], vec![1.0; size]);
            let program = Program { factor: Some(&factor), gradient: &gradient, rows: &rows, low: &low, high: &high };
            let Solution { step, multipliers } = program.solve().unwrap_or_else(|| panic!("seed {seed}"));

            let mut force = &factor * factor.tr_mul(&step) + &gradient;
            for (row, multiplier) in rows.iter().zip(multipliers) {
                let slack = row.limit - row.normal.dot(&step);
                assert!(slack > -1e-9 && (multiplier * slack).abs() < 1e-8, "seed {seed}");
                assert!(if row.is_equality { slack < 1e-9 } else { multiplier >= 0.0 }, "seed {seed}");
                force += multiplier * &row.normal;
            }
            for (x, force) in step.iter().zip(&force) {
                let pushes_on_a_bound = (x.abs() - 1.0).abs() < 1e-9 && force * x < 0.0;
                assert!(x.abs() < 1.0 + 1e-9 && (force.abs() < 1e-8 || pushes_on_a_bound), "seed {seed}");
            }
        }
    }

    #[test]
    fn rows_that_leave_no_point_have_no_solution() {
        let rows = [Row { normal: DVector::from_element(2, 1.0), limit: 3.0, is_equality: true }];
        let gradient = &DVector::zeros(2);
        assert!(Program { factor: None, gradient, rows: &rows, low: &[0.0; 2], high: &[1.0; 2] }.solve().is_none());
    }
}
