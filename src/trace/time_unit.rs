//! Units of time, by name and by size.

use crate::error::{Result, Status, check_within};

/// The ms in each unit, and its spellings in lower case, with the usual symbol first.
const SPELLINGS: [(f64, &str); 8] = [
    (1e-6, "ns nsec нс ナノ秒 纳秒"),
    (1e-3, "us \u{b5}s \u{3bc}s usec \u{b5}sec \u{3bc}sec мкс 微秒 マイクロ秒"),
    (1.0, "ms msec msek mseg мс мсек 毫秒 ミリ秒"),
    (
        1e3,
        "s sec secs second seconds sek sekunde sekunden sekund sekunder sekundy seconde secondes seconden secondi \
         secondo seg segundo segundos с сек секунды 秒 초",
    ),
    (6e4, "min mins minute minutes minuten minuter minutter minuti minuto minutos minuty мин минуты 分 分钟 분"),
    (
        3.6e6,
        "h hr hrs hour hours hpi hpf std stunde stunden heure heures hora horas ora ore uur uren timmar godz godziny \
         ч час часы 小时",
    ),
    (
        8.64e7,
        "d day days dpi dpf tag tage tagen j jour jours día días dia dias giorno giorni dag dagen dagar dage dni \
         сут сутки дни 日 天",
    ),
    (6.048e8, "wk wks week weeks woche wochen semaine semaines semana semanas settimane weken 周 週"),
];

/// Prefixes that are written out before a spelling of the second, as in `Millisekunden`, and the ms that they give.
const PREFIXES: [(&str, f64); 6] =
    [("milli", 1.0), ("mili", 1.0), ("micro", 1e-3), ("mikro", 1e-3), ("nano", 1e-6), ("centi", 10.0)];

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
        let expected = "'ns', 'us', 'ms', 's', 'min', 'h', 'days', 'weeks' or a number of ms";
        Self::look_up(name).ok_or_else(|| Status::BadValue.expected("TimeUnit", expected, format!("'{name}'")))
    }

    /// A name, which may follow a number, as in `0.001 s`.
    pub(super) fn written(text: &str) -> Option<Self> {
        let (count, name) = text.split_at(text.rfind(|letter: char| letter.is_ascii_digit()).map_or(0, |at| at + 1));
        let unit = Self::look_up(&name.replace([' ', '.', '-'], "")).filter(|_| !name.starts_with('-'))?;
        // The comma in `1,000 ms` may group thousands.
        let is_in_doubt = count.split_once(',').is_some_and(|(whole, rest)| whole != "0" && rest.len() == 3);
        let count = if count.is_empty() { 1.0 } else { count.trim().replace(',', ".").parse().ok()? };
        Self::of_ms(count * unit.0).ok().filter(|_| !is_in_doubt)
    }

    pub(super) fn look_up(name: &str) -> Option<Self> {
        let find = |name: &str| {
            let found = SPELLINGS.iter().find(|(_, spellings)| {
                spellings.contains(name) && spellings.split(' ').any(|spelling| spelling == name)
            });
            found.map(|(ms, _)| Self(*ms))
        };
        let name = name.to_lowercase();
        let with_prefix = |(prefix, ms): &(&str, f64)| {
            let rest = name.strip_prefix(prefix)?;
            // Portuguese doubles the s, as in `milissegundos`.
            (find(rest).or_else(|| find(rest.strip_prefix('s')?))? == Self::SECOND).then_some(Self(*ms))
        };
        find(&name).or_else(|| PREFIXES.iter().find_map(with_prefix))
    }

    /// The named unit that lasts about this many ms.
    pub(super) fn near(ms: f64) -> Option<Self> {
        SPELLINGS.iter().find(|(named, _)| (0.9..1.1).contains(&(ms / named))).map(|(named, _)| Self(*named))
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
