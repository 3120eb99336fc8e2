// The filament on the exact lattice engine. src/model/filament/exact.rs is the CPU's twin, and gives the same bits.
#include "filament/built_in.cuh"
#include "lattice/engine.cuh"

using namespace swarmfit;

// Work is reported, and a cancel is noticed, this many random blocks apart.
constexpr u32 BLOCKS_A_REPORT = 512;

extern "C" __global__ void __launch_bounds__(1024) filament_exact(const Batch batch) {
  Repetition repetition(batch);
  if (!repetition.wanted()) return;
  fill_table(repetition);
  __syncthreads();

  Chain<BuiltIn> chain = draw_chain(batch, repetition);
  repetition.record_together(0, chain.counts[0]);
  auto sink = [&](u32 first, u32, const int* force) { repetition.record_alone(first, *force); };
  Engine<BuiltIn, decltype(sink)> engine(table, *(const Schedule*)batch.constants, chain, sink);
  u64 block = chain.groups();
  auto go_on = [&] {
    if (block % BLOCKS_A_REPORT) return true;
    u32 changes = engine.changes;
    engine.changes = 0;
    return repetition.spend_alone(changes);
  };
  if (repetition.exists()) engine.run(batch.outputs, [&] { return repetition.random_block(block++); }, go_on);
  repetition.spend_together(engine.changes);
}
