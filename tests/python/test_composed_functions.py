import numpy

import frit.numpy as np
from support import agree, cases


@cases("""
    np.concatenate([m, c[0]]), np.concatenate([v, k], None),
        np.concatenate([c, c[:, :0]], 1, dtype="f4")
    np.stack([i, i], -1), np.hstack([v, 1]), np.vstack([m, m[0]]), np.dstack([m, m]),
        np.column_stack([i, m])
    np.block([[m, m], [v, 1]]), np.append(m, 1), np.resize(k, (3, 7)), np.unstack(c, axis=1)
    np.concatenate([m, v])
    np.concatenate([m, m], 2)
    np.stack([v, k])
    np.split(v, 3), np.array_split(c, 3, -1), np.hsplit(m, [1, 9]), np.vsplit(m, 2)
    np.split(v, 2)
    np.split(v, 3)[1][0] = 0; np.flip(m, 0)[0] = 1; np.atleast_2d(k)[0, 0] = 2;
        np.moveaxis(c, 0, -1)[0] = 3; 0
    np.tile(i, 2), np.tile(m, (2, 1, 2)), np.tile(c, 0), np.tile(v[0], 3), np.tile(z, 2)
    np.repeat(m, 2), c.repeat(3, 1), np.repeat(m, [1, 0, 2, 3], 0), np.repeat(k, k), np.repeat(3, 2)
    np.repeat(i, i)
    np.roll(v, 2), np.roll(m, -7), np.roll(c, (1, 2), (0, 2)), np.roll(c, 1, (1, 1)), np.roll(e, 1)
    np.flip(c), np.fliplr(m), np.rot90(m), np.rot90(c, -1, (2, 0)), np.atleast_3d(v, 1, m), c.mT
    np.pad(m, 1), np.pad(k, (2, 0), constant_values=7),
        np.pad(m, ((1, 2), (0, 1)), constant_values=(1, 2))
    [np.pad(m, ((9, 2), (0, 11)), way) for way in ("edge", "wrap", "reflect", "symmetric")]
    np.meshgrid(i, v), np.meshgrid(i, k, i, indexing="ij", sparse=True), np.indices((2, 3)),
        np.broadcast_arrays(m, i[:, None])
    np.mgrid[:3, 1:2:3j], np.ogrid[:2, 5:1:-2], np.mgrid[0:1:0.25], np.r_[1:4, 0, v], np.c_[i, i],
        np.r_[k, 1]
    np.fromfunction(lambda a, b: a * 10 + b, (2, 3)), np.linspace(v[:2], 5, 3, axis=1),
        np.linspace(0, 1, 5, retstep=True)
    np.diag(v, -1), np.diag(m, 1), c.diagonal(-1, 2, 0), m.diagonal(9), c.trace(1), np.diagflat(i)
    np.tril(c, 1), np.triu(m), np.triu(i), np.tri(3, 4, -1), np.triu_indices(3, 1),
        np.tril_indices(2)
    np.fill_diagonal(m, 0); np.fill_diagonal(f, [1, 2]); c[np.diag_indices(3, 3)] = 9; 0
    m.diagonal()[0] = 1; 0
    s = np.lib.stride_tricks; s.sliding_window_view(m, (2, 3)),
        s.sliding_window_view(k, 3, 0).sum(1), s.as_strided(k[1:], (3, 2), (8, 4))
    np.lib.stride_tricks.as_strided(k, (3,), (8,))[:] = 0; 0
    np.diff(k), np.diff(c, 2, 1), np.diff(k > 3), np.diff(m, prepend=0, append=m), np.diff(k, 20)
    np.convolve(k, i), np.convolve(i, k, "same"), np.convolve(k, i, "valid"),
        np.convolve(c.ravel(), c[0].ravel(), "same")
    np.correlate(k, i), np.correlate(i, k, "full"), np.correlate(i, k, "same"),
        np.convolve([1, 2], [np.inf, 1])
    np.isclose(f * 0 + 1, 1 + 1e-9, 0, 1e-12), np.isclose(n, np.nan, equal_nan=True),
        np.isclose(k, 5)
    np.isclose(v / 0, np.inf), np.isclose(n, np.nan), np.isclose(z, 1, 2), np.isclose(v > 0, True)
    np.isclose(v, v + 1e-7), np.isclose(n, n, equal_nan=True), np.isclose([np.inf], np.inf),
        np.allclose(k, k + 1)
    np.array_equal(n, n), np.array_equal(n, n, equal_nan=True), np.array_equal(v, k),
        np.nan_to_num(n / 0)
    np.round(m, 2), np.round(k * 7, -1), f.round(), np.round(z, 1), np.clip(k, -(2**40), 4),
        np.clip(v, max=1)
    np.divmod(k, 3), np.modf(v), np.lcm(k, 6), np.where(k > 2, 255, k.astype("uint8")),
        np.isposinf(n / 0)
    c.reshape(5, -1, order="F"), m.T.ravel("K"), m.flatten("F"), np.reshape(m.T, -1, order="A"),
        c.astype("i2", order="F").strides
    m.T.reshape(-1, copy=False)
    m.astype(int, casting="safe")
    np.add(m, 1, m, where=m > 0); np.multiply(k, k, dtype="int8"),
        np.divide(k, 2, out=k, casting="unsafe")
    np.add(m, 1, dtype=int)
    np.add(k, 0.5, out=k)
    c @ c.mT, i @ c, k @ k, e.T @ e, (c > 0) @ (c[0].T > 0)
    m @ m
    np.tensordot(c, c, ([0, 2], [0, 2])), np.tensordot(i, k, 0), np.vecdot(c, c[0], axis=-2)
    np.shares_memory(v[::2], v[1::2]), np.may_share_memory(v[::2], v[1::2]),
        np.shares_memory(v, v[3:]), np.shares_memory(v, k)
""")
def test_exactly_numpys(source):
    agree(source)


@cases("""
    np.gradient(m), np.gradient(k, 0.5, edge_order=2),
        np.gradient(v, np.cumsum(k[:9]), edge_order=2), np.gradient(f, axis=1)
    np.interp(v, [0, 1, 4], [5, 7, -1]), np.interp(n, k.cumsum(), k, -1, -2),
        np.interp(2.5, [1], [3]), np.interp(v, [0, 5], [1j, 2])
    np.trapezoid(m), np.trapezoid(m, i, axis=0), np.polyval([1, -2, 3], v), np.sinc(v),
        np.logspace(0, 2, 4), np.angle(z)
    np.float_power(k, 2), np.correlate(z[0], z[1], "full"), z @ z.T
""")
def test_nearly_numpys(source):
    agree(source, rtol=1e-6)


def test_where_treats_an_integer_beyond_the_dtype_as_numpy_does():
    def outcome(np):
        """NumPy 2.4 wraps it round, and 2.5 refuses it."""
        small = np.arange(4, dtype="uint8")
        try:
            return np.where(small > 2, -1, small).tolist()
        except OverflowError as error:
            return str(error)

    assert outcome(np) == outcome(numpy)
