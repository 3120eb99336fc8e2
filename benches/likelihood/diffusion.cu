// A diffusion between two fixed bounds, with times in seconds. Parameters: drift, bound, non-decision time.
// Output c is a trial at strength c of the first data array. Its channels are the choice and the reaction time.
// A share LAPSES of the trials are guesses, at any time within 2 s.
__device__ void model(const real* p, Input input, Rng& rng, Output& out) {
  // Steps miss some crossings. A bound that is nearer by 0.5826 kicks makes up for that (Siegmund, 1979).
  const real step = STEP, kick = sqrt(step), bound = p[1] - 0.5826f * kick;
  for (int c = 0; c < out.size(); c++) {
    real x = 0, t = 0, drift = p[0] * input.data(0)[c] * step;
    if (rng.uniform() < LAPSES) {
      t = 2 * rng.uniform(), x = rng.uniform() - 0.5f;
    } else {
      int steps = 0;
      for (; fabs(x) < bound && steps < int(10 / STEP); steps++) x += drift + kick * rng.normal();
      t = p[2] + step * (steps + rng.uniform() - 0.5f);
    }
    out.record(c, 0, x > 0);
    out.record(c, 1, t);
  }
}
