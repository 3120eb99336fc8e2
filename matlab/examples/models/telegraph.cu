// The telegraph model: a gene switches on and off, and makes mRNA while it is on. Time is in mRNA lifetimes.
// Parameters: the rates of switching on and off, and of transcription. A cell starts with no mRNA and its gene off.
__device__ void model(const real* p, Input input, Rng& rng, Output& out) {
  bool is_on = false;
  // Given the gene's history, the count is Poisson. This is its mean.
  real t = 0, expected = 0;
  for (int k = 0; k < out.size(); k++) {
    while (t < out.time(k)) {
      real wait = rng.exponential(p[is_on]), span = fmin(wait, out.time(k) - t);
      expected += (is_on * p[2] - expected) * -expm1(-span);
      t = wait > span ? out.time(k) : t + span;
      if (wait == span) is_on = !is_on;
    }
    out.record(k, rng.poisson(expected));
  }
}
