"""Results lie in memory as NumPy's do, since that decides whether `ravel` is a view."""

import warnings

import numpy
import pytest

import frit.cl.array as cla
import frit.cupy
import frit.numpy
from frit.nn import functional
from support import agree, cases, counting, flatten, uniform

# Each gives an array of that shape, as a view of one that `make` gives in C order.
LAYOUTS = {
    "C": lambda make, shape: make(shape),
    "Fortran": lambda make, shape: make(shape[::-1]).T,
    "rotated": lambda make, shape: make((*shape[1:], shape[0])).transpose(
        -1, *range(len(shape) - 1)
    ),
    "swapped": lambda make, shape: make((shape[1], shape[0], *shape[2:])).swapaxes(0, 1),
    "strided": lambda make, shape: make([2 * n for n in shape])[
        (slice(None, None, 2),) * len(shape)
    ],
    "reversed Fortran": lambda make, shape: make(shape[::-1]).T[::-1],
}
SHAPES = {"a": (3, 4, 5), "b": (3, 4, 5), "m": (4, 5), "s": (4, 4), "t": (4, 4, 4)}


def operands(np, layout):
    def make(shape):
        return np.array(uniform(shape))

    given = {name: LAYOUTS[layout](make, shape) for name, shape in SHAPES.items()}
    given["j"] = LAYOUTS[layout](lambda shape: np.array(numpy.ones(shape, int)), (2, 3))
    given["k"] = LAYOUTS[layout](lambda shape: np.array(numpy.ones(shape, int)), (3, 4, 5))
    return given | {"c": make((3, 4, 5)), "v": make(5), "i": np.array([2, 0])}


def described(np, source, layout):
    given = operands(np, layout)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        results = flatten(eval(source, {"np": np, **given}))
    return [
        {
            "shape": result.shape,
            "strides": [s for s, n in zip(result.strides, result.shape, strict=True) if n > 1],
            "view of": [name for name in given if np.may_share_memory(result, given[name])],
            "writeable": result.flags.writeable,
        }
        for result in results
    ]


