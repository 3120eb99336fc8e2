// Draws from one Philox stream, so that the host can check the GPU's generator.
#include "philox.cuh"

using namespace swarmfit;

// Writes `count` values of each kind of draw, in the order of rng::Draws, each from a fresh stream.
extern "C" __global__ void philox_sample(u64 seed, u64 subsequence, u64 offset, u64 count, double* out) {
  Philox<> fresh(seed, subsequence);
  fresh.seek(offset);
  Philox<> bits = fresh, uniform = fresh, normal = fresh, uniform_double = fresh, normal_double = fresh;
  for (u64 i = 0; i < count; i++) {
    out[i] = bits.bits();
    out[count + i] = uniform.uniform();
    out[2 * count + i] = normal.normal();
    out[3 * count + i] = uniform_double.uniform_double();
    out[4 * count + i] = normal_double.normal_double();
  }
}
