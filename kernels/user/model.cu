// A user's model as a program. The host writes "swarmfit_headers.cuh", which includes those of our headers that the
// model asks for, and "swarmfit_source.cuh", which includes their file.
#ifndef __CUDA_ARCH__
#include "user/host.h"
// The compiler checks the indices of the user's arrays. Checks of ours would double the cost of a random number.
#undef __device__
#define __device__ __attribute__((no_sanitize("bounds", "object-size")))
#endif
#include "user/standard.cuh"
#include "user/curand.cuh"
#include "user/run.cuh"
#ifndef __CUDA_ARCH__
#include "user/serve.h"
#endif

using swarmfit::Input;
using swarmfit::Output;
using swarmfit::Rng;

// Stands for any table, and leads the search for a setup to the user's namespace.
struct SwarmfitAnyTable {
  template <class Table>
  __device__ operator Table&() const;
};

// A missing return, and a variable that is used before it is set, would give wrong numbers.
#ifdef __CUDA_ARCH__
#pragma nv_diag_error 940, 549
#endif

#include "swarmfit_headers.cuh"
#ifndef __CUDA_ARCH__
#undef __device__
#define __device__
#endif
#include "swarmfit_source.cuh"

// The user's macros are in force from here on, so every name is long.
struct SwarmfitModel {
  typedef decltype(swarmfit::table_of(model)) Table;

  template <class SwarmfitAny = SwarmfitAnyTable,
            class = decltype(setup((const real*)0, *(Input*)1, SwarmfitAny()))>
  __device__ static constexpr bool has_setup(int) { return true; }
  __device__ static constexpr bool has_setup(...) { return false; }

  template <class... SwarmfitArguments>
  __device__ __forceinline__ static void set_up(SwarmfitArguments&&... swarmfit_arguments) {
    setup(swarmfit_arguments...);
  }

  template <class... SwarmfitArguments>
  __device__ __forceinline__ static void run(SwarmfitArguments&&... swarmfit_arguments) {
    model(swarmfit_arguments...);
  }
};

typedef swarmfit::Runner<SwarmfitModel> SwarmfitRunner;

extern "C" {
#ifdef __CUDA_ARCH__
__device__ swarmfit::Needs swarmfit_needs = {SwarmfitRunner::TABLE_BYTES, SwarmfitRunner::SITES};

__global__ void swarmfit_setup(const swarmfit::Job swarmfit_job) { SwarmfitRunner::set_up_on_gpu(swarmfit_job); }
__global__ void swarmfit_run(const swarmfit::Job swarmfit_job) { SwarmfitRunner::run_on_gpu(swarmfit_job); }
#else
#pragma GCC visibility push(default)
// The host finds this in the library's bytes, since it never loads a model itself.
extern const struct {
  char mark[16];
  unsigned sites;
} swarmfit_needs = {"swarmfit sites:", SwarmfitRunner::SITES};

void swarmfit_serve(const char* swarmfit_task, const swarmfit::Services& swarmfit_services) {
  swarmfit::Server<SwarmfitRunner>::serve(*(const swarmfit::Request*)swarmfit_task, swarmfit_services);
}
#pragma GCC visibility pop
#endif
}
