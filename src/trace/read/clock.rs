//! Turns a column of dates, or of times of a clock, into ms.

use jiff::SignedDuration;
use jiff::civil::Date;
use strum::VariantArray;

use super::ReadOptions;
use super::cell::{Decimal, quoted};
use super::stamp::{self, DateOrder, Stamp};
use crate::error::{Error, Result, Status, brief};
use crate::named::Named;
use crate::trace::{TimeUnit, title};

const HOUR: f64 = 3.6e6;
const DAY: f64 = 24.0 * HOUR;

pub struct ClockTimes {
    pub ms: Vec<f64>,
    /// Whether the times count from the first cell. A stopwatch's times are kept as they are.
    pub count_from_first: bool,
}

/// There is at least one cell. `place` names a row, as in "on line 7 of 'force.csv'".
pub fn read(
    cells: &[String],
    title: &str,
    options: &ReadOptions,
    place: &dyn Fn(usize) -> String,
) -> Result<ClockTimes> {
    // Under a title such as `Date`, 20240305 is one too.
    if Stamp::parse_any(&cells[0]).is_some_and(|stamp| stamp.date.is_some()) {
        return Ok(ClockTimes { ms: read_dates(cells, options.date_order, place)?, count_from_first: true });
    }
    let mut is_time_of_day = false;
    let mut ms = Vec::with_capacity(cells.len());
    for (row, cell) in cells.iter().enumerate() {
        let seconds = Decimal::BOTH.iter().find_map(|mark| mark.clock(cell).or_else(|| mark.number(cell)));
        ms.push(if let Some(seconds) = seconds {
            TimeUnit::SECOND.to_ms(seconds)
        } else if let Some((larger, smaller)) = stamp::two_fields(cell) {
            let unit = larger_field(title, options).ok_or_else(|| refuse_two_fields(cell, &place(row)))?;
            f64::from(larger) * unit + f64::from(smaller) * (unit / 60.0)
        } else {
            is_time_of_day = true;
            let stamp = Stamp::parse_any(cell).filter(|stamp| stamp.date.is_none());
            to_ms(stamp.ok_or_else(|| refuse_cell(cell, &cells[0], &place(row)))?.time)
        });
    }
    let count_from_first = pass_midnight(&mut ms) || is_time_of_day || title::is_time_of_day(title) && ms[0] >= HOUR;
    if count_from_first {
        subtract_first(&mut ms);
    }
    Ok(ClockTimes { ms, count_from_first })
}

/// The differences are rounded to whole ns, which is all that a clock's time has.
pub fn subtract_first(ms: &mut [f64]) {
    let first = ms[0];
    ms.iter_mut().for_each(|time| *time = ((*time - first) * 1e6).round() / 1e6);
}

fn to_ms(duration: SignedDuration) -> f64 {
    duration.as_nanos() as f64 / 1e6
}

/// The ms in the first number of `10:15`, by `TimeUnit` or by a title such as `Time (hh:mm)`.
fn larger_field(title: &str, options: &ReadOptions) -> Option<f64> {
    let small = title.to_lowercase();
    let by_pattern = [("h:m", HOUR), ("m:s", 6e4), ("min:s", 6e4)].into_iter().find(|(form, _)| small.contains(form));
    let by_unit = |unit: TimeUnit| [(HOUR, HOUR), (6e4, 6e4), (1e3, 6e4)].into_iter().find(|(ms, _)| *ms == unit.ms());
    match options.time_unit {
        Some(unit) => by_unit(unit).map(|(_, ms)| ms),
        None => (by_pattern.map(|(_, ms)| ms))
            .or_else(|| title::time_unit(title).and_then(by_unit).map(|(_, ms)| ms))
            .or(small.contains("of day").then_some(HOUR))
            .or(small.contains("uhrzeit").then_some(HOUR)),
    }
}

fn refuse_two_fields(cell: &str, place: &str) -> Error {
    Status::TraceTimeUnit.error(format!(
        "The time {} {place} may be hours and minutes, or minutes and seconds. Give 'TimeUnit', 'h' for the first, or \
         'TimeUnit', 'min' for the second.",
        quoted(cell)
    ))
}

fn refuse_cell(cell: &str, first: &str, place: &str) -> Error {
    let got = if cell.is_empty() { "a missing value".into() } else { quoted(cell) };
    Status::TraceFormat.expected(format!("The time {place}"), format!("written like the first, {}", quoted(first)), got)
}

