//! Decides which beats are averaged, and why each other one is not. All times are in samples.

use strum::{IntoStaticStr, VariantArray};

use super::grid::Grid;
use super::swings::LEAST_SHARE;
use super::template::{Comparison, Fit, LEAST_SMALL_BEAT};
use super::timing::{Origin, Timing};
use crate::trace::faults::Ceiling;
use crate::trace::signal::{median, quantile, robust_deviation};

/// A gap in a twitch is bridged up to this many times the rise from a quarter to three quarters. A line across it
/// then cuts about 1% off the peak.
const GAP_IN_TWITCH: f64 = 0.7;
/// A gap of this many ms, as a stimulus's artefact leaves, is bridged however fast the rise is.
const BRIEF_GAP: f64 = 12.0;
/// A gap at rest is bridged up to this share of the window.
const GAP_AT_REST: f64 = 0.1;
/// The twitch is where the template is above this share of its height.
const TWITCH_LEVEL: f64 = 0.05;
/// Where the rise is not known, it is taken to be this share of that time.
const RISE_SHARE: f64 = 0.1;
/// A beat comes early if its interval is below this share of the window.
const EARLY_SHARE: f64 = 0.9;
/// The usual misfit is this quantile: below the median, so that it holds when nearly half of the beats are spoiled.
const USUAL_QUANTILE: f64 = 0.4;
/// A tall beat may misfit in proportion to its height, up to this factor.
const MOST_LENIENCE: f64 = 1.5;
/// A beat is misshapen if it departs from the template by this share of the height,
const LEAST_MISFIT: f64 = 0.06;
/// and by this many times as much as the beats usually do.
const MISFIT_FACTOR: f64 = 3.0;
/// The same two for a broad bump, which averages the noise.
const LEAST_BROAD_MISFIT: f64 = 0.03;
const BROAD_MISFIT_FACTOR: f64 = 4.0;
/// A beat has an odd height if it differs from its neighbours by this share of the usual height,
const ODD_HEIGHT: f64 = 0.3;
/// or by this share where it follows a missed or an extra beat, which potentiates it,
const ODD_HEIGHT_AFTER_PAUSE: f64 = 0.08;
/// and by this many standard deviations of that difference.
const ODD_HEIGHT_DEVIATIONS: f64 = 5.0;
/// A beat's height is compared with that of this many beats on either side.
const NEIGHBOURS: usize = 6;
/// A stimulus has no response only if noise cannot have hidden one: the response falls short by this many errors.
const ABSENCE_ERRORS: f64 = 4.0;

/// Why a beat was left out of the mean.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum BeatFault {
    /// An end of the record cuts it short.
    Incomplete = 0,
    /// It has more missing or bad samples in a row than can be bridged.
    Gap = 1,
    /// Its peak is clipped at the limit of the instrument's range.
    Clipped = 2,
    /// A stimulus, or a regular rhythm, called for a beat that did not come.
    Missed = 3,
    /// It came too early for the rhythm, or without a stimulus.
    Extra = 4,
    /// Another beat starts within its window, or has not relaxed when it starts.
    Overlapped = 5,
    /// Its shape is unlike that of the other beats.
    Shape = 6,
    /// Its height is unlike that of the beats around it.
    Height = 7,
}

pub struct Screening<'a> {
    /// It points up, and has its drift.
    pub grid: &'a Grid,
    pub timing: &'a Timing,
    pub comparison: &'a Comparison,
    /// The samples of a beat that are returned, from its time 0.
    pub window: [f64; 2],
    pub ceiling: Option<&'a Ceiling>,
    /// The places of the rises that no stimulus explains, in order.
    pub unpaced_rises: &'a [f64],
    /// The least height of a beat, if the user gave one.
    pub threshold: Option<f64>,
}

