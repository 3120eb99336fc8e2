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
extern __shared__ u32 workspace_words[];

// Called by the whole block, which must then synchronise. The host has checked the rates.
__device__ inline void fill_table(const Repetition& repetition) {
  for (int i = threadIdx.x; i < UnitClass::COUNT; i += blockDim.x) table.fill(i, (const float*)repetition.table());
}

// Draws each unit given its left neighbour, using one random block for each group.
__device__ inline Chain<BuiltIn> draw_chain(const Batch& batch, const Repetition& repetition) {
  int units = SWARMFIT_SIZE(UNITS, (batch.table_words - RATE_WORDS) / START_WORDS_A_UNIT);
  Philox<> random = repetition.random_stream();
  return Chain<BuiltIn>(Workspace{workspace_words + threadIdx.x, blockDim.x}, units, [&](int unit, int left) {
    const u32* thresholds = repetition.table() + RATE_WORDS + START_WORDS_A_UNIT * unit + 5 * left;
    u32 draw = random.bits() / 2;
    int state = 0;
    for (int i = 0; i < 5; i++) state += draw >= thresholds[i];
    return state;
  });
}

}  // namespace swarmfit
