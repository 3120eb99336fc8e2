"""The time of an iteration of 1,000 particles in 30 dimensions without the objective, and memory over many."""

import statistics
import time
from typing import Any

import numpy as np
from library import Array, Optimizer, ffi, lib, verdict
from peers import new_pyswarms

PARTICLES, DIMENSIONS, ITERATIONS = 1000, 30, 300
LOWER, UPPER = np.full(DIMENSIONS, -5.0), np.full(DIMENSIONS, 5.0)
ffi.cdef("struct heap { size_t a, b, c, d, mapped, e, f, small, g, h; }; struct heap mallinfo2(void);")
LIBC = ffi.dlopen(None)


class Sphere:
    """Keeps the time that it takes, and the lowest cost."""

    def __init__(self) -> None:
        self.seconds, self.lowest = 0.0, np.inf

    def __call__(self, points: Array) -> Array:
        started = time.perf_counter()
        costs = np.einsum("ij,ij->i", points, points)
        self.lowest = min(self.lowest, costs.min())
        self.seconds += time.perf_counter() - started
        return costs


def new_swarm(variant: int, seed: int, iterations: int) -> Any:
    settings = {"population": PARTICLES, "max_iterations": iterations, "function_tolerance": 0}
    return Optimizer("particleswarm", LOWER, UPPER, seed, {"variant": variant}, **settings)


def microseconds(variant: int | None, seed: int) -> float:
    """Of ours, or with no variant of pyswarms."""
    np.random.seed(seed)
    sphere = Sphere()
    swarm = new_swarm(variant, seed, ITERATIONS - 1) if variant else new_pyswarms(PARTICLES, LOWER, UPPER)
    started = time.perf_counter()
    if variant:
        swarm.run(sphere)
    else:
        swarm.optimize(sphere, ITERATIONS, verbose=False)
    seconds = time.perf_counter() - started - sphere.seconds
    if not sphere.lowest < 0.01:
        raise RuntimeError(f"The swarm did not find the minimum, but {sphere.lowest}.")
    return 1e6 * seconds / ITERATIONS


def heap_kib() -> int:
    """What glibc's malloc has handed out."""
    heap = LIBC.mallinfo2()
    return int(heap.small + heap.mapped) // 1024


def growth_kib(optimizer: Optimizer, iterations: int) -> int:
    """From the 1,000th iteration to the last. The costs fall for ever, so that every iteration has a gain to note."""
    random, before = np.random.default_rng(1), 0
    for iteration in range(iterations):
        optimizer.tell(random.random(len(optimizer.ask())) - iteration)
        if iteration == 1000:
            before = heap_kib()
    return heap_kib() - before


def main() -> None:
    variants = {"adaptive": lib.SWARMFIT_VARIANT_ADAPTIVE, "constricted": lib.SWARMFIT_VARIANT_CONSTRICTED}
    growth = {"particleswarm": growth_kib(new_swarm(variants["adaptive"], 1, 10**6), 20_000)}
    for method in ("auto", "cmaes", "de", "ga"):
        chosen = getattr(lib, f"SWARMFIT_SEARCH_METHOD_{method.upper()}")
        optimizer = Optimizer("minimize", LOWER, UPPER, 1, method=chosen, population=30, max_evaluations=10**7)
        growth[method] = growth_kib(optimizer, 20_000)
    print("KiB gained over 19,000 iterations:", growth, verdict(max(growth.values()) < 100, "under 100"))

    rounds = [[microseconds(variant, seed) for variant in (None, *variants.values())] for seed in range(7)]
    peer, *ours = (statistics.median(column) for column in zip(*rounds))
    print(f"pyswarms: {peer:.0f} us an iteration")
    for name, own in zip(variants, ours):
        print(f"{name}: {own:.0f} us, {peer / own:.1f} times as fast", verdict(peer / own >= 5, "5"))


if __name__ == "__main__":
    main()
