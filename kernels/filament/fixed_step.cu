// The classic method: at each step every unit, from left to right, uses one random word.
//
// The table holds rate * step * 2^32, so a word compares with it directly.
// src/model/filament/fixed_step.rs is the CPU's twin, and gives the same bits.
#include "filament/built_in.cuh"

using namespace swarmfit;

__shared__ u32 reach[UnitClass::COUNT];  // a word above this changes nothing, at any calcium of the record

// A bit for each group in which some unit may change. Most steps have none.
__device__ inline u32 groups_in_reach(const Repetition& repetition, const Chain<BuiltIn>& chain, u64 block) {
  u32 groups = 0;
#pragma unroll
  for (int group = 0; group < chain.groups(); group++) {
    uint4 draws = repetition.random_block(block + group);
    u32 word = chain.word(group);
    bool near = (draws.x <= reach[UnitClass::in(word, 0)]) | (draws.y <= reach[UnitClass::in(word, 1)]) |
                (draws.z <= reach[UnitClass::in(word, 2)]) | (draws.w <= reach[UnitClass::in(word, 3)]);
    groups |= (u32)near << group;
  }
  return groups;
}

// Steps the units of `groups`, and of any group that a change reaches. Returns the changes.
__device__ inline u32 step_groups(const Repetition& repetition, Chain<BuiltIn>& chain, u64 block, u32 groups,
                                  float calcium) {
  u32 changes = 0;
  while (groups) {
    int group = __ffs(groups) - 1;
    groups &= groups - 1;
    uint4 four = repetition.random_block(block + group);
    u32 draws[4] = {four.x, four.y, four.z, four.w};
#pragma unroll
    for (int place = 0; place < 4; place++) {
      u32 unit_class = UnitClass::in(chain.word(group), place);
      if (draws[place] > reach[unit_class]) continue;
      auto exits = table.exits[unit_class];
      float x = (float)draws[place];
      int way = exits.constant_way(x);
      auto move = table.moves[unit_class][way < BuiltIn::WAYS ? way : exits.driven_way(x, calcium)];
      if (!move.addend) continue;
      chain.change(4 * group + place, move);
      changes++;
      if (place == 3 && group + 1 < chain.groups()) groups |= 2u << group;
    }
  }
  return changes;
}

extern "C" __global__ void __launch_bounds__(1024) filament_fixed_step(const Batch batch) {
  Repetition repetition(batch);
  if (!repetition.wanted()) return;
  // Each span has its own length as its end.
  const Schedule& schedule = *(const Schedule*)batch.constants;
  fill_table(repetition);
  for (int i = threadIdx.x; i < UnitClass::COUNT; i += blockDim.x) {
    // The margin covers the rounding of words and of interpolated calcium.
    reach[i] = __float2uint_rn(1.001f * table.totals[i].at(schedule.peak));
  }
  __syncthreads();

  Chain<BuiltIn> chain = draw_chain(batch, repetition);
  repetition.record_together(0, chain.counts[0]);
  u64 block = chain.groups();
  for (u32 index = 0; index < schedule.span_count; index++) {
    Span span = schedule.spans()[index];
    u32 changes = 0;
    for (u32 left = repetition.exists() ? span.end : 0; left; left--, block += chain.groups()) {
      u32 groups = groups_in_reach(repetition, chain, block);
      if (groups) changes += step_groups(repetition, chain, block, groups, span.input(left - 0.5f));
    }
    repetition.record_together(span.output, chain.counts[0]);
    if (!repetition.spend_together(changes)) return;
  }
}
