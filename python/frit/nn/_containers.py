"""Modules that hold others in order."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

from frit.nn._module import Module


class _Ordered(Module):
    def __iter__(self) -> Iterator[Any]:
        return (child for _, child in self._children())

    def __len__(self) -> int:
        return len(self._children())

    def __setitem__(self, index: int, module: Module) -> None:
        self.add_module(self._children()[index][0], module)

    def append(self, module: Module) -> Self:
        number = len(self)
        while hasattr(self, str(number)):
            number += 1
        self.add_module(str(number), module)
        return self

    def __iadd__(self, modules: Iterable[Module]) -> Self:
        return self.extend(list(modules))

    def extend(self, modules: Iterable[Module]) -> Self:
        for module in modules:
            self.append(module)
        return self


class ModuleList(_Ordered):
    def __init__(self, modules: Iterable[Module] | None = None) -> None:
        self.extend(modules or ())

    def __getitem__(self, index: Any) -> Any:
        return ModuleList(list(self)[index]) if isinstance(index, slice) else list(self)[index]


class Sequential(_Ordered):
    """Of modules, or of one mapping from their names."""

    def __init__(self, *args: Any) -> None:
        is_named = len(args) == 1 and isinstance(args[0], Mapping)
        for name, module in args[0].items() if is_named else enumerate(args):
            self.add_module(str(name), module)

    def __getitem__(self, index: Any) -> Any:
        chosen = self._children()[index]
        return Sequential(dict(chosen)) if isinstance(index, slice) else chosen[1]

    def forward(self, input: Any) -> Any:
        for _, module in self._children():
            input = module(input)
        return input
