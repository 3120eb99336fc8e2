// The device's timer, which all multiprocessors share.
#pragma once

#ifdef __CUDA_ARCH__
namespace swarmfit {

__device__ inline unsigned long long nanoseconds() {
  unsigned long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now)::"memory");
  return now;
}

}  // namespace swarmfit
#endif
