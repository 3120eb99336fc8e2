// The built-in filament, for both methods. The host works out its rates and its steady state.
#pragma once
#include "batch.cuh"
#include "filament/units.cuh"
#include "lattice/chain.cuh"
#include "lattice/schedule.cuh"
#include "sizes.cuh"

namespace swarmfit {

// A particle's words: its distinct rates (see filament::rates::Rates), then the thresholds of its start.
constexpr int RATE_WORDS = 33, START_WORDS_A_UNIT = 15;

struct BuiltIn : FilamentUnits {
  static constexpr int SITES = SWARMFIT_SIZE(UNITS, 0);

  __device__ static Rate rate(const float* rates, int from, int to, int left, int right) {
    Step taken = step(from, to);
    if (taken == NO_STEP) return 0;
    if (taken == BIND) return per_input(rates[BIND]);
    int high = left > right ? left : right, pair = high * (high + 1) / 2 + left + right - high;
    return rates[taken < OPEN ? taken : taken + 5 * pair];
  }
};

typedef Classes<BuiltIn> UnitClass;

__shared__ RateTable<BuiltIn> table;

// Called by the whole block, which must then synchronise. The host has checked the rates.
__device__ inline void fill_table(const Worker& worker) {
  for (int i = threadIdx.x; i < UnitClass::COUNT; i += blockDim.x) table.fill(i, (const float*)worker.table());
}

__device__ inline int units_of(const Batch& batch) { return (batch.table_words - RATE_WORDS) / START_WORDS_A_UNIT; }

// Draws each unit given its left neighbour, from a random word each. Returns the first block that it left.
__device__ __forceinline__ u64 draw_units(const Worker& worker, Chain<BuiltIn>& chain) {
  u64 seed = worker.seed();
  uint4 draws = {};
  chain.fill([&](int unit, int left) {
    const u32* thresholds = worker.table() + RATE_WORDS + START_WORDS_A_UNIT * unit + 5 * left;
    draws = unit % 4 ? make_uint4(draws.y, draws.z, draws.w, 0) : philox_block(seed, worker.subsequence(), unit / 4);
    int state = 0;
    for (int i = 0; i < 5; i++) state += draws.x / 2 >= thresholds[i];
    return state;
  });
  return (chain.sites() + 3) / 4;
}

}  // namespace swarmfit
