from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any

from torch import Tensor

def start(
    tensor_class: type,
    dtypes_by_name: Mapping[str, object],
    default_dtype: Callable[[], object],
    plain_argument: Callable[[Any], int | str],
    out_of_memory: type[Exception],
    note_writes: Callable[[list[Tensor]], None],
    device_type: str,
    /,
) -> None: ...
def operators() -> list[tuple[str, bool]]:
    """For each row of the table: its overloads, and whether it serves `_foreach_` operators."""

def make_kernel(
    row: int,
    names: list[str],
    defaults: list[object],
    written: list[int],
    resizes: bool,
    is_foreach: bool,
    fallback: Callable[..., object],
    /,
) -> Callable[..., object]: ...

class AutocastRule(Enum):
    HALVES = 0
    FLOAT32 = 1
    FLOAT32_UNLESS_TOLD = 2
    WIDEST = 3

def make_autocast_kernel(
    op: Callable[..., object],
    rule: AutocastRule,
    half_dtype: Callable[[], object],
    float32: object,
    exclude: Callable[[bool], None],
    /,
) -> Callable[..., object]: ...
def copy_(target: Tensor, source: Tensor, non_blocking: bool = False, /) -> Tensor: ...
def suits_fused_attention(
    queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None, dropout: float, /
) -> bool: ...
def start_pending_work() -> None: ...
def free_idle_memory() -> None: ...
def random_state() -> tuple[int, int]: ...
def set_random_state(seed: int, keys_drawn: int, /) -> None: ...
def keeping_error(answer: object, /) -> Callable[[object], Callable[[], object]]:
    """A property's getter, for a method that gives `answer` even while an error is set."""
