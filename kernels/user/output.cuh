// Where a repetition records its outputs.
//
// Each repetition writes its own column of its group's values, so it never waits for another, and may record
// from divergent code. The group is summarised when all its repetitions have ended.
#pragma once
#include "user/job.cuh"

namespace swarmfit {

class Output {
 public:
  __device__ Output(Watch watch, real* column) : watch_(watch), column_(column) {}
  Output(const Output&) = delete;  // pass it by reference

  __device__ int size() const { return SWARMFIT_SIZE(OUTPUTS, watch_.job.outputs); }
  __device__ int channels() const { return SWARMFIT_SIZE(CHANNELS, watch_.job.channels); }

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
  }

  template <class Index>
  __device__ __forceinline__ void record(Index k, real x) {
    record(k, 0, x);
  }

  // For swarmfit, after the model: writes the missing zeros and the repetition's work.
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
    for (; filled_ < end; filled_++) column_[filled_ * GROUP] = 0;
  }

  Watch watch_;
  real* column_;
  u32 filled_ = 0;
  u64 calls_ = 0;
};

}  // namespace swarmfit