impl Screening<'_> {
    /// The fault of each slot that has one.
    pub fn faults(&self) -> Vec<Option<BeatFault>> {
        let slots = 0..self.timing.slots.len();
        let mut faults: Vec<Option<BeatFault>> = slots.map(|index| self.fault_of_place(index)).collect();
        self.mark_misshapen(&mut faults);
        self.mark_missed(&mut faults);
        self.mark_odd_heights(&mut faults);
        faults
    }

    /// The faults that show in where a beat lies and in what was recorded of it.
    fn fault_of_place(&self, index: usize) -> Option<BeatFault> {
        let slot = self.timing.slots[index];
        let [first, last] = self.window.map(|offset| slot.zero + offset);
        let twitch = self.comparison.extent(TWITCH_LEVEL).map(|offset| slot.zero + offset);
        if slot.origin == Origin::Ignored {
            Some(BeatFault::Missed)
        } else if !self.grid.holds(first, last) {
            Some(BeatFault::Incomplete)
        } else if self.has_long_gap(index, [first, last], twitch) {
            Some(BeatFault::Gap)
        } else if slot.origin == Origin::Premature {
            Some(BeatFault::Extra)
        } else if self.is_clipped(twitch) {
            Some(BeatFault::Clipped)
        } else if self.is_cut_by_next(index) || self.starts_on_last(index, twitch[1] - slot.zero) {
            Some(BeatFault::Overlapped)
        } else {
            None
        }
    }

    /// The two pairs are the places at which the beat's window, and its twitch, start and end.
    fn has_long_gap(&self, index: usize, [first, last]: [f64; 2], [start, end]: [f64; 2]) -> bool {
        let rise = self.timing.profile.map_or(RISE_SHARE * (end - start), |profile| profile.rise);
        let in_twitch = (GAP_IN_TWITCH * rise).max(BRIEF_GAP / self.grid.spacing + 1.0);
        let hides_peak = self.comparison.fits[index].is_none() && self.grid.longest_gap(start, end) > 0.0;
        hides_peak
            || self.grid.longest_gap(start.max(first), end.min(last)) > in_twitch
            || self.grid.longest_gap(first, last) > in_twitch.max(GAP_AT_REST * (last - first))
    }

    fn is_clipped(&self, twitch: [f64; 2]) -> bool {
        let [start, end] = twitch.map(|place| place.clamp(0.0, self.grid.last()) as usize);
        self.ceiling.is_some_and(|ceiling| ceiling.clips(&self.grid.values[start..=end], self.comparison.height))
    }

    /// Whether the next beat starts within this one's window.
    fn is_cut_by_next(&self, index: usize) -> bool {
        let timing = self.timing;
        // A window that the user made longer than the interval is meant to hold the next beat.
        let end = timing.slots[index].zero + self.window[1].min(timing.default_window(self.grid)[1]);
        // A paced window runs right up to the next stimulus, which may come a little early.
        let margin = if timing.lead > 0.0 { timing.lead } else { -(timing.rest as f64) };
        timing.slots.get(index + 1).is_some_and(|next| next.origin.is_found() && next.zero - margin < end)
    }

    /// Whether the beat before this one came early, and had not relaxed by this one's rest. A twitch ends `duration`
    /// after its time 0.
    fn starts_on_last(&self, index: usize, duration: f64) -> bool {
        let (timing, zero) = (self.timing, self.timing.slots[index].zero);
        let Some(last) = index.checked_sub(1).map(|last| timing.slots[last]) else { return false };
        let is_early = timing.interval.is_some_and(|interval| zero - last.zero < EARLY_SHARE * interval);
        last.origin.is_found() && is_early && last.zero + duration > zero - timing.lead - timing.rest as f64
    }

    /// The gain of a slot that has no fault so far.
    fn gain(&self, faults: &[Option<BeatFault>], index: usize) -> Option<f64> {
        self.comparison.fits[index].filter(|_| faults[index].is_none()).map(|fit| fit.gain)
    }

    fn mark_misshapen(&self, faults: &mut [Option<BeatFault>]) {
        let fits = &self.comparison.fits;
        let sound = || fits.iter().zip(&*faults).filter_map(|(fit, fault)| fit.filter(|_| fault.is_none()));
        let usual = |misfit: fn(Fit) -> f64| quantile(sound().map(misfit), USUAL_QUANTILE).unwrap_or(0.0);
        // With few beats the usual misfits can be small by chance, so the noise sets a least value for each. The
        // largest of a beat's residuals is about twice their root mean square, and 0.4 of it once they are smoothed.
        let noise = usual(|fit| fit.scatter);
        let limit = (MISFIT_FACTOR * usual(|fit| fit.worst).max(2.0 * noise)).max(LEAST_MISFIT);
        let broad_limit = (BROAD_MISFIT_FACTOR * usual(|fit| fit.broad).max(0.4 * noise)).max(LEAST_BROAD_MISFIT);
        let is_misshapen =
            |fit: Fit| (fit.worst / limit).max(fit.broad / broad_limit) > fit.gain.clamp(1.0, MOST_LENIENCE);
        for (index, slot) in self.timing.slots.iter().enumerate() {
            if faults[index].is_none() && fits[index].is_some_and(is_misshapen) {
                let earliest = slot.zero - self.timing.rest as f64 - self.comparison.extent(TWITCH_LEVEL)[1];
                let next = self.unpaced_rises.get(self.unpaced_rises.partition_point(|&rise| rise < earliest));
                let is_overlapped = next.is_some_and(|&rise| {
                    rise < slot.zero + self.comparison.place(self.comparison.template.len() as f64)
                });
                faults[index] = Some(if is_overlapped { BeatFault::Overlapped } else { BeatFault::Shape });
            }
        }
    }

    /// The gains of the beats around a slot that have no fault so far: of all, or of every second one.
    fn neighbours(&self, faults: &[Option<BeatFault>], index: usize, stride: usize) -> Vec<f64> {
        let is_usual = |other: &usize| self.timing.slots[*other].origin.is_in_rhythm();
        let before = (0..index).rev().filter(is_usual).take(NEIGHBOURS).skip(stride - 1).step_by(stride);
        let after = (index + 1..faults.len()).filter(is_usual).take(NEIGHBOURS).skip(stride - 1).step_by(stride);
        before.chain(after).filter_map(|other| self.gain(faults, other)).collect()
    }

    /// The standard error of a gain, taken as the noise of one bin, since the noise may be correlated over a whole
    /// twitch.
    fn gain_error(&self) -> f64 {
        self.comparison.usual_scatter()
    }

    fn mark_missed(&self, faults: &mut [Option<BeatFault>]) {
        let error = self.gain_error();
        let is_plainly_there = |gain: f64| gain > (2.0 * LEAST_SMALL_BEAT).max(ABSENCE_ERRORS * error);
        let fault_of = |index: usize| {
            let gain = self.gain(faults, index).filter(|&gain| gain < LEAST_SHARE)?;
            let is_unseen = self.timing.slots[index].origin != Origin::Usual;
            if !is_unseen && gain > 1.0 - ABSENCE_ERRORS * error {
                return None;
            }
            if let Some(threshold) = self.threshold {
                return (gain * self.comparison.height < threshold).then_some(BeatFault::Missed);
            }
            // A small beat belongs to an alternans if every second beat around it is as small.
            let alternate = self.neighbours(faults, index, 2);
            let least = LEAST_SMALL_BEAT.max(ABSENCE_ERRORS * error / (alternate.len() as f64 + 1.0).sqrt());
            let is_like =
                |other: f64| other > least && other < 2.0 * LEAST_SHARE && gain + 2.0 * error > least.max(other / 2.0);
            let twins = alternate.iter().filter(|&&other| is_like(other)).count();
            match is_plainly_there(gain) {
                true => (2 * twins < alternate.len().max(1)).then_some(BeatFault::Height),
                false => (!median(alternate).is_some_and(is_like)).then_some(BeatFault::Missed),
            }
        };
        let found: Vec<Option<BeatFault>> = (0..faults.len()).map(fault_of).collect();
        faults.iter_mut().zip(found).for_each(|(fault, found)| *fault = fault.or(found));
    }

    fn mark_odd_heights(&self, faults: &mut [Option<BeatFault>]) {
        let earlier_fault = |index: usize| faults[index.checked_sub(1)?];
        let follows_pause = |index: usize| {
            use BeatFault::{Extra, Missed, Overlapped, Shape};
            matches!(earlier_fault(index), Some(Extra | Missed | Overlapped | Shape))
        };
        // The lesser of the differences from all neighbours and from every second one, so that alternans is not odd.
        let difference = |index: usize| {
            let gain = self.gain(faults, index)?;
            let neighbours = [1, 2].map(|stride| self.neighbours(faults, index, stride));
            // Where alternans starts or stops, half of the neighbours are of each kind, so both middle values count.
            let middles = |gains: &Vec<f64>| {
                [1.0, -1.0].map(|sign: f64| Some(sign * median(gains.iter().map(|gain| sign * gain))?))
            };
            let usual = middles(&neighbours[1])
                .into_iter()
                .take(if neighbours[1].len() > 2 { 2 } else { 1 })
                .chain([middles(&neighbours[0])[0]]);
            let differences = usual.flatten().map(|usual| (gain - usual).abs());
            differences.min_by(f64::total_cmp).filter(|_| neighbours[0].len() > 1 || follows_pause(index))
        };
        let differences: Vec<Option<f64>> = (0..faults.len()).map(difference).collect();
        let error = self.gain_error();
        let deviation = robust_deviation(differences.iter().flatten().copied()).max(error);
        let is_odd = |&index: &usize| {
            let Some((difference, gain)) = differences[index].zip(self.gain(faults, index)) else { return false };
            let least = match follows_pause(index) {
                true => ODD_HEIGHT_AFTER_PAUSE.max(ODD_HEIGHT_DEVIATIONS * error),
                false => ODD_HEIGHT.max(ODD_HEIGHT_DEVIATIONS * deviation),
            };
            let is_asked_for = self.threshold.is_some() && gain < 1.0;
            difference > least && !is_asked_for
        };
        let odd: Vec<usize> = (0..faults.len()).filter(is_odd).collect();
        odd.into_iter().for_each(|index| faults[index] = Some(BeatFault::Height));
    }
}
