//! What a column's title says of its quantity and its unit. Each list of words is in lower case, between spaces.

use super::time_unit::TimeUnit;

const TIME: &str = "time times timestamp timestamps datetime timepoint timepoints elapsed elapsedtime runtime clock \
    zeit uhrzeit zeitstempel zeitpunkt messzeit temps horodatage tiempo tempo tijd tid aika czas čas zaman время \
    時間 時刻 时间 시간";
const DATE: &str = "date dates datum fecha дата 日付 日期";
/// With one of these, a title that says "time" names a measured duration, such as `Time to peak`.
const DURATION: &str = "to peak constant reaction response relaxation contraction rise decay fall dwell exposure \
    integration doubling life half lag transit survival duration width interval latency delay period";
const EVENT: &str = "mark marks marker markers event events stim stims stimulus stimuli stimulation pacer pace \
    pacing trigger triggers spike spikes onset onsets pulse pulses reiz";
/// What follows one of these says where time starts, as in `days since infection`.
const ORIGIN: &str = "since after post from seit nach depuis après desde";
const COUNTER: &str = "sample samples frame frames index idx row point no unnamed";
const IDENTIFIER: &str = "id curve cell replicate rep repeat animal mouse rat patient donor heart fibre fiber muscle \
    myocyte trabecula prep preparation sample specimen subject trial group genotype condition treatment well plate \
    roi sweep run batch experiment trace transient beat name label series day kurve zelle gruppe";
const NUMBER: &str = "number no nr num id index name";
const SUMMARY: &str = "total totals sum sums subtotal mean means average averages avg median sd std stdev stddev \
    deviation sem se stderr variance var summe gesamt mittel mittelwert standardabweichung stabw somme moyenne écart \
    suma media promedio totale somma totaal gemiddelde 合計 平均";
/// These are also used as notes on samples, so by themselves they do not make a row a summary.
const EXTREME: &str = "min max minimum maximum n count anzahl";
const CALCIUM: &str = "ca cai calcium kalzium calcio";
const DYE: &str = "fura indo fluo rhod";
/// A title that mentions calcium and one of these names something else, as in `Force at high Ca`.
const OTHER_QUANTITY: &str = "force kraft tension stress length sl shortening distance diameter width depth position \
    displacement wavelength excitation emission fluorescence intensity absorbance counts current voltage vm \
    potential temp temperature pressure rate velocity flux channel channels blocker antagonist inhibitor drug dose \
    atpase buffer chelator egta bapta am loading";

fn is_among(word: &str, list: &str) -> bool {
    list.contains(word) && list.split(' ').any(|listed| listed == word)
}

fn has_word(title: &str, list: &str) -> bool {
    words(title).iter().any(|word| is_among(word, list))
}

