//! Greedy k-means++ (Arthur and Vassilvitskii). kernels/kmeans/seeding.cuh describes it, and is its twin.

use crate::array::distance::cpu::Tiler;
use crate::array::distance::rule::Rule;
use crate::array::{Matrix, Real, ranges, seconds_a_term};
use crate::backend::cpu::{Executor, try_zeroed, with_best_instructions};
use crate::error::Result;

const CHUNK: usize = 1024;
/// Candidates that tie must not be told apart by the order of a sum.
const CLEARLY_LESS: f64 = 1.0 - 1e-10;

/// For one thread.
pub fn round_seconds<T: Real>(rows: usize, columns: usize, trials: usize, executor: &Executor) -> f64 {
    let pairs = trials.next_multiple_of(4) as f64 * (columns + 12) as f64 * seconds_a_term::<T>(executor);
    rows as f64 * (pairs + 0.1e-9 * (columns * size_of::<T>()) as f64)
}

/// The weight in which `mark` falls, which becomes a mark within it. Rounding cannot lead to a weight of 0.
fn locate(weights: impl Iterator<Item = f64>, mark: &mut f64) -> usize {
    let mut found = 0;
    for (index, weight) in weights.enumerate().filter(|(_, weight)| *weight > 0.0) {
        found = index;
        if *mark < weight {
            break;
        }
        *mark -= weight;
    }
    found
}

/// Lowers each weight to at most its old one, and sums them in lanes.
#[inline(always)]
fn lower_and_sum<T: Real>(weights: &mut [T], old: Option<&[T]>) -> f64 {
    for (weight, &old) in weights.iter_mut().zip(old.unwrap_or_default()) {
        *weight = if old < *weight { old } else { *weight };
    }
    let ((runs, rest), mut lanes) = (weights.as_chunks::<16>(), [0.0; 16]);
    for run in runs {
        lanes.iter_mut().zip(run).for_each(|(sum, weight)| *sum += weight.wide());
    }
    lanes.into_iter().chain(rest.iter().map(|weight| weight.wide())).sum()
}

pub fn seed<T: Real>(
    x: Matrix<T>,
    rule: Rule,
    uniforms: &[f64],
    trials: usize,
    executor: &Executor,
) -> Result<Vec<u32>> {
    let (chunks, seconds) = (x.rows.div_ceil(CHUNK), round_seconds::<T>(x.rows, x.columns, trials, executor));
    // [chunk][trial][row of the chunk], for the last round and for this one.
    let mut before: Vec<T> = try_zeroed("k-means++", chunks * trials * CHUNK)?;
    let (mut now, mut sums) = (try_zeroed::<T>("k-means++", before.len())?, vec![0.0; chunks * trials]);
    let (mut chosen, mut best, mut total) = (Vec::new(), 0, 0.0);
    let instructions = executor.instructions;
    for (round, uniforms) in uniforms.chunks(trials).enumerate() {
        let weights_in = |chunk: usize| &before[(chunk * trials + best) * CHUNK..][..CHUNK.min(x.rows - chunk * CHUNK)];
        let draw = |&uniform: &f64| {
            if total == 0.0 {
                return ((uniform * x.rows as f64) as usize).min(x.rows - 1) as u32;
            }
            let mut mark = uniform * total;
            let chunk = locate(sums.chunks(trials).map(|sums| sums[best]), &mut mark);
            (chunk * CHUNK + locate(weights_in(chunk).iter().map(|weight| weight.wide()), &mut mark)) as u32
        };
        let candidates: Vec<u32> = uniforms[..if round == 0 { 1 } else { trials }].iter().map(draw).collect();
        let points = x.select(&candidates)?;

        let items = ranges(0..x.rows, CHUNK).zip(now.chunks_mut(trials * CHUNK).zip(sums.chunks_mut(trials)));
        executor.each_with(seconds, items, |tiler: &mut Tiler<T>, (rows, (weights, sums)), stop| {
            for part in ranges(0..rows.len(), Tiler::<T>::height(x.columns)) {
                let each = weights.chunks_mut(CHUNK).take(candidates.len());
                let mut parts: Vec<_> = each.map(|weights| &mut weights[part.clone()]).collect();
                let sides = [(x, rows.start + part.start..rows.start + part.end), (points.matrix(), 0..parts.len())];
                tiler.fill(instructions, sides, rule, &mut parts, stop)?;
            }
            let old = (round > 0).then(|| weights_in(rows.start / CHUNK));
            for (weights, sum) in weights.chunks_mut(CHUNK).zip(sums).take(candidates.len()) {
                *sum = with_best_instructions(
                    #[inline(always)]
                    || lower_and_sum(&mut weights[..rows.len()], old),
                );
            }
            Ok(())
        })?;

        for trial in 0..candidates.len() {
            let sum: f64 = sums.chunks(trials).map(|sums| sums[trial]).sum();
            if trial == 0 || sum < total * CLEARLY_LESS {
                (best, total) = (trial, sum);
            }
        }
        chosen.push(candidates[best]);
        std::mem::swap(&mut before, &mut now);
    }
    Ok(chosen)
}
