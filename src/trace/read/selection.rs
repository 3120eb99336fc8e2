//! Decides which columns of a table are values, which are labels, and which are left out.

use std::collections::HashMap;

use super::ReadOptions;
use super::axis::{self, Axis, Peers};
use super::cell::{quoted, starts_like_a_number};
use super::column::Cells;
use super::lines::Source;
use super::messages::left_out;
use super::table::Table;
use crate::error::{Result, Status, Warning};
use crate::trace::title;

pub struct Selection {
    /// They hold no text. There is at least one, unless there are `events`.
    pub values: Vec<usize>,
    pub labels: Vec<usize>,
    /// A column of times that was asked for by itself.
    pub events: Option<usize>,
    pub warning: Option<Warning>,
}

/// The columns that the option `Column` names.
pub fn chosen(table: &Table, options: &ReadOptions) -> Result<Vec<usize>> {
    if options.columns.len() > table.columns.len() {
        let expected = format!("at most {} columns", table.columns.len());
        return Err(Status::WrongCount.expected("Column", expected, options.columns.len()));
    }
    options.columns.iter().map(|column| table.find(column, "Column")).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Values,
    Labels,
    /// Times of events, or times that no values follow.
    Events,
    /// It is the axis, says the same as the axis, or is empty.
    Nothing,
    /// It runs along another column of times or of pCa.
    OtherAxis,
    /// It is mostly empty, and stands beyond an empty column, where a sheet has its owner's sums and notes.
    Margin,
}

pub fn select(table: &Table, axis: Axis, chosen: &[usize], source: &Source) -> Result<Selection> {
    let columns = &table.columns;
    let roles = roles(table, axis);
    let having = |role: Role| (0..columns.len()).filter(|&index| roles[index] == role).collect::<Vec<_>>();
    if let Some(events) = chosen_events(table, axis, chosen, &roles)? {
        let labels = (events + 1..columns.len()).take_while(|&index| is_words(&columns[index])).collect();
        return Ok(Selection { values: Vec::new(), labels, events: Some(events), warning: None });
    }
    if let Some(index) = axis.column().filter(|index| chosen.contains(index)) {
        return Err(Status::BadValue.expected("Column", "a column of values", format!("{}, the time", index + 1)));
    }
    if let Some(&stray) = chosen.iter().skip(1).find(|&&index| roles[index] == Role::OtherAxis) {
        let got = format!("{} and {}, which have different times", chosen[0] + 1, stray + 1);
        return Err(Status::BadValue.expected("Column", "columns that share their times", got));
    }
    let mut values = if chosen.is_empty() { having(Role::Values) } else { chosen.to_vec() };
    let mut labels = having(Role::Labels);
    // `Column` may name labels along with the values.
    if values.iter().any(|&index| roles[index] != Role::Labels) {
        values.retain(|&index| roles[index] != Role::Labels || !columns[index].has_words());
    }
    labels.retain(|index| !values.contains(index));
    let advice = if chosen.is_empty() && columns.len() > 2 { " Column can leave it out." } else { "" };
    for &index in if values.is_empty() { &labels } else { &values } {
        table.check_numbers(index, advice, source)?;
    }
    if values.is_empty() {
        let place = format!("The row on {}", source.line(table.lines[0]));
        return Err(Status::TraceFormat.expected(place, "a time and its values", "only a time"));
    }
    let warning = if chosen.is_empty() { describe_left_out(columns, &roles, source) } else { None };
    Ok(Selection { values, labels, events: None, warning })
}

/// A column of events is read when it is chosen by itself, or when the file holds nothing else.
fn chosen_events(table: &Table, axis: Axis, chosen: &[usize], roles: &[Role]) -> Result<Option<usize>> {
    let is_events = |index: usize| {
        roles[index] == Role::Events || axis == Axis::Time(index) && title::is_event(&table.columns[index].title)
    };
    match chosen {
        [] => Ok(axis.column().filter(|&index| is_events(index) && !roles.contains(&Role::Values))),
        [only] => Ok(Some(*only).filter(|&index| is_events(index))),
        _ => chosen.iter().find(|&&index| is_events(index)).map_or(Ok(None), |&index| {
            Err(Status::BadValue.error(format!(
                "Column {} {} lists the times of events, which do not belong to the rows beside them. Read it in a \
                 call of its own.",
                index + 1,
                quoted(&table.columns[index].name())
            )))
        }),
    }
}

