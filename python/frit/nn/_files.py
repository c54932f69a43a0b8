"""States as safetensors files. docs/training.md gives the format."""

import json
import os
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy

import frit.numpy as np
from frit import _core
from frit._core import ndarray
from frit._extras import extra
from frit.numpy._global_state import THREEFRY_MARK

VERSION = 2
File = str | os.PathLike[str] | IO[bytes]
DTYPES = {
    "BOOL": "?", "U8": "u1", "I8": "i1", "U16": "<u2", "I16": "<i2", "U32": "<u4", "I32": "<i4",
    "U64": "<u8", "I64": "<i8", "F16": "<f2", "F32": "<f4", "F64": "<f8", "C64": "<c8",
}  # fmt: skip


def _is_array(value: object) -> bool:
    return isinstance(value, _core.ArrayBase | numpy.ndarray)


def _tree_of(state: object, path: str, arrays: dict[str, Any]) -> object:
    def part(value: object, key: object) -> object:
        return _tree_of(value, f"{path}.{key}" if path else str(key), arrays)

    if _is_array(state):
        while path in arrays or path == "__metadata__":
            path += "_"
        arrays[path] = state
        return {"array": path}
    if hasattr(state, "state_dict"):
        return _tree_of(state.state_dict(), path, arrays)
    if isinstance(state, Mapping):
        return {"dict": [[part(key, key), part(value, key)] for key, value in state.items()]}
    if isinstance(state, list | tuple):
        parts = [part(value, place) for place, value in enumerate(state)]
        return {"list" if isinstance(state, list) else "tuple": parts}
    plain = state.item() if isinstance(state, numpy.generic) else state
    if plain is None or isinstance(plain, int | float | str):
        return plain
    raise TypeError(
        f"save: {path or 'the state'} is a {type(state).__name__}, which a file cannot hold"
    )


def _state_of(tree: Any, arrays: Mapping[str, Any]) -> object:
    if not isinstance(tree, dict):
        return tree
    ((kind, content),) = tree.items()
    if kind == "array":
        return arrays[content]
    if kind == "dict":
        return {_state_of(key, arrays): _state_of(value, arrays) for key, value in content}
    return {"list": list, "tuple": tuple}[kind](_state_of(part, arrays) for part in content)


def _with_threefry_states(state: object) -> object:
    """Marks each state of the global generator as Threefry's, which is what format 1 meant."""
    if isinstance(state, dict):
        if state.get("bit_generator") == "MT19937" and "gauss" in state:
            return state | {"has_gauss": 0, "gauss": THREEFRY_MARK}
        return {key: _with_threefry_states(value) for key, value in state.items()}
    if not isinstance(state, list | tuple):
        return state
    if len(state) == 5 and isinstance(state[0], str) and state[0] == "MT19937":
        return (*state[:3], 0, THREEFRY_MARK)
    return type(state)(map(_with_threefry_states, state))


def _replace(path: Path, content: bytes) -> None:
    """Writes a file atomically: after a failure the old file is still whole."""
    temporary = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with open(temporary, "xb") as file:
            if path.exists():
                os.fchmod(file.fileno(), path.stat().st_mode & 0o777)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        temporary.unlink(missing_ok=True)


def save(obj: object, f: File) -> None:
    """Writes arrays, numbers and text, in any nest of dicts, lists and tuples, as safetensors.

    A module, an optimiser or a schedule stands for its `state_dict()`. `f` is a path or a binary
    file.

        save({"model": model, "epoch": 3}, "checkpoint.safetensors")
    """
    with extra("training"):
        import safetensors.numpy

    arrays: dict[str, Any] = {}
    tree = _tree_of(obj, "", arrays)
    _core.compute(*(array for array in arrays.values() if isinstance(array, _core.ArrayBase)))
    tensors = {}
    for name, array in arrays.items():
        if array.dtype not in map(numpy.dtype, DTYPES.values()):
            raise TypeError(f"save: {name} holds {array.dtype}, which safetensors cannot")
        host = _core.to_numpy(array) if isinstance(array, _core.ArrayBase) else array
        tensors[name] = numpy.asarray(host, order="C")
    metadata = {"format": "pt"}
    if tree != {"dict": [[name, {"array": name}] for name in arrays]}:
        metadata["frit"] = json.dumps({"version": VERSION, "state": tree})
    content = safetensors.numpy.save(tensors, metadata)
    if isinstance(f, str | os.PathLike):
        _replace(Path(f).resolve(), content)
    else:
        f.write(content)


def _array_of(name: str, tensor: Mapping[str, Any]) -> ndarray:
    if tensor["dtype"] == "BF16":
        host = (numpy.frombuffer(tensor["data"], "<u2").astype("u4") << 16).view("f4")
    elif tensor["dtype"] in DTYPES:
        host = numpy.frombuffer(tensor["data"], DTYPES[tensor["dtype"]])
    else:
        raise ValueError(f"{name} holds {tensor['dtype']}, which Frit lacks")
    array: ndarray = np.asarray(host.reshape(tensor["shape"]))
    return array


def load(f: File) -> Any:
    """Reads what `save` wrote, or the tensors of any safetensors file by name.

    The arrays go to the default device.

        model.load_state_dict(load("checkpoint.safetensors")["model"])
    """
    with extra("training"):
        import safetensors

    content = Path(f).read_bytes() if isinstance(f, str | os.PathLike) else f.read()
    try:
        tensors = dict(safetensors.deserialize(content))  # type: ignore[no-untyped-call]
        header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
        arrays = {name: _array_of(name, tensors.pop(name)) for name in header if name in tensors}
        described = (header.get("__metadata__") or {}).get("frit")
        if described is None:
            return arrays
        structure = json.loads(described)
        if structure["version"] > VERSION:
            raise ValueError(f"its format {structure['version']} needs a newer Frit")
        state = _state_of(structure["state"], arrays)
        return _with_threefry_states(state) if structure["version"] == 1 else state
    except safetensors.SafetensorError as error:
        advice = "it is cut short, damaged, or no safetensors file"
        if content.startswith((b"PK\x03\x04", b"\x80\x02")):
            advice = "it looks like torch.save's; write it with safetensors.torch.save_file"
        raise ValueError(f"cannot load {f}: {advice} ({error})") from None
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"cannot load {f}: {error}") from error
