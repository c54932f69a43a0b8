"""Trains a network of three layers, written as for CuPy: array operations and a few own kernels.

python examples/cupy_mlp.py                     # on CuPy
python -m frit --as cupy examples/cupy_mlp.py   # on Frit
"""

import argparse
import itertools
import time
from typing import Any

import cupy as cp
import numpy as np

SIZES = (784, 256, 256, 10)
BATCH = 100
RATE = 0.002
MOMENTUM = 0.9

bias_relu = cp.ElementwiseKernel("T x, T bias", "T y", "y = max(x + bias, T(0))", "bias_relu")
relu_gradient = cp.ElementwiseKernel("T y, T gy", "T gx", "gx = y > 0 ? gy : T(0)", "relu_gradient")
momentum_step = cp.ElementwiseKernel(
    "T gradient, T rate, T momentum",
    "T weight, T velocity",
    "velocity = momentum * velocity - rate * gradient; weight += velocity;",
    "momentum_step",
)


def make_data(random: np.random.Generator, count: int) -> tuple[Any, Any]:
    """Noise around one faint pattern for each class."""
    patterns = 0.1 * random.standard_normal((SIZES[-1], SIZES[0]), np.float32)
    labels = random.integers(0, SIZES[-1], count, np.int32)
    images = patterns[labels] + random.standard_normal((count, SIZES[0]), np.float32)
    return cp.asarray(images), cp.asarray(labels)


def cross_entropy(scores: Any, labels: Any) -> tuple[Any, Any]:
    """The mean loss, and its gradient."""
    shifted = scores - scores.max(axis=1, keepdims=True)
    log_shares = shifted - cp.log(cp.exp(shifted).sum(axis=1, keepdims=True))
    wanted = (labels[:, None] == cp.arange(SIZES[-1])).astype(cp.float32)
    loss = -(wanted * log_shares).sum() / len(labels)
    return loss, (cp.exp(log_shares) - wanted) / len(labels)


class Network:
    def __init__(self, random: np.random.Generator) -> None:
        self.weights = [
            cp.asarray(random.standard_normal(shape, np.float32) * (2 / shape[0]) ** 0.5)
            for shape in itertools.pairwise(SIZES)
        ]
        self.biases = [cp.zeros(size, cp.float32) for size in SIZES[1:]]
        self.velocities = [cp.zeros_like(each) for each in self.weights + self.biases]

    def train(self, images: Any, labels: Any) -> Any:
        inputs = [images]
        for weight, bias in zip(self.weights[:-1], self.biases[:-1], strict=True):
            inputs.append(bias_relu(inputs[-1] @ weight, bias))
        loss, gradient = cross_entropy(inputs[-1] @ self.weights[-1] + self.biases[-1], labels)

        of_weights: list[Any] = []
        of_biases: list[Any] = []
        for layer in reversed(range(len(inputs))):
            of_weights.insert(0, inputs[layer].T @ gradient)
            of_biases.insert(0, gradient.sum(axis=0))
            if layer > 0:
                gradient = relu_gradient(inputs[layer], gradient @ self.weights[layer].T)

        for parameter, own, velocity in zip(
            self.weights + self.biases, of_weights + of_biases, self.velocities, strict=True
        ):
            momentum_step(own, RATE, MOMENTUM, parameter, velocity)
        return loss


def main() -> None:
    parser = argparse.ArgumentParser(description="Trains a network of three layers.")
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--steps", type=int, default=600, help="in each epoch")
    options = parser.parse_args()

    random = np.random.default_rng(0)
    images, labels = make_data(random, options.steps * BATCH)
    network = Network(random)
    print("device:", cp.cuda.runtime.getDeviceProperties(0)["name"].decode())
    for epoch in range(1, options.epochs + 1):
        cp.cuda.Device().synchronize()
        start = time.perf_counter()
        total = cp.zeros((), cp.float32)
        for first in range(0, len(images), BATCH):
            total += network.train(images[first : first + BATCH], labels[first : first + BATCH])
        loss = float(total) / options.steps
        cp.cuda.Device().synchronize()
        print(f"epoch {epoch}: loss {loss:.6f} in {time.perf_counter() - start:.4f} s")


if __name__ == "__main__":
    main()
