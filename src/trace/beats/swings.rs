//! Finds the rises and falls that are beats. Each is judged by its own height, so slow drift hides none.

use super::grid::Grid;
use crate::trace::signal::{extremes, highest, mean, median, noise, running_median, share_below, smoothed};

/// Filtering over this many ms on either side removes mains hum and a stimulus's artefact, and keeps any twitch.
const HUM_REACH: f64 = 10.0;
/// The least height of a beat, over that of the usual one.
pub const LEAST_SHARE: f64 = 0.35;

pub struct Swings {
    /// The recording without its spikes and its overall slope, smoothed.
    values: Vec<f64>,
    /// The indices of its peaks and troughs, which alternate. There are at least three.
    turns: Vec<usize>,
    /// The height of the usual swing, unless a threshold was given.
    pub usual_height: Option<f64>,
}

/// A beat's upstroke, in samples.
#[derive(Clone, Copy)]
pub struct Rise {
    /// Where it is halfway up.
    pub half: f64,
    /// From a quarter to three quarters of the way.
    pub duration: f64,
    pub peak: usize,
    /// From halfway up until it is halfway down again, if the record holds that.
    pub width: Option<f64>,
}

impl Swings {
    /// `None` where nothing stands out of the noise. `threshold` replaces the least height. The usual height is sought
    /// among the swings below `tallest`.
    pub fn find(grid: &Grid, threshold: Option<f64>, tallest: f64) -> Option<Self> {
        let count = grid.values.len();
        let mut reach = ((HUM_REACH / grid.spacing).round() as usize).min(count / 100);
        let level = without_slope(running_median(&grid.values, reach.max(1)));
        // Rounding alone must not count as beats.
        let size = grid.values.iter().fold(0.0, |size: f64, value| size.max(value.abs()));
        let deviation = noise(&grid.values).max(1e-11 * size);
        loop {
            let values = smoothed(&smoothed(&level, reach), reach);
            // Noise alone seldom spans more than this.
            let span = (1.0 + (8.0 * (count as f64).ln()).sqrt()) * deviation / ((2 * reach + 1) as f64).sqrt();
            let usual = usual_height(&values, span, tallest).filter(|&height| height > 1.5 * span);
            if let Some(least) = threshold.or(usual.map(|height| (LEAST_SHARE * height).max(0.8 * span))) {
                let turns = turning_points(&values, least);
                return (turns.len() >= 3).then_some(Self {
                    values,
                    turns,
                    usual_height: usual.filter(|_| threshold.is_none()),
                });
            }
            reach = 2 * reach + 1;
            // More smoothing would only shrink the tall swings until they passed for smaller ones.
            if reach > count / 40 || tallest.is_finite() {
                return None;
            }
        }
    }

    pub fn upwardness(&self) -> f64 {
        upwardness(&self.values, &self.turns)
    }

    /// Of beats that point this way, +1 or -1.
    pub fn rises(&self, sign: f64) -> Vec<Rise> {
        let rise = |(index, pair): (usize, &[usize])| {
            let swing: Vec<f64> = self.values[pair[0]..=pair[1]].iter().map(|value| sign * value).collect();
            (swing[0] < swing[swing.len() - 1]).then(|| {
                // During a long rest the level may drift, so only the last of it counts.
                let middle = swing[0].midpoint(swing[swing.len() - 1]);
                let climb = swing.iter().rev().take_while(|&&value| value > middle).count();
                let skipped = swing.len().saturating_sub(4 * climb + 2);
                let swing = &swing[skipped..];
                let half = (pair[0] + skipped) as f64 + time_below(swing, 0.5);
                let fall = self.turns.get(index + 2).map(|&trough| &self.values[pair[1]..=trough]);
                let half_fall = fall.and_then(|fall| fall.iter().position(|value| sign * value < middle));
                Rise {
                    half,
                    width: half_fall.map(|steps| (pair[1] + steps) as f64 - half),
                    duration: time_below(swing, 0.75) - time_below(swing, 0.25),
                    peak: pair[1],
                }
            })
        };
        self.turns.windows(2).enumerate().filter_map(rise).collect()
    }
}

