//! Finds the column that the values run along, which holds times or pCa, and the other columns of times.

use super::ReadOptions;
use super::cell::starts_like_a_number;
use super::column::Cells;
use super::lines::Source;
use super::rows::refuse_without_times;
use super::table::Table;
use crate::error::{Result, Status};
use crate::trace::title;

#[derive(Clone, Copy, PartialEq)]
pub enum Axis {
    Time(usize),
    Pca(usize),
    /// In Hz. Samples are counted by a column, or else by the rows.
    Rate(f64, Option<usize>),
}

impl Axis {
    pub fn column(self) -> Option<usize> {
        match self {
            Self::Time(index) | Self::Pca(index) => Some(index),
            Self::Rate(_, counter) => counter,
        }
    }
}

/// The axis of the column `value`, or of the first values.
pub fn find(table: &Table, options: &ReadOptions, value: Option<usize>, source: &Source) -> Result<Axis> {
    let columns = &table.columns;
    if let Some(column) = &options.time_column {
        let index = table.find(column, "TimeColumn")?;
        return Ok(if title::is_pca(&columns[index].title) { Axis::Pca(index) } else { Axis::Time(index) });
    }
    let counter = columns.iter().position(|column| title::is_counter(&column.title) && counts(column));
    if let Some(rate) = options.sample_rate {
        return Ok(Axis::Rate(rate, counter));
    }
    let time = Peers::times(columns).serving(columns, value.unwrap_or(0));
    let pca = Peers::pcas(columns).serving(columns, value.unwrap_or(0));
    // Beside times, pCa is a recorded signal, unless it leads the table or the times are only notes on its rows.
    let is_a_note =
        |time: usize| !columns[time].mostly_increases() || columns[time].is_dated() && has_repeats(&columns[time]);
    match (time, pca) {
        (Some(time), Some(pca)) if pca == 0 || is_a_note(time) => return Ok(Axis::Pca(pca)),
        (Some(time), _) => return Ok(Axis::Time(time)),
        (None, Some(pca)) => return Ok(Axis::Pca(pca)),
        (None, None) => {}
    }
    let by_unit = columns.iter().position(|column| title::is_time_unit(&column.title) && column.has_numbers());
    if let Some(time) = by_unit.or_else(|| first_stamps(columns)) {
        return Ok(Axis::Time(time));
    }
    untitled_axis(table, counter, options, source)
}

fn has_repeats(column: &Cells) -> bool {
    column.words().zip(column.words().skip(1)).any(|((_, one), (_, next))| one == next)
}

/// The first column of dates or of a clock's times. The same date on several rows is a label, unless times follow it.
fn first_stamps(columns: &[Cells]) -> Option<usize> {
    let is_usable = |column: &Cells| column.is_stamped() && !has_repeats(column) && !title::is_duration(&column.title);
    columns.iter().position(is_usable).or_else(|| columns.first().is_some_and(Cells::is_stamped).then_some(0))
}

/// Where no title names the time, it is the first column of numbers.
fn untitled_axis(table: &Table, counter: Option<usize>, options: &ReadOptions, source: &Source) -> Result<Axis> {
    let columns = &table.columns;
    // Labels may come first, but a time that cannot be read must not be passed over for a column of values.
    let could_be_time = |index: &usize| {
        let column = &columns[*index];
        let is_numeric = column.has_numbers() || column.words().take(1).any(|(_, cell)| starts_like_a_number(cell));
        let is_identifier = title::is_identifier(&column.title) && !column.increases() && *index + 2 < columns.len();
        (is_numeric || title::is_time(&column.title) || title::is_date(&column.title))
            && !is_counter(columns, *index)
            && !is_identifier
    };
    let others: Vec<usize> = (0..columns.len()).filter(could_be_time).collect();
    let has_time = match others[..] {
        // The numbers of the samples were the only heading of traces that lay in rows.
        _ if table.lies_in_rows => counter.is_none() && columns[0].title.is_empty() && table.sample_rate.is_none(),
        [first, _, ..] => counter.is_none() && table.sample_rate.is_none() || columns[first].increases(),
        [only] => columns[only + 1..].iter().any(|column| column.has_words() || !column.title.is_empty()),
        [] => false,
    };
    match (table.sample_rate, counter) {
        (Some(rate), Some(_)) => Ok(Axis::Rate(rate, counter)),
        _ if has_time => Ok(Axis::Time(others[0])),
        (Some(rate), None) => Ok(Axis::Rate(rate, None)),
        (None, Some(counter)) if options.time_unit.is_some() => Ok(Axis::Time(counter)),
        (None, _) if table.lies_in_rows => Err(refuse_without_times(source)),
        (None, _) => Err(Status::TraceFormat.error(format!(
            "There is no column of times beside the values on {}. Give SampleRate, in Hz.",
            source.line(table.lines[0])
        ))),
    }
}

