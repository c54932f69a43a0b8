"""The same launches, with and without a wait after each, under `frit.profile`."""

import numpy as np

import frit
import frit.cl as cl

SOURCE = "kernel void count(global int *counts) { counts[get_global_id(0)] += 1; }"
ITEMS = 1024


def run(launches: int, wait_each_time: bool) -> tuple[int, frit.profile]:
    """The count that the launches reach, and their profile."""
    context = cl.create_some_context()
    queue = cl.CommandQueue(context)
    program = cl.Program(context, SOURCE).build()
    host = np.full(ITEMS, -1, np.int32)
    counts = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=host)
    program.count(queue, (ITEMS,), None, counts).wait()  # a driver may compile at the first launch

    with frit.profile() as profile:
        for _ in range(launches):
            done = program.count(queue, (ITEMS,), None, counts)
            if wait_each_time:
                done.wait()
    cl.enqueue_copy(queue, host, counts)
    return int(host[0]), profile


if __name__ == "__main__":
    print(f"With a wait after each launch:\n{run(1000, True)[1]}\n")
    print(f"With one wait at the end:\n{run(1000, False)[1]}")
