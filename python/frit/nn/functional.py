"""PyTorch's `torch.nn.functional`, on `frit.numpy` arrays."""

from collections.abc import Sequence
from typing import cast

import frit.numpy as np
from frit import _core
from frit._core import ndarray
from frit._core import nn as _nn
from frit._types import ArrayLike, HostArray, PerAxis
from frit.nn import _spatial
from frit.numpy import _global_random

_UNUSED_STREAM = _core.RandomStream(0)


def _stream(is_needed: bool) -> _core.RandomStream:
    return _global_random.key_stream() if is_needed else _UNUSED_STREAM


def _into(input: ArrayLike, result: ndarray, inplace: bool) -> ndarray:
    if not inplace:
        return result
    target = cast(ndarray, input)  # or one of NumPy's, which takes the write too
    target[...] = result
    return target


def relu(input: ArrayLike, inplace: bool = False) -> ndarray:
    """`max(x, 0)` for each element. With `inplace`, the result overwrites `input`."""
    return _into(input, _nn.relu(input), inplace)


def leaky_relu(input: ArrayLike, negative_slope: float = 0.01, inplace: bool = False) -> ndarray:
    """`x` where it is positive, and `negative_slope * x` elsewhere."""
    return _into(input, _nn.leaky_relu(input, negative_slope), inplace)


def hardtanh(
    input: ArrayLike, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False
) -> ndarray:
    """Clips each element to the range from `min_val` to `max_val`."""
    return _into(input, _nn.hardtanh(input, min_val, max_val), inplace)


def relu6(input: ArrayLike, inplace: bool = False) -> ndarray:
    """Clips each element to the range from 0 to 6."""
    return hardtanh(input, 0.0, 6.0, inplace)


def elu(input: ArrayLike, alpha: float = 1.0, inplace: bool = False) -> ndarray:
    """`x` where it is positive, and `alpha * (exp(x) - 1)` elsewhere."""
    return _into(input, _nn.elu(input, alpha), inplace)


def silu(input: ArrayLike, inplace: bool = False) -> ndarray:
    """`x * sigmoid(x)` for each element."""
    return _into(input, _nn.silu(input), inplace)


def gelu(input: ArrayLike, approximate: str = "none") -> ndarray:
    """`x` times the normal distribution function at `x`.

    `approximate` is "none" for the exact function, or "tanh" for its approximation by `tanh`.
    """
    if approximate not in ("none", "tanh"):
        raise ValueError(f"gelu: approximate is 'none' or 'tanh', not {approximate!r}")
    return _nn.gelu(input, approximate == "tanh")


def sigmoid(input: ArrayLike) -> ndarray:
    """`1 / (1 + exp(-x))` for each element."""
    return _nn.sigmoid(input)


def logsigmoid(input: ArrayLike) -> ndarray:
    """`log(sigmoid(x))` for each element, without overflow."""
    return _nn.log_sigmoid(input)


def tanh(input: ArrayLike) -> ndarray:
    """The hyperbolic tangent of each element."""
    result: ndarray = np.tanh(input)
    return result


def softplus(input: ArrayLike, beta: float = 1.0, threshold: float = 20.0) -> ndarray:
    """`log(1 + exp(beta * x)) / beta`, or `x` itself where `beta * x` exceeds `threshold`."""
    return _nn.softplus(input, beta, threshold)


def _axis(input: ArrayLike, dim: int | None) -> int:
    return (0 if np.ndim(input) in (0, 1, 3) else 1) if dim is None else dim


def softmax(input: ArrayLike, dim: int | None = None) -> ndarray:
    """`exp(x)`, scaled so that it sums to 1 along the axis `dim`.

    Without `dim`, the axis is 0 for an input of 0, 1 or 3 axes and otherwise 1, as in PyTorch.

        probabilities = softmax(logits, dim=-1)
    """
    return _nn.softmax(input, _axis(input, dim))


