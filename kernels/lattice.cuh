// Exact simulation of sites in a line, each a Markov chain whose rates depend on its neighbours and on the input.
// See docs/lattice.md.
//
//   struct Mine : Lattice {
//     static constexpr int STATES = 2, SITES = 20;
//     __device__ static Rate rate(const real* p, int from, int to, int left, int right) { ... }
//     __device__ static int observe(int state, int channel) { ... }
//   };
//   LATTICE_MODEL(Mine)
#pragma once
#include "lattice/engine.cuh"
#include "lattice/steady.cuh"
#include "user/run.cuh"
#ifdef __CUDA_ARCH__
#include "lattice/time_slice.cuh"
#endif

using swarmfit::Lattice;
using swarmfit::Rate;

// The GPU runs a lattice with a kernel of its own, which adds up counts.
#ifdef __CUDA_ARCH__
#define SWARMFIT_LATTICE_KERNEL                                                                  \
  extern "C" __global__ void SWARMFIT_SLICE_BOUNDS                                               \
      swarmfit_count(const swarmfit::LatticeJob swarmfit_job) {                                  \
    SwarmfitLattice::count(swarmfit_job.batch, swarmfit_job.job);                                \
  }
#else
#define SWARMFIT_LATTICE_KERNEL
#endif

// Defines the file's setup and model.
#define LATTICE_MODEL(...)                                                                               \
  typedef swarmfit::LatticeModel<__VA_ARGS__> SwarmfitLattice;                                           \
  __device__ void setup(const real* swarmfit_p, Input swarmfit_input, SwarmfitLattice& swarmfit_table) { \
    swarmfit_table.fill(swarmfit_p, swarmfit_input.watch());                                             \
  }                                                                                                      \
  __device__ __forceinline__ void model(const real* swarmfit_p, Input swarmfit_input, Rng& swarmfit_rng, \
                                        Output& swarmfit_out, const SwarmfitLattice& swarmfit_table) {   \
    swarmfit_table.repeat(swarmfit_p, swarmfit_input.watch(), swarmfit_rng, swarmfit_out);               \
  }                                                                                                      \
  SWARMFIT_LATTICE_KERNEL

namespace swarmfit {

#ifdef __CUDA_ARCH__
// Mirrors backend::gpu::arguments::LatticeJob.
struct LatticeJob {
  Batch batch;
  Job job;
};
#endif

// Only a lattice that starts steady keeps that state in its table.
template <class Spec, bool STARTS_STEADY = Spec::STARTS_STEADY>
struct StartOf {};
template <class Spec>
struct StartOf<Spec, true> {
  SteadyState<Spec> steady;
};

template <class Spec>
class LatticeModel : StartOf<Spec> {
  static_assert(1 <= Spec::SITES && Spec::SITES <= 256, "A lattice has 1 to 256 SITES.");
  static_assert(1 <= Spec::CHANNELS && Spec::CHANNELS <= 16, "A lattice has 1 to 16 CHANNELS.");
  typedef Classes<Spec> Class;

 public:
  static constexpr u32 SWARMFIT_SITES = Spec::SITES;

  __device__ void fill(const real* p, Watch watch) {
    constexpr float MAX_RATE = 1e12f;  // sums of such rates stay far from the end of single precision
    if (watch.job.channels < Spec::CHANNELS) watch.stop(OUTPUT_CHANNEL, watch.job.channels);
    bool valid = watch.job.channels == Spec::CHANNELS;
    // Squared counts are summed in 64 bits.
    float most_observed = 0x1p30f / Spec::SITES / sqrtf(watch.job.repetitions);
    for (int state = 0; state < Spec::STATES; state++) {
      valid &= (u32)Spec::face(state) < Class::NEIGHBOUR_CLASSES;
      for (int i = 0; i < Spec::CHANNELS; i++) valid &= fabsf((float)Spec::observe(state, i)) <= most_observed;
    }
    float peak = schedule_of(watch.job).peak;
#pragma unroll 1
    for (int i = 0; i < Class::COUNT; i++) {
      valid = valid && table_.fill(i, p) && table_.bound(8 * i).at(fmaxf(peak, 1)) <= MAX_RATE;
    }
    if (!valid) watch.stop(BAD_LATTICE);
    if constexpr (Spec::STARTS_STEADY) {
      real level = watch.job.input_channels ? watch.job.input[watch.job.input_samples] : 0;
      if (!this->steady.solve(p, level)) watch.stop(NO_STEADY_STATE);
    }
    first_scale_ = Weights<Spec, real>::first_scale(table_, peak);
  }

#ifdef __CUDA_ARCH__
  __device__ void repeat(const real*, Watch, Rng&, Output&) const {}

