//! Maps the coordinates in which methods work to the user's parameters.
//!
//! A coordinate is a parameter, or its logarithm, over a power of two near the width of its starting range. So all
//! coordinates are of one size, no width overflows, and a linear parameter keeps every digit.

use crate::error::{Result, Status, check_count, exact};
use crate::interrupt::check_interrupt;

pub const MAX_PARAMETERS: u64 = 100_000;
/// No coordinate goes further, so that their squares stay finite.
const FARTHEST: f64 = 1e100;
/// Of a logarithmic parameter without an upper bound.
const STARTING_DECADES: f64 = 6.0;

/// Where a search starts on one axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StartRange {
    /// Between finite bounds. Otherwise a range this wide, from the one bound or around 0.
    Span(f64),
    /// As much of this range as lies within the bounds. With equal ends, every starting point has that value.
    Between([f64; 2]),
}

impl StartRange {
    pub(super) fn around(centre: f64, reach: f64) -> Self {
        Self::Between([(centre - reach).max(f64::MIN), (centre + reach).min(f64::MAX)])
    }

    pub(super) fn numbers(self) -> [f64; 2] {
        match self {
            Self::Span(span) => [span, f64::NEG_INFINITY],
            Self::Between(ends) => ends,
        }
    }

    fn check(self, name: impl Fn() -> String) -> Result<()> {
        match self {
            Self::Span(span) if !(span > 0.0 && span.is_finite()) => Err(Status::BadValue.expected(
                format!("The initial span of {}", name()),
                "finite and above 0",
                exact(span),
            )),
            Self::Between([from, to]) if !(from <= to && from.is_finite() && to.is_finite()) => {
                let got = format!("{} to {}", exact(from), exact(to));
                Err(Status::BadValue.expected(format!("The initial range of {}", name()), "finite and in order", got))
            }
            _ => Ok(()),
        }
    }
}

/// One parameter's range. Equal bounds fix it, and infinite ones leave it open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    pub lower: f64,
    pub upper: f64,
    pub log10: bool,
    pub integer: bool,
    pub start: StartRange,
}

impl Axis {
    pub const DEFAULT_SPAN: f64 = 20.0;

    pub fn new(lower: f64, upper: f64) -> Self {
        Self { lower, upper, log10: false, integer: false, start: StartRange::Span(Self::DEFAULT_SPAN) }
    }

    pub fn is_fixed(&self) -> bool {
        self.lower == self.upper
    }

    pub fn is_bounded(&self) -> bool {
        self.lower.is_finite() && self.upper.is_finite()
    }

    /// The value a `share` of the way from the lower bound to the upper, both finite. Always within them.
    pub fn at(&self, share: f64) -> f64 {
        // A blend, since the width itself may overflow.
        let blend = self.warp(self.lower) * (1.0 - share) + self.warp(self.upper) * share;
        match share {
            ..=0.0 => self.lower,
            1.0.. => self.upper,
            _ => self.hold(if self.log10 { blend.exp() } else { blend }),
        }
    }

    /// How far `value` lies from the lower bound to the upper, for a bounded axis that is not fixed.
    pub fn share_of(&self, value: f64) -> f64 {
        let scaled = |value: f64| if self.log10 { value.ln() } else { value / 2.0 };
        (scaled(value) - scaled(self.lower)) / (scaled(self.upper) - scaled(self.lower))
    }

    /// The nearest finite value within the bounds.
    pub(super) fn hold(&self, value: f64) -> f64 {
        value.max(self.lower.max(f64::MIN)).min(self.upper.min(f64::MAX))
    }

    fn warp(&self, value: f64) -> f64 {
        if self.log10 { value.ln() } else { value }
    }

    /// A whole number owns the values that round to it, at the ends too.
    fn warped_range(&self, [from, to]: [f64; 2]) -> [f64; 2] {
        let margin = if self.integer { 0.5 } else { 0.0 };
        [self.warp(self.hold(from) - margin), self.warp(self.hold(to) + margin)]
    }

    fn start_range(&self) -> [f64; 2] {
        let span = match self.start {
            StartRange::Between([from, to]) if self.hold(from) < self.hold(to) => return [from, to],
            StartRange::Between([from, to]) if from < to => to - from,
            // Steps away from the one value still need a size.
            StartRange::Between([value, _]) if !self.is_bounded() && !self.log10 => {
                let reach = Self::DEFAULT_SPAN.max(self.hold(value).abs()) / 2.0;
                return StartRange::around(self.hold(value), reach).numbers();
            }
            StartRange::Between(_) => Self::DEFAULT_SPAN,
            StartRange::Span(span) => span,
        };
        // Beside a huge bound, the span alone would be lost in rounding. A millionth of the bound keeps ten digits.
        let beside = |bound: f64| span.max(bound.abs() * 1e-6);
        match (self.lower.is_finite(), self.upper.is_finite()) {
            (true, true) => [self.lower, self.upper],
            (true, false) if self.log10 => [self.lower, self.lower * 10f64.powf(STARTING_DECADES)],
            (true, false) => [self.lower, self.lower + beside(self.lower)],
            (false, true) => [self.upper - beside(self.upper), self.upper],
            (false, false) => [-span / 2.0, span / 2.0],
        }
    }

