// Lloyd's iteration: `assign`, then `update`. The host queues many, and they stop by themselves.
#include "kmeans/median.cuh"
#include "kmeans/seeding.cuh"
#include "kmeans/state.cuh"
#include "kmeans/survey.cuh"

using namespace swarmfit;

constexpr int THREADS = 128;
// The most columns of one group that the window must hold at once.
constexpr u32 SPAN = 256;

// Mirrors kmeans::gpu::arguments.
struct Assignment {
  State state;
  u64 window;  // the values of the targets that shared memory holds
};

// A thread has a point, and measures it against a group of targets at a time. If the targets do not all fit in
// shared memory, they pass through it in tiles.
extern "C" __global__ void __launch_bounds__(THREADS) assign(const Assignment job) {
  extern __shared__ __align__(16) real window[];
  const State& state = job.state;
  if (state.has_ended()) return;
  const u32 columns = state.columns, points = state.end_row - state.first_row;
  const u64 all_values = (state.clusters + GROUP - 1) / GROUP * GROUP * columns;
  u64 window_start = 0, window_end = 0;

  for (u32 first = blockIdx.x * THREADS; first < points; first += gridDim.x * THREADS) {
    const u32 row = state.first_row + min(first + threadIdx.x, points - 1);
    const bool has_point = first + threadIdx.x < points;
    const u32 own = has_point ? state.labels[row] : NO_CLUSTER;

    real least = infinity();
    u32 nearest = 0;
    u64 at = 0;
    for (u32 group = 0; group < state.clusters; group += GROUP) {
      Sum sums[GROUP];
      for (u32 start = 0; start < columns; start += SPAN) {
        const u32 span = min(SPAN, columns - start);
        if (SWARMFIT_SHARED && (at < window_start || at + span * GROUP > window_end)) {
          window_start = at, window_end = lesser(at + job.window, all_values);
          __syncthreads();
          for (u32 four = threadIdx.x; four < (window_end - at) / 4; four += THREADS) {
            ((Four*)window)[four] = ((const Four*)(state.targets + at))[four];
          }
          __syncthreads();
        }
        const real* targets = SWARMFIT_SHARED ? window + u32(at - window_start) : state.targets + at;
        add_columns(state.x + start * state.rows + row, state.rows, targets, span, sums);
        at += span * GROUP;
      }
#pragma unroll
      for (int member = 0; member < GROUP; member++) {
        const real total = sums[member].total();
        if (total < least || (total == least && group + member == own)) least = total, nearest = group + member;
      }
    }
    relabel<THREADS>(state, row, own, has_point ? nearest : own);
  }
}

// Fills cleared sums from the labels.
extern "C" __global__ void __launch_bounds__(THREADS) adopt(const State state) {
  const u32 row = blockIdx.x * THREADS + threadIdx.x;
  relabel<THREADS>(state, row, NO_CLUSTER, row < state.rows ? state.labels[row] : NO_CLUSTER);
}

inline real mean_of(const State& state, u32 cluster, u32 column, i64 count) {
  const i64 whole = state.sum(0, cluster, column), quotient = whole / count;
  const double fraction = (state.sum(1, cluster, column) + state.sum(2, cluster, column) / state.limb) / state.limb;
  return real((quotient + ((whole - quotient * count) + fraction) / count) / state.column_facts[column].scale);
}

// A warp turns its cluster's centroid into its target.
inline void publish(const State& state, u32 cluster) {
  const real* centroid = state.centroids + cluster * state.columns;
  double length = 1;
  if (CENTRE == Centre::DIRECTION) {
    __syncwarp();
    double squares = 0;
    for (u32 column = 0; column < state.columns; column++) squares += double(centroid[column]) * centroid[column];
    // Points that cancel are equally far from any direction in all, so the old one stays.
    if (squares == 0) return;
    length = sqrt(squares);
  }
  for (u32 column = threadIdx.x % 32; column < state.columns; column += 32) {
    state.target(cluster, column) = CENTRE == Centre::DIRECTION ? real(centroid[column] / length) : centroid[column];
  }
}

extern "C" __global__ void __launch_bounds__(THREADS) publish_start(const State state) {
  const u32 cluster = (blockIdx.x * THREADS + threadIdx.x) / 32;
  if (cluster < state.clusters) publish(state, cluster);
}

// Mirrors kmeans::gpu::arguments.
struct Update {
  State state;
  const real* medians;
};

// A warp for each cluster.
extern "C" __global__ void __launch_bounds__(THREADS) update(const Update job) {
  const State& state = job.state;
  const u32 cluster = (blockIdx.x * THREADS + threadIdx.x) / 32;
  if (cluster >= state.clusters || state.has_ended()) return;
  const i64 count = state.count(cluster);
  for (u32 column = threadIdx.x % 32; column < state.columns; column += 32) {
    const u64 at = cluster * state.columns + column;
    const real old = state.centroids[at];
    real now = not_a_number();
    if (count > 0) now = CENTRE == Centre::MEDIAN ? job.medians[at] : mean_of(state, cluster, column, count);
    if (count > 0 && CENTRE == Centre::MAJORITY) {
      const double lead = 2 * (state.sum(0, cluster, column) / state.column_facts[column].scale) - count;
      now = lead > 0 ? 1 : lead < 0 ? 0 : 0.5;
    }
    state.centroids[at] = now;
    if (count == 0 && old == old) state.step->emptied = 1;
    if (count > 0 && !(fabs(double(now) - old) <= state.column_facts[column].tolerance)) state.step->shifted = 1;
  }
  publish(state, cluster);
}

// Mirrors kmeans::gpu::arguments.
struct Measuring {
  State state;
  real* totals;
};

// Each point against its own cluster's target.
extern "C" __global__ void __launch_bounds__(THREADS) measure(const Measuring job) {
  const State& state = job.state;
  const u32 row = blockIdx.x * THREADS + threadIdx.x;
  if (row >= state.rows) return;
  const real* target = &state.target(state.labels[row], 0);
  Sum sum;
#pragma unroll 8
  for (u64 column = 0; column < state.columns; column++) {
    sum.add(state.x[column * state.rows + row], target[column * GROUP]);
  }
  job.totals[row] = sum.total();
}
