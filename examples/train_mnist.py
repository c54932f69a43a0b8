"""Trains an MLP or a CNN on MNIST or Fashion-MNIST. It needs tqdm and Matplotlib.

Debian's package dataset-fashion-mnist puts Zalando's Fashion-MNIST in the default folder.
"""

import argparse
import gzip
import math
import sys
import time
import zlib
from pathlib import Path
from typing import Any

import numpy
from matplotlib.figure import Figure
from tqdm import tqdm

import frit
import frit.numpy as np
from frit import nn, optim

COLUMNS = ["loss", "validation loss", "accuracy", "validation accuracy", "elapsed time"]


def mlp() -> nn.Module:
    return nn.Sequential(
        nn.Flatten(),
        nn.Linear(784, 1000), nn.ReLU(),
        nn.Linear(1000, 1000), nn.ReLU(),
        nn.Linear(1000, 10),
    )  # fmt: skip


def cnn() -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(1, 32, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2),
        nn.Conv2d(32, 64, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2),
        nn.Flatten(),
        nn.Linear(64 * 7 * 7, 128), nn.ReLU(),
        nn.Linear(128, 10),
    )  # fmt: skip


def read_idx(folder: Path, name: str, axes: int) -> Any:
    """Some copies have a dot before "idx", and some are gzipped whatever their names say."""
    found = [path for path in sorted(folder.glob(f"{name}[-.]idx{axes}-ubyte*")) if path.is_file()]
    if not found:
        sys.exit(f"{folder} has no {name}-idx{axes}-ubyte, gzipped or not")
    content = found[0].read_bytes()
    try:
        content = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
    except (OSError, EOFError, zlib.error) as error:
        sys.exit(f"cannot unpack {found[0]}: {error}")
    start = 4 + 4 * axes
    shape = [int.from_bytes(content[at : at + 4], "big") for at in range(4, start, 4)]
    if content[:4] != bytes([0, 0, 8, axes]) or len(content) != start + math.prod(shape):
        sys.exit(f"{found[0]} is cut short, or is no IDX file of bytes with {axes} axes")
    return numpy.frombuffer(content, numpy.uint8, offset=start).reshape(shape)


def read_set(folder: Path, name: str) -> tuple[Any, Any]:
    images, labels = read_idx(folder, f"{name}-images", 3), read_idx(folder, f"{name}-labels", 1)
    if images.shape != (len(labels), 28, 28) or not len(labels) or labels.max() > 9:
        sys.exit(f"{folder}: the {name} set needs images of 28 by 28, each with a label below 10")
    data = np.asarray(images[:, None], np.float32) / 255, np.asarray(labels, np.int64)
    frit.compute(*data)
    return data


def run_epoch(
    model: nn.Module, data: tuple[Any, Any], batch: int, optimiser: optim.Optimizer | None = None
) -> tuple[float, float]:
    """Returns the mean loss and the accuracy. They are added up on the device, so no step waits."""
    images, labels = data
    model.train(optimiser is not None)
    if optimiser:
        order = np.random.permutation(len(labels))
        images, labels = images[order], labels[order]
        frit.compute(images, labels)
    total_loss, right = np.zeros((), np.float32), np.zeros((), np.int64)
    for start in tqdm(range(0, len(labels), batch), leave=False, unit="batch", disable=None):
        wanted = labels[start : start + batch]
        logits = model(images[start : start + batch])
        loss = nn.functional.cross_entropy(logits, wanted)
        total_loss += loss.detach() * len(wanted)
        right += (logits.argmax(1) == wanted).sum()
        if optimiser:
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        else:
            frit.compute(total_loss, right)
    return total_loss.item() / len(labels), right.item() / len(labels)


def plot(history: list[dict[str, float]], path: Path) -> None:
    figure = Figure(figsize=(9, 3.5), layout="constrained")
    for place, measure in enumerate(["loss", "accuracy"], 1):
        axes = figure.add_subplot(1, 2, place, xlabel="epoch")
        for name in (measure, f"validation {measure}"):
            axes.plot(range(1, len(history) + 1), [row[name] for row in history], ".-", label=name)
        axes.legend()
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default="/usr/share/datasets/fashion-mnist")
    parser.add_argument("--model", choices=["mlp", "cnn"], default="mlp")
    parser.add_argument("--epochs", type=int, help="20 for the MLP, and 10 for the CNN")
    parser.add_argument("--batch", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", type=Path, default="training.png")
    parser.add_argument("--save", type=Path, help="write the weights to this safetensors file")
    options = parser.parse_args()

    training, test = read_set(options.folder, "train"), read_set(options.folder, "t10k")
    np.random.seed(options.seed)
    model = mlp() if options.model == "mlp" else cnn()
    optimiser = optim.Adam(model.parameters())
    print(f"{options.model} on {frit.default_device().name}; the validation is on the test set")
    print("epoch", *COLUMNS, sep="  ")
    history, start = [], time.perf_counter()
    for epoch in range(1, (options.epochs or {"mlp": 20, "cnn": 10}[options.model]) + 1):
        loss, accuracy = run_epoch(model, training, options.batch, optimiser)
        with frit.no_grad():
            test_loss, test_accuracy = run_epoch(model, test, options.batch)
        figures = [loss, test_loss, accuracy, test_accuracy, time.perf_counter() - start]
        history.append(dict(zip(COLUMNS, figures, strict=True)))
        cells = (f"{figure:{len(name)}.4f}" for name, figure in history[-1].items())
        print(f"{epoch:3}", *cells, sep="  ", flush=True)
        plot(history, options.plot)
    if options.save:
        nn.save(model, options.save)


if __name__ == "__main__":
    main()
