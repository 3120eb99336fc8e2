//! The exact steady state, by a transfer matrix. The chain obeys detailed balance.

use bytemuck::{Pod, Zeroable};

use super::rates::{Point, Rates};
use crate::interrupt::check_interrupt;

/// A unit's start is drawn from 31 random bits, so that chances of 0 and of 1 are both exact.
const CERTAIN: f64 = (1u64 << 31) as f64;

/// A line of units is as likely as the product of its weights. kernels/filament/built_in.cuh mirrors this.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct SteadyState {
    pub weights: [f64; 6],
    /// Between two positions.
    pub bond: [[f64; 3]; 3],
}

impl SteadyState {
    /// All B0.
    pub const BLOCKED: Self = Self { weights: [1.0, 0.0, 0.0, 0.0, 0.0, 0.0], bond: [[1.0; 3]; 3] };

    /// `None` where rates of zero leave no single steady state, or the weights overflow.
    pub fn new(p: &Point, calcium: f64, units: usize) -> Option<Self> {
        check_interrupt(32 * units);
        let state = Self::unchecked(p, calcium);
        // Moderate weights cannot overflow, and the walk along the line would double the cost of a force.
        let is_moderate = |weight: &f64| (1e-30..1e30).contains(weight);
        let is_usable = |total: &f64| (1e-300..1e300).contains(total);
        let is_sound = state.weights.iter().chain(state.bond.as_flattened()).all(is_moderate)
            || state.leftwards().take(units).all(|(_, totals)| totals.iter().all(is_usable));
        is_sound.then_some(state)
    }

    fn unchecked(p: &Point, calcium: f64) -> Self {
        // The usual weights times kCaOff kBOff g, which allows any of those three to be zero. Without
        // a way into M, g plays no part.
        let (free, bound) = (p.ca_off, p.ca_on * calcium);
        let g = if p.f == 0.0 { 1.0 } else { p.g };
        let (blocked, closed, myosin) = (p.b_off * g, p.b_on * g, p.b_on * p.f);
        let open_free = free * p.lambda;
        let weights =
            [blocked * free, blocked * bound, closed * open_free, closed * bound, myosin * open_free, myosin * bound];
        Self { weights, bond: [[p.gamma_b, 1.0, 1.0 / p.gamma_m], [1.0; 3], [1.0 / p.gamma_m, 1.0, p.mu_m]] }
    }

    /// For each unit: the weight of all further right, by its position; and of itself too, by its left neighbour's.
    fn leftwards(&self) -> impl Iterator<Item = ([f64; 3], [f64; 3])> {
        let mut beyond = self.bond.map(|row| row[0]);
        std::iter::repeat_with(move || {
            let mass = [0, 1, 2].map(|own| (self.weights[2 * own] + self.weights[2 * own + 1]) * beyond[own]);
            let totals = self.bond.map(|row| row[0] * mass[0] + row[1] * mass[1] + row[2] * mass[2]);
            (std::mem::replace(&mut beyond, totals.map(|total| total / totals[1])), totals)
        })
    }

    /// For each unit and each position of its left neighbour, the chances of its six states.
    fn chances(&self, units: usize) -> Vec<[[f64; 6]; 3]> {
        let of_unit = |(beyond, totals): ([f64; 3], [f64; 3])| {
            let weight =
                |left: usize, state: usize| self.bond[left][state / 2] * (self.weights[state] * beyond[state / 2]);
            [0, 1, 2].map(|left| std::array::from_fn(|state| weight(left, state) / totals[left]))
        };
        let mut chances: Vec<_> = self.leftwards().take(units).map(of_unit).collect();
        chances.reverse();
        chances
    }

