import pytest

from support import run_python


def doctor(**environment):
    done = run_python("-m", "frit", "doctor", **environment)
    assert done.stderr == ""
    assert done.returncode == ("FAULT" in done.stdout)
    return done.stdout


def test_it_lists_all_and_runs_a_kernel_on_each_device(tmp_path):
    report = doctor(FRIT_CACHE_DIR=tmp_path)
    devices = run_python("-m", "frit", "devices").stdout.splitlines()
    assert all(f"{line[2:]}: runs a kernel" in report for line in devices)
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
        "runs a kernel",
    ],
)
def test_it_says_what_to_do_about_settings(mistyped, advice):
    assert advice in mistyped
