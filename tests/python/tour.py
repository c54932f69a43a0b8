"""Runs each kind of kernel once, without float64, and checks it. The sizes end inside a tile.

python tour.py [part ...]
"""

import sys

import numpy
from numpy.testing import assert_allclose, assert_array_equal

import frit
import frit.cl as cl
import frit.cl.array as cla
import frit.cupy as cp
import frit.numpy as np
from frit import _core, nn, optim
from frit.cl import algorithm
from frit.cl.elementwise import ElementwiseKernel
from frit.cl.reduction import ReductionKernel
from frit.cupyx.scipy import linalg, sparse
from frit.nn import functional

RANDOM = numpy.random.default_rng(0)


def floats(*shape):
    return RANDOM.random(shape, numpy.float32)


def digits(*shape, most=10):
    return RANDOM.integers(0, most, shape, numpy.int32)


def check(program, *inputs):
    got = program(np, *map(np.array, inputs))
    frit.compute(*got)
    for one, other in zip(got, program(numpy, *map(numpy.array, inputs)), strict=True):
        assert_allclose(numpy.asarray(one), other, rtol=2e-5, strict=True)


def maps():
    def stencil(np, a):
        a[1:-1, 1:-1] = 0.25 * (a[:-2, 1:-1] + a[2:, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:])
        return a, a.T.copy()

    check(stencil, floats(67, 71))
    check(lambda np, *parts: [sum(parts)], *(floats(4099) for _ in range(40)))
    check(lambda np, a: [np.sqrt(a) + 1], floats(65540))


def reductions():
    def softmax(np, a):
        grown = np.exp(a - a.max(1, keepdims=True))
        return [grown / grown.sum(1, keepdims=True)]

    check(lambda np, a: (a.sum(0), a.max(1), a.argmax()), floats(131, 37))
    check(lambda np, a: [a.sum()], floats(40_001))
    check(softmax, floats(9, 501))
    check(softmax, floats(1, 4099))


def stencils():
    def steps(np, u):
        inner = (slice(1, -1),) * u.ndim
        for _ in range(3):
            u[inner] = 0.5 * (u[(slice(2, None),) * u.ndim] + u[(slice(-2),) * u.ndim])
        return [u]

    _core.configure(fusion="always")
    shapes = (33_001,), (131, 263), (21, 41, 43)
    plans = [frit.explain(*steps(np, np.array(floats(*shape)))) for shape in shapes]
    # A plane of three axes needs larger work-groups than some devices have.
    assert all("stencil_of" in plan for plan in plans[:2])
    for shape in shapes:
        check(steps, floats(*shape))
    _core.configure(fusion="auto")


def scans():
    check(lambda np, a: (a.cumsum(dtype="int32"), a[a > 6]), digits(9001))
    check(lambda np, a: [a.cumsum(0)], floats(9, 33))


def sorts():
    check(lambda np, a: [a.argsort(kind="stable")], digits(5003).astype("int16"))
    check(lambda np, a: (np.sort(a), np.searchsorted(np.sort(a[0]), a[1])), floats(3, 50))


def places():
    def scatter(np, a, i):
        np.add.at(a, i, i)
        a[i[:5]] = 7
        return a, a[i], np.bincount(i)

    def rows(np, table, i, matrix):
        np.add.at(table, i, matrix)
        return [table]

    check(scatter, digits(100), digits(1500, most=100))
    check(rows, floats(900, 3), digits(201, most=900), floats(201, 3))


def bins():
    def add_at(np, totals, i, values):
        np.add.at(totals, i, values)
        return [totals]

    for count in (7, 4001):  # with a slot in local memory for each, and without
        check(add_at, floats(count), digits(2501, most=count), floats(2501))
    check(lambda np, a: np.histogram(a, 9, (0, 0.9)), floats(2501))


def samples():
    random = np.random.default_rng(np.random.Threefry(0))
    assert abs(float(random.standard_normal(5000, "float32").mean())) < 0.1
    assert_array_equal(numpy.sort(random.permutation(50)), numpy.arange(50))


