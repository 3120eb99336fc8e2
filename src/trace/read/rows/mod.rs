//! Tells whether each trace of a file lies in a row, and if so gives the table that it would be with each in a column.

mod row;
mod transpose;

pub use transpose::refuse_without_times;

use super::cell::is_number;
use super::dialect::{Delimiter, SAMPLE};
use super::lines::{Lines, Source};
use super::stamp::is_stamp;
use super::table::Table;
use super::{Layout, ReadOptions, header, settings};
use crate::error::{Result, Status};
use crate::trace::title;
use row::{LONG_RUN, Row, increases, is_even, is_name, rough_number};

/// How many lines from the top may hold the row of times.
const REACH: usize = 50;

/// The table, if the traces lie in rows.
pub fn read(lines: Lines, options: &ReadOptions, source: &Source) -> Result<Option<Table>> {
    if options.layout == Some(Layout::Columns) {
        return Ok(None);
    }
    let delimiter = Delimiter::find(lines, options, source)?;
    let is_forced = options.layout == Some(Layout::Rows);
    let shortest = if is_forced { 2 } else { 3 };
    let candidates = || {
        let rows = lines.filled().take(REACH).map(|line| Row::new(line, delimiter));
        rows.filter(|row| row.run.len() >= shortest)
    };
    for row in lines.filled().take(REACH).map(|line| Row::new(line, delimiter)) {
        if let Some([one, other]) = row.mixed_units() {
            return Err(Status::TraceFormat.error(format!(
                "The times on {} mix the units '{one}' and '{other}'. Write them in one unit, or give 'Layout', \
                 'columns' if they are titles.",
                source.line(row.line)
            )));
        }
    }
    let Some(head) = candidates().find(|row| row.axis_title().is_some()).or_else(|| candidates().next()) else {
        return match is_forced {
            true => Err(Status::TraceFormat.expected(source, "a file with rows of several numbers", "none")),
            false => Ok(None),
        };
    };
    let header = lines.before(head.line);
    let head = head.under(header.filled().last(), delimiter);
    let sample_rate = settings::sample_rate(header);
    let shape = Shape::new(&head, lines, delimiter, options.sample_rate.or(sample_rate).is_some());
    let is_heading = shape.head_is_heading(is_forced);
    match options.layout.or_else(|| shape.layout(is_heading)) {
        Some(Layout::Columns) => Ok(None),
        Some(Layout::Rows) => {
            let table = transpose::transpose(lines, &head, is_heading, delimiter, options, source)?;
            let sample_rate = table.sample_rate.or(sample_rate);
            Ok(Some(Table { sample_rate, time_unit: settings::time_unit(header), ..table }))
        }
        None => Err(Status::TraceFormat.error(format!(
            "From {} on, each trace may lie in a row or in a column. Give 'Layout', 'rows' or 'Layout', 'columns'.",
            source.line(head.line)
        ))),
    }
}

/// What the first lines of a file show of its layout.
struct Shape<'a> {
    /// The row of times, if there is one, and otherwise the first row with several numbers.
    head: &'a Row<'a>,
    numbers: Vec<f64>,
    has_rate: bool,
    /// How many other rows have numbers, and how many of those have a name before them.
    others: usize,
    named: usize,
    /// What those rows have where a column of times would be. It is NaN for text.
    first_column: Vec<f64>,
    is_lead_empty: bool,
    /// Whether another line titles the columns, or a column holds dates.
    has_columns: bool,
}

impl<'a> Shape<'a> {
    fn new(head: &'a Row<'a>, lines: Lines, delimiter: Delimiter, has_rate: bool) -> Self {
        let lead = head.run.start;
        let titled = head.lead().iter().position(|cell| title::is_axis(cell));
        let mut shape = Self {
            head,
            numbers: head.numbers(),
            has_rate,
            others: 0,
            named: 0,
            first_column: Vec::new(),
            is_lead_empty: true,
            has_columns: head.cells[head.run.end..].iter().any(|cell| title::is_axis(cell))
                || head.lead().iter().any(|cell| is_stamp(cell)),
        };
        let is_head = |number: usize| number == head.line || head.title_above.is_some_and(|(line, _)| line == number);
        for (number, line) in lines.filled().filter(|(number, _)| !is_head(*number)).take(SAMPLE) {
            let cells: Vec<&str> = delimiter.values(line).take(lead + 4 * LONG_RUN).collect();
            let (leading, samples) = cells.split_at(lead.min(cells.len()));
            if !samples.iter().any(|cell| is_number(cell)) {
                let titles: Vec<String> = cells.iter().map(|cell| cell.to_string()).collect();
                let is_full = samples.iter().filter(|cell| is_name(cell)).count() >= head.run.len().min(LONG_RUN);
                shape.has_columns |= titles.len() > 2 && header::names_an_axis(&titles)
                    || is_full && number < head.line && head.axis_title().is_none() && delimiter != Delimiter::Spaces;
            } else if number > head.line || samples.iter().filter(|cell| is_number(cell)).count() > 2 {
                let last_filled = leading.iter().rfind(|cell| !cell.is_empty());
                let first = titled.and_then(|index| leading.get(index)).or(last_filled).unwrap_or(&samples[0]);
                shape.others += 1;
                shape.named += usize::from(leading.iter().any(|cell| is_name(cell)));
                shape.is_lead_empty &= last_filled.is_none();
                shape.has_columns |= is_stamp(cells[0]) || is_stamp(first);
                shape.first_column.push(rough_number(first));
            }
        }
        shape
    }

