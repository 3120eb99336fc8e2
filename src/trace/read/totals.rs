//! Finds the rows of a table that summarise those above them, such as totals, means and standard deviations.
//!
//! A row is a summary if its label says so and it is not in step with the samples, or if each of its numbers is the
//! same statistic of its column. The more a row looks like the next sample, the more digits must agree.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::cell::{is_number, starts_like_a_number};
use super::column::Cells;
use super::lines::Source;
use super::messages::left_out;
use super::stamp::is_stamp;
use super::table::Table;
use crate::error::Warning;
use crate::trace::title;

/// How many rows at the end of a table are looked at for summaries without labels.
const MAX_SUMMARIES: usize = 10;
/// Fewer significant digits than this could agree by chance.
const CONVINCING_DIGITS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Statistic {
    Total,
    Mean,
    Deviation,
    StandardError,
    Variance,
    Median,
    Minimum,
    Maximum,
    Count,
}

use Statistic::*;

impl Statistic {
    const ALL: [Self; 9] = [Total, Mean, Deviation, StandardError, Variance, Median, Minimum, Maximum, Count];

    /// A sample can easily have one of these values, as on a flat baseline.
    fn could_be_a_sample(self) -> bool {
        matches!(self, Median | Minimum | Maximum | Count)
    }
}

/// The statistics of the numbers in a stretch of one column.
struct Summary {
    /// A deviation is listed twice, with n - 1 and with n degrees of freedom.
    values: Vec<(Statistic, f64)>,
    count: f64,
    is_constant: bool,
    /// The most decimals that the first numbers are written with.
    decimals: i32,
}

impl Summary {
    fn of(cells: &[f64]) -> Option<Self> {
        let mut numbers: Vec<f64> = cells.iter().copied().filter(|cell| !cell.is_nan()).collect();
        let (middle, count) = (numbers.len() / 2, numbers.len() as f64);
        let least = numbers.iter().copied().reduce(f64::min)?;
        let most = numbers.iter().copied().fold(least, f64::max);
        let decimals = numbers.iter().take(50).map(|&number| decimals_of(number)).max()?;
        let total: f64 = numbers.iter().sum();
        let squares: f64 = numbers.iter().map(|number| (number - total / count).powi(2)).sum();
        let is_even = numbers.len().is_multiple_of(2);
        let (below, &mut upper, _) = numbers.select_nth_unstable_by(middle, f64::total_cmp);
        let median = if is_even { (below.iter().copied().fold(least, f64::max) + upper) / 2.0 } else { upper };
        let mut values = vec![(Total, total), (Mean, total / count), (Median, median)];
        values.extend([(Minimum, least), (Maximum, most), (Count, count)]);
        for variance in [squares / (count - 1.0), squares / count] {
            values.extend([
                (Deviation, variance.sqrt()),
                (StandardError, (variance / count).sqrt()),
                (Variance, variance),
            ]);
        }
        Some(Self { values, count, is_constant: least == most, decimals })
    }

    /// Whether a number is this statistic, to the digits that it is written with.
    fn matches(&self, statistic: Statistic, number: f64) -> bool {
        let last_place = |decimals: i32| 10f64.powi(-decimals);
        // A spreadsheet adds up digits that it does not show, and those errors add like a random walk.
        let hidden =
            if statistic == Total && self.decimals > 1 { self.count.sqrt() * last_place(self.decimals) } else { 0.0 };
        let decimals = decimals_of(number).max(self.decimals.min(if statistic == Total { 9 } else { 1 }));
        let tolerance = 0.5 * last_place(decimals) + hidden + 1e-9 * number.abs();
        self.values.iter().any(|&(kind, value)| kind == statistic && (value - number).abs() <= tolerance)
    }
}

/// The significant digits in the shortest form of a number, and its power of ten.
fn digits_of(number: f64) -> (usize, i32) {
    let text = format!("{:e}", number.abs());
    let (digits, power) = text.split_once('e').unwrap_or((&text, "0"));
    (if number == 0.0 { 0 } else { digits.replace('.', "").len() }, power.parse().unwrap_or(0))
}

fn decimals_of(number: f64) -> i32 {
    let (digits, power) = digits_of(number);
    (digits as i32 - 1 - power).max(0)
}

/// Rows that are taken to be samples, and against which the rows below them are judged.
struct Samples<'a> {
    table: &'a Table,
    /// The column of times or of pCa, if there is one.
    axis: Option<usize>,
    rows: Range<usize>,
    summaries: Vec<Option<Summary>>,
}

impl<'a> Samples<'a> {
    fn new(table: &'a Table, axis: Option<usize>, rows: Range<usize>) -> Self {
        let summaries = table.columns.iter().map(|column| Summary::of(&column.values[rows.clone()])).collect();
        Self { table, axis, rows, summaries }
    }

