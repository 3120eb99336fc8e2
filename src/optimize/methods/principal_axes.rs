//! A covariance matrix and its principal axes.

use nalgebra::{DMatrix, SymmetricEigen};
use serde::{Deserialize, Serialize};

use crate::interrupt::check_interrupt;

/// With many coordinates it keeps only the diagonal, and its axes are the coordinates' own.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PrincipalAxes {
    /// Row after row, of which only the part up to the diagonal is kept up; or the diagonal alone.
    covariance: Vec<f64>,
    /// Unit vectors, end to end, as of the last `decompose`. Empty while they are the coordinates' own.
    axes: Vec<f64>,
    /// The standard deviation along each axis.
    pub lengths: Vec<f64>,
}

impl PrincipalAxes {
    pub fn new(deviations: &[f64], is_full: bool) -> Self {
        let size = deviations.len();
        let mut covariance = vec![0.0; if is_full { size * size } else { size }];
        let diagonal = covariance.iter_mut().step_by(if is_full { size + 1 } else { 1 });
        diagonal.zip(deviations).for_each(|(entry, deviation)| *entry = deviation * deviation);
        Self { covariance, axes: Vec::new(), lengths: deviations.into() }
    }

    pub fn is_full(&self) -> bool {
        self.covariance.len() > self.lengths.len()
    }

    pub fn deviation(&self, coordinate: usize) -> f64 {
        self.covariance[if self.is_full() { coordinate * (self.lengths.len() + 1) } else { coordinate }].sqrt()
    }

    pub fn scale(&mut self, factor: f64) {
        self.covariance.iter_mut().for_each(|entry| *entry *= factor);
    }

    /// Adds a multiple of the vector's outer product.
    pub fn add(&mut self, weight: f64, vector: &[f64]) {
        if !self.is_full() {
            return self.covariance.iter_mut().zip(vector).for_each(|(entry, value)| *entry += weight * value * value);
        }
        check_interrupt(self.covariance.len());
        for (index, row) in self.covariance.chunks_exact_mut(vector.len()).enumerate() {
            add_multiple(&mut row[..=index], weight * vector[index], vector);
        }
    }

    /// Brings the axes and their lengths up to date, unless the matrix is no longer positive definite.
    pub fn decompose(&mut self) -> bool {
        let size = self.lengths.len();
        let is_usable = |variance: &f64| variance.is_finite() && *variance > 0.0;
        let (variances, axes) = match self.is_full() {
            false => (self.covariance.clone(), Vec::new()),
            true if self.covariance.iter().all(|entry| entry.is_finite()) => {
                let matrix = DMatrix::from_fn(size, size, |i, j| self.covariance[i.max(j) * size + i.min(j)]);
                let Some(found) = SymmetricEigen::try_new(matrix, f64::EPSILON, 100 * size) else { return false };
                (found.eigenvalues.as_slice().into(), found.eigenvectors.as_slice().into())
            }
            true => return false,
        };
        if !variances.iter().all(is_usable) {
            return false;
        }
        (self.lengths, self.axes) = (variances.into_iter().map(f64::sqrt).collect(), axes);
        true
    }

    /// The components of a vector along the axes.
    pub fn components(&self, vector: &[f64]) -> Vec<f64> {
        if self.axes.is_empty() {
            return vector.into();
        }
        check_interrupt(self.axes.len());
        self.axes.chunks_exact(vector.len()).map(|axis| dot(axis, vector)).collect()
    }

    /// The inverse of `components`.
    pub fn combine(&self, components: &[f64]) -> Vec<f64> {
        if self.axes.is_empty() {
            return components.into();
        }
        let mut vector = vec![0.0; components.len()];
        check_interrupt(self.axes.len());
        for (axis, &component) in self.axes.chunks_exact(components.len()).zip(components) {
            add_multiple(&mut vector, component, axis);
        }
        vector
    }
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn add_multiple(sum: &mut [f64], factor: f64, vector: &[f64]) {
    sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += factor * value);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::optimize::random::Random;

    #[test]
    fn the_axes_and_their_lengths_give_back_the_matrix() {
        for seed in 0..200 {
            let (mut random, size) = (Random::new(seed, 0), 2 + seed as usize % 12);
            let mut shape = PrincipalAxes::new(&vec![1e-3; size], true);
            let vectors: Vec<Vec<f64>> = (0..5).map(|_| (0..size).map(|_| random.normal()).collect()).collect();
            vectors.iter().for_each(|vector| shape.add(2.0, vector));
            assert!(shape.decompose());
            let probe: Vec<f64> = (0..size).map(|_| random.normal()).collect();
            let mut expected: Vec<f64> = probe.iter().map(|value| 1e-6 * value).collect();
            vectors.iter().for_each(|vector| add_multiple(&mut expected, 2.0 * dot(vector, &probe), vector));
            let stretched: Vec<f64> =
                shape.components(&probe).iter().zip(&shape.lengths).map(|(c, l)| c * l * l).collect();
            assert!(shape.combine(&stretched).iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-10), "seed {seed}");
        }
    }
}
