"""A radix sort inside one kernel: each work-item sorts the lanes of one vector."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import frit.cl as cl
from frit.cl import cltypes

SOURCE = """
// For each lane, the sum of the lanes before it.
uint8 sums_before(uint8 x) {
    x = (uint8)(0u, x.s0, x.s12, x.s3456);
    x += (uint8)(0u, x.s0, x.s12, x.s3456);
    x += (uint8)((uint2)0, x.s01, x.s2345);
    return x + (uint8)((uint4)0, x.lo);
}

kernel void sort_lanes(global uint8 *vectors) {
    const uint8 lanes = (uint8)(0, 1, 2, 3, 4, 5, 6, 7);
    uint8 keys = vectors[get_global_id(0)];
    for (uint bit = 0; bit < 32; ++bit) {
        // Keys with a zero go first, and both kinds keep their order.
        const uint8 ones = (keys >> bit) & 1u;
        const uint8 ones_before = sums_before(ones);
        const uint zeros = 8 - ones_before.s7 - ones.s7;
        uint places[8];
        uint sources[8];
        vstore8(select(lanes - ones_before, zeros + ones_before, ones == 1u), 0, places);
        for (uint lane = 0; lane < 8; ++lane) sources[places[lane]] = lane;
        keys = shuffle(keys, vload8(0, sources));
    }
    vectors[get_global_id(0)] = keys;
}
"""


def sort_lanes(vectors: NDArray[Any]) -> NDArray[Any]:
    """`vectors` has the dtype `cltypes.uint8`: eight unsigned integers each."""
    context = cl.create_some_context()
    queue = cl.CommandQueue(context)
    data = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=vectors)
    cl.Program(context, SOURCE).build().sort_lanes(queue, vectors.shape, None, data)
    result = np.empty_like(vectors)
    cl.enqueue_copy(queue, result, data)
    return result


if __name__ == "__main__":
    print(sort_lanes(np.array([cltypes.make_uint8(31, 4, 15, 9, 26, 5, 35, 8)])))
