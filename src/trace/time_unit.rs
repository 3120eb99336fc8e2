//! Units of time: by name, by size, from a title or from the spacing.

use super::title;
use crate::error::{Result, Status, check_within};

const NAMES: [(f64, &[&str]); 5] = [
    (1e3, &["s", "sec", "secs", "second", "seconds"]),
    (1.0, &["ms", "msec", "millisecond", "milliseconds"]),
    (1e-3, &["us", "\u{b5}s", "\u{3bc}s", "usec", "\u{b5}sec", "microsecond", "microseconds"]),
    (6e4, &["min", "minute", "minutes"]),
    (3.6e6, &["h", "hr", "hour", "hours"]),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeUnit(f64);

impl TimeUnit {
    pub const MILLISECOND: Self = Self(1.0);
    pub const SECOND: Self = Self(1e3);

    /// The unit that lasts this many ms.
    pub fn of_ms(ms: f64) -> Result<Self> {
        check_within("TimeUnit, in ms,", ms, 1e-12..=1e12).map(|()| Self(ms))
    }

    pub fn named(name: &str) -> Result<Self> {
        Self::look_up(name).ok_or_else(|| {
            Status::BadValue.expected("TimeUnit", "'s', 'ms', 'us', 'min', 'h' or a number of ms", format!("'{name}'"))
        })
    }

    /// The unit that a title ends in, as in `Time (s)`, `time_ms` or `t (10 us)`.
    pub(super) fn in_title(title: &str) -> Option<Self> {
        match title::split_brackets(title) {
            Some((_, unit)) => Self::written(unit.trim_start_matches("in ")),
            // In `time_10_us` the unit is not the one named.
            None if title.contains(|letter: char| letter.is_ascii_digit()) => None,
            None => {
                let (_, unit) = title::split_unit(title.trim_end_matches('.'));
                Self::look_up(unit).or_else(|| Self::look_up(unit.to_lowercase().strip_prefix("time")?))
            }
        }
    }

    /// A name, which may follow a number, as in `0.001 s`.
    pub(super) fn written(text: &str) -> Option<Self> {
        let count = text.trim_end_matches(char::is_alphabetic);
        let unit = Self::look_up(&text[count.len()..])?;
        let count = if count.is_empty() { 1.0 } else { count.trim().replace(',', ".").parse().ok()? };
        Self::of_ms(count * unit.0).ok()
    }

    pub(super) fn look_up(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        NAMES.iter().find(|(_, names)| names.contains(&name.as_str())).map(|(ms, _)| Self(*ms))
    }

    /// The named unit that lasts about this many ms.
    pub(super) fn near(ms: f64) -> Option<Self> {
        NAMES.iter().find(|(named, _)| (0.9..1.1).contains(&(ms / named))).map(|(named, _)| Self(*named))
    }

    /// Muscle is sampled at 5 Hz to 20 kHz, and for longer than 50 ms.
    pub(super) fn inferred(spacing: f64, duration: f64) -> Self {
        match spacing {
            ..0.0499 => Self::SECOND,
            ..=0.2001 if duration < 50.0 => Self::SECOND,
            200.001.. => Self(1e-3),
            _ => Self::MILLISECOND,
        }
    }

    pub(super) fn name(self) -> Option<&'static str> {
        NAMES.iter().find(|(ms, _)| *ms == self.0).map(|(_, names)| names[0])
    }

    pub fn ms(self) -> f64 {
        self.0
    }

    /// A product within rounding of a whole number of microseconds becomes exactly that, so that
    /// 0.009 s is 9 ms and traces in different units share their times.
    pub(super) fn to_ms(self, time: f64) -> f64 {
        let ms = time * self.0;
        let tidy = (ms * 1e3).round() / 1e3;
        let is_rounding = tidy.is_finite() && (tidy - ms).abs() <= 2.0 * f64::EPSILON * ms.abs();
        if self != Self::MILLISECOND && is_rounding { tidy } else { ms }
    }
}
