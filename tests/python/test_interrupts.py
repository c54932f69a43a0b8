"""Long waits and calls of the driver, and Ctrl-C during them."""

import os
import signal
import threading

import numpy
import pytest

import frit.cl as cl
import shim
from shim import failing, on_shim

SOURCE = "kernel void store(global int *x) { *x = 7; }"


def interrupt(entry, work):
    """Ctrl-C ends `work` while the driver is still in `entry`, which then goes on."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    shim.change(stalls=1)
    with failing(1, status=0, name=entry), pytest.raises(KeyboardInterrupt):
        work()
    assert shim.read("stalls") == 1, entry
    shim.change(stalls=0)


def stored(program):
    queue, host = cl.CommandQueue(program.context), numpy.zeros(1, "int32")
    buffer = cl.Buffer(program.context, cl.mem_flags.READ_WRITE, 4)
    program.store(queue, (1,), None, buffer)
    cl.enqueue_copy(queue, host, buffer)
    return host[0]


@on_shim()
def test_each_way_to_a_program_is_interrupted_and_can_be_taken_again():
    context = cl.create_some_context(interactive=False)
    # This comes first, since an interrupted build goes on and makes the same call of the driver.
    first = cl.Program(context, SOURCE).build()
    interrupt("clGetProgramInfo", lambda: first.binaries)
    built = cl.Program(context, SOURCE)
    interrupt("clBuildProgram", built.build)
    built.build()
    loaded = cl.Program(context, context.devices, first.binaries)
    interrupt("clBuildProgram", loaded.build)
    part = cl.Program(context, SOURCE)
    interrupt("clCompileProgram", part.compile)
    part.compile()
    interrupt("clLinkProgram", lambda: cl.link_program(context, [part]))
    programs = [built, loaded.build(), cl.link_program(context, [part])]
    assert [stored(program) for program in programs] == [7, 7, 7]


@on_shim()
def test_a_program_is_not_used_before_its_interrupted_build_has_ended():
    program = cl.Program(cl.create_some_context(interactive=False), SOURCE)
    assert program.int_ptr  # from now on it is built in place
    interrupt("clBuildProgram", program.build)
    assert stored(program) == 7


@on_shim()
def test_a_forked_child_does_not_wait_for_its_parents_build():
    program = cl.Program(cl.create_some_context(interactive=False), SOURCE)
    assert program.int_ptr
    signal.signal(signal.SIGINT, signal.default_int_handler)
    shim.change(stalls=1)
    with failing(1, status=0, name="clBuildProgram"), pytest.raises(KeyboardInterrupt):
        program.build()
    if (child := os.fork()) == 0:
        signal.alarm(60)
        try:
            program.build()
        except RuntimeError as error:
            os._exit("spawn" not in str(error))
        os._exit(2)
    shim.change(stalls=0)
    assert os.waitpid(child, 0)[1] == 0


@on_shim()
def test_the_copy_into_new_memory_is_interrupted_and_keeps_its_source_alive():
    context = cl.create_some_context(interactive=False)
    flags = cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR
    pixels = cl.ImageFormat(cl.channel_order.R, cl.channel_type.FLOAT)

    def host():
        return numpy.ones((4096, 4096), "float32")

    interrupt("clCreateBuffer", lambda: cl.Buffer(context, flags, hostbuf=host()))
    interrupt("clCreateImage", lambda: cl.Image(context, flags, pixels, hostbuf=host()))


@on_shim({"is_gpu": 1})
def test_a_long_wait_for_a_gpu_does_not_rest_on_its_late_callbacks():
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    user_event = cl.UserEvent(queue.context)
    marker = cl.enqueue_marker(queue, wait_for=[user_event])
    threading.Timer(0.3, user_event.set_status, [cl.command_execution_status.COMPLETE]).start()
    with failing(1, name="clSetEventCallback"):
        marker.wait()
    assert shim.read("calls") == 0
    assert marker.command_execution_status == cl.command_execution_status.COMPLETE
