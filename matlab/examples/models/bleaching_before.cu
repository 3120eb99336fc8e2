// An ordinary cuRAND program, before its port to bleaching.cu. Fluorescent molecules diffuse along a line until
// they bleach. It prints the mean squared distance at each step, to which a bleached molecule adds nothing.
//
//   nvcc bleaching_before.cu -o bleaching && ./bleaching 0.5 0.05
#include <curand_kernel.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int STEPS = 20, MOLECULES = 1 << 16;

__device__ bool bleaches(curandState* state, float rate) { return curand_uniform(state) > __expf(-rate); }

__global__ void diffuse(float diffusion, float rate, unsigned long long seed, float* sums) {
  curandState state;
  curand_init(seed, blockIdx.x * blockDim.x + threadIdx.x, 0, &state);
  float x = 0;
  for (int k = 0; k < STEPS; k++) {
    if (bleaches(&state, rate)) return;
    x += sqrtf(2 * diffusion) * curand_normal(&state);
    atomicAdd(sums + k, x * x);
  }
}

int main(int count, char** words) {
  float sums[STEPS] = {}, *on_gpu;
  if (count != 3 || cudaMalloc(&on_gpu, sizeof sums)) return 1;
  cudaMemset(on_gpu, 0, sizeof sums);
  diffuse<<<MOLECULES / 256, 256>>>(atof(words[1]), atof(words[2]), 1, on_gpu);
  if (cudaMemcpy(sums, on_gpu, sizeof sums, cudaMemcpyDeviceToHost)) return 1;
  for (float sum : sums) printf("%g\n", sum / MOLECULES);
}
