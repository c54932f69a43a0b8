"""Makes one package stand in for another, in the whole process."""

import importlib
import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

from frit._imports import Loader


class Alias(Loader):
    def __init__(self, name: str, stand_in: str) -> None:
        self.name = name
        self.stand_in = stand_in

    def own_name(self, name: str) -> str:
        return self.stand_in + name.removeprefix(self.name)

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname.partition(".")[0] != self.name:
            return None
        own = importlib.util.find_spec(self.own_name(fullname))
        if own is None:
            return None
        spec = ModuleSpec(fullname, self, origin=own.origin)
        spec.submodule_search_locations = own.submodule_search_locations
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        """The usual empty one will do."""

    def exec_module(self, module: ModuleType) -> None:
        # The import statement takes whatever is in `sys.modules` afterwards.
        sys.modules[module.__name__] = importlib.import_module(self.own_name(module.__name__))


def replace_package(name: str, stand_in: str) -> None:
    """From now on `import name` gives the very modules of `stand_in`, submodules too."""
    sys.meta_path.insert(0, Alias(name, stand_in))
