"""The cost of a launch with three arguments, and a kernel's time, from Frit and from C."""

import ctypes
import importlib
import importlib.util
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import frit.cl as cl

SOURCE = """
kernel void scale(global float *out, global const float *in, float factor) {
    out[get_global_id(0)] = in[get_global_id(0)] * factor;
}

kernel void iterate(global float *out, global const float *in, float factor) {
    float x = in[get_global_id(0)];
    for (int i = 0; i < 64; ++i) x = x * factor + 1.0f;
    out[get_global_id(0)] = x;
}
"""
SMALL = 64
LAUNCHES = 2000
ROUNDS = 41
FACTOR = 0.5

Loop = Callable[[int], Any]
"""Launches that many times, waits, and returns the last event."""


def load_c_library(folder: str) -> ctypes.CDLL:
    built = f"{folder}/launch_loop.so"
    source = Path(__file__).with_name("launch_loop.cpp")
    compiler = os.environ.get("CXX", "c++")
    subprocess.run([compiler, "-O2", "-shared", "-fPIC", source, "-o", built], check=True)
    library = ctypes.CDLL(built)
    handle = ctypes.c_void_p
    library.build_kernel.argtypes = [handle, ctypes.c_char_p, ctypes.c_char_p]
    library.launch.argtypes = [*[handle] * 2, ctypes.c_size_t, *[handle] * 2]
    library.launch.argtypes += [ctypes.c_float, ctypes.c_int]
    library.build_kernel.restype = library.launch.restype = handle
    return library


class Bench:
    """One queue and two buffers, which every contender uses."""

    def __init__(self, context: cl.Context, name: str, items: int, properties: int = 0) -> None:
        self.context, self.name, self.items = context, name, items
        self.queue = cl.CommandQueue(context, properties=properties)
        self.values = np.random.default_rng(0).random(items, np.float32)
        self.input = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=self.values)
        self.output = cl.Buffer(context, cl.mem_flags.READ_WRITE, self.values.nbytes)

    def from_c(self, library: ctypes.CDLL) -> Loop:
        kernel = library.build_kernel(self.context.int_ptr, SOURCE.encode(), self.name.encode())
        given = self.queue.int_ptr, kernel, self.items, self.output.int_ptr, self.input.int_ptr
        return lambda count: cl.Event.from_int_ptr(library.launch(*given, FACTOR, count), False)

    def from_python(self, api: Any, factor: Any, style: str = "held") -> Loop:
        queue = api.CommandQueue.from_int_ptr(self.queue.int_ptr)
        out, source = (api.Buffer.from_int_ptr(b.int_ptr) for b in (self.output, self.input))
        other_out, other_source = (api.Buffer(queue.context, 0, out.size) for _ in range(2))
        other_factor = factor * 2
        api.Program(queue.context, SOURCE).build()  # so that the next one comes from the cache
        program = api.Program(queue.context, SOURCE).build()
        kernel, size = getattr(program, self.name), (self.items,)

        def held(count: int) -> Any:
            for _ in range(count):
                done = kernel(queue, size, None, out, source, factor)
            queue.finish()
            return done

        def looked_up(count: int) -> Any:
            for _ in range(count):
                done = program.scale(queue, size, None, out, source, factor)
            queue.finish()
            return done

        def changing(count: int) -> Any:
            for _ in range(count // 2):
                done = kernel(queue, size, None, other_out, other_source, other_factor)
                done = kernel(queue, size, None, out, source, factor)
            queue.finish()
            return done if count > 1 else held(1)

        return {"held": held, "looked up": looked_up, "changing": changing}[style]

    def check(self, loop: Loop, expected: Any) -> None:
        cl.enqueue_fill(self.queue, self.output, np.float32(0), self.output.size)
        loop(1)
        result = np.empty_like(self.values)
        cl.enqueue_copy(self.queue, result, self.output)
        np.testing.assert_allclose(result, expected, rtol=1e-6)


def compare(title: str, loops: dict[str, Loop], microseconds: Callable[[Loop], float]) -> None:
    """The contenders take turns, so that all meet the same state of the machine."""
    times: dict[str, list[float]] = {name: [] for name in loops}
    for _ in range(ROUNDS):
        for name, loop in loops.items():
            times[name].append(microseconds(loop))
    print(title)
    for name, own in times.items():
        ratio = statistics.median(own) / statistics.median(times["C"])
        print(f"  {name:34}{statistics.median(own):10.2f} µs {ratio:6.2f} of C", flush=True)


def per_launch(loop: Loop) -> float:
    start = time.perf_counter()
    loop(LAUNCHES)
    return (time.perf_counter() - start) / LAUNCHES * 1e6


def per_awaited_launch(loop: Loop) -> float:
    return per_launch(lambda count: [loop(1) for _ in range(count // 10)]) * 10


def on_the_device(loop: Loop) -> float:
    times = loop(3).profile
    return float(times.end - times.start) / 1e3


def main() -> None:
    context = cl.create_some_context(interactive=False)
    device = context.devices[0]
    print(f"{device.name}, {device.platform.version}")
    with tempfile.TemporaryDirectory() as folder:
        library = load_c_library(folder)

    small = Bench(context, "scale", SMALL)
    loops = {
        "C": small.from_c(library),
        "Frit": small.from_python(cl, FACTOR),
        "Frit, NumPy scalar": small.from_python(cl, np.float32(FACTOR)),
        "Frit, every argument changes": small.from_python(cl, FACTOR, "changing"),
        "Frit, program.name each time": small.from_python(cl, FACTOR, "looked up"),
    }
    if importlib.util.find_spec("pyopencl"):
        peer = importlib.import_module("pyopencl")
        loops["PyOpenCL"] = small.from_python(peer, np.float32(FACTOR))
    for loop in loops.values():
        small.check(loop, small.values * FACTOR)
    compare("A launch with an event", loops, per_launch)
    loops = {name: loop for name, loop in loops.items() if "," not in name}
    compare("A launch and a wait", loops, per_awaited_launch)

    items = 2**26 if device.type & cl.device_type.GPU else 2**19
    large = Bench(context, "iterate", items, cl.command_queue_properties.PROFILING_ENABLE)
    loops = {"C": large.from_c(library), "Frit": large.from_python(cl, FACTOR)}
    for loop in loops.values():
        large.check(loop, 1 / (1 - FACTOR))
    compare(f"The time of a kernel on {items} work-items", loops, on_the_device)


if __name__ == "__main__":
    main()
