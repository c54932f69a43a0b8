"""The structure of the Python front, and its interface with the C++ core."""

import ast
import graphlib
import importlib
import inspect
import re
from pathlib import Path

import pytest

import frit
from frit import _front
from support import output_of

BINDINGS = Path(__file__).parents[2] / "bindings"
PACKAGE = Path(frit.__file__).parent
MODULES = {
    ".".join(("frit", *path.relative_to(PACKAGE).with_suffix("").parts)).removesuffix(
        ".__init__"
    ): path
    for path in sorted(PACKAGE.rglob("*.py"))
}
# tests/torch looks at the modules that need PyTorch.
PUBLIC_MODULES = [name for name in MODULES if "._" not in name and ".torch" not in name]


def bindings():
    for path in sorted(BINDINGS.rglob("*.[ch]pp")):
        yield str(path.relative_to(BINDINGS)), path.read_text()


def test_both_sides_declare_the_same_interface():
    declared = re.findall(r'Entry (\w+)\{"(\w+)"\}', (BINDINGS / "front.hpp").read_text())
    supplied = [name for name, value in vars(_front).items() if inspect.isfunction(value)]
    assert declared == [(name, name) for name in supplied]
    assert [name for name in supplied if getattr(_front, name)() is None] == []
    used = {name for _, text in bindings() for name in re.findall(r"\bfront::(\w+)", text)}
    assert set(supplied) - used == set()


def test_only_the_interface_imports_a_module_of_frit():
    """Other files may import foreign modules, by literal names, and may name Frit's types."""
    foreign = "builtins|ml_dtypes|numpy|operator|torch"
    imports = re.compile(rf'(?:\bimport_|PyImport_\w+)\(\s*(?!"(?:{foreign})\b)')
    private_name = re.compile(r'"frit(?:\.\w+)*\._(?!core\.\w)')
    found = [name for name, text in bindings() if imports.search(text) or private_name.search(text)]
    assert found == ["front.cpp"]


def imported_by(path):
    """Frit's modules that a file imports anywhere, in functions and for type checkers too."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import, which this test cannot follow"
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                is_module = submodule in MODULES or submodule == "frit._core"
                yield submodule if is_module else node.module


def test_no_imports_form_a_circle():
    graph = {name: set(imported_by(path)) & MODULES.keys() for name, path in MODULES.items()}
    assert "frit.cl._array_views" in graph["frit.cl._array"]
    graphlib.TopologicalSorter(graph).prepare()


def is_written_here(value):
    if inspect.isclass(value):
        path = MODULES.get(value.__module__)
        return bool(path and re.search(rf"^class {value.__name__}\b", path.read_text(), re.M))
    return inspect.isfunction(value) and Path(value.__code__.co_filename).is_relative_to(PACKAGE)


def undocumented(module):
    for name in getattr(module, "__all__", vars(module)):
        value = vars(module).get(name)
        if name.startswith("_") or not is_written_here(value):
            continue
        if not value.__doc__:
            yield name
        for member in dir(value) if inspect.isclass(value) else ():
            found = getattr(value, member)
            function = getattr(found, "fget", getattr(found, "__func__", found))
            is_public = not member.startswith("_") or member == "__call__"
            if is_public and is_written_here(function) and not inspect.getdoc(found):
                yield f"{name}.{member}"


@pytest.mark.parametrize("name", PUBLIC_MODULES)
def test_public_names_have_docstrings(name):
    module = importlib.import_module(name)
    assert module.__doc__
    assert list(undocumented(module)) == []


@pytest.mark.parametrize("stub", ["_core.pyi", "cl/_cl.pyi", "cupy/_kernels.pyi"])
def test_the_stubs_have_docstrings(stub):
    definitions = ast.parse((PACKAGE / stub).read_text()).body
    assert [
        node.name
        for node in definitions
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and not ast.get_docstring(node)
    ] == []


def test_a_script_with_small_arrays_imports_little(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, numpy as np\nfloat(np.ones(3) @ np.ones(3))\nprint(*sys.modules)"
    )
    source = f"""
        import sys
        from frit._cli import main
        sys.argv = ["frit", {str(script)!r}]
        main()
    """
    loaded = set(output_of(source, FRIT_PLACE="auto").split())
    assert "frit.numpy" in loaded
    slow = {"argparse", "dataclasses", "json", "numpy.random", "numpy.typing", "frit.cl"}
    assert loaded & slow <= set(output_of("import sys, numpy; print(*sys.modules)").split())


def test_a_state_that_numpy_shows_before_frits_first_draw_fixes_the_numbers():
    source = """
        import frit.numpy as np
        import numpy
        twin = numpy.random.RandomState()
        twin.set_state(numpy.random.get_state())
        print((np.random.random(2**20) == twin.random_sample(2**20)).all())
    """
    assert output_of(source, FRIT_PLACE="auto").strip() == "True"
