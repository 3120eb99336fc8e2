// The classic method: at each step every unit, from left to right, uses one random word.
//
// The table holds rate * step * 2^32, so a word compares with it directly.
// src/model/filament/fixed_step.rs is the CPU's twin, and gives the same bits.
#include "filament/chain.cuh"

constexpr u32 SPANS_A_CANCEL_CHECK = 16;

__shared__ Exits exits[CLASSES];
__shared__ u32 reach[CLASSES];  // a word above this changes nothing, at any calcium of the record

// A bit for each group in which some unit may change. Most steps have none.
__device__ inline u32 groups_in_reach(const Repetition& repetition, const Chain& chain, u64 block) {
  u32 groups = 0;
#pragma unroll
  for (int group = 0; group < GROUPS; group++) {
    uint4 draws = repetition.random_block(block + group);
    u32 word = chain.word(group);
    bool near = (draws.x <= reach[class_in(word, 0)]) | (draws.y <= reach[class_in(word, 1)]) |
                (draws.z <= reach[class_in(word, 2)]) | (draws.w <= reach[class_in(word, 3)]);
    groups |= (u32)near << group;
  }
  return groups;
}

// Steps the units of `groups`, and of any group that a change reaches. Returns the changes.
__device__ inline u32 step_groups(const Repetition& repetition, Chain& chain, u64 block, u32 groups,
                                  float binding) {
  u32 changes = 0;
  while (groups) {
    int group = __ffs(groups) - 1;
    groups &= groups - 1;
    uint4 four = repetition.random_block(block + group);
    u32 draws[4] = {four.x, four.y, four.z, four.w};
#pragma unroll
    for (int place = 0; place < 4; place++) {
      u32 unit_class = class_in(chain.word(group), place);
      if (draws[place] > reach[unit_class]) continue;
      Exits ways = exits[unit_class];
      float x = (float)draws[place];
      int step = ways.pick(x);
      if (!step && !has_calcium(unit_class)) step = x < ways.release + binding;
      if (!step) continue;
      chain.change(4 * group + place, unit_class, step);
      changes++;
      if (place == 3 && group + 1 < GROUPS) groups |= 2u << group;
    }
  }
  return changes;
}

extern "C" __global__ void __launch_bounds__(1024) filament_fixed_step(const Batch batch) {
  Repetition repetition(batch);
  if (!repetition.wanted()) return;
  // The constants are a header of four words, then the spans, each with its own length as its end.
  const Span* spans = (const Span*)(batch.constants + 4);
  u32 span_count = batch.constants[0];
  float on = __int_as_float(repetition.table()[0]), peak = __int_as_float(batch.constants[2]);
  for (int i = threadIdx.x; i < CLASSES; i += blockDim.x) {
    exits[i] = exits_of((const float*)repetition.table(), i);
    // The margin covers the rounding of words and of interpolated calcium.
    reach[i] = __float2uint_rn(1.001f * (exits[i].release + (has_calcium(i) ? 0.0f : on * peak)));
  }
  __syncthreads();

  Chain chain(repetition);
  repetition.record_together(0, chain.force);
  u64 block = GROUPS;
  for (u32 index = 0; index < span_count; index++) {
    Span span = spans[index];
    u32 changes = 0;
    for (u32 left = repetition.exists() ? span.end : 0; left; left--, block += GROUPS) {
      u32 groups = groups_in_reach(repetition, chain, block);
      if (groups) changes += step_groups(repetition, chain, block, groups, on * span.calcium(left - 0.5f));
    }
    repetition.record_together(span.output, chain.force);
    if (!repetition.spend_together(changes, index % SPANS_A_CANCEL_CHECK == 0)) return;
  }
}
