//! What is known of an evaluated point, and which of two is better.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

/// Neither number is NaN. A failed point has an infinite cost.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub cost: f64,
    /// The most by which a constraint is broken.
    pub violation: f64,
}

impl Score {
    pub const WORST: Self = Self { cost: f64::INFINITY, violation: f64::INFINITY };

    /// A cost that is not finite fails the point, whatever its sign.
    pub fn new(cost: f64, violation: f64) -> Self {
        match (cost.is_finite(), violation.is_finite()) {
            (_, false) => Self::WORST,
            (false, true) => Self { cost: f64::INFINITY, violation },
            (true, true) => Self { cost: cost + 0.0, violation },
        }
    }

    pub fn has_failed(self) -> bool {
        self.cost == f64::INFINITY
    }
}

/// Failed points come last. Before them come those whose violation exceeds `allowance`, by violation, and first the
/// others, by cost.
#[derive(Clone, Copy, Debug)]
pub struct Order {
    pub allowance: f64,
}

impl Order {
    pub fn admits(self, score: Score) -> bool {
        !score.has_failed() && score.violation <= self.allowance
    }

    /// The number by which a point ranks among its own kind.
    pub fn measure(self, score: Score) -> f64 {
        if self.admits(score) { score.cost } else { score.violation }
    }

    /// Sorts as the points do, several times as fast as a tuple. Its last 32 bits are 0.
    fn key(self, score: Score) -> i128 {
        let bits = self.measure(score).to_bits() as i64;
        let kind = u8::from(score.has_failed()) + u8::from(!self.admits(score));
        (i128::from(kind) << 96) + (i128::from(bits ^ ((bits >> 63) & i64::MAX)) << 32)
    }

    /// Each key, with its index in those bits.
    fn keys(self, scores: &[Score]) -> impl Iterator<Item = i128> {
        scores.iter().enumerate().map(move |(index, &score)| self.key(score) + index as i128)
    }

    pub fn compare(self, a: Score, b: Score) -> Ordering {
        self.key(a).cmp(&self.key(b))
    }

    pub fn prefers(self, a: Score, b: Score) -> bool {
        self.compare(a, b).is_lt()
    }

    /// Indices, best first. Ties keep their order.
    pub fn ranking(self, scores: &[Score]) -> Vec<usize> {
        let mut keys: Vec<i128> = self.keys(scores).collect();
        keys.sort_unstable();
        keys.into_iter().map(|key| key as u32 as usize).collect()
    }

    /// The index of the first of the best. There must be a score.
    pub fn leader(self, scores: &[Score]) -> usize {
        self.keys(scores).min().expect("a score") as u32 as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn feasible_points_come_first_and_failed_ones_last() {
        let (nan, infinity) = (f64::NAN, f64::INFINITY);
        let pairs = [
            (nan, 2.0),
            (-9.0, 3.0),
            (-infinity, 0.0),
            (1e308, 0.1),
            (5.0, 2.0),
            (-1e308, 0.0),
            (0.0, nan),
            (-1.0, 0.0),
        ];
        let scores = pairs.map(|(cost, violation)| Score::new(cost, violation));
        assert_eq!(Order { allowance: 0.1 }.ranking(&scores), [5, 7, 3, 4, 1, 2, 0, 6]);
        assert_eq!(Order { allowance: 0.1 }.leader(&scores), 5);
    }
}
