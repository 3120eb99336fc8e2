// What a prepared lattice receives in place of a parameter set, and the members that a user's lattice may leave out.
#pragma once
#include "lattice/table.cuh"
#include "user/job.cuh"

namespace swarmfit {

// Mirrors model::simulator::lattice::rows, which says what each value is. The parameters of each kind of site follow.
struct Row {
  enum Setting { STRIDE, FRACTION, LENGTH, SHORTEST, LONGEST, LEVEL, SPEED, LAPS, START, RESTRETCH, WORK, SETTINGS };
  enum Start { EXACT, OWN, IN_TURN, ALL_IN };

  const real* values;

  __device__ real operator[](Setting setting) const { return values[setting]; }
  __device__ const real* parameters(int kind) const { return values + SETTINGS + kind * (int)values[STRIDE]; }
};

// One transition, between these neighbour classes.
struct Transition {
  int from, to, left, right;
};

template <class Given>
struct Optional {
  template <class Own = Given, class = decltype(Own::factor((const real*)0, 0, 0, 0, 0, (real)0, (real)0))>
  __device__ static constexpr bool has_factor(int) { return true; }
  __device__ static constexpr bool has_factor(...) { return false; }

  // A member of that name with other arguments would otherwise be ignored.
  template <class Own = Given, class = decltype(&Own::factor)>
  __device__ static constexpr bool names_factor(int) { return true; }
  __device__ static constexpr bool names_factor(...) { return false; }

  __device__ static real factor(const real* p, Transition step, real force, real length) {
    if constexpr (has_factor(0)) return Given::factor(p, step.from, step.to, step.left, step.right, force, length);
    else return 1;
  }

  // Out of line, since a model's rates may be long and are wanted in several places.
  __device__ __noinline__ static Rate rate(const real* p, int from, int to, int left, int right) {
    return from == to ? Rate(0) : Rate(Given::rate(p, from, to, left, right));
  }

  // Whether a transition's factor differs between the forces that so many sites can bear.
  __device__ static bool feels_force(const real* p, Transition step, int sites, real length) {
    bool differs = false;
    if constexpr (has_factor(0)) {
      real without = factor(p, step, 0, length);
#pragma unroll 1
      for (int force = 1; force <= sites; force++) differs |= factor(p, step, (real)force / sites, length) != without;
    }
    return differs;
  }
};

}  // namespace swarmfit
