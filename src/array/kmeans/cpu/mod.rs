//! The engine on the CPU.

mod assign;
mod bands;
mod seeding;

pub use seeding::round_seconds;

use std::sync::{Mutex, PoisonError};

use assign::{Assigner, Move, Table};
use bands::{BAND, Sums, add_moves};
use pulp::{Simd, WithSimd};

use super::engine::{Engine, NO_CLUSTER, Step, publish};
use super::options::{Centre, Options};
use super::sums::Scaling;
use crate::array::distance::rule::{Rule, Term};
use crate::array::{Matrix, Real, Vector, ranges, seconds_a_term, transposed, vectorize};
use crate::backend::cpu::{Executor, try_zeroed, with_best_instructions};
use crate::backend::lock;
use crate::error::Result;

/// Each thread keeps its own copy of up to this many sums, which then stays in its cache.
const MAX_COPIED_SUMS: usize = 4096;

/// For one thread.
pub fn iteration_seconds<T: Real>(
    rows: usize,
    columns: usize,
    clusters: usize,
    centre: Centre,
    executor: &Executor,
) -> f64 {
    let pairs = clusters.next_multiple_of(8) as f64 * (0.6 * columns as f64 + 3.0) * seconds_a_term::<T>(executor);
    let a_value = if centre == Centre::Median { 12e-9 } else { 0.2e-9 * size_of::<T>() as f64 };
    rows as f64 * (5e-9 + pairs + columns as f64 * a_value)
}

pub struct CpuEngine<'a, T> {
    x: Matrix<'a, T>,
    clusters: usize,
    rule: Rule,
    centre: Centre,
    executor: Executor<'a>,
    scaling: Scaling,
    labels: Vec<u32>,
    centroids: Vec<T>,
    targets: Vec<T>,
    counts: Vec<i64>,
    /// [band][cluster]
    sums: Vec<Sums>,
}

impl<'a, T: Real> CpuEngine<'a, T> {
    pub fn new(x: Matrix<'a, T>, options: &Options, executor: Executor<'a>) -> Result<Self> {
        let (clusters, what) = (options.clusters as usize, "The clustering");
        Ok(Self {
            x,
            clusters,
            rule: options.distance.rule(x.columns).unfinished(),
            centre: options.distance.centre(),
            executor,
            scaling: Scaling::default(),
            labels: try_zeroed(what, x.rows)?,
            centroids: try_zeroed(what, clusters * x.columns)?,
            targets: try_zeroed(what, clusters * x.columns)?,
            counts: try_zeroed(what, clusters)?,
            sums: try_zeroed(what, clusters * x.columns.div_ceil(BAND))?,
        })
    }

    /// With few sums, each thread keeps a copy and adds the points that move while they are still in its cache.
    fn has_few_sums(&self) -> bool {
        self.sums.len() * BAND <= MAX_COPIED_SUMS && self.centre != Centre::Median
    }

    /// Gives the moves, and takes them into the sums if those are few.
    fn assign(&mut self) -> Result<Vec<Vec<Move>>> {
        let (x, instructions, clusters, scaling) = (self.x, self.executor.instructions, self.clusters, &self.scaling);
        let table = Table::new(&self.targets, x.columns, self.rule)?;
        let seconds = iteration_seconds::<T>(x.rows, x.columns, clusters, Centre::Mean, &self.executor);
        let (height, copied) =
            (Assigner::<T>::height(x.columns), if self.has_few_sums() { self.sums.len() } else { 0 });
        let share = x.rows.div_ceil(8 * self.executor.threads_for(seconds)).next_multiple_of(height);
        let shares = ranges(0..x.rows, share).zip(self.labels.chunks_mut(share));
        let shared = Mutex::new((Vec::new(), &mut self.sums));
        self.executor.each_with(seconds, shares, |assigner: &mut Assigner<T>, (rows, labels), stop| {
            let (mut moves, mut sums) = (Vec::new(), vec![Sums::default(); copied]);
            for (rows, labels) in ranges(rows, height).zip(labels.chunks_mut(height)) {
                stop()?;
                let before = moves.len();
                assigner.assign(instructions, (x, rows), &table, labels, &mut moves, stop)?;
                for (band, sums) in sums.chunks_mut(clusters).enumerate() {
                    add_moves(x, scaling, band, &moves[before..], sums);
                }
            }
            if !moves.is_empty() {
                let (all_moves, all_sums) = &mut *lock(&shared);
                let all_sums = all_sums.as_flattened_mut().as_flattened_mut();
                all_sums.iter_mut().zip(sums.as_flattened().as_flattened()).for_each(|(all, own)| *all += own);
                all_moves.push(moves);
            }
            Ok(())
        })?;
        Ok(shared.into_inner().unwrap_or_else(PoisonError::into_inner).0)
    }

