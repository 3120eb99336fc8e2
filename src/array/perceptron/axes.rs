//! The axes along which the optimizer moves a layer's weights.
//!
//! Adam scales each coordinate by itself, so it is slow where the loss's valleys lie askew. A layer's curvature is
//! about the Kronecker product of two second moments: of the values that enter it, and of the loss's slopes by its sums.
//! With their eigenvectors as the columns of L and R, Adam works on L' W R in place of the weights W (George and others,
//! NeurIPS 2018; Vyas and others, ICLR 2025).

use std::ops::Range;

use nalgebra::{DMatrix, SymmetricEigen};

use super::network::{LAYERS, Perceptron};
use crate::array::learning::{Effect, View, multiply};
use crate::array::transpose;
use crate::backend::cpu::Executor;
use crate::error::Result;

/// A square matrix for each of these: what enters the first layer, what it gives, what enters the second, and so on.
#[derive(Clone)]
pub struct Squares {
    pub sides: [usize; 2 * LAYERS],
    pub values: Vec<f32>,
}

impl Squares {
    pub fn identities(network: &Perceptron) -> Self {
        let sides = std::array::from_fn(|at| network.sizes[at.div_ceil(2)]);
        let identity = |side: usize| (0..side * side).map(move |at| f32::from(at % (side + 1) == 0));
        Self { sides, values: sides.into_iter().flat_map(identity).collect() }
    }

    pub fn place(&self, number: usize) -> Range<usize> {
        let end_of = |count: usize| self.sides[..count].iter().map(|side| side * side).sum();
        end_of(number)..end_of(number + 1)
    }

    fn view(&self, number: usize) -> View<'_, f32> {
        View::new(&self.values[self.place(number)], [self.sides[number]; 2])
    }

    pub fn turned(&self) -> Self {
        let mut turned = self.clone();
        for (number, side) in self.sides.into_iter().enumerate() {
            transpose(&self.values[self.place(number)], side, &mut turned.values[self.place(number)]);
        }
        turned
    }

    /// Of symmetric matrices, as columns. They are in the order of their eigenvalues, so that what Adam has learned of
    /// the gradient's size along the last ones still suits.
    pub fn eigenvectors(&self, executor: &Executor) -> Result<Self> {
        let mut all = [const { Vec::new() }; 2 * LAYERS];
        let seconds = self.sides.iter().map(|side| 2e-9 * side.pow(3) as f64).sum();
        executor.each(seconds, all.iter_mut().enumerate(), |(number, own)| {
            let (side, values) = (self.sides[number], &self.values[self.place(number)]);
            let matrix = DMatrix::from_iterator(side, side, values.iter().map(|&value| f64::from(value)));
            let found = SymmetricEigen::try_new(matrix, f32::EPSILON.into(), 100 * side).unwrap_or(SymmetricEigen {
                eigenvectors: DMatrix::identity(side, side),
                eigenvalues: vec![0.0; side].into(),
            });
            let mut order = Vec::from_iter(0..side);
            order.sort_by(|&a, &b| found.eigenvalues[a].total_cmp(&found.eigenvalues[b]));
            own.extend(found.eigenvectors.select_columns(&order).transpose().iter().map(|&value| value as f32));
        })?;
        Ok(Self { sides: self.sides, values: all.concat() })
    }

    /// Sets each layer's matrix in `to` to L' W R, where W is its matrix in `from`. `rotate` in
    /// kernels/perceptron/training.cu is its twin.
    pub fn rotate(&self, from: &[f32], to: &mut [f32], between: &mut Vec<f32>) -> Result<()> {
        let (mut start, stop) = (0, &|| Ok(()));
        for layer in 0..LAYERS {
            let (left, right) = (self.view(2 * layer), self.view(2 * layer + 1));
            let sizes @ [before, width] = [left.sizes[0], right.sizes[0]];
            let place = start..start + before * width;
            between.resize(place.len(), 0.0);
            multiply((between, width), Effect::Set, left.turned(), View::new(&from[place.clone()], sizes), stop)?;
            multiply((&mut to[place.clone()], width), Effect::Set, View::new(between, sizes), right, stop)?;
            start = place.end;
        }
        Ok(())
    }
}
