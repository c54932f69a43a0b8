"""A reduction in two stages, whose kernel is generated for a type and an operation, and cached."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import frit.cl as cl

TEMPLATE = """
{type} fold({type} a, {type} b) {{ return {operation}; }}

// Each group leaves one value; a second launch, of one group, folds those.
kernel void reduce(global const {type} *values, ulong count, {type} neutral,
                   local {type} *shared, global {type} *results) {{
    const size_t me = get_local_id(0);
    {type} mine = neutral;
    for (ulong i = get_global_id(0); i < count; i += get_global_size(0)) {{
        mine = fold(mine, values[i]);
    }}
    shared[me] = mine;
    for (size_t reach = get_local_size(0) / 2; reach > 0; reach /= 2) {{
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < reach) shared[me] = fold(shared[me], shared[me + reach]);
    }}
    if (me == 0) results[get_group_id(0)] = shared[0];
}}
"""
C_TYPES = {"int32": "int", "int64": "long", "float32": "float", "float64": "double"}
GROUPS = 64
GROUP_SIZE = 64


# In memory for this context; `build` also finds it on disk in a later run.
@cl.tools.context_dependent_memoize
def reduction_kernel(context: cl.Context, c_type: str, operation: str) -> cl.Kernel:
    source = TEMPLATE.format(type=c_type, operation=operation)
    return cl.Kernel(cl.Program(context, source).build(), "reduce")


def reduce(queue: cl.CommandQueue, values: NDArray[Any], operation: str, neutral: float) -> Any:
    """Folds the values with `operation`, an expression of `a` and `b` in OpenCL C."""
    kernel = reduction_kernel(queue.context, C_TYPES[values.dtype.name], operation)
    shared = cl.LocalMemory(GROUP_SIZE * values.itemsize)
    data, count = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values), values.size
    for groups in (GROUPS, 1):
        results = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, groups * values.itemsize)
        kernel(queue, (groups * GROUP_SIZE,), (GROUP_SIZE,), data, count, neutral, shared, results)
        data, count = results, groups
    result = np.empty((), values.dtype)
    cl.enqueue_copy(queue, result, data)
    return result[()]


if __name__ == "__main__":
    with cl.CommandQueue(cl.create_some_context()) as own_queue:
        numbers = np.arange(1_000_000)
        print(reduce(own_queue, numbers, "a + b", 0), reduce(own_queue, numbers, "max(a, b)", 0))
