import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SAMPLES = [
    pytest.param(sample, id=page.name)
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for sample in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
]


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_sample_runs_on_the_device_and_prints(sample, capsys):
    exec(sample, {})
    assert capsys.readouterr().out


def test_the_coverage_page_is_that_of_the_code():
    page = (ROOT / "docs/coverage.md").read_text()
    for section in runpy.run_path(str(ROOT / "scripts/coverage.py"))["device_sections"]():
        assert section in page
