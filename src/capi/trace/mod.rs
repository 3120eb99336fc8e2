//! Recordings: reading them, averaging their beats and measuring them.

mod beats;
mod metrics;
mod read;

use super::boundary::variant;
use crate::error::Result;
use crate::trace::Polarity;

/// Which way beats point.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum swarmfit_polarity {
    Auto = 0,
    Up = 1,
    Down = 2,
}

fn polarity(number: i32) -> Result<Polarity> {
    variant(number, &[Polarity::Auto, Polarity::Up, Polarity::Down], "polarity")
}

/// NaN asks for the default where 0 is a value like any other.
fn unless_nan(number: f64) -> Option<f64> {
    (!number.is_nan()).then_some(number)
}
