import json

import pytest

import frit
import frit.numpy as np
from support import uniform


@pytest.fixture
def profile():
    x = np.array(uniform(100_000))
    frit.compute(x + 1)
    with frit.profile() as profile:
        for _ in range(3):
            frit.compute(x + 1)
        float(x[0])
    frit.compute(x + 1)
    return profile


def test_it_counts_the_kernels_inside_the_block(profile):
    (kernel,) = profile.kernels
    assert (kernel.count, kernel.bytes) == (3, 3 * 2 * 800_000)
    assert kernel.gigabytes_per_second == pytest.approx(kernel.bytes / kernel.seconds / 1e9)
    assert kernel.name in str(profile)
    assert set(profile.host) == {"launch", "download", "wait", "other"}


def test_it_saves_a_chrome_trace(profile, tmp_path):
    profile.save(tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    kernels = [event for event in events if event["name"] == profile.kernels[0].name]
    assert [(event["ph"], event["tid"]) for event in kernels] == [("X", 1)] * 3
    assert sum(event["dur"] for event in kernels) == pytest.approx(profile.kernels[0].seconds * 1e6)


def test_profiles_do_not_nest():
    with frit.profile(), pytest.raises(ValueError, match="do not nest"), frit.profile():
        pass


def test_resetting_restarts_the_peak_from_what_is_in_use():
    kept = np.array(uniform(1024))
    np.array(uniform(100_000))
    frit.reset_stats()
    in_use = frit.stats()["bytes_in_use"]
    assert in_use >= kept.nbytes
    assert frit.stats() == {
        "kernels_launched": 0,
        "kernels_compiled": 0,
        "bytes_in_use": in_use,
        "peak_bytes": in_use,
        "host_fallbacks": 0,
    }
