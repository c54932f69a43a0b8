"""Sorting an eager array along an axis."""

from frit.cl._sorting import BitonicSort

__all__ = ["BitonicSort"]
