// cuRAND's device calls, on `&rng`. Words, uniforms and normals are those of its Philox generator.
#pragma once
#include "user/rng.cuh"

// So that a helper that takes a pointer to a state needs no change.
typedef swarmfit::Rng curandState, curandState_t, curandStateXORWOW_t,
    curandStatePhilox4_32_10_t, curandStateMRG32k3a_t;

#define SWARMFIT_DRAW(Type, name, ...) \
  __device__ __forceinline__ Type name(curandState* rng) { return __VA_ARGS__; }

// Braces fix the order of the draws, which a call's arguments would not.
SWARMFIT_DRAW(unsigned, curand, rng->stream().bits())
SWARMFIT_DRAW(float, curand_uniform, rng->stream().uniform())
SWARMFIT_DRAW(double, curand_uniform_double, rng->stream().uniform_double())
SWARMFIT_DRAW(double2, curand_uniform2_double, {rng->stream().uniform_53(), rng->stream().uniform_53()})
SWARMFIT_DRAW(float, curand_normal, rng->stream().normal())
SWARMFIT_DRAW(double, curand_normal_double, rng->stream().normal_double())
SWARMFIT_DRAW(float2, curand_normal2, rng->stream().two_normals())
SWARMFIT_DRAW(double2, curand_normal2_double, rng->stream().two_double_normals())

#define SWARMFIT_DRAW_FOUR(Type, name, two)             \
  __device__ __forceinline__ auto name(curandState* rng) { \
    auto first = two;                                   \
    auto second = two;                                  \
    return Type{first.x, first.y, second.x, second.y};  \
  }

// CUDA 13 deprecates its double4, so these return a plain struct with the same fields.
namespace swarmfit {
struct FourDoubles {
  double x, y, z, w;

  template <class Four>
  __device__ operator Four() const { return Four{x, y, z, w}; }
};
}  // namespace swarmfit

SWARMFIT_DRAW_FOUR(uint4, curand4, rng->stream().two_words())
SWARMFIT_DRAW_FOUR(float4, curand_normal4, curand_normal2(rng))
SWARMFIT_DRAW_FOUR(swarmfit::FourDoubles, curand_uniform4_double, curand_uniform2_double(rng))
SWARMFIT_DRAW_FOUR(swarmfit::FourDoubles, curand_normal4_double, curand_normal2_double(rng))

__device__ __forceinline__ float4 curand_uniform4(curandState* rng) {
  using swarmfit::uniform_of;
  uint4 words = curand4(rng);
  return make_float4(uniform_of(words.x), uniform_of(words.y), uniform_of(words.z), uniform_of(words.w));
}

__device__ __forceinline__ float curand_log_normal(curandState* rng, float mean, float deviation) {
  return expf(mean + deviation * curand_normal(rng));
}

__device__ __forceinline__ double curand_log_normal_double(curandState* rng, double mean, double deviation) {
  return exp(mean + deviation * curand_normal_double(rng));
}

// Exact, where cuRAND's is an approximation for large means.
__device__ __forceinline__ unsigned curand_poisson(curandState* rng, double mean) { return rng->poisson(mean); }
