"""The Ornstein-Uhlenbeck example, vectorised over particles and repetitions in PyTorch, in place.

Each argument is PARTICLES,REPETITIONS,OUTPUTS,STEPS. For each it prints the median seconds of a job, and the last
output's mean and standard error.
"""

import statistics
import sys
import time

import torch


def job(particles: int, repetitions: int, outputs: int, steps: int) -> tuple[float, float, float]:
    started = time.perf_counter()
    rate, level, noise, start = torch.tensor([[0.05, 2, 0.5, 0]] * particles, device="cuda").split(1, dim=1)
    pull, kick = rate / steps, noise / steps**0.5
    x = start.repeat(1, repetitions)
    normals = torch.empty_like(x)
    moments = [torch.std_mean(x, dim=1)]
    for _ in range(outputs - 1):
        for _ in range(steps):
            x.lerp_(level, pull).addcmul_(kick, normals.normal_())
        moments.append(torch.std_mean(x, dim=1))
    deviation, mean = (torch.stack(column).cpu() for column in zip(*moments))
    error = deviation / repetitions**0.5
    return time.perf_counter() - started, float(mean[-1, -1]), float(error[-1, -1])


torch.manual_seed(1)
for sizes in sys.argv[1:]:
    runs = [job(*map(int, sizes.split(","))) for _ in range(4)][1:]
    print("pytorch", statistics.median(run[0] for run in runs), *runs[-1][1:])