    fn checked(self, name: impl Fn() -> String) -> Result<Self> {
        self.start.check(&name)?;
        let refuse = |status: Status, expected: &str| {
            let got = format!("Lower {} and Upper {}", exact(self.lower), exact(self.upper));
            Err(status.expected(format!("The bounds of {}", name()), expected, got))
        };
        let whole = Self { lower: self.lower.ceil() + 0.0, upper: self.upper.floor(), ..self };
        if self.lower.is_nan() || self.upper.is_nan() {
            refuse(Status::BadValue, "numbers")
        } else if self.lower > self.upper {
            refuse(Status::CrossedBounds, "in order")
        } else if self.lower == f64::INFINITY || self.upper == f64::NEG_INFINITY {
            refuse(Status::CrossedBounds, "around a finite number")
        } else if self.integer && whole.lower > whole.upper {
            refuse(Status::CrossedBounds, "around a whole number")
        } else if self.log10 && self.lower <= 0.0 && !self.is_fixed() {
            refuse(Status::BadValue, "above 0 on a logarithmic scale")
        } else {
            Ok(if self.integer { whole } else { self })
        }
    }
}

/// The vectors have an entry for each coordinate.
#[derive(Clone, Debug, Default)]
pub struct SearchSpace {
    axes: Vec<Axis>,
    /// The axis of each coordinate. With all axes fixed there is still one coordinate, which changes nothing.
    owners: Vec<usize>,
    scales: Vec<f64>,
    pub(super) low: Vec<f64>,
    pub(super) high: Vec<f64>,
    /// The starting range is from `start` to `start + span`.
    pub(super) start: Vec<f64>,
    pub(super) span: Vec<f64>,
    /// The one value that all starting points have, if they do.
    pub(super) pinned: Vec<Option<f64>>,
    /// Each parameter is its coordinate times its scale, and nothing more.
    is_plain: bool,
}

impl SearchSpace {
    /// `name` gives each axis's name for messages.
    pub fn new(axes: &[Axis], name: impl Fn(usize) -> String) -> Result<Self> {
        check_count(Status::WrongCount, "The number of parameters", axes.len() as u64, 1..=MAX_PARAMETERS)?;
        let axes = (0..).zip(axes).map(|(index, axis)| axis.checked(|| name(index))).collect::<Result<Vec<_>>>()?;
        let mut space = Self { is_plain: true, ..Self::default() };
        for (index, axis) in axes.iter().enumerate().filter(|(_, axis)| !axis.is_fixed()) {
            space.add_coordinate(index, axis);
        }
        if space.owners.is_empty() {
            space.add_coordinate(0, &Axis::new(0.0, 1.0));
        }
        space.is_plain &= axes.iter().all(|axis| !(axis.is_fixed() || axis.log10 || axis.integer));
        Ok(Self { axes, ..space })
    }

    fn add_coordinate(&mut self, owner: usize, axis: &Axis) {
        let [from, to] = axis.warped_range(axis.start_range());
        let scale = 2f64.powi((to - from).max(f64::EPSILON * from.abs()).log2().ceil().clamp(-1022.0, 1023.0) as i32);
        let scaled = |end: f64| (end / scale).clamp(-FARTHEST, FARTHEST);
        let [low, high] = axis.warped_range([axis.lower, axis.upper]);
        let keeps_its_bound = |end: f64| axis.hold(scaled(end) * scale) == scaled(end) * scale;
        self.is_plain &= keeps_its_bound(low) && keeps_its_bound(high);
        self.owners.push(owner);
        self.scales.push(scale);
        self.low.push(scaled(low));
        self.high.push(scaled(high).max(scaled(low)));
        self.start.push(scaled(from));
        self.pinned.push(match axis.start {
            StartRange::Between([from, to]) if from == to => Some(scaled(axis.warp(axis.hold(from)))),
            _ => None,
        });
        self.span.push((scaled(to) - scaled(from)).max(f64::MIN_POSITIVE));
    }

