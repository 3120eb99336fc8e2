//! Weighted points, and sharing work on many points among threads.

use rand::{RngExt, SeedableRng};

use super::space::{Random, fresh_random};
use crate::error::Result;
use crate::fit::inference::normalize_logarithms;
use crate::fit::search::Context;

/// A thread takes so many points at a time. The number is fixed, so that threads change no bit.
pub const CHUNK: usize = 64;

/// They add up to 1.
pub fn from_logarithms(logarithms: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut weights = Vec::from_iter(logarithms);
    normalize_logarithms(&mut weights);
    weights
}

/// Kish's effective sample size: (sum of w)^2 / sum of w^2.
pub fn effective_size(weights: &[f64]) -> f64 {
    weights.iter().sum::<f64>().powi(2) / weights.iter().map(|weight| weight * weight).sum::<f64>().max(1e-300)
}

/// The largest power of these weights, up to `most`, that leaves an effective size of `share` of the points.
pub fn affordable_power(logarithms: &[f64], share: f64, most: f64) -> f64 {
    let alive = logarithms.iter().filter(|own| own.is_finite()).count() as f64;
    let is_affordable =
        |power: f64| effective_size(&from_logarithms(logarithms.iter().map(|own| power * own))) >= share * alive;
    let [mut low, mut high] = [1e-250, most];
    if is_affordable(most) {
        return most;
    }
    while high > 1.02 * low {
        let middle = low.sqrt() * high.sqrt();
        *(if is_affordable(middle) { &mut low } else { &mut high }) = middle;
    }
    low
}

/// The places of so many points of equal weight, by systematic resampling (Kitagawa, J. Comput. Graph. Stat. 5, 1996).
pub fn resampled(weights: &[f64], count: usize, random: &mut Random) -> Vec<usize> {
    let (spacing, mut places) = (weights.iter().sum::<f64>() / count as f64, Vec::with_capacity(count));
    let mut gap = spacing * random.random::<f64>();
    for (place, weight) in weights.iter().enumerate() {
        gap -= weight;
        while gap < 0.0 && places.len() < count {
            places.push(place);
            gap += spacing;
        }
    }
    // Rounding may leave the last one out.
    places.resize(count, places.last().copied().unwrap_or(0));
    places
}

/// Work on a few items at a time. It is given the place of the first.
pub fn in_chunks<T: Sync, R: Send>(
    context: &Context,
    items: &[T],
    work: impl Fn(usize, &[T]) -> Result<Vec<R>> + Sync,
) -> Result<Vec<R>> {
    let chunks = items.chunks(CHUNK).enumerate().collect();
    let mut all = Vec::with_capacity(items.len());
    for part in context.evaluator.for_all(chunks, true, |(number, chunk)| work(number * CHUNK, chunk))? {
        all.append(&mut part?);
    }
    Ok(all)
}

/// Work on a few items at a time, with random numbers.
pub fn in_random_chunks<T: Sync, R: Send>(
    context: &Context,
    items: &[T],
    work: impl Fn(&[T], &mut Random) -> Result<Vec<R>> + Sync,
) -> Result<Vec<R>> {
    let seed: u64 = fresh_random(context).random();
    in_chunks(context, items, |first, chunk| work(chunk, &mut Random::seed_from_u64(seed.wrapping_add(first as u64))))
}

/// The same for work on each item.
pub fn at_random<T: Sync, R: Send>(
    context: &Context,
    items: &[T],
    work: impl Fn(&T, &mut Random) -> R + Sync,
) -> Result<Vec<R>> {
    in_random_chunks(context, items, |chunk, random| Ok(chunk.iter().map(|item| work(item, random)).collect()))
}

/// The mean and the variance.
pub fn moments(values: impl Iterator<Item = f64> + Clone) -> [f64; 2] {
    let count = values.clone().count() as f64;
    let mean = values.clone().sum::<f64>() / count;
    [mean, values.map(|value| (value - mean).powi(2)).sum::<f64>() / count]
}

/// It is 0 where either is constant.
pub fn correlation(pairs: impl Iterator<Item = (f64, f64)> + Clone) -> f64 {
    let ([x, xx], [y, yy]) = (moments(pairs.clone().map(|pair| pair.0)), moments(pairs.clone().map(|pair| pair.1)));
    let [xy, _] = moments(pairs.map(|pair| (pair.0 - x) * (pair.1 - y)));
    if xx > 0.0 && yy > 0.0 { xy / xx.sqrt() / yy.sqrt() } else { 0.0 }
}

/// The value with this share of the others below it, or NaN if there are none.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    crate::trace::signal::quantile(values.into_iter().filter(|value| !value.is_nan()), share).unwrap_or(f64::NAN)
}
