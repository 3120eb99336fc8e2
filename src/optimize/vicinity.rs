//! The surroundings of the initial points, where they are far smaller than the starting range. Every other run
//! starts there, in coordinates of that size.

use serde::{Deserialize, Serialize};

use super::{Axis, SearchSpace, StartRange};

/// A range is narrowed only if it is this many times as wide: between bounds, and otherwise.
const NARROWING: [f64; 2] = [1000.0, 10.0];
/// A value that is smaller says nothing of its parameter's size.
const LEAST_SIZE: f64 = 1e-60;
/// In half widths from the centre: where a point has left the vicinity.
const EDGE: f64 = 4.0;

/// For each parameter that is narrowed, a centre and a half width.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Vicinity(Vec<Option<[f64; 2]>>);

impl Vicinity {
    /// Around the first of `points`. Its width is each axis's own span, or else follows the size of the points.
    pub fn of(points: &[f64], axes: &[Axis], has_own_spans: bool) -> Self {
        let around = |(index, axis): (usize, &Axis)| {
            let StartRange::Span(span) = axis.start else { return None };
            let values = points.iter().skip(index).step_by(axes.len()).map(|&value| axis.hold(value));
            let centre = values.clone().next().filter(|_| !axis.log10)?;
            let size = values.map(|value| (value - centre).abs()).fold(centre.abs(), f64::max);
            let (reach, width) = match (has_own_spans, axis.is_bounded()) {
                (true, true) => (span / 2.0, axis.upper - axis.lower),
                (true, false) => return None,
                (false, is_bounded) => {
                    let least = if axis.integer || size < LEAST_SIZE { span / 2.0 } else { 0.0 };
                    let [between_bounds, open] = NARROWING;
                    (size.max(least), if is_bounded { (axis.upper - axis.lower) / between_bounds } else { span / open })
                }
            };
            (2.0 * reach < width).then_some([centre, reach])
        };
        Self(axes.iter().enumerate().map(around).collect())
    }

    /// `None` where nothing is narrowed.
    pub fn space(&self, whole: &SearchSpace) -> Option<SearchSpace> {
        let narrowed = |(axis, range): (&Axis, &Option<[f64; 2]>)| Axis {
            start: range.map_or(axis.start, |[centre, reach]| StartRange::around(centre, reach)),
            ..*axis
        };
        self.0.iter().any(Option::is_some).then_some(())?;
        SearchSpace::new(&whole.axes().iter().zip(&self.0).map(narrowed).collect::<Vec<_>>(), |_| String::new()).ok()
    }

    /// Moves and widens it where `point` has left it, and says whether that was so.
    pub fn follow(&mut self, point: &[f64]) -> bool {
        let mut has_moved = false;
        for (range, &value) in self.0.iter_mut().zip(point) {
            if let Some([centre, reach]) = range
                && (value - *centre).abs() > EDGE * *reach
            {
                (*centre, *reach, has_moved) = (value, (EDGE * (value - *centre).abs()).min(f64::MAX), true);
            }
        }
        has_moved
    }

    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.0.iter().flatten().flatten().copied()
    }
}
