// p[0] picks a sampler, and p[1] and p[2] are its arguments. Output k is 1 where the draw is at most p[3] + k p[4];
// the last output is the draw itself.
__device__ void model(const real* p, Input, Rng& rng, Output& out) {
  real x = 0;
  switch ((int)p[0]) {
    case 0: x = rng.uniform(); break;
    case 1: x = rng.normal(p[1], p[2]); break;
    case 2: x = rng.exponential(p[1]); break;
    case 3: x = rng.poisson(p[1]); break;
    case 4: x = rng.binomial(p[1], p[2]); break;
    case 5: x = rng.uniform(p[1], p[2]); break;
    case 6: x = curand_poisson(&rng, p[1]); break;
    case 7: x = log(curand_log_normal(&rng, p[1], p[2])); break;
    case 8: x = log(curand_log_normal_double(&rng, p[1], p[2])); break;
  }
  for (int k = 0; k < out.size() - 1; k++) out.record(k, x <= p[3] + k * p[4]);
  out.record(out.size() - 1, x);
}
