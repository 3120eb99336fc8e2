// What else of CUDA it takes to run a built-in kernel's source on the host, in blocks of one thread.
// KERNEL_FILE and KERNEL name the kernel.
#include "user/host.h"
#include "user/standard.cuh"

#define __shared__

typedef unsigned long long Word;

static uint4 threadIdx, blockIdx, blockDim = {1, 1, 1, 0}, gridDim;

static int __shfl_down_sync(unsigned, int, int) { return 0; }  // no other lane holds anything
static void __syncthreads() {}
static int __syncthreads_or(int vote) { return vote; }
static void __threadfence() {}

template <class Sum>
static Sum atomicAdd(Sum* sum, Sum x) { return (*sum += x) - x; }

static Word atomicCAS(Word* word, Word expected, Word replacement) {
  Word old = *word;
  if (old == expected) *word = replacement;
  return old;
}

static Word nanoseconds() {
  static Word now;
  return ++now;
}

#include KERNEL_FILE

// The blocks take turns to go first, as they might on a device.
extern "C" void run(const Batch* batch, unsigned blocks) {
  gridDim.y = blocks;
  unsigned launches = 0;
  do {
    *batch->time_slice = TimeSlice{};
    for (unsigned block = 0; block < gridDim.y; block++) {
      blockIdx.y = (launches + block) % gridDim.y;
      KERNEL(*batch);
    }
    launches++;
  } while (batch->time_slice->is_unfinished);
}
