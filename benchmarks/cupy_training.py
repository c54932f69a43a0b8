"""Runs examples/cupy_mlp.py on CuPy and on Frit, and compares losses and times."""

import argparse
import importlib.util
import math
import re
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

SCRIPT = Path(__file__).parents[1] / "examples" / "cupy_mlp.py"
# Sums in another order move a unit across its kink now and then, and training carries that on.
TOLERANCE = 1e-2


@dataclass(frozen=True)
class Run:
    device: str
    losses: list[float]
    first_seconds: float  # with the builds
    seconds: float  # the median of the later epochs


def run(interpreter_options: list[str], options: list[str]) -> Run:
    command = [sys.executable, *interpreter_options, str(SCRIPT), *options]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    epochs = re.findall(r"loss (\S+) in (\S+) s", output)
    first, *later = (float(seconds) for _, seconds in epochs)
    device = re.findall(r"device: (.*)", output)[0]
    return Run(device, [float(loss) for loss, _ in epochs], first, statistics.median(later))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--steps", type=int, default=600, help="in each epoch")
    given = parser.parse_args()
    if given.epochs < 2:
        parser.error("the first epoch builds the kernels, so give at least 2")
    options = [f"--epochs={given.epochs}", f"--steps={given.steps}"]

    runs = {"Frit": run(["-m", "frit", "--as", "cupy"], options)}
    if importlib.util.find_spec("cupy"):
        runs["CuPy"] = run([], options)
    for who, own in runs.items():
        print(
            f"{who} on {own.device}: {own.seconds:.4f} s an epoch, {own.first_seconds:.2f} s first"
        )
        print("  losses", *(f"{loss:.6f}" for loss in own.losses))
    if "CuPy" not in runs:
        print("CuPy is not installed, so there is nothing to compare")
        return 0
    pairs = zip(runs["Frit"].losses, runs["CuPy"].losses, strict=True)
    agree = all(math.isclose(*pair, rel_tol=TOLERANCE) for pair in pairs)
    ratio = runs["CuPy"].seconds / runs["Frit"].seconds
    print(f"Frit is {ratio:.2f}x as fast; the losses {'agree' if agree else 'DIFFER'}")
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
