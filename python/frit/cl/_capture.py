"""`Kernel.capture_call`: one launch as a script that stands alone."""

import base64
import os
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np

from frit import _core
from frit._types import Shape
from frit.cl import _cl
from frit.cl._types import Waits

SCRIPT = '''\
"""One launch of {name}(), with the data that it was given."""

import base64
import zlib

import numpy as np

import frit.cl as cl

SOURCE = (
{source}
)


def unpack(text):
    return zlib.decompress(base64.b85decode(text))


def main():
    context = cl.create_some_context()
    queue = cl.CommandQueue(context)
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    kernel = cl.Kernel(cl.Program(context, SOURCE).build({options!r}), {name!r})
    arguments = []
{arguments}
    kernel(queue, {global_size}, {local_size}, *arguments, {keywords}).wait()
    return queue, arguments


if __name__ == "__main__":
    main()
'''


def _packed(data: Any) -> str:
    return f"unpack({base64.b85encode(zlib.compress(bytes(data))).decode()!r})"


def _expression(queue: _cl.CommandQueue, argument: object) -> str:
    if isinstance(argument, _core.ArrayBase) and argument.ndim == 0:
        argument = np.asarray(argument)
    if isinstance(argument, _cl.Buffer | _cl.SVMPointer | _core.ArrayBase):
        size = argument.nbytes if isinstance(argument, _core.ArrayBase) else argument.size
        data = bytearray(size)
        _cl.enqueue_copy(queue, data, argument)
        return f"cl.Buffer(context, flags, hostbuf={_packed(data)})" if data else "None"
    if isinstance(argument, _cl.LocalMemory):
        return f"cl.LocalMemory({argument.size})"
    if argument is None or isinstance(argument, int):
        return "None" if argument is None else str(int(argument))
    if type(argument) in (float, complex):
        return f"{type(argument).__name__}({str(argument)!r})"
    if isinstance(argument, _cl.MemoryObject | _cl.Sampler | _cl.CommandQueue):
        raise TypeError(f"capture_call cannot store a {type(argument).__name__}")
    if isinstance(argument, np.generic | np.ndarray):
        if argument.ndim == 0 and argument.dtype.kind in "biufc":
            return f"np.frombuffer({_packed(argument.tobytes())}, {argument.dtype.name!r})[0]"
        return _packed(argument.tobytes())
    return _packed(argument)


def _sizes(sizes: Shape | None) -> tuple[int, ...] | None:
    return None if sizes is None else tuple(np.atleast_1d(np.asarray(sizes)).tolist())


def capture_call(
    kernel: _cl.Kernel,
    output_file: str | os.PathLike[str] | IO[str],
    queue: _cl.CommandQueue,
    global_size: Shape,
    local_size: Shape | None,
    *args: object,
    global_offset: Shape | None = None,
    wait_for: Waits = None,
    g_times_l: bool = False,
    allow_empty_ndrange: bool = False,
) -> None:
    program = kernel.program
    if not program.source:
        raise ValueError("capture_call needs a kernel that was built from source")
    _cl.wait_for_events(wait_for or [])
    lines = []
    for index, argument in enumerate(args):
        first = next(i for i, earlier in enumerate(args) if earlier is argument)
        expression = _expression(queue, argument) if first == index else f"arguments[{first}]"
        lines.append(f"    arguments.append({expression})")
    script = SCRIPT.format(
        name=kernel.function_name,
        source="\n".join(f"    {line!r}" for line in program.source.splitlines(keepends=True)),
        options=program.get_build_info(queue.device, _cl.program_build_info.OPTIONS),
        arguments="\n".join(lines),
        global_size=_sizes(global_size),
        local_size=_sizes(local_size),
        keywords=f"global_offset={_sizes(global_offset)}, g_times_l={bool(g_times_l)}",
    )
    if isinstance(output_file, str | os.PathLike):
        Path(output_file).write_text(script, encoding="utf-8")
    else:
        output_file.write(script)
