"""C types, kernel arguments, templates and memoisers."""

import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import frit.cl as cl
from cl_support import buffer_of, read
from frit.cl import cltypes, tools
from frit.cl._dtypes import type_declarations
from frit.cl.tools import OtherArg, ScalarArg, VectorArg


def registered_struct(device, name, members):
    dtype, declaration = tools.match_dtype_to_c_struct(device, name, np.dtype(members))
    return tools.get_or_register_dtype(name, dtype), declaration


def written_by(queue, source, dtype):
    """The two elements that the kernel `write` leaves."""
    host = np.zeros(2, dtype)
    out = buffer_of(queue.context, host, dtype)
    cl.Program(queue.context, source).build().write(queue, (1,), None, out)
    cl.enqueue_copy(queue, host, out)
    return host


@pytest.mark.parametrize(
    ("name", "dtype", "usual_name"),
    [
        ("unsigned", "uint32", "uint"),
        ("unsigned  int", "uint32", "uint"),
        ("signed char", "int8", "char"),
        ("long int", "int64", "long"),
        ("int long long unsigned", np.ulonglong, "ulong"),
        ("size_t", "uint64", "ulong"),
        ("bool", bool, "uchar"),
        ("half", "float16", "half"),
        ("ushort3", cltypes.ushort3, "ushort3"),
        ("cdouble_t", complex, "cdouble_t"),
    ],
)
def test_c_names_and_dtypes_correspond(name, dtype, usual_name):
    assert tools.ctype_to_dtype(name) == tools.get_or_register_dtype(name) == dtype
    assert tools.dtype_to_ctype(dtype) == usual_name


def test_a_name_keeps_its_dtype_and_a_dtype_its_first_name():
    assert tools.get_or_register_dtype(["count_t", "tally_t"], np.int32) == np.int32
    tools.register_dtype(np.int32, "score_t", alias_ok=True)
    assert tools.get_or_register_dtype(["tally_t", "score_t"]) == np.int32
    assert tools.dtype_to_ctype(np.int32) == "int"
    with pytest.raises(RuntimeError, match="alias_ok=True"):
        tools.register_dtype(np.int32, "refused_t")
    with pytest.raises(RuntimeError, match="'count_t' is already registered as int32"):
        tools.get_or_register_dtype(["refused_t", "count_t"], np.float32)
    with pytest.raises(tools.TypeNameNotKnown, match=r"^unknown type 'refused_t'; register"):
        tools.get_or_register_dtype("refused_t")
    with pytest.raises(ValueError, match="has no name in C"):
        tools.dtype_to_ctype(">f4")


def test_a_struct_is_laid_out_as_on_the_device(queue):
    inner, inner_text = registered_struct(queue.device, "weight", [("on", "?"), ("kg", "f8")])
    outer, outer_text = registered_struct(
        queue.device,
        "parcel",
        [
            ("tag", "i1"),
            ("place", cltypes.float3),
            ("grid", "i2", (2, 3)),
            ("weights", inner, 2),
            ("unnamed", [("low", "u1"), ("high", "u4")], 2),
        ],
    )
    kernel = """kernel void write(global parcel *p) {
        p[1].tag = 1; p[1].place.z = 2; p[1].grid[1][0] = 3;
        p[1].weights[1].kg = 4; p[1].unnamed[1].high = 5;
    }"""
    expected = np.zeros(2, outer)
    last = expected[1]
    last["tag"], last["place"]["z"], last["grid"][1, 0] = 1, 2, 3
    last["weights"]["kg"][1], last["unnamed"]["high"][1] = 4, 5
    assert np.array_equal(
        written_by(queue, (inner_text + outer_text) * 2 + kernel, outer), expected
    )
    assert tools.dtype_to_c_struct(queue.device, outer) == outer_text
    assert type_declarations(queue.device, [outer, inner]) == inner_text + outer_text
    assert tools.dtype_to_c_struct(queue.device, cltypes.float4) == ""


