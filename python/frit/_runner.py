"""Runs a program with one package replaced. NumPy is, for the program's own modules only."""

import builtins
import functools
import importlib
import importlib.util
import os
import runpy
import sys
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import NoReturn

from frit import _callers, _core
from frit._aliases import replace_package

STAND_INS = {"pyopencl": "frit.cl", "cupy": "frit.cupy"}  # in the whole process
ALSO_REPLACED = {"cupy": {"clpy": "frit.cupy", "cupyx": "frit.cupyx"}}

_places: list[str] = []  # the folders and files of the program's own modules


def _lies_in(path: str, place: str) -> bool:
    return os.path.commonpath([path, place]) == place


@functools.cache
def _is_in_a_place(file: str) -> bool:
    path = os.path.realpath(file)
    # A home folder or a project can hold Python itself, Frit, and installed packages.
    if _lies_in(path, os.path.realpath(os.path.dirname(__file__))):
        return False
    standard = os.path.realpath(os.path.dirname(os.__file__))
    return any(
        _lies_in(path, place)
        and not _callers.is_installed(path[len(place) :])
        and (_lies_in(place, standard) or not _lies_in(path, standard))
        for place in _places
    )


def _is_the_users(names: Mapping[str, object]) -> bool:
    module, file = str(names.get("__name__")), names.get("__file__")
    if module == "__main__" or _callers.is_given_frit(module):
        return True
    return isinstance(file, str) and _is_in_a_place(file)


def _frits(module: str) -> ModuleType:
    """Frit's module for one of NumPy's."""
    return functools.reduce(getattr, module.split(".")[1:], importlib.import_module("frit.numpy"))


@functools.cache
def _watch_imports() -> None:
    real_import = builtins.__import__

    def frit_import(
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        module = real_import(name, globals, locals, fromlist, level)
        if level > 0 or name.partition(".")[0] != "numpy" or not _is_the_users(globals or {}):
            return module
        front: ModuleType = _frits(name if fromlist else "numpy")
        return front

    builtins.__import__ = frit_import


def _replace_numpy(places: Sequence[str], packages: Sequence[str]) -> None:
    for package in packages:
        # Only the outermost is looked up, since looking further would import it too early.
        if importlib.util.find_spec(package.partition(".")[0]) is None:
            raise ModuleNotFoundError(f"there is no package named {package}", name=package)
    _callers.give_frit(*packages)
    _places.extend(map(os.path.realpath, places))
    _is_in_a_place.cache_clear()
    _watch_imports()
    _core.stand_in_for_numpy()


def install(*packages: str) -> None:
    """Does what `python -m frit` does, in a running interpreter or a notebook.

    From now on `numpy` is Frit's in the main program, in the modules of its folder, and in the
    installed `packages`. Where those have imported NumPy as a module already, it is replaced.
    """
    script = getattr(sys.modules["__main__"], "__file__", None)
    is_own = isinstance(script, str) and not _callers.is_installed(script)
    _replace_numpy([os.path.dirname(str(script)) if is_own else os.getcwd()], packages)
    for module in list(sys.modules.values()):
        if type(module) is not ModuleType or not _is_the_users(vars(module)):
            continue
        for name, value in list(vars(module).items()):
            if type(value) is ModuleType and value.__name__.partition(".")[0] == "numpy":
                setattr(module, name, _frits(value.__name__))


def _replace(package: str, places: Sequence[str], also: Sequence[str]) -> None:
    if package == "torch":
        try:
            front = importlib.import_module("frit.torch._cuda")
        except ImportError as error:
            _refuse(f"--as torch: {error}")
        front.stand_in_for_cuda()
        return None
    if package not in STAND_INS:
        try:
            return _replace_numpy(places, also)
        except ModuleNotFoundError as error:
            _refuse(f"--also: {error}")
    for name, stand_in in {package: STAND_INS[package], **ALSO_REPLACED.get(package, {})}.items():
        replace_package(name, stand_in)
    return None


def _refuse(problem: str) -> NoReturn:
    print(f"frit: {problem}", file=sys.stderr)
    raise SystemExit(2)


def run_script(package: str, also: Sequence[str], script: str, *args: str) -> None:
    path = os.path.realpath(script)
    if not os.path.exists(path):
        _refuse(f"cannot open {script}: there is no such file")
    sys.argv = [script, *args]
    sys.path[0] = path if os.path.isdir(path) else os.path.dirname(path)
    _replace(package, sys.path[:1], also)
    runpy.run_path(os.path.abspath(script), run_name="__main__")


def run_module(package: str, also: Sequence[str], module: str, *args: str) -> None:
    sys.argv = [module, *args]
    sys.path[0] = os.getcwd()
    spec = importlib.util.find_spec(module.partition(".")[0])
    if spec is None:
        _refuse(f"there is no module named {module}")
    is_pythons = spec.name in sys.stdlib_module_names
    _replace(package, [os.getcwd()], also if is_pythons else [*also, spec.name])
    runpy.run_module(module, run_name="__main__", alter_sys=True)
