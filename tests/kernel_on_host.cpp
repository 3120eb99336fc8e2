// What else of CUDA it takes to run a built-in kernel's source on the host, in blocks of one thread.
// KERNEL_FILE and KERNEL name the kernel.
#include "user/host.h"

#define __shared__

static uint4 threadIdx, blockIdx, blockDim = {1, 1, 1, 0};

static int __shfl_down_sync(unsigned, int, int) { return 0; }  // no other lane holds anything
static void __syncthreads() {}
static int __syncthreads_or(int vote) { return vote; }
static unsigned long long atomicAdd(unsigned long long* sum, unsigned long long x) { return (*sum += x) - x; }

#include KERNEL_FILE

u32 swarmfit::workspace_words[2 * (128 / 4 + 2)];

extern "C" void run(const Batch* batch) {
  for (blockIdx.x = 0; blockIdx.x < batch->repetitions; blockIdx.x++) KERNEL(*batch);
}
