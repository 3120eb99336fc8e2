// A perceptron's forward and backward pass over a batch, and the rotation of its weights. Their twins are in
// src/array/perceptron.
#include "learning/update.cuh"
#include "perceptron/layer.cuh"

namespace swarmfit {

// A block takes so many rows of the batch.
constexpr u32 ROWS = 8;
using Column = Unit<ROWS>;

// Mirrors perceptron::Pass.
struct Pass {
  const float *weights, *turned;  // the second with each layer's matrix turned round
  const float *inputs, *targets;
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

extern "C" __global__ void __launch_bounds__(WIDEST, BLOCKS_AT_ONCE) propagate(Pass pass) {
  __shared__ Column units[WIDEST];
  const u32 unit = threadIdx.x;
  u32 first_weight = 0;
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
    const Column below = layer > 0 ? own : Column{};
    own = weighted_sum(units, pass.weights + first_weight, before, width);
    first_weight += before * width;
    if (layer + 1 < LAYERS) gains[layer] = own.activate(width, below);
  }
  differentiate(pass, own);
  Column by_values = {};
#pragma unroll
  for (int layer = LAYERS - 1; layer >= 0; layer--) {
    const u32 before = pass.sizes[layer], width = pass.sizes[layer + 1];
    publish(units, own, pass.slopes[layer], width);
    if (layer == 0) break;
    first_weight -= before * width;
    by_values.add_multiple(1, weighted_sum(units, pass.turned + first_weight, width, before));
    own = by_values;
    own.multiply(gains[layer - 1]);
  }
}

// Mirrors perceptron::Rotation.
struct Rotation {
  const float* from;
  float *to, *turned;  // the second may be null
  const float* axes;  // L and R of each layer
  u64 sizes[LAYERS + 1];
};

// Sets each layer's matrix in `to` to L' W R, where W is its matrix in `from`. A block makes some rows of one layer.
extern "C" __global__ void __launch_bounds__(WIDEST, BLOCKS_AT_ONCE) rotate(Rotation job) {
  __shared__ Column units[WIDEST];
  const u32 unit = threadIdx.x, first_row = blockIdx.x * ROWS;
  u32 before = 0, width = 0, first_weight = 0;
  const float* left = job.axes;
#pragma unroll
  for (u32 layer = 0; layer < LAYERS; layer++) {
    if (layer > blockIdx.y) break;
    first_weight += before * width, left += before * before + width * width;
    before = job.sizes[layer], width = job.sizes[layer + 1];
  }
  if (first_row >= before) return;
  Column own;
#pragma unroll
  for (u32 row = 0; row < ROWS; row++) {
    own.at[row] = unit < before && first_row + row < before ? left[unit * before + first_row + row] : 0;
  }
  units[unit] = own;
  __syncthreads();
  own = weighted_sum(units, job.from + first_weight, before, width);
  __syncthreads();
  units[unit] = own;
  __syncthreads();
  own = weighted_sum(units, left + before * before, width, width);
#pragma unroll
  for (u32 row = 0; row < ROWS; row++) {
    if (unit >= width || first_row + row >= before) break;
    job.to[first_weight + (first_row + row) * width + unit] = own.at[row];
    if (job.turned) job.turned[first_weight + unit * before + first_row + row] = own.at[row];
  }
}

}  // namespace swarmfit
