// A decision: evidence diffuses until it reaches one of two bounds, which close in as time passes. Times are in seconds.
// Parameters: drift, bound, the bound's time constant, and the time that is not spent on deciding.
// The two outputs are the choice, 1 or 0, and the reaction time.
__device__ void model(const real* p, Input input, Rng& rng, Output& out) {
  const real step = 0.002f, kick = sqrt(step), shrinking = exp(-step / p[2]);
  real evidence = 0, bound = p[1], t = 0;
  // Steps miss some crossings. A bound that is nearer by 0.5826 kicks makes up for that (Siegmund, 1979).
  while (fabs(evidence) < bound - 0.5826f * kick) evidence += p[0] * step + kick * rng.normal(), bound *= shrinking, t += step;
  out.record(0, evidence > 0);
  out.record(1, p[3] + t + step * (rng.uniform() - 0.5f));
}
