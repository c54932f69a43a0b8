"""The calls of CUDA's runtime that have a meaning on any device."""

from typing import Any

from frit import _core
from frit.cupy.cuda.device import Device, get_device_id

__all__ = [
    "CUDARuntimeError",
    "deviceSynchronize",
    "getDevice",
    "getDeviceCount",
    "getDeviceProperties",
    "memGetInfo",
    "runtimeGetVersion",
    "setDevice",
]

CUDARuntimeError = RuntimeError
getDevice = get_device_id


def getDeviceCount() -> int:
    """Those of the default device's type, so that work for GPUs is not shared with a CPU."""
    return sum(each.type == _core.default_device().type for each in _core.devices())


def runtimeGetVersion() -> int:
    """That of `__CUDACC_VER_MAJOR__` in kernels."""
    return 12000


def setDevice(device: int) -> None:
    Device(device).use()


def deviceSynchronize() -> None:
    Device().synchronize()


def memGetInfo() -> tuple[int, int]:
    return Device().mem_info


def getDeviceProperties(device: int) -> dict[str, Any]:
    own = Device(device)._own()
    return {
        "name": own.name.encode(),
        "totalGlobalMem": own.memory,
        "major": 6,
        "minor": 0,
        "multiProcessorCount": _core.cupy.compute_units(own),
    }
