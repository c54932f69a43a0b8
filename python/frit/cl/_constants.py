"""The shape of the classes of constants, whose values come from the C++ core."""

from typing import NamedTuple


class NameVersion(NamedTuple):
    """The name and the version of an extension, a built-in kernel or a language."""

    version: int
    name: str


def constant_class(name: str, members: dict[str, int], is_bit_field: bool) -> type:
    def to_string(value: int, default_format: str | None = None) -> str:
        """The name of `value`, or those of its bits."""
        names = [key for key, known in members.items() if known == value][:1]
        if is_bit_field and not names:
            names = [key for key, bits in members.items() if bits and value & bits == bits]
        if names:
            return " | ".join(sorted(names))
        if default_format is None:
            raise ValueError(f"{name} has no name for {value}")
        return default_format % value

    namespace = {**members, "to_string": staticmethod(to_string), "__module__": "frit.cl"}
    return type(name, (), namespace)
