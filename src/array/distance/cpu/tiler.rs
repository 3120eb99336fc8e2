//! The distances of one tile. Its points are packed so that the inner loop reads memory in order, with points of X
//! in the lanes and the sums in registers.

use std::marker::PhantomData;
use std::ops::Range;

use pulp::{Simd, WithSimd};

use super::packing::{Part, pack};
use super::shallow::{PACKED_BYTES, Shallow, is_shallow};
use super::terms::{self, Sum, Terms};
use crate::array::distance::rule::{Finish, Rule, Term};
use crate::array::{Aligned, Real, Vector, ranges, vectorize};
use crate::backend::cpu::Stop;
use crate::backend::cpu::lanes::Instructions;
use crate::error::Result;

/// The points of Y that share each load of X.
const GROUP: usize = 4;
/// The columns that are packed at a time.
const DEPTH: usize = 512;
/// The most points of X in a panel.
const WIDEST: usize = 64;
/// A tile's packed points take at most this much, so that they stay in the second cache.
const TILE_BYTES: usize = 128 << 10;

/// Loops that are written out. One index that is not a constant would move all the sums from registers to memory.
macro_rules! for_each_member {
    ($member:ident, $body:block) => {
        for_each_member!($member, $body, 0 1 2 3)
    };
    ($member:ident, $body:block, $($value:literal)*) => {{
        $({
            let $member: usize = $value;
            $body
        })*
    }};
}

macro_rules! for_each_sum {
    ($member:ident, $at:ident, $body:block) => {
        for_each_member!($member, {
            for_each_member!($at, {
                if $at < VECTORS {
                    $body
                }
            })
        })
    };
}

/// One thread's scratch.
#[derive(Default)]
pub struct Tiler<T> {
    x: Aligned<T>,
    y: Aligned<T>,
    /// The sums between two runs of columns.
    carried: Aligned<T>,
    /// The result is too large for the caches.
    pub streams: bool,
}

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
        (TILE_BYTES / (columns.clamp(1, DEPTH) * size_of::<T>())).clamp(WIDEST, 2048) / WIDEST * WIDEST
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
        if is_shallow(rule, x.0.columns) {
            let (streams, packed) =
                (self.streams, self.x.take((x.1.len() * x.0.columns).min(PACKED_BYTES / size_of::<T>()))?);
            if rule.term == Term::Square {
                vectorize(
                    instructions,
                    Shallow::<T, terms::Square> { x, y, rule, out, packed, streams, terms: PhantomData },
                );
            } else {
                vectorize(
                    instructions,
                    Shallow::<T, terms::Absolute> { x, y, rule, out, packed, streams, terms: PhantomData },
                );
            }
            return Ok(());
        }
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

impl<T: Real, K: Terms> WithSimd for Work<'_, '_, T, K> {
    type Output = Result<()>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Result<()> {
        // A `match` on a pair would have the compiler build all three.
        if const { S::REGISTER_COUNT >= 32 && K::IS_SHORT } {
            self.run::<S, 4>(simd)
        } else if const { S::REGISTER_COUNT >= 32 || K::IS_SHORT } {
            self.run::<S, 2>(simd)
        } else {
            self.run::<S, 1>(simd)
        }
    }
}

impl<T: Real, K: Terms> Work<'_, '_, T, K> {
    /// A panel has `VECTORS` vectors of points.
    #[allow(unconditional_panic, reason = "`for_each_sum` tests the index first")]
    #[inline(always)]
    fn run<S: Simd, const VECTORS: usize>(self, simd: S) -> Result<()> {
        let Self { scratch, x, y, rule, out, stop, .. } = self;
        let (lanes, height, columns) = (Vector::<S, T>::LANES, x.1.len(), x.0.columns);
        let (width, zero) = (VECTORS * lanes, Vector::splat(simd, T::ZERO));
        let (panels, groups) = (height.div_ceil(width), out.len().div_ceil(GROUP));
        let carried = scratch.carried.take(if columns > DEPTH { 2 * panels * width * groups * GROUP } else { 0 })?;
        let (divisor, mut aside) = (zero.all(T::of(rule.parameter)), [[T::ZERO; WIDEST]; GROUP]);

        for run in ranges(0..columns, DEPTH) {
            let packed_x = scratch.x.take(panels * width * run.len())?;
            let packed_y = scratch.y.take(groups * GROUP * run.len())?;
            pack(&x, run.clone(), width, packed_x);
            pack(&y, run.clone(), GROUP, packed_y);
            let mut carried = carried.chunks_exact_mut(2 * GROUP * width);
            for (group, parts) in packed_y.chunks_exact(GROUP * run.len()).zip(out.chunks_mut(GROUP)) {
                // The panels that lie wholly within every part.
                let shortest = parts.iter().map(|part| part.len()).min().filter(|_| parts.len() == GROUP);
                let whole = (height - shortest.unwrap_or(0)).div_ceil(width)..height / width;
                for (index, panel) in packed_x.chunks_exact(width * run.len()).enumerate() {
                    let (mut sums, kept) = ([[[zero; 2]; VECTORS]; GROUP], carried.next().unwrap_or_default());
                    let slot = |member: usize, at: usize, word: usize| ((word * GROUP + member) * VECTORS + at) * lanes;
                    if run.start > 0 {
                        for_each_sum!(member, at, {
                            sums[member][at][0] = Vector::load(simd, &kept[slot(member, at, 0)..]);
                            if K::HAS_SECOND_SUM {
                                sums[member][at][1] = Vector::load(simd, &kept[slot(member, at, 1)..]);
                            }
                        });
                    }
                    add_columns::<S, T, K, VECTORS>(simd, panel, group, &rule, &mut sums);
                    if run.end < columns {
                        for_each_sum!(member, at, {
                            sums[member][at][0].store(&mut kept[slot(member, at, 0)..]);
                            if K::HAS_SECOND_SUM {
                                sums[member][at][1].store(&mut kept[slot(member, at, 1)..]);
                            }
                        });
                        continue;
                    }

                    let (mut distances, first) = ([[zero; VECTORS]; GROUP], index * width);
                    for_each_sum!(member, at, { distances[member][at] = K::total(sums[member][at]) });
                    if rule.finish == Finish::Root {
                        for_each_sum!(member, at, { distances[member][at] = distances[member][at].sqrt() });
                    } else if rule.finish == Finish::Over {
                        for_each_sum!(member, at, { distances[member][at] = distances[member][at] / divisor });
                    }
                    if whole.contains(&index) {
                        for_each_member!(member, {
                            let first = first + parts[member].len() - height;
                            Vector::store_all(distances[member], &mut parts[member][first..]);
                        });
                    } else {
                        for_each_member!(member, { Vector::store_all(distances[member], &mut aside[member]) });
                        write_edge(&aside, parts, first..height.min(first + width), height);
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

/// Writes what is wanted of these rows of a tile, where each part holds the last of its `height` rows.
fn write_edge<T: Real>(distances: &[[T; WIDEST]; GROUP], parts: &mut [&mut [T]], rows: Range<usize>, height: usize) {
    for (distances, part) in distances.iter().zip(parts) {
        let missing = height - part.len();
        let start = rows.start.max(missing);
        if start < rows.end {
            part[start - missing..rows.end - missing].copy_from_slice(&distances[start - rows.start..rows.len()]);
        }
    }
}
