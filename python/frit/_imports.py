"""Acts when another package's module has been imported, without importing it."""

import sys
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import TYPE_CHECKING, Any

# `importlib.abc` takes as long to import as the rest of Frit, and loaders need no base class.
if TYPE_CHECKING:
    from importlib.abc import Loader as Loader
else:
    Loader = object

Action = Callable[[ModuleType], None]


class ThenAct(Loader):
    """Another loader, followed by an action."""

    def __init__(self, loader: Loader, action: Action) -> None:
        self._loader, self._action = loader, action

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return self._loader.create_module(spec)

    def exec_module(self, module: ModuleType) -> None:
        self._loader.exec_module(module)
        self._action(module)


class Watcher:
    def __init__(self, actions: Mapping[str, Action]) -> None:
        self._actions = actions

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname not in self._actions:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(fullname, path, target)
            if spec and spec.loader:
                spec.loader = ThenAct(spec.loader, self._actions[fullname])
                return spec
        return None


def when_imported(actions: Mapping[str, Action]) -> None:
    """Gives each action the module of that name once it is imported: now, if it is there."""
    sys.meta_path.insert(0, Watcher(actions))
    for name, action in actions.items():
        if name in sys.modules:
            action(import_module(name))  # which waits if another thread is still importing it
