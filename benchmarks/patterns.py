"""Times common patterns of large programs beside CuPy on a GPU, and beside NumPy on a CPU."""

import argparse
import time
from collections.abc import Callable
from typing import Any

import numpy

import frit
from peers import CuPy, Frit, Peer
from programs import cell

ROUNDS = 5
SECONDS_PER_LIBRARY = 1.0
CPU_SHRINK = 4


def time_steps(np: Any, start: Any) -> Any:
    grid = start.copy()
    for _ in range(200):
        around = grid[:-2, 1:-1] + grid[2:, 1:-1] + grid[1:-1, :-2] + grid[1:-1, 2:]
        grid[1:-1, 1:-1] = 0.25 * around
    return grid


def masked_updates(np: Any, start: Any) -> Any:
    level = start.copy()
    for _ in range(5):
        high = level > 0.5
        level[high] = level[high] ** 2
    return level


def long_formula(np: Any, x: Any) -> Any:
    terms = [x, 1 - x, x * x]
    for k in range(70):
        terms.append(0.5 * terms[-1] + terms[k // 2] * terms[-3] / (terms[k // 3] + x))
        terms[-1] /= terms[-1] + x
    return sum(terms[::7], x)


def sums_by_label(np: Any, x: Any, labels: int) -> Any:
    totals = np.zeros(labels)
    np.add.at(totals, (x * labels).astype(int), x)
    return totals


def low_pass(np: Any, image: Any) -> Any:
    return np.fft.irfft2(np.fft.rfft2(image) * image[:, : len(image) // 2 + 1])


# Each has a function of one random float64 array, and the side of that square on a GPU.
PATTERNS: dict[str, tuple[Callable[[Any, Any], Any], int]] = {
    "200 sweeps in place, large": (time_steps, 8192),
    "200 sweeps in place, small": (time_steps, 1024),
    "Five updates through a mask": (masked_updates, 4096),
    "A formula of 490 operations": (long_formula, 4096),
    "`x ** 1.4`": (lambda np, x: x**1.4, 8192),
    "`histogram` of 256 bins": (lambda np, x: np.histogram(x, 256, (0, 1))[0], 8192),
    "`add.at` into 1000 places": (lambda np, x: sums_by_label(np, x, 1000), 8192),
    "`add.at` into a million places": (lambda np, x: sums_by_label(np, x, 10**6), 8192),
    "`unique` of integers below a million": (lambda np, x: np.unique((x * 1e6).astype(int)), 8192),
    "`fft2` and `ifft2`": (lambda np, x: np.fft.ifft2(np.fft.fft2(x) * x), 4096),
    "`rfft2` and `irfft2`": (low_pass, 4096),
}


def best_of(peer: Peer, function: Callable[[Any, Any], Any], host: Any) -> tuple[float, Any]:
    """The least seconds until the result is stored, and that result."""
    given = peer.upload(host)
    times: list[float] = []
    while len(times) < 2 or (len(times) < ROUNDS and sum(times[1:]) < SECONDS_PER_LIBRARY):
        start = time.perf_counter()
        result = function(peer.np, given)
        if isinstance(peer, Frit):
            frit.compute(result)
        peer.wait(result)
        times.append(time.perf_counter() - start)
    return min(times), peer.download(result)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shrink", type=int, default=1, help="divide every side by this")
    options = parser.parse_args()
    on_gpu = frit.default_device().type == "gpu"
    peer = CuPy() if on_gpu else Peer()
    print(f"device: {frit.default_device().name}; milliseconds")
    print(f"| Pattern | Side | Frit | {peer.name} |")
    for name, (function, gpu_side) in PATTERNS.items():
        side = gpu_side // options.shrink // (1 if on_gpu else CPU_SHRINK)
        host = numpy.random.default_rng(0).random((side, side))
        own, got = best_of(Frit(), function, host)
        theirs, expected = best_of(peer, function, host)
        peer.free_memory()
        numpy.testing.assert_allclose(got, expected, rtol=1e-9, atol=1e-9, err_msg=name)
        print(f"| {name} | {side} | {cell(own)} | {cell(theirs, own)} |", flush=True)


if __name__ == "__main__":
    main()
