//! Stores that go past the caches. A plain store first reads its line from memory, which takes as long as the write.

use pulp::Simd;

use crate::array::{Real, Vector};

/// It is a plain store where the slots are not aligned, or the processor has no other.
///
/// # Safety
/// Nothing may touch the slots until this thread has called `fence`.
#[inline(always)]
pub unsafe fn stream<S: Simd, T: Real, const N: usize>(vectors: [Vector<S, T>; N], slots: &mut [T]) {
    #[cfg(target_arch = "x86_64")]
    if const { size_of::<Vector<S, T>>() >= 32 } && slots.as_ptr().addr().is_multiple_of(size_of::<Vector<S, T>>()) {
        use std::arch::x86_64::{_mm256_stream_ps, _mm512_stream_ps};
        for (at, vector) in vectors.iter().enumerate() {
            let slots = &mut slots[at * Vector::<S, T>::LANES..][..Vector::<S, T>::LANES];
            // SAFETY: only AVX-512 and AVX2 have these widths, the slots are aligned, and the caller's promise.
            unsafe {
                match size_of_val(slots) {
                    64 => _mm512_stream_ps(slots.as_mut_ptr().cast(), vector.bits()),
                    _ => _mm256_stream_ps(slots.as_mut_ptr().cast(), vector.bits()),
                }
            }
        }
        return;
    }
    Vector::store_all(vectors, slots);
}

pub fn fence() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_sfence()
    };
}
