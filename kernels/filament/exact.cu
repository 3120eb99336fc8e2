// The filament on the exact lattice engine. src/model/simulator/filament/exact.rs is the CPU's twin.
#include "filament/built_in.cuh"
#include "lattice/time_slice.cuh"

using namespace swarmfit;

struct Rules {
  __device__ __forceinline__ u64 draw(const Worker& worker, Chain<BuiltIn>& chain) const {
    return draw_units(worker, chain);
  }

  // Its work is its changes of state.
  template <class Engine>
  __device__ u64 work_of(const Worker&, Engine& engine) const {
    u32 changes = engine.changes;
    engine.changes = 0;
    return changes;
  }
};

// A short filament is quickest with five warps for each scheduler.
#if defined(SWARMFIT_SPECIALIZED) && SWARMFIT_UNITS <= 32 && 100 * __CUDACC_VER_MAJOR__ + __CUDACC_VER_MINOR__ >= 1204
#define BOUNDS __maxnreg__(92)
#else
#define BOUNDS SWARMFIT_SLICE_BOUNDS
#endif

extern "C" __global__ void BOUNDS filament_exact(const Batch batch) {
  if (!Worker(batch).should_run()) return;
  const SetConstants& set = set_of(Worker(batch));
  fill_tables(set);
  __syncthreads();
  float first_scale = Weights<BuiltIn, float>::first_scale(table, ((const Schedule*)batch.constants)->peak);
  run_time_slice(batch, *pinned_in_shared_memory(&table), first_scale, set.units, Rules());
}
