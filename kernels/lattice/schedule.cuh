// The timetable in integer ticks: where the input bends and where outputs fall. Mirrors model::schedule.
#pragma once
#include "philox.cuh"

namespace swarmfit {

constexpr float TICKS_A_MS = 0x1p25f;

// A stretch of time with a linear input and no output inside.
struct alignas(16) Span {
  u32 end;      // in ticks
  float level;  // of the input at the end
  float slope;  // for one tick
  u32 output;   // the first at or after the end

  __device__ float input(float ticks_left) const { return fmaf(-ticks_left, slope, level); }
};

// Spans in a row over which the input changes little.
struct Epoch {
  u32 ticks;
  float floor, ceiling;  // of the input
  u32 first_span;
  u32 span_density;  // spans for 2^32 ticks, to guess an index from a time
};

// The spans follow this header, and the epochs follow them.
struct alignas(16) Schedule {
  u32 span_count, epoch_count;
  float peak;   // of the input
  float ticks;  // of all epochs

  __device__ const Span* spans() const { return (const Span*)(this + 1); }
  __device__ const Epoch* epochs() const { return (const Epoch*)(spans() + span_count); }
};

}  // namespace swarmfit
