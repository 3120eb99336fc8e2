//! The master equation of a short filament, written from the model's definition and sharing no code
//! with the library.

/// Positions are B = 0, C = 1, M = 2. A unit is (position, has calcium).
type Unit = (usize, bool);

/// From, to, the rate at no calcium, and the rate for each micromolar.
type Transition = (usize, usize, f64, f64);

pub struct MasterEquation {
    units: u32,
    transitions: Vec<Transition>,
    /// The chance of each state, then the expected number of changes so far.
    chances: Vec<f64>,
}

fn unit_of(state: usize, index: u32) -> Unit {
    let digit = state / 6usize.pow(index) % 6;
    (digit % 3, digit >= 3)
}

impl MasterEquation {
    /// Starts with all units blocked and without calcium.
    pub fn new(p: &[f64], units: u32) -> Self {
        let [on, off, b_on, b_off, f, g, lambda, gamma_b, gamma_m, mu_m, q, r] = p.try_into().unwrap();
        let (a, b) = ([1.0 / gamma_b, 1.0, gamma_m], [1.0 / gamma_m, 1.0, mu_m]);
        let mut transitions = Vec::new();
        for (state, index) in (0..6usize.pow(units)).flat_map(|state| (0..units).map(move |index| (state, index))) {
            let (position, bound) = unit_of(state, index);
            let left = if index == 0 { 0 } else { unit_of(state, index - 1).0 };
            let right = if index + 1 == units { 0 } else { unit_of(state, index + 1).0 };
            let (big_g, big_u): (f64, f64) = (a[left] * a[right], b[left] * b[right]);
            let mut add = |to: Unit, rate: f64, per_micromolar: f64| {
                let digit = |unit: Unit| (unit.0 + 3 * usize::from(unit.1)) * 6usize.pow(index);
                transitions.push((state, state - digit((position, bound)) + digit(to), rate, per_micromolar));
            };
            match bound {
                false => add((position, true), 0.0, on),
                true => add((position, false), if position == 0 { off } else { lambda * off }, 0.0),
            }
            match position {
                0 => add((1, bound), if bound { 1.0 } else { lambda } * b_on * big_g.powf(q), 0.0),
                1 => {
                    add((0, bound), b_off * big_g.powf(q - 1.0), 0.0);
                    add((2, bound), f * big_u.powf(r), 0.0);
                }
                _ => add((1, bound), g * big_u.powf(r - 1.0), 0.0),
            }
        }
        let mut chances = vec![0.0; 6usize.pow(units) + 1];
        chances[0] = 1.0;
        Self { units, transitions, chances }
    }

    fn derivative(&self, chances: &[f64], calcium: f64) -> Vec<f64> {
        let mut derivative = vec![0.0; chances.len()];
        for &(from, to, rate, per_micromolar) in &self.transitions {
            let flow = (rate + per_micromolar * calcium) * chances[from];
            derivative[from] -= flow;
            derivative[to] += flow;
            derivative[chances.len() - 1] += flow;
        }
        derivative
    }

    /// By the classical Runge-Kutta method, while calcium moves linearly between two levels.
    pub fn advance(&mut self, duration: f64, from: f64, to: f64) {
        let fastest = self.transitions.iter().map(|t| t.2 + t.3 * from.max(to)).fold(0.0, f64::max);
        let steps = (duration * (3.0 * f64::from(self.units) * fastest).max(10.0)).ceil();
        let h = duration / steps;
        for step in 0..steps as u32 {
            let calcium = |part: f64| from + (to - from) * (f64::from(step) + part) / steps;
            let along =
                |slope: &[f64], by: f64| self.chances.iter().zip(slope).map(|(x, k)| x + by * k).collect::<Vec<_>>();
            let k1 = self.derivative(&self.chances, calcium(0.0));
            let k2 = self.derivative(&along(&k1, h / 2.0), calcium(0.5));
            let k3 = self.derivative(&along(&k2, h / 2.0), calcium(0.5));
            let k4 = self.derivative(&along(&k3, h), calcium(1.0));
            (0..k1.len()).for_each(|i| self.chances[i] += h / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]));
        }
    }

    /// Every M becomes C.
    pub fn detach(&mut self) {
        for state in 0..self.chances.len() - 1 {
            let attached = (0..self.units).filter(|&index| unit_of(state, index).0 == 2);
            let to = state - attached.map(|index| 6usize.pow(index)).sum::<usize>();
            let chance = std::mem::take(&mut self.chances[state]);
            self.chances[to] += chance;
        }
    }

    /// The mean of (force - centre) to this power.
    pub fn moment(&self, centre: f64, power: i32) -> f64 {
        let force = |state| {
            (0..self.units).filter(|&index| unit_of(state, index).0 == 2).count() as f64 / f64::from(self.units)
        };
        self.chances[..self.chances.len() - 1]
            .iter()
            .enumerate()
            .map(|(state, chance)| chance * (force(state) - centre).powi(power))
            .sum()
    }

    pub fn changes(&self) -> f64 {
        self.chances[self.chances.len() - 1]
    }
}
