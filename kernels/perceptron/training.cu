// A perceptron's forward and backward pass over a batch. src/array/perceptron/cpu.rs is its twin.
#include "learning/update.cuh"
#include "perceptron/layer.cuh"

namespace swarmfit {

// A block takes so many rows of the batch.
constexpr u32 ROWS = 8;
using Column = Unit<ROWS>;

// Mirrors perceptron::Pass.
struct Pass {
  const float *weights, *inputs, *targets;
  const u32* rows;  // of the batch, among the examples
  // For each layer: what enters it, and the loss's slope by what it gives.
  float *values[LAYERS], *slopes[LAYERS];
  u32 sizes[LAYERS + 1];  // all but the first are multiples of 4
  float clip, flag_weight, share;
};

// Gives a thread's unit to the other threads, and to the products that follow the kernel.
inline void publish(Column* units, const Column& own, float* matrix, u32 width) {
  __syncthreads();
  units[threadIdx.x] = own;
  if (threadIdx.x < width) {
#pragma unroll
    for (u32 row = 0; row < ROWS; row++) matrix[(blockIdx.x * ROWS + row) * width + threadIdx.x] = own.at[row];
  }
  __syncthreads();
}

// Turns the outputs into the loss's slopes.
inline void differentiate(const Pass& pass, Column& own) {
  __shared__ float squares[ROWS][WIDEST / WARP];
  const u32 unit = threadIdx.x, width = pass.sizes[LAYERS];
  const bool is_flag = unit + 1 == width;
#pragma unroll
  for (u32 row = 0; row < ROWS; row++) {
    const float* targets = pass.targets + u64(pass.rows[blockIdx.x * ROWS + row]) * width;
    float& value = own.at[row];
    if (is_flag) {
      value = pass.flag_weight * (1 / (1 + expf(-value)) - targets[unit]);
    } else {
      value = unit < width ? targets[width - 1] * (value - targets[unit]) : 0;
    }
    const float sum = warp_sum(is_flag ? 0 : value * value);
    if (unit % WARP == 0) squares[row][unit / WARP] = sum;
  }
  __syncthreads();
#pragma unroll
  for (u32 row = 0; row < ROWS; row++) {
    const float length = sqrtf(squares[row][0] + squares[row][1] + squares[row][2] + squares[row][3]);
    own.at[row] *= pass.share * (is_flag || length <= pass.clip ? 1 : pass.clip / length);
  }
}

extern "C" __global__ void __launch_bounds__(WIDEST) propagate(Pass pass) {
  __shared__ Column units[WIDEST];
  const u32 unit = threadIdx.x;
  const float* weights = pass.weights;
  Column own = {}, gains[LAYERS - 1];
  if (unit < pass.sizes[0]) {
#pragma unroll
    for (u32 row = 0; row < ROWS; row++) {
      own.at[row] = pass.inputs[u64(pass.rows[blockIdx.x * ROWS + row]) * pass.sizes[0] + unit];
    }
  }
#pragma unroll
  for (u32 layer = 0; layer < LAYERS; layer++) {
    const u32 before = pass.sizes[layer], width = pass.sizes[layer + 1];
    publish(units, own, pass.values[layer], before);
    own = weighted_sum(units, weights, before, width);
    weights += before * width;
    if (layer + 1 < LAYERS) gains[layer] = own.activate(width);
  }
  differentiate(pass, own);
#pragma unroll
  for (int layer = LAYERS - 1; layer >= 0; layer--) {
    const u32 before = pass.sizes[layer], width = pass.sizes[layer + 1];
    publish(units, own, pass.slopes[layer], width);
    if (layer == 0) break;
    weights -= before * width;
    own = {};
    if (unit < before) {
#pragma unroll 8
      for (u32 other = 0; other < width; other += 4) {
        const Quad four = *(const Quad*)(weights + unit * width + other);
#pragma unroll
        for (u32 i = 0; i < 4; i++) own.add_multiple(four.at[i], units[other + i]);
      }
    }
    own.multiply(gains[layer - 1]);
  }
}

}  // namespace swarmfit
