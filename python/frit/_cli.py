"""The `frit` command, which is also `python -m frit`."""

import argparse
import sys

from frit import _core, _runner

USAGE = """frit [--as numpy|pyopencl|cupy] script.py [args]
       frit [--as numpy|pyopencl|cupy] -m module [args]
       frit devices"""


def list_devices() -> int:
    try:
        chosen = _core.default_device().index
    except RuntimeError as error:
        print(f"frit: {error}", file=sys.stderr)
        return 1
    for device in _core.devices():
        print("*" if device.index == chosen else " ", _core.describe(device))
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="frit",
        usage=USAGE,
        description="Run an unchanged program on an OpenCL device, or list the devices.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "--as",
        dest="package",
        choices=["numpy", *_runner.STAND_INS],
        default="numpy",
        help="the package that Frit stands in for",
    )
    parser.add_argument("-m", dest="module", nargs=argparse.REMAINDER, help="run a module")
    parser.add_argument("script", nargs=argparse.REMAINDER, help="a script and its arguments")
    options = parser.parse_args()

    if options.module:
        _runner.run_module(options.package, *options.module, *options.script)
    elif options.script == ["devices"]:
        return list_devices()
    elif options.script:
        _runner.run_script(options.package, *options.script)
    else:
        parser.error("give a script, -m and a module, or devices")
    return 0
