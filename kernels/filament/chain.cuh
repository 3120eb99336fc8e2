// The filament's units and their rates, for both methods. UNITS is defined by the compiler call.
//
// A unit's state is 2 * position + calcium, where the positions are B, C and M. Its byte also holds
// its neighbours' positions, as state + 8 * left + 24 * right, and so indexes the rates directly.
#pragma once
#include "batch.cuh"

constexpr int GROUPS = (UNITS + 3) / 4;  // a word holds four units
constexpr int CLASSES = 72, LEFT = 8, RIGHT = 24;
constexpr u32 INERT = 7;  // a state that never changes: the ends, and the padding of the last word
constexpr int RATE_WORDS = 33, START_WORDS_A_UNIT = 15;

// A stretch of time with linear calcium and no output inside. Mirrors filament::schedule::Span.
struct alignas(16) Span {
  u32 end;       // in ticks
  float level;   // calcium at the end
  float slope;   // for one tick
  u32 output;    // the first at or after the end

  __device__ float calcium(float ticks_left) const { return fmaf(-ticks_left, slope, level); }
};

// Running sums of the rates that leave one class, calcium binding aside.
struct alignas(16) Exits {
  float up, down, release;

  // The change of state that `x` picks, or 0 where x lies beyond these rates.
  __device__ int pick(float x) const { return x < up ? 2 : x < down ? -2 : x < release ? -1 : 0; }
};

// Expands the 33 distinct rates (see filament::rates::Rates) for one class.
__device__ inline Exits exits_of(const float* rates, int unit_class) {
  int state = unit_class % 8, left = unit_class / LEFT % 3, right = unit_class / RIGHT;
  if (state >= 6) return Exits{0, 0, 0};
  int high = left > right ? left : right;
  const float* pair = rates + 3 + 5 * (high * (high + 1) / 2 + left + right - high);
  int position = state / 2, bound = state % 2;
  float up = position == 0 ? pair[1 - bound] : position == 1 ? pair[3] : 0.0f;
  float down = position == 1 ? pair[2] : position == 2 ? pair[4] : 0.0f;
  float release = bound ? rates[position ? 2 : 1] : 0.0f;
  return Exits{up, up + down, up + down + release};
}

__device__ inline u32 class_in(u32 word, int place) { return word >> 8 * place & 0xFF; }
__device__ inline bool has_calcium(u32 unit_class) { return unit_class & 1; }

// GROUPS + 2 words a thread. A thread's words lie blockDim.x apart, so no two lanes share a bank.
extern __shared__ u32 chain_words[];

class Chain {
 public:
  int force = 0;  // units in M

  // Draws each unit given its left neighbour, using random blocks 0 to GROUPS - 1.
  __device__ explicit Chain(const Repetition& repetition) : words_(chain_words + threadIdx.x) {
    word(-1) = word(GROUPS) = INERT * 0x01010101u;
    const u32* thresholds = repetition.table() + RATE_WORDS;
    u32 left = 0;
#pragma unroll 1
    for (int group = 0; group < GROUPS; group++) {
      uint4 block = repetition.random_block(group);
      u32 draws[4] = {block.x, block.y, block.z, block.w}, packed = 0;
#pragma unroll
      for (int place = 0; place < 4; place++) {
        int unit = 4 * group + place;
        u32 state = INERT, position = 0;
        if (unit < UNITS) {
          const u32* row = thresholds + START_WORDS_A_UNIT * unit + 5 * left;
          state = 0;
          for (int i = 0; i < 5; i++) state += draws[place] / 2 >= row[i];
          position = state / 2;
        }
        packed += (state + LEFT * left) << 8 * place;
        if (place) packed += RIGHT * position << 8 * (place - 1);
        else word(group - 1) += RIGHT * position << 24;
        force += position == 2;
        left = position;
      }
      word(group) = packed;
    }
    word(GROUPS) += LEFT * left;
  }

  __device__ u32& word(int group) const { return words_[(group + 1) * blockDim.x]; }

  // Two words in a row, the first being that of `group`.
  struct Pair {
    int group;
    u32 first, second;
  };

  // Adds `step` to a unit's state and tells its neighbours. Returns the words that hold all three.
  __device__ Pair change(int unit, u32 unit_class, int step) {
    int group = (unit - 1) >> 2, move = step / 2, state = unit_class % 8;
    u64 both = word(group) | (u64)word(group + 1) << 32;
    both += (u64)(long long)(move * (RIGHT + (LEFT << 16)) + step * 256) << 8 * ((unit - 1) & 3);
    word(group) = (u32)both;
    word(group + 1) = (u32)(both >> 32);
    force += (state + step >= 4) - (state >= 4);
    return Pair{group, (u32)both, (u32)(both >> 32)};
  }

 private:
  u32* words_;
};
