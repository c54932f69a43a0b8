from pathlib import Path

import pytest

from support import on_two_ranks


@pytest.mark.slow
def test_data_parallel_training():
    assert on_two_ranks(Path(__file__).with_name("ranks.py")) == "2 ranks passed\n"
