// Whole Hamiltonian trajectories on an emulator. src/fit/posterior/leapfrog/cpu.rs is its twin.
//
// A warp moves one particle, and the warps of a block pass through the network together.
#include "perceptron/layer.cuh"

namespace swarmfit {

constexpr u32 PARTICLES = WIDEST / WARP;
using Column = Unit<PARTICLES>;

// Mirrors leapfrog::Job. Its arrays are those of Landscape and Guide, where they are explained.
struct Job {
  const float *weights, *turned, *centre, *slopes, *curvature;
  const double* frames;  // of each: its mean, and its whitening
  const double *covariance, *priors, *ends;
  double* trajectories;  // of each: its point, its velocity, its step, and the log densities at its start and its end
  double power, furthest;
  u32 sizes[LAYERS + 1];
  u32 dimensions, frame_count, count, steps, most_bounces;
};

struct Particle {
  double point[WIDEST], velocity[WIDEST], slopes[WIDEST];
};

inline u32 lane() { return threadIdx.x % WARP; }
inline u32 warp() { return threadIdx.x / WARP; }

inline const double* frame_at(const Job& job, u32 frame) {
  return job.frames + frame * job.dimensions * (job.dimensions + 1);
}

inline double whitened(const Job& job, u32 frame, const Particle& own, u32 row) {
  const double *mean = frame_at(job, frame), *whitening = mean + job.dimensions * (row + 1);
  double sum = 0;
  for (u32 at = 0; at <= row; at++) sum = fma(whitening[at], own.point[at] - mean[at], sum);
  return sum;
}

inline u32 nearest_frame(const Job& job, const Particle& own) {
  if (job.frame_count == 1) return 0;
  u32 nearest = 0;
  double least = 0;
  for (u32 frame = 0; frame < job.frame_count; frame++) {
    double squares = 0;
    for (u32 row = lane(); row < job.dimensions; row += WARP) {
      const double place = whitened(job, frame, own, row);
      squares += place * place;
    }
    squares = warp_sum(squares);
    if (frame == 0 || squares < least) nearest = frame, least = squares;
  }
  return nearest;
}

inline void publish(Column* units, const Column& own) {
  __syncthreads();
  units[threadIdx.x] = own;
  __syncthreads();
}

// Replaces the network's inputs in `units` by the log likelihood's slopes by them, and gives that of the warp's particle.
__forceinline__ float pass_through_network(const Job& job, Column* units) {
  __shared__ Column terms[WIDEST];
  const u32 unit = threadIdx.x, outputs = job.sizes[LAYERS];
  Column own = {}, gains[LAYERS - 1];
  u32 first_weight = 0;
  __syncthreads();
#pragma unroll
  for (u32 layer = 0; layer < LAYERS; layer++) {
    const Column below = own;
    own = weighted_sum(units, job.weights + first_weight, job.sizes[layer], job.sizes[layer + 1]);
    first_weight += job.sizes[layer] * job.sizes[layer + 1];
    if (layer + 1 == LAYERS) break;
    gains[layer] = own.activate(job.sizes[layer + 1], below);
    publish(units, own);
  }

  const float centre = unit < outputs ? job.centre[unit] : 0, slope = unit < outputs ? job.slopes[unit] : 0;
#pragma unroll
  for (u32 row = 0; row < PARTICLES; row++) own.at[row] -= centre;
  publish(units, own);
  const Column bend = weighted_sum(units, job.curvature, outputs, outputs);
#pragma unroll
  for (u32 row = 0; row < PARTICLES; row++) {
    terms[unit].at[row] = -(slope + bend.at[row] / 2) * own.at[row];
    own.at[row] = -(slope + bend.at[row]);
  }
  publish(units, own);
  float ln_likelihood = 0;
  for (u32 at = lane(); at < outputs; at += WARP) ln_likelihood += terms[at].at[warp()];

  Column by_values = {};
#pragma unroll
  for (int layer = LAYERS - 1; layer >= 0; layer--) {
    first_weight -= job.sizes[layer] * job.sizes[layer + 1];
    own = weighted_sum(units, job.turned + first_weight, job.sizes[layer + 1], job.sizes[layer]);
    if (layer > 0) {
      by_values.add_multiple(1, own);
      own = by_values;
      own.multiply(gains[layer - 1]);
    }
    publish(units, own);
  }
  return warp_sum(ln_likelihood);
}

// Gives the logarithm of the particle's density, and sets its slopes.
__forceinline__ double evaluate(const Job& job, Particle& own) {
  __shared__ Column units[WIDEST];
  const u32 size = job.dimensions, frame = nearest_frame(job, own), first_input = frame * (size + 1);
  for (u32 input = lane(); input < job.sizes[0]; input += WARP) {
    const u32 row = input - first_input;  // It wraps round for the inputs of earlier frames.
    const double place = row < size ? whitened(job, frame, own, row) : row == size;
    units[input].at[warp()] = fmin(fmax(place, -job.furthest), job.furthest);
  }
  const float ln_likelihood = pass_through_network(job, units);

  const double* whitening = frame_at(job, frame) + size;
  double ln_prior = 0;
  for (u32 at = lane(); at < size; at += WARP) {
    double sum = 0;
    for (u32 row = at; row < size; row++) {
      sum = fma(whitening[row * size + at], double(units[first_input + row].at[warp()]), sum);
    }
    const double gap = own.point[at] - job.priors[3 * at], slope = job.priors[3 * at + 1];
    const double bend = job.priors[3 * at + 2] * gap;
    own.slopes[at] = job.power * sum + slope + bend;
    ln_prior += (slope + bend / 2) * gap;
  }
  __syncwarp();
  return job.power * ln_likelihood + warp_sum(ln_prior);
}

// A lane keeps to its own coordinates of the velocity.
inline void kick(const Job& job, Particle& own, double time) {
  for (u32 at = lane(); at < job.dimensions; at += WARP) {
    double sum = 0;
    for (u32 other = 0; other < job.dimensions; other++) {
      sum = fma(job.covariance[other * job.dimensions + at], own.slopes[other], sum);
    }
    own.velocity[at] += time * sum;
  }
}

inline void drift(const Job& job, Particle& own, double time) {
  const u32 size = job.dimensions, NO_WALL = WIDEST;
  for (u32 bounce = 0; bounce < job.most_bounces; bounce++) {
    double flight = time;
    u32 wall = NO_WALL;
    for (u32 at = lane(); at < size; at += WARP) {
      const double speed = own.velocity[at], until_hit = fabs((job.ends[2 * at + (speed > 0)] - own.point[at]) / speed);
      if (until_hit < flight) flight = until_hit, wall = at;
    }
    for (u32 distance = WARP / 2; distance > 0; distance /= 2) {
      const double other_flight = __shfl_xor_sync(ALL_LANES, flight, distance);
      const u32 other_wall = __shfl_xor_sync(ALL_LANES, wall, distance);
      if (other_flight < flight || (other_flight == flight && other_wall < wall)) flight = other_flight, wall = other_wall;
    }
    for (u32 at = lane(); at < size; at += WARP) own.point[at] += flight * own.velocity[at];
    if (wall == NO_WALL) return;
    __syncwarp();
    const double *along = job.covariance + wall * size, push = 2 * own.velocity[wall] / along[wall];
    __syncwarp();
    for (u32 at = lane(); at < size; at += WARP) own.velocity[at] -= push * along[at];
    time -= flight;
  }
  for (u32 at = lane(); at < size; at += WARP) own.point[at] = nan("");
}

extern "C" __global__ void __launch_bounds__(WIDEST, BLOCKS_AT_ONCE) leapfrog(Job job) {
  __shared__ Particle particles[PARTICLES];
  Particle& own = particles[warp()];
  // A warp that is left over repeats the last particle, and stores nothing.
  const u32 size = job.dimensions, number = blockIdx.x * PARTICLES + warp();
  double* stored = job.trajectories + u64(min(number, job.count - 1)) * (2 * size + 3);
  for (u32 at = lane(); at < size; at += WARP) own.point[at] = stored[at], own.velocity[at] = stored[size + at];
  const double step = stored[2 * size];
  double at_start = 0, at_end = 0;
  for (u32 made = 0; made <= job.steps; made++) {
    __syncwarp();
    at_end = evaluate(job, own);
    if (made == 0) at_start = at_end;
    kick(job, own, made == 0 || made == job.steps ? step / 2 : step);
    if (made < job.steps) drift(job, own, step);
  }
  if (number >= job.count) return;
  for (u32 at = lane(); at < size; at += WARP) stored[at] = own.point[at], stored[size + at] = own.velocity[at];
  if (lane() == 0) stored[2 * size + 1] = at_start, stored[2 * size + 2] = at_end;
}

}  // namespace swarmfit
