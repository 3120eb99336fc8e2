"""swarmfit's optimizers from Python, through the C header."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cffi
import numpy as np

Array = Any
ROOT = Path(__file__).resolve().parents[2]

ffi = cffi.FFI()
header = (ROOT / "include/swarmfit.h").read_text()
ffi.cdef(re.sub(r"#ifdef __cplusplus.*?#endif|#[^\n]*", "", header, flags=re.DOTALL))
lib = ffi.dlopen(os.environ.get("SWARMFIT_LIBRARY", str(ROOT / "build/libswarmfit.so")))


def check(status: int) -> None:
    if status != lib.SWARMFIT_STATUS_OK:
        raise RuntimeError(ffi.string(lib.swarmfit_last_error()).decode())


class Optimizer:
    """`solver` is "minimize", "particleswarm" or "ga". `options` and `swarm` name fields of the C structs."""

    def __init__(
        self, solver: str, lower: Array, upper: Array, seed: int, swarm: dict[str, Any] | None = None, **options: Any
    ) -> None:
        self.parameters = len(lower)
        bounds = [ffi.new("double[]", list(ends)) for ends in (lower, upper)]
        problem = ffi.new("swarmfit_problem *")
        check(lib.swarmfit_problem_init(problem, ffi.sizeof(problem[0])))
        problem.parameters, problem.lower, problem.upper = self.parameters, *bounds

        rule = ffi.new("swarmfit_swarm_options *")
        check(lib.swarmfit_swarm_options_init(rule, ffi.sizeof(rule[0])))
        settings = ffi.new("swarmfit_optimizer_options *")
        kind = getattr(lib, f"SWARMFIT_SOLVER_{solver.upper()}")
        check(lib.swarmfit_optimizer_options_init(settings, ffi.sizeof(settings[0]), kind))
        options |= {"seed": ffi.new("uint64_t *", seed), "swarm": rule if swarm else ffi.NULL}
        for struct, fields in ((rule, swarm or {}), (settings, options)):
            for name, value in fields.items():
                setattr(struct, name, value)

        handle = ffi.new("swarmfit_optimizer **")
        check(lib.swarmfit_optimizer_new(problem, settings, handle))
        self.handle = ffi.gc(handle[0], lib.swarmfit_optimizer_free)
        self.points, self.count = ffi.new("const double **"), ffi.new("uint64_t *")

    def ask(self) -> Array:
        """A row for each point, and none at the end. It is valid until the next tell."""
        check(lib.swarmfit_optimizer_ask(self.handle, self.points, self.count))
        return np.frombuffer(ffi.buffer(self.points[0], 8 * self.count[0] * self.parameters)).reshape(
            -1, self.parameters
        )

    def tell(self, costs: Array) -> None:
        check(lib.swarmfit_optimizer_tell(self.handle, ffi.from_buffer("double[]", costs), len(costs)))

    def run(self, objective: Callable[[Array], Array]) -> Any:
        """Returns the last swarmfit_optimizer_state."""
        while len(points := self.ask()):
            self.tell(objective(points))
        state = ffi.new("swarmfit_optimizer_state *")
        check(lib.swarmfit_optimizer_describe(self.handle, state, ffi.sizeof(state[0])))
        return state


def verdict(is_met: bool, target: str) -> str:
    return f"(target {target}: {'met' if is_met else 'MISSED'})"
