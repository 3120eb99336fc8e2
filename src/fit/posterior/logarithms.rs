//! Chooses the positive parameters that are better sampled as logarithms. Their priors stay as they are.
//!
//! On a linear scale, a product of rates makes a ridge that is curved and grows ever thinner, and a rate with generous
//! bounds fits only in a sliver of them. An emulator follows neither. As logarithms, both are simple.

use nalgebra::DMatrix;

use super::space::Space;

/// What a logarithm must add to the log likelihood of each point. One lognormal value with a spread of 1 gains 0.77.
const LEAST_GAIN: f64 = 0.7;
/// A value is small below this share of its upper bound.
const SMALL: f64 = 0.05;

fn eligible(space: &Space) -> impl Iterator<Item = usize> {
    (0..space.slots.len()).filter(|&at| space.coordinates[at].allows_logarithm())
}

/// Those that are small in one of these sets of values for the slots.
pub fn of_small_values(space: &Space, sets: &[Vec<f64>]) -> Vec<usize> {
    let is_small = |at: usize, values: &[f64]| values[space.slots[at]] < SMALL * space.coordinates[at].bounds[1];
    eligible(space).filter(|&at| sets.iter().any(|values| is_small(at, values))).collect()
}

/// Those that make a cloud of points clearly more normal (Andrews, Gnanadesikan and Warner, Biometrics 27, 1971).
///
/// With S the covariance after the change, a point's mean log likelihood is -ln det S / 2, less the means of the logarithms.
pub fn for_normality(space: &Space, points: &[&[f64]]) -> Vec<usize> {
    let (size, mut chosen) = (space.slots.len(), Vec::from_iter(eligible(space)));
    chosen.retain(|&at| points.iter().all(|point| point[at] > 0.0));
    // The coordinates, and then their logarithms.
    let mut both = DMatrix::from_fn(points.len(), 2 * size, |row, column| match column.checked_sub(size) {
        Some(at) if chosen.contains(&at) => points[row][at].ln(),
        _ => points[row][column % size],
    });
    let means = both.row_mean();
    both.row_iter_mut().for_each(|mut row| row -= &means);
    let covariance = both.tr_mul(&both) / points.len() as f64;
    let score = |logarithms: &[usize]| {
        let places = Vec::from_iter((0..size).map(|at| at + size * usize::from(logarithms.contains(&at))));
        let own = covariance.select_rows(&places).select_columns(&places).cholesky();
        let stretch: f64 = logarithms.iter().map(|&at| means[size + at] + LEAST_GAIN).sum();
        own.map_or(f64::NAN, |own| -own.ln_determinant() / 2.0 - stretch)
    };
    // A product gains only once all its factors are logarithms, so this starts from all.
    for at in chosen.clone() {
        let others = Vec::from_iter(chosen.iter().copied().filter(|&other| other != at));
        if score(&others) > score(&chosen) {
            chosen = others;
        }
    }
    if score(&chosen) > score(&[]) { chosen } else { Vec::new() }
}
