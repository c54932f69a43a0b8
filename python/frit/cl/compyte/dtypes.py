"""The registry of C types of `frit.cl.tools`, as an object."""

from types import SimpleNamespace

from frit.cl._dtypes import TypeNameNotKnown, dtype_to_ctype, get_or_register_dtype

__all__ = ["TYPE_REGISTRY", "TypeNameNotKnown", "dtype_to_ctype", "get_or_register_dtype"]

TYPE_REGISTRY = SimpleNamespace(
    dtype_to_ctype=dtype_to_ctype, get_or_register_dtype=get_or_register_dtype
)
