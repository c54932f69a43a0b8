"""What a kernel that does not build raises."""

from frit.cl._errors import RuntimeError as CompileException

__all__ = ["CompileException"]
