// Lower bounds of squared distances, from products of half-precision numbers on tensor cores.
//
// With u and v a point and a target, centred and scaled, the score |v|^2 - 2 u.v is their squared distance less |u|^2.
// Rounding to halves moves u by r(u). The product's score is then off by at most
//     2 r(u) |v| + 2 (|u| + r(u)) r(v) + slop (|u| + |v|)^2,
// where the last term covers the sums in single precision, here and in the direct differences. That is at most
//     p(u) q(v) + slop |u|^2 + slop |v|^2,
// with p = max(|u| + r(u), r(u) / e) and q = 2 (e |v| + r(v) + slop |v|), for any e. A tile's scores have the first
// and the last of these terms taken off.
#pragma once
#include "distance/rule.cuh"

namespace swarmfit {

constexpr int SCREEN_THREADS = 192;
// Of 16 columns each. With 0 they are counted at run time, and the points do not stay in registers.
constexpr int STEPS = SWARMFIT_STEPS;
constexpr float NEVER = 1e38f;

// Mirrors distance::gpu::arguments.
struct Halves {
  double* frame;          // the centre of each column, and then the scale
  uint2* points;          // [row][step][quarter of a row's lanes]
  uint4* targets;         // in the order of the instruction's operands: [16 rows][step][lane]
  float2* point_bounds;   // p, and (1 - slop) |u|^2
  float2* target_bounds;  // q, and (1 - slop) |v|^2
  u64 columns;

  u32 steps() const { return STEPS > 0 ? STEPS : (columns + 15) / 16; }
  float slop() const { return (columns + 32) * 0x1p-22f; }
  double scale() const { return frame[columns]; }

  // A null `values` gives zeros. A point that has no bound passes any limit that `limit_for` gives it.
  void pack_point(u32 row, const real* values, u64 stride) const {
    const Lengths u = pack<false>(row, values, stride);
    const double p = fmax(fmax(u.whole + u.lost, u.lost / USUAL_LOSS), 0x1p-60);
    point_bounds[row] = u.is_bounded() ? make_float2(p, reduced(u.whole)) : make_float2(1, -NEVER);
  }

  // A null `values` gives a target that is never near. One that has no bound always is.
  void pack_target(u32 row, const real* values, u64 stride) const {
    const Lengths v = pack<true>(row, values, stride);
    const double q = 2 * ((USUAL_LOSS + slop()) * v.whole + v.lost);
    target_bounds[row] = v.is_bounded() ? make_float2(q, values ? reduced(v.whole) : NEVER) : make_float2(0, -NEVER);
  }

  // No target whose score exceeds this lies within that squared distance of the point.
  float limit_for(u32 row, double squared_distance) const {
    return __double2float_ru(squared_distance * scale() * scale() - point_bounds[row].y + 0x1p-100);
  }

  // By how much the score of a target with the bounds v may lie below that of a nearer one.
  float doubt(u32 row, float2 v) const {
    const float2 u = point_bounds[row];
    return 2.01f * (u.x * v.x + slop() * (u.y + v.y)) + 0x1p-100f;
  }

 private:
  // The e above: about the share of a length that rounding loses.
  static constexpr double USUAL_LOSS = 0x1p-12;
  // Doubled, as a target's values are, it is still a half. What a larger value loses counts as rounding.
  static constexpr double LARGEST = 32752;

  struct Lengths {
    double whole, lost;

    bool is_bounded() const { return whole < 1e15; }
  };

  double reduced(double length) const { return (1 - double(slop())) * length * length; }

  // Writes one row of an operand. A target gets the factor -2.
  template <bool IS_TARGET>
  Lengths pack(u32 row, const real* values, u64 stride) const {
    constexpr float FACTOR = IS_TARGET ? -2 : 1;
    double squares = 0, lost = 0;
    for (u32 step = 0; step < steps(); step++) {
      double scaled[16];
#pragma unroll
      for (u32 at = 0; at < 16; at++) {
        const u64 column = 16 * step + at;
        scaled[at] = values && column < columns ? (values[column * stride] - frame[column]) * scale() : 0;
      }
      u32 pairs[8] = {};
#pragma unroll
      for (u32 at = 0; at < 16; at++) {
        unsigned short half;
        float rounded;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(FACTOR * fminf(fmaxf(scaled[at], -LARGEST), LARGEST)));
        asm("cvt.f32.f16 %0, %1;" : "=f"(rounded) : "h"(half));
        const double error = scaled[at] - rounded / FACTOR;
        squares = fma(scaled[at], scaled[at], squares), lost = fma(error, error, lost);
        pairs[at / 2] |= u32(half) << at % 2 * 16;
      }
      // A lane takes a pair of the first eight columns, and one of the last eight.
      uint2* first = IS_TARGET ? (uint2*)(targets + (u64(row / 16) * steps() + step) * 32 + row % 8 * 4) + row % 16 / 8
                               : points + (u64(row) * steps() + step) * 4;
#pragma unroll
      for (u32 quarter = 0; quarter < 4; quarter++) {
        first[IS_TARGET ? 2 * quarter : quarter] = make_uint2(pairs[quarter], pairs[quarter + 4]);
      }
    }
    return {sqrt(squares), sqrt(lost) * 1.001};
  }
};

