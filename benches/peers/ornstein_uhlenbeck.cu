// The Ornstein-Uhlenbeck example as hand-written cuRAND kernels, which sum by warp shuffle and float atomics.
//
//   ornstein_uhlenbeck PARTICLES REPETITIONS OUTPUTS STEPS
//
// For each generator it prints the median seconds of a job, and the last output's mean and standard error. A job
// clears the sums, runs, copies them back and makes means and standard errors. Repetitions come in 128s.
#include <curand_kernel.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int BLOCK = 128;

struct Job {
  const float4* parameters;  // rate, level, noise, start
  float2* sums;
  curandState* states;
  int outputs, steps;
};

__device__ int thread_number() { return (blockIdx.y * gridDim.x + blockIdx.x) * BLOCK + threadIdx.x; }

__device__ void add(const Job& job, int output, float x) {
  float square = x * x;
  for (int distance = 16; distance; distance /= 2) {
    x += __shfl_down_sync(~0u, x, distance);
    square += __shfl_down_sync(~0u, square, distance);
  }
  if (threadIdx.x % 32) return;
  float2* sum = job.sums + blockIdx.y * job.outputs + output;
  atomicAdd(&sum->x, x);
  atomicAdd(&sum->y, square);
}

template <class State>
__device__ void one_by_one(const Job& job, State& state) {
  float4 p = job.parameters[blockIdx.y];
  float pull = p.x / job.steps, kick = p.z * rsqrtf(job.steps), x = p.w;
  add(job, 0, x);
  for (int k = 1; k < job.outputs; k++) {
    for (int step = 0; step < job.steps; step++) x += pull * (p.y - x) + kick * curand_normal(&state);
    add(job, k, x);
  }
}

// Seeding XORWOW is slow, so it is done once and not timed.
__global__ void seed_xorwow(Job job) { curand_init(1, thread_number(), 0, job.states + thread_number()); }

__global__ void xorwow(Job job) {
  curandState state = job.states[thread_number()];
  one_by_one(job, state);
  job.states[thread_number()] = state;
}

__global__ void philox(Job job) {
  curandStatePhilox4_32_10_t state;
  curand_init(1, thread_number(), 0, &state);
  one_by_one(job, state);
}

__global__ void philox_by_four(Job job) {
  curandStatePhilox4_32_10_t state;
  curand_init(1, thread_number(), 0, &state);
  float4 p = job.parameters[blockIdx.y];
  float pull = p.x / job.steps, kick = p.z * rsqrtf(job.steps), x = p.w;
  add(job, 0, x);
  for (int k = 1, left = job.steps; k < job.outputs;) {
    float4 four = curand_normal4(&state);
    for (float normal : {four.x, four.y, four.z, four.w}) {
      x += pull * (p.y - x) + kick * normal;
      if (--left == 0 && k < job.outputs) add(job, k++, x), left = job.steps;
    }
  }
}

int main(int count, char** words) {
  if (count != 5) return 2;
  int particles = atoi(words[1]), repetitions = atoi(words[2]);
  Job job{nullptr, nullptr, nullptr, atoi(words[3]), atoi(words[4])};
  size_t values = (size_t)particles * job.outputs;
  std::vector<float4> parameters(particles, float4{0.05f, 2, 0.5f, 0});
  std::vector<double> mean(values), error(values);
  float2* sums;
  cudaMallocHost(&sums, values * sizeof *sums);
  cudaMalloc(&job.parameters, particles * sizeof(float4));
  cudaMalloc(&job.sums, values * sizeof *sums);
  cudaMalloc(&job.states, sizeof(curandState) * particles * repetitions);
  dim3 grid(repetitions / BLOCK, particles);
  seed_xorwow<<<grid, BLOCK>>>(job);

  for (auto [name, kernel] : {std::pair{"xorwow", &xorwow}, {"philox", &philox}, {"philox_by_four", &philox_by_four}}) {
    std::vector<double> seconds;
    for (int run = 0; run < 11; run++) {
      auto start = std::chrono::steady_clock::now();
      cudaMemcpyAsync((void*)job.parameters, parameters.data(), particles * sizeof(float4), cudaMemcpyDefault);
      cudaMemsetAsync(job.sums, 0, values * sizeof *sums);
      kernel<<<grid, BLOCK>>>(job);
      if (cudaMemcpy(sums, job.sums, values * sizeof *sums, cudaMemcpyDefault)) return 1;
      for (size_t i = 0; i < values; i++) {
        mean[i] = sums[i].x / repetitions;
        error[i] = sqrt((sums[i].y / repetitions - mean[i] * mean[i]) / (repetitions - 1));
      }
      seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    std::sort(seconds.begin(), seconds.end());
    printf("%s %g %g %g\n", name, seconds[5], mean.back(), error.back());
  }
}
