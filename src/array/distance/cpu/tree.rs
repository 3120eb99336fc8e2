//! A balanced k-d tree. Leaves are measured, and boxes bounded, with the arithmetic of the exhaustive search. Rounding
//! keeps order, so no point in a box is nearer than its bound, and the answers are the same to the bit.

use std::marker::PhantomData;
use std::ops::Range;

use pulp::{Scalar, Simd, WithSimd};

use super::terms::{self, Terms};
use crate::array::distance::rule::Term;
use crate::array::distance::shortlist::{Found, Ranking, Shortlist};
use crate::array::{Matrix, Real, Vector, ranges, seconds_a_term, vectorize};
use crate::backend::cpu::{Executor, Stop, try_zeroed};
use crate::error::Result;

/// A vector may read this far past a leaf.
const OVERHANG: usize = 16;
/// The points by whose spread a node's column is chosen. A poor choice costs only time.
const SPREAD_SAMPLE: usize = 12;

/// The root is node 1, and node n has the children 2n and 2n + 1.
pub struct Tree<T> {
    columns: usize,
    leaves: usize,
    /// The rows of X, leaf after leaf.
    rows: Vec<u32>,
    /// Each leaf's points, column after column.
    values: Vec<T>,
    /// For each node and column, the least and the greatest value.
    boxes: Vec<[T; 2]>,
}

/// The part of `length` points that falls to one of the `nodes` of a level.
fn share(length: usize, nodes: usize, node: usize) -> Range<usize> {
    node * length / nodes..(node + 1) * length / nodes
}

/// Cuts memory that has `each` values for a point into those shares.
fn shares<V>(mut all: &mut [V], each: usize, nodes: usize) -> impl ExactSizeIterator<Item = &mut [V]> {
    let length = all.len() / each;
    (0..nodes).map(move |node| all.split_off_mut(..each * share(length, nodes, node).len()).expect("they add up"))
}

fn ends<T: Real>(values: impl Iterator<Item = T>) -> [T; 2] {
    values.fold([T::INFINITY, -T::INFINITY], |[low, high], value| {
        [if value < low { value } else { low }, if value > high { value } else { high }]
    })
}

impl<T: Real> Tree<T> {
    /// One thread's time to build and search, for points that fill all their dimensions.
    pub fn seconds(ranking: Ranking, [rows, queries]: [usize; 2], columns: usize, executor: &Executor) -> f64 {
        let levels = (rows as f64 / 32.0).max(2.0).log2();
        // The first levels have fewer nodes than there are threads, and a small tree's levels are not shared at all.
        let (threads, sharing) = (executor.threads as f64, executor.threads_for(10e-9 * rows as f64) as f64);
        let building = rows as f64 * (9e-9 * threads * (levels / sharing + 1.5) + 5e-9 * columns as f64);
        let reach = (1.0 + 1.2 * (ranking.count as f64 / 32.0).powf(1.0 / columns as f64)).powi(columns.min(99) as i32);
        let leaves = (0.7 * reach).min(rows as f64 / 32.0).max(1.0);
        let leaf = 40e-9 + columns as f64 * ranking.rule.effort() * (5e-9 + 48.0 * seconds_a_term::<T>(executor));
        building + queries as f64 * (15e-9 * levels + leaves * leaf + 200e-9 * ranking.count as f64)
    }

    /// `None` unless all values are finite.
    pub fn new(x: Matrix<T>, bucket_size: usize, executor: &Executor) -> Result<Option<Self>> {
        if !x.values.iter().fold(true, |all, &value| all & (value * T::ZERO == T::ZERO)) {
            return Ok(None);
        }
        let (leaves, columns) = (x.rows.div_ceil(bucket_size.max(2)).next_power_of_two(), x.columns);
        let mut order: Vec<(T, u32)> = try_zeroed("The k-d tree", x.rows)?;
        order.iter_mut().zip(0..).for_each(|(entry, row)| entry.1 = row);
        for level in 0..leaves.ilog2() {
            let nodes = shares(&mut order, 1, 1 << level).enumerate();
            let batch = ((4096usize << level) / x.rows).max(1);
            let mut nodes: Vec<_> = nodes.collect();
            executor.each(10e-9 * x.rows as f64, nodes.chunks_mut(batch), |nodes| {
                for (node, points) in nodes {
                    Self::split(x, points, share(x.rows, 2 << level, 2 * *node).len());
                }
            })?;
        }

        let mut rows: Vec<u32> = try_zeroed("The k-d tree", x.rows)?;
        rows.iter_mut().zip(order).for_each(|(row, entry)| *row = entry.1);
        let mut values: Vec<T> = try_zeroed("The k-d tree", x.values.len() + OVERHANG)?;
        let mut boxes: Vec<[T; 2]> = try_zeroed("The k-d tree", 2 * leaves * columns)?;
        let parts = shares(&mut values[..x.values.len()], columns, leaves);
        let mut parts: Vec<_> = parts.zip(boxes[leaves * columns..].chunks_mut(columns)).enumerate().collect();
        executor.each(5e-9 * x.values.len() as f64, parts.chunks_mut(128), |parts| {
            for (leaf, (values, bounds)) in parts {
                let own = &rows[share(x.rows, leaves, *leaf)];
                for (column, values) in values.chunks_mut(own.len()).enumerate() {
                    values.iter_mut().zip(own).for_each(|(value, &row)| *value = x.column(column)[row as usize]);
                    bounds[column] = ends(values.iter().copied());
                }
            }
        })?;
        for at in (columns..leaves * columns).rev() {
            let left = at + at / columns * columns;
            boxes[at] = ends(boxes[left].into_iter().chain(boxes[left + columns]));
        }
        Ok(Some(Self { columns, leaves, rows, values, boxes }))
    }

