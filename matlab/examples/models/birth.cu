// A count that rises at random until it reaches 5, and then stays there. Parameter: the rate of a birth.
__device__ void model(const real* p, Input input, Rng& rng, Output& out) {
  real time = 0;
  for (int count = 0; count < 5; count++) {
    time += rng.exponential(p[0]);
    out.record_until(time, count);
  }
  out.record_until(INFINITY, 5);
}
