"""The undocumented names of CuPy and PyOpenCL that other libraries rely on."""

import collections.abc
import importlib.util
import os
import struct

import numpy
import pytest

import frit.cl as cl
import frit.cl.array as cla
import frit.cupy as cp
from frit.cl import invoker, tools
from frit.cl.compyte.dtypes import TYPE_REGISTRY
from support import agree, run_python

# Random123's own headers leave out Philox of 64 bits for OpenCL, unless they get these.
WITH_64_BITS = [
    "-DR123_USE_MULHILO64_OPENCL_INTRIN=1",
    "-DR123_USE_PHILOX_64BIT=1",
    "-DR123_64BIT=",
]


def test_what_chainer_imports(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import cupy, cupy.cuda.cublas, cupyx.scipy.linalg, cupyx.scipy.special\n"
        "from cupy._util import PerformanceWarning\n"
        "print(isinstance(cupy.ones(3).device, cupy.cuda.Device), isinstance(0, cupy.cuda.Device))"
    )
    done = run_python("-m", "frit", "--as", "cupy", script)
    assert done.stdout.split() == ["True", "False"], done.stderr


def test_random_bytes_follow_the_seed():
    first, second = (cp.random.RandomState(3).bytes(64) for _ in range(2))
    assert first == second != cp.random.bytes(64)
    assert (type(first), len(first)) == (bytes, 64)


def test_pinned_memory_backs_an_array():
    host = numpy.frombuffer(cp.cuda.alloc_pinned_memory(12), "float32")
    cp.arange(3, dtype="float32").get(out=host)
    assert host.tolist() == [0, 1, 2]


def test_rollaxis():
    agree("[np.rollaxis(c, axis, start) for axis in range(-3, 3) for start in range(-3, 4)]")


def test_arguments_are_set_from_flat_tuples(build, queue):
    kernel = build("kernel void f(global float *y, short a, float b) { *y = a + b; }").f
    out = cla.zeros(queue, 1, "float32")
    assert "h" in invoker.BUF_PACK_TYPECHARS
    kernel._set_arg_multi((0, out.data))
    kernel._set_arg_buf_pack_multi((1, b"h", -3))
    kernel._set_arg_buf_multi((2, struct.pack("f", 0.5)))
    cl.enqueue_nd_range_kernel(queue, kernel, (1,), None)
    assert out.get().tolist() == [-2.5]


def test_the_registry_is_that_of_the_tools():
    assert TYPE_REGISTRY.dtype_to_ctype(numpy.uint8) == "uchar"
    assert TYPE_REGISTRY.get_or_register_dtype("float2") is tools.get_or_register_dtype("float2")


def test_several_lines_become_a_macro(build, queue):
    body = tools._process_code_for_macro("a + // the first\n b")
    kernel = build(f"#define F(a, b) {body}\nkernel void f(global int *y) {{ *y = F(1, 2); }}").f
    out = cla.zeros(queue, 1, "int32")
    kernel(queue, (1,), None, out.data)
    assert out.get().tolist() == [3]


def test_an_array_gets_its_memory_later(queue):
    x = cla.Array(queue, (4,), "float32", data=0)
    for use in (x.get, x.copy, lambda: x + 1, lambda: x.fill(1)):
        with pytest.raises((ValueError, TypeError, cl.Error)):
            use()
    x.base_data = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 32)
    assert x.nbytes == 16
    x.nbytes = 32
    assert (x.fill(2).get(async_=False).tolist(), x.nbytes) == ([2] * 4, 32)
    x.base_data = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 8)
    with pytest.raises((ValueError, cl.Error)):
        x.fill(1)


def test_an_array_has_items_but_is_no_collection(queue):
    x = cla.arange(queue, 3, dtype="int32")
    assert [each.get() for each in x] == [0, 1, 2]
    with pytest.raises(TypeError, match="no items"):
        sum(cla.sum(x))
    assert not isinstance(x, collections.abc.Iterable)


@pytest.mark.parametrize("family", ["philox", "threefry"])
def test_counter_based_generators_have_the_bits_of_random123(family, build, queue):
    """PyOpenCL's package has Random123's own headers."""
    calls = "".join(
        f"{{ {name}_ctr_t c; {name}_key_t k;\n"
        "  for (int i = 0; i < sizeof c / sizeof *c.v; ++i) c.v[i] = *in++;\n"
        "  for (int i = 0; i < sizeof k / sizeof *k.v; ++i) k.v[i] = *in++;\n"
        f"  c = {name}_R(rounds, {name}(c, k), k);\n"
        "  for (int i = 0; i < sizeof c / sizeof *c.v; ++i) *out++ = c.v[i]; }\n"
        for name in [family + size for size in ("2x32", "4x32", "2x64", "4x64")]
    )
    source = (
        f"#include <pyopencl-random123/{family}.cl>\n"
        f"kernel void f(global ulong *in, global ulong *out, uint rounds) {{\n{calls}}}"
    )
    theirs = os.path.join(os.path.dirname(importlib.util.find_spec("pyopencl").origin), "cl")
    words = cla.to_device(queue, numpy.random.default_rng(0).integers(0, 2**64, 24, "uint64"))
    results = []
    for options in (None, ["-I", theirs, *WITH_64_BITS]):
        out = cla.zeros(queue, 12, "uint64")
        build(source, options).f(queue, (1,), None, words.data, out.data, 13)
        results.append(out.get().tolist())
    assert results[0] == results[1]
    assert len({*results[0]}) == 12
