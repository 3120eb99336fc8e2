//! The exhaustive search: a small tile of totals at a time, offered to each query's shortlist.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::Tiler;
use crate::array::distance::shortlist::{Found, Ranking, Shortlist};
use crate::array::{Aligned, Matrix, Real, ranges, seconds_a_term};
use crate::backend::cpu::lanes::Instructions;
use crate::backend::cpu::{Executor, Stop, check_free_memory, with_best_instructions};
use crate::backend::lock;
use crate::error::Result;

/// The queries that share one packing of X.
const BAND: usize = 64;

/// For one thread.
pub fn search_seconds<T: Real>(
    ranking: Ranking,
    [rows, queries]: [usize; 2],
    columns: usize,
    executor: &Executor,
) -> f64 {
    let pair = (columns as f64 * ranking.rule.effort() + 5.0) * seconds_a_term::<T>(executor);
    let entries = ranking.count as f64 * (1.0 + (rows.max(1) as f64 / ranking.count.max(1) as f64).ln());
    let reading = (rows * columns * size_of::<T>()) as f64 * 0.1e-9;
    queries as f64 * (rows as f64 * pair + entries * 80e-9) + reading
}

#[derive(Default)]
struct Scanner<T> {
    tiler: Tiler<T>,
    totals: Aligned<T>,
}

impl<T: Real> Scanner<T> {
    fn scan(
        &mut self,
        [(x, rows), (y, queries)]: [(Matrix<T>, Range<usize>); 2],
        ranking: Ranking,
        instructions: Instructions,
        stop: Stop,
    ) -> Result<Vec<Shortlist<T>>> {
        let mut lists: Vec<_> = queries.clone().map(|_| Shortlist::new(ranking)).collect();
        for rows in ranges(rows, Tiler::<T>::height(x.columns).min(512)) {
            stop()?;
            let (first, height) = (rows.start, rows.len());
            let mut parts: Vec<_> = self.totals.take(height * lists.len())?.chunks_mut(height).collect();
            let sides = [(x, rows), (y, queries.clone())];
            self.tiler.fill(instructions, sides, ranking.rule.unfinished(), &mut parts, stop)?;
            with_best_instructions(
                #[inline(always)]
                || {
                    for (list, totals) in lists.iter_mut().zip(&parts) {
                        list.offer_all(totals, |at| (first + at) as u32);
                    }
                },
            );
        }
        Ok(lists)
    }
}

pub fn search<T: Real>(
    x: Matrix<T>,
    y: Matrix<T>,
    ranking: Ranking,
    found: Found<T>,
    executor: &Executor,
) -> Result<()> {
    let seconds = search_seconds::<T>(ranking, [x.rows, y.rows], x.columns, executor);
    let (threads, count) = (executor.threads_for(seconds), ranking.count);
    check_free_memory("The lists of neighbours", 24 * (count * y.rows.min(threads * BAND)) as u128)?;
    let instructions = executor.instructions;
    let write = |lists: Vec<Shortlist<T>>, found: Found<T>| {
        lists.into_iter().zip(found.chunks(count)).for_each(|(mut list, found)| list.drain_into(found));
    };

    // A few queries cannot occupy the threads, so each takes a part of X instead.
    if y.rows < 16 * threads && count * threads * 64 <= x.rows && count * y.rows <= 1 << 16 {
        let merged = Mutex::new((0..y.rows).map(|_| Shortlist::new(ranking)).collect::<Vec<_>>());
        let parts = ranges(0..x.rows, x.rows.div_ceil(threads));
        executor.each_with(seconds, parts, |scanner: &mut Scanner<T>, rows, stop| {
            let lists = scanner.scan([(x, rows), (y, 0..y.rows)], ranking, instructions, stop)?;
            let mut merged = lock(&merged);
            merged.iter_mut().zip(lists).for_each(|(merged, list)| merged.absorb(list));
            Ok(())
        })?;
        write(merged.into_inner().unwrap_or_else(PoisonError::into_inner), found);
        return Ok(());
    }
    let band = y.rows.div_ceil(threads * y.rows.div_ceil(threads * BAND));
    let bands = ranges(0..y.rows, band).zip(found.chunks(band * count));
    executor.each_with(seconds, bands, |scanner: &mut Scanner<T>, (queries, found), stop| {
        write(scanner.scan([(x, 0..x.rows), (y, queries)], ranking, instructions, stop)?, found);
        Ok(())
    })
}
