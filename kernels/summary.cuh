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

// From the sums of the values' distances from `pivot`, and of their squares.
__device__ __forceinline__ Summary summary_about(double pivot, double sum, double squares, u32 count) {
  double shift = sum / count, spread = squares - sum * shift;
  return Summary{pivot + shift, spread < 0 ? 0 : spread};
}

template <class Real>
struct alignas(16) FourValues {
  Real of[4];
};

// Of the first `count` values of a group, in a fixed tree. Sums about the first value leave nothing large to
// cancel, and double precision keeps the squares of any float in range.
template <bool IS_ALIGNED = true, class Real>
__device__ __forceinline__ Summary summarize(const Real* values, u32 count) {
  double pivot = values[0], sums[4] = {}, squares[4] = {};
#pragma unroll
  for (u32 first = 0; first < GROUP; first += 4) {
    if (first >= count) break;
    FourValues<Real> four;
    if constexpr (IS_ALIGNED) memcpy(&four, __builtin_assume_aligned(values + first, 16), sizeof four);
    else for (u32 i = 0; i < 4; i++) four.of[i] = values[first + i < count ? first + i : 0];
#pragma unroll
    for (u32 i = 0; i < 4; i++) {
      double distance = first + i < count ? four.of[i] - pivot : 0;
      sums[i] += distance;
      squares[i] = fma(distance, distance, squares[i]);
    }
  }
  return summary_about(pivot, (sums[0] + sums[1]) + (sums[2] + sums[3]),
                       (squares[0] + squares[1]) + (squares[2] + squares[3]), count);
}

// A number as a float and what that float lacks, which holds 14 digits (Dekker, Numer. Math. 18, 1971).
struct FloatPair {
  float high, low;

  // Without any rounding error (Knuth's two-sum).
  __device__ __forceinline__ static FloatPair sum_of(float a, float b) {
    float high = a + b, of_b = high - a;
    return FloatPair{high, (a - (high - of_b)) + (b - of_b)};
  }

  __device__ __forceinline__ FloatPair plus(FloatPair other) const {
    FloatPair sum = sum_of(high, other.high);
    return FloatPair{sum.high, low + (sum.low + other.low)};
  }

  __device__ __forceinline__ FloatPair squared() const {
    float square = high * high;
    return FloatPair{square, fmaf(high + high, low, fmaf(high, high, -square))};
  }

  __device__ __forceinline__ double whole() const { return (double)high + (double)low; }
};

// As `summarize` for a whole group, but with no double arithmetic for each value. It gives false, and no summary,
// if the squares leave the range in which pairs keep their digits.
__device__ __forceinline__ bool summarize_in_pairs(const float* values, Summary& summary) {
  const float pivot = values[0], LEAST_SQUARES = 1e-21f, MOST_SQUARES = 1e38f;
  // The low parts' own rounding grows with the length of a sum, so there are two of each.
  FloatPair sums[2] = {}, sums_of_squares[2] = {};
  bool differs = false;
#pragma unroll
  for (u32 first = 0; first < GROUP; first += 4) {
    FourValues<float> four;
    memcpy(&four, __builtin_assume_aligned(values + first, 16), sizeof four);
#pragma unroll
    for (u32 i = 0; i < 4; i++) {
      FloatPair distance = FloatPair::sum_of(four.of[i], -pivot);
      sums[i % 2] = sums[i % 2].plus(distance);
      sums_of_squares[i % 2] = sums_of_squares[i % 2].plus(distance.squared());
      differs |= distance.high != 0;
    }
  }
  const FloatPair sum = sums[0].plus(sums[1]), squares = sums_of_squares[0].plus(sums_of_squares[1]);
  if (differs && !(LEAST_SQUARES < squares.high && squares.high < MOST_SQUARES)) return false;
  summary = summary_about(pivot, sum.whole(), squares.whole(), GROUP);
  return true;
}

// Only the cards that are made for computing have fast doubles. On the others, GeForce among them, one double
// operation takes as long as 32 or 64 single ones. Mirrors backend::gpu::GpuDescription::has_fast_doubles.
#if defined(__CUDA_ARCH__) && !(__CUDA_ARCH__ % 100 == 0 && 600 <= __CUDA_ARCH__ && __CUDA_ARCH__ <= 1000)
constexpr bool HAS_FAST_DOUBLES = false;
#else
constexpr bool HAS_FAST_DOUBLES = true;
#endif

// Of an aligned group that has up to `count` repetitions, in the way that is fastest on this device.
template <class Real>
__device__ __forceinline__ Summary summarize_fastest(const Real* values, u32 count) {
  if constexpr (HAS_FAST_DOUBLES || sizeof(Real) == sizeof(double)) {
    return count >= GROUP ? summarize(values, GROUP) : summarize(values, count);
  } else {
    Summary summary;
    return count >= GROUP && summarize_in_pairs(values, summary) ? summary : summarize(values, min(count, GROUP));
  }
}

}  // namespace swarmfit
