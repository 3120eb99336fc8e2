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
use crate::fit::problem::Problem;
use crate::optimize::quadratic::Program;

/// Half-widths, in units: before anything is known of the curvature, and the least that is not lost in rounding.
const FIRST_WIDTH: f64 = 0.05;
const NARROWEST: f64 = 1e-10;
/// Bounds and failures shorten pairs. A direction whose squared span, in half-widths, is below this gets no slope.
const LEAST_SPAN: f64 = 0.02;

/// Opposite pairs of points, along the axes of an ellipsoid around a descent's centre.
pub struct Cloud {
    /// A column for each axis, as long as its half-width, in units.
    pub axes: DMatrix<f64>,
    /// Of the points from the centre, in units.
    offsets: Vec<DVector<f64>>,
    pub points: Vec<Point>,
}

impl Cloud {
    /// Each point changes the RMS of the residuals by about `reach`, and lies at most `widest` units from the centre.
    pub fn new(problem: &Problem, descent: &Descent, reach: f64, widest: f64) -> Self {
        let (size, centre) = (descent.dimensions(), &descent.centre);
        let metric = (descent.curvature.len() == size * size && reach > 0.0 && size > 0).then(|| {
            let stiffness = DMatrix::from_column_slice(size, size, &descent.curvature) / reach.powi(2);
            stiffness + DMatrix::from_diagonal_element(size, size, widest.powi(-2))
        });
        let shape = metric.filter(|metric| metric.iter().all(|entry| entry.is_finite())).and_then(|metric| {
            let found = SymmetricEigen::try_new(metric.clone(), f64::EPSILON, 100 * size)?;
            let widths = found.eigenvalues.map(|value| value.sqrt().recip().min(widest).max(NARROWEST));
            Some((found.eigenvectors * DMatrix::from_diagonal(&widths), metric.cholesky().map(|found| found.unpack())))
        });
        let (axes, factor) =
            shape.unwrap_or((DMatrix::from_diagonal_element(size, size, widest.min(FIRST_WIDTH)), None));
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
        let places: Vec<Vec<f64>> = axes.column_iter().flat_map(|axis| [inside(axis.into()), inside(-axis)]).collect();
        let offsets = places.iter().map(|place| descent.step_between(centre, place)).collect();
        Self { axes, offsets, points: places.iter().map(|place| descent.point_at(problem, place)).collect() }
    }

    /// Of the scaled residuals, by units. Where a point failed, the centre stands in for it.
    pub fn jacobian(&self, centre: &DVector<f64>, trials: &[Option<Trial>]) -> DMatrix<f64> {
        let size = self.axes.ncols();
        let end = |at: usize| match &trials[at] {
            Some(trial) => (self.offsets[at].clone(), scaled_residuals(trial)),
            None => (DVector::zeros(size), centre.clone()),
        };
        let (mut spans, mut differences) = (DMatrix::zeros(size, size), DMatrix::zeros(centre.len(), size));
        let inverse = self.inverse_axes();
        for pair in 0..size {
            let ((a, at_a), (b, at_b)) = (end(2 * pair), end(2 * pair + 1));
            spans.set_column(pair, &(&inverse * (a - b)));
            differences.set_column(pair, &(at_a - at_b));
        }
        // A regression, since bounds and failures bend the pairs.
        let mut shape = SymmetricEigen::new(&spans * spans.transpose());
        shape.eigenvalues.apply(|square| *square = if *square > LEAST_SPAN { square.recip() } else { 0.0 });
        differences * (spans.transpose() * shape.recompose() * inverse)
    }

    pub fn inverse_axes(&self) -> DMatrix<f64> {
        let mut inverse = self.axes.transpose();
        inverse.row_iter_mut().for_each(|mut row| row /= row.norm_squared());
        inverse
    }
}
