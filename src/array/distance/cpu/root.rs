//! Square roots of doubles from products. In few columns the divider sets the pace, and these run beside it.

use pulp::Simd;

use crate::array::{Real, Vector};

/// The same bits as `Vector::sqrt`.
#[inline(always)]
pub fn root_by_products<S: Simd, T: Real>(squares: Vector<S, T>) -> Vector<S, T> {
    #[cfg(target_arch = "x86_64")]
    if const { size_of::<T>() == 8 && Vector::<S, T>::LANES == 8 } {
        // SAFETY: only AVX-512 has such vectors.
        return squares.with_bits(unsafe { roots_with_avx512(squares.bits()) });
    }
    squares.sqrt()
}

/// An estimate of 14 bits is refined to 40. What that lacks is then known to 26 bits, and if both ends of a wider range
/// round alike, so does the true root. The divider takes the rest: near ties, zeros and extremes.
///
/// # Safety
/// The processor must have AVX-512.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f")]
#[inline]
pub fn roots_with_avx512(square: std::arch::x86_64::__m512d) -> std::arch::x86_64::__m512d {
    use std::arch::x86_64::*;
    const DOUBT: f64 = 1.0 / (1 << 25) as f64;
    /// Below it the remainder could underflow.
    const LEAST: f64 = 1e-270;
    let all = |value| _mm512_set1_pd(value);

    let inverse = _mm512_rsqrt14_pd(square);
    let (rough, half_inverse) = (_mm512_mul_pd(square, inverse), _mm512_mul_pd(all(0.5), inverse));
    let error = _mm512_fnmadd_pd(rough, half_inverse, all(0.5));
    let root = _mm512_fmadd_pd(_mm512_mul_pd(rough, error), _mm512_fmadd_pd(all(1.5), error, all(1.0)), rough);
    let lack = _mm512_mul_pd(_mm512_fnmadd_pd(root, root, square), _mm512_fmadd_pd(half_inverse, error, half_inverse));
    let (near, far) = (_mm512_fmadd_pd(lack, all(1.0 - DOUBT), root), _mm512_fmadd_pd(lack, all(1.0 + DOUBT), root));
    let are_sure =
        _mm512_mask_cmp_pd_mask::<_CMP_EQ_OQ>(_mm512_cmp_pd_mask::<_CMP_GT_OQ>(square, all(LEAST)), near, far);
    if are_sure == u8::MAX {
        return near;
    }
    // Without this the compiler would take both roots and choose.
    _mm512_sqrt_pd(std::hint::black_box(square))
}
