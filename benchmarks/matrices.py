"""Times `linalg` on stacks of matrices, beside CuPy on a GPU and beside NumPy on a CPU.

A stack has a fixed number of elements, so at an order such as 4096 it is one matrix.
"""

import argparse
from collections.abc import Callable
from typing import Any

import numpy

import frit
from patterns import best_of
from peers import CuPy, Frit, Peer

ELEMENTS_ON_GPU, ELEMENTS_ON_CPU = 9_000_000, 2_000_000

FUNCTIONS: dict[str, Callable[[Any, Any], Any]] = {
    "solve": lambda np, a: np.linalg.solve(a, a[..., :1] + 1),
    "inv": lambda np, a: np.linalg.inv(a),
    "det": lambda np, a: np.linalg.det(a),
    "cholesky": lambda np, a: np.linalg.cholesky(a),
    "qr": lambda np, a: np.matmul(*np.linalg.qr(a)),
    "eigvalsh": lambda np, a: np.linalg.eigvalsh(a),
    "singular values": lambda np, a: np.linalg.svd(a, compute_uv=False),
    "pinv": lambda np, a: np.linalg.pinv(a),
}


def positive_definite(count: int, order: int) -> Any:
    roots = numpy.random.default_rng(0).normal(size=(count, order, order))
    return (roots @ roots.mT + order * numpy.eye(order)) / (2 * order)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--orders", type=int, nargs="+", default=[2, 3, 5, 8])
    orders = parser.parse_args().orders
    on_gpu = frit.default_device().type == "gpu"
    peer = CuPy() if on_gpu else Peer()
    elements = ELEMENTS_ON_GPU if on_gpu else ELEMENTS_ON_CPU
    stacks = [positive_definite(max(elements // order**2, 1), order) for order in orders]
    print(f"device: {frit.default_device().name}; milliseconds, and the lead over {peer.name}")
    print("| Function |", " | ".join(f"Order {order}" for order in orders), "|")
    for name, function in FUNCTIONS.items():
        cells = []
        for host in stacks:
            own, got = best_of(Frit(), function, host)
            theirs, expected = best_of(peer, function, host)
            numpy.testing.assert_allclose(got, expected, rtol=1e-9, atol=1e-9, err_msg=name)
            cells.append(f"{own * 1e3:.3g} ({theirs / own:.1f}\N{MULTIPLICATION SIGN})")
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
