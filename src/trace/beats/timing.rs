//! Where each beat is, or should have been, and the parts into which a beat is divided. All times are in samples.

use super::grid::Grid;
use super::rhythm::{Rhythm, window_length};
use super::swings::Rise;
use crate::trace::signal::{highest, median, share_below, smoothed, steps};

/// The share of the interval before a beat that is taken as its rest.
const REST_SHARE: f64 = 0.1;
/// A sigmoid rise starts this many times its duration from a quarter to three quarters before it is halfway.
const LEAD_DURATIONS: f64 = 1.5;
/// A twitch has all but relaxed this many times its width at half height after its half rise.
const TWITCH_WIDTHS: f64 = 2.5;

/// What is known of a place before its beat is looked at.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// A stimulus or a rise, in the usual rhythm.
    Usual,
    /// The same, but too early for the rhythm.
    Premature,
    /// The rhythm expects a beat here, though no full-sized rise was found.
    Expected,
    /// The same before the first rise or after the last, where the train may simply not be beating.
    Beyond,
    /// A stimulus that came while the preparation was still busy with the last.
    Ignored,
}

impl Origin {
    /// Whether a stimulus or a rise was found here, and starts a beat.
    pub fn is_found(self) -> bool {
        matches!(self, Self::Usual | Self::Premature)
    }

    /// Whether a beat here would be one of the train's own, with a rest before it.
    pub fn is_in_rhythm(self) -> bool {
        !matches!(self, Self::Premature | Self::Ignored)
    }
}

#[derive(Clone, Copy)]
pub struct Slot {
    /// The place of the beat's time 0.
    pub zero: f64,
    pub origin: Origin,
}

/// The usual twitch, as its rises show it.
#[derive(Clone, Copy)]
pub struct Profile {
    /// The time from a quarter to three quarters of the rise.
    pub rise: f64,
    /// From the half rise to the peak, and until it has relaxed.
    to_peak: f64,
    to_rest: f64,
}

impl Profile {
    pub fn of<'a>(rises: impl Iterator<Item = &'a Rise> + Clone) -> Option<Self> {
        Some(Self {
            rise: median(rises.clone().map(|rise| rise.duration))?,
            to_peak: median(rises.clone().map(|rise| rise.peak as f64 - rise.half))?,
            to_rest: TWITCH_WIDTHS * median(rises.filter_map(|rise| rise.width)).unwrap_or(f64::INFINITY),
        })
    }
}

pub struct Timing {
    /// In order. There is at least one.
    pub slots: Vec<Slot>,
    /// From the end of a beat's rest to its time 0.
    pub lead: f64,
    /// The length of the rest that gives a beat's baseline.
    pub rest: usize,
    /// The length of the default window. `None` for a single beat.
    pub interval: Option<f64>,
    pub rhythm: Option<Rhythm>,
    /// `None` for a paced train whose single beats are lost in the noise.
    pub profile: Option<Profile>,
    /// From time 0 until the twitch has relaxed, or infinite if that is not known.
    pub duration: f64,
}

impl Timing {
    fn new(slots: Vec<Slot>, lead: f64, rhythm: Option<Rhythm>, profile: Option<Profile>, latency: f64) -> Self {
        let duration = profile.map_or(f64::INFINITY, |profile| latency + profile.to_rest);
        let interval = window_length(&usual_intervals(&slots), (lead + duration) / (1.0 - REST_SHARE));
        let rest = (REST_SHARE * interval.unwrap_or(0.0)).max(1.0) as usize;
        Self { slots, lead, rest, interval, rhythm, profile, duration }
    }

    /// `latency` is the usual time from a stimulus to its half rise.
    pub fn of_stimuli(places: &[f64], profile: Option<Profile>, latency: f64) -> Self {
        let rhythm = Rhythm::of(places);
        Self::new(slots_at(places, rhythm), 0.0, rhythm, profile, latency)
    }

    /// `period` replaces that which the rises show. `None` without rises.
    pub fn of_rises(rises: &[Rise], period: Option<f64>, grid: &Grid) -> Option<Self> {
        let profile = Profile::of(rises.iter())?;
        let places: Vec<f64> = rises.iter().map(|rise| rise.half).collect();
        let rhythm = match period {
            Some(period) => {
                let mut rhythm = Rhythm::with_period(&places, period);
                rhythm.is_regular = true;
                Some(rhythm)
            }
            None => Rhythm::of(&places),
        };
        let mut slots = slots_at(&places, rhythm);
        if let Some(rhythm) = rhythm.filter(|rhythm| rhythm.is_regular) {
            let usual: Vec<f64> =
                slots.iter().filter(|slot| slot.origin == Origin::Usual).map(|slot| slot.zero).collect();
            let between = usual.windows(2).flat_map(|pair| rhythm.expected_between(pair[0], pair[1]));
            let beyond = [usual[0] - rhythm.period, usual[usual.len() - 1] + rhythm.period];
            let beyond = beyond.into_iter().filter(|&zero| grid.holds(zero, zero + profile.to_peak));
            let mut expected: Vec<Slot> = between.map(|zero| Slot { zero, origin: Origin::Expected }).collect();
            expected.extend(beyond.map(|zero| Slot { zero, origin: Origin::Beyond }));
            // An extra beat takes the place of the beat that was due next.
            let follows_extra = |zero: f64| {
                let earlier = slots[..slots.partition_point(|slot| slot.zero < zero + rhythm.period / 2.0)].last();
                earlier.is_some_and(|slot| slot.origin == Origin::Premature && slot.zero > zero - rhythm.period)
            };
            expected.retain(|slot| !follows_extra(slot.zero));
            slots.extend(expected);
            slots.sort_by(|a, b| a.zero.total_cmp(&b.zero));
        }
        Some(Self::new(slots, LEAD_DURATIONS * profile.rise, rhythm, Some(profile), 0.0))
    }

