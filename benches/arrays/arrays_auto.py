"""Device 'auto' against the better back end, over a sweep of sizes, from host memory to host memory."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from routines import Array, has_gpu, kmeans, milliseconds, nearest, pdist2

if not has_gpu():
    sys.exit()
generator = np.random.default_rng(1)
ratios: list[float] = []


def compare(name: str, job: Callable[[str], Any]) -> None:
    rounds = 9 if milliseconds(partial(job, "auto"), 1) < 10 else 1
    # The three take turns, so that a busy moment does not fall on one alone.
    times = [[milliseconds(partial(job, device), 3) for device in ("cpu", "gpu", "auto")] for _ in range(rounds)]
    cpu, gpu, auto = np.median(times, axis=0)
    ratios.append(auto / min(cpu, gpu))
    print(f"{name:<42}{cpu:9.3f}{gpu:9.3f}{auto:9.3f}{ratios[-1]:6.2f}")


def random(columns: int, rows: int, dtype: type) -> Array:
    return generator.random((columns, rows), dtype)


def matrix(rows: int, columns: int, dtype: type) -> None:
    x, y, out = random(columns, rows, dtype), random(columns, rows, dtype), np.ones((rows, rows), dtype)
    calls = {device: pdist2(x, y, out, "euclidean", device) for device in ("auto", "cpu", "gpu")}
    compare(f"pdist2 n={rows} d={columns} {x.dtype}", lambda device: calls[device]())


def neighbours(rows: int, queries: int, columns: int, dtype: type) -> None:
    x, y = random(columns, rows, dtype), random(columns, queries, dtype)
    compare(f"knnsearch n={rows} m={queries} d={columns} {x.dtype}", lambda device: nearest(x, y, 10, device))


def clusters(rows: int, columns: int, k: int, dtype: type) -> None:
    x = random(columns, rows, dtype)
    compare(f"kmeans n={rows} d={columns} k={k} {x.dtype}", lambda device: kmeans(x, k, None, 30, device))


print(f"{'Milliseconds':<42}{'cpu':>9}{'gpu':>9}{'auto':>9} ratio")
for turn, rows in enumerate([128, 512, 2048, 8192]):
    for place, columns in enumerate([3, 32, 256]):
        matrix(rows, columns, [np.float32, np.float64][(turn + place) % 2])
for turn, (rows, queries) in enumerate(
    [(300, 30), (3000, 300), (30_000, 3000), (1_000_000, 10), (300_000, 30_000), (1000, 300_000)]
):
    for place, columns in enumerate([3, 16]):
        neighbours(rows, queries, columns, [np.float32, np.float64][(turn + place) % 2])
for turn, rows in enumerate([200, 2000, 20_000, 200_000]):
    for place, (columns, k) in enumerate([(2, 4), (32, 16), (64, 100)]):
        clusters(rows, columns, k, [np.float32, np.float64][(turn + place) % 2])
within = sum(ratio <= 1.2 for ratio in ratios)
print(
    f"{within} of {len(ratios)} are within 20% of the better back end (target: all); "
    f"the worst takes {max(ratios):.2f} times"
)
