// Networks of two species, run by Gillespie's method. The option Define names one as NETWORK.

struct Reaction {
  real rate;
  int change_a, change_b;
};

struct Transcription {
  static constexpr int A = 0, B = 0;
  static __device__ Reaction reaction(int j, const real* p, int a, int b) {
    return j == 0 ? Reaction{p[0], 1, 0} : j == 1 ? Reaction{p[1] * a, -1, 0} : Reaction{};
  }
};

// The infected and the susceptible. With five cases at the start, few outbreaks die out.
struct Outbreak {
  static constexpr int A = 5, B = 295;
  static __device__ Reaction reaction(int j, const real* p, int a, int b) {
    return j == 0 ? Reaction{p[0] * a * b / 300, 1, -1} : j == 1 ? Reaction{p[1] * a, -1, 0} : Reaction{};
  }
};

struct Colony {
  static constexpr int A = 8, B = 0;
  static __device__ Reaction reaction(int j, const real* p, int a, int b) {
    return j == 0 ? Reaction{p[0] * a, 1, 0} : j == 1 ? Reaction{p[0] * a * a / p[1], -1, 0} : Reaction{};
  }
};

// mRNA and protein.
struct Expression {
  static constexpr int A = 0, B = 0;
  static __device__ Reaction reaction(int j, const real* p, int a, int b) {
    return j == 0 ? Reaction{p[0], 1, 0} : j == 1 ? Reaction{p[1] * a, -1, 0} : j == 2 ? Reaction{p[2] * a, 0, 1} : Reaction{0.1 * b, 0, -1};
  }
};

// Dimers and monomers.
struct Dimerisation {
  static constexpr int A = 0, B = 200;
  static __device__ Reaction reaction(int j, const real* p, int a, int b) {
    return j == 0 ? Reaction{p[0] * b * (b - 1) / 200, 1, -2} : j == 1 ? Reaction{p[1] * a, -1, 2} : Reaction{};
  }
};

__device__ void model(const real* p, Input input, Rng& rng, Output& out) {
  int a = NETWORK::A, b = NETWORK::B;
  for (real t = 0; t <= out.time(out.size() - 1);) {
    Reaction all[4];
    real total = 0;
    for (int j = 0; j < 4; j++) total += (all[j] = NETWORK::reaction(j, p, a, b)).rate;
    t += rng.exponential(total);
    out.record_until(t, 0, a);
    if (out.channels() > 1) out.record_until(t, 1, b);
    real left = rng.uniform() * total;
    int j = 0;
    while (j < 3 && (left -= all[j].rate) > 0) j++;
    a += all[j].change_a, b += all[j].change_b;
  }
}
