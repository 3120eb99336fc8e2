// The built-in filament, for both methods. The host works out its rates and its steady state.
#pragma once
#include "batch.cuh"
#include "filament/units.cuh"
#include "lattice/chain.cuh"
#include "lattice/schedule.cuh"
#include "sizes.cuh"

namespace swarmfit {

// Mirrors model::filament::chain::SetConstants.
struct SetConstants {
  float rates[33];  // see filament::rates::Rates
  int units;
  double weights[6], bond[3][3];  // of its start, as in filament::steady
  u64 detaches;                   // 1 if each M of the start becomes C before the run
};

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

// For each unit and left neighbour, running sums of the chances of its first state, out of 2^31.
__shared__ u32 start_thresholds[SWARMFIT_SIZE(UNITS, 128)][3][5];
__shared__ int start_detaches;

__device__ inline const SetConstants& set_of(const Worker& worker) { return *(const SetConstants*)worker.table(); }

// The arithmetic is that of SteadyState::thresholds.
__device__ inline void fill_start_thresholds(const SetConstants& set, int unit) {
  double beyond[3], totals[3];
#pragma unroll 1
  for (int other = set.units - 1; other >= unit; other--) {
    double mass[3];
    for (int own = 0; own < 3; own++) {
      beyond[own] = other == set.units - 1 ? set.bond[own][0] : totals[own] / totals[1];
      mass[own] = (set.weights[2 * own] + set.weights[2 * own + 1]) * beyond[own];
    }
    for (int left = 0; left < 3; left++) {
      const double* bond = set.bond[left];
      totals[left] = bond[0] * mass[0] + bond[1] * mass[1] + bond[2] * mass[2];
    }
  }
#pragma unroll
  for (int left = 0; left < 3; left++) {
    double sum = 0;
#pragma unroll
    for (int state = 0; state < 5; state++) {
      sum += set.bond[left][state / 2] * (set.weights[state] * beyond[state / 2]) / totals[left];
      start_thresholds[unit][left][state] = (u32)(sum * 0x1p31 + 0.5);
    }
  }
}

// Called by the whole block, which must then synchronise. The host has checked the rates and the start.
__device__ inline void fill_tables(const SetConstants& set) {
  for (int i = threadIdx.x; i < UnitClass::COUNT; i += blockDim.x) table.fill(i, set.rates);
  for (int unit = threadIdx.x; unit < set.units; unit += blockDim.x) fill_start_thresholds(set, unit);
  if (threadIdx.x == 0) start_detaches = (int)set.detaches;
}

// Draws each unit given its left neighbour as that was drawn, from a random word each.
// Returns the first block that it left. Philox::bits gives the same words, but changes the kernels' use of registers.
__device__ __forceinline__ u64 draw_units(const Worker& worker, Chain<BuiltIn>& chain) {
  u64 seed = worker.seed();
  uint4 draws = {};
  int left = BuiltIn::B;
  chain.fill([&](int unit, int) {
    draws = unit % 4 ? make_uint4(draws.y, draws.z, draws.w, 0) : philox_block(seed, worker.subsequence(), unit / 4);
    int state = 0;
    for (int i = 0; i < 5; i++) state += draws.x / 2 >= start_thresholds[unit][left][i];
    left = BuiltIn::face(state);
    return start_detaches && left == BuiltIn::M ? state - 2 : state;
  });
  return (chain.sites() + 3) / 4;
}

}  // namespace swarmfit
