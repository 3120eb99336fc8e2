//! The mean and the scale of each column. A network sees `(value - mean) / scale`.

use super::{Reals, Sequences};
use crate::array::Real;
use crate::backend::compile::Precision;
use crate::backend::cpu::{Executor, try_zeroed};
use crate::error::{Result, Status, exact};

/// A mean of this many scales takes 8 of a single's 24 bits.
const LARGE_OFFSET: f64 = 256.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Scaling {
    pub mean: Vec<f64>,
    pub scale: Vec<f64>,
}

fn can_divide(scale: f64, precision: Precision) -> bool {
    let least = if precision == Precision::Single { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
    (least..=1.0 / least).contains(&scale)
}

impl Scaling {
    pub fn none(columns: usize) -> Self {
        Self { mean: vec![0.0; columns], scale: vec![1.0; columns] }
    }

    pub fn is_none(&self) -> bool {
        *self == Self::none(self.mean.len())
    }

    /// Means and standard deviations over these sequences, which are on the host. A column that is constant but for
    /// rounding has the scale 1.
    pub fn of(sequences: &Sequences, numbers: &[u32], precision: Precision, executor: &Executor) -> Result<Self> {
        match sequences.precision() {
            Precision::Single => Self::measure::<f32>(sequences, numbers, precision, executor),
            Precision::Double => Self::measure::<f64>(sequences, numbers, precision, executor),
        }
    }

    fn measure<T: Real>(
        sequences: &Sequences,
        numbers: &[u32],
        precision: Precision,
        executor: &Executor,
    ) -> Result<Self> {
        // They are fixed, so that the sums do not depend on the threads.
        const PARTS: usize = 32;
        let (columns, rows) = (sequences.columns(), sequences.steps_in(numbers) as f64);
        // Differences from the first row keep the digits under a large offset.
        let origin: Vec<f64> = sequences.view::<T>(numbers[0])[..columns].iter().map(|value| value.wide()).collect();
        let mut parts: Vec<f64> = try_zeroed("The scaling", PARTS.min(numbers.len()) * 2 * columns)?;
        let items = numbers.chunks(numbers.len().div_ceil(PARTS)).zip(parts.chunks_mut(2 * columns));
        executor.each_with(rows * columns as f64 * 1e-9, items, |(), (numbers, part), stop| {
            let (sums, squares) = part.split_at_mut(columns);
            for piece in numbers.iter().flat_map(|&number| sequences.view::<T>(number).chunks(columns << 10)) {
                for row in piece.chunks_exact(columns) {
                    for (((sum, square), value), origin) in sums.iter_mut().zip(&mut *squares).zip(row).zip(&origin) {
                        let difference = value.wide() - origin;
                        (*sum, *square) = (*sum + difference, *square + difference * difference);
                    }
                }
                stop()?;
            }
            Ok(())
        })?;
        let mean_of = |at: usize| parts.iter().skip(at).step_by(2 * columns).sum::<f64>() / rows;
        let (mean, scale) = (0..columns)
            .map(|column| {
                let shift = mean_of(column);
                let deviation = (mean_of(columns + column) - shift * shift).max(0.0).sqrt();
                let is_rounding = deviation <= 2.0 * T::EPSILON.wide() * origin[column].abs();
                let is_flat = is_rounding || deviation < 1.0 && !can_divide(deviation, precision);
                (origin[column] + shift, if is_flat { 1.0 } else { deviation })
            })
            .unzip();
        Ok(Self { mean, scale })
    }

    /// Whether rounding the values to single precision would cost the digits in which they vary.
    pub fn has_large_offset(&self) -> bool {
        self.mean.iter().zip(&self.scale).any(|(mean, scale)| mean.abs() > LARGE_OFFSET * scale)
    }

    pub fn check(&self, of: &str, columns: usize, precision: Precision) -> Result<()> {
        for (name, values) in [("means", &self.mean), ("scales", &self.scale)] {
            if values.len() != columns {
                return Err(Status::WrongShape.expected(format!("The number of {of} {name}"), columns, values.len()));
            }
        }
        let refuse = |name, expected, value: &f64| {
            Err(Status::BadValue.expected(format!("Each {of} {name}"), expected, exact(*value)))
        };
        if let Some(mean) = self.mean.iter().find(|mean| !can_divide(mean.abs() + 1.0, precision)) {
            return refuse("mean", "within the range of the network's precision", mean);
        }
        match self.scale.iter().find(|&&scale| !can_divide(scale, precision)) {
            Some(scale) => refuse("scale", "positive, and within the range of the network's precision", scale),
            None => Ok(()),
        }
    }

    /// The means, and then the factors by which values enter a network, or else leave it.
    pub fn factors(&self, precision: Precision, is_entering: bool) -> Result<Reals<'static>> {
        let columns = self.mean.len();
        Reals::from_fn(precision, 2 * columns, |at| match at.checked_sub(columns) {
            None => self.mean[at],
            Some(column) if is_entering => self.scale[column].recip(),
            Some(column) => self.scale[column],
        })
    }
}
