// The gates of one step, for a layer whose recurrent weights do not fit in registers. The host multiplies between
// these launches. A thread handles one unit of one of the sequences that have the step.
//
// Where the reset comes first a step has two stages, with a product between them.
#include "gru/cell.cuh"

namespace swarmfit {

struct Cell {
  u64 at, sequence, row;
  u32 unit;
  Place place;
  real* products;

  bool find(const Layer& layer) {
    at = thread_number(), sequence = at / layer.hidden, unit = at % layer.hidden;
    if (sequence >= layer.sequences) return false;
    place = layer.places[sequence];
    row = place.row + layer.step;
    products = layer.products + 3 * sequence * layer.hidden + unit;
    return true;
  }
};

extern "C" __global__ void begin(Layer layer) {
  Cell cell;
  if (cell.find(layer)) layer.last[cell.at] = layer.states ? *state_of(layer, cell.place, cell.unit) : 0;
}

extern "C" __global__ void forward(Layer layer) {
  Cell cell;
  if (!cell.find(layer)) return;
  const Biases biases(layer, cell.unit);
  const real h = layer.last[cell.at];
  Gates gates;
  gates.load(layer, cell.row, cell.unit);
  gates.open(biases, cell.products[0], cell.products[layer.hidden]);
  if (RESET_FIRST && layer.stage == 0) {
    layer.scratch[cell.at] = gates.r * h;
    return;
  }
  const real next = gates.close(biases, cell.products[2 * layer.hidden], h);
  gates.record(layer, cell.row, cell.unit, h, next);
  layer.last[cell.at] = next;
  if (layer.states && layer.step + 1 == cell.place.steps) *state_of(layer, cell.place, cell.unit) = next;
}

// Leaves the gradients of U's products in `products`. In the second stage, `scratch` has that of c.
extern "C" __global__ void backward(Layer layer) {
  Cell cell;
  if (!cell.find(layer)) return;
  const u32 hidden = layer.hidden;
  const bool is_end = layer.step + 1 == cell.place.steps;
  Kept kept;
  kept.recall(layer, cell.row, cell.unit);
  const real slope = (is_end && layer.above ? 0 : layer.last[cell.at]) + kept.above;
  Gates slopes = kept.slopes(slope);
  if (RESET_FIRST && layer.stage == 0) {
    cell.products[2 * hidden] = slopes.c;
    return;
  }
  const real of_carried = RESET_FIRST ? layer.scratch[cell.at] : 0;
  if (RESET_FIRST) slopes.r = kept.reset_slope(of_carried);
  layer.last[cell.at] = fma(of_carried, kept.r, slope * kept.z);
  cell.products[0] = slopes.r, cell.products[hidden] = slopes.z, cell.products[2 * hidden] = slopes.c;
  store_slopes(layer, cell.row, cell.unit, slopes);
  if (!is_end) {
    const real* sums = layer.bias_parts + 6 * cell.sequence * hidden + cell.unit;
    slopes.r += sums[0], slopes.z += sums[hidden], slopes.n += sums[2 * hidden], slopes.c += sums[5 * hidden];
  }
  store_bias_parts(layer, cell.sequence, cell.unit, slopes);
}

}  // namespace swarmfit
