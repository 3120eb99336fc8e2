//! The distances of one tile. Its points are packed so that the inner loop reads memory in order, with points of X
//! in the lanes and the sums in registers.

use std::marker::PhantomData;
use std::ops::Range;

use pulp::{Simd, WithSimd};

use super::terms::{self, Sum, Terms};
use super::{Aligned, Vector, vectorize};
use crate::backend::cpu::Stop;
use crate::backend::cpu::lanes::Instructions;
use crate::distance::rule::{Finish, Rule, Term};
use crate::distance::{Matrix, Real, ranges};
use crate::error::Result;

/// The points of Y that share each load of X.
const GROUP: usize = 4;
/// The columns that are packed at a time.
const DEPTH: usize = 512;
/// The most points of X in a panel.
const WIDEST: usize = 64;

/// One thread's scratch.
#[derive(Default)]
pub struct Tiler<T> {
    x: Aligned<T>,
    y: Aligned<T>,
    /// The sums between two runs of columns.
    carried: Aligned<T>,
}

/// Some points of a matrix.
pub type Part<'a, T> = (Matrix<'a, T>, Range<usize>);

struct Work<'a, 'b, T, K> {
    scratch: &'a mut Tiler<T>,
    x: Part<'a, T>,
    y: Part<'a, T>,
    rule: Rule,
    out: &'a mut [&'b mut [T]],
    stop: Stop<'a>,
    terms: PhantomData<K>,
}

impl<T: Real> Tiler<T> {
    /// The points of X for a tile that stays in the second cache.
    pub fn height(columns: usize) -> usize {
        ((128 << 10) / (columns.clamp(1, DEPTH) * size_of::<T>())).clamp(WIDEST, 2048) / WIDEST * WIDEST
    }

    /// `out` has a part for each point of `y`, which gets the distances to the last points of `x`.
    pub fn fill(
        &mut self,
        instructions: Instructions,
        [x, y]: [Part<T>; 2],
        rule: Rule,
        out: &mut [&mut [T]],
        stop: Stop,
    ) -> Result<()> {
        assert!(out.len() == y.1.len() && out.iter().all(|part| part.len() <= x.1.len()));
        macro_rules! with_terms {
            ($($name:ident),*) => {
                match rule.term {$(
                    Term::$name => {
                        let terms = PhantomData::<terms::$name>;
                        vectorize(instructions, Work { scratch: self, x, y, rule, out: &mut *out, stop, terms })
                    }
                )*}
            };
        }
        with_terms!(Square, SplitSquare, Absolute, Largest, Power, Unequal, UnequalOfNonzero)?;
        if rule.finish == Finish::PowerRoot {
            out.iter_mut().flat_map(|part| part.iter_mut()).for_each(|total| *total = rule.finished(*total));
        }
        Ok(())
    }
}

/// Lays points out as [panel][column][point of the panel]. The last panel is padded with zeros.
#[inline(always)]
pub fn pack<T: Real>((matrix, rows): &Part<T>, columns: Range<usize>, width: usize, packed: &mut [T]) {
    let depth = columns.len();
    for (level, column) in columns.enumerate() {
        let mut runs = matrix.column(column)[rows.clone()].chunks_exact(width);
        let mut at = level * width;
        for run in &mut runs {
            packed[at..][..width].copy_from_slice(run);
            at += depth * width;
        }
        if !runs.remainder().is_empty() {
            let last = &mut packed[at..][..width];
            last.fill(T::ZERO);
            last[..runs.remainder().len()].copy_from_slice(runs.remainder());
        }
    }
}

impl<T: Real, K: Terms> WithSimd for Work<'_, '_, T, K> {
    type Output = Result<()>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Result<()> {
        match const { (S::REGISTER_COUNT >= 32, K::IS_SHORT) } {
            (true, true) => self.run::<S, 4>(simd),
            (true, false) | (false, true) => self.run::<S, 2>(simd),
            (false, false) => self.run::<S, 1>(simd),
        }
    }
}

