// An Ornstein-Uhlenbeck process, dx = rate (level - x) dt + noise dW, by the Euler-Maruyama method.
// Parameters: rate, level, noise, start.
#ifndef STEPS
#define STEPS 10  // between two outputs; change it with Define
#endif

__device__ void model(const real* p, Input input, Rng& rng, Output& out) {
  real rate = p[0], level = p[1], noise = p[2], x = p[3];
  out.record(0, x);
  for (int k = 1; k < out.size(); k++) {
    real dt = (out.time(k) - out.time(k - 1)) * (real(1) / STEPS);
    real pull = rate * dt, kick = noise * sqrt(dt);
#pragma unroll 2  // normals come in pairs, so this saves asking whether one is left
    for (int step = 0; step < STEPS; step++) x = fma(kick, rng.normal(), fma(pull, level - x, x));
    out.record(k, x);
  }
}
