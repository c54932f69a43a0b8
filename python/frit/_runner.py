"""Runs a program with one package replaced. NumPy is, for the program's own modules only."""

import builtins
import functools
import importlib
import importlib.util
import os
import runpy
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import frit
from frit._aliases import replace_package

INSTALL_FOLDERS = {"site-packages", "dist-packages"}
STAND_INS = {"pyopencl": "frit.cl", "cupy": "frit.cupy"}  # in the whole process
ALSO_REPLACED = {"cupy": ["clpy"]}


def replace_numpy(folder: Path) -> None:
    """From now on, in that folder or file, apart from packages that are installed there."""
    real_import = builtins.__import__
    own_package = Path(frit.__file__).resolve().parent

    @functools.cache
    def is_the_users(file: str) -> bool:
        path = Path(file).resolve()
        if not path.is_relative_to(folder) or path.is_relative_to(own_package):
            return False
        return INSTALL_FOLDERS.isdisjoint(path.relative_to(folder).parts)

    def frit_import(
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        module = real_import(name, globals, locals, fromlist, level)
        package, *inner = name.split(".")
        file = (globals or {}).get("__file__")
        if level > 0 or package != "numpy" or not isinstance(file, str) or not is_the_users(file):
            return module
        front = importlib.import_module("frit.numpy")
        return functools.reduce(getattr, inner, front) if fromlist else front

    builtins.__import__ = frit_import


def replace(package: str, places: Sequence[Path]) -> None:
    if package in STAND_INS:
        for name in (package, *ALSO_REPLACED.get(package, ())):
            replace_package(name, STAND_INS[package])
    else:
        for place in places:
            replace_numpy(place)


def run_script(package: str, script: str, *args: str) -> None:
    path = Path(script).resolve()
    if not path.exists():
        print(f"frit: cannot open {script}: there is no such file", file=sys.stderr)
        raise SystemExit(2)
    folder = path if path.is_dir() else path.parent
    sys.argv = [script, *args]
    sys.path[0] = str(folder)
    replace(package, [folder])
    runpy.run_path(os.path.abspath(script), run_name="__main__")


def run_module(package: str, module: str, *args: str) -> None:
    sys.argv = [module, *args]
    sys.path[0] = os.getcwd()
    # Only the outermost package is looked up, since looking further would import it too early.
    spec = importlib.util.find_spec(module.partition(".")[0])
    if spec is None:
        print(f"frit: there is no module named {module}", file=sys.stderr)
        raise SystemExit(2)
    # A module of one file may lie among installed packages, which keep the real NumPy.
    places = spec.submodule_search_locations or [spec.origin or ""]
    replace(package, [Path.cwd(), *(Path(place).resolve() for place in places)])
    runpy.run_module(module, run_name="__main__", alter_sys=True)
