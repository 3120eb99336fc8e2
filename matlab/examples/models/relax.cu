// A noisy quantity that follows its input. Parameters: rate (1/ms), gain, noise.
__device__ void model(const real* p, Input input, Rng& rng, Output& out) {
  real rate = p[0], gain = p[1], noise = p[2], x = 0;
  for (int k = 1; k < out.size(); k++) {
    real dt = out.time(k) - out.time(k - 1);
    x += rate * dt * (gain * input.at(out.time(k - 1)) - x) + noise * sqrt(dt) * rng.normal();
    out.record(k, max(x, 0));  // the detector sees nothing below 0
  }
}
