//! Tells one twitch from noise, which may be white or may wander slowly.

use super::signal::{highest, mean, noise, range, resolution, root_mean_square, smoothed};

/// A trace is judged by the means of at most this many blocks of samples, so that a higher rate lowers the noise.
const MOST_BLOCKS: usize = 256;
/// A twitch is at least this many times as high as white noise. White noise alone reaches about 4.
pub const CLEAR_OF_WHITE_NOISE: f64 = 7.0;
/// The same for noise that wanders, which can itself look like one rise and one fall.
const CLEAR_OF_SLOW_NOISE: f64 = 16.0;
/// That holds if its rise is also this many times what a random walk with the same steps would climb in that time.
const CLEAR_OF_WALK: f64 = 6.0;
/// A random walk seldom undoes this share of its rise, so a trace that does needs only the next factor.
const FULL_RETURN: f64 = 0.8;
const CLEAR_OF_WALK_IF_RETURNING: f64 = 2.5;
/// Otherwise it must be this many times as high as the noise.
const CLEAR_OF_ANY_NOISE: f64 = 35.0;
/// Noise wanders where neighbouring residuals have this correlation.
const SLOW_CORRELATION: f64 = 0.4;
/// A rise counts only as far as this share of it is undone again, since drift rises too.
const LEAST_RETURN: f64 = 0.4;
/// Fewer samples than this do not show the instrument's resolution.
const LEAST_TO_SHOW_ROUNDING: usize = 24;
/// A trace with more than one bump still holds a twitch if this share of it is a quiet rest,
const RESTING_SHARE: f64 = 0.3;
/// which keeps within a band this many times narrower than the twitch is high.
const CLEAR_OF_REST: f64 = 40.0;

/// The least-squares curve that never falls, by pooling adjacent violators (Ayer et al. 1955).
fn rising_fit(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut pools: Vec<(f64, usize)> = Vec::new();
    for value in values {
        let (mut level, mut count) = (value, 1);
        while let Some((earlier, more)) = pools.pop_if(|pool| pool.0 > level) {
            level += (earlier - level) * more as f64 / (count + more) as f64;
            count += more;
        }
        pools.push((level, count));
    }
    pools.into_iter().flat_map(|(level, count)| std::iter::repeat_n(level, count)).collect()
}

/// The least-squares curve that only rises before `top`, and only falls after it.
pub fn one_peak_fit(values: &[f64], top: usize) -> Vec<f64> {
    let mut fit = rising_fit(values[..top].iter().copied());
    fit.extend(rising_fit(values[top..].iter().rev().copied()).into_iter().rev());
    fit
}

/// Whether values that point up rise and fall once by far more than they scatter about that course.
pub fn holds_a_twitch(values: &[f64]) -> bool {
    let blocks: Vec<f64> = values.chunks(values.len().div_ceil(MOST_BLOCKS)).map(mean).collect();
    let calm = smoothed(&blocks, blocks.len() / 100);
    let fit = one_peak_fit(&blocks, highest(&calm));
    let residuals: Vec<f64> = blocks.iter().zip(&fit).map(|(value, fitted)| value - fitted).collect();
    // The fit follows the one highest sample exactly, so it is smoothed before its height is taken.
    let course = smoothed(&fit, (blocks.len() / 100).max(1));
    let (rise, fall) = (range(&course[..=highest(&course)]), range(&course[highest(&course)..]));
    let height = range(&course).min(rise.min(fall) / LEAST_RETURN);
    // A few values of a coarse instrument can be equal by chance.
    let rounding = if values.len() < LEAST_TO_SHOW_ROUNDING { 0.0 } else { resolution(values) };
    let scatter = root_mean_square(residuals.iter().copied());
    if scatter == 0.0 {
        return range(values) > CLEAR_OF_WHITE_NOISE * rounding;
    }
    let lagged: f64 = residuals.windows(2).map(|pair| pair[0] * pair[1]).sum();
    let correlation = lagged / (scatter * scatter * residuals.len() as f64);
    let slowness = (correlation / SLOW_CORRELATION).clamp(0.0, 1.0);
    // A random walk climbs by its step times the root of the number of steps.
    let climbing = course[..highest(&course)]
        .iter()
        .filter(|&&value| value > course[0] + 0.1 * rise && value < course[0] + 0.9 * rise);
    let walk = noise(&blocks) * (3.0 * (climbing.count() + 1) as f64).sqrt();
    let returns = rise.min(fall) > FULL_RETURN * rise.max(fall);
    let is_no_walk = height > walk * if returns { CLEAR_OF_WALK_IF_RETURNING } else { CLEAR_OF_WALK };
    let slow_factor = if is_no_walk { CLEAR_OF_SLOW_NOISE } else { CLEAR_OF_ANY_NOISE };
    let least = CLEAR_OF_WHITE_NOISE + (slow_factor - CLEAR_OF_WHITE_NOISE) * slowness;
    height > least * scatter.max(rounding / 2.0) || height > CLEAR_OF_REST * narrowest_band(calm).max(rounding / 2.0)
}

/// The width of the narrowest band that holds the resting share of the values.
fn narrowest_band(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    let count = ((RESTING_SHARE * values.len() as f64) as usize).max(10);
    values.windows(count).map(|band| band[count - 1] - band[0]).fold(f64::INFINITY, f64::min)
}
