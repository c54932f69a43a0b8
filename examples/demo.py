"""Runs `row_sum.py` through Frit and on NumPy, at a size that fits this machine."""

import math
import os
import subprocess
import sys
from pathlib import Path

import frit

LARGEST_SIZE = 8000  # NumPy takes seconds for each call at this size
NUMPYS_TEMPORARIES = 8


def milliseconds(*command: object) -> float:
    output = subprocess.check_output([sys.executable, *map(str, command)], text=True)
    return float(output.split("time:")[1].split()[0])


def main() -> None:
    device = frit.default_device()
    host_share = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // 2
    room = min(host_share // NUMPYS_TEMPORARIES, device.memory // 4)
    size = min(LARGEST_SIZE, math.isqrt(room // 8))
    script = Path(__file__).with_name("row_sum.py")
    print(f"device: {device.name} ({device.platform})")
    print(f"job:    {script.name}, unchanged, on {size} x {size} float64", flush=True)
    own = milliseconds("-m", "frit", script, size)
    print(f"Frit:   {own:9.2f} ms", flush=True)
    theirs = milliseconds(script, size)
    print(f"NumPy:  {theirs:9.2f} ms, {theirs / own:.0f} times as long")


if __name__ == "__main__":
    main()
