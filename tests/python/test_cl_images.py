import numpy as np
import pytest

import frit.cl as cl
from cl_support import buffer_of, read

PIXEL = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
SOURCE = """
kernel void sample(read_only image2d_t image, sampler_t sampler, global float4 *out) {
    *out = read_imagef(image, sampler, (float2)(2.0f, 0.5f));
}
"""


def pixels(*shape):
    return np.arange(np.prod(shape) * 4, dtype=np.float32).reshape(*shape, 4)


def download(queue, image):
    host = np.empty((*image.shape[::-1], 4), np.float32)
    cl.enqueue_copy(queue, host, image, origin=(0,) * len(image.shape), region=image.shape)
    return host


def test_a_kernel_samples_an_image(build, queue):
    host, out = pixels(2, 3), buffer_of(queue.context, [0] * 4)
    image = cl.image_from_array(queue.context, host, 4)
    assert (image.shape, image.width, image.format, image.element_size) == ((3, 2), 3, PIXEL, 16)
    edge = cl.addressing_mode.CLAMP_TO_EDGE
    sampler = cl.Sampler(queue.context, False, edge, cl.filter_mode.LINEAR)
    kernel = build(SOURCE).sample
    kernel(queue, (1,), None, image, sampler, out)
    assert read(queue, out) == pytest.approx((host[0, 1] + host[0, 2]) / 2)
    for arguments, words in [
        ((out, sampler, out), "got a Buffer; pass an Image"),
        ((image, 0, out), "pass a Sampler"),
        ((image, sampler, image), "got an Image; pass a Buffer"),
    ]:
        with pytest.raises(TypeError, match=words):
            kernel(queue, (1,), None, *arguments)


@pytest.mark.parametrize(
    ("shape", "is_array", "kind"),
    [
        ((5,), False, "IMAGE1D"),
        ((5, 3), True, "IMAGE1D_ARRAY"),
        ((5, 3), False, "IMAGE2D"),
        ((5, 3, 2), True, "IMAGE2D_ARRAY"),
        ((5, 3, 2), False, "IMAGE3D"),
    ],
)
def test_every_kind_of_image_holds_its_pixels(queue, shape, is_array, kind):
    image = cl.create_image(queue.context, 0, PIXEL, shape=shape, is_array=is_array)
    assert (image.type, image.shape) == (getattr(cl.mem_object_type, kind), shape)
    cl.enqueue_copy(queue, image, pixels(*shape[::-1]))
    np.testing.assert_array_equal(download(queue, image), pixels(*shape[::-1]))


def test_regions_go_between_images_buffers_and_the_host(queue):
    host = pixels(3, 4)
    first = cl.Image(queue.context, cl.mem_flags.COPY_HOST_PTR, PIXEL, shape=(4, 3), hostbuf=host)
    second, staging = cl.Image(queue.context, 0, PIXEL, (4, 3)), cl.Buffer(queue.context, 0, 48)
    cl.enqueue_fill_image(queue, second, np.full(4, -1, np.float32), (0, 0), (4, 3))
    cl.enqueue_copy(queue, second, first, src_origin=(1, 1), dest_origin=(0, 0), region=(2, 2))
    cl.enqueue_copy(queue, staging, first, offset=16, origin=(2, 0), region=(2, 1))
    cl.enqueue_copy(queue, second, staging, offset=16, origin=(0, 2), region=(2, 1))
    cl.enqueue_copy(queue, second, host, origin=(3, 0), region=(1, 3), pitches=(64,))
    expected = np.full_like(host, -1)
    expected[:2, :2], expected[2, :2], expected[:, 3] = host[1:, 1:3], host[0, 2:], host[:, 0]
    np.testing.assert_array_equal(download(queue, second), expected)

    mapped, _, row_pitch, _ = cl.enqueue_map_image(
        queue, first, cl.map_flags.READ, (1, 2), (2, 1), (2, 4), np.float32
    )
    with mapped.base:
        np.testing.assert_array_equal(mapped, host[2, 1:3])
    assert row_pitch >= 32


def test_nothing_is_overrun(queue):
    image, small = cl.Image(queue.context, 0, PIXEL, (4, 3)), pixels(2, 4)
    for action, words in [
        (lambda: cl.enqueue_copy(queue, small, image, origin=(0, 0), region=(4, 3)), "192 bytes"),
        (lambda: cl.enqueue_copy(queue, image, small, origin=(1, 0), region=(4, 1)), r"\(4, 3\)"),
        (lambda: cl.enqueue_fill_image(queue, image, small[0, 0], (0, 0, 1), (1, 1)), "not fit"),
        (lambda: cl.enqueue_map_image(queue, image, 1, (0, 0), (1, 1), 5, "f4"), "20 bytes"),
        (lambda: cl.Image(queue.context, 32, PIXEL, (4, 3), hostbuf=small), "192 bytes"),
    ]:
        with pytest.raises(cl.LogicError, match=words):
            action()


def test_formats(context):
    assert (PIXEL.channel_count, PIXEL.dtype_size, PIXEL.itemsize) == (4, 4, 16)
    assert repr(PIXEL) == "ImageFormat(RGBA, FLOAT)"
    assert PIXEL in set(
        cl.get_supported_image_formats(context, cl.mem_flags.READ_ONLY, cl.mem_object_type.IMAGE2D)
    )
    image = cl.image_from_array(context, np.zeros((2, 3), cl.cltypes.uchar4), norm_int=True)
    assert (repr(image.format), image.shape) == ("ImageFormat(RGBA, UNORM_INT8)", (3, 2))
    with pytest.raises(TypeError, match="float64"):
        cl.image_from_array(context, np.zeros((2, 3)))
    with pytest.raises(ValueError, match="4 channels"):
        cl.image_from_array(context, np.zeros((2, 3), np.float32), 4)
