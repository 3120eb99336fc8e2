// Each channel is that of the input, times p[0], plus the second array of data.
__device__ void model(const real* p, Input input, Rng&, Output& out) {
  for (int k = 0; k < out.size(); k++) {
    for (int c = 0; c < out.channels(); c++) out.record(k, c, p[0] * input.at(out.time(k), c) + input.data(1)[k]);
  }
}
