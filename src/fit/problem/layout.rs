//! Which values of a problem are free.

use serde::{Deserialize, Serialize};

use super::extent::Extent;
use super::joint::{Problem, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    Fixed(f64),
    Coordinate(usize),
    /// This multiple of the value at a coordinate.
    Multiple(usize, f64),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// One for each slot. Slots with one coordinate are tied together.
    pub sources: Vec<Source>,
    /// One for each coordinate.
    pub extents: Vec<Extent>,
}

impl Layout {
    /// A parameter's copies are tied unless `differs` says that they may differ.
    pub fn new(problem: &Problem, differs: impl Fn(usize) -> bool) -> Self {
        let mut extents = Vec::new();
        let source = |slot: &Slot| {
            if slot.axis.is_fixed() {
                return Source::Fixed(slot.axis.lower);
            } else if slot.group.is_none_or(|group| group == 0 || differs(slot.parameter)) {
                extents.push(slot.extent);
            }
            Source::Coordinate(extents.len() - 1)
        };
        Self { sources: problem.slots.iter().map(source).collect(), extents }
    }

    /// Every slot that is not fixed has a coordinate of its own.
    pub fn free(problem: &Problem) -> Self {
        Self::new(problem, |_| true)
    }

    /// The same, where a slot that has a coordinate to itself has this source instead. A `Source::Multiple` counts the
    /// coordinates as they were.
    pub fn with(&self, slot: usize, source: Source) -> Self {
        let (mut layout, Some(gone)) = (self.clone(), self.coordinate_of(slot)) else { return self.clone() };
        layout.sources[slot] = source;
        if let Source::Multiple(coordinate, factor) = source {
            // Both values must stay within their bounds.
            let (Extent { low, high, is_logarithm }, own) = (self.extents[gone], &mut layout.extents[coordinate]);
            let [a, b] = [low, high].map(|end| if is_logarithm { end - factor.ln() } else { end / factor });
            own.low = own.low.max(a.min(b)).min(own.high);
            own.high = own.high.min(a.max(b)).max(own.low);
        }
        layout.extents.remove(gone);
        for source in &mut layout.sources {
            if let Source::Coordinate(coordinate) | Source::Multiple(coordinate, _) = source {
                *coordinate -= usize::from(*coordinate > gone);
            }
        }
        layout
    }

    pub fn coordinate_of(&self, slot: usize) -> Option<usize> {
        match self.sources[slot] {
            Source::Coordinate(coordinate) => Some(coordinate),
            _ => None,
        }
    }

    pub fn dimensions(&self) -> usize {
        self.extents.len()
    }

    pub fn values(&self, problem: &Problem, coordinates: &[f64]) -> Vec<f64> {
        let value = |(source, Slot { axis, extent, .. }): (&Source, &Slot)| match *source {
            Source::Fixed(value) => value,
            Source::Coordinate(at) => extent.value(axis, coordinates[at]),
            Source::Multiple(at, factor) => {
                (factor * extent.value(axis, coordinates[at])).clamp(axis.lower, axis.upper)
            }
        };
        self.sources.iter().zip(&problem.slots).map(value).collect()
    }

    /// Tied slots give their mean.
    pub fn coordinates(&self, values: &[f64]) -> Vec<f64> {
        let mut means = vec![(0.0, 0.0); self.dimensions()];
        for (slot, &value) in values.iter().enumerate() {
            if let Some(at) = self.coordinate_of(slot) {
                let (mean, count) = &mut means[at];
                *count += 1.0;
                *mean += (self.extents[at].coordinate(value) - *mean) / *count;
            }
        }
        means.iter().zip(&self.extents).map(|((mean, _), extent)| mean.max(extent.low).min(extent.high)).collect()
    }
}
