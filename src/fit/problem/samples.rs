//! Data that are independent cells or trials, of which up to three outputs each were seen.
//!
//! Rows that saw the same outputs make a pattern. Its space is divided into cells, and both the rows and the model's
//! repetitions are counted into them. The two are smoothed alike, so coarse cells lose precision but add no bias.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::bins::{Content, FAR, Kind, Tails, Tally, tallies};
use super::experiment::Experiment;
use super::nuisance::MAX_MAGNITUDE;
use crate::backend::cells::{Branch, Cells, LEAF, Node, Path, WHOLE, extended, split};
use crate::error::{Result, Status, check_count, exact};
use crate::interrupt::check_interrupt;

pub const MOST_SEEN: usize = 3;
const MAX_ROWS: u64 = 10_000_000;
const MAX_PATTERNS: u64 = 1000;
/// The cells are made coarser until there are no more than this.
const MOST_CELLS: usize = 30_000;
/// An output has this factor times the rows to this power as bins: where one, two and three are not choices.
const BINS: [(f64, f64); MOST_SEEN] = [(4.0, 1.0 / 3.0), (1.6, 1.0 / 4.0), (1.3, 1.0 / 5.0)];
/// Bins with edges lose more than knots do, so there are this many times as many, in all.
const MORE_ON_A_GRID: f64 = 1.5;
/// With several such outputs, a cell holds at least about this many rows.
const FEWEST_ROWS: f64 = 4.0;
/// Each step further from the data makes a repetition count this much more. That leads a search towards them.
const FAR_PENALTY: f64 = 0.25;
/// Cells follow the trend of an output with an earlier one if so many rows show it, and it explains this share.
const TREND: (f64, f64) = (30.0, 0.25);

#[derive(Debug)]
pub struct Pattern {
    /// Each with its kind, the choices first.
    pub columns: Vec<(usize, Kind)>,
    pub rows: Vec<u32>,
    /// Those of `FAR`, and then the others in the order of their places.
    pub cells: Range<usize>,
}

#[derive(Debug)]
pub struct Samples {
    pub cells: Arc<Cells>,
    /// One for each tree.
    pub patterns: Vec<Pattern>,
    /// For each cell. Its chance over this is a density, or the chance of one value.
    pub volumes: Vec<f64>,
    /// Of the data, which lie column after column.
    pub rows: usize,
}

/// A part of a row that has come to a node.
#[derive(Clone, Copy)]
struct Member {
    row: u32,
    weight: u32,
    path: Path,
}

struct Builder<'a> {
    data: &'a [f64],
    rows: usize,
    fineness: f64,
    /// For each output of the present pattern, the range of its middle 70%. Only where cells are for densities.
    spreads: Option<Vec<f64>>,
    cells: Cells,
    volumes: Vec<f64>,
}

fn patterns_of(experiment: &Experiment, rows: usize) -> Result<Vec<Pattern>> {
    let (data, mut found) = (&experiment.data, BTreeMap::<Vec<usize>, Vec<u32>>::new());
    let mut seen = Vec::new();
    for row in 0..rows {
        check_interrupt(10 * data.len() / rows);
        seen.clear();
        seen.extend((0..data.len() / rows).filter(|column| !data[column * rows + row].is_nan()));
        let refuse = |expected: &str, got: String| {
            Err(Status::BadValue.expected(format!("Row {} of data", row + 1), expected, got))
        };
        if seen.len() > MOST_SEEN {
            return refuse("at most 3 numbers, and NaN for the outputs that were not seen", seen.len().to_string());
        } else if let Some(value) =
            seen.iter().map(|column| data[column * rows + row]).find(|value| value.abs() > MAX_MAGNITUDE)
        {
            return refuse("from -1e100 to 1e100, or NaN", exact(value));
        }
        match found.get_mut(&seen) {
            Some(own) => own.push(row as u32),
            None if seen.is_empty() => {}
            None => _ = found.insert(seen.clone(), vec![row as u32]),
        }
    }
    if found.is_empty() {
        return Err(Status::BadValue.expected("data", "at least one number", "only NaN"));
    }
    check_count(
        Status::TooLarge,
        "The number of different sets of seen outputs",
        found.len() as u64,
        1..=MAX_PATTERNS,
    )?;
    let values_of = |column: usize, own: &[u32]| {
        let seen = own.iter().map(|&row| data[column * rows + row as usize]).filter(|value| !value.is_nan());
        tallies(seen.map(|value| (value, 1.0)).collect())
    };
    let pattern = |(columns, own): (Vec<usize>, Vec<u32>)| {
        let kind_of = |column: usize| (column, Kind::of(&values_of(column, &own)));
        let mut columns: Vec<(usize, Kind)> = columns.into_iter().map(kind_of).collect();
        columns.sort_by_key(|(_, kind)| (!kind.is_choice(), kind.step().is_none()));
        Pattern { columns, rows: own, cells: 0..0 }
    };
    Ok(with_omissions(found.into_iter().map(pattern).collect(), values_of))
}

