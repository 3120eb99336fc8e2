//! The best few rows for one query: by distance, with NaN last, and then by row.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use super::rule::Rule;
use crate::array::Real;

/// What is wanted of a search, in the kernels' terms.
#[derive(Clone, Copy)]
pub struct Ranking {
    pub rule: Rule,
    /// At least 1, and at most the rows of X.
    pub count: usize,
    pub farthest: bool,
}

/// The results of some queries, one after another.
pub struct Found<'a, T> {
    pub rows: &'a mut [u32],
    pub distances: &'a mut [T],
}

impl<'a, T> Found<'a, T> {
    pub fn chunks(self, length: usize) -> impl ExactSizeIterator<Item = Found<'a, T>> {
        let pairs = self.rows.chunks_mut(length).zip(self.distances.chunks_mut(length));
        pairs.map(|(rows, distances)| Found { rows, distances })
    }
}

#[derive(Clone, Copy)]
struct Entry<T> {
    key: u64,
    row: u32,
    total: T,
}

impl<T> Ord for Entry<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        (u128::from(self.key) << 32 | u128::from(self.row)).cmp(&(u128::from(other.key) << 32 | u128::from(other.row)))
    }
}

impl<T> PartialOrd for Entry<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Entry<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<T> Eq for Entry<T> {}

pub struct Shortlist<T> {
    ranking: Ranking,
    heap: BinaryHeap<Entry<T>>,
    sign: T,
    /// No total enters that exceeds this once it has the sign.
    limit: T,
}

impl<T: Real> Shortlist<T> {
    pub fn new(ranking: Ranking) -> Self {
        let sign = if ranking.farthest { -T::ONE } else { T::ONE };
        Self { ranking, heap: BinaryHeap::with_capacity(ranking.count), sign, limit: T::INFINITY }
    }

    /// Never for NaN.
    #[inline(always)]
    pub fn excludes(&self, total: T) -> bool {
        self.sign * total > self.limit
    }

    /// Offers the totals of the rows that `row_of` names. Most fail together in one vector test.
    #[inline(always)]
    pub fn offer_all(&mut self, totals: &[T], row_of: impl Fn(usize) -> u32) {
        let (runs, rest) = totals.as_chunks::<32>();
        for (index, run) in runs.iter().enumerate() {
            if !run.iter().fold(true, |all, &total| all & self.excludes(total)) {
                self.offer_run(run, 32 * index, &row_of);
            }
        }
        self.offer_run(rest, 32 * runs.len(), &row_of);
    }

    /// Going by the bits of a mask avoids a branch that no processor could predict.
    #[inline(always)]
    fn offer_run(&mut self, totals: &[T], first: usize, row_of: &impl Fn(usize) -> u32) {
        let mut passing = 0u32;
        for (at, &total) in totals.iter().enumerate() {
            passing |= u32::from(!self.excludes(total)) << at;
        }
        while passing != 0 {
            let at = passing.trailing_zeros() as usize;
            if !self.excludes(totals[at]) {
                self.offer(totals[at], row_of(first + at));
            }
            passing &= passing - 1;
        }
    }

    fn offer(&mut self, total: T, row: u32) {
        let Ranking { rule, count, farthest } = self.ranking;
        let key = match rule.finished(total).wide() {
            distance if distance.is_nan() => u64::MAX,
            distance if farthest => f64::INFINITY.to_bits() - distance.to_bits(),
            distance => distance.to_bits(),
        };
        let entry = Entry { key, row, total };
        if self.heap.len() < count {
            self.heap.push(entry);
        } else if let Some(mut last) = self.heap.peek_mut().filter(|last| entry < **last) {
            *last = entry;
        }
        if let Some(last) = self.heap.peek().filter(|last| self.heap.len() == count && !last.total.is_nan()) {
            self.limit = self.sign * last.total * (T::ONE + self.sign * rule.slack()) + T::LEAST_NORMAL;
        }
    }

    pub fn absorb(&mut self, other: Self) {
        other.heap.into_iter().for_each(|entry| self.offer(entry.total, entry.row));
    }

    /// Writes the list in order, and starts it afresh.
    pub fn drain_into(&mut self, found: Found<T>) {
        let mut entries = std::mem::take(&mut self.heap).into_vec();
        entries.sort_unstable();
        assert_eq!(entries.len(), found.rows.len());
        for ((row, distance), entry) in found.rows.iter_mut().zip(found.distances).zip(entries.drain(..)) {
            (*row, *distance) = (entry.row, self.ranking.rule.finished(entry.total));
        }
        (self.heap, self.limit) = (entries.into(), T::INFINITY);
    }
}
