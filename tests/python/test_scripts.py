"""Whole scripts give NumPy's answers under `python -m frit`, with small and with large arrays."""

import functools
import pickle
import re
from pathlib import Path

import pytest

from support import flatten, run_python

FOLDER = Path(__file__).with_name("scripts")
SMALL, MEDIUM, LARGE = 12, 120_000, 600_000


@pytest.fixture(scope="session")
def outcomes(tmp_path_factory):
    @functools.cache
    def run(module, n, place):
        folder = tmp_path_factory.mktemp(module)
        runner = ["-m", "frit"] if place else []
        arguments = *runner, FOLDER / "harness.py", module, n, "results"
        done = run_python(
            *arguments, cwd=folder, FRIT_PLACE=place, FRIT_FALLBACK=None, MPLBACKEND="Agg"
        )
        assert done.returncode == 0, done.stderr
        return pickle.loads((folder / "results").read_bytes())

    return run


def about(leaf):
    return pytest.approx(leaf, rel=1e-9, abs=1e-12, nan_ok=True) if type(leaf) is float else leaf


@pytest.mark.parametrize(
    ("n", "place"),
    [
        (SMALL, "auto"),
        pytest.param(LARGE, "auto", marks=pytest.mark.slow),
        pytest.param(MEDIUM, "device", marks=pytest.mark.slow),
    ],
)
@pytest.mark.parametrize("module", ["with_numpy", "with_libraries"])
def test_every_case_gives_numpys_answer(outcomes, module, n, place):
    expected, got = outcomes(module, n, None), outcomes(module, n, place)
    failed = {k: v for k, v in expected.items() if re.match(r"\w+(Error|Exception): ", str(v))}
    assert failed == {}
    differing = {
        name: (got[name], answer)
        for name, answer in expected.items()
        if flatten(got[name]) != [about(leaf) for leaf in flatten(answer)]
    }
    assert not differing, "\n".join(f"{k}:\n{v[0]}\n{v[1]}" for k, v in differing.items())
