"""The calls of CUDA's runtime that have a meaning on any device."""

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
    """Counts the devices of the default device's type, so that GPUs share no work with a CPU."""
    return sum(each.type == _core.default_device().type for each in _core.devices())


def runtimeGetVersion() -> int:
    """The version of CUDA that kernels see in `__CUDACC_VER_MAJOR__`, times 1000."""
    return 12000


def setDevice(device: int) -> None:
    """Makes the device with that number the current device of this thread."""
    Device(device).use()


def deviceSynchronize() -> None:
    """Computes the live arrays, and waits."""
    Device().synchronize()


def memGetInfo() -> tuple[int, int]:
    """The free and the total bytes of the current device, as in `Device.mem_info`."""
    return Device().mem_info


def getDeviceProperties(device: int) -> dict[str, bytes | int]:
    """The name, memory, compute capability and number of compute units of a device."""
    own = Device(device)._own()
    return {
        "name": own.name.encode(),
        "totalGlobalMem": own.memory,
        "major": 6,
        "minor": 0,
        "multiProcessorCount": _core.cupy.compute_units(own),
    }
