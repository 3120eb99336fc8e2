// One layer of a perceptron, for a few rows at once. src/array/perceptron/network.rs is its twin.
#pragma once
#include "learning/common.cuh"

namespace swarmfit {

// A block has a thread for each unit of the widest layer.
constexpr u32 LAYERS = 6, WIDEST = 128;
// Of a multiprocessor. Told of so few, the compiler spends registers on keeping many loads under way.
constexpr u32 BLOCKS_AT_ONCE = 2;

// One unit's value in each row.
template <u32 ROWS>
struct alignas(16) Unit {
  float at[ROWS];

  void add_multiple(float factor, const Unit other) {
#pragma unroll
    for (u32 row = 0; row < ROWS; row++) at[row] = fmaf(factor, other.at[row], at[row]);
  }

  void multiply(const Unit& other) {
#pragma unroll
    for (u32 row = 0; row < ROWS; row++) at[row] *= other.at[row];
  }

  // Turns the weighted sums of a hidden layer into its values, and gives their slopes. They add to those `below`.
  Unit activate(u32 width, const Unit& below) {
    const bool is_constant = threadIdx.x + 1 == width;
    Unit gains;
#pragma unroll
    for (u32 row = 0; row < ROWS; row++) {
      const float x = at[row], root = rsqrtf(16 + x * x), gate = 0.5f + 0.5f * x * root;
      at[row] = is_constant ? 1 : x * gate + below.at[row];
      gains.at[row] = is_constant ? 0 : gate + 8 * x * root * root * root;
    }
    return gains;
  }
};

// Adds the terms from `other` on, for as long as `AT_ONCE` are left. Their weights are all asked for first, since too few
// threads run to hide the wait for each.
template <u32 AT_ONCE, u32 ROWS>
inline void add_terms(Unit<ROWS>& sum, const Unit<ROWS>* units, const float* weights, u32& other, u32 before, u32 width) {
#pragma unroll 1
  for (; other + AT_ONCE <= before; other += AT_ONCE) {
    float own[AT_ONCE];
#pragma unroll
    for (u32 i = 0; i < AT_ONCE; i++) own[i] = weights[(other + i) * width + threadIdx.x];
#pragma unroll
    for (u32 i = 0; i < AT_ONCE; i++) sum.add_multiple(own[i], units[other + i]);
  }
}

// This thread's unit of the product with a matrix that has `before` rows of `width` weights.
template <u32 ROWS>
inline Unit<ROWS> weighted_sum(const Unit<ROWS>* units, const float* weights, u32 before, u32 width) {
  Unit<ROWS> sum = {};
  if (threadIdx.x < width) {
    u32 other = 0;
    add_terms<32>(sum, units, weights, other, before, width);
    add_terms<4>(sum, units, weights, other, before, width);
    add_terms<1>(sum, units, weights, other, before, width);
  }
  return sum;
}

}  // namespace swarmfit
