"""The share of COCO's bbob targets that swarmfit and its peers reach in 2,000 evaluations a dimension.

Instances 1 to 5 are for tuning, and the report is on 6 to 15. Arguments name the rows to run; all take an hour of
one core.
"""

import contextlib
import multiprocessing
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from library import Optimizer, lib, verdict
from peers import PEERS
from trial import Finished, Trial

DIMENSIONS = (5, 10, 20)
FUNCTIONS = range(1, 25)
INSTANCES = range(6, 16)


def run_minimize(trial: Trial, method: str) -> None:
    chosen = getattr(lib, f"SWARMFIT_SEARCH_METHOD_{method.upper()}")
    Optimizer("minimize", trial.lower, trial.upper, trial.seed, method=chosen).run(trial.costs)


def run_drop_in(trial: Trial, solver: str) -> None:
    """With its defaults, started again whenever it stops."""
    for seed in range(trial.seed << 20, (trial.seed + 1) << 20):
        Optimizer(solver, trial.lower, trial.upper, seed).run(trial.costs)


ROWS: dict[str, Callable[[Trial], None]] = {
    **{method: partial(run_minimize, method=method) for method in ("auto", "cmaes", "de", "pso", "ga")},
    **{f"swarmfit.{solver}": partial(run_drop_in, solver=solver) for solver in ("particleswarm", "ga")},
    **PEERS,
}


def shares_reached(row: str, dimensions: int, function: int, instance: int) -> tuple[float, float]:
    trial = Trial(function, dimensions, instance)
    np.random.seed(trial.seed)
    with contextlib.suppress(Finished):
        ROWS[row](trial)
    return trial.shares_reached()


def measure(pool: Any, row: str) -> Any:
    """Prints a row, and returns its share for each dimension."""
    runs = [(row, size, function, instance) for size in DIMENSIONS for function in FUNCTIONS for instance in INSTANCES]
    shares = 100 * np.reshape(pool.starmap(shares_reached, runs, 8), (len(DIMENSIONS), len(FUNCTIONS), -1, 2))
    early, final = shares.mean(axis=(1, 2)).T
    errors = np.sqrt(shares[..., 1].var(axis=2, ddof=1).sum(axis=1) / len(INSTANCES)) / len(FUNCTIONS)
    cells = [f"{share:5.1f} +- {error:3.1f} ({start:4.1f})" for share, error, start in zip(final, errors, early)]
    print(f"{row:24}", *cells, sep="   ", flush=True)
    return final


def main() -> None:
    print("Percent of targets in 5, 10 and 20 dimensions, its standard error, and (after a tenth of the budget)")
    with multiprocessing.Pool() as pool:
        found = {row: measure(pool, row) for row in sys.argv[1:] or ROWS}
    for ours, peer in (("auto", "pycma"), ("pso", "SciPy"), ("pso", "pyswarms")):
        rivals = [shares for row, shares in found.items() if row.startswith(peer)]
        if ours in found and rivals:
            ratios = found[ours] / np.max(rivals, axis=0)
            print(f"'{ours}' over the best of {peer}:", ratios.round(2), verdict(all(ratios > 1), "over 1"))


if __name__ == "__main__":
    main()
