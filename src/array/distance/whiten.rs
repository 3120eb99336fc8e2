//! The linear maps of 'seuclidean' and 'mahalanobis': x / scale, and inv(L) x where the covariance is L L'.
//! The distance is the Euclidean one between mapped points.
//!
//! A mapped coordinate is kept as two numbers, whose sum has twice the digits. So a large offset costs nothing,
//! although no mean is taken out, which would make a distance depend on the other points.

use nalgebra::DMatrix;

use super::prepare::map_rows;
use crate::array::{Matrix, Points, Real};
use crate::backend::cpu::{Executor, try_zeroed, with_best_instructions};
use crate::error::{Result, Status, Warning, check_count, check_finite, exact};

const MAX_COVARIANCE_COLUMNS: u64 = 2048;
/// A given covariance counts as symmetric to within this, as a correlation, since it may have been rounded to single.
const MAX_ASYMMETRY: f64 = 1e-5;

pub enum Whitening {
    /// A factor for each column.
    Diagonal(Vec<f64>),
    /// The inverse of the covariance's Cholesky factor.
    Triangular(DMatrix<f64>),
}

/// The first value, and the mean's distance from it. Taking them out in turn loses no digits.
fn two_part_mean(mut values: impl Iterator<Item = f64>) -> (f64, f64) {
    let first = values.next().unwrap_or(0.0);
    let (sum, count) = values.fold((0.0, 1.0), |(sum, count), value| (sum + (value - first), count + 1.0));
    (first, sum / count)
}

fn standard_deviation<T: Real>(column: &[T]) -> f64 {
    let known = column.iter().map(|value| value.wide()).filter(|value| !value.is_nan());
    let (first, shift) = two_part_mean(known.clone());
    let squares: f64 = known.clone().map(|value| (value - first - shift).powi(2)).sum();
    (squares / (known.count().max(2) - 1) as f64).sqrt()
}

/// Of the rows without NaN.
fn covariance<T: Real>(x: Matrix<T>, executor: Executor) -> Result<Vec<f64>> {
    let whole = x.select(&x.rows_without_nan()?)?;
    let (x, columns) = (whole.matrix(), x.columns);
    if x.rows <= columns {
        let expected = format!("more than its {columns} columns, for the covariance of 'mahalanobis'");
        return Err(Status::BadValue.expected("The number of rows of X without NaN", expected, x.rows));
    }
    let mut centred: Vec<f64> = try_zeroed("A centred copy of X", x.values.len())?;
    executor.each(
        3e-9 * x.values.len() as f64,
        centred.chunks_mut(x.rows).zip(x.values.chunks(x.rows)),
        |(new, old)| {
            let (first, shift) = two_part_mean(old.iter().map(|value| value.wide()));
            new.iter_mut().zip(old).for_each(|(new, old)| *new = old.wide() - first - shift);
        },
    )?;
    let mut lower = vec![0.0; columns * columns];
    let seconds = 0.5e-9 * (columns * x.values.len()) as f64;
    executor.each_with(seconds, lower.chunks_mut(columns).enumerate(), |(), (a, entries), stop| {
        for (entry, other) in entries.iter_mut().zip(centred.chunks(x.rows)).skip(a) {
            *entry = centred[a * x.rows..].iter().zip(other).map(|(a, b)| a * b).sum::<f64>() / (x.rows - 1) as f64;
            stop()?;
        }
        Ok(())
    })?;
    Ok(lower)
}

/// A sum of products with about twice the digits, as a rounded value and what is left. An FMA gives the error of each
/// product, and TwoSum that of each addition (Dot2 of Ogita, Rump and Oishi).
#[inline(always)]
fn long_dot(factors: &[f64], values: &[f64]) -> (f64, f64) {
    let (mut sum, mut lost) = (0.0, 0.0);
    for (&factor, &value) in factors.iter().zip(values) {
        let product = factor * value;
        let next = sum + product;
        let taken = next - sum;
        lost += factor.mul_add(value, -product) + ((sum - (next - taken)) + (product - taken));
        sum = next;
    }
    (sum, lost)
}

