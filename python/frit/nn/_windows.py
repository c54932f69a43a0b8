"""Convolution and pooling, as modules."""

from collections.abc import Sequence
from typing import cast

from frit._core import ndarray
from frit._types import ArrayLike, DeviceLike, DTypeLike, PerAxis
from frit.nn import _spatial, functional, init
from frit.nn._module import Module, new_parameter
from frit.nn._spatial import per_axis


class _Convolution(Module):
    _settings = ("in_channels", "out_channels", "kernel_size", "stride", "padding", "groups")
    _rank: int
    _is_transposed = False

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: PerAxis,
        stride: PerAxis = 1,
        padding: PerAxis | str = 0,
        dilation: PerAxis = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        name = type(self).__name__
        if groups < 1 or in_channels % groups or out_channels % groups:
            raise ValueError(
                f"{name}: {groups} groups do not divide {in_channels} and {out_channels} channels"
            )
        if padding_mode not in (["zeros"] if self._is_transposed else _spatial.PAD_MODES):
            raise ValueError(f"{name} has no padding_mode {padding_mode!r}")
        self.in_channels, self.out_channels, self.groups = in_channels, out_channels, groups
        self.kernel_size = per_axis(kernel_size, self._rank)
        self.stride, self.dilation = per_axis(stride, self._rank), per_axis(dilation, self._rank)
        self.padding = padding if isinstance(padding, str) else per_axis(padding, self._rank)
        self.padding_mode = padding_mode
        first, second = (
            (in_channels, out_channels) if self._is_transposed else (out_channels, in_channels)
        )
        self.weight = new_parameter((first, second // groups, *self.kernel_size), device, dtype)
        self.bias = new_parameter(out_channels, device, dtype) if bias else None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        """Draws new uniform parameters within `1 / sqrt(fan_in)` of zero."""
        init._reset_layer(self.weight, self.bias)

    def forward(self, input: ArrayLike) -> ndarray:
        sliding = (self.stride, self.padding, self.dilation)
        return _spatial.convolve(
            self._rank, input, self.weight, self.bias, sliding, self.groups, self.padding_mode
        )


class Conv1d(_Convolution):
    """As `Conv2d`, for an input of the shape (batch, channels, length)."""

    _rank = 1


class Conv2d(_Convolution):
    """Slides learned filters over images of the shape (batch, channels, height, width).

    `padding_mode` is "zeros", "reflect", "replicate" or "circular". The other settings are those of
    `functional.conv2d`.
    """

    _rank = 2


class ConvTranspose2d(_Convolution):
    """The transpose of `Conv2d`, which enlarges images by the factor `stride`."""

    _rank = 2
    _is_transposed = True

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: PerAxis,
        stride: PerAxis = 1,
        padding: PerAxis = 0,
        output_padding: PerAxis = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: PerAxis = 1,
        padding_mode: str = "zeros",
        device: DeviceLike = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        sliding = (stride, padding, dilation)
        super().__init__(
            in_channels,
            out_channels,
            kernel_size,
            *sliding,
            groups,
            bias,
            padding_mode,
            device,
            dtype,
        )
        self.output_padding = per_axis(output_padding, 2)

    def forward(self, input: ArrayLike) -> ndarray:
        padding = cast(PerAxis, self.padding)
        settings = (self.stride, padding, self.output_padding, self.groups, self.dilation)
        return functional.conv_transpose2d(input, self.weight, self.bias, *settings)


class _MaxPool(Module):
    _settings = ("kernel_size", "stride", "padding", "dilation", "ceil_mode")
    _rank: int

    def __init__(
        self,
        kernel_size: PerAxis,
        stride: PerAxis | None = None,
        padding: PerAxis = 0,
        dilation: PerAxis = 1,
        *,
        ceil_mode: bool = False,
    ) -> None:
        self.kernel_size, self.stride = kernel_size, kernel_size if stride is None else stride
        self.padding, self.dilation, self.ceil_mode = padding, dilation, ceil_mode

    def forward(self, input: ArrayLike) -> ndarray:
        sliding = (self.stride, self.padding, self.dilation)
        return _spatial.pool(
            "max_pool", self._rank, input, self.kernel_size, sliding, self.ceil_mode
        )


class MaxPool1d(_MaxPool):
    """Gives the maximum of each window along the last axis."""

    _rank = 1


class MaxPool2d(_MaxPool):
    """Gives the maximum of each window over the last two axes."""

    _rank = 2


class _AvgPool(Module):
    _settings = ("kernel_size", "stride", "padding", "ceil_mode", "count_include_pad")
    _rank: int

    def __init__(
        self,
        kernel_size: PerAxis,
        stride: PerAxis | None = None,
        padding: PerAxis = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
    ) -> None:
        self.kernel_size, self.stride = kernel_size, kernel_size if stride is None else stride
        self.padding, self.ceil_mode, self.count_include_pad = padding, ceil_mode, count_include_pad

    def forward(self, input: ArrayLike) -> ndarray:
        sliding, flags = (self.stride, self.padding, 1), (self.ceil_mode, self.count_include_pad)
        return _spatial.pool("avg_pool", self._rank, input, self.kernel_size, sliding, *flags)


class AvgPool1d(_AvgPool):
    """Gives the mean of each window along the last axis."""

    _rank = 1


class AvgPool2d(_AvgPool):
    """Gives the mean of each window over the last two axes."""

    _rank = 2


class _AdaptivePool(Module):
    _settings = ("output_size",)
    _form: tuple[str, int]

    def __init__(self, output_size: int | Sequence[int | None]) -> None:
        self.output_size = output_size

    def forward(self, input: ArrayLike) -> ndarray:
        return _spatial.adaptive_pool(*self._form, input, self.output_size)


class AdaptiveAvgPool1d(_AdaptivePool):
    """Divides the last axis into `output_size` windows, and gives the mean of each."""

    _form = ("adaptive_avg_pool", 1)


class AdaptiveAvgPool2d(_AdaptivePool):
    """Divides the last two axes into `output_size` windows, and gives the mean of each."""

    _form = ("adaptive_avg_pool", 2)


class AdaptiveMaxPool1d(_AdaptivePool):
    """Divides the last axis into `output_size` windows, and gives the maximum of each."""

    _form = ("adaptive_max_pool", 1)


class AdaptiveMaxPool2d(_AdaptivePool):
    """Divides the last two axes into `output_size` windows, and gives the maximum of each."""

    _form = ("adaptive_max_pool", 2)
