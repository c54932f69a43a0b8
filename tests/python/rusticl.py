"""Runs a test in a process of its own, on the rusticl that scripts/rusticl.sh unpacks."""

import functools
import os
import subprocess
import sys
from pathlib import Path

import pytest

RUN = Path(__file__).parents[2] / "build" / "rusticl" / "run"
needed = pytest.mark.skipif(
    not RUN.exists() and "CI" not in os.environ, reason="needs scripts/rusticl.sh"
)


def run(program, **environment):
    """Returns what the program and the driver wrote to the standard error."""
    variables = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).parent), *sys.path]),
        "FRIT_DEVICE": "rusticl",
        "MESA_SHADER_CACHE_DISABLE": "true",
        **environment,
    }
    command = [RUN, sys.executable, "-c", program]
    done = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stderr


def on_rusticl(features=""):
    """For a test whose parameters, if any, are literals. `features` are Mesa's optional ones."""

    def decorate(function):
        @functools.wraps(function)
        def test(**given):
            module, name = function.__module__, function.__name__
            call = f"import {module}; {module}.{name}.__wrapped__(**{given!r})"
            run(call, RUSTICL_FEATURES=features)

        return test

    return decorate
