//! Units of time, by name or by size.

use crate::error::{Result, Status, check_within};

const NAMES: [(f64, &[&str]); 4] = [
    (1e3, &["s", "sec", "secs", "second", "seconds"]),
    (1.0, &["ms", "msec", "millisecond", "milliseconds"]),
    (1e-3, &["us", "\u{b5}s", "\u{3bc}s", "usec", "microsecond", "microseconds"]),
    (6e4, &["min", "minute", "minutes"]),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeUnit(f64);

impl TimeUnit {
    pub const MILLISECOND: Self = Self(1.0);

    /// The unit that lasts this many ms.
    pub fn of_ms(ms: f64) -> Result<Self> {
        check_within("TimeUnit, in ms,", ms, 1e-12..=1e12).map(|()| Self(ms))
    }

    pub fn named(name: &str) -> Result<Self> {
        Self::look_up(name).ok_or_else(|| {
            Status::BadValue.expected("TimeUnit", "'s', 'ms', 'us', 'min' or a number of ms", format!("'{name}'"))
        })
    }

    /// The unit that a column's title ends in, as in `Time (s)` or `time_ms`. A title such as
    /// `t (10 us)` has none, since its unit is not the one named.
    pub(super) fn in_title(title: &str) -> Option<Self> {
        let mut words = title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).rev();
        let unit = Self::look_up(words.next()?)?;
        words.all(|word| !word.contains(|letter: char| letter.is_ascii_digit())).then_some(unit)
    }

    fn look_up(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        NAMES.iter().find(|(_, names)| names.contains(&name.as_str())).map(|(ms, _)| Self(*ms))
    }

    pub fn ms(self) -> f64 {
        self.0
    }

    /// A product within rounding of a whole number of microseconds becomes exactly that, so that
    /// 0.009 s is 9 ms and traces in different units share their times.
    pub(super) fn to_ms(self, time: f64) -> f64 {
        let ms = time * self.0;
        let tidy = (ms * 1e3).round() / 1e3;
        if self != Self::MILLISECOND && (tidy - ms).abs() <= 2.0 * f64::EPSILON * ms.abs() { tidy } else { ms }
    }
}