/// Rows that have only a choice which no fuller row has, such as "no response", are outcomes of the same trials as
/// those. So they join their pattern.
fn with_omissions(mut patterns: Vec<Pattern>, values_of: impl Fn(usize, &[u32]) -> Vec<Tally>) -> Vec<Pattern> {
    for lone in (0..patterns.len()).rev() {
        let [(column, _)] = patterns[lone].columns[..] else { continue };
        let has_it = |other: &usize| *other != lone && patterns[*other].columns.iter().any(|own| own.0 == column);
        let [fuller] = Vec::from_iter((0..patterns.len()).filter(has_it))[..] else { continue };
        let mut rows = [&patterns[lone].rows[..], &patterns[fuller].rows].concat();
        let [own, others, all] =
            [&patterns[lone].rows, &patterns[fuller].rows, &rows].map(|rows| values_of(column, rows));
        if Kind::of(&all).is_choice() && all.len() == own.len() + others.len() {
            rows.sort_unstable();
            let joined = &mut patterns[fuller];
            joined.columns.retain(|own| own.0 != column);
            joined.columns.insert(0, (column, Kind::of(&all)));
            joined.rows = rows;
            patterns.remove(lone);
        }
    }
    patterns
}

fn share_of(member: &Member) -> f64 {
    f64::from(member.weight) / f64::from(WHOLE)
}

/// The slope of `value` on one place of the path, or 0 where that explains little.
fn trend(members: &[Member], along: usize, value: impl Fn(&Member) -> f64) -> f64 {
    let total: f64 = members.iter().map(share_of).sum();
    let mean = |of: &dyn Fn(&Member) -> f64| members.iter().map(|one| share_of(one) * of(one)).sum::<f64>() / total;
    let (x, y) = (mean(&|one| one.path[along]), mean(&value));
    let (xx, yy) = (mean(&|one| (one.path[along] - x).powi(2)), mean(&|one| (value(one) - y).powi(2)));
    let xy = mean(&|one| (one.path[along] - x) * (value(one) - y));
    if total >= TREND.0 && xx > 1e-20 * x * x && xy * xy > TREND.1 * xx * yy { xy / xx } else { 0.0 }
}

impl Builder<'_> {
    fn spreads_of(&self, pattern: &Pattern) -> Vec<f64> {
        let spread_of = |&(column, _): &(usize, Kind)| {
            let mut values =
                Vec::from_iter(pattern.rows.iter().map(|&row| self.data[column * self.rows + row as usize]));
            values.retain(|value| !value.is_nan());
            values.sort_unstable_by(f64::total_cmp);
            let outside = values.len() * 15 / 100;
            let middle = values[values.len() - 1 - outside] - values[outside];
            if middle > 0.0 { middle } else { f64::INFINITY }
        };
        pattern.columns.iter().map(spread_of).collect()
    }

    /// Fills in node `at`, at this depth, and all below it. `volume` is that of the bins above it.
    fn grow(&mut self, pattern: &Pattern, (at, depth): (usize, usize), members: Vec<Member>, volume: f64) {
        check_interrupt(100 * members.len());
        let (column, kind) = pattern.columns[depth];
        let values = &self.data[column * self.rows..];
        let mut node = Node { value: column as u32, is_soft: kind.step().is_none().into(), ..Node::default() };
        let place_in = |node: &Node, one: &Member| node.place(values[one.row as usize], one.path);
        for along in (0..depth).filter(|_| kind == Kind::Continuous { has_point_masses: false }) {
            node.slopes[along] = trend(&members, along, |one| place_in(&node, one));
        }
        let count_wide =
            |from: usize| pattern.columns[from..].iter().filter(|(_, kind)| !kind.is_choice()).count().max(1);
        let (wide, rows) = (count_wide(0), members.iter().map(share_of).sum::<f64>());
        let finer = (self.fineness * if node.is_soft == 0 { MORE_ON_A_GRID } else { 1.0 }).powf(1.0 / wide as f64);
        let usual = |rows: f64| finer * BINS[wide - 1].0 * rows.powf(BINS[wide - 1].1);
        let (count, tails) = match &self.spreads {
            Some(_) if wide == 1 && node.is_soft == 0 => (self.fineness * usual(rows), Tails::Resolved),
            _ if wide == 1 => (usual(rows), Tails::Resolved),
            Some(spreads) => {
                let count = usual(pattern.rows.len() as f64) * self.fineness.powf(1.0 - 1.0 / wide as f64);
                (count, Tails::Narrow(2.0 * spreads[depth] / count))
            }
            None => (
                usual(pattern.rows.len() as f64).min((rows / FEWEST_ROWS).powf(1.0 / count_wide(depth) as f64)),
                Tails::Open,
            ),
        };
        let places = tallies(members.iter().map(|one| (place_in(&node, one), share_of(one))).collect());
        let own = kind.bins(&places, count.max(2.0), tails);

        let branches: Vec<Branch> = own.iter().map(|&(position, _)| Branch { position, ..Branch::default() }).collect();
        let mut below = vec![Vec::new(); own.len()];
        let next = pattern.columns.get(depth + 1).map(|(column, _)| &self.data[column * self.rows..]);
        for one in members.iter().filter(|one| next.is_some_and(|next| !next[one.row as usize].is_nan())) {
            let place = place_in(&node, one);
            for (bin, weight) in split(&branches, node.is_soft != 0, place, one.weight) {
                let bin = own[..=bin].iter().rposition(|bin| bin.1 != Content::SameAsBefore).unwrap_or(bin);
                below[bin].push(Member { weight, path: extended(one.path, depth, place), ..*one });
            }
        }
        (node.first_branch, node.branches) = (self.cells.branches.len() as u32, branches.len() as u32);
        self.cells.nodes[at] = node;
        self.cells.branches.extend(branches);
        for (branch, ((_, content), members)) in (node.first_branch as usize..).zip(own.into_iter().zip(below)) {
            let cell = |number: usize| LEAF + number as u32;
            self.cells.branches[branch].child = match content {
                Content::Far(level) => cell(pattern.cells.start + level),
                Content::SameAsBefore => self.cells.branches[branch - 1].child,
                Content::Data { width } if !members.is_empty() => {
                    let child = self.cells.nodes.len();
                    self.cells.nodes.push(Node::default());
                    self.grow(pattern, (child, depth + 1), members, volume * width);
                    child as u32
                }
                _ => {
                    self.volumes.push(if let Content::Data { width } = content { volume * width } else { 1.0 });
                    cell(self.volumes.len() - 1)
                }
            };
        }
    }
}

