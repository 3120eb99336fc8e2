// Lays out the totals of a user's model as the host keeps them, so that one copy brings them there.
#include "summary.cuh"
#include "time_slice.cuh"

using namespace swarmfit;

// Mirrors backend::job::Fault.
constexpr u64 NOT_FINITE = 13ull << 30;

// Mirrors backend::gpu::arguments::Finish.
struct Finish {
  const Summary* totals;  // for each parameter set: an output's channels together, and at the end its work
  const u64* faults;
  TimeSlice* time_slice;
  // The results. A channel's outputs lie together, and the variances may be null.
  u64 *is_unfinished, *reported_faults;
  double *work, *means, *variances;
  double per_degree;
  u32 outputs, channels;
};

// A block handles one parameter set. The arithmetic is that of backend::job::Results::store.
extern "C" __global__ void finish(const Finish job) {
  const u32 set = blockIdx.x, values = job.outputs * job.channels;
  const Summary* totals = job.totals + (u64)set * (values + 1);
  bool is_finite = true;
  for (u32 value = threadIdx.x; value < values; value += blockDim.x) {
    const Summary total = totals[value % job.outputs * job.channels + value / job.outputs];
    is_finite &= isfinite(total.mean);
    job.means[(u64)set * values + value] = total.mean;
    if (job.variances) {
      const double infinity = __longlong_as_double(0x7FFull << 52);
      job.variances[(u64)set * values + value] = fmin(total.spread, infinity) * job.per_degree;
    }
  }
  is_finite = __syncthreads_and(is_finite);
  if (threadIdx.x > 0) return;
  job.reported_faults[set] = job.faults[set] || is_finite ? job.faults[set] : NOT_FINITE;
  job.work[set] = totals[values].mean;
  if (set == 0) *job.is_unfinished = job.time_slice->is_unfinished, *job.time_slice = {};
}
