//! The clusters' sums in bands of columns, so that a point that moves is added to a whole band at once.

use super::assign::Move;
use crate::array::kmeans::sums::{LIMBS, Scaling, cut};
use crate::array::{Matrix, Real};
use crate::backend::cpu::with_best_instructions;

/// The columns in a band.
pub const BAND: usize = 4;

/// One cluster's sums in one band.
pub type Sums = [[i64; BAND]; LIMBS];

/// `sums` has each cluster's for this band.
pub fn add_moves<T: Real>(x: Matrix<T>, scaling: &Scaling, band: usize, moves: &[Move], sums: &mut [Sums]) {
    // A short last band repeats its last column.
    let numbers: [usize; BAND] = std::array::from_fn(|at| (band * BAND + at).min(x.columns - 1));
    let columns = numbers.map(|number| &x.values[number * x.rows..][..x.rows]);
    let (scales, limb) = (numbers.map(|number| scaling.columns[number].scale), scaling.limb);
    // A single seldom needs a second limb, and a double seldom a third.
    let usual_limbs = size_of::<T>() / 4;
    with_best_instructions(
        #[inline(always)]
        || {
            for &Move { row, from, to } in moves {
                let mut values: [f64; BAND] = std::array::from_fn(|at| columns[at][row as usize].wide() * scales[at]);
                for level in 0..LIMBS {
                    let (mut wholes, mut left) = ([0; BAND], 0);
                    for (whole, value) in wholes.iter_mut().zip(&mut values) {
                        let rest;
                        (*whole, rest) = cut(*value);
                        (*value, left) = (rest * limb, left | rest.to_bits());
                    }
                    sums[to as usize][level].iter_mut().zip(wholes).for_each(|(sum, whole)| *sum += whole);
                    if let Some(sums) = sums.get_mut(from as usize) {
                        sums[level].iter_mut().zip(wholes).for_each(|(sum, whole)| *sum -= whole);
                    }
                    if level + 1 >= usual_limbs && left << 1 == 0 {
                        break;
                    }
                }
            }
        },
    )
}
