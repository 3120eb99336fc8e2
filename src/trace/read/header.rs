//! Finds the columns' titles in the lines above the data.

use std::collections::{HashSet, VecDeque};

use super::cell::{is_missing, is_number};
use super::column::Cells;
use super::dialect::Delimiter;
use super::limits::MAX_COLUMNS;
use super::lines::{Lines, comment_in, is_blank};
use super::settings::states_time_unit;
use super::stamp::is_stamp;
use crate::trace::title::with_unit;
use crate::trace::{TimeUnit, title};

/// How far above the data the titles may stand.
const REACH: usize = 8;
const UNITS: &[&str] =
    &["n", "mn", "un", "\u{b5}n", "nm", "um", "\u{b5}m", "\u{3bc}m", "mm", "m", "v", "mv", "kpa", "au"];

/// A line's cells, without empty ones at its end. `width` helps where spaces also stand within titles.
pub fn titles_in(line: &str, delimiter: Delimiter, width: usize) -> Vec<String> {
    let tidy = |cell: &str| cell.split_whitespace().take(100).collect::<Vec<_>>().join(" ").replace("\"\"", "\"");
    let mut titles: Vec<String> = Vec::new();
    if delimiter == Delimiter::Spaces {
        let wide = line.split("  ").flat_map(|part| part.split('\t')).filter(|part| !part.trim().is_empty());
        if wide.clone().count() == width {
            return wide.map(|title| tidy(title.trim().trim_matches('"'))).collect();
        }
    }
    for cell in delimiter.cells(line).take(MAX_COLUMNS + 1) {
        let is_open = |title: &str| title.matches(['(', '[']).count() > title.matches([')', ']']).count();
        let is_its_unit =
            |title: &str| cell.starts_with(['(', '[']) && cell.ends_with([')', ']']) && !title.ends_with([')', ']']);
        match titles.last_mut() {
            Some(title)
                if delimiter == Delimiter::Spaces && title.len() < 200 && (is_open(title) || is_its_unit(title)) =>
            {
                title.extend([" ", cell])
            }
            _ => titles.push(tidy(cell)),
        }
    }
    while titles.pop_if(|title| title.is_empty()).is_some() {}
    titles
}

/// Whether a line's titles name a column of times or of pCa, and are not a setting such as `Start time, 10:15`.
pub fn names_an_axis(titles: &[String]) -> bool {
    let is_value = |cell: &String| is_stamp(cell) || cell.contains(':') && is_number(cell);
    let is_a_setting = match titles {
        [label, value] => is_value(value) || label.ends_with(':') || states_time_unit(label),
        _ => titles.iter().any(is_value) && !titles.iter().any(|title| title::is_time(title)),
    };
    // `s, mN` is a row of units, which belongs to the titles above it.
    let is_axis = |title: &String| title::is_axis(title) && !(title.len() <= 3 && title != "Day" && is_unit(title));
    titles.iter().any(is_axis) && !is_a_setting
}

/// A column without values for each title, or none without a header. `width` is the data's.
pub fn titles(header: Lines, delimiter: Delimiter, width: usize) -> Vec<Cells> {
    let mut nearest = VecDeque::new();
    for line in header.filter(|(_, line)| !is_blank(line)) {
        nearest.truncate(REACH - 1);
        nearest.push_front(line);
    }
    let row = |line: &str| match comment_in(line) {
        // A lone # may also title the rows' numbers.
        Some(text) if !text.starts_with([',', ';', '\t']) => titles_in(text, delimiter, width),
        _ => titles_in(line, delimiter, width),
    };
    let rows: Vec<_> = nearest.iter().map(|(_, line)| row(line)).collect();
    let fits = |index: &usize| {
        let is_prose = delimiter == Delimiter::Spaces || comment_in(nearest[*index].1).is_some();
        let count = rows[*index].len();
        if is_prose { count == width } else { count >= width.min(2) }
    };
    let candidates = || (0..rows.len()).filter(fits);
    let names_time =
        |index: &usize| names_an_axis(&rows[*index]) && rows[*index].iter().any(|title| title::is_time(title));
    // `Day, Cases` are titles, where `days, count` would be the units under some.
    let is_titles = |row: &Vec<String>| {
        !is_unit_row(row) || row.iter().any(|cell| title::is_time_unit(cell) && cell.starts_with(char::is_uppercase))
    };
    let Some(found) = candidates()
        .find(names_time)
        .or_else(|| candidates().take(2).find(|&index| is_titles(&rows[index])))
        .or_else(|| candidates().next())
    else {
        return Vec::new();
    };

    if rows[found].is_empty() {
        return Vec::new();
    }

    // Under the row that names the time, another row of titles leaves that column empty or repeats its title.
    let first = rows[found].iter().position(|title| !title.is_empty()).unwrap_or(0);
    let axis = rows[found].iter().position(|title| title::is_axis(title)).unwrap_or(first);
    let is_subtitles = |row: &Vec<String>| {
        let cell = row.get(axis).map_or("", String::as_str);
        let names_things =
            row.iter().skip(axis + 1).any(|cell| !is_missing(cell) && !is_unit(cell) && !is_bracketed(cell));
        let is_spanned = rows[found].len() < row.len()
            || rows[found][axis..].windows(2).any(|pair| pair[1].is_empty() || pair[0] == pair[1]);
        names_things
            && (cell.is_empty()
                || Some(cell) == rows[found].get(axis).map(String::as_str)
                || is_spanned && is_unit_row(row))
            && (is_spanned || !is_unit_row(row))
    };
    let below = || (0..found).rev().filter(fits).map(|index| &rows[index]);
    let count = below().map(Vec::len).fold(rows[found].len(), |count, length| count.max(length.min(width)));
    let mut columns = vec![Cells::default(); count];
    columns.iter_mut().zip(&rows[found]).for_each(|(column, title)| column.title = title.clone());
    for subtitles in below().filter(|row| is_subtitles(row)) {
        add_below(&mut columns, subtitles, axis);
    }
    // The time's own unit may be one that is not known, and is then named in the error.
    let is_units = |row: &&Vec<String>| is_unit_row(row) || row.len() == count && row.iter().any(|cell| is_unit(cell));
    if let Some(units) = rows[..found].iter().rev().filter(is_units).find(|row| !is_subtitles(row)) {
        columns.resize(columns.len().max(units.len()), Cells::default());
        for (column, unit) in
            columns.iter_mut().zip(units).filter(|(column, unit)| !is_missing(unit) && !has_unit(&column.title))
        {
            column.title = with_unit(&column.title, title::split_brackets(unit).map_or(unit, |(_, unit)| unit));
        }
    }
    for above in (found + 1..rows.len()).take_while(|&index| fits(&index) || delimiter != Delimiter::Spaces) {
        let touches = nearest[above].0 + 1 == nearest[above - 1].0;
        if comment_in(nearest[above].1).is_some() || !add_above(&mut columns, &rows[above], first, touches) {
            break;
        }
    }
    columns
}

