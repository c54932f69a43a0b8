"""What a device can do, and estimates of what OpenCL does not tell."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Sequence

from frit.cl import _cl
from frit.cl._cl import Context, Device, Platform
from frit.cl._cl import device_svm_capabilities as _svm


def has_double_support(dev: Device) -> bool:
    """Whether the device has float64."""
    return "cl_khr_fp64" in dev.extensions.split()


def has_amd_double_support(dev: Device) -> bool:
    """Whether the device has AMD's own extension for float64."""
    return "cl_amd_fp64" in dev.extensions.split()


def _has_svm(dev: Device, needed: int) -> bool:
    try:
        return bool(dev.svm_capabilities & needed == needed)
    except _cl.LogicError:  # before OpenCL 2.0
        return False


def has_coarse_grain_buffer_svm(dev: Device) -> bool:
    """Whether the device has shared virtual memory that the host maps."""
    return _has_svm(dev, _svm.COARSE_GRAIN_BUFFER)


def has_fine_grain_buffer_svm(dev: Device) -> bool:
    """Whether the device has shared virtual memory that needs no map."""
    return _has_svm(dev, _svm.FINE_GRAIN_BUFFER)


def has_fine_grain_system_svm(dev: Device) -> bool:
    """Whether kernels on the device can use any memory of the host."""
    return _has_svm(dev, _svm.FINE_GRAIN_SYSTEM)


def has_fine_grain_buffer_svm_atomics(dev: Device) -> bool:
    """`has_fine_grain_buffer_svm`, with atomic operations between the host and the device."""
    return _has_svm(dev, _svm.FINE_GRAIN_BUFFER | _svm.ATOMICS)


def has_fine_grain_system_svm_atomics(dev: Device) -> bool:
    """`has_fine_grain_system_svm`, with atomic operations between the host and the device."""
    return _has_svm(dev, _svm.FINE_GRAIN_SYSTEM | _svm.ATOMICS)


def nv_compute_capability(dev: Device) -> tuple[int, int] | None:
    """The major and minor compute capability of one of NVIDIA's devices, and None for others."""
    if "cl_nv_device_attribute_query" not in dev.extensions.split():
        return None
    return dev.compute_capability_major_nv, dev.compute_capability_minor_nv


def get_pocl_version(
    platform: Platform, fallback_value: tuple[int, int] | None = None
) -> tuple[int, int] | None:
    """PoCL's version, `fallback_value` if that cannot be read, or None for another driver."""
    if platform.name != "Portable Computing Language":
        return None
    found = re.search(r"pocl (\d+)\.(\d+)", platform.version, re.IGNORECASE)
    return (int(found[1]), int(found[2])) if found else fallback_value


def has_src_build_cache(dev: Device) -> bool | None:
    """Whether the driver caches builds from source by itself; None if that is unknown."""
    return True if get_pocl_version(dev.platform) or nv_compute_capability(dev) else None


def has_struct_arg_count_bug(dev: Device, ctx: Context | None = None) -> str | bool:
    """The name of a driver that counts a struct argument as several, else False."""
    version = get_pocl_version(dev.platform)
    return "pocl" if version and version < (0, 13) and dev.type & _cl.device_type.CPU else False


def get_fast_inaccurate_build_options(dev: Device) -> list[str]:
    """The compiler's options that trade the accuracy of floats for speed."""
    return ["-cl-mad-enable", "-cl-fast-relaxed-math", "-cl-no-signed-zeros"]


def reasonable_work_group_size_multiple(dev: Device, ctx: Context | None = None) -> int:
    """The multiple of work-items that the driver prefers for a trivial kernel."""
    source = "kernel void probe(global int *out) { out[get_global_id(0)] = 0; }"
    kernel = _cl.Program(ctx or Context([dev]), source).build().probe
    query = _cl.kernel_work_group_info.PREFERRED_WORK_GROUP_SIZE_MULTIPLE
    return int(kernel.get_work_group_info(query, dev))


def get_simd_group_size(dev: Device, type_size: int) -> int:
    """How many work-items run in step: a warp, a wavefront, or 1 on a CPU."""
    if not dev.type & _cl.device_type.GPU:
        return 1
    if nv_compute_capability(dev):
        return int(dev.warp_size_nv)
    return reasonable_work_group_size_multiple(dev)


def simultaneous_work_items_on_local_access(dev: Device) -> int:
    """How many work-items reach local memory at once, and so may conflict."""
    return min(get_simd_group_size(dev, 4), 32)


def usable_local_mem_size(dev: Device, nargs: int | None = None) -> int:
    """The bytes of local memory. No device with OpenCL 1.2 keeps arguments there."""
    return int(dev.local_mem_size)


def local_memory_access_granularity(dev: Device) -> int:
    """The width in bytes of one bank of local memory."""
    return 4


def local_memory_bank_count(dev: Device) -> int:
    """An estimate of the number of banks of local memory. Raises if the device has none."""
    if dev.local_mem_type != _cl.device_local_mem_type.LOCAL:
        raise RuntimeError(f"the local memory of {dev.name} is ordinary memory, and has no banks")
    return 16 if "intel" in dev.vendor.lower() else 32


def why_not_local_access_conflict_free(
    dev: Device,
    itemsize: int,
    array_shape: Sequence[int],
    array_stored_shape: Sequence[int] | None = None,
) -> tuple[int, str | None]:
    """How many work-items meet in a bank at worst, and where, if they walk any one axis.

    `array_stored_shape` is the shape with its padding. Both are in C order.
    """
    if dev.local_mem_type != _cl.device_local_mem_type.LOCAL:
        return 1, None
    stored = array_stored_shape or array_shape
    strides = [itemsize * math.prod(stored[axis + 1 :]) for axis in range(len(stored))]
    banks, width = local_memory_bank_count(dev), local_memory_access_granularity(dev)
    together = simultaneous_work_items_on_local_access(dev)
    worst: tuple[int, str | None] = (1, None)
    for fastest in range(len(stored)):
        axes = [axis for axis in range(len(stored)) if axis != fastest] + [fastest]
        indices = itertools.product(*(range(array_shape[axis]) for axis in axes))
        words = defaultdict(set)
        for index in itertools.islice(indices, together):
            word = sum(i * strides[axis] for i, axis in zip(index, axes, strict=True)) // width
            words[word % banks].add(word)
        count = max(map(len, words.values()), default=1)
        if count > worst[0]:
            worst = count, f"{count} work-items meet in one bank along axis {fastest}"
    return worst
