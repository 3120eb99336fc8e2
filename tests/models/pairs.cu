// A lattice that obeys detailed balance, with pair energies that differ by direction. Parameters: the energy of each
// of the nine ordered pairs of states, and an extra rate from state 0 to state 1 that breaks the balance.
#include "lattice.cuh"

struct Pairs : Lattice {
  static constexpr int STATES = 3, SITES = 4, CHANNELS = 2, END = 2;
  static constexpr bool STARTS_STEADY = true;

  __device__ static Rate rate(const real* p, int from, int to, int left, int right) {
    real energy = p[3 * left + from] + p[3 * from + right];
    return to == 1 ? per_input(exp(energy)) + (from == 0 ? p[9] : 0) : Rate(exp(energy));
  }

  __device__ static int observe(int state, int channel) { return state == channel; }
};

LATTICE_MODEL(Pairs)
