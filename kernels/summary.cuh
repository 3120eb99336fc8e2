// The mean and the spread of some repetitions' values. backend::summary merges them alike on the CPU.
#pragma once
#include "philox.cuh"

namespace swarmfit {

// Repetitions are summarised in groups of this many, whatever runs them.
constexpr u32 GROUP = 32;

struct alignas(16) Summary {
  double mean;
  double spread;  // the sum of squared distances from the mean

  // Takes in `part`, of `count` repetitions, after `before` others (Chan, Golub and LeVeque).
  __device__ void absorb(double before, Summary part, double count) {
    double distance = part.mean - mean, share = count / (before + count);
    mean += distance * share;
    spread += part.spread + distance * (distance * (before * share));
  }
};

// Of the first `count` values of a group, in a fixed tree. Sums about the first value leave nothing large to
// cancel, and double precision keeps the squares of any float in range.
template <bool IS_ALIGNED = true, class Real>
__device__ __forceinline__ Summary summarize(const Real* values, u32 count) {
  struct alignas(16) Four {
    Real of[4];
  };
  double pivot = values[0], sums[4] = {}, squares[4] = {};
#pragma unroll
  for (u32 first = 0; first < GROUP; first += 4) {
    if (first >= count) break;
    Four four;
    if constexpr (IS_ALIGNED) memcpy(&four, __builtin_assume_aligned(values + first, 16), sizeof four);
    else for (u32 i = 0; i < 4; i++) four.of[i] = values[first + i < count ? first + i : 0];
#pragma unroll
    for (u32 i = 0; i < 4; i++) {
      double distance = first + i < count ? four.of[i] - pivot : 0;
      sums[i] += distance;
      squares[i] = fma(distance, distance, squares[i]);
    }
  }
  double sum = (sums[0] + sums[1]) + (sums[2] + sums[3]), shift = sum / count;
  double spread = (squares[0] + squares[1]) + (squares[2] + squares[3]) - sum * shift;
  return Summary{pivot + shift, spread < 0 ? 0 : spread};
}

}  // namespace swarmfit
