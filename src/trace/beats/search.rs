//! Finds the beats of a recording, by its stimuli or by their own rises, and screens them. All times are in samples.

use super::drift::Drift;
use super::grid::Grid;
use super::screening::{BeatFault, Screening};
use super::swings::{LEAST_SHARE, Rise, Swings};
use super::template::Comparison;
use super::timing::{Origin, Profile, Timing};
use super::train::Train;
use crate::trace::Polarity;
use crate::trace::faults::Ceiling;
use crate::trace::signal::{extremes, median, quantile};

/// Weaker evidence of polarity is in doubt.
const CLEAR_POLARITY: f64 = 0.1;
/// A rise answers a stimulus if it comes within this many durations of the rise, and a sample, of the usual latency.
const LATENCY_TOLERANCE: f64 = 2.0;
/// This many heights of swings are tried, each below this share of the last.
const SWING_HEIGHTS: usize = 4;
const SMALLER_SWINGS: f64 = 0.5;
/// A rhythm that takes up less than this share of the record may be a burst of artefacts.
const BURST_COVERAGE: f64 = 0.35;

/// What the search is given.
pub struct Search<'a> {
    /// The recording as it came, and the highest value at which it is clipped if it points up, or down.
    pub grid: &'a Grid,
    pub ceilings: [Option<Ceiling>; 2],
    pub polarity: Polarity,
    pub threshold: Option<f64>,
    pub window: Option<[f64; 2]>,
}

