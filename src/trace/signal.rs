//! Small tools for sampled signals.

use nalgebra::{SMatrix, SVector};
use strum::{IntoStaticStr, VariantArray};

use crate::error::{Result, Status, exact};
use crate::interrupt::check_interrupt;

const MAX_SAMPLES: usize = 1 << 24;
/// Sums of squares of larger numbers would overflow.
const MAX_SIZE: f64 = 1e100;
/// A running median takes time in proportion to its reach, so that is limited.
pub const MOST_MEDIAN_REACH: usize = 200;
/// The median of the absolute value of a standard normal variable.
const NORMAL_MEDIAN: f64 = 0.674_49;

/// Which way beats point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Polarity {
    #[default]
    Auto,
    Up,
    Down,
}

impl Polarity {
    /// What turns beats upward.
    pub fn sign(self) -> f64 {
        if self == Self::Down { -1.0 } else { 1.0 }
    }

    /// This one if it was given, and otherwise up for positive evidence.
    pub(super) fn or_by(self, evidence: f64) -> Self {
        match self {
            Self::Auto if evidence < 0.0 => Self::Down,
            Self::Auto => Self::Up,
            given => given,
        }
    }
}

/// The rows whose value is not missing, of which there must be `least`. `axis` names the first column.
pub fn measured(axis: &str, places: &[f64], values: &[f64], least: usize) -> Result<(Vec<f64>, Vec<f64>)> {
    assert_eq!(places.len(), values.len());
    if places.len() > MAX_SAMPLES {
        return Err(Status::TooLarge.expected("trace", format!("at most {MAX_SAMPLES} rows"), places.len()));
    }
    for (what, numbers, may_miss) in [(axis, places, false), ("value", values, true)] {
        let is_usable = |number: &f64| number.abs() <= MAX_SIZE || may_miss && number.is_nan();
        if let Some(row) = numbers.iter().position(|number| !is_usable(number)) {
            let place = format!("The {what} in row {} of trace", row + 1);
            return Err(Status::BadValue.expected(place, "finite and within 1e100", exact(numbers[row])));
        }
    }
    let (places, values): (Vec<f64>, Vec<f64>) = places.iter().zip(values).filter(|(_, value)| !value.is_nan()).unzip();
    if values.len() < least {
        return Err(Status::WrongShape.expected("trace", format!("at least {least} rows with values"), values.len()));
    }
    Ok((places, values))
}

pub fn check_increasing(argument: &str, times: &[f64]) -> Result<()> {
    let Some(row) = times.windows(2).position(|pair| pair[1] <= pair[0]) else { return Ok(()) };
    let (place, expected) = (format!("Time {} of {argument}", row + 2), format!("later than {}", exact(times[row])));
    Err(Status::TimeNotIncreasing.expected(place, expected, exact(times[row + 1])))
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The value with this share of the others below it.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    let rank = (share * values.len().checked_sub(1)? as f64).round() as usize;
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    quantile(values, 0.5)
}

/// The standard deviation of values that scatter about 0, from their median size, so that outliers do not raise it.
pub fn robust_deviation(values: impl IntoIterator<Item = f64>) -> f64 {
    median(values.into_iter().map(f64::abs)).unwrap_or(0.0) / NORMAL_MEDIAN
}

pub fn root_mean_square(values: impl IntoIterator<Item = f64>) -> f64 {
    let (count, sum) = values.into_iter().fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value * value));
    (sum / count).sqrt()
}

/// The least and the greatest.
pub fn extremes(values: &[f64]) -> (f64, f64) {
    values.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &value| (low.min(value), high.max(value)))
}

/// The distance from the least value to the greatest.
pub fn range(values: &[f64]) -> f64 {
    let (low, high) = extremes(values);
    high - low
}

/// The index of the first least value.
pub fn lowest(values: &[f64]) -> usize {
    (0..values.len()).fold(0, |best, index| if values[index] < values[best] { index } else { best })
}

/// The index of the first greatest value.
pub fn highest(values: &[f64]) -> usize {
    (0..values.len()).fold(0, |best, index| if values[index] > values[best] { index } else { best })
}

pub fn steps(values: &[f64]) -> impl Iterator<Item = f64> {
    values.windows(2).map(|pair| pair[1] - pair[0])
}

/// The smallest step between samples, which is the instrument's resolution if it has rounded them.
pub fn resolution(values: &[f64]) -> f64 {
    steps(values).map(f64::abs).filter(|&step| step > 0.0).min_by(f64::total_cmp).unwrap_or(0.0)
}

