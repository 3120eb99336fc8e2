// Merges the summaries of parts of each parameter set's repetitions into those of larger wholes, in index order.
#include "summary.cuh"
#include "time_slice.cuh"

using namespace swarmfit;

// Mirrors backend::gpu::arguments::Merge. Both arrays are parameter sets x parts or wholes x values.
struct Merge {
  const Summary* parts;
  Summary* wholes;
  const TimeSlice* time_slice;
  u32 sets, values;
  u32 repetitions, part_size, whole_size;
  u32 before;  // repetitions that each whole holds already
};

// A thread handles one value of one whole.
extern "C" __global__ void merge(const Merge job) {
  u32 parts = (job.repetitions - 1) / job.part_size + 1, wholes = (job.repetitions - 1) / job.whole_size + 1;
  u32 index = blockIdx.x * blockDim.x + threadIdx.x;
  u32 value = index % job.values, set = index / job.values / wholes;
  if (set >= job.sets || job.time_slice->is_unfinished) return;
  u32 first = index / job.values % wholes * job.whole_size;
  u32 left = min(job.whole_size, job.repetitions - first), count = job.before;
  const Summary* part = job.parts + ((u64)set * parts + first / job.part_size) * job.values + value;

  Summary whole = count ? job.wholes[index] : Summary{0, 0};
  // Loading several parts before using any hides the memory's delay.
  constexpr u32 AHEAD = 8;
  while (left) {
    Summary ahead[AHEAD];
#pragma unroll
    for (u32 i = 0; i < AHEAD; i++) ahead[i] = i * job.part_size < left ? part[(u64)i * job.values] : Summary{0, 0};
#pragma unroll
    for (u32 i = 0; i < AHEAD; i++) {
      u32 size = min(job.part_size, left);
      if (size) whole.absorb(count, ahead[i], size);
      count += size, left -= size;
    }
    part += (u64)AHEAD * job.values;
  }
  job.wholes[index] = whole;
}
