//! Finds each point's nearest target.
//!
//! With u and v a point and a target about a common centre, |v|^2 - 2 u.v orders the targets in half the arithmetic
//! of direct differences. Its error, and theirs, add up to less than slop (|u|^2 + |v|^2). A point whose runner-up
//! lies within that is measured again directly, so the labels are those of direct differences.

use std::ops::Range;

use pulp::{Simd, WithSimd};

use crate::array::distance::cpu::{Tiler, pack};
use crate::array::distance::rule::{Rule, Term};
use crate::array::{Aligned, Matrix, Points, Real, Vector, ranges, vectorize};
use crate::backend::cpu::lanes::Instructions;
use crate::backend::cpu::{Stop, try_zeroed};
use crate::error::Result;

/// The targets that lie side by side, and the vectors of points that meet them.
const GROUP: usize = 8;
const VECTORS: usize = 2;
/// The most points in a panel.
const WIDEST: usize = 32;
/// The panels between the one at work and the one that is fetched.
const AHEAD: usize = 4;
/// The bound on the error is of first order in the slop, so beyond this all points are measured directly.
const MAX_SLOP: f64 = 0.1;

#[derive(Clone, Copy)]
pub struct Move {
    pub row: u32,
    pub from: u32,
    pub to: u32,
}

/// The targets of one iteration, as the screen wants them.
pub struct Table<T: Real> {
    rule: Rule,
    targets: Points<'static, T>,
    centre: Vec<T>,
    /// [group][column][GROUP]: -2 v for squares, and otherwise the targets themselves.
    packed: Vec<T>,
    /// Where each target's score starts. It is infinite for padding and for a dropped cluster.
    bases: Vec<T>,
    slop: T,
}

impl<T: Real> Table<T> {
    pub fn new(targets: &[T], columns: usize, rule: Rule) -> Result<Self> {
        let live = || targets.chunks(columns).enumerate().filter(|(_, target)| !target[0].is_nan());
        let (is_square, padded) = (rule.term == Term::Square, (targets.len() / columns).next_multiple_of(GROUP));
        let (mut centre, share) = (vec![T::ZERO; columns], T::of(1.0 / live().count() as f64));
        for (_, target) in live().filter(|_| is_square) {
            centre.iter_mut().zip(target).for_each(|(mean, &value)| *mean = *mean + share * value);
        }
        let slop = if is_square { T::of(2.0 * (columns + 8) as f64) * T::EPSILON } else { T::ZERO };
        let (mut packed, mut bases) = (try_zeroed("The clustering", padded * columns)?, vec![T::INFINITY; padded]);
        for (cluster, target) in live() {
            let slots = packed[cluster / GROUP * GROUP * columns + cluster % GROUP..].iter_mut().step_by(GROUP);
            let mut square = 0.0;
            for ((&value, &centre), slot) in target.iter().zip(&centre).zip(slots) {
                *slot = if is_square { T::of(-2.0) * (value - centre) } else { value };
                square += (value - centre).wide().powi(2);
            }
            bases[cluster] = if is_square { T::of(square * (1.0 - slop.wide())) } else { T::ZERO };
        }
        Ok(Self { rule, targets: Points::from_rows(targets, columns)?, centre, packed, bases, slop })
    }

    /// Whether the two least scores decide the label, for a point with this |u|^2.
    #[inline(always)]
    fn is_certain(&self, [best, second]: [T; 2], cluster: usize, square: T) -> bool {
        // The base falls short of |v|^2 by its slop, and the last term covers underflow.
        let margin = T::of(2.5) * self.slop * (square + self.bases[cluster]) + self.slop / T::EPSILON * T::LEAST_NORMAL;
        second - best > margin && self.slop < T::of(MAX_SLOP)
    }
}

/// One thread's scratch.
#[derive(Default)]
pub struct Assigner<T> {
    panels: Aligned<T>,
    tiler: Tiler<T>,
    totals: Aligned<T>,
    doubtful: Vec<u32>,
}

struct Screen<'a, T: Real> {
    x: (Matrix<'a, T>, Range<usize>),
    table: &'a Table<T>,
    /// A buffer for the panel at work, and for a short last one before it is centred.
    panels: &'a mut [T],
    labels: &'a mut [u32],
    moves: &'a mut Vec<Move>,
    doubtful: &'a mut Vec<u32>,
    stop: Stop<'a>,
}

#[inline(always)]
fn relabel(label: &mut u32, row: u32, to: u32, moves: &mut Vec<Move>) {
    if *label != to {
        moves.push(Move { row, from: std::mem::replace(label, to), to });
    }
}

