// Turns a batch's tallies into means and spreads, in place, once its last time slice has ended.
// A block handles one channel of one parameter set.
#include "batch.cuh"

using namespace swarmfit;

// Mirrors backend::gpu::arguments::Averaging.
struct Averaging {
  u64 *tallies, *square_tallies;
  const TimeSlice* time_slice;
  double full_count;  // an output is a count over this
  double degrees;     // a spread is the sum of squared distances from the mean, over this
  u32 outputs, repetitions;
};

// The sum over this lane and those before it.
__device__ inline u64 warp_running_sum(u64 value) {
  for (u32 distance = 1; distance < 32; distance *= 2) {
    u64 before = __shfl_up_sync(~0u, value, distance);
    if (threadIdx.x % 32 >= distance) value += before;
  }
  return value;
}

// The arithmetic is that of backend::ensemble::moments.
extern "C" __global__ void average(const Averaging job) {
  if (job.time_slice->is_unfinished) return;
  u32 channels = gridDim.y;
  u64 count = 0, square = 0;
  // Each warp has a stretch of outputs, and first adds up all before it.
  u32 lane = threadIdx.x % 32, stretch = (job.outputs + blockDim.x - 1) / blockDim.x * 32;
  u32 start = threadIdx.x / 32 * stretch;
  auto index_of = [&](u32 output) { return (blockIdx.x * job.outputs + output) * channels + blockIdx.y; };
  for (u32 output = lane; output < start && output < job.outputs; output += 32) {
    count += job.tallies[index_of(output)], square += job.square_tallies ? job.square_tallies[index_of(output)] : 0;
  }
  count = warp_running_sum(count), square = warp_running_sum(square);
  __syncthreads();

  for (u32 first = start; first < start + stretch && first < job.outputs; first += 32) {
    u32 index = index_of(first + lane);
    bool exists = first + lane < job.outputs, has_square = exists && job.square_tallies;
    count = __shfl_sync(~0u, count, 31) + warp_running_sum(exists ? job.tallies[index] : 0);
    square = __shfl_sync(~0u, square, 31) + warp_running_sum(has_square ? job.square_tallies[index] : 0);
    if (!exists) continue;
    // Centring on the mean's integer part is exact, and leaves nothing large to cancel.
    long long sum = count, whole = sum / job.repetitions, rest = sum - whole * job.repetitions;
    double n = job.repetitions, full = job.full_count;
    double spread = (double)(square - whole * (count + rest)) - (double)rest * (double)rest / n;
    job.tallies[index] = __double_as_longlong(sum / (n * full));
    if (has_square) job.square_tallies[index] = __double_as_longlong(spread / (job.degrees * full * full));
  }
}
