"""A dense network's forward and backward pass as hand-written kernels, on Frit's arrays."""

from itertools import pairwise
from typing import Any

import frit.cl as cl
import frit.numpy as np

SOURCE = """
// Every matrix is in C order; a layer's weights have a row for each input.

kernel void forward(global const float *x, global const float *weights, global const float *bias,
                    global float *y, int inputs, int squash) {
    const int unit = get_global_id(0), units = get_global_size(0), sample = get_global_id(1);
    float sum = bias[unit];
    for (int i = 0; i < inputs; ++i) sum += x[sample * inputs + i] * weights[i * units + unit];
    y[sample * units + unit] = squash ? tanh(sum) : sum;
}

kernel void weight_gradients(global const float *x, global const float *dy, global float *dweights,
                             global float *dbias, int samples) {
    const int unit = get_global_id(0), units = get_global_size(0);
    const int input = get_global_id(1), inputs = get_global_size(1);
    float by_weight = 0, by_bias = 0;
    for (int s = 0; s < samples; ++s) {
        by_weight += x[s * inputs + input] * dy[s * units + unit];
        by_bias += dy[s * units + unit];
    }
    dweights[input * units + unit] = by_weight;
    if (input == 0) dbias[unit] = by_bias;
}

// Through the weights, and then through the tanh that made x.
kernel void input_gradients(global const float *x, global const float *weights,
                            global const float *dy, global float *dx, int units) {
    const int input = get_global_id(0), at = get_global_id(1) * get_global_size(0) + input;
    float sum = 0;
    for (int u = 0; u < units; ++u) {
        sum += weights[input * units + u] * dy[get_global_id(1) * units + u];
    }
    dx[at] = sum * (1 - x[at] * x[at]);
}
"""

Layers = list[tuple[Any, Any]]
"""The weights and the bias of each layer, or their gradients."""


class Network:
    """Layers with tanh between them, and the mean squared error as the loss."""

    def __init__(self, widths: list[int]) -> None:
        self.queue = cl.CommandQueue(cl.create_some_context(interactive=False))
        self.kernels = cl.Program(self.queue.context, SOURCE).build()
        random = np.random.default_rng(0)
        self.layers: Layers = [
            ((random.random((n, m), np.float32) - 0.5) * (12 / n) ** 0.5, np.zeros(m, np.float32))
            for n, m in pairwise(widths)
        ]

    def forward(self, x: Any) -> list[Any]:
        """The input, and then what each layer makes of it."""
        values = [x]
        for depth, (weights, bias) in enumerate(self.layers, 1):
            x, y = values[-1], np.empty((len(x), len(bias)), np.float32)
            squash = depth < len(self.layers)
            self.kernels.forward(
                self.queue, y.shape[::-1], None, x, weights, bias, y, len(weights), squash
            )
            values.append(y)
        return values

    def gradients(self, x: Any, wanted: Any) -> tuple[Any, Layers]:
        """The loss, and its gradients."""
        *inputs, y = self.forward(x)
        dy = 2 * (y - wanted) / y.size
        gradients: Layers = []
        for depth in reversed(range(len(self.layers))):
            x, (weights, bias) = inputs[depth], self.layers[depth]
            gradients.insert(0, (np.empty_like(weights), np.empty_like(bias)))
            self.kernels.weight_gradients(
                self.queue, weights.shape[::-1], None, x, dy, *gradients[0], len(x)
            )
            if depth > 0:
                dx = np.empty_like(x)
                self.kernels.input_gradients(
                    self.queue, x.shape[::-1], None, x, weights, dy, dx, len(bias)
                )
                dy = dx
        return ((y - wanted) ** 2).mean(), gradients

    def step(self, x: Any, wanted: Any, rate: float) -> Any:
        loss, gradients = self.gradients(x, wanted)
        for (weights, bias), (dweights, dbias) in zip(self.layers, gradients, strict=True):
            weights -= rate * dweights
            bias -= rate * dbias
        return loss


if __name__ == "__main__":
    points = np.linspace(-2, 2, 64, dtype=np.float32).reshape(-1, 1)
    network = Network([1, 16, 16, 1])
    for step in range(301):
        error = network.step(points, np.sin(2 * points), rate=0.05)
        if step % 100 == 0:
            print(f"step {step}: loss {float(error):.5f}")
