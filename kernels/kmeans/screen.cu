// Tensor cores find each point's nearest centroid in half precision, with a bound on the error. A point whose
// runner-up lies within the bound is left to `recheck`. So the labels are those of direct differences.
#include "distance/halves.cuh"
#include "kmeans/state.cuh"

using namespace swarmfit;

// The centroids that a thread measures at once.
constexpr int CANDIDATES = 8;

// A point, and the highest score that its nearest centroid can have.
struct Doubt {
  u32 row;
  float limit;
};

// Mirrors kmeans::gpu::arguments.
struct Screen {
  State state;
  Halves halves;
  u32* nearest;  // for each point
  Doubt* list;
  u32* listed;
  float2* widest;  // the largest of the targets' bounds, since the start
};

extern "C" __global__ void __launch_bounds__(SCREEN_THREADS) pack_points(const Screen job) {
  const u32 row = blockIdx.x * SCREEN_THREADS + threadIdx.x;
  if (row < job.state.rows) job.halves.pack_point(row, job.state.x + row, job.state.rows);
}

// The grid covers the clusters rounded up to 32.
extern "C" __global__ void __launch_bounds__(32) pack_targets(const Screen job) {
  if (job.state.has_ended()) return;
  const u32 cluster = blockIdx.x * 32 + threadIdx.x;
  const real* values = cluster < job.state.clusters ? &job.state.target(cluster, 0) : nullptr;
  if (values && *values != *values) values = nullptr;
  job.halves.pack_target(cluster, values, GROUP);
  if (!values) return;
  // Floats that are not negative compare as their bits do.
  const float2 bounds = job.halves.target_bounds[cluster];
  atomicMax((int*)&job.widest->x, __float_as_int(bounds.x)), atomicMax((int*)&job.widest->y, __float_as_int(bounds.y));
}

// The two least of some scores, and where the least was met.
struct Leaders {
  float best = 2 * NEVER, second = 2 * NEVER;
  u32 place = 0;

  __forceinline__ void meet(float score, u32 at) {
    place = score < best ? at : place;
    second = fminf(second, fmaxf(best, score)), best = fminf(best, score);
  }
};

// Multiplies the tile by all targets, and calls `read` with the first of each 32. The targets pass through shared
// memory, ahead of their use, since too few warps fit to hide the wait for them. The whole block must call it.
template <class Read>
__forceinline__ void for_all_targets(const Screen& job, Tile& tile, Read read) {
  const u32 clusters = job.state.clusters;
  if constexpr (STEPS == 0) {
    for (u32 first = 0; first < clusters; first += 32) tile.multiply(first), read(first);
  } else {
    constexpr u32 TARGETS = 16 / (STEPS ? STEPS : 1) * 32, WORDS = 2 * STEPS;  // of a stage, and of 16 bytes for a target
    __shared__ uint4 targets[2][TARGETS * WORDS + 1], bounds[2][TARGETS / 2];
    const auto copy = [](uint4* to, const uint4* from, u32 count) {
      for (u32 at = threadIdx.x; at < count; at += SCREEN_THREADS) {
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(u32(__cvta_generic_to_shared(to + at))), "l"(from + at) : "memory");
      }
    };
    const auto fetch = [&](u32 start, int stage) {
      const u32 count = start < clusters ? min(TARGETS, (clusters - start + 31) / 32 * 32) : 0;
      copy(targets[stage], job.halves.targets + u64(start) * WORDS, count * WORDS);
      copy(bounds[stage], (const uint4*)(job.halves.target_bounds + start), count / 2);
    };
    fetch(0, 0);
    for (u32 start = 0, stage = 0; start < clusters; start += TARGETS, stage ^= 1) {
      asm volatile("cp.async.wait_all;" ::: "memory");
      __syncthreads();
      fetch(start + TARGETS, stage ^ 1);
#pragma unroll 1
      for (u32 at = 0; at < min(TARGETS, clusters - start); at += 32) {
        tile.multiply(targets[stage] + at * WORDS, (const float2*)bounds[stage] + at, [](const auto* address) { return *address; });
        read(start + at);
      }
    }
  }
}

