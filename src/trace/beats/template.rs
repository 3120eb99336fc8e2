//! Compares each beat with the median beat, which a minority of bad beats cannot move.

use super::drift::{Drift, Line};
use super::grid::Grid;
use super::swings::{LEAST_SHARE, time_below, turning_points, upwardness};
use super::timing::Timing;
use crate::interrupt::check_interrupt;
use crate::trace::signal::{
    fitted, highest, least_squares, lowest, median, quantile, range, root_mean_square, smoothed,
};

/// Beats are compared in bins of samples, each this share of the time from a quarter to three quarters of the rise.
/// That averages the noise, and keeps the shape.
const BIN_SHARE: f64 = 0.6;
/// The number of bins in a beat stays within these, and is the third where the rise is not known.
const LEAST_BINS: f64 = 24.0;
const MOST_BINS: f64 = 1000.0;
const BINS_WITHOUT_RISE: f64 = 40.0;
/// A sound beat may come early or late, or be wider or narrower, by about this many bins.
const TIMING_SCATTER: f64 = 1.0;
/// The fit weighs that against a misfit of this share of the height in one bin.
const MISFIT_SCALE: f64 = 0.03;
/// A median of fewer beats is no better than one of them.
const LEAST_FOR_TEMPLATE: usize = 3;
/// A template from half of the beats follows each of them more closely by chance, which this factor offsets.
const OWN_TEMPLATE_PENALTY: f64 = 1.5;
/// Residuals are smoothed over the number of bins divided by this, to either side, to show a broad bump.
const BROAD_BUMPS: usize = 14;
/// Interpolation between coarse samples errs by up to this share of the second difference.
const INTERPOLATION_ERROR: f64 = 0.5;
/// A smaller second rise than this share of the height is not taken for a beat.
pub const LEAST_SMALL_BEAT: f64 = 0.04;
/// It must also exceed the noise of the median beat by this factor,
const SMALL_BEAT_NOISE_FACTOR: f64 = 6.0;
/// and come within this share of the period of where it is due.
const PLACE_TOLERANCE: f64 = 0.06;

/// A beat as `offset + tilt * bin + gain * template`, with a small shift and stretch in time.
#[derive(Clone, Copy)]
pub struct Fit {
    pub gain: f64,
    offset: f64,
    pub tilt: f64,
    /// The largest and the root-mean-square residuals, over the template's height.
    pub worst: f64,
    pub scatter: f64,
    /// The largest residual once they are smoothed, in which a low, broad bump shows.
    pub broad: f64,
}

pub struct Comparison {
    /// The place of the first bin, from a beat's time 0, and the number of samples in a bin.
    first: f64,
    width: usize,
    /// The bins of each slot, which are NaN where nothing was recorded.
    pub beats: Vec<Vec<f64>>,
    /// The median beat, with its rest at 0.
    pub template: Vec<f64>,
    pub height: f64,
    /// For each slot, unless too little of it was recorded.
    pub fits: Vec<Option<Fit>>,
}

