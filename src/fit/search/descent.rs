//! The state of one local search for a minimum.
//!
//! Its steps are measured in units: each coordinate's own scale, which does not depend on how wide the bounds are. A
//! logarithm's unit is a few decades. A linear value's is a few times the value or, near 0, the distance over which it
//! changes the residuals by their own size.

use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};

use crate::fit::evaluate::Point;
use crate::fit::objective::{LossEstimate, Trial};
use crate::fit::problem::{Extent, Layout, Problem};

/// The most that a unit can be: for a logarithm, and as a multiple of a linear value.
const LOGARITHMIC_UNIT: f64 = 7.0;
const LINEAR_UNIT: f64 = 4.0;
/// A value far from 0, such as a date, may have a much finer scale. A unit changes the residuals by at most this many
/// times the signal, but is at least the second share of the value.
const STEEPEST: f64 = 300.0;
const FINEST: f64 = 1e-9;
/// A unit grows by at most this factor in an iteration.
const GROWTH: f64 = 4.0;
const FIRST_RADIUS: f64 = 0.15;
/// Two points are one minimum if they lie within this many units, and the way between them changes the residuals by
/// less than this share of the data's spread.
const SAME_PLACE: f64 = 0.02;
const SAME_CURVE: f64 = 0.1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Descent {
    pub layout: Layout,
    pub resample: Option<usize>,
    /// The last point that stood its test, and its loss.
    pub centre: Vec<f64>,
    pub loss: LossEstimate,
    /// The noise of one repetition there, and what that takes from the budget.
    pub variance: f64,
    pub price: f64,
    pub units: Vec<f64>,
    /// Of the trust region, in units.
    pub radius: f64,
    /// The RMS change of the residuals for one unit of each coordinate. Empty before the first Jacobian.
    pub sensitivities: Vec<f64>,
    /// Iterations in a row without a gain, and in all.
    pub idle: u32,
    pub iterations: u32,
    /// Under noise: the point that is to be tested next, and the last J'J, in units.
    pub next: Vec<f64>,
    pub curvature: Vec<f64>,
    /// Under noise: the steps that are to be tried beside `next`, the shortest first.
    #[serde(default)]
    pub steps: Vec<Vec<f64>>,
    /// Under noise: a running mean of the earlier centres. It is empty at first.
    #[serde(default)]
    pub trail: Vec<f64>,
    /// Without noise: the steps of the finite differences, their effect as a share of the residuals, and a running
    /// mean of the gains.
    pub differences: Vec<f64>,
    pub coarseness: f64,
    pub trend: f64,
}

/// The best first.
pub fn by_loss(descents: &mut [Descent]) {
    descents.sort_by(|a, b| a.loss.rank().total_cmp(&b.loss.rank()));
}

fn unit_of(extent: Extent, coordinate: f64, least: f64) -> f64 {
    let own = if extent.is_logarithm { LOGARITHMIC_UNIT } else { (LINEAR_UNIT * coordinate.abs()).max(least) };
    own.min(extent.width()).max(f64::MIN_POSITIVE)
}

impl Descent {
    pub fn new(layout: Layout, values: &[f64]) -> Self {
        let centre = layout.coordinates(values);
        let first_unit =
            |(&extent, &at): (&Extent, &f64)| unit_of(extent, at, if at == 0.0 { 1e-3 * extent.width() } else { 0.0 });
        Self {
            units: layout.extents.iter().zip(&centre).map(first_unit).collect(),
            layout,
            resample: None,
            next: centre.clone(),
            centre,
            loss: LossEstimate::UNKNOWN,
            variance: 0.0,
            price: 0.0,
            radius: FIRST_RADIUS,
            sensitivities: Vec::new(),
            idle: 0,
            iterations: 0,
            curvature: Vec::new(),
            steps: Vec::new(),
            trail: Vec::new(),
            differences: Vec::new(),
            coarseness: 0.0,
            trend: f64::INFINITY,
        }
    }

    /// A new descent nearby, which starts with what this one knows of the scales and of the noise.
    pub fn offshoot(&self, layout: Layout, values: &[f64]) -> Self {
        let mut other = Self {
            variance: self.variance,
            price: self.price,
            coarseness: self.coarseness,
            ..Self::new(layout, values)
        };
        for slot in 0..values.len() {
            if let Some((own, new)) = self.layout.coordinate_of(slot).zip(other.layout.coordinate_of(slot)) {
                let least = if self.units[own] > LINEAR_UNIT * self.centre[own].abs() {
                    self.units[own]
                } else {
                    other.units[new]
                };
                let usual = unit_of(other.layout.extents[new], other.centre[new], least);
                let is_fine = self.units[own] < unit_of(self.layout.extents[own], self.centre[own], 0.0) / GROWTH;
                other.units[new] = if is_fine { usual.min(self.units[own]) } else { usual };
            }
        }
        if other.layout == self.layout && other.units == self.units {
            other.curvature = self.curvature.clone();
        }
        other
    }

    pub fn dimensions(&self) -> usize {
        self.centre.len()
    }

    pub fn has_failed(&self) -> bool {
        !self.loss.squares.is_finite()
    }

