// Matrix products and sums of columns, each in a fixed order.
#include "learning/common.cuh"

namespace swarmfit {

constexpr u32 THREADS = 256;

// The host mirrors these structs. A matrix of lines, each of which runs along the depth of the product.
struct Operand {
  const real* values;
  u64 stride;
  u64 is_deep;  // whether a line's values lie together. Otherwise those of one depth do.
};

// out[i][j] is the sum along line i of a and line j of b. With several parts, each writes its own matrix to `partial`.
struct Product {
  Operand a, b;
  real *out, *partial;
  u64 out_stride, rows, columns, depth, depth_a_part;
  u32 parts, adds;
};

// Brings a tile of an operand to shared memory, a quad for each thread, by way of registers.
template <u32 TILE>
struct Feeder {
  static constexpr u32 DEPTH = 4 * THREADS / TILE, PITCH = TILE + 4;
  const real* next;
  u64 advance;
  u32 depth, slot, lines;  // the thread's first depth and slot in a tile, and the lines that exist from its own on
  bool is_deep, is_aligned;
  Quad held;

  Feeder(const Operand& of, u64 first_line, u64 all_lines, u64 first_depth) : is_deep(of.is_deep) {
    const u32 line = is_deep ? threadIdx.x / (DEPTH / 4) : threadIdx.x % (TILE / 4) * 4;
    depth = is_deep ? threadIdx.x % (DEPTH / 4) * 4 : threadIdx.x / (TILE / 4);
    slot = depth * PITCH + line;
    const u64 own_line = first_line + line, own_depth = first_depth + depth;
    lines = own_line < all_lines ? min(all_lines - own_line, 4ull) : 0;
    next = of.values + (is_deep ? own_line * of.stride + own_depth : own_depth * of.stride + own_line);
    advance = is_deep ? DEPTH : DEPTH * of.stride;
    is_aligned = (u64(of.values) | of.stride * sizeof(real)) % 16 == 0;
  }

  __forceinline__ void fetch(u32 depth_left) {
    const u32 count = lines == 0 || depth >= depth_left ? 0 : is_deep ? depth_left - depth : lines;
    if (count >= 4 && is_aligned) {
      held = *(const Quad*)next;
    } else {
      for (u32 i = 0; i < 4; i++) held.at[i] = i < count ? next[i] : 0;
    }
    next += advance;
  }

