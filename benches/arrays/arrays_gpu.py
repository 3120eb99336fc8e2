"""Distances, neighbours and k-means on the GPU against PyTorch and flashlib, in single precision with TF32 off."""

import importlib.util
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from routines import Array, Clusters, has_gpu, kmeans, milliseconds, nearest, pdist2, verdict

if not has_gpu() or importlib.util.find_spec("torch") is None:
    print("This benchmark needs a GPU and PyTorch.")
    sys.exit()

import torch

torch.backends.cuda.matmul.allow_tf32 = False
torch.manual_seed(1)
ITERATIONS = 20


def timed(job: Callable[[], Any], runs: int = 5) -> float:
    return milliseconds(job, runs, torch.cuda.synchronize)


def turned(points: Array) -> Array:
    result = points.T.contiguous()
    torch.cuda.synchronize()
    return result


def directly(a: Array, b: Array, power: int) -> Array:
    return torch.cdist(a.double(), b.double(), p=power, compute_mode="donot_use_mm_for_euclid_dist")


def distances(name: str, columns: int, target: float) -> None:
    rows, power = 16384, 1 if name == "cityblock" else 2
    a, b = (torch.rand(rows, columns, device="cuda") for _ in range(2))
    forms = [lambda: torch.cdist(a, b, p=power)] + [lambda: (a[:, None] - b[None]).abs().sum(2)] * (columns == 3)
    peer = min(timed(form, 5 if power == 2 or form is not forms[0] else 1) for form in forms)
    times = []
    for dtype in (torch.float32, torch.float64):
        out = torch.full((rows, rows), torch.nan, dtype=dtype, device="cuda")
        x, y = turned(a.to(dtype)), turned(b.to(dtype))
        times.append(timed(pdist2(x, y, out, name)))
        assert ((out[::97] / directly(b[::97], a, power) - 1).abs() < 20 * torch.finfo(dtype).eps).all()
    x, y, on_host = (turned(a).cpu().numpy(), turned(b).cpu().numpy(), np.zeros((rows, rows), np.float32))
    copying = timed(pdist2(x, y, on_host, name, "gpu"), 3)
    assert np.allclose(on_host[::97], out[::97].cpu(), rtol=3e-6, atol=0)
    print(
        f"{name}, d={columns}: {times[0]:.3f} ms, PyTorch {peer:.2f} ms, {verdict(peer / times[0], target)}; "
        f"double {times[1]:.2f} ms; with transfers {copying:.1f} ms"
    )


def neighbours() -> None:
    a, b = torch.rand(1 << 20, 16, device="cuda"), torch.rand(16384, 16, device="cuda")
    peer = timed(lambda: [torch.cdist(part, a).topk(10, largest=False) for part in b.split(1024)], 3)
    truth, times = directly(b[::256], a, 2).topk(10, largest=False), []
    single, double = (turned(a), turned(b)), (turned(a.double()), turned(b.double()))
    for x, y in single, double, (single[0].cpu().numpy(), single[1].cpu().numpy()):
        rows, found = nearest(x, y, 10, "gpu")
        assert (rows[::256] == truth.indices.cpu().numpy()).all() and np.allclose(found[::256], truth.values.cpu())
        times.append(timed(lambda: nearest(x, y, 10, "gpu"), 3))  # noqa: B023
    print(
        f"10 nearest of 1M, d=16: {times[0]:.1f} ms, PyTorch {peer:.0f} ms, {verdict(peer / times[0], 8)}; "
        f"double {times[1]:.1f} ms; with transfers {times[2]:.1f} ms"
    )


def lloyd_step(x: Array, c: Array) -> tuple[Array, Array]:
    label = torch.addmm((c * c).sum(1), x, c.T, alpha=-2).argmin(1)
    return torch.zeros_like(c).index_add_(0, label, x) / torch.bincount(label, minlength=len(c))[:, None], label