extern "C" __global__ void __launch_bounds__(SCREEN_THREADS, 2) screen(const Screen job) {
  const State& state = job.state;
  if (state.has_ended()) return;
  const u32 row = state.first_row + blockIdx.x * SCREEN_THREADS + threadIdx.x;
  Tile tile(job.halves, lesser(row, state.end_row - 1));

  // The runner-up lies in another tile than the best, or at another place within its tile. So the least scores of the
  // tiles and of the places show it, with half the comparisons.
  Leaders of_tiles[Tile::POINTS];
  float of_places[Tile::POINTS][Tile::TARGETS];
#pragma unroll
  for (int at = 0; at < Tile::POINTS * Tile::TARGETS; at++) of_places[at / Tile::TARGETS][at % Tile::TARGETS] = 2 * NEVER;
  for_all_targets(job, tile, [&](u32 first) {
#pragma unroll
    for (int point = 0; point < Tile::POINTS; point++) {
      of_tiles[point].meet(tile.least(point), first);
#pragma unroll
      for (int t = 0; t < Tile::TARGETS; t++) of_places[point][t] = fminf(of_places[point][t], tile.score(point, t));
    }
  });

  // The four lanes pool their leaders, and each keeps the point that it brought.
  Leaders own;
#pragma unroll
  for (int point = 0; point < Tile::POINTS; point++) {
    Leaders pooled;
#pragma unroll
    for (int t = 0; t < Tile::TARGETS; t++) pooled.meet(of_places[point][t], Tile::target_of(Tile::quarter(), t));
    pooled.place += of_tiles[point].place, pooled.second = fminf(pooled.second, of_tiles[point].second);
#pragma unroll
    for (int gap = 1; gap < 4; gap *= 2) {
      const float second = __shfl_xor_sync(ALL_LANES, pooled.second, gap);
      pooled.meet(__shfl_xor_sync(ALL_LANES, pooled.best, gap), __shfl_xor_sync(ALL_LANES, pooled.place, gap));
      pooled.second = fminf(pooled.second, second);
    }
    if (point == Tile::quarter()) own = pooled;
  }

  if (row >= state.end_row) return;
  // With equal scores, the tile and the place may be those of two targets. The widest bounds then stand in.
  const float2 bounds = own.best == own.second ? *job.widest : job.halves.target_bounds[own.place];
  const float limit = own.best + job.halves.doubt(row, bounds);
  job.nearest[row] = own.place;
  if (own.second <= limit) job.list[atomicAdd(job.listed, 1)] = {row, limit};
}

// Finds a point's nearest centroid among its candidates, by direct differences.
struct Rechecker {
  const State& state;
  u32 row, own;
  u32* candidates;  // SCREEN_THREADS apart
  u32 count = 0, nearest = 0;
  real least = infinity();

  __forceinline__ void measure() {
    const real *x = state.x + row, *targets[CANDIDATES];
#pragma unroll
    for (int at = 0; at < CANDIDATES; at++) targets[at] = &state.target(at < count ? candidates[at * SCREEN_THREADS] : 0, 0);
    Sum sums[CANDIDATES];
#pragma unroll 4
    for (u32 column = 0; column < state.columns; column++, x += state.rows) {
      const real value = __ldg(x);
#pragma unroll
      for (int at = 0; at < CANDIDATES; at++) sums[at].add(value, __ldg(targets[at] + column * GROUP));
    }
#pragma unroll
    for (int at = 0; at < CANDIDATES; at++) {
      if (at >= count) break;
      // A point that ties stays in its own cluster, or else takes the first.
      const u32 cluster = candidates[at * SCREEN_THREADS];
      const bool wins_tie = cluster == own || (nearest != own && cluster < nearest);
      if (sums[at].total() < least || (sums[at].total() == least && wins_tie)) least = sums[at].total(), nearest = cluster;
    }
    count = 0;
  }
};

// Scores the listed points again, and measures the few centroids within their limits.
extern "C" __global__ void __launch_bounds__(SCREEN_THREADS, 2) recheck(const Screen job) {
  __shared__ u32 candidates[CANDIDATES][SCREEN_THREADS];
  const State& state = job.state;
  const u32 listed = *job.listed;
  for (u32 start = blockIdx.x * SCREEN_THREADS; start < listed; start += gridDim.x * SCREEN_THREADS) {
    const bool has_point = start + threadIdx.x < listed;
    const Doubt doubt = job.list[has_point ? start + threadIdx.x : start];
    Rechecker point{state, doubt.row, state.labels[doubt.row], &candidates[0][threadIdx.x]};
    Tile tile(job.halves, doubt.row);
    float limits[Tile::POINTS];
#pragma unroll
    for (int at = 0; at < Tile::POINTS; at++) limits[at] = Tile::of_point(at, has_point ? doubt.limit : -2 * NEVER);

    for (u32 first = 0; first < state.clusters; first += 32) {
      tile.multiply(first);
      for (u32 passes = tile.within(limits);;) {
        while (passes && point.count < CANDIDATES) point.candidates[point.count++ * SCREEN_THREADS] = first + Tile::take(passes);
        const bool has_more = __any_sync(ALL_LANES, passes);
        if (has_more || first + 32 >= state.clusters) point.measure();
        if (!has_more) break;
      }
    }
    if (has_point) job.nearest[doubt.row] = point.nearest;
  }
}

// It has a kernel of its own, since it mostly waits for memory, and many more of its threads fit.
extern "C" __global__ void __launch_bounds__(SCREEN_THREADS) move_points(const Screen job) {
  const State& state = job.state;
  if (state.has_ended()) return;
  const u32 row = blockIdx.x * SCREEN_THREADS + threadIdx.x, own = lesser(row, state.rows - 1), from = state.labels[own];
  relabel<SCREEN_THREADS>(state, row, from, row == own ? job.nearest[own] : from);
}
