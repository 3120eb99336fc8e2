// The nearest points of X for each point of Y, with no matrix of distances.
//
// `sift` adds to a query's list the pairs that may beat the last one kept, and `rank` sorts the list and cuts it.
// Each round sifts several times as many points as all before it, so few pairs pass.
#include "distance/search.cuh"

using namespace swarmfit;

constexpr bool FARTHEST = SWARMFIT_FARTHEST;

inline real with_sign(real total) { return FARTHEST ? -total : total; }

// The order of results, with NaN last.
inline Bits key_of(real total, double parameter) {
  const real distance = finished(total, parameter);
  if (distance != distance) return INFINITY_BITS + 1;
  return FARTHEST ? INFINITY_BITS - bits_of(distance) : bits_of(distance);
}

// The finish may round totals that differ a little to one distance.
inline real limit_of(real total, double parameter) {
  const real slack = 8 * EPSILON * real(FINISH == Finish::POWER_ROOT ? 1 + parameter : 1);
  return total == total ? with_sign(total) * (FARTHEST ? 1 - slack : 1 + slack) + LEAST_NORMAL : infinity();
}

extern "C" __global__ void begin_pass(const Search search) {
  const u64 index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= search.pairs.y.rows) return;
  const Entry none = {0, NO_ROW};
  search.queries[index] = {none, search.found > 0 ? search.queries[index].last : none, infinity(), 0, 0};
}

__forceinline__ void offer(const Search& search, u64 index, real total, u32 row) {
  const Entry last = search.queries[index].last;
  const bool ties = total == last.total || (total != total && last.total != last.total);
  if (!ties || row <= last.row) search.list(index, {total, row});
}

__forceinline__ void sift_tile(const Search& search, u32 first_x, u32 first_y, const real* limits, int& turn) {
  const u32 rows = search.pairs.x.rows, queries = search.pairs.y.rows;
  TileSums sums;
  sum_tile(search.pairs, first_x, first_y, turn, sums);

  // A NaN must pass while a list is not full, so the tests are for what does not.
  const auto fails = [&](int b, int a) { return with_sign(sums[b][a].total()) > limits[own_y() + b]; };
  bool all_fail = true;
#pragma unroll
  for (int pair = 0; pair < OWN_Y * OWN_X; pair++) all_fail &= fails(pair / OWN_X, pair % OWN_X);
  if (all_fail) return;
#pragma unroll
  for (int pair = 0; pair < OWN_Y * OWN_X; pair++) {
    const int b = pair / OWN_X, a = pair % OWN_X;
    if (fails(b, a)) continue;
    const u32 query = first_y + own_y() + b, row = first_x + own_x() + a;
    if (query < queries && row < rows) offer(search, query, sums[b][a].total(), search.first_row + row);
  }
}

extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS) sift(const Search search) {
  __shared__ __align__(16) real limits[TILE];
  const u32 first_y = blockIdx.x * TILE, query = lesser(first_y + threadIdx.x, search.pairs.y.rows - 1);
  if (threadIdx.x < TILE) limits[threadIdx.x] = search.queries[query].limit;
  int turn = 0;
  search.visit_tiles([&](u32 first_x) { sift_tile(search, first_x, first_y, limits, turn); });
}

// A block for each query. After an overflow it forgets the round, which the host repeats in smaller parts.
extern "C" __global__ void rank(const Search search) {
  extern __shared__ __align__(16) Bits keys[];
  __shared__ u32 taken_before;
  real* totals = (real*)(keys + search.capacity);
  u32* rows = (u32*)(totals + search.capacity);
  Query& query = search.queries[blockIdx.x];
  Entry* list = search.lists + blockIdx.x * search.capacity;
  const Query before = query;
  if (threadIdx.x == 0) taken_before = 0;
  __syncthreads();
  if (*search.overflowed || before.listed == before.kept) {
    if (threadIdx.x == 0) query.listed = before.kept;
    return;
  }

  const double parameter = search.pairs.parameter;
  const Bits floor = key_of(before.floor.total, parameter);
  const u32 size = 1u << (32 - __clz(before.listed - 1));
  for (u32 slot = threadIdx.x; slot < size; slot += blockDim.x) {
    keys[slot] = ~Bits(0), totals[slot] = 0, rows[slot] = NO_ROW;
    if (slot >= before.listed) continue;
    const Entry entry = list[slot];
    const Bits key = key_of(entry.total, parameter);
    if (search.found > 0 && (key < floor || (key == floor && entry.row <= before.floor.row))) {
      atomicAdd(&taken_before, 1);
    } else {
      keys[slot] = key, totals[slot] = entry.total, rows[slot] = entry.row;
    }
  }
  __syncthreads();

  // A bitonic sort.
  const auto exchange = [](auto* values, u32 a, u32 b) {
    const auto first = values[a];
    values[a] = values[b], values[b] = first;
  };
  for (u32 run = 2; run <= size; run *= 2) {
    for (u32 gap = run / 2; gap > 0; gap /= 2) {
      for (u32 pair = threadIdx.x; pair < size / 2; pair += blockDim.x) {
        const u32 a = 2 * pair - (pair & (gap - 1)), b = a + gap;
        const bool falls = keys[a] > keys[b] || (keys[a] == keys[b] && rows[a] > rows[b]);
        if (falls == ((a & run) == 0)) exchange(keys, a, b), exchange(totals, a, b), exchange(rows, a, b);
      }
      __syncthreads();
    }
  }

  const u32 kept = lesser(search.wanted, before.listed - taken_before);
  for (u32 slot = threadIdx.x; slot < kept; slot += blockDim.x) list[slot] = {totals[slot], rows[slot]};
  if (threadIdx.x > 0) return;
  query.kept = query.listed = kept;
  if (kept == search.wanted) {
    query.last = {totals[kept - 1], rows[kept - 1]};
    query.limit = limit_of(totals[kept - 1], parameter);
  }
}

extern "C" __global__ void end_pass(const Search search) {
  const u64 index = u64(blockIdx.x) * blockDim.x + threadIdx.x;
  const u64 query = index / search.wanted, slot = index % search.wanted;
  if (query >= search.pairs.y.rows) return;
  const Entry entry = search.lists[query * search.capacity + slot];
  const u64 place = query * search.all_wanted + search.found + slot;
  search.distances[place] = finished(entry.total, search.pairs.parameter);
  search.rows[place] = entry.row;
}
