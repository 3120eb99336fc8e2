"""Other optimizers on a trial. Each starts again until the trial ends it."""

import contextlib
import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any

import cma
import numpy as np
import scipy.optimize
from trial import Trial


def new_pyswarms(particles: int, lower: Any, upper: Any, **settings: Any) -> Any:
    """The constricted swarm. Its log file goes to a folder that is then removed."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        import pyswarms

        weights = {"w": 0.729, "c1": 1.49445, "c2": 1.49445}
        return pyswarms.single.GlobalBestPSO(particles, len(lower), weights, (lower, upper), **settings)


def run_pyswarms(trial: Trial) -> None:
    while True:
        swarm = new_pyswarms(40, trial.lower, trial.upper, ftol=1e-12, ftol_iter=50)
        swarm.optimize(trial.costs, trial.budget, verbose=False)


def run_pycma(trial: Trial, bipop: bool) -> None:
    while True:
        cma.fmin2(
            None,
            lambda: np.random.uniform(-4, 4, trial.dimensions),
            2,
            {"bounds": [-5, 5], "verbose": -9, "seed": np.nan},
            restarts=9,
            bipop=bipop,
            parallel_objective=lambda points: list(trial.costs(points)),
        )


def run_scipy(trial: Trial, tolerance: float) -> None:
    random = np.random.default_rng(trial.seed)
    bounds = scipy.optimize.Bounds(trial.lower, trial.upper)
    while True:
        scipy.optimize.differential_evolution(trial.cost, bounds, tol=tolerance, rng=random)


PEERS: dict[str, Callable[[Trial], None]] = {
    "pycma, IPOP": partial(run_pycma, bipop=False),
    "pycma, BIPOP": partial(run_pycma, bipop=True),
    "SciPy DE, defaults": partial(run_scipy, tolerance=0.01),
    "SciPy DE, tol 1e-12": partial(run_scipy, tolerance=1e-12),
    "pyswarms": run_pyswarms,
}
