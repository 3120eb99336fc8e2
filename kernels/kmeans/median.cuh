// Each cluster's median in each column. The order of a cluster's members cannot change it.
#pragma once
#include "kmeans/state.cuh"

namespace swarmfit {

// Mirrors kmeans::gpu::arguments.
struct Medians {
  State state;
  u32* ends;  // of each cluster's members; the word after them starts at 0
  u32* members;
  real* medians;
};

// Gives each cluster its range of `members`.
extern "C" __global__ void place_members(const Medians job) {
  const u32 cluster = blockIdx.x * blockDim.x + threadIdx.x;
  if (cluster >= job.state.clusters || job.state.has_ended()) return;
  job.ends[cluster] = atomicAdd(&job.ends[job.state.clusters], u32(job.state.count(cluster)));
}

extern "C" __global__ void list_members(const Medians job) {
  const u32 row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= job.state.rows || job.state.has_ended()) return;
  job.members[atomicAdd(&job.ends[job.state.labels[row]], 1)] = row;
}

// Integers in the order of the values.
inline Bits ordered(real value) { return bits_of(value) & SIGN_BIT ? ~bits_of(value) : bits_of(value) | SIGN_BIT; }
inline real value_of(Bits key) { return from_bits(key & SIGN_BIT ? key ^ SIGN_BIT : ~key); }

// A block of 256 threads for each cluster and column finds the lower middle value a byte at a time.
extern "C" __global__ void __launch_bounds__(256) find_medians(const Medians job) {
  __shared__ u32 bins[256], chosen, below;
  __shared__ Bits next;
  const State& state = job.state;
  const u32 cluster = blockIdx.x / state.columns, count = state.count(cluster);
  if (count == 0 || state.has_ended()) return;
  const u32* members = job.members + (job.ends[cluster] - count);
  const real* column = state.x + blockIdx.x % state.columns * state.rows;

  Bits found = 0, known = 0;
  u32 rank = (count - 1) / 2, equals = 0;
  for (int shift = 8 * sizeof(real) - 8; shift >= 0; shift -= 8) {
    bins[threadIdx.x] = 0;
    __syncthreads();
#pragma unroll 4
    for (u32 member = threadIdx.x; member < count; member += 256) {
      const Bits key = ordered(__ldg(column + __ldg(members + member)));
      if ((key & known) == found) atomicAdd(&bins[key >> shift & 255], 1);
    }
    __syncthreads();
    u32 before = 0;
    for (u32 bin = 0; bin < threadIdx.x; bin++) before += bins[bin];
    if (before <= rank && rank < before + bins[threadIdx.x]) chosen = threadIdx.x, below = before, next = ~Bits(0);
    __syncthreads();
    found |= Bits(chosen) << shift, known |= Bits(255) << shift, rank -= below, equals = bins[chosen];
    __syncthreads();
  }

  Bits upper = found;
  if (count % 2 == 0 && rank + 1 == equals) {
    Bits least = ~Bits(0);
    for (u32 member = threadIdx.x; member < count; member += 256) {
      const Bits key = ordered(column[members[member]]);
      if (key > found) least = min(least, key);
    }
    atomicMin(&next, least);
    __syncthreads();
    upper = next;
  }
  if (threadIdx.x == 0) job.medians[blockIdx.x] = value_of(found) / 2 + value_of(upper) / 2;
}

}  // namespace swarmfit
