"""Prints docs/coverage.md, from the names that `frit.numpy` really has."""

import textwrap
from collections.abc import Iterable

import numpy

import frit.numpy
from frit import _core, _fallback
from frit.numpy import _dispatch


def section(title: str, note: str, names: Iterable[str]) -> str:
    listed = ", ".join(f"`{name}`" for name in sorted(names, key=str.lower))
    return f"## {title}\n\n{note}\n\n{textwrap.fill(listed, 110)}\n"


def device_sections() -> list[str]:
    """These depend on Frit alone, and not on NumPy's version."""
    table = _dispatch.ON_DEVICE
    ufuncs = {name for name, each in table.items() if isinstance(each, _core.numpy._ufunc)}
    return [
        section(
            "Ufuncs on the device",
            "With `out`, `where` and `dtype`, and `reduce`, `accumulate`, `outer` and `at`. "
            "NumPy's other names for\nthem, such as `abs` and `pow`, count too. "
            "`at` falls back for one input, and for most mixed dtypes.",
            ufuncs,
        ),
        section(
            "Functions on the device",
            "The array methods of the same names too. A rare option, such as `unique(axis=0)`, may "
            "fall back.",
            table.keys() - ufuncs,
        ),
        section(
            "Random numbers on the device",
            "From `default_rng`, and as functions of `random`, where `rand`, `randn` and `randint` "
            "join them.",
            frit.numpy.random._ON_DEVICE,
        ),
        section(
            "Transfers",
            "These, and all of `testing`, copy to or from the host by nature, and do not warn.",
            _fallback.TRANSFERS,
        ),
    ]


def fallback_section() -> str:
    on_host = [
        name
        for name in numpy.__all__
        if isinstance(getattr(frit.numpy, name), _fallback.HostObject)
        and name not in _fallback.TRANSFERS
    ]
    note = (
        "These are NumPy's own. A call that takes or gives a Frit array is a "
        "[fallback](arrays.md#the-fallback); so are\nthe other functions of `linalg` "
        "and of the other submodules."
    )
    return section("On the host", note, on_host)


if __name__ == "__main__":
    heading = "# Coverage\n\n`python scripts/coverage.py > docs/coverage.md` writes this page.\n"
    print("\n".join([heading, *device_sections(), fallback_section()]), end="")
