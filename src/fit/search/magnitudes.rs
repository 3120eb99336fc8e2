//! Maps the unit cube onto the bounds, so that a search tries every magnitude that they span.
//!
//! A uniform draw from 0 to 10,000 is almost never near 0.05. So on a linear scale only a part of the cube is linear,
//! and covers the top decade. The rest is logarithmic, and through sinh it reaches 0 where the bounds do.

use crate::fit::problem::{Problem, Slot};
use crate::optimize::Axis;
use crate::rng::Philox;

/// The linear part starts at this share of the largest magnitude.
const KNEE: f64 = 0.1;
/// Where the bounds include 0, the logarithmic part reaches this many decades below the knee, or down to `SMALL`.
const LEAST_DECADES: f64 = 4.0;
const SMALL: f64 = 1e-4;
/// Someone who put some parameters on a logarithmic scale has probably left the others linear on purpose.
const WEIGHT_WHERE_CHOSEN: f64 = 0.25;

#[derive(Clone, Copy, Debug)]
pub struct Magnitudes {
    /// Multiplies the logarithmic part's share of the cube.
    weight: f64,
    /// Multiplies its decades.
    depth: f64,
}

impl Magnitudes {
    pub fn new(problem: &Problem) -> Self {
        let is_chosen = problem.slots.iter().any(|slot| slot.axis.log10) || problem.parameters.log10.contains(&true);
        Self { weight: if is_chosen { WEIGHT_WHERE_CHOSEN } else { 1.0 }, depth: 1.0 }
    }

    /// No one map suits all problems, so successive tries take turns: as usual, nearly linear, as usual, and deeper.
    pub fn for_turn(self, turn: u64) -> Self {
        match turn % 4 {
            1 => Self { weight: 0.4 * self.weight, ..self },
            3 => Self { weight: 1.0, depth: 2.5 },
            _ => self,
        }
    }

    /// For bounds from 0 up.
    fn positive(self, low: f64, high: f64, share: f64) -> f64 {
        let knee = KNEE * high;
        if low >= 0.3 * knee {
            return low + (high - low) * share;
        }
        let decades =
            if low > 0.0 { (knee / low).log10() } else { self.depth * LEAST_DECADES.max(knee.log10() - SMALL.log10()) };
        let (part, scale) =
            (self.weight * (1.0 - 2.0 / decades).max(0.5), (knee * 0.1f64.powf(decades)).max(f64::MIN_POSITIVE));
        if share >= part {
            return knee + (high - knee) * (share - part) / (1.0 - part);
        }
        let [from, to] = [low, knee].map(|end| (end / scale).min(1e300).asinh());
        scale * (from + (to - from) * share / part).sinh()
    }

    /// It rises from the lower bound at a share of 0 to the upper at 1.
    pub fn value(self, axis: &Axis, share: f64) -> f64 {
        let (low, high) = (axis.lower, axis.upper);
        let value = if axis.log10 || axis.is_fixed() || share <= 0.0 || share >= 1.0 {
            axis.at(share)
        } else if low >= 0.0 {
            self.positive(low, high, share)
        } else if high <= 0.0 {
            -self.positive(-high, -low, 1.0 - share)
        } else {
            let negative = (1.0 / (1.0 - high / low)).clamp(0.25, 0.75);
            match share < negative {
                true => -self.positive(0.0, -low, 1.0 - share / negative),
                false => self.positive(0.0, high, (share - negative) / (1.0 - negative)),
            }
        };
        value.max(low).min(high)
    }

    /// The inverse of `value`, by bisection.
    pub fn share(self, axis: &Axis, value: f64) -> f64 {
        (2..54).fold(0.5, |share, halving| share + 0.5f64.powi(halving).copysign(value - self.value(axis, share)))
    }

    pub fn values(self, problem: &Problem, shares: &[f64]) -> Vec<f64> {
        problem.slots.iter().zip(shares).map(|(slot, &share)| self.value(&slot.axis, share)).collect()
    }

    /// A share for each slot. Groups are usually alike, so in half of the draws a parameter's copies are equal.
    pub fn draw_shares(problem: &Problem, random: &mut Philox) -> Vec<f64> {
        let (are_tied, mut share) = (random.uniform_double() < 0.5, 0.0);
        let next = |slot: &Slot| {
            if !are_tied || slot.group.is_none_or(|group| group == 0) {
                share = random.uniform_double();
            }
            share
        };
        problem.slots.iter().map(next).collect()
    }

    /// A random parameter set, from a random one of the maps.
    pub fn draw(self, problem: &Problem, random: &mut Philox) -> Vec<f64> {
        self.for_turn(random.bits().into()).values(problem, &Self::draw_shares(problem, random))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_map_rises_from_bound_to_bound_and_has_an_inverse() {
        let bounds = [
            [0.0, 1.0],
            [-1e10, 1e10],
            [1e-9, 5.0],
            [-20.0, 0.0],
            [3.0, 4.0],
            [-1.0, 1e3],
            [-1e308, 1e308],
            [0.0, 1e-300],
        ];
        for (turn, [lower, upper]) in (0..4).flat_map(|turn| bounds.map(|ends| (turn, ends))) {
            let (map, axis) = (Magnitudes { weight: 1.0, depth: 1.0 }.for_turn(turn), Axis::new(lower, upper));
            let values: Vec<f64> = (0..=200).map(|step| map.value(&axis, f64::from(step) / 200.0)).collect();
            assert!(values.is_sorted() && [values[0], values[200]] == [lower, upper], "{values:?}");
            assert!((map.share(&axis, values[170]) - 0.85).abs() < 1e-9, "{lower} to {upper}");
        }
    }

    #[test]
    fn wide_bounds_give_each_decade_its_share() {
        let (map, axis) = (Magnitudes { weight: 1.0, depth: 1.0 }, Axis::new(0.0, 1e4));
        assert!(
            (-3..4).all(|power| map.share(&axis, 10f64.powi(power + 1)) - map.share(&axis, 10f64.powi(power)) > 0.08)
        );
    }
}
