//! Finds the ends of an interval on the model itself, where the linear approximation may not hold.
//!
//! A quantity is held further and further from its best value while the rest is fitted, until the mean square has risen
//! by the critical amount (Venzon and Moolgavkar, Applied Statistics 37, 1988). The root of that rise is nearly linear
//! in the distance, which gives each next try.

use nalgebra::{DMatrix, DVector};

use super::estimate::Estimate;
use super::linear::Spread;
use crate::error::Result;
use crate::fit::problem::{Layout, Problem, Source};
use crate::fit::search::budget::whole_warps;
use crate::fit::search::converge::converge;
use crate::fit::search::slope::{Slope, scaled_residuals};
use crate::fit::search::{Context, Descent};

/// An end is found once the root of the rise is within this share of its goal: without noise, and with it.
const TOLERANCES: [f64; 2] = [0.04, 0.15];
const MOST_TRIES: [u32; 2] = [12, 5];
/// Under noise, a point's own noise is to be this share of the critical rise. It is of no use beyond the second.
const NOISE_SHARES: [f64; 2] = [0.01, 0.1];
/// In units: the longest first try, the most that another coordinate is carried along, and a correction's length.
const FIRST_TRY: f64 = 0.4;
const CARRIED: f64 = 0.5;
const CORRECTION: f64 = 0.1;
/// A height below this is no rise.
const LEVEL: f64 = 0.01;
/// A ratio is followed up to this logarithm from its best value.
const FURTHEST_RATIO: f64 = 25.0;

/// Its position is a coordinate, or the logarithm of a ratio's size.
#[derive(Clone, Copy)]
pub enum Quantity {
    Value(usize),
    /// Of the second slot over the first.
    Ratio([usize; 2]),
}

impl Quantity {
    pub fn position(self, problem: &Problem, values: &[f64]) -> f64 {
        match self {
            Self::Value(slot) => problem.slots[slot].extent.coordinate(values[slot]),
            Self::Ratio([first, second]) => (values[second] / values[first]).abs().ln(),
        }
    }

    /// Of the position, by units.
    pub fn gradient(self, descent: &Descent) -> DVector<f64> {
        let mut gradient = DVector::zeros(descent.dimensions());
        let terms = match self {
            Self::Value(slot) => vec![(slot, 1.0)],
            Self::Ratio([first, second]) => vec![(first, -1.0), (second, 1.0)],
        };
        for (at, sign) in terms.into_iter().filter_map(|(slot, sign)| Some((descent.layout.coordinate_of(slot)?, sign)))
        {
            let is_relative = matches!(self, Self::Ratio(_)) && !descent.layout.extents[at].is_logarithm;
            gradient[at] += sign * descent.units[at] / if is_relative { descent.centre[at] } else { 1.0 };
        }
        gradient
    }

    /// How far the bounds let the position go from these values: down, and up.
    pub fn room(self, problem: &Problem, values: &[f64]) -> [f64; 2] {
        let at = self.position(problem, values);
        match self {
            Self::Value(slot) => [at - problem.slots[slot].extent.low, problem.slots[slot].extent.high - at],
            Self::Ratio([first, _]) => {
                let axis = problem.slots[first].axis;
                let widest =
                    if axis.lower * axis.upper > 0.0 { (axis.upper / axis.lower).ln().abs() } else { f64::INFINITY };
                [at + widest, widest - at].map(|room| room.min(FURTHEST_RATIO))
            }
        }
        .map(|room| room.clamp(0.0, f64::MAX))
    }

    /// The estimate's layout with this quantity held.
    pub fn held(self, problem: &Problem, estimate: &Estimate, position: f64) -> Layout {
        let (layout, values) = (&estimate.descent.layout, &estimate.measured.x);
        match self {
            Self::Value(slot) => {
                layout.with(slot, Source::Fixed(problem.slots[slot].extent.value(&problem.slots[slot].axis, position)))
            }
            Self::Ratio([first, second]) => {
                let ratio = position.exp().copysign(values[second] / values[first]);
                layout.with(second, Source::Multiple(layout.coordinate_of(first).expect("a free slot"), ratio))
            }
        }
    }
}

pub struct End {
    /// From the best position.
    pub distance: f64,
    /// Whether the bound came before the rise did.
    pub is_open: bool,
    /// A parameter set that fits clearly better than the estimate.
    pub better: Option<Vec<f64>>,
}

