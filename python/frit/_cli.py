"""The `frit` command, which is also `python -m frit`."""

import os
import sys

from frit import _core, _runner

USAGE = """frit [--as numpy|pyopencl|cupy|torch] [--also PACKAGE] [--profile] script.py [args]
       frit [--as numpy|pyopencl|cupy|torch] [--also PACKAGE] [--profile] -m module [args]
       frit devices | doctor | tune | cache [clear]"""
COMMANDS = ("cache", "devices", "doctor", "tune")


def list_devices() -> int:
    try:
        chosen = _core.default_device().index
    except RuntimeError as error:
        print(f"frit: {error}", file=sys.stderr)
        return 1
    for device in _core.devices():
        print("*" if device.index == chosen else " ", _core.describe(device))
    return 0


def show_caches(clears: bool) -> int:
    sizes = _core.tidy_caches(clears)
    for owner, folder, size in zip(("Frit", "PoCL"), _core.cache_folders(), sizes, strict=True):
        print(f"{owner}: {size / 2**20:.1f} MiB in {os.fsdecode(folder) or 'no folder'}")
    if clears and any(sizes):
        print("frit: some files could not be removed", file=sys.stderr)
        return 1
    return 0


def main() -> int:
    """Runs the command in `sys.argv`, and returns its exit status."""
    arguments = sys.argv[1:]
    if not arguments or arguments[0].startswith("-") or arguments[0] in COMMANDS:
        return _parse_and_run()
    _runner.run_script("numpy", [], *arguments)
    return 0


def _parse_and_run() -> int:
    import argparse  # it takes milliseconds, which a plain script is spared

    parser = argparse.ArgumentParser(
        prog="frit",
        usage=USAGE,
        description="Run an unchanged program on an OpenCL device, or look after the devices.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "--as",
        dest="package",
        choices=["numpy", *_runner.STAND_INS, "torch"],
        default="numpy",
        help="the package that Frit stands in for",
    )
    parser.add_argument(
        "--also",
        metavar="PACKAGE",
        action="append",
        default=[],
        help="an installed package of your own whose `import numpy` gets Frit too",
    )
    parser.add_argument(
        "--profile", action="store_true", help="end with a report of the costliest source lines"
    )
    parser.add_argument("-m", dest="module", nargs=argparse.REMAINDER, help="run a module")
    parser.add_argument("script", nargs=argparse.REMAINDER, help="a script and its arguments")
    options = parser.parse_args()

    if options.also and options.package != "numpy":
        parser.error(f"--also is for NumPy; {options.package} is replaced in every package")
    if options.profile:
        from frit import _line_profile

        _line_profile.report_at_exit()
    if options.module:
        _runner.run_module(options.package, options.also, *options.module, *options.script)
    elif options.script == ["devices"]:
        return list_devices()
    elif options.script == ["doctor"]:
        from frit import _doctor  # running a script needs none of its imports

        return _doctor.examine()
    elif options.script == ["tune"]:
        from frit import _tune

        return _tune.main()
    elif options.script in (["cache"], ["cache", "clear"]):
        return show_caches(clears=len(options.script) == 2)
    elif options.script and options.script[0] in COMMANDS:
        if options.script[1] in ("-h", "--help"):
            parser.print_help()
            return 0
        parser.error(f"{options.script[0]} does not take {' '.join(options.script[1:])}")
    elif options.script:
        _runner.run_script(options.package, options.also, *options.script)
    else:
        parser.error("give a script, -m and a module, devices, doctor, tune or cache")
    return 0
