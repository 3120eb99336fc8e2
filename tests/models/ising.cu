// Glauber's chain between two ends that point up, in a field that the input gives. STATES may be 2 or more: a
// site's spin is its state's parity, and the rest is a counter that runs round at the rate p[2].
#include "lattice.cuh"

#ifndef COUNTER
#define COUNTER 1
#define LENGTH 5
#endif

struct Ising : Lattice {
  static constexpr int STATES = 2 * COUNTER, SITES = LENGTH, END = 1, CHANNELS = 2;

  // Spins start at random.
  __device__ static int start(const real*, int, int, Rng& rng) { return rng.uniform() < 0.25; }
  __device__ static int observe(int state, int channel) { return channel ? state / 2 : state % 2 * 2 - 1; }

  __device__ static Rate rate(const real* p, int from, int to, int left, int right) {
    if (to == (from + 2) % STATES) return p[2];
    if (to != (from ^ 1)) return 0;
    int aligned = (from % 2 == left % 2) + (from % 2 == right % 2) - 1;
    return p[0] / 2 * (1 - p[1] * aligned) + per_input(from % 2 ? p[3] : 0);
  }
};

LATTICE_MODEL(Ising)
