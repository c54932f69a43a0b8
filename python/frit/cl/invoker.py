"""What libraries that generate their own launch code ask of PyOpenCL's."""

__all__ = ["BUF_PACK_TYPECHARS"]

BUF_PACK_TYPECHARS = [*"bBhHiIlLfd"]
"""The codes of `struct` that `Kernel._set_arg_buf_pack_multi` takes."""
