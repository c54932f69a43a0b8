"""`FRIT_OPENCL_LIBRARY`. Under Wine, the C++ tests call a driver that has no usable table."""

import re
from pathlib import Path

import pytest

from support import output_of, run_python

ROOT = Path(__file__).parents[2]
PROGRAM = """
import frit, frit.numpy as np
from frit import cl
queue = cl.CommandQueue(cl.create_some_context())
held = cl.UserEvent(queue.context)
marker = cl.enqueue_marker(queue, wait_for=[held])
held.set_status(cl.command_execution_status.COMPLETE)
marker.wait()
print(np.sort(np.arange(1000)[::-1] * 2).cumsum()[-1], frit.stats()["kernels_launched"] > 0)
"""


def test_a_named_library_runs_arrays_and_commands():
    assert output_of(PROGRAM, FRIT_OPENCL_LIBRARY="libOpenCL.so.1") == "999000 True"


@pytest.mark.parametrize(
    ("library", "message"),
    [
        ("libgone.so", "FRIT_OPENCL_LIBRARY=libgone.so cannot be loaded"),
        ("libm.so.6", "libm.so.6 is no library of OpenCL 1.2: it lacks clBuildProgram"),
    ],
)
def test_a_wrong_library_is_named_in_the_error_and_by_the_doctor(library, message):
    assert message in run_python("-c", PROGRAM, FRIT_OPENCL_LIBRARY=library).stderr
    report = run_python("-m", "frit", "doctor", FRIT_OPENCL_LIBRARY=library).stdout
    assert f"FAULT FRIT_OPENCL_LIBRARY={library}\n        To do: {message}" in report
    assert "Drivers" not in report
    adopting = "from frit import cl; cl.Event.from_int_ptr(4096)"
    refused = run_python("-c", adopting, FRIT_OPENCL_LIBRARY=library)
    assert refused.returncode == 1
    assert message in refused.stderr


def test_the_table_has_each_function_that_the_core_calls():
    listed = re.findall(r"ENTRY\((cl\w+)\)", (ROOT / "src/cl/driver/exports.cpp").read_text())
    files = [path for folder in ["src", "bindings"] for path in (ROOT / folder).rglob("*.[ch]pp")]
    code = "".join(path.read_text() for path in files)
    called = re.findall(r"(?:\.|->|CALL\()(cl[A-Z]\w+)\b(?!##)", code)
    called += re.findall(r"FRIT_CL_SINCE\([^;]*?(cl[A-Z]\w+)\)", code)
    counted = re.findall(r"^FRIT_COUNTED\(\w+, (\w+)\)", code, re.M)
    called += [verb + kind for verb in ["clRetain", "clRelease"] for kind in counted]
    assert set(called) == set(listed)
