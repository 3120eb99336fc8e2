//! The distances of one tile in few columns, where roots and stores cost more than the terms.
//!
//! The result's columns that lie alike against the cache lines share one packing of X. So loads and stores are
//! aligned, and a large result can go past the caches. The loop is short, so that the processor overlaps its parts.

use std::marker::PhantomData;
use std::ops::Range;

use pulp::{Scalar, Simd, WithSimd};

use super::packing::{Part, pack};
use super::root::root_by_products;
use super::stream::{fence, stream};
use super::terms::Terms;
use crate::array::distance::rule::{Finish, Rule, Term};
use crate::array::{Matrix, Real, Vector, ranges};

const MOST_COLUMNS: usize = 12;
/// In a panel.
const VECTORS: usize = 4;
/// The packed points stay in the first cache.
pub const PACKED_BYTES: usize = 24 << 10;
/// Of a tile. The ends of each of its columns cost a trip to memory.
pub const HEIGHT: usize = 8192;

pub fn is_shallow(rule: Rule, columns: usize) -> bool {
    columns <= MOST_COLUMNS && matches!(rule.term, Term::Square | Term::Absolute)
}

pub struct Shallow<'a, 'b, T, K> {
    pub x: Part<'a, T>,
    pub y: Part<'a, T>,
    pub rule: Rule,
    pub out: &'a mut [&'b mut [T]],
    /// `PACKED_BYTES` or all of the tile's X, from a cache line on.
    pub packed: &'a mut [T],
    pub streams: bool,
    pub terms: PhantomData<K>,
}

/// A point of Y.
struct Query<T, K> {
    values: [T; MOST_COLUMNS],
    rule: Rule,
    terms: PhantomData<K>,
}

impl<T: Real, K: Terms> Query<T, K> {
    #[inline(always)]
    fn new(y: Matrix<T>, row: usize, rule: Rule) -> Self {
        let mut values = [T::ZERO; MOST_COLUMNS];
        for (column, value) in values[..y.columns].iter_mut().enumerate() {
            *value = y.values[column * y.rows + row];
        }
        Self { values, rule, terms: PhantomData }
    }

    /// To `N` vectors of points, whose columns lie `stride` apart.
    #[allow(clippy::needless_range_loop, reason = "an adapter that is not inlined moves the sums to memory")]
    #[inline(always)]
    fn distances<S: Simd, const N: usize>(
        &self,
        simd: S,
        (values, stride): (&[T], usize),
        columns: usize,
        finish: Finish,
    ) -> [Vector<S, T>; N] {
        let (lanes, zero) = (Vector::<S, T>::LANES, Vector::splat(simd, T::ZERO));
        let (mut sums, mut distances) = ([[zero; 2]; N], [zero; N]);
        for column in 0..columns {
            let (values, own) = (&values[column * stride..][..N * lanes], zero.all(self.values[column]));
            for at in 0..N {
                K::add(&mut sums[at], [Vector::load(simd, &values[at * lanes..]); 2], [own; 2], &self.rule);
            }
        }
        for at in 0..N {
            distances[at] = match finish {
                Finish::Root if at % 2 == 1 => root_by_products(sums[at][0]),
                Finish::Root => sums[at][0].sqrt(),
                Finish::Over => sums[at][0] / zero.all(T::of(self.rule.parameter)),
                Finish::Same | Finish::PowerRoot => sums[at][0],
            };
        }
        distances
    }

    /// Fills at least these places of `part`, which is for the rows from `first` on and holds a vector or more.
    #[inline(always)]
    fn fill_edge<S: Simd>(&self, simd: S, (x, first): (Matrix<T>, usize), places: Range<usize>, part: &mut [T]) {
        for place in places.step_by(Vector::<S, T>::LANES) {
            let place = place.min(part.len() - Vector::<S, T>::LANES);
            let values = (&x.values[first + place..], x.rows);
            Vector::store_all(self.distances::<S, 1>(simd, values, x.columns, self.rule.finish), &mut part[place..]);
        }
    }

    #[inline(always)]
    fn fill_panels<S: Simd>(
        &self,
        simd: S,
        (packed, slots): (&[T], &mut [T]),
        columns: usize,
        finish: Finish,
        streams: bool,
    ) {
        let width = VECTORS * Vector::<S, T>::LANES;
        for panel in 0..slots.len() / width {
            let values = (&packed[panel * width * columns..][..width * columns], width);
            let (found, slots) =
                (self.distances::<S, VECTORS>(simd, values, columns, finish), &mut slots[panel * width..][..width]);
            if streams {
                // SAFETY: panels are written last and once, and `with_simd` ends with the fence.
                unsafe { stream(found, slots) }
            } else {
                Vector::store_all(found, slots)
            }
        }
    }
}

impl<T: Real, K: Terms> WithSimd for Shallow<'_, '_, T, K> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { x: (x, rows), y: (y, points), rule, out, packed, streams, .. } = self;
        let (lanes, width) = (Vector::<S, T>::LANES, VECTORS * Vector::<S, T>::LANES);
        // The count of rows after a part's last aligned vector. Parts that agree in it agree in their panels' rows.
        let tail_of = |part: &[T]| part.as_ptr_range().end.addr() / size_of::<T>() % lanes;
        let mut tails = 0u32;
        for (point, part) in points.clone().zip(&mut *out) {
            let (query, length, tail) = (Query::<T, K>::new(y, point, rule), part.len(), tail_of(part));
            if length < lanes {
                query.fill_edge(Scalar::new(), (x, rows.end - length), 0..length, part);
                continue;
            }
            for edge in [0..(length - tail) % width, length - tail..length] {
                query.fill_edge(simd, (x, rows.end - length), edge, part);
            }
            tails |= 1 << tail;
        }

        let at_once = (packed.len() / (width * x.columns)).max(1) * width;
        for tail in (0..lanes).filter(|tail| tails >> tail & 1 == 1) {
            let panelled = rows.start + (rows.len() - tail) % width..rows.end - tail;
            for run in ranges(panelled, at_once) {
                pack(&(x, run.clone()), 0..x.columns, width, packed);
                for (point, part) in points.clone().zip(&mut *out).filter(|(_, part)| tail_of(part) == tail) {
                    // A part may lack the first rows.
                    let (query, first) = (Query::<T, K>::new(y, point, rule), rows.end - part.len());
                    let skipped = first.saturating_sub(run.start).next_multiple_of(width);
                    if skipped >= run.len() {
                        continue;
                    }
                    let work =
                        (&packed[skipped * x.columns..], &mut part[run.start + skipped - first..run.end - first]);
                    // Constants leave the loop without branches, and a point of a plane or of space in registers.
                    match (x.columns, rule.finish) {
                        (2, Finish::Root) => query.fill_panels(simd, work, 2, Finish::Root, streams),
                        (3, Finish::Root) => query.fill_panels(simd, work, 3, Finish::Root, streams),
                        (2, Finish::Same) => query.fill_panels(simd, work, 2, Finish::Same, streams),
                        (3, Finish::Same) => query.fill_panels(simd, work, 3, Finish::Same, streams),
                        (any, Finish::Root) => query.fill_panels(simd, work, any, Finish::Root, streams),
                        (any, Finish::Over) => query.fill_panels(simd, work, any, Finish::Over, streams),
                        (any, _) => query.fill_panels(simd, work, any, Finish::Same, streams),
                    }
                }
            }
        }
        if streams {
            fence();
        }
    }
}
