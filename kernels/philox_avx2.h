// Makes eight blocks at a time, and all their normal numbers once one is wanted. The bits are those of philox.cuh,
// which includes this within its namespace. A short stream makes its blocks one by one.
#pragma once

class PhiloxBlocks {
 public:
  __forceinline__ uint4 at(u64 seed, u64 subsequence, u64 block) {
    if (block < 2) return philox_block(seed, subsequence, block);
    if (block - first_ >= 8) make_words(seed, subsequence, block);
    const u32* words = words_ + 4 * (block - first_);
    return make_uint4(words[0], words[1], words[2], words[3]);
  }

  // Of the two words that were drawn from this offset.
  template <bool WIDENED>
  __forceinline__ float2 normals(u64 offset, uint2 two) {
    u64 index = offset - 4 * first_, kind = 2 * WIDENED + index % 2;
    if (index > 30) return normals_of_words<WIDENED>(two);
    if (!(kinds_made_ >> kind & 1)) make_normals(kind);
    return make_float2(normals_[kind][0][index / 2], normals_[kind][1][index / 2]);
  }

 private:
  typedef u64 Pairs __attribute__((vector_size(32)));
  typedef u32 Words __attribute__((vector_size(32)));
  typedef int Integers __attribute__((vector_size(32)));
  typedef float Floats __attribute__((vector_size(32)));

  static __forceinline__ Pairs low_product(u64 factor, Pairs lanes) {
    return (Pairs)__builtin_ia32_pmuludq256((Integers)(Pairs{} + factor), (Integers)lanes);
  }
  template <class Y, class Z>
  static __forceinline__ Floats fused(Floats x, Y y, Z z) {
    return __builtin_ia32_vfmaddps256(x, y - Floats{}, z - Floats{});
  }
  static __forceinline__ Floats floats(Integers whole) { return __builtin_ia32_cvtdq2ps256(whole); }

  __noinline__ void make_words(u64 seed, u64 subsequence, u64 block) {
    first_ = block, kinds_made_ = 0, words_[32] = 0;
    for (u64 half = 0; half < 2; half++) {
      Pairs a = Pairs{0, 1, 2, 3} + (block + 4 * half), b = a >> 32, c = Pairs{} + subsequence, d = c >> 32;
      Pairs low_key = Pairs{} + seed, high_key = low_key >> 32;
      for (int round = 0; round < 10; round++, low_key += 0x9E3779B9u, high_key += 0xBB67AE85u) {
        Pairs first = low_product(0xD2511F53u, a), second = low_product(0xCD9E8D57u, c);
        a = second >> 32 ^ b ^ low_key, b = second, c = first >> 32 ^ d ^ high_key, d = first;
      }
      Pairs ab = (a & 0xFFFFFFFF) | b << 32, cd = (c & 0xFFFFFFFF) | d << 32;
      Pairs both[2] = {__builtin_shuffle(ab, cd, Pairs{0, 4, 1, 5}), __builtin_shuffle(ab, cd, Pairs{2, 6, 3, 7})};
      memcpy(words_ + 16 * half, both, sizeof both);
    }
  }

  static __forceinline__ Floats radii(Floats uniform) {
    Integers exponent = ((Integers)uniform - 0x3F2AAAAB) >> 23;
    Floats m = (Floats)((Integers)uniform - (exponent << 23)) - 1.0f, series = 0.1401382f - Floats{};
    const float terms[] = {-0.15403156f, 0.13999087f, -0.16412799f, 0.20010896f,
                           -0.25008026f, 0.33333206f, -0.4999993f};
    for (float term : terms) series = fused(series, m, term);
    return __builtin_ia32_sqrtps256(-2.0f * fused(floats(exponent), 0.6931472f, fused(series * m, m, m)));
  }

  __noinline__ void make_normals(u64 kind) {
    kinds_made_ |= 1 << kind;
    for (int half = 0; half < 2; half++) {
      Words both[2], even_places = {0, 2, 4, 6, 8, 10, 12, 14};
      memcpy(both, words_ + 16 * half + kind % 2, sizeof both);
      Words word = __builtin_shuffle(both[0], both[1], even_places);
      Words angle = __builtin_shuffle(both[0], both[1], even_places + 1);
      Floats below = 0x1p-33f - Floats{};
      if (kind >= 2) {
        below = fused((Floats)(0x3F800000 | (angle & 0xFF) << 15), 0x1p-32f, 0x1p-41f - 0x1p-32f), angle |= 0xFF;
      }
      Floats whole = fused(floats((Integers)(word >> 16)), 65536.0f, floats((Integers)(word & 0xFFFF)));
      Words quarter = (angle + (1u << 29)) >> 30;
      Floats x = floats((Integers)(angle - (quarter << 30))) * (6.2831855f * 0x1p-32f), y = x * x;
      Floats odd = fused(y, fused(y, fused(y, 1.f / 362880, -1.f / 5040), 1.f / 120), -1.f / 6);
      Floats even = fused(y, fused(y, fused(y, fused(y, 1.f / 40320, -1.f / 720), 1.f / 24), -0.5f), 1.0f);
      const Floats sines = {0, 1, 0, -1, 0};
      Floats sine = __builtin_shuffle(sines, quarter), cosine = __builtin_shuffle(sines, quarter + 1);
      Floats radius = radii(fused(whole, 0x1p-32f, below));
      odd = fused(x * y, odd, x);
      Floats pairs[2] = {radius * fused(sine, even, cosine * odd), radius * fused(cosine, even, -sine * odd)};
      for (int side = 0; side < 2; side++) memcpy(normals_[kind][side] + 8 * half, pairs + side, sizeof(Floats));
    }
  }

  u64 first_ = 1ull << 60;
  // A kind is whether the pairs start at odd words, plus 2 if they are widened.
  u32 kinds_made_ = 0, words_[33];
  float normals_[4][2][16];
};
