//! The likelihood of a few rows of samples, from the repetitions that fall in a box about each.
//!
//! If n of R repetitions fall in a box of volume V that holds c equal rows, its factor is n (n - 1) ... (n - c + 1) / V^c.
//! The product of these over R (R - 1) ..., with a factor for each row, is without bias for boxes that do not overlap.
//! Where they do, a repetition would count for two rows. So n loses the share of each earlier row's box that lies in its own.

use std::sync::Arc;

use super::space::Space;
use super::weights::{in_chunks, quantile};
use crate::backend::cells::{Branch, Cells, LEAF, NOWHERE, Node};
use crate::error::Result;
use crate::fit::evaluate::{Evaluator, Point, outputs_of};
use crate::fit::problem::{Observed, Problem};
use crate::fit::search::Context;
use crate::model::Model;

/// With more rows in all, the product is too noisy, and they are counted in cells as for a fit.
const MOST_ROWS: usize = 30;
/// The work of looking whether a repetition is near one row.
const WORK_A_ROW: f64 = 8.0;
/// Near an edge, a box keeps at least this share of its radius.
const NARROWEST: f64 = 0.125;

pub fn has_few_rows(problem: &Problem) -> bool {
    let all = &problem.experiments;
    all.iter().all(|one| one.observed == Observed::Samples)
        && all.iter().map(|one| one.rows()).sum::<usize>() <= MOST_ROWS
}

pub struct Row {
    experiment: usize,
    /// Each output that was seen, among those of all experiments, with its value.
    pub seen: Vec<(usize, f64)>,
    pub copies: u32,
}

pub struct Boxes {
    pub rows: Vec<Row>,
    /// These two are for each output. Waiting times have an edge at 0, and shares another at 1.
    is_whole: Vec<bool>,
    edges: Vec<[f64; 2]>,
    /// Where each experiment's outputs start.
    starts: Vec<usize>,
}

/// For one parameter set: each row's repetitions within each of the nested boxes. Empty if it failed.
pub type Hits = Vec<Vec<f64>>;

/// With these models, and with random numbers that no two experiments share.
fn evaluator_with(context: &Context, models: impl Iterator<Item = Model>) -> Result<Evaluator> {
    let mut problem = (*context.problem).clone();
    for ((setup, model), place) in problem.setups.iter_mut().zip(models).zip(0..) {
        (setup.digest, setup.model, setup.place) = (model.digest()?, model.into(), place);
    }
    let mut evaluator = context.evaluator.clone();
    evaluator.problem = Arc::new(problem);
    Ok(evaluator)
}

/// For each point that does not fail: the mean of each output, and its standard deviation.
pub async fn moments_at(
    context: &Context,
    space: &Space,
    points: &[Vec<f64>],
    repetitions: u64,
) -> Result<Vec<[Vec<f64>; 2]>> {
    let evaluator = evaluator_with(context, context.problem.experiments.iter().map(|one| one.model.clone()))?;
    let sets: Vec<Point> = points.iter().take(evaluator.capacity()).map(|point| space.values(point).into()).collect();
    let simulations = evaluator.simulate(&sets, &evaluator.fresh_seeds(sets.len(), 1), repetitions).await;
    let deviations =
        |set: usize| simulations.iter().flat_map(|one| one.variance_of(set)).map(|own| own.sqrt()).collect();
    Ok((0..sets.len()).filter_map(|set| Some([outputs_of(&simulations, set)?, deviations(set)])).collect())
}

/// For each output, how far repetitions usually scatter. It is above 0.
pub fn usual_deviations(moments: &[[Vec<f64>; 2]]) -> Vec<f64> {
    let of_output = |at: usize| {
        let of = |side: usize, share: f64| quantile(moments.iter().map(|own| own[side][at]), share);
        [of(1, 0.5), of(1, 0.95), of(0, 0.9) - of(0, 0.1)].into_iter().find(|size| *size > 0.0).unwrap_or(1.0)
    };
    (0..moments.first().map_or(0, |own| own[0].len())).map(of_output).collect()
}

