//! Runs of one repeated value: a frozen signal, or a peak that is clipped at the limit of the instrument's range.

use std::collections::HashMap;
use std::ffi::CStr;
use std::ops::Range;

use crate::error::Warning;
use crate::trace::signal::{bends, extremes, median, resolution, robust_deviation, steps};

/// Two equal samples are common: a symmetric peak has them, and so has a repeated video frame.
const LEAST_RUN: usize = 3;
/// The chance that a sound record has a run that passes for frozen.
const FALSE_ALARM: f64 = 1e-4;
/// The samples on either side of a run that show whether the signal is noisy or steep there.
const NEIGHBOURS: usize = 8;
/// A smooth signal turns at most once among those samples. A noisy one turns at least this often.
const NOISY_TURNS: usize = 3;
/// A value that this share of the samples have is the resting level of a signal without noise at rest.
const RESTING_SHARE: f64 = 0.25;
/// A step this many times as large as the one beyond it is the signal catching up after it was frozen.
const CATCH_UP_FACTOR: f64 = 3.0;
/// A jump to or from a value that may be a peak or a rest is at least this share of the signal's range.
const LEAST_JUMP: f64 = 0.02;
/// A signal without noise is moving if a step is at least this share of its range.
const LEAST_MOVEMENT: f64 = 1e-3;

/// The width of a peak is taken this share of its height below the ceiling.
const PROBE_DEPTH: f64 = 0.15;
/// A peak that has lost less than this share of its height is not called clipped.
const HARMLESS_LOSS: f64 = 0.005;
/// Rounding, with a little noise, accounts for changes of up to this many steps of the instrument's resolution.
const ROUNDING_STEPS: f64 = 2.5;

/// A signal is clipped at rest only if this share of its samples lie at its lowest value,
const FLOOR_SHARE: f64 = 0.05;
/// and it has noise of at least this share of its height just above it.
const LEAST_FLOOR_NOISE: f64 = 0.002;
/// A twitch comes to rest slowly, so it spends at least this many times as long in the lowest band of the next share of
/// its height as in the third such band.
const SLOWING: f64 = 2.0;
const BAND_SHARE: f64 = 0.05;

/// The runs of equal values, single samples included.
fn runs(values: &[f64]) -> impl Iterator<Item = Range<usize>> {
    values.chunk_by(|a, b| a == b).scan(0, |start, run| {
        *start += run.len();
        Some(*start - run.len()..*start)
    })
}

/// For the bits of each value that has long runs, the number of those runs and of their samples.
fn long_runs_by_level(values: &[f64]) -> HashMap<u64, (usize, usize)> {
    let mut levels: HashMap<u64, (usize, usize)> = HashMap::new();
    for run in runs(values).filter(|run| run.len() >= LEAST_RUN) {
        let (count, samples) = levels.entry(values[run.start].to_bits()).or_default();
        (*count, *samples) = (*count + 1, *samples + run.len());
    }
    levels
}

/// The runs that are too long to be chance, in a signal that is otherwise moving. A value that recurs, or is the
/// highest or the lowest, may be a clipped peak or a quiet rest, so its runs count only where jumps bound them.
pub fn frozen(values: &[f64]) -> Vec<Range<usize>> {
    // With a chance q that a value is repeated, a run of n samples has the chance q^(n - 1).
    let count = runs(values).count() as f64;
    let repeat_chance = runs(values).filter(|run| run.len() > 1).count() as f64 / count;
    let is_unlikely =
        |run: &Range<usize>| run.len() >= LEAST_RUN && count * repeat_chance.powf(run.len() as f64 - 1.0) < FALSE_ALARM;
    let ((low, high), levels) = (extremes(values), long_runs_by_level(values));
    let least_step = ROUNDING_STEPS * resolution(values);

    let is_frozen = |run: &Range<usize>| {
        let level = values[run.start];
        let before: Vec<f64> = steps(&values[run.start.saturating_sub(NEIGHBOURS)..=run.start]).collect();
        let after: Vec<f64> = steps(&values[run.end - 1..values.len().min(run.end + NEIGHBOURS)]).collect();
        let is_jump = |step: Option<&f64>, beyond: Option<&f64>, least: f64| {
            step.zip(beyond)
                .is_some_and(|(step, beyond)| step.abs() > least.max(CATCH_UP_FACTOR * beyond.abs().max(least_step)))
        };
        let starts_with_jump = is_jump(before.last(), before.iter().rev().nth(1), LEAST_JUMP * (high - low));
        let ends_with_jump = |least: f64| is_jump(after.first(), after.get(1), least);
        let is_turn = |pair: &&[f64]| pair[0] * pair[1] < 0.0 && pair[0].abs().min(pair[1].abs()) > least_step;
        let is_noisy = before.windows(2).chain(after.windows(2)).filter(is_turn).count() >= NOISY_TURNS;
        let is_entered_moving =
            before.last().is_some_and(|step| step.abs() > least_step.max(LEAST_MOVEMENT * (high - low)));
        let jumps = usize::from(starts_with_jump) + usize::from(ends_with_jump(LEAST_JUMP * (high - low)));
        let (recurrences, samples) = levels[&level.to_bits()];
        if recurrences > 1 || samples as f64 > RESTING_SHARE * values.len() as f64 && !is_noisy {
            jumps == 2 || jumps == 1 && is_noisy
        } else if level == low || level == high {
            let is_at_an_end = before.is_empty() || after.is_empty();
            jumps == 2 || jumps == 1 && (is_noisy || !is_at_an_end)
        } else {
            // A rest lies between a fall and a rise. A flank that halts and then goes on was frozen.
            let goes_on =
                before.last().zip(after.first()).is_some_and(|(into, out)| into * out > 0.0 && out.abs() > least_step);
            is_noisy || is_entered_moving && (goes_on || ends_with_jump(0.0))
        }
    };
    runs(values).filter(is_unlikely).filter(is_frozen).collect()
}

