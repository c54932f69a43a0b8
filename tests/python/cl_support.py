import contextlib

import numpy as np

import frit
import frit.cl as cl

COMPLETE = cl.command_execution_status.COMPLETE

BASIC = """
kernel void fill(global float *out, float value) { out[get_global_id(0)] = value; }

kernel void add(global float *out, global const float *a, global const float *b) {
    out[get_global_id(0)] = a[get_global_id(0)] + b[get_global_id(0)];
}

kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }

kernel void spin(global float *out, long rounds) {
    float x = out[0];
    for (long i = 0; i < rounds; ++i) x = x * 0.5f + 1.0f;
    out[0] = x;
}
"""


def buffer_of(context, values, dtype="float32"):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.array(values, dtype))


def read(queue, memory, dtype="float32"):
    host = np.empty(memory.size // np.dtype(dtype).itemsize, dtype)
    cl.enqueue_copy(queue, host, memory)
    return host.tolist()


def bytes_in_use():
    return frit.stats()["bytes_in_use"]


@contextlib.contextmanager
def unset_user_event(context):
    """A user event that is set at the end of the block, also after a failure."""
    user_event = cl.UserEvent(context)
    try:
        yield user_event
    finally:
        user_event.set_status(COMPLETE)
