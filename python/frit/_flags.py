"""`flags` of an array on the device."""

from typing import Any

import numpy
from numpy.lib.stride_tricks import as_strided

from frit import _core


class Flags:
    """NumPy's flags for the same layout. Only `writeable` can be set."""

    _array: _core.Array

    def __init__(self, array: _core.Array) -> None:
        object.__setattr__(self, "_array", array)

    def _numpys(self) -> Any:
        array = self._array
        # Nothing reads the elements of this stand-in, which do not exist.
        memory = numpy.zeros(1, array.dtype)
        writeable = _core.is_writeable(array)
        return as_strided(memory, array.shape, array.strides, writeable=writeable).flags

    @property
    def owndata(self) -> bool:
        return self._array.base is None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._numpys(), name)

    def __getitem__(self, name: str) -> bool:
        return self.owndata if name in ("O", "OWNDATA") else self._numpys()[name]

    def __setattr__(self, name: str, value: object) -> None:
        if name != "writeable":
            raise AttributeError(f"the flag {name} of a Frit array cannot be set")
        _core.set_writeable(self._array, bool(value))

    def __setitem__(self, name: str, value: object) -> None:
        setattr(self, "writeable" if name == "W" else name.lower(), value)

    def __repr__(self) -> str:
        return repr(self._numpys()).replace("OWNDATA : False", f"OWNDATA : {self.owndata}")
