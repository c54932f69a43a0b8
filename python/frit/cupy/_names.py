"""The names of `frit.numpy`, with CuPy's arrays as their results."""

from types import ModuleType
from typing import Any

from frit import _core
from frit.numpy import _grids


class Namespace(ModuleType):
    """Stands for one of the submodules of `frit.numpy`."""

    def __init__(self, module: ModuleType) -> None:
        super().__init__(module.__name__.replace("numpy", "cupy", 1), module.__doc__)
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return member(self._module, name)


def member(module: ModuleType, name: str) -> Any:
    found = getattr(module, name)
    if isinstance(found, _grids.Maker):
        return _grids.indexed_with(_core.for_cupy(vars(type(found))["__getitem__"]))
    return Namespace(found) if isinstance(found, ModuleType) else _core.for_cupy(found)
