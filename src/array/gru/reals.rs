//! Numbers whose precision is chosen at run time. Only the CPU's inner loops need to know it.

use std::borrow::Cow;

use bytemuck::{cast_slice, cast_slice_mut};
use serde::{Deserialize, Serialize};

use crate::array::{Real, ranges};
use crate::backend::compile::Precision;
use crate::backend::cpu::try_zeroed;
use crate::error::Result;
use crate::interrupt::check_interrupt;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reals<'a> {
    Single(Cow<'a, [f32]>),
    Double(Cow<'a, [f64]>),
}

impl Reals<'_> {
    pub fn zeros(precision: Precision, length: usize) -> Result<Reals<'static>> {
        const WHAT: &str = "An array of the network or its data";
        Ok(match precision {
            Precision::Single => Reals::Single(try_zeroed(WHAT, length)?.into()),
            Precision::Double => Reals::Double(try_zeroed(WHAT, length)?.into()),
        })
    }

    /// `value` is called for each index in order.
    pub fn from_fn(precision: Precision, length: usize, mut value: impl FnMut(usize) -> f64) -> Result<Reals<'static>> {
        let mut reals = Self::zeros(precision, length)?;
        for piece in ranges(0..length, 1 << 16) {
            check_interrupt(4 * piece.len());
            match &mut reals {
                Reals::Single(all) => {
                    all.to_mut()[piece.clone()].iter_mut().zip(piece).for_each(|(one, at)| *one = value(at) as f32)
                }
                Reals::Double(all) => {
                    all.to_mut()[piece.clone()].iter_mut().zip(piece).for_each(|(one, at)| *one = value(at))
                }
            }
        }
        Ok(reals)
    }

    pub fn converted(&self, precision: Precision) -> Result<Reals<'static>> {
        Self::from_fn(precision, self.len(), |at| self.at(at))
    }

    pub fn precision(&self) -> Precision {
        if matches!(self, Self::Single(_)) { Precision::Single } else { Precision::Double }
    }

    pub fn len(&self) -> usize {
        self.bytes().len() / self.precision().bytes()
    }

    pub fn is_empty(&self) -> bool {
        self.bytes().is_empty()
    }

    #[inline]
    pub fn at(&self, index: usize) -> f64 {
        match self {
            Self::Single(values) => values[index].into(),
            Self::Double(values) => values[index],
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = f64> {
        (0..self.len()).map(|index| self.at(index))
    }

    pub fn part(&self, range: std::ops::Range<usize>) -> Reals<'_> {
        match self {
            Self::Single(values) => Reals::Single(values[range].into()),
            Self::Double(values) => Reals::Double(values[range].into()),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Single(values) => cast_slice(values),
            Self::Double(values) => cast_slice(values),
        }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Single(values) => cast_slice_mut(values.to_mut()),
            Self::Double(values) => cast_slice_mut(values.to_mut()),
        }
    }

    /// `T` must be their type.
    pub fn view<T: Real>(&self) -> &[T] {
        assert_eq!(size_of::<T>(), self.precision().bytes());
        cast_slice(self.bytes())
    }

    pub fn view_mut<T: Real>(&mut self) -> &mut [T] {
        assert_eq!(size_of::<T>(), self.precision().bytes());
        cast_slice_mut(self.bytes_mut())
    }
}
