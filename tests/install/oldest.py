"""Prints each requirement in pyproject.toml, pinned to the oldest version that it allows."""

import tomllib
from pathlib import Path

declared = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())
project = declared["project"]
for group in (
    declared["build-system"]["requires"],
    project["dependencies"],
    *project["optional-dependencies"].values(),
):
    for requirement in group:
        name, version = requirement.split(">=")
        if name != "torch":  # `make test-torch` takes a much smaller build than PyPI's
            print(f"{name}=={version}")
