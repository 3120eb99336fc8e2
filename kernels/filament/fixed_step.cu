// The classic method: at each step every unit, from left to right, uses one random word.
//
// The table holds rate * step * 2^32, so a word compares with it directly.
// src/model/simulator/filament/fixed_step.rs is the CPU's twin, and gives the same bits.
#include "filament/built_in.cuh"

using namespace swarmfit;

typedef Chain<BuiltIn> Units;

// For each class, a unit's word. A random word above it changes nothing, at any calcium of the record.
__shared__ u32 word_of_class[UnitClass::COUNT];

// Four units share a random block.
__device__ inline int fours_in(const Units& units) { return (units.sites() + 3) / 4; }

// Called by the whole block, which must then synchronise.
__device__ inline void fill_words(float peak) {
  for (int i = threadIdx.x; i < UnitClass::COUNT; i += blockDim.x) {
    // The margins cover the rounding of random words and of interpolated calcium, and the tag.
    u32 reach = __float2uint_rn(1.001f * table.bound(8 * i).at(peak) + 2 * UnitClass::TAG_MASK);
    word_of_class[i] = (reach & ~UnitClass::TAG_MASK) + 8 * i;
  }
}

// A bit for each four in which some unit may change. Most steps have none.
__device__ __forceinline__ u32 fours_in_reach(const PhiloxKeys& keys, u64 subsequence, u64 block, Units& units) {
  u32 fours = 0;
#pragma unroll
  for (int four = 0; four < fours_in(units); four++) {
    uint4 draws = philox_block(keys, subsequence, block + four);
    bool near = (draws.x <= units.words[4 * four]) | (draws.y <= units.words[4 * four + 1]) |
                (draws.z <= units.words[4 * four + 2]) | (draws.w <= units.words[4 * four + 3]);
    fours |= (u32)near << four;
  }
  return fours;
}

// Steps the units of `fours`, and of any four that a change reaches. Returns the changes.
__device__ __forceinline__ u32 step_fours(const PhiloxKeys& keys, u64 subsequence, u64 block, Units& units, u32 fours,
                                          float calcium) {
  u32 changes = 0;
  while (fours) {
    int four = __ffs(fours) - 1;
    fours &= fours - 1;
    uint4 all = philox_block(keys, subsequence, block + four);
    u32 draws[4] = {all.x, all.y, all.z, all.w};
#pragma unroll
    for (int place = 0; place < 4; place++) {
      int unit = 4 * four + place;
      if (draws[place] > units.words[unit]) continue;
      u32 tag = units.tag(unit);
      Move move = table.move(tag, table.exits(tag).transition((float)draws[place], calcium));
      if (!move.bits) continue;
      for (int i = -1; i <= 1; i++) {
        units.words[unit + i] = word_of_class[Units::tag_after(units.words[unit + i], i, move) / 8];
      }
      units.count(move);
      changes++;
      if (place == 3 && four + 1 < fours_in(units)) fours |= 2u << four;
    }
  }
  return changes;
}

// A block's threads stay in step, so one atomic is enough for them all.
__device__ inline void record(const Batch& batch, const Worker& worker, u32 output, int force, int& recorded) {
  if (worker.repetition >= batch.repetitions) force = recorded;
  int change = block_sum(force - recorded), square_change = block_sum(force * force - recorded * recorded);
  if (threadIdx.x == 0) worker.add(output, batch.outputs, change, square_change);
  recorded = force;
}

// Claims a repetition for each thread of the block. False if not even the first exists.
__device__ inline bool claim_together(const Batch& batch, Worker& worker) {
  __shared__ u64 first;
  if (threadIdx.x == 0) first = worker.claim(blockDim.x);
  __syncthreads();
  worker.repetition = first + threadIdx.x;
  return first < batch.repetitions;
}

extern "C" __global__ void __launch_bounds__(256, 2) filament_fixed_step(const Batch batch) {
  Worker worker(batch);
  if (!worker.should_run()) return;
  // Each span has its own length as its end.
  const Schedule& schedule = *(const Schedule*)batch.constants;
  fill_tables(set_of(worker));
  fill_words(schedule.peak);
  __syncthreads();

  PhiloxKeys keys = worker.keys();
  Units units(set_of(worker).units);
  volatile u32* saved = worker.saved();
  for (bool resumes = worker.resume(); resumes || claim_together(batch, worker); resumes = false) {
    u32 index = 0;
    u64 block;
    int recorded = 0;
    if (resumes) {
      units.restore(saved + 3);
      block = saved[0] | (u64)saved[1] << 32, index = saved[2], recorded = units.counts[0];
    } else {
      block = draw_units(worker, units);
      record(batch, worker, 0, units.counts[0], recorded);
      for (int unit = 0; unit < units.sites(); unit++) units.words[unit] = word_of_class[units.tag(unit) / 8];
    }

    while (index < schedule.span_count) {
      Span span = schedule.spans()[index++];
      u32 changes = 0, steps = worker.repetition < batch.repetitions ? span.end : 0;
      for (; steps; steps--, block += fours_in(units)) {
        u32 fours = fours_in_reach(keys, worker.subsequence(), block, units);
        if (fours) changes += step_fours(keys, worker.subsequence(), block, units, fours, span.input(steps - 0.5f));
      }
      record(batch, worker, span.output, units.counts[0], recorded);
      changes = block_sum(changes);
      if (__syncthreads_or(threadIdx.x == 0 && !worker.spend(changes))) return;
      if (__syncthreads_or(threadIdx.x == 0 && worker.time_is_up())) {
        saved[0] = (u32)block, saved[1] = block >> 32, saved[2] = index;
        units.save(saved + 3);
        worker.suspend();
        return worker.leave_unfinished();
      }
    }
    if (__syncthreads_or(threadIdx.x == 0 && worker.time_is_up())) return worker.leave_unfinished();
  }
}
