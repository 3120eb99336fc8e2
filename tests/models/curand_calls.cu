// p[0] words are skipped, and then p[1] picks the calls that give four outputs.
#include <curand_kernel.h>

template <class Two>
__device__ void record_two(Output& out, int first, Two two) {
  out.record(first, two.x);
  out.record(first + 1, two.y);
}

template <class Four>
__device__ void record_four(Output& out, Four four) {
  record_two(out, 0, four);
  out.record(2, four.z);
  out.record(3, four.w);
}

__device__ void model(const real* p, Input, Rng& rng, Output& out) {
  curandStatePhilox4_32_10_t* state = &rng;
  for (int skipped = 0; skipped < p[0]; skipped++) curand(state);
  switch ((int)p[1]) {
    case 0: for (int k = 0; k < 4; k++) out.record(k, curand(state)); break;
    case 1: record_four(out, curand4(state)); break;
    case 2: for (int k = 0; k < 4; k++) out.record(k, curand_uniform(state)); break;
    case 3: record_four(out, curand_uniform4(state)); break;
    case 4: for (int k = 0; k < 4; k++) out.record(k, curand_normal(state)); break;
    case 5: for (int k = 0; k < 4; k += 2) record_two(out, k, curand_normal2(state)); break;
    case 6: record_four(out, curand_normal4(state)); break;
    case 7: for (int k = 0; k < 4; k++) out.record(k, curand_uniform_double(state)); break;
    case 8: for (int k = 0; k < 4; k++) out.record(k, curand_normal_double(state)); break;
    case 9: for (int k = 0; k < 4; k += 2) record_two(out, k, curand_normal2_double(state)); break;
    case 10: record_four(out, curand_normal4_double(state)); break;
    case 11: for (int k = 0; k < 4; k += 2) record_two(out, k, curand_uniform2_double(state)); break;
    case 12: record_four(out, curand_uniform4_double(state)); break;
  }
}