/// Gives each title of a row to the untitled columns on its right too, as far as a column that `is_spacer`. A row that
/// repeats its titles, as one with merged cells does, has already said how far each reaches.
fn spread(row: &[String], count: usize, is_spacer: impl Fn(usize) -> bool) -> Vec<String> {
    let repeats = row.windows(2).any(|pair| !pair[0].is_empty() && pair[0] == pair[1]);
    let mut current = String::new();
    let mut title_of = |index: usize| {
        let own = row.get(index).map_or("", String::as_str);
        if !own.is_empty() || repeats || is_spacer(index) {
            current = own.chars().take(200).collect();
        }
        if is_spacer(index) { String::new() } else { current.clone() }
    };
    (0..count).map(&mut title_of).collect()
}

/// Makes a lower row the columns' own titles, and the titles that they had their groups.
fn add_below(columns: &mut [Cells], subtitles: &[String], axis: usize) {
    let subtitle = |index: usize| subtitles.get(index).map_or("", String::as_str);
    let mut upper: Vec<String> = columns.iter().map(|column| column.title.clone()).collect();
    upper[axis].clear();
    let shared = spread(&upper, columns.len(), |index| subtitle(index).is_empty());
    for (index, (column, group)) in columns.iter_mut().zip(shared).enumerate() {
        let own = subtitle(index);
        if is_missing(own) || own == column.title {
            continue;
        }
        let upper = if index == axis { column.title.clone() } else { group };
        if is_unit(own) || is_bracketed(own) {
            let unit = title::split_brackets(own).map_or(own, |(_, unit)| unit);
            column.title = if has_unit(&upper) { upper } else { with_unit(&upper, unit) };
        } else {
            column.groups.extend(Some(upper).filter(|upper| !upper.is_empty()));
            column.title = own.into();
        }
    }
}

/// Puts a higher row's titles before the columns' names, unless it is only a note above the table. Says whether it did.
fn add_above(columns: &mut [Cells], row: &[String], first: usize, touches: bool) -> bool {
    let shared = spread(row, columns.len(), |index| {
        columns[index].name().is_empty() && row.get(index).is_none_or(String::is_empty)
    });
    let names = || columns.iter().map(Cells::name);
    let is_value = |name: &String| !name.is_empty() && !title::is_axis(name);
    let distinct_before = names().filter(is_value).collect::<HashSet<_>>().len();
    let distinct_after = names().zip(&shared).filter(|(name, _)| is_value(name)).collect::<HashSet<_>>().len();
    let spares_the_time = row.get(first).is_none_or(|cell| cell.is_empty() || *cell == columns[first].title);
    let spans_columns = shared.windows(2).any(|pair| !pair[0].is_empty() && pair[0] == pair[1])
        && shared.iter().filter(|group| !group.is_empty()).collect::<HashSet<_>>().len() > 1
        && columns.iter().any(|column| !column.groups.is_empty());
    if distinct_after == distinct_before && !(touches && (spares_the_time || spans_columns)) {
        return false;
    }
    for (column, group) in columns.iter_mut().zip(shared).filter(|(_, group)| !group.is_empty()) {
        if column.title.is_empty() {
            column.title = group;
        } else if *column.groups.first().unwrap_or(&column.title) != group {
            column.groups.insert(0, group);
        }
    }
    true
}

fn is_bracketed(cell: &str) -> bool {
    title::split_brackets(cell).is_some_and(|(name, _)| name.is_empty())
}

fn has_unit(title: &str) -> bool {
    title::split_brackets(title).is_some_and(|(name, unit)| !name.is_empty() && is_unit(unit))
}

fn is_unit(word: &str) -> bool {
    TimeUnit::look_up(word).is_some() || UNITS.contains(&word.to_lowercase().as_str())
}

fn is_unit_row(row: &[String]) -> bool {
    row.iter().find(|cell| !is_missing(cell)).is_some_and(|cell| is_bracketed(cell) || is_unit(cell))
}
