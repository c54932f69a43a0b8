import re
import runpy
from pathlib import Path

import pytest

from support import on_two_ranks, run_python

ROOT = Path(__file__).parents[2]
SAMPLES = [
    pytest.param(sample, id=page.name)
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for sample in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    if "import torch" not in sample  # tests/torch runs those
]


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_sample_runs_on_the_device_and_prints(sample, capsys, tmp_path):
    script = tmp_path / "sample.py"
    script.write_text(sample)
    if "mpi4py" in sample:
        assert on_two_ranks(script)
    elif "__main__" in sample or "os.environ" in sample:  # it needs a process of its own
        done = run_python(script)
        assert done.returncode == 0, done.stderr
        assert done.stdout
    else:
        exec(sample, {})
        assert capsys.readouterr().out


def test_the_code_that_contributors_are_shown_is_the_real_code():
    def squeezed(text):
        return " ".join(text.split())

    files = [path for top in ("src", "bindings") for path in (ROOT / top).rglob("*.[ch]pp")]
    code = squeezed(" ".join(path.read_text() for path in files))
    page = (ROOT / "docs/contributing.md").read_text()
    excerpts = re.findall(r"```cpp\n(.*?)```", page, re.DOTALL)
    assert len(excerpts) > 5
    assert [each for each in excerpts if squeezed(each) not in code] == []


def test_the_coverage_page_is_that_of_the_code():
    page = (ROOT / "docs/coverage.md").read_text()
    for section in runpy.run_path(str(ROOT / "scripts/coverage.py"))["device_sections"]():
        assert section in page


def test_the_charts_are_those_of_the_figures():
    for file, chart in runpy.run_path(str(ROOT / "scripts/chart.py"))["CHARTS"].items():
        assert (ROOT / "docs" / file).read_text() == chart()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    pages = sorted(ROOT.glob("docs/*.md"))
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *pages]:
        prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {path}#{anchor}"
    assert all(f"(docs/{page.name})" in (ROOT / "README.md").read_text() for page in pages)