    /// Puts the `lower` least points first, in the column where a sample of them spreads most.
    fn split(x: Matrix<T>, points: &mut [(T, u32)], lower: usize) {
        let spread = |column: &[T]| {
            let [low, high] =
                ends(points.iter().step_by(points.len().div_ceil(SPREAD_SAMPLE)).map(|point| column[point.1 as usize]));
            (high - low).wide()
        };
        let spreads = (0..x.columns).map(|column| (spread(x.column(column)), column));
        let column = x.column(spreads.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |widest| widest.1));
        points.iter_mut().for_each(|point| point.0 = column[point.1 as usize]);
        points.select_nth_unstable_by(lower, |a, b| a.0.partial_cmp(&b.0).expect("they are finite"));
    }

    pub fn search(&self, y: Matrix<T>, ranking: Ranking, found: Found<T>, executor: &Executor) -> Result<()> {
        const BAND: usize = 64;
        let seconds = 1e-6 * (y.rows * self.columns) as f64;
        let bands = ranges(0..y.rows, BAND).zip(found.chunks(BAND * ranking.count));
        let instructions = executor.instructions;
        executor.each_with(seconds, bands, |(), (queries, found), stop| {
            macro_rules! with_terms {
                ($($name:ident),*) => {
                    match ranking.rule.term {
                        $(Term::$name => {
                            let terms = PhantomData::<terms::$name>;
                            vectorize(instructions, Walk { tree: self, y, queries, ranking, found, stop, terms })
                        })*
                        other => unreachable!("a tree cannot bound {other:?}"),
                    }
                };
            }
            with_terms!(Square, Absolute, Largest, Power)
        })
    }
}

struct Walk<'a, T, K> {
    tree: &'a Tree<T>,
    y: Matrix<'a, T>,
    queries: Range<usize>,
    ranking: Ranking,
    found: Found<'a, T>,
    stop: Stop<'a>,
    terms: PhantomData<K>,
}

/// The total from a query to the nearest point of a node's box.
#[inline(always)]
fn bound<T: Real, K: Terms>(tree: &Tree<T>, node: usize, query: &[T], ranking: &Ranking) -> T {
    let zero = Vector::splat(Scalar::new(), T::ZERO);
    let mut sum = [zero; 2];
    for (&[low, high], &value) in tree.boxes[node * tree.columns..].iter().zip(query) {
        let above = if value < low { low } else { value };
        let nearest = if above > high { high } else { above };
        K::add(&mut sum, [zero.all(nearest); 2], [zero.all(value); 2], &ranking.rule);
    }
    let mut total = [T::ZERO];
    sum[0].store(&mut total);
    total[0]
}

impl<T: Real, K: Terms> WithSimd for Walk<'_, T, K> {
    type Output = Result<()>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Result<()> {
        let Self { tree, y, queries, ranking, found, stop, .. } = self;
        let (lanes, zero) = (Vector::<S, T>::LANES, Vector::splat(simd, T::ZERO));
        let (mut list, mut query, mut pending) = (Shortlist::new(ranking), Vec::new(), Vec::new());
        let mut totals = [T::ZERO; 32];
        for (index, found) in queries.zip(found.chunks(ranking.count)) {
            stop()?;
            query.clear();
            query.extend(y.row(index));
            pending.push((1, T::ZERO));
            while let Some((node, least)) = pending.pop() {
                if list.excludes(least) {
                    continue;
                }
                if node < tree.leaves {
                    let left = (2 * node, bound::<T, K>(tree, 2 * node, &query, &ranking));
                    let right = (2 * node + 1, bound::<T, K>(tree, 2 * node + 1, &query, &ranking));
                    pending.extend(if left.1 < right.1 { [right, left] } else { [left, right] });
                    continue;
                }
                let leaf = share(tree.rows.len(), tree.leaves, node - tree.leaves);
                let (values, rows) = (&tree.values[leaf.start * tree.columns..], &tree.rows[leaf]);
                for run in ranges(0..rows.len(), totals.len()) {
                    for first in run.clone().step_by(lanes) {
                        let mut sum = [zero; 2];
                        for (column, &value) in query.iter().enumerate() {
                            let x = Vector::load(simd, &values[column * rows.len() + first..]);
                            K::add(&mut sum, [x; 2], [zero.all(value); 2], &ranking.rule);
                        }
                        sum[0].store(&mut totals[first - run.start..]);
                    }
                    list.offer_all(&totals[..run.len()], |at| rows[run.start + at]);
                }
            }
            list.drain_into(found);
        }
        Ok(())
    }
}
