//! The beats that were found in a recording, with the fault of each, and how convincing they are. All times are in
//! samples.

use super::drift::Drift;
use super::evidence::Evidence;
use super::grid::Grid;
use super::screening::BeatFault;
use super::template::Comparison;
use super::timing::{Origin, Timing};
use crate::trace::Polarity;
use crate::trace::signal::{extremes, median};

/// Artefacts can outvote the beats on polarity. The median beat overrules them with this much evidence.
const UPSIDE_DOWN: f64 = 1.0;
/// One reading of a recording replaces another only if it has this many times as many sound beats,
const MORE_BEATS: usize = 2;
/// and they take up at least this share of the time that the other's do, which a burst of artefacts does not.
const LEAST_COVERAGE: f64 = 0.5;
/// A regular train with this many sound beats is not questioned.
const CONVINCING_BEATS: usize = 4;

pub struct Train {
    /// The recording, pointing up.
    pub grid: Grid,
    pub polarity: Polarity,
    pub is_polarity_clear: bool,
    pub timing: Timing,
    /// The drift that was removed for the comparison.
    pub drift: Drift,
    pub comparison: Comparison,
    /// For each slot.
    pub faults: Vec<Option<BeatFault>>,
    /// The places of the rises that no stimulus explains.
    pub unpaced_rises: Vec<f64>,
    /// The places and the faults of the rises that have no slot, because they hid the rhythm.
    pub set_aside: Vec<(f64, BeatFault)>,
    /// From the stimulus to the half rise, for each sound beat that has both.
    pub latencies: Vec<f64>,
}

impl Train {
    /// The indices of the slots that are averaged.
    pub fn kept(&self) -> Vec<usize> {
        (0..self.faults.len()).filter(|&index| self.faults[index].is_none()).collect()
    }

    /// The median interval between sound beats that follow each other, or else that of the rhythm.
    pub fn period(&self) -> Option<f64> {
        let kept = self.kept();
        let adjacent = kept.windows(2).filter(|pair| pair[1] == pair[0] + 1);
        let intervals = adjacent.map(|pair| self.timing.slots[pair[1]].zero - self.timing.slots[pair[0]].zero);
        median(intervals).or(self.timing.period())
    }

    /// Whether the median beat says clearly that the polarity is the other one.
    pub fn is_upside_down(&self) -> bool {
        self.comparison.upwardness() < -UPSIDE_DOWN
    }

    /// The place and the fault of each beat that is left out, in order.
    pub fn left_out(&self) -> Vec<(f64, BeatFault)> {
        let slots = &self.timing.slots;
        // Beyond the first and last rises there may have been no beat to leave out.
        let listed = || slots.iter().zip(&self.faults).filter(|(slot, _)| slot.origin != Origin::Beyond);
        let mut beats: Vec<(f64, BeatFault)> =
            listed().filter_map(|(slot, fault)| Some((slot.zero, (*fault)?))).collect();
        let overlaps_a_beat = |rise: &&f64| {
            self.faults[slots.partition_point(|slot| slot.zero <= **rise).saturating_sub(1)]
                == Some(BeatFault::Overlapped)
        };
        beats.extend(self.unpaced_rises.iter().filter(overlaps_a_beat).map(|&rise| (rise, BeatFault::Extra)));
        // A rise among the slots has shown in the fault of the beat that it spoiled.
        let (first, last) = extremes(&listed().map(|(slot, _)| slot.zero).collect::<Vec<_>>());
        beats.extend(self.set_aside.iter().filter(|(place, _)| !(first..=last).contains(place)));
        beats.sort_by(|a, b| a.0.total_cmp(&b.0));
        beats
    }

    /// The recording without its drift.
    pub fn without_drift(&self) -> Grid {
        let baseline = |index: usize| (index, self.comparison.baseline(&self.drift, &self.timing, index));
        let kept: Vec<_> = self.kept().into_iter().map(baseline).collect();
        Drift::of_kept(&self.grid, &self.timing, &kept).removed_from(&self.grid)
    }

    pub fn count(&self, faults: &[BeatFault]) -> usize {
        let slots = self.timing.slots.iter().zip(&self.faults).filter(|(slot, _)| slot.origin != Origin::Beyond);
        slots.filter(|(_, fault)| fault.is_some_and(|fault| faults.contains(&fault))).count()
    }

    /// Whether anything that was found could be an artefact rather than a beat.
    pub fn has_suspects(&self) -> bool {
        use BeatFault::{Extra, Gap, Height, Overlapped, Shape};
        self.count(&[Extra, Gap, Height, Overlapped, Shape]) > 0
    }

    pub fn is_mostly_missed(&self) -> bool {
        self.count(&[BeatFault::Missed]) > MORE_BEATS * self.kept().len()
    }

    pub fn is_convincing(&self) -> bool {
        self.is_polarity_clear && self.is_regular() && self.kept().len() >= CONVINCING_BEATS
    }

    /// The share of the record that the windows of the sound beats take up.
    pub fn coverage(&self) -> f64 {
        self.kept().len() as f64 * self.timing.interval.unwrap_or(0.0) / self.grid.last()
    }

    pub fn outnumbers(&self, other: &Self) -> bool {
        self.kept().len() >= MORE_BEATS * other.kept().len().max(1)
            && self.coverage() > LEAST_COVERAGE * other.coverage()
    }

    /// From the sound beats. Without any, it is from those that were only cut short or clipped, so that the error can
    /// say so.
    pub fn evidence(&self) -> Evidence<'_> {
        use BeatFault::{Clipped, Gap, Incomplete};
        let is_partial = |&index: &usize| {
            matches!(self.faults[index], Some(Incomplete | Clipped | Gap)) && self.comparison.fits[index].is_some()
        };
        let beats = Some(self.kept()).filter(|kept| kept.len() > 1);
        let beats = beats.unwrap_or_else(|| {
            (0..self.faults.len()).filter(|index| self.faults[*index].is_none() || is_partial(index)).collect()
        });
        Evidence::of(&self.grid, &self.timing, &self.comparison, &beats)
    }

    pub fn is_regular(&self) -> bool {
        let odd = self.count(&[BeatFault::Missed, BeatFault::Extra]);
        self.timing.rhythm.is_some_and(|rhythm| rhythm.is_regular) && odd < self.kept().len()
    }
}
