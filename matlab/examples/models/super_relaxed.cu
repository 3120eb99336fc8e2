// The thin filament with a super-relaxed state: a unit's myosin head can park, and must leave that state to bind.
// Parameters: the filament's 12, then the rates of parking and of leaving. Channels: force, the share parked.
#include "filament.cuh"

struct SuperRelaxed : Filament {
  // States 6 to 9 are B0, B1, C0 and C1 with a parked head.
  static constexpr int PARKED = 6, STATES = 10, WAYS = 4, CHANNELS = 2;
  static constexpr bool STARTS_STEADY = true;

  __device__ static int face(int state) { return Filament::face(state % PARKED); }
  __device__ static int observe(int state, int channel) { return channel ? state >= PARKED : face(state) == M; }

  __device__ static Rate rate(const real* p, int from, int to, int left, int right) {
    if (to == from + PARKED) return p[12];
    if (to == from - PARKED) return p[13];
    return from / PARKED == to / PARKED ? Filament::rate(p, from % PARKED, to % PARKED, left, right) : 0;
  }
};

LATTICE_MODEL(SuperRelaxed)
