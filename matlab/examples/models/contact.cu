// The contact process: an infection passes between neighbours in a line, and each site recovers on its own.
// Parameters: infection by each sick neighbour, recovery, and infection from outside for each unit of the input.
#include "lattice.cuh"

struct Contact : Lattice {
  enum { HEALTHY, SICK };
  static constexpr int STATES = 2, SITES = 50;

  __device__ static Rate rate(const real* p, int from, int to, int left, int right) {
    if (to == HEALTHY) return p[1];
    return p[0] * ((left == SICK) + (right == SICK)) + per_input(p[2]);
  }

  __device__ static int observe(int state, int channel) { return state == SICK; }
};

LATTICE_MODEL(Contact)