def test_structs_with_the_same_members_keep_their_names(queue):
    members = [("first", "i4"), ("second", "i4")]
    span, _ = registered_struct(queue.device, "span", members)
    edge, _ = registered_struct(queue.device, "edge", members)
    names = [tools.dtype_to_ctype(each) for each in (span, np.zeros(1, edge).dtype, members)]
    assert names == ["span", "edge", "span"]


def test_a_struct_that_the_device_lays_out_otherwise_is_refused(queue):
    packed = tools.get_or_register_dtype("packed_pair", [("small", "i1"), ("large", "i8")])
    with pytest.raises(ValueError, match="register the dtype that match_dtype_to_c_struct returns"):
        tools.dtype_to_c_struct(queue.device, packed)
    with pytest.raises(ValueError, match="float32 has no fields"):
        tools.match_dtype_to_c_struct(queue.device, "plain", np.float32)


@pytest.mark.parametrize(
    ("text", "argument"),
    [
        ("float*x", VectorArg("f4", "x")),
        ("const __global unsigned int * restrict x", VectorArg("u4", "x", const=True)),
        ("global float4 const volatile *x", VectorArg(cltypes.float4, "x", const=True)),
        ("long *const __restrict__ constant_x", VectorArg(int, "constant_x")),
        ("double x[]", VectorArg(float, "x")),
        ("const unsigned /* how many */ global_n", ScalarArg("u4", "global_n")),
    ],
)
def test_a_declaration_is_parsed(text, argument):
    assert tools.parse_c_arg(text) == argument
    assert {tools.parse_c_arg(argument.declarator())} == {argument}


def test_a_list_of_arguments_is_text_or_objects():
    x, n = VectorArg("f4", "x", with_offset=True), ScalarArg("i4", "n")
    image = OtherArg("read_only image2d_t picture", "picture")
    assert tools.parse_arg_list("float *x, // one, two\n /* a, b */ int\n n,\n", True) == [x, n]
    assert tools.parse_arg_list([x, "int n", image]) == [x, n, image]
    assert tools.parse_arg_list(" ") == []
    assert tools.get_arg_list_arg_types([x, n, image]) == (x, np.int32, None)
    assert repr(n) == "ScalarArg(dtype=dtype('int32'), name='n')"
    assert VectorArg("i4", "n") != n


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ("float", ValueError, "cannot read the argument 'float'"),
        ("const x", ValueError, "cannot read"),
        ("float **x", ValueError, "cannot read"),
        ("float *x int n", ValueError, "cannot read"),
        ("real x", ValueError, "unknown type 'real'"),
        ("__local float *x", RuntimeError, "not in global memory"),
        ([3], TypeError, "holds 3"),
    ],
)
def test_a_bad_argument_is_named(arguments, error, message):
    with pytest.raises(error, match=message):
        tools.parse_arg_list(arguments)


def test_arguments_with_offsets_make_a_kernel(context, queue, build):
    arguments = tools.parse_arg_list("float *out, const float *x, bool negate", with_offset=True)
    kernel = build(
        f"kernel void pick({', '.join(each.declarator() for each in arguments)}) {{\n"
        f"{tools.get_arg_offset_adjuster_code(arguments)}\n*out = negate ? -*x : *x; }}"
    ).pick
    kernel.set_scalar_arg_dtypes(tools.get_arg_list_scalar_arg_dtypes(arguments))
    out = buffer_of(context, [0, 0])
    kernel(queue, (1,), None, out, 4, buffer_of(context, [1, 2, 3]), 8, True)
    assert read(queue, out) == [0, -3]


class Template(tools.KernelTemplateBase):
    def build_inner(self, context, type_aliases=(), var_values=()):
        return self.get_renderer(type_aliases, var_values, context, ["-DSEVEN=7"])


@pytest.mark.parametrize(
    ("processor", "text", "rendered"),
    [
        (None, "i % %(n)s", "i % %(n)s"),
        (None, "//CL//%(n)s", "%(n)s"),
        (None, "//CL:printf//i %% %(n)s", "i % 3"),
        ("printf", "//CL//%(n)s", "3"),
        ("printf", "//CL:none//%(n)s", "%(n)s"),
        ("printf", None, None),
    ],
)
def test_a_text_chooses_its_processor(processor, text, rendered):
    assert Template(processor).get_renderer((), [("n", 3)])(text) == rendered


