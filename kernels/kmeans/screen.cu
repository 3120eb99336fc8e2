// Tensor cores find each point's nearest centroid in half precision, with a bound on the error. A point whose
// runner-up lies within the bound is left to `recheck`. So the labels are those of direct differences.
//
// With u and v a point and a target, centred and scaled, the score |v|^2 - 2 u.v orders the targets. Rounding to
// halves moves u by r(u). Then the product's score is off by at most
//     2 r(u) |v| + 2 |u| r(v) + slop (|u| + |v|)^2,
// where the last term covers the sums in single precision, here and in `recheck`, and the bits that carry an index.
#include "kmeans/state.cuh"

using namespace swarmfit;

constexpr int THREADS = 192, RECHECKERS = 128;
// Of 16 columns each. With 0 they are counted at run time, and the points do not stay in registers.
constexpr int STEPS = SWARMFIT_STEPS;
constexpr float NEVER = 1e38f;

// Mirrors kmeans::gpu::arguments.
struct Screen {
  State state;
  const double* centre;
  double scale;
  // Halves in the order of the instruction's operands: [16 rows][step][lane].
  uint4* point_halves;
  uint4* target_halves;
  float2* point_bounds;   // r(u) and |u|
  float4* target_bounds;  // the least score without the product, the factors of r(u) and |u|, and slop |v|^2
  u32* list;
  u32* listed;
  real* gathered;  // [block of `recheck`][column][GROUP], for points too long for shared memory

  u32 steps() const { return STEPS > 0 ? STEPS : (state.columns + 15) / 16; }
  float slop() const { return (state.columns + 32) * 0x1p-22f; }
};

struct Lengths {
  double whole, lost;
};

// Writes one row of an operand; a target gets the factor -2. A null `values` gives zeros.
template <bool IS_TARGET>
inline Lengths pack(const Screen& job, u32 row, const real* values, u64 stride, uint4* halves) {
  double squares = 0, lost = 0;
  for (u32 step = 0; step < job.steps(); step++) {
    double centred[16];
#pragma unroll
    for (u32 at = 0; at < 16; at++) {
      const u64 column = 16 * step + at;
      centred[at] = values && column < job.state.columns ? values[column * stride] - job.centre[column] : 0;
    }
#pragma unroll
    for (u32 pair = 0; pair < 8; pair++) {
      u32 word = 0;
#pragma unroll
      for (u32 side = 0; side < 2; side++) {
        constexpr float FACTOR = IS_TARGET ? -2 : 1;
        const double exact = centred[2 * pair + side] * job.scale;
        unsigned short half;
        float rounded;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(FACTOR * float(exact)));
        asm("cvt.f32.f16 %0, %1;" : "=f"(rounded) : "h"(half));
        const double error = exact - rounded / FACTOR;
        squares = fma(exact, exact, squares), lost = fma(error, error, lost);
        word |= u32(half) << 16 * side;
      }
      const u32 lower_rows = row % 16 / 8, later_columns = pair / 4;
      u32* operand = (u32*)&halves[(u64(row / 16) * job.steps() + step) * 32 + row % 8 * 4 + pair % 4];
      operand[IS_TARGET ? 2 * lower_rows + later_columns : lower_rows + 2 * later_columns] = word;
    }
  }
  return {sqrt(squares), sqrt(lost) * 1.001};
}

// The grid covers the points rounded up to whole blocks.
extern "C" __global__ void __launch_bounds__(THREADS) pack_points(const Screen job) {
  const u32 row = blockIdx.x * THREADS + threadIdx.x;
  const real* values = row < job.state.rows ? job.state.x + row : nullptr;
  const Lengths u = pack<false>(job, row, values, job.state.rows, job.point_halves);
  job.point_bounds[row] = make_float2(u.lost, u.whole + u.lost);
}

