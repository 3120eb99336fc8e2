//! Sudden changes of level. A muscle can contract from one sample to the next, but it cannot relax as fast, so a jump
//! that another undoes encloses bad samples.

use std::f64::consts::SQRT_2;
use std::ops::Range;

use super::scale::Scale;
use crate::interrupt::check_interrupt;
use crate::trace::signal::{median, noise, running_median, steps};

/// A jump exceeds the noise of a step by this factor. Normal noise does so about once in a billion samples.
const NOISE_FACTOR: f64 = 6.0;
/// Noise can grow with the signal, so it is also taken from this many samples on either side.
const NOISE_REACH: usize = 20;
/// A jump is at least this share of the signal's height. A smaller one hardly changes a measure.
const LEAST_SHARE: f64 = 0.1;
/// A jump is compared with this many steps on either side,
const NEIGHBOURS: usize = 6;
/// of which it ignores this many of the largest, since they may be jumps too,
const IGNORED_NEIGHBOURS: usize = 2;
/// and it is this many times as abrupt as any of the others.
const ABRUPTNESS: f64 = 4.0;
/// The jumps into and out of an excursion differ in size by at most this factor.
const SIZE_RATIO: f64 = 2.5;
/// An excursion that lasts longer than this many ms must also lie farther from the signal's usual level than its
/// surroundings. Otherwise it is the good stretch between two bad ones.
const SHORT_EXCURSION: f64 = 200.0;
/// One of more than this many blocks may hold sound beats at another level, unless its jumps are tall.
const LONG_EXCURSION: usize = 2;
/// A coarsely sampled twitch has abrupt steps too, but the steps beside them go on by more than this share.
const RUN_ON_SHARE: f64 = 0.35;
/// The levels before and after a jump are medians of this many samples.
const LEVEL_SAMPLES: usize = 3;
/// Tracking flickers where this many jumps in a row undo each other,
const LEAST_FLICKER: usize = 6;
/// and no level between them lasts this many times as long as the one before or after it, as it does between spikes.
const FLICKER_DWELL_RATIO: usize = 4;
/// A lasting step exceeds the range of the signal on each side of it by this factor, which no upstroke does.
const STEP_FACTOR: f64 = 1.5;

/// One abrupt step, or several in a row that go the same way.
#[derive(Clone, Copy, Debug)]
pub struct Jump {
    /// The last sample before it, and the first after it.
    pub before: usize,
    pub after: usize,
    /// The change of level, less what the signal's slope accounts for.
    pub size: f64,
    /// Whether the level changes by that much for several samples, as it does not after one noisy sample.
    pub shifts_level: bool,
    /// Whether it is too sudden or too large to be part of a twitch's fall.
    pub is_sharp: bool,
    /// Whether it is well above the height of the signal around it.
    is_tall: bool,
    /// Whether it is too large to be the upstroke of a beat.
    pub exceeds_signal: bool,
}

impl Jump {
    fn undoes(&self, other: &Self) -> bool {
        self.is_sharp && other.is_sharp && (1.0 / SIZE_RATIO..SIZE_RATIO).contains(&(-self.size / other.size))
    }
}

pub fn find(times: &[f64], values: &[f64], scale: &Scale) -> Vec<Jump> {
    let steps: Vec<f64> = steps(values).collect();
    let intervals = |index: usize| ((times[index + 1] - times[index]) / scale.spacing).round().max(1.0);
    let slopes: Vec<f64> = (0..steps.len()).map(|index| steps[index] / intervals(index)).collect();
    // A running median follows a smooth flank exactly, so little but noise and jumps remains.
    let trend = running_median(&slopes, 2);
    let is_end = |index: usize| index < 2 || index + 2 >= steps.len();
    let excess = |index: usize| if is_end(index) { slopes[index] } else { slopes[index] - trend[index] };
    let usual_near = |index: usize, of: &dyn Fn(usize) -> f64| {
        let near = index.saturating_sub(NEIGHBOURS)..steps.len().min(index + NEIGHBOURS + 1);
        let mut sizes: Vec<f64> = near.filter(|&other| other != index).map(|other| of(other).abs()).collect();
        sizes.sort_by(|a, b| b.total_cmp(a));
        sizes.get(IGNORED_NEIGHBOURS).copied().unwrap_or(f64::INFINITY)
    };

    let mut jumps: Vec<Jump> = Vec::new();
    for index in (0..steps.len()).filter(|&index| steps[index].abs() > NOISE_FACTOR * scale.step_noise) {
        check_interrupt(NEIGHBOURS);
        let abruptness = excess(index).abs();
        let is_abrupt = abruptness > (NOISE_FACTOR * scale.step_noise).max(LEAST_SHARE * scale.height_near(index))
            && abruptness > ABRUPTNESS * usual_near(index, &excess)
            && abruptness > usual_near(index, &|other| slopes[other])
            && abruptness
                > NOISE_FACTOR
                    * SQRT_2
                    * noise(&values[index.saturating_sub(NOISE_REACH)..values.len().min(index + NOISE_REACH)]);
        // A step across a gap is not abrupt, but it may still be too large for the signal.
        if !is_abrupt && (intervals(index) == 1.0 || !exceeds_signal(values, index, index + 1, scale)) {
            continue;
        }
        let size = if intervals(index) == 1.0 { excess(index) } else { steps[index] };
        match jumps.last_mut() {
            Some(last) if last.after == index && (last.size > 0.0) == (size > 0.0) => {
                (last.after, last.size) = (index + 1, last.size + size);
            }
            _ => jumps.push(Jump {
                before: index,
                after: index + 1,
                size,
                shifts_level: false,
                is_sharp: false,
                is_tall: false,
                exceeds_signal: false,
            }),
        }
    }
    for jump in &mut jumps {
        let level =
            |samples: &mut dyn Iterator<Item = &f64>| median(samples.take(LEVEL_SAMPLES).copied()).unwrap_or(f64::NAN);
        let change = level(&mut values[jump.after..].iter()) - level(&mut values[..=jump.before].iter().rev());
        let shift = change - LEVEL_SAMPLES as f64 * (slopes[jump.before] - excess(jump.before));
        jump.shifts_level = shift / jump.size > 2.0 / 3.0;
        let beside = [jump.before.checked_sub(1), Some(jump.after)].into_iter().filter_map(|index| slopes.get(index?));
        let runs_on = beside.map(|slope| slope / jump.size).any(|share| share > RUN_ON_SHARE);
        jump.is_tall = jump.size.abs() > STEP_FACTOR * scale.height_near(jump.before);
        jump.is_sharp = jump.is_tall || jump.after == jump.before + 1 && !runs_on;
        jump.exceeds_signal = exceeds_signal(values, jump.before, jump.after, scale);
    }
    jumps
}

