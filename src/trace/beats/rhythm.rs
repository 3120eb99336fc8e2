//! The period of a train, and the beats that come too early for it. All times are in samples.

use crate::trace::signal::{median, quantile, robust_deviation, steps};

/// An interval fits the period if it is within this share of it, or within one sample.
const TOLERANCE: f64 = 0.08;
/// An interval of two or three periods counts this much toward a period, where one that equals it counts 1.
const MULTIPLE_WEIGHT: f64 = 0.7;
/// A rhythm is regular if the period, missed beats and extra beats explain this share of its intervals.
const REGULAR_SHARE: f64 = 0.7;
/// In a regular rhythm, a beat is premature if it comes before this share of the period.
const PREMATURE_SHARE: f64 = 0.7;
/// So is one that comes before this share, if it is also early by this many standard deviations of the other intervals.
const SLIGHTLY_PREMATURE_SHARE: f64 = 0.9;
const PREMATURE_DEVIATIONS: f64 = 10.0;
/// A long interval holds missed beats if it is within this share of a period of a whole number of periods.
const MISSED_TOLERANCE: f64 = 0.2;
/// The period is chosen among this many quantiles of the intervals.
const CANDIDATES: usize = 40;

#[derive(Clone, Copy)]
pub struct Rhythm {
    pub period: f64,
    pub is_regular: bool,
    /// An interval shorter than this ends in a premature beat.
    premature: f64,
}

impl Rhythm {
    /// Of beats at these places. `None` for fewer than two.
    pub fn of(places: &[f64]) -> Option<Self> {
        let mut intervals: Vec<f64> = steps(places).collect();
        intervals.sort_by(f64::total_cmp);
        let last = intervals.len().checked_sub(1)?;
        let near = |length: f64, period: f64| {
            let tolerance = (TOLERANCE * period).max(1.0);
            let first_from = |length: f64| intervals.partition_point(|&interval| interval < length);
            &intervals[first_from(length - tolerance)..first_from(length + tolerance)]
        };
        // The root of the period keeps a burst of short intervals, or one long pause, from outvoting the beats.
        let score = |period: f64| {
            let multiples = near(2.0 * period, period).len() + near(3.0 * period, period).len();
            (near(period, period).len() as f64 + MULTIPLE_WEIGHT * multiples as f64) * period.sqrt()
        };
        let candidates = (0..=CANDIDATES).map(|rank| intervals[rank * last / CANDIDATES]);
        let best = candidates.max_by(|&a, &b| score(a).total_cmp(&score(b)))?;
        Some(Self::with_period(places, median(near(best, best).iter().copied())?))
    }

    pub fn with_period(places: &[f64], period: f64) -> Self {
        let intervals: Vec<f64> = steps(places).collect();
        let error = |length: f64| length - (length / period).round().max(1.0) * period;
        let fits = |length: f64| error(length).abs() < (TOLERANCE * period).max(1.0);
        // An extra beat splits an interval that fits into two that do not.
        let is_explained = |&index: &usize| {
            let neighbours =
                [index.checked_sub(1), Some(index + 1)].into_iter().filter_map(|other| intervals.get(other?));
            let mut misfits = neighbours.filter(|&&other| !fits(other));
            fits(intervals[index]) || misfits.any(|other| fits(intervals[index] + other))
        };
        let explained = (0..intervals.len()).filter(is_explained).count();
        let errors: Vec<f64> = intervals.iter().copied().filter(|&length| fits(length)).map(error).collect();
        let deviation = if errors.len() > 3 { robust_deviation(errors.iter().copied()) } else { f64::INFINITY };
        let slightly_early = (period - PREMATURE_DEVIATIONS * deviation).min(SLIGHTLY_PREMATURE_SHARE * period);
        Self {
            period,
            is_regular: errors.len() >= 2 && explained as f64 >= REGULAR_SHARE * intervals.len() as f64,
            premature: slightly_early.max(PREMATURE_SHARE * period),
        }
    }

    /// Which of the beats at these places are premature. The beat after one is not, if it keeps to the old rhythm.
    pub fn premature_beats(&self, places: &[f64]) -> Vec<bool> {
        let mut is_premature = vec![false; places.len()];
        if self.is_regular {
            // The first beat is the odd one if the rhythm starts only with the second.
            let starts_later = |three: &[f64]| {
                let fits = |length: f64| (length - self.period).abs() < TOLERANCE * self.period;
                three[1] - three[0] < self.premature
                    && fits(three[2] - three[1])
                    && three[0] < self.period - (three[1] - three[0])
            };
            is_premature[0] = places.first_chunk::<3>().is_some_and(|three| starts_later(three));
            let mut last_usual = places[usize::from(is_premature[0])];
            for (index, &place) in places.iter().enumerate().skip(1 + usize::from(is_premature[0])) {
                is_premature[index] = place - last_usual < self.premature;
                last_usual = if is_premature[index] { last_usual } else { place };
            }
        }
        is_premature
    }

    /// The places between two beats at which a regular rhythm expects more.
    pub fn expected_between(&self, from: f64, to: f64) -> impl Iterator<Item = f64> + use<> {
        let (ratio, periods) = ((to - from) / self.period, ((to - from) / self.period).round());
        let count = if self.is_regular && (ratio - periods).abs() < MISSED_TOLERANCE { periods as usize } else { 0 };
        (1..count).map(move |step| from + (to - from) * step as f64 / periods)
    }
}

/// The length of a beat's window: a short interval between beats, so that it holds only one. It is shorter still if
/// that saves a beat, but no shorter than the `twitch`. `None` without intervals.
pub fn window_length(intervals: &[f64], twitch: f64) -> Option<f64> {
    /// The last of the window is rest, so the next beat may come this much sooner without entering it.
    const SLACK: f64 = 0.92;
    let short = quantile(intervals.iter().copied(), 0.1)?;
    let shortest = intervals.iter().copied().filter(|&interval| interval >= twitch).fold(short, f64::min);
    Some(if shortest < SLACK * short { shortest } else { short })
}