// The scores of a warp's 32 points, against 32 targets at a time. Four lanes in a row share four points, and each has
// their scores for eight targets. All its functions are called by whole warps.
class Tile {
 public:
  static constexpr int POINTS = 4, TARGETS = 8;

  static u32 quarter() { return threadIdx.x % 4; }
  // Within the tile: of a quarter's target t.
  static u32 target_of(u32 quarter, u32 t) { return t / 2 * 8 + 2 * quarter + t % 2; }
  // What the lane that brought this point has.
  template <class T>
  static T of_point(int point, T own) {
    return __shfl_sync(ALL_LANES, own, point, POINTS);
  }

  // Each lane brings a point. That is then number `quarter()` of the four that it shares.
  __forceinline__ Tile(const Halves& halves, u32 row) : halves_(halves) {
#pragma unroll
    for (int point = 0; point < POINTS; point++) {
      const u32 own = of_point(point, row);
      sources_[point] = halves.points + u64(own) * halves.steps() * 4 + quarter();
      reaches_[point] = halves.point_bounds[own].x;
#pragma unroll
      for (int step = 0; step < STEPS; step++) held_[point][step] = __ldg(sources_[point] + 4 * step);
    }
  }

  // With the targets from this multiple of 32 on.
  __forceinline__ void multiply(u32 first_target) {
    const uint4* targets = halves_.targets + u64(first_target / 16) * halves_.steps() * 32;
    multiply(targets, halves_.target_bounds + first_target, [](const auto* address) { return __ldg(address); });
  }

  // With a copy of 32 targets and of their bounds, which `load` reads.
  template <class Load>
  __forceinline__ void multiply(const uint4* source, const float2* bounds, Load load) {
#pragma unroll
    for (int t = 0; t < TARGETS; t += 2) {
      const float4 two = load((const float4*)(bounds + target_of(quarter(), t)));
#pragma unroll
      for (int point = 0; point < POINTS; point++) {
        score(point, t) = fmaf(-reaches_[point], two.x, two.y);
        score(point, t + 1) = fmaf(-reaches_[point], two.z, two.w);
      }
    }
    const u32 steps = halves_.steps();
    source += threadIdx.x % 32;
#pragma unroll(STEPS > 0 ? STEPS : 2)
    for (u32 step = 0; step < steps; step++) {
      const uint4 targets[2] = {load(source + step * 32), load(source + (steps + step) * 32)};
      const auto operand = [&](int point) { return STEPS > 0 ? held_[point][step] : __ldg(sources_[point] + 4 * step); };
#pragma unroll
      for (int half = 0; half < 2; half++) {
        const uint2 upper = operand(2 * half), lower = operand(2 * half + 1);
#pragma unroll
        for (int group = 0; group < 2; group++) {
          add_product(scores_[half][2 * group], upper, lower, targets[group].x, targets[group].y);
          add_product(scores_[half][2 * group + 1], upper, lower, targets[group].z, targets[group].w);
        }
      }
    }
  }

  __forceinline__ float& score(int point, int t) { return scores_[point / 2][t / 2][point % 2 * 2 + t % 2]; }

  __forceinline__ float least(int point) {
    const auto of_two = [&](int t) { return fminf(score(point, t), score(point, t + 1)); };
    return fminf(fminf(of_two(0), of_two(2)), fminf(of_two(4), of_two(6)));
  }

  // The targets within the limit of the point that this lane brought, as bits that `take` reads. The limits are those
  // of all four points.
  __forceinline__ u32 within(const float (&limits)[POINTS]) {
    bool has_any = false;
#pragma unroll
    for (int point = 0; point < POINTS; point++) has_any |= least(point) <= limits[point];
    if (!__any_sync(ALL_LANES, has_any)) return 0;
    u32 passes = 0, own = 0;
#pragma unroll
    for (int bit = 0; bit < 32; bit++) passes |= u32(score(bit / 8, bit % 8) <= limits[bit / 8]) << bit;
#pragma unroll
    for (int other = 0; other < 4; other++) own |= (of_point(other, passes) >> 8 * quarter() & 0xFF) << 8 * other;
    return own;
  }

  // Clears one of those bits, and gives its target within the tile. Any lane may call it.
  static u32 take(u32& bits) {
    const u32 bit = __ffs(bits) - 1;
    bits &= bits - 1;
    return target_of(bit / 8, bit % 8);
  }

 private:
  __forceinline__ static void add_product(float (&scores)[4], uint2 upper, uint2 lower, u32 early, u32 late) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+f"(scores[0]), "+f"(scores[1]), "+f"(scores[2]), "+f"(scores[3])
        : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(early), "r"(late));
  }

  const Halves& halves_;
  const uint2* sources_[POINTS];
  uint2 held_[POINTS][STEPS > 0 ? STEPS : 1];
  float reaches_[POINTS];
  float scores_[2][4][4];
};

}  // namespace swarmfit