  __forceinline__ void put(Quad* tile) const {
    if (is_deep) {
      for (u32 i = 0; i < 4; i++) ((real*)tile)[slot + i * PITCH] = held.at[i];
    } else {
      tile[slot / 4] = held;
    }
  }
};

// A thread sums SIDE x SIDE blocks of 4 x 4, which lie 64 apart.
template <u32 SIDE>
__forceinline__ void multiply(const Product& product, u32 tile) {
  constexpr u32 TILE = 64 * SIDE, DEPTH = Feeder<TILE>::DEPTH, PITCH = Feeder<TILE>::PITCH / 4;
  __shared__ Quad tiles[2][2][DEPTH * PITCH];
  const u32 across = (product.columns + TILE - 1) / TILE;
  const u64 first_row = u64(tile / across) * TILE, first_column = u64(tile % across) * TILE;
  const u64 first_depth = blockIdx.y * product.depth_a_part;
  const u32 depth = min(product.depth - first_depth, product.depth_a_part);
  // A warp covers 4 x 8 threads, so it reads few distinct quads.
  const u32 warp = threadIdx.x / WARP, y = warp / 2 * 4 + threadIdx.x % 4, x = warp % 2 * 8 + threadIdx.x % WARP / 4;

  Feeder<TILE> a(product.a, first_row, product.rows, first_depth);
  Feeder<TILE> b(product.b, first_column, product.columns, first_depth);
  Quad sums[4 * SIDE][SIDE] = {};
  a.fetch(depth), b.fetch(depth);
  for (u32 done = 0, turn = 0; done < depth; done += DEPTH, turn ^= 1) {
    a.put(tiles[turn][0]), b.put(tiles[turn][1]);
    __syncthreads();
    if (done + DEPTH < depth) a.fetch(depth - done - DEPTH), b.fetch(depth - done - DEPTH);
#pragma unroll
    for (u32 k = 0; k < DEPTH; k++) {
      Quad left[SIDE], right[SIDE];
#pragma unroll
      for (u32 i = 0; i < SIDE; i++) {
        left[i] = tiles[turn][0][k * PITCH + 16 * i + y];
        right[i] = tiles[turn][1][k * PITCH + 16 * i + x];
      }
#pragma unroll
      for (u32 term = 0; term < 16 * SIDE * SIDE; term++) {
        const u32 i = term / (4 * SIDE), j = term % (4 * SIDE);
        real& sum = sums[i][j / 4].at[j % 4];
        sum = fma(left[i / 4].at[i % 4], right[j / 4].at[j % 4], sum);
      }
    }
  }

  const bool is_whole = product.parts == 1, adds = is_whole && product.adds;
  real* out = is_whole ? product.out : product.partial + blockIdx.y * product.rows * product.columns;
  const u64 stride = is_whole ? product.out_stride : product.columns;
  const bool is_plain = !adds && (u64(out) | stride * sizeof(real)) % 16 == 0;
#pragma unroll
  for (u32 block = 0; block < 4 * SIDE * SIDE; block++) {
    const u32 i = block / SIDE, j = block % SIDE;
    const u64 row = first_row + i / 4 * 64 + 4 * y + i % 4, column = first_column + 64 * j + 4 * x;
    if (row >= product.rows) continue;
    real* own = out + row * stride + column;
    if (is_plain && column + 4 <= product.columns) {
      *(Quad*)own = sums[i][j];
    } else {
#pragma unroll
      for (u32 k = 0; k < 4; k++) {
        if (column + k < product.columns) own[k] = adds ? own[k] + sums[i][j].at[k] : sums[i][j].at[k];
      }
    }
  }
}

extern "C" __global__ void __launch_bounds__(THREADS) small_tiles(Product product) {
  multiply<1>(product, blockIdx.x);
}

extern "C" __global__ void __launch_bounds__(THREADS, 8 / sizeof(real)) large_tiles(Product product) {
  multiply<2>(product, blockIdx.x);
}

__forceinline__ void join(const Product& product) {
  const u64 at = thread_number(), size = product.rows * product.columns;
  if (at >= size) return;
  real* own = product.out + at / product.columns * product.out_stride + at % product.columns;
  real sum = product.adds ? *own : 0;
#pragma unroll 8
  for (u32 part = 0; part < product.parts; part++) sum += product.partial[part * size + at];
  *own = sum;
}

extern "C" __global__ void join_parts(Product product) { join(product); }

// Small products that share their launches. They have the same depth and parts.
constexpr u32 TOGETHER = 6;
struct Products {
  Product each[TOGETHER];

  // A computed index would copy them all to local memory.
  __forceinline__ Product at(u32 place) const {
    Product own = each[0];
#pragma unroll
    for (u32 other = 1; other < TOGETHER; other++) {
      if (place == other) own = each[other];
    }
    return own;
  }
};

extern "C" __global__ void __launch_bounds__(THREADS) small_tiles_together(Products products) {
  const Product own = products.at(blockIdx.x % TOGETHER);
  const u32 tile = blockIdx.x / TOGETHER;
  if (tile < (own.rows + 63) / 64 * ((own.columns + 63) / 64)) multiply<1>(own, tile);
}

extern "C" __global__ void join_parts_together(Products products) { join(products.at(blockIdx.y)); }

// For very few columns and deep operands: a warp for each value. It does not add.
extern "C" __global__ void dots(Product product) {
  const u64 at = thread_number() / WARP, row = at / product.columns, column = at % product.columns;
  if (row >= product.rows) return;
  const real *a = product.a.values + row * product.a.stride, *b = product.b.values + column * product.b.stride;
  real sum = 0;
#pragma unroll 4
  for (u64 k = threadIdx.x % WARP; k < product.depth; k += WARP) sum = fma(a[k], b[k], sum);
  sum = warp_sum(sum);
  if (threadIdx.x % WARP == 0) product.out[row * product.out_stride + column] = sum;
}

struct Columns {
  const real* values;
  real* sums;
  u64 rows, columns;
  u64 width;  // the columns of one block: a power of two
  Lap lap;
};

extern "C" __global__ void __launch_bounds__(1024) sum_columns(Columns of) {
  __shared__ double sums[1024];
  of.lap.take();
  const u32 width = of.width;
  const u64 column = u64(blockIdx.x) * width + threadIdx.x % width;
  double sum = 0;
  if (column < of.columns) {
#pragma unroll 8
    for (u64 row = threadIdx.x / width; row < of.rows; row += 1024 / width) sum += of.values[row * of.columns + column];
  }
  for (u32 half = 512; half >= width; half /= 2) {
    if (threadIdx.x >= half && threadIdx.x < 2 * half) sums[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x < half) sum += sums[threadIdx.x + half];
  }
  if (threadIdx.x < width && column < of.columns) of.sums[column] = sum;
}

}  // namespace swarmfit
