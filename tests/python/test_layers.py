import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def includes_of(folder):
    """The first part of each path that is included in quotes, with the file that includes it."""
    for path in sorted(folder.rglob("*.[ch]pp")):
        for first in re.findall(r'#include "(\w+)/', path.read_text()):
            yield first, str(path.relative_to(ROOT))


def test_a_layer_includes_only_those_above_it_in_the_manual():
    layers = re.findall(r"^\| `src/(\w+)/`", (ROOT / "docs/architecture.md").read_text(), re.M)
    assert sorted(layers) == sorted(folder.name for folder in (ROOT / "src").iterdir())
    for place, layer in enumerate(layers):
        allowed = {"frit", *layers[: place + 1]}
        assert [each for each in includes_of(ROOT / "src" / layer) if each[0] not in allowed] == []


def test_public_headers_include_nothing_private():
    assert {first for first, _ in includes_of(ROOT / "include")} == {"frit"}
