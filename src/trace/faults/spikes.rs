//! Lost frames, tall spikes, and stretches in which the values jump to and fro.

use std::ops::Range;

use super::scale::Scale;
use crate::trace::signal::{extremes, median, steps};

/// A spike, or a step among erratic values, exceeds the noise of a step by this factor. Normal noise does so less
/// than once in a million samples.
const NOISE_FACTOR: f64 = 5.0;
/// A spike's least height over the signal's. With few samples in a twitch the running median cuts off much of the
/// peak, which must not pass for a spike.
const SPIKE_HEIGHT_IF_FINE: f64 = 0.6;
const SPIKE_HEIGHT_IF_COARSE: f64 = 2.5;
/// A spike's skirt is left out with it, down to this share of that least height.
const SKIRT_SHARE: f64 = 0.1;

/// Spikes of more than this many samples take up at most the next share of a record.
const SMOOTH_SAMPLES: usize = 20;
const MOST_IN_SPIKES: f64 = 0.08;

/// A value for lost frames occurs at least this often, and lies this many times the range of the others from them.
const LEAST_FILLS: usize = 3;
const FILL_DISTANCE: f64 = 1.5;
/// If it is a zero within that range, it is this many times as common as the values next to it.
const FILL_EXCESS: usize = 12;

/// A twitch turns sharply once, at its peak. An erratic stretch turns at least this often,
const LEAST_TURNS: usize = 4;
/// with at most this many samples from one turn to the next.
const MOST_BETWEEN_TURNS: usize = 6;
/// Erratic values can be calm by chance for this many samples, so two long stretches that are so close are one.
const LONGEST_LULL: usize = 30;

/// The samples that have a value which an instrument writes for a lost frame, however many they are. That is a
/// repeated value far outside the range of all others, or a zero that is far more common than the values next to it.
pub fn fill_values(values: &[f64]) -> Vec<Range<usize>> {
    let (low, high) = extremes(values);
    let count_of = |level: f64| values.iter().filter(|&&value| value == level).count();
    let others: Vec<f64> = values.iter().copied().filter(|&value| value != low && value != high).collect();
    let (least, most) = extremes(&others);
    let is_apart = |level: f64| {
        let distance = (least - level).max(level - most);
        others.len() > values.len() / 2 && distance > FILL_DISTANCE * (most - least) && count_of(level) >= LEAST_FILLS
    };
    let is_zero_a_fill = || {
        let nearest = |sign: f64| {
            values.iter().map(|value| sign * value).filter(|&value| value > 0.0).fold(f64::INFINITY, f64::min)
        };
        let beside = count_of(nearest(1.0)).max(count_of(-nearest(-1.0)));
        let stays = values.windows(2).filter(|pair| *pair == [0.0; 2]).count();
        low < 0.0 && high > 0.0 && count_of(0.0) >= FILL_EXCESS * beside && 2 * stays < count_of(0.0)
    };
    let mut fills: Vec<f64> = [low, high].into_iter().filter(|&level| is_apart(level)).collect();
    fills.extend(is_zero_a_fill().then_some(0.0));
    (0..values.len()).filter(|&index| fills.contains(&values[index])).map(|index| index..index + 1).collect()
}

/// The runs of samples that lie far from the running median (Hampel's filter).
pub fn tall(values: &[f64], scale: &Scale) -> Vec<Range<usize>> {
    let share = if scale.is_finely_sampled { SPIKE_HEIGHT_IF_FINE } else { SPIKE_HEIGHT_IF_COARSE };
    let noise = scale.step_noise.max(scale.scatter);
    let distance = |index: usize| (values[index] - scale.medians[index]).abs();
    let (mut spikes, mut index): (Vec<Range<usize>>, _) = (Vec::new(), 0);
    while index < values.len() {
        let least = (share * scale.height_near(index)).max(NOISE_FACTOR * noise);
        if distance(index) > least {
            let skirt = (SKIRT_SHARE * least).max(NOISE_FACTOR / 2.0 * noise);
            let is_skirt = |other: &usize| scale.is_finely_sampled && distance(*other) > skirt;
            let before = (spikes.last().map_or(0, |spike| spike.end)..index).rev().take_while(is_skirt).count();
            let after = (index + 1..values.len()).take_while(is_skirt).count();
            spikes.push(index - before..index + after + 1);
            index += after;
        }
        index += 1;
    }
    // Spikes are rare. If so many samples stand out, the twitches themselves are that brief.
    let flagged: usize = spikes.iter().map(ExactSizeIterator::len).sum();
    let is_smooth = |spike: &Range<usize>| spike.len() > SMOOTH_SAMPLES;
    if flagged as f64 > MOST_IN_SPIKES * values.len() as f64 {
        spikes.retain(|spike| !is_smooth(spike));
    }
    spikes
}

/// The runs of samples that keep turning back by steps far larger than the noise. Their median step is at least
/// `least_share` of the signal's height.
pub fn erratic(values: &[f64], scale: &Scale, least_share: f64) -> Vec<Range<usize>> {
    let least = NOISE_FACTOR * scale.step_noise;
    let is_turn = |&index: &usize| {
        let (into, out) = (values[index] - values[index - 1], values[index + 1] - values[index]);
        (into > 0.0) != (out > 0.0) && into.abs().min(out.abs()) > least
    };
    let turns: Vec<usize> = (1..values.len() - 1).filter(is_turn).collect();
    let as_stretch = |turns: &[usize]| {
        let run = turns[0] - 1..turns[turns.len() - 1] + 2;
        let usual_step = median(steps(&values[run.clone()]).map(f64::abs))?;
        (usual_step > least.max(least_share * scale.height_near(turns[0]))).then_some(run)
    };
    let groups = turns.chunk_by(|a, b| b - a <= MOST_BETWEEN_TURNS);
    let mut stretches: Vec<Range<usize>> =
        groups.filter(|turns| turns.len() >= LEAST_TURNS).filter_map(as_stretch).collect();
    stretches.dedup_by(|later, earlier| {
        let is_lull = later.start.saturating_sub(earlier.end) <= LONGEST_LULL.min(earlier.len().max(later.len()) / 2);
        earlier.end = if is_lull { later.end } else { earlier.end };
        is_lull
    });
    stretches
}
