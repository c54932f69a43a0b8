from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import frit.cl as cl
from cl_support import BASIC, buffer_of, read
from support import counting, output_of

STORE = "kernel void store(global int *out) { *out = VALUE; }"


def stored(queue, program):
    out = buffer_of(queue.context, [0], "int32")
    program.store(queue, (1,), None, out)
    return read(queue, out, "int32")[0]


@pytest.fixture(autouse=True)
def binaries_at_once(monkeypatch):
    """As on other drivers. PoCL itself has read the variable already."""
    monkeypatch.setenv("POCL_KERNEL_CACHE", "0")


@pytest.fixture
def cached(queue, tmp_path):
    """What a program stores, and whether it had to be compiled."""

    def build(source, options=None):
        with counting() as used:
            program = cl.Program(queue.context, source).build(options, cache_dir=tmp_path / "cache")
        return stored(queue, program), used.kernels_compiled == 1

    return build


def test_the_cache_is_keyed_on_source_and_options(cached):
    assert cached(STORE, "-DVALUE=1") == (1, True)
    assert cached(STORE, ["-DVALUE=1"]) == (1, False)
    assert cached(STORE, ["-D", b"VALUE=2"]) == (2, True)
    assert cached(STORE.replace("VALUE", "-VALUE"), "-DVALUE=2") == (-2, True)


def test_the_cache_sees_every_header(cached, tmp_path):
    early, late = tmp_path / "early", tmp_path / "late"
    (late / "sub").mkdir(parents=True)
    early.mkdir()
    (late / "outer.h").write_text('/* */ # include \\\n "sub/middle.h"\n// #include "gone.h"\n')
    (late / "sub/middle.h").write_text('#pragma once\n#include "inner.h"\n#include "middle.h"\n')
    (late / "sub/inner.h").write_text("#define VALUE 1\n")
    source, options = f"#include <outer.h>\n{STORE}", ["-I", early, "-I", late]
    assert cached(source, options) == (1, True)
    assert cached(source, options) == (1, False)
    (late / "sub/inner.h").write_text("#define VALUE 2\n")
    assert cached(source, options) == (2, True)
    (early / "outer.h").write_text("#define VALUE 3\n")
    assert cached(source, options) == (3, True)


def test_a_header_that_a_macro_names_is_never_stale(cached, tmp_path):
    for value in (1, 2):
        (tmp_path / "named.h").write_text(f"#define VALUE {value}\n")
        source = f'#define NAME "named.h"\n#include NAME\n{STORE}'
        assert cached(source, f"-I{tmp_path}") == (value, True)


def test_a_program_from_the_cache_tells_all_that_a_compiled_one_does(context, queue, tmp_path):
    def facts():
        program = cl.Program(cl.Context(context.devices, cache_dir=tmp_path), BASIC).build("-DA")
        add, names = program.add, cl.kernel_arg_info
        return (
            program.source,
            sorted(kernel.function_name for kernel in program.all_kernels()),
            program.get_build_info(queue.device, cl.program_build_info.OPTIONS),
            [add.get_arg_info(1, name) for name in (names.NAME, names.TYPE_QUALIFIER)],
            add.program == program,
        )

    expected = (BASIC, ["add", "fill", "spin", "twice"], "-DA", ["a", 1], True)
    for compiled in (4, 0):
        with counting() as used:
            assert facts() == expected
        assert used.kernels_compiled == compiled


def test_a_damaged_entry_is_built_again(cached, tmp_path):
    cached(STORE, "-DVALUE=1")
    (entry,) = (tmp_path / "cache").iterdir()
    entry.write_bytes(entry.read_bytes()[:-100])
    assert cached(STORE, "-DVALUE=1") == (1, True)


def test_the_default_cache_serves_another_process(tmp_path):
    script = f"""
        import frit, frit.cl as cl
        cl.Program(cl.create_some_context(False), {STORE!r}).build()
        print(frit.stats()["kernels_compiled"])
    """
    settings = {"FRIT_CACHE_DIR": tmp_path, "PYOPENCL_BUILD_OPTIONS": "-DVALUE=1"}
    assert [output_of(script, **settings) for _ in range(2)] == ["1", "0"]
    assert output_of(script, **settings, PYOPENCL_NO_CACHE="yes") == "1"


@pytest.mark.parametrize(
    "form",
    [
        lambda folder: ["-I", folder, "-DUNUSED"],
        lambda folder: [f"-I{folder}"],
        lambda folder: ["-I", f'"{folder}"'],
        lambda folder: f"-DUNUSED -I {folder} -cl-fast-relaxed-math",
        lambda folder: f"'-I{folder}'",
    ],
)
def test_an_include_path_with_spaces(cached, tmp_path, form):
    folder = tmp_path / "my kernels - new"
    folder.mkdir()
    (folder / "value.h").write_text("#define VALUE 5\n")
    assert cached(f'#include "value.h"\n{STORE}', form(folder)) == (5, True)


@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-8-sig", "latin-1"])
def test_source_as_editors_save_it(queue, encoding):
    source = f"// größe\n#define VALUE \\\n 6\n{STORE}".replace("\n", "\r\n")
    program = cl.Program(queue.context, source.encode(encoding) if encoding else "\ufeff" + source)
    assert stored(queue, program.build()) == 6
    assert program.source.startswith("// größe\n")


