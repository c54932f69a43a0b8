"""Every gradient rule, against finite differences."""

import numpy
import pytest

import frit.numpy as np
from frit import _core
from gradients import check_gradients, check_source, normal
from support import cases


def takes_floats(function):
    try:
        return function(*[np.ones(1)] * function.nin).dtype == "float64"
    except TypeError:
        return False


UFUNCS = sorted(
    name
    for name in vars(_core.numpy)
    if isinstance(real := getattr(numpy, name, None), numpy.ufunc)
    and real.nout == 1
    and real.signature is None
    and takes_floats(getattr(np, name))
)


@pytest.fixture(autouse=True)
def general_kernels():
    _core.configure(fusion="never")


@pytest.mark.parametrize("name", UFUNCS)
def test_elementwise(name):
    function = getattr(np, name)
    first = numpy.tanh(normal(3, 4))
    if name in ("arccosh", "log", "log2", "log10", "power", "sqrt"):
        first = abs(first) + 1
    check_gradients(function, [first, normal(4)][: function.nin])


@cases("""
    2 * m + 1, 1 - m, 3 / m, m / 3, m**2, m**3, m**-1, abs(m) ** 0.5, abs(m) ** 1.7, 2**m, m**0
    np.where(m > 0, m, v), np.where(m > 0, 1, m), np.clip(m, -0.5, 0.5), np.clip(m, v - 1, v + 1)
    m * s + v, m[:, None] * c[0], np.broadcast_to(v, (2, 3, 4)), m * m
    m.T, m[::-1, ::-2], m[1], m[1, 2], m[None, :, 1:3], c.transpose(2, 0, 1).reshape(4, 6), s[None]
    m.ravel("F"), m.T.flatten(), m.diagonal(), np.flip(c), np.rot90(m), m.copy("F"), m[:0]
    m[0] + m[1] + m[0], m[:, 1:] * m[:, :-1], m
    [*m.flat, *m.flat], m[0]
    np.lib.stride_tricks.sliding_window_view(m, (2, 3)), np.tile(m, (2, 1, 2)), np.repeat(m, 2, 1)
    m[[0, 2, 0]], m[np.array([1, 1]), [3, 3]], c[:, [2, 0], ::-1], m[m > 0], m.T[np.array([-1, 0])]
    np.take_along_axis(m, np.argsort(m, 1), 1), np.roll(m, 1, 0), np.repeat(v, [2, 0, 1, 3])
    np.sort(m, 0), np.sort(c.T), np.median(m, 1), np.quantile(m, 0.3), np.unique(v)
    m.sum(), c.sum((0, 2)), m.T.mean(0, keepdims=True), c.var(1), m.std(), m[:0].sum(0)
    m.max(), c.min(1), m.prod(0), m.sum(where=m > 0), np.ptp(m, 0), np.logaddexp.reduce(m, 1)
    (m * [1, 0, 1, 1]).prod(1), (m - m.round(1) * [0, 0, 1, 0]).prod(), np.average(m, 1, v * v)
    m.cumsum(1), c.T.cumsum(), m.cumprod(1), np.maximum.accumulate(v), np.subtract.accumulate(v)
    m @ n, m @ v, v @ n, v @ w, c @ n, m.T @ c, n.T @ m.T, np.dot(s, m)
    np.einsum("ijk,kl,jk->li", c, n, m), np.einsum("ii", m[:, :3]), np.kron(m, v), np.outer(v, w)
    np.broadcast_to(v, (3, 4)) @ n, np.einsum("ij,k->k", m, v), np.tensordot(c, m), m[:, :0] @ n[:0]
    np.linalg.norm(m), np.linalg.matrix_power(m[:, :3], 3), np.cov(m), np.cross(m[0, :3], m[:, 0])
    np.concatenate([m, v[None], np.ones((1, 4)), m]), np.stack([v, w], 1), np.hstack([m, m[:, :1]])
    np.array([v, w]), np.array([s, m.sum(), 1.0]), np.array([[s, 2], [v[0], s]]), np.full(3, s)
    np.pad(m, 2), np.pad(m, 1, "reflect"), np.tril(m), np.diag(v), np.diff(m), np.convolve(v, w)
    m[1] = v; m
    m[:, ::-2] = v[:2] * s; m[0, 0] = 5; m * m
    y = m * m; m[1:] += m[:-1]; m *= v; y, m
    y = np.zeros((4, 4)); row = y[2]; y[1:] = m; y.T[0] = v; row, y
    y = m * 2; y[...] = v; y[0] = y[1] * w; y, m
    m[m > 0] = s; m[m < -0.5] *= 2; m
    m[[0, 2, 0]] = c[0]; m
    m[np.array([1, 1]), np.array([0, 3])] = s; m
    np.add.at(m, [0, 2, 0], c[0]); np.subtract.at(m, ([1, 1], [2, 2]), v[:2]); m
    np.multiply(m, v, out=c[1]); np.sum(c, 0, out=m); m.sort(1); np.fill_diagonal(m, s); m, c
    np.bincount([0, 2, 2, 1], v), np.interp(m, [-1, 0, 1, 2], v), np.polyval(v, m), np.trace(m)
    np.random.normal(v, w * w), np.random.normal(s, 1, ()), np.random.uniform(s, s + 2, 3)
""")
def test_array_functions(source):
    check_source(source)