impl Whitening {
    pub fn by_scales<T: Real>(
        given: Option<&[f64]>,
        x: &Points<T>,
        executor: Executor,
        warnings: &mut Vec<Warning>,
    ) -> Result<Self> {
        let mut scales = given.map_or_else(|| vec![0.0; x.columns()], Vec::from);
        if let Some(&scale) = scales.iter().find(|scale| scale.is_nan() || **scale < 0.0) {
            return Err(Status::BadValue.expected("Scale", "0 or more", exact(scale)));
        }
        if given.is_none() {
            let x = x.on_host("X", executor)?;
            executor.each(x.bytes() as f64 * 1e-9, scales.iter_mut().enumerate(), |(column, scale)| {
                *scale = standard_deviation(x.matrix().column(column))
            })?;
        }
        warnings.extend(scales.iter().position(|&scale| scale == 0.0).map(|column| Warning {
            identifier: c"swarmfit:distance:zeroScale",
            message: format!(
                "The scale of column {} is 0, so the distances are NaN. Leave out constant columns, or give a scale.",
                column + 1
            ),
        }));
        Ok(Self::Diagonal(scales.iter().map(|&scale| if scale == 0.0 { f64::NAN } else { scale.recip() }).collect()))
    }

    pub fn by_covariance<T: Real>(given: Option<&[f64]>, x: &Points<T>, executor: Executor) -> Result<Self> {
        let size = x.columns();
        let name = "The number of columns of X for 'mahalanobis'";
        check_count(Status::TooLarge, name, size as u64, 0..=MAX_COVARIANCE_COLUMNS)?;
        let name = if given.is_some() { "Cov" } else { "The covariance of X" };
        let entries =
            given.map_or_else(|| covariance(x.on_host("X", executor)?.matrix(), executor), |given| Ok(given.into()))?;
        check_finite(name, &entries)?;
        let matrix = DMatrix::from_vec(size, size, entries);
        let refusal = |got| Status::BadValue.expected(name, "symmetric and positive definite", got);
        let is_skew = |a: usize, b: usize| {
            (matrix[(a, b)] - matrix[(b, a)]).abs() > MAX_ASYMMETRY * (matrix[(a, a)] * matrix[(b, b)]).abs().sqrt()
        };
        if given.is_some() && (0..size).any(|a| (0..a).any(|b| is_skew(a, b))) {
            return Err(refusal("one that is not symmetric"));
        }
        // Rounding can leave a singular matrix a tiny positive pivot.
        let least_pivots = matrix.diagonal() * (16.0 * size as f64 * f64::EPSILON);
        let factor = matrix.cholesky().map(|cholesky| cholesky.unpack());
        let factor = factor.filter(|factor| (0..size).all(|at| factor[(at, at)].powi(2) > least_pivots[at]));
        let factor = factor.ok_or_else(|| refusal("one that is singular or indefinite"))?.transpose();
        // Its columns are the rows of the map.
        let mut inverse = DMatrix::identity(size, size);
        executor.each(
            0.2e-9 * size.pow(3) as f64,
            inverse.as_mut_slice().chunks_mut(size).enumerate(),
            |(at, column)| {
                let mut column = nalgebra::DVectorViewMut::from_slice(&mut column[..=at], at + 1);
                factor.view((0, 0), (at + 1, at + 1)).solve_upper_triangular_mut(&mut column);
            },
        )?;
        Ok(Self::Triangular(inverse))
    }

    pub fn apply<T: Real>(&self, x: Matrix<T>, executor: Executor) -> Result<Points<'static, T>> {
        let terms = if matches!(self, Self::Diagonal(_)) { 1 } else { x.columns };
        map_rows(x, 2 * x.columns, 1e-9 * (4 + terms) as f64, executor, |_, old, new| {
            with_best_instructions(
                #[inline(always)]
                || {
                    for (column, words) in new.chunks_exact_mut(2).enumerate() {
                        let (sum, lost) = match self {
                            Self::Diagonal(factors) => long_dot(&factors[column..=column], &old[column..]),
                            Self::Triangular(map) => long_dot(&map.as_slice()[column * terms..][..=column], old),
                        };
                        let high = T::of(sum).wide();
                        words.copy_from_slice(&[high, if high.is_finite() { (sum - high) + lost } else { 0.0 }]);
                    }
                },
            )
        })
    }
}