/// Whether the change between two samples dwarfs all that happens for two blocks before and after them.
fn exceeds_signal(values: &[f64], before: usize, after: usize, scale: &Scale) -> bool {
    let limit = (values[after] - values[before]).abs() / STEP_FACTOR;
    let is_quiet = |side: &mut dyn Iterator<Item = &f64>| {
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        side.take(2 * scale.block).all(|&value| {
            (low, high) = (low.min(value), high.max(value));
            high - low < limit
        })
    };
    is_quiet(&mut values[..=before].iter().rev()) && is_quiet(&mut values[after..].iter())
}

/// The runs of samples that switch between two levels, so that neither can be trusted.
pub fn flicker(jumps: &[Jump], scale: &Scale) -> Vec<Range<usize>> {
    let is_flicker = |chain: &&[Jump]| {
        let dwells: Vec<usize> = chain.windows(2).map(|pair| pair[1].before - pair[0].before).collect();
        let even = dwells.windows(2).filter(|pair| pair[0].max(pair[1]) < FLICKER_DWELL_RATIO * pair[0].min(pair[1]));
        chain.len() >= LEAST_FLICKER && 2 * even.count() >= dwells.len()
    };
    let chains = jumps.chunk_by(|earlier, later| later.undoes(earlier) && later.before - earlier.before < scale.block);
    chains.filter(is_flicker).map(|chain| chain[0].before + 1..chain[chain.len() - 1].after).collect()
}

/// The runs of samples between a jump and the next, where that one undoes it. A few stray samples that a jump
/// parts from the rest, at an end of the record, are such a run too.
pub fn excursions(values: &[f64], jumps: &[Jump], scale: &Scale) -> Vec<Range<usize>> {
    let inside = |first: usize| jumps[first].before + 1..jumps[first + 1].after;
    let usual_level = if !jumps.is_empty() { median(values.iter().copied()).unwrap_or(0.0) } else { 0.0 };
    let is_excursion = |&first: &usize| {
        let (out, back, run) = (jumps[first], jumps[first + 1], inside(first));
        let leaves_the_signal = || {
            let level = median(values[run.clone()].iter().copied()).unwrap_or(usual_level);
            (level - usual_level) * out.size.signum() > out.size.abs() / SIZE_RATIO
                && run.len() < values.len() / 2
                && (run.len() < LONG_EXCURSION * scale.block || out.is_tall)
        };
        let is_short = run.len() as f64 * scale.spacing <= SHORT_EXCURSION;
        let is_shifted = out.shifts_level && back.shifts_level;
        back.undoes(&out) && (run.len() < LEVEL_SAMPLES || is_shifted && (is_short || leaves_the_signal()))
    };
    // A jump between two excursions belongs to the shorter.
    let mut firsts: Vec<usize> = (0..jumps.len().saturating_sub(1)).filter(is_excursion).collect();
    firsts.sort_by_key(|&first| inside(first).len());
    let (mut is_paired, mut runs) = (vec![false; jumps.len()], Vec::new());
    for first in firsts {
        if !is_paired[first] && !is_paired[first + 1] {
            is_paired[first..first + 2].fill(true);
            runs.push(inside(first));
        }
    }
    for jump in jumps.iter().filter(|jump| jump.is_sharp) {
        let is_stray = |outer: usize, inner: usize| {
            (values[outer] - usual_level).abs() > SIZE_RATIO * (values[inner] - usual_level).abs()
        };
        let ends = [
            (0..jump.after, is_stray(jump.before, jump.after)),
            (jump.before + 1..values.len(), is_stray(jump.after, jump.before)),
        ];
        let is_bad = |(run, is_stray): &(Range<usize>, bool)| {
            if jump.exceeds_signal { run.len() <= NEIGHBOURS } else { *is_stray && run.len() < LEVEL_SAMPLES }
        };
        runs.extend(ends.into_iter().filter(is_bad).map(|(run, _)| run));
    }
    runs
}
