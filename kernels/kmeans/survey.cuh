// What the host must learn of points that may lie only on the device.
#pragma once
#include "kmeans/state.cuh"

namespace swarmfit {

// These two mirror kmeans::gpu::arguments.
struct Survey {
  State state;
  double* ends;  // [column][part][2]
};

struct Gathering {
  State state;
  const u32* rows;
};

// A warp finds the least and the greatest in its part of a column. The least is NaN if any value is.
extern "C" __global__ void survey(const Survey job) {
  const real* column = job.state.x + blockIdx.x * job.state.rows;
  real low = infinity(), high = -infinity();
  bool has_nan = false;
#pragma unroll 8
  for (u64 row = blockIdx.y * 32 + threadIdx.x; row < job.state.rows; row += gridDim.y * 32) {
    const real value = column[row];
    low = fmin(low, value), high = fmax(high, value), has_nan |= value != value;
  }
  for (int gap = 16; gap > 0; gap /= 2) {
    low = fmin(low, __shfl_xor_sync(ALL_LANES, low, gap)), high = fmax(high, __shfl_xor_sync(ALL_LANES, high, gap));
  }
  has_nan = __any_sync(ALL_LANES, has_nan);
  double* ends = job.ends + 2 * (u64(blockIdx.x) * gridDim.y + blockIdx.y);
  if (threadIdx.x == 0) ends[0] = has_nan ? not_a_number() : low, ends[1] = high;
}

// A block copies a point to its cluster's centroid.
extern "C" __global__ void gather(const Gathering job) {
  const State& state = job.state;
  for (u64 column = threadIdx.x; column < state.columns; column += blockDim.x) {
    state.centroids[blockIdx.x * state.columns + column] = state.x[column * state.rows + job.rows[blockIdx.x]];
  }
}

}  // namespace swarmfit
