"""Sorts modules by what they need of an array. The core asks once for each module."""

import enum
import os
import sys
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

from frit import _core


class Role(enum.IntEnum):
    """In the order of the core's `Role`."""

    FRIT = 0
    USER = 1
    UNAWARE = 2  # it has no Frit, and needs no real array
    DUCK = 3
    LIBRARY = 4
    TRANSPARENT = 5  # its caller decides
    HELPER = 6  # a library, unless it works for one that takes duck arrays


INSTALL_FOLDERS = {"site-packages", "dist-packages"}
PACKAGES = {
    "frit": Role.FRIT,
    "numpy": Role.HELPER,
    **dict.fromkeys(["dask", "distributed", "xarray"], Role.DUCK),
    **dict.fromkeys(
        [
            "array_api_compat",
            "array_api_extra",
            "cloudpickle",
            "narwhals",
            "opt_einsum",
            "tlz",
            "toolz",
        ],
        Role.TRANSPARENT,
    ),
    # These look at every object in sight, which must not bring each array to the host.
    **dict.fromkeys(
        ["IPython", "_pytest", "debugpy", "hypothesis", "ipykernel", "jedi", "pluggy", "tqdm"],
        Role.UNAWARE,
    ),
}

_given: set[str] = set()


def is_installed(file: str) -> bool:
    return not INSTALL_FOLDERS.isdisjoint(file.split(os.sep))


def is_given_frit(module: str) -> bool:
    return any(f"{module}.".startswith(f"{package}.") for package in _given)


def give_frit(*packages: str) -> None:
    _given.update(packages)
    _core.classify_callers_with(classify)


def _holds_frit(names: Mapping[str, object]) -> bool:
    for value in list(names.values()):
        kind = type(value)
        if kind is _core.Function or value is _core.ndarray:
            return True
        if issubclass(kind, ModuleType):
            # Some modules import themselves at the first look at an attribute.
            name = object.__getattribute__(value, "__dict__").get("__name__", "")
            if str(name).partition(".")[0] == "frit":
                return True
    return False


def _scikit_learn_takes_ducks() -> bool:
    get_config: Any = getattr(sys.modules.get("sklearn"), "get_config", dict)
    return bool(get_config().get("array_api_dispatch"))


def classify(names: Mapping[str, object]) -> Role | Callable[[], bool]:
    """The role of the module with these globals.

    Where the role can change, the result is a function that tells whether the module takes duck
    arrays at present.
    """
    module, installed = str(names.get("__name__")), is_installed(str(names["__file__"]))
    package = module.partition(".")[0]
    if package == "__main__" or is_given_frit(module):
        return Role.USER
    if module.startswith("pandas.core.dtypes."):
        return Role.HELPER
    if package in PACKAGES:
        return PACKAGES[package]
    if str(names["__file__"]).startswith(os.path.dirname(os.__file__)) and not installed:
        return Role.TRANSPARENT
    if _holds_frit(names):
        return Role.USER
    if package == "sklearn":
        return _scikit_learn_takes_ducks
    if package == "scipy" and os.environ.get("SCIPY_ARRAY_API"):
        return Role.DUCK
    return Role.LIBRARY if installed else Role.UNAWARE


def is_users(names: Mapping[str, object]) -> bool:
    return "__file__" not in names or classify(names) in (Role.USER, Role.UNAWARE)