  __device__ __forceinline__ static void count(const Batch& batch, const Job& job) {
    if (!Worker(batch).should_run()) return;
    const LatticeModel* model = (const LatticeModel*)Worker(batch).table();
    // A block has 48 KiB, and a warp's chains come first.
    if constexpr (sizeof *model <= 16 << 10 && sizeof *model + 32 * 4 * Chain<Spec>::MAX_WORDS <= 47 << 10) {
      __shared__ uint4 copy[sizeof *model / 16];
      for (u32 i = threadIdx.x; i < sizeof *model / 16; i += blockDim.x) copy[i] = ((const uint4*)model)[i];
      __syncthreads();
      model = (const LatticeModel*)pinned_in_shared_memory(copy);
    }
    run_time_slice(batch, model->table_, model->first_scale_, Spec::SITES, Rules{job, *model});
  }
#else
  __forceinline__ void repeat(const real* p, Watch watch, Rng& rng, Output& out) const {
    // Each output is the mean of observe() over the sites.
    auto sink = [&](u32 first, u32 end, const int* counts) {
      for (u32 k = first; k < end; k++) {
        for (int i = 0; i < Spec::CHANNELS; i++) out.record(k, i, (real)counts[i] / Spec::SITES);
      }
    };
    Chain<Spec> chain(Spec::SITES);
    Engine<Spec, decltype(sink), real> engine(table_, schedule_of(watch.job), chain, sink);
    engine.start(draw(p, watch, rng, chain), first_scale_);
    for (; engine.is_running(); check(watch, engine)) engine.run_chunk(rng.stream().seed(), rng.repetition());
    engine.flush(out.size());
    rng.stream().seek(4 * engine.block);
  }
#endif

 private:
  __device__ static const Schedule& schedule_of(const Job& job) { return *(const Schedule*)job.schedule; }

  // Fills the chain for a new repetition, and returns the first random block that it left.
  __device__ __forceinline__ u64 draw(const real* p, Watch watch, Rng& rng, Chain<Spec>& chain) const {
    chain.fill([&](int site, int left) {
      int state;
      if constexpr (Spec::STARTS_STEADY) state = this->steady.draw(site, left, rng.uniform());
      else state = Spec::start(p, site, left, rng);
      if ((u32)state >= Spec::STATES) watch.stop(BAD_LATTICE);
      return state;
    });
    return (rng.stream().offset() + 3) / 4;
  }

  // After each chunk.
  template <class Engine>
  __device__ __forceinline__ static void check(Watch watch, const Engine& engine) {
    watch.check(4 * engine.block);
    // Waits are whole ticks, so events that keep coming a few ticks apart would bend the clock.
    if (!engine.is_running() && engine.changes > 1000 + schedule_of(watch.job).ticks / 16) watch.stop(BAD_LATTICE);
  }

#ifdef __CUDA_ARCH__
  struct Rules {
    const Job& job;
    const LatticeModel& model;

    __device__ Watch watch(const Worker& worker) const {
      return Watch{job, job.faults + worker.set(), FIRST_REPETITION_RANK - worker.repetition};
    }

    __device__ __forceinline__ u64 draw(const Worker& worker, Chain<Spec>& chain) const {
      watch(worker).check(0);
      Rng rng(watch(worker), worker.seed(), worker.subsequence());
      return model.draw(job.parameters + worker.set() * job.parameter_stride, watch(worker), rng, chain);
    }

    // As for any model, its work is its random words and its outputs.
    template <class Engine>
    __device__ __forceinline__ u64 work_of(const Worker& worker, const Engine& engine) const {
      check(watch(worker), engine);
      if (engine.is_running()) return 0;
      u64 work = 4 * engine.block + job.outputs * Spec::CHANNELS;
      if (work > job.work_limit) watch(worker).stop(WORK_LIMIT);
      return work;
    }
  };
#endif

  RateTable<Spec, real> table_;
  float first_scale_;
};

}  // namespace swarmfit
