//! Further weights, for data that are the mean of a known number of the model's own runs.
//!
//! Their covariance is taken as D + U U', where D is diagonal and U has the leading principal components of the runs.
//! With S = D^(-1/2), and S U = V diag(s) W' by singular values, the residuals are multiplied by
//! T = (I - V diag(1 - 1 / sqrt(1 + s^2)) V') S, which leaves them independent with a variance of 1.

use nalgebra::{DMatrix, DVector, DVectorViewMut, SymmetricEigen};

#[derive(Clone, Debug)]
pub struct Reweighting {
    /// The diagonal of S.
    scales: DVector<f64>,
    /// V.
    directions: DMatrix<f64>,
    /// 1 / sqrt(1 + s^2).
    factors: DVector<f64>,
    /// What T does to the total variance of the runs, and so to that of a simulated mean.
    pub gain: f64,
}

impl Reweighting {
    /// `deviations` has a column for each run, and its product with its transpose is their covariance. Only `kept`
    /// components are trusted, and the rest of that covariance joins the diagonal.
    pub fn new(diagonal: &DVector<f64>, deviations: &DMatrix<f64>, kept: usize) -> Self {
        let variances = deviations.map(|value| value * value).column_sum();
        let (_, components) =
            principal_components(&scaled(deviations, &(&variances + diagonal).map(|all| all.sqrt().recip())), kept);
        let components = scaled(&components, &(&variances + diagonal).map(f64::sqrt));
        let rest = (&variances - components.map(|value| value * value).column_sum()).map(|rest| rest.max(0.0));
        let scales = (diagonal + rest).map(|variance| variance.sqrt().recip());
        let (squares, mut directions) = principal_components(&scaled(&components, &scales), kept);
        directions.column_iter_mut().for_each(|mut column| _ = column.normalize_mut());
        let mut found =
            Self { scales, directions, factors: squares.map(|square| (1.0 + square).sqrt().recip()), gain: 1.0 };
        let mut weighed = deviations.clone();
        weighed.as_mut_slice().chunks_mut(deviations.nrows()).for_each(|run| found.apply(run));
        found.gain = weighed.norm_squared() / variances.sum().max(f64::MIN_POSITIVE);
        found
    }

    /// Multiplies the part along each direction by its factor to this power.
    fn stretch(&self, values: &mut DVectorViewMut<f64>, power: i32) {
        let parts =
            self.directions.tr_mul(values).zip_map(&self.factors, |part, factor| part * (factor.powi(power) - 1.0));
        values.gemv(1.0, &self.directions, &parts, 1.0);
    }

    pub fn ln_determinant(&self) -> f64 {
        self.scales.iter().chain(&self.factors).map(|factor| factor.ln()).sum()
    }

    /// T.
    pub fn apply(&self, values: &mut [f64]) {
        let mut values = DVectorViewMut::from_slice(values, self.scales.len());
        values.component_mul_assign(&self.scales);
        self.stretch(&mut values, 1);
    }

    pub fn apply_inverse(&self, values: &mut [f64]) {
        let mut values = DVectorViewMut::from_slice(values, self.scales.len());
        self.stretch(&mut values, -1);
        values.component_div_assign(&self.scales);
    }

    pub fn apply_transpose(&self, values: &mut [f64]) {
        let mut values = DVectorViewMut::from_slice(values, self.scales.len());
        self.stretch(&mut values, 1);
        values.component_mul_assign(&self.scales);
    }
}

fn scaled(columns: &DMatrix<f64>, scales: &DVector<f64>) -> DMatrix<f64> {
    DMatrix::from_fn(columns.nrows(), columns.ncols(), |row, column| columns[(row, column)] * scales[row])
}

/// The largest squared singular values, and the left singular vectors at those lengths.
fn principal_components(columns: &DMatrix<f64>, most: usize) -> (DVector<f64>, DMatrix<f64>) {
    if columns.is_empty() {
        return (DVector::zeros(0), DMatrix::zeros(columns.nrows(), 0));
    }
    let is_wide = columns.ncols() > columns.nrows();
    let shape = SymmetricEigen::new(if is_wide { columns * columns.transpose() } else { columns.tr_mul(columns) });
    let least = 1e-12 * shape.eigenvalues.max();
    let mut order: Vec<usize> = (0..shape.eigenvalues.len()).filter(|&at| shape.eigenvalues[at] > least).collect();
    order.sort_by(|&a, &b| shape.eigenvalues[b].total_cmp(&shape.eigenvalues[a]));
    order.truncate(most);
    let (squares, vectors) = (shape.eigenvalues.select_rows(&order), shape.eigenvectors.select_columns(&order));
    let components =
        if is_wide { vectors * DMatrix::from_diagonal(&squares.map(f64::sqrt)) } else { columns * vectors };
    (squares, components)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rng::Philox;

    #[test]
    fn it_whitens_the_covariance_that_it_was_given() {
        let mut random = Philox::new(1, 0, 0);
        for runs in [3, 20] {
            let deviations = DMatrix::from_fn(6, runs, |row, _| random.normal_double() * (1 + row) as f64);
            let diagonal = DVector::from_fn(6, |row, _| 0.1 + 0.3 * row as f64);
            let weights = Reweighting::new(&diagonal, &deviations, 6);
            let matrix_of = |apply: fn(&Reweighting, &mut [f64])| {
                let mut matrix = DMatrix::identity(6, 6);
                matrix.as_mut_slice().chunks_mut(6).for_each(|column| apply(&weights, column));
                matrix
            };
            let (t, identity) = (matrix_of(Reweighting::apply), DMatrix::identity(6, 6));
            let covariance = DMatrix::from_diagonal(&diagonal) + &deviations * deviations.transpose();
            assert!((&t * covariance * t.transpose() - &identity).amax() < 1e-9);
            assert!((&t * matrix_of(Reweighting::apply_inverse) - identity).amax() < 1e-9);
            assert!((t.transpose() - matrix_of(Reweighting::apply_transpose)).amax() < 1e-12);
        }
    }
}
