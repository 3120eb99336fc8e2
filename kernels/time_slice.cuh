// The clock of one launch. Work that has not begun, or not ended, when its time is up is left to the next launch.
#pragma once
#include "clock.cuh"
#include "philox.cuh"

namespace swarmfit {

// Mirrors backend::gpu::arguments::TimeSlice. Both are 0 when a launch begins.
struct TimeSlice {
  u64 start, is_unfinished;

  // A timer that is set back ends the time slice too.
  __device__ bool has_lasted(u64 length) const {
    const u64 since = *(const volatile u64*)&start;
    return nanoseconds() - since > length;
  }

  // The first to ask starts the clock, so every launch gets something done.
  __device__ bool is_too_late_to_begin(u64 length) {
    const bool has_started = *(volatile u64*)&start || atomicCAS(&start, 0ull, nanoseconds());
    return has_started && has_lasted(length);
  }
};

}  // namespace swarmfit
