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
#include "lattice/prepared.cuh"
#include "lattice/steady.cuh"
#include "lattice/survey.cuh"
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

// Defines the file's setup and model. For a protocol, the host makes SWARMFIT_FORM a macro for one of `Forms`.
#define LATTICE_MODEL(...)                                                                               \
  typedef SWARMFIT_FORM<__VA_ARGS__> SwarmfitLattice;                                                    \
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
  typename SteadyState<Spec>::Beyond beyond;
};

// How a lattice's table is filled and its repetitions start, where it runs just as it is written.
template <class Spec>
struct PlainSetup : StartOf<Spec> {
  static_assert(!Optional<Spec>::names_factor(0), "A lattice with factor() is for the option Lattice of swarmfit.filament.");
  typedef NoExtras Extras;

  __device__ Extras extras(const real*, Watch) const { return {}; }

  __device__ bool fill(RateTable<Spec, real>& table, const real* p, real) {
    bool is_valid = true;
#pragma unroll 1
    for (int i = 0; i < Classes<Spec>::COUNT; i++) is_valid = is_valid && table.fill(i, p);
    return is_valid;
  }

  __device__ bool find_start(const real* p, double level) {
    if constexpr (Spec::STARTS_STEADY) {
      auto rate = [&](int, int from, int to, int left, int right) {
        Rate own = Optional<Spec>::rate(p, from, to, left, right);
        return own.constant + level * own.per_input;
      };
      return this->steady.solve(rate) && this->steady.sum_from_the_right({}, this->beyond);
    } else {
      return true;
    }
  }

  __device__ __forceinline__ void draw(const real* p, Watch watch, Rng& rng, Chain<Spec>& chain) const {
    chain.fill([&](int site, int left) {
      int state;
      if constexpr (Spec::STARTS_STEADY) state = this->steady.draw(this->beyond[site], 0, left, rng.uniform());
      else state = Spec::start(p, site, left, rng);
      if ((u32)state >= Spec::STATES) watch.stop(BAD_LATTICE);
      return state;
    });
  }

  // As for any model, its work is its random words.
  template <class Engine>
  __device__ u64 work_of(Watch, const Engine& engine) const { return 4 * engine.block; }

  __device__ float ticks(const Schedule& schedule) const { return schedule.ticks; }
};

template <class Spec, class Setup = PlainSetup<Spec>>
class LatticeModel : Setup {
  static_assert(1 <= Spec::SITES && Spec::SITES <= 256, "A lattice has 1 to 256 SITES.");
  static_assert(1 <= Spec::CHANNELS && Spec::CHANNELS <= 32, "A lattice has 1 to 32 CHANNELS.");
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
    real level = watch.job.input_channels ? watch.job.input[watch.job.input_samples] : 0;
    valid = valid && Setup::fill(table_, p, level);
#pragma unroll 1
    for (int i = 0; i < Class::COUNT; i++) valid = valid && table_.bound(8 * i).at(fmaxf(peak, 1)) <= MAX_RATE;
    if (!valid) watch.stop(BAD_LATTICE);
    if (!Setup::find_start(p, level)) watch.stop(NO_STEADY_STATE);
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
    u32 set = Worker(batch).set();
    auto extras = model->extras(job.parameters + set * job.parameter_stride, Watch{job, job.faults + set, SETUP_RANK});
    run_time_slice(batch, model->table_, model->first_scale_, Spec::SITES, Rules{job, *model}, extras);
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
    Engine<Spec, decltype(sink), real, typename Setup::Extras> engine(table_, schedule_of(watch.job), chain, sink,
                                                                      Setup::extras(p, watch));
    engine.start(draw(p, watch, rng, chain), first_scale_);
    for (; engine.is_running(); check(watch, engine)) engine.run_chunk(rng.stream().seed(), rng.repetition());
    engine.flush(out.size());
    rng.stream().seek(Setup::work_of(watch, engine));
  }
#endif

 private:
  __device__ static const Schedule& schedule_of(const Job& job) { return *(const Schedule*)job.schedule; }

  // Fills the chain for a new repetition, and returns the first random block that it left.
  __device__ __forceinline__ u64 draw(const real* p, Watch watch, Rng& rng, Chain<Spec>& chain) const {
    Setup::draw(p, watch, rng, chain);
    return (rng.stream().offset() + 3) / 4;
  }

  // After each chunk. Returns the work so far.
  template <class Engine>
  __device__ __forceinline__ u64 check(Watch watch, const Engine& engine) const {
    u64 work = Setup::work_of(watch, engine);
    watch.check(work);
    // Waits are whole ticks, so events that keep coming a few ticks apart would bend the clock.
    if (!engine.is_running() && engine.changes > 1000 + Setup::ticks(schedule_of(watch.job)) / 16) watch.stop(BAD_LATTICE);
    return work;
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

    // As for any model, its outputs count too.
    template <class Engine>
    __device__ __forceinline__ u64 work_of(const Worker& worker, const Engine& engine) const {
      u64 work = model.check(watch(worker), engine) + job.outputs * Spec::CHANNELS;
      if (engine.is_running()) return 0;
      if (work > job.work_limit) watch(worker).stop(WORK_LIMIT);
      return work;
    }
  };
#endif

  RateTable<Spec, real> table_;
  float first_scale_;
};

// With UNITS of 0, a lattice keeps its own SITES.
template <int UNITS, int CHANNELS, int KINDS>
struct Forms {
  template <class Given, bool IS_PILOT, class Spec = Prepared<Given, UNITS, CHANNELS, KINDS, IS_PILOT>>
  using Running = LatticeModel<Spec, PreparedSetup<Given, Spec, KINDS>>;

  template <class Given>
  using Course = Running<Given, false>;
  template <class Given>
  using Pilot = Running<Given, true>;
  template <class Given>
  using Survey = swarmfit::Survey<Given, Prepared<Given, UNITS, CHANNELS, KINDS, false>::SITES, CHANNELS, KINDS>;
};

}  // namespace swarmfit

template <class Spec>
using SWARMFIT_FORM = swarmfit::LatticeModel<Spec>;
