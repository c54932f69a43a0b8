import os
from pathlib import Path

import pytest
import torch

os.environ["FRIT_FALLBACK"] = "error"
os.environ["FRIT_CACHE_DIR"] = os.devnull
os.environ.setdefault("POCL_CACHE_DIR", str(Path(__file__).parents[2] / "build" / "pocl"))

import frit.torch  # noqa: F401
from frit import _core


@pytest.fixture(autouse=True)
def fresh_start():
    _core.configure()
    torch.manual_seed(0)


@pytest.fixture
def allowed(monkeypatch):
    monkeypatch.setenv("FRIT_FALLBACK", "allow")
