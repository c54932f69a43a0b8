"""Strided views of NumPy's arrays."""

from numpy.lib.stride_tricks import as_strided

__all__ = ["as_strided"]