/// Runs of letters, in lower case. `TimeMs` has two.
fn words(title: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut small_letters = 0;
    for letter in title.chars().take(200) {
        if letter.is_uppercase() && (small_letters > 2 || spaced.ends_with(" In")) {
            spaced.push(' ');
        }
        small_letters = if letter.is_lowercase() { small_letters + 1 } else { 0 };
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

fn has_digits(text: &str) -> bool {
    text.contains(|letter: char| letter.is_ascii_digit())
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

pub fn with_unit(name: &str, unit: &str) -> String {
    if unit.is_empty() { name.into() } else { format!("{name} ({unit})").trim().into() }
}

/// What stands in each pair of brackets.
pub fn bracketed(title: &str) -> impl Iterator<Item = &str> {
    let opened = title.split(['(', '[', '{', '<', '\u{ff08}']).skip(1);
    opened.filter_map(|rest| rest.split_once([')', ']', '}', '>', '\u{ff09}'])).map(|(inside, _)| inside.trim())
}

/// The unit of time that a title states, as in `Time (s)`, `time_ms`, `t (10 us)` or `Days since infection`.
pub fn time_unit(title: &str) -> Option<TimeUnit> {
    let is_scaled = has_digits(title) && (title.contains(['*', '\u{d7}', '^']) || has_word(title, "x"));
    if is_scaled {
        None
    } else if bracketed(title).next().is_some() {
        let mut units = bracketed(title).filter_map(|inside| unit_in_brackets(inside, title));
        units.next().filter(|_| units.next().is_none())
    } else {
        unit_among_words(title)
    }
}

fn unit_in_brackets(inside: &str, title: &str) -> Option<TimeUnit> {
    // Under another title, `mS` is a conductance and `H` an inductance.
    if inside.len() <= 2 && inside.contains(char::is_uppercase) && !has_word(title, TIME) && !has_word(title, "t") {
        return None;
    }
    let parts = inside.split([' ', '_']).skip_while(|part| is_among(part, "in en"));
    TimeUnit::written(&parts.take_while(|part| !is_among(&part.to_lowercase(), ORIGIN)).collect::<Vec<_>>().join(" "))
}

fn unit_among_words(title: &str) -> Option<TimeUnit> {
    // In `time_10_us` the unit is not the one named, and in `Time day 2` there is none.
    let mut parts = title.split([' ', '_', '-']);
    if parts.any(|part| part.starts_with(|first: char| first.is_ascii_digit())) && !title.contains(['/', ',']) {
        return None;
    }
    let mut words = words(title);
    words.truncate(words.iter().position(|word| is_among(word, ORIGIN)).unwrap_or(words.len()));
    let says_time = words.iter().any(|word| word == "t" || is_among(word, TIME));
    words.retain(|word| word != "t" && !is_among(word, TIME));
    let (last, before) = words.split_last()?;
    // A lone capital names a variable or a channel, as in `S` or `Time D`.
    let is_capital = last.len() == 1 && title.trim_end_matches('.').ends_with(char::is_uppercase);
    if is_capital && !(says_time && (last == "s" || !title.contains(char::is_lowercase))) {
        return None;
    }
    match before.last().map(String::as_str) {
        None => TimeUnit::look_up(last).or_else(|| TimeUnit::look_up(last.strip_prefix("time")?)),
        Some(word) if !says_time || is_among(word, "of a per half kilo deci m u n du del") => None,
        Some(word) => TimeUnit::look_up(&format!("{word}{last}")).or_else(|| TimeUnit::look_up(last)),
    }
}

pub fn is_time(title: &str) -> bool {
    match words(title).as_slice() {
        // With any other unit, T is a temperature or a tension.
        [t] if t == "t" => !(title.starts_with('T') && has_digits(title)),
        [t, unit @ ..] if t == "t" => unit.last().is_none_or(|unit| TimeUnit::look_up(unit).is_some()),
        [only] if only.strip_prefix("time").and_then(TimeUnit::look_up).is_some() => true,
        words => {
            let name = words.iter().take_while(|word| !is_among(word, ORIGIN));
            !name.clone().any(|word| is_among(word, DURATION)) && name.take(2).any(|word| is_among(word, TIME))
        }
    }
}

/// Whether a title is no more than a unit of time, such as `Days` or `Hours after dose`.
pub fn is_time_unit(title: &str) -> bool {
    let is_long = |word: &String| word.chars().count() > 1 && !is_among(word, "min std tag dpi");
    words(title).first().is_some_and(|word| is_long(word) && TimeUnit::look_up(word).is_some())
        && !has_digits(title)
        && unit_among_words(title).is_some()
}

/// Whether a title names what a trace runs along: time or pCa.
pub fn is_axis(title: &str) -> bool {
    is_time(title) || is_pca(title) || is_time_unit(title) || is_date(title) && words(title).len() == 1
}

pub fn is_date(title: &str) -> bool {
    words(title).first().is_some_and(|word| is_among(word, DATE)) && !title.ends_with(':')
}

/// Whether a title says that its times were read from a clock on the wall, and not from a stopwatch.
pub fn is_time_of_day(title: &str) -> bool {
    has_word(title, "clock day timestamp stamp datetime uhrzeit zeitstempel utc local")
}

/// Whether a title speaks of stimuli or other events, and not of their size or duration.
pub fn is_event(title: &str) -> bool {
    let words = words(title);
    let mut name = words.iter().take_while(|word| !is_among(word, ORIGIN));
    name.any(|word| is_among(word, EVENT)) && !is_duration(title)
}

pub fn is_duration(title: &str) -> bool {
    has_word(title, DURATION)
}

/// Whether the column only numbers the rows.
pub fn is_counter(title: &str) -> bool {
    match words(title).as_slice() {
        [word] => is_among(word, COUNTER) && !title.ends_with(|last| matches!(last, '1'..='9')),
        [word, number] => is_among(word, COUNTER) && is_among(number, "number no index"),
        _ => title == "#",
    }
}

/// Whether the column says what each row belongs to, as `Curve` or `Cell no.` does. `Cell 2` names values instead.
pub fn is_identifier(title: &str) -> bool {
    let words = words(title);
    let is_bare = !has_digits(title) && bracketed(title).next().is_none();
    is_bare
        && words.first().is_some_and(|word| is_among(word, IDENTIFIER))
        && words[1..].iter().all(|word| is_among(word, NUMBER))
}

/// Whether a title only tells one of several like columns from the others, as `Cell 2`, `B` or `WT` does.
pub fn is_instance(title: &str) -> bool {
    let lists = [IDENTIFIER, NUMBER, "wt ko control ctrl mutant mean sd sem"];
    words(title).iter().all(|word| word.len() == 1 && word != "f" || lists.iter().any(|list| is_among(word, list)))
}

/// Whether a row's label names a statistic, such as `Total`, `Mean (n = 5)` or `Std. dev.`.
pub fn is_summary(label: &str) -> bool {
    let label = label.replace('.', "");
    let words = words(split_brackets(&label).map_or(&label, |(name, _)| name));
    let is_filler = |word: &str| is_among(word, "grand overall all column standard dev err error of the type value");
    words.iter().any(|word| is_among(word, SUMMARY) || word == "error" && words[0] == "standard")
        && words.iter().all(|word| is_among(word, SUMMARY) || is_filler(word))
        || label == "\u{3a3}"
}

/// Whether a title is that of an error bar and no more, as `SD`, `SEM (nM)` and `Ca SD` are.
pub fn is_error_bar(title: &str) -> bool {
    const ERROR: &str = "sd sem se std stdev stddev error";
    let is_allowed = |word: &String| [ERROR, CALCIUM, "standard i"].iter().any(|list| is_among(word, list));
    let units: Vec<String> = bracketed(title).flat_map(words).collect();
    has_word(title, ERROR) && words(title).iter().all(|word| is_allowed(word) || units.contains(word))
}

/// Whether a row's label is `Min`, `Max`, `n` or the like.
pub fn is_extreme(label: &str) -> bool {
    matches!(words(label).as_slice(), [word] if is_among(word, EXTREME)) && !has_digits(label)
}

/// `pCa50`, `PCA1` and `Force at pCa 4.5` are not.
pub fn is_pca(title: &str) -> bool {
    let plain = title.replace("2+", "").replace("log10", "log");
    let is_spelled_out = plain.starts_with(['-', '\u{2212}']) && has_word(&plain, "log") && has_word(&plain, CALCIUM);
    // The second of two like titles may be numbered, as in `pCa.1` or `pCa_2`.
    let is_numbered = plain.strip_prefix("pCa").is_some_and(|rest| rest.len() == 2 && rest.starts_with(['.', '_']));
    (is_spelled_out || has_word(&plain, "pca"))
        && (is_numbered || !has_digits(&plain))
        && !is_other_quantity(title)
        && !has_word(title, "at vs half sd sem se error")
}

pub fn is_other_quantity(title: &str) -> bool {
    has_word(title, OTHER_QUANTITY)
}

/// Whether a title names calcium, or a dye for it, and not the light at one wavelength or some other quantity.
pub fn is_calcium(title: &str) -> bool {
    let mut numbers = title.split(|letter: char| !letter.is_ascii_digit()).filter_map(|run| run.parse::<u32>().ok());
    let names_a_wavelength = (has_word(title, DYE) || title.contains("nm")) && numbers.any(|n| (300..800).contains(&n));
    let is_brain_region = ["CA1", "CA3"].iter().any(|region| title.contains(region)) && !has_word(title, "calcium");
    // `CaT` is a calcium transient, unlike `Cat`.
    (has_word(title, CALCIUM) && !is_brain_region || split_unit(title).0 == "CaT" || has_word(title, DYE))
        && !names_a_wavelength
        && !is_other_quantity(title)
}

/// Whether the column is a dye's signal, as in `Ratio`, `340/380` or `F/F0`.
pub fn is_ratio(title: &str) -> bool {
    let title = title.to_lowercase();
    ["ratio", "f/f0", "340/380", "340/f380"].iter().any(|sign| {
        title.match_indices(sign).any(|(start, _)| *sign != "ratio" || !title[..start].ends_with(char::is_alphabetic))
    })
}