/// The smooth, sloping runs of a noisy signal. A clipped or frozen stretch becomes one when a drift is subtracted.
pub fn smooth_runs(values: &[f64]) -> Vec<Range<usize>> {
    /// Noise has a second difference below this share of its deviation once in 60 times. A run has so many in a row.
    const QUIET: f64 = 0.02;
    const LEAST_BENDS: usize = 6;
    let bends: Vec<f64> = bends(values).collect();
    if bends.len() < LEAST_BENDS + 2 * NEIGHBOURS {
        return Vec::new();
    }
    let quiet = QUIET * robust_deviation(bends.clone());
    if quiet <= resolution(values) {
        return Vec::new();
    }
    let is_noisy = |some: Option<&[f64]>| {
        let is_turn = |pair: &&[f64]| pair[0] * pair[1] < 0.0 && pair[0].abs().min(pair[1].abs()) > 5.0 * quiet;
        some.is_some_and(|some| some.windows(2).filter(is_turn).count() >= 2)
    };
    let (mut found, mut start) = (Vec::new(), 0usize);
    for run in bends.chunk_by(|a, b| (a.abs() < quiet) == (b.abs() < quiet)) {
        let end = start + run.len();
        let is_smooth = run.len() >= LEAST_BENDS && run[0].abs() < quiet && values[start] != values[end];
        let before = start.checked_sub(NEIGHBOURS).map(|from| &bends[from..start]);
        if is_smooth && is_noisy(before) && is_noisy(bends.get(end..end + NEIGHBOURS)) {
            found.push(start..end + 2);
        }
        start = end;
    }
    found
}

/// The value at which the peaks of a signal that points up stay for several samples.
pub struct Ceiling {
    level: f64,
    resolution: f64,
}

impl Ceiling {
    pub fn of(values: &[f64]) -> Option<Self> {
        let (highest, levels) = (extremes(values).1, long_runs_by_level(values));
        // Coarse samples may touch the ceiling only once or twice in a beat. They then do so more often than the next
        // value recurs, unlike the peaks of a simulation that repeats exactly.
        let count_of = |level: f64| values.iter().filter(|&&value| value == level).count();
        let next = values.iter().copied().filter(|&value| value < highest).fold(f64::NEG_INFINITY, f64::max);
        let is_touched =
            count_of(highest) >= LEAST_RUN * count_of(next) && values.windows(2).any(|pair| pair == [highest; 2]);
        let level = if is_touched || levels.contains_key(&highest.to_bits()) {
            highest
        } else {
            // Artefacts may lie above it.
            let recurring = levels.iter().filter(|(_, (count, _))| *count > 1);
            let level = recurring.map(|(&bits, _)| f64::from_bits(bits)).max_by(f64::total_cmp)?;
            Some(level).filter(|&level| median(values.iter().copied()).is_some_and(|middle| level > middle))?
        };
        Some(Self { level, resolution: resolution(values) })
    }

    /// Whether the one peak in `values`, which is `height` tall, is clipped. A parabola that is w wide at the ceiling
    /// and W wide at a depth d below it rises above the ceiling by d / ((W / w)^2 - 1).
    pub fn clips(&self, values: &[f64], height: f64) -> bool {
        let (depth, rounding) = (PROBE_DEPTH * height, 1e-9 * height.max(self.level.abs()));
        let width_at = |level: f64| values.iter().filter(|&&value| value >= level - rounding).count() as f64;
        let (narrow, wide) = (width_at(self.level), width_at(self.level - depth));
        let lost = |wide: f64| depth / ((wide / narrow).powi(2) - 1.0);
        let stays_below = width_at(self.level + 2.0 * rounding) <= narrow / 8.0;
        // The wider count may be short by a sample on each side, which must not make rounding look like clipping.
        stays_below && lost(wide) > HARMLESS_LOSS * height && lost(wide + 2.0) > ROUNDING_STEPS * self.resolution
    }

    /// The runs of samples that lie at the ceiling.
    pub fn runs(&self, values: &[f64]) -> Vec<Range<usize>> {
        runs(values).filter(|run| values[run.start] == self.level).collect()
    }
}

/// Warns if a noisy signal that points up runs into its lowest value without slowing, so that its rest is cut off.
pub fn doubt_floor(values: &[f64], identifier: &'static CStr) -> Option<Warning> {
    let (low, high) = extremes(values);
    let band = BAND_SHARE * (high - low);
    let count_in =
        |from: f64, to: f64| values.iter().filter(|&&value| value > low + from && value <= low + to).count() as f64;
    if (values.iter().filter(|&&value| value == low).count() as f64) < FLOOR_SHARE * values.len() as f64 {
        return None;
    }
    let is_low = |three: &&[f64]| three.iter().all(|&value| value > low && value < low + 5.0 * band);
    let bends: Vec<f64> = values.windows(3).filter(is_low).flat_map(bends).collect();
    // Noise bends a signal to and fro, where a twitch bends it one way.
    let reversals = bends.windows(2).filter(|pair| pair[0] * pair[1] < 0.0).count();
    let is_noisy = reversals > NEIGHBOURS.max(bends.len() / 2)
        && robust_deviation(bends) / 6f64.sqrt() > (LEAST_FLOOR_NOISE * (high - low)).max(resolution(values));
    (is_noisy && count_in(0.0, band) < SLOWING * count_in(2.0 * band, 3.0 * band)).then(|| Warning {
        identifier,
        message: "The trace is clipped at rest, where it stays at one extreme value. Its true baseline lies beyond \
            that, so the amplitude and all the times come out too small."
            .into(),
    })
}
