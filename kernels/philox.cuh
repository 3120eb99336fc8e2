// Philox4x32-10 (Salmon et al., SC 2011), with cuRAND's counter layout and conversions.
#pragma once

namespace swarmfit {

typedef unsigned int u32;
typedef unsigned long long u64;

// The low and the high half. From either spelling in C, NVRTC makes two instructions where one is enough.
__device__ inline uint2 wide_product(u32 x, u32 y) {
#ifdef __CUDA_ARCH__
  uint2 halves;
  asm("{ .reg .b64 wide; mul.wide.u32 wide, %2, %3; mov.b64 {%0, %1}, wide; }"
      : "=r"(halves.x), "=r"(halves.y) : "r"(y), "r"(x));
  return halves;
#else
  return make_uint2(x * y, (u32)((u64)x * y >> 32));
#endif
}

// The key of each round.
struct PhiloxKeys {
  u32 words[20];

  __device__ PhiloxKeys(u64 seed) {
#pragma unroll
    for (u32 round = 0; round < 10; round++) {
      words[2 * round] = (u32)seed + round * 0x9E3779B9u;
      words[2 * round + 1] = (u32)(seed >> 32) + round * 0xBB67AE85u;
    }
  }
};

// The four words at offset 4 * block of a subsequence.
__device__ __forceinline__ uint4 philox_block(const PhiloxKeys& keys, u64 subsequence, u64 block) {
  u32 a = (u32)block, b = (u32)(block >> 32), c = (u32)subsequence, d = (u32)(subsequence >> 32);
#pragma unroll
  for (int round = 0; round < 10; round++) {
    uint2 first = wide_product(0xD2511F53u, a), second = wide_product(0xCD9E8D57u, c);
    a = second.y ^ b ^ keys.words[2 * round];
    b = second.x;
    c = first.y ^ d ^ keys.words[2 * round + 1];
    d = first.x;
  }
  return make_uint4(a, b, c, d);
}

// In (0, 1].
__device__ inline float uniform_of(u32 word) { return fmaf((float)word, 0x1p-32f, 0x1p-33f); }

// -log(uniform). Plain arithmetic gives the same bits on every processor; logf does not.
__device__ inline float negative_log(float uniform) {
  int bits = __float_as_int(uniform);
  int exponent = (bits - 0x3F2AAAAB) >> 23;
  float m = __int_as_float(bits - exponent * (1 << 23)) - 1.0f;  // in [-1/3, 1/3)
  // A least-squares fit of (log(1 + m) - m) / m^2; the logarithm is good to 3e-8 before rounding.
  float series = 0.1401382f;
  series = fmaf(series, m, -0.15403156f);
  series = fmaf(series, m, 0.13999087f);
  series = fmaf(series, m, -0.16412799f);
  series = fmaf(series, m, 0.20010896f);
  series = fmaf(series, m, -0.25008026f);
  series = fmaf(series, m, 0.33333206f);
  series = fmaf(series, m, -0.4999993f);
  return -fmaf((float)exponent, 0.6931472f, fmaf(series * m, m, m));
}

__device__ inline float exponential_of(u32 word) { return negative_log(uniform_of(word)); }

// wait_of(logarithm_of(word), factor, rate) is exponential_of(word) * factor / rate. The GPU has its own
// approximations, which are good to 3e-7 of the mean.
#ifdef __CUDA_ARCH__
__device__ inline float logarithm_of(u32 word) {
  float logarithm;
  asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(logarithm) : "f"(uniform_of(word)));
  return logarithm;
}

__device__ inline float wait_of(float logarithm, float factor, float rate) {
  float reciprocal;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(rate));
  return fabsf(logarithm) * (0.6931472f * factor) * reciprocal;
}
#else
inline float logarithm_of(u32 word) { return exponential_of(word); }
inline float wait_of(float logarithm, float factor, float rate) { return logarithm * factor / rate; }
#endif

// The same from 64 bits. It resolves the shortest waits, which are all that a slow rate ever has.
__device__ inline float fine_logarithm_of(u64 words) {
  double logarithm = -log1p((words >> 11) * -0x1p-53);
#ifdef __CUDA_ARCH__
  return logarithm * 1.4426950408889634;
#else
  return logarithm;
#endif
}

#ifndef __CUDA_ARCH__
// Of an angle in 2^-32 turns: Taylor's series about the nearest quarter. The C library's would be the slowest part.
inline void sine_and_cosine(u32 angle, float* sine, float* cosine) {
  static const float SINES[5] = {0, 1, 0, -1, 0};
  u32 quarter = (angle + (1u << 29)) >> 30;
  float x = (float)(int)(angle - (quarter << 30)) * (6.2831855f * 0x1p-32f), y = x * x;
  float odd = fmaf(x * y, fmaf(y, fmaf(y, fmaf(y, 1.f / 362880, -1.f / 5040), 1.f / 120), -1.f / 6), x);
  float even = fmaf(y, fmaf(y, fmaf(y, fmaf(y, 1.f / 40320, -1.f / 720), 1.f / 24), -0.5f), 1);
  *sine = fmaf(SINES[quarter], even, SINES[quarter + 1] * odd);
  *cosine = fmaf(SINES[quarter + 1], even, -SINES[quarter] * odd);
}
#endif

