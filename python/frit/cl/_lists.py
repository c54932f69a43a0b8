"""Many lists of unknown length: one pass counts their entries, and a second writes them."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

import frit.numpy as lazy
from frit._core import ndarray
from frit._types import DTypeLike
from frit.cl._arguments import Argument, VectorArg, parse_arg_list
from frit.cl._array import Array, computed
from frit.cl._cl import CommandQueue, Context, Device, Event, _Snippet
from frit.cl._dtypes import dtype_to_ctype
from frit.cl._snippets import Declarations, frame_of
from frit.cl._types import Allocator, Options, Waits

_INDEX = np.dtype(np.int32)


@dataclass
class BuiltList:
    """The list of object `i` is `lists[starts[i] : starts[i + 1]]`."""

    count: int | None
    starts: Array | None
    lists: Array | None = None
    num_nonempty_lists: int | None = None
    nonempty_indices: Array | None = None
    compressed_indices: Array | None = None


def _each_with_comma(texts: Iterable[str]) -> str:
    return "".join(f"{text}, " for text in texts)


def _running_count(counts: ndarray) -> ndarray:
    """From 0, so with one more element."""
    running: ndarray = lazy.concatenate(
        [lazy.zeros(1, np.int64), lazy.cumsum(counts, dtype=np.int64)]
    )
    return running


def _starts_and_total(counts: ndarray) -> tuple[ndarray, ndarray]:
    starts = _running_count(counts)
    return starts.astype(_INDEX), starts[-1]


def _without_empty(starts: ndarray) -> tuple[ndarray, ...]:
    has_entries = starts[1:] > starts[:-1]
    (kept,) = lazy.nonzero(has_entries)
    kept_starts = lazy.concatenate([starts[kept], starts[-1:]])
    return kept_starts, kept.astype(_INDEX), _running_count(has_entries).astype(_INDEX)


class ListOfListsBuilder:
    """Builds lists of unknown length for each of many objects.

    `generate_template` defines `void generate(LIST_ARG_DECL USER_ARG_DECL index_type i)`, which
    calls `APPEND_<name>(value)` and has no other effect.
    """

    def __init__(
        self,
        context: Context,
        list_names_and_dtypes: Sequence[tuple[str, DTypeLike]],
        generate_template: str,
        arg_decls: Declarations,
        count_sharing: Mapping[str, str] | None = None,
        devices: Sequence[Device] | None = None,
        name_prefix: str = "plb_build_list",
        options: Options = None,
        preamble: str = "",
        debug: bool = False,
        complex_kernel: bool = False,
        eliminate_empty_output_lists: Collection[str] | bool = False,
    ) -> None:
        self.context = context
        self.list_names_and_dtypes = list_names_and_dtypes
        self.arg_decls = parse_arg_list(arg_decls)
        self.count_sharing = dict(count_sharing or {})
        self._dtypes = {name: np.dtype(dtype) for name, dtype in list_names_and_dtypes}
        self._counted = [name for name in self._dtypes if name not in self.count_sharing]
        if isinstance(eliminate_empty_output_lists, bool):
            eliminate_empty_output_lists = self._counted if eliminate_empty_output_lists else []
        self.eliminate_empty_output_lists = eliminate_empty_output_lists
        if unknown := {*eliminate_empty_output_lists, *self.count_sharing.values()} - {
            *self._counted
        }:
            raise ValueError(f"{sorted(unknown)} are no lists with a count of their own")
        self._texts = name_prefix, preamble, generate_template, options
        self._count, self._write = self._pass(False), self._pass(True)

    def _append(self, name: str, writes: bool) -> str:
        mother = self.count_sharing.get(name)
        step = "" if mother else f"++*frit_at_{name};"
        if not writes:
            return f"{{ (void)(value); {step} }}"
        entry = f"frit_list_{name}[*frit_at_{mother or name} - 1]"
        return f"{{ {step} if (frit_list_{name}) {entry} = (value); }}"

    def _pass(self, writes: bool) -> _Snippet:
        """Its arrays are the counts or the starts, then any lists; those left out are null."""
        name, preamble, generate, options = self._texts
        places = [VectorArg(_INDEX, f"frit_places_{each}") for each in self._counted]
        lists = [VectorArg(dtype, f"frit_list_{each}") for each, dtype in self._dtypes.items()]
        lists = lists if writes else []
        cursors = [f"frit_at_{each}" for each in self._counted]
        macros = {
            "LIST_ARG_DECL": [
                *(f"index_type *{each}" for each in cursors),
                *map(_declarator, lists),
            ],
            "LIST_ARGS": [*cursors, *(each.name for each in lists)],
            "USER_ARG_DECL": [*map(_declarator, self.arg_decls)],
            "USER_ARGS": [each.name for each in self.arg_decls],
        }
        source = f"{preamble}\ntypedef {dtype_to_ctype(_INDEX)} index_type;\n"
        source += f"#define PLB_{'WRITE' if writes else 'COUNT'}_STAGE\n"
        source += "".join(f"#define {each} {_each_with_comma(macros[each])}\n" for each in macros)
        for each in self._dtypes:
            source += f"#define APPEND_{each}(value) {self._append(each, writes)}\n"
        before = after = ""
        for cursor, place in zip(cursors, (each.name for each in places), strict=True):
            start = f"{place} ? {place}[frit_i] : 0" if writes else "0"
            before += f"index_type {cursor}_own = {start}, *{cursor} = &{cursor}_own;\n"
            after += "" if writes else f"if ({place}) {place}[frit_i] = {cursor}_own;\n"
        # The two groups may come in either order, so the call follows the definition.
        user_first = re.search(r"\bgenerate\s*\(\s*USER_ARG_DECL", generate)
        groups = "USER_ARGS LIST_ARGS" if user_first else "LIST_ARGS USER_ARGS"
        operation = f"{before}generate({groups} frit_i);\n{after}"
        arguments = [*places, *lists, *self.arg_decls]
        frame = frame_of(
            self.context, name, arguments, source + generate, options, self._dtypes.values()
        )
        return _Snippet.map(frame, operation, "", "")

    def __call__(
        self,
        queue: CommandQueue,
        n_objects: int,
        *args: object,
        allocator: Allocator = None,
        omit_lists: Iterable[str] = (),
        wait_for: Waits = None,
    ) -> tuple[dict[str, BuiltList], Event]:
        """Runs `generate` for each `i` below `n_objects`. Returns the lists and an event."""
        omitted = set(omit_lists)
        if unknown := omitted - set(self._dtypes):
            raise ValueError(f"omit_lists: there are no lists {sorted(unknown)}")
        if orphans := [
            c for c, m in self.count_sharing.items() if m in omitted and c not in omitted
        ]:
            raise ValueError(f"omit_lists: {orphans} share the count of a list that is left out")
        wanted = [name for name in self._dtypes if name not in omitted]
        counts = {
            name: Array(queue, n_objects, _INDEX, allocator=allocator)
            for name in self._counted
            if name in wanted
        }
        self._count((*map(counts.get, self._counted), *args), n_objects, queue, wait_for)

        starts, totals = {}, {}
        for name, each in counts.items():
            starts[name], totals[name] = computed(_starts_and_total, each)
        built, lists = {}, {}
        for name in wanted:
            mother = self.count_sharing.get(name, name)
            total = int(totals[mother].get())
            if total > np.iinfo(_INDEX).max:
                raise OverflowError(f"the lists `{name}` have {total} entries, too many for int32")
            lists[name] = Array(queue, total, self._dtypes[name], allocator=allocator)
            built[name] = BuiltList(total, starts[mother], lists[name])
        arrays = (*map(starts.get, self._counted), *map(lists.get, self._dtypes))
        event = self._write((*arrays, *args), n_objects, queue, None)

        for name, result in built.items():
            if self.count_sharing.get(name, name) in self.eliminate_empty_output_lists:
                result.starts, kept, result.compressed_indices = computed(
                    _without_empty, result.starts
                )
                result.nonempty_indices, result.num_nonempty_lists = kept, kept.size
                event = kept.events[-1]
        return built, event


def _declarator(argument: Argument) -> str:
    """Without the offset, which the kernel has applied."""
    if isinstance(argument, VectorArg):
        argument = VectorArg(argument.dtype, argument.name, const=argument.const)
    return argument.declarator()