    /// Lets the centroids follow the moves.
    fn update(&mut self, moves: &[Vec<Move>], are_summed: bool) -> Result<Step> {
        let (x, scaling, moved) = (self.x, &self.scaling, moves.iter().map(Vec::len).sum::<usize>());
        for &Move { from, to, .. } in moves.iter().flatten() {
            self.counts[to as usize] += 1;
            self.counts.get_mut(from as usize).into_iter().for_each(|count| *count -= 1);
        }
        let mut medians = Vec::new();
        if self.centre == Centre::Median {
            medians = self.medians()?;
        } else if !are_summed {
            let bands = self.sums.chunks_mut(self.clusters).enumerate();
            self.executor.each(3e-9 * (moved * x.columns) as f64, bands, |(band, sums)| {
                moves.iter().for_each(|moves| add_moves(x, scaling, band, moves, sums))
            })?;
        }

        let mut step = Step { moved: moved as u32, ..Step::default() };
        for (cluster, (centroid, &count)) in self.centroids.chunks_mut(x.columns).zip(&self.counts).enumerate() {
            for (column, (old, facts)) in centroid.iter_mut().zip(&scaling.columns).enumerate() {
                let sum = self.sums[column / BAND * self.clusters + cluster].map(|limb| limb[column % BAND]);
                let now = match self.centre {
                    _ if count == 0 => T::NAN,
                    Centre::Median => medians[column * self.clusters + cluster],
                    Centre::Majority => {
                        let ones = (sum[0] as f64 / facts.scale) as i64;
                        T::of(0.5 + 0.5 * (2 * ones - count).signum() as f64)
                    }
                    Centre::Mean | Centre::Direction => T::of(scaling.mean(sum, column, count)),
                };
                let stays = (now.wide() - old.wide()).abs() <= facts.tolerance;
                step.emptied |= u32::from(count == 0 && !old.is_nan());
                step.shifted |= u32::from(count > 0 && !stays);
                *old = now;
            }
        }
        publish(self.centre, &self.centroids, &mut self.targets, x.columns);
        Ok(step)
    }

    /// [column][cluster]
    fn medians(&self) -> Result<Vec<T>> {
        let (x, counts, labels) = (self.x, &self.counts, &self.labels);
        let mut medians = try_zeroed("The clustering", self.centroids.len())?;
        let starts = counts.iter().scan(0, |end, &count| Some(std::mem::replace(end, *end + count as usize)));
        let columns = medians.chunks_mut(self.clusters).enumerate();
        self.executor.each_with(
            12e-9 * x.values.len() as f64,
            columns,
            |grouped: &mut Vec<T>, (column, medians), _| {
                if grouped.is_empty() {
                    *grouped = try_zeroed("The clustering", x.rows)?;
                }
                let mut ends: Vec<usize> = starts.clone().collect();
                for (&value, &label) in x.column(column).iter().zip(labels) {
                    grouped[ends[label as usize]] = value;
                    ends[label as usize] += 1;
                }
                for ((median, start), end) in
                    medians.iter_mut().zip(starts.clone()).zip(ends).filter(|all| all.0.1 < all.1)
                {
                    let in_order = |a: &T, b: &T| a.wide().total_cmp(&b.wide());
                    let (below, &mut high, _) = grouped[start..end].select_nth_unstable_by((end - start) / 2, in_order);
                    let low = below.iter().copied().max_by(in_order).filter(|_| (end - start) % 2 == 0).unwrap_or(high);
                    *median = low / T::of(2.0) + high / T::of(2.0);
                }
                Ok(())
            },
        )?;
        Ok(medians)
    }
}

/// Finds a column's least and greatest value.
struct Ends<'a, T>(&'a [T]);