impl Boxes {
    /// `runs` are single repetitions, which show the outputs that are whole numbers.
    pub fn new(problem: &Problem, runs: &[[Vec<f64>; 2]]) -> Self {
        let (mut rows, mut starts) = (Vec::<Row>::new(), vec![0]);
        for (experiment, one) in problem.experiments.iter().enumerate() {
            let start = starts[experiment];
            for row in 0..one.rows() {
                let values = (start..).zip(one.data[row..].iter().step_by(one.rows()).copied());
                let seen = Vec::from_iter(values.filter(|(_, value)| !value.is_nan()));
                match rows.iter_mut().find(|known| known.seen == seen) {
                    Some(known) => known.copies += 1,
                    None if seen.is_empty() => {}
                    None => rows.push(Row { experiment, seen, copies: 1 }),
                }
            }
            starts.push(start + one.model.values());
        }
        let mut is_whole =
            Vec::from_iter((0..starts[starts.len() - 1]).map(|at| runs.iter().all(|run| run[0][at].fract() == 0.0)));
        rows.iter().flat_map(|row| &row.seen).for_each(|&(at, value)| is_whole[at] &= value.fract() == 0.0);
        let edges_of = |output: usize| {
            let seen = rows.iter().flat_map(|row| &row.seen).filter(|seen| seen.0 == output).map(|seen| seen.1);
            let values = seen.chain(runs.iter().map(|run| run[0][output]));
            let holds_all = |[low, high]: &[f64; 2]| values.clone().all(|value| (low..=high).contains(&&value));
            [[0.0, 1.0], [0.0, f64::INFINITY]].into_iter().find(holds_all).unwrap_or([f64::NEG_INFINITY, f64::INFINITY])
        };
        Self { edges: (0..is_whole.len()).map(edges_of).collect(), rows, is_whole, starts }
    }

    /// The ends of the box about one value. Across an edge of the density it would count too few repetitions, and near one
    /// those of other values. So it shrinks to keep clear of the edge, and is cut off there.
    fn span(&self, (output, value): (usize, f64), radius: f64) -> [f64; 2] {
        let [low, high] = self.edges[output];
        if self.is_whole[output] {
            return [-1.0, 1.0].map(|side| value + side * (radius.floor() + 0.5));
        }
        let reach = (value - low).min(high - value).clamp(NARROWEST * radius, radius);
        [(value - reach).max(low), (value + reach).min(high.next_up())]
    }

    fn width(&self, seen: (usize, f64), radius: f64) -> f64 {
        let [low, high] = self.span(seen, radius);
        high - low
    }

    /// Whether boxes with these radii hold only the data's own values.
    pub fn are_exact(&self, radii: &[f64]) -> bool {
        self.rows.iter().flat_map(|row| &row.seen).all(|&(at, _)| self.is_whole[at] && radii[at] < 1.0)
    }

    /// A tree for each row. A repetition ends in the cell of the smallest box that holds it.
    fn cells(&self, experiment: usize, radii: &[f64], factors: &[f64]) -> Cells {
        let rows = Vec::from_iter(self.rows.iter().filter(|row| row.experiment == experiment));
        let mut cells = Cells { nodes: vec![Node::default(); rows.len()], trees: rows.len(), ..Cells::default() };
        for (tree, row) in rows.iter().enumerate() {
            // From the last output up: for each box, where a repetition goes that has lain within it so far.
            let mut children =
                Vec::from_iter((0..factors.len()).map(|ring| LEAF + (tree * factors.len() + ring) as u32));
            for (depth, &(output, value)) in row.seen.iter().enumerate().rev() {
                let mut node_for = |smallest: usize| {
                    let edge =
                        |ring: usize, side: usize| self.span((output, value), factors[ring] * radii[output])[side];
                    let inwards = (0..=smallest).map(|ring| (edge(ring, 0), children[ring]));
                    let outwards = (0..=smallest)
                        .rev()
                        .map(|ring| (edge(ring, 1), ring.checked_sub(1).map_or(NOWHERE, |outer| children[outer])));
                    let first_branch = cells.branches.len() as u32;
                    let all = [(f64::MIN, NOWHERE)].into_iter().chain(inwards).chain(outwards);
                    cells.branches.extend(all.map(|(position, child)| Branch { position, child, padding: 0 }));
                    let (value, branches) = ((output - self.starts[experiment]) as u32, 2 * smallest as u32 + 3);
                    Node { value, first_branch, branches, ..Node::default() }
                };
                if depth == 0 {
                    cells.nodes[tree] = node_for(factors.len() - 1);
                } else {
                    let nodes = Vec::from_iter((0..factors.len()).map(node_for));
                    children = (cells.nodes.len() as u32..).take(nodes.len()).collect();
                    cells.nodes.extend(nodes);
                }
            }
        }
        cells.numbers = (0..rows.len() * factors.len()).map(|cell| cell as f64).collect();
        cells
    }

