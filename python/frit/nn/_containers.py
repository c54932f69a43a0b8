"""Modules that hold others in order."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self, overload

from frit.nn._module import Module


class _Ordered(Module):
    def __iter__(self) -> Iterator[Module]:
        return (child for _, child in self._children())

    def __len__(self) -> int:
        return len(self._children())

    def __setitem__(self, index: int, module: Module) -> None:
        self.add_module(self._children()[index][0], module)

    def append(self, module: Module) -> Self:
        """Adds a module at the end."""
        number = len(self)
        while hasattr(self, str(number)):
            number += 1
        self.add_module(str(number), module)
        return self

    def __iadd__(self, modules: Iterable[Module]) -> Self:
        return self.extend(list(modules))

    def extend(self, modules: Iterable[Module]) -> Self:
        """Adds several modules at the end."""
        for module in modules:
            self.append(module)
        return self


class ModuleList(_Ordered):
    """A list of modules, whose parameters count as those of the module that holds it."""

    def __init__(self, modules: Iterable[Module] | None = None) -> None:
        self.extend(modules or ())

    @overload
    def __getitem__(self, index: int) -> Module: ...
    @overload
    def __getitem__(self, index: slice) -> ModuleList: ...
    def __getitem__(self, index: int | slice) -> Module:
        return ModuleList(list(self)[index]) if isinstance(index, slice) else list(self)[index]


class Sequential(_Ordered):
    """Passes its input through several modules in turn.

    It takes the modules, or one mapping from names to modules.

        model = Sequential(Linear(784, 128), ReLU(), Linear(128, 10))
    """

    def __init__(self, *args: Module | Mapping[str, Module]) -> None:
        given: Any = (
            args[0] if len(args) == 1 and isinstance(args[0], Mapping) else dict(enumerate(args))
        )
        for name, module in given.items():
            self.add_module(str(name), module)

    @overload
    def __getitem__(self, index: int) -> Module: ...
    @overload
    def __getitem__(self, index: slice) -> Sequential: ...
    def __getitem__(self, index: int | slice) -> Module:
        children = self._children()
        return Sequential(dict(children[index])) if isinstance(index, slice) else children[index][1]

    def forward(self, input: Any) -> Any:
        for _, module in self._children():
            input = module(input)
        return input