impl Samples {
    /// There are about `fineness` times the usual number of cells. Cells that are for densities all end with the data.
    pub fn new(experiment: &Experiment, mut fineness: f64, is_for_densities: bool) -> Result<Self> {
        let (data, columns) = (&experiment.data, experiment.model.values());
        if !experiment.model.is_of_user() {
            return Err(Status::UnsupportedOption.error("Observed 'samples' needs a model of your own."));
        } else if data.is_empty() || !data.len().is_multiple_of(columns) {
            let expected = format!("one or more rows of {columns} values, one for each output of the model");
            return Err(Status::WrongCount.expected("data", expected, format!("{} values", data.len())));
        }
        let rows = data.len() / columns;
        check_count(Status::TooLarge, "The number of rows of data", rows as u64, 1..=MAX_ROWS)?;
        let mut patterns = patterns_of(experiment, rows)?;
        loop {
            let cells =
                Cells { nodes: vec![Node::default(); patterns.len()], trees: patterns.len(), ..Cells::default() };
            let mut builder = Builder { data, rows, fineness, spreads: None, cells, volumes: Vec::new() };
            for (tree, pattern) in patterns.iter_mut().enumerate() {
                builder.spreads = is_for_densities.then(|| builder.spreads_of(pattern));
                pattern.cells.start = builder.volumes.len();
                builder.volumes.extend([1.0; FAR.len()]);
                let members = pattern.rows.iter().map(|&row| Member { row, weight: WHOLE, path: [0.0; 2] }).collect();
                builder.grow(pattern, (tree, 0), members, 1.0);
                pattern.cells.end = builder.volumes.len();
            }
            let Builder { mut cells, volumes, .. } = builder;
            if volumes.len() <= MOST_CELLS || fineness < 0.01 {
                cells.numbers = (0..volumes.len()).map(|cell| cell as f64).collect();
                return Ok(Self { cells: Arc::new(cells), patterns, volumes, rows });
            }
            fineness /= 2.0;
        }
    }

    /// For each cell, the factor from its chance to its expected count.
    pub fn trials(&self) -> Vec<f64> {
        let penalty = |place: usize| if place < FAR.len() { FAR_PENALTY * (place + 1) as f64 } else { 0.0 };
        let of_pattern = |pattern: &Pattern| {
            let rows = pattern.rows.len() as f64;
            (0..pattern.cells.len()).map(move |place| rows * (1.0 + penalty(place)))
        };
        self.patterns.iter().flat_map(of_pattern).collect()
    }

    /// Calls `add` with each cell that a row of this pattern falls in, and its share of it.
    pub fn sort(&self, data: &[f64], (pattern, row): (usize, u32), mut add: impl FnMut(usize, f64)) {
        check_interrupt(50);
        self.cells.sort(pattern, &|column| data[column * self.rows + row as usize], &mut add);
    }

    /// The rows in each cell. `choose` is given a pattern's number of rows and a place among them, and says which row
    /// counts there.
    pub fn counts(&self, data: &[f64], mut choose: impl FnMut(usize, usize) -> usize) -> Vec<f64> {
        let mut counts = vec![0.0; self.cells.count()];
        for (tree, Pattern { rows, .. }) in self.patterns.iter().enumerate() {
            for place in 0..rows.len() {
                self.sort(data, (tree, rows[choose(rows.len(), place)]), |cell, share| counts[cell] += share);
            }
        }
        counts
    }
}

#[cfg(test)]
mod tests;
