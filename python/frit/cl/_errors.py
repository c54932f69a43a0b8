"""The exceptions and warnings of `frit.cl`."""

import builtins


class Error(builtins.RuntimeError):
    """A call that the driver refused, or that Frit kept from it."""

    code: int | None = None
    """One of `status_code`."""
    routine: str | None = None

    @property
    def what(self) -> str:
        """The message."""
        return str(self)


class MemoryError(Error, builtins.MemoryError):
    """The device has no room."""


class LogicError(Error):
    """The call was wrong."""


class RuntimeError(Error):
    """The call was right and failed, as a build may."""


class ArgumentError(LogicError, TypeError):
    """An argument does not suit its parameter."""


class ArgumentOverflowError(ArgumentError, OverflowError):
    """A number is beyond the range of its parameter's type."""


class CompilerWarning(UserWarning):
    """A build worked, and the compiler had something to say."""


class CommandQueueUsedAfterExit(UserWarning):
    """A queue is used after its `with` block."""


class RepeatedKernelRetrieval(UserWarning):
    """For programs that filter it. It is never given, since `program.name` is cheap."""


class InconsistentOpenCLQueueWarning(UserWarning):
    """An array works on another queue than the one after whose work its SVM is freed."""


class DoubleDowncastWarning(UserWarning):
    """For programs that filter it. It is never given: a device without float64 raises."""
