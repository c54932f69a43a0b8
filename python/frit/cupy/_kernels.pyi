from collections.abc import Sequence
from typing import IO, Any, type_check_only

from frit._core import cupy_ndarray
from frit._types import ArrayLike
from frit.cupy.cuda import Stream

@type_check_only
class _Snippets:
    """What kernels that are made of snippets share: a name, and counts of their parameters."""
    @property
    def name(self) -> str: ...
    @property
    def nin(self) -> int: ...
    @property
    def nout(self) -> int: ...
    @property
    def nargs(self) -> int: ...

class ElementwiseKernel(_Snippets):
    """A kernel that runs a snippet of CUDA C for each element of its broadcast arguments.

    scaled = ElementwiseKernel("T x, T factor", "T y", "y = x * factor", "scaled")
    y = scaled(x, 2.0)
    """
    def __init__(
        self,
        in_params: str,
        out_params: str,
        operation: str,
        name: str = "kernel",
        reduce_dims: bool = True,
        preamble: str = "",
        no_return: bool = False,
        return_tuple: bool = False,
        *,
        options: Sequence[str] = (),
        loop_prep: str = "",
        after_loop: str = "",
    ) -> None: ...
    def __call__(
        self,
        *args: ArrayLike,
        size: int | None = None,
        stream: Stream | None = None,
        block_size: int | None = None,
    ) -> Any:
        """Takes the inputs and then any outputs. Returns the output, or a tuple of several."""

class ReductionKernel(_Snippets):
    """A kernel that maps each element, folds the results, and maps the total.

    norm = ReductionKernel("T x", "T y", "x * x", "a + b", "y = sqrt(a)", "0", "norm")
    lengths = norm(x, axis=1)
    """
    def __init__(
        self,
        in_params: str,
        out_params: str,
        map_expr: str,
        reduce_expr: str,
        post_map_expr: str,
        identity: str | float,
        name: str = "reduce_kernel",
        reduce_type: str | None = None,
        reduce_dims: bool = True,
        preamble: str = "",
        options: Sequence[str] = (),
    ) -> None: ...
    def __call__(
        self,
        *args: ArrayLike,
        out: cupy_ndarray | None = None,
        axis: int | Sequence[int] | None = None,
        keepdims: bool = False,
        stream: Stream | None = None,
    ) -> cupy_ndarray:
        """Reduces the broadcast inputs over `axis`, by default over all axes."""

@type_check_only
class _Source:
    """What kernels and modules of CUDA C share: their code and their options."""
    @property
    def code(self) -> str: ...
    @property
    def options(self) -> tuple[str, ...]: ...
    def compile(self, log_stream: IO[str] | None = None) -> None:
        """Translates and builds the code at once, and not at its first launch."""

class RawKernel(_Source):
    """The kernel `name` of a source in CUDA C, which Frit translates to OpenCL C."""
    def __init__(
        self, code: str, name: str, options: Sequence[str] = (), backend: str = "nvrtc"
    ) -> None: ...
    def __call__(
        self,
        grid: Sequence[int],
        block: Sequence[int],
        args: Sequence[ArrayLike | None],
        *,
        shared_mem: int = 0,
        stream: Stream | None = None,
    ) -> None:
        """Launches a `grid` of blocks, each with `block` threads and `shared_mem` bytes."""
    @property
    def name(self) -> str: ...
    @property
    def max_threads_per_block(self) -> int: ...

class RawModule(_Source):
    """A source in CUDA C that has several kernels."""
    def __init__(
        self,
        code: str,
        *,
        options: Sequence[str] = (),
        backend: str = "nvrtc",
        name_expressions: Sequence[str] | None = None,
    ) -> None: ...
    def get_function(self, name: str) -> RawKernel:
        """The kernel of that name, or of one of the `name_expressions`."""