@pytest.mark.parametrize("place", ["source", "header", "after #line"])
def test_a_build_error_shows_the_line(queue, tmp_path, place):
    wrong = "int f() { return 1 + missing_name; }"
    folder = tmp_path / "with space"
    folder.mkdir()
    (folder / "bad.h").write_text(f"\n{wrong}\n")
    start = {"source": wrong, "header": '#include "bad.h"', "after #line": f"#line 90\n\n{wrong}"}
    program = cl.Program(queue.context, f"// first\n{start[place]}\n// last\n")
    with pytest.raises(cl.RuntimeError) as caught:
        program.build(["-I", folder])
    assert wrong in str(caught.value)
    assert "// " not in str(caught.value)
    assert ("with space/bad.h" in str(caught.value)) == (place == "header")
    assert caught.value.code == cl.status_code.BUILD_PROGRAM_FAILURE
    assert "missing_name" in program.get_build_info(queue.device, cl.program_build_info.LOG)


def test_a_warning_is_passed_on_also_from_the_cache_or_made_an_error(build, monkeypatch):
    source = '#warning "mind the gap"\nkernel void nothing() {}'
    monkeypatch.setenv("PYOPENCL_COMPILER_OUTPUT", "1")
    for _ in range(2):
        with pytest.warns(cl.CompilerWarning, match="mind the gap"):
            build(source)
    with pytest.raises(cl.RuntimeError, match="mind the gap"):
        build(source, "-Werror")


def test_a_second_build_leaves_earlier_kernels_alone(queue):
    program = cl.Program(queue.context, STORE)
    with pytest.raises(cl.LogicError, match="build the program"):
        cl.Kernel(program, "store")
    earlier = program.build("-DVALUE=1").store.program
    assert (stored(queue, program.build("-DVALUE=2")), stored(queue, earlier)) == (2, 1)
    with pytest.raises(AttributeError, match=r"no kernel stroe\(\), only: store"):
        _ = program.stroe


def test_a_program_from_the_cache_is_built_again_from_its_source(cached, queue, tmp_path):
    assert cached(STORE, "-DVALUE=1") == (1, True)
    program = cl.Program(queue.context, STORE).build("-DVALUE=1", cache_dir=tmp_path / "cache")
    given_out = program.int_ptr
    assert stored(queue, program.build("-DVALUE=2")) == 2
    assert stored(queue, cl.Program.from_int_ptr(given_out)) == 1


def test_a_program_from_the_cache_keeps_its_source_behind_its_handle(cached, queue, tmp_path):
    assert cached(STORE, "-DVALUE=1") == (1, True)
    program = cl.Program(queue.context, STORE).build("-DVALUE=1", cache_dir=tmp_path / "cache")
    adopted = cl.Program.from_int_ptr(program.int_ptr)
    assert adopted.source == program.source
    assert stored(queue, adopted.build("-DVALUE=2")) == 2


def test_a_program_from_binaries_can_be_built_twice(build, queue):
    program = cl.Program(queue.context, [queue.device], build(STORE, "-DVALUE=1").binaries)
    assert [stored(queue, program.build()) for _ in range(2)] == [1, 1]
    assert stored(queue, cl.Program.from_int_ptr(program.int_ptr).build()) == 1


def test_threads_build_one_program_in_turn(queue):
    program = cl.Program(queue.context, STORE)
    assert program.int_ptr  # from now on it is built in place
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(program.build, ["-DVALUE=3"] * 24))
    assert stored(queue, program) == 3


def test_a_program_from_binaries(build, queue):
    binaries = build(BASIC).binaries
    out = buffer_of(queue.context, [0])
    fill = cl.Program(queue.context, [queue.device], binaries).build().fill
    fill(queue, (1,), None, out, np.float32(2))
    assert read(queue, out) == [2]
    fill.set_scalar_arg_dtypes([None, np.float32])
    fill(queue, (1,), None, out, 3)
    assert read(queue, out) == [3]
    with pytest.raises(cl.Error):
        cl.Program(queue.context, [queue.device], [b"no binary of any driver"]).build()


def test_compile_and_link(context, queue):
    header = cl.Program(context, "int seven(void);\n#define VALUE seven()")
    parts = [
        cl.Program(context, "int seven(void) { return SEVEN; }").compile("-DSEVEN=7"),
        cl.Program(context, f'#include "seven.h"\n{STORE}').compile(headers=[("seven.h", header)]),
    ]
    assert stored(queue, cl.link_program(context, parts)) == 7
    with pytest.raises(cl.RuntimeError, match="int broken = ;"):
        cl.Program(context, "\nint broken = ;").compile()


def test_a_captured_call_runs_by_itself(build, queue, tmp_path):
    x = buffer_of(queue.context, [1, 2])
    build(BASIC).add.capture_call(tmp_path / "call.py", queue, (2,), None, x, x, x)
    assert read(queue, x) == [1, 2]
    script = {}
    exec((tmp_path / "call.py").read_text(), script)
    own_queue, (out, *_) = script["main"]()
    assert read(own_queue, out) == [2, 4]


def test_a_build_changes_no_hash_and_the_cache_keeps_attributes(context, tmp_path):
    source = "kernel __attribute__((reqd_work_group_size(2, 1, 1))) void pairs() {}"
    told = []
    for _ in range(2):
        program = cl.Program(context, source)
        members = {program}
        assert not hasattr(program, "pairs")
        assert program.build(cache_dir=tmp_path).pairs.program in members
        told.append(program.pairs.attributes)
    assert told[0] == told[1]
    with pytest.raises(cl.RuntimeError):
        program.build("-no-such-option")


@pytest.mark.filterwarnings("error")
def test_a_kernel_without_parameters_costs_the_others_no_signature(build, queue):
    for _ in range(2):
        program = build(f"__kernel void first(void) {{}}\n{BASIC}kernel void last( /* */ ) {{}}")
        out = buffer_of(queue.context, [0])
        program.first(queue, (1,), None)
        program.last(queue, (1,), None)
        program.fill(queue, (1,), None, out, 3)
        assert read(queue, out) == [3]
    hidden = build("ENTRY void a() {}", "-DENTRY=kernel")
    assert hidden.a.num_args == 0
