import numpy
import pytest

import frit
from frit import _device_checks, _doctor
from support import run_python


def doctor(**environment):
    done = run_python("-m", "frit", "doctor", **environment)
    assert done.stderr == ""
    assert done.returncode == ("FAULT" in done.stdout)
    return done.stdout


def test_it_lists_all_and_checks_each_device(tmp_path):
    report = doctor(FRIT_CACHE_DIR=tmp_path)
    devices = run_python("-m", "frit", "devices").stdout.splitlines()
    assert all(line[2:] in report for line in devices)
    for part in ["products: the results are those of NumPy", " GB/s", " GFLOP/s", "driver: "]:
        assert report.count(part) == len(devices)
    assert f"NumPy {numpy.__version__}" in report
    assert all(part in report for part in ["libOpenCL.so", ".icd: ", str(tmp_path), "All is well"])


def test_it_says_what_to_do_about_drivers(tmp_path):
    (tmp_path / "gone.icd").write_text("libgone.so\n")
    (tmp_path / "libnvidia-opencl.so.1").touch()
    report = doctor(
        OCL_ICD_VENDORS=tmp_path, OCL_ICD_FILENAMES=None, LD_LIBRARY_PATH=tmp_path, FRIT_DEVICE=None
    )
    assert "gone.icd: libgone.so: cannot open" in report
    assert "libpocl.so.2 is installed, and no vendor file lists it" in report
    assert "apt-get install pocl-opencl-icd" in report


def test_it_lists_the_driver_that_pip_installs(monkeypatch, tmp_path):
    driver = tmp_path / "libintelocl.so"
    monkeypatch.setattr(frit, "_SPARE_CPU_DRIVER", str(driver))
    assert not any(str(driver) in each.text for each in _doctor._drivers(set()))
    driver.touch()
    assert any(str(driver) in each.text for each in _doctor._drivers(set()))


def test_a_wrong_result_is_a_fault(monkeypatch, capsys):
    monkeypatch.setitem(_device_checks.PROGRAMS, "maps", lambda np, x: x + (np is numpy))
    _device_checks.main(["maps"])
    assert capsys.readouterr().out.startswith("maps\tfault\t34453 of 34453 results are wrong")


def test_the_checks_go_on_after_a_crash(monkeypatch):
    crash = "import os; from frit import _device_checks as checks; "
    crash += "checks.PROGRAMS['scans'] = lambda *_: os.abort(); "
    monkeypatch.setattr(_doctor, "RUN_CHECKS", crash + _doctor.RUN_CHECKS)
    monkeypatch.setattr(_device_checks, "NAMES", ["maps", "scans", "masks"])
    findings = list(_doctor._checks(str(frit.default_device().index)))
    assert [bool(each.advice) for each in findings] == [False, True, False]
    assert findings[1].text == "scans: the process died of signal 6"


@pytest.fixture(scope="module")
def mistyped():
    return doctor(
        FRIT_CACHE_DIR="/dev/null/below",
        FRIT_DEVICE="abacus",
        FRIT_FALLBACK="never",
        FRIT_MEMORY_LIMIT="4 gigs",
        FRIT_MEMORY_LIMT="4G",
    )


@pytest.mark.parametrize(
    "advice",
    [
        "/dev/null/below cannot be written",
        "FRIT_DEVICE=abacus matches no device; give gpu",
        "is not one of warn",
        "write it like 512M or 4G",
        "no such setting; use FRIT_MEMORY_LIMIT\n",
        "maps: the results are those of NumPy",
    ],
)
def test_it_says_what_to_do_about_settings(mistyped, advice):
    assert advice in mistyped