    /// The mean share of the units that are in M.
    pub fn force(&self, units: usize) -> f64 {
        // By the position of the latest unit: the weight of all lines so far, and that times their units in M.
        let of_position = [0, 1, 2].map(|position| self.weights[2 * position] + self.weights[2 * position + 1]);
        let [first, second, third] = self.bond;
        let towards = |line: [f64; 3], own: usize| line[0] * first[own] + line[1] * second[own] + line[2] * third[own];
        let extended = |line: [f64; 3]| {
            [of_position[0] * towards(line, 0), of_position[1] * towards(line, 1), of_position[2] * towards(line, 2)]
        };
        let (mut weight, mut count) = ([1.0, 0.0, 0.0], [0.0; 3]);
        for _ in 0..units {
            (weight, count) = (extended(weight), extended(count));
            count[2] += weight[2];
            let scale = 1.0 / (weight[0] + weight[1] + weight[2]);
            weight.iter_mut().chain(&mut count).for_each(|value| *value *= scale);
        }
        towards(count, 0) / (towards(weight, 0) * units as f64)
    }

    /// For each unit and left neighbour, five running sums of the chances, out of 2^31.
    pub fn thresholds(&self, units: usize) -> Vec<[[u32; 5]; 3]> {
        let of_row = |row: [f64; 6]| {
            let mut sum = 0.0;
            std::array::from_fn(|state| {
                sum += row[state];
                (sum * CERTAIN + 0.5) as u32
            })
        };
        self.chances(units).into_iter().map(|unit| unit.map(of_row)).collect()
    }
}

/// What the middle unit does in the steady state, from which a run is planned. NaN where there is none.
pub struct Middle {
    /// Of state, for each ms.
    changes: f64,
    /// The ms in which its force would return after a restretch, if it kept its starting speed.
    pub recovery_time: f64,
}

impl Middle {
    /// For each second, in a filament of such units.
    pub fn events(&self, units: usize) -> f64 {
        1000.0 * units as f64 * self.changes
    }

    pub fn new(p: &Point, rates: &Rates, calcium: f64, units: usize) -> Self {
        check_interrupt(32 * units);
        let SteadyState { weights, bond } = SteadyState::unchecked(p, calcium);
        let all: f64 = weights.iter().sum();
        let weights = weights.map(|weight| weight / all);
        let of_position = [0, 1, 2].map(|position| weights[2 * position] + weights[2 * position + 1]);
        // The weight of a neighbour in each position, with all that lies beyond it.
        let mut side = [1.0, 0.0, 0.0];
        for _ in 0..units / 2 {
            side = [0, 1, 2].map(|own| of_position[own] * (0..3).map(|next| bond[own][next] * side[next]).sum::<f64>());
            let scale = 1.0 / side.iter().sum::<f64>();
            side = side.map(|weight| weight * scale);
        }
        // By detailed balance each step up has as many steps down.
        let (mut total, mut steps_up, mut force, mut regain) = (0.0, 0.0, 0.0, 0.0);
        for (left, right) in (0..9).map(|sides| (sides / 3, sides % 3)) {
            let [b, c, m] = [0, 1, 2].map(|own| side[left] * bond[left][own] * bond[own][right] * side[right]);
            let [open, open_without_calcium, _, attach, _] = rates.between(left, right);
            total += b * of_position[0] + c * of_position[1] + m * of_position[2];
            steps_up += p.ca_on * calcium * (b * weights[0] + c * weights[2] + m * weights[4])
                + b * (weights[0] * open_without_calcium + weights[1] * open)
                + c * of_position[1] * attach;
            force += m * of_position[2];
            regain += (c * of_position[1] + m * of_position[2]) * rates.between(left.min(1), right.min(1))[3];
        }
        Self { changes: 2.0 * steps_up / total, recovery_time: force / regain }
    }
}

#[cfg(test)]
mod tests {
    use crate::backend::{Device, Launch, NEVER};
    use crate::model::filament::{Settings, parameters};
    use crate::model::{Model, Sampling, Series};

    #[test]
    fn a_lone_unit_changes_as_often_as_foreseen() {
        let mut point = parameters().defaults;
        point[2..9].copy_from_slice(&[3.0, 0.5, 0.3, 0.2, 0.1, 2.0, 1.5]);
        let calcium = Series::new("Calcium", &[0.0, 1000.0], &[2.0; 2]).unwrap();
        let model = Model::of_filament(Settings { units: 1, ..Settings::new(calcium) }).unwrap();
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
        let foreseen = model.steady_events(&point, 2.0);
        assert!((mean - foreseen).abs() < 4.5 * error, "{mean} and {foreseen}, with an error of {error}");
    }
}
