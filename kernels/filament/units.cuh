// The thin filament as a lattice: all of it but the values of its rates. See docs/filament.md.
#pragma once
#include "lattice/table.cuh"

namespace swarmfit {

struct FilamentUnits : Lattice {
  // Blocked, closed or myosin-bound, without or with calcium. Neighbours see only that position.
  enum State { B0, B1, C0, C1, M0, M1 };
  enum Position { B, C, M };
  static constexpr int STATES = 6, FACES = 3, WAYS = 3, DRIVEN_WAYS = 1;
  __device__ static int face(int state) { return state / 2; }

  __device__ static int observe(int state, int /* channel */) { return face(state) == M; }

  // The first three ignore the neighbours.
  enum Step { BIND, RELEASE_FROM_B, RELEASE, OPEN, OPEN_WITHOUT_CALCIUM, BLOCK, ATTACH, DETACH, NO_STEP };

  __device__ static Step step(int from, int to) {
    if (face(to) == face(from)) return to > from ? BIND : from == B1 ? RELEASE_FROM_B : RELEASE;
    if (to == from + 2) return from == B1 ? OPEN : from == B0 ? OPEN_WITHOUT_CALCIUM : ATTACH;
    if (to == from - 2) return face(from) == C ? BLOCK : DETACH;
    return NO_STEP;
  }
};

}  // namespace swarmfit
