//! Finds the sample rate and the unit of time among the settings that a header lists.

use super::cell::Decimal;
use super::lines::Lines;
use crate::trace::{TimeUnit, title};

pub fn states_time_unit(label: &str) -> bool {
    let letters: String = label.to_lowercase().chars().filter(|letter| letter.is_alphabetic()).collect();
    ["timeunit", "timeunits", "unitoftime", "zeiteinheit"].contains(&letters.as_str())
}

/// From a line such as `Time unit: ms`.
pub fn time_unit(header: Lines) -> Option<TimeUnit> {
    const MARKS: [char; 5] = [':', '=', ',', ';', '\t'];
    header.take(1000).find_map(|(_, line)| {
        let (_, unit) = line.split_once(MARKS).filter(|(label, _)| states_time_unit(label))?;
        TimeUnit::written(unit.trim_matches(|letter| MARKS.contains(&letter) || " \"".contains(letter)))
    })
}

/// The Hz in one unit of a column with a title such as `Sampling Frequency` or `Frame rate (kHz)`.
pub fn rate_scale(title: &str) -> Option<f64> {
    let title = title.to_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| title.contains(word));
    let is_rate = has(&["sampl", "frame", "acquisition"]) && has(&["rate", "freq"]) || has(&["fps", "abtastrate"]);
    let scale = match title::split_brackets(&title).map(|(_, unit)| unit) {
        _ if has(&["khz"]) => Some(1e3),
        None | Some("hz" | "fps" | "1/s") => Some(1.0),
        Some(_) => None,
    };
    scale.filter(|_| is_rate || ["fs", "fs (hz)", "rate (hz)"].contains(&title.as_str()))
}

/// In Hz, from a line such as `Sample Frequency (Hz): 10000` or `Sampling rate = 2 kHz`.
pub fn sample_rate(header: Lines) -> Option<f64> {
    header.take(1000).find_map(|(_, line)| {
        let line = line.to_lowercase();
        let after = &line[line.find("sampl").or(line.find("frame"))?..];
        let (label, rest) = after.split_at(after.find(|letter: char| letter.is_ascii_digit())?);
        let digits = rest.split(|letter: char| !letter.is_ascii_digit() && !".,".contains(letter)).next()?;
        let digits = digits.trim_end_matches(['.', ',']);
        let rate = match (Decimal::Point.number(digits), Decimal::Comma.number(digits)) {
            (Some(point), Some(comma)) if point != comma => None,
            (point, comma) => point.or(comma),
        }?;
        let unit = [label, rest[digits.len()..].trim_start_matches([' ', '\t', ',', ';'])];
        let has = |name: &str| unit[0].contains(name) || unit[1].starts_with(name);
        let is_rate = (label.contains("rate") || label.contains("freq")) && (has("hz") || has("khz") || has("fps"));
        (is_rate && rate > 0.0).then(|| if has("khz") { rate * 1e3 } else { rate })
    })
}