def log_softmax(input: ArrayLike, dim: int | None = None) -> ndarray:
    """The logarithm of `softmax`, which stays finite where `softmax` rounds to zero."""
    return _nn.log_softmax(input, _axis(input, dim))


def linear(input: ArrayLike, weight: ArrayLike, bias: ArrayLike | None = None) -> ndarray:
    """`input @ weight.T + bias`, for a weight of the shape (outputs, inputs)."""
    return _nn.linear(input, weight, bias)


def embedding(input: ArrayLike, weight: ArrayLike, padding_idx: int | None = None) -> ndarray:
    """The rows of `weight` that the integers in `input` name.

    The row `padding_idx` gets no gradient.
    """
    return _nn.embedding(input, weight, padding_idx)


def dropout(
    input: ArrayLike, p: float = 0.5, training: bool = True, inplace: bool = False
) -> ndarray:
    """Sets each element to zero with the probability `p`, and divides the others by `1 - p`.

    Unless `training` is true, the input is returned as it is. `np.random.seed` seeds the choice.
    """
    if p == 0 or (not training and 0 <= p <= 1):
        return cast(ndarray, input)
    return _into(input, _nn.dropout(input, p, _stream(True)), inplace)


def layer_norm(
    input: ArrayLike,
    normalized_shape: PerAxis,
    weight: ArrayLike | None = None,
    bias: ArrayLike | None = None,
    eps: float = 1e-5,
) -> ndarray:
    """Normalises over the last axes, then multiplies by `weight` and adds `bias`.

    Those axes must have the extents `normalized_shape`. `eps` is added to the variance.
    """
    return _nn.layer_norm(input, normalized_shape, weight, bias, eps)


