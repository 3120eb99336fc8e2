//! Columns of labels, and the groups of rows that they mark.

use std::collections::HashMap;

use super::column::Cells;

/// The labels of all columns together. Each takes over 100 bytes in MATLAB.
pub const MAX_LABELS: usize = 1 << 22;

/// A column that says what each row belongs to, such as a genotype or the number of a curve.
#[derive(Clone, Debug, PartialEq)]
pub struct Labels {
    pub name: String,
    /// One for each row of the trace. It is empty where the file has none.
    pub texts: Vec<String>,
}

impl Labels {
    /// A label that is written only on the first row of each run of `axis` is given to the whole run. A run starts
    /// where the axis turns back, or returns to its first value.
    pub(super) fn of(column: &Cells, rows: &[usize], axis: &[f64]) -> Self {
        let mut texts: Vec<String> = rows.iter().map(|&row| column.written(row).chars().take(200).collect()).collect();
        let rises = axis.get(1).is_some_and(|second| *second > axis[0]);
        let starts_a_run = |row: usize| row == 0 || (axis[row] > axis[row - 1]) != rises || axis[row] == axis[0];
        let heads_runs = !texts[0].is_empty()
            && (1..texts.len()).any(starts_a_run)
            && (0..texts.len()).all(|row| texts[row].is_empty() || starts_a_run(row));
        for row in (1..texts.len()).filter(|_| heads_runs) {
            if texts[row].is_empty() {
                texts[row] = texts[row - 1].clone();
            }
        }
        Self { name: column.name(), texts }
    }
}

/// The rows of each group, if labels divide a table into recordings, in each of which time increases.
pub fn groups(labels: &[Labels], times: &[f64]) -> Option<Vec<Vec<usize>>> {
    // Notes on single rows do not name groups.
    let complete: Vec<&Labels> = labels.iter().filter(|column| !column.texts.iter().any(String::is_empty)).collect();
    let (mut numbers, mut groups) = (HashMap::new(), Vec::<Vec<usize>>::new());
    for (row, time) in times.iter().enumerate() {
        let key: Vec<&str> = complete.iter().map(|column| column.texts[row].as_str()).collect();
        let number = *numbers.entry(key).or_insert(groups.len());
        if number == groups.len() {
            groups.push(Vec::new());
        }
        if groups[number].last().is_some_and(|&before| times[before] >= *time) {
            return None;
        }
        groups[number].push(row);
    }
    (2 * groups.len() <= times.len()).then_some(groups)
}
