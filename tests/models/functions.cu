// Each channel is a difference that is 0 if the back end has the function, and it is right. p[0] is 0.3.
#include <cmath>
#include <stdint.h>

__constant__ float WEIGHTS[2] = {2, 5};

real twice(real x) { return 2 * x; }  // without __device__

__device__ void model(const real* p, Input, Rng&, Output& out) {
  float x = p[0], sine, cosine, whole;
  int power;
  __sincosf(x, &sine, &cosine);
  uint64_t one = 1;
  double errors[] = {
      __expf(x) - 1.34985881, __logf(x) + 1.20397280, __log2f(x) + 1.73696559, __log10f(x) + 0.52287875,
      __exp10f(x) - 1.99526231, __powf(x, 2.5f) - 0.04929503, __sinf(x) - 0.29552021, __cosf(x) - 0.95533649,
      __tanf(x) - 0.30933625, sine - 0.29552021, cosine - 0.95533649, __fdividef(x, 4) - 0.075,
      __saturatef(5 * x) - 1.0, __saturatef(-x), __frcp_rn(x) - 3.33333333, __fsqrt_rn(x) - 0.54772256,
      __frsqrt_rn(x) - 1.82574186, rsqrtf(x) - 1.82574186, __fmaf_rn(x, 2, 1) - fma(x, 2, 1), __fmul_rn(x, x) - 0.09,
      std::exp(p[0]) - 1.34985881, std::pow(p[0], 2) - 0.09, pow(p[0], 1.5) - 0.16431677, pow(2, x) - 1.23114441,
      sqrt(9) - 3.0, exp(0) - 1.0, log(1) + 0.0, sinpif(x) - 0.80901699, cospi(p[0]) - 0.58778525,
      normcdff(x) - 0.61791142, erff(x) - 0.32862676, lgamma(p[0]) - 1.09579799, tanh(x) - 0.29131261,
      atan2(x, 1.0f) - 0.29145679, std::abs(-x) - 0.3, abs(-3) - 3.0, max(x, 0.5) - 0.5, min(7, 2) - 2.0,
      fmax(p[0], 0) - 0.3, std::max(x, 0) - 0.3, fminf(NAN, x) - 0.3, floor(-x) + 1.0, round(5 * x + 1) - 3.0,
      __float2int_rd(-x) + 1.0, __float2int_rn(x * 1e20f) - (double)INT_MAX, __float2uint_ru(x) - 1.0,
      __popc(0xF0) - 4.0, __clz(1) - 31.0, __ffs(8) - 4.0, __int_as_float(__float_as_int(x)) - 0.3,
      isnan(x * NAN) - 1.0, std::isfinite(x * INFINITY) + 0.0, cos(M_PI) + 1, (one << 40) - 0x1p40,
      __ldg(p) - 0.3, WEIGHTS[(int)(4 * x)] - 5.0, twice(x) - 0.6, modff(4 * x, &whole) - 0.2,
      frexpf(x, &power) - 0.6, llround(9 * x) - 3.0, erfinvf(-x) + 0.27246271, normcdfinv(x * 1e-20) + 9.39000045,
  };
  int channel = 0;
  for (double error : errors) out.record(0, channel++, 1 + error);
}
