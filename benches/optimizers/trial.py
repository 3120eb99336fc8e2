"""One run on one of COCO's bbob problems, which keeps the score whatever the optimizer reports."""

from typing import Any

import cocoex
import numpy as np

Array = Any
EVALUATIONS_A_DIMENSION = 2000
EARLY_SHARE = 0.1
TARGETS = np.logspace(2, -8, 51)


class Finished(Exception):
    """The budget is spent, or the last target is reached."""


class Trial:
    def __init__(self, function: int, dimensions: int, instance: int) -> None:
        self.problem = cocoex.BareProblem("bbob", function, dimensions, instance)
        self.dimensions = dimensions
        self.lower, self.upper = np.full(dimensions, -5.0), np.full(dimensions, 5.0)
        self.budget = EVALUATIONS_A_DIMENSION * dimensions
        self.seed = 10_000 * function + 100 * dimensions + instance
        self.optimum = self.problem.best_value()
        self.evaluations = 0
        self.gap = self.early_gap = np.inf

    def costs(self, points: Array) -> Array:
        """Only evaluations within the budget count."""
        costs = self.problem(np.array(points, ndmin=2))
        early = int(EARLY_SHARE * self.budget) - self.evaluations
        if early > 0:
            self.early_gap = min(self.early_gap, costs[:early].min() - self.optimum)
        self.gap = min(self.gap, costs[: self.budget - self.evaluations].min() - self.optimum)
        self.evaluations += len(costs)
        if self.evaluations >= self.budget or self.gap <= TARGETS[-1]:
            raise Finished
        return costs

    def cost(self, point: Array) -> float:
        return float(self.costs(point)[0])

    def shares_reached(self) -> tuple[float, float]:
        """Of the targets: within the early part of the budget, and within all of it."""
        return float(np.mean(self.early_gap <= TARGETS)), float(np.mean(self.gap <= TARGETS))
