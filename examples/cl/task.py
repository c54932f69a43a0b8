"""A task: one work-item that runs a whole loop, as designs for FPGAs do."""

import numpy as np
from numpy.typing import NDArray

import frit.cl as cl

SOURCE = """
// Each value depends on the one before, so there is nothing to run in parallel.
kernel void smooth(global const float *signal, global float *out, int count, float weight) {
    float level = signal[0];
    for (int i = 0; i < count; ++i) {
        level += weight * (signal[i] - level);
        out[i] = level;
    }
}
"""


def smooth(signal: NDArray[np.float32], weight: float) -> NDArray[np.float32]:
    """The exponential moving average."""
    result = np.empty_like(signal)
    with (
        cl.create_some_context() as context,
        cl.CommandQueue(context) as queue,
        cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=signal) as source,
        cl.Buffer(context, cl.mem_flags.WRITE_ONLY, signal.nbytes) as target,
    ):
        kernel = cl.Program(context, SOURCE).build().smooth
        kernel.set_args(source, target, len(signal), weight)
        cl.enqueue_task(queue, kernel)
        cl.enqueue_copy(queue, result, target)
    return result


if __name__ == "__main__":
    print(smooth(np.array([0, 0, 8, 8, 8, 8], np.float32), 0.5))
