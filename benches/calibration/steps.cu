// Random processes that take one exact step from each output to the next. The option Define names one as PROCESS.

// A bead that is released in an optical trap.
struct Bead {
  static constexpr real START = 10;
  static __device__ real next(const real* p, real x, real dt, Rng& rng) {
    real kept = exp(-p[0] * dt);
    return p[1] + (x - p[1]) * kept + 0.5 * sqrt(1 - kept * kept) * rng.normal();
  }
};

// The open ones of 200 ion channels.
struct Patch {
  static constexpr real START = 0;
  static __device__ real next(const real* p, real open, real dt, Rng& rng) {
    real moved = (1 - exp(-(p[0] + p[1]) * dt)) / (p[0] + p[1]);
    return open - rng.binomial(open, p[1] * moved) + rng.binomial(200 - open, p[0] * moved);
  }
};

// A price in geometric Brownian motion.
struct Price {
  static constexpr real START = 100;
  static __device__ real next(const real* p, real x, real dt, Rng& rng) {
    return x * exp((p[0] - 0.005) * dt + 0.1 * sqrt(dt) * rng.normal());
  }
};

// An allele's count among 1,000, under selection and back mutation, in the model of Wright and Fisher.
struct Allele {
  static constexpr real START = 100;
  static __device__ real next(const real* p, real count, real dt, Rng& rng) {
    return rng.binomial(1000, (1 - p[1]) * count * (1 + p[0]) / (1000 + count * p[0]));
  }
};

__device__ void model(const real* p, Input input, Rng& rng, Output& out) {
  real x = PROCESS::START;
  for (int k = 0; k < out.size(); k++) {
    x = PROCESS::next(p, x, out.time(k) - (k ? out.time(k - 1) : 0), rng);
    out.record(k, x);
  }
}
