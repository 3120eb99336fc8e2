// Philox4x32-10 (Salmon et al., SC 2011), with cuRAND's counter layout and conversions.
#pragma once

typedef unsigned int u32;
typedef unsigned long long u64;

// The four words at offset 4 * block of a subsequence.
__device__ inline uint4 philox_block(u64 seed, u64 subsequence, u64 block) {
  u32 a = (u32)block, b = (u32)(block >> 32), c = (u32)subsequence, d = (u32)(subsequence >> 32);
  u32 key0 = (u32)seed, key1 = (u32)(seed >> 32);
#pragma unroll
  for (int round = 0; round < 10; round++) {
    u64 first = (u64)0xD2511F53u * a, second = (u64)0xCD9E8D57u * c;
    a = (u32)(second >> 32) ^ b ^ key0;
    b = (u32)second;
    c = (u32)(first >> 32) ^ d ^ key1;
    d = (u32)first;
    key0 += 0x9E3779B9u;
    key1 += 0xBB67AE85u;
  }
  return make_uint4(a, b, c, d);
}

// In (0, 1].
__device__ inline float uniform_of(u32 word) { return fmaf((float)word, 0x1p-32f, 0x1p-33f); }

// -log(uniform_of(word)). Plain arithmetic gives the same bits on every processor; logf does not.
__device__ inline float exponential_of(u32 word) {
  int bits = __float_as_int(uniform_of(word));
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

// A stream that equals curand_init(seed, subsequence, offset) of curandStatePhilox4_32_10_t.
class Philox {
 public:
  __device__ Philox(u64 seed, u64 subsequence, u64 offset)
      : seed_(seed), subsequence_(subsequence), block_(offset / 4), used_(offset % 4) {
    words_ = philox_block(seed_, subsequence_, block_);
  }

  __device__ u32 bits() {
    if (used_ == 4) {
      words_ = philox_block(seed_, subsequence_, ++block_);
      used_ = 0;
    }
    u32 word = used_ == 0 ? words_.x : used_ == 1 ? words_.y : used_ == 2 ? words_.z : words_.w;
    used_++;
    return word;
  }

  // Both uniforms lie in (0, 1] and use one word.
  __device__ float uniform() { return uniform_of(bits()); }
  __device__ double uniform_double() { return bits() * 0x1p-32 + 0x1p-32; }

  // Box-Muller: every other call returns the second value of a pair.
  __device__ float normal() {
    has_spare_ = !has_spare_;
    if (!has_spare_) return spare_;
    float radius = sqrtf(-2.0f * logf(uniform()));
    float angle = 6.2831855f * uniform();
    spare_ = radius * cosf(angle);
    return radius * sinf(angle);
  }

  __device__ double normal_double() {
    has_spare_double_ = !has_spare_double_;
    if (!has_spare_double_) return spare_double_;
    double radius = sqrt(-2.0 * log(uniform_53()));
    double angle = 6.283185307179586 * uniform_53();
    spare_double_ = radius * cos(angle);
    return radius * sin(angle);
  }

 private:
  __device__ double uniform_53() {
    u64 low = bits();
    return (low ^ (u64)bits() << 21) * 0x1p-53 + 0x1p-54;
  }

  u64 seed_, subsequence_, block_;
  u32 used_;
  uint4 words_;
  bool has_spare_ = false, has_spare_double_ = false;
  float spare_ = 0;
  double spare_double_ = 0;
};
