"""`frit doctor`: what OpenCL there is, whether it works, and what to do if not."""

import ctypes
import difflib
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import numpy

import frit
from frit import _core, _device_checks, _fallback

INHERITED = ["FRIT_CACHE_DIR", "FRIT_OPENCL_LIBRARY"]
SETTINGS = [*INHERITED, "FRIT_DEVICE", "FRIT_FALLBACK", "FRIT_PLACE", "FRIT_MEMORY_LIMIT"]
LOADER = "libOpenCL.so.1"
# Part of each platform's name, by its library.
DRIVERS = {
    "libnvidia-opencl.so.1": "NVIDIA",
    "libamdocl64.so": "AMD",
    "libigdrcl.so": "Intel",
    "libintelocl.so": "Intel",
    "libRusticlOpenCL.so.1": "rusticl",
    "libpocl.so.2": "Portable",
}
PATIENCE = 120  # seconds
LEAST_FREE_BYTES = 64 << 20

# Whatever touches a driver runs in a process of its own, so that a crash is only a finding.
LIST_DEVICES = """
from frit import _core
for device in _core.devices():
    print(device.index, device.platform, _core.describe(device), sep="\\t")
"""
RUN_CHECKS = "from frit import _device_checks; _device_checks.main({!r})"


@dataclass(frozen=True)
class Finding:
    text: str
    advice: str = ""  # a fault has some


def _run(program: str, **settings: str) -> tuple[str, str]:
    """Its output, and what went wrong. It inherits only some of Frit's settings."""
    variables = {k: v for k, v in os.environ.items() if k in INHERITED or k not in SETTINGS}
    try:
        done = subprocess.run(
            [sys.executable, "-c", program],
            env=variables | settings,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=PATIENCE,
        )
    except subprocess.TimeoutExpired as late:
        return (late.stdout or b"").decode(errors="replace"), f"no answer in {PATIENCE} s"
    if done.returncode < 0:
        return done.stdout, f"the process died of signal {-done.returncode}"
    message = done.stderr.rpartition("Error: ")[2].strip()
    return done.stdout, (message or f"exit status {done.returncode}") if done.returncode else ""


def _load_error(library: str) -> str:
    return _run(f"import ctypes, frit; ctypes.CDLL({library!r}, {os.RTLD_LAZY})")[1]


def _loader() -> Iterator[Finding]:
    try:
        ctypes.CDLL(LOADER)
    except OSError:
        yield Finding(f"no {LOADER}; Frit reads the vendor files itself")
        return
    maps = Path("/proc/self/maps").read_text(errors="replace").splitlines()
    paths = {line.split(maxsplit=5)[-1] for line in maps if "libOpenCL.so" in line}
    yield Finding(", ".join(sorted(paths)) or LOADER)


def _vendor_files() -> dict[Path, str]:
    """The library that each names."""
    place = Path(os.environ.get("OCL_ICD_VENDORS") or "/etc/OpenCL/vendors")
    files = [place] if place.suffix == ".icd" else sorted(place.glob("*.icd"))
    readable = [file for file in files if os.access(file, os.R_OK)]
    return {file: file.read_text(errors="replace").strip() for file in readable}


def _drivers(platforms: set[str]) -> Iterator[Finding]:
    listed = _vendor_files()
    for file, library in listed.items():
        if error := _load_error(library):
            yield Finding(f"{file}: {error}", "reinstall that driver, or remove the file")
        else:
            yield Finding(f"{file}: {library}")
    if os.path.exists(frit._SPARE_CPU_DRIVER):
        yield Finding(f"{frit._SPARE_CPU_DRIVER}, for use if no other driver has a CPU device")
    for library, maker in DRIVERS.items():
        stem = library.partition(".")[0]
        if any(stem in each for each in listed.values()) or _load_error(library):
            continue
        if any(maker in each for each in platforms):
            yield Finding(f"{library}, without a vendor file")
        else:
            yield Finding(
                f"{library} is installed, and no vendor file lists it",
                f"write its name into /etc/OpenCL/vendors/{stem.removeprefix('lib')}.icd, or into "
                "such a file in the folder that OCL_ICD_VENDORS names",
            )


def _devices(rows: list[list[str]], error: str) -> Iterator[Finding]:
    if error:
        yield Finding(f"listing them failed: {error}", "reinstall the drivers above, one at a time")
    elif not rows:
        yield Finding("none", _run("import frit; frit.default_device()")[1].partition(". ")[2])
    for _, _, description in rows:
        yield Finding(description)