/// Asks for rows that come next. Their runs in each column are too short for the processor to foresee.
#[inline(always)]
fn prefetch<T: Real>(x: Matrix<T>, first: usize, count: usize) {
    #[cfg(target_arch = "x86_64")]
    for row in (first..x.rows.min(first + count)).step_by(64 / size_of::<T>()) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        for column in 0..x.columns {
            // SAFETY: it is a hint, which every x86-64 processor has and which cannot fault.
            unsafe { _mm_prefetch::<_MM_HINT_T1>(x.values.as_ptr().wrapping_add(column * x.rows + row).cast()) };
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (x, first, count);
}

impl<T: Real> Assigner<T> {
    /// The points to pass at a time.
    pub fn height(columns: usize) -> usize {
        ((128 << 10) / (columns * size_of::<T>())).clamp(WIDEST, 1024) / WIDEST * WIDEST
    }

    /// `labels` are those of the rows.
    pub fn assign(
        &mut self,
        instructions: Instructions,
        (x, rows): (Matrix<T>, Range<usize>),
        table: &Table<T>,
        labels: &mut [u32],
        moves: &mut Vec<Move>,
        stop: Stop,
    ) -> Result<()> {
        let (first, targets) = (rows.start, table.targets.matrix());
        let panels = self.panels.take(2 * WIDEST * x.columns)?;
        self.doubtful.clear();
        vectorize(
            instructions,
            Screen { x: (x, rows), table, panels, labels, moves, doubtful: &mut self.doubtful, stop },
        )?;

        for rows in self.doubtful.chunks((65536 / targets.rows).max(4)) {
            let (points, totals) = (x.select(rows)?, self.totals.take(rows.len() * targets.rows)?);
            for band in ranges(0..targets.rows, Tiler::<T>::height(x.columns)) {
                let mut parts: Vec<_> = totals.chunks_mut(targets.rows).map(|all| &mut all[band.clone()]).collect();
                let sides = [(targets, band), (points.matrix(), 0..rows.len())];
                self.tiler.fill(instructions, sides, table.rule, &mut parts, stop)?;
            }
            for (&row, totals) in rows.iter().zip(totals.chunks(targets.rows)) {
                let (label, mut nearest) = (&mut labels[row as usize - first], (T::INFINITY, 0));
                for (cluster, &total) in (0..).zip(totals) {
                    if total < nearest.0 || (total == nearest.0 && cluster == *label) {
                        nearest = (total, cluster);
                    }
                }
                relabel(label, row, nearest.1, moves);
            }
            stop()?;
        }
        Ok(())
    }
}

impl<T: Real> WithSimd for Screen<'_, T> {
    type Output = Result<()>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Result<()> {
        let is_square = self.table.rule.term == Term::Square;
        if const { S::REGISTER_COUNT >= 32 } {
            if is_square { self.run::<S, GROUP, true>(simd) } else { self.run::<S, GROUP, false>(simd) }
        } else if is_square {
            self.run::<S, { GROUP / 2 }, true>(simd)
        } else {
            self.run::<S, { GROUP / 2 }, false>(simd)
        }
    }
}

impl<T: Real> Screen<'_, T> {
    /// The registers hold the scores of `AT_ONCE` targets.
    #[inline(always)]
    fn run<S: Simd, const AT_ONCE: usize, const IS_SQUARE: bool>(self, simd: S) -> Result<()> {
        let Self { x, table, panels, labels, moves, doubtful, stop } = self;
        let (lanes, columns, zero) = (Vector::<S, T>::LANES, x.0.columns, Vector::splat(simd, T::ZERO));
        let width = VECTORS * lanes;
        let (panel, last) = panels.split_at_mut(width * columns);
        for (labels, first) in labels.chunks_mut(width).zip((x.1.start..).step_by(width)) {
            prefetch(x.0, first + AHEAD * width, width);
            let (source, stride) = if labels.len() == width {
                (&x.0.values[first..], x.0.rows)
            } else {
                pack(&(x.0, first..x.1.end), 0..columns, width, last);
                (&*last, width)
            };
            let mut squares = [zero; VECTORS];
            for (column, (values, &centre)) in panel.chunks_exact_mut(width).zip(&table.centre).enumerate() {
                let source = &source[column * stride..][..width];
                for (at, square) in squares.iter_mut().enumerate() {
                    let centred = Vector::load(simd, &source[at * lanes..]) - zero.all(centre);
                    centred.store(&mut values[at * lanes..]);
                    if IS_SQUARE {
                        *square = centred.mul_add(centred, *square);
                    }
                }
            }

            let (mut best, mut nearest) = ([zero.all(T::INFINITY); VECTORS], [zero; VECTORS]);
            let (mut second, mut cluster) = (best, zero);
            for (group, bases) in table.packed.chunks_exact(GROUP * columns).zip(table.bases.chunks_exact(GROUP)) {
                for part in 0..GROUP / AT_ONCE {
                    let mut scores = [[zero; VECTORS]; AT_ONCE];
                    for (member, scores) in scores.iter_mut().enumerate() {
                        *scores = [zero.all(bases[part * AT_ONCE + member]); VECTORS];
                    }
                    for (values, targets) in panel.chunks_exact(width).zip(group.chunks_exact(GROUP)) {
                        for (member, scores) in scores.iter_mut().enumerate() {
                            let target = zero.all(targets[part * AT_ONCE + member]);
                            for (at, score) in scores.iter_mut().enumerate() {
                                let value = Vector::load(simd, &values[at * lanes..]);
                                *score = if IS_SQUARE {
                                    value.mul_add(target, *score)
                                } else {
                                    *score + (value - target).abs()
                                };
                            }
                        }
                    }
                    for scores in scores {
                        for (at, score) in scores.into_iter().enumerate() {
                            nearest[at] = score.if_less(best[at], cluster, nearest[at]);
                            second[at] = second[at].min(best[at].max(score));
                            best[at] = best[at].min(score);
                        }
                        cluster = cluster + zero.all(T::ONE);
                    }
                }
            }

            let mut found = [[T::ZERO; WIDEST]; 4];
            for (vectors, values) in [best, second, nearest, squares].into_iter().zip(&mut found) {
                Vector::store_all(vectors, values);
            }
            for (lane, label) in labels.iter_mut().enumerate() {
                let (row, nearest) = ((first + lane) as u32, found[2][lane].wide() as u32);
                if table.is_certain([found[0][lane], found[1][lane]], nearest as usize, found[3][lane]) {
                    relabel(label, row, nearest, moves);
                } else {
                    doubtful.push(row);
                }
            }
            if table.packed.len() > 1 << 16 {
                stop()?;
            }
        }
        Ok(())
    }
}
