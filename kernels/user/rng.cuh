// A repetition's random numbers.
#pragma once
#include "user/counts.cuh"
#include "user/job.cuh"

namespace swarmfit {

// Looks at the work limit and for an interrupt as blocks are drawn.
struct DrawMeter {
  Watch watch;

  __device__ __forceinline__ void before_block(u64 block) const {
    if (~(u32)block % CHECK_INTERVAL == 0) watch.check(4 * block);
  }
};

class Rng {
 public:
  __device__ Rng(Watch watch, u64 seed, u64 repetition) : watch_(watch), stream_(seed, repetition, DrawMeter{watch}) {}
  Rng(const Rng&) = delete;  // pass it by reference: a copy would repeat the same numbers

  // Counted from 0, FirstRepetition included.
  __device__ u64 repetition() const { return stream_.subsequence(); }

  // Strictly between 0 and 1.
  __device__ __forceinline__ real uniform() {
    if constexpr (SINGLE) return uniform_of(word_below_one());
    else return fmin(stream_.uniform_53(), 1 - 0x1p-53);
  }

  __device__ __forceinline__ real normal() {
    if constexpr (SINGLE) return stream_.normal();
    else return stream_.normal_widened();
  }

  // Above 0, with a mean of 1.
  __device__ __forceinline__ real exponential() {
    if constexpr (SINGLE) return exponential_of(word_below_one());
    else return -log(uniform());
  }

  __device__ __forceinline__ real uniform(real low, real high) { return low + (high - low) * uniform(); }
  __device__ __forceinline__ real normal(real mean, real deviation) { return mean + deviation * normal(); }

  // The wait for an event of this rate. It is infinite for a rate of 0.
  __device__ __forceinline__ real exponential(real rate) {
    if (!(rate >= 0)) watch_.stop(BAD_DRAW);
    return exponential() / fabs(rate);  // a rate of -0 too
  }

  __device__ __forceinline__ int poisson(double mean) {
    if (!(mean >= 0 && mean <= MAX_COUNT)) watch_.stop(BAD_DRAW);
    return poisson_of([&] { return stream_.uniform_53(); }, mean);
  }

  __device__ __forceinline__ int binomial(double trials, double chance) {
    if (!(trials >= 0 && trials <= MAX_COUNT && trials == floor(trials) && chance >= 0 && chance <= 1)) {
      watch_.stop(BAD_DRAW);
    }
    int rarer = binomial_of([&] { return stream_.uniform_53(); }, trials, fmin(chance, 1 - chance));
    return chance > 0.5 ? (int)trials - rarer : rarer;
  }

  // For swarmfit's own headers.
  __device__ Philox<DrawMeter>& stream() { return stream_; }

 private:
  static constexpr bool SINGLE = sizeof(real) == 4;
  static constexpr double MAX_COUNT = 1e9;

  // The highest words would round to a uniform of 1.
  __device__ __forceinline__ u32 word_below_one() { return min(stream_.bits(), 0xFFFFFF00u); }

  Watch watch_;
  Philox<DrawMeter> stream_;
};

}  // namespace swarmfit