/// Whether the numbers are whole, and rise by the same step at least half of the time.
fn counts(column: &Cells) -> bool {
    let steps = || column.numbers().zip(column.numbers().skip(1)).map(|(a, b)| b - a);
    let step = steps().filter(|step| *step > 0.0).fold(f64::INFINITY, f64::min);
    let is_whole = column.numbers().filter(|number| number.fract() != 0.0).count() * 4 <= column.values.len();
    column.has_numbers() && is_whole && 2 * steps().filter(|other| *other == step).count() >= steps().count()
}

/// Whether a column numbers the rows, under such a title or under none where others have one.
pub fn is_counter(columns: &[Cells], index: usize) -> bool {
    let Cells { title, values, .. } = &columns[index];
    let is_unnamed = index == 0 && title.is_empty() && columns.get(1).is_some_and(|next| !next.title.is_empty());
    title::is_counter(title) && counts(&columns[index])
        || is_unnamed && columns.len() > 2 && values.windows(2).all(|pair| pair[1] == pair[0] + 1.0)
}

/// Whether a column lists the times of events, such as stimuli, and so does not have one for each sample.
pub fn is_event_list(column: &Cells) -> bool {
    let (title, rows) = (&column.title, column.values.len());
    let count = column.numbers().count() + column.words().count();
    if count == 0 || count == rows || !column.increases() || column.has_words() && !column.is_stamped() {
        return false;
    }
    let is_short_list = 2 * count <= rows && (0..count).all(|row| column.is_filled(row));
    let has_unit = title::time_unit(title).is_some();
    if !title::is_event(title) {
        return is_short_list && has_unit && !title::is_time(title) && !title::is_duration(title);
    }
    let numbers_the_events = column.numbers().zip(1..).all(|(number, rank)| number == f64::from(rank));
    let could_be_times = is_short_list && title::bracketed(title).next().is_none() && !numbers_the_events;
    has_unit || title::is_time(title) || title.to_lowercase().contains("time") || column.is_stamped() || could_be_times
}

/// The columns that could be the axis, from the left. Each applies to the values to its right.
pub struct Peers(Vec<usize>);

impl Peers {
    pub fn times(columns: &[Cells]) -> Self {
        let is_titled = |column: &Cells| title::is_time(&column.title) && (column.has_numbers() || column.is_stamped());
        let mut found: Vec<usize> = (0..columns.len()).filter(|&index| is_titled(&columns[index])).collect();
        let tests: [fn(&Cells) -> bool; 3] =
            [|column| !is_event_list(column), Cells::mostly_increases, |column| column.title != "T"];
        for test in tests {
            // Beside a better column, T is a temperature. A lone column stays, so that its fault is reported.
            if found.iter().any(|&index| test(&columns[index])) {
                found.retain(|&index| test(&columns[index]));
            }
        }
        Self(found)
    }

    pub fn pcas(columns: &[Cells]) -> Self {
        let is_pca = |index: &usize| title::is_pca(&columns[*index].title) && columns[*index].has_numbers();
        Self((0..columns.len()).filter(is_pca).collect())
    }

    pub fn contains(&self, index: usize) -> bool {
        self.0.binary_search(&index).is_ok()
    }

    /// The nearest to the left of a column, or else the first.
    pub fn nearest(&self, value: usize) -> Option<usize> {
        self.0.get(self.0.partition_point(|&index| index < value).saturating_sub(1)).copied()
    }

    /// The same, but of several that stand side by side, as `Timestamp` and `Time (s)` may, the plainest.
    fn serving(&self, columns: &[Cells], value: usize) -> Option<usize> {
        let nearest = self.nearest(value)?;
        let start = (0..=nearest).rev().take_while(|&index| self.contains(index)).last()?;
        (start..).take_while(|&index| self.contains(index)).min_by_key(|&index| {
            let column = &columns[index];
            let is_stamped = column.is_stamped();
            (
                !column.increases() || has_repeats(column),
                !is_stamped && title::time_unit(&column.title).is_none(),
                is_stamped,
            )
        })
    }

    /// Whether two of them give the same times, or pCa, to each row.
    pub fn agree(&self, columns: &[Cells], one: usize, other: usize) -> bool {
        let (a, b) = (&columns[one], &columns[other]);
        let [a_ms, b_ms] = match [a, b].map(|column| title::time_unit(&column.title)) {
            [Some(a), Some(b)] => [a.ms(), b.ms()],
            _ => [1.0; 2],
        };
        let is_same = |row: usize| {
            let (x, y) = (a.values[row] * a_ms, b.values[row] * b_ms);
            (x - y).abs() <= 1e-12 * x.abs() || x.is_nan() && a.written(row) == b.written(row)
        };
        let rows = || 0..a.values.len();
        let is_second_clock =
            a.is_stamped() != b.is_stamped() && rows().all(|row| a.is_filled(row) == b.is_filled(row));
        (one.min(other)..one.max(other)).all(|index| self.contains(index)) || is_second_clock || rows().all(is_same)
    }
}
