//! The twelve parameters, and the compressed table of rates that they give.

use std::fmt::Display;

use crate::error::{Result, Status, exact};
use crate::model::base::Parameters;

#[derive(Clone, Copy)]
enum Domain {
    NotNegative,
    Positive,
    Share,
}

/// Name, default, lower and upper bound, and meaningful values. A positive lower bound means a log scale.
const TABLE: [(&str, f64, f64, f64, Domain); 12] = [
    ("kCaOn", 0.09, 0.02, 0.5, Domain::NotNegative),
    ("kCaOff", 0.35, 0.05, 2.0, Domain::NotNegative),
    ("kBOn", 300.0, 1.0, 500.0, Domain::NotNegative),
    ("kBOff", 0.327, 0.02, 2.0, Domain::NotNegative),
    ("f", 0.04, 0.001, 0.5, Domain::NotNegative),
    ("g", 0.06, 0.001, 0.5, Domain::NotNegative),
    ("lambda", 0.01, 0.0, 0.2, Domain::NotNegative),
    ("gammaB", 200.0, 1.0, 600.0, Domain::Positive),
    ("gammaM", 2.0, 1.0, 30.0, Domain::Positive),
    ("muM", 1.5, 1.0, 10.0, Domain::Positive),
    ("q", 0.5, 0.0, 1.0, Domain::Share),
    ("r", 0.5, 0.0, 1.0, Domain::Share),
];

pub const PARAMETER_COUNT: usize = TABLE.len();

pub fn parameters() -> Parameters {
    Parameters {
        names: TABLE.map(|row| row.0.into()).into(),
        defaults: TABLE.map(|row| row.1).into(),
        lower: TABLE.map(|row| row.2).into(),
        upper: TABLE.map(|row| row.3).into(),
        log10: TABLE.map(|row| row.2 > 0.0).into(),
    }
}

/// Refuses values that have no meaning. Values outside the default bounds are fine.
pub fn check_value(index: usize, value: f64, name: impl Display) -> Result<()> {
    let (valid, expected) = match TABLE[index].4 {
        Domain::NotNegative => (value >= 0.0, "finite and at least 0"),
        Domain::Positive => (value > 0.0, "finite and above 0"),
        Domain::Share => ((0.0..=1.0).contains(&value), "from 0 to 1"),
    };
    if valid && value.is_finite() { Ok(()) } else { Err(Status::BadValue.expected(name, expected, exact(value))) }
}

/// One parameter set, by name.
pub struct Point {
    pub ca_on: f64,
    pub ca_off: f64,
    pub b_on: f64,
    pub b_off: f64,
    pub f: f64,
    pub g: f64,
    pub lambda: f64,
    pub gamma_b: f64,
    pub gamma_m: f64,
    pub mu_m: f64,
    pub q: f64,
    pub r: f64,
}

impl Point {
    /// `values` must have been checked.
    pub fn new(values: &[f64]) -> Self {
        let [ca_on, ca_off, b_on, b_off, f, g, lambda, gamma_b, gamma_m, mu_m, q, r] =
            std::array::from_fn(|index| values[index]);
        Self { ca_on, ca_off, b_on, b_off, f, g, lambda, gamma_b, gamma_m, mu_m, q, r }
    }
}

pub const RATE_WORDS: usize = 33;

/// The 33 distinct rates, for each ms. First come binding (for each micromolar), release from B, and
/// release from C or M. Then, for the neighbours BB, BC, CC, BM, CM and MM in turn: B1 to C1,
/// B0 to C0, C to B, C to M, and M to C.
pub struct Rates(pub [f64; RATE_WORDS]);

impl Rates {
    pub fn new(p: &Point) -> Self {
        let mut rates = [0.0; RATE_WORDS];
        rates[..3].copy_from_slice(&[p.ca_on, p.ca_off, p.lambda * p.ca_off]);
        let (a, b) = ([1.0 / p.gamma_b, 1.0, p.gamma_m], [1.0 / p.gamma_m, 1.0, p.mu_m]);
        let pairs = (0..3).flat_map(|high| (0..=high).map(move |low| (low, high)));
        for (five, (low, high)) in rates[3..].chunks_mut(5).zip(pairs) {
            let (opening, binding) = (a[low] * a[high], b[low] * b[high]);
            let (opening_q, binding_r) = (opening.powf(p.q), binding.powf(p.r));
            let open = p.b_on * opening_q;
            five.copy_from_slice(&[
                open,
                p.lambda * open,
                p.b_off * opening_q / opening,
                p.f * binding_r,
                p.g * binding_r / binding,
            ]);
        }
        Self(rates)
    }

    /// Those that do under a calcium level of 1 what these do under `calcium`.
    pub fn with_calcium(&self, calcium: f64) -> Self {
        let mut rates = self.0;
        rates[0] *= calcium;
        Self(rates)
    }

    /// The five rates of a unit whose neighbours have these positions.
    pub fn between(&self, left: usize, right: usize) -> [f64; 5] {
        std::array::from_fn(|step| self.0[Self::first_between(left, right) + step])
    }

    /// Where those five start.
    pub fn first_between(left: usize, right: usize) -> usize {
        let high = left.max(right);
        3 + 5 * (high * (high + 1) / 2 + left.min(right))
    }

    /// The greatest rate at which a unit leaves its state, at this calcium level. Infinite on overflow.
    pub fn fastest_exit(&self, calcium: f64) -> f64 {
        if self.0.iter().any(|rate| !rate.is_finite()) {
            return f64::INFINITY;
        }
        let (binding, from_b, from_c) = (self.0[0] * calcium, self.0[1], self.0[2]);
        let either = binding.max(from_c);
        let exits = self.0[3..]
            .chunks(5)
            .flat_map(|five| [five[0] + from_b, five[1] + binding, five[2] + five[3] + either, five[4] + either]);
        exits.fold(0.0, f64::max)
    }
}
