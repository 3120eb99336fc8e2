//! The first centroids of a replicate.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::index::sample;
use rand::{RngExt, SeedableRng};

use super::engine::{Engine, trials_for};
use super::options::{ClusterStart, Options};
use crate::array::distance::prepare::directions;
use crate::array::{Matrix, Real, transposed};
use crate::backend::cpu::Executor;
use crate::error::{Result, Status};
use crate::rng::derive_seed;

/// Each replicate has a stream of its own.
pub fn generator(seed: u64, replicate: usize) -> Xoshiro256PlusPlus {
    const PURPOSE: u64 = 0x6b6d;
    Xoshiro256PlusPlus::seed_from_u64(derive_seed(seed, PURPOSE, replicate as u64))
}

pub fn some_rows(generator: &mut Xoshiro256PlusPlus, rows: usize, count: usize) -> Vec<u32> {
    sample(generator, rows, count).into_iter().map(|row| row as u32).collect()
}

/// From a matrix in double precision, prepared as the points were.
fn from_matrix<T: Real>(values: &[f64], options: &Options, executor: Executor) -> Result<Vec<T>> {
    let rows = options.clusters as usize;
    let rounded: Vec<T> = values.iter().map(|&value| T::of(value)).collect();
    if rounded.iter().any(|value| !value.wide().is_finite()) {
        return Err(Status::BadValue.expected("Start", format!("within the range of {}", T::CLASS), "more"));
    }
    let Some(form) = options.distance.row_form() else { return transposed(&rounded, rows) };
    match directions(Matrix { values: &rounded, rows, columns: values.len() / rows }, form, executor)? {
        (points, None) => transposed(points.matrix().values, rows),
        (_, Some(row)) => Err(options.distance.without_direction("Start", row, form)),
    }
}

/// `ends` has each column's least and greatest value.
pub fn centroids<T: Real>(
    engine: &mut dyn Engine<T>,
    options: &Options,
    replicate: usize,
    (rows, ends): (usize, &[[f64; 2]]),
    executor: Executor,
) -> Result<Vec<T>> {
    let (clusters, mut generator) = (options.clusters as usize, generator(options.seed, replicate));
    if let Some(given) = options.given_start {
        return from_matrix(&given[replicate * clusters * ends.len()..][..clusters * ends.len()], options, executor);
    }
    let chosen = match options.start {
        ClusterStart::Plus => {
            let trials = trials_for(clusters);
            engine.seed(&(0..clusters * trials).map(|_| generator.random()).collect::<Vec<f64>>(), trials)?
        }
        // A pilot run that had points enough comes as a given start.
        ClusterStart::Sample | ClusterStart::Cluster => some_rows(&mut generator, rows, clusters),
        ClusterStart::Uniform => {
            let each = ends.iter().flat_map(|ends| std::iter::repeat_n(ends, clusters));
            let values: Vec<f64> = each.map(|[low, high]| low + generator.random::<f64>() * (high - low)).collect();
            return from_matrix(&values, options, executor);
        }
    };
    engine.gather(&chosen)
}
