// Picks the site of a chain's next event, and keeps the sums for that up to date.
//
// A site's weight is its rate times a scale, rounded up to a whole number, and stands in the high bits of its word.
// So sums are exact, and an event changes them by three differences. A draw that falls in what rounding added is
// rejected. The scale is a power of two that follows the total, so that few draws are, and nothing overflows.
#pragma once
#include "lattice/chain.cuh"

namespace swarmfit {

template <class Spec, class Sum>
class Weights {
  typedef Classes<Spec> Class;
  typedef RateTable<Spec, Sum> Table;
  static constexpr int PLACES = Chain<Spec>::PLACES, GROUPS = Chain<Spec>::MAX_GROUPS, SHIFT = Class::TAG_BITS;
  static constexpr u32 MASK = Class::TAG_MASK;
  // The weight of a scaled rate of 1. No site has more, and the total stays below it.
  static constexpr u32 FULL = 1u << 30;
  // Where nothing happens, the scale stops here.
  static constexpr float MAX_SCALE = 0x1p24f;

 public:
  float scale = 1, ceiling = 0;  // weights hold for an input up to the ceiling

  struct Choice {
    u32 group, place, tag;
    OwnWords word;
    Sum x;  // uniform up to the site's weight, as a rate
  };

  __device__ Weights(const Table& table, Chain<Spec>& chain) : table_(table), chain_(chain) {}

  // A scale that most chains keep to their end.
  __device__ static float first_scale(const Table& table, float peak) { return scale_for(table.fastest(peak), 0.25f); }

  __device__ float total() const { return (float)total_; }
  __device__ float weight_for_a_rate_of_1() const { return scale * FULL; }

  // Then no choice can be trusted until a refit.
  __device__ bool overflow() const { return total_ >= FULL; }
  // If not, a refit is due.
  __device__ bool fit() const { return total_ - least_total() < FULL - least_total(); }

  // `draw` has 32 random bits, or 64 with sums in double precision.
  template <class Draw>
  __device__ __forceinline__ Choice choose(Draw draw) const {
    u32 whole;
    Sum fraction;  // times 2^32
    if constexpr (sizeof draw == 4) {
      uint2 product = wide_product(draw, total_);
      whole = product.y, fraction = (float)product.x;
    } else {
      whole = (draw >> 32) * total_ + ((u64)(u32)draw * total_ >> 32) >> 32;
      fraction = (double)(draw * total_) * 0x1p-32;
    }
    // What is left after a sum wraps round unless the sum lies before the draw. So the least of them is what is
    // left within the right group, or site, and its low bits name that.
    u32 start = whole & ~MASK, in_group = start;
#pragma unroll
    for (int i = 0; i < GROUPS - 1; i++) in_group = min(start + starts_[i], in_group);
    u32 group = opaque(in_group & MASK), left = in_group, in_site = ~0u;
    OwnWords words = chain_.words + PLACES * group;
#pragma unroll
    for (int place = 0; place < PLACES; place++) {
      u32 word = words[place];
      left = merge<MASK>(left, word);
      in_site = min(left + place, in_site);
      left -= word;
    }
    Sum x = fma(fraction, (Sum)0x1p-32, (Sum)merge<MASK>(in_site, whole)) * reciprocal_of(weight_for_a_rate_of_1());
    u32 place = opaque(in_site & 7);
    return Choice{group, place, opaque(in_site & MASK - 7), words + place, x};
  }

  __device__ __forceinline__ void apply(const Choice& site, Move move) {
    u32 words[3], tags[3], units[3], losses[3];
    for (int i = 0; i < 3; i++) words[i] = site.word[i - 1];
    for (int i = 0; i < 3; i++) {
      tags[i] = opaque(Chain<Spec>::tag_after(words[i], i - 1, move));
      units[i] = round_up(table_.bound(tags[i]).at(ceiling));
      losses[i] = opaque((words[i] & ~MASK) - (units[i] << SHIFT));
    }
    for (int i = 0; i < 3; i++) site.word[i - 1] = (units[i] << SHIFT) + tags[i];

    // The three sites lie in the left one's group, which loses `near`, and in the next.
    u32 all = losses[0] + losses[1] + losses[2];
    u32 near = site.place == 0 ? losses[0] : site.place == PLACES - 1 ? losses[0] + losses[1] : all;
    int back = opaque(0 - PLACES * site.group - site.place);
#pragma unroll
    for (int i = 0; i < GROUPS - 1; i++) {
      starts_[i] = opaque(starts_[i] + near * one_if_not_negative(back, PLACES * (i + 1)));
      starts_[i] += (all - near) * one_if_not_negative(back, PLACES * i);
    }
    total_ -= all;
  }

  // Weighs all sites afresh, at another scale if the total asks for one.
  __device__ __forceinline__ void refit() {
#pragma unroll 1
    for (int pass = 0; pass < 2; pass++) {
      float rate = weigh(), scaled = rate * scale, lowest = least_total() * (1.0f / FULL);
      if (lowest <= scaled && scaled < 0.5f) break;
      if (pass == 0) scale = scale_for(rate, scaled < lowest ? 4 * lowest : 0.25f);
    }
  }

  // The same at the present scale. Returns the total rate.
  __device__ __forceinline__ float weigh() {
    float total_rate = 0;
    total_ = 0;
#pragma unroll 1
    for (int group = 0; group < GROUPS; group++) {
      if (group < chain_.groups()) {
        u32 tags[PLACES];
        float rates[PLACES];
        for (int place = 0; place < PLACES; place++) tags[place] = chain_.tag(PLACES * group + place);
        for (int place = 0; place < PLACES; place++) rates[place] = table_.bound(tags[place]).at(ceiling);
        for (int place = 0; place < PLACES; place++) {
          u32 weight = round_up(rates[place]) << SHIFT;
          chain_.words[PLACES * group + place] = weight + tags[place];
          total_ += weight, total_rate += rates[place];
        }
      }
      // Registers have no index, so each sum enters at the back.
#pragma unroll
      for (int i = 0; i < GROUPS - 1; i++) starts_[i] = starts_[i + 1];
      starts_[GROUPS - 1] = group + 1 - total_;
    }
    return total_rate;
  }

 private:
  // Rounding adds about an eighth to this.
  __device__ u32 least_total() const { return 4 * chain_.sites() << SHIFT; }

  // Of a power of two.
  __device__ static float reciprocal_of(float x) { return __uint_as_float(0x7F000000 - __float_as_uint(x)); }

  // The scale that brings a rate below `most`, and to at least half of it.
  __device__ static float scale_for(float rate, float most) {
    return fminf(0.5f * reciprocal_of(__uint_as_float(__float_as_uint(rate * (1 / most)) & 0x7F800000)), MAX_SCALE);
  }

  // The bits of a float that has a rate's weight in its last places. Shifting drops its exponent.
  __device__ u32 round_up(float rate) const {
    constexpr float OFFSET = 1 << SHIFT - 7;
    float scaled = __saturatef(rate * scale);
#ifdef __CUDA_ARCH__
    return __float_as_uint(__fadd_ru(scaled, OFFSET));
#else
    constexpr float LAST_PLACE = OFFSET * 0x1p-23f;
    return __float_as_uint(ceilf(scaled / LAST_PLACE) * LAST_PLACE + OFFSET);
#endif
  }

  const Table& table_;
  Chain<Spec>& chain_;
  u32 starts_[GROUPS] = {};  // for the next group: its number, less the weights before it
  u32 total_ = 1;
};

}  // namespace swarmfit
