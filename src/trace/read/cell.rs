//! What one cell holds: a number as people write it, a missing value or text.

use strum::{IntoStaticStr, VariantArray};

const MISSING: &[&str] = &[
    "nan", "-nan", "na", "n/a", "n.a.", "null", "none", "#n/a", "#nv", "#div/0!", "#value!", "#num!", "#ref!", "-",
    "--", "---", "\u{2013}", "\u{2014}", ".", "?",
];
const MINUS: char = '\u{2212}';
const GROUPING: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\''];

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
pub enum Decimal {
    #[strum(serialize = ".")]
    Point,
    #[strum(serialize = ",")]
    Comma,
}

impl Decimal {
    pub(super) const BOTH: [Self; 2] = [Self::Point, Self::Comma];

    /// A finite number, whose thousands may be grouped.
    pub(super) fn number(self, cell: &str) -> Option<f64> {
        if !starts_like_a_number(cell) {
            return None;
        }
        let (mark, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let plain = match self {
            Self::Point => cell.parse().ok(),
            Self::Comma => (!cell.contains('.')).then(|| cell.replace(',', ".").parse().ok()).flatten(),
        };
        let spelled = || {
            let cell = cell.replace(MINUS, "-").replace(['d', 'D'], "e");
            let (whole, fraction) = cell.split_at(cell.find([mark, 'e', 'E']).unwrap_or(cell.len()));
            let groups = |letter: char| letter == other || GROUPING.contains(&letter);
            let mut parts = whole.trim_start_matches(['+', '-']).split(groups);
            let leads = parts.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'));
            let is_grouped_well = parts.all(|part| leads && part.len() == 3) && !fraction.contains(other);
            is_grouped_well.then(|| (whole.replace(groups, "") + &fraction.replace(mark, ".")).parse().ok())?
        };
        plain.or_else(spelled).filter(|number: &f64| number.is_finite())
    }

    /// The seconds in `h:mm:ss`, or in `m:ss.f`. Without its fraction, the second form might be hours and minutes.
    pub(super) fn clock(self, cell: &str) -> Option<f64> {
        let (larger, seconds) = cell.rsplit_once(':')?;
        let (hours, minutes) = larger.split_once(':').or(seconds.contains(['.', ',']).then_some(("0", larger)))?;
        let minutes = f64::from(hours.parse::<u32>().ok()?) * 60.0 + f64::from(minutes.parse::<u32>().ok()?);
        self.number(seconds).filter(|seconds| (0.0..=60.0).contains(seconds)).map(|seconds| minutes * 60.0 + seconds)
    }
}

/// With either decimal mark.
pub fn is_number(cell: &str) -> bool {
    Decimal::BOTH.iter().any(|mark| mark.number(cell).or_else(|| mark.clock(cell)).is_some())
}

pub fn starts_like_a_number(cell: &str) -> bool {
    let digits = cell.strip_prefix(['+', '-', MINUS]).unwrap_or(cell);
    digits.strip_prefix(['.', ',']).unwrap_or(digits).starts_with(|first: char| first.is_ascii_digit())
}

/// Such as `1.5x`, `(2.5)` or `inf`. A date, a sentence and `340/380` are titles instead.
pub fn is_damaged_number(cell: &str) -> bool {
    let core = cell.trim_matches(['+', '-', MINUS, '(', ')', '<', '>', '~', '.']);
    let is_infinite = ["inf", "infinity", "\u{221e}"].iter().any(|word| word.eq_ignore_ascii_case(core));
    is_infinite || core.starts_with(char::is_numeric) && !core.contains(['-', '/', ' '])
}

pub fn is_missing(cell: &str) -> bool {
    cell.is_empty() || MISSING.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// For a message.
pub fn quoted(text: &str) -> String {
    let shown = text.trim().chars().take(40).map(|letter| if letter.is_control() { ' ' } else { letter });
    format!("'{}'", shown.collect::<String>())
}
