// The super-relaxed example by a plain event-driven loop, which also counts its changes of state.
// Channels: force, the share parked, and the changes so far. p[14] is the input's peak.
#include "filament.cuh"
#undef LATTICE_MODEL
#define LATTICE_MODEL(Spec) typedef Spec Example;
#include "../../matlab/examples/models/super_relaxed.cu"

struct Rates {
  Rate of[Example::FACES][Example::FACES][Example::STATES][Example::STATES];
};

__device__ void setup(const real* p, Input, Rates& rates) {
  for (int sides = 0; sides < Example::FACES * Example::FACES; sides++) {
    int left = sides / Example::FACES, right = sides % Example::FACES;
    for (int from = 0; from < Example::STATES; from++) {
      for (int to = 0; to < Example::STATES; to++) {
        rates.of[left][right][from][to] = from == to ? 0 : Example::rate(p, from, to, left, right);
      }
    }
  }
}

__device__ void model(const real* p, Input input, Rng& rng, Output& out, const Rates& rates) {
  int states[Example::SITES + 2] = {}, changes = 0;
  auto rate = [&](int way) {
    const int* site = states + 1 + way / Example::STATES;
    return rates.of[Example::face(site[-1])][Example::face(site[1])][*site][way % Example::STATES];
  };
  constexpr int WAYS = Example::SITES * Example::STATES;
  // It comes to rest in the time before the input begins, and the changes of that time do not count.
  double time = -600;
  for (int k = 0; k < out.size(); k++) {
    while (true) {
      real total = 0;
      for (int way = 0; way < WAYS; way++) total += rate(way).at(p[14]);
      time += rng.exponential(total);
      if (time >= out.time(k)) break;
      real x = rng.uniform(0, total), level = input.at(time);
      int way = 0;
      while (way < WAYS && (x -= rate(way).at(level)) >= 0) way++;
      if (way < WAYS) states[1 + way / Example::STATES] = way % Example::STATES, changes += time > 0;
    }
    time = out.time(k);
    for (int channel = 0; channel < 2; channel++) {
      real sum = 0;
      for (int site = 1; site <= Example::SITES; site++) sum += Example::observe(states[site], channel);
      out.record(k, channel, sum / Example::SITES);
    }
    out.record(k, 2, changes);
  }
}
