"""Programs import these two names from here, though the module is private in CuPy too."""

from frit.cupy._decorators import memoize

__all__ = ["PerformanceWarning", "memoize"]


class PerformanceWarning(RuntimeWarning):
    """Programs filter this warning of CuPy's. Frit never gives it."""
