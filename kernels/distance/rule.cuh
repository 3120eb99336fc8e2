// The arithmetic of a distance: a term for each column, summed in order, and a finish.
// src/array/distance/cpu/terms.rs is its twin, and gives the same bits.
#pragma once

namespace swarmfit {

using u32 = unsigned int;
using u64 = unsigned long long;
using i64 = long long;

#if SWARMFIT_BYTES == 4
using real = float;
using Bits = u32;
constexpr real EPSILON = 0x1p-23f, LEAST_NORMAL = 0x1p-126f;
inline Bits bits_of(real value) { return __float_as_uint(value); }
inline real from_bits(Bits bits) { return __uint_as_float(bits); }
constexpr Bits INFINITY_BITS = 0x7f800000u;
#else
using real = double;
using Bits = u64;
constexpr real EPSILON = 0x1p-52, LEAST_NORMAL = 0x1p-1022;
inline Bits bits_of(real value) { return __double_as_longlong(value); }
inline real from_bits(Bits bits) { return __longlong_as_double(bits); }
constexpr Bits INFINITY_BITS = 0x7ff0000000000000ull;
#endif

constexpr Bits SIGN_BIT = Bits(1) << (8 * sizeof(real) - 1);
constexpr u32 ALL_LANES = ~0u;

inline real infinity() { return from_bits(INFINITY_BITS); }
inline real not_a_number() { return from_bits(INFINITY_BITS | INFINITY_BITS >> 1); }
inline u64 lesser(u64 a, u64 b) { return a < b ? a : b; }

// Four values that move in 16-byte accesses.
struct alignas(16) Four {
  real at[4];
};

// These two mirror distance::rule.
enum class Term { SQUARE, SPLIT_SQUARE, ABSOLUTE, LARGEST, POWER, UNEQUAL, UNEQUAL_OF_NONZERO };
enum class Finish { SAME, ROOT, OVER, POWER_ROOT };

constexpr Term TERM = Term(SWARMFIT_TERM);
constexpr Finish FINISH = Finish(SWARMFIT_FINISH);
// The columns that make one term.
constexpr int WORDS = TERM == Term::SPLIT_SQUARE ? 2 : 1;

__noinline__ real raised(real base, real power) {
  if (power > 64 || power != real(int(power))) return pow(base, power);
  real result = 1;
  for (int left = int(power); left > 0; left >>= 1, base *= base) {
    if (left & 1) result *= base;
  }
  return result;
}

__noinline__ real root_of(real total, double power) { return real(pow(double(total), 1 / power)); }

struct Sum {
  real value = 0;
  real nonzero = 0;

  // The low words count only in a split term.
  __forceinline__ void add(real x, real y, real x_low = 0, real y_low = 0, real power = 0) {
    real gap = x - y;
    if constexpr (TERM == Term::SPLIT_SQUARE) gap += x_low - y_low;
    if constexpr (TERM == Term::SQUARE || TERM == Term::SPLIT_SQUARE) {
      value = fma(gap, gap, value);
    } else if constexpr (TERM == Term::ABSOLUTE) {
      value += fabs(gap);
    } else if constexpr (TERM == Term::LARGEST) {
      // As integers, NaN lies above all numbers.
      value = from_bits(max(bits_of(value), bits_of(gap) & ~SIGN_BIT));
    } else if constexpr (TERM == Term::POWER) {
      value += raised(fabs(gap), power);
    } else {
      value += x == y ? 0 : gap == gap ? 1 : gap;
      if constexpr (TERM == Term::UNEQUAL_OF_NONZERO) nonzero += x == 0 && y == 0 ? 0 : 1;
    }
  }

  __forceinline__ real total() const {
    return TERM == Term::UNEQUAL_OF_NONZERO ? value / fmax(nonzero, real(1)) : value;
  }
};

// It never falls as the total rises.
__forceinline__ real finished(real total, double parameter) {
  if constexpr (FINISH == Finish::ROOT) return sqrt(total);
  if constexpr (FINISH == Finish::OVER) return total / real(parameter);
  if constexpr (FINISH == Finish::POWER_ROOT) return root_of(total, parameter);
  return total;
}

}  // namespace swarmfit