def batch_norm(
    input: ArrayLike,
    running_mean: ArrayLike | None,
    running_var: ArrayLike | None,
    weight: ArrayLike | None = None,
    bias: ArrayLike | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> ndarray:
    """Normalises each channel (axis 1), then multiplies by `weight` and adds `bias`.

    With `training` it uses the statistics of the batch, and moves the running statistics towards
    them by the share `momentum`. Otherwise it uses the running statistics.
    """
    running = (running_mean, running_var)
    if training and not all(each is None or isinstance(each, _core.Array) for each in running):
        raise TypeError("batch_norm: the running statistics change, so they must be Frit's arrays")
    return _nn.batch_norm(input, *running, momentum, weight, bias, training, eps)


def conv1d(
    input: ArrayLike,
    weight: ndarray | HostArray,
    bias: ArrayLike | None = None,
    stride: PerAxis = 1,
    padding: PerAxis | str = 0,
    dilation: PerAxis = 1,
    groups: int = 1,
) -> ndarray:
    """As `conv2d`, for an input of the shape (batch, channels, length)."""
    return _spatial.convolve(1, input, weight, bias, (stride, padding, dilation), groups)


def conv2d(
    input: ArrayLike,
    weight: ndarray | HostArray,
    bias: ArrayLike | None = None,
    stride: PerAxis = 1,
    padding: PerAxis | str = 0,
    dilation: PerAxis = 1,
    groups: int = 1,
) -> ndarray:
    """Slides filters over images of the shape (batch, channels, height, width).

    The batch axis may be missing. `weight` has the shape (outputs, channels / groups, height,
    width). `padding` is a number of zeros for each side, "valid" for none, or "same" to keep the
    size.

        features = conv2d(images, weight, bias, stride=2, padding=1)
    """
    return _spatial.convolve(2, input, weight, bias, (stride, padding, dilation), groups)


def conv_transpose2d(
    input: ArrayLike,
    weight: ArrayLike,
    bias: ArrayLike | None = None,
    stride: PerAxis = 1,
    padding: PerAxis = 0,
    output_padding: PerAxis = 0,
    groups: int = 1,
    dilation: PerAxis = 1,
) -> ndarray:
    """The transpose of `conv2d`, which enlarges images by the factor `stride`.

    `weight` has the shape (channels, outputs / groups, height, width). `output_padding` lengthens
    the end of each spatial axis.
    """
    numbers = [_spatial.per_axis(each, 2) for each in (stride, padding, dilation, output_padding)]

    def convolved(images: ArrayLike) -> ndarray:
        return _nn.with_bias(_nn.convolve_transposed(images, weight, *numbers, groups), bias)

    return _spatial.batched("conv_transpose", 2, input, convolved)


def max_pool1d(
    input: ArrayLike,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    dilation: PerAxis = 1,
    ceil_mode: bool = False,
) -> ndarray:
    """As `max_pool2d`, for an input of the shape (batch, channels, length)."""
    return _spatial.pool("max_pool", 1, input, kernel_size, (stride, padding, dilation), ceil_mode)


def max_pool2d(
    input: ArrayLike,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    dilation: PerAxis = 1,
    ceil_mode: bool = False,
) -> ndarray:
    """The largest element of each window, for an input of the shape (batch, channels, height,
    width).

    The default `stride` is `kernel_size`. With `ceil_mode`, a last window that is incomplete counts
    too.
    """
    return _spatial.pool("max_pool", 2, input, kernel_size, (stride, padding, dilation), ceil_mode)


def avg_pool1d(
    input: ArrayLike,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> ndarray:
    """As `avg_pool2d`, for an input of the shape (batch, channels, length)."""
    sliding = (stride, padding, 1)
    return _spatial.pool("avg_pool", 1, input, kernel_size, sliding, ceil_mode, count_include_pad)


def avg_pool2d(
    input: ArrayLike,
    kernel_size: PerAxis,
    stride: PerAxis | None = None,
    padding: PerAxis = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> ndarray:
    """The mean of each window, with the windows of `max_pool2d`.

    `count_include_pad` tells whether the zeros of the padding count towards the divisor.
    """
    sliding = (stride, padding, 1)
    return _spatial.pool("avg_pool", 2, input, kernel_size, sliding, ceil_mode, count_include_pad)


def adaptive_avg_pool1d(input: ArrayLike, output_size: int | Sequence[int | None]) -> ndarray:
    """Divides the last axis into `output_size` windows, and gives the mean of each."""
    return _spatial.adaptive_pool("adaptive_avg_pool", 1, input, output_size)


def adaptive_avg_pool2d(input: ArrayLike, output_size: int | Sequence[int | None]) -> ndarray:
    """Divides the last two axes into `output_size` windows, and gives the mean of each."""
    return _spatial.adaptive_pool("adaptive_avg_pool", 2, input, output_size)


def adaptive_max_pool1d(input: ArrayLike, output_size: int | Sequence[int | None]) -> ndarray:
    """Divides the last axis into `output_size` windows, and gives the maximum of each."""
    return _spatial.adaptive_pool("adaptive_max_pool", 1, input, output_size)


def adaptive_max_pool2d(input: ArrayLike, output_size: int | Sequence[int | None]) -> ndarray:
    """Divides the last two axes into `output_size` windows, and gives the maximum of each."""
    return _spatial.adaptive_pool("adaptive_max_pool", 2, input, output_size)


def scaled_dot_product_attention(
    query: ArrayLike,
    key: ArrayLike,
    value: ArrayLike,
    attn_mask: ArrayLike | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
) -> ndarray:
    """`softmax(scale * query @ key.mT) @ value`, over any leading axes.

    The default `scale` is one over the root of the last extent of `query`. A boolean `attn_mask` is
    true where a query may attend to a key, and a mask of floats is added to the scores. With
    `is_causal`, a query attends only to the keys up to its own position.
    """
    masks = [] if attn_mask is None else [attn_mask]
    stream = _stream(dropout_p != 0)
    return _nn.attend(query, key, value, None, masks, is_causal, scale, dropout_p, stream, False)[0]


def one_hot(tensor: ArrayLike, num_classes: int = -1) -> ndarray:
    """Adds an axis of `num_classes` integers, which is 1 at each class in `tensor` and otherwise 0.

    The default is one more than the largest class, which takes a wait for the device.
    """
    classes = np.asarray(tensor)
    if classes.dtype.kind not in "iu":
        raise TypeError(f"one_hot: classes are integers, not {classes.dtype}")
    count = int(classes.max()) + 1 if num_classes == -1 else num_classes
    numbers: ndarray = np.arange(count, device=classes.device)
    # Looking the classes up checks their range.
    return (embedding(classes, numbers[:, None]) == numbers).astype(np.int64)


def mse_loss(input: ArrayLike, target: ArrayLike, *, reduction: str = "mean") -> ndarray:
    """The squared differences. In all losses `reduction` is "mean", "sum" or "none"."""
    return _nn.mse_loss(input, target, reduction)


def l1_loss(input: ArrayLike, target: ArrayLike, *, reduction: str = "mean") -> ndarray:
    """The absolute differences, reduced as `reduction` says."""
    return _nn.smooth_l1_loss(input, target, 0.0, reduction)


def smooth_l1_loss(
    input: ArrayLike, target: ArrayLike, *, reduction: str = "mean", beta: float = 1.0
) -> ndarray:
    """`d**2 / (2 * beta)` for differences `d` below `beta`, else `abs(d) - beta / 2`."""
    return _nn.smooth_l1_loss(input, target, beta, reduction)


def huber_loss(
    input: ArrayLike, target: ArrayLike, reduction: str = "mean", delta: float = 1.0
) -> ndarray:
    """`d**2 / 2` for differences `d` below `delta`, else `delta * (abs(d) - delta / 2)`."""
    if not delta > 0:
        raise ValueError(f"huber_loss: delta is {delta}, not above 0")
    return _nn.smooth_l1_loss(input, target, delta, reduction) * float(delta)


def kl_div(
    input: ArrayLike, target: ArrayLike, *, reduction: str = "mean", log_target: bool = False
) -> ndarray:
    """The Kullback-Leibler divergence `target * (log(target) - input)`.

    `input` holds logarithms of probabilities, and with `log_target` so does `target`. The reduction
    "batchmean" divides the sum by the extent of the first axis.
    """
    if reduction != "batchmean":
        return _nn.kl_div(input, target, log_target, reduction)
    return _nn.kl_div(input, target, log_target, "sum") / (*np.shape(input), 1)[0]


def binary_cross_entropy(
    input: ArrayLike, target: ArrayLike, weight: ArrayLike | None = None, *, reduction: str = "mean"
) -> ndarray:
    """The cross entropy of the probabilities `input` and `target`, times `weight`."""
    return _nn.binary_cross_entropy(input, target, weight, reduction)


def binary_cross_entropy_with_logits(
    input: ArrayLike,
    target: ArrayLike,
    weight: ArrayLike | None = None,
    *,
    reduction: str = "mean",
    pos_weight: ArrayLike | None = None,
) -> ndarray:
    """`binary_cross_entropy` of `sigmoid(input)`, computed without overflow.

    `pos_weight` multiplies the term of the positive class.
    """
    return _nn.binary_cross_entropy_with_logits(input, target, weight, pos_weight, reduction)


def nll_loss(
    input: ArrayLike,
    target: ArrayLike,
    weight: ArrayLike | None = None,
    *,
    ignore_index: int = -100,
    reduction: str = "mean",
) -> ndarray:
    """Minus the log-probability that `input` gives each class in `target`.

    The classes lie along axis 1. `weight` has a factor for each class, and targets that equal
    `ignore_index` do not count.
    """
    return _nn.nll_loss(input, target, weight, ignore_index, reduction)


def cross_entropy(
    input: ArrayLike,
    target: ArrayLike,
    weight: ArrayLike | None = None,
    *,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> ndarray:
    """`nll_loss` of the `log_softmax` of the logits `input`.

    `label_smoothing` is the share of each target that is spread evenly over all classes.

        loss = cross_entropy(model(images), labels)
    """
    return _nn.cross_entropy(input, target, weight, ignore_index, label_smoothing, reduction)
