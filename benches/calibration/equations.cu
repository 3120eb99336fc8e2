// Pairs of differential equations, solved by the classic Runge-Kutta method. The option Define names one as SYSTEM.

struct Pair {
  real a, b;
  __device__ Pair plus(real step, Pair slope) const { return {a + step * slope.a, b + step * slope.b}; }
};

// The infected and the susceptible share.
struct Epidemic {
  static __device__ Pair start(const real* p) { return {0.01, 0.99}; }
  static __device__ Pair slope(const real* p, Pair y) { return {p[0] * y.a * y.b - p[1] * y.a, -p[0] * y.a * y.b}; }
};

// The first two species of A -> B -> C.
struct Reactions {
  static __device__ Pair start(const real* p) { return {p[2], 0.05}; }
  static __device__ Pair slope(const real* p, Pair y) { return {-p[0] * y.a, p[0] * y.a - p[1] * y.b}; }
};

struct PredatorAndPrey {
  static __device__ Pair start(const real* p) { return {30, 4}; }
  static __device__ Pair slope(const real* p, Pair y) { return {y.a * (p[0] - p[1] * y.b), y.b * (p[3] * y.a - p[2])}; }
};

__device__ void model(const real* p, Input input, Rng& rng, Output& out) {
  const int STEPS = 4;
  Pair y = SYSTEM::start(p);
  for (int k = 0; k < out.size(); k++) {
    real h = (out.time(k) - (k ? out.time(k - 1) : 0)) / STEPS;
    for (int step = 0; step < STEPS; step++) {
      Pair s1 = SYSTEM::slope(p, y), s2 = SYSTEM::slope(p, y.plus(h / 2, s1));
      Pair s3 = SYSTEM::slope(p, y.plus(h / 2, s2)), s4 = SYSTEM::slope(p, y.plus(h, s3));
      y = y.plus(h / 6, s1).plus(h / 3, s2).plus(h / 3, s3).plus(h / 6, s4);
    }
    out.record(k, 0, y.a);
    if (out.channels() > 1) out.record(k, 1, y.b);
  }
}
