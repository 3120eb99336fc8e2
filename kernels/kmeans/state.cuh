// What the kernels of k-means share: the state, and moving points between clusters.
#pragma once
#include "distance/rule.cuh"

namespace swarmfit {

// Mirrors kmeans::options.
enum class Centre { MEAN, DIRECTION, MAJORITY, MEDIAN };
constexpr Centre CENTRE = Centre(SWARMFIT_CENTRE);

constexpr int GROUP = 16, LIMBS = 3;
constexpr u32 NO_CLUSTER = ~0u;

// The next two mirror kmeans::engine and kmeans::sums.
struct Step {
  u32 moved, shifted, emptied;
};

struct Column {
  double scale, tolerance;
};

// Mirrors kmeans::gpu::arguments.
struct State {
  const real* x;
  u64 rows, columns, clusters;
  u32* labels;
  real* centroids;  // one after another; NaN for an empty cluster
  real* targets;    // what points are measured against: [group][column][GROUP], padded with NaN
  i64* sums;        // [limb][cluster][column], where one more column counts the points
  const Column* column_facts;
  double limb;  // a unit of one limb in units of the next
  Step* step;
  u64 follows;  // the step before it was queued too, and may have ended the loop
  u64 first_row, end_row;

  // A step that is not run stays zero, which stops those after it.
  bool has_ended() const { return follows && (!step[-1].moved || !step[-1].shifted || step[-1].emptied); }
  i64& sum(int limb, u64 cluster, u64 column) const {
    return sums[(limb * clusters + cluster) * (columns + 1) + column];
  }
  u64 count(u64 cluster) const { return sum(0, cluster, columns); }
  real& target(u64 cluster, u64 column) const {
    return targets[(cluster / GROUP * columns + column) * GROUP + cluster % GROUP];
  }
};

// Adds the terms of a thread's own value with each of a group's.
__forceinline__ void add_group(real x, const real* group, Sum (&sums)[GROUP]) {
#pragma unroll
  for (int first = 0; first < GROUP; first += 4) {
    const Four four = *(const Four*)(group + first);
#pragma unroll
    for (int at = 0; at < 4; at++) sums[first + at].add(x, four.at[at]);
  }
}

// The same over some columns, whose values are `stride` apart. A batch of loads is under way at once.
__forceinline__ void add_columns(const real* x, u64 stride, const real* group, u32 columns, Sum (&sums)[GROUP]) {
  constexpr int BATCH = 8;
  u32 column = 0;
  for (; column + BATCH <= columns; column += BATCH) {
    real values[BATCH];
#pragma unroll
    for (int turn = 0; turn < BATCH; turn++, x += stride) values[turn] = __ldg(x);
#pragma unroll
    for (int turn = 0; turn < BATCH; turn++) add_group(values[turn], group + (column + turn) * GROUP, sums);
  }
  for (; column < columns; column++, x += stride) add_group(__ldg(x), group + column * GROUP, sums);
}

// Gives each thread's point its new label. The sums are integers, so they are exact in any order and only points
// that move need touch them. The whole block must call it; a thread without a point passes equal labels.
template <int THREADS>
__forceinline__ void relabel(const State& state, u32 row, u32 from, u32 to) {
  struct Move {
    u32 row, from, to;
  };
  __shared__ Move moves[THREADS];
  __shared__ u32 count;
  if (threadIdx.x == 0) count = 0;
  if (!__syncthreads_or(from != to)) return;
  if (from != to) {
    state.labels[row] = to;
    moves[atomicAdd(&count, 1)] = {row, from, to};
  }
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(&state.step->moved, count);

  // Neighbouring lanes take neighbouring columns of one point, so their atomics merge into few requests.
  const u32 columns = state.columns, width = CENTRE == Centre::MEDIAN ? 1 : columns + 1, items = count * width;
  constexpr int BATCH = 4;
  for (u32 first = threadIdx.x; first < items; first += BATCH * THREADS) {
    double values[BATCH];
#pragma unroll
    for (int turn = 0; turn < BATCH; turn++) {
      const u32 item = min(first + turn * THREADS, items - 1), column = columns - item % width;
      const real* x = state.x + column * state.rows + moves[item / width].row;
      values[turn] = column < columns ? *x * state.column_facts[column].scale : 1;
    }
#pragma unroll
    for (int turn = 0; turn < BATCH; turn++) {
      const u32 item = first + turn * THREADS, column = columns - item % width;
      if (item >= items) break;
      const Move move = moves[item / width];
      double rest = values[turn];
      for (int limb = 0; limb < LIMBS && rest != 0; limb++) {
        const i64 whole = __double2ll_rn(rest);
        atomicAdd((u64*)&state.sum(limb, move.to, column), u64(whole));
        if (move.from != NO_CLUSTER) atomicAdd((u64*)&state.sum(limb, move.from, column), u64(-whole));
        rest = (rest - double(whole)) * state.limb;
      }
    }
  }
  __syncthreads();
}

}  // namespace swarmfit
