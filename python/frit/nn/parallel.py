"""Data-parallel training over MPI. Arrays travel through the host, those of a dtype together."""

import contextlib
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy

import frit.numpy as np
from frit import _core
from frit._core import ndarray
from frit._extras import extra
from frit._recording import no_grad
from frit._types import HostArray
from frit.nn._module import Module

__all__ = ["DistributedDataParallel"]

_LONGEST_MESSAGE = 1 << 27  # elements; MPI counts in 32 bits


def _pieces(flat: HostArray) -> list[HostArray]:
    return numpy.split(flat, range(_LONGEST_MESSAGE, flat.size, _LONGEST_MESSAGE))


@no_grad()
def _exchange(arrays: Sequence[ndarray], collective: Callable[[HostArray], HostArray]) -> None:
    """Replaces the arrays of each dtype with what `collective` makes of all their elements."""
    _core.compute(*arrays)
    for dtype in dict.fromkeys(array.dtype for array in arrays):
        group = [array for array in arrays if array.dtype == dtype]
        flat = collective(numpy.concatenate([_core.to_numpy(each) for each in group], axis=None))
        ends = numpy.cumsum([array.size for array in group])
        for array, elements in zip(group, numpy.split(flat, ends[:-1]), strict=True):
            # A constant, such as a broadcast table, is fine if all ranks agree on it.
            if _core.is_writeable(array) or elements.tobytes() != array.tobytes():
                array[...] = elements.astype(dtype, copy=False).reshape(array.shape)


class _Ranks:
    """What all ranks do together."""

    def __init__(self, comm: object) -> None:
        with extra("mpi"):
            from mpi4py import MPI

        self._comm: Any = MPI.COMM_WORLD if comm is None else comm

    def require_same(self, described: list[str]) -> None:
        first, *others = self._comm.allgather(described)
        for rank, other in enumerate(others, 1):
            if other != first:
                differing = sorted({*first} ^ {*other}) or "the order of their arrays"
                raise ValueError(f"the modules of ranks 0 and {rank} differ in {differing}")

    def broadcast(self, arrays: Iterable[ndarray]) -> None:
        _exchange(list(arrays), self._of_first_rank)

    def average_gradients(self, parameters: Sequence[ndarray]) -> None:
        # A branch may have left a parameter out on some ranks, or on all.
        users = self._total(numpy.array([each.grad is not None for each in parameters], "i4"))
        used = [each for each, count in zip(parameters, users, strict=True) if count]
        for parameter in used:
            if parameter.grad is None:
                parameter.grad = np.zeros_like(parameter)
        _exchange([each.grad for each in used if each.grad is not None], self._mean)

    def _of_first_rank(self, flat: HostArray) -> HostArray:
        for piece in _pieces(flat.view(numpy.uint8)):
            self._comm.Bcast(piece, root=0)
        return flat

    def _total(self, flat: HostArray) -> HostArray:
        from mpi4py import MPI

        for piece in _pieces(flat):
            self._comm.Allreduce(MPI.IN_PLACE, piece, op=MPI.SUM)
        return flat

    def _mean(self, flat: HostArray) -> HostArray:
        total = self._total(flat.astype(numpy.promote_types(flat.dtype, "f4"), copy=False))
        total /= self._comm.Get_size()
        return total


class DistributedDataParallel(Module):
    """Keeps one copy of `module` on each rank of `comm`, by default all ranks, in step.

    It starts from the weights of rank 0. Each `backward` through it averages the gradients over
    the ranks, and with `broadcast_buffers` gives every rank the buffers of rank 0.
    """

    def __init__(
        self, module: Module, *, comm: object = None, broadcast_buffers: bool = True
    ) -> None:
        self.module = module
        self.broadcast_buffers = broadcast_buffers
        self._ranks = _Ranks(comm)
        self._syncs = True
        state = dict([*module.named_parameters(), *module.named_buffers()])
        self._ranks.require_same([f"{name}: {a.dtype} {a.shape}" for name, a in state.items()])
        self._ranks.broadcast(state.values())

    def forward(self, *args: Any, **kwargs: Any) -> Any:
        if not (self._syncs and _core.is_recording()):
            return self.module(*args, **kwargs)
        # The module may keep a result, which holds the hook where the garbage collector cannot see.
        held, ranks, broadcasts = weakref.ref(self.module), self._ranks, self.broadcast_buffers

        def synchronise() -> None:
            if (module := held()) is not None:
                ranks.average_gradients(list(module.parameters()))
                ranks.broadcast(module.buffers() if broadcasts else ())

        return _core.call_with_hook(lambda: self.module(*args, **kwargs), synchronise, self.module)

    @contextlib.contextmanager
    def no_sync(self) -> Iterator[None]:
        """A block in which gradients stay on their ranks, until a later call averages them."""
        before, self._syncs = self._syncs, False
        try:
            yield
        finally:
            self._syncs = before