def _checks(index: str) -> Iterator[Finding]:
    """A crash ends only the check that was running, and a new process takes the rest."""
    settings = {"FRIT_DEVICE": index, "FRIT_PLACE": "device", "FRIT_FALLBACK": "error"}
    advice = "run `frit cache clear`; if it still fails, update the driver, or report it"
    left = _device_checks.NAMES
    while left:
        output, error = _run(RUN_CHECKS.format(left), **settings)
        rows = [line.split("\t") for line in output.splitlines() if line.count("\t") == 2]
        if len(rows) < len(left):
            rows.append([left[len(rows)], "fault", error])
        for name, verdict, remark in rows:
            text = f"{name}: {remark or 'the results are those of NumPy'}"
            yield Finding(text, "" if verdict == "ok" else advice)
        left = [] if error.startswith("no answer") else left[len(rows) :]


def _versions() -> Iterator[Finding]:
    own = next((each.version for each in metadata.distributions(name="frit")), "from source")
    yield Finding(f"Frit {own}, NumPy {numpy.__version__}, Python {platform.python_version()}")
    yield Finding(platform.platform())


def _folder_fault(folder: Path) -> str:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        return f"cannot be written ({error.strerror})"
    if shutil.disk_usage(folder).free < LEAST_FREE_BYTES:
        return "is on a full disk"
    return "" if folder.stat().st_uid == os.geteuid() else "belongs to another user"


def _caches() -> Iterator[Finding]:
    own, pocls = map(os.fsdecode, _core.cache_folders())
    if own == os.devnull:
        yield Finding("none, as FRIT_CACHE_DIR asks")
    elif fault := _folder_fault(Path(own)) if own else "has no place, since HOME is unset":
        advice = "set FRIT_CACHE_DIR to a folder of your own, or each run builds its kernels again"
        yield Finding(f"{own or 'it'} {fault}", advice)
    else:
        yield Finding(own)
    if os.environ.get("POCL_CACHE_DIR", "").strip():
        fault = _folder_fault(Path(pocls))
        yield Finding(f"POCL_CACHE_DIR={pocls} {fault}".strip(), fault and "unset it")


def _setting_fault(name: str, value: str, has_devices: bool) -> str:
    if name not in SETTINGS:
        likely = difflib.get_close_matches(name, SETTINGS, 1, 0.75) or SETTINGS
        return f"Frit has no such setting; use {' or '.join(likely)}"
    try:
        if name == "FRIT_MEMORY_LIMIT":
            _core.parse_bytes(name, value.encode(errors="replace").decode())
        elif name == "FRIT_FALLBACK":
            _fallback.chosen_mode()
        elif name == "FRIT_PLACE":
            _core.check_place(value.encode(errors="replace").decode())
    except ValueError as error:
        return str(error)
    if name == "FRIT_OPENCL_LIBRARY":
        return _run(LIST_DEVICES)[1]
    if name == "FRIT_DEVICE" and has_devices:
        return _run("import frit; frit.default_device()", FRIT_DEVICE=value)[1].partition(":\n")[0]
    return ""


def _settings(has_devices: bool) -> Iterator[Finding]:
    for name, value in sorted(os.environ.items()):
        if name.startswith("FRIT_") and value.strip():
            yield Finding(f"{name}={value}", _setting_fault(name, value.strip(), has_devices))


def examine() -> int:
    """Prints the findings, and returns the exit status."""
    output, error = _run(LIST_DEVICES)
    rows = [line.split("\t") for line in output.splitlines() if line.count("\t") == 2]
    found = {"Loader": _loader(), "Drivers": _drivers({name for _, name, _ in rows})}
    sections = {
        "Versions": _versions(),
        **({} if os.environ.get("FRIT_OPENCL_LIBRARY", "").strip() else found),
        "Devices": _devices(rows, error),
        **{f"Checks on device {index}": _checks(index) for index, _, _ in rows},
        "Kernel cache": _caches(),
        "Settings": _settings(bool(rows)),
    }
    faults = 0
    for title, findings in sections.items():
        print(title)
        for finding in findings:
            lines = f"FAULT {finding.text}\n        To do: {finding.advice}"
            shown = lines if finding.advice else f"ok    {finding.text}"
            print(" ", shown.encode(errors="replace").decode(), flush=True)
            faults += bool(finding.advice)
    print(f"Faults: {faults}" if faults else "All is well.")
    return 1 if faults else 0
