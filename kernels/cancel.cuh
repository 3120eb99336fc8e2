// How running kernels learn of an interrupt.
#pragma once
#include "clock.cuh"
#include "philox.cuh"

namespace swarmfit {

// Mirrors backend::job::Cancel.
struct Cancel {
  const volatile char* flag;  // in host memory, which the host can write whatever the streams are doing
  volatile u64* last_look;    // on the GPU, and 0 at the start

  __device__ __forceinline__ bool is_set() const {
#ifdef __CUDA_ARCH__
    // Reads of host memory take a microsecond each and go one at a time. So one thread looks, every few
    // milliseconds, and tells the others.
    constexpr u64 NANOSECONDS_A_LOOK = 4000000, CANCELLED = ~0ull;
    const u64 last = *last_look, now = nanoseconds();
    if (last == CANCELLED) return true;
    if (last == 0) {
      *last_look = now;
    } else if (now - last + NANOSECONDS_A_LOOK > 2 * NANOSECONDS_A_LOOK) {  // either way, should the timer be set back
      if (atomicCAS((u64*)last_look, last, now) == last && *flag) *last_look = CANCELLED;
    }
    return false;
#else
    return *flag;
#endif
  }
};

}  // namespace swarmfit
