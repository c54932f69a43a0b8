"""Selecting, sorting and list building on eager arrays."""

from frit.cl._lists import BuiltList, ListOfListsBuilder
from frit.cl._selecting import copy_if, partition, remove_if, unique
from frit.cl._sorting import KeyValueSorter, RadixSort

__all__ = [
    "BuiltList",
    "KeyValueSorter",
    "ListOfListsBuilder",
    "RadixSort",
    "copy_if",
    "partition",
    "remove_if",
    "unique",
]
