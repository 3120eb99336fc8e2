// Where a repetition records its outputs.
//
// Each repetition writes its own column of its group's values, so it never waits for another, and may record
// from divergent code. The group is summarised when all its repetitions have ended.
#pragma once
#include "user/job.cuh"

namespace swarmfit {

// record_until needs to know each channel's next output. The host gives the number of channels here if the model's
// source has that name, so that no other model pays for it.
#ifdef SWARMFIT_RECORD_CURSORS
constexpr u32 RECORD_CURSORS = SWARMFIT_RECORD_CURSORS;
#else
constexpr u32 RECORD_CURSORS = 0;
#endif

class Output {
 public:
  // The cursors are an array of their own, since one index that is not a constant would keep all members in memory.
  __device__ Output(Watch watch, real* column, u32* cursors) : watch_(watch), column_(column), cursors_(cursors) {}
  Output(const Output&) = delete;  // pass it by reference

  __device__ int size() const { return SWARMFIT_SIZE(OUTPUTS, watch_.job.outputs); }
  __device__ int channels() const {
    return RECORD_CURSORS ? RECORD_CURSORS : SWARMFIT_SIZE(CHANNELS, watch_.job.channels);
  }

  template <class Index>
  __device__ __forceinline__ real time(Index k) const {
    return watch_.job.times[watch_.checked(k, size(), OUTPUT_INDEX)];
  }

  // In any order. A later value for one output replaces the earlier.
  template <class Index, class Channel>
  __device__ __forceinline__ void record(Index k, Channel channel, real x) {
    u32 index = watch_.checked(k, size(), OUTPUT_INDEX) * channels();
    index += watch_.checked(channel, channels(), OUTPUT_CHANNEL);
    if (index == filled_) filled_++;
    else fill_before(index + 1);
    if (~(u32)++calls_ % CHECK_INTERVAL == 0) watch_.check(calls_);
    column_[index * GROUP] = x;
    if constexpr (RECORD_CURSORS > 0) cursors_[(u32)channel] = max(cursors_[(u32)channel], (u32)k + 1);
  }

  template <class Index>
  __device__ __forceinline__ void record(Index k, real x) {
    record(k, 0, x);
  }

#ifdef SWARMFIT_RECORD_CURSORS
  // Records x at each output before `until` that comes after all that this channel has recorded. Returns whether the
  // channel has outputs left.
  template <class Channel>
  __device__ __forceinline__ bool record_until(real until, Channel channel, real x) {
    u32 k = cursors_[watch_.checked(channel, channels(), OUTPUT_CHANNEL)];
    // A time of NaN must not pass for a zero, so it fails the parameter set as a value of NaN does.
    for (; k < (u32)size() && !(watch_.job.times[k] >= until); k++) record(k, channel, until == until ? x : until);
    return k < (u32)size();
  }

  __device__ __forceinline__ bool record_until(real until, real x) { return record_until(until, 0, x); }
#endif

  // For swarmfit, after the model: writes the outputs that were not recorded, and the repetition's work.
  __device__ __forceinline__ void close(u64 draws) {
    u32 values = size() * channels();
    u64 work = draws + calls_;
    if (work > watch_.job.work_limit) watch_.stop(WORK_LIMIT);
    fill_before(values);
    column_[values * GROUP] = (real)work;
  }

 private:
  __device__ __forceinline__ void fill_before(u32 end) {
#pragma unroll 1
    for (; filled_ < end; filled_++) column_[filled_ * GROUP] = (real)watch_.job.unrecorded;
  }

  Watch watch_;
  real* column_;
  u32* cursors_;
  u32 filled_ = 0;
  u64 calls_ = 0;
};

}  // namespace swarmfit
