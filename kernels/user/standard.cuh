// The names of the standard headers that models use, alike on both back ends. NVRTC has none of those headers.
#pragma once

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
#ifdef __CUDA_ARCH__
typedef long long int64_t;
typedef unsigned long long uint64_t;
#define INFINITY __int_as_float(0x7F800000)
#define NAN __int_as_float(0x7FC00000)
#else
typedef __INT64_TYPE__ int64_t;
typedef __UINT64_TYPE__ uint64_t;
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#endif

#ifndef NULL
#define NULL nullptr
#endif
#define M_E 2.718281828459045
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476
#define CUDART_PI M_PI
#define CUDART_PI_F ((float)M_PI)
#define CUDART_INF_F INFINITY
#define CUDART_NAN_F NAN
#define INT_MAX 0x7FFFFFFF
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 0xFFFFFFFFu
#define FLT_EPSILON 0x1p-23f
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.FFFFFEp127f
#define DBL_EPSILON 0x1p-52
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.FFFFFFFFFFFFFp1023

// As in C++, integers and mixed arguments count as double. NVRTC alone would call them ambiguous.
#define SWARMFIT_ANY_1(name) \
  template <class X> __device__ double name(X x) { return name((double)x); }
#define SWARMFIT_ANY_2(name) \
  template <class X, class Y> __device__ double name(X x, Y y) { return name((double)x, (double)y); }
SWARMFIT_ANY_1(sqrt) SWARMFIT_ANY_1(rsqrt) SWARMFIT_ANY_1(cbrt) SWARMFIT_ANY_1(fabs)
SWARMFIT_ANY_1(exp) SWARMFIT_ANY_1(exp2) SWARMFIT_ANY_1(exp10) SWARMFIT_ANY_1(expm1)
SWARMFIT_ANY_1(log) SWARMFIT_ANY_1(log2) SWARMFIT_ANY_1(log10) SWARMFIT_ANY_1(log1p)
SWARMFIT_ANY_1(sin) SWARMFIT_ANY_1(cos) SWARMFIT_ANY_1(tan)
SWARMFIT_ANY_1(asin) SWARMFIT_ANY_1(acos) SWARMFIT_ANY_1(atan)
SWARMFIT_ANY_1(sinh) SWARMFIT_ANY_1(cosh) SWARMFIT_ANY_1(tanh) SWARMFIT_ANY_1(asinh) SWARMFIT_ANY_1(acosh)
SWARMFIT_ANY_1(atanh) SWARMFIT_ANY_1(erf) SWARMFIT_ANY_1(erfc) SWARMFIT_ANY_1(lgamma) SWARMFIT_ANY_1(tgamma)
SWARMFIT_ANY_1(floor) SWARMFIT_ANY_1(ceil) SWARMFIT_ANY_1(trunc) SWARMFIT_ANY_1(round) SWARMFIT_ANY_1(rint)
SWARMFIT_ANY_2(pow) SWARMFIT_ANY_2(atan2) SWARMFIT_ANY_2(hypot) SWARMFIT_ANY_2(fmod) SWARMFIT_ANY_2(remainder)
SWARMFIT_ANY_2(copysign) SWARMFIT_ANY_2(fdim) SWARMFIT_ANY_2(fmin) SWARMFIT_ANY_2(fmax)
template <class X, class Y, class Z>
__device__ double fma(X x, Y y, Z z) { return fma((double)x, (double)y, (double)z); }

// These two keep the arguments' common type. A NaN loses to a number.
template <class X, class Y> __device__ auto min(X x, Y y) -> decltype(x + y) { return x < y || y != y ? x : y; }
template <class X, class Y> __device__ auto max(X x, Y y) -> decltype(x + y) { return x > y || y != y ? x : y; }

namespace std {
using ::abs, ::fabs, ::min, ::max, ::fmin, ::fmax, ::floor, ::ceil, ::round, ::trunc, ::fmod, ::fma, ::copysign;
using ::sqrt, ::cbrt, ::hypot, ::pow, ::exp, ::exp2, ::expm1, ::log, ::log2, ::log10, ::log1p;
using ::sin, ::cos, ::tan, ::asin, ::acos, ::atan, ::atan2, ::sinh, ::cosh, ::tanh;
using ::erf, ::erfc, ::lgamma, ::tgamma, ::isnan, ::isinf, ::isfinite;
using ::size_t, ::int32_t, ::uint32_t, ::int64_t, ::uint64_t;
}  // namespace std

// Before 12.2, NVRTC declares a power with an integer exponent and lacks its code.
#if defined(__CUDA_ARCH__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1202
#define pow(x, y) pow(x, (decltype((x) + (y)))(y))
#endif