impl Comparison {
    /// Over the samples from `first` to `last` of each slot. The template starts from the slots that are `trusted`.
    /// `grid` points up, and each beat loses the line that `drift` gives it. `None` if those slots hold nothing.
    pub fn new(grid: &Grid, drift: &Drift, timing: &Timing, [first, last]: [f64; 2], trusted: &[bool]) -> Option<Self> {
        let length = last - first + 1.0;
        let width = timing.profile.map_or(length / BINS_WITHOUT_RISE, |profile| BIN_SHARE * profile.rise);
        let width = width.clamp(length / MOST_BINS, length / LEAST_BINS).max(1.0) as usize;
        let bin = |zero: f64, line: Line, index: usize| {
            let from = zero + first + (index * width) as f64;
            let to = from + (width - 1) as f64;
            check_interrupt(width);
            let is_recorded = grid.holds(from, to) && grid.longest_gap(from, to) <= 2.0 * width as f64;
            if is_recorded { grid.mean_from(from, width) - line.at(from.midpoint(to)) } else { f64::NAN }
        };
        let bins = |zero: f64| {
            let line = drift.line_from(zero + timing.rest_middle());
            (0..length as usize / width).map(|index| bin(zero, line, index)).collect()
        };
        let beats: Vec<Vec<f64>> = timing.slots.iter().map(|slot| bins(slot.zero)).collect();
        let resting = (timing.rest / width).max(1);

        let chosen = beats.iter().zip(trusted).filter(|(_, is_trusted)| **is_trusted);
        let template = median_beat(chosen.map(|(beat, _)| beat.clone()).collect(), resting)?;
        let mut comparison = Self { first, width, beats, height: range(&template), template, fits: Vec::new() };
        comparison.fits = comparison.fit_all(&comparison.template);

        // Beats of unequal height give a truer shape once each is scaled to the same.
        let usual_gain = quantile(
            comparison
                .fits
                .iter()
                .zip(trusted)
                .filter_map(|(fit, &is_trusted)| fit.filter(|_| is_trusted))
                .map(|fit| fit.gain),
            0.5,
        )?;
        let is_usual = |index: &usize| timing.slots[*index].origin.is_in_rhythm();
        let usual: Vec<usize> = (0..trusted.len()).filter(is_usual).collect();
        if let Some(template) = comparison.scaled_median(usual.iter().copied(), LEAST_SHARE * usual_gain, resting) {
            comparison.height = range(&template);
            comparison.fits = comparison.fit_all(&template);
            comparison.template = template;
        }
        // In alternans the small beats may have a shape of their own.
        for parity in 0..2 {
            let members = || usual.iter().copied().skip(parity).step_by(2);
            let Some(own) = comparison.scaled_median(members(), LEAST_SHARE / 2.0 * usual_gain, resting) else {
                continue;
            };
            for index in members() {
                let refit = fit(&comparison.beats[index], &own, comparison.height);
                if let (Some(fit), Some(refit)) = (&mut comparison.fits[index], refit) {
                    fit.worst = fit.worst.min(refit.worst * OWN_TEMPLATE_PENALTY);
                    fit.broad = fit.broad.min(refit.broad * OWN_TEMPLATE_PENALTY);
                }
            }
        }
        (comparison.height > 0.0).then_some(comparison)
    }

    fn fit_all(&self, template: &[f64]) -> Vec<Option<Fit>> {
        self.beats.iter().map(|beat| fit(beat, template, self.height)).collect()
    }

    /// The median of those of these beats whose gain is above the least, each without its offset, tilt and gain.
    fn scaled_median(&self, indices: impl Iterator<Item = usize>, least_gain: f64, resting: usize) -> Option<Vec<f64>> {
        let scaled = |index: usize| {
            let fit = self.fits[index].filter(|fit| fit.gain > least_gain.max(0.0))?;
            let bins = self.beats[index].iter().enumerate();
            Some(bins.map(|(bin, value)| (value - fit.offset - fit.tilt * bin as f64) / fit.gain).collect())
        };
        let beats: Vec<Vec<f64>> = indices.filter_map(scaled).collect();
        if beats.len() < LEAST_FOR_TEMPLATE { None } else { median_beat(beats, resting) }
    }

    pub fn bin_width(&self) -> usize {
        self.width
    }

    /// The place of a bin's middle, from a beat's time 0.
    pub fn place(&self, bin: f64) -> f64 {
        self.first + (bin + 0.5) * self.width as f64 - 0.5
    }

    /// The baseline of the beat in a slot: the line that it lost, and the offset and the tilt that its fit then found.
    pub fn baseline(&self, drift: &Drift, timing: &Timing, index: usize) -> Line {
        let zero = timing.slots[index].zero;
        let (lost, place) = (drift.line_from(zero + timing.rest_middle()), zero + self.place(0.0));
        let (offset, tilt) = self.fits[index].map_or((0.0, 0.0), |fit| (fit.offset, fit.tilt));
        Line { place, level: lost.at(place) + offset, slope: lost.slope + tilt / self.width as f64 }
    }

    /// The places between which the template is above this share of its height, with a bin to spare on either side.
    pub fn extent(&self, share: f64) -> [f64; 2] {
        let top = highest(&self.template);
        let is_high = |value: &&f64| **value > share * self.height;
        let before = self.template[..top].iter().rev().take_while(is_high).count();
        let after = self.template[top..].iter().take_while(is_high).count();
        [self.place((top - before) as f64 - 1.0), self.place((top + after) as f64)]
    }

    /// The template's peak above its rest. Binning lowers a peak by 1/24 of the second difference there, and a parabola
    /// through three bins finds it between them.
    pub fn peak_height(&self) -> f64 {
        let top = highest(&self.template);
        let Some(&[before, peak, after]) = top.checked_sub(1).and_then(|first| self.template[first..].first_chunk())
        else {
            return self.template[top];
        };
        let (bend, binning) = (2.0 * peak - before - after, 1.0 - (self.width as f64).powi(-2));
        peak + (after - before).powi(2) / (8.0 * bend) + binning * bend / 24.0
    }