// The grid covers the clusters rounded up to 32.
extern "C" __global__ void __launch_bounds__(32) pack_targets(const Screen job) {
  if (job.state.has_ended()) return;
  const u32 cluster = blockIdx.x * 32 + threadIdx.x;
  const real* values = cluster < job.state.clusters ? &job.state.target(cluster, 0) : nullptr;
  if (values && *values != *values) values = nullptr;
  const Lengths v = pack<true>(job, cluster, values, GROUP, job.target_halves);
  const double square = v.whole * v.whole, slop = job.slop();
  job.target_bounds[cluster] =
      make_float4(values ? square - slop * square : NEVER, 2 * v.whole, 2 * (v.lost + slop * v.whole), slop * square);
}

__forceinline__ void multiply(float (&scores)[4], const uint4& points, u32 early, u32 late) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(scores[0]), "+f"(scores[1]), "+f"(scores[2]), "+f"(scores[3])
      : "r"(points.x), "r"(points.y), "r"(points.z), "r"(points.w), "r"(early), "r"(late));
}

// The two least lower bounds of a point. The last three bits of one say which of a lane's 8 targets it belongs to.
struct Leaders {
  float best = 2 * NEVER, second = 2 * NEVER;
  u32 cluster = 0;

  __forceinline__ void meet(float score) { second = fminf(second, fmaxf(best, score)), best = fminf(best, score); }
};

// A warp has 32 points, and takes 32 targets at a time. Four lanes share the points 8 apart.
extern "C" __global__ void __launch_bounds__(THREADS, 2) screen(const Screen job) {
  const State& state = job.state;
  if (state.has_ended()) return;
  const u32 lane = threadIdx.x % 32, quarter = lane % 4, steps = job.steps();
  const u32 first = state.first_row + blockIdx.x * THREADS + threadIdx.x - lane;
  const uint4* point_halves = job.point_halves + u64(first / 16) * steps * 32 + lane;
  uint4 points[2][STEPS > 0 ? STEPS : 1];
#pragma unroll
  for (int at = 0; at < 2 * STEPS; at++) points[at % 2][at / 2] = point_halves[(at % 2 * STEPS + at / 2) * 32];
  float2 bounds[4];
#pragma unroll
  for (int point = 0; point < 4; point++) bounds[point] = job.point_bounds[first + 8 * point + lane / 4];

  Leaders leaders[4];
  for (u32 tile = 0; tile < state.clusters; tile += 32) {
    float scores[2][4][4];
    // A lane's target t is number 8 (t / 2) + 2 quarter + t % 2 of the tile.
    const auto score = [&](int point, int t) -> float& { return scores[point / 2][t / 2][point % 2 * 2 + t % 2]; };
#pragma unroll
    for (int t = 0; t < 8; t++) {
      const float4 bound = __ldg(job.target_bounds + tile + 2 * quarter + (t / 2 * 8 + t % 2));
#pragma unroll
      for (int point = 0; point < 4; point++) {
        score(point, t) = fmaf(-bounds[point].x, bound.y, fmaf(-bounds[point].y, bound.z, bound.x));
      }
    }
    const uint4* target_halves = job.target_halves + u64(tile / 16) * steps * 32 + lane;
#pragma unroll(STEPS > 0 ? STEPS : 2)
    for (u32 step = 0; step < steps; step++) {
      const uint4 targets[2] = {__ldg(target_halves + step * 32), __ldg(target_halves + (steps + step) * 32)};
#pragma unroll
      for (int half = 0; half < 2; half++) {
        const uint4 operand = STEPS > 0 ? points[half][step] : __ldg(point_halves + (half * steps + step) * 32);
#pragma unroll
        for (int group = 0; group < 2; group++) {
          multiply(scores[half][2 * group], operand, targets[group].x, targets[group].y);
          multiply(scores[half][2 * group + 1], operand, targets[group].z, targets[group].w);
        }
      }
    }
#pragma unroll
    for (int point = 0; point < 4; point++) {
      const float before = leaders[point].best;
#pragma unroll
      for (int t = 0; t < 8; t++) leaders[point].meet(__uint_as_float(__float_as_uint(score(point, t)) & ~7u | t));
      if (leaders[point].best != before) leaders[point].cluster = tile;
    }
  }

  // The four lanes pool their leaders, and each keeps one point.
  Leaders own;
#pragma unroll
  for (int point = 0; point < 4; point++) {
    Leaders& pooled = leaders[point];
    const u32 t = __float_as_uint(pooled.best) & 7;
    pooled.cluster += t / 2 * 8 + 2 * quarter + t % 2;
#pragma unroll
    for (int gap = 1; gap < 4; gap *= 2) {
      const float best = __shfl_xor_sync(ALL_LANES, pooled.best, gap);
      const float second = __shfl_xor_sync(ALL_LANES, pooled.second, gap);
      const u32 cluster = __shfl_xor_sync(ALL_LANES, pooled.cluster, gap);
      if (best < pooled.best) pooled.cluster = cluster;
      pooled.meet(best);
      pooled.second = fminf(pooled.second, second);
    }
    if (point == quarter) own = pooled;
  }

  const u32 row = first + 8 * quarter + lane / 4;
  u32 from = NO_CLUSTER, to = NO_CLUSTER;
  if (row < state.end_row) {
    const float2 bound = job.point_bounds[row];
    const float4 winner = job.target_bounds[own.cluster];
    const float error = bound.x * winner.y + bound.y * winner.z + winner.w + job.slop() * bound.y * bound.y;
    if (own.second - own.best > 2.001f * error + 0x1p-100f) {
      from = state.labels[row], to = own.cluster;
    } else {
      job.list[atomicAdd(job.listed, 1)] = row;
    }
  }
  relabel<THREADS>(state, row, from, to);
}

