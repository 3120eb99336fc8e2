// A layer's whole recurrence in one launch, with the recurrent weights in registers.
//
// A block takes two sequences at a time through all their steps. A few lanes share a few units: each holds a slice of
// their weights, and the sums of their products fold so that each lane is left with one unit of one sequence.
#include "gru/cell.cuh"

namespace swarmfit {

// The hidden units, rounded up to whole warps.
constexpr u32 WIDTH = SWARMFIT_WIDTH, THREADS = 2 * WIDTH;
// The quads of weights in one thread.
constexpr u32 IMAGE_QUADS = 3 * WIDTH / 8;
// Going backward a unit has three times the terms and a third of the sums. With more units a lane, each value that is
// read from shared memory is still used for enough products.
constexpr u32 FORWARD_UNITS = 2, BACKWARD_UNITS = 4;
constexpr u32 STEPS_A_LOOK = 4096;

template <u32 UNITS>
struct Lane {
  static constexpr u32 PARTS = 2 * UNITS, GROUPS = WARP / PARTS, QUADS = WIDTH / (4 * PARTS);

  // Neighbouring lanes have the same part, and so read the same address.
  u32 part = threadIdx.x % WARP / GROUPS;
  u32 sequence = part / UNITS;
  u32 unit = threadIdx.x / WARP * 16 + threadIdx.x % GROUPS * UNITS + part % UNITS;

  // Where a quad of the image comes from. Slot i of a lane's units and sums is that of its own number xor i, so folding
  // needs no selects.
  Quad gather(const Layer& layer, u32 index, bool is_backward) const {
    const u32 gate = index / (UNITS * QUADS), own = unit ^ index / QUADS % UNITS, hidden = layer.hidden;
    const real* weights = layer.weights + gate * hidden * hidden;
    Quad quad;
    for (u32 i = 0; i < 4; i++) {
      const u32 other = 4 * (index % QUADS * PARTS + part) + i;
      const bool exists = own < hidden && other < hidden;
      quad.at[i] = exists ? weights[is_backward ? other * hidden + own : own * hidden + other] : 0;
    }
    return quad;
  }
};

using Vectors = Quad[2][WIDTH / 4];

template <u32 UNITS, u32 VECTORS>
struct Multiplier : Lane<UNITS> {
  using Lane<UNITS>::PARTS;
  using Lane<UNITS>::QUADS;
  Quad weights[3][UNITS][QUADS];
  // Two buffers take turns, so one barrier for each exchange is enough.
  Vectors (*buffers)[VECTORS];
  u32 turn = 0;

  __forceinline__ Multiplier(const Quad* image, Vectors (*shared)[VECTORS]) : buffers(shared) {
#pragma unroll
    for (u32 i = 0; i < IMAGE_QUADS; i++) {
      weights[i / (UNITS * QUADS)][i / QUADS % UNITS][i % QUADS] = image[i * THREADS + threadIdx.x];
    }
  }

  // Shows this lane's values to the whole block.
  template <u32 COUNT>
  __forceinline__ void share(const real (&values)[COUNT]) {
    turn ^= 1;
#pragma unroll
    for (u32 i = 0; i < COUNT; i++) ((real*)buffers[turn][i][this->sequence])[this->unit] = values[i];
    __syncthreads();
  }

  // Adds the products of one shared vector with the weights of COUNT gates.
  template <u32 COUNT>
  __forceinline__ void add(u32 vector, u32 first_gate, real (&sums)[COUNT][PARTS]) const {
#pragma unroll
    for (u32 i = 0; i < QUADS; i++) {
#pragma unroll
      for (u32 slot = 0; slot < 2; slot++) {
        const Quad values = buffers[turn][vector][this->sequence ^ slot][i * PARTS + this->part];
#pragma unroll
        for (u32 term = 0; term < 4 * COUNT * UNITS; term++) {
          const u32 k = term / (COUNT * UNITS), gate = term / UNITS % COUNT, unit = term % UNITS;
          real& sum = sums[gate][slot * UNITS + unit];
          sum = fma(weights[first_gate + gate][unit][i].at[k], values.at[k], sum);
        }
      }
    }
  }

  __forceinline__ real fold(real (&sums)[PARTS]) const {
#pragma unroll
    for (u32 half = UNITS; half > 0; half /= 2) {
#pragma unroll
      for (u32 i = 0; i < UNITS; i++) {
        if (i < half) sums[i] += __shfl_xor_sync(ALL_LANES, sums[i + half], half * this->GROUPS);
      }
    }
    return sums[0];
  }

  // Shares a value for each of COUNT gates, and sums their products with those gates' weights.
  template <u32 COUNT>
  __forceinline__ real sum_over_gates(u32 first_gate, const real (&values)[COUNT]) {
    share(values);
    real sums[1][PARTS] = {};
#pragma unroll
    for (u32 i = 0; i < COUNT; i++) add(i, first_gate + i, sums);
    return fold(sums[0]);
  }
};

// The steps of the sequence that a lane handles; none for a lane that only pads.
struct Span {
  u32 row = 0, steps = 0;