@cases("""
    F.relu(m), F.leaky_relu(m, 0.2), F.relu6(m * 5), F.hardtanh(m), F.elu(m, 0.7), F.relu(s)
    F.sigmoid(m), F.logsigmoid(m), F.silu(m), F.gelu(m), F.gelu(m, "tanh"), F.softplus(m, 2, 1)
    F.softmax(c, 1), F.log_softmax(c, -1), F.softmax(m.T, 0), F.softmax(s, 0)
    F.relu(m, inplace=True); F.dropout(m, 0.5), F.dropout(c, 1)
    F.linear(c, n.T), F.linear(c, m, v[:3]), F.linear(v, m), F.embedding([[0, 2], [2, 2]], m)
    F.layer_norm(c, 4, v, w), F.layer_norm(c, (3, 4), m)
    F.batch_norm(x, None, None, v, w, True), F.batch_norm(m, None, None, training=True)
    F.batch_norm(x, np.ones(4), np.full(4, 2.0), v, w)
    F.conv2d(x, k, v, (2, 1), 1, groups=2), F.conv2d(x[0], k, None, 1, "same", (1, 2), 2)
    F.conv1d(c, k[:, 0], v, 2, 1)
    F.conv_transpose2d(x, k, v[:2], 2, 1, 1), F.conv_transpose2d(x, k, v, 1, 0, (1, 0), 2, 2)
    F.max_pool2d(x, 2), F.max_pool2d(x, (1, 3)), F.max_pool2d(x, 3, 2, 1), F.max_pool1d(c, 2)
    F.avg_pool2d(x, (5, 2)), F.avg_pool2d(x, 3, 2, 1, True, False), F.avg_pool1d(c, 3, 1, 1)
    F.adaptive_avg_pool2d(x, (3, 4)), F.adaptive_max_pool2d(x, (2, None)),
        F.adaptive_avg_pool1d(c, 1), F.adaptive_max_pool1d(c, 3)
    F.scaled_dot_product_attention(c, c[::-1], c[..., :2], m[:, :3], 0.3),
        F.scaled_dot_product_attention(c, m, m, is_causal=True, scale=2)
    F.mse_loss(v, w), F.l1_loss(v, w, reduction="sum"), F.huber_loss(v, w, "none", 0.8),
        F.smooth_l1_loss(v, w), F.kl_div(v, w * w), F.kl_div(v, w, log_target=True)
    F.binary_cross_entropy(F.sigmoid(v), F.sigmoid(w), m[0]),
        F.binary_cross_entropy_with_logits(m, c[0], v, pos_weight=w)
    F.cross_entropy(m, [0, 3, -100]), F.cross_entropy(m, [1, 1, 2], v * v, label_smoothing=0.2),
        F.cross_entropy(m, F.softmax(c[0], 1)), F.nll_loss(c, [[0, 1, 2, 0]] * 2, reduction="none")
""")
def test_layer_functions(source):
    check_source(source, k=(4, 2, 3, 2))


@cases("""
    np.tanh(a @ b.T + a[:, 0]) @ b[:, ::-1]
    np.einsum("bik,bkj->bji", a.reshape(4, 9, 40), b.reshape(4, 40, 9))
    F.cross_entropy(F.layer_norm(F.relu(F.linear(a, b, b[:, 0])), 36), np.arange(36))
    F.embedding(np.arange(300) % 7, a)
""")
def test_fused_and_tiled(kernel_style, source):
    check_source(source, a=(36, 40), b=(36, 40))


def test_clip_has_the_gradients_of_torch_clamp():
    values = [-1, 0, 0.5, 1, 2, 0.5, np.nan], [0, 0, 0, 0, 0, 3, 0], [1] * 7
    for clip, expected in [
        (lambda x, low, high: np.clip(x, 0, 1), ["0111010", None, None]),
        (lambda x, low, high: x.clip(low, high), ["0111000", "1000000", "0000110"]),
        (lambda x, low, high: x.clip(low), ["0111100", "1000010", None]),
        (lambda x, low, high: x.clip(max=high), ["1111010", None, "0000100"]),
    ]:
        leaves = [np.array(each, "float32").requires_grad_() for each in values]
        clipped = clip(*leaves)
        clipped.sum().backward()
        numpy.testing.assert_array_equal(clipped.detach(), clip(*map(numpy.float32, values)))
        for leaf, digits in zip(leaves, expected, strict=True):
            assert leaf.grad.tolist() == list(map(int, digits)) if digits else leaf.grad is None
