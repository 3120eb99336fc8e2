//! The exact steady state, by a transfer matrix. The chain obeys detailed balance.

use super::rates::{Point, Rates};

pub const START_WORDS_A_UNIT: usize = 15;
/// A unit's start is drawn from 31 random bits, so that chances of 0 and of 1 are both exact.
pub const CERTAIN: u32 = 1 << 31;

/// Of a unit's six states, and of the bonds between positions.
fn weights_of(p: &Point, calcium: f64) -> ([f64; 6], [[f64; 3]; 3]) {
    // The usual weights times kCaOff kBOff g, which allows any of those three to be zero. Without
    // a way into M, g plays no part.
    let (free, bound) = (p.ca_off, p.ca_on * calcium);
    let g = if p.f == 0.0 { 1.0 } else { p.g };
    let (blocked, closed, myosin) = (p.b_off * g, p.b_on * g, p.b_on * p.f);
    let open_free = free * p.lambda;
    let weights =
        [blocked * free, blocked * bound, closed * open_free, closed * bound, myosin * open_free, myosin * bound];
    let bond = [[p.gamma_b, 1.0, 1.0 / p.gamma_m], [1.0; 3], [1.0 / p.gamma_m, 1.0, p.mu_m]];
    (weights, bond)
}

/// The middle unit's changes of state for each ms, in the steady state. NaN where there is none.
pub fn changes_in_the_middle(p: &Point, rates: &Rates, calcium: f64, units: usize) -> f64 {
    let (weights, bond) = weights_of(p, calcium);
    let all: f64 = weights.iter().sum();
    let weights = weights.map(|weight| weight / all);
    let of_position = [0, 1, 2].map(|position| weights[2 * position] + weights[2 * position + 1]);
    // The weight of a neighbour in each position, with all that lies beyond it.
    let mut side = [1.0, 0.0, 0.0];
    for _ in 0..units / 2 {
        side = [0, 1, 2].map(|own| of_position[own] * (0..3).map(|next| bond[own][next] * side[next]).sum::<f64>());
    }
    // By detailed balance each step up has as many steps down.
    let (mut total, mut steps_up) = (0.0, 0.0);
    for (left, right) in (0..9).map(|sides| (sides / 3, sides % 3)) {
        let [b, c, m] = [0, 1, 2].map(|own| side[left] * bond[left][own] * bond[own][right] * side[right]);
        let [open, open_without_calcium, _, attach, _] = rates.between(left, right);
        total += b * of_position[0] + c * of_position[1] + m * of_position[2];
        steps_up += p.ca_on * calcium * (b * weights[0] + c * weights[2] + m * weights[4])
            + b * (weights[0] * open_without_calcium + weights[1] * open)
            + c * of_position[1] * attach;
    }
    2.0 * steps_up / total
}

/// For each unit and each position of its left neighbour, the chances of its six states.
pub struct SteadyState(Vec<[[f64; 6]; 3]>);

impl SteadyState {
    /// `None` where rates of zero leave no single steady state, or the weights overflow.
    pub fn new(p: &Point, calcium: f64, units: usize) -> Option<Self> {
        let (weights, bond) = weights_of(p, calcium);

        // From the right end: the weight of all that lies further right, for each position of a unit.
        let mut beyond = bond.map(|row| row[0]);
        let mut chances = vec![[[0.0; 6]; 3]; units];
        for unit in chances.iter_mut().rev() {
            let mut totals = [0.0; 3];
            for (left, row) in unit.iter_mut().enumerate() {
                *row = std::array::from_fn(|state| bond[left][state / 2] * weights[state] * beyond[state / 2]);
                totals[left] = row.iter().sum();
                if !(f64::is_normal(totals[left]) && f64::is_normal(1.0 / totals[left])) {
                    return None;
                }
                let share = 1.0 / totals[left];
                row.iter_mut().for_each(|chance| *chance *= share);
            }
            let share = 1.0 / totals[1];
            beyond = totals.map(|total| total * share);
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
        // Past 2^52 a double has only whole numbers, and its low bits are those. A cast would cost more than the rest.
        const WHOLE: f64 = (1u64 << 52) as f64;
        for (row, thresholds) in self.0.as_flattened().iter().zip(words.as_chunks_mut::<5>().0) {
            let mut sum = 0.0;
            for (chance, threshold) in row.iter().zip(thresholds) {
                sum += chance;
                *threshold = (sum * f64::from(CERTAIN) + WHOLE).to_bits() as u32;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Filament, Settings, parameters};
    use super::*;
    use crate::backend::{Device, Launch, NEVER};
    use crate::model::{Model, Sampling, Series};

    #[test]
    fn a_lone_unit_changes_as_often_as_foreseen() {
        let mut point = parameters().defaults;
        point[2..9].copy_from_slice(&[3.0, 0.5, 0.3, 0.2, 0.1, 2.0, 1.5]);
        let calcium = Series::new("Calcium", &[0.0, 1000.0], &[2.0; 2]).unwrap();
        let model = Model::new(Filament::new(Settings { units: 1, ..Settings::new(calcium) }).unwrap());
        let launch = Launch { device: Device::Cpu, ..Launch::default() };
        let found = model
            .simulate(
                &point.repeat(20),
                &Sampling { seeds: (0..20).collect(), ..Sampling::new(0, 100) },
                &launch,
                NEVER,
            )
            .unwrap();
        let mean = found.events.iter().sum::<f64>() / 20.0;
        let error = (found.events.iter().map(|events| (events - mean).powi(2)).sum::<f64>() / (19.0 * 20.0)).sqrt();
        let point = Point::new(&point);
        let foreseen = 1000.0 * changes_in_the_middle(&point, &Rates::new(&point), 2.0, 1);
        assert!((mean - foreseen).abs() < 4.5 * error, "{mean} and {foreseen}, with an error of {error}");
    }
}