  Span(const Layer& layer, u32 sequence, u32 unit) {
    if (sequence >= layer.sequences || unit >= layer.hidden) return;
    row = layer.places[sequence].row;
    steps = layer.places[sequence].steps;
  }
};

inline bool is_cancelled(const Layer& layer, u32 step) {
  return step % STEPS_A_LOOK == STEPS_A_LOOK - 1 && __syncthreads_or(threadIdx.x == 0 && *layer.cancelled);
}

// A block for each quad, and a row of blocks for each direction.
extern "C" __global__ void arrange(Layer layer) {
  layer.image[(blockIdx.y * IMAGE_QUADS + blockIdx.x) * THREADS + threadIdx.x] =
      blockIdx.y ? Lane<BACKWARD_UNITS>().gather(layer, blockIdx.x, true)
                 : Lane<FORWARD_UNITS>().gather(layer, blockIdx.x, false);
}

extern "C" __global__ void __launch_bounds__(THREADS, 1) forward(Layer layer) {
  __shared__ Vectors shared[2][1];
  Multiplier<FORWARD_UNITS, 1> lane(layer.image, shared);
  const u32 unit = lane.unit;
  const Biases biases(layer, unit);

  for (u32 first = 2 * blockIdx.x; first < layer.sequences; first += 2 * gridDim.x) {
    const u32 sequence = first + lane.sequence, steps = layer.places[first].steps;
    const Span span(layer, sequence, unit);
    real h = span.steps && layer.states ? *state_of(layer, layer.places[sequence], unit) : 0;
    for (u32 step = 0; step < steps; step++) {
      if (is_cancelled(layer, step)) return;
      Gates gates;
      if (step < span.steps) gates.load(layer, span.row + step, unit);
      lane.share({h});
      real sums[RESET_FIRST ? 2 : 3][2 * FORWARD_UNITS] = {}, for_candidate;
      lane.add(0, 0, sums);
      gates.open(biases, lane.fold(sums[0]), lane.fold(sums[1]));
      if constexpr (RESET_FIRST) {
        for_candidate = lane.sum_over_gates(2, {gates.r * h});
      } else {
        for_candidate = lane.fold(sums[RESET_FIRST ? 0 : 2]);
      }
      const real next = gates.close(biases, for_candidate, h);
      if (step < span.steps) {
        gates.record(layer, span.row + step, unit, h, next);
        h = next;
      }
    }
    if (span.steps) {
      layer.last[u64(sequence) * layer.hidden + unit] = h;
      if (layer.states) *state_of(layer, layer.places[sequence], unit) = h;
    }
  }
}

extern "C" __global__ void __launch_bounds__(THREADS, 1) backward(Layer layer) {
  __shared__ Vectors shared[2][3];
  Multiplier<BACKWARD_UNITS, 3> lane(layer.image + IMAGE_QUADS * THREADS, shared);
  const u32 unit = lane.unit;

  for (u32 first = 2 * blockIdx.x; first < layer.sequences; first += 2 * gridDim.x) {
    const u32 sequence = first + lane.sequence, steps = layer.places[first].steps;
    const Span span(layer, sequence, unit);
    real slope = span.steps && !layer.above ? layer.last[u64(sequence) * layer.hidden + unit] : 0;
    Gates sums;
    Kept kept;
    if (span.steps == steps) kept.recall(layer, span.row + steps - 1, unit);
    for (u32 step = steps; step-- > 0;) {
      if (is_cancelled(layer, step)) return;
      const bool is_active = step < span.steps;
      const Kept now = kept;
      // The next step's values arrive while this one multiplies.
      if (step - 1 < span.steps) kept.recall(layer, span.row + step - 1, unit);
      Gates slopes = now.slopes(is_active ? slope + now.above : 0);
      if (is_active) slope = (slope + now.above) * now.z;
      if constexpr (RESET_FIRST) {
        const real of_carried = lane.sum_over_gates(2, {slopes.n});
        slopes.r = now.reset_slope(of_carried);
        slope = fma(of_carried, now.r, slope);
      }
      if (is_active) store_slopes(layer, span.row + step, unit, slopes);
      sums.r += slopes.r, sums.z += slopes.z, sums.n += slopes.n, sums.c += slopes.c;
      if constexpr (RESET_FIRST) {
        slope += lane.sum_over_gates(0, {slopes.r, slopes.z});
      } else {
        slope += lane.sum_over_gates(0, {slopes.r, slopes.z, slopes.c});
      }
    }
    if (span.steps) store_bias_parts(layer, sequence, unit, sums);
  }
}

}  // namespace swarmfit