@cases("""
    a[i], a[:, i], a[..., i], a[i, i], a[i, :, i], a[:, i, i], a[1, :, i],
        a[None, :, i], m[:, [2, 0]]
    a[j], a[:, j], a[..., j], v[j], m[j, j], a[j, j], a[:, j, j],
        a[j, :, 1], m[j, i[:, None]], m[:1, j]
    a[a > 0], a[a[..., 0] > 0], a[:, m > 0], a[..., v > 0], a[np.array(1)],
        a[:, np.array(1)], a[True]
    a[np.ix_(i, i)], a[np.ix_(i, i, i)], np.broadcast_to(m, (3, 4, 5))[:, i], a[::-1, ::-1, i]
    a.take(i, 0), a.take(i, 1), a.take(j, 2), a.take(j), a.compress([1, 0, 1], 1), a.flat[j]
    np.take_along_axis(a, k, 0), np.take_along_axis(a, k, 1), np.take_along_axis(c, k, 2)
    np.choose(k, [a, b]), np.choose(k, [c, c]), np.choose(k.copy(), [a, b])
    np.select([a > 0], [b]), np.select([a > 0], [c]), np.select([c > 0], [a])
    np.delete(a, 1, 0), np.delete(a, 1, 1), np.delete(a, slice(1, 3), 2), np.delete(m, [1], 1)
    np.delete(a, [0, 2], 0), np.delete(a, [0, 2], 1), np.delete(m, [0, 2], 1), np.delete(a, 1)
    np.insert(a, 1, 0, 0), np.insert(a, 1, 0, 1), np.insert(m, 1, 0, 1), np.insert(m, 1, v, 0)
    np.flatnonzero(a), np.nonzero(v), np.argwhere(a), np.argwhere(m)
    np.ravel_multi_index((j, j), (3, 4))
    np.tril_indices(4), np.triu_indices(4), np.diag_indices(3)
    np.roll(a, 1), np.roll(a, 1, 0), np.roll(a, (1, 2), (1, 2)),
        np.roll(m, 0, 1), np.fft.fftshift(a)
    np.pad(a, 1), np.pad(m, 1), np.pad(a, 1, "edge"), np.pad(m, 1, "wrap"), np.pad(a, 0, "reflect")
    np.tile(a, 2), np.tile(m, (2, 1)), np.tile(m, (2, 1, 1)),
        a.repeat(2, 1), m.repeat([1, 2, 1, 2], 0)
    np.tile(a, 1), np.tile(m, (1, 1, 1)), np.resize(a, (4, 6))
    np.concatenate([a, b]), np.concatenate([a, b], 2), np.concatenate([a, c], 1), np.append(a, b, 1)
    np.concatenate([a, b[:1]]), np.concatenate([a[:, :1], b], 1), np.concatenate([m[:, :1], m], 1)
    np.stack([a, b]), np.stack([a, b], 1), np.stack([m, m], -1), np.stack([a, c], 2)
    np.vstack([m, v]), np.hstack([m, m]), np.dstack([m, m]),
        np.column_stack([m, m[:, 0]]), np.c_[m, m]
    np.block([[m, m], [m, m]]), np.block([a, b]), np.block([[m]])
    np.split(a, 2, 1), np.array_split(a, 2), np.unstack(a), np.flip(a),
        np.rot90(a), np.moveaxis(a, 0, 2)
    a.ravel(), a.ravel("F"), a.ravel("K"), a.ravel("A"), a.flatten(),
        a.flatten("K"), a.reshape(12, 5)
    a.reshape(3, 20), a.reshape(6, 10, order="F"), a.reshape(6, 10, order="A"), a[None].squeeze()
    a.copy(), np.copy(a), a.astype("f"), np.array(a), np.ascontiguousarray(a), np.asfortranarray(a)
    np.zeros_like(a), np.full_like(a, 2),
        np.empty_like(a, shape=(2, 3, 4)), np.ones_like(a, order="A")
    np.broadcast_to(m, (2, 4, 5)), np.atleast_3d(m), np.expand_dims(a, 1), a.diagonal(), np.diag(m)
    np.diag(v), np.diagflat(m), np.tril(a), np.triu(m), np.trace(t), np.linalg.trace(t), np.eye(3)
    np.meshgrid(v, i), np.meshgrid(v, i, v, indexing="ij"), np.indices((2, 3)), np.mgrid[:2, :3]
    np.linspace(m, 2, 3), np.linspace(m, m + 1, 3, axis=1), np.logspace(m, 2, 3)
    a + b, a + c, a + m, a * v, -a, a > 0, np.where(a > 0, b, 0),
        np.where(c > 0, a, b), a.clip(0, 1)
    a.round(), k.round(-1), np.nan_to_num(a), np.isclose(a, b), np.sinc(a), np.modf(a), divmod(a, 2)
    a.round(2)
    k.round(), k.conj(), a.conj(), np.conj(a)
    a.real, a.imag, (a * 1j).real, (a * 1j).imag, np.angle(a), np.isreal(a), np.iscomplex(a * 1j)
    np.iscomplex(a), np.isposinf(a), np.lcm(k, k), np.float_power(a, 2), np.polyval(v, a), a**2
    a.sum(0), a.sum(1), a.max(2), a.mean(1, keepdims=True), a.var(0),
        a.any(1), np.ptp(a, 1), a.prod(1)
    np.nansum(a, 1), np.nanmean(a, 1), np.nanmax(a, 0), np.nanstd(a, 2), np.count_nonzero(a, 1)
    np.average(a, 1), np.average(a, 2, v), np.trapezoid(a),
        np.linalg.norm(a, axis=1), np.hypot.reduce(a)
    a.argmax(0), a.argmin(1), a.argmax(2, keepdims=True), np.nanargmax(a, 1)
    np.median(a, 0), np.median(a, 1), np.median(a, 2, keepdims=True)
    np.quantile(a, 0.5, 1), np.quantile(a, [0.2, 0.5], 0), np.percentile(a, [20, 50], 2)
    a.cumsum(0), a.cumprod(2), a.cumsum(), np.nancumsum(a, 1), np.maximum.accumulate(a, 1)
    np.cumulative_sum(a, axis=1), np.cumulative_sum(a, axis=1, include_initial=True)
    np.diff(a), np.diff(a, 2, 1), np.diff(a, prepend=0), np.gradient(a), np.add.outer(m, s)
    np.sort(a), np.sort(a, 0), np.partition(a, 1, 1), np.sort(a * 1j, 1), np.sort(a, None)
    np.argsort(a), np.argsort(a, 0), np.argpartition(a, 1, 1)
    np.lexsort([a, b]), np.lexsort([a, b], 0)
    np.searchsorted(v, a), np.digitize(a, [0, 1]), np.isin(a, v),
        np.unique(k, return_inverse=True)[1]
    np.interp(a, [0, 1], [1, 2])
    s @ m, m.T @ s, a @ v, np.dot(a, m.T), np.inner(a, m), np.tensordot(a, m.T, 1), np.dot(a, 2)
    a @ m.T, t @ t, s @ a, t[..., None, :] @ t[..., None]
    np.vecdot(a, b), np.matvec(a, v), np.vecmat(s[0], a), np.vecdot(a, b, axis=1)
    np.outer(m, v), np.kron(m, s), np.kron(a, m), np.cov(m), np.corrcoef(m)
    np.cross(a[..., :3], b[..., :3]), np.cross(a, b, axis=0)
    np.linalg.matrix_power(s, 0), np.linalg.matrix_power(s, 2), np.linalg.matrix_power(s, 1)
    np.linalg.multi_dot([s, s, m]), np.linalg.multi_dot([s, m])
    np.einsum("ijk->kji", a), np.einsum("ii->i", s), np.einsum("ijk", a), np.einsum("iij->ji", t)
    np.einsum("ijk->ik", a), np.einsum("ijk->ki", a), np.einsum("ijk,ijk->ijk", a, b)
    np.einsum("ij,jk", s, m), np.einsum("ij,jk->ki", s, m),
        np.einsum("ji,jk", s, m), np.einsum("ij,kj", m, m)
    np.einsum("bij,bkj->bik", a, b), np.einsum("bij,bik->kbj", a, c), np.einsum("...j,j", a, v)
    np.einsum("i,j->ji", v, v), np.einsum("ij,kl->kjil", m, s), np.einsum("ij,jk,kl", s, s, m)
    np.fft.fft(a), np.fft.ifft(a, axis=0), np.fft.rfft(a, axis=1), np.fft.irfft(a), np.fft.fft(a, 8)
    np.fft.fft2(a), np.fft.rfftn(a), np.fft.irfftn(a), np.fft.hfft(a), np.fft.ihfft(a)
""")
def test_results_lie_as_numpys(source):
    for layout in LAYOUTS:
        assert described(frit.numpy, source, layout) == described(numpy, source, layout), layout