/// Positive if the swings between these turns are beats that point up, negative if down, and near 0 in doubt. A muscle
/// spends longer near rest than near its peak, and contracts faster than it relaxes.
pub fn upwardness(values: &[f64], turns: &[usize]) -> f64 {
    let (mut dwell, mut rising, mut falling) = (Vec::new(), Vec::new(), Vec::new());
    // The record may cut its first and last swings short.
    let whole = if turns.len() > 4 { &turns[1..turns.len() - 1] } else { turns };
    for pair in whole.windows(2) {
        let swing = &values[pair[0]..=pair[1]];
        let (quarter, three_quarters) = (time_below(swing, 0.25), time_below(swing, 0.75));
        dwell.push((quarter, (swing.len() - 1) as f64 - three_quarters));
        if swing[0] < swing[swing.len() - 1] { &mut rising } else { &mut falling }.push(three_quarters - quarter);
    }
    // Medians over the cycles, so that a long artefact counts no more than a beat.
    let cycles = dwell.windows(2.min(dwell.len()));
    let total = |cycle: &[(f64, f64)]| cycle.iter().fold((0.0, 0.0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
    let low_over_high = median(cycles.map(total).map(|(low, high)| low / high)).unwrap_or(1.0);
    let speeds = median(falling).zip(median(rising)).map_or(1.0, |(fall, rise)| fall / rise);
    (low_over_high * speeds).ln()
}

/// The samples that a swing spends below this share of the way from its lower end to its higher.
pub fn time_below(swing: &[f64], share: f64) -> f64 {
    let (first, last) = (swing[0], swing[swing.len() - 1]);
    let level = first.min(last) + share * (last - first).abs();
    swing.windows(2).map(|step| share_below(step[0], step[1], level)).sum()
}

fn without_slope(mut values: Vec<f64>) -> Vec<f64> {
    let (count, level) = (values.len() as f64, mean(&values));
    let offset = |index: usize| index as f64 - (count - 1.0) / 2.0;
    let moment: f64 = values.iter().enumerate().map(|(index, value)| offset(index) * (value - level)).sum();
    let slope = 12.0 * moment / (count * (count * count - 1.0));
    // A few beats have a slope of their own, which is not drift.
    let (low, high) = extremes(&values);
    let slope = if (values[values.len() - 1] - values[0]).abs() < 0.25 * (high - low) { 0.0 } else { slope };
    values.iter_mut().enumerate().for_each(|(index, value)| *value -= level + slope * offset(index));
    values
}

/// The points at which the values turn back by more than `least`, and the extreme after the last such turn.
pub fn turning_points(values: &[f64], least: f64) -> Vec<usize> {
    let (mut turns, mut low, mut high, mut is_rising) = (Vec::new(), 0, 0, None);
    for (index, &value) in values.iter().enumerate() {
        high = if value > values[high] { index } else { high };
        low = if value <= values[low] { index } else { low };
        if is_rising != Some(true) && value - values[low] > least {
            turns.push(low);
            (high, is_rising) = (index, Some(true));
        } else if is_rising != Some(false) && values[high] - value > least {
            turns.push(high);
            (low, is_rising) = (index, Some(false));
        }
    }
    turns.extend(is_rising.map(|is_rising| if is_rising { high } else { low }));
    turns
}

/// The height of the cycles that make up most of the signal, among those from `least` to `most`.
fn usual_height(values: &[f64], least: f64, most: f64) -> Option<f64> {
    // Rainflow counting: a cycle closes when it lies within the swings on both sides of it.
    let (mut cycles, mut open): (Vec<(f64, f64)>, Vec<f64>) = (Vec::new(), Vec::new());
    for turn in turning_points(values, least) {
        open.push(values[turn]);
        while let [.., a, b, c, d] = open[..]
            && (c - b).abs() <= (b - a).abs().min((d - c).abs())
        {
            cycles.push(((c - b).abs(), 1.0));
            open.drain(open.len() - 3..open.len() - 1);
        }
    }
    cycles.extend(open.windows(3).map(|three| ((three[1] - three[0]).abs().min((three[2] - three[1]).abs()), 0.5)));
    cycles.retain(|cycle| cycle.0 < most);
    // Beats outweigh both many ripples and a few large waves of drift. Cycles within a factor of two pool their weight.
    cycles.sort_by(|a, b| a.0.total_cmp(&b.0));
    let tallest = cycles.last()?.0;
    let mut sums = vec![0.0];
    for (height, count) in &cycles {
        sums.push(sums[sums.len() - 1] + count * (height / tallest).powf(1.5));
    }
    let pool = |start: usize| start..cycles.partition_point(|cycle| cycle.0 <= 2.0 * cycles[start].0);
    let weights: Vec<f64> = (0..cycles.len()).map(pool).map(|pool| sums[pool.end] - sums[pool.start]).collect();
    median(cycles[pool(highest(&weights))].iter().map(|cycle| cycle.0))
}
