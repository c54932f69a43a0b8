"""Times `frit.cupyx.scipy`, beside CuPy's on a GPU and beside SciPy on a CPU."""

import argparse
import importlib
import time
from collections.abc import Callable
from typing import Any

import numpy
import scipy.sparse

import frit
import frit.cupy

ROUNDS = 7
SIDE_ON_GPU, SIDE_ON_CPU = 4096, 1536


class Library:
    def __init__(self, name: str, scipys: str, arrays: Any, wait: Callable[[Any], object]) -> None:
        self.name, self.arrays, self.wait = name, arrays, wait
        self.ndimage, self.signal, self.sparse, self.special = (
            importlib.import_module(f"{scipys}.{each}")
            for each in ("ndimage", "signal", "sparse", "special")
        )

    def upload(self, host: Any) -> Any:
        convert = self.sparse.csr_matrix if scipy.sparse.issparse(host) else self.arrays.asarray
        return convert(host)


# The parameters after the library are the names of inputs.
CASES: dict[str, Callable[..., Any]] = {
    "Laplacian @ vector": lambda s, laplacian, vector: laplacian @ vector,
    "Uneven rows @ vector": lambda s, uneven, vector: uneven @ vector,
    "gaussian_filter, sigma 2": lambda s, image: s.ndimage.gaussian_filter(image, 2),
    "gaussian_filter, sigma 10": lambda s, image: s.ndimage.gaussian_filter(image, 10),
    "median_filter, size 3": lambda s, image: s.ndimage.median_filter(image, 3),
    "map_coordinates, order 1": lambda s, image, warp: s.ndimage.map_coordinates(
        image, warp, order=1
    ),
    "map_coordinates, order 3": lambda s, image, warp: s.ndimage.map_coordinates(image, warp),
    "binary_dilation": lambda s, mask: s.ndimage.binary_dilation(mask),
    "label": lambda s, mask: s.ndimage.label(mask)[0],
    "convolve2d, 5 by 5": lambda s, image: s.signal.convolve2d(image, image[:5, :5], "same"),
    "fftconvolve, 64 by 64": lambda s, image: s.signal.fftconvolve(image, image[:64, :64], "same"),
    "erfc": lambda s, vector: s.special.erfc(vector),
    "ndtri": lambda s, vector: s.special.ndtri(vector),
    "gammaln": lambda s, vector: s.special.gammaln(vector * 20),
    "j0": lambda s, vector: s.special.j0(vector * 20),
}


def inputs_of(side: int) -> dict[str, Any]:
    random, n = numpy.random.default_rng(0), side * side
    line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side))
    starts = numpy.cumsum([0, *numpy.minimum(random.zipf(2.0, n // 4), n // 16)])
    columns = random.integers(0, n, starts[-1])
    grid = numpy.indices((side, side), "float32")
    return {
        "laplacian": scipy.sparse.kronsum(line, line, "csr"),
        "uneven": scipy.sparse.csr_matrix(
            (random.random(starts[-1]), columns, starts), (n // 4, n)
        ),
        "vector": random.random(n),
        "image": random.random((side, side), "float32"),
        "warp": grid + 5 * numpy.sin(grid[::-1] / 20),
        "mask": random.random((side, side)) < 0.55,
    }


def best_of(
    library: Library, case: Callable[..., Any], inputs: dict[str, Any]
) -> tuple[float, Any]:
    names = case.__code__.co_varnames[1 : case.__code__.co_argcount]
    given, times = [library.upload(inputs[name]) for name in names], []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        result = case(library, *given)
        library.wait(result)
        times.append(time.perf_counter() - start)
    return min(times), result if library.arrays is numpy else result.get()


def wait_for_frit(result: Any) -> None:
    frit.compute(result)
    frit.synchronize()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a part of a case's name")
    only = parser.parse_args().only
    own = Library("Frit", "frit.cupyx.scipy", frit.cupy, wait_for_frit)
    if frit.default_device().type == "gpu":
        import cupy

        peer = Library("CuPy", "cupyx.scipy", cupy, lambda result: result.device.synchronize())
        inputs = inputs_of(SIDE_ON_GPU)
    else:
        peer, inputs = Library("SciPy", "scipy", numpy, lambda result: None), inputs_of(SIDE_ON_CPU)
    print(f"device: {frit.default_device().name}; milliseconds")
    print(f"| Work | Frit | {peer.name} |")
    for name, case in CASES.items():
        if only in name:
            ours, got = best_of(own, case, inputs)
            theirs, expected = best_of(peer, case, inputs)
            tolerance = 1e-4 if got.dtype == "float32" else 1e-10
            numpy.testing.assert_allclose(got, expected, tolerance, tolerance, err_msg=name)
            lead = f"{theirs / ours:.1f}\N{MULTIPLICATION SIGN}"
            print(f"| {name} | {ours * 1e3:.3g} ({lead}) | {theirs * 1e3:.3g} |", flush=True)


if __name__ == "__main__":
    main()
