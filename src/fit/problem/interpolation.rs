//! A model's output between the times at which it ran.

/// With fewer times than this, straight lines between a model's outputs would cut off its peaks.
const FINE_GRID: usize = 200;
/// The samples through which a polynomial is then laid.
const STENCIL: usize = 6;
/// Two slopes are one within this share of the steepest nearby.
const STRAIGHT: f64 = 1e-5;

/// Lagrange's polynomial through the samples around the gap that starts at `before`. `None` where they are too uneven
/// for that, or where the gap continues a straight piece, as before an onset or at an input's corner.
fn polynomial(times: &[f64], values: &[f64], before: usize, time: f64) -> Option<f64> {
    let first = (before + 1).saturating_sub(STENCIL / 2).min(times.len().checked_sub(STENCIL)?);
    let (gap, own) = (times[before + 1] - times[before], before - first);
    let (times, values) = (&times[first..first + STENCIL], &values[first..first + STENCIL]);
    let is_even = times.windows(2).all(|pair| (0.4..2.5).contains(&((pair[1] - pair[0]) / gap)));
    let slopes: [f64; STENCIL - 1] =
        std::array::from_fn(|at| (values[at + 1] - values[at]) / (times[at + 1] - times[at]));
    let rounding = STRAIGHT * slopes.iter().fold(0.0, |most: f64, slope| most.max(slope.abs()));
    let mut beside = [own.wrapping_sub(1), own + 1].into_iter().filter_map(|at| slopes.get(at));
    let is_straight = beside.any(|slope| (slope - slopes[own]).abs() <= rounding);
    let weight = |own: usize| {
        let others = (0..STENCIL).filter(|&other| other != own);
        let fraction = |[above, below]: [f64; 2], other: usize| {
            [above * (time - times[other]), below * (times[own] - times[other])]
        };
        let [above, below] = others.fold([1.0; 2], fraction);
        above / below
    };
    let sum = || (1..STENCIL).fold(values[0], |sum, own| sum + weight(own) * (values[own] - values[0]));
    (is_even && !is_straight).then(sum).filter(|value| value.is_finite())
}

/// Constant beyond the ends.
pub fn interpolate(times: &[f64], values: &[f64], time: f64) -> f64 {
    let last = times.len() - 1;
    if time <= times[0] || time >= times[last] {
        return if time <= times[0] { values[0] } else { values[last] };
    }
    // Samples are usually evenly spaced, and then this guess is right.
    let mut before = (((time - times[0]) / (times[last] - times[0]) * last as f64) as usize).min(last - 1);
    if !(times[before]..=times[before + 1]).contains(&time) {
        before = times.partition_point(|&sample| sample <= time) - 1;
    }
    let share = (time - times[before]) / (times[before + 1] - times[before]);
    let curved = (times.len() < FINE_GRID).then(|| polynomial(times, values, before, time)).flatten();
    curved.unwrap_or(values[before] + (values[before + 1] - values[before]) * share)
}
