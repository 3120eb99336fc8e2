// Does the work of `sift` on tensor cores, for the nearest points by squared differences. `screen` lists every pair
// whose lower bound may beat its query's last one, and `measure` gives those their direct sums.
#include "distance/halves.cuh"
#include "distance/search.cuh"

using namespace swarmfit;

// The rows of X from which the frame is chosen, for each lane.
constexpr int SAMPLES_A_LANE = 8;
// The sample's values are scaled to below 2 to this power, which leaves others room to be larger.
constexpr int SAMPLE_BITS = 7;

// Mirrors distance::gpu::arguments.
struct Screen {
  Search search;
  Halves halves;
};

template <class Join>
inline double over_warp(double value, Join join) {
  for (int gap = 16; gap > 0; gap /= 2) value = join(value, __shfl_xor_sync(ALL_LANES, value, gap));
  return value;
}

// One block, whose warps take the columns in turn. Any frame gives the right answer, and a poor one lets more pairs pass.
extern "C" __global__ void choose_frame(const Screen job) {
  __shared__ u64 reach;  // the bits of a double
  if (threadIdx.x == 0) reach = 0;
  __syncthreads();
  const Slab& x = job.search.pairs.x;
  const auto add = [](double a, double b) { return a + b; };
  for (u32 column = threadIdx.x / 32; column < job.halves.columns; column += blockDim.x / 32) {
    double values[SAMPLES_A_LANE], sum = 0, count = 0, widest = 0;
#pragma unroll
    for (int at = 0; at < SAMPLES_A_LANE; at++) {
      values[at] = x.values[column * x.stride + (32 * at + threadIdx.x % 32) * x.rows / (32 * SAMPLES_A_LANE)];
      if (isfinite(values[at])) sum += values[at], count++;
    }
    const double centre = over_warp(sum, add) / fmax(over_warp(count, add), 1.0);
#pragma unroll
    for (double value : values) widest = isfinite(value) ? fmax(widest, fabs(value - centre)) : widest;
    widest = over_warp(widest, [](double a, double b) { return fmax(a, b); });
    if (threadIdx.x % 32 == 0) job.halves.frame[column] = centre, atomicMax(&reach, u64(__double_as_longlong(widest)));
  }
  __syncthreads();
  const int exponent = reach ? int(reach >> 52) - 1022 : 0;
  if (threadIdx.x == 0) job.halves.frame[job.halves.columns] = ldexp(1.0, max(-500, min(SAMPLE_BITS - exponent, 500)));
}

extern "C" __global__ void __launch_bounds__(SCREEN_THREADS) pack_points(const Screen job) {
  const Slab& y = job.search.pairs.y;
  const u32 row = blockIdx.x * SCREEN_THREADS + threadIdx.x;
  if (row < y.rows) job.halves.pack_point(row, y.values + row, y.stride);
}

// A block for each tile of X.
extern "C" __global__ void __launch_bounds__(TILE) pack_targets(const Screen job) {
  const Slab& x = job.search.pairs.x;
  const u32 row = blockIdx.x * TILE + threadIdx.x;
  job.halves.pack_target(row, row < x.rows ? x.values + row : nullptr, x.stride);
}

extern "C" __global__ void __launch_bounds__(SCREEN_THREADS, 2) screen(const Screen job) {
  const Search& search = job.search;
  const u32 queries = search.pairs.y.rows, query = blockIdx.x * SCREEN_THREADS + threadIdx.x;
  if (query / 32 * 32 >= queries || __any_sync(ALL_LANES, *(volatile u32*)search.overflowed)) return;
  Tile tile(job.halves, min(query, queries - 1));
  const float limit = query < queries ? job.halves.limit_for(query, search.queries[query].limit) : -2 * NEVER;
  float limits[Tile::POINTS];
#pragma unroll
  for (int point = 0; point < Tile::POINTS; point++) limits[point] = Tile::of_point(point, limit);

  search.visit_tiles([&](u32 start) {
#pragma unroll(STEPS == 1 ? 4 : 1)
    for (u32 first = start; first != start + TILE; first += 32) {
      tile.multiply(first);
      for (u32 passes = tile.within(limits); passes;) {
        const u32 row = first + Tile::take(passes);
        if (row < search.pairs.x.rows) search.list(query, {0, u32(search.first_row + row)});
      }
      __syncwarp();
    }
  });
}

// A block for each query.
extern "C" __global__ void measure(const Screen job) {
  const Search& search = job.search;
  if (*search.overflowed) return;
  const Query& query = search.queries[blockIdx.x];
  for (u32 slot = query.kept + threadIdx.x; slot < query.listed; slot += blockDim.x) {
    Entry& entry = search.lists[blockIdx.x * search.capacity + slot];
    const real *x = search.pairs.x.values + (entry.row - search.first_row), *y = search.pairs.y.values + blockIdx.x;
    Sum sum;
#pragma unroll 8
    for (u32 column = 0; column < search.pairs.columns; column++) {
      sum.add(__ldg(x + column * search.pairs.x.stride), __ldg(y + column * search.pairs.y.stride));
    }
    entry.total = sum.total();
  }
}