// Box-Muller, by the GPU's own approximations. The squared radius, the sine and the cosine are good to 1e-6.
__device__ inline float2 normals_of(float uniform, u32 angle) {
  float radius, sine, cosine;
#ifdef __CUDA_ARCH__
  asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(radius) : "f"(uniform));
  asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(radius) : "f"(1.3862944f * fabsf(radius)));
  __sincosf(fmaf((float)angle, 6.2831855f * 0x1p-32f, 6.2831855f * 0x1p-33f), &sine, &cosine);
#else
  radius = sqrtf(2.0f * negative_log(uniform));
  sine_and_cosine(angle, &sine, &cosine);
#endif
  return make_float2(radius * sine, radius * cosine);
}

// The uniform number of a double normal's radius. It also takes the eight bits that the angle rounds away.
__device__ inline float widened_uniform_of(uint2 two) {
  float below = fmaf(__uint_as_float(0x3F800000 | (two.y & 0xFF) << 15), 0x1p-32f, 0x1p-41f - 0x1p-32f);
  return fmaf((float)two.x, 0x1p-32f, below);
}

template <bool WIDENED>
__device__ __forceinline__ float2 normals_of_words(uint2 two) {
  return WIDENED ? normals_of(widened_uniform_of(two), two.y | 0xFF) : normals_of(uniform_of(two.x), two.y);
}

// MinGW does not align the stack for vectors.
#if defined(__AVX2__) && defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__) && !defined(_WIN32)
#include "philox_avx2.h"
#else
struct PhiloxBlocks {
  __device__ __forceinline__ uint4 at(u64 seed, u64 subsequence, u64 block) {
    return philox_block(seed, subsequence, block);
  }
  template <bool WIDENED>
  __device__ __forceinline__ float2 normals(u64, uint2 two) { return normals_of_words<WIDENED>(two); }
};
#endif

struct Unmetered {
  __device__ void before_block(u64) const {}
};

// A stream that equals curand_init(seed, subsequence, 0) of curandStatePhilox4_32_10_t. Its meter is told of
// each block before that is made.
template <class Meter = Unmetered>
class Philox {
 public:
  __device__ Philox(u64 seed, u64 subsequence, Meter meter = Meter())
      : seed_(seed), subsequence_(subsequence), meter_(meter) {}

  __device__ u64 seed() const { return seed_; }
  __device__ u64 subsequence() const { return subsequence_; }
  // The words drawn so far.
  __device__ u64 offset() const { return 4 * next_block_ - left_; }

  __device__ void seek(u64 offset) {
    next_block_ = offset / 4, left_ = 0;
    for (u32 skipped = 0; skipped < offset % 4; skipped++) bits();
  }

  // The next block that is still whole. What is left of the last one is lost.
  __device__ uint4 whole_block() {
    left_ = 0;
    meter_.before_block(next_block_);
    return blocks_.at(seed_, subsequence_, next_block_++);
  }

  __device__ u32 bits() {
    if (!left_) refill();
    u32 word = words_.x;
    words_ = make_uint4(words_.y, words_.z, words_.w, words_.w);
    left_--;
    return word;
  }

  // Two calls of bits(), with one test for an empty block.
  __device__ uint2 two_words() {
    if (left_ < 2) {
      u32 last = words_.x, had = left_;
      refill();
      if (had) return make_uint2(last, bits());
    }
    uint2 two = make_uint2(words_.x, words_.y);
    words_.x = words_.z, words_.y = words_.w;
    left_ -= 2;
    return two;
  }

  // Both lie in (0, 1] and use one word.
  __device__ float uniform() { return uniform_of(bits()); }
  __device__ double uniform_double() { return bits() * 0x1p-32 + 0x1p-32; }

  // In (0, 1], from two words.
  __device__ double uniform_53() {
    uint2 two = two_words();
    return (two.x ^ (u64)two.y << 21) * 0x1p-53 + 0x1p-54;
  }

  __device__ float2 two_normals() {
    uint2 two = two_words();
    return blocks_.template normals<false>(offset() - 2, two);
  }

  __device__ double2 two_double_normals() {
    double radius = sqrt(-2.0 * log(uniform_53())), sine, cosine;
    sincospi(2.0 * uniform_53(), &sine, &cosine);
    return make_double2(radius * sine, radius * cosine);
  }

  // Every other call of these three returns the second value of a pair.
  __device__ float normal() {
    has_spare_ ^= 1;
    if (!has_spare_) return spare_;
    float2 pair = two_normals();
    spare_ = pair.y;
    return pair.x;
  }

  // A double for the price of a float, and as accurate. The words are those of normal(), but the radius also takes
  // the eight bits that the angle rounds away, and so reaches 7.5 deviations.
  __device__ double normal_widened() {
    has_spare_widened_ ^= 1;
    if (!has_spare_widened_) return spare_widened_;
    uint2 two = two_words();
    float2 pair = blocks_.template normals<true>(offset() - 2, two);
    spare_widened_ = pair.y;
    return pair.x;
  }

  __device__ double normal_double() {
    has_spare_double_ ^= 1;
    if (!has_spare_double_) return spare_double_;
    double2 pair = two_double_normals();
    spare_double_ = pair.y;
    return pair.x;
  }

 private:
  __device__ void refill() {
    words_ = whole_block();
    left_ = 4;
  }

  u64 seed_, subsequence_, next_block_ = 0;
  Meter meter_;
  PhiloxBlocks blocks_;
  uint4 words_ = {};  // the next one first
  u32 left_ = 0, has_spare_ = 0, has_spare_widened_ = 0, has_spare_double_ = 0;
  float spare_ = 0, spare_widened_ = 0;
  double spare_double_ = 0;
};

}  // namespace swarmfit
