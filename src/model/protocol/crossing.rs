//! When a noisy rising curve reaches a level, and how well that is known.
//!
//! The first crossing of a noisy curve comes too early. The time that it spends below the level does not, and for
//! a curve that only rises the two are the same.

use std::f64::consts::LN_2;

/// The time below the level is counted until this many times as much has passed.
pub const WINDOW: f64 = 1.5;
/// Steepness is d ln(curve) / d ln(time) at the crossing. A single exponential has ln 2 at half its end, and a
/// filament's lies about this far from that.
const STEEPNESS_SPREAD: f64 = 0.3;
const LEAST_STEEPNESS: f64 = 0.05;

/// Samples at the times 1, 2 and so on, of a curve that starts from 0 and is straight between them.
#[derive(Clone, Copy)]
pub struct Curve<'a>(pub &'a [f64]);

impl Curve<'_> {
    /// When the curve will reach a level that is half its end, if it goes on as the exponential through its second half.
    /// One that is not seen to rise is taken to need twice as long as a straight line from the start.
    pub fn crossing_ahead(self, level: f64) -> f64 {
        let (length, last) = (self.0.len() as f64, self.0[self.0.len() - 1]);
        let [gap_before, gap] = [self.0[self.0.len() / 2 - 1], last].map(|value| 2.0 * level - value);
        match (gap / level).ln() / (gap_before / gap).ln() {
            _ if last >= level => length,
            halves if halves > 0.0 && halves.is_finite() => length * (1.0 + halves / 2.0),
            _ => 2.0 * length * level / last,
        }
    }

    /// `None` if the curve ends before the window does. Samples after the window play no part.
    pub fn time_below(self, level: f64) -> Option<f64> {
        let (mut below, mut area, mut before) = (0.0, 0.0, 0.0f64);
        for (&value, time) in self.0.iter().zip(1u32..) {
            let (low, high, time) = (before.min(value), before.max(value), f64::from(time));
            below += if high < level { 1.0 } else { ((level - low) / (high - low)).max(0.0) };
            area += before.midpoint(value);
            // A curve of a few rare counts is mostly 0 however long it runs, so its mean may end the window too.
            if time >= WINDOW * below || area >= level * time {
                return Some(below);
            }
            before = value;
        }
        None
    }

    fn at(self, time: f64) -> f64 {
        let index = (time as usize).min(self.0.len() - 1);
        let before = index.checked_sub(1).map_or(0.0, |index| self.0[index]);
        before + (self.0[index] - before) * (time - index as f64).min(1.0)
    }

    fn mean_between(self, from: f64, to: f64) -> f64 {
        const POINTS: u32 = 8;
        let time_of = |point: u32| from + (to - from) * (f64::from(point) + 0.5) / f64::from(POINTS);
        (0..POINTS).map(|point| self.at(time_of(point))).sum::<f64>() / f64::from(POINTS)
    }

    /// Of the logarithm of the crossing's `time`, for one repetition: by the delta method, the relative variance of
    /// the curve there over its squared steepness.
    pub fn relative_variance(self, variances: Curve, level: f64, time: f64, repetitions: f64) -> f64 {
        let (early, late) = (time * (2.0 - WINDOW), time * WINDOW);
        let (before, after) = (self.mean_between(early, time), self.mean_between(time, late));
        let variance = variances.mean_between(early.midpoint(time), time.midpoint(late)) / (level * level);
        let measured = (after - before) / ((WINDOW - 1.0) * level);
        // A slope from few repetitions is itself noisy, so it leans on the exponential's as far as it must.
        let trust = 1.0 / (1.0 + variance / (repetitions * STEEPNESS_SPREAD * STEEPNESS_SPREAD));
        variance / (LN_2 + trust * (measured - LN_2)).max(LEAST_STEEPNESS).powi(2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_crossing_of_a_slow_exponential_is_foreseen() {
        let samples: Vec<f64> = (1..=32).map(|time| 1.0 - 0.8 * (-f64::from(time) / 200.0).exp()).collect();
        assert!((Curve(&samples).crossing_ahead(0.5) - 200.0 * 1.6f64.ln()).abs() < 1e-9);
        assert_eq!(Curve(&[0.125; 32]).crossing_ahead(0.5), 256.0);
        assert_eq!(Curve(&[0.0; 32]).crossing_ahead(0.5), f64::INFINITY);
    }

    #[test]
    fn a_rising_curve_is_below_until_it_crosses() {
        assert_eq!(Curve(&[1.0, 2.0, 3.0, 4.0]).time_below(2.5), Some(2.5));
        assert_eq!(Curve(&[1.0, 2.0, 3.0]).time_below(2.5), None);
    }

    #[test]
    fn an_early_spike_counts_only_for_its_length() {
        assert_eq!(Curve(&[1.0, 1.0, 3.0, 1.0, 1.0, 3.0, 3.0, 3.0, 0.0]).time_below(2.0), Some(4.5));
    }

    #[test]
    fn rare_counts_end_the_window_by_their_mean() {
        assert_eq!(Curve(&[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 8.0, 0.0]).time_below(0.5), Some(7.0625));
    }
}