def test_mako_fills_in_a_text():
    assert Template().get_renderer((), {"n": 3})("//CL:mako//${n + 1}") == "4"


def test_a_text_that_cannot_be_filled_in_says_why(monkeypatch):
    monkeypatch.setitem(sys.modules, "mako.template", None)
    render = Template().get_renderer((), ())
    with pytest.raises(ModuleNotFoundError, match="pip install mako"):
        render("//CL:mako//")
    with pytest.raises(KeyError, match="var_values"):
        render("//CL:printf//%(n)s")
    with pytest.raises(RuntimeError, match="unknown template processor 'jinja'"):
        render("//CL:jinja//")


def test_a_template_declares_its_types_and_builds(context, queue):
    dtype, _ = registered_struct(queue.device, "sample", [("kind", "i1"), ("level", "f4")])
    render = Template("printf").build(context, {"item_t": dtype, "real": "float"}, {"name": "out"})
    arguments = render.render_argument_list("item_t *%(name)s", "", ["real scale"])
    assert arguments == [VectorArg(dtype, "out"), ScalarArg("f4", "scale")]
    assert [render.parse_type(each) for each in ("real", "uint", int)] == ["f4", "u4", "i8"]
    source = render.get_type_decl_preamble(queue.device, [], arguments) + (
        "kernel void write(global item_t *out, real x) { %(name)s->level = SEVEN * x; }"
    )
    out = buffer_of(context, [0, 0])
    render.get_rendered_kernel(source, "write")(queue, (1,), None, out, np.float32(2))
    assert read(queue, out) == [0, 14]


def test_complex_types_bring_their_header(queue):
    render = Template().get_renderer((), ())
    real, single, double = (
        render.get_type_decl_preamble(queue.device, [name])
        for name in ("double", "cfloat_t", "cdouble_t")
    )
    assert (real, single) == ("", "#include <pyopencl-complex.h>\n")
    assert double.index("#define PYOPENCL_DEFINE_CDOUBLE") < double.index(single)


def test_a_template_builds_once_for_equal_arguments(context):
    template = Template()
    first = template.build(context, var_values=[("n", 1)])
    assert template.build(context, var_values={"n": 1}) is first
    assert template.build(context, var_values={"n": 1.0}) is not first
    tools.clear_first_arg_caches()
    assert template.build(context, var_values={"n": 1}) is not first


def test_a_nested_function_is_remembered_across_outer_calls(context):
    def outer(size):
        @tools.first_arg_dependent_memoize_nested
        def make(context, size):
            return [size]

        return make(context, size)

    first = outer(1)
    assert outer(1) is first
    assert outer(2) == [2]
    tools.clear_first_arg_caches()
    assert outer(1) is not first


def test_bits_and_magic_numbers():
    assert [tools.bitlog2(value) for value in (0, 1, 3, np.int64(1024))] == [0, 0, 1, 10]
    sources = b"\x03\x02\x23\x07....", b"kernel", "kernel"
    assert [tools.is_spirv(source) for source in sources] == [True, False, False]


PIECES = [*"*,[]/ \n\0é(", "float", "const", "__global", "local", "unsigned", "x", "/*", "*/", "4"]


@settings(max_examples=500, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from(["", "int ", "float *"]))
def test_any_argument_list_is_refused_or_reads_back_the_same(pieces, start):
    try:
        arguments = tools.parse_arg_list(start + "".join(pieces))
    except (ValueError, RuntimeError):
        return
    assert all(each.name.isidentifier() for each in arguments)
    assert tools.parse_arg_list([each.declarator() for each in arguments]) == arguments


@pytest.mark.parametrize("piece", [" ", "a", "a ", "/* ", "* ", "const "])
def test_a_very_long_argument_is_refused(piece):
    with pytest.raises(ValueError, match="cannot read the argument"):
        tools.parse_arg_list(f"float {piece * 200_000}(")
