// A block sums the terms of 128 x 128 pairs. A warp has 16 points of Y, and a lane has 4 points of X.
#pragma once
#include "distance/rule.cuh"

namespace swarmfit {

constexpr int TILE = 128, THREADS = 256, DEPTH = 8, OWN_X = 4, OWN_Y = 16;
// Two blocks share a multiprocessor where their sums leave enough registers.
constexpr int BLOCKS = sizeof(real) == 4 && TERM != Term::UNEQUAL_OF_NONZERO && TERM != Term::POWER ? 2 : 1;

// These two mirror distance::gpu::arguments.
struct Slab {
  const real* values;
  u64 stride, rows;
};

struct Pairs {
  Slab x, y;
  u64 columns;
  double parameter;
};

using TileSums = Sum[OWN_Y][OWN_X];

inline int own_x() { return threadIdx.x % 32 * OWN_X; }
inline int own_y() { return threadIdx.x / 32 * OWN_Y; }

// A few columns of the tile's points: those of X, then those of Y.
using Stage = real[DEPTH][2 * TILE];

__forceinline__ void add_column(const Stage& stage, int column, real power, TileSums& sums) {
  const auto four = [&](int word, int slot) { return *(const Four*)&stage[column + word][slot]; };
  const Four x = four(0, own_x()), x_low = four(WORDS - 1, own_x());
#pragma unroll
  for (int first = 0; first < OWN_Y; first += 4) {
    const Four y = four(0, TILE + own_y() + first), y_low = four(WORDS - 1, TILE + own_y() + first);
#pragma unroll
    for (int b = 0; b < 4; b++) {
#pragma unroll
      for (int a = 0; a < OWN_X; a++) sums[first + b][a].add(x.at[a], y.at[b], x_low.at[a], y_low.at[b], power);
    }
  }
}

// Past the end of a slab, its last point repeats. The whole block must call it, and it has a barrier.
__forceinline__ void sum_tile(const Pairs& pairs, u64 first_x, u64 first_y, int& turn, TileSums& sums) {
  __shared__ __align__(16) Stage stages[2];
  const bool fetches_y = threadIdx.x >= TILE, has_pairs = first_y + own_y() < pairs.y.rows;
  const u64 stride = fetches_y ? pairs.y.stride : pairs.x.stride;
  const real* source = fetches_y ? pairs.y.values + lesser(first_y + threadIdx.x - TILE, pairs.y.rows - 1)
                                 : pairs.x.values + lesser(first_x + threadIdx.x, pairs.x.rows - 1);
  const real power = real(pairs.parameter);
  real fetched[DEPTH] = {};
  const auto fetch = [&](int left) {
#pragma unroll
    for (int column = 0; column < DEPTH; column++, source += stride) {
      if (column < left) fetched[column] = *source;
    }
  };

  fetch(pairs.columns);
  // The turns go on from the last tile, whose final stage some warps may still be reading.
  for (int left = pairs.columns; left > 0; left -= DEPTH, turn ^= 1) {
#pragma unroll
    for (int column = 0; column < DEPTH; column++) stages[turn][column][threadIdx.x] = fetched[column];
    __syncthreads();
    // These loads are under way during the arithmetic.
    fetch(left - DEPTH);
    if (!has_pairs) continue;
    if (left >= DEPTH && (TERM == Term::SQUARE || TERM == Term::ABSOLUTE)) {
#pragma unroll
      for (int column = 0; column < DEPTH; column++) add_column(stages[turn], column, power, sums);
    } else {
#pragma unroll 1
      for (int column = 0; column < min(left, DEPTH); column += WORDS) add_column(stages[turn], column, power, sums);
    }
  }
}

}  // namespace swarmfit
