// A layer's arrays, and the arithmetic of one unit in one step. src/array/gru/cpu/cell.rs is its twin.
//
//   r = sigmoid(Wr x + Ur h + biases)    z likewise    h' = (1 - z) n + z h
//   n = tanh(Wn x + b + r c) with c = Un h + b', or if the reset comes first, tanh(Wn x + b + Un c + b') with c = r h
#pragma once
#include "gru/common.cuh"

namespace swarmfit {

constexpr bool RESET_FIRST = SWARMFIT_RESET_FIRST;

// Mirrors gru::gpu::arguments::Layer.
struct Layer {
  const Place* places;
  // A row for each step. `gates` comes with the input's products, leaves the forward pass with r, z and n, and the
  // backward pass with the gradients before their activations. `carried` holds c, and then that of Un h + b'.
  real *gates, *carried, *before;  // the last two are null unless a backward pass follows
  real* after;                     // h', if anything needs it
  const real* above;               // the gradient of h' from the next layer, or null
  // A row for each sequence.
  real* last;           // h at the end; going backward, its gradient
  real* bias_parts;     // the gradients of all six biases
  real *products, *scratch;  // for the stepwise kernels: 3 x hidden, and hidden
  real* states;         // by a sequence's number, and `state_stride` apart. If null, h starts at 0.
  u64 state_stride;
  const real* weights;  // U, then the input's biases and the recurrent ones
  Quad* image;          // U as the resident kernels hold it, forward and then backward
  const volatile char* cancelled;
  u32 sequences, hidden, step, stage;
};

inline float sigmoid(float x) { return __fdividef(1.0f, 1.0f + __expf(-x)); }
inline double sigmoid(double x) { return 1.0 / (1.0 + exp(-x)); }

struct Biases {
  real reset = 0, update = 0, candidate = 0, recurrent = 0;

  Biases(const Layer& layer, u32 unit) {
    if (unit >= layer.hidden) return;
    const u32 hidden = layer.hidden;
    const real* own = layer.weights + 3ull * hidden * hidden + unit;
    reset = own[0] + own[3 * hidden];
    update = own[hidden] + own[4 * hidden];
    candidate = own[2 * hidden];
    recurrent = own[5 * hidden];
  }
};

struct Gates {
  real r = 0, z = 0, n = 0, c = 0;

  void load(const Layer& layer, u64 row, u32 unit) {
    const real* own = layer.gates + 3 * row * layer.hidden + unit;
    r = own[0], z = own[layer.hidden], n = own[2 * layer.hidden];
  }

  void store(const Layer& layer, u64 row, u32 unit) const {
    real* own = layer.gates + 3 * row * layer.hidden + unit;
    own[0] = r, own[layer.hidden] = z, own[2 * layer.hidden] = n;
  }

  void open(const Biases& biases, real for_reset, real for_update) {
    r = sigmoid(r + biases.reset + for_reset);
    z = sigmoid(z + biases.update + for_update);
  }

  // Returns h'.
  real close(const Biases& biases, real for_candidate, real h) {
    const real recurrent = for_candidate + biases.recurrent;
    c = RESET_FIRST ? r * h : recurrent;
    n = tanh(n + biases.candidate + (RESET_FIRST ? recurrent : r * recurrent));
    return fma(z, h - n, n);
  }

  void record(const Layer& layer, u64 row, u32 unit, real h, real next) const {
    const u64 at = row * layer.hidden + unit;
    if (layer.after) layer.after[at] = next;
    if (layer.before) {
      store(layer, row, unit);
      layer.carried[at] = c;
      layer.before[at] = h;
    }
  }
};

// What the forward pass kept of a step, and the gradient that comes from above.
struct Kept : Gates {
  real h = 0, above = 0;

  void recall(const Layer& layer, u64 row, u32 unit) {
    const u64 at = row * layer.hidden + unit;
    load(layer, row, unit);
    h = layer.before[at];
    if (!RESET_FIRST) c = layer.carried[at];
    if (layer.above) above = layer.above[at];
  }

  // The gradients for `slope`, that of h'. Where the reset comes first, r's must wait for `reset_slope`.
  Gates slopes(real slope) const {
    Gates of;
    of.n = slope * (1 - z) * (1 - n * n);
    of.z = slope * (h - n) * z * (1 - z);
    of.r = RESET_FIRST ? 0 : of.n * c * r * (1 - r);
    of.c = RESET_FIRST ? of.n : of.n * r;
    return of;
  }

  real reset_slope(real of_carried) const { return of_carried * h * r * (1 - r); }
};

inline void store_slopes(const Layer& layer, u64 row, u32 unit, const Gates& slopes) {
  slopes.store(layer, row, unit);
  if (!RESET_FIRST) layer.carried[row * layer.hidden + unit] = slopes.c;
}

inline void store_bias_parts(const Layer& layer, u64 sequence, u32 unit, const Gates& sums) {
  const u32 hidden = layer.hidden;
  real* own = layer.bias_parts + 6 * sequence * hidden + unit;
  own[0] = own[3 * hidden] = sums.r;
  own[hidden] = own[4 * hidden] = sums.z;
  own[2 * hidden] = sums.n;
  own[5 * hidden] = sums.c;
}

inline real* state_of(const Layer& layer, const Place& place, u32 unit) {
  return layer.states + place.number * layer.state_stride + unit;
}

}  // namespace swarmfit
