"""Acts when another package's module has been imported, without importing it."""

import sys
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from importlib.machinery import ExtensionFileLoader, ModuleSpec
from types import ModuleType
from typing import TYPE_CHECKING, Any

# `importlib.abc` takes as long to import as the rest of Frit, and loaders need no base class.
if TYPE_CHECKING:
    from importlib.abc import Loader as Loader
else:
    Loader = object

Action = Callable[[ModuleType], None]


class ThenAct(Loader):
    """Another loader, followed by some actions. The module keeps the other as its loader."""

    def __init__(self, loader: Loader, actions: Sequence[Action]) -> None:
        self._loader, self._actions = loader, actions

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return self._loader.create_module(spec)

    def exec_module(self, module: ModuleType) -> None:
        if module.__spec__:
            module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        for action in self._actions:
            action(module)


class Watcher:
    def __init__(self) -> None:
        self.by_name: dict[str, list[Action]] = {}
        self.of_extensions: list[Action] = []

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = (
                finder.find_spec(fullname, path, target) if hasattr(finder, "find_spec") else None
            )
            if spec is None:
                continue
            is_extension = isinstance(spec.loader, ExtensionFileLoader)
            actions = self.by_name.get(fullname, self.of_extensions if is_extension else None)
            if actions and spec.loader:
                spec.loader = ThenAct(spec.loader, actions)
            return spec
        return None


_watcher = Watcher()
sys.meta_path.insert(0, _watcher)


def when_imported(actions: Mapping[str, Action]) -> None:
    """Gives each action the module of that name once it is imported: now, if it is there."""
    for name, action in actions.items():
        _watcher.by_name.setdefault(name, []).append(action)
        if sys.modules.get(name):  # `None` there blocks an import
            action(import_module(name))  # which waits if another thread is still importing it


def when_extension_imported(action: Action) -> None:
    """Gives `action` every compiled module, those that are imported already and all later ones."""
    _watcher.of_extensions.append(action)
    for module in list(sys.modules.values()):
        if type(module) is ModuleType and isinstance(
            vars(module).get("__loader__"), ExtensionFileLoader
        ):
            action(module)