def seeded():
    """The core takes smaller draws than the generators give it."""

    def check_draw(on_device, arguments, expected):
        drawn, _ = on_device(*arguments, expected.shape, numpy.random.PCG64(1).state)
        assert_array_equal(numpy.asarray(drawn), expected, strict=True)

    def numpys():
        return numpy.random.default_rng(1)

    check_draw(_core.pcg_uniform, (0.0, 1.0, "float32"), numpys().random(9001, "float32"))
    check_draw(
        _core.pcg_integers,
        (0, 10**9, "int32"),
        numpys().integers(10**9 + 1, size=9001, dtype="int32"),
    )
    if _core.has_float64(frit.default_device()):
        ziggurat = _core.Ziggurat.measure(numpys())
        check_draw(_core.pcg_normal, (0.0, 1.0, ziggurat), numpys().standard_normal(9001))


def products():
    check(lambda np, a, b: [np.maximum(a @ b, 4)], floats(37, 19), floats(19, 70))
    check(lambda np, a, b: [a.T @ b.T], floats(530, 12), floats(9, 530))


def matrices():
    def factorise(np, a):
        inverses = np.linalg.inv(a) + 1
        return inverses, np.linalg.cholesky(a), np.linalg.eigvalsh(a), np.linalg.qr(a).R

    if _core.has_float64(frit.default_device()):
        check(factorise, floats(601, 3, 3) + numpy.eye(3, dtype="float32") * 4)


def large_matrices():
    """The tall panels have three strips."""

    def factorise(np, a, tall):
        positive = a + a.T
        roots = np.linalg.cholesky(positive), np.linalg.eigvalsh(positive)
        return np.linalg.inv(a) + 1, *roots, abs(np.linalg.qr(tall, "r")) + 1

    if _core.has_float64(frit.default_device()):
        check(factorise, floats(11, 11) + numpy.eye(11, dtype="float32") * 8, floats(4100, 3))
        tall = floats(2100, 6)
        assert_allclose(cp.matmul(*linalg.lu(tall, permute_l=True)).get(), tall, atol=1e-5)


def sparse_rows():
    """One row has several large blocks."""
    starts = numpy.cumsum([0, 5, 0, 70, 8300, 1])
    values, columns, x = floats(starts[-1]), digits(starts[-1], most=30), floats(30)
    product = sparse.csr_matrix((values, columns, starts), (5, 30)) @ x
    totals = numpy.cumsum([0, *(values * x[columns])], dtype=float)
    assert_allclose(product.get(), numpy.diff(totals[starts]), rtol=2e-5)


def training():
    """Its 20 parameters need more than one launch of the optimiser."""
    model = nn.Sequential(
        nn.Conv2d(3, 8, 3, padding=1),
        nn.MaxPool2d(2),
        nn.Flatten(),
        nn.Linear(72, 4),
        *(nn.Linear(4, 4) for _ in range(8)),
    )
    images, labels = np.array(floats(4, 3, 6, 6)), np.array(digits(4, most=4))
    functional.cross_entropy(model(images), labels).backward()
    expected = [numpy.asarray(p.detach()) - 0.5 * numpy.asarray(p.grad) for p in model.parameters()]
    optim.SGD(model.parameters(), 0.5, momentum=0.9).step()
    for parameter, value in zip(model.parameters(), expected, strict=True):
        assert_allclose(numpy.asarray(parameter.detach()), value, atol=1e-7)


def attention():
    """The fused kernels run unless the weights are needed."""
    _core.configure(fusion="always")
    layer, host, results = nn.MultiheadAttention(8, 2), floats(19, 1, 8), []
    for needs_weights in (False, True):
        x = np.array(host).requires_grad_()
        y = layer(x, x, x, need_weights=needs_weights, is_causal=True)[0]
        (y * y).sum().backward()
        results.append(numpy.asarray(np.stack([y.detach(), x.grad])))
    assert_allclose(*results, atol=1e-5)
    _core.configure()


def snippets():
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    host = digits(9001)
    x = cla.to_device(queue, host)
    ElementwiseKernel(queue.context, "int *x", "x[i] += 1")(x)
    assert ReductionKernel(queue.context, numpy.int32, "0", "a + b")(x).get() == (host + 1).sum()
    chosen, count, _ = algorithm.copy_if(x, "ary[i] > 7")
    assert_array_equal(chosen.get()[: count.get()], host[host > 6] + 1)


PARTS = [maps, reductions, stencils, scans, sorts, places, bins]
PARTS += [samples, seeded, products, matrices, large_matrices, sparse_rows, training, attention]
PARTS += [snippets]


def main(names=()):
    for part in PARTS:
        if not names or part.__name__ in names:
            part()
    print(frit.default_device().name, frit.stats()["kernels_launched"])


if __name__ == "__main__":
    main(sys.argv[1:])
