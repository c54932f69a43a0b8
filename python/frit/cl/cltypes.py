"""NumPy dtypes for the types of OpenCL C.

The scalars are `char`, `short`, `int` and `long`, each also with a `u` in front, and `half`,
`float` and `double`. All but `half` have vectors of 2, 3, 4, 8 and 16 lanes, such as `float4`. Each
vector has `make_float4(x, y, z, w)`, `zeros_float4()`, `ones_float4()` and `filled_float4(value)`.
"""

import functools as _functools
import typing as _typing

import numpy as _np

from frit.cl._cl import _c_names

_Dtype: _typing.TypeAlias = _np.dtype[_typing.Any]
_Vector: _typing.TypeAlias = _np.ndarray[_typing.Any, _Dtype]

vec_types: dict[tuple[_Dtype, int], _Dtype] = {}
vec_type_to_scalar_and_count: dict[_Dtype, tuple[_Dtype, int]] = {}


def _vector_dtype(scalar: _Dtype, lanes: int) -> _Dtype:
    titles = dict(enumerate("xyzw"))
    fields: list[_typing.Any] = [
        ((titles[lane], f"s{lane}") if lane in titles else f"s{lane}", scalar)
        for lane in range(lanes)
    ]
    return _np.dtype([*fields, ("padding0", scalar)] if lanes == 3 else fields)


def _make(dtype: _Dtype, /, *values: object, **named: object) -> _Vector:
    """Lanes that are not given are zero."""
    names = dtype.names or ()
    if len(values) > len(names):
        raise TypeError(f"{len(values)} values for a vector of {len(names)}")
    vector = _np.zeros((), dtype)
    for name, value in [*zip(names, values, strict=False), *named.items()]:
        vector[name] = value
    return vector


def _filled(dtype: _Dtype, /, val: object) -> _Vector:
    return _make(dtype, *[val] * vec_type_to_scalar_and_count[dtype][1])


def _define_types(namespace: dict[str, object]) -> None:
    for numpys_name, scalar_name in _c_names.items():
        scalar = _np.dtype(numpys_name)
        if scalar.kind in "bc":
            continue
        namespace[scalar_name] = scalar.type
        for lanes in () if scalar_name == "half" else (2, 3, 4, 8, 16):
            name, dtype = f"{scalar_name}{lanes}", _vector_dtype(scalar, lanes)
            vec_types[scalar, lanes] = dtype
            vec_type_to_scalar_and_count[dtype] = scalar, lanes
            namespace[name] = dtype
            namespace[f"make_{name}"] = _functools.partial(_make, dtype)
            namespace[f"filled_{name}"] = _functools.partial(_filled, dtype)
            namespace[f"zeros_{name}"] = _functools.partial(_filled, dtype, 0)
            namespace[f"ones_{name}"] = _functools.partial(_filled, dtype, 1)


_define_types(globals())

if _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> _typing.Any: ...
