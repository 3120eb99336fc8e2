// What a counting kernel receives, how its threads share the work, and how they add it together.
//
// A block works on one parameter set, and its threads claim repetitions as they come free. A launch is one time slice:
// when its time is up, threads suspend their repetitions, and the next launch resumes them. Outputs are integer counts,
// so their sums do not depend on any of this. A tally holds how much a sum changed since the previous output;
// average.cu adds those up.
#pragma once
#include "steering.cuh"
#include "time_slice.cuh"

namespace swarmfit {

// Of a parameter set.
struct Progress {
  u64 work;     // by the kernel's own measure
  u64 claimed;  // repetitions, including the claims that found none left
};

// Mirrors backend::gpu::arguments::KernelBatch.
struct Batch {
  const u32* constants;  // the same for all parameter sets
  const u32* tables;     // table_words for each parameter set
  const u64* seeds;
  const u32* order;  // the parameter set of each block; if null, blockIdx.x picks it
  u64 *tallies, *square_tallies;  // outputs x channels for each parameter set, modulo 2^64. The second may be null.
  Progress* progress;
  TimeSlice* time_slice;
  // A slot is a mark, and saved_words for a suspended repetition. Each thread has one, whose mark is its
  // repetition plus 1, or 0. In a staggered batch each repetition has one too, after those.
  u32* marks;
  u32* saved;
  u64 first_repetition, work_limit, slice_nanoseconds;
  u32 repetitions, outputs, table_words, first_set, saved_words;
  u32 first_halfway_slot;  // 0 unless the batch is staggered
  u32 lanes;  // how many of each warp take repetitions, where the kernel can leave some idle
  u32 padding;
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
class Worker {
 public:
  u32 repetition;  // the current one, counted from the batch's first

  __device__ explicit Worker(const Batch& batch)
      : batch_(batch),
        set_(batch.order ? batch.order[blockIdx.y * gridDim.x + blockIdx.x] : batch.first_set + blockIdx.x) {}

  __device__ u32 set() const { return set_; }
  __device__ u64 seed() const { return batch_.seeds[set()]; }
  __device__ u64 subsequence() const { return batch_.first_repetition + repetition; }
  __device__ const u32* table() const { return batch_.tables + (u64)set() * batch_.table_words; }

  // Called by whole warps.
  __device__ __forceinline__ PhiloxKeys keys() const {
    PhiloxKeys keys(seed());
#pragma unroll
    for (u32& key : keys.words) key = pinned(key, 0);
    return keys;
  }

  // Whether this block has work, and time for it. Called by the whole block before it begins.
  __device__ bool should_run() const {
    bool has_work = batch_.marks[slot(threadIdx.x)] || (threadIdx.x == 0 && progress().claimed < claims());
    if (!__syncthreads_or(has_work)) return false;
    if (__syncthreads_or(threadIdx.x == 0 && progress().work > batch_.work_limit)) return false;
    bool is_late = threadIdx.x == 0 && batch_.time_slice->is_too_late_to_begin(batch_.slice_nanoseconds);
    if (is_late) leave_unfinished();
    return !__syncthreads_or(is_late);
  }

  __device__ bool time_is_up() const { return batch_.time_slice->has_lasted(batch_.slice_nanoseconds); }
  __device__ void leave_unfinished() const { batch_.time_slice->is_unfinished = 1; }

  // Each repetition is claimed once. In a staggered batch they are then all claimed again, for their second halves.
  __device__ u64 claims() const { return batch_.first_halfway_slot ? 2ull * batch_.repetitions : batch_.repetitions; }

  // Takes the next `count` claims, and returns the first.
  __device__ u64 claim(u32 count) const { return atomicAdd(&batch_.progress[set()].claimed, (u64)count); }

  // Adds to the parameter set's work and says whether to go on. The sum only grows, so a parameter set fails
  // exactly when its complete sum would exceed the limit, in whatever order the threads run.
  __device__ bool spend(u64 work) const {
    return atomicAdd(&batch_.progress[set()].work, work) + work <= batch_.work_limit;
  }

  // The words that go with a repetition that a thread of this block suspends.
  __device__ volatile u32* saved(u32 thread = threadIdx.x) const { return words_of(slot(thread)); }
  __device__ void suspend() const { batch_.marks[slot(threadIdx.x)] = repetition + 1; }

  // Resumes the repetition that a thread suspended, if there is one.
  __device__ bool resume(u32 thread = threadIdx.x) {
    repetition = batch_.marks[slot(thread)] - 1;
    batch_.marks[slot(thread)] = 0;
    return repetition != ~0u;
  }

  // Whether others have yet to begin, for which the current repetition may be suspended halfway.
  __device__ bool others_wait() const { return progress().claimed < batch_.repetitions; }
  __device__ volatile u32* saved_halfway() const { return words_of(halfway_slot()); }

  // The thread that leaves a repetition halfway and the one that claims it again both call this. The second to
  // come gets true, and goes on with it.
  __device__ bool meet_halfway() const {
    __threadfence();
    bool is_second = atomicAdd(batch_.marks + halfway_slot(), 1u);
    __threadfence();
    return is_second;
  }

  // From this value of `values` on, the sums of its channel are larger by so much.
  __device__ void add(u32 value, u32 values, long long change, long long square_change) const {
    u32 index = set() * values + value;
    if (change) atomicAdd(batch_.tallies + index, (u64)change);
    if (square_change && batch_.square_tallies) atomicAdd(batch_.square_tallies + index, (u64)square_change);
  }

 private:
  __device__ const volatile Progress& progress() const { return batch_.progress[set()]; }

  __device__ u32 slot(u32 thread) const {
    return ((batch_.first_set + blockIdx.x) * gridDim.y + blockIdx.y) * blockDim.x + thread;
  }
  __device__ u32 halfway_slot() const {
    return batch_.first_halfway_slot + set() * batch_.repetitions + repetition;
  }
  __device__ u32* words_of(u32 slot) const { return batch_.saved + (u64)slot * batch_.saved_words; }

  const Batch& batch_;
  u32 set_;
};

}  // namespace swarmfit
