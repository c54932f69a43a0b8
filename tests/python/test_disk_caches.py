"""Frit's cache of kernels and PoCL's, under damage and between processes."""

import os
import signal
import stat
import subprocess
import sys

import pytest

import shim
from support import output_of, run_python

WORK = """
import frit, frit.cl as cl, frit.numpy as np
context = cl.create_some_context(interactive=False)
kernel = cl.Program(context, "kernel void k(global long *x) { x[0] += 1; }").build().k
x = np.arange(10_000) * 3
kernel(cl.CommandQueue(context), (1,), None, x)
assert int(x[0]) == 1 and int(x[-1]) == 29_997
print(frit.stats()["kernels_compiled"])
"""


@pytest.fixture
def settings(tmp_path):
    (tmp_path / "tmp").mkdir()
    places = {"FRIT_CACHE_DIR": tmp_path / "cache", "TMPDIR": tmp_path / "tmp", "HOME": tmp_path}
    return {**places, "POCL_CACHE_DIR": None, "XDG_CACHE_HOME": None, "FRIT_DEVICE": "portable"}


def compiled(settings):
    return int(output_of(WORK, **settings))


def code_in(folder):
    files = [*folder.rglob("program.bc"), *folder.glob("??/**/*.so")]
    assert files
    return files


def test_damage_to_pocls_cache_takes_nothing_down(settings):
    folder = settings["FRIT_CACHE_DIR"]
    compiled(settings)
    for damage in ("cut, as by a crash", "empty", "overwritten"):
        for file in code_in(folder / "pocl"):
            before, content = file.stat(), file.read_bytes()
            if damage == "overwritten":
                file.write_bytes(content[:200] + b"x" * 800 + content[1000:])
            else:
                os.truncate(file, 0 if damage == "empty" else 1000)
                os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        for entry in folder.glob("*.frit1"):
            entry.unlink()
        assert compiled(settings) == 2
    whole = {file: file.stat().st_ino for file in code_in(folder / "pocl")}
    output_of("import frit; frit.devices()", **settings)
    assert whole == {file: file.stat().st_ino for file in code_in(folder / "pocl")}


def test_the_folder_may_be_deleted_while_a_process_runs(settings):
    program = f"import frit, shutil; frit.devices(); shutil.rmtree('{settings['FRIT_CACHE_DIR']}')"
    assert output_of(program + WORK, **settings) == "2"


def test_clearing_mends_a_cache_that_the_user_chose_for_pocl(settings, tmp_path):
    settings["POCL_CACHE_DIR"] = chosen = tmp_path / "own"
    compiled(settings)
    assert "0.0 MiB" not in run_python("-m", "frit", "cache", **settings).stdout.splitlines()[1]
    for file in code_in(chosen):
        os.truncate(file, 100)
    (chosen / "notes.txt").write_text("the user's")
    done = run_python("-m", "frit", "cache", "clear", **settings)
    assert (done.returncode, done.stdout.count("0.0 MiB")) == (0, 2)
    assert (chosen / "notes.txt").exists()
    assert compiled(settings) == 2


def test_a_folder_that_cannot_be_written_costs_only_builds(settings, tmp_path):
    (tmp_path / "file").touch()
    settings |= {"FRIT_CACHE_DIR": None, "HOME": tmp_path / "file"}
    assert compiled(settings) == compiled(settings) == 2
    assert not list(settings["TMPDIR"].iterdir())


def test_child_processes_do_not_inherit_pocls_folder(settings):
    program = "import frit, os; frit.devices(); os.system('echo [$POCL_CACHE_DIR]')"
    assert output_of(program, **settings) == "[]"


def test_entries_are_private_and_those_that_others_can_write_are_not_loaded(settings):
    compiled(settings)
    folder = settings["FRIT_CACHE_DIR"]
    entries = list(folder.glob("*.frit1"))
    assert {stat.S_IMODE(path.stat().st_mode) for path in [folder, *entries]} == {0o700, 0o600}
    entries[0].chmod(0o666)
    assert [compiled(settings), compiled(settings)] == [1, 0]


def test_the_binary_of_a_users_program_is_asked_of_pocl_only_once_it_pays(shim_library, tmp_path):
    program = """
import frit.cl as cl
context = cl.create_some_context(interactive=False)
for _ in range(9):
    with shim.failing(0, name="WithBinary"):
        cl.Program(context, "kernel void a(int x) {} kernel void b(int x) {}").build()
    print(shim.read("calls"), end="")
"""
    assert shim.run(shim_library, program, FRIT_CACHE_DIR=str(tmp_path)) == "000000011"


def test_a_driver_update_misses(shim_library, tmp_path):
    counts = [
        shim.run(shim_library, WORK, {"driver_update": update}, FRIT_CACHE_DIR=str(tmp_path))
        for update in (0, 0, 1)
    ]
    assert counts == ["2", "0", "2"]


def test_processes_share_a_cold_cache_while_some_are_killed(settings):
    variables = {k: str(v) for k, v in {**os.environ, **settings}.items() if v is not None}
    command = [sys.executable, "-c", WORK]
    workers = [
        subprocess.Popen(command, env=variables, stdout=subprocess.DEVNULL) for _ in range(5)
    ]
    for pattern, victim in zip(["pocl/tempfile*", "pocl/??", "*.frit1*"], workers, strict=False):
        while victim.poll() is None and not any(settings["FRIT_CACHE_DIR"].glob(pattern)):
            os.sched_yield()
        victim.send_signal(signal.SIGKILL)
    assert [worker.wait() for worker in workers][3:] == [0, 0]
    assert compiled(settings) == 0


@pytest.mark.slow
def test_frits_own_kernels_build_without_pocls_header(settings):
    program = """
        import numpy, frit, frit.numpy as np
        frit._core.configure(fusion="always")
        for dtype in ("f2", "f8", "i2"):
            x = np.arange(1, 9).astype(dtype)
            ufuncs = [getattr(np, k) for k, v in vars(numpy).items() if type(v) is numpy.ufunc]
            usable = [f for f in ufuncs if frit._core.runs_on_device(f) and not f.signature]
            fitting = [f for f in usable if x.dtype.char * f.nin + "->" in str(f.types)]
            frit.compute(*(f(*[x] * f.nin) for f in fitting if f.nout == 1))
            frit.compute(np.sort(x), x.cumsum(), x[x > 2], x[x.argsort()], x.max())
        print(frit._core.all_counters()["programs_built"])
    """
    built = int(output_of(program, **settings))
    entries = {file.read_bytes() for file in settings["FRIT_CACHE_DIR"].glob("*.frit1")}
    assert sum(b"// Built-in functions" in entry for entry in entries) == built > 10
