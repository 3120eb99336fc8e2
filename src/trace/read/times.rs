//! Brings a column of times to ms. The unit is stated by the caller or by the file, and is never guessed.

use super::cell::quoted;
use super::lines::Source;
use super::stamp::{Stamp, is_date};
use super::table::Table;
use super::{ReadOptions, clock};
use crate::error::{Error, Result, Status, brief, exact};
use crate::trace::signal::usual_spacing;
use crate::trace::{TimeUnit, title};

pub struct Times {
    /// In `unit`, or in ms without one.
    pub written: Vec<f64>,
    /// `None` where they come from dates or a clock.
    pub unit: Option<Result<TimeUnit>>,
    /// The date or the time of day that time 0 stands for.
    pub start: Option<String>,
}

/// The times in ms, the file's unit, and the date or time of day of time 0.
type InMs = (Vec<f64>, TimeUnit, Option<String>);

/// Some rows of a table, from which times are read.
pub struct Rows<'a> {
    pub table: &'a Table,
    pub rows: &'a [usize],
    pub options: &'a ReadOptions,
    pub source: &'a Source,
}

impl Rows<'_> {
    /// Such as "on line 7 of 'force.csv'".
    pub fn place(&self, row: usize) -> String {
        format!("on {}", self.source.line(self.table.lines[self.rows[row]]))
    }

    /// A column's numbers, none of which may be missing. `what` names them in a message.
    pub fn numbers(&self, index: usize, what: &str) -> Result<Vec<f64>> {
        let column = &self.table.columns[index];
        let advice = " Choose the time with TimeColumn, or give SampleRate. A date is read in a form such as \
                      2024-03-05 10:15:00.";
        self.table.check_numbers(index, if column.has_numbers() { "" } else { advice }, self.source)?;
        let numbers: Vec<f64> = self.rows.iter().map(|&row| column.values[row]).collect();
        match numbers.iter().position(|number| number.is_nan()) {
            Some(row) => Err(Status::TraceFormat.expected(
                format!("The {what} {}", self.place(row)),
                "a finite number",
                "a missing value",
            )),
            None => Ok(numbers),
        }
    }

    /// A missing unit is not yet an error, since times that do not increase are the more telling fault.
    pub fn times(&self, index: usize) -> Result<Times> {
        let column = &self.table.columns[index];
        if let Some(cells) = self.stamps(index) {
            let times = clock::read(&cells, &column.title, self.options, &|row| self.place(row))?;
            return Ok(Times {
                written: times.ms,
                unit: None,
                start: times.count_from_first.then(|| cells[0].clone()),
            });
        }
        if let Some(written) = self.with_own_units(index) {
            return Ok(Times { written, unit: Some(Ok(TimeUnit::MILLISECOND)), start: None });
        }
        let written = self.numbers(index, "time")?;
        // A stated sample rate tells the unit in which the samples are as far apart as it says.
        let by_rate = || TimeUnit::near(1e3 / self.table.sample_rate? / usual_spacing(&written)?);
        let by_groups =
            || column.groups.iter().rev().find(|group| title::is_time(group)).and_then(|group| title::time_unit(group));
        let stated = (self.options.time_unit.or_else(|| title::time_unit(&column.title)).or_else(by_groups))
            .or(self.table.time_unit)
            .or_else(by_rate);
        let unit = stated.ok_or_else(|| refuse_unit(&column.title, &written, self.source));
        Ok(Times { written, unit: Some(unit), start: None })
    }

    /// The ms in each cell, if all are written with a unit, as `20 ms` is.
    fn with_own_units(&self, index: usize) -> Option<Vec<f64>> {
        let read = |&row: &usize| {
            let cell = self.table.columns[index].written(row);
            let number = cell.trim_end_matches(char::is_alphabetic);
            Some(TimeUnit::look_up(&cell[number.len()..])?.to_ms(number.trim().parse().ok()?))
        };
        self.rows.iter().map(read).collect()
    }

    /// The cells of a column of dates or of a clock's times, each with the date that a neighbouring column gives it.
    fn stamps(&self, index: usize) -> Option<Vec<String>> {
        let column = &self.table.columns[index];
        let cells = || self.rows.iter().map(|&row| column.written(row));
        let is_compact_date = |cell: &str| Stamp::parse_any(cell).is_some_and(|stamp| stamp.date.is_some());
        if !(column.is_stamped() || title::is_date(&column.title) && cells().all(|cell| is_compact_date(&cell))) {
            return None;
        }
        let Some(dates) = self.table.date_beside(index).map(|date| &self.table.columns[date]) else {
            return Some(cells().map(String::from).collect());
        };
        // A logger may write the date only when it changes.
        let mut date = String::new();
        let with_date = |(&row, time)| {
            if dates.is_filled(row) {
                date = dates.written(row).into();
            }
            format!("{date} {time}")
        };
        Some(self.rows.iter().zip(cells()).map(with_date).collect())
    }

    /// The times of events in ms, on the same scale as the recording's, which are in the column `main`.
    pub fn events(&self, index: usize, main: Option<usize>) -> Result<InMs> {
        let column = &self.table.columns[index];
        let Some(main) = main.filter(|&main| main != index) else { return self.times(index)?.in_ms(self) };
        if let Some(unit) = title::time_unit(&column.title).filter(|_| !column.is_stamped()) {
            return Times { written: self.numbers(index, "time")?, unit: Some(Ok(unit)), start: None }.in_ms(self);
        }
        let filled: Vec<usize> =
            (0..self.table.lines.len()).filter(|&row| self.table.columns[main].is_filled(row)).collect();
        let samples = Rows { rows: &filled, ..*self };
        let (record, unit, start) = samples.times(main)?.in_ms(&samples)?;
        let times = match (self.stamps(index), &start) {
            (None, _) if self.table.columns[main].is_stamped() || title::bracketed(&column.title).next().is_some() => {
                return self.times(index)?.in_ms(self);
            }
            (None, _) => self.numbers(index, "time")?.into_iter().map(|time| unit.to_ms(time)).collect(),
            (Some(_), None) => return self.times(index)?.in_ms(self),
            (Some(mut cells), Some(start)) => {
                // Events without a date happened on the clock of the first sample.
                let time_of_day = start.rsplit([' ', 'T']).find(|part| part.contains(':'));
                let lacks_date = is_date(start) && !column.is_dated();
                cells.insert(0, time_of_day.filter(|_| lacks_date).unwrap_or(start).into());
                let place = |row: usize| self.place(row.saturating_sub(1));
                let mut times = clock::read(&cells, &self.table.columns[main].title, self.options, &place)?.ms;
                clock::subtract_first(&mut times);
                times.split_off(1)
            }
        };
        check_events_fit(&times, &record, &column.name(), self.source)?;
        Ok((times, unit, start))
    }
}

