// Greedy k-means++. A round draws a few candidates, each point with a chance in proportion to its distance from the
// centroids so far, and keeps the one that leaves the least total. src/array/kmeans/cpu/seeding.rs is its twin.
#pragma once
#include "kmeans/state.cuh"

namespace swarmfit {

constexpr u32 CHUNK = 256;
// Candidates that tie must not be told apart by the order of a sum.
constexpr double CLEARLY_LESS = 1 - 1e-10;

// Mirrors kmeans::gpu::arguments.
struct Seeding {
  State state;
  u64 round, trials;
  const double* uniforms;  // [round][trial]
  u32* candidates;         // [round][trial]
  u32* chosen;             // [round]
  u32* best_trial;         // of the round before
  real* coordinates;       // of this round's candidates: [column][GROUP]
  real* weights;           // [round % 2][trial][row]
  double* chunk_sums;      // [trial][chunk]

  u32 trials_of(u64 of_round) const { return of_round == 0 ? 1 : trials; }
  real* weights_of(u64 of_round, u32 trial) const { return weights + (of_round % 2 * trials + trial) * state.rows; }
};

// All CHUNK threads get the sum.
inline double block_sum(double value) {
  __shared__ double of_warps[CHUNK / 32];
  for (int gap = 16; gap > 0; gap /= 2) value += __shfl_xor_sync(ALL_LANES, value, gap);
  __syncthreads();
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = value;
  __syncthreads();
  double sum = 0;
  for (double part : of_warps) sum += part;
  return sum;
}

// The weight in which `mark` falls, which becomes a mark within it. Rounding cannot lead to a weight of 0.
inline u32 locate(const double* weights, u32 count, double& mark) {
  u32 found = 0;
  for (u32 index = 0; index < count; index++) {
    const double weight = weights[index];
    if (weight > 0) found = index;
    if (mark < weight) break;
    mark -= weight;
  }
  return found;
}

// Each block finds the last round's winner, and then draws one candidate.
extern "C" __global__ void __launch_bounds__(CHUNK) draw(const Seeding job) {
  __shared__ double parts[CHUNK];
  __shared__ u32 found;
  const State& state = job.state;
  const u32 chunks = (state.rows + CHUNK - 1) / CHUNK, span = (chunks + CHUNK - 1) / CHUNK;
  u32 best = 0;
  double total = 0;
  for (u32 trial = 0; job.round > 0 && trial < job.trials_of(job.round - 1); trial++) {
    double part = 0;
    for (u32 chunk = threadIdx.x * span; chunk < min(chunks, (threadIdx.x + 1) * span); chunk++) {
      part += job.chunk_sums[trial * chunks + chunk];
    }
    const double sum = block_sum(part);
    if (trial == 0 || sum < total * CLEARLY_LESS) best = trial, total = sum, parts[threadIdx.x] = part;
  }
  if (job.round > 0 && blockIdx.x == 0 && threadIdx.x == 0) {
    *job.best_trial = best;
    job.chosen[job.round - 1] = job.candidates[(job.round - 1) * job.trials + best];
  }
  if (job.round == state.clusters) return;

  const double uniform = job.uniforms[job.round * job.trials + blockIdx.x];
  u32 row = lesser(u64(uniform * state.rows), state.rows - 1);
  if (total > 0) {
    double mark = uniform * total;
    __syncthreads();
    if (threadIdx.x == 0) {
      const u32 first = locate(parts, CHUNK, mark) * span;
      found = (first + locate(job.chunk_sums + best * chunks + first, min(span, chunks - first), mark)) * CHUNK;
    }
    __syncthreads();
    row = found + threadIdx.x;
    parts[threadIdx.x] = row < state.rows ? job.weights_of(job.round - 1, best)[row] : 0;
    __syncthreads();
    if (threadIdx.x == 0) found += locate(parts, CHUNK, mark);
    __syncthreads();
    row = found;
  }
  if (threadIdx.x == 0) job.candidates[job.round * job.trials + blockIdx.x] = row;
  for (u64 column = threadIdx.x; column < state.columns; column += CHUNK) {
    job.coordinates[column * GROUP + blockIdx.x] = state.x[column * state.rows + row];
  }
}

// The weights that each candidate would leave.
extern "C" __global__ void __launch_bounds__(CHUNK) weigh(const Seeding job) {
  const State& state = job.state;
  const bool has_point = blockIdx.x * CHUNK + threadIdx.x < state.rows;
  const u32 row = lesser(blockIdx.x * CHUNK + threadIdx.x, state.rows - 1);
  const real closest = job.round > 0 ? job.weights_of(job.round - 1, *job.best_trial)[row] : infinity();
  Sum sums[GROUP];
  add_columns(state.x + row, state.rows, job.coordinates, state.columns, sums);
#pragma unroll
  for (u32 trial = 0; trial < GROUP; trial++) {
    if (trial >= job.trials_of(job.round)) break;
    const real weight = fmin(closest, sums[trial].total());
    if (has_point) job.weights_of(job.round, trial)[row] = weight;
    const double sum = block_sum(has_point ? weight : 0);
    if (threadIdx.x == 0) job.chunk_sums[trial * gridDim.x + blockIdx.x] = sum;
  }
}

}  // namespace swarmfit