    /// The middle of a beat's rest, from its time 0.
    pub fn rest_middle(&self) -> f64 {
        -self.lead - (self.rest - 1) as f64 / 2.0
    }

    /// The median interval in the usual rhythm.
    pub fn period(&self) -> Option<f64> {
        median(usual_intervals(&self.slots))
    }

    /// The number of each slot in the rhythm. A premature beat has that of the beat before it.
    pub fn numbers(&self) -> Vec<usize> {
        let count = |number: &mut usize, slot: &Slot| {
            *number += usize::from(slot.origin.is_in_rhythm());
            Some(*number)
        };
        self.slots.iter().scan(0, count).collect()
    }

    /// Where the preparation answers only every second or third stimulus, because it has not relaxed in time, a beat
    /// lasts through the stimuli that it ignores. This lengthens its window to hold it, or gives `None` if there is no
    /// such block.
    pub fn lengthened_for_block(mut self, is_answered: &[bool]) -> Option<Self> {
        let answered = self.slots.iter().zip(is_answered).filter(|(_, is_answered)| **is_answered);
        let places: Vec<f64> = answered.map(|(slot, _)| slot.zero).collect();
        let between_beats = window_length(&steps(&places).collect::<Vec<_>>(), self.duration)?;
        let interval = self.interval.replace(between_beats)?;
        let ignored = self.slots.iter_mut().zip(is_answered).filter(|(_, is_answered)| !**is_answered);
        ignored.for_each(|(slot, _)| slot.origin = Origin::Ignored);
        ((1.5 * interval..3.5 * interval).contains(&between_beats) && self.duration > interval).then_some(self)
    }

    /// Times the half rises of these slots again, each from its own rest. `grid` points up and has lost its drift.
    pub fn refine(&mut self, indices: impl Iterator<Item = usize>, grid: &Grid) {
        let Some(profile) = self.profile else { return };
        let values = smoothed(&grid.values, (self.lead / 4.0) as usize);
        for index in indices {
            let zero = &mut self.slots[index].zero;
            let Some((_, rest)) = grid.level_before(*zero - self.lead, self.rest) else { continue };
            let start = (*zero - self.lead).max(0.0) as usize;
            let climb =
                &values[start..=((*zero + 1.5 * profile.to_peak).ceil() as usize).clamp(start, values.len() - 1)];
            let climb = &climb[..=highest(climb)];
            let level = rest.midpoint(climb[climb.len() - 1]);
            *zero = start as f64 + climb.windows(2).map(|step| share_below(step[0], step[1], level)).sum::<f64>();
        }
    }

    /// The first and last samples of a beat, counted from its time 0: one interval, which starts at rest.
    pub fn default_window(&self, grid: &Grid) -> [f64; 2] {
        let Some(interval) = self.interval else {
            let zero = self.slots[0].zero;
            let first = if self.lead > 0.0 { (-zero).ceil() + 1.0 } else { 0.0 };
            return [first, (grid.last() - zero).floor() - f64::from(self.lead > 0.0)];
        };
        let first = if self.lead > 0.0 { -(self.lead + self.rest as f64).min(interval / 2.0).round() } else { 0.0 };
        [first, first + interval.round() - 1.0]
    }
}

fn slots_at(places: &[f64], rhythm: Option<Rhythm>) -> Vec<Slot> {
    let is_premature = rhythm.map_or(vec![false; places.len()], |rhythm| rhythm.premature_beats(places));
    let slot =
        |(&zero, is_premature)| Slot { zero, origin: if is_premature { Origin::Premature } else { Origin::Usual } };
    places.iter().zip(is_premature).map(slot).collect()
}

/// The intervals between the beats, as if the premature ones had not come.
fn usual_intervals(slots: &[Slot]) -> Vec<f64> {
    let usual: Vec<f64> = slots.iter().filter(|slot| slot.origin.is_in_rhythm()).map(|slot| slot.zero).collect();
    steps(&usual).collect()
}