struct Nearest {
  real total;
  u32 cluster;

  // A point that ties stays in its own cluster, or else takes the first.
  __forceinline__ void meet(Nearest other, u32 own) {
    const bool wins_tie = other.cluster == own || (cluster != own && other.cluster < cluster);
    if (other.total < total || (other.total == total && wins_tie)) *this = other;
  }
};

// The listed points are too few for a thread each. So a block takes a group of them, and its threads take the targets.
extern "C" __global__ void __launch_bounds__(RECHECKERS) recheck(const Screen job) {
  __shared__ __align__(16) real held[STEPS > 0 ? 16 * STEPS * GROUP : 1];
  __shared__ Nearest of_warps[RECHECKERS / 32][GROUP];
  __shared__ u32 owns[GROUP];
  const State& state = job.state;
  const u32 listed = *job.listed, columns = state.columns, member = threadIdx.x % GROUP;
  real* points = STEPS > 0 ? held : job.gathered + blockIdx.x * columns * GROUP;
  for (u32 first = blockIdx.x * GROUP; first < listed; first += gridDim.x * GROUP) {
    const u32 row = job.list[min(first + member, listed - 1)];
#pragma unroll 8
    for (u32 at = threadIdx.x; at < columns * GROUP; at += RECHECKERS) {
      points[at] = __ldg(state.x + at / GROUP * state.rows + row);
    }
    if (threadIdx.x < GROUP) owns[member] = state.labels[row];
    __syncthreads();

    Nearest nearest[GROUP];
#pragma unroll
    for (int point = 0; point < GROUP; point++) nearest[point] = {infinity(), 0};
    for (u32 cluster = threadIdx.x; cluster < state.clusters; cluster += RECHECKERS) {
      const real* target = &state.target(cluster, 0);
      Sum sums[GROUP];
      add_columns(target, GROUP, points, columns, sums);
#pragma unroll
      for (int point = 0; point < GROUP; point++) nearest[point].meet({sums[point].total(), cluster}, owns[point]);
    }
#pragma unroll
    for (int point = 0; point < GROUP; point++) {
      Nearest& own = nearest[point];
      for (int gap = 16; gap > 0; gap /= 2) {
        const real total = __shfl_xor_sync(ALL_LANES, own.total, gap);
        own.meet({total, __shfl_xor_sync(ALL_LANES, own.cluster, gap)}, owns[point]);
      }
      if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32][point] = own;
    }
    __syncthreads();

    const u32 from = owns[member];
    Nearest winner = of_warps[0][member];
    for (int warp = 1; warp < RECHECKERS / 32; warp++) winner.meet(of_warps[warp][member], from);
    const bool has_point = threadIdx.x < GROUP && first + member < listed;
    relabel<RECHECKERS>(state, row, from, has_point ? winner.cluster : from);
  }
}
