"""Runs a test in a process of its own, on PoCL behind tests/shim.

As a plugin it puts any test there, given the built library in SHIM_LIBRARY:
SHIM_TRAITS='{"is_gpu": 1, "group_size": 32}' PYTHONPATH=tests/python pytest -p shim
"""

import contextlib
import ctypes
import inspect
import json
import os
import subprocess
import sys
from pathlib import Path

OUT_OF_MEMORY = -4
OUT_OF_RESOURCES = -5
INVALID_OPERATION = -59


def change(**fields):
    for name, value in fields.items():
        _library.shim_set(name.encode(), ctypes.c_int64(value))


def read(name):
    return _library.shim_get(name.encode())


@contextlib.contextmanager
def failing(call, status=INVALID_OPERATION, name="", stays_lost=False):
    """Of the calls with `name` in theirs, number `call` fails."""
    _library.shim_watch(name.encode())
    change(calls=0, failing_call=call, status=status, stays_lost=stays_lost)
    try:
        yield
    finally:
        change(failing_call=0)


def run(library, program, traits=None, **environment):
    variables = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).parent), *sys.path]),
        "FRIT_DEVICE": "portable",
        "SHIM_LIBRARY": str(library),
        "SHIM_TRAITS": json.dumps(traits or {}),
        **environment,
    }
    command = [sys.executable, "-c", f"import shim\n{program}"]
    done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def on_shim(traits=None, **environment):
    """For a test whose parameters, if any, are literals."""

    def decorate(function):
        def test(shim_library, **given):
            module, name = function.__module__, function.__name__
            call = f"import {module}; {module}.{name}.inside(**{given!r})"
            run(shim_library, call, traits, **environment)

        own = inspect.Parameter("shim_library", inspect.Parameter.POSITIONAL_OR_KEYWORD)
        others = inspect.signature(function).parameters.values()
        test.__signature__ = inspect.Signature([own, *others])
        test.inside = function
        return test

    return decorate


if "SHIM_LIBRARY" in os.environ:
    _library = ctypes.CDLL(os.environ["SHIM_LIBRARY"])
    _library.shim_get.restype = ctypes.c_int64
    _library.shim_install.restype = ctypes.c_bool
    change(**json.loads(os.environ.get("SHIM_TRAITS", "{}")))
    if not _library.shim_install():
        raise RuntimeError("the shim needs PoCL")
