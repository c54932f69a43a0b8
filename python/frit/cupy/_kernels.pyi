from collections.abc import Sequence
from typing import Any, type_check_only

@type_check_only
class _Snippets:
    @property
    def name(self) -> str: ...
    @property
    def nin(self) -> int: ...
    @property
    def nout(self) -> int: ...
    @property
    def nargs(self) -> int: ...

class ElementwiseKernel(_Snippets):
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
        self, *args: Any, size: int | None = None, stream: Any = None, block_size: int | None = None
    ) -> Any: ...

class ReductionKernel(_Snippets):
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
        *args: Any,
        out: Any = None,
        axis: int | Sequence[int] | None = None,
        keepdims: bool = False,
        stream: Any = None,
    ) -> Any: ...

@type_check_only
class _Source:
    @property
    def code(self) -> str: ...
    @property
    def options(self) -> tuple[str, ...]: ...
    def compile(self, log_stream: Any = None) -> None: ...

class RawKernel(_Source):
    def __init__(
        self, code: str, name: str, options: Sequence[str] = (), backend: str = "nvrtc"
    ) -> None: ...
    def __call__(
        self,
        grid: Sequence[int],
        block: Sequence[int],
        args: Sequence[Any],
        *,
        shared_mem: int = 0,
        stream: Any = None,
    ) -> None: ...
    @property
    def name(self) -> str: ...
    @property
    def max_threads_per_block(self) -> int: ...

class RawModule(_Source):
    def __init__(
        self,
        code: str,
        *,
        options: Sequence[str] = (),
        backend: str = "nvrtc",
        name_expressions: Sequence[str] | None = None,
    ) -> None: ...
    def get_function(self, name: str) -> RawKernel: ...
