//! Which values of a problem are free, as coordinates from 0 to 1 between their bounds.

use serde::{Deserialize, Serialize};

use super::joint::{Problem, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    Fixed(f64),
    Coordinate(usize),
}

/// A source for each slot. Slots with one coordinate are tied together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout(pub Vec<Source>);

impl Layout {
    /// A parameter's copies are tied unless `differs` says that they may differ. `pinned` is a slot and its value.
    pub fn new(problem: &Problem, differs: impl Fn(usize) -> bool, pinned: Option<(usize, f64)>) -> Self {
        let mut count = 0;
        let source = |(index, slot): (usize, &Slot)| match pinned {
            Some((at, value)) if at == index => Source::Fixed(value),
            _ if slot.axis.is_fixed() => Source::Fixed(slot.axis.lower),
            _ => {
                count += usize::from(slot.group.is_none_or(|group| group == 0 || differs(slot.parameter)));
                Source::Coordinate(count - 1)
            }
        };
        Self(problem.slots.iter().enumerate().map(source).collect())
    }

    /// Every slot that is not fixed has a coordinate of its own.
    pub fn free(problem: &Problem) -> Self {
        Self::new(problem, |_| true, None)
    }

    pub fn coordinate_of(&self, slot: usize) -> Option<usize> {
        match self.0[slot] {
            Source::Coordinate(coordinate) => Some(coordinate),
            Source::Fixed(_) => None,
        }
    }

    pub fn dimensions(&self) -> usize {
        (0..self.0.len()).filter_map(|slot| self.coordinate_of(slot)).max().map_or(0, |last| last + 1)
    }

    pub fn values(&self, problem: &Problem, coordinates: &[f64]) -> Vec<f64> {
        let value = |(source, slot): (&Source, &Slot)| match *source {
            Source::Fixed(value) => value,
            Source::Coordinate(coordinate) => slot.axis.at(coordinates[coordinate]),
        };
        self.0.iter().zip(&problem.slots).map(value).collect()
    }

    /// Tied slots give their mean.
    pub fn coordinates(&self, problem: &Problem, values: &[f64]) -> Vec<f64> {
        let mut sums = vec![(0.0, 0.0); self.dimensions()];
        for (index, slot) in problem.slots.iter().enumerate() {
            if let Some((sum, count)) = self.coordinate_of(index).map(|coordinate| &mut sums[coordinate]) {
                (*sum, *count) = (*sum + slot.axis.share_of(values[index]), *count + 1.0);
            }
        }
        sums.into_iter().map(|(sum, count): (f64, f64)| if sum > 0.0 { (sum / count).min(1.0) } else { 0.0 }).collect()
    }
}
