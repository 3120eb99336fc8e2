//! Reads one cell that holds a date, a time of day, or both.

use std::sync::LazyLock;

use jiff::SignedDuration;
use jiff::civil::{Date, Time};
use jiff::fmt::strtime::BrokenDownTime;
use strum::{IntoStaticStr, VariantArray};

/// Which of the numbers in a date such as 03/04/24 is the day, the month and the year.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
pub enum DateOrder {
    #[strum(serialize = "dmy")]
    DayFirst,
    #[strum(serialize = "mdy")]
    MonthFirst,
    #[strum(serialize = "ymd")]
    YearFirst,
}

/// Each format of a date, with the order that it assumes, if it assumes one.
static DATE_FORMATS: LazyLock<Vec<(String, Option<DateOrder>)>> = LazyLock::new(|| {
    let numeric = [
        ("%Y-%m-%d", None),
        ("%d-%m-%Y", Some(DateOrder::DayFirst)),
        ("%m-%d-%Y", Some(DateOrder::MonthFirst)),
        ("%d-%m-%y", Some(DateOrder::DayFirst)),
        ("%m-%d-%y", Some(DateOrder::MonthFirst)),
        ("%y-%m-%d", Some(DateOrder::YearFirst)),
    ];
    let named = ["%d-%b-%Y", "%d-%b-%y", "%d/%b/%Y", "%d %b %Y", "%d %B %Y", "%Y-%b-%d", "%Y年%m月%d日", "%Y%m%d"];
    let month_leads = ["%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"];
    let with_each_mark =
        numeric.iter().flat_map(|(format, order)| ["-", "/", "."].map(|m| (format.replace('-', m), *order)));
    with_each_mark.chain(named.iter().chain(&month_leads).map(|format| (format.to_string(), None))).collect()
});

const TIME_FORMATS: [&str; 6] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M", "%H-%M-%S%.f", "%H%M%S%.f"];
const OFFSET_FORMATS: [&str; 3] = ["%:z", "%z", "%:::z"];

#[derive(Clone, Debug)]
pub struct Stamp {
    pub date: Option<Date>,
    /// Since midnight, less any offset from UTC.
    pub time: SignedDuration,
    /// The letters that name a time zone, such as `CET`. Their offset is not known.
    pub zone: String,
    /// Whether the date could only be read by assuming an order.
    pub assumes_order: bool,
}

impl Stamp {
    pub fn parse(cell: &str, order: DateOrder) -> Option<Self> {
        if cell.len() > 48 || cell.bytes().filter(u8::is_ascii_digit).count() < 3 {
            return None;
        }
        let formats = DATE_FORMATS.iter().filter(|(_, assumed)| assumed.is_none_or(|assumed| assumed == order));
        let dated = formats.filter(|(format, _)| could_match(format, cell)).find_map(|(format, assumed)| {
            let (fields, length) = BrokenDownTime::parse_prefix(format, cell).ok()?;
            // %Y would also take the 24 of 03/04/24 for a year.
            let date = fields.to_date().ok().filter(|date| (1800..2200).contains(&date.year()))?;
            let rest = cell.get(length..)?;
            let is_compact = format == "%Y%m%d";
            let (time, zone) = match rest.trim_start_matches([' ', 'T', '_', ',']) {
                _ if is_compact && length != 8 => return None,
                "" => (SignedDuration::ZERO, String::new()),
                time if time.len() < rest.len() || is_compact => time_of_day(time)?,
                _ => return None,
            };
            Some(Self { date: Some(date), time, zone, assumes_order: assumed.is_some() })
        });
        dated.or_else(|| {
            let (time, zone) = cell.contains(':').then(|| time_of_day(cell))??;
            Some(Self { date: None, time, zone, assumes_order: false })
        })
    }

    /// In the first order that can read the cell.
    pub fn parse_any(cell: &str) -> Option<Self> {
        DateOrder::VARIANTS.iter().find_map(|order| Self::parse(cell, *order))
    }
}

/// A quick test that rules out most formats for most cells: the cell has the format's marks, and letters if it needs
/// them.
fn could_match(format: &str, cell: &str) -> bool {
    let count = |text: &str, mark: u8| text.bytes().filter(|letter| *letter == mark).count();
    let has_marks = [b'-', b'/', b':'].iter().all(|&mark| count(cell, mark) >= count(format, mark));
    let needs_letters = format.bytes().any(|letter| matches!(letter, b'b' | b'B' | b'p'));
    has_marks && (!needs_letters || cell.bytes().filter(u8::is_ascii_alphabetic).count() >= 2)
}

fn time_of_day(text: &str) -> Option<(SignedDuration, String)> {
    let text = text.replace(',', ".").replace(['\u{a0}', '\u{202f}'], " ");
    TIME_FORMATS.iter().filter(|format| could_match(format, &text)).find_map(|format| {
        let (fields, length) = BrokenDownTime::parse_prefix(format, &text).ok()?;
        let time = fields.to_time().ok()?.duration_since(Time::midnight());
        match text.get(length..)?.trim() {
            "" | "Z" | "UTC" | "GMT" => Some((time, String::new())),
            zone if (3..=4).contains(&zone.len()) && zone.bytes().all(|letter| letter.is_ascii_uppercase()) => {
                Some((time, zone.into()))
            }
            offset => {
                let offset =
                    OFFSET_FORMATS.iter().find_map(|format| BrokenDownTime::parse(format, offset).ok()?.offset())?;
                Some((time - SignedDuration::from_secs(offset.seconds().into()), String::new()))
            }
        }
    })
}

/// The two numbers of `10:15`, which may be hours and minutes, or minutes and seconds.
pub fn two_fields(cell: &str) -> Option<(u32, u32)> {
    let (larger, smaller) = cell.split_once(':').filter(|(_, smaller)| smaller.len() == 2)?;
    Some((larger.parse().ok()?, smaller.parse().ok().filter(|smaller| *smaller < 60)?))
}

/// Whether a cell is a date or a time of a clock, and not a plain number.
pub fn is_stamp(cell: &str) -> bool {
    cell.parse::<f64>().is_err() && (two_fields(cell).is_some() || Stamp::parse_any(cell).is_some())
}

pub fn is_date(cell: &str) -> bool {
    cell.parse::<f64>().is_err() && Stamp::parse_any(cell).is_some_and(|stamp| stamp.date.is_some())
}
