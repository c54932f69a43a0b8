"""`python -m frit`, `frit devices`, and finding drivers."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import frit
from support import output_of, run_python

ROOT = Path(__file__).parents[2]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def test_numpy_is_replaced_for_the_scripts_own_modules_only(tmp_path):
    write(tmp_path / "app/helper.py", "from numpy import ones\nfrom numpy.random import rand")
    write(tmp_path / "app/venv/site-packages/installed.py", "import numpy")
    script = write(
        tmp_path / "app/main.py",
        "import sys, numpy.linalg, numpy as np, helper, installed\n"
        "arrays = np.ones(1), helper.ones(1), helper.rand(1), installed.numpy.ones(1)\n"
        "print(*(type(a).__module__.split('.')[0] for a in arrays), numpy is np)\n"
        "print(__name__, *sys.argv[1:])\n"
        "sys.exit(3)",
    )
    packages = os.pathsep.join([str(tmp_path / "app/venv/site-packages"), *sys.path])
    done = run_python("-m", "frit", "--as", "numpy", script, "-m", "--as", "x", PYTHONPATH=packages)
    assert done.stdout.splitlines() == ["frit frit frit numpy True", "__main__ -m --as x"], (
        done.stderr
    )
    assert done.returncode == 3


def test_a_module_among_installed_packages_leaves_them_alone(tmp_path):
    packages = tmp_path / "site-packages"
    write(packages / "other.py", "import numpy")
    write(packages / "tool.py", "import numpy, other; print(numpy.__name__, other.numpy.__name__)")
    path = os.pathsep.join([str(packages), *sys.path])
    assert run_python("-m", "frit", "-m", "tool", PYTHONPATH=path).stdout == "frit.numpy numpy\n"


@pytest.fixture
def installed(tmp_path):
    """The setting by which `mine` and `other` are installed packages."""
    source = "import numpy as np\ndef double(x): return type(x * 2).__module__, np.__name__"
    for name in ("mine/__init__.py", "other.py"):
        write(tmp_path / "site-packages" / name, source)
    return {"PYTHONPATH": os.pathsep.join([str(tmp_path / "site-packages"), *sys.path])}


USES_BOTH = "print(*mine.double(np.ones(1)), *other.double(np.ones(1)))"


def test_also_gives_frit_to_an_installed_package(tmp_path, installed):
    script = write(tmp_path / "app/main.py", f"import mine, other, numpy as np; {USES_BOTH}")
    done = run_python("-m", "frit", "--also", "mine", script, **installed)
    assert done.stdout.split() == ["frit.numpy", "frit.numpy", "numpy", "numpy"], done.stderr
    done = run_python("-m", "frit", "--also", "mien", script, **installed)
    assert (done.returncode, done.stderr) == (2, "frit: --also: there is no package named mien\n")


@pytest.mark.parametrize(
    "start",
    [
        "frit.install('mine'); import mine, other, numpy as np",
        "import mine, other, numpy as np; frit.install('mine')",
    ],
)
def test_install_does_the_same_in_a_running_interpreter(start, installed):
    printed = output_of(f"import frit; {start}; {USES_BOTH}", **installed)
    assert printed.split() == ["frit.numpy", "frit.numpy", "numpy", "numpy"]


def test_ipython_loads_it_and_shows_an_array_without_taking_it(tmp_path):
    program = """
        import frit
        from IPython.core.interactiveshell import InteractiveShell
        shell = InteractiveShell.instance()
        for cell in ("import numpy as np", "%load_ext frit", "from numpy import ones",
                     "x = np.arange(10**6) * ones(1, int)", "x"):
            shell.run_cell(cell).raise_error()
        print(frit._core.is_on_host(shell.user_ns["x"]))
    """
    shown, is_on_host = output_of(program, IPYTHONDIR=tmp_path, FRIT_PLACE=None).rsplit("\n", 1)
    assert "999999]" in shown
    assert is_on_host == "False"


def test_a_module_runs_too(tmp_path):
    write(tmp_path / "tool/__init__.py", "import numpy")
    write(
        tmp_path / "tool/__main__.py", "import sys, tool; print(tool.numpy.__name__, sys.argv[1:])"
    )
    done = run_python("-m", "frit", "-m", "tool", "--flag", cwd=tmp_path)
    assert done.stdout.strip() == "frit.numpy ['--flag']", done.stderr


@pytest.mark.parametrize("arguments", [["missing.py"], ["-m", "missing"]])
def test_a_missing_program_is_named(arguments):
    done = run_python("-m", "frit", *arguments)
    assert done.returncode == 2
    assert "missing" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_command_with_more_words_is_not_taken_for_a_script():
    assert "usage: frit" in run_python("-m", "frit", "doctor", "--help").stdout
    assert "cache does not take purge" in run_python("-m", "frit", "cache", "purge").stderr


def test_the_main_job_runs_unchanged():
    script = ROOT / "examples/row_sum.py"
    runs = run_python(script, 300), run_python("-m", "frit", script, 300)
    assert [run.stderr for run in runs] == ["", ""]
    on_numpy, on_frit = (float(run.stdout.split()[1]) for run in runs)
    assert on_frit == pytest.approx(on_numpy, rel=0.05)  # the random numbers differ


def test_the_benchmark_checks_and_compares():
    options = ["--shrink", 40, "--peers", "numpy", "--cases", "stencil"]
    done = run_python(ROOT / "benchmarks/run.py", *options)
    assert done.returncode == 0, done.stdout + done.stderr
    assert frit.default_device().name in done.stdout
    assert done.stdout.count("error 0.0e+00") == 2


def test_the_benchmark_of_whole_programs_gives_a_row_for_each():
    done = run_python(ROOT / "benchmarks/programs.py", "--programs", "orbit", FRIT_PLACE=None)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[-1].startswith("| An orbit")


@pytest.mark.slow
def test_the_benchmark_of_patterns_checks_each_of_them():
    done = run_python(ROOT / "benchmarks/patterns.py", "--shrink", 32, FRIT_PLACE=None)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines()[-1].startswith("| `rfft2`")


def test_the_sweep_draws_a_cell_for_each_size(tmp_path):
    options = ["--kinds", "sum", "mask", "--largest", 100, "--chart", tmp_path / "sweep.svg"]
    done = run_python(ROOT / "benchmarks/sweep.py", *options, FRIT_PLACE=None)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "sweep.svg").read_text("utf-8").count("opacity") == 6


def test_devices_marks_the_one_in_use():
    lines = run_python("-m", "frit", "devices").stdout.splitlines()
    device = frit.default_device()
    assert len(lines) == len(frit.devices())
    assert lines[device.index].startswith(f"* {device.index}: {device.name} ({device.type}, ")
    assert device is frit.devices()[device.index]


def test_pocl_answers_to_its_short_name():
    source = "import frit; print(frit.default_device().platform)"
    assert run_python("-c", source, FRIT_DEVICE="PoCL").stdout.startswith("Portable")


def test_a_wish_that_matches_no_device_lists_them():
    done = run_python("-c", "import frit.numpy as np; np.ones(1)", FRIT_DEVICE="abacus")
    assert "RuntimeError: FRIT_DEVICE=abacus matches no device" in done.stderr
    assert frit.default_device().name in done.stderr


@pytest.fixture
def no_listed_driver(tmp_path):
    """An environment whose loader lists nothing, and in which NVIDIA's library does not load."""
    write(tmp_path / "libnvidia-opencl.so.1", "")
    return {
        "OCL_ICD_VENDORS": tmp_path,
        "OCL_ICD_FILENAMES": None,
        "FRIT_DEVICE": None,
        "LD_LIBRARY_PATH": tmp_path,
    }


