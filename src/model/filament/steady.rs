//! The exact steady state, by a transfer matrix. The chain obeys detailed balance.

use super::rates::Point;

pub const START_WORDS_A_UNIT: usize = 15;
/// A unit's start is drawn from 31 random bits, so that chances of 0 and of 1 are both exact.
pub const CERTAIN: u32 = 1 << 31;

/// For each unit and each position of its left neighbour, the chances of its six states.
pub struct SteadyState(Vec<[[f64; 6]; 3]>);

impl SteadyState {
    /// `None` where rates of zero leave no single steady state, or the weights overflow.
    pub fn new(p: &Point, calcium: f64, units: usize) -> Option<Self> {
        // The usual weights times kCaOff kBOff g, which allows any of those three to be zero. Without
        // a way into M, g plays no part.
        let (free, bound) = (p.ca_off, p.ca_on * calcium);
        let g = if p.f == 0.0 { 1.0 } else { p.g };
        let (blocked, closed, myosin) = (p.b_off * g, p.b_on * g, p.b_on * p.f);
        let open_free = free * p.lambda;
        let weights =
            [blocked * free, blocked * bound, closed * open_free, closed * bound, myosin * open_free, myosin * bound];
        let bond = [[p.gamma_b, 1.0, 1.0 / p.gamma_m], [1.0; 3], [1.0 / p.gamma_m, 1.0, p.mu_m]];

        // From the right end: the weight of all that lies further right, for each position of a unit.
        let mut beyond = bond.map(|row| row[0]);
        let mut chances = vec![[[0.0; 6]; 3]; units];
        for unit in chances.iter_mut().rev() {
            let mut totals = [0.0; 3];
            for (left, row) in unit.iter_mut().enumerate() {
                *row = std::array::from_fn(|state| bond[left][state / 2] * weights[state] * beyond[state / 2]);
                totals[left] = row.iter().sum();
                if !f64::is_normal(totals[left]) {
                    return None;
                }
                row.iter_mut().for_each(|chance| *chance /= totals[left]);
            }
            beyond = totals.map(|total| total / totals[1]);
        }
        Some(Self(chances))
    }

    /// The mean share of the units that are in M.
    pub fn force(&self) -> f64 {
        let (mut left, mut sum) = ([1.0, 0.0, 0.0], 0.0);
        for unit in &self.0 {
            left = std::array::from_fn(|position| {
                unit.iter().zip(left).map(|(row, chance)| chance * (row[2 * position] + row[2 * position + 1])).sum()
            });
            sum += left[2];
        }
        sum / self.0.len() as f64
    }

    /// For each unit and left neighbour, five running sums of the chances, out of `CERTAIN`.
    pub fn write_thresholds(&self, words: &mut [u32]) {
        for (row, thresholds) in self.0.iter().flatten().zip(words.chunks_mut(5)) {
            let mut sum = 0.0;
            for (chance, threshold) in row.iter().zip(thresholds) {
                sum += chance;
                *threshold = (sum * f64::from(CERTAIN) + 0.5) as u32;
            }
        }
    }
}
