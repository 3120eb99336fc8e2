//! What a column's title says of its quantity and its unit.

const TIME: &[&str] =
    &["time", "times", "timestamp", "elapsed", "zeit", "temps", "tiempo", "tempo", "tijd", "tid", "czas"];
const COUNTER: &[&str] = &["sample", "samples", "frame", "frames", "index", "idx", "row", "point", "no", "unnamed"];
const CALCIUM: &[&str] = &["ca", "cai", "calcium", "kalzium", "fura", "indo", "fluo", "rhod"];

/// Runs of letters, in lower case. `TimeMs` has two.
fn words(title: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut small_letters = 0;
    for letter in title.chars().take(200) {
        if letter.is_uppercase() && small_letters > 2 {
            spaced.push(' ');
        }
        small_letters = if letter.is_lowercase() { small_letters + 1 } else { 0 };
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// The name, and what stands in the brackets that end the title.
pub fn split_brackets(title: &str) -> Option<(&str, &str)> {
    let (name, unit) = title.strip_suffix([')', ']', '\u{ff09}'])?.rsplit_once(['(', '[', '\u{ff08}'])?;
    Some((name.trim(), unit.trim()))
}

/// The name and the unit, as in `Time (s)`, `time_ms` or `Ca, nmol/L`. Without brackets the last word is only a guess.
pub fn split_unit(title: &str) -> (&str, &str) {
    if let Some(parts) = split_brackets(title) {
        return parts;
    }
    let divides = |letter: char| !letter.is_alphanumeric();
    let stem = title.strip_suffix("/L").or(title.strip_suffix("/l")).unwrap_or(title);
    let name = stem.trim_end_matches(|letter| !divides(letter));
    (name.trim_end_matches([' ', '_', ',', '/', '-', '.']), &title[name.len()..])
}

pub fn is_time(title: &str) -> bool {
    match words(title).as_slice() {
        // With any other unit, T is a temperature or a tension.
        [t, unit @ ..] if t == "t" => unit.last().is_none_or(|unit| super::TimeUnit::look_up(unit).is_some()),
        words => {
            let is_a_measure = words.iter().any(|word| ["to", "peak", "constant"].contains(&word.as_str()));
            !is_a_measure && words.iter().take(2).any(|word| TIME.contains(&word.as_str()))
        }
    }
}

/// Whether the column only numbers the rows.
pub fn is_counter(title: &str) -> bool {
    match words(title).as_slice() {
        [word] => COUNTER.contains(&word.as_str()) && !title.ends_with(|last| matches!(last, '1'..='9')),
        [word, number] => COUNTER.contains(&word.as_str()) && ["number", "no", "index"].contains(&number.as_str()),
        _ => title == "#",
    }
}

pub fn is_pca(title: &str) -> bool {
    words(title).first().is_some_and(|word| word == "pca")
}

pub fn is_calcium(title: &str) -> bool {
    words(title).iter().any(|word| CALCIUM.contains(&word.as_str()))
}

/// Whether the column is a dye's signal, as in `Ratio`, `340/380` or `F/F0`.
pub fn is_ratio(title: &str) -> bool {
    let title = title.to_lowercase();
    ["ratio", "f/f0", "340/380", "340/f380"].iter().any(|sign| {
        title.match_indices(sign).any(|(start, _)| *sign != "ratio" || !title[..start].ends_with(char::is_alphabetic))
    })
}
