// One repetition's sites, as classes packed into words.
#pragma once
#include "lattice/table.cuh"

namespace swarmfit {

// A thread's own words. In shared memory they lie a block's size apart, so that no two lanes share a bank.
struct Workspace {
  u32* first;
  u32 stride;

  __device__ u32& operator[](int index) const { return first[index * stride]; }
};

// Spec::SITES may be 0, and then the number of sites is known only at run time.
template <class Spec>
class Chain {
  typedef Classes<Spec> Class;
  static constexpr int PLACES = Class::PLACES;

 public:
  // A group is the sites of one word.
  static constexpr int FIXED_GROUPS = (Spec::SITES + PLACES - 1) / PLACES;

  int counts[Spec::CHANNELS] = {};  // the sums of observe() over the sites

  // `start(site, face of its left neighbour)` gives each site's state, from left to right.
  template <class Start>
  __device__ Chain(Workspace workspace, int sites, Start start)
      : workspace_(workspace), groups_((sites + PLACES - 1) / PLACES) {
    for (int group = -1; group <= groups(); group++) word(group) = Class::INERT * (~0u / ((1u << Class::BITS) - 1));
    int left = Spec::face(Spec::END);
    word(0) += Class::LEFT * left;
    word(groups() - 1) += Class::RIGHT * left << Class::BITS * ((sites - 1) % PLACES);
#pragma unroll 1
    for (int site = 0; site < sites; site++) {
      int state = start(site, left);
      left = Spec::face(state);
      add(site, Class::addend(state - Class::INERT, left));
      for (int channel = 0; channel < Spec::CHANNELS; channel++) counts[channel] += Spec::observe(state, channel);
    }
  }

  __device__ int groups() const { return Spec::SITES ? FIXED_GROUPS : groups_; }

  // There is an inert word at each end, so the chain takes groups() + 2 words of the workspace.
  __device__ u32& word(int group) const { return workspace_[group + 1]; }

  // Two words in a row, the first being that of `group`.
  struct Pair {
    int group;
    u32 first, second;
  };

  // Returns the words that hold the site and both its neighbours.
  __device__ Pair change(int site, const Move<Spec>& move) {
    for (int channel = 0; channel < Spec::CHANNELS; channel++) counts[channel] += move.gain[channel];
    return add(site, move.addend);
  }

 private:
  __device__ Pair add(int site, long long addend) {
    int group = (site - 1) >> PLACES / 2;  // rounds down, for 2 or 4 places
    u64 both = word(group) | (u64)word(group + 1) << 32;
    both += (u64)addend << Class::BITS * ((site - 1) & (PLACES - 1));
    word(group) = (u32)both;
    word(group + 1) = (u32)(both >> 32);
    return Pair{group, (u32)both, (u32)(both >> 32)};
  }

  Workspace workspace_;
  int groups_;
};

}  // namespace swarmfit