def typical(job: Callable[[], Clusters], runs: int) -> Clusters:
    job()
    return sorted((job() for _ in range(runs)), key=lambda found: found.seconds)[runs // 2]


def lloyd(rows: int, columns: int, k: int, target: float) -> None:
    """Our time is the mean of the first iterations, including the first, in which every point moves."""
    points = torch.rand(rows, columns, device="cuda")
    first, runs = points[:k].clone(), 7 if k == 16 else 1
    peer, x, start = (timed(lambda: lloyd_step(points, first), 7), turned(points), first.T.cpu().numpy())
    single = typical(lambda: kmeans(x, k, start, ITERATIONS), runs)
    before = torch.from_numpy(kmeans(x, k, start, single.iterations - 1).centroids.T).cuda().double()
    centroids, labels = lloyd_step(points.double(), before)
    assert (labels.cpu().numpy() == single.labels).mean() > 0.9999
    assert np.allclose(centroids.cpu(), single.centroids.T, atol=2e-3)
    wide, on_host = turned(points.double()), x.cpu().numpy()
    double = typical(lambda: kmeans(wide, k, start, ITERATIONS), runs)
    copying = typical(lambda: kmeans(on_host, k, start, ITERATIONS, "gpu"), runs)
    own = 1e3 * single.iteration_seconds
    print(
        f"Lloyd, n={rows} d={columns} k={k}: {own:.4f} ms, PyTorch {peer:.3f} ms, {verdict(peer / own, target)}; "
        f"double {1e3 * double.iteration_seconds:.4f} ms; the call of {single.iterations} iterations "
        f"{1e3 * single.seconds:.2f} ms, with transfers {1e3 * copying.seconds:.2f} ms"
    )


def against_flashlib() -> None:
    """Whole calls. Ours bring their results to the host, and those of flashlib leave them on the device."""
    flashlib = importlib.import_module("flashlib")

    def their_kmeans(points: Array, first: Array) -> Any:
        # It overwrites the centroids that it is given.
        return flashlib.flash_kmeans(points, len(first), max_iters=ITERATIONS, init_centroids=first.clone())

    for rows, columns, k in ((1 << 22, 32, 256), (1 << 20, 128, 1024), (1 << 20, 128, 16384)):
        points = torch.rand(rows, columns, device="cuda")
        first, x = points[:k].clone(), turned(points)
        start = np.ascontiguousarray(first.T.cpu().numpy(), np.float64)
        theirs = partial(their_kmeans, points, first)
        found, peer = (typical(partial(kmeans, x, k, start, ITERATIONS), 5), timed(theirs))
        labels, centroids, _ = theirs()
        assert found.iterations == ITERATIONS
        assert abs(found.total / float((points - centroids[labels]).double().square().sum()) - 1) < 3e-3
        own = 1e3 * found.seconds
        print(f"k-means, n={rows} d={columns} k={k}: {own:.1f} ms, flashlib {peer:.1f} ms, {verdict(peer / own, 1)}")
    for columns in 16, 128:
        a, b = (torch.rand(1 << 20, columns, device="cuda"), torch.rand(16384, columns, device="cuda"))
        ours, theirs = (partial(nearest, turned(a), turned(b), 10, "gpu"), partial(flashlib.flash_knn, b, a, 10))
        own, peer, rows_found = timed(ours), timed(theirs), ours()[0]
        assert (rows_found[::512] == directly(b[::512], a, 2).topk(10, largest=False).indices.cpu().numpy()).all()
        alike = (rows_found == theirs()[1].cpu().numpy()).all(1).mean()
        print(
            f"10 nearest of 1M, d={columns}: {own:.1f} ms, flashlib {peer:.1f} ms, {verdict(peer / own, 1)}; "
            f"{alike:.0%} of its queries have the exact answer"
        )


def designs(rows: int, columns: int) -> None:
    """From host memory to host memory, in double."""
    points = np.random.default_rng(1).random((rows, columns))
    x, start = points.T.copy(), points[:16].T

    def show(name: str, iteration: float, whole: float, share: float) -> None:
        print(
            f"  n={rows} d={columns} {name}: {iteration:.4f} ms an iteration, "
            f"{whole:.2f} ms in all, {share:.0%} transfers"
        )

    def ours(name: str, device: str) -> Clusters:
        found = typical(lambda: kmeans(x, 16, start, ITERATIONS, device, threads=int(device == "cpu")), 7)
        show(name, 1e3 * found.iteration_seconds, 1e3 * found.seconds, found.transfer_share)
        return found

    def by_primitives(there: Array) -> Array:
        centroids = there[:16]
        for _ in range(truth.iterations):
            centroids, labels = lloyd_step(there, centroids)
        return labels

    truth, there = ours("one core", "cpu"), torch.from_numpy(points).cuda()
    labels = by_primitives(there)
    assert (labels.cpu().numpy() == truth.labels).all()
    looping, copying = (
        timed(lambda: by_primitives(there)),
        timed(lambda: (torch.from_numpy(points).cuda(), labels.cpu())),
    )
    show("PyTorch", looping / truth.iterations, looping + copying, copying / (looping + copying))
    for place in "global", "shared":
        os.environ["SWARMFIT_CENTROIDS"] = place
        assert (ours(f"{place} memory", "gpu").labels == truth.labels).all()


print(torch.cuda.get_device_name(), "with PyTorch", torch.__version__)
distances("cityblock", 3, 12)
distances("cityblock", 128, 70)
distances("euclidean", 128, 1)
neighbours()
SMALL = [(2048, 16), (16384, 24), (65536, 32)]
for size in SMALL:
    lloyd(*size, 16, 10)
lloyd(1 << 22, 32, 256, 3)
lloyd(1 << 20, 128, 1024, 3)
against_flashlib()
print(f"k-means in double, k=16, {ITERATIONS} iterations")
for size in SMALL:
    designs(*size)
