//! A Jacobian from a cloud of points.
//!
//! The cloud is narrow where the residuals change fast and wide where they do not, so that every direction stands
//! clear of the simulation's noise. Its points come in opposite pairs that share random numbers: their difference is
//! free of curvature, and of as much noise as the model allows.

use nalgebra::{DMatrix, DVector, SymmetricEigen};

use super::descent::Descent;
use super::slope::scaled_residuals;
use crate::fit::evaluate::Point;
use crate::fit::objective::Trial;
use crate::fit::problem::{Block, Problem};
use crate::optimize::quadratic::Program;

/// Half-widths, in units: before anything is known of the curvature, and the least that is not lost in rounding.
const FIRST_WIDTH: f64 = 0.05;
const NARROWEST: f64 = 1e-10;
/// Bounds and failures shorten pairs. A direction whose squared span, in half-widths, is below this gets no slope.
const LEAST_SPAN: f64 = 0.02;

/// Opposite pairs of points, along the axes of an ellipsoid. Each pair moves the coordinates of all blocks alike.
pub struct Cloud {
    blocks: Vec<Block>,
    /// In a block's coordinates: a column for each axis, as long as its half-width, in units.
    local_axes: DMatrix<f64>,
    /// Of the points from the centre, in units.
    offsets: Vec<DVector<f64>>,
    pub points: Vec<Point>,
}

/// The RMS changes of the residuals that the two points of a pair make alike, and in opposite ways. Only the second is
/// a slope.
pub struct Bend {
    pub alike: f64,
    pub opposite: f64,
    /// The pair's half-width, in units.
    pub axis: f64,
}

/// The axes of the ellipsoid x' M x = 1.
fn axes_of(metric: DMatrix<f64>, widest: f64) -> Option<DMatrix<f64>> {
    let most_steps = 100 * metric.nrows();
    let found = SymmetricEigen::try_new(metric, f64::EPSILON, most_steps)?;
    let widths = found.eigenvalues.map(|value| value.sqrt().recip().min(widest).max(NARROWEST));
    Some(found.eigenvectors * DMatrix::from_diagonal(&widths))
}

/// Of a matrix whose columns are orthogonal.
pub fn inverse_of_axes(axes: &DMatrix<f64>) -> DMatrix<f64> {
    let mut inverse = axes.transpose();
    inverse.row_iter_mut().for_each(|mut row| row /= row.norm_squared());
    inverse
}

impl Cloud {
    /// Each point changes the RMS of the residuals by about `reach`, and lies at most `widest` units from the centre.
    pub fn new(problem: &Problem, descent: &Descent, centre: &[f64], reach: f64, widest: f64) -> Self {
        let (size, blocks) = (descent.dimensions(), descent.layout.blocks(problem));
        let local_size = blocks[0].coordinates.len();
        // From a block's coordinates to those of all.
        let spread = DMatrix::from_fn(size, local_size, |at, own| {
            f64::from(blocks.iter().any(|block| block.coordinates[own] == at))
        });
        let stiffness = (descent.curvature.len() == size * size && reach > 0.0 && size > 0)
            .then(|| DMatrix::from_column_slice(size, size, &descent.curvature) / reach.powi(2))
            .filter(|stiffness| stiffness.iter().all(|entry| entry.is_finite()));
        let metric = |stiffness: DMatrix<f64>| {
            DMatrix::from_diagonal_element(stiffness.nrows(), stiffness.nrows(), widest.powi(-2)) + stiffness
        };
        let local_axes =
            stiffness.as_ref().and_then(|stiffness| axes_of(metric(spread.tr_mul(stiffness) * &spread), widest));
        let factor = stiffness
            .filter(|_| local_axes.is_some())
            .and_then(|stiffness| metric(stiffness).cholesky())
            .map(|found| found.unpack());
        let local_axes =
            local_axes.unwrap_or(DMatrix::from_diagonal_element(local_size, local_size, widest.min(FIRST_WIDTH)));
        // Clipping one coordinate would change the stiff directions, so a point comes back inside along the soft ones.
        let limits = descent.limits(centre);
        let inside = |offset: DVector<f64>| {
            let [low, high] =
                limits.each_ref().map(|ends| ends.iter().zip(&offset).map(|(end, at)| end - at).collect::<Vec<_>>());
            let is_outside = low.iter().any(|&gap| gap > 0.0) || high.iter().any(|&gap| gap < 0.0);
            let program =
                Program { factor: factor.as_ref(), gradient: &DVector::zeros(size), rows: &[], low: &low, high: &high };
            let back = is_outside.then(|| program.solve()).flatten();
            descent.moved(centre, &back.map_or(offset.clone(), |solution| &offset + solution.step))
        };
        let axes = spread * &local_axes;
        let places: Vec<Vec<f64>> = axes.column_iter().flat_map(|axis| [inside(axis.into()), inside(-axis)]).collect();
        let offsets = places.iter().map(|place| descent.step_between(centre, place)).collect();
        Self {
            blocks,
            local_axes,
            offsets,
            points: places.iter().map(|place| descent.point_at(problem, place)).collect(),
        }
    }