impl Times {
    pub fn in_ms(self, rows: &Rows) -> Result<InMs> {
        let Some(unit) = self.unit.transpose()? else { return Ok((self.written, TimeUnit::SECOND, self.start)) };
        let ms: Vec<f64> = self.written.iter().map(|&time| unit.to_ms(time)).collect();
        // Two times can also become one, by rounding.
        let is_lost = |row: usize| row > 0 && ms[row] == ms[row - 1] && self.written[row] != self.written[row - 1];
        match (0..ms.len()).find(|&row| !ms[row].is_finite() || is_lost(row)) {
            Some(row) => {
                let place = format!("The time {}", rows.place(row));
                Err(Status::TraceFormat.expected(place, "a finite number of ms", exact(self.written[row])))
            }
            None => Ok((ms, unit, None)),
        }
    }
}

/// Events without a unit of their own have the recording's, unless that puts them all outside it, or so near its start
/// that a unit 1,000 times as long would fit too.
fn check_events_fit(events: &[f64], record: &[f64], name: &str, source: &Source) -> Result<()> {
    let (first, last) = (record[0], record[record.len() - 1]);
    let within = |scale: f64| events.iter().filter(|&&time| (first..=last).contains(&(time * scale))).count();
    let is_crowded = within(1e3) == events.len() && events.iter().any(|&time| time != 0.0);
    let is_outside = within(1.0) == 0 && events.iter().all(|&time| time > last + 10.0 * (last - first) || time < first);
    if !is_crowded && !is_outside {
        return Ok(());
    }
    Err(Status::TraceTimeUnit.error(format!(
        "{} in {source} states no unit. In the unit of the recording's time it would run from {} to {} ms, where the \
         recording runs from {} to {} ms. Name it as both TimeColumn and Column, and give its TimeUnit.",
        quoted(name),
        brief(events[0]),
        brief(events[events.len() - 1]),
        brief(first),
        brief(last)
    )))
}

/// Shows what the record would be in each common unit, so that its owner can tell which is right.
fn refuse_unit(title: &str, times: &[f64], source: &Source) -> Error {
    let unknown = title::bracketed(title).last().or_else(|| {
        let (name, unit) = title::split_unit(title);
        Some(unit).filter(|unit| title::is_time(name) && unit.chars().all(char::is_alphabetic) && !title::is_time(unit))
    });
    let cause = match unknown.filter(|unit| !unit.is_empty() && TimeUnit::look_up(unit).is_none()) {
        Some(unit) => {
            format!("{} in the title {} of {source} is not a known unit of time.", quoted(unit), quoted(title))
        }
        None if title.is_empty() => format!("No unit of time is given in {source}."),
        None => format!("No unit of time is given for {} in {source}.", quoted(title)),
    };
    let readings = usual_spacing(times).map_or(String::new(), |spacing| {
        let length = times[times.len() - 1] - times[0];
        let reading = |(name, ms): (&str, f64)| {
            let [step, rate, seconds] = [spacing * ms, 1e3 / (spacing * ms), length * ms / 1e3].map(brief);
            format!(" In '{name}', samples are {step} ms apart ({rate} Hz) and the record lasts {seconds} s.")
        };
        [("s", 1e3), ("ms", 1.0), ("us", 1e-3), ("min", 6e4)].map(reading).concat()
    });
    Status::TraceTimeUnit.error(format!(
        "{cause}{readings} Give TimeUnit, as a name from 'ns' to 'days' or as the number of ms in one unit."
    ))
}
