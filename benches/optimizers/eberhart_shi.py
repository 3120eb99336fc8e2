"""Iterations and success rates on the five functions of Eberhart and Shi (Proc. CEC 2000).

They are compared with those of a plain implementation over 40 seeds: 30 particles that follow the global best,
updated together, starting uniformly within Xmax, never clipped, for at most 10,000 iterations.
"""

from typing import Any

import numpy as np
from library import Array, Optimizer, lib, verdict

SEEDS = 200
PLAIN_SEEDS = 40


def sphere(x: Array) -> Array:
    return (x**2).sum(axis=1)


def rosenbrock(x: Array) -> Array:
    return (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (x[:, :-1] - 1) ** 2).sum(axis=1)


def rastrigin(x: Array) -> Array:
    return (x**2 - 10 * np.cos(2 * np.pi * x) + 10).sum(axis=1)


def griewank(x: Array) -> Array:
    return sphere(x) / 4000 - np.cos(x / np.sqrt(np.arange(1, x.shape[1] + 1))).prod(axis=1) + 1


def schaffer_f6(x: Array) -> Array:
    return 0.5 + (np.sin(np.sqrt(sphere(x))) ** 2 - 0.5) / (1 + 0.001 * sphere(x)) ** 2


# Dimensions, Xmax and the criterion; then the plain implementation's mean, median and successes for each setting.
PROBLEMS = {
    sphere: (30, 100, 0.01, [(957, 951, 40), (1537, 1537, 40), (384, 386, 40), (364, 354, 40)]),
    rosenbrock: (30, 30, 100, [(1247, 1012, 40), (2250, 1653, 37), (676, 374, 40), (507, 365, 40)]),
    rastrigin: (30, 5.12, 100, [(681, 680, 40), (1146, 1137, 40), (165, 165, 36), (139, 138, 39)]),
    griewank: (30, 600, 0.05, [(940, 937, 37), (1535, 1523, 39), (378, 379, 38), (342, 345, 28)]),
    schaffer_f6: (2, 100, 1e-5, [(1004, 503, 40), (1015, 764, 40), (464, 138, 26), (493, 147, 27)]),
}


def settings(x_max: float) -> dict[str, dict[str, Any]]:
    """A velocity limit is a share of the starting range, which is 2 Xmax wide."""
    inertia = {"constriction": 1, "inertia": [0.9, 0.4], "self_weight": 2, "social_weight": 2}
    return {
        "inertia, ramp 1,000": inertia | {"inertia_iterations": 1000},
        "inertia, ramp 2,000": inertia | {"inertia_iterations": 2000},
        "constriction": {"velocity_limit": 1e5 / (2 * x_max)},
        "constriction, Vmax = Xmax": {"velocity_limit": 0.5},
    }


def summaries(iterations: Array) -> Array:
    """Along the last axis, in which a failure is NaN: the mean, the median and the share of successes."""
    return np.array([np.nanmean(iterations, -1), np.nanmedian(iterations, -1), np.isfinite(iterations).mean(-1)])


def chances(iterations: Array, plain: tuple[int, int, int]) -> Array:
    """For each summary: how often 40 runs like ours lie at least as far out as the plain implementation's.

    Each trial first resamples our runs, so that their own sampling error counts too.
    """
    random = np.random.default_rng(1)
    ours = random.choice(iterations, (20_000, SEEDS))
    trials = summaries(ours[:, :PLAIN_SEEDS]) - summaries(random.choice(iterations, ours.shape))
    difference = (np.divide(plain, [1, 1, PLAIN_SEEDS]) - summaries(iterations))[:, None]
    return np.minimum(1, 2 * np.minimum((trials >= difference).mean(1), (trials <= difference).mean(1)))


def main() -> None:
    print("Mean / median iterations and successes: ours, the plain implementation's, and the chance of each gap")
    all_chances = []
    for function, (dimensions, x_max, criterion, plain_rows) in PROBLEMS.items():
        for (name, rule), plain in zip(settings(x_max).items(), plain_rows):
            iterations = np.empty(SEEDS)
            for seed in range(SEEDS):
                state = Optimizer(
                    "particleswarm",
                    [-np.inf] * dimensions,
                    [np.inf] * dimensions,
                    seed,
                    rule | {"variant": lib.SWARMFIT_VARIANT_CONSTRICTED},
                    population=30,
                    initial_span=2 * x_max,
                    objective_limit=criterion,
                    max_iterations=10_000,
                    function_tolerance=0,
                ).run(function)
                iterations[seed] = state.iteration if state.cost <= criterion else np.nan
            mean, median, share = summaries(iterations)
            all_chances.append(chances(iterations, plain))
            print(
                f"{function.__name__:12}{name:26}{mean:6.0f} /{median:5.0f} {share:5.0%}"
                f"{plain[0]:8} /{plain[1]:5} {plain[2] / PLAIN_SEEDS:5.0%}  ",
                all_chances[-1].round(3),
                flush=True,
            )
    least, level = np.min(all_chances), 0.05 / np.size(all_chances)
    print(f"The least of {np.size(all_chances)} chances is {least:.4f}", verdict(least > level, f"over {level:.4f}"))


if __name__ == "__main__":
    main()