fn is_words(column: &Cells) -> bool {
    column.has_words() && !column.has_numbers()
}

fn roles(table: &Table, axis: Axis) -> Vec<Role> {
    let columns = &table.columns;
    let peers = if matches!(axis, Axis::Pca(_)) { Peers::pcas(columns) } else { Peers::times(columns) };
    let main = axis.column().filter(|&index| peers.contains(index));
    let mut agreements = HashMap::new();
    let mut disagrees = |peer: usize| {
        main.is_some_and(|main| !*agreements.entry(peer).or_insert_with(|| peers.agree(columns, main, peer)))
    };
    let is_empty = |column: &Cells| column.title.is_empty() && !column.has_words() && !column.has_numbers();
    let table_starts = columns.iter().position(|column| !is_empty(column)).unwrap_or(0);
    let margin = (table_starts + 2..columns.len()).find(|&index| is_empty(&columns[index])).unwrap_or(columns.len());
    let date = axis.column().and_then(|time| table.date_beside(time));
    let has_groups = axis.column().is_some_and(|index| !columns[index].increases());

    let mut roles: Vec<Role> = Vec::new();
    for (index, column) in columns.iter().enumerate() {
        let is_sparse = || 2 * (column.numbers().count() + column.words().count()) <= table.lines.len();
        let leads = axis.column().is_some_and(|axis| index < axis);
        let is_identifier = || {
            title::is_identifier(&column.title)
                && (column.has_words() && leads
                    || column.numbers().all(|number| number.fract() == 0.0)
                        && (leads || has_groups && names_runs(column)))
        };
        roles.push(if Some(index) == axis.column() || Some(index) == date || is_empty(column) {
            Role::Nothing
        } else if peers.contains(index) {
            let serves_values = index + 1 < columns.len() && columns[index + 1].has_numbers();
            let is_list = matches!(axis, Axis::Time(_)) && !serves_values && disagrees(index);
            if is_list { Role::Events } else { Role::Nothing }
        } else if !matches!(axis, Axis::Pca(_)) && axis::is_event_list(column) {
            Role::Events
        } else if is_words(column) && roles.last() == Some(&Role::Events) {
            // These name the events, and are returned with them.
            Role::Nothing
        } else if peers.nearest(index).is_some_and(&mut disagrees) {
            Role::OtherAxis
        } else if axis::is_counter(columns, index) && !(has_groups && is_identifier()) {
            Role::Nothing
        } else if index > margin && is_sparse() {
            Role::Margin
        } else if is_words(column) || column.is_stamped() && !title::is_duration(&column.title) || is_identifier() {
            Role::Labels
        } else {
            Role::Values
        });
    }
    roles
}

/// Whether a column's numbers repeat as the number of a curve or of a cell does: each is on two rows or more.
fn names_runs(column: &Cells) -> bool {
    let mut counts = HashMap::new();
    column.numbers().for_each(|number| *counts.entry(number.to_bits()).or_insert(0) += 1);
    counts.values().all(|&count| count > 1)
}

fn describe_left_out(columns: &[Cells], roles: &[Role], source: &Source) -> Option<Warning> {
    let describe = |(index, column): (usize, &Cells)| {
        // Numbers with their units, such as `1.5 mN`, were probably meant as values.
        let looks_measured = || {
            let is_measure = |(_, cell): (usize, &str)| starts_like_a_number(cell);
            !column.is_stamped() && !title::is_identifier(&column.title) && column.words().all(is_measure)
        };
        let reason = match roles[index] {
            Role::Events => "lists times of its own",
            Role::OtherAxis => "has other times",
            Role::Margin => "stands apart from the table",
            Role::Labels if looks_measured() => "holds text and is given as labels",
            _ => return None,
        };
        Some(format!("column {} {}, which {reason}", index + 1, quoted(&column.name())).replace(" '',", ","))
    };
    let described: Vec<String> = columns.iter().enumerate().filter_map(describe).take(5).collect();
    (!described.is_empty())
        .then(|| left_out(format!("Left out of {source}: {}. Column chooses what is read.", described.join("; "))))
}
