// What a built-in kernel receives, and how it adds its repetitions together.
//
// A thread runs one repetition and blockIdx.y picks the particle. Outputs are integer counts, so
// their sums do not depend on the order of addition. A tally holds how much the sum changed since
// the previous output; average.cu adds those up.
#pragma once
#include "cancel.cuh"

namespace swarmfit {

struct Tally {
  u64 count, square;  // signed changes, modulo 2^64
};

// Mirrors backend::gpu::batch::KernelBatch.
struct Batch {
  const u32* constants;  // the same for all particles
  const u32* tables;     // table_words for each particle
  const u64* seeds;
  Tally* tallies;  // outputs for each particle
  u64* work;       // state changes of each particle
  Cancel cancel;
  u64 first_repetition, work_limit;
  u32 repetitions, outputs, table_words, first_particle;
};

// Sums over the block by warp shuffle, then shared memory. All threads must call it, the block must
// be whole warps, and only thread 0 gets the sum.
__device__ inline int block_sum(int value) {
  __shared__ int warp_sums[32];
  for (int distance = 16; distance; distance /= 2) value += __shfl_down_sync(~0u, value, distance);
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (u32 warp = 1; warp < blockDim.x / 32; warp++) value += warp_sums[warp];
  }
  __syncthreads();
  return value;
}

// One thread's part in a batch.
class Repetition {
 public:
  __device__ explicit Repetition(const Batch& batch)
      : batch_(batch),
        particle_(batch.first_particle + blockIdx.y),
        index_(blockIdx.x * blockDim.x + threadIdx.x),
        seed_(batch.seeds[particle_]) {}

  // False for the threads that only fill up the last block.
  __device__ bool exists() const { return index_ < batch_.repetitions; }
  __device__ const u32* table() const { return batch_.tables + (u64)particle_ * batch_.table_words; }

  __device__ Philox<> random_stream() const { return Philox<>(seed_, batch_.first_repetition + index_); }
  __device__ uint4 random_block(u64 block) const {
    return philox_block(seed_, batch_.first_repetition + index_, block);
  }

  // From `output` on, this repetition's count is `count`. For threads that are out of step.
  __device__ void record_alone(u32 output, int count) {
    add(output, count - recorded_, count * count - recorded_ * recorded_);
    recorded_ = count;
  }

  // The same, called by the whole block with one `output`: one atomic serves all its threads.
  __device__ void record_together(u32 output, int count) {
    if (!exists()) count = 0;
    int change = block_sum(count - recorded_);
    int square_change = block_sum(count * count - recorded_ * recorded_);
    if (threadIdx.x == 0) add(output, change, square_change);
    recorded_ = count;
  }

  // Adds to the particle's work and says whether to go on. The sum only grows, so a particle fails
  // exactly when its complete sum would pass the limit, whatever the schedule.
  __device__ bool spend_alone(u32 changes) const {
    return atomicAdd(batch_.work + particle_, (u64)changes) + changes <= batch_.work_limit && !batch_.cancel.is_set();
  }

  // The same, called by the whole block. All its threads get the same answer.
  __device__ bool spend_together(u32 changes) const {
    u32 all = block_sum(changes);
    return !__syncthreads_or(threadIdx.x == 0 && !spend_alone(all));
  }

  // Whether this block is still wanted. Called by the whole block before it begins.
  __device__ bool wanted() const { return spend_together(0); }

 private:
  __device__ void add(u32 output, int change, int square_change) const {
    Tally* tally = batch_.tallies + (u64)particle_ * batch_.outputs + output;
    if (change) atomicAdd(&tally->count, (u64)(long long)change);
    if (square_change) atomicAdd(&tally->square, (u64)(long long)square_change);
  }

  const Batch& batch_;
  u32 particle_, index_;
  u64 seed_;
  int recorded_ = 0;
};

}  // namespace swarmfit