    /// The boxes have the radii times each of the `factors`, which fall.
    pub async fn hits(
        &self,
        (context, space): (&Context, &Space),
        points: &[&[f64]],
        (radii, factors): (&[f64], &[f64]),
        repetitions: u64,
    ) -> Result<Vec<Hits>> {
        let each = context.problem.experiments.iter().enumerate();
        let models = each.map(|(at, one)| one.model.counting(self.cells(at, radii, factors).into()));
        let (evaluator, mut all) =
            (evaluator_with(context, models.collect::<Result<Vec<_>>>()?.into_iter())?, Vec::new());
        for some in points.chunks(evaluator.capacity()) {
            let sets: Vec<Point> = some.iter().map(|point| space.values(point).into()).collect();
            let simulations = evaluator.simulate(&sets, &evaluator.fresh_seeds(sets.len(), 1), repetitions).await;
            if evaluator.highest_price.is_some() {
                evaluator.counters().used += WORK_A_ROW * (self.rows.len() * sets.len()) as f64 * repetitions as f64;
            }
            let within = |shares: &[f64]| {
                (0..shares.len())
                    .map(|ring| (shares[ring..].iter().sum::<f64>() * repetitions as f64).round())
                    .collect()
            };
            let hits_of =
                |set| outputs_of(&simulations, set).unwrap_or_default().chunks(factors.len()).map(within).collect();
            all.extend(in_chunks(context, some, |first, own| Ok((first..first + own.len()).map(hits_of).collect()))?);
        }
        Ok(all)
    }

    /// The part of the log likelihood that is the same for all parameter sets.
    pub fn ln_constant(&self, radii: &[f64], factor: f64, repetitions: u64) -> f64 {
        let (mut counted, mut sum) = (vec![0.0; self.starts.len()], 0.0);
        for row in self.rows.iter().flat_map(|row| std::iter::repeat_n(row, row.copies as usize)) {
            let width = |&seen: &(usize, f64)| self.width(seen, factor * radii[seen.0]);
            sum -= (row.seen.iter().map(width).product::<f64>() * (repetitions as f64 - counted[row.experiment])).ln();
            counted[row.experiment] += 1.0;
        }
        sum
    }

    /// For each row: the shares of the earlier rows' boxes that lie within its own, added up. Rows with more outputs come first.
    pub fn overlaps(&self, radii: &[f64], factor: f64) -> Vec<f64> {
        let share_of = |earlier: &Row, &(at, value): &(usize, f64)| {
            let Some(&other) = earlier.seen.iter().find(|seen| seen.0 == at) else { return 0.0 };
            let [own, other] = [(at, value), other].map(|seen| self.span(seen, factor * radii[at]));
            (own[1].min(other[1]) - own[0].max(other[0])).max(0.0) / (other[1] - other[0])
        };
        let of_row = |(place, row): (usize, &Row)| {
            let earlier =
                self.rows.iter().enumerate().filter(|(at, one)| *at < place || one.seen.len() > row.seen.len());
            let each = earlier
                .map(|(_, one)| row.seen.iter().fold(one.copies.into(), |all: f64, seen| all * share_of(one, seen)));
            each.sum()
        };
        self.rows.iter().enumerate().map(of_row).collect()
    }

    /// The rest of the log likelihood, with the `overlaps` of this ring.
    pub fn ln_hits(&self, hits: &Hits, ring: usize, overlaps: &[f64]) -> f64 {
        let of_row = |((row, own), overlap): ((&Row, &Vec<f64>), &f64)| {
            (0..row.copies).map(|taken| (own[ring] - overlap - f64::from(taken)).max(0.0).ln()).sum::<f64>()
        };
        if hits.is_empty() { f64::NEG_INFINITY } else { self.rows.iter().zip(hits).zip(overlaps).map(of_row).sum() }
    }
}