pub struct Walk<'a> {
    pub context: &'a Context,
    pub estimate: &'a Estimate,
    pub quantity: Quantity,
    pub spread: &'a Spread,
    /// Of the budget, for one end.
    pub allowance: f64,
}

/// A try: how far it lies, the root of its rise over the critical one, and the estimate's coordinates there.
#[derive(Clone)]
struct Try {
    distance: f64,
    height: f64,
    coordinates: Vec<f64>,
}

impl Try {
    /// Whether the loss has not risen at all so far out, as before a step.
    fn is_level(&self) -> bool {
        self.distance > 0.0 && self.height < LEVEL
    }
}

impl Walk<'_> {
    /// The estimate's Jacobian, by the units of a descent that has one quantity held.
    fn slopes_for(&self, held: &Descent) -> DMatrix<f64> {
        let whole = &self.estimate.descent;
        let mut map = DMatrix::zeros(whole.dimensions(), held.dimensions());
        for (slot, source) in held.layout.sources.iter().enumerate() {
            let (at, factor) = match *source {
                Source::Fixed(_) => continue,
                Source::Coordinate(at) => (at, 1.0),
                Source::Multiple(at, factor) => (at, if held.layout.extents[at].is_logarithm { 1.0 } else { factor }),
            };
            let own = whole.layout.coordinate_of(slot).expect("a free slot");
            map[(own, at)] = factor * held.units[at] / whole.units[own];
        }
        &self.estimate.jacobian.slopes * map
    }

    /// Measures the centre and moves it by one step along the estimate's Jacobian. Gives the mean square before the
    /// step, and that which the step promises.
    async fn correct(&self, held: &mut Descent, repetitions: u64) -> Result<[f64; 2]> {
        let point = held.point_at(&self.context.problem, &held.centre);
        let Some(trial) = self.context.evaluator.evaluate(&[point], 1, repetitions).await?.remove(0) else {
            return Ok([f64::INFINITY; 2]);
        };
        let (residuals, limits) = (scaled_residuals(&trial), held.limits(&held.centre));
        let slope = Slope::new(self.slopes_for(held), &residuals, &limits);
        let step = slope.step(&residuals, CORRECTION, &limits);
        held.centre = held.moved(&held.centre, &step);
        held.stay();
        Ok([trial.loss.squares, trial.loss.squares + slope.squares_after(&residuals, &step) - residuals.norm_squared()])
    }

    /// `None` where the allowance cannot measure a point precisely enough.
    fn repetitions(&self) -> Option<u64> {
        let (descent, tries) = (&self.estimate.descent, 2.0 * f64::from(MOST_TRIES[1]) / 2.0);
        let [wanted, least] = NOISE_SHARES.map(|share| descent.variance / (share * self.spread.rise));
        let affordable = self.allowance / (tries * descent.price);
        if self.context.is_deterministic() {
            Some(1)
        } else {
            (affordable >= least.max(8.0)).then(|| whole_warps(wanted.max(32.0).min(affordable)))
        }
    }

    /// The least mean square with the quantity at this position, starting from `start` or else from `fallback`.
    async fn fit(&self, position: f64, starts: [&[f64]; 2], repetitions: u64) -> Result<(f64, Descent)> {
        let (problem, whole) = (&self.context.problem, &self.estimate.descent);
        let layout = self.quantity.held(problem, self.estimate, position);
        let [mut held, fallback] =
            starts.map(|start| whole.offshoot(layout.clone(), &whole.layout.values(problem, start)));
        let (uncorrected, [before, promised]) = (held.clone(), self.correct(&mut held, repetitions).await?);
        let rise = promised - self.estimate.least_squares();
        let is_linear = before - promised < 0.05 * self.spread.rise.max(rise);
        if !self.context.is_deterministic() {
            let squares = if is_linear || before.is_infinite() {
                promised
            } else {
                self.correct(&mut held, repetitions).await?[1]
            };
            return Ok((squares, held));
        } else if held.dimensions() == 0
            || (is_linear && ((rise / self.spread.rise).sqrt() - 1.0).abs() < TOLERANCES[0])
        {
            return Ok((promised, held));
        }
        let mut descents =
            if before.is_finite() && starts[0] == starts[1] { vec![uncorrected] } else { vec![uncorrected, fallback] };
        converge(self.context, &mut descents, self.allowance, 0).await?;
        let best = descents.into_iter().min_by(|a, b| a.loss.squares.total_cmp(&b.loss.squares)).expect("a descent");
        Ok((best.loss.squares, best))
    }

    /// `known` is a distance on this side at which the rise has been measured, and that rise. `None` if the allowance
    /// is too small.
    pub async fn end(&self, sign: f64, known: Option<[f64; 2]>) -> Result<Option<End>> {
        let (problem, whole, values) = (&self.context.problem, &self.estimate.descent, &self.estimate.measured.x);
        let Some(repetitions) = self.repetitions() else { return Ok(None) };
        let (best, room) =
            (self.quantity.position(problem, values), self.quantity.room(problem, values)[usize::from(sign > 0.0)]);
        let noisy = usize::from(!self.context.is_deterministic());
        let (mut inside, mut path) =
            (Try { distance: 0.0, height: 0.0, coordinates: whole.centre.clone() }, sign * &self.spread.path);
        let height_of = |rise: f64| (rise / self.spread.rise).max(0.0).sqrt();
        let mut outside = None;
        match known.map(|[distance, rise]| [distance, height_of(rise)]) {
            Some([distance, height]) if height > 1.0 => outside = Some([distance, height]),
            Some([distance, height]) => (inside.distance, inside.height) = (distance.min(room), height),
            None => {}
        }
        let (mut better, mut carried_from) = (None, 0.0);
        let mut distance =
            self.spread.data_reach.min(FIRST_TRY * self.quantity.gradient(whole).norm()).max(1.2 * inside.distance);
        for attempt in 0..MOST_TRIES[noisy] {
            distance = outside
                .map_or(distance, |[far, _]: [f64; 2]| distance.min(0.1 * inside.distance + 0.9 * far))
                .min(room);
            let carried = &path * (distance - carried_from);
            let start = whole.moved(&inside.coordinates, &(&carried * (CARRIED / carried.amax()).min(1.0)));
            let (squares, held) = self.fit(best + sign * distance, [&start, &inside.coordinates], repetitions).await?;
            let (rise, found) = (squares - self.estimate.least_squares(), held.values(problem));
            if rise < -0.1 * self.spread.rise && noisy == 0 {
                better = Some(found.clone());
            }
            let height = height_of(rise);
            if height <= 1.0 && distance >= room {
                return Ok(Some(End { distance, is_open: true, better }));
            } else if better.is_some() || (height - 1.0).abs() < TOLERANCES[noisy] {
                let is_close = (distance / self.spread.data_reach - 1.0).abs() < 1e-9 && noisy == 1;
                return Ok(Some(End {
                    distance: if is_close { distance } else { (distance / height.max(0.5)).min(room) },
                    is_open: false,
                    better,
                }));
            } else if height > 1.0 {
                outside = Some([distance, height]);
            } else {
                let coordinates = whole.layout.coordinates(&found);
                path = whole.step_between(&inside.coordinates, &coordinates) / (distance - carried_from);
                (inside, carried_from) = (Try { distance, height, coordinates }, distance);
            }
            distance = match outside {
                Some(far) => between(&inside, far),
                None if attempt + 2 == MOST_TRIES[noisy] => room,
                // A profile that flattens needs ever longer steps.
                None => distance * (1.0 / height).powi(1 + attempt as i32).min(2f64.powi(1 + attempt as i32)),
            };
        }
        Ok(Some(End {
            distance: outside.map_or(room, |far| if inside.is_level() { far[0] } else { between(&inside, far) }),
            is_open: outside.is_none(),
            better,
        }))
    }
}

/// Where the height passes 1, kept away from both tries. Across decades it is judged on a logarithmic scale.
fn between(inside: &Try, [distance, height]: [f64; 2]) -> f64 {
    let share = if height.is_finite() && !inside.is_level() {
        ((1.0 - inside.height) / (height - inside.height)).clamp(0.1, 0.9)
    } else {
        0.5
    };
    match inside.distance > 0.0 && distance > 4.0 * inside.distance {
        true => inside.distance * (distance / inside.distance).powf(share),
        false => inside.distance + (distance - inside.distance) * share,
    }
}
