// The exact method: Gillespie's direct method, with calcium binding by thinning.
//
// Time is cut into epochs in which calcium changes little, so few proposals are rejected. The clock
// counts integer ticks within an epoch, so its accuracy does not fall as a record grows.
// src/model/filament/exact.rs is the CPU's twin, and gives the same bits.
#include "filament/chain.cuh"

constexpr float TICKS_A_MS = 0x1p25f;
// Two events use one random block. Work is reported, and a cancel is noticed, this many blocks apart.
constexpr u32 BLOCKS_A_REPORT = 512, BLOCKS_A_CANCEL_CHECK = 4096;

// Mirrors filament::schedule::Epoch.
struct Epoch {
  u32 ticks;
  float floor, ceiling;  // of calcium
  u32 first_span;
  u32 span_density;  // spans for 2^32 ticks, to guess an index from a time
};

__shared__ Exits exits[CLASSES];
__shared__ float exit_rate[CLASSES];  // the last of each Exits again, packed to spread over the banks

class Simulator {
 public:
  u32 changes = 0;

  __device__ Simulator(const Batch& batch, Repetition& repetition, Chain& chain)
      : repetition_(repetition), chain_(chain), on_(__int_as_float(repetition.table()[0])) {
    // The constants are a header of four words, the spans, then the epochs.
    spans_ = (const Span*)(batch.constants + 4);
    next_epoch_ = (const Epoch*)(spans_ + batch.constants[0]);
    epochs_left_ = batch.constants[1];
  }

  // Moves to the start of the next epoch, or returns false at the end of the record.
  __device__ bool enter_epoch() {
    if (!epochs_left_) return false;
    epochs_left_--;
    epoch_ = *next_epoch_++;
    now_ = 0;
    proposal_ = on_ * epoch_.ceiling;
#pragma unroll
    for (int group = 0; group < GROUPS; group++) group_rate_[group] = rate_of(chain_.word(group));
    return true;
  }

  // Runs one event, or returns false at the end of the record.
  __device__ __forceinline__ bool advance(u32 when, u32 which) {
    float running[GROUPS];
    running[0] = group_rate_[0];
#pragma unroll
    for (int group = 1; group < GROUPS; group++) running[group] = running[group - 1] + group_rate_[group];
    float total = running[GROUPS - 1];

    // Waiting has no memory, so a wait that passes the epoch's end may be drawn afresh from there.
    u32 wait = __float2uint_rn(exponential_of(when) * TICKS_A_MS / total);
    if (wait >= epoch_.ticks - now_) return enter_epoch();
    now_ += wait;

    // One draw picks a group, a unit in it, and that unit's transition.
    float x = (float)(which >> 8) * 0x1p-24f * total, below = 0;
    int group = 0;
#pragma unroll
    for (int i = 0; i < GROUPS - 1; i++) {
      if (x >= running[i]) group = i + 1, below = running[i];
    }
    x -= below;
    u32 word = chain_.word(group);
    float sum = below = 0;
    int place = 0;
#pragma unroll
    for (int i = 0; i < 3; i++) {
      u32 passed = class_in(word, i);
      sum += exit_rate[passed] + (has_calcium(passed) ? 0.0f : proposal_);
      if (x >= sum) place = i + 1, below = sum;
    }
    x -= below;
    u32 unit_class = class_in(word, place);
    Exits ways = exits[unit_class];
    int step = ways.pick(x);
    if (!step && !has_calcium(unit_class)) step = binds(x - ways.release);
    changes += step != 0;

    int force = chain_.force;
    Chain::Pair pair = chain_.change(4 * group + place, unit_class, step);
    float first = rate_of(pair.first), second = rate_of(pair.second);
#pragma unroll
    for (int i = 0; i < GROUPS; i++) {
      group_rate_[i] = i == pair.group ? first : i == pair.group + 1 ? second : group_rate_[i];
    }
    if (chain_.force != force) note_force_change(force);
    return true;
  }

  __device__ void finish() { repetition_.record_alone(pending_output_, chain_.force); }

 private:
  __device__ float rate_of(u32 word) const {
    float sum = (exit_rate[class_in(word, 0)] + exit_rate[class_in(word, 1)]) +
                (exit_rate[class_in(word, 2)] + exit_rate[class_in(word, 3)]);
    return fmaf((float)__popc(~word & 0x01010101u), proposal_, sum);
  }

  __device__ Span span_now() const {
    const Span* first = spans_ + epoch_.first_span;
    const Span* span = first + __umulhi(now_, epoch_.span_density);
    while (span->end <= now_) span++;
    while (span > first && span[-1].end > now_) span--;
    return *span;
  }

  // Whether a proposal that is uniform up to proposal_ falls under the true binding rate.
  __device__ bool binds(float x) const {
    if (x < on_ * epoch_.floor) return true;
    Span span = span_now();
    return x < on_ * span.calcium((float)(span.end - now_));
  }

  // All changes between two outputs are recorded as one, when a later change shows them complete.
  __device__ void note_force_change(int force_before) {
    u32 output = span_now().output;
    if (output == pending_output_) return;
    repetition_.record_alone(pending_output_, force_before);
    pending_output_ = output;
  }

  Repetition& repetition_;
  Chain& chain_;
  float on_, proposal_;
  float group_rate_[GROUPS];
  const Span* spans_;
  const Epoch* next_epoch_;
  Epoch epoch_;
  u32 epochs_left_, now_, pending_output_ = 0;
};

extern "C" __global__ void __launch_bounds__(1024) filament_exact(const Batch batch) {
  Repetition repetition(batch);
  if (!repetition.wanted()) return;
  for (int i = threadIdx.x; i < CLASSES; i += blockDim.x) {
    exits[i] = exits_of((const float*)repetition.table(), i);
    exit_rate[i] = exits[i].release;
  }
  __syncthreads();

  Chain chain(repetition);
  repetition.record_together(0, chain.force);
  Simulator simulator(batch, repetition, chain);
  if (repetition.exists() && simulator.enter_epoch()) {
    for (u64 block = GROUPS;; block++) {
      uint4 draws = repetition.random_block(block);
      if (!simulator.advance(draws.x, draws.y) || !simulator.advance(draws.z, draws.w)) break;
      if (block % BLOCKS_A_REPORT == 0) {
        if (!repetition.spend_alone(simulator.changes, block % BLOCKS_A_CANCEL_CHECK == 0)) break;
        simulator.changes = 0;
      }
    }
    simulator.finish();
  }
  repetition.spend_together(simulator.changes, false);
}
