"""Images from NumPy arrays."""

import numpy as np

from frit._types import ArrayLike, DType
from frit.cl import cltypes
from frit.cl._cl import Context, Image, ImageFormat, channel_order, channel_type, mem_flags

DTYPE_TO_CHANNEL_TYPE: dict[DType, int] = {
    np.dtype(np.float16): channel_type.HALF_FLOAT,
    np.dtype(np.float32): channel_type.FLOAT,
    np.dtype(np.int8): channel_type.SIGNED_INT8,
    np.dtype(np.int16): channel_type.SIGNED_INT16,
    np.dtype(np.int32): channel_type.SIGNED_INT32,
    np.dtype(np.uint8): channel_type.UNSIGNED_INT8,
    np.dtype(np.uint16): channel_type.UNSIGNED_INT16,
    np.dtype(np.uint32): channel_type.UNSIGNED_INT32,
}
DTYPE_TO_CHANNEL_TYPE_NORM: dict[DType, int] = {
    np.dtype(np.int8): channel_type.SNORM_INT8,
    np.dtype(np.int16): channel_type.SNORM_INT16,
    np.dtype(np.uint8): channel_type.UNORM_INT8,
    np.dtype(np.uint16): channel_type.UNORM_INT16,
}


def image_from_array(
    ctx: Context,
    ary: ArrayLike,
    num_channels: int | None = None,
    mode: str = "r",
    norm_int: bool = False,
) -> Image:
    """An image with the array's pixels. Its axes are the array's in reverse.

    The channels are the lanes of a vector dtype, or with `num_channels` above 1 the last axis.
    """
    host = np.asarray(ary, order="C")
    dtype, lanes = cltypes.vec_type_to_scalar_and_count.get(host.dtype, (host.dtype, 1))
    channels = lanes if num_channels is None else num_channels
    shape = host.shape
    if channels != lanes:
        if lanes > 1 or shape[-1:] != (channels,):
            raise ValueError(f"an array of shape {shape} has no last axis of {channels} channels")
        shape = shape[:-1]
    types = DTYPE_TO_CHANNEL_TYPE_NORM if norm_int else DTYPE_TO_CHANNEL_TYPE
    if dtype not in types or not 1 <= channels <= 4:
        kind = "normalised " if norm_int else ""
        raise TypeError(f"no image has {channels} {kind}channels of {dtype}")
    if mode not in ("r", "w"):
        raise ValueError(f"mode must be 'r' or 'w', not {mode!r}")
    access = mem_flags.READ_ONLY if mode == "r" else mem_flags.WRITE_ONLY
    pixel = ImageFormat(getattr(channel_order, "RGBA"[:channels]), types[dtype])
    return Image(ctx, access | mem_flags.COPY_HOST_PTR, pixel, shape[::-1], hostbuf=host)