    fn are_others_named(&self) -> bool {
        self.others > 0 && self.named == self.others
    }

    /// Whether there are more numbers along a row than down a column.
    fn is_wide(&self) -> bool {
        self.numbers.len() > self.others + 1
    }

    /// The first number of the head, and of each row under it.
    fn whole_first_column(&self) -> Vec<f64> {
        [&self.numbers[..1], &self.first_column].concat()
    }

    /// Whether the head holds the times or the numbers of the samples, and so is not a trace.
    fn head_is_heading(&self, is_forced: bool) -> bool {
        let (head, numbers) = (self.head, &self.numbers);
        if head.axis_title().is_some() || !head.is_plain() || head.counts_samples() {
            true
        } else if self.others == 0 || !increases(numbers) {
            false
        } else if head.titles_names() && (self.are_others_named() || is_even(numbers)) {
            true
        } else if head.lead().iter().any(|cell| is_name(cell)) {
            !self.has_rate && is_even(numbers)
        } else {
            !self.has_rate && (is_forced || is_even(numbers) && numbers.len() > 3 || numbers.len() >= LONG_RUN)
        }
    }

    /// `None` where the file could be read either way.
    fn layout(&self, is_heading: bool) -> Option<Layout> {
        let is_rows = match (self.has_columns, is_heading) {
            (true, _) => Some(false),
            (false, true) => self.are_rows_under_heading(),
            (false, false) => self.are_rows_without_heading(),
        };
        is_rows.map(|is_rows| if is_rows { Layout::Rows } else { Layout::Columns })
    }

    fn are_rows_under_heading(&self) -> Option<bool> {
        let (head, numbers) = (self.head, &self.numbers);
        let has_numbers_under_time = head.lead().iter().any(|cell| title::is_axis(cell))
            && self.first_column.iter().any(|number| !number.is_nan());
        if self.others == 0 {
            Some(false)
        } else if has_numbers_under_time {
            // The columns have numbers for titles, or else the traces have numbers for names.
            let could_be_names = self.first_column.iter().all(|number| *number >= 1.0 && number.fract() == 0.0);
            let could_be_times = head.is_plain() && self.is_wide() && is_even(numbers) && numbers[0] <= 0.0;
            (!(could_be_names && could_be_times)).then_some(false)
        } else if head.title_above.is_some() {
            // Beside an empty margin, a lone title is that of the first column.
            Some(!self.is_lead_empty)
        } else if head.axis_title().is_some() {
            // `t1`, `t2` and `t3` may as well be the columns of three trials.
            let is_named = self.are_others_named() || head.titles_identifiers();
            Some(head.is_plain() || !head.suffix.is_empty() || is_named || head.prefix.contains('='))
        } else if head.rate_column().is_some() {
            Some(true)
        } else if !head.is_plain() {
            // `Frame 1` numbers a sample, and `Cell 1` a trace.
            let word = head.prefix.trim();
            let numbers_samples = title::is_counter(word) || self.is_wide() && !title::is_identifier(word);
            Some(head.counts_samples() && self.are_others_named() && numbers_samples)
        } else if self.are_others_named() {
            Some(head.titles_names() || self.is_wide())
        } else if !self.is_lead_empty {
            Some(head.titles_identifiers())
        } else if self.is_wide() {
            // There are only numbers, and the times run along the first row or down the first column.
            (!is_even(&self.whole_first_column())).then_some(true)
        } else {
            Some(is_even(numbers) && numbers.len() >= LONG_RUN && !increases(&self.first_column))
        }
    }

    /// Without a row of times, only the names and the shape can tell.
    fn are_rows_without_heading(&self) -> Option<bool> {
        let width = self.numbers.len();
        let is_named = self.head.lead().iter().any(|cell| is_name(cell)) && self.named == self.others;
        if !self.is_wide() || !self.has_rate && !is_named && increases(&self.whole_first_column()) {
            Some(false)
        } else if is_named {
            Some(width >= LONG_RUN || self.has_rate && width > 2 * (self.others + 1))
        } else if width < LONG_RUN || self.named > 0 || !self.has_rate {
            Some(false)
        } else {
            // A few long traces look the same as a few frames of many cells.
            (self.others == 0).then_some(true)
        }
    }
}
