"""NumPy dtypes for the types of OpenCL C.

Each scalar but `half` has vectors of 2, 3, 4, 8 and 16 lanes, such as `float4`, and each of those
has `make_float4(x, y, z, w)`, `zeros_float4()`, `ones_float4()` and `filled_float4(value)`.
"""

import builtins as _builtins
import functools as _functools
import typing as _typing

import numpy as _np

char = _np.int8
uchar = _np.uint8
short = _np.int16
ushort = _np.uint16
int = _np.int32
uint = _np.uint32
long = _np.int64
ulong = _np.uint64
half = _np.float16
float = _np.float32
double = _np.float64

_Dtype: _typing.TypeAlias = _np.dtype[_typing.Any]
_Vector: _typing.TypeAlias = _np.ndarray[_typing.Any, _Dtype]

vec_types: dict[tuple[_Dtype, _builtins.int], _Dtype] = {}
vec_type_to_scalar_and_count: dict[_Dtype, tuple[_Dtype, _builtins.int]] = {}


def _vector_dtype(scalar: _Dtype, lanes: _builtins.int) -> _Dtype:
    titles = dict(enumerate("xyzw"))
    fields: list[_typing.Any] = [
        ((titles[lane], f"s{lane}") if lane in titles else f"s{lane}", scalar)
        for lane in range(lanes)
    ]
    return _np.dtype([*fields, ("padding0", scalar)] if lanes == 3 else fields)


def _make(dtype: _Dtype, /, *values: _typing.Any, **named: _typing.Any) -> _Vector:
    """Lanes that are not given are zero."""
    names = dtype.names or ()
    if len(values) > len(names):
        raise TypeError(f"{len(values)} values for a vector of {len(names)}")
    vector = _np.zeros((), dtype)
    for name, value in [*zip(names, values, strict=False), *named.items()]:
        vector[name] = value
    return vector


def _filled(dtype: _Dtype, /, val: _typing.Any) -> _Vector:
    return _make(dtype, *[val] * vec_type_to_scalar_and_count[dtype][1])


def _define_vectors(namespace: dict[str, _typing.Any]) -> None:
    for scalar_name in "char uchar short ushort int uint long ulong float double".split():  # noqa: SIM905
        scalar = _np.dtype(namespace[scalar_name])
        for lanes in (2, 3, 4, 8, 16):
            name, dtype = f"{scalar_name}{lanes}", _vector_dtype(scalar, lanes)
            vec_types[scalar, lanes] = dtype
            vec_type_to_scalar_and_count[dtype] = scalar, lanes
            namespace[name] = dtype
            namespace[f"make_{name}"] = _functools.partial(_make, dtype)
            namespace[f"filled_{name}"] = _functools.partial(_filled, dtype)
            namespace[f"zeros_{name}"] = _functools.partial(_filled, dtype, 0)
            namespace[f"ones_{name}"] = _functools.partial(_filled, dtype, 1)


_define_vectors(globals())

if _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> _typing.Any: ...
