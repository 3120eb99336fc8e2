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
#include "user/run.cuh"

using swarmfit::Lattice;
using swarmfit::Rate;

// Defines the file's setup and model.
#define LATTICE_MODEL(...)                                                                          \
  typedef swarmfit::LatticeModel<__VA_ARGS__> SwarmfitLattice;                                      \
  __device__ void setup(const real* swarmfit_p, Input swarmfit_input, SwarmfitLattice& swarmfit_table) { \
    swarmfit_table.fill(swarmfit_p, swarmfit_input);                                                \
  }                                                                                                 \
  __device__ __forceinline__ void model(const real* swarmfit_p, Input swarmfit_input, Rng& swarmfit_rng, \
                                        Output& swarmfit_out, const SwarmfitLattice& swarmfit_table) { \
    swarmfit_table.repeat(swarmfit_p, swarmfit_input, swarmfit_rng, swarmfit_out);                  \
  }

namespace swarmfit {

#ifdef __CUDA_ARCH__
extern __shared__ u32 workspace_words[];
#endif

template <class Spec>
class LatticeModel {
  static_assert(1 <= Spec::SITES && Spec::SITES <= 256, "A lattice has 1 to 256 SITES.");
  static_assert(1 <= Spec::CHANNELS && Spec::CHANNELS <= 16, "A lattice has 1 to 16 CHANNELS.");
  typedef Classes<Spec> Class;

  // Each output is the mean of observe() over the sites.
  struct Sink {
    Output& out;

    __device__ __forceinline__ void operator()(u32 first, u32 end, const int* counts) const {
      real means[Spec::CHANNELS];
      for (int channel = 0; channel < Spec::CHANNELS; channel++) means[channel] = (real)counts[channel] / Spec::SITES;
#pragma unroll 1
      for (u32 k = first; k < end; k++) {
        for (int channel = 0; channel < Spec::CHANNELS; channel++) out.record(k, channel, means[channel]);
      }
    }
  };

 public:
  static constexpr u32 SWARMFIT_WORKSPACE_WORDS = Chain<Spec>::FIXED_GROUPS + 2;

  __device__ void fill(const real* p, Input input) {
    constexpr float MAX_RATE = 1e12f;  // sums of such rates stay far from the end of single precision
    bool valid = true;
    for (int state = 0; state < Spec::STATES; state++) valid &= (u32)Spec::face(state) < Class::FACES;
#pragma unroll 1
    for (int i = 0; i < Class::COUNT; i++) {
      valid = valid && table_.fill(i, p) && table_.totals[i].at(fmaxf(schedule_of(input).peak, 1)) <= MAX_RATE;
    }
    if (!valid) input.watch().stop(BAD_LATTICE);
  }

  __device__ __forceinline__ void repeat(const real* p, Input input, Rng& rng, Output& out) const {
#ifdef __CUDA_ARCH__
    Workspace workspace{workspace_words + threadIdx.x, blockDim.x};
#else
    u32 words[SWARMFIT_WORKSPACE_WORDS];
    Workspace workspace{words, 1};
#endif
    Chain<Spec> chain(workspace, Spec::SITES, [&](int site, int left) {
      int state = Spec::start(p, site, left, rng);
      if ((u32)state >= Spec::STATES) input.watch().stop(BAD_LATTICE);
      return state;
    });
    Engine<Spec, Sink, real> engine(table_, schedule_of(input), chain, Sink{out});
    engine.run(out.size(), [&] { return rng.stream().whole_block(); }, [] { return true; });
    // Waits are whole ticks, so events that keep coming a few ticks apart would bend the clock.
    bool too_fast = engine.changes > 1000 + schedule_of(input).ticks / 16;
    if (too_fast || out.channels() != Spec::CHANNELS) input.watch().stop(BAD_LATTICE);
  }

 private:
  __device__ static const Schedule& schedule_of(Input input) { return *(const Schedule*)input.watch().job.schedule; }

  RateTable<Spec, real> table_;
};

}  // namespace swarmfit