    pub fn axes(&self) -> &[Axis] {
        &self.axes
    }

    /// The number of axes that are not fixed.
    pub fn free_parameters(&self) -> usize {
        self.axes.iter().filter(|axis| !axis.is_fixed()).count()
    }

    /// The number of coordinates, which is at least 1.
    pub fn dimensions(&self) -> usize {
        self.owners.len()
    }

    pub(super) fn axis_of(&self, coordinate: usize) -> &Axis {
        &self.axes[self.owners[coordinate]]
    }

    /// The change of a coordinate that changes its parameter by 1, or by a factor of e on a logarithmic scale.
    pub(super) fn unit(&self, coordinate: usize) -> f64 {
        1.0 / self.scales[coordinate]
    }

    /// The size against which a change of a coordinate is small or large, at this value. Near zero it is a tenth of
    /// the span, as a typical value, but at most the unit, so that huge bounds do not raise it.
    pub(super) fn size_at(&self, coordinate: usize, at: f64) -> f64 {
        at.abs().max((0.1 * self.span[coordinate]).min(self.unit(coordinate)))
    }

    /// The change of a coordinate that reaches the next whole number from `at`; 0 unless it is an integer.
    pub(super) fn integer_step(&self, coordinate: usize, at: f64) -> f64 {
        match self.axis_of(coordinate) {
            Axis { integer: false, .. } => 0.0,
            Axis { log10: false, .. } => self.unit(coordinate),
            _ => self.value_at(coordinate, at).recip().ln_1p() * self.unit(coordinate),
        }
    }

    /// How much each parameter changes for a change of 1 in its coordinate, near `point`.
    pub(super) fn stretches(&self, point: &[f64]) -> Vec<f64> {
        let mut stretches = vec![0.0; self.axes.len()];
        for (&owner, scale) in self.owners.iter().zip(&self.scales).filter(|(owner, _)| !self.axes[**owner].is_fixed())
        {
            stretches[owner] = if self.axes[owner].log10 { scale * point[owner] } else { *scale };
        }
        stretches
    }

    /// Brings points, end to end, within the bounds. A NaN goes to the lower one.
    pub fn confine(&self, coordinates: &mut [f64]) {
        for point in coordinates.chunks_exact_mut(self.dimensions()) {
            check_interrupt(point.len());
            for (value, (&low, &high)) in point.iter_mut().zip(self.low.iter().zip(&self.high)) {
                *value = held_within(*value, low, high);
            }
        }
    }

    fn value_at(&self, coordinate: usize, at: f64) -> f64 {
        let (axis, warped) = (self.axis_of(coordinate), at * self.scales[coordinate]);
        let value = match axis.log10 {
            true if at <= self.low[coordinate] => axis.lower,
            true if at >= self.high[coordinate] => axis.upper,
            true => warped.exp(),
            false => warped,
        };
        axis.hold(if axis.integer { value.round() + 0.0 } else { value })
    }

    /// Appends all parameters of each point. `coordinates` must be confined.
    pub fn decode_onto(&self, coordinates: &[f64], points: &mut Vec<f64>) {
        for own in coordinates.chunks_exact(self.dimensions()) {
            check_interrupt(own.len());
            if self.is_plain {
                points.extend(own.iter().zip(&self.scales).map(|(value, scale)| value * scale));
                continue;
            }
            let first = points.len();
            points.extend(self.axes.iter().map(|axis| axis.lower));
            for (coordinate, (&owner, &at)) in self.owners.iter().zip(own).enumerate() {
                points[first + owner] = self.value_at(coordinate, at);
            }
        }
    }

    pub fn decode(&self, coordinates: &[f64]) -> Vec<f64> {
        let mut points = Vec::new();
        self.decode_onto(coordinates, &mut points);
        points
    }

    /// The coordinates of points that are first brought within the bounds.
    pub fn encode(&self, points: &[f64]) -> Vec<f64> {
        let encode_one = |point: &[f64]| -> Vec<f64> {
            let warped = |owner: usize| self.axes[owner].warp(self.axes[owner].hold(point[owner]));
            self.owners.iter().zip(&self.scales).map(|(&owner, scale)| warped(owner) / scale).collect()
        };
        let mut coordinates: Vec<f64> = points.chunks_exact(self.axes.len()).flat_map(encode_one).collect();
        self.confine(&mut coordinates);
        coordinates
    }
}

/// A NaN gives `low`. Unlike `f64::max` and `min`, each comparison is one instruction.
#[inline(always)]
pub(super) fn held_within(value: f64, low: f64, high: f64) -> f64 {
    let raised = if value > low { value } else { low };
    if raised < high { raised } else { high }
}
