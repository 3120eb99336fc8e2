// What the kernels of a search for neighbours share: each query's list, and the order in which X is visited.
#pragma once
#include "distance/tile.cuh"

namespace swarmfit {

constexpr u32 NO_ROW = ~0u;

struct Entry {
  real total;
  u32 row;
};

// At most QUERY_BYTES of distance::gpu::arguments.
struct Query {
  Entry last;   // of a full list
  Entry floor;  // the last that an earlier pass took
  real limit;   // no signed total above it can enter
  u32 kept, listed;
};

// Mirrors distance::gpu::arguments.
struct Search {
  Pairs pairs;
  Query* queries;
  Entry* lists;
  u32* overflowed;
  real* distances;
  u32* rows;
  u64 capacity, wanted;
  u64 found, all_wanted;  // by earlier passes, and by all
  u64 first_row;          // of the slab in X
  u64 first_visit, end_visit, tile_step;

  // Lists a pair, or notes that there was no room for it.
  __forceinline__ void list(u64 query, Entry entry) const {
    const u32 slot = atomicAdd(&queries[query].listed, 1);
    if (slot < capacity) lists[query * capacity + slot] = entry;
    else *overflowed = 1;
  }

  // Calls `visit` with the first row of each tile of X that blockIdx.y stands for. Tiles come in a scattered order, so
  // that sorted data are no worse than shuffled ones.
  template <class Visit>
  __forceinline__ void visit_tiles(Visit visit) const {
    const u32 tiles = (pairs.x.rows + TILE - 1) / TILE, visits = (end_visit - first_visit + gridDim.y - 1) / gridDim.y;
    const u64 first = first_visit + blockIdx.y * visits;
    u32 tile = first * tile_step % tiles;
    for (int left = min(i64(visits), i64(end_visit - first)); left > 0; left--) {
      visit(tile * TILE);
      tile += tile_step;
      if (tile >= tiles) tile -= tiles;
    }
  }
};

}  // namespace swarmfit
