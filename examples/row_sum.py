"""A plain NumPy script. Run it as it is, and then through Frit:

python row_sum.py [size]
python -m frit row_sum.py [size]
"""

import sys
import time
from typing import Any

import numpy as np

REPEATS = 3


def row_sum_expression(x: Any) -> float:
    square = x**2
    cube = x * square
    scaled = cube * np.sum(x, axis=1)[:, None] - x**3 + 17.2
    return float(np.sum(x + square + cube + scaled))


size = int(sys.argv[1]) if len(sys.argv) > 1 else 20000
flush = getattr(np, "flush", lambda: None)  # NumPy has no lazy work to finish

x = np.random.rand(size, size)
flush()
row_sum_expression(x)  # the first call builds the kernels

start = time.perf_counter()
for _ in range(REPEATS):
    total = row_sum_expression(x)
flush()
print(f"result: {total:.6e}")
print(f"time: {(time.perf_counter() - start) / REPEATS * 1e3:.2f} ms")