    /// The evidence that the template points up, by the rule for single swings. It is taken to repeat.
    pub fn upwardness(&self) -> f64 {
        let mut cycle = self.template.clone();
        cycle.rotate_left(lowest(&self.template));
        cycle.push(cycle[0]);
        upwardness(&cycle, &[0, highest(&cycle), cycle.len() - 1])
    }

    /// The number of times that the template rises by half of its height.
    pub fn rises(&self) -> usize {
        turning_points(&self.template, self.height / 2.0).len() / 2
    }

    /// The median residual of the beats, over the height.
    pub fn usual_scatter(&self) -> f64 {
        median(self.fits.iter().flatten().map(|fit| fit.scatter)).unwrap_or(0.0)
    }

    /// Whether the template holds a small beat, of at least this height, that rises near a place from time 0.
    pub fn has_beat_at(&self, place: f64, period: f64, least_height: Option<f64>) -> bool {
        let noise = self.usual_scatter() / (self.beats.len() as f64).sqrt();
        let least = self.height * LEAST_SMALL_BEAT.max(SMALL_BEAT_NOISE_FACTOR * noise);
        let turns = turning_points(&self.template, least.max(least_height.unwrap_or(0.0)));
        turns.windows(2).any(|pair| {
            let swing = &self.template[pair[0]..=pair[1]];
            let half = self.place(pair[0] as f64 + time_below(swing, 0.5));
            swing[0] < swing[swing.len() - 1] && (half - place).abs() < PLACE_TOLERANCE * period
        })
    }
}

/// The median of each bin, less that of the first `resting` bins. A bin that no beat has takes the one before it.
fn median_beat(beats: Vec<Vec<f64>>, resting: usize) -> Option<Vec<f64>> {
    let of_bin = |bin: usize| {
        check_interrupt(beats.len());
        let column = || beats.iter().map(|beat| beat[bin]).filter(|value| !value.is_nan());
        // The mean of the two middle values, so that the median of two beats favours neither.
        Some(median(column())?.midpoint(-median(column().map(|value| -value))?))
    };
    let bins: Vec<Option<f64>> = (0..beats.first()?.len()).map(of_bin).collect();
    let mut last = *bins.iter().flatten().next()?;
    let filled = |bin: &Option<f64>| {
        last = bin.unwrap_or(last);
        last
    };
    let template: Vec<f64> = bins.iter().map(filled).collect();
    let rest = median(template.iter().take(resting).copied())?;
    Some(template.iter().map(|value| value - rest).collect())
}

/// Least squares on the template, on its derivative for a shift, and on its derivative times the time for a stretch.
fn fit(beat: &[f64], template: &[f64], height: f64) -> Option<Fit> {
    let (count, top) = (template.len(), highest(template));
    let neighbours = |bin: usize| (template[bin.saturating_sub(1)], template[(bin + 1).min(count - 1)]);
    let breadth = template.iter().filter(|&&value| value > height / 2.0).count().max(1) as f64;
    let regressors = |bin: usize| {
        let slope = (neighbours(bin).1 - neighbours(bin).0) / (2.0 * height);
        [1.0, bin as f64 / count as f64, template[bin] / height, slope, slope * (bin as f64 - top as f64) / breadth]
    };
    let recorded = || (0..count).filter(|&bin| !beat[bin].is_nan());
    if beat[top].is_nan() || recorded().count() < 4 {
        return None;
    }
    let weight = MISFIT_SCALE / TIMING_SCATTER;
    let restraints = [([0.0, 0.0, 0.0, weight, 0.0], 0.0), ([0.0, 0.0, 0.0, 0.0, weight], 0.0)];
    let level = beat[top] - template[top];
    let rows = || recorded().map(|bin| (regressors(bin), (beat[bin] - level) / height));
    let (coefficients, _) = least_squares(rows().chain(restraints))?;
    let residuals: Vec<f64> = rows().map(|(regressors, value)| value - fitted(&coefficients, regressors)).collect();
    let bend = |bin: usize| (neighbours(bin).0 - 2.0 * template[bin] + neighbours(bin).1).abs() / height;
    let allowance =
        |bin: usize| INTERPOLATION_ERROR * (bin.saturating_sub(1)..count.min(bin + 2)).map(bend).fold(0.0, f64::max);
    Some(Fit {
        gain: coefficients[2],
        offset: level + coefficients[0] * height,
        tilt: coefficients[1] * height / count as f64,
        worst: recorded().zip(&residuals).map(|(bin, residual)| residual.abs() - allowance(bin)).fold(0.0, f64::max),
        broad: smoothed(&residuals, residuals.len() / BROAD_BUMPS)
            .iter()
            .fold(0.0, |worst, residual| worst.max(residual.abs())),
        scatter: root_mean_square(residuals),
    })
}