/// Adds a day wherever a clock of 24 hours starts again, if the step there is then like the others.
/// Says whether it added any.
fn pass_midnight(ms: &mut [f64]) -> bool {
    let longest_step = ms.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f64::max);
    let (mut days, mut before) = (0.0, ms[0]);
    for time in ms {
        let step = *time + DAY - before;
        if before < DAY && step <= (3.0 * longest_step).clamp(HOUR, DAY / 2.0) {
            days += 1.0;
        }
        before = *time;
        *time += days * DAY;
    }
    days > 0.0
}

/// The ms since the first date, in the one order of day, month and year that makes sense of all of them.
fn read_dates(cells: &[String], order: Option<DateOrder>, place: &dyn Fn(usize) -> String) -> Result<Vec<f64>> {
    let first = Stamp::parse_any(&cells[0]).filter(|stamp| stamp.assumes_order);
    // Points stand between the numbers where the day comes first, unless that would leave only the year to change.
    fn split_year(cell: &str) -> Option<(&str, &str)> {
        cell.split([' ', 'T']).next()?.rsplit_once('.')
    }
    let has_points = split_year(&cells[0]).is_some_and(|(day, year)| {
        let mut others = cells.iter().filter_map(|cell| split_year(cell)).filter(|own| *own != (day, year));
        others.next().is_none_or(|own| own.0 != day)
    });
    let orders = match order {
        Some(order) => vec![order],
        None if first.is_none() || has_points => vec![DateOrder::DayFirst],
        None => DateOrder::VARIANTS.into(),
    };
    let (mut readings, mut furthest_failure) = (Vec::new(), 0);
    for order in orders {
        match elapsed(cells, order) {
            Ok(ms) if readings.iter().any(|(_, other)| *other == ms) => {}
            Ok(ms) => readings.push((order, ms)),
            Err(row) => furthest_failure = furthest_failure.max(row),
        }
    }
    let tests: [fn(&[f64]) -> bool; 2] = [|ms| ms.is_sorted(), runs_without_a_break];
    for test in tests {
        if readings.iter().any(|(_, ms)| test(ms)) {
            readings.retain(|(_, ms)| test(ms));
        }
    }
    match (readings.pop(), readings.first()) {
        (None, _) if furthest_failure == 0 => Err(Status::TraceFormat.expected(
            format!("The date {}", place(0)),
            "in the order of DateOrder",
            quoted(&cells[0]),
        )),
        (None, _) => Err(refuse_cell(&cells[furthest_failure], &cells[0], &place(furthest_failure))),
        (Some((_, ms)), None) => Ok(ms),
        (Some(last), Some(first)) => {
            let row = first.1.iter().zip(&last.1).position(|(a, b)| a != b).unwrap_or(0);
            let [one, other] = [first, &last]
                .map(|(order, ms)| format!("{} days with 'DateOrder', '{}'", brief(ms[row] / DAY), order.name()));
            Err(Status::TraceFormat.error(format!(
                "The date {} {} can be read in more than one way. The time since the first is {one}, and {other}. \
                 Give DateOrder.",
                quoted(&cells[row]),
                place(row)
            )))
        }
    }
}

/// Whether several samples fall within a day, and no step is longer than a day. Read in the wrong order, such a record
/// would jump by a month at midnight.
fn runs_without_a_break(ms: &[f64]) -> bool {
    let steps = || ms.windows(2).map(|pair| pair[1] - pair[0]);
    steps().any(|step| step > 0.0 && step < DAY) && steps().all(|step| step <= DAY)
}

/// The error is the first row that cannot be read.
fn elapsed(cells: &[String], order: DateOrder) -> std::result::Result<Vec<f64>, usize> {
    let since_1970 = |stamp: &Stamp| Some(stamp.date?.duration_since(Date::constant(1970, 1, 1)) + stamp.time);
    let first = Stamp::parse(&cells[0], order).ok_or(0_usize)?;
    let start = since_1970(&first).ok_or(0_usize)?;
    let read = |cell: &str| {
        let stamp = Stamp::parse(cell, order)?;
        let is_alike = stamp.zone == first.zone && stamp.assumes_order == first.assumes_order;
        since_1970(&stamp).filter(|_| is_alike).map(|moment| to_ms(moment - start))
    };
    cells.iter().enumerate().map(|(row, cell)| read(cell).ok_or(row)).collect()
}