/// The mean of the steps near their median, which neither gaps nor rounded times disturb.
pub fn usual_spacing(times: &[f64]) -> Option<f64> {
    let middle = median(steps(times).filter(|step| *step > 0.0 && step.is_finite()))?;
    Some(mean(&steps(times).filter(|step| (step / middle - 1.0).abs() < 0.6).collect::<Vec<_>>()))
}

/// The second differences.
pub fn bends(values: &[f64]) -> impl Iterator<Item = f64> {
    values.windows(3).map(|three| three[0] - 2.0 * three[1] + three[2])
}

/// The standard deviation of white noise on a smooth signal, from its second differences.
pub fn noise(values: &[f64]) -> f64 {
    robust_deviation(bends(values)) / 6f64.sqrt()
}

/// Each value's mean with `reach` neighbours on either side, or with as many as there are.
pub fn smoothed(values: &[f64], reach: usize) -> Vec<f64> {
    if reach == 0 {
        return values.to_vec();
    }
    let mut sums = vec![0.0];
    sums.extend(values.iter().scan(0.0, |sum, value| {
        *sum += value - values[0];
        Some(*sum)
    }));
    let around = |index: usize| {
        let (start, end) = (index.saturating_sub(reach), values.len().min(index + reach + 1));
        values[0] + (sums[end] - sums[start]) / (end - start) as f64
    };
    (0..values.len()).map(around).collect()
}

/// Each value's median with `reach` neighbours on either side, up to the limit. Values near the ends stay.
pub fn running_median(values: &[f64], reach: usize) -> Vec<f64> {
    let (reach, mut result) = (reach.min(MOST_MEDIAN_REACH), values.to_vec());
    let mut sorted: Vec<f64> = Vec::new();
    for (index, &value) in values.iter().enumerate() {
        check_interrupt(reach);
        sorted.insert(sorted.partition_point(|&other| other < value), value);
        if let Some(first) = index.checked_sub(2 * reach) {
            result[index - reach] = sorted[reach];
            sorted.remove(sorted.partition_point(|&other| other < values[first]));
        }
    }
    result
}

/// The line through the two nearest points, which goes on past the ends. One point gives a constant.
pub fn interpolate(places: &[f64], values: &[f64], place: f64) -> f64 {
    if places.len() == 1 {
        return values[0];
    }
    let right = places.partition_point(|&known| known <= place).clamp(1, places.len() - 1);
    let share = (place - places[right - 1]) / (places[right] - places[right - 1]);
    values[right - 1] + share * (values[right] - values[right - 1])
}

/// The share of the step from one value to the next that lies below a level.
pub fn share_below(from: f64, to: f64, level: f64) -> f64 {
    let (low, high) = (from.min(to), from.max(to));
    if low == high { f64::from(low < level) } else { ((level - low) / (high - low)).clamp(0.0, 1.0) }
}

/// The time that a curve spends below a level. On a clean flank this places the crossing exactly. On a noisy one it
/// has no bias, whereas the first crossing comes too early.
pub fn time_below(times: &[f64], values: &[f64], level: f64) -> f64 {
    let steps = times.windows(2).zip(values.windows(2));
    steps.map(|(times, values)| (times[1] - times[0]) * share_below(values[0], values[1], level)).sum()
}

/// Linear least squares over rows of (regressors, value). Gives the coefficients and the inverse of the normal matrix,
/// or `None` if the rows do not determine them.
pub fn least_squares<const N: usize>(
    rows: impl IntoIterator<Item = ([f64; N], f64)>,
) -> Option<(SVector<f64, N>, SMatrix<f64, N, N>)> {
    let (mut normal, mut moments) = ([[0.0; N]; N], [0.0; N]);
    for (regressors, value) in rows {
        for (row, &factor) in regressors.iter().enumerate() {
            moments[row] += factor * value;
            normal[row].iter_mut().zip(regressors).for_each(|(sum, regressor)| *sum += factor * regressor);
        }
    }
    let inverse = SMatrix::<f64, N, N>::from(normal).cholesky()?.inverse();
    let coefficients = inverse * SVector::from(moments);
    coefficients.iter().all(|coefficient| coefficient.is_finite()).then_some((coefficients, inverse))
}

/// The value that such coefficients give for a row of regressors.
pub fn fitted<const N: usize>(coefficients: &SVector<f64, N>, regressors: [f64; N]) -> f64 {
    coefficients.dot(&SVector::from(regressors))
}
