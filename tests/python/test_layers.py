import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
MOST_FILES_IN_A_FOLDER = 30


def layers():
    """The folders of `src`, from the lowest up, as the architecture's table lists them."""
    return re.findall(r"^\| `src/([\w/]+)/`", (ROOT / "docs/architecture.md").read_text(), re.M)


def includes_of(paths):
    """The folder of each header that is included in quotes, with the file that includes it."""
    for path in sorted(paths):
        for folder in re.findall(r'#include "([\w/]+)/[\w.]+"', path.read_text()):
            yield folder, str(path.relative_to(ROOT))


def test_the_manual_lists_every_folder_of_the_core():
    folders = {path.parent.relative_to(ROOT / "src") for path in (ROOT / "src").rglob("*.[ch]pp")}
    assert sorted(layers()) == sorted(map(str, folders))


def test_a_layer_includes_only_the_layers_before_it():
    order = layers()
    for place, layer in enumerate(order):
        allowed = {"frit", "frit/cl", *order[: place + 1]}
        included = includes_of((ROOT / "src" / layer).glob("*.[ch]pp"))
        assert [each for each in included if each[0] not in allowed] == []


def test_no_layer_is_crowded():
    sizes = {layer: len(list((ROOT / "src" / layer).glob("*.*"))) for layer in layers()}
    assert {layer: size for layer, size in sizes.items() if size > MOST_FILES_IN_A_FOLDER} == {}


def test_public_headers_include_nothing_private():
    included = includes_of((ROOT / "include").rglob("*.hpp"))
    assert {folder for folder, _ in included} == {"frit", "frit/cl"}


def test_only_one_folder_knows_the_system_and_the_compiler():
    headers = r"<(unistd|dlfcn|fcntl|pthread|link|execinfo|windows|sys/\w+|\w*intrin)\.h>"
    others = r"\b(__builtin_\w+|__u?int128\w*|__attribute__|_WIN32|__x86_64__|getenv)\b"
    found = []
    for folder in ["src", "include", "bindings"]:
        for path in (ROOT / folder).rglob("*.[ch]pp"):
            # The strings hold OpenCL C.
            code = re.sub(r'(?s)R"(\w*)\(.*?\)\1"|"(\\.|[^"\\\n])*"', "", path.read_text())
            if not path.is_relative_to(ROOT / "src/os") and re.search(f"{headers}|{others}", code):
                found.append(path)
    assert found == []