def test_without_a_driver_a_script_runs_on_numpy_after_one_warning(no_listed_driver, place):
    program = """if True:
        import frit, frit.numpy as np
        frit.synchronize()
        x = np.random.rand(500, 500) * 0 + np.arange(500)
        print(frit.devices(), (x @ x).max(), np.linalg.matrix_rank(x), x.device)
        try:
            frit.nn.Linear(2, 2)
        except RuntimeError as error:
            print(error)
    """
    done = run_python("-W", "always", "-c", program, **no_listed_driver)
    listed, message = done.stdout.splitlines()
    assert listed == "[] 62250250.0 1 cpu"
    assert "apt-get install pocl-opencl-icd" in message
    assert done.stderr.count("Warning") == done.stderr.count(message) == 1
    done = run_python("-m", "frit", "devices", **no_listed_driver)
    assert (done.returncode, done.stderr.strip()) == (1, f"frit: {message}")


def test_an_nvidia_driver_that_the_loader_does_not_list_is_found(no_listed_driver, tmp_path):
    """A library of that name stands in for it, with the entry points of PoCL."""
    pocl = Path("/etc/OpenCL/vendors/pocl.icd").read_text().strip()
    stand_in = tmp_path / "libnvidia-opencl.so.1"
    link = ["-Wl,--no-as-needed", pocl if "/" in pocl else f"-l:{pocl}"]
    subprocess.run(["c++", "-shared", "-o", stand_in, *link], check=True)
    assert (
        output_of("import frit.numpy as np; print(np.arange(4).sum())", **no_listed_driver) == "6"
    )


def test_as_torch_names_what_is_missing(tmp_path):
    (tmp_path / "torch.py").write_text("raise ModuleNotFoundError(name='torch')")
    (tmp_path / "script.py").write_text("print('started')")
    done = run_python("-m", "frit", "--as", "torch", tmp_path / "script.py")
    assert (done.returncode, done.stdout) == (2, "")
    assert (
        done.stderr == "frit: --as torch: this needs torch; install it, or the extra frit[torch]\n"
    )
