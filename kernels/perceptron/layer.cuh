// One layer of a perceptron, for a few rows at once. src/array/perceptron/network.rs is its twin.
#pragma once
#include "learning/common.cuh"

namespace swarmfit {

// A block has a thread for each unit of the widest layer.
constexpr u32 LAYERS = 4, WIDEST = 128;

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

  // Turns the weighted sums of a hidden layer into its values, and gives their slopes.
  Unit activate(u32 width) {
    const bool is_constant = threadIdx.x + 1 == width;
    Unit gains;
#pragma unroll
    for (u32 row = 0; row < ROWS; row++) {
      const float x = at[row], root = rsqrtf(4 + x * x), gate = 0.5f + 0.5f * x * root;
      at[row] = is_constant ? 1 : x * gate;
      gains.at[row] = is_constant ? 0 : gate + 2 * x * root * root * root;
    }
    return gains;
  }
};

// This thread's unit of the product with a matrix that has `before` rows of `width` weights.
template <u32 ROWS>
inline Unit<ROWS> weighted_sum(const Unit<ROWS>* units, const float* weights, u32 before, u32 width) {
  Unit<ROWS> sum = {};
  if (threadIdx.x < width) {
#pragma unroll 16
    for (u32 other = 0; other < before; other++) sum.add_multiple(weights[other * width + threadIdx.x], units[other]);
  }
  return sum;
}

}  // namespace swarmfit
