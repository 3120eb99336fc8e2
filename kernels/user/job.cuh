// What a user's model receives from the host, and how a repetition is stopped.
#pragma once
#include "cancel.cuh"
#include "sizes.cuh"
#include "summary.cuh"
#ifdef __CUDA_ARCH__
#include "time_slice.cuh"
#endif

typedef SWARMFIT_REAL real;

namespace swarmfit {

// Mirrors backend::job::Slicing. On the GPU, a warp that finds the launch's time up leaves its work to the next one.
struct Slicing {
  struct TimeSlice* clock;
  bool* is_pending;  // for each warp
  u64 nanoseconds;
  u64 is_resumed;  // if not, all are pending

#ifdef __CUDA_ARCH__
  // Called by the whole warp.
  __device__ __forceinline__ bool admits(u32 warp) const {
    bool runs = false;
    if (threadIdx.x % 32 == 0 && (!is_resumed || is_pending[warp])) {
      runs = !clock->is_too_late_to_begin(nanoseconds);
      is_pending[warp] = !runs;
      if (!runs) clock->is_unfinished = 1;
    }
    return __any_sync(~0u, runs);
  }
#endif
};

// Mirrors backend::job::Job. Parameter sets are counted from the start of the pass.
struct Job {
  const real* times;
  const real* input;  // its times, then each channel
  const real* data;
  const u32* data_starts;  // of each array, and the end of the last
  const void* schedule;    // only for a lattice
  const struct CellNode* cell_nodes;  // these two only where repetitions are counted into cells
  const struct CellBranch* cell_branches;
  const real* parameters;
  const u64* seeds;
  char* tables;
  real* values;        // for each group: outputs x channels, and then the work, each for GROUP repetitions
  Summary* summaries;  // for each group, one for each such value, or else for each cell and the work
  u64* faults;
  Cancel cancel;
  Slicing slicing;
  u64 first_repetition, work_limit;
  double unrecorded;       // the value of an output that a repetition does not record
  u32 repetitions_before;  // of each parameter set, in earlier passes
  u32 repetitions, first_set, sets, parameter_stride;
  u32 outputs, channels, input_samples, input_channels, arrays;
  float input_density;  // samples for each unit of time, to guess an index
  u32 repetition_step;  // how many repetitions after the one before it each parameter set starts
  u32 cells, cell_trees;
};

// What a compiled model asks of its host. Mirrors backend::job::Needs.
struct Needs {
  u32 table_bytes, sites;
};

// Mirrors backend::job::Fault.
enum Fault : u32 {
  WORK_LIMIT = 1, BAD_DRAW, BAD_LATTICE, DIVISION_BY_ZERO,
  OUTPUT_INDEX, OUTPUT_CHANNEL, INPUT_CHANNEL, DATA_ARRAY, DATA_INDEX, ARRAY_INDEX, NO_STEADY_STATE, CANCEL,
  NOT_FINITE
};

// A fault's word holds 4 bits of kind and 30 of the index at fault.
__device__ constexpr u64 word_of(Fault kind, u32 index) { return (u64)kind << 30 | index % (1 << 30); }

// Draws and records call Watch::check this many blocks or calls apart.
constexpr u32 CHECK_INTERVAL = 256;

#ifdef __CUDA_ARCH__
// Above the word stand 30 bits of rank, and a parameter set keeps its highest. Earlier repetitions rank higher and give
// way to no later one, so the outcome does not depend on the schedule.
constexpr u32 CANCEL_RANK = (1 << 30) - 1, SETUP_RANK = CANCEL_RANK - 1, FIRST_REPETITION_RANK = SETUP_RANK - 1;

// Ends the calling thread. Where the compiler sees an exit, it gives up on bringing divergent lanes together
// again, so this is out of line and looks as if it might return.
__device__ __noinline__ void exit_with(volatile u64* fault, u64 word) {
  if (atomicMax((u64*)fault, word) != ~0ull) asm volatile("exit;");
}
#else
// user/serve.h catches it.
struct Stopped {
  u64 fault;
};

[[noreturn]] __noinline__ __attribute__((cold)) static void throw_fault(Fault kind, u32 index) {
  throw Stopped{word_of(kind, index)};
}
#endif

// Watches over one parameter set's repetition.
struct Watch {
  const Job& job;
#ifdef __CUDA_ARCH__
  volatile u64* fault;
  u32 rank;

  // Ends the repetition, and fails its parameter set.
  __device__ __forceinline__ void stop(Fault kind, u32 index = 0) const {
    exit_with(fault, (u64)(kind == CANCEL ? CANCEL_RANK : rank) << 34 | word_of(kind, index));
  }

  // Stops if this much work is too much, an earlier repetition of the parameter set has failed, or the user interrupts.
  __device__ __forceinline__ void check(u64 work) const {
    bool cancelled = job.cancel.is_set();
    if (cancelled | (work > job.work_limit) | ((u32)(*fault >> 34) > rank)) stop(cancelled ? CANCEL : WORK_LIMIT);
  }
#else
  __forceinline__ void stop(Fault kind, u32 index = 0) const { throw_fault(kind, index); }

  // For any other reason to stop, the host ends the worker process.
  __forceinline__ void check(u64 work) const {
    if (work > job.work_limit) stop(WORK_LIMIT);
  }
#endif

  // An index from 0 to before `count`.
  template <class Index>
  __device__ __forceinline__ u32 checked(Index index, u32 count, Fault kind) const {
    static_assert(decltype(+index)(0.5) == 0, "An index must be a whole number: convert it with (int).");
    if (sizeof index > 4 ? (u64)index >= count : (u32)index >= count) {
      stop(kind, (u32)max(min((long long)index, (1ll << 29) - 1), -(1ll << 29)));
    }
    return (u32)index;
  }
};

}  // namespace swarmfit