    /// In all coordinates: orthogonal columns, along each of which the Jacobian has as much noise.
    pub fn axes(&self) -> DMatrix<f64> {
        if self.blocks.len() == 1 {
            return self.local_axes.clone();
        }
        let (size, count, inverse) =
            (self.offsets[0].len(), self.blocks.len() as f64, inverse_of_axes(&self.local_axes));
        let (local, mut metric) = (inverse.tr_mul(&inverse) / count, DMatrix::zeros(size, size));
        for Block { coordinates, .. } in &self.blocks {
            for (at, entry) in local.iter().enumerate() {
                metric[(coordinates[at % coordinates.len()], coordinates[at / coordinates.len()])] += entry;
            }
        }
        let widest = self.local_axes.column_iter().map(|axis| axis.norm()).fold(0.0, f64::max) * count.sqrt();
        axes_of(metric, widest).unwrap_or(DMatrix::from_diagonal_element(size, size, widest))
    }

    /// For each block, the matrix that turns the pairs' differences into slopes. It is a regression, since bounds and
    /// failures bend the pairs.
    fn regressions(&self, trials: &[Option<Trial>]) -> impl Iterator<Item = (&Block, DMatrix<f64>)> {
        let (size, inverse) = (self.local_axes.ncols(), inverse_of_axes(&self.local_axes));
        self.blocks.iter().map(move |block| {
            let end = |at: usize, own: usize| {
                if trials[at].is_some() { self.offsets[at][block.coordinates[own]] } else { 0.0 }
            };
            let spans =
                &inverse * DMatrix::from_fn(size, size, |own, pair| end(2 * pair, own) - end(2 * pair + 1, own));
            let mut shape = SymmetricEigen::new(&spans * spans.transpose());
            shape.eigenvalues.apply(|square| *square = if *square > LEAST_SPAN { square.recip() } else { 0.0 });
            (block, spans.transpose() * shape.recompose() * &inverse)
        })
    }

    /// For each pair that did not fail.
    pub fn bends(&self, centre: &DVector<f64>, trials: &[Option<Trial>]) -> Vec<Bend> {
        let bend = |(pair, axis): (&[Option<Trial>], f64)| {
            let [up, down] = [pair[0].as_ref()?, pair[1].as_ref()?].map(scaled_residuals);
            Some(Bend { alike: ((&up + &down) / 2.0 - centre).norm(), opposite: (up - down).norm() / 2.0, axis })
        };
        trials.chunks(2).zip(self.local_axes.column_iter().map(|axis| axis.norm())).filter_map(bend).collect()
    }

    /// For each pair: how far the mean of its residuals lies from the plane through the centre. 0 if it failed.
    pub fn sags(&self, centre: &DVector<f64>, trials: &[Option<Trial>]) -> DMatrix<f64> {
        let (jacobian, mut sags) = (self.jacobian(centre, trials), DMatrix::zeros(centre.len(), trials.len() / 2));
        for ((mut sag, pair), offsets) in sags.column_iter_mut().zip(trials.chunks(2)).zip(self.offsets.chunks(2)) {
            if let [Some(up), Some(down)] = pair {
                let sum = scaled_residuals(up) + scaled_residuals(down) - &jacobian * (&offsets[0] + &offsets[1]);
                sag.copy_from(&(sum / 2.0 - centre));
            }
        }
        sags
    }

    /// Of the scaled residuals, by units. Where a point failed, the centre stands in for it.
    pub fn jacobian(&self, centre: &DVector<f64>, trials: &[Option<Trial>]) -> DMatrix<f64> {
        self.slopes(centre, trials, 0.0, |_| 0.0).0
    }

    /// The same, and the gradient of another value of the trials. Each block is taken to have an equal part in that.
    pub fn slopes(
        &self,
        centre: &DVector<f64>,
        trials: &[Option<Trial>],
        value_at_centre: f64,
        value: impl Fn(&Trial) -> f64,
    ) -> (DMatrix<f64>, DVector<f64>) {
        let (pairs, size) = (self.local_axes.ncols(), self.offsets.first().map_or(0, DVector::len));
        if pairs == 0 {
            return (DMatrix::zeros(centre.len(), 0), DVector::zeros(0));
        }
        let end = |at: usize| trials[at].as_ref().map_or_else(|| centre.clone(), scaled_residuals);
        let differences =
            DMatrix::from_columns(&Vec::from_iter((0..pairs).map(|pair| end(2 * pair) - end(2 * pair + 1))));
        let value_at = |at: usize| trials[at].as_ref().map_or(value_at_centre, &value) / self.blocks.len() as f64;
        let rises = DVector::from_fn(pairs, |pair, _| value_at(2 * pair) - value_at(2 * pair + 1));
        let (mut jacobian, mut gradient) = (DMatrix::zeros(centre.len(), size), DVector::zeros(size));
        for (block, regression) in self.regressions(trials) {
            for (&at, weights) in block.coordinates.iter().zip(regression.column_iter()) {
                gradient[at] += rises.dot(&weights);
                for rows in &block.rows {
                    jacobian.view_range_mut(rows.clone(), at).gemv(
                        1.0,
                        &differences.rows_range(rows.clone()),
                        &weights,
                        0.0,
                    );
                }
            }
        }
        (jacobian, gradient)
    }
}