impl<T: Real, K: Terms> Work<'_, '_, T, K> {
    /// A panel has `VECTORS` vectors of points.
    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) -> Result<()> {
        let Self { scratch, x, y, rule, out, stop, .. } = self;
        let (lanes, height, columns) = (Vector::<S, T>::LANES, x.1.len(), x.0.columns);
        let (width, zero) = (VECTORS * lanes, Vector::splat(simd, T::ZERO));
        let (panels, groups) = (height.div_ceil(width), out.len().div_ceil(GROUP));
        let carried = scratch.carried.take(if columns > DEPTH { 2 * panels * width * groups * GROUP } else { 0 })?;

        for run in ranges(0..columns, DEPTH) {
            let packed_x = scratch.x.take(panels * width * run.len())?;
            let packed_y = scratch.y.take(groups * GROUP * run.len())?;
            pack(&x, run.clone(), width, packed_x);
            pack(&y, run.clone(), GROUP, packed_y);
            let mut carried = carried.chunks_exact_mut(2 * GROUP * width);
            for (group, parts) in packed_y.chunks_exact(GROUP * run.len()).zip(out.chunks_mut(GROUP)) {
                for (index, panel) in packed_x.chunks_exact(width * run.len()).enumerate() {
                    let (mut sums, kept) = ([[[zero; 2]; VECTORS]; GROUP], carried.next().unwrap_or_default());
                    if run.start > 0 {
                        for at in 0..2 * GROUP * VECTORS {
                            sums[at / 2 / VECTORS][at / 2 % VECTORS][at % 2] = Vector::load(simd, &kept[at * lanes..]);
                        }
                    }
                    add_columns::<S, T, K, VECTORS>(simd, panel, group, &rule, &mut sums);
                    if run.end < columns {
                        for at in 0..2 * GROUP * VECTORS {
                            sums[at / 2 / VECTORS][at / 2 % VECTORS][at % 2].store(&mut kept[at * lanes..]);
                        }
                        continue;
                    }
                    for (member, sums) in sums.into_iter().enumerate() {
                        if let Some(part) = parts.get_mut(member) {
                            write::<S, T, K, VECTORS>(sums, &rule, part, index * width, height);
                        }
                    }
                }
            }
            if run.end < columns {
                stop()?;
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn add_columns<S: Simd, T: Real, K: Terms, const VECTORS: usize>(
    simd: S,
    panel: &[T],
    group: &[T],
    rule: &Rule,
    sums: &mut [[Sum<S, T>; VECTORS]; GROUP],
) {
    let (lanes, last) = (Vector::<S, T>::LANES, K::WORDS - 1);
    let width = VECTORS * lanes;
    for (xs, ys) in panel.chunks_exact(K::WORDS * width).zip(group.chunks_exact(K::WORDS * GROUP)) {
        for (member, sums) in sums.iter_mut().enumerate() {
            let y = [Vector::splat(simd, ys[member]), Vector::splat(simd, ys[last * GROUP + member])];
            for (at, sum) in sums.iter_mut().enumerate() {
                let x = [Vector::load(simd, &xs[at * lanes..]), Vector::load(simd, &xs[last * width + at * lanes..])];
                K::add(sum, x, y, rule);
            }
        }
    }
}

/// Writes a panel that starts at row `first` of a tile, where `part` holds the last of its `height` rows.
#[inline(always)]
fn write<S: Simd, T: Real, K: Terms, const VECTORS: usize>(
    sums: [Sum<S, T>; VECTORS],
    rule: &Rule,
    part: &mut [T],
    first: usize,
    height: usize,
) {
    let (lanes, missing) = (Vector::<S, T>::LANES, height - part.len());
    let end = first + VECTORS * lanes;
    let mut distances = [sums[0][0]; VECTORS];
    for (distance, sum) in distances.iter_mut().zip(sums) {
        let total = K::total(sum);
        *distance = match rule.finish {
            Finish::Root => total.sqrt(),
            Finish::Over => total / total.all(T::of(rule.parameter)),
            Finish::Same | Finish::PowerRoot => total,
        };
    }
    let rows = first.max(missing)..end.min(height);
    if rows.len() == VECTORS * lanes {
        Vector::store_all(distances, &mut part[first - missing..]);
    } else if !rows.is_empty() {
        let mut aside = [T::ZERO; WIDEST];
        Vector::store_all(distances, &mut aside);
        part[rows.start - missing..rows.end - missing].copy_from_slice(&aside[rows.start - first..rows.end - first]);
    }
}
