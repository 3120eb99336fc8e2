"""swarmfit's array routines through the C header, for NumPy arrays and for PyTorch tensors on the GPU.

C is row-major and swarmfit is column-major, so points come as (columns, rows): the transpose, made contiguous.
"""

import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from library import check, ffi, lib

Array = Any
DEVICES = ["auto", "cpu", "gpu"]


def on_device(array: Array) -> bool:
    return not isinstance(array, np.ndarray)


def address(array: Array) -> Any:
    return ffi.cast("void *", array.data_ptr() if on_device(array) else array.ctypes.data)


def points(array: Array) -> Any:
    assert array.is_contiguous() if on_device(array) else array.flags.c_contiguous
    return ffi.new("swarmfit_points *", [address(array), *array.shape[::-1], array.itemsize == 8, on_device(array)])


def options(kind: str, device: str, **fields: Any) -> Any:
    struct = ffi.new(f"swarmfit_{kind}_options *")
    check(getattr(lib, f"swarmfit_{kind}_options_init")(struct, ffi.sizeof(struct[0])))
    for name, value in {"device": DEVICES.index(device), **fields}.items():
        setattr(struct, name, value)
    return struct


def metric(name: str) -> int:
    return int(getattr(lib, f"SWARMFIT_METRIC_{name.upper()}"))


def copied(pointer: Any, dtype: Any, *shape: int) -> Array:
    return (
        np.frombuffer(ffi.buffer(pointer, int(np.prod(shape)) * np.dtype(dtype).itemsize), dtype).reshape(shape).copy()
    )


def pdist2(x: Array, y: Array, out: Array, name: str, device: str = "auto", **fields: Any) -> Callable[[], None]:
    """A call that fills `out`, which is (rows of y, rows of x)."""
    given = options("distance", device, metric=metric(name), result_on_device=on_device(out), **fields)
    return lambda: check(lib.swarmfit_distances_between(points(x), points(y), given, address(out)))


def nearest(x: Array, y: Array, count: int, device: str = "auto", **fields: Any) -> tuple[Array, Array]:
    handle, view = ffi.new("swarmfit_neighbors **"), ffi.new("swarmfit_neighbors_view *")
    check(lib.swarmfit_neighbors_new(points(x), points(y), count, options("distance", device, **fields), handle))
    check(lib.swarmfit_neighbors_describe(handle[0], view, ffi.sizeof(view[0])))
    found = (
        copied(view.rows, np.uint32, view.queries, count),
        copied(view.distances, f"f{x.itemsize}", view.queries, count),
    )
    lib.swarmfit_neighbors_free(handle[0])
    return found


@dataclass
class Clusters:
    labels: Array
    centroids: Array
    total: float
    iterations: int
    iteration_seconds: float
    seconds: float
    transfer_share: float


def kmeans(x: Array, k: int, start: Array | None, iterations: int, device: str = "auto", **fields: Any) -> Clusters:
    """`start` is a NumPy array of (columns, k)."""
    handle, view, seed = ffi.new("swarmfit_clusters **"), ffi.new("swarmfit_clusters_view *"), ffi.new("uint64_t *", 1)
    if start is not None:
        fields["start_centroids"] = ffi.from_buffer("double[]", np.ascontiguousarray(start, np.float64))
    given = options("clusters", device, max_iterations=iterations, seed=seed, **fields)
    check(lib.swarmfit_clusters_new(points(x), k, given, handle))
    check(lib.swarmfit_clusters_describe(handle[0], view, ffi.sizeof(view[0])))
    arrays = copied(view.labels, np.uint32, x.shape[1]), copied(view.centroids, f"f{x.itemsize}", x.shape[0], k)
    found = Clusters(
        *arrays, view.totals[0], view.iterations, view.iteration_seconds, view.seconds, view.transfer_share
    )
    lib.swarmfit_clusters_free(handle[0])
    return found


def milliseconds(job: Callable[[], Any], runs: int = 7, wait: Callable[[], Any] = lambda: None) -> float:
    """The median, after one run to warm up. On one core it is CPU time, which other programs disturb less."""
    clock = time.process_time if len(os.sched_getaffinity(0)) == 1 else time.perf_counter
    job()
    times = []
    for _ in range(runs):
        wait()
        start = clock()
        job()
        wait()
        times.append(clock() - start)
    return 1e3 * statistics.median(times)


def verdict(ratio: float, target: float) -> str:
    return f"{ratio:.2f} times (target {target:g}: {'met' if ratio >= target else 'MISSED'})"


def has_gpu() -> bool:
    one = np.zeros((1, 1))
    try:
        pdist2(one, one, one.copy(), "euclidean", "gpu")()
    except RuntimeError as reason:
        print(f"Skipped: {reason}")
        return False
    return True
