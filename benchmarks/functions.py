"""Each library function on the device, as a multiple of NumPy's speed."""

import argparse
import sys
import time
import timeit

import numpy

import frit
import frit.numpy

# The range of each operand.
WIDE, POSITIVE, UNIT = (-10.0, 10.0), (0.01, 100.0), (-1.0, 1.0)
RANGES = {
    "power": [POSITIVE, (-3.0, 3.0)],
    **{name: [WIDE, (0.1, 2.0)] for name in ("fmod", "remainder", "floor_divide")},
    **{name: [WIDE, WIDE] for name in ("hypot", "arctan2", "logaddexp", "logaddexp2", "nextafter")},
    **{name: [POSITIVE] for name in ("sqrt", "cbrt", "log", "log2", "log10", "log1p")},
    **{name: [WIDE] for name in ("exp", "exp2", "expm1", "sin", "cos", "tan", "arctan")},
    **{name: [WIDE] for name in ("sinh", "cosh", "tanh", "arcsinh")},
    **{name: [UNIT] for name in ("arcsin", "arccos", "arctanh")},
    "arccosh": [(1.0, 100.0)],
}
DTYPES = ("float32", "float64")
ROUNDS = 9


def measure(name: str, dtype: str, size: int) -> str:
    """By the best rounds. Both sides write to memory that they have used before."""
    generator = numpy.random.default_rng(0)
    on_host = [generator.uniform(*ends, size).astype(dtype) for ends in RANGES[name]]
    on_device = [frit.numpy.array(each, device=frit.default_device()) for each in on_host]
    out = numpy.empty(size, dtype)
    frit.compute(*on_device)

    def on_frit() -> None:
        frit.compute(getattr(frit.numpy, name)(*on_device))
        frit.synchronize()

    start = time.perf_counter()
    on_frit()
    first = time.perf_counter() - start
    ufunc = getattr(numpy, name)
    own = min(timeit.repeat(on_frit, number=1, repeat=ROUNDS))
    theirs = min(timeit.repeat(lambda: ufunc(*on_host, out=out), number=1, repeat=ROUNDS))
    return f"{own * 1e3:11.2f} ms {theirs / own:6.2f}x {first:6.2f} s"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--functions", nargs="+", choices=RANGES, default=list(RANGES))
    parser.add_argument("--size", type=int, default=1 << 22)
    options = parser.parse_args()
    print(f"device: {frit.default_device().name}; NumPy {numpy.__version__}")
    print(" " * 12 + "".join(f"{dtype:>14} {'speed':>7} {'first':>8}" for dtype in DTYPES))
    for name in options.functions:
        cells = [measure(name, dtype, options.size) for dtype in DTYPES]
        print(f"{name:12}" + "".join(cells), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
