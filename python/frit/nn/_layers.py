"""Linear layers, embeddings, normalisation, and layers without parameters."""

import math
from typing import Any, TypeVar

import numpy
from numpy.lib.array_utils import normalize_axis_index

import frit.numpy as np
from frit._core import ndarray
from frit._types import ArrayLike, DeviceLike, DTypeLike, PerAxis, Shape
from frit.nn import functional, init
from frit.nn._module import Module, new_parameter
from frit.nn._spatial import per_axis

_Value = TypeVar("_Value")


class Identity(Module):
    """Returns its input."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        """It takes any arguments, so that it can stand in for another layer."""

    def forward(self, input: _Value) -> _Value:
        return input


class Flatten(Module):
    """Joins the axes from `start_dim` to `end_dim` into one."""

    _settings = ("start_dim", "end_dim")

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        self.start_dim, self.end_dim = start_dim, end_dim

    def forward(self, input: ndarray) -> ndarray:
        shape = input.shape
        start = normalize_axis_index(self.start_dim, len(shape))
        end = normalize_axis_index(self.end_dim, len(shape)) + 1
        if start >= end:
            raise ValueError(f"Flatten: start_dim comes after end_dim, for the shape {shape}")
        return input.reshape((*shape[:start], math.prod(shape[start:end]), *shape[end:]))


class Dropout(Module):
    """In training, zeroes each element with probability `p` and divides the others by `1 - p`."""

    _settings = ("p",)

    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        if not 0 <= p <= 1:
            raise ValueError(f"Dropout: p is {p}, not in [0, 1]")
        self.p, self.inplace = p, inplace

    def forward(self, input: ArrayLike) -> ndarray:
        return functional.dropout(input, self.p, self.training, self.inplace)


class Linear(Module):
    """Gives `input @ weight.T + bias`, which maps the last axis to `out_features` elements."""

    _settings = ("in_features", "out_features")

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        self.in_features, self.out_features = in_features, out_features
        self.weight = new_parameter((out_features, in_features), device, dtype)
        self.bias = new_parameter(out_features, device, dtype) if bias else None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draws new uniform parameters within `1 / sqrt(in_features)` of zero."""
        init._reset_layer(self.weight, self.bias)

    def forward(self, input: ArrayLike) -> ndarray:
        return functional.linear(input, self.weight, self.bias)


class Embedding(Module):
    """A table of vectors, in which it looks up integers. The row `padding_idx` is not trained."""

    _settings = ("num_embeddings", "embedding_dim", "padding_idx")

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        *,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        self.num_embeddings, self.embedding_dim = num_embeddings, embedding_dim
        self.padding_idx = None if padding_idx is None else range(num_embeddings)[padding_idx]
        self.weight = new_parameter((num_embeddings, embedding_dim), device, dtype)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draws new normal vectors, and sets the row `padding_idx` to zero."""
        init.normal_(self.weight)
        if self.padding_idx is not None:
            init.zeros_(self.weight[self.padding_idx])

    def forward(self, input: ArrayLike) -> ndarray:
        return functional.embedding(input, self.weight, self.padding_idx)


class _Normalisation(Module):
    def _add_affine(
        self, shape: Shape, weight: bool, bias: bool, device: DeviceLike, dtype: DTypeLike | None
    ) -> None:
        self.weight = new_parameter(shape, device, dtype) if weight else None
        self.bias = new_parameter(shape, device, dtype) if weight and bias else None

    def reset_parameters(self) -> None:
        """Sets the weight to one and the bias to zero."""
        for array, value in ((self.weight, 1), (self.bias, 0)):
            if array is not None:
                init.constant_(array, value)


class LayerNorm(_Normalisation):
    """Normalises each sample over its last axes, then applies a learned scale and shift."""

    _settings = ("normalized_shape", "eps", "elementwise_affine")

    def __init__(
        self,
        normalized_shape: PerAxis,
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        self.normalized_shape = per_axis(normalized_shape, 1)
        self.eps, self.elementwise_affine = eps, elementwise_affine
        self._add_affine(self.normalized_shape, elementwise_affine, bias, device, dtype)
        self.reset_parameters()

    def forward(self, input: ArrayLike) -> ndarray:
        return functional.layer_norm(input, self.normalized_shape, self.weight, self.bias, self.eps)


class _BatchNorm(_Normalisation):
    _settings = ("num_features", "eps", "momentum", "affine", "track_running_stats")
    _ranks: tuple[int, ...]
    running_mean: Any
    running_var: Any
    num_batches_tracked: Any

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        self.num_features, self.eps, self.momentum = num_features, eps, momentum
        self.affine, self.track_running_stats = affine, track_running_stats
        self._add_affine(num_features, affine, True, device, dtype)
        statistic = (num_features, dtype or numpy.float32)
        forms = {"running_mean": statistic, "running_var": statistic}
        for name, form in {**forms, "num_batches_tracked": ((), numpy.int64)}.items():
            self.register_buffer(
                name, np.zeros(*form, device=device) if track_running_stats else None
            )
        self.reset_parameters()

    def reset_running_stats(self) -> None:
        """Sets the running mean to zero and the running variance to one."""
        if self.running_mean is not None:
            self.running_mean[...], self.running_var[...], self.num_batches_tracked[...] = 0, 1, 0

    def reset_parameters(self) -> None:
        """Resets the running statistics, the weight and the bias."""
        self.reset_running_stats()
        super().reset_parameters()

    def forward(self, input: ndarray) -> ndarray:
        if input.ndim not in self._ranks:
            raise ValueError(f"{type(self).__name__}: cannot take an input of shape {input.shape}")
        tracks = self.training and self.track_running_stats
        running: tuple[Any, Any] = (
            (self.running_mean, self.running_var) if tracks or not self.training else (None, None)
        )
        momentum = self.momentum
        if momentum is None:
            momentum = 1 / (int(self.num_batches_tracked) + 1) if tracks else 0.0
        by_batch = self.training or self.running_mean is None
        result = functional.batch_norm(
            input, *running, self.weight, self.bias, by_batch, momentum, self.eps
        )
        if tracks:
            np.add(self.num_batches_tracked, 1, out=self.num_batches_tracked)
        return result


class BatchNorm1d(_BatchNorm):
    """As `BatchNorm2d`, for the shapes (batch, channels) and (batch, channels, length)."""

    _ranks = (2, 3)


class BatchNorm2d(_BatchNorm):
    """Normalises each channel of (batch, channels, height, width), then scales and shifts it.

    In training it uses the statistics of the batch, and after `eval()` their running averages. With
    `momentum=None` those are plain means over all batches.
    """

    _ranks = (4,)
