"""The packages that only some features need."""

import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def extra(name: str) -> Iterator[None]:
    """Around an import: if the package is missing, the error names the extra that has it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs {error.name}; install it, or the extra frit[{name}]", name=error.name
        ) from None
