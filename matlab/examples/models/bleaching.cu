// The port of bleaching_before.cu. Parameters: diffusion, the rate of bleaching.
__device__ bool bleaches(curandState* state, float rate) { return curand_uniform(state) > __expf(-rate); }

__device__ void model(const real* p, Input input, Rng& rng, Output& out) {
  float diffusion = p[0], rate = p[1];
  float x = 0;
  for (int k = 0; k < out.size(); k++) {
    if (bleaches(&rng, rate)) return;
    x += sqrtf(2 * diffusion) * curand_normal(&rng);
    out.record(k, x * x);
  }
}
