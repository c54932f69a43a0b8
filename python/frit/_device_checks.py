"""What `frit doctor` runs on each device, in a process of its own.

It prints a line for each check: the name, `ok` or `fault`, and a remark, between tabs.
"""

import timeit
from collections.abc import Callable
from typing import Any

import numpy

import frit
import frit.numpy
from frit import _core
from frit.cl import _cl

LARGEST_VECTOR_BYTES = 256 << 20
LARGEST_SIDE = 4096
LONG_ENOUGH = 0.03  # seconds for a product, which then says more of the device than of the host


def _time_steps(np: Any, x: Any) -> Any:
    for _ in range(3):
        x[1:-1, 1:-1] = 0.25 * (x[2:, 1:-1] + x[:-2, 1:-1] + x[1:-1, 2:] + x[1:-1, :-2])
    return x


def _scatter(np: Any, x: Any) -> Any:
    np.maximum.at(x[0], (x[1:] * 200).astype("int32"), x[:-1])
    return x[0]


def _float64(np: Any, x: Any) -> Any:
    wide = x.astype("float64")
    return np.exp(wide) @ wide.T


# Each is a function of a float32 matrix, whose sides end inside a tile.
PROGRAMS: dict[str, Callable[[Any, Any], Any]] = {
    "maps": lambda np, x: np.where(x > 0.5, np.exp(x) / 3, np.sqrt(x) + np.sin(x)),
    "integers": lambda np, x: (x * 1000).astype("int64") ** 5 // 7 % 1009,
    "reductions": lambda np, x: (
        x / x.sum(axis=1, keepdims=True) + x.max(axis=0) + x.argmax(axis=0).astype("float32")
    ),
    "time steps": _time_steps,
    "scans": lambda np, x: (x * 10).astype("int32").cumsum(),
    "masks": lambda np, x: x[x > 0.7],
    "sorts": lambda np, x: np.sort(x, axis=None),
    "scatters": _scatter,
    "histograms": lambda np, x: np.histogram(x, 50, (0, 1))[0],
    "products": lambda np, x: x @ x.T,
    "float16": lambda np, x: x.astype("float16") * 2,
    "float64": _float64,
    "FFT": lambda np, x: np.fft.ifft(np.fft.fft(x[:, :256])).real + 1,
}


def _compare(name: str) -> str:
    if name == "float64" and not _core.has_float64():
        return "the device has none, so that work runs on NumPy"
    if name == "FFT" and not _core.has_fft:
        return "this build has no VkFFT, so it runs on NumPy"
    given = numpy.random.default_rng(0).random((131, 263), numpy.float32)
    _core.configure(fusion="always")
    launched = frit.stats()["kernels_launched"]
    got = numpy.array(PROGRAMS[name](frit.numpy, frit.numpy.array(given)))
    expected = PROGRAMS[name](numpy, given)
    if frit.stats()["kernels_launched"] == launched:
        raise RuntimeError("no kernel was launched")
    tolerance = {"float32": 2e-5, "float64": 1e-12}.get(expected.dtype.name, 0)
    wrong = ~numpy.isclose(got, expected, rtol=tolerance, atol=0)
    if wrong.any():
        first = f"{got[wrong][0]} in place of {expected[wrong][0]}"
        raise RuntimeError(f"{wrong.sum()} of {wrong.size} results are wrong, as {first}")
    return ""


def _best_seconds(work: Callable[[], Any]) -> float:
    def finished() -> None:
        frit.compute(work())
        frit.synchronize()

    return min(timeit.repeat(finished, number=1, repeat=5))


def _random_floats(*shape: int) -> Any:
    made = frit.numpy.random.default_rng().random(shape, numpy.float32)
    frit.compute(made)
    return made


def _bandwidth() -> str:
    x = _random_floats(min(LARGEST_VECTOR_BYTES, frit.default_device().memory // 16) // 4)
    return f"{2 * x.nbytes / _best_seconds(lambda: x + 1) / 1e9:.1f} GB/s"


def _product_speed(side: int = 256) -> str:
    x = _random_floats(side, side)
    seconds = _best_seconds(lambda: x @ x)
    if seconds < LONG_ENOUGH and side < LARGEST_SIDE:
        return _product_speed(2 * side)
    return f"{2 * side**3 / seconds / 1e9:.0f} GFLOP/s, for float32 matrices of {side} x {side}"


def _driver() -> str:
    device = _cl._default_device()
    return (
        f"{device.driver_version}, {device.version}; {device.max_compute_units} compute units, "
        f"work-groups of {device.max_work_group_size}, {device.local_mem_size >> 10} KiB of local "
        "memory"
    )


FIGURES: dict[str, Callable[[], str]] = {
    "driver": _driver,
    "bandwidth": _bandwidth,
    "product speed": _product_speed,
}
NAMES = ["driver", *PROGRAMS, "bandwidth", "product speed"]


def main(names: list[str]) -> None:
    for name in names:
        try:
            verdict, remark = "ok", FIGURES[name]() if name in FIGURES else _compare(name)
        except Exception as error:  # whatever it is, the other checks still tell something
            verdict, remark = "fault", str(error)
        print(name, verdict, " ".join(remark.split())[:300], sep="\t", flush=True)
