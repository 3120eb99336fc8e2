//! A coordinate is a free value, or its logarithm where Log10 says so.

use serde::{Deserialize, Serialize};

use crate::optimize::Axis;

/// The bounds of a coordinate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    pub low: f64,
    pub high: f64,
    pub is_logarithm: bool,
}

impl Extent {
    pub fn of(axis: &Axis) -> Self {
        let [low, high] = [axis.lower, axis.upper].map(|bound| if axis.log10 { bound.ln() } else { bound });
        Self { low, high, is_logarithm: axis.log10 }
    }

    pub fn width(self) -> f64 {
        (self.high - self.low).min(f64::MAX)
    }

    pub fn coordinate(self, value: f64) -> f64 {
        if self.is_logarithm { value.ln() } else { value }
    }

    /// An end gives the bound itself, which the logarithm would have rounded.
    pub fn value(self, axis: &Axis, coordinate: f64) -> f64 {
        match coordinate {
            _ if coordinate <= self.low => axis.lower,
            _ if coordinate >= self.high => axis.upper,
            _ if self.is_logarithm => coordinate.exp().clamp(axis.lower, axis.upper),
            _ => coordinate,
        }
    }
}
