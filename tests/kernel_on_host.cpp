// Just enough of CUDA to run a simulation kernel's source on the host, in blocks of one thread.
// KERNEL_FILE and KERNEL name the kernel.
#include <cmath>
#include <cstring>

#define __device__
#define __global__
#define __shared__
#define __forceinline__ inline
#define __launch_bounds__(threads)

struct uint4 {
  unsigned x, y, z, w;
};
static uint4 threadIdx, blockIdx, blockDim = {1, 1, 1, 0};

template <class To, class From> static To same_bits(From from) {
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

static uint4 make_uint4(unsigned x, unsigned y, unsigned z, unsigned w) { return {x, y, z, w}; }
static int __float_as_int(float x) { return same_bits<int>(x); }
static float __int_as_float(int x) { return same_bits<float>(x); }
static unsigned __float2uint_rn(float x) { return x >= 0x1p32f ? ~0u : x > 0 ? (unsigned)std::nearbyint(x) : 0; }
static unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
static int __popc(unsigned x) { return __builtin_popcount(x); }
static int __ffs(unsigned x) { return __builtin_ffs(x); }
static int __shfl_down_sync(unsigned, int, int) { return 0; }  // no other lane holds anything
static void __syncthreads() {}
static int __syncthreads_or(int vote) { return vote; }
static unsigned long long atomicAdd(unsigned long long* sum, unsigned long long x) { return (*sum += x) - x; }
static void atomicOr(unsigned long long* word, unsigned long long x) { *word |= x; }

#include KERNEL_FILE

u32 chain_words[GROUPS + 2];

extern "C" void run(const Batch* batch) {
  for (blockIdx.x = 0; blockIdx.x < batch->repetitions; blockIdx.x++) KERNEL(*batch);
}