impl<T: Real> WithSimd for Ends<'_, T> {
    type Output = [f64; 2];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [f64; 2] {
        let (first, runs) = (Vector::splat(simd, self.0[0]), self.0.chunks_exact(Vector::<S, T>::LANES));
        let (rest, mut found) = (runs.remainder(), [first; 3]);
        for run in runs {
            let values = Vector::load(simd, run);
            found = [found[0].min(values), found[1].max(values), values.if_equal(values, found[2], values)];
        }
        let mut lanes = [self.0[0]; 48];
        Vector::store_all(found, &mut lanes);
        let all = lanes.iter().chain(rest).map(|value| value.wide());
        let low = if all.clone().any(f64::is_nan) { f64::NAN } else { all.clone().fold(f64::INFINITY, f64::min) };
        [low, all.fold(f64::NEG_INFINITY, f64::max)]
    }
}

impl<T: Real> Engine<T> for CpuEngine<'_, T> {
    fn survey(&mut self) -> Result<Vec<[f64; 2]>> {
        let (x, instructions, mut ends) = (self.x, self.executor.instructions, vec![[0.0; 2]; self.x.columns]);
        self.executor.each(0.1e-9 * size_of_val(x.values) as f64, ends.iter_mut().enumerate(), |(column, ends)| {
            *ends = vectorize(instructions, Ends(x.column(column)))
        })?;
        Ok(ends)
    }

    fn set_scaling(&mut self, scaling: Scaling, _: &[[f64; 2]]) -> Result<()> {
        self.scaling = scaling;
        Ok(())
    }

    fn seed(&mut self, uniforms: &[f64], trials: usize) -> Result<Vec<u32>> {
        seeding::seed(self.x, self.rule, uniforms, trials, &self.executor)
    }

    fn gather(&mut self, rows: &[u32]) -> Result<Vec<T>> {
        transposed(self.x.select(rows)?.matrix().values, rows.len())
    }

    fn start(&mut self, centroids: &[T]) -> Result<()> {
        self.counts.fill(0);
        self.sums.fill(Sums::default());
        self.labels.fill(NO_CLUSTER);
        self.centroids.copy_from_slice(centroids);
        publish(self.centre, centroids, &mut self.targets, self.x.columns);
        Ok(())
    }

    fn iterate(&mut self, _: usize) -> Result<Vec<Step>> {
        let moves = self.assign()?;
        Ok(vec![self.update(&moves, self.has_few_sums())?])
    }

    fn adopt(&mut self, labels: &[u32]) -> Result<()> {
        let changes = (0..).zip(&self.labels).zip(labels).filter(|((_, from), to)| from != to);
        let moves = changes.map(|((row, &from), &to)| Move { row, from, to }).collect();
        self.labels.copy_from_slice(labels);
        self.update(&[moves], false).map(drop)
    }

    fn centroids(&mut self) -> Result<Vec<T>> {
        Ok(self.centroids.clone())
    }

    fn targets(&mut self) -> Result<Vec<T>> {
        Ok(self.targets.clone())
    }

    fn labels(&mut self) -> Result<Vec<u32>> {
        let mut labels = try_zeroed("The labels", self.x.rows)?;
        labels.copy_from_slice(&self.labels);
        Ok(labels)
    }

    fn totals(&mut self) -> Result<Vec<T>> {
        const HEIGHT: usize = 2048;
        let (x, is_square) = (self.x, self.rule.term == Term::Square);
        let mut totals: Vec<T> = try_zeroed("The clustering", x.rows)?;
        let (targets, clusters) = (transposed(&self.targets, x.columns)?, self.clusters);
        let shares = ranges(0..x.rows, HEIGHT).zip(totals.chunks_mut(HEIGHT).zip(self.labels.chunks(HEIGHT)));
        self.executor.each(0.5e-9 * x.values.len() as f64, shares, |(rows, (totals, labels))| {
            with_best_instructions(
                #[inline(always)]
                || {
                    for (column, targets) in targets.chunks(clusters).enumerate() {
                        for ((total, &value), &label) in
                            totals.iter_mut().zip(&x.column(column)[rows.clone()]).zip(labels)
                        {
                            let gap = value - targets[label as usize];
                            *total = if is_square { gap.mul_add(gap, *total) } else { *total + gap.abs() };
                        }
                    }
                },
            )
        })?;
        Ok(totals)
    }
}
