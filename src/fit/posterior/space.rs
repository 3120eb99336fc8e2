//! The coordinates in which a sampler moves, and their prior.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::error::{Error, Status};
use crate::fit::evaluate::Purpose;
use crate::fit::prior::{Prior, PriorFamily};
use crate::fit::problem::{Problem, Slot};
use crate::fit::search::Context;

/// A logarithm goes down to this far below that of the upper bound, if the lower one is smaller. That is 30 decades.
const DEEPEST: f64 = 69.0;

pub type Random = Xoshiro256PlusPlus;

/// A generator that has not been used before. The counters, which a checkpoint keeps, say which it is.
pub fn fresh_random(context: &Context) -> Random {
    let evaluator = &context.evaluator;
    Random::seed_from_u64(evaluator.seed_for(Purpose::Posterior, evaluator.fresh_seeds(1, 1)[0]))
}

pub fn prior_fails() -> Error {
    Status::BadValue.error(
        "Hardly any parameter set from the prior simulates. Simulate one to see why it fails, and check the bounds.",
    )
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scale {
    Linear,
    Logarithm,
    Logit,
}

/// A value with its prior, which is cut off at the bounds.
#[derive(Clone, Copy, Debug)]
pub struct Coordinate {
    pub prior: Prior,
    pub bounds: [f64; 2],
    scale: Scale,
    /// The bounds as coordinates, and the prior's mass between them.
    pub ends: [f64; 2],
    mass: f64,
    /// Where the density is the same throughout, its logarithm.
    ln_flat_density: Option<f64>,
}

impl Coordinate {
    fn new(prior: Prior, bounds: [f64; 2], is_logarithm: bool) -> Self {
        let scale = match prior.family {
            PriorFamily::Beta => Scale::Logit,
            PriorFamily::Gamma | PriorFamily::Lognormal | PriorFamily::Loguniform => Scale::Logarithm,
            _ if is_logarithm => Scale::Logarithm,
            _ => Scale::Linear,
        };
        let mass = prior.mass_between(bounds);
        let is_flat = prior.family == PriorFamily::Loguniform || (prior.is_flat() && scale == Scale::Linear);
        let unplaced = Self { prior, bounds, scale, ends: bounds, mass, ln_flat_density: is_flat.then(|| -mass.ln()) };
        Self { ends: bounds.map(|end| unplaced.of(end)), ..unplaced }
    }

    pub fn flat(bounds: [f64; 2], is_logarithm: bool) -> Self {
        let family = if is_logarithm { PriorFamily::Loguniform } else { PriorFamily::Uniform };
        Self::new(Prior::flat(family), bounds, is_logarithm)
    }

    pub fn of_slot(Slot { axis, prior, .. }: &Slot) -> Self {
        match prior.family {
            PriorFamily::None => Self::flat([axis.lower, axis.upper], axis.log10),
            _ => Self::new(*prior, [axis.lower, axis.upper], axis.log10),
        }
    }

    /// Whether it is linear, but could be a logarithm.
    pub fn allows_logarithm(&self) -> bool {
        self.scale == Scale::Linear && self.bounds[0] >= 0.0
    }

    /// The same value with the same prior, as a logarithm.
    fn as_logarithm(&self) -> Self {
        let [low, high] = self.bounds.map(f64::ln);
        Self { ends: [low.max(high - DEEPEST), high], ..Self::new(self.prior, self.bounds, true) }
    }

    pub fn of(&self, value: f64) -> f64 {
        match self.scale {
            Scale::Linear => value,
            Scale::Logarithm => value.ln(),
            Scale::Logit => (value / (1.0 - value)).ln(),
        }
    }

    pub fn value(&self, at: f64) -> f64 {
        let value = match self.scale {
            Scale::Linear => at,
            Scale::Logarithm => at.exp(),
            Scale::Logit => 1.0 / (1.0 + (-at).exp()),
        };
        value.clamp(self.bounds[0], self.bounds[1])
    }

    fn ln_density(&self, at: f64) -> f64 {
        if !(self.ends[0]..=self.ends[1]).contains(&at) {
            return f64::NEG_INFINITY;
        }
        self.ln_flat_density.unwrap_or_else(|| {
            let value = self.value(at);
            let stretch = match self.scale {
                Scale::Linear => 1.0,
                Scale::Logarithm => value,
                Scale::Logit => value * (1.0 - value),
            };
            self.prior.ln_density(value) + (stretch / self.mass).ln()
        })
    }

    /// A place near this one, and the slope and the curvature of `ln_density` there, over about this width.
    pub fn parabola(&self, near: f64, width: f64) -> [f64; 3] {
        let step = width.min((self.ends[1] - self.ends[0]) / 4.0) / 2.0;
        let place = near.clamp(self.ends[0] + 1.5 * step, self.ends[1] - 1.5 * step);
        let [before, here, after] = [-step, 0.0, step].map(|shift| self.ln_density(place + shift));
        [place, (after - before) / (2.0 * step), (after - 2.0 * here + before) / (step * step)]
    }

    /// Of the prior.
    pub fn share_below(&self, value: f64) -> f64 {
        let value = value.clamp(self.bounds[0], self.bounds[1]);
        (self.prior.mass_between([self.bounds[0], value]) / self.mass).clamp(0.0, 1.0)
    }

    /// The coordinate with this share of the prior below it.
    pub fn quantile(&self, share: f64) -> f64 {
        let [mut low, mut high] = self.ends;
        if self.ln_flat_density.is_some() {
            return low + share * (high - low);
        }
        for _ in 0..60 {
            let middle = low.midpoint(high);
            *(if self.share_below(self.value(middle)) < share { &mut low } else { &mut high }) = middle;
        }
        high
    }

    /// Values that stand for the prior, each with an equal share of it.
    pub fn even_values(&self) -> Vec<f64> {
        const COUNT: u32 = 2000;
        (0..COUNT).map(|at| self.value(self.quantile((f64::from(at) + 0.5) / f64::from(COUNT)))).collect()
    }
}

/// The free parameters come first. What describes the recording and its noise follows.
#[derive(Clone, Debug)]
pub struct Space {
    pub coordinates: Vec<Coordinate>,
    /// For each free parameter.
    pub slots: Vec<usize>,
    /// For each slot, its value if it is fixed.
    fixed: Vec<f64>,
    /// The coordinates that `take_logarithms` has changed.
    logarithms: Vec<usize>,
}

impl Space {
    pub fn new(problem: &Problem) -> Self {
        let slots = Vec::from_iter((0..problem.slots.len()).filter(|&slot| !problem.slots[slot].axis.is_fixed()));
        Self {
            coordinates: slots.iter().map(|&slot| Coordinate::of_slot(&problem.slots[slot])).collect(),
            slots,
            fixed: problem.slots.iter().map(|slot| slot.axis.lower).collect(),
            logarithms: Vec::new(),
        }
    }

    pub fn take_logarithms(&mut self, coordinates: &[usize]) {
        coordinates.iter().for_each(|&at| self.coordinates[at] = self.coordinates[at].as_logarithm());
        self.logarithms.extend(coordinates);
    }

    /// Gives its place.
    pub fn add(&mut self, coordinate: Coordinate) -> usize {
        self.coordinates.push(coordinate);
        self.coordinates.len() - 1
    }

    pub fn value(&self, point: &[f64], coordinate: usize) -> f64 {
        self.coordinates[coordinate].value(point[coordinate])
    }

    /// One for each slot.
    pub fn values(&self, point: &[f64]) -> Vec<f64> {
        let mut values = self.fixed.clone();
        self.slots.iter().enumerate().for_each(|(at, &slot)| values[slot] = self.value(point, at));
        values
    }

    /// The point with the parameters of these values, and the rest of another.
    pub fn with_values(&self, point: &[f64], values: &[f64]) -> Vec<f64> {
        let own = self
            .slots
            .iter()
            .zip(&self.coordinates)
            .map(|(&slot, coordinate)| coordinate.of(values[slot]).max(coordinate.ends[0]));
        own.chain(point[self.slots.len()..].iter().copied()).collect()
    }

    pub fn ln_prior(&self, point: &[f64]) -> f64 {
        self.coordinates.iter().zip(point).map(|(coordinate, &at)| coordinate.ln_density(at)).sum()
    }

    /// What `take_logarithms` adds to a point's log density.
    pub fn ln_stretch(&self, point: &[f64]) -> f64 {
        self.logarithms.iter().map(|&at| point[at]).sum()
    }

    pub fn draw(&self, random: &mut Random) -> Vec<f64> {
        self.coordinates.iter().map(|coordinate| coordinate.quantile(random.random())).collect()
    }

    /// A draw that reaches further down the coordinates that have become logarithms: one in ten into the prior's lowest
    /// thousandth.
    pub fn draw_deeply(&self, random: &mut Random) -> Vec<f64> {
        let mut point = self.draw(random);
        self.logarithms
            .iter()
            .for_each(|&at| point[at] = self.coordinates[at].quantile(random.random::<f64>().powi(3)));
        point
    }

    /// Reflects a point at the bounds.
    pub fn fold(&self, point: &mut [f64]) {
        for (at, Coordinate { ends: [low, high], .. }) in point.iter_mut().zip(&self.coordinates) {
            *at = (*at + 2.0 * ((low - *at).max(0.0) - (*at - high).max(0.0))).clamp(*low, *high);
        }
    }
}
