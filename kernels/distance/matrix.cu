// Every distance between two slabs of points.
#include "distance/tile.cuh"

using namespace swarmfit;

// Mirrors distance::gpu::arguments.
struct Table {
  Pairs pairs;
  real* out;
  u64 first_y;
  u64 is_triangle;  // only the pairs below the diagonal, column after column
};

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS) all_pairs(const Table table) {
  const u64 rows = table.pairs.x.rows, first_x = u64(blockIdx.x) * TILE, first_y = table.first_y + blockIdx.y * TILE;
  if (table.is_triangle && first_x + TILE <= first_y) return;
  TileSums sums;
  int turn = 0;
  sum_tile(table.pairs, first_x, first_y, turn, sums);

  const u64 row = first_x + own_x(), first_column = first_y + own_y();
  const bool is_plain = !table.is_triangle && rows % 4 == 0 && u64(table.out) % 16 == 0;
  if (row >= rows) return;
#pragma unroll
  for (int b = 0; b < OWN_Y; b++) {
    const u64 column = first_column + b;
    if (column >= table.pairs.y.rows) return;
    Four distances;
#pragma unroll
    for (int a = 0; a < OWN_X; a++) distances.at[a] = finished(sums[b][a].total(), table.pairs.parameter);
    real* out = table.out + column * rows + row;
    if (is_plain) {
      *(Four*)out = distances;
      continue;
    }
    if (table.is_triangle) out -= (column + 1) * (column + 2) / 2;
#pragma unroll
    for (int a = 0; a < OWN_X; a++) {
      if (row + a < rows && (!table.is_triangle || row + a > column)) out[a] = distances.at[a];
    }
  }
}