impl Search<'_> {
    /// The train that the rises show, if its beats stand clear of the noise.
    pub fn by_rises(&self) -> Option<Train> {
        let mut best: Option<Train> = None;
        for swings in self.swings() {
            let train = self
                .upright(swings.upwardness(), |upwardness| self.of_swings(&swings, upwardness))
                .filter(|train| train.evidence().shows_beats(train.is_regular()));
            best = match (best, train) {
                (Some(best), Some(train)) if train.is_convincing() && train.outnumbers(&best) => Some(train),
                (best, train) => best.or(train),
            };
            if best.as_ref().is_some_and(Train::is_convincing) {
                break;
            }
        }
        best
    }

    /// The swings of the usual height, and then ever smaller ones, since a few tall artefacts can pass for the beats.
    fn swings(&self) -> impl Iterator<Item = Swings> {
        let (level, mut tallest) = (self.grid.without_steps(), Some(f64::INFINITY));
        let next = move || {
            let swings = Swings::find(&level, self.threshold, tallest?)?;
            tallest = swings.usual_height.map(|height| SMALLER_SWINGS * height);
            Some(swings)
        };
        std::iter::from_fn(next).take(SWING_HEIGHTS)
    }

    /// The train that `find` gives for this evidence of polarity, or for the opposite if it comes out upside down.
    fn upright(&self, upwardness: f64, find: impl Fn(f64) -> Option<Train>) -> Option<Train> {
        let train = find(upwardness)?;
        if self.polarity != Polarity::Auto || !train.is_upside_down() {
            return Some(train);
        }
        find(-train.polarity.sign()).filter(|other| !other.is_upside_down()).or(Some(train))
    }

    fn of_swings(&self, swings: &Swings, upwardness: f64) -> Option<Train> {
        let of_rises = |rises: &[Rise], period: Option<f64>| {
            let timing = Timing::of_rises(rises, period, self.grid)?;
            let trusted: Vec<bool> = timing.slots.iter().map(|slot| slot.origin == Origin::Usual).collect();
            self.screen(timing, upwardness, &trusted, Vec::new())
        };
        let mut rises = swings.rises(self.polarity.or_by(upwardness).sign());
        let (mut train, mut set_aside) = (of_rises(&rises, None)?, Vec::new());
        // Artefacts that pass for rises can hide the rhythm, or outnumber the beats and set a rhythm of their own. The
        // rises that were found sound, or else the others, then show the true one.
        if train.has_suspects() && !(train.is_regular() && train.coverage() > BURST_COVERAGE) {
            let found = train.timing.slots.iter().zip(&train.faults).filter(|(slot, _)| slot.origin.is_found());
            let judged: Vec<(Rise, Option<BeatFault>)> =
                rises.iter().copied().zip(found.map(|(_, fault)| *fault)).collect();
            for wants_sound in [true, false] {
                let is_wanted =
                    |(_, fault): &&(Rise, _)| matches!(fault, None | Some(BeatFault::Incomplete)) == wants_sound;
                let (part, others): (Vec<_>, Vec<_>) = judged.iter().partition(is_wanted);
                let part: Vec<Rise> = part.iter().map(|(rise, _)| *rise).collect();
                if let Some(other) =
                    of_rises(&part, None).filter(|other| other.is_regular() && other.coverage() > train.coverage())
                {
                    set_aside =
                        others.iter().map(|(rise, fault)| (rise.half, fault.unwrap_or(BeatFault::Shape))).collect();
                    (rises, train) = (part, other);
                }
            }
        }
        // The small beats of a strong alternans are too low to be found singly, but they show in the median beat.
        let period = train.period().filter(|_| train.timing.slots.len() > 2);
        let period = period.filter(|&period| train.comparison.has_beat_at(period / 2.0, period, self.threshold));
        let doubled = period.and_then(|period| of_rises(&rises, Some(period / 2.0)));
        let train =
            doubled.filter(|doubled| 2 * doubled.count(&[BeatFault::Missed]) < train.kept().len()).unwrap_or(train);
        Some(Train { set_aside, ..train })
    }

    /// The train that the stimuli at these places pace, if it follows them.
    pub fn by_stimuli(&self, stimuli: &[f64]) -> Option<Train> {
        let answered = self.swings().map(|swings| {
            let rises = |upwardness: f64| swings.rises(self.polarity.or_by(upwardness).sign());
            self.upright(swings.upwardness(), |upwardness| self.of_responses(stimuli, &rises(upwardness), upwardness))
        });
        let trains = answered.chain(std::iter::once_with(|| self.of_stimuli_alone(stimuli))).flatten();
        let mut best: Option<Train> = None;
        for train in trains.filter(|train| train.evidence().follows_stimuli()) {
            best = best.filter(|best| !train.outnumbers(best)).or(Some(train));
            if best.as_ref().is_some_and(|best| !best.is_mostly_missed()) {
                break;
            }
        }
        best
    }

    /// `None` unless most of the rises come at one latency after a stimulus.
    fn of_responses(&self, stimuli: &[f64], rises: &[Rise], upwardness: f64) -> Option<Train> {
        let tolerance = LATENCY_TOLERANCE * Profile::of(rises.iter())?.rise + 1.0;
        let stimulus_before = |rise: &Rise| stimuli.partition_point(|&place| place <= rise.half + 1.0).checked_sub(1);
        let latency_of = |rise: &Rise| stimulus_before(rise).map(|index| rise.half - stimuli[index]);
        let mut latencies: Vec<f64> = rises.iter().filter_map(latency_of).collect();
        latencies.sort_by(f64::total_cmp);
        let cluster = |start: usize| start..latencies.partition_point(|&other| other <= latencies[start] + tolerance);
        let densest = (0..latencies.len()).rev().map(cluster).max_by_key(ExactSizeIterator::len)?;
        let latency = median(latencies[densest].iter().copied())?;
        let (responses, others): (Vec<&Rise>, Vec<&Rise>) =
            rises.iter().partition(|rise| latency_of(rise).is_some_and(|own| (own - latency).abs() <= tolerance));
        if 2 * responses.len() <= latencies.len() {
            return None;
        }
        let mut trusted = vec![false; stimuli.len()];
        responses.iter().filter_map(|rise| stimulus_before(rise)).for_each(|index| trusted[index] = true);
        let timing = || Timing::of_stimuli(stimuli, Profile::of(responses.iter().copied()), latency);
        let interval = timing().interval.unwrap_or(f64::INFINITY);
        let within = stimuli[0]..stimuli[stimuli.len() - 1] + interval;
        let unpaced: Vec<f64> = others.iter().map(|rise| rise.half).filter(|half| within.contains(half)).collect();
        let screen = |timing: Timing| self.screen(timing, upwardness, &trusted, unpaced.clone());
        // A small beat after each stimulus that seemed to be ignored shows that this is alternans, and not block.
        let blocked = timing().lengthened_for_block(&trusted).and_then(screen);
        let blocked =
            blocked.filter(|train| !train.comparison.has_beat_at(interval + latency, 2.0 * interval, self.threshold));
        let mut train = blocked.or_else(|| screen(timing()))?;
        let is_kept = |rise: &&&Rise| stimulus_before(rise).is_some_and(|index| train.faults[index].is_none());
        train.latencies = responses.iter().filter(is_kept).filter_map(|rise| latency_of(rise)).collect();
        Some(train)
    }

    /// For beats too faint to be found singly. They point the way in which the median beat leaves its rest.
    fn of_stimuli_alone(&self, stimuli: &[f64]) -> Option<Train> {
        let (timing, trusted) = (Timing::of_stimuli(stimuli, None, 0.0), vec![true; stimuli.len()]);
        let drift = Drift::provisional(self.grid, &timing);
        let (low, high) =
            extremes(&Comparison::new(self.grid, &drift, &timing, self.span(&timing), &trusted)?.template);
        self.upright((high + low) / (high - low), |upwardness| {
            self.screen(Timing::of_stimuli(stimuli, None, 0.0), upwardness, &trusted, Vec::new())
        })
    }

    /// The samples of a beat that are compared: its rest and its window, and at least all of the twitch.
    fn span(&self, timing: &Timing) -> [f64; 2] {
        let [first, last] = timing.default_window(self.grid);
        let end = self.window.map_or(last, |window| window[1].max(timing.duration.ceil()).min(last));
        [if timing.lead > 0.0 { first } else { -(timing.rest as f64) }, end]
    }

    fn screen(&self, mut timing: Timing, upwardness: f64, trusted: &[bool], unpaced_rises: Vec<f64>) -> Option<Train> {
        let polarity = self.polarity.or_by(upwardness);
        let grid = self.grid.clone().times_sign(polarity.sign());
        let drift = Drift::provisional(&grid, &timing);
        let level = drift.removed_from(&grid);
        let is_timed_by_rises = timing.lead > 0.0;
        if is_timed_by_rises {
            timing.refine((0..trusted.len()).filter(|&index| trusted[index]), &level);
        }
        let mut comparison = Comparison::new(&grid, &drift, &timing, self.span(&timing), trusted)?;
        if is_timed_by_rises {
            // A small beat at an expected place is timed too, unless it is so small that noise would place it.
            let least = (LEAST_SHARE / 8.0).max(8.0 * comparison.usual_scatter());
            let is_small_beat = |&index: &usize| {
                matches!(timing.slots[index].origin, Origin::Expected | Origin::Beyond)
                    && comparison.fits[index].is_some_and(|fit| fit.gain > least)
            };
            let small: Vec<usize> = (0..trusted.len()).filter(is_small_beat).collect();
            if !small.is_empty() {
                timing.refine(small.into_iter(), &level);
                comparison = Comparison::new(&grid, &drift, &timing, self.span(&timing), trusted)?;
            }
        }
        let screening = Screening {
            grid: &grid,
            timing: &timing,
            comparison: &comparison,
            window: self.window.unwrap_or_else(|| timing.default_window(&grid)),
            ceiling: self.ceilings[usize::from(polarity == Polarity::Down)].as_ref(),
            unpaced_rises: &unpaced_rises,
            threshold: self.threshold,
        };
        let faults = screening.faults();
        // A template that was drawn from an artefact stands for none of the beats, which then all seem small.
        let gains =
            comparison.fits.iter().zip(&faults).filter_map(|(fit, fault)| Some(fit.filter(|_| fault.is_none())?.gain));
        if quantile(gains, 0.75).is_some_and(|gain| gain < LEAST_SHARE) {
            return None;
        }
        let is_polarity_clear = self.polarity != Polarity::Auto || upwardness.abs() >= CLEAR_POLARITY;
        Some(Train {
            grid,
            polarity,
            is_polarity_clear,
            timing,
            drift,
            comparison,
            faults,
            unpaced_rises,
            latencies: Vec::new(),
            set_aside: Vec::new(),
        })
    }
}
