//! The terms of the rules, on vectors. kernels/distance/rule.cuh is their twin.

use pulp::Simd;

use crate::array::distance::rule::Rule;
use crate::array::{Real, Vector};

/// The sum of the terms, and a second one that only Jaccard's needs.
pub type Sum<S, T> = [Vector<S, T>; 2];

pub trait Terms {
    /// The columns that make one term.
    const WORDS: usize = 1;
    /// Few enough instructions to unroll.
    const IS_SHORT: bool = false;
    const HAS_SECOND_SUM: bool = false;

    /// `x` and `y` hold a term's first and last column.
    fn add<S: Simd, T: Real>(sum: &mut Sum<S, T>, x: [Vector<S, T>; 2], y: [Vector<S, T>; 2], rule: &Rule);

    #[inline(always)]
    fn total<S: Simd, T: Real>(sum: Sum<S, T>) -> Vector<S, T> {
        sum[0]
    }
}

macro_rules! terms {
    ($($name:ident |$sum:ident, $x:ident, $y:ident, $rule:pat_param| $body:block $({ $($item:item)* })?)*) => {$(
        pub struct $name;

        impl Terms for $name {
            $($($item)*)?

            #[inline(always)]
            fn add<S: Simd, T: Real>(
                $sum: &mut Sum<S, T>,
                $x: [Vector<S, T>; 2],
                $y: [Vector<S, T>; 2],
                $rule: &Rule,
            ) $body
        }
    )*};
}

terms! {
    Square |sum, x, y, _| {
        let gap = x[0] - y[0];
        sum[0] = gap.mul_add(gap, sum[0]);
    } { const IS_SHORT: bool = true; }

    SplitSquare |sum, x, y, _| {
        let gap = (x[0] - y[0]) + (x[1] - y[1]);
        sum[0] = gap.mul_add(gap, sum[0]);
    } { const WORDS: usize = 2; }

    Absolute |sum, x, y, _| {
        sum[0] = sum[0] + (x[0] - y[0]).abs();
    } { const IS_SHORT: bool = true; }

    Largest |sum, x, y, _| {
        let gap = (x[0] - y[0]).abs();
        sum[0] = gap.if_equal(gap, sum[0].if_less(gap, gap, sum[0]), gap);
    }

    Power |sum, x, y, rule| {
        let mut base = (x[0] - y[0]).abs();
        if !rule.has_whole_power() {
            sum[0] = sum[0] + base.map(|base| base.powf(T::of(rule.parameter)));
            return;
        }
        let (mut result, mut left) = (base.all(T::ONE), rule.parameter as u32);
        while left > 0 {
            if left & 1 == 1 {
                result = result * base;
            }
            (left, base) = (left >> 1, base * base);
        }
        sum[0] = sum[0] + result;
    }

    Unequal |sum, x, y, _| {
        let gap = x[0] - y[0];
        sum[0] = sum[0] + x[0].if_equal(y[0], gap.all(T::ZERO), gap.if_equal(gap, gap.all(T::ONE), gap));
    }

    UnequalOfNonzero |sum, x, y, rule| {
        Unequal::add(sum, x, y, rule);
        let [zero, one] = [x[0].all(T::ZERO), x[0].all(T::ONE)];
        sum[1] = sum[1] + x[0].if_equal(zero, y[0].if_equal(zero, zero, one), one);
    } {
        const HAS_SECOND_SUM: bool = true;

        #[inline(always)]
        fn total<S: Simd, T: Real>(sum: Sum<S, T>) -> Vector<S, T> {
            sum[0] / sum[1].max(sum[1].all(T::ONE))
        }
    }
}
