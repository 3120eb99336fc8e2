//! Square roots of doubles from products. In few columns the divider sets the pace, and these run beside it.

use pulp::Simd;

use super::Vector;
use crate::distance::Real;

/// The same bits as `Vector::sqrt`.
#[inline(always)]
pub fn root_by_products<S: Simd, T: Real>(squares: Vector<S, T>) -> Vector<S, T> {
    #[cfg(target_arch = "x86_64")]
    if const { size_of::<T>() == 8 && Vector::<S, T>::LANES == 8 } {
        // SAFETY: only AVX-512 has such vectors.
        return squares.with_bits(unsafe { with_avx512(squares.bits()) });
    }
    squares.sqrt()
}

/// An estimate of 14 bits is refined to 40. What that lacks is then known to 26 bits, and if both ends of a wider range
/// round alike, so does the true root. The divider takes the rest: near ties, zeros and extremes.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f")]
#[inline]
fn with_avx512(square: std::arch::x86_64::__m512d) -> std::arch::x86_64::__m512d {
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

#[cfg(test)]
mod tests {
    use pulp::WithSimd;

    use super::super::vectorize;
    use super::*;
    use crate::backend::cpu::lanes::Instructions;
    use crate::rng::Philox;

    struct Check(Vec<f64>);

    impl WithSimd for Check {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            // Each fills a vector, since one doubtful lane sends all to the divider.
            for square in self.0 {
                let mut roots = [0.0; 8];
                root_by_products(Vector::splat(simd, square)).store(&mut roots);
                assert!(roots[0] == square.sqrt() || (roots[0].is_nan() && square.is_nan()), "{square:e}");
            }
        }
    }

    /// An odd number below 2^`bits` whose square ends in these bits, by Hensel's lifting.
    fn root_of_last_bits(last: i128, bits: u32) -> i128 {
        (3..bits).fold(1, |root, bit| if (root * root - last) >> bit & 1 == 1 { root + (1 << (bit - 1)) } else { root })
    }

    #[test]
    fn roots_are_rounded_as_the_divider_rounds_them() {
        let mut random = Philox::new(1, 0, 0);
        let mut squares = vec![0.0, 5e-324, f64::MIN_POSITIVE, f64::MAX, f64::INFINITY, f64::NAN];
        squares.extend((0..1_000_000).map(|_| (2090.0 * random.uniform_double() - 1070.0).exp2()));
        squares.extend((1..100_000).map(f64::from));
        // The hardest: the square of a midpoint between two doubles, but for its last few bits.
        for (last, bits) in (-500..500).flat_map(|step| [(8 * step + 1, 54), (8 * step + 1, 55)]) {
            let half = 1 << (bits - 1);
            let root = root_of_last_bits(last, bits) % half;
            let midpoints = [root, half - root, half + root, 2 * half - root].into_iter().filter(|one| one >> 53 == 1);
            squares.extend(midpoints.map(|midpoint| (midpoint * midpoint - last) as f64));
        }
        vectorize(Instructions::Avx512, Check(squares));
    }
}
