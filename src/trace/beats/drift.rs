//! The baseline's drift, as lines that join the rests before the beats.

use super::grid::Grid;

use super::timing::Timing;
use crate::trace::signal::{interpolate, mean};

/// Two rests are joined by a line only if they are less than this many windows apart.
const LONGEST_JOIN: f64 = 1.5;

#[derive(Clone, Copy)]
pub struct Line {
    /// A point on it.
    pub place: f64,
    pub level: f64,
    pub slope: f64,
}

impl Line {
    pub fn at(self, place: f64) -> f64 {
        self.level + self.slope * (place - self.place)
    }
}

pub struct Drift {
    /// The corners of the lines, in order.
    places: Vec<f64>,
    levels: Vec<f64>,
    /// The level that is kept, as calcium needs.
    mean_level: f64,
}

impl Drift {
    /// Through the rests before all slots. A spoiled rest tilts the beats beside it, which their comparison allows for.
    pub fn provisional(grid: &Grid, timing: &Timing) -> Self {
        let usual = timing.slots.iter().filter(|slot| slot.origin.is_in_rhythm());
        let rests = usual.filter_map(|slot| grid.level_before(slot.zero - timing.lead, timing.rest));
        let (places, levels) = rests.unzip();
        Self { places, levels, mean_level: 0.0 }
    }

    /// Through the rests of the beats that are kept, which are given by their slots and their own baselines. The rest
    /// of any other beat may be spoiled, so toward such a beat the drift follows the kept beat's own baseline.
    pub fn of_kept(grid: &Grid, timing: &Timing, kept: &[(usize, Line)]) -> Self {
        let (interval, half_rest) = (timing.interval.unwrap_or(0.0), timing.rest as f64 / 2.0);
        let rest_of = |&(index, baseline): &(usize, Line)| {
            let (zero, middle) = (timing.slots[index].zero, timing.slots[index].zero + timing.rest_middle());
            grid.level_before(zero - timing.lead, timing.rest).unwrap_or((middle, baseline.at(middle)))
        };
        let rests: Vec<(f64, f64)> = kept.iter().map(rest_of).collect();
        let is_joined_to_next = |beat: usize| {
            kept.get(beat + 1).is_some_and(|next| next.0 == kept[beat].0 + 1)
                && rests[beat + 1].0 - rests[beat].0 < LONGEST_JOIN * interval
                && grid.longest_gap(rests[beat].0, rests[beat + 1].0).is_finite()
        };
        let mut corners: Vec<(f64, f64)> = Vec::new();
        for (beat, (&(_, baseline), &(middle, level))) in kept.iter().zip(&rests).enumerate() {
            if beat == 0 || !is_joined_to_next(beat - 1) {
                let start = middle - half_rest - 1.0;
                corners.truncate(corners.partition_point(|corner| corner.0 < start));
                corners.push((start, level + baseline.slope * (start - middle)));
            }
            corners.push((middle, level));
            if !is_joined_to_next(beat) {
                // A paced beat's window ends at the next stimulus, which is half a rest after the next rest's middle.
                let end = middle + interval + if timing.lead > 0.0 { -half_rest } else { half_rest };
                corners.push((end, baseline.at(end)));
            }
        }
        corners.dedup_by(|later, earlier| later.0 <= earlier.0);
        let (places, levels) = corners.into_iter().unzip();
        Self { places, levels, mean_level: mean(&rests.iter().map(|rest| rest.1).collect::<Vec<_>>()) }
    }

    /// The line that the drift follows from a place on. Timing a beat again moves its rest a little, so a place just
    /// before a corner counts as that corner.
    pub fn line_from(&self, place: f64) -> Line {
        let next = self.places.partition_point(|&corner| corner <= place);
        let is_just_before = |pair: &[f64]| pair[1] - place < (place - pair[0]) / 4.0;
        let pair = next.checked_sub(1).and_then(|first| self.places.get(first..=next));
        let place = pair.filter(|pair| is_just_before(pair)).map_or(place, |pair| pair[1]);
        Line { place, level: self.at(place), slope: self.at(place + 1.0) - self.at(place) }
    }

    fn at(&self, place: f64) -> f64 {
        if self.places.is_empty() { 0.0 } else { interpolate(&self.places, &self.levels, place) - self.mean_level }
    }

    pub fn removed_from(&self, grid: &Grid) -> Grid {
        grid.minus(|place| self.at(place))
    }
}