def test_a_write_through_ravel_reaches_only_what_numpys_does():
    agree("p = m[:, [2, 0]]; q = m[[2, 0]]; p.ravel()[:] = 0; q.ravel()[:] = 0; p, q")


def test_eager_arrays_and_layers_stay_in_c_order(queue):
    host = uniform((4, 5))
    matrix, places = cla.to_device(queue, host.T.copy().T), cla.arange(queue, 2, dtype=int)
    weight = frit.numpy.array(uniform((6, 5, 4))).T[0]
    rows = frit.numpy.ones((2, 3), int).T
    assert matrix[:, places].flags.c_contiguous
    assert cla.concatenate([matrix[:1], matrix]).flags.c_contiguous
    assert functional.embedding(rows, weight).flags.c_contiguous
    assert functional.linear(frit.numpy.ones((6, 2, 3, 4)).T, weight).flags.c_contiguous


@cases("""
    m[:, [2, 0]]
    np.argwhere(m)
    np.delete(m.T, 1, 0)
    np.einsum("ij,jk->ki", m[:, :4], m)
""")
def test_cupys_results_stay_in_the_c_order_that_raw_kernels_expect(source):
    result = eval(source, {"np": frit.cupy, "m": frit.cupy.array(uniform((4, 5)))})
    assert result.flags.c_contiguous


def test_a_raw_kernel_refuses_an_order_that_cupy_may_not_give():
    kernel = frit.cupy.RawKernel('extern "C" __global__ void k(const void *x) {}', "k")
    with pytest.raises(TypeError, match="ascontiguousarray"):
        kernel((1,), (1,), (frit.cupy.roll(frit.cupy.ones((4, 5)).T, 1, 0),))


@cases("""
    m[:, i] + 1
    m.take(i, 1) + 1
    np.roll(m.T, 1, 0) + 1
    np.einsum("ij,jk->ki", m[:, :64], m[:64]) + 1
""")
def test_the_order_costs_no_launch(kernel_style, source):
    np = frit.numpy
    names = {"np": np, "m": np.array(uniform((128, 128))), "i": np.array(numpy.arange(100))}
    with counting() as used:
        frit.compute(eval(source, names))
    assert used.kernels_launched == 1