    /// If all the values in a row are this statistic: how many digits agree that could have disagreed.
    fn evidence(&self, statistic: Statistic, row: usize) -> Option<usize> {
        let mut digits = None;
        for (index, (column, summary)) in self.table.columns.iter().zip(&self.summaries).enumerate() {
            let number = column.values[row];
            let Some(summary) = summary.as_ref().filter(|_| !number.is_nan() && Some(index) != self.axis) else {
                continue;
            };
            if !summary.matches(statistic, number) {
                return None;
            }
            let is_telling = (!summary.is_constant || statistic == Total) && !self.follows_axis(column, row);
            *digits.get_or_insert(0) += if is_telling { digits_of(number).0 } else { 0 };
        }
        digits
    }

    /// Values in proportion to the time have a time's total as their own, so their agreement shows nothing.
    fn follows_axis(&self, column: &Cells, row: usize) -> bool {
        let Some(axis) = self.axis.map(|axis| &self.table.columns[axis].values) else { return false };
        let slope = column.values[row] / axis[row];
        self.rows.clone().all(|row| (column.values[row] - slope * axis[row]).abs() <= 1e-9 * column.values[row].abs())
    }

    fn is_in_step(&self, row: usize) -> bool {
        self.axis.is_some_and(|axis| is_in_step(&self.table.columns[axis], &self.rows, row))
    }

    /// Whether the numbers in a row without a label show it to be a summary.
    fn is_summary(&self, row: usize, is_set_apart: bool) -> bool {
        let axis = self.axis.map(|axis| (&self.table.columns[axis], &self.summaries[axis]));
        let lacks_time = axis.is_some_and(|(column, _)| !column.is_filled(row));
        if is_set_apart && self.mixes_totals_and_means(row) {
            return true;
        }
        Statistic::ALL.into_iter().filter(|statistic| is_set_apart || !statistic.could_be_a_sample()).any(|statistic| {
            let Some(digits) = self.evidence(statistic, row) else { return false };
            let is_convincing = digits >= CONVINCING_DIGITS;
            match axis {
                _ if lacks_time => is_set_apart || digits > 0,
                Some((column, Some(summary))) if summary.matches(statistic, column.values[row]) => {
                    let is_sample_like = self.is_in_step(row) || statistic != Total && title::is_pca(&column.title);
                    is_convincing
                        || if is_sample_like { is_set_apart && digits > 0 } else { is_set_apart || digits > 0 }
                }
                // The time is some other number, as when it was filled down one row too far.
                Some(_) => statistic == Total && is_set_apart && is_convincing,
                None if is_set_apart => digits > 0,
                None => statistic == Total && self.stands_out(row, if is_convincing { 2.2 } else { 4.0 }),
            }
        })
    }

    /// Whether a row is out of step with the times, and each of its values is the total or the mean of its column.
    fn mixes_totals_and_means(&self, row: usize) -> bool {
        let mut has_total = false;
        let values =
            self.table.columns.iter().zip(&self.summaries).enumerate().filter(|(index, _)| Some(*index) != self.axis);
        for (number, summary) in
            values.filter_map(|(_, (column, summary))| Some((column.values[row], summary.as_ref()?)))
        {
            let is_total = summary.matches(Total, number);
            has_total |= is_total && !summary.is_constant && number != 0.0;
            if !(is_total || number.is_nan() || summary.matches(Mean, number)) {
                return false;
            }
        }
        has_total && !self.is_in_step(row)
    }

    /// Whether some number in a row is so many times as large as any sample. The next step of a doubling is not.
    fn stands_out(&self, row: usize, factor: f64) -> bool {
        self.table.columns.iter().any(|column| {
            let largest = column.values[self.rows.clone()].iter().fold(0.0, |largest, value| value.abs().max(largest));
            column.values[row].abs() > factor * largest
        })
    }
}

/// Takes the summaries out of a table, with a warning.
pub fn leave_out(table: &mut Table, axis: Option<usize>, source: &Source) {
    let labelled = labelled_summaries(table, axis);
    let mut lines = remove(table, &labelled);
    let last = last_summaries(table, axis);
    lines.extend(remove(table, &last));
    table.warnings.extend(doubt_last_row(table, axis, source));
    lines.sort_unstable();
    let Some(&first) = lines.first() else { return };
    let others = if lines.len() > 1 { format!(", as were {} more", lines.len() - 1) } else { String::new() };
    table.warnings.push(left_out(format!(
        "The numbers on {} are totals, means or another summary of those before them, and were left out{others}. If \
         they are samples, give 'KeepTotals', true.",
        source.line(first)
    )));
}

