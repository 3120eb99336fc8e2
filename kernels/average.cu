// Turns each particle's tallies into means and variances, in place. One warp serves a particle.
#include "batch.cuh"

using namespace swarmfit;

// The sum over this lane and those before it.
__device__ inline u64 warp_running_sum(u64 value) {
  for (u32 distance = 1; distance < 32; distance *= 2) {
    u64 before = __shfl_up_sync(~0u, value, distance);
    if (threadIdx.x >= distance) value += before;
  }
  return value;
}

// An output is a count over `full_count`. The arithmetic is that of backend::ensemble::moments.
extern "C" __global__ void average(Tally* tallies, u64 outputs, u64 repetitions, u64 full_count) {
  Tally* row = tallies + blockIdx.x * outputs;
  u64 count = 0, square = 0;
  for (u64 first = 0; first < outputs; first += 32) {
    u64 output = first + threadIdx.x;
    Tally change = output < outputs ? row[output] : Tally{0, 0};
    count = __shfl_sync(~0u, count, 31) + warp_running_sum(change.count);
    square = __shfl_sync(~0u, square, 31) + warp_running_sum(change.square);
    if (output >= outputs) continue;
    // Centring on the mean's integer part is exact, and leaves nothing large to cancel.
    u64 whole = count / repetitions, rest = count % repetitions;
    double n = repetitions, full = full_count;
    double spread = (double)(square - whole * (count + rest)) - (double)rest * (double)rest / n;
    row[output].count = __double_as_longlong(count / (n * full));
    row[output].square = __double_as_longlong(spread / ((n - 1) * full * full));
  }
}
