"""How each library multiplies matrices and convolves images."""

import ctypes
import ctypes.util
import importlib.util
import itertools
from typing import Any

import numpy

import frit
import frit.cl as cl
from frit import _core
from frit.nn import functional
from peers import FritOnDevice, Peer, Torch

Shapes = tuple[tuple[int, ...], ...]


class Multiplier:
    """NumPy, and the base of the others. A convolution is 3 x 3, and keeps the image's size."""

    name = "NumPy"
    peer = Peer()

    def start(self, method: str, dtype: str, shapes: Shapes) -> bool:
        """Prepares to be timed, and returns whether this library has such a routine."""
        return method == "matmul"

    def matmul(self, a: Any, b: Any) -> list[Any]:
        return [a @ b]

    @staticmethod
    def _taps(image: Any) -> dict[tuple[int, ...], Any]:
        padded = numpy.pad(image, [(0, 0), (0, 0), (1, 1), (1, 1)])
        height, width = image.shape[2:]
        taps = itertools.product(range(3), repeat=2)
        return {(y, x): padded[..., y : y + height, x : x + width] for y, x in taps}

    def convolve(self, image: Any, weights: Any) -> list[Any]:
        taps = self._taps(image).items()
        total: Any = sum(numpy.tensordot(weights[..., y, x], tap, (1, 1)) for (y, x), tap in taps)
        return [total.swapaxes(0, 1)]

    def convolve_with_gradients(self, image: Any, weights: Any, gradient: Any) -> list[Any]:
        summed = (0, 2, 3)
        of_taps = [
            numpy.tensordot(gradient, t, (summed, summed)) for t in self._taps(image).values()
        ]
        return [
            *self.convolve(image, weights),
            *self.convolve(gradient, weights.swapaxes(0, 1)[..., ::-1, ::-1]),
            numpy.stack(of_taps, -1).reshape(weights.shape),
        ]


class FritMultiplier(Multiplier):
    peer = FritOnDevice()

    def __init__(self, portable: bool) -> None:
        self.name = "Frit, portable" if portable else "Frit"
        self.style = "gpu" if portable else "auto"

    def start(self, method: str, dtype: str, shapes: Shapes) -> bool:
        _core.configure(style=self.style)
        return True

    @staticmethod
    def _started(*results: Any) -> list[Any]:
        frit.compute(*results)
        return list(results)

    def matmul(self, a: Any, b: Any) -> list[Any]:
        return self._started(a @ b)

    def convolve(self, image: Any, weights: Any) -> list[Any]:
        return self._started(functional.conv2d(image, weights, padding=1))

    def convolve_with_gradients(self, image: Any, weights: Any, gradient: Any) -> list[Any]:
        image, weights = (array.detach().requires_grad_() for array in (image, weights))
        result = functional.conv2d(image, weights, padding=1)
        result.backward(gradient)
        return self._started(result.detach(), image.grad, weights.grad)


class TorchMultiplier(Multiplier):
    """cuBLAS and cuDNN on a GPU, with TF32 off and cuDNN free to time its algorithms."""

    name = "PyTorch"

    def __init__(self, on_gpu: bool) -> None:
        self.peer = Torch(on_gpu, compiled=False)
        self.torch = self.peer.np
        self.torch.backends.cuda.matmul.allow_tf32 = False
        self.torch.backends.cudnn.allow_tf32 = False
        self.torch.backends.cudnn.benchmark = True

    def start(self, method: str, dtype: str, shapes: Shapes) -> bool:
        return True

    def convolve(self, image: Any, weights: Any) -> list[Any]:
        return [self.torch.nn.functional.conv2d(image, weights, padding=1)]

    def convolve_with_gradients(self, image: Any, weights: Any, gradient: Any) -> list[Any]:
        return [
            *self.convolve(image, weights),
            self.torch.nn.grad.conv2d_input(image.shape, weights, gradient, padding=1),
            self.torch.nn.grad.conv2d_weight(image, weights.shape, gradient, padding=1),
        ]


class Buffers(Peer):
    """Plain buffers on Frit's device, each paired with a host array of its shape and dtype."""

    def __init__(self) -> None:
        name = frit.default_device().name
        devices = (device for each in cl.get_platforms() for device in each.get_devices())
        self.context = cl.Context([next(device for device in devices if device.name == name)])
        self.queue = cl.CommandQueue(self.context)

    def upload(self, host: Any) -> Any:
        return cl.Buffer(self.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=host), host

    def download(self, array: Any) -> Any:
        host = numpy.empty_like(array[1])
        cl.enqueue_copy(self.queue, host, array[0])
        return host

    def wait(self, result: Any) -> None:
        self.queue.finish()


class CLBlast(Multiplier):
    name = "CLBlast"
    peer: Buffers
    ROW_MAJOR, AS_IT_IS = 101, 111

    def __init__(self, path: str) -> None:
        self.peer = Buffers()
        library = ctypes.CDLL(path)
        self.routines = {
            "float32": (library.CLBlastSgemm, ctypes.c_float),
            "float64": (library.CLBlastDgemm, ctypes.c_double),
        }

    def start(self, method: str, dtype: str, shapes: Shapes) -> bool:
        if method != "matmul" or dtype not in self.routines or min(map(len, shapes)) < 2:
            return False
        self.gemm, self.scalar = self.routines[dtype]
        self.result = self.peer.upload(numpy.zeros((shapes[0][0], shapes[1][1]), dtype))
        return True

    def matmul(self, a: Any, b: Any) -> list[Any]:
        def matrix(array: Any) -> list[Any]:
            buffer, host = array
            return [ctypes.c_void_p(buffer.int_ptr), *map(ctypes.c_size_t, (0, host.shape[1]))]

        extents = map(ctypes.c_size_t, (*self.result[1].shape, a[1].shape[1]))
        layout = (self.ROW_MAJOR, self.AS_IT_IS, self.AS_IT_IS)
        operands = (self.scalar(1), *matrix(a), *matrix(b), self.scalar(0), *matrix(self.result))
        queue = ctypes.c_void_p(self.peer.queue.int_ptr)
        if status := self.gemm(*layout, *extents, *operands, ctypes.byref(queue), None):
            raise RuntimeError(f"CLBlast failed with {status}")
        return [self.result]


def installed_multipliers(on_gpu: bool, wanted: list[str] | None) -> list[Multiplier]:
    """Frit first, and then those that run on the same kind of device."""
    libraries: list[Multiplier] = [FritMultiplier(portable=False)]
    libraries.append(FritMultiplier(portable=True) if on_gpu else Multiplier())
    if (wanted is None or "torch" in wanted) and importlib.util.find_spec("torch"):
        libraries.append(TorchMultiplier(on_gpu))
    if (wanted is None or "clblast" in wanted) and (path := ctypes.util.find_library("clblast")):
        libraries.append(CLBlast(path))
    return libraries