/// A last row that stands apart and is out of step with the times may be a summary of some other kind.
fn doubt_last_row(table: &Table, axis: Option<usize>, source: &Source) -> Option<Warning> {
    let (last, column) = (table.lines.len() - 1, &table.columns[axis?]);
    let is_odd = last > 2 && table.breaks.len() == 1 && table.is_set_apart(last) && !title::is_pca(&column.title);
    (is_odd && !column.values[last].is_nan() && !is_in_step(column, &(0..last), last)).then(|| Warning {
        identifier: c"swarmfit:trace:lastRow",
        message: format!(
            "The numbers on {} stand apart from the others and are out of step with their times. They were read as a \
             sample. Delete them if they are a summary.",
            source.line(table.lines[last])
        ),
    })
}

/// Whether a row's time is where the next sample after these would be.
fn is_in_step(axis: &Cells, samples: &Range<usize>, row: usize) -> bool {
    let [.., before, last] = axis.values[samples.clone()] else { return false };
    axis.values[row].is_nan() && is_stamp(&axis.written(row))
        || ((axis.values[row] - last) / (last - before) - 1.0).abs() < 0.25
}

/// Removes these rows, which are in order, and gives their lines in the file.
fn remove(table: &mut Table, rows: &[usize]) -> Vec<usize> {
    let lines = rows.iter().map(|&row| table.lines[row]).collect();
    if !rows.is_empty() {
        table.keep_rows(&(0..table.lines.len()).filter(|row| rows.binary_search(row).is_err()).collect::<Vec<_>>());
    }
    lines
}

/// The rows, anywhere below the first, with a label such as `Total` or `SD`.
fn labelled_summaries(table: &Table, axis: Option<usize>) -> Vec<usize> {
    let mut candidates = BTreeMap::new();
    for column in &table.columns {
        // The same label on row after row names a group, such as the mean of several curves.
        let is_alone = |row: usize, label: &str| {
            [row.wrapping_sub(1), row + 1]
                .iter()
                .all(|&next| next >= table.lines.len() || column.written(next) != label)
        };
        // Labels repeat, so each is looked up once.
        let mut meanings = HashMap::new();
        let could_be_a_word = |label: &str| label.len() < 40 && !starts_like_a_number(label);
        for (row, label) in column.words().filter(|&(row, label)| row > 0 && could_be_a_word(label)) {
            if meanings.len() > 10_000 {
                meanings.clear();
            }
            let (is_summary, is_extreme) =
                *meanings.entry(label).or_insert_with(|| (title::is_summary(label), title::is_extreme(label)));
            if (is_summary || is_extreme) && is_alone(row, label) {
                *candidates.entry(row).or_insert(false) |= is_summary;
            }
        }
    }
    let (mut found, mut start) = (Vec::new(), 0);
    let mut samples: Option<Samples> = None;
    for (&row, &is_plain) in &candidates {
        if row > start {
            samples = Some(Samples::new(table, axis, start..row));
        }
        start = row + 1;
        let Some(samples) = &samples else { continue };
        let time = axis.map(|axis| table.columns[axis].written(row));
        let lacks_time = time.is_some_and(|time| !is_number(&time) && !is_stamp(&time));
        let ends_the_table = candidates.range(row..).take(MAX_SUMMARIES).count() == table.lines.len() - row;
        let is_set_apart = is_plain || found.last() == Some(&(row - 1));
        if lacks_time || samples.is_summary(row, is_set_apart) || is_plain && ends_the_table && !samples.is_in_step(row)
        {
            found.push(row);
        }
    }
    found
}

/// The longest run of rows at the end of a table in which each is a summary of all the rows above the run.
fn last_summaries(table: &Table, axis: Option<usize>) -> Vec<usize> {
    let rows = table.lines.len();
    let is_run = |&start: &usize| {
        let is_set_apart = table.is_set_apart(start);
        let lacks_time = |row: usize| axis.is_some_and(|axis| !table.columns[axis].is_filled(row));
        if !is_set_apart && !could_start_summaries(table, axis, start) {
            return false;
        }
        let samples = Samples::new(table, axis, 0..start);
        // Two samples are too few to tell their total from a third.
        (start > 2 || is_set_apart || lacks_time(start))
            && (start..rows).all(|row| samples.is_summary(row, is_set_apart || row > start))
    };
    let start = (rows.saturating_sub(MAX_SUMMARIES).max(2)..rows).find(is_run);
    start.map_or(Vec::new(), |start| (start..rows).collect())
}

/// BufferPool a long record the statistics of its columns where its time plainly goes on.
fn could_start_summaries(table: &Table, axis: Option<usize>, row: usize) -> bool {
    row < 100 || axis.is_none_or(|axis| !is_in_step(&table.columns[axis], &(0..row), row))
}