    pub fn point_at(&self, problem: &Problem, coordinates: &[f64]) -> Point {
        Point { values: self.layout.values(problem, coordinates), resample: self.resample }
    }

    pub fn values(&self, problem: &Problem) -> Vec<f64> {
        self.layout.values(problem, &self.centre)
    }

    /// How many units lie between a point and the lower and the upper bounds.
    pub fn limits(&self, from: &[f64]) -> [Vec<f64>; 2] {
        let to = |end: fn(&Extent) -> f64| {
            let each = self.layout.extents.iter().zip(from).zip(&self.units);
            each.map(|((extent, at), unit)| ((end(extent) - at) / unit).clamp(-1e100, 1e100)).collect()
        };
        [to(|extent| extent.low), to(|extent| extent.high)]
    }

    /// The step is in units. One that reaches a bound but for rounding ends on it.
    pub fn moved(&self, from: &[f64], step: &DVector<f64>) -> Vec<f64> {
        let one = |at: usize| {
            let (Extent { low, high, .. }, length) = (self.layout.extents[at], step[at] * self.units[at]);
            let (to, slack) = (from[at] + length, 1e-12 * length.abs());
            if to <= low + slack {
                low
            } else if to >= high - slack {
                high
            } else if to.is_nan() {
                from[at]
            } else {
                to
            }
        };
        (0..from.len()).map(one).collect()
    }

    /// In units.
    pub fn step_between(&self, from: &[f64], to: &[f64]) -> DVector<f64> {
        DVector::from_fn(from.len(), |at, _| (to[at] - from[at]) / self.units[at])
    }

    /// A running mean of the steps up to this new centre, in units. Each counts `memory` times as much as the next.
    pub fn drift_to(&mut self, centre: &[f64], memory: f64) -> DVector<f64> {
        let earlier = if self.trail.is_empty() { &self.centre } else { &self.trail };
        self.trail = earlier.iter().zip(&self.centre).map(|(old, new)| new + memory * (old - new)).collect();
        self.step_between(&self.trail, centre) * (1.0 - memory)
    }

    /// What is to be tried next, under noise.
    pub fn proposals(&self) -> impl Iterator<Item = &Vec<f64>> {
        std::iter::once(&self.next).chain(&self.steps)
    }

    /// Proposes only the centre.
    pub fn stay(&mut self) {
        (self.next, self.steps) = (self.centre.clone(), Vec::new());
    }

    /// Takes `trial` as the centre's.
    pub fn accept(&mut self, centre: Vec<f64>, trial: &Trial, repetitions: u64) {
        (self.next, self.centre) = (centre.clone(), centre);
        (self.loss, self.variance, self.price) = (trial.loss, trial.loss.noise * repetitions as f64, trial.price);
    }

    /// Fits the units to a new Jacobian, which is then given in them. Near 0, a unit is to change the residuals by
    /// `effect`.
    pub fn adapt_units(&mut self, problem: &Problem, jacobian: &mut DMatrix<f64>, effect: f64) {
        let most_effect = STEEPEST * problem.signal_size().max(effect);
        for (at, mut column) in jacobian.column_iter_mut().enumerate() {
            let (extent, old) = (self.layout.extents[at], self.units[at]);
            let mut new = unit_of(extent, self.centre[at], old * (effect / column.norm()).min(GROWTH));
            if !extent.is_logarithm && most_effect > 0.0 {
                let finest = FINEST * self.centre[at].abs();
                new = new.min((old * most_effect / column.norm()).max(finest)).max(f64::MIN_POSITIVE);
            }
            column *= new / old;
            self.units[at] = new;
        }
        self.sensitivities = jacobian.column_iter().map(|column| column.norm()).collect();
    }

    /// Whether the two, of one layout, lie at the same minimum.
    pub fn is_near(&self, other: &Self, problem: &Problem) -> bool {
        let gaps = self.step_between(&self.centre, &other.centre);
        let effect: f64 = gaps.iter().zip(&self.sensitivities).map(|(gap, slope)| (gap * slope).powi(2)).sum();
        let allowed = (SAME_CURVE * SAME_CURVE * problem.flat_squares).max(self.loss.squares + self.loss.noise);
        gaps.iter().all(|gap| gap.abs() < SAME_PLACE) && effect <= allowed
    }

    /// The repetitions at which the simulation's noise adds this much to chi-square.
    pub fn repetitions_for(&self, problem: &Problem, chi_square: f64) -> f64 {
        if self.has_failed() && self.variance == 0.0 {
            return 1e12;
        }
        let squares = if self.has_failed() { 0.0 } else { self.loss.squares };
        (self.variance / (chi_square * problem.chi2_unit(squares))).clamp(32.0, 1e12)
    }
}

/// Keeps the best of each minimum, the best first, and at most so many.
pub fn keep_distinct(descents: &mut Vec<Descent>, problem: &Problem, most: usize) {
    by_loss(descents);
    let mut kept: Vec<Descent> = Vec::new();
    for descent in descents.drain(..).filter(|descent| !descent.has_failed()) {
        if kept.len() < most && !kept.iter().any(|better| better.is_near(&descent, problem)) {
            kept.push(descent);
        }
    }
    *descents = kept;
}
