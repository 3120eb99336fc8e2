// What CUDA C has built in, for the host's C++ compiler.
//
// The C library's functions are declared here and the compiler is told nothing of them. It would otherwise work
// out some calls in a specialised build, and round them differently from the library in a generic one.
#pragma once

#define __device__
#define __host__
#define __global__
#define __constant__
#define __forceinline__ inline __attribute__((always_inline))
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

typedef __SIZE_TYPE__ size_t;
extern "C" int printf(const char*, ...);
inline void* memcpy(void* to, const void* from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
inline void* memset(void* to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }

#define SWARMFIT_VECTORS(name, Type)                                                     \
  struct name##2 { Type x, y; };                                                         \
  struct name##3 { Type x, y, z; };                                                      \
  struct name##4 { Type x, y, z, w; };                                                   \
  inline name##2 make_##name##2(Type x, Type y) { return {x, y}; }                       \
  inline name##3 make_##name##3(Type x, Type y, Type z) { return {x, y, z}; }            \
  inline name##4 make_##name##4(Type x, Type y, Type z, Type w) { return {x, y, z, w}; }
SWARMFIT_VECTORS(int, int)
SWARMFIT_VECTORS(uint, unsigned)
SWARMFIT_VECTORS(float, float)
SWARMFIT_VECTORS(double, double)

// Each function has its float, double and overloaded spellings.
#define SWARMFIT_OVERLOAD_1(name) inline float name(float x) { return name##f(x); }
#define SWARMFIT_OVERLOAD_2(name) inline float name(float x, float y) { return name##f(x, y); }
#define SWARMFIT_LIBRARY_1(name)                        \
  extern "C" __attribute__((const)) double name(double); \
  extern "C" __attribute__((const)) float name##f(float); \
  SWARMFIT_OVERLOAD_1(name)
#define SWARMFIT_LIBRARY_2(name)                                \
  extern "C" __attribute__((const)) double name(double, double); \
  extern "C" __attribute__((const)) float name##f(float, float); \
  SWARMFIT_OVERLOAD_2(name)
// These have one right answer, so the compiler may use an instruction or work it out.
#define SWARMFIT_EXACT_1(name)                                     \
  inline double name(double x) { return __builtin_##name(x); }     \
  inline float name##f(float x) { return __builtin_##name##f(x); } \
  SWARMFIT_OVERLOAD_1(name)
#define SWARMFIT_EXACT_2(name)                                                 \
  inline double name(double x, double y) { return __builtin_##name(x, y); }    \
  inline float name##f(float x, float y) { return __builtin_##name##f(x, y); } \
  SWARMFIT_OVERLOAD_2(name)
// CUDA's own, which the C library lacks.
#define SWARMFIT_DERIVED_1(name, formula)                       \
  inline double name(double x) { return formula; }              \
  inline float name##f(float x) { return (float)name((double)x); } \
  SWARMFIT_OVERLOAD_1(name)

SWARMFIT_LIBRARY_1(exp) SWARMFIT_LIBRARY_1(exp2) SWARMFIT_LIBRARY_1(expm1) SWARMFIT_LIBRARY_1(cbrt)
SWARMFIT_LIBRARY_1(log) SWARMFIT_LIBRARY_1(log2) SWARMFIT_LIBRARY_1(log10) SWARMFIT_LIBRARY_1(log1p)
SWARMFIT_LIBRARY_1(sin) SWARMFIT_LIBRARY_1(cos) SWARMFIT_LIBRARY_1(tan)
SWARMFIT_LIBRARY_1(asin) SWARMFIT_LIBRARY_1(acos) SWARMFIT_LIBRARY_1(atan)
SWARMFIT_LIBRARY_1(sinh) SWARMFIT_LIBRARY_1(cosh) SWARMFIT_LIBRARY_1(tanh)
SWARMFIT_LIBRARY_1(asinh) SWARMFIT_LIBRARY_1(acosh) SWARMFIT_LIBRARY_1(atanh)
SWARMFIT_LIBRARY_1(erf) SWARMFIT_LIBRARY_1(erfc) SWARMFIT_LIBRARY_1(lgamma) SWARMFIT_LIBRARY_1(tgamma)
SWARMFIT_LIBRARY_2(pow) SWARMFIT_LIBRARY_2(atan2) SWARMFIT_LIBRARY_2(hypot)
SWARMFIT_EXACT_1(sqrt) SWARMFIT_EXACT_1(fabs) SWARMFIT_EXACT_1(floor) SWARMFIT_EXACT_1(ceil)
SWARMFIT_EXACT_1(trunc) SWARMFIT_EXACT_1(round) SWARMFIT_EXACT_1(rint) SWARMFIT_EXACT_1(nearbyint)
SWARMFIT_EXACT_2(fmod) SWARMFIT_EXACT_2(remainder) SWARMFIT_EXACT_2(copysign) SWARMFIT_EXACT_2(fdim)
SWARMFIT_EXACT_2(nextafter)
SWARMFIT_DERIVED_1(rsqrt, 1 / sqrt(x))
SWARMFIT_DERIVED_1(exp10, pow(10.0, x))
SWARMFIT_DERIVED_1(normcdf, 0.5 * erfc(-0.7071067811865476 * x))

// By Newton's method on the logarithm, which is concave, from a start that lies beyond the root.
inline double swarmfit_erfcinv(double y) {
  if (y > 1) return -swarmfit_erfcinv(2 - y);
  double x = sqrt(-log(y));
  for (int step = 0; step < 10 && y > 0; step++) x += log(erfc(x) / y) * erfc(x) / (1.1283791670955126 * exp(-x * x));
  return x;
}
SWARMFIT_DERIVED_1(erfcinv, swarmfit_erfcinv(x))
SWARMFIT_DERIVED_1(erfinv, fabs(x) < 1e-4 ? x * (0.886226925452758 + 0.2320136665346545 * x * x)
                                          : copysign(erfcinv(1 - fabs(x)), x))
SWARMFIT_DERIVED_1(normcdfinv, -1.4142135623730951 * erfcinv(2 * x))
SWARMFIT_DERIVED_1(sinpi, sin(3.141592653589793 * remainder(x, 2.0)))
SWARMFIT_DERIVED_1(cospi, cos(3.141592653589793 * remainder(x, 2.0)))

// A NaN loses to a number.
inline double fmin(double x, double y) { return x < y || y != y ? x : y; }
inline double fmax(double x, double y) { return x > y || y != y ? x : y; }
inline float fminf(float x, float y) { return x < y || y != y ? x : y; }
inline float fmaxf(float x, float y) { return x > y || y != y ? x : y; }
SWARMFIT_OVERLOAD_2(fmin) SWARMFIT_OVERLOAD_2(fmax)
inline float pow(float x, int y) { return powf(x, (float)y); }
template <class X> X abs(X x) { return x > 0 ? x : 0 - x; }
template <class X> bool isnan(X x) { return x != x; }
template <class X> bool isinf(X x) { return __builtin_isinf((double)x); }
template <class X> bool isfinite(X x) { return __builtin_isfinite((double)x); }
template <class X> bool signbit(X x) { return __builtin_signbit((double)x); }

inline double fma(double x, double y, double z) { return __builtin_fma(x, y, z); }
inline float fmaf(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
inline float fma(float x, float y, float z) { return fmaf(x, y, z); }
inline double ldexp(double x, int power) { return __builtin_ldexp(x, power); }
inline float ldexpf(float x, int power) { return __builtin_ldexpf(x, power); }
inline double frexp(double x, int* power) { return __builtin_frexp(x, power); }
inline float frexpf(float x, int* power) { return __builtin_frexpf(x, power); }
inline float frexp(float x, int* power) { return frexpf(x, power); }
inline double modf(double x, double* whole) { return __builtin_modf(x, whole); }
inline float modff(float x, float* whole) { return __builtin_modff(x, whole); }
inline float modf(float x, float* whole) { return modff(x, whole); }
inline long long llround(double x) { return __builtin_llround(x); }
inline long long llroundf(float x) { return __builtin_llroundf(x); }
inline long long llrint(double x) { return __builtin_llrint(x); }
inline long long llrintf(float x) { return __builtin_llrintf(x); }
inline long lround(double x) { return __builtin_lround(x); }
inline long lroundf(float x) { return __builtin_lroundf(x); }
inline long lrint(double x) { return __builtin_lrint(x); }
inline long lrintf(float x) { return __builtin_lrintf(x); }
inline void sincos(double x, double* sine, double* cosine) { *sine = sin(x), *cosine = cos(x); }
inline void sincosf(float x, float* sine, float* cosine) { *sine = sinf(x), *cosine = cosf(x); }
inline void sincospi(double x, double* sine, double* cosine) { *sine = sinpi(x), *cosine = cospi(x); }
inline void sincospif(float x, float* sine, float* cosine) { *sine = sinpif(x), *cosine = cospif(x); }

// The fast intrinsics are the accurate functions here. They are macros, since the C library has some such names.
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __tanhf tanhf
#define __sincosf sincosf
#define __fsqrt_rn sqrtf
#define __frsqrt_rn rsqrtf
#define __fmaf_rn fmaf
#define __dsqrt_rn sqrt
#define __fma_rn fma
inline float __fadd_rn(float x, float y) { return x + y; }
inline float __fsub_rn(float x, float y) { return x - y; }
inline float __fmul_rn(float x, float y) { return x * y; }
inline float __fdiv_rn(float x, float y) { return x / y; }
inline float __fdividef(float x, float y) { return x / y; }
inline float fdividef(float x, float y) { return x / y; }
inline float __frcp_rn(float x) { return 1 / x; }
inline double __dadd_rn(double x, double y) { return x + y; }
inline double __dsub_rn(double x, double y) { return x - y; }
inline double __dmul_rn(double x, double y) { return x * y; }
inline double __ddiv_rn(double x, double y) { return x / y; }
inline double __drcp_rn(double x) { return 1 / x; }
inline float __saturatef(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }
template <class X> X __ldg(const X* address) { return *address; }

// Conversions saturate, and a NaN gives 0.
#define SWARMFIT_ROUNDING(mode, whole)                                                                             \
  inline int __double2int_##mode(double x) { return x != x ? 0 : (int)fmin(fmax(whole(x), -0x1p31), 0x1p31 - 1); } \
  inline int __float2int_##mode(float x) { return __double2int_##mode(x); }                                        \
  inline unsigned __float2uint_##mode(float x) { return x >= 0x1p32f ? ~0u : x > 0 ? (unsigned)whole(x) : 0; }
SWARMFIT_ROUNDING(rn, rint) SWARMFIT_ROUNDING(rz, trunc) SWARMFIT_ROUNDING(rd, floor) SWARMFIT_ROUNDING(ru, ceil)
inline float __int2float_rn(int x) { return (float)x; }
inline float __uint2float_rn(unsigned x) { return (float)x; }

#define SWARMFIT_SAME_BITS(name, From, To) \
  inline To name(From from) { To to; memcpy(&to, &from, sizeof to); return to; }
SWARMFIT_SAME_BITS(__float_as_int, float, int)
SWARMFIT_SAME_BITS(__int_as_float, int, float)
SWARMFIT_SAME_BITS(__float_as_uint, float, unsigned)
SWARMFIT_SAME_BITS(__uint_as_float, unsigned, float)
SWARMFIT_SAME_BITS(__double_as_longlong, double, long long)
SWARMFIT_SAME_BITS(__longlong_as_double, long long, double)

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline unsigned __umulhi(unsigned x, unsigned y) { return (unsigned long long)x * y >> 32; }
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned pick) {
  unsigned long long both = low | (unsigned long long)high << 32;
  auto byte = [&](int i) { return (unsigned)(both >> 8 * (pick >> 4 * i & 7)) & 0xFF; };
  return byte(0) | byte(1) << 8 | byte(2) << 16 | byte(3) << 24;
}
