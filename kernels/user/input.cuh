// What a model reads: its input over time, and its constant arrays.
#pragma once
#include "user/job.cuh"

namespace swarmfit {

// Indexing is checked. It also converts to a plain pointer, which is not.
class Array {
 public:
  __device__ Array(Watch watch, const real* first, u32 size) : watch_(watch), first_(first), size_(size) {}

  __device__ int size() const { return size_; }
  __device__ operator const real*() const { return first_; }

  template <class Index>
  __device__ __forceinline__ real operator[](Index index) const {
    return first_[watch_.checked(index, size_, DATA_INDEX)];
  }

 private:
  Watch watch_;
  const real* first_;
  u32 size_;
};

class Input {
 public:
  __device__ explicit Input(Watch watch) : watch_(watch) {}

  __device__ int channels() const { return SWARMFIT_SIZE(INPUT_CHANNELS, watch_.job.input_channels); }

  // Linear between the samples, and constant beyond the ends.
  template <class Index = int>
  __device__ __forceinline__ real at(real time, Index channel = 0) const {
    u32 samples = SWARMFIT_SIZE(INPUT_SAMPLES, watch_.job.input_samples), last = samples - 1;
    const real* times = watch_.job.input;
    const real* values = times + samples * (1 + watch_.checked(channel, channels(), INPUT_CHANNEL));
    if (!(time > times[0])) return time == time ? values[0] : time;
    if (time >= times[last]) return values[last];
    // Samples are usually evenly spaced, and then this guess is right, or wrong by rounding.
    u32 before = min(__float2uint_rz((float)(time - times[0]) * watch_.job.input_density), last - 1);
    before += time >= times[before + 1];
    before -= time < times[before];
    if (!(times[before] <= time && time < times[before + 1])) {
      u32 after = last;
      for (before = 0; after - before > 1;) {
        u32 middle = (before + after) / 2;
        if (times[middle] <= time) before = middle;
        else after = middle;
      }
    }
    real share = (time - times[before]) / (times[before + 1] - times[before]);
    return values[before] + share * (values[before + 1] - values[before]);
  }

  template <class Index>
  __device__ __forceinline__ Array data(Index array) const {
    u32 arrays = SWARMFIT_SIZE(ARRAYS, watch_.job.arrays);
    const u32* start = watch_.job.data_starts + watch_.checked(array, arrays, DATA_ARRAY);
    return Array(watch_, watch_.job.data + start[0], start[1] - start[0]);
  }

  // For swarmfit's own headers.
  __device__ const Watch& watch() const { return watch_; }

 private:
  Watch watch_;
};

}  // namespace swarmfit
