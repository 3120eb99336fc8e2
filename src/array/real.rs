//! Single and double precision, as numbers and as vectors.

use std::fmt::Debug;
use std::ops::{Add, Div, Mul, Neg, Sub};

use bytemuck::{NoUninit, Pod};
use pulp::Simd;

macro_rules! declare {
    ($($name:ident -> $result:ident;)*) => {
        $(fn $name<S: Simd>(simd: S, a: Self::Lanes<S>, b: Self::Lanes<S>) -> Self::$result<S>;)*
    };
}

pub trait Real:
    Pod
    + Default
    + Debug
    + PartialOrd
    + Send
    + Sync
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// As MATLAB calls it.
    const CLASS: &str;
    const ZERO: Self;
    const ONE: Self;
    const NAN: Self;
    const INFINITY: Self;
    const EPSILON: Self;
    const LEAST_NORMAL: Self;
    const LARGEST: Self;

    /// Rounds.
    fn of(value: f64) -> Self;
    fn wide(self) -> f64;
    fn is_nan(self) -> bool;
    fn abs(self) -> Self;
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    fn powf(self, power: Self) -> Self;

    // The rest is for `Vector`.
    type Lanes<S: Simd>: Pod;
    type Mask<S: Simd>: NoUninit;

    declare! {
        add_lanes -> Lanes;
        sub_lanes -> Lanes;
        mul_lanes -> Lanes;
        div_lanes -> Lanes;
        min_lanes -> Lanes;
        max_lanes -> Lanes;
        less_lanes -> Mask;
        equal_lanes -> Mask;
    }
    fn splat<S: Simd>(simd: S, value: Self) -> Self::Lanes<S>;
    fn abs_lanes<S: Simd>(simd: S, a: Self::Lanes<S>) -> Self::Lanes<S>;
    fn sqrt_lanes<S: Simd>(simd: S, a: Self::Lanes<S>) -> Self::Lanes<S>;
    fn fma_lanes<S: Simd>(simd: S, a: Self::Lanes<S>, b: Self::Lanes<S>, c: Self::Lanes<S>) -> Self::Lanes<S>;
    fn select<S: Simd>(simd: S, mask: Self::Mask<S>, yes: Self::Lanes<S>, no: Self::Lanes<S>) -> Self::Lanes<S>;
}

macro_rules! forward {
    ($($name:ident($($argument:ident),*) -> $result:ident = $method:ident;)*) => {$(
        #[inline(always)]
        fn $name<S: Simd>(simd: S, $($argument: Self::Lanes<S>),*) -> Self::$result<S> {
            simd.$method($($argument),*)
        }
    )*};
}

macro_rules! real {
    ($type:ident $class:literal $lanes:ident $mask:ident: $add:ident $sub:ident $mul:ident $div:ident $min:ident
     $max:ident $less:ident $equal:ident $abs:ident $sqrt:ident $fma:ident $splat:ident $select:ident) => {
        impl Real for $type {
            const CLASS: &str = $class;
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const NAN: Self = $type::NAN;
            const INFINITY: Self = $type::INFINITY;
            const EPSILON: Self = $type::EPSILON;
            const LEAST_NORMAL: Self = $type::MIN_POSITIVE;
            const LARGEST: Self = $type::MAX;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as _
            }

            #[inline(always)]
            fn wide(self) -> f64 {
                self.into()
            }

            #[inline(always)]
            fn is_nan(self) -> bool {
                self.is_nan()
            }

            #[inline(always)]
            fn abs(self) -> Self {
                self.abs()
            }

            #[inline(always)]
            fn mul_add(self, factor: Self, addend: Self) -> Self {
                self.mul_add(factor, addend)
            }

            fn powf(self, power: Self) -> Self {
                self.powf(power)
            }

            type Lanes<S: Simd> = S::$lanes;
            type Mask<S: Simd> = S::$mask;

            forward! {
                add_lanes(a, b) -> Lanes = $add;
                sub_lanes(a, b) -> Lanes = $sub;
                mul_lanes(a, b) -> Lanes = $mul;
                div_lanes(a, b) -> Lanes = $div;
                min_lanes(a, b) -> Lanes = $min;
                max_lanes(a, b) -> Lanes = $max;
                less_lanes(a, b) -> Mask = $less;
                equal_lanes(a, b) -> Mask = $equal;
                abs_lanes(a) -> Lanes = $abs;
                sqrt_lanes(a) -> Lanes = $sqrt;
                fma_lanes(a, b, c) -> Lanes = $fma;
            }

            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: Self) -> S::$lanes {
                simd.$splat(value)
            }

            #[inline(always)]
            fn select<S: Simd>(simd: S, mask: S::$mask, yes: S::$lanes, no: S::$lanes) -> S::$lanes {
                simd.$select(mask, yes, no)
            }
        }
    };
}

real!(f32 "single" f32s m32s: add_f32s sub_f32s mul_f32s div_f32s min_f32s max_f32s less_than_f32s equal_f32s abs_f32s
      sqrt_f32s mul_add_f32s splat_f32s select_f32s);
real!(f64 "double" f64s m64s: add_f64s sub_f64s mul_f64s div_f64s min_f64s max_f64s less_than_f64s equal_f64s abs_f64s
      sqrt_f64s mul_add_f64s splat_f64s select_f64s);
